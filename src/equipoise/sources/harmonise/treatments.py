"""Treatments under generic names, with doses in common units and norepinephrine equivalents."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ibis
import pyarrow as pa

from equipoise.sources.contract import Events
from equipoise.sources.dictionary import concept
from equipoise.sources.drugs import Drug, dose_unit, drug, norepinephrine_equivalent, route_name
from equipoise.sources.engines.failures import reading
from equipoise.sources.harmonise.cells import as_stored, finite, text
from equipoise.sources.harmonise.links import Linker
from equipoise.sources.harmonise.measurements import beside, count_reasons, distinct_rows
from equipoise.sources.harmonise.tally import ADVICE, Fault
from equipoise.sources.harmonise.workspace import Workspace, scan
from equipoise.sources.names import snake
from equipoise.sources.settings import SourceSettings

ZERO_DOSE = "a stop, or a dose of zero"
OTHER_CLASS = "a kind of drug that is not read from this table"

_LOOKUP = pa.schema(
    dict.fromkeys(("name", "treatment_class", "way", "common_unit", "verdict"), pa.string())
    | dict.fromkeys(("factor", "equivalent", "highest"), pa.float64())
    | {"needs_weight": pa.bool_()}
)

EMPTY = """SELECT NULL::BIGINT AS admission, NULL::BIGINT AS stay, NULL::VARCHAR AS treatment,
    NULL::VARCHAR AS treatment_class, NULL::VARCHAR AS kind, NULL::DOUBLE AS start,
    NULL::DOUBLE AS "end", NULL::DOUBLE AS dose, NULL::VARCHAR AS unit, NULL::VARCHAR AS route,
    NULL::DOUBLE AS norepinephrine_rate, false AS lost_dose, false AS is_far,
    NULL::VARCHAR AS reason LIMIT 0"""


def write_treatments(
    parts: Sequence[Events], measurements: Sequence[Path], linker: Linker
) -> list[Path]:
    """Files with every row, and its `reason` if dropped."""
    workspace, tally = linker.workspace, linker.workspace.tally
    workspace.run(f"""
        CREATE OR REPLACE TABLE first_weights AS
        SELECT admission, arg_min(value, (available, value)) AS first_weight
        FROM {scan(measurements)} WHERE concept = 'weight' AND reason IS NULL GROUP BY admission""")
    files = []
    for part in parts:
        with reading(tally.origin(part.table)):
            rows = workspace.local(part.rows, part.table)
            linked = linker.link(part, rows, _columns(rows), ("start", "end"), "interval")
            counts = distinct_rows(workspace, "code, route, unit", part.table)
            entries = [
                _entry(part, workspace.settings, row["code"], row["route"], row["unit"])
                for row in counts.to_pylist()
            ]
            workspace.store("spellings", beside(counts, pa.Table.from_pylist(entries, _LOOKUP)))
            files.append(workspace.write(_converted(linked)))
            count_reasons(workspace, part.table, files[-1])
            _remark_on_kept(part.table, files[-1], workspace)
    return files or [workspace.write(EMPTY)]


def named_drug(written: str, route: str | None, settings: SourceSettings) -> Drug:
    """The dictionary's drug, under the user's own names and classes."""
    names = {snake(theirs): ours for theirs, ours in settings.treatment_names.items()}
    found = drug(names.get(snake(written), written), route)
    for name, group in settings.treatment_classes.items():
        if drug(name).name == found.name:
            return Drug(found.name, group.strip().lower(), found.known)
    return found


def _remark_on_kept(table: str, file: Path, workspace: Workspace) -> None:
    [(kept, lost_dose, far)] = workspace.rows(f"""
        SELECT count(*), count(*) FILTER (lost_dose), count(*) FILTER (is_far)
        FROM {scan([file])} WHERE reason IS NULL""")
    tally = workspace.tally
    tally.remark(table, "kept without its dose, which is not a number", lost_dose)
    tally.remark(table, f"kept with the stay that it names, although {Fault.OUTSIDE}", far)
    problem = f"Most of {tally.origin(table)} lies {Fault.OUTSIDE}. {ADVICE[Fault.OUTSIDE]}"
    tally.refuse_if_mostly(far, kept, problem)


def _columns(rows: ibis.Table) -> dict[str, ibis.Value]:
    return {
        "code": as_stored(rows, "treatment"),
        "route": as_stored(rows, "route"),
        "unit": as_stored(rows, "unit"),
        "written": finite(rows, "dose"),
        "has_dose": text(rows, "dose").notnull(),
        "weight": finite(rows, "weight"),
        "kind": (text(rows, "kind").lower() == "ordered").ifelse("ordered", "given"),
    }


def _entry(
    part: Events, settings: SourceSettings, code: Any, route: Any, unit: Any
) -> dict[str, object]:
    route = None if route is None else str(route)
    found = named_drug(str(part.names.get(code, "" if code is None else code)), route, settings)
    common, factor = dose_unit(part.units.get(code, None if unit is None else str(unit)))
    entry: dict[str, object] = {
        "name": found.name,
        "treatment_class": found.treatment_class,
        "way": route_name(route),
        "common_unit": common,
        "factor": factor,
    }
    if not found.name:
        entry["verdict"] = Fault.NO_NAME
    elif part.classes is not None and found.treatment_class not in part.classes:
        entry["verdict"] = OTHER_CLASS
    equivalent = norepinephrine_equivalent(found.name)
    if equivalent and common in (equivalent.unit, equivalent.unit.replace("/kg", "")):
        entry["equivalent"], entry["highest"] = equivalent.factor, equivalent.highest
        entry["needs_weight"] = common != equivalent.unit
    return entry


def _converted(linked: str) -> str:
    lightest, heaviest = concept("weight").range or (0, 0)
    return f"""
        SELECT admission, stay, name AS treatment, treatment_class, kind, time AS start,
            coalesce(until, time) AS "end", nullif(dose, 0) AS dose, common_unit AS unit,
            way AS route,
            CASE WHEN rate > 0 AND rate <= highest THEN rate * equivalent END
                AS norepinephrine_rate,
            has_dose AND dose IS NULL AS lost_dose, is_far,
            CASE WHEN reason IS NOT NULL THEN reason
                WHEN verdict IS NOT NULL THEN verdict
                WHEN until < time THEN '{Fault.BACKWARDS}'
                WHEN dose < 0 THEN '{Fault.NEGATIVE_DOSE}'
                WHEN dose = 0 AND kind = 'given' THEN '{ZERO_DOSE}'
            END AS reason
        FROM (
            SELECT linked.*, spellings.* EXCLUDE (code, route, unit), written * factor AS dose,
                written * factor / CASE WHEN NOT needs_weight THEN 1
                    WHEN weight BETWEEN {lightest} AND {heaviest} THEN weight
                    ELSE first_weight
                END AS rate
            FROM ({linked}) linked LEFT JOIN first_weights USING (admission) JOIN spellings
            ON linked.code IS NOT DISTINCT FROM spellings.code
            AND linked.route IS NOT DISTINCT FROM spellings.route
            AND linked.unit IS NOT DISTINCT FROM spellings.unit)"""
