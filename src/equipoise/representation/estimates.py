"""Shares and scores over hours, with intervals that treat the patient as the unit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from equipoise.model import Bools, Floats, Ints
from equipoise.stats.discrimination import Ranking
from equipoise.stats.estimate import count_patients, proportion

SIZES = ["hours", "patients", "marked_hours"]
SHARE, AUROC = ["share", "low", "high"], ["auroc", "low", "high"]


def share_of(marked: Bools | pd.Series, persons: Ints | pd.Series) -> dict[str, float]:
    """The `SIZES` and the `SHARE` of marked hours."""
    marked, persons = np.asarray(marked, bool), np.asarray(persons)
    row = _sizes(marked, persons) | dict.fromkeys(SHARE, np.nan)
    return row | proportion(marked, persons).columns("share", alone=True) if len(marked) else row


def ranking_of(
    score: Floats | pd.Series, marked: Bools | pd.Series, persons: Ints | pd.Series
) -> dict[str, float]:
    """The `SIZES`, and the `AUROC` and `auprc`, which take both outcomes."""
    marked, persons = np.asarray(marked, bool), np.asarray(persons)
    row = _sizes(marked, persons) | dict.fromkeys([*AUROC, "auprc"], np.nan)
    if row["_rarer_patients"] >= 2:
        ranking = Ranking(np.asarray(score, float), marked, persons)
        row |= ranking.auroc().columns("auroc", alone=True) | {"auprc": ranking.auprc().value}
    return row


def rarer_patients(marked: Bools, persons: Ints) -> int:
    """The fewer of those with a marked hour and those with an unmarked one."""
    return min(count_patients(persons[rows]) for rows in (marked, ~marked))


def guards(rates: Sequence[str] = SHARE, scores: Sequence[str] = ()) -> dict[str, list[str]]:
    """The `counts` of a table of such rows.

    `rates` give the counts away, and go whenever one of them does. `scores` do not, and go only
    if they rest on few patients. `patients` can hide another count without taking its row along.
    """
    return {
        "patients": [],
        "hours": ["hours", *rates],
        "marked_hours": ["marked_hours", *rates],
        "_rarer_patients": ["marked_hours", *rates, *scores],
        "_patients": [*SIZES, *rates],
    }


def _sizes(marked: Bools, persons: Ints) -> dict[str, float]:
    return {
        "hours": len(marked),
        **dict.fromkeys(["patients", "_patients"], count_patients(persons)),
        "marked_hours": int(marked.sum()),
        "_rarer_patients": rarer_patients(marked, persons),
    }
