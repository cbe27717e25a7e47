"""Results under the dictionary's concepts, in its units and within its ranges."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from equipoise.errors import InputError
from equipoise.sources.contract import Events
from equipoise.sources.dictionary import Concept, Conversion, concept, concepts
from equipoise.sources.engines.failures import reading
from equipoise.sources.harmonise.cells import as_stored, finite
from equipoise.sources.harmonise.links import Linker
from equipoise.sources.harmonise.tally import Fault
from equipoise.sources.harmonise.workspace import Workspace, literal, scan
from equipoise.sources.names import snake, unit_key
from equipoise.sources.settings import SourceSettings

MAX_SPELLINGS = 100_000
IGNORED = "listed in ignored_concepts"

_STRAY_UNIT_SHARE = 0.01  # rarer unknown units are slips, and are dropped rather than refused
_LOOKUP = pa.schema(
    {"name": pa.string(), "verdict": pa.string(), "is_share": pa.bool_()}
    | dict.fromkeys(("factor", "shift", "low", "high"), pa.float64())
)

EMPTY = """SELECT NULL::VARCHAR AS concept, NULL::BIGINT AS admission, NULL::BIGINT AS stay,
    NULL::DOUBLE AS time, NULL::DOUBLE AS available, NULL::DOUBLE AS value,
    NULL::VARCHAR AS reason LIMIT 0"""


@dataclass(frozen=True)
class Spelling:
    """One way in which a source writes a concept and its unit."""

    table: str
    concept: Concept
    unit: str | None
    rows: int
    ignored: bool


def write_measurements(
    parts: Sequence[Events], linker: Linker
) -> tuple[list[Path], dict[str, str]]:
    """Files with every row and its `reason` if dropped, and each concept's unit."""
    workspace, tally = linker.workspace, linker.workspace.tally
    local, found, spellings = [], [], []
    for part in parts:
        with reading(tally.origin(part.table)):
            rows = workspace.local(part.rows, part.table)
            names = {"code": as_stored(rows, "concept"), "unit": as_stored(rows, "unit")}
            workspace.view("events", rows.select(**names, dropped=as_stored(rows, "dropped")))
            counts = distinct_rows(workspace, "code, unit", part.table)
        local.append((rows, names))
        found.append(counts)
        spellings.append([_spelling(part, workspace.settings, **row) for row in counts.to_pylist()])
    units = _units([spelling for some in spellings for spelling in some])
    spellings = [[_apart(one, units, workspace.settings) for one in some] for some in spellings]
    everything = [spelling for some in spellings for spelling in some]
    _refuse_unknown_units(everything, workspace)

    files = []
    for part, (rows, names), counts, own in zip(parts, local, found, spellings, strict=True):
        entries = [_entry(spelling, workspace.settings) for spelling in own]
        workspace.store("spellings", beside(counts, pa.Table.from_pylist(entries, _LOOKUP)))
        with reading(tally.origin(part.table)):
            columns = names | {"written": finite(rows, "value")}
            linked = linker.link(part, rows, columns, ("time", "available"), "result")
            files.append(workspace.write(_converted(linked)))
            count_reasons(workspace, part.table, files[-1])
    files = files or [workspace.write(EMPTY)]
    if derivations := _derivations(everything, workspace.settings):
        workspace.run(f"CREATE OR REPLACE VIEW kept AS FROM {scan(files)} WHERE reason IS NULL")
        files.append(workspace.write(" UNION ALL ".join(derivations)))
    return files, _units(everything)


def distinct_rows(workspace: Workspace, columns: str, table: str) -> pa.Table:
    """The few distinct names in the view `events`, which Python can then look up."""
    counts = workspace.arrow(f"""
        SELECT {columns}, count(*) FILTER (dropped IS NULL) AS rows FROM events
        GROUP BY ALL LIMIT {MAX_SPELLINGS + 1}""")
    if len(counts) > MAX_SPELLINGS:
        raise InputError(
            f"{workspace.tally.origin(table)} has more than {MAX_SPELLINGS:,} different names "
            "and units. Check that the right column holds the names."
        )
    return counts


def beside(left: pa.Table, right: pa.Table) -> pa.Table:
    return pa.table([*left.columns, *right.columns], [*left.column_names, *right.column_names])


def count_reasons(workspace: Workspace, table: str, file: Path) -> None:
    for reason, rows in workspace.rows(f"SELECT reason, count(*) FROM {scan([file])} GROUP BY 1"):
        workspace.tally.add(table, reason, rows)


def _spelling(
    part: Events, settings: SourceSettings, code: Any, unit: str | None, rows: int
) -> Spelling:
    written = snake(part.names.get(code, "" if code is None else code))
    own_names = {snake(theirs): ours for theirs, ours in settings.concept_names.items()}
    found = concept(own_names.get(written, written))
    ignored = any(
        snake(name) == written or concept(name).name == found.name
        for name in settings.ignored_concepts
    )
    return Spelling(part.table, found, part.units.get(code, unit), rows, ignored)


def _conversion(spelling: Spelling, settings: SourceSettings) -> Conversion | None:
    for own in settings.units:
        is_meant = concept(own.concept).name == spelling.concept.name
        if is_meant and unit_key(own.unit) == unit_key(spelling.unit):
            return Conversion(own.factor, own.offset)
    return spelling.concept.conversion(spelling.unit)


