"""The drugs and labs of the lymphoma patients' admissions. `cycles` are rows of `stays`."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from equipoise.model import Bools, Floats, Ints
from equipoise.simulation.oncology import LABS, METHOTREXATE, ORAL_DRUGS, RARE_DRUGS, REGIMENS, Drug
from equipoise.simulation.tables import event_rows, measurement_rows, on_clock

_FIRST_DOSE_HOUR = 10.0
_DRUG_MISSING = 0.1
_RARE_DRUG = 0.006  # for each of them
_DOSE_REDUCED = 0.15  # share of the cycles that are given at three quarters of the dose
_WHITE_CELLS = [name for name in LABS if name.endswith("_absolute")]


def drug_rows(
    stays: pd.DataFrame,
    cycles: Ints,
    regimens: np.ndarray,
    prophylaxis: Ints,
    body_surface: Floats,
    rng: Generator,
) -> tuple[pd.DataFrame, dict[str, Bools]]:
    """One row per dose, and which cycles lack a drug of their regimen or have a rare one."""
    incomplete = rng.random(len(cycles)) < _DRUG_MISSING
    rare = rng.random((len(RARE_DRUGS), len(cycles))) < _RARE_DRUG
    courses: list[tuple[Drug, Ints]] = [(METHOTREXATE, prophylaxis)]
    courses += [(drug, cycles[given]) for drug, given in zip(RARE_DRUGS, rare, strict=True)]
    for name, regimen in REGIMENS.items():
        left_out = np.where(incomplete, rng.integers(len(regimen.drugs), size=len(cycles)), -1)
        for position, drug in enumerate(regimen.drugs):
            courses.append((drug, cycles[(regimens == name) & (left_out != position)]))

    size = body_surface * np.where(rng.random(len(stays)) < _DOSE_REDUCED, 0.75, 1.0)
    doses = [
        (stay, drug.name, day, drug.mg_per_m2 * size[stay] * variation)
        for drug, given in courses
        for stay, variation in zip(given, rng.lognormal(0, 0.05, len(given)), strict=True)
        for day in range(drug.days)
    ]
    stay, drugs, day, dose = (np.array(column) for column in zip(*sorted(doses), strict=True))
    start = on_clock(stays, stay, _FIRST_DOSE_HOUR + 24 * day)
    oral = np.isin(drugs, ORAL_DRUGS)
    rows = event_rows(
        stays,
        stay,
        treatment=drugs,
        start=start,
        end=start + np.where(oral, 0, 2),
        dose=dose.round(1),
        unit="mg",
        route=np.where(oral, "PO", "IV"),
    )
    return rows, {"drug_missing": incomplete, "rare_drug": rare.sum(axis=0) > 0}


def lab_rows(
    stays: pd.DataFrame, cycles: Ints, regimens: np.ndarray, scores: Floats, rng: Generator
) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """All results, and each cycle's results from before its first dose."""
    median, spread, recorded = np.array(list(LABS.values())).T
    true = dict(zip(LABS, (median * np.exp(spread * scores)).T, strict=True))
    seen = rng.random(scores.shape) < recorded
    before = {name: np.where(seen[:, i], true[name], np.nan) for i, name in enumerate(LABS)}
    before["wbc"] = np.sum([true[name] for name in _WHITE_CELLS], axis=0)
    before["hematocrit"] = true["hemoglobin"] * rng.normal(3, 0.06, len(cycles))
    before = {name: values.round(2) for name, values in before.items()}

    # Counts fall with the regimen, so a study that reads later labs finds false factors.
    fall = np.where(np.isin(regimens, ["R-EPOCH", "R-ICE", "R-DHAP", "BEAM"]), 0.4, 0.85)
    after = {name: (before[name] * fall).round(2) for name in (*_WHITE_CELLS, "wbc", "platelets")}
    drawn = rng.uniform(0.5, 5, len(cycles))
    rows = [
        measurement_rows(stays, cycles, taken, taken + rng.uniform(0.7, 2, len(cycles)), values)
        for taken, values in ((drawn, before), (drawn + 96, after))
    ]
    return pd.concat(rows, ignore_index=True), before
