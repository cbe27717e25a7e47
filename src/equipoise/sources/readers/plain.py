"""Plain tables: a hospital's own extract, under our names or under names that it maps to ours."""

from collections.abc import Callable, Collection, Sequence
from typing import get_args

import ibis

from equipoise.errors import InputError
from equipoise.sources.contract import Events, Format, Records, Source, TableSpec
from equipoise.sources.names import snake
from equipoise.sources.plain.cells import Cells, PlainTable, refuse_mixed_zones
from equipoise.sources.plain.numbers import filled
from equipoise.sources.plain.results import COLUMN_ADVICE, read_results
from equipoise.sources.plain.settings import OwnTable, Role
from equipoise.sources.plain.stays import lost_cells, read_stays
from equipoise.sources.settings import SourceSettings
from equipoise.sources.written import has_only_date

_REQUIRED: dict[Role, Sequence[str]] = {
    "stays": ("patient_id", "stay_id", "admitted", "discharged", "age", "sex"),
    "measurements": ("stay_id", "time"),
    "treatments": ("stay_id", "treatment", "start"),
    "diagnoses": ("stay_id", "code", "icd_version"),
    "procedures": ("stay_id", "code", "icd_version"),
}
_MAY_REPEAT: dict[Role, Callable[[ibis.Table], ibis.Value]] = {
    "measurements": lambda rows: rows.stay_id.isnull(),  # each part's row of units
    "treatments": lambda rows: has_only_date(rows.start),
}


def _own_tables(settings: SourceSettings) -> dict[str, tuple[Role, OwnTable]]:
    """Our five tables and the user's, each with the role that it plays."""
    tables = {str(role): (role, OwnTable()) for role in _REQUIRED}
    for name, own in settings.plain.tables.items():
        if own.holds is None and snake(name) not in _REQUIRED:
            raise InputError(
                f"Parameter data_engineering.plain.tables.{name}.holds is missing: say which of "
                f"{', '.join(get_args(Role))} the table holds."
            )
        tables[snake(name)] = (own.holds or tables[snake(name)][0], own)
    return tables


def _specs(settings: SourceSettings) -> list[TableSpec]:
    return [
        TableSpec(
            name,
            dict.fromkeys(_REQUIRED[role], "any"),
            required=name in ("stays", "treatments"),
            other_columns=True,
            renamed={theirs: snake(ours) for theirs, ours in own.columns.items()}
            | dict.fromkeys(own.ignored_columns, ""),
            stands_for=[role],
            may_repeat=_MAY_REPEAT.get(role),
            advice=COLUMN_ADVICE,
        )
        for name, (role, own) in _own_tables(settings).items()
    ]


def _recognise(tables: Collection[str], settings: SourceSettings) -> bool:
    roles = {role for name, (role, _) in _own_tables(settings).items() if name in tables}
    return "stays" in roles or {"measurements", "treatments"} <= roles


def _read(source: Source) -> Records:
    tables: dict[Role, list[PlainTable]] = {role: [] for role in _REQUIRED}
    for name, (role, own) in _own_tables(source.settings).items():
        if name in source.tables:
            tables[role].append(_table(source, name, own))
    if len(tables["stays"]) > 1:
        both = " and ".join(table.origin for table in tables["stays"])
        raise InputError(f"{both} would both be the table stays. Keep one.")

    stays, comfort_care, stay_cells = read_stays(tables["stays"][0])
    results = [read_results(table, source.settings) for table in tables["measurements"]]
    treatments = [_treatments(table) for table in tables["treatments"]]
    procedures = [_procedures(table) for table in tables["procedures"]]
    parts = (*results, *treatments, *procedures)
    everything = [stay_cells, *(cells for _, cells, _ in parts)]
    refuse_mixed_zones(everything)
    return Records(
        stays=stays,
        stays_table=tables["stays"][0].name,
        measurements=[events for events, _, _ in results],
        treatments=[events for events, _, _ in treatments],
        diagnoses=[Events(table.name, _codes(table, 3)) for table in tables["diagnoses"]],
        procedures=[events for events, _, _ in procedures],
        comfort_care=comfort_care,
        notes=[
            *(
                f"The site has no table {name}, which data_engineering.plain.tables names."
                for name, own in source.settings.plain.tables.items()
                if snake(name) not in source.tables and own.holds != "stays"
            ),
            *lost_cells(stay_cells),
            *(
                f"These columns of {events.table} are not used: {', '.join(unused)}."
                for events, _, unused in parts
                if unused
            ),
            *(
                f"In {cells.table.name}, `{name}` has dates without a time of day."
                for cells in everything
                for name, column in cells.timestamps.items()
                if not column.has_clock
            ),
        ],
    )


def _table(source: Source, name: str, own: OwnTable) -> PlainTable:
    """The table with the user's labels, such as 1 and 2 for sex, replaced by ours."""
    rows, origin = source.tables[name], source.origins[name]
    rows = rows.drop(*["_part"] * (name in source.parts))
    renamed = {snake(theirs): snake(ours) for theirs, ours in own.columns.items()}
    for written, labels in own.values.items():
        column = renamed.get(snake(written), snake(written))
        if column not in rows.columns:
            raise InputError(
                f"{origin} has no column {written}, which "
                f"data_engineering.plain.tables.{name}.values names."
            )
        cells = rows[column].cast("string")
        key = cells.strip().lower().re_replace("[.]0$", "")
        pairs = [(theirs.strip().lower(), str(ours)) for theirs, ours in labels.items()]
        rows = rows.mutate(**{column: key.cases(*pairs, else_=cells) if pairs else cells})
    settings = source.settings.plain.for_file(origin)
    return PlainTable(name, origin, rows, settings, source.delimiters.get(name, ","))


def _treatments(table: PlainTable) -> tuple[Events, Cells, list[str]]:
    rows, cells = table.rows, table.read(("start", "end"), ("dose", "weight"))
    columns: dict[str, ibis.Value] = {
        name: cells.time(name, name == "start") for name in table.present("start", "end")
    }
    columns |= {name: cells.numbers.text(rows, name) for name in table.present("dose", "weight")}
    columns |= {
        name: filled(rows[name].cast("string")) for name in table.present("unit", "route", "kind")
    }
    unused = set(rows.columns) - {"stay_id", "patient_id", "admission_id", "treatment", *columns}
    # An unused column matters only if it may be one of ours under another name.
    matters = not {"end", "dose", "unit", "route"} <= set(columns)
    events = Events(table.name, rows.select("stay_id", "treatment", **columns))
    return events, cells, sorted(unused) if matters else []


def _procedures(table: PlainTable) -> tuple[Events, Cells, list[str]]:
    cells = table.read(["time"], [])
    times = {name: cells.time(name) for name in table.present("time")}
    return Events(table.name, _codes(table, 2, **times)), cells, []


def _codes(table: PlainTable, digits: int, **others: ibis.Value) -> ibis.Table:
    """A spreadsheet makes 38.9 of ICD-9's 038.9, which without its dot is another disease."""
    code = table.rows.code.cast("string").strip()
    whole = code.re_extract("^([0-9]+)([.][0-9]*)?$", 1).nullif("").length()
    zeros = ibis.cases(
        *((whole == have, "0" * (digits - have)) for have in range(1, digits)), else_=""
    )
    return table.rows.select("stay_id", "icd_version", code=zeros + code, **others)


FORMAT = Format("plain", _specs, _read, _recognise)
