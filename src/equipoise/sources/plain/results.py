"""Measurements from a long or a wide table, with units from wherever the table names them."""

from collections.abc import Collection, Mapping
from functools import cache

import ibis

from equipoise.errors import InputError
from equipoise.sources.contract import Events
from equipoise.sources.dictionary import Concept, concept
from equipoise.sources.expressions import later
from equipoise.sources.names import snake, vocabulary
from equipoise.sources.plain.cells import Cells, PlainTable
from equipoise.sources.plain.numbers import filled
from equipoise.sources.settings import SourceSettings

COLUMN_ADVICE = "Map your own names to ours in data_engineering.plain.tables."

_TIMES = ("time", "available")
_NO_CONCEPTS = {"stay_id", "patient_id", "admission_id", "id", "row_id", "unit", *_TIMES}
_NO_CONCEPTS |= {"index", "unnamed_0", "index_level_0"}  # row numbers, as pandas saves them
_MAX_NAMES = 10_000


def read_results(table: PlainTable, settings: SourceSettings) -> tuple[Events, Cells, list[str]]:
    """The results, the table's cells, and the columns that were not used."""
    own = {snake(theirs): ours for theirs, ours in settings.concept_names.items()}
    long = table.present("concept", "value")
    if len(long) == 1:
        missing = "value" if long == ["concept"] else "concept"
        raise InputError(f"{table.origin} has no column {missing}. {COLUMN_ADVICE}")
    return _long(table, own) if long else _wide(table, own)


def _long(table: PlainTable, own: Mapping[str, str]) -> tuple[Events, Cells, list[str]]:
    rows, cells = table.rows, table.read(_TIMES, ["value"])
    written = rows.concept.cast("string")
    found = rows.select(name=written).distinct().limit(_MAX_NAMES).to_pandas()["name"].dropna()
    names, units = _names_and_units(set(found), own, table.settings.concept_units)
    unit = _unit_cells(rows, "unit") if table.present("unit") else ibis.null("string")
    if units:
        unit = unit.fill_null(written.cases(*sorted(units.items())))
    value = cells.numbers.values(rows, "value")
    results = rows.select("stay_id", **_times(cells), concept=written, value=value, unit=unit)
    unused = set(rows.columns) - _NO_CONCEPTS - {"concept", "value"}
    return Events(table.name, results, names), cells, sorted(unused)


def _wide(table: PlainTable, own: Mapping[str, str]) -> tuple[Events, Cells, list[str]]:
    rows = table.rows
    columns = [name for name in rows.columns if name not in _NO_CONCEPTS]
    columns = [name for name in columns if not name.endswith("_unit") or name[:-5] not in columns]
    names, units = _names_and_units(columns, own, table.settings.concept_units)
    units = _units_row(rows, columns) | units
    known = [name for name in columns if concept(names.get(name, own.get(name, name))).known]
    cells = table.read(_TIMES, known, [name for name in columns if name not in known])
    used = [name for name in columns if name in known or _holds_numbers(cells, name)]
    unused = [name for name in columns if name not in used]
    if not used or (unused and not known) or (table.present("unit") and len(used) > 1):
        raise InputError(
            f"{table.origin} has no columns concept and value, and does not look like one column "
            f"for each concept either. {COLUMN_ADVICE}"
        )
    times, parts = _times(cells), []
    for name in used:
        unit = ibis.literal(units.get(name), "string")
        for beside in table.present(f"{name}_unit", "unit")[:1]:
            unit = _unit_cells(rows, beside).fill_null(unit)
        part = rows.select(
            "stay_id",
            **times,
            concept=ibis.literal(name),
            value=cells.numbers.values(rows, name),
            unit=unit,
            is_filled=_is_filled(cells, name),
        )
        parts.append(part.filter(part.is_filled).drop("is_filled"))
    return Events(table.name, ibis.union(*parts), names), cells, unused


def _times(cells: Cells) -> dict[str, ibis.Value]:
    """A result that has a date but no time of day is known only when that day is over."""
    times = {name: cells.time(name, name == "time") for name in cells.table.present(*_TIMES)}
    last = "available" if "available" in times else "time"
    if last in cells.timestamps and not cells.timestamps[last].has_clock:
        times["available"] = later(times[last], 24)
    return times


def _holds_numbers(cells: Cells, name: str) -> bool:
    counts, kind = cells.numbers.counts, cells.table.rows[name].type()
    if name in counts.index:
        return bool(2 * counts.at[name, "numeric"] >= counts.at[name, "filled"])
    return bool(kind.is_numeric() or kind.is_boolean())


def _is_filled(cells: Cells, name: str) -> ibis.Value:
    column = cells.table.rows[name]
    if column.type().is_string() and not cells.numbers.is_bare(name):
        return filled(column).notnull()
    if column.type().is_floating():
        return column.notnull() & ~column.isnan()  # in Spark, a null is no NaN
    return column.notnull()


def _unit_cells(rows: ibis.Table, name: str) -> ibis.Value:
    """With null for `NA` and its like, found among the few distinct units rather than per row."""
    unit = rows[name].cast("string")
    found = rows.select(unit=unit).distinct()
    blanks = found.filter(found.unit.notnull(), filled(found.unit).isnull()).unit.to_list()
    return unit.isin(sorted(blanks)).ifelse(ibis.null("string"), unit) if blanks else unit


def _units_row(rows: ibis.Table, columns: Collection[str]) -> dict[str, str]:
    """Spreadsheets often name the units in a row below the header, which has no stay."""
    texts = [name for name in columns if rows[name].type().is_string()]
    if not texts:
        return {}
    units = {name: filled(rows[name]) for name in texts}
    idle = rows.filter(filled(rows.stay_id.cast("string")).isnull())
    found = idle.aggregate(
        **{name: unit.max(where=unit.re_search("[a-zA-Z%]")) for name, unit in units.items()}
    )
    return dict(found.to_pandas().iloc[0].dropna())


def _names_and_units(
    written: Collection[str], own: Mapping[str, str], given: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Part names such as `Creatinine (µmol/L)` in two, and add the units from the settings."""
    names, units, keys = {}, {}, set(map(snake, written))
    for name in written:
        key = snake(name)
        is_minimum = key.endswith("_min") and f"{key[:-4]}_max" in keys  # not "per minute"
        if not is_minimum and (found := _with_unit(key, own)):
            names[name], units[name] = found
        meant = concept(names.get(name, own.get(key, key))).name
        for label, unit in given.items():
            if snake(label) == key or concept(label).name == meant:
                units[name] = unit
    return names, units


def _with_unit(key: str, own: Mapping[str, str]) -> tuple[str, str] | None:
    words = key.split("_")
    for cut in range(1, len(words)):
        head, tail = "_".join(words[:cut]), "_".join(words[cut:])
        entry = concept(own.get(key) or own.get(head, head))
        if concept(key).known and concept(key).name != entry.name:
            continue
        if unit := _unit_suffixes(entry.name).get(tail.replace("μ", "u")):
            return entry.name, unit
    return None


@cache
def _unit_suffixes(name: str) -> dict[str, str]:
    entry: Concept = concept(name)
    units = (*vocabulary("units").get(entry.unit, {}), *entry.units, entry.unit)
    suffixes = {snake(unit).replace("μ", "u"): unit for unit in units if entry.known}
    return {suffix: unit for suffix, unit in suffixes.items() if not suffix.isdigit()}
