"""Weights for a rare outcome."""

import numpy as np

from equipoise.model import Bools, Floats, Ints


def class_weights(y: Bools, groups: Ints | None = None) -> Floats:
    """The inverse of each row's class frequency, within its group, with a mean of 1."""
    groups = np.zeros(len(y), np.int64) if groups is None else groups
    cells = 2 * groups + y
    weights: Floats = np.bincount(groups)[groups] / (2 * np.bincount(cells)[cells])
    return weights
