"""Weighted logistic regression that stays finite under separation, with clustered errors."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri
from scipy.special import expit, ndtr, ndtri

from equipoise.errors import TooFewDataError
from equipoise.model import Bools, Floats, Ints

_COLLINEAR = 1e-8  # the share of a column's variance that the earlier columns must leave
_CONVERGED = 1e-9  # twice the log-likelihood that one more Newton step would gain


@dataclass(frozen=True)
class LogisticFit:
    """Every array starts with the intercept, followed by the columns of `x` in their units."""

    coefficients: Floats
    covariance: Floats
    """The sandwich estimate: valid under weights and within-cluster correlation."""
    model_covariance: Floats
    """The inverse information: valid only for independent rows without weights."""
    aliased: Bools
    """Constant, or a combination of earlier columns: coefficient 0, infinite error, p of 1."""
    separated: bool
    """Maximum likelihood has no finite estimate, so these are Firth's."""

    @property
    def standard_errors(self) -> Floats:
        return np.where(self.aliased, np.inf, np.sqrt(np.diag(self.covariance)))

    @property
    def p_values(self) -> Floats:
        """Two-sided Wald tests."""
        return np.asarray(2 * ndtr(-np.abs(self.coefficients) / self.standard_errors))

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        margin = ndtri((1 + level) / 2) * self.standard_errors
        return self.coefficients - margin, self.coefficients + margin

    def log_odds(self, x: Floats) -> Floats:
        return np.asarray(self.coefficients[0] + x @ self.coefficients[1:])


def fit_logistic(
    x: Floats,
    y: Bools,
    weights: Floats | None = None,
    clusters: Ints | None = None,
    offset: Floats | float = 0.0,
) -> LogisticFit:
    """Fit an intercept and the columns of `x`, which may be none.

    Only the weights' ratios matter. Without `clusters`, each row is its own. Under separation
    the likelihood gets the penalty of Firth, "Bias reduction of maximum likelihood estimates".
    """
    y = np.asarray(y, bool)
    if y.all() or not y.any():
        raise TooFewDataError("A logistic regression needs both outcomes, and one has 0 rows.")
    x = np.asarray(x, np.float64)
    if not np.isfinite(x).all():
        raise ValueError("A logistic regression needs finite predictors.")
    design, to_units, aliased = _standardise(x)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights) / np.mean(weights)
    problem = _Problem(design, y, weights, offset)
    optimum = None if _one_column_separates(design[1:], y) else problem.maximise(firth=False)
    separated = optimum is None
    optimum = optimum or problem.maximise(firth=True)
    assert optimum is not None
    bread = to_units @ dpotrs(optimum.factor, np.eye(len(design)), lower=True)[0]
    return LogisticFit(
        coefficients=to_units @ optimum.beta,
        covariance=bread @ problem.meat(optimum, clusters) @ bread.T,
        model_covariance=bread @ to_units.T,
        aliased=aliased,
        separated=separated,
    )


def independent_columns(gram: Floats) -> Bools:
    """From a Gram matrix, the columns that are no combination of the ones before them."""
    kept = np.diag(gram) > 0
    while kept.any():
        places = np.flatnonzero(kept)
        block = gram[np.ix_(places, places)]
        factor, failed_at = dpotrf(block, lower=True)
        weak = np.diag(factor) ** 2 < _COLLINEAR * np.diag(block)
        if failed_at:
            weak[failed_at - 1] = True
        if not weak.any():
            break
        kept[places[weak.argmax()]] = False
    return kept


def _standardise(x: Floats) -> tuple[Floats, Floats, Bools]:
    """The design with one row per usable term, and the map from its coefficients to x's units."""
    design = np.ones((x.shape[1] + 1, len(x)))
    design[1:] = x.T
    varies = np.ptp(design, axis=1) > 0
    centre = np.append(0.0, design[1:].mean(axis=1))
    design -= centre[:, None]
    gram = design @ design.T
    kept = np.append(True, independent_columns(gram * np.outer(varies, varies))[1:])
    scale = np.sqrt(np.diag(gram)[kept] / len(x))
    to_units = np.eye(len(kept))[:, kept] / scale
    to_units[0] -= centre[kept] / scale
    return design[kept] / scale[:, None], to_units, ~kept


