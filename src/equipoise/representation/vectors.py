"""The raw representation: states filled and scaled with the training patients' statistics."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from equipoise.errors import TooFewDataError
from equipoise.model import Floats

_SKEWED = 1.5
_FURTHEST = 5  # standard deviations


@dataclass(frozen=True)
class Vectors:
    values: Floats
    """One row for each row of the hourly states."""
    names: tuple[str, ...]


def standardise(states: pd.DataFrame, hours: pd.DataFrame) -> Vectors:
    """Fill with medians, take logarithms of long-tailed values, and scale to unit variance.

    A feature that does not vary among the training hours is dropped.
    """
    training = hours.loc[~hours["held_out"], "row"].to_numpy()
    names = [
        name
        for name in states.columns.drop("stay")
        if (seen := states[name].iloc[training]).min() < seen.max()
    ]
    if not names:
        raise TooFewDataError("No feature varies among the training hours.")
    values = np.empty((len(states), len(names)), np.float32)
    for place, name in enumerate(names):
        values[:, place] = _standardise(states[name].astype(float), states[name].iloc[training])
    return Vectors(values, tuple(names))


def _standardise(column: pd.Series, training: pd.Series) -> Floats:
    seen = training.dropna().astype(float)
    column = column.fillna(seen.median())
    if seen.min() >= 0 and seen.skew() > _SKEWED:
        # The offset keeps zeros, such as no dose or no urine, a finite step away.
        offset = seen[seen > 0].median() / 4
        column, seen = np.log(column.clip(lower=0) + offset), np.log(seen + offset)
    return np.asarray(((column - seen.mean()) / seen.std()).clip(-_FURTHEST, _FURTHEST))
