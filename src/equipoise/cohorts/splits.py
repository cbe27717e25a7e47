"""Random splits in which all of a person's rows stay together."""

import numpy as np
import pandas as pd

from equipoise.model import Bools, Ints

Seed = int | np.random.Generator


def random_ranks(persons: Ints | pd.Series, seed: Seed) -> Ints:
    """Each row's place, from 0, when the persons are put in random order."""
    distinct, member = np.unique(persons, return_inverse=True)
    ranks: Ints = np.random.default_rng(seed).permutation(len(distinct))[member]
    return ranks


def folds(persons: Ints | pd.Series, count: int, seed: Seed, cases: Bools | None = None) -> Ints:
    """Each row's fold. Persons with one of the `cases` are spread evenly."""
    if cases is None:
        return random_ranks(persons, seed) % count
    _, member = np.unique(persons, return_inverse=True)
    has_case = np.bincount(member, cases) > 0
    dealt = np.lexsort((np.random.default_rng(seed).random(len(has_case)), ~has_case))
    found: Ints = np.argsort(dealt)[member] % count
    return found


def sample(persons: Ints | pd.Series, most_rows: int, seed: Seed) -> Bools:
    """Whole persons in random order, up to `most_rows`, and at least one."""
    if len(persons) <= most_rows:
        return np.ones(len(persons), bool)
    rank = random_ranks(persons, seed)
    return np.asarray(rank < max(np.sort(rank)[most_rows], 1))
