"""Score tests for logistic regression that hold their level with few, repeatedly seen patients.

Wald tests find effects in small groups that are not there. A score's variance can be taken from
the patients' own contributions, which fails when a rare trait is absent from a group, or from
the model, which fails when it is present. These tests use the larger of the two.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, ndtr, ndtri, stdtrit

from equipoise.model import Bools, Floats, Ints
from equipoise.stats.logistic import LogisticFit, fit_logistic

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

        `correlation` is the variable's between rows of one cluster. The result is NaN where so
        few clusters cannot reach `alpha`, however large the effect.
        """
        share = self.y.mean()
        signal = self._sum @ (self.y - share) ** 2
        noise = (1 - correlation) * signal.sum()
        noise += correlation * np.sum((self._sum @ (self.y - share)) ** 2)
        critical = ndtri(1 - alpha / 2)
        room = signal.sum() ** 2 - critical**2 * np.sum(signal**2)
        if room <= 0:
            return np.nan
        shift = np.sqrt(noise) * (critical / np.sqrt(room) + ndtri(power) / signal.sum())
        log_ratio = shift * np.sqrt(1 + share * (1 - share) * shift**2)
        return float(np.exp(log_ratio)) if log_ratio < np.log(1000) else np.nan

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
        scores = self._sum @ (unexplained * errors)
        noise = unexplained * spread
        independent = _squares(noise) + 1e-12
        modelled = independent + self.correlation(errors, spread) * self._pairs(noise)
        z = scores.sum(axis=0) / np.sqrt(np.maximum(_squares(scores), modelled))
        return ScoreTests(2 * ndtr(-np.abs(z)), modelled / independent)


def _squares(columns: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", columns, columns))
