"""How alike two clusterings of the same points are. Labels count from 0, with NONE for noise."""

import numpy as np

from equipoise.decisions.sweep.results import NONE
from equipoise.model import Floats, Ints


def overlaps(first: Ints, second: Ints) -> Ints:
    """Points by cluster of `first` and cluster of `second`. Row and column 0 hold the noise."""
    rows, columns = first.max() - NONE + 1, second.max() - NONE + 1
    cells = (first - NONE) * columns + (second - NONE)
    return np.bincount(cells, minlength=rows * columns).reshape(rows, columns)


def jaccard(table: Ints) -> Floats:
    """The Jaccard index of every pair of clusters, noise aside."""
    unions = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    indices: Floats = table[1:, 1:] / np.maximum(unions[1:, 1:], 1)
    return indices


def consistency(table: Ints) -> float:
    """The paper's score: the share of points that lie in their cluster's best Jaccard match.

    Noise matches only noise. The score is not symmetric, and is 1 against one big cluster.
    """
    kept = table[0, 0]
    if min(table.shape) > 1:
        kept += table[np.arange(1, len(table)), 1 + jaccard(table).argmax(axis=1)].sum()
    return float(kept / table.sum())


def adjusted_rand(table: Ints) -> float:
    """The adjusted Rand index with noise as one more cluster, or 0 unless both sides split."""
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    if np.count_nonzero(rows[1:]) < 2 or np.count_nonzero(columns[1:]) < 2:
        return 0.0
    both, first, second, every = (
        float((counts * (counts - 1)).sum()) for counts in (table, rows, columns, rows.sum())
    )
    chance = first * second / every
    return (both - chance) / ((first + second) / 2 - chance)


def compare_runs(labels: Ints, rng: np.random.Generator) -> Floats:
    """Consistency, adjusted Rand index and shuffled consistency for all pairs of runs.

    `labels` has a row per run. A run is not compared with itself: those entries are NaN.
    """
    # Runs often agree to the last point, and each distinct clustering is scored once.
    distinct, which = np.unique(labels, axis=0, return_inverse=True)
    shuffled = rng.permuted(distinct, axis=1)
    scores = np.empty((3, len(distinct), len(distinct)))
    for row, column in np.ndindex(scores.shape[1:]):
        table = overlaps(distinct[row], distinct[column])
        by_chance = consistency(overlaps(distinct[row], shuffled[column]))
        scores[:, row, column] = consistency(table), adjusted_rand(table), by_chance
    return np.where(np.eye(len(labels), dtype=bool), np.nan, scores[:, which][:, :, which])


def recurrence(reference: Ints, others: Ints) -> Floats:
    """For each cluster of `reference`, its median best Jaccard index over the other runs.

    A run that did not split has found no cluster, and counts as 0.
    """
    best = np.zeros((len(others), reference.max() + 1))
    for run, other in enumerate(others):
        if count_clusters(other) > 1:
            best[run] = jaccard(overlaps(reference, other)).max(axis=1)
    return np.asarray(np.median(best, axis=0))


def count_clusters(labels: Ints) -> int:
    return len(np.unique(labels[labels != NONE]))
