"""Everything that is measured about one model's predictions on one set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from equipoise.model import Bools, Floats, Ints
from equipoise.onset.models import Model, Sample
from equipoise.onset.settings import EvaluationSettings
from equipoise.stats.calibration import (
    calibration_line,
    hosmer_lemeshow,
    merge_small,
    quantile_groups,
)
from equipoise.stats.discrimination import Ranking
from equipoise.stats.estimate import Estimate, count_patients, proportion

Row = dict[str, Any]


@dataclass(frozen=True)
class Predictions:
    score: Floats
    """Discrimination is measured on this, since calibration makes ties."""
    risk: Floats
    y: Bools
    patients: Ints
    folds: Ints | None = None
    """Out-of-fold scores come from different models, so AUROC compares them only within a fold."""
    inflation: float = 1.0

    @classmethod
    def of(cls, model: Model, sample: Sample, internal: bool) -> "Predictions":
        folds = sample.folds if internal and model.without_fold else None
        score = model.scores(sample.x, folds)
        inflation = model.inflation if internal else 1.0
        return cls(score, model.risks(score, folds), sample.y, sample.patients, folds, inflation)

    def take(self, rows: Bools) -> "Predictions":
        columns = (self.score[rows], self.risk[rows], self.y[rows], self.patients[rows])
        return Predictions(
            *columns, None if self.folds is None else self.folds[rows], self.inflation
        )

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.score, self.y, self.patients)

    @cached_property
    def areas(self) -> dict[str, Estimate]:
        return {"auroc": self.ranking.auroc(self.folds), "auprc": self.ranking.auprc()}

    def sizes(self) -> Row:
        return {
            "case_patients": count_patients(self.patients[self.y]),
            "control_patients": count_patients(self.patients[~self.y]),
        }

    def headline(self) -> Row:
        """AUROC and AUPRC with their intervals, and the Brier score."""
        row: Row = {}
        for name, estimate in self.areas.items():
            row |= with_interval(name, estimate, self.inflation)
        return row | {
            "brier": float(np.mean((self.risk - self.y) ** 2)),
            "case_share": self.y.mean(),
        }

    def summary(self, settings: EvaluationSettings) -> Row:
        statistic, p = hosmer_lemeshow(self.risk, self.y, settings.calibration_groups)
        return {
            **self.headline(),
            **{
                ppv_name(level): self.y[self.ranking.flagged(level)].mean()
                for level in settings.sensitivities
            },
            **dict.fromkeys(_CALIBRATION_LINE, np.nan),
            **calibration_line(self.risk, self.y, self.patients),
            "hosmer_lemeshow": statistic,
            "hosmer_lemeshow_p": p,
            **self.sizes(),
        }

    def calibration_curve(self, count: int, min_count: int) -> list[Row]:
        """Groups by risk, joined until each has enough patients of both outcomes to be shown."""
        groups = quantile_groups(self.risk, count)
        for outcome in (self.y, ~self.y):
            groups = merge_small(groups, self.patients, min_count, outcome)
        parts = [self.take(groups == group) for group in range(groups.max() + 1)]
        return [
            {
                "group": number,
                "predicted": part.risk.mean(),
                **with_interval("observed", proportion(part.y, part.patients)),
                **part.sizes(),
            }
            for number, part in enumerate(parts, 1)
        ]


_CALIBRATION_LINE = [
    f"calibration_{name}{end}" for name in ("intercept", "slope") for end in ("", "_low", "_high")
]


def with_interval(name: str, estimate: Estimate, inflation: float = 1.0) -> Row:
    low, high = estimate.interval(inflation)
    return {name: estimate.value, f"{name}_low": low, f"{name}_high": high}


def ppv_name(sensitivity: float) -> str:
    return f"ppv_at_{100 * sensitivity:g}"


def frame(rows: Sequence[Row], keys: Sequence[str]) -> pd.DataFrame:
    """A table that has its key columns even when it has no rows."""
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=list(keys))
