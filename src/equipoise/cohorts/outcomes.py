"""What became of patients. Each function has a value for each of `rows`, NaN where unknown.

`rows` are admissions or stays. `admissions` is the whole canonical table, and times are hours on
the clock of each `patient`.
"""

import pandas as pd

from equipoise.cohorts.groups import typed
from equipoise.errors import InputError

_ANSWERS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


def died_in_hospital(rows: pd.DataFrame) -> pd.Series:
    """Whether a death is recorded. Without a record, the answer is no."""
    return rows["died"].astype("boolean").fillna(False).astype(bool)


def time_of_death(rows: pd.DataFrame, admissions: pd.DataFrame) -> pd.Series:
    """A death in hospital without a time of its own counts at the discharge."""
    discharge = admissions["discharged"].where(died_in_hospital(admissions))
    times = admissions["death_time"].astype(float).fillna(discharge)
    return rows["patient"].map(times.groupby(admissions["patient"]).min())


def days_followed(rows: pd.DataFrame, admissions: pd.DataFrame, since: pd.Series) -> pd.Series:
    """Until death, or else the patient's last discharge."""
    last_seen = rows["patient"].map(admissions.groupby("patient")["discharged"].max())
    return (time_of_death(rows, admissions).fillna(last_seen) - since).clip(lower=0) / 24


def died_within(
    rows: pd.DataFrame, admissions: pd.DataFrame, since: pd.Series, days: float
) -> pd.Series:
    """1 for a recorded death at most `days` after the hour `since`, and else 0."""
    theirs = admissions[admissions["patient"].isin(rows["patient"])]
    died = time_of_death(rows, theirs).notna()
    known = died | rows["patient"].map(theirs.groupby("patient")["died"].count() > 0)
    # A site that records only the dead says nothing against the survival of the others.
    known |= rows["site"].isin(theirs.loc[theirs["death_time"].notna(), "site"])
    return (died & (days_followed(rows, theirs, since) <= days)).astype(float).where(known)


def readmitted(rows: pd.DataFrame, admissions: pd.DataFrame, days: float) -> pd.Series:
    """1 for another admission at most `days` after the discharge. The dead have no value."""
    own = rows[["patient", "admitted", "discharged"]].assign(row=rows.index)
    pairs = own.merge(admissions[["patient", "admitted"]], on="patient", suffixes=("", "_next"))
    gap = pairs["admitted_next"] - pairs["discharged"]
    soon = (pairs["admitted_next"] > pairs["admitted"]) & gap.between(0, days * 24)
    return own["row"].isin(pairs.loc[soon, "row"]).astype(float).mask(died_in_hospital(rows))


def column_outcome(rows: pd.DataFrame, name: str, parameter: str) -> pd.Series:
    """A column of numbers, or of yes and no. `parameter` is where the user named it."""
    if name not in rows:
        raise InputError(
            f"{parameter} is {name!r}, but the admissions have no such "
            "column. Use death, readmission or one of their columns."
        )
    values = typed(rows[name].astype("str").str.lower().replace(_ANSWERS))
    if values.dtype != float:
        raise InputError(f"The outcome column {name!r} must hold numbers, or yes and no.")
    return values
