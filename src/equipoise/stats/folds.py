"""Folds and weights for a rare outcome."""

import numpy as np

from equipoise.model import Bools, Floats, Ints


def patient_folds(patients: Ints, y: Bools, count: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. A patient's rows stay together, and patients with a case spread evenly."""
    _, member = np.unique(patients, return_inverse=True)
    has_case = np.bincount(member, y) > 0
    dealt = np.lexsort((rng.random(len(has_case)), ~has_case))
    folds: Ints = np.argsort(dealt)[member] % count
    return folds


def class_weights(y: Bools, groups: Ints | None = None) -> Floats:
    """The inverse of each row's class frequency, within its group, with a mean of 1."""
    groups = np.zeros(len(y), np.int64) if groups is None else groups
    cells = 2 * groups + y
    weights: Floats = np.bincount(groups)[groups] / (2 * np.bincount(cells)[cells])
    return weights
