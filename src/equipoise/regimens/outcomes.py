"""Each patient's outcome, counted from the first regimen."""

import numpy as np
import pandas as pd

from equipoise.cohorts.outcomes import (
    column_outcome,
    days_followed,
    died_in_hospital,
    died_within,
    readmitted,
)
from equipoise.regimens.settings import PrognosisSettings


def first_admissions(rows: pd.DataFrame) -> pd.DataFrame:
    """Each patient's first admission in the cohort, under its row number there."""
    return rows.sort_values(["admitted", "admission"]).drop_duplicates("person").sort_index()


def follow(
    first: pd.DataFrame,
    admissions: pd.DataFrame,
    outcome: str,
    settings: PrognosisSettings,
    event: pd.Series | None = None,
) -> pd.DataFrame:
    """`value` (NaN where unknown) and `follow_up` in days, for each first admission.

    The clock starts once the regimen is complete: a patient whose later adjuvant admission was
    merged into it had to survive until then.
    """
    follow_up = days_followed(first, admissions, first["completed"])
    if outcome == "death":
        value = died_within(first, admissions, first["completed"], settings.death_days)
    elif outcome == "readmission":
        value = readmitted(first, admissions, settings.readmission_days)
    else:
        setting = "treatment_variation.prognosis.outcome"
        value = column_outcome(first, outcome, setting) if event is None else event
        value = value.mask(died_in_hospital(first) & settings.survivors_only)
        # How long a column's outcome was watched for is not in the records.
        follow_up = (first["discharged"] - first["treated"].clip(lower=first["admitted"])) / 24
        follow_up = follow_up if outcome == "died" or event is not None else follow_up * np.nan
    return pd.DataFrame({"value": value, "follow_up": follow_up})
