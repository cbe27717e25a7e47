"""Each patient's outcome, counted from the first regimen."""

import numpy as np
import pandas as pd

from equipoise.errors import InputError
from equipoise.regimens.settings import PrognosisSettings
from equipoise.regimens.variables import typed

_ANSWERS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


def first_admissions(rows: pd.DataFrame) -> pd.DataFrame:
    """Each patient's first admission in the cohort, under its row number there."""
    return rows.sort_values(["admitted", "admission"]).drop_duplicates("person").sort_index()


def outcome_name(settings: PrognosisSettings) -> str:
    return {
        "death": f"recorded death within {settings.death_days:g} days",
        "readmission": f"readmission within {settings.readmission_days:g} days",
        "stayed_on_one_regimen": "stayed on one regimen"
        + (" that was not salvage" if settings.salvage_counts_as_change else ""),
        "died": "death in hospital",
    }.get(settings.outcome, settings.outcome.replace("_", " "))


def follow(
    first: pd.DataFrame, admissions: pd.DataFrame, outcome: str, settings: PrognosisSettings
) -> pd.DataFrame:
    """`value` (NaN where unknown) and `follow_up` in days, for each first admission.

    The clock starts once the regimen is complete: a patient whose later adjuvant admission was
    merged into it had to survive until then.
    """
    theirs = admissions[admissions["patient"].isin(first["patient"])]
    died = theirs["died"].astype("boolean").fillna(False).to_numpy(bool)
    death_time = theirs["death_time"].astype(float).fillna(theirs["discharged"].where(died))
    ends = theirs.assign(death=death_time).groupby("patient")
    death = first["patient"].map(ends["death"].min())
    last_seen = first["patient"].map(ends["discharged"].max())
    follow_up = (death.fillna(last_seen) - first["completed"]).clip(lower=0) / 24
    survived = ~first["died"].astype("boolean").fillna(False).astype(bool)
    if outcome == "death":
        known = death.notna() | first["patient"].map(ends["died"].count() > 0)
        # A site that records only the dead says nothing against the survival of the others.
        known |= first["site"].isin(theirs.loc[theirs["death_time"].notna(), "site"])
        value = (death.notna() & (follow_up <= settings.death_days)).astype(float).where(known)
    elif outcome == "readmission":
        value = _readmitted(first, theirs, settings.readmission_days).where(survived)
    else:
        value = _column(first, outcome).where(survived | (not settings.survivors_only))
        # How long a column's outcome was watched for is not in the records.
        follow_up = (first["discharged"] - first["treated"]) / 24 if outcome == "died" else np.nan
    return pd.DataFrame({"value": value, "follow_up": follow_up})


def _readmitted(first: pd.DataFrame, admissions: pd.DataFrame, days: float) -> pd.Series:
    pairs = first[["patient", "admitted", "discharged"]].merge(
        admissions[["patient", "admitted"]], on="patient", suffixes=("", "_next")
    )
    gap = pairs["admitted_next"] - pairs["discharged"]
    soon = (pairs["admitted_next"] > pairs["admitted"]) & gap.between(0, days * 24)
    return first["patient"].isin(pairs.loc[soon, "patient"]).astype(float)


def _column(first: pd.DataFrame, name: str) -> pd.Series:
    if name not in first:
        raise InputError(
            f"treatment_variation.prognosis.outcome is {name!r}, but the admissions have no such "
            "column. Use death, readmission or one of their columns."
        )
    values = typed(first[name].astype("str").str.lower().replace(_ANSWERS), first.index)
    if values.dtype != np.float64:
        raise InputError(f"The outcome column {name!r} must hold numbers, or yes and no.")
    return values
