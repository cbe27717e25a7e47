"""Patients whom two sites share, known by id or only known to exist."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from equipoise.errors import InputError

_SAME_HOSPITAL = ("mimic-iii", "mimic-iv")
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


def populations(
    sources: pd.Series, sites: pd.DataFrame, overlapping: Sequence[Sequence[str]]
) -> pd.Series:
    """A name that sources share if they may hold the same people under unlinked ids."""
    names = {site: site for site in sites["site"]}
    if unknown := sorted({site for group in overlapping for site in group} - set(names)):
        raise InputError(
            "Parameter onset_generalization.cohort.overlapping_sites names no site: "
            f"{', '.join(unknown)}."
        )
    mimic = list(sites.loc[sites["format"].isin(_SAME_HOSPITAL), "site"])
    for group in (mimic, *overlapping):
        joined = {names[site] for site in group}
        names = {site: min(joined) if name in joined else name for site, name in names.items()}
    return sources.map(names)


def validity(cohort: pd.DataFrame, train_sites: Sequence[str], test_site: str) -> str:
    """`internal`, `external`, or `overlapping` where shared patients cannot be taken out."""
    if test_site in train_sites:
        return "internal"
    origins = cohort.drop_duplicates("site").set_index("site")
    train, test = origins.loc[list(train_sites)], origins.loc[test_site]
    hidden = (train["population"] == test["population"]) & (train["source"] != test["source"])
    return "overlapping" if hidden.any() else "external"
