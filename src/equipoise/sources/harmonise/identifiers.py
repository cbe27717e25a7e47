"""Record numbers, names and dates of birth that stand among the measurements."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from equipoise.sources.dictionary import concept
from equipoise.sources.harmonise.spellings import IGNORED, Spelling
from equipoise.sources.harmonise.workspace import Workspace, literal, scan
from equipoise.sources.names import unit_key
from equipoise.sources.settings import SourceSettings

IDENTIFIER = "behaves like an identifier"

_NAME = re.compile(
    "(^|_)(mrn|id|uuid|ssn|csn|dob|nhs|zip|zipcode|postcode|postal|(tele)?phone|accession|barcode"
    "|(sur|first|last)?name)(_|$)|birth_?(date|day|year)|(date|year)_of_birth"
    "|^(born|birth|yob|pid|fin|patient|subject|encounter)$|^(pat|pt|enc|person)_?(id|no|nr|num)$"
    "|(record|patient|subject|case|hospital|account|encounter|visit|chart|episode|admission|stay"
    "|insurance|policy|security|specimen|order)_?(id|no|nr|num|number)$"
)
# What stands in a column or row of units where there is none.
_NO_UNIT = re.compile("|#|-+|id|no[.]?|nr[.]?|none|unk(nown)?|text|code|date|year|int(eger)?|num.*")
_NEARLY_ALL = 0.9
_MANY_PATIENTS = 100


def judge_identifiers(
    spellings: Sequence[Spelling], files: Sequence[Path], workspace: Workspace
) -> list[Spelling]:
    """The spellings, with a verdict on those that are no measurement."""
    unknown = {one.concept.name for one in spellings if not one.concept.known}
    unknown -= {one.concept.name for one in spellings if one.verdict == IGNORED}
    unknown -= {"", "hospital", *_named(workspace.settings)}
    # Nobody gives a record number a unit.
    unknown -= {one.concept.name for one in spellings if not _NO_UNIT.fullmatch(unit_key(one.unit))}
    if not unknown:
        return list(spellings)
    facts = {row["concept"]: row for row in _facts(sorted(unknown), files, workspace)}
    found = sorted(name for name in unknown if _is_identifier(name, facts.get(name)))
    for name in found:
        workspace.tally.findings.append(
            f"{name} behaves like an identifier, and is left out. If it is a measurement, name it "
            f"in data_engineering.concept_names, as {{{name}: {name}}}."
        )
    return [
        replace(one, verdict=IDENTIFIER) if one.concept.name in found else one for one in spellings
    ]


def _named(settings: SourceSettings) -> set[str]:
    names = [
        *settings.concept_names.values(),
        *settings.plain.concept_units,
        *(one.concept for one in settings.units),
        *(one.name for one in settings.study_names),
    ]
    return {concept(name).name for name in names}


def _is_identifier(name: str, facts: dict[str, Any] | None) -> bool:
    if facts is None:
        return bool(_NAME.search(name))
    if facts["whole"] < _NEARLY_ALL:
        return bool(_NAME.search(name)) and facts["constant"] >= _NEARLY_ALL
    low, high = facts["low"], facts["high"]
    is_own = facts["of_one_patient"] >= _NEARLY_ALL
    is_constant = facts["constant"] >= _NEARLY_ALL
    # Numbers that are handed out have about as many digits each. Viral loads and costs do not.
    is_even = 0 < high < 12 * low
    is_exact = facts["round"] < 0.5
    if _NAME.search(name):
        return bool(is_own or high >= 1_000)
    if is_constant and low >= 10**7:  # such as 19540312, which patients may share
        return True
    if not is_own:
        return False
    if is_constant and facts["repeated"] >= 0.5:
        # Measured numbers that lay this close together would be shared by chance.
        is_dense = high - low < 2 * facts["patients"]
        is_serial = is_dense and (low >= 1_000 or facts["patients"] >= _MANY_PATIENTS)
        is_long = high >= 10**6 and low >= 1_000
        is_birth = low <= -1_000  # in days or seconds since 1960 or 1970
        return bool(is_long or is_birth or (is_even and (low >= 10**4 or is_serial)))
    return bool(is_even and is_exact and low >= (10**5 if is_constant else 10**6))


def _facts(
    names: Sequence[str], files: Sequence[Path], workspace: Workspace
) -> list[dict[str, Any]]:
    """Shares of each concept's distinct values, and of its admissions."""
    facts = workspace.arrow(f"""
        WITH counts AS MATERIALIZED (
            SELECT concept, admission, patient, value, n
            FROM (
                SELECT concept, admission, value, count(*) AS n FROM {scan(files)}
                WHERE reason IS NULL AND concept IN ({", ".join(map(literal, names))}) GROUP BY ALL)
            JOIN admission_by_text USING (admission)),
        of_values AS (
            SELECT concept, avg((value = floor(value))::INTEGER) AS whole,
                avg((value % 10 = 0)::INTEGER) AS round, avg(is_own::INTEGER) AS of_one_patient,
                quantile_disc(value, 0.1) AS low, quantile_disc(value, 0.9) AS high
            FROM (
                SELECT concept, value, min(patient) = max(patient) AS is_own FROM counts
                GROUP BY ALL)
            GROUP BY concept),
        of_admissions AS (
            SELECT concept, avg((kinds = 1)::INTEGER) AS constant,
                avg((n > 1)::INTEGER) AS repeated, count(DISTINCT patient) AS patients
            FROM (
                SELECT concept, admission, patient, count(*) AS kinds, sum(n) AS n FROM counts
                GROUP BY ALL)
            GROUP BY concept)
        FROM of_values JOIN of_admissions USING (concept)""")
    return list(facts.to_pylist())