def _one_column_separates(columns: Floats, y: Bools) -> bool:
    """The commonest separation, which Newton's method would take some 20 steps to reveal."""
    ones, zeros = columns.compress(y, axis=1), columns.compress(~y, axis=1)
    above, below = ones.min(axis=1) >= zeros.max(axis=1), ones.max(axis=1) <= zeros.min(axis=1)
    return bool((above | below).any())


@dataclass(frozen=True)
class _Point:
    beta: Floats
    objective: float
    risk: Floats
    factor: Floats
    """The Cholesky factor of the information."""
    leverage: Floats | float
    """Each row's weight in Firth's penalty: half goes to a pseudo-row with each outcome."""


@dataclass(frozen=True)
class _Problem:
    design: Floats
    y: Bools
    weights: Floats
    offset: Floats | float

    def maximise(self, firth: bool) -> _Point | None:
        """Newton's method with step halving. None if the estimates run off to infinity."""
        start = np.zeros(len(self.design))
        odds = self.weights[self.y].sum() / self.weights[~self.y].sum()
        start[0] = np.log(odds) - np.mean(self.offset)
        point = self._evaluate(start, firth)
        for _ in range(300 if firth else 60):
            if point is None:
                return None
            score = self.design @ self._residuals(point)
            step = dpotrs(point.factor, score, lower=True)[0]
            if score @ step < _CONVERGED:
                # The likelihood is flat. If predictions still move, they will do so for ever.
                runs_off = not firth and np.abs(step @ self.design).max() > 0.1
                return None if runs_off else point
            better = self._line_search(point, step, firth)
            if better is None and firth:
                break
            point = better
        return point if firth else None

    def meat(self, point: _Point, clusters: Ints | None) -> Floats:
        """The variance of the score, with the usual correction for few clusters."""
        scores = self.design * self._residuals(point)
        if clusters is not None:
            _, member = np.unique(clusters, return_inverse=True)
            scores = np.array([np.bincount(member, row) for row in scores])
        (terms, rows), groups = self.design.shape, scores.shape[1]
        correction = groups / max(groups - 1, 1) * (rows - 1) / max(rows - terms, 1)
        meat: Floats = correction * (scores @ scores.T)
        if np.ndim(point.leverage):
            # Separated rows have no residuals, and alone would make the estimate look certain.
            # Firth's pseudo-rows carry its uncertainty, each as a share of a real row of its class.
            one, zero = self.weights[self.y].mean(), self.weights[~self.y].mean()
            pseudo = point.leverage / 2 * (one * (1 - point.risk) ** 2 + zero * point.risk**2)
            meat = meat + (self.design * pseudo) @ self.design.T
        return meat

    def _residuals(self, point: _Point) -> Floats:
        return self.weights * (self.y - point.risk) + point.leverage * (0.5 - point.risk)

    def _line_search(self, point: _Point, step: Floats, firth: bool) -> _Point | None:
        # Firth's penalty can double the curvature, so a full step may land as far off as it began.
        gain = 0.1 * np.sum((step @ point.factor) ** 2) - 1e-13 * abs(point.objective)
        for length in 0.5 ** np.arange(25):
            trial = self._evaluate(point.beta + length * step, firth)
            if trial is not None and trial.objective >= point.objective + min(gain, length * gain):
                return trial
        return None

    def _evaluate(self, beta: Floats, firth: bool) -> _Point | None:
        eta = beta @ self.design + self.offset
        risk, tail = expit(eta), np.exp(-np.abs(eta))
        rooted = self.design * (np.sqrt(self.weights * tail) / (1 + tail))
        factor, singular = dpotrf(rooted @ rooted.T, lower=True)
        if singular:
            return None
        objective = -self.weights @ (np.log1p(tail) + np.maximum(np.where(self.y, -eta, eta), 0))
        if not firth:
            return _Point(beta, objective, risk, factor, 0.0)
        whitened = dtrtri(factor, lower=True)[0] @ rooted
        leverage = np.einsum("ij,ij->j", whitened, whitened)
        return _Point(beta, objective + np.log(np.diag(factor)).sum(), risk, factor, leverage)
