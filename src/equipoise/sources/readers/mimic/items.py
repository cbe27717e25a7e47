"""MIMIC's item ids, and how its tables name their rows' owners."""

from collections.abc import Collection
from typing import Any

import ibis

from equipoise.sources.names import vocabulary

_MIMIC_TABLES = {"icustays", "chartevents", "labevents", "d_labitems", "diagnoses_icd"}
_ONLY_IN_III = {"inputevents_cv", "inputevents_mv", "procedureevents_mv", "noteevents", "callout"}
_IDS = {"subject_id": "patient_id", "hadm_id": "admission_id", "stay_id": "stay_id"}


def items(key: str) -> Any:
    return vocabulary("mimic")[key]


def names_by_id(*keys: str) -> dict[int, str]:
    return {item: name for key in keys for name, ids in items(key).items() for item in ids}


def release(tables: Collection[str]) -> str | None:
    """Which MIMIC has these tables, if any."""
    if len(_MIMIC_TABLES.intersection(tables)) < 2:
        return None
    return "mimic-iii" if _ONLY_IN_III.intersection(tables) else "mimic-iv"


def owners(rows: ibis.Table) -> dict[str, ibis.Value]:
    """The table's ids under the names of the common shape."""
    return {ours: rows[theirs] for theirs, ours in _IDS.items() if theirs in rows.columns}
