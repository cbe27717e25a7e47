"""The same person at two sites."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from equipoise.errors import InputError

_AGREEING_SHARE = 0.8
_AGE_DRIFT = 5
_BY_CHANCE, _NEVER_BY_CHANCE = 0.05, 1e-6
_SAME_HOSPITAL = {"mimic-iii", "mimic-iv"}


def link_people(admissions: pd.DataFrame) -> pd.Series:
    """Each patient's `person`, which is the same at sites whose files were cut from one source.

    Ids belong to their site, and two hospitals may both have a patient 17. Two sites share their
    ids only if several that they have in common agree on sex and age, more than chance would.
    """
    from scipy.sparse.csgraph import connected_components

    patients = admissions.sort_values("admitted").drop_duplicates("patient")
    patients = patients.assign(age=patients["age"].astype(float), sex=patients["sex"].fillna("?"))
    site, names = pd.factorize(patients["site"])
    shares_ids = np.zeros((len(names), len(names)), bool)
    repeated = patients.assign(site=site)[patients.duplicated("patient_id", keep=False)]
    for (one, first), (other, second) in combinations(repeated.groupby("site"), 2):
        both = first.merge(second, on="patient_id")
        shares_ids[one, other] = _agree_beyond_chance(both, patients[site == other])
    source = connected_components(shares_ids, directed=False)[1][site]
    person = patients["patient"].groupby([source, patients["patient_id"]]).transform("min")
    return person.set_axis(patients["patient"])


def overlapping_sites(
    formats: Mapping[str, str], declared: Sequence[Sequence[str]]
) -> dict[str, list[str]]:
    """For each site, those that may hold the same people under other ids."""
    if unknown := sorted({site for group in declared for site in group} - set(formats)):
        raise InputError(
            f"Parameter data_engineering.overlapping_sites names no site: {', '.join(unknown)}."
        )

    def overlap(one: str, other: str) -> bool:
        is_mimic = {formats[one], formats[other]} == _SAME_HOSPITAL
        return is_mimic or any({one, other} <= set(group) for group in declared)

    return {one: [x for x in formats if x != one and overlap(one, x)] for one in formats}


def _agree_beyond_chance(both: pd.DataFrame, others: pd.DataFrame) -> bool:
    """`both` has the ids in common. Chance is how often they agree with any of the `others`."""
    from scipy.special import bdtrc

    both, others = both.dropna(subset=["age_x", "age_y"]), others.dropna(subset="age")
    same_sex = both["sex_x"] == both["sex_y"]
    agreeing = int((same_sex & ((both["age_x"] - both["age_y"]).abs() <= _AGE_DRIFT)).sum())
    if agreeing < 2 or same_sex.mean() < _AGREEING_SHARE:
        return False
    alike = 0
    for sex, ages in both.groupby("sex_x")["age_x"]:
        theirs = np.sort(others.loc[others["sex"] == sex, "age"])
        first = theirs.searchsorted(ages - _AGE_DRIFT)
        alike += (theirs.searchsorted(ages + _AGE_DRIFT, "right") - first).sum()
    # People who come back years later have aged. If fewer agree, it takes more evidence.
    level = _BY_CHANCE if agreeing >= _AGREEING_SHARE * len(both) else _NEVER_BY_CHANCE
    return bool(bdtrc(agreeing - 1, len(both), alike / len(both) / len(others)) < level)
