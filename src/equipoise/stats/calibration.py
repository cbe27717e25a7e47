"""Turning a score into a risk, and checking risks against what happened."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import chdtrc, logit

from equipoise.model import Bools, Floats, Ints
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
    score: Floats, y: Bools, patients: Ints, min_patients: int, weights: Floats | None = None
) -> Calibration:
    """Isotonic regression whose knots are means over at least `min_patients` patients.

    Ordinary knots are single patients' scores, and risks of exactly 0 or 1. Here a step that
    lacks an outcome gets half a row of it.
    """
    weights = np.ones(len(y)) if weights is None else weights
    groups = merge_small(quantile_groups(score, _MOST_GROUPS), patients, min_patients)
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


def merge_small(groups: Ints, patients: Ints, minimum: int, counted: Bools | None = None) -> Ints:
    """Join neighbouring groups until each has `minimum` patients among its `counted` rows."""
    own, members = (groups, patients) if counted is None else (groups[counted], patients[counted])
    order = np.argsort(own.astype(np.int16), kind="stable")  # a radix sort
    bounds = np.searchsorted(own[order], np.arange(groups.max() + 2)).tolist()
    members = members[order]
    merged: list[int] = []
    seen: set[int] = set()
    complete = 0
    for start, stop in itertools.pairwise(bounds):
        merged.append(complete)
        # The first few rows nearly always settle it.
        seen.update(members[start:stop][: 4 * minimum].tolist())
        if len(seen) < minimum:
            seen.update(members[start:stop].tolist())
        if len(seen) >= minimum:
            complete, seen = complete + 1, set()
    renumbered: Ints = np.minimum(merged, max(complete - 1, 0))[groups]
    return renumbered


def hosmer_lemeshow(risk: Floats, y: Bools, count: int) -> tuple[float, float]:
    """The statistic and its p value. The risks were fitted elsewhere, so each group is free."""
    groups = quantile_groups(risk, count)
    rows, observed, expected = (np.bincount(groups, column) for column in (None, y, risk))
    statistic = float(np.sum((observed - expected) ** 2 / (expected * (1 - expected / rows))))
    return statistic, float(chdtrc(len(rows), statistic))


def calibration_line(risk: Floats, y: Bools, patients: Ints) -> dict[str, float]:
    """The intercept (ideally 0, with the slope held at 1) and slope (ideally 1), with intervals."""
    log_odds = logit(risk)
    fits = {"intercept": fit_logistic(np.empty((len(y), 0)), y, None, patients, log_odds)}
    if np.ptp(log_odds) > 1e-9:
        fits["slope"] = fit_logistic(log_odds[:, None], y, None, patients)
    return {
        f"calibration_{name}{suffix}": float(values[-1])
        for name, fit in fits.items()
        for suffix, values in zip(
            ("", "_low", "_high"), (fit.coefficients, *fit.interval()), strict=True
        )
    }


def net_benefit(risk: Floats, y: Bools, thresholds: Floats) -> Floats:
    """True alerts per row, less false alerts weighted by each threshold's odds."""
    true, false = (
        np.array([np.count_nonzero(risks >= threshold) for threshold in thresholds])
        for risks in (risk[y], risk[~y])
    )
    return np.asarray((true - false * thresholds / (1 - thresholds)) / len(y))
