"""Turning a score into a risk, and checking risks against what happened."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import chdtrc, logit

from equipoise.disclosure.rule import SmallCounts
from equipoise.model import Bools, Floats, Ints
from equipoise.stats.estimate import estimate_columns
from equipoise.stats.logistic import fit_logistic

_MOST_GROUPS = 200


@dataclass(frozen=True)
class Calibration:
    """Straight lines between the knots, and level beyond them."""

    scores: Floats
    risks: Floats

    def __call__(self, score: Floats) -> Floats:
        return np.asarray(np.interp(score, self.scores, self.risks))


def fit_isotonic(
    score: Floats, y: Bools, patients: Ints, rule: SmallCounts, weights: Floats | None = None
) -> Calibration:
    """Isotonic regression whose knots are means over enough patients to be shared.

    Ordinary knots are single patients' scores, and risks of exactly 0 or 1. Here a step that
    lacks an outcome gets half a row of it.
    """
    weights = np.ones(len(y)) if weights is None else weights
    groups = rule.steps(quantile_groups(score, _MOST_GROUPS), patients)
    sums = np.array([np.bincount(groups, weights * column) for column in (1, y, score)], float)
    total, cases, scores = _pool_violators(sums)
    total, cases, scores = _pool_violators(np.array([total, cases.clip(0.5, total - 0.5), scores]))
    return Calibration(scores / total, cases / total)


def _pool_violators(sums: Floats) -> Floats:
    starts = isotonic_regression(sums[1] / sums[0], weights=sums[0]).blocks[:-1]
    return np.add.reduceat(sums, starts, axis=1)


def quantile_groups(values: Floats, count: int) -> Ints:
    """Up to `count` groups of like size, numbered upward without gaps. Ties stay together."""
    ordered = np.sort(values)
    firsts = np.unique(ordered[np.arange(count) * len(values) // count])
    return np.searchsorted(firsts, values, side="right") - 1


def hosmer_lemeshow(risk: Floats, y: Bools, count: int) -> tuple[float, float]:
    """The statistic and its p value. The risks were fitted elsewhere, so each group is free."""
    groups = quantile_groups(risk, count)
    rows, observed, expected = (np.bincount(groups, column) for column in (None, y, risk))
    statistic = float(np.sum((observed - expected) ** 2 / (expected * (1 - expected / rows))))
    return statistic, float(chdtrc(len(rows), statistic))


def calibration_line(risk: Floats, y: Bools, patients: Ints) -> dict[str, float]:
    """The intercept (ideally 0, with the slope held at 1) and slope (ideally 1), with intervals."""
    log_odds = logit(risk)

    def fitted(x: Floats, offset: Floats | float) -> list[float]:
        fit = fit_logistic(x, y, None, patients, offset)
        return [values[-1] for values in (fit.coefficients, *fit.interval())]

    slope = fitted(log_odds[:, None], 0.0) if np.ptp(log_odds) > 1e-9 else [np.nan] * 3
    lines = {
        "calibration_intercept": fitted(np.empty((len(y), 0)), log_odds),
        "calibration_slope": slope,
    }
    return {
        column: value
        for name, (middle, low, high) in lines.items()
        for column, value in estimate_columns(name, middle, low, high).items()
    }


def net_benefit(risk: Floats, y: Bools, thresholds: Floats) -> Floats:
    """True alerts per row, less false alerts weighted by each threshold's odds."""
    true, false = (
        np.array([np.count_nonzero(risks >= threshold) for threshold in thresholds])
        for risks in (risk[y], risk[~y])
    )
    return np.asarray((true - false * thresholds / (1 - thresholds)) / len(y))
