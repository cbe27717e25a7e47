"""A fitted model, and its predictions for rows that it may or may not have seen."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from equipoise.model import Bools, Floats, Ints
from equipoise.stats.calibration import Calibration

MODELS = ("combined", "adjusted", "physiologic", "indicators")
BASELINE = "time"
POOLED = "all other sites"


@dataclass(frozen=True)
class Sample:
    """Rows as arrays. `persons` are numbered from 0."""

    x: Floats
    y: Bools
    persons: Ints
    folds: Ints

    @classmethod
    def of(cls, rows: pd.DataFrame, x: Floats) -> "Sample":
        persons = pd.factorize(rows["person"])[0]
        return cls(np.asfortranarray(x), rows["case"].to_numpy(), persons, rows["fold"].to_numpy())


class Line(NamedTuple):
    intercept: float
    slopes: Floats

    def score(self, x: Floats) -> Floats:
        # Term by term, so that equal rows tie exactly; a matrix product can round them apart.
        total = np.full(len(x), self.intercept)
        for column in np.flatnonzero(self.slopes):
            total += x[:, column] * self.slopes[column]
        return total


@dataclass(frozen=True)
class Model:
    train_site: str
    """As tables name it."""
    sites: tuple[str, ...]
    """Those of the design that it was fitted on: none for another hospital's model."""
    name: str
    controls: str
    horizon: int
    case_patients: int
    line: Line
    """A slope for every term; 0 for those not selected."""
    calibration: Calibration
    without_fold: dict[int, tuple[Line, Calibration]] = field(default_factory=dict)
    """The whole recipe again without each fold. Empty for pooled models and the baseline."""
    inflation: float = 1.0
    """From 1 to 2: how much the folds' shared training data add to an out-of-fold variance."""
    errors: Floats = field(default_factory=lambda: np.empty(0))
    """Of the slopes, clustered by patient."""
    separated: bool = False
    left_out: str | None = None
    """The one site at which a pooled model is tested."""

    @property
    def variables(self) -> int:
        return int(np.count_nonzero(self.line.slopes))

    def scores(self, x: Floats, folds: Ints | None = None) -> Floats:
        """Class-balanced log-odds. With `folds`, from the models that never saw those rows."""
        if folds is None or not self.without_fold:
            return self.line.score(x)
        lines = [self.for_fold(fold)[0] for fold in range(folds.max(initial=0) + 1)]
        slopes = np.array([line.slopes for line in lines])
        total = np.array([line.intercept for line in lines])[folds]
        for column in np.flatnonzero(slopes.any(axis=0)):
            total += x[:, column] * slopes[folds, column]
        return np.asarray(total)

    def risks(self, scores: Floats, folds: Ints | None = None) -> Floats:
        if folds is None:
            return self.calibration(scores)
        risks = np.empty(len(scores))
        for fold in np.flatnonzero(np.bincount(folds)):
            own = folds == fold
            risks[own] = self.for_fold(int(fold))[1](scores[own])
        return risks

    def for_fold(self, fold: int) -> tuple[Line, Calibration]:
        # A fold without rows in the fit had no part in the whole model either.
        return self.without_fold.get(fold, (self.line, self.calibration))