def _units(spellings: Sequence[Spelling]) -> dict[str, str]:
    """The dictionary's unit; for a concept that it lacks, the one that most rows have."""
    written: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling in spellings:
        if unit_key(spelling.unit) and spelling.unit:
            written[spelling.concept.name][spelling.unit.strip()] += spelling.rows
    units = {name: max(sorted(rows), key=rows.__getitem__) for name, rows in written.items()}
    return units | {name: entry.unit for name, entry in concepts().items()}


def _refuse_unknown_units(spellings: Sequence[Spelling], workspace: Workspace) -> None:
    totals: Counter[str] = Counter()
    for spelling in spellings:
        totals[spelling.concept.name] += spelling.rows
    for one in sorted(spellings, key=lambda one: (-one.rows, one.concept.name, one.unit or "")):
        is_common = one.rows > _STRAY_UNIT_SHARE * totals[one.concept.name]
        matters = is_common and one.concept.known and not one.ignored
        if matters and _conversion(one, workspace.settings) is None:
            raise InputError(
                f"{workspace.tally.origin(one.table)}, column unit: {one.concept.name} has the "
                f"unknown unit {one.unit!r:.40} in {one.rows:,} rows. Give its factor to "
                f"{one.concept.unit or 'no unit'} in data_engineering.units, or list the concept "
                "in data_engineering.ignored_concepts."
            )


def _apart(spelling: Spelling, units: Mapping[str, str], settings: SourceSettings) -> Spelling:
    """Results of an unknown concept in a rarer unit cannot be converted, so they are kept apart."""
    name, unit = spelling.concept.name, spelling.unit
    is_usual = _conversion(spelling, settings) or unit_key(unit) == unit_key(units[name])
    if is_usual or spelling.concept.known or not name:
        return spelling
    return replace(spelling, concept=concept(f"{name} in {unit_key(unit)}"))


def _entry(spelling: Spelling, settings: SourceSettings) -> dict[str, object]:
    found, conversion = spelling.concept, _conversion(spelling, settings)
    verdict = Fault.UNKNOWN_UNIT if found.known and conversion is None else None
    factor, shift = conversion or Conversion(1.0)
    low, high = found.range or (None, None)
    return {
        "name": found.name or None,
        "verdict": IGNORED if spelling.ignored else verdict if found.name else Fault.NO_NAME,
        "is_share": found.percent_or_fraction,
        "factor": factor,
        "shift": shift,
        "low": low,
        "high": high,
    }


def _converted(linked: str) -> str:
    # Rounding lets 78.8 °F meet the limit of 26 °C that it equals.
    return f"""
        SELECT name AS concept, admission, stay, time, greatest(time, until) AS available, value,
            CASE WHEN verdict = '{IGNORED}' THEN verdict
                WHEN reason IS NOT NULL THEN reason
                WHEN value IS NULL THEN '{Fault.NOT_A_NUMBER}'
                WHEN verdict IS NOT NULL THEN verdict
                WHEN value < low OR value > high THEN '{Fault.OUT_OF_RANGE}'
            END AS reason
        FROM (
            SELECT name, verdict, low, high, admission, stay, time, until, reason,
                CASE WHEN factor <> 1 OR shift <> 0 THEN round(written * factor + shift, 6)
                    WHEN is_share AND written / 100 BETWEEN low AND high THEN written / 100
                    ELSE written
                END AS value
            FROM ({linked}) linked JOIN spellings
            ON linked.code IS NOT DISTINCT FROM spellings.code
            AND linked.unit IS NOT DISTINCT FROM spellings.unit)"""


def _derivations(spellings: Sequence[Spelling], settings: SourceSettings) -> list[str]:
    """Queries on the view `kept` for results that follow from others of the same moment."""
    present, queries = {spelling.concept.name for spelling in spellings}, []
    ignored = {concept(name).name for name in settings.ignored_concepts}
    for entry in concepts().values():
        if entry.also and entry.name in present and entry.also not in ignored:
            queries.append(f"""
                SELECT line.* REPLACE ({literal(entry.also)} AS concept)
                FROM (FROM kept WHERE concept = {literal(entry.name)}) line
                ANTI JOIN (FROM kept WHERE concept = {literal(entry.also)}) wider
                USING (admission, time, value)""")
        parts = entry.sum_of or entry.percent_of
        if parts and present.issuperset(parts) and entry.name not in ignored:
            names = ", ".join(map(literal, (entry.name, *parts)))
            terms = [f"max(value) FILTER (concept = {literal(part)})" for part in parts]
            formula = " + ".join(terms) if entry.sum_of else f"round({' * '.join(terms)} / 100, 6)"
            queries.append(f"""
                SELECT {literal(entry.name)} AS concept, admission, stay, time, available,
                    derived AS value, NULL::VARCHAR AS reason
                FROM (
                    SELECT admission, stay, time, max(available) AS available, {formula} AS derived
                    FROM kept WHERE concept IN ({names}) GROUP BY admission, stay, time
                    HAVING NOT bool_or(concept = {literal(entry.name)}))
                WHERE derived IS NOT NULL""")
    return queries
