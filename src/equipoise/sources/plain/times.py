"""A table's time columns, as timestamps or as numbers, whatever the host's locale and zone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import ibis

from equipoise.errors import InputError
from equipoise.sources.plain.dates import DateSpelling, date_spelling
from equipoise.sources.plain.numbers import MISSING, SPACES, filled
from equipoise.sources.plain.settings import DateOrder, PlainSettings

_MAX_SHAPES = 1_000
_MICROSECONDS_IN_DAY = 86_400_000_000
_NUMBER_SHAPE = re.compile(f"[-+−]?[9.,'’{SPACES}]*9[.,]?(e[-+]?9+)?")
_ISO_PATTERN = re.compile("%Y-%m-%d([ T]%H:%M(:%S([.]%f)?)?)?")


@dataclass(frozen=True)
class TimeColumn:
    values: ibis.Value
    """Timestamps: in UTC if the cells or the settings give a zone, else as the clock read."""
    has_zones: bool
    """Whether some cells give their zone."""
    lacks_zones: bool
    has_clock: bool
    """False if all are dates without a time of day."""
    has_dates: bool = False
    """Whether some texts are."""


def read_timestamps(
    rows: ibis.Table, names: Sequence[str], settings: PlainSettings, origin: str
) -> dict[str, TimeColumn]:
    """Those of the columns that hold dates or timestamps. The others are left to be numbers."""
    columns, spelt = {}, {}
    for name in names:
        kind = rows[name].type()
        if kind.is_timestamp() or kind.is_date():
            is_zoned = kind.is_timestamp() and kind.timezone is not None
            stamps = rows[name].cast("timestamp")
            stamps = stamps if is_zoned else _in_utc(stamps, settings.time_zone, rows)
            columns[name] = TimeColumn(stamps, is_zoned, not is_zoned, kind.is_timestamp())
        elif kind.is_string() and (found := _spellings(rows, name, settings)):
            spelt[name] = found
    order = _date_order(rows, spelt, settings.date_order, origin)
    for name, spellings in spelt.items():
        # A date among times with offsets has no zone to give.
        zoned = [one.is_zoned for one in spellings if one.has_clock] or [False]
        stamps = _parse(rows, name, spellings, order, settings.time_zone, origin)
        clocks = [spelling.has_clock for spelling in spellings]
        columns[name] = TimeColumn(stamps, any(zoned), not all(zoned), any(clocks), not all(clocks))
    return columns


def _spellings(rows: ibis.Table, name: str, settings: PlainSettings) -> list[DateSpelling]:
    """The column's spellings of dates, commonest first; none if most cells are numbers."""
    cells = rows.group_by(cell=rows[name]).agg(n=rows.count())
    shape = cells.cell.lower().translate("012345678", "999999999")
    shapes = cells.filter(cells.cell.notnull()).group_by(shape=shape).agg(n=ibis._.n.sum())
    shapes = shapes.order_by([ibis.desc("n"), "shape"]).limit(_MAX_SHAPES).to_pandas()
    spellings, counts = [], Counter[str]()
    for written, count in shapes.itertuples(index=False):
        text = re.sub("[\u00a0\u202f]", " ", written).strip(" \t")
        spelling = date_spelling(text)
        if settings.date_order == "year_first" and text in ("9" * 8, "9" * 12, "9" * 14):
            spelling = DateSpelling({None: "%Y%m%d%H%M%S"[: len(text) - 2]}, len(text) > 8, False)
        if spelling and spelling not in spellings:
            spellings.append(spelling)
        if text not in MISSING:
            counts["dates" if spelling else "numbers" if _NUMBER_SHAPE.fullmatch(text) else ""] += (
                count
            )
    return spellings if counts["dates"] >= counts["numbers"] else []


