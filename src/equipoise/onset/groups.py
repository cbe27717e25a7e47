"""The groups of patients by which cohorts are described and performance is broken down."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

_NAMED_ETHNICITIES = 5
_UNKNOWN, _OTHER = "Not recorded", "Other"


def patient_groups(stays: pd.DataFrame, age_limits: Sequence[int], min_count: int) -> pd.DataFrame:
    """The categorical columns `Sex`, `Age` and `Ethnicity`, one row per stay."""
    sex = stays["sex"].map({"F": "Female", "M": "Male"}).astype(object).fillna(_UNKNOWN)
    groups = {"Sex": pd.Categorical(sex, ["Female", "Male", _UNKNOWN])}
    if limits := sorted(set(age_limits)):
        between = [f"{low} to {high - 1}" for low, high in pairwise(limits)]
        labels = [f"Under {limits[0]}", *between, f"{limits[-1]} and over"]
        groups["Age"] = pd.Categorical.from_codes(np.digitize(stays["age"], limits), labels)
    return pd.DataFrame(groups | {"Ethnicity": _ethnicity(stays, min_count)}, stays.index)


def _ethnicity(stays: pd.DataFrame, min_count: int) -> pd.Categorical:
    """The commonest as recorded, in one case. A rare label is a small cell in itself."""
    recorded = stays["ethnicity"].astype("string").str.strip().str.title()
    sizes = (
        stays.groupby(recorded)["patient"]
        .nunique()
        .drop([_OTHER, _UNKNOWN.title()], errors="ignore")
    )
    named = list(sizes[sizes >= min_count].nlargest(_NAMED_ETHNICITIES).index)
    levels = recorded.where(recorded.isin(named), _OTHER).mask(recorded.isna(), _UNKNOWN)
    return pd.Categorical(levels.astype(object), [*named, _OTHER, _UNKNOWN])


def hide_complements(
    table: pd.DataFrame, within: Sequence[str], count: str, columns: Sequence[str], min_count: int
) -> pd.DataFrame:
    """Where rows add up to a known total, a lone blank could be worked out: blank the next too."""
    sizes = table[count].where(table[count] > 0).astype(float)
    groups = sizes.groupby([table[key] for key in within])
    is_small = sizes < min_count
    small_total = sizes.where(is_small, 0).groupby([table[key] for key in within]).transform("sum")
    is_next = groups.rank(method="first") == groups.transform(lambda n: (n < min_count).sum() + 1)
    hidden = is_next & small_total.between(1, min_count - 1)
    return table.assign(
        **{name: table[name].convert_dtypes().mask(hidden) for name in (count, *columns)}
    )
