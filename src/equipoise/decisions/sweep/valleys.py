"""Clusters stay apart only where the original space has a valley of density between them.

UMAP and t-SNE cut even one smooth cloud into islands, at gaps that the sample happens to have,
and every seed finds the same gaps. Agreement between runs cannot tell those from structure.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from equipoise.model import Floats, Ints

SIGNIFICANCE = 0.001  # strict, because the clusters were themselves cut along the sample's gaps


class Valley(NamedTuple):
    depth: float
    """Points in the valley, as a share of those on the lower of the two peaks."""
    p: float


def join_without_valley(points: Floats, labels: Ints, depth: float) -> Ints:
    """Join clusters, the shallowest valley first, until every pair has a real one."""
    labels = labels.copy()

    def measure(pair: tuple[int, int]) -> Valley:
        return valley_between(points[labels == pair[0]], points[labels == pair[1]])

    valleys = {pair: measure(pair) for pair in combinations(np.unique(labels), 2)}
    while weak := [pair for pair, v in valleys.items() if v.depth > depth or v.p > SIGNIFICANCE]:
        kept, joined = max(weak, key=lambda pair: valleys[pair].depth)
        labels[labels == joined] = kept
        valleys = {
            pair: measure(pair) if kept in pair else valley
            for pair, valley in valleys.items()
            if joined not in pair
        }
    return labels


def valley_between(one: Floats, other: Floats) -> Valley:
    """Slide a window from one cluster's median to the other's, along their discriminant."""
    spread = np.r_[one - one.mean(axis=0), other - other.mean(axis=0)]
    count, width = spread.shape
    scatter = spread.T @ spread
    # Without the ridge, few points in many dimensions always have a direction that parts them.
    ridge = max(0.05, width / count) * np.trace(scatter) / width + np.finfo(float).tiny
    axis = np.linalg.solve(scatter + ridge * np.eye(width), other.mean(axis=0) - one.mean(axis=0))
    start, end = np.median(one @ axis), np.median(other @ axis)
    line = np.sort(np.r_[one @ axis, other @ axis])
    centres, half = np.linspace(start, end, 13), abs(end - start) / 6
    counts = np.searchsorted(line, centres + half, "right") - np.searchsorted(line, centres - half)
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    chances = bdtr(counts, counts + peaks, 0.5)
    best = chances.argmin()
    return Valley(counts[best] / max(peaks[best], 1), chances[best])