def _date_order(
    rows: ibis.Table, spelt: dict[str, list[DateSpelling]], given: DateOrder | None, origin: str
) -> DateOrder | None:
    """The one order in which all of a table's dates such as 03/04/2020 exist."""
    doubtful = [name for name in spelt if any(None not in one.patterns for one in spelt[name])]
    if not doubtful:
        return None
    possible: set[DateOrder] = {"day_first", "month_first", "year_first"}
    for name in doubtful:
        possible &= _possible_orders(rows, name)
    where = f"{origin}, column {doubtful[0]}"
    if not possible:
        raise InputError(
            f"{where}: some dates have the day first and others the month, as when a spreadsheet "
            "has converted a part of them. Export them again as year-month-day."
        )
    if given is None and len(possible) == 1:
        return possible.pop()
    if given not in possible:
        problem = "could be read in several ways" if given is None else f"cannot be {given}"
        raise InputError(
            f"{where}: its dates, written like 03/04/2020 or 03/04/20, {problem}. Set "
            f"data_engineering.plain.date_order to {' or '.join(sorted(possible))}."
        )
    return given


def _possible_orders(rows: ibis.Table, name: str) -> set[DateOrder]:
    date = "^([0-9][0-9]?[-/.][0-9][0-9]?[-/.][0-9]+)"
    cells = rows.select(cell=rows[name]).distinct()
    days = cells.select(day=filled(cells.cell).re_extract(date, 1)).distinct().to_pandas()["day"]
    possible: set[DateOrder] = {"day_first", "month_first", "year_first"}
    for day in filter(None, days.dropna()):
        first, second, third = re.split("[-/.]", day)
        fits: dict[DateOrder, tuple[str, str]] = {
            "day_first": (first, second),
            "month_first": (second, first),
            "year_first": (third, second),
        }
        orders = {
            order
            for order, (number, month) in fits.items()
            if 1 <= int(number) <= 31 and 1 <= int(month) <= 12
        }
        if len(first) == 1:
            orders.discard("year_first")
        possible &= orders or possible  # a date that fits no order is dropped later
    return possible


def _parse(
    rows: ibis.Table,
    name: str,
    spellings: Sequence[DateSpelling],
    order: DateOrder | None,
    zone: str | None,
    origin: str,
) -> ibis.Value:
    patterns = [(one.patterns.get(None) or one.patterns.get(order), one) for one in spellings]
    if rows.get_backend().name != "duckdb":
        if not all(_ISO_PATTERN.fullmatch(pattern or "") for pattern, _ in patterns):
            raise InputError(f"{origin}, column {name}: in a database, store times as timestamps.")
        return _in_utc(filled(rows[name]).upper().cast("timestamp"), zone, rows)
    cells = rows[name].upper().replace("\u00a0", " ").replace("\u202f", " ")
    # 24:00 is the next day's 00:00, which is tried only where nothing else fits.
    day_ends = cells.replace(" 24:00", " 00:00").replace("T24:00", "T00:00")
    readings = []
    for text, days in ((cells, 0), (day_ends, 1)):
        for pattern, spelling in patterns:
            ticks = _to_epoch(_try_strptime(text, pattern or "%Y-%m-%d"))
            stamps = _from_epoch(ticks + days * _MICROSECONDS_IN_DAY)
            stamps = stamps if spelling.is_zoned else _in_utc(stamps, zone, rows)
            readings.append(_nullif_early(stamps))
    return ibis.coalesce(*readings)


def _nullif_early(stamps: ibis.Value) -> ibis.Value:
    """strptime takes a year of any length, so 03/04/20 would pass for the year 20."""
    earliest = ibis.timestamp("1000-01-01")
    return ibis.greatest(stamps, earliest).nullif(earliest)


def _in_utc(stamps: ibis.Value, zone: str | None, rows: ibis.Table) -> ibis.Value:
    if zone is None:
        return stamps
    if rows.get_backend().name == "pyspark":
        return _to_utc_timestamp(stamps, zone)
    return _timezone("UTC", _timezone(zone, stamps))


def _builtin(name: str, *kinds: str) -> ibis.Value:
    """One of the engine's own functions, by the types of its arguments and then of its result."""

    def one(first: object) -> None: ...

    def two(first: object, second: object) -> None: ...

    declared = one if len(kinds) == 2 else two
    return ibis.udf.scalar.builtin(declared, name=name, signature=(kinds[:-1], kinds[-1]))


_try_strptime = _builtin("try_strptime", "string", "string", "timestamp")
_to_epoch = _builtin("epoch_us", "timestamp", "int64")
_from_epoch = _builtin("make_timestamp", "int64", "timestamp")
_timezone = _builtin("timezone", "string", "timestamp", "timestamp")
_to_utc_timestamp = _builtin("to_utc_timestamp", "timestamp", "string", "timestamp")
