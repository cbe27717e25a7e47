"""Shares and scores over hours, with intervals that treat the patient as the unit."""

import numpy as np
import pandas as pd

from equipoise.model import Bools, Floats, Ints


def share_of(marked: Bools | pd.Series, patients: Ints | pd.Series) -> dict[str, float]:
    """`hours, patients, marked_hours, rarer_patients, share, low, high`."""
    from equipoise.stats.estimate import proportion

    marked, patients = np.asarray(marked, bool), np.asarray(patients)
    row = _sizes(marked, patients) | dict.fromkeys(("share", "low", "high"), np.nan)
    if len(marked):
        estimate = proportion(marked, patients)
        row["share"], (row["low"], row["high"]) = estimate.value, estimate.interval()
    return row


def ranking_of(
    score: Floats | pd.Series, marked: Bools | pd.Series, patients: Ints | pd.Series
) -> dict[str, float]:
    """The sizes that `share_of` gives, and `auroc, low, high, auprc`, which take both outcomes."""
    from equipoise.stats.discrimination import Ranking

    score, marked, patients = (
        np.asarray(score, float),
        np.asarray(marked, bool),
        np.asarray(patients),
    )
    row = _sizes(marked, patients) | dict.fromkeys(("auroc", "low", "high", "auprc"), np.nan)
    if row["rarer_patients"] >= 2:
        ranking = Ranking(score, marked, patients)
        auroc = ranking.auroc()
        row["auroc"], (row["low"], row["high"]) = auroc.value, auroc.interval()
        row["auprc"] = ranking.auprc().value
    return row


def percent_text(share: float, low: float, high: float) -> str:
    """Such as "12% (9 to 16)"; empty if blanked."""
    if pd.isna(share):
        return ""
    digits = 1 if share < 0.095 else 0
    return f"{share:.{digits}%} ({100 * low:.{digits}f} to {100 * high:.{digits}f})"


def score_text(score: float, low: float, high: float) -> str:
    return "" if pd.isna(score) else f"{score:.2f} ({low:.2f} to {high:.2f})"


def percent_column(table: pd.DataFrame, prefix: str = "") -> list[str]:
    columns = [f"{prefix}{name}" for name in ("share", "low", "high")]
    return [percent_text(*row) for row in table[columns].itertuples(index=False)]


def score_column(table: pd.DataFrame, prefix: str = "") -> list[str]:
    columns = [f"{prefix}{name}" for name in ("auroc", "low", "high")]
    return [score_text(*row) for row in table[columns].itertuples(index=False)]


def _sizes(marked: Bools, patients: Ints) -> dict[str, float]:
    return {
        "hours": len(marked),
        "patients": len(np.unique(patients)),
        "marked_hours": int(marked.sum()),
        "rarer_patients": min(len(np.unique(patients[rows])) for rows in (marked, ~marked)),
    }
