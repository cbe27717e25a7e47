"""What each of a source's ways of writing a concept and its unit means."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from equipoise.errors import InputError
from equipoise.sources.contract import Events
from equipoise.sources.dictionary import CHARTED, Concept, Conversion, concept, concepts
from equipoise.sources.harmonise.tally import Fault
from equipoise.sources.harmonise.workspace import Workspace
from equipoise.sources.names import snake, unit_key
from equipoise.sources.written import FLAG

IGNORED = "listed in ignored_concepts"
STRAY_UNIT_SHARE = 0.01  # rarer units are slips: an unknown one is dropped rather than refused

_LAST_FLAG = re.compile(rf"(?:^|\s+|(?=[*!#↑↓▲▼(\[]))\[?{FLAG}]?$")
_FIRST_FLAG = re.compile(rf"^\[?{FLAG}]?\s+")


@dataclass(frozen=True)
class Spelling:
    table: str
    concept: Concept
    unit: str | None
    rows: int
    conversion: Conversion | None
    is_confirmed: bool
    """Whether the user's settings say what its unit means, so that nothing may overrule it."""
    has_unit_cells: bool
    """Whether the rows have a place for a unit, so that an empty one is a gap."""
    verdict: str | None = None
    """Why all of its rows are dropped."""

    @property
    def is_blank(self) -> bool:
        return not unit_key(self.unit)


def read_spelling(part: Events, workspace: Workspace, row: Mapping[str, Any]) -> Spelling:
    """`row` has a `code`, `unit` and `suffix` as written, and the number of their `rows`."""
    settings, code = workspace.settings, row["code"]
    written = snake(part.names.get(code, "" if code is None else code))
    own_names = {snake(theirs): ours for theirs, ours in settings.concept_names.items()}
    found = concept(own_names.get(written, written))
    if found.is_derived:
        found = concept(found.name + CHARTED)

    def is_meant(name: str) -> bool:
        return snake(name) == written or concept(name).name == found.name

    def own_conversion(unit: str | None) -> Conversion | None:
        here = (one for at in (workspace.site, None) for one in settings.units if one.site == at)
        own = (one for one in here if unit_key(one.unit) == unit_key(unit))
        return next(
            (Conversion(one.factor, one.offset) for one in own if is_meant(one.concept)), None
        )

    unit = part.units.get(code, row["unit"])
    verdict: str | None = None
    # After the number may stand a unit, a flag or both. `1.5 L` of urine is not a low one.
    texts = [(row["suffix"] or "").strip()]
    for flag in (_LAST_FLAG, _FIRST_FLAG):
        while flag.search(texts[-1]):
            texts.append(flag.sub("", texts[-1], count=1))
    for text in filter(unit_key, texts):
        if own_conversion(text) or (found.known and found.conversion(text)):
            unit = text
            break
    else:
        harmless = {"", unit_key(unit), *["%"] * (not found.known)}
        verdict = None if unit_key(texts[-1]) in harmless else Fault.NOT_A_NUMBER

    given = settings.plain.for_file(workspace.tally.origin(part.table)).concept_units
    declared = next((given[name] for name in given if is_meant(name)), None)
    # A unit for the user's plain tables, which their reader fills in, is not MIMIC's as well.
    if not unit_key(unit) and given != settings.plain.concept_units:
        unit = declared
    is_declared = declared is not None and unit_key(declared) == unit_key(unit)
    own = own_conversion(unit)
    conversion = own or found.conversion(unit)
    if found.known and conversion is None:
        verdict = verdict or Fault.UNKNOWN_UNIT
    if not found.name:
        verdict = Fault.NO_NAME
    if any(map(is_meant, settings.ignored_concepts)):
        verdict = IGNORED
    is_confirmed, has_cells = is_declared or own is not None, "unit" in part.rows.columns
    return Spelling(
        part.table, found, unit, row["rows"], conversion, is_confirmed, has_cells, verdict
    )


def usual_units(spellings: Sequence[Spelling]) -> dict[str, str]:
    """The dictionary's unit; for a concept that it lacks, the one that most rows have."""
    written: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling in spellings:
        if spelling.unit and not spelling.is_blank:
            written[spelling.concept.name][spelling.unit.strip()] += spelling.rows
    units = {name: max(sorted(rows), key=rows.__getitem__) for name, rows in written.items()}
    return units | {name: entry.unit for name, entry in concepts().items()}


def kept_apart(spellings: Sequence[Spelling]) -> list[Spelling]:
    """Results of an unknown concept in a rarer unit cannot be converted, so they are kept apart."""
    units = usual_units(spellings)

    def apart(one: Spelling) -> Spelling:
        name, unit = one.concept.name, unit_key(one.unit)
        if one.conversion or one.concept.known or not name or unit == unit_key(units[name]):
            return one
        return replace(one, concept=concept(f"{name} in {unit}"))

    return list(map(apart, spellings))


def refuse_unknown_units(spellings: Sequence[Spelling], workspace: Workspace) -> None:
    totals: Counter[str] = Counter()
    for spelling in spellings:
        totals[spelling.concept.name] += spelling.rows
    for one in sorted(spellings, key=lambda one: (-one.rows, one.concept.name, one.unit or "")):
        is_common = one.rows > STRAY_UNIT_SHARE * totals[one.concept.name]
        if is_common and one.verdict == Fault.UNKNOWN_UNIT:
            raise InputError(
                f"{workspace.tally.origin(one.table)}, column unit: {one.concept.name} has the "
                f"unknown unit {one.unit!r:.40} in {one.rows:,} rows. Give its factor to "
                f"{one.concept.unit or 'no unit'} in data_engineering.units, or list the concept "
                "in data_engineering.ignored_concepts."
            )
