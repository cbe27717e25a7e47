"""Results and times as people write them, in expressions that run in every engine."""

import ibis

from equipoise.sources.expressions import reason, trimmed

NO_VALUE, TEXT = "no value", "text, not a number"

_MARK = "[*!↑↓▲▼]"
_WORD = "c?hh?|c?ll?|aa?|c|n|hi|high|lo|low|crit|critical|abn|abnormal|panic"
FLAG = f"[(]?(?:{_WORD}|{_MARK}|#)[)]?"
"""What a laboratory prints beside a result that is out of the ordinary, in lower case."""
_BOUND = "[<>≤≥]=?|=[<>]?|~|less than|greater than|more than|below|above"
# A letter that touches the digits makes a code of them, such as A41.9 or H123456.
BEFORE_NUMBER = f"(?:(?:{_BOUND}|{_MARK}+|[(](?:{_WORD})[)]|(?:{_WORD}) ) *)?"
AFTER_NUMBER = "(?:[^-0-9.,:][^0-9]{0,23})?"

_DIGITS = "[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:e[-+]?[0-9][0-9]?)?"
_RESULT = f"^ *{BEFORE_NUMBER}({_DIGITS}) *({AFTER_NUMBER})$"
_DATE = "^ *([0-9]+[-/.][0-9]+[-/.][0-9]+|[0-9]{8}|[^:]*[a-z][a-z][a-z][^:]*) *$"
_MIDNIGHT = "([ t]|[0-9]{4}:)(0?0:00(:00([.]0+)?)? *(z|utc|[-+][0-9:]+)?|12:00(:00)? ?am) *$"


def result(written: ibis.Value, value: ibis.Value | None = None) -> dict[str, ibis.Value]:
    """The columns `value, bound, suffix` of a result such as `<0.01`, `6.2 H` or `14 mmol/L`.

    `value` is the source's own number, if it has one beside the text.
    """
    if not written.type().is_string():
        number = written.cast("float64")
        return {"value": number if value is None else value.fill_null(number)}
    text = written.lower()
    number = text.re_extract(_RESULT, 1).nullif("").cast("float64")
    may_have_suffix = text.re_search("[^0-9]$")  # the short pattern spares most rows the long one
    if value is not None:
        number, may_have_suffix = value.fill_null(number), value.isnull() & may_have_suffix
    suffix = ibis.cases((may_have_suffix, text.re_extract(_RESULT, 2).nullif("")))
    return {"value": number, "bound": bound(written), "suffix": suffix}


def bound(written: ibis.Value) -> ibis.Value:
    """`<` or `>` where the text gives a limit in place of a result."""
    text = written.lower()
    return ibis.cases(
        (written.re_search("^[0-9]"), ibis.null("string")),
        (text.re_search("^ *(=?<|≤|less than|below)"), "<"),
        (text.re_search("^ *(=?>|≥|greater than|more than|above)"), ">"),
    )


def no_number(value: ibis.Value, written: ibis.Value | None = None) -> ibis.Value:
    """A `dropped` column for a table in which results without a number are ordinary."""
    if written is None or not written.type().is_string():
        return reason((value.isnull(), NO_VALUE))
    return reason((value.isnull() & (trimmed(written) != ""), TEXT), (value.isnull(), NO_VALUE))


def has_only_date(*twins: ibis.Value, in_days: bool = False) -> ibis.Value:
    """Whether the first of these times that is given has no time of day, stored as it may be.

    Midnight is a time of day, unless most of the column's rows have that or none.
    """
    text = ibis.coalesce(*(twin.cast("string") for twin in twins))
    may_be_date = is_date(text) | is_midnight(text)
    if in_days:
        may_be_date |= text.re_search("^ *-?[0-9]+([.,]0*)? *$")
    share = may_be_date.ifelse(1, 0).mean(where=text.notnull()).execute()
    return may_be_date if share is not None and share > 0.5 else is_date(text)


def is_date(text: ibis.Value) -> ibis.Value:
    return text.lower().re_search(_DATE)


def is_midnight(text: ibis.Value) -> ibis.Value:
    return text.lower().re_search(_MIDNIGHT)
