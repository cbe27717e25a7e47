"""Who the simulated patients are."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.random import Generator

from equipoise.model import Bools, Ints
from equipoise.simulation.oncology import COMORBIDITIES
from equipoise.simulation.tables import event_rows

_ATTRIBUTES = {
    "sex": {"F": 0.44, "M": 0.56},
    "ethnicity": {"white": 0.58, "black": 0.22, "hispanic": 0.11, "asian": 0.09},
    "insurance": {"medicare": 0.42, "private": 0.40, "medicaid": 0.18},
    "language": {"english": 0.87, "other": 0.13},
}
MEAN_AGE, AGE_SPREAD = 63.0, 14.0


def draw_people(count: int, rng: Generator) -> pd.DataFrame:
    """Age, sex and attributes, all independent of each other."""
    age = np.clip(rng.normal(MEAN_AGE, AGE_SPREAD, count), 18, 91).round()
    drawn = {name: draw_labels(shares, count, rng) for name, shares in _ATTRIBUTES.items()}
    return pd.DataFrame({"age": age, **drawn})


def draw_labels(shares: Mapping[str, float], count: int, rng: Generator) -> pd.Series:
    return pd.Series(rng.choice(list(shares), count, p=list(shares.values())), dtype="str")


def draw_comorbidities(count: int, rng: Generator) -> Bools:
    """One row per person and one column per entry of `COMORBIDITIES`."""
    prevalence = [condition.prevalence for condition in COMORBIDITIES.values()]
    return rng.random((count, len(prevalence))) < prevalence


def comorbidity_rows(stays: pd.DataFrame, present: Bools, icd_version: Ints) -> pd.DataFrame:
    """Diagnoses from one row of `present` and one ICD version per stay."""
    stay, condition = np.nonzero(present)
    codes = np.array([(entry.icd9, entry.icd10) for entry in COMORBIDITIES.values()])
    version = icd_version[stay]
    return event_rows(stays, stay, code=codes[condition, version - 9], icd_version=version)


def stay_rows(people: pd.DataFrame, patient: Ints, prefix: str, **columns: object) -> pd.DataFrame:
    """The `stays` table from one row of `people` per stay. Each stay is its own admission."""
    numbers = pd.Series(np.arange(len(people))).astype("str").str.zfill(4)
    ids = {
        "patient_id": f"{prefix}-p" + pd.Series(patient).astype("str").str.zfill(4),
        "admission_id": f"{prefix}-a" + numbers,
        "stay_id": f"{prefix}-s" + numbers,
    }
    stays = pd.DataFrame(ids | columns).join(people.reset_index(drop=True))
    order = [*ids, "admitted", "discharged", "died", "setting", "comfort_care", "admission_type"]
    return stays[[*order, *people.columns]]
