"""AUROC and AUPRC with intervals that hold for repeated patients, and their paired differences."""

import numpy as np

from equipoise.model import Bools, Floats, Ints
from equipoise.stats.estimate import Estimate, by_patient, count_patients


class Ranking:
    """How a score orders the rows of both outcomes. `patients` are small non-negative numbers."""

    def __init__(self, score: Floats, y: Bools, patients: Ints) -> None:
        self._y, self._patients = y, patients
        # Only a row's place among the cases' scores matters, which spares a sort of all rows.
        marks = np.unique(score[y])
        place = np.searchsorted(marks, score)
        self._level = 2 * place + (np.append(marks, np.inf)[place] == score)
        self._levels = 2 * len(marks) + 1
        self._size = min(count_patients(patients[y]), count_patients(patients[~y]))

    def auroc(self, strata: Ints | None = None) -> Estimate:
        """DeLong's estimate. With `strata`, a case meets only the controls of its own stratum."""
        y = self._y
        strata = np.zeros(len(y), np.int64) if strata is None else strata
        cell = strata * self._levels + self._level
        shape = (int(strata.max()) + 1, self._levels)
        cases, controls = (
            np.bincount(cell[rows], minlength=shape[0] * shape[1]).reshape(shape)
            for rows in (y, ~y)
        )
        control_count = controls.sum(axis=1, keepdims=True)
        cases = cases * (control_count > 0)
        if not cases.any():
            return self.auroc()
        beaten = (controls.cumsum(axis=1) - controls / 2) / np.maximum(control_count, 1)
        above = cases.sum(axis=1, keepdims=True) - cases.cumsum(axis=1) + cases / 2
        wins = (cases * beaten).sum(axis=1, keepdims=True)
        value = wins.sum() / cases.sum()
        of_case = (beaten - value) * (control_count > 0)
        of_control = (above - wins) / np.maximum(control_count, 1)
        influence = np.where(y, of_case.ravel()[cell], of_control.ravel()[cell])
        return self._estimate(value, influence / cases.sum())

    def auprc(self) -> Estimate:
        """Average precision."""
        cases, flagged, precision = self._precision()
        value = cases @ precision / cases.sum()
        share = cases / np.maximum(flagged, 1)
        of_control = -np.cumsum(share * precision)
        of_case = precision - value + np.cumsum(share) + of_control
        influence = np.where(self._y, of_case[self._level], of_control[self._level])
        return self._estimate(value, influence / cases.sum())

    def flagged(self, sensitivity: float) -> Bools:
        """The rows at or above the highest threshold that reaches this sensitivity."""
        levels = np.sort(self._level[self._y])
        return np.asarray(self._level >= levels[-int(np.ceil(sensitivity * len(levels) - 1e-9))])

    def _precision(self) -> tuple[Ints, Ints, Floats]:
        cases = np.bincount(self._level[self._y], minlength=self._levels)
        flagged = np.bincount(self._level, minlength=self._levels)[::-1].cumsum()[::-1]
        return cases, flagged, cases[::-1].cumsum()[::-1] / np.maximum(flagged, 1)

    def _estimate(self, value: float, influence: Floats) -> Estimate:
        return Estimate(float(value), by_patient(influence, self._patients), self._size)
