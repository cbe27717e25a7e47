"""The same person at two sites."""

from itertools import combinations

import pandas as pd

_AGREEING_SHARE = 0.8  # by chance, about one id in ten agrees on both sex and age
_AGE_DRIFT = 5


def link_patients(stays: pd.DataFrame) -> pd.Series:
    """A key for each person, the same at sites whose files were cut from one source.

    Ids belong to their site, and two hospitals may both have a patient 17. Two sites count as
    sharing their ids only if the ids that they have in common agree on sex and age.
    """
    people = stays.sort_values("admitted").drop_duplicates("patient")
    people = people[people.duplicated("patient_id", keep=False)].astype({"age": float})
    keys = pd.Series(people["patient"].to_numpy(), people["patient"].to_numpy())
    for (_, first), (_, second) in combinations(people.groupby("site"), 2):
        both = first.merge(second, on="patient_id")
        same_sex = both["sex_x"].fillna("?") == both["sex_y"].fillna("?")
        agree = same_sex & ((both["age_x"] - both["age_y"]).abs() <= _AGE_DRIFT)
        if len(both) and agree.mean() >= _AGREEING_SHARE:
            keys.loc[both["patient_y"]] = keys.loc[both["patient_x"]].to_numpy()
    return stays["patient"].map(keys).fillna(stays["patient"]).astype("int64")
