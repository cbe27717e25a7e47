"""Shares that are rounded until they no longer give away their counts."""

import numpy as np
import pandas as pd

from equipoise.disclosure.rule import SmallCounts

_STEPS = [0.001, 0.01, 0.02, 0.05, 0.1]


def rounding_step(hours: pd.Series, rule: SmallCounts) -> pd.Series:
    """The finest step that stands for enough of the hours; missing if none does."""
    fits = [rule.is_enough(step * hours) for step in _STEPS]
    return pd.Series(np.select(fits, _STEPS, np.nan), hours.index)


def rounded(shares: pd.Series, step: pd.Series, how: np.ufunc = np.rint) -> pd.Series:
    return (how(shares / step) * step).round(3)
