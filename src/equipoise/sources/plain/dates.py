"""The `strptime` patterns that a spelling of a date and time allows.

A spelling is known by its shape: `03/04/2020 8:15 PM` has the shape `99/99/9999 9:99 pm`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from equipoise.sources.plain.settings import DateOrder

_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_SHORT_MONTHS = "|".join(month[:3] for month in _MONTHS.split("|"))
_MONTH = f"(?:(?P<short>{_SHORT_MONTHS})|{_MONTHS})"
_DATES = {
    "year": "9999(?P<a>[-/.])99?(?P<b>[-/.])99?",
    "digits": "9{8}",
    "either": "99?(?P<a>[-/.])99?(?P<b>[-/.])(?P<year>9999|99)",
    "day_name": f"99?(?P<a>[-/ ]?|[.] ){_MONTH}(?P<b>[-/ ]?|, )(?P<year>9999|99)",
    "name_day": f"{_MONTH}(?P<a>[-/ ] ?)99?(?P<b>[-/ ]|, )(?P<year>9999)",
}
_CLOCK = (
    "(?:(?P<gap>[t:_]|,? +)99?(?P<colon>[:.]?)99(?P<seconds>(?P=colon)99(?P<part>[.,]9{1,9})?)?"
    "(?P<half> ?[ap]m)?(?:(?P<utc> ?(?:z|utc|gmt))|(?P<offset> ?[-+]99(?::?99)?))?)?"
)


@dataclass(frozen=True)
class DateSpelling:
    patterns: Mapping[DateOrder | None, str]
    """For upper-case text: one under None, or one for each order that the shape allows."""
    has_clock: bool
    is_zoned: bool


def date_spelling(shape: str) -> DateSpelling | None:
    """None if the shape is no date. Zones' abbreviations are none: IST means three zones."""
    for kind, date in _DATES.items():
        if found := re.fullmatch(date + _CLOCK, shape):
            if kind == "digits" and not found["gap"]:
                return None
            patterns = {order: day + _clock(found) for order, day in _days(kind, found).items()}
            return DateSpelling(patterns, bool(found["gap"]), bool(found["utc"] or found["offset"]))
    return None


def _days(kind: str, found: re.Match[str]) -> dict[DateOrder | None, str]:
    parts = found.groupdict()
    a, b = parts.get("a", ""), parts.get("b", "")
    year = "%y" if parts.get("year") == "99" else "%Y"
    name = "%b" if parts.get("short") else "%B"
    if kind == "day_name":
        return {None: f"%d{a}{name}{b}{year}"}
    if kind == "name_day":
        return {None: f"{name}{a}%d{b}{year}"}
    if kind != "either":
        return {None: f"%Y{a}%m{b}%d"}
    orders: dict[DateOrder | None, str] = {
        "day_first": f"%d{a}%m{b}{year}",
        "month_first": f"%m{a}%d{b}{year}",
    }
    return orders | {"year_first": f"%y{a}%m{b}%d"} if year == "%y" else orders


def _clock(found: re.Match[str]) -> str:
    if not found["gap"]:
        return ""
    colon = found["colon"]
    pattern = f"{found['gap'].upper()}{'%I' if found['half'] else '%H'}{colon}%M"
    if found["seconds"]:
        pattern += f"{colon}%S"
    if part := found["part"]:
        pattern += part[0] + ("%n" if len(part) > len(".999999") else "%f")
    if half := found["half"]:
        pattern += f"{half[:-2]}%p"
    if offset := found["offset"]:
        pattern += " %z" if offset[0] == " " else "%z"
    return pattern + (found["utc"] or "").upper()
