"""Score tests for logistic regression that hold their level with few, repeatedly seen patients.

Wald tests find effects in small groups that are not there. So does a score test with the empirical
variance when a rare trait is absent from a group, and it has little power besides. Here a score's
variance is the larger of two, from the correlation of the outcome and of the variable within
patients, and its tail comes from a saddlepoint approximation (Daniels, "Saddlepoint approximations
in statistics") in which patients enter the group whole.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit, ndtr, ndtri, stdtrit

from equipoise.model import Bools, Floats, Ints
from equipoise.stats.logistic import LogisticFit, fit_logistic

_NORMAL_WITHIN = 2  # nearer to 0 than this, a score is as good as normal
_COLUMNS_AT_ONCE = 16  # bounds the memory with many rows


@dataclass(frozen=True)
class ScoreTests:
    p: Floats
    design_effect: Floats
    """The factor by which repeated rows raise each score's variance under the model."""


class ClusteredOutcome:
    """A yes-or-no outcome whose rows come in clusters, numbered from 0."""

    def __init__(self, y: Bools, clusters: Ints) -> None:
        self.y, self.clusters = y, clusters
        self._sum = csr_array((np.ones(len(y)), (clusters, np.arange(len(y)))))
        self.fewest_clusters = min(np.count_nonzero(self._sum @ side) for side in (y, ~y))
        """On the rarer side of the outcome."""

    def fit(self, x: Floats) -> LogisticFit:
        return fit_logistic(x, self.y, clusters=self.clusters)

    def test_additions(self, base: Floats, candidates: Floats) -> ScoreTests:
        """Test each candidate column as the one addition to a model of `base`."""
        risk = expit(fit_logistic(base, self.y).log_odds(base))[:, None]
        design = np.column_stack([np.ones(len(base)), base])
        weighted = (design * risk * (1 - risk)).T
        explained = np.linalg.lstsq(weighted @ design, weighted @ candidates)[0]
        return self._test(candidates - design @ explained, risk)

    def test_terms(self, x: Floats, fit: LogisticFit) -> ScoreTests:
        """Test each column of a fitted model given the others, without refitting.

        Each null model is one Newton step from the fit, which is close when the clusters far
        outnumber the columns.
        """
        inverse, log_odds = fit.model_covariance, fit.log_odds(x)[:, None]
        directions = inverse[:, 1:] / np.where(fit.aliased, np.inf, np.diag(inverse))[1:]
        parts = []
        for first in range(0, x.shape[1], _COLUMNS_AT_ONCE):
            batch = slice(first, first + _COLUMNS_AT_ONCE)
            own = directions[0, batch] + x @ directions[1:, batch]
            parts.append(self._test(own, expit(log_odds - own * fit.coefficients[1:][batch])))
        return ScoreTests(
            np.concatenate([part.p for part in parts]),
            np.concatenate([part.design_effect for part in parts]),
        )

    def margins(self, fit: LogisticFit, terms: Ints, design_effect: Floats) -> Floats:
        """Half-widths of 95% intervals for some columns, again from the larger variance."""
        sandwich, model = (np.diag(c)[terms + 1] for c in (fit.covariance, fit.model_covariance))
        errors = np.sqrt(np.maximum(sandwich, model * design_effect))
        return np.asarray(self.quantile() * errors)

    def quantile(self) -> float:
        """Student's, for 95%: the rarer side's clusters carry the information."""
        return float(stdtrit(max(self.fewest_clusters - 1, 1), 0.975))

    def detectable_odds_ratio(self, alpha: float, correlation: float, power: float = 0.8) -> float:
        """The least odds ratio per SD of a normal variable that is found with this power.

        `correlation` is the variable's between rows of one cluster. The result is approximate,
        and NaN above 100.
        """
        errors = self.y - self.y.mean()
        variance = errors.var()
        noise = (1 - correlation) * (self._sum @ errors**2) + correlation * (
            self._sum @ errors
        ) ** 2
        # Cornish and Fisher's correction stands in for the saddlepoint.
        kurtosis = 3 * np.sum(noise**2) / noise.sum() ** 2
        critical = ndtri(1 - alpha / 2)
        critical += kurtosis * (critical**3 - 3 * critical) / 24
        shift = (critical + ndtri(power)) * np.sqrt(noise.sum()) / (errors @ errors)
        log_ratio = shift / max(1 - variance * shift**2, 1e-9)
        return float(np.exp(log_ratio)) if log_ratio < np.log(100) else np.nan

    def correlation(self, values: Floats, spread: Floats | None = None) -> Floats:
        """Of each centred column, between two rows of one cluster."""
        if spread is None:
            spread = np.broadcast_to(values.std(axis=0), values.shape)
        pairs, scale = self._pairs(values), self._pairs(spread)
        return np.asarray(np.where(scale > 1e-9, pairs / np.maximum(scale, 1e-9), 0).clip(0, 1))

    def _pairs(self, values: Floats) -> Floats:
        return np.asarray(_squares(self._sum @ values) - _squares(values))

    def _test(self, unexplained: Floats, risk: Floats) -> ScoreTests:
        errors, spread = self.y[:, None] - risk, np.sqrt(risk * (1 - risk))
        noise, shared = unexplained * spread, self.correlation(errors, spread)
        independent = _squares(noise) + 1e-12
        by_outcome = independent + shared * self._pairs(noise)
        by_variable = _squares(errors) + self.correlation(unexplained) * self._pairs(errors)
        variance = np.maximum(by_outcome, by_variable * _squares(unexplained) / len(errors))
        z = (unexplained * errors).sum(axis=0) / np.sqrt(variance)
        shared = np.broadcast_to(shared, z.shape)
        for column in np.flatnonzero(np.abs(z) > _NORMAL_WITHIN):
            own, slope = noise[:, column], unexplained[:, column] * np.sign(z[column])
            slope = slope if self.y.mean() <= 0.5 else -slope
            variances = (1 - shared[column]) * (self._sum @ own**2)
            variances += shared[column] * (self._sum @ own) ** 2
            up, down = self._sum @ slope.clip(min=0), self._sum @ slope.clip(max=0)
            z[column] = _saddlepoint(abs(z[column]), np.where(up > -down, up, down), variances)
        return ScoreTests(2 * ndtr(-np.abs(z)), by_outcome / independent)


def _saddlepoint(z: float, jumps: Floats, variances: Floats) -> float:
    """The normal deviate as rare as `z`, if each term takes its whole jump or none; at most `z`."""
    from scipy.optimize import brentq

    jumps, variances = jumps[variances > 1e-18], variances[variances > 1e-18]
    ratio = np.minimum(variances / jumps**2, 0.25)
    chance = 2 * ratio / (1 + np.sqrt(1 - 4 * ratio))
    jumps = jumps / np.sqrt(ratio @ jumps**2)
    odds, target = logit(chance), z + chance @ jumps

    def excess(tilt: float) -> float:
        return float(expit(odds + tilt * jumps) @ jumps - target)

    if excess(2 * z) < 0:  # this tail is lighter than the normal one
        return z
    tilt = brentq(excess, 0, 2 * z, rtol=1e-6)
    tilted = odds + tilt * jumps
    root = np.sqrt(2 * (tilt * target - np.sum(np.logaddexp(0, tilted) + np.log1p(-chance))))
    curvature = (expit(tilted) * expit(-tilted)) @ jumps**2
    return float(np.clip(root + np.log(tilt * np.sqrt(curvature) / root) / root, 0, z))


def _squares(columns: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", columns, columns))
