"""Measurements from a long table, and what long and wide tables have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import ibis

from equipoise.sources.contract import PART, Events
from equipoise.sources.expressions import later
from equipoise.sources.names import snake
from equipoise.sources.plain.cells import SERIAL_DAYS, Cells, PlainTable
from equipoise.sources.plain.names import (
    SPECIMEN_COLUMNS,
    fluid,
    in_fluid,
    names_and_units,
    with_fluid,
)
from equipoise.sources.plain.numbers import filled
from equipoise.sources.plain.states import as_treatments, possible_treatments, state
from equipoise.sources.settings import SourceSettings
from equipoise.sources.written import bound, is_date, is_midnight

COLUMN_ADVICE = "Map your own names to ours in data_engineering.plain.tables."
TIMES = ("time", "available")
NO_CONCEPTS = {"stay_id", "patient_id", "admission_id", "id", "row_id", "unit", PART, *TIMES}
NO_CONCEPTS |= {"index", "unnamed_0", "index_level_0"}  # row numbers, as pandas saves them

_BOUND_COLUMNS = ("bound", "comparator", "operator")
_UNIT_COLUMNS = ("units", "uom", "unit_of_measure", "valueuom", "result_unit", "result_units")
_MAX_NAMES = 10_000
_FEWEST_MIDNIGHTS = 5


@dataclass(frozen=True)
class Results:
    measurements: list[Events]
    treatments: list[Events]
    cells: Cells
    unused: list[str]
    """Columns."""


def with_unit_columns(table: PlainTable) -> PlainTable:
    """`units` and `lactate_uom` under our names, unless they are counts, as `rbc_units` is."""
    rows, columns = table.rows, set(table.rows.columns)
    others = {f"{name}_{end}": f"{name}_unit" for name in rows.columns for end in _UNIT_COLUMNS[:2]}
    others |= dict.fromkeys(_UNIT_COLUMNS if "concept" in columns else (), "unit")
    renamed = {
        ours: theirs
        for theirs, ours in others.items()
        if theirs in columns
        and ours not in columns
        and rows[theirs].cast("string").re_search("/|^[A-Za-z°%]").mean().fill_null(0).execute()
        > 0.5
    }
    return replace(table, rows=rows.rename(renamed)) if renamed else table


def read_long(table: PlainTable, settings: SourceSettings) -> Results:
    rows, cells = table.rows, table.read(TIMES, ["value"], are_results=True)
    specimen, limit = table.present(*SPECIMEN_COLUMNS), table.present(*_BOUND_COLUMNS)[:1]
    written = rows.concept.cast("string")
    word = fluid([rows[name] for name in specimen])
    found = rows.select(name=written, word=word).distinct().limit(_MAX_NAMES).to_pandas().dropna()
    own = own_names(settings)
    names, units = names_and_units(set(found["name"]), own, table.settings.concept_units)
    unit = unit_cells(rows, "unit") if table.present("unit") else ibis.null("string")
    if units:
        unit = unit.fill_null(written.cases(*sorted(units.items())))
    times, read = result_times(cells, written), cells.numbers.result(rows, "value")
    if limit:
        read["bound"] = ibis.coalesce(
            bound(rows[limit[0]].cast("string")), read.get("bound", ibis.null("string"))
        )

    treatments, given = list[Events](), list[str]()
    if possible := possible_treatments(set(found["name"]), settings):
        value = state(rows.value, read["value"])
        states = rows.select("stay_id", time=times["time"], concept=written, value=value, unit=unit)
        states = states.filter(states.concept.isin(possible))
        treatments, given = as_treatments(table.name, states, settings)
    code = with_fluid(written, word) if specimen else written
    for name, where in found[found["word"] != ""].to_numpy():
        names[f"{name}|{where}"] = in_fluid(names.get(name, own.get(snake(name), name)), where)
    results = rows.select("stay_id", **times, **read, concept=code, unit=unit, name=written)
    if given:
        results = results.filter(~results["name"].isin(given).fill_null(False))
    unused = set(rows.columns) - NO_CONCEPTS - {"concept", "value", *specimen, *limit}
    events = Events(table.name, results.drop("name"), names)
    return Results([events], treatments, cells, sorted(unused))


def own_names(settings: SourceSettings) -> Mapping[str, str]:
    return {snake(theirs): ours for theirs, ours in settings.concept_names.items()}


def result_times(cells: Cells, concept: ibis.Value | None = None) -> dict[str, ibis.Value]:
    """A result that has a date but no time of day is known only when that day is over."""
    times = {name: cells.time(name, name == "time") for name in cells.table.present(*TIMES)}
    known = {
        name: is_dated.ifelse(later(time, 24), time)
        for name, time in times.items()
        if (is_dated := _is_dated(cells, name, concept)) is not None
    }
    if known:
        times["available"] = ibis.coalesce(*reversed((times | known).values()))
    return times


def _is_dated(cells: Cells, name: str, concept: ibis.Value | None) -> ibis.Value | None:
    """Typed files store a date as its midnight, which shows if a concept has no other time."""
    rows, column = cells.table.rows, cells.timestamps.get(name)
    cell, tests = rows[name], []
    if column is None:
        if cells.table.settings.time_unit != "days":
            return None
        days = cells.numbers.values(rows, name)
        at_midnight = (days == days.floor()) & days.between(*SERIAL_DAYS)
    elif not column.has_clock:
        return ibis.literal(True)
    elif cell.type().is_string():
        at_midnight = is_midnight(cell)
        tests += [is_date(cell)] * column.has_dates
    else:
        at_midnight = cell == cell.truncate("D")
    group = ibis.literal("") if concept is None else concept
    seen = rows.select(group=group, at_midnight=at_midnight)
    counts = seen.group_by("group").agg(
        n=seen.at_midnight.count(), zeros=seen.count(where=seen.at_midnight)
    )
    dated = counts.filter(counts.zeros == counts.n, counts.n >= _FEWEST_MIDNIGHTS)[
        "group"
    ].to_list()
    if dated := sorted(one for one in dated if isinstance(one, str)):
        tests.append(group.isin(dated))
    return ibis.or_(*tests) if tests else None


def unit_cells(rows: ibis.Table, name: str) -> ibis.Value:
    """With null for `NA` and its like, found among the few distinct units rather than per row."""
    unit = rows[name].cast("string")
    found = rows.select(unit=unit).distinct()
    blanks = found.filter(found.unit.notnull(), filled(found.unit).isnull()).unit.to_list()
    return unit.isin(sorted(blanks)).ifelse(ibis.null("string"), unit) if blanks else unit
