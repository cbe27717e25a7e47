"""Patients with diffuse large B-cell lymphoma, whose regimens depend on planted factors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from equipoise.model import Floats, Ints
from equipoise.simulation import people
from equipoise.simulation.chemotherapy import drug_rows, lab_rows
from equipoise.simulation.oncology import COMORBIDITIES, FIRST_LINE, LABS, REGIMENS
from equipoise.simulation.settings import Factor, LymphomaSettings
from equipoise.simulation.tables import PlainTables, event_rows

_SWITCH = 0.15  # chance that the regimen is chosen anew at a later admission
_METHOTREXATE = 0.04  # share of first-line admissions that one for methotrexate alone follows
_LAB_PERSISTENCE = 0.85  # correlation of a lab between one patient's admissions
_CYCLE_HOURS = 21 * 24
_DIAGNOSIS, _CYCLE, _PROPHYLAXIS = range(3)


@dataclass(frozen=True)
class LymphomaCohort:
    tables: PlainTables
    regimens: pd.DataFrame
    """One row per admission with a regimen: `patient_id, admission_id, stay_id, regimen`, what
    blurs it (`drug_missing, rare_drug, methotrexate_follows`), and `first_regimen`."""
    variables: pd.DataFrame
    """The same rows' age, labs before treatment (NaN if not recorded) and comorbidities."""
    factors: list[Factor]


def simulate_lymphoma(settings: LymphomaSettings, seed: int) -> LymphomaCohort:
    """Each patient has an admission for the diagnosis, then one for each cycle."""
    rng = np.random.default_rng(seed)
    count = settings.patients
    persons = people.draw_people(count, rng)
    conditions = people.draw_comorbidities(count, rng)
    extra = round(count * (settings.admissions_per_patient - 1))
    patient = np.sort(np.concatenate([np.arange(count), rng.integers(count, size=extra)]))

    lab_scores = np.sqrt(_LAB_PERSISTENCE) * rng.normal(size=(count, len(LABS)))[patient]
    lab_scores += np.sqrt(1 - _LAB_PERSISTENCE) * rng.normal(size=lab_scores.shape)
    age = persons["age"].to_numpy()[patient]
    scores = {
        "age": (age - people.MEAN_AGE) / people.AGE_SPREAD,
        **dict(zip(LABS, lab_scores.T, strict=True)),
        **dict(zip(COMORBIDITIES, conditions[patient].T.astype(float), strict=True)),
    }
    regimen = _choose_regimens(patient, scores, settings.factors, rng)
    order = np.lexsort((regimen, patient))  # salvage comes after first-line treatment
    visits = _schedule(patient, regimen[order], rng)

    owner, purpose = visits["patient"].to_numpy(), visits["purpose"].to_numpy()
    stays = people.stay_rows(
        persons.iloc[owner],
        owner,
        "dlbcl",
        **visits[["admitted", "discharged", "died"]],
        setting="ward",
        comfort_care=np.nan,
        admission_type=people.draw_labels({"elective": 0.6, "emergency": 0.4}, len(owner), rng),
    )
    cycles = np.flatnonzero(purpose == _CYCLE)
    names = np.array(list(REGIMENS))[regimen[order]]
    body_surface = rng.normal(1.87, 0.17, count)[owner]
    prophylaxis = np.flatnonzero(purpose == _PROPHYLAXIS)
    treatments, blurs = drug_rows(stays, cycles, names, prophylaxis, body_surface, rng)
    measurements, labs = lab_rows(stays, cycles, names, lab_scores[order], rng)

    version = rng.choice([9, 10], count)[owner]
    site_digit = rng.choice(list("0138"), count)[owner]
    lymphoma_codes = np.char.add(np.where(version == 9, "2007", "C833"), site_digit)
    diagnoses = [
        event_rows(stays, np.arange(len(stays)), code=lymphoma_codes, icd_version=version),
        people.comorbidity_rows(stays, conditions[owner], version),
    ]
    regimens = stays.loc[cycles, ["patient_id", "admission_id", "stay_id"]].assign(
        regimen=names,
        first_regimen=names[np.searchsorted(patient, patient)],
        methotrexate_follows=np.isin(cycles + 1, prophylaxis),
        **blurs,
    )
    variables = {"age": age, **labs, **dict(zip(COMORBIDITIES, conditions[patient].T, strict=True))}
    return LymphomaCohort(
        PlainTables(stays, measurements, treatments, pd.concat(diagnoses, ignore_index=True)),
        regimens.reset_index(drop=True),
        pd.DataFrame(variables),
        settings.factors,
    )


def _choose_regimens(
    patient: Ints, scores: Mapping[str, Floats], factors: Sequence[Factor], rng: Generator
) -> Ints:
    """A multinomial logit at a patient's first cycle and at each switch; other cycles repeat."""
    shares = np.array([regimen.share for regimen in REGIMENS.values()])
    odds = np.tile(shares, (len(patient), 1))
    for factor in factors:
        odds[:, list(REGIMENS).index(factor.regimen)] *= (
            factor.odds_ratio ** scores[factor.variable]
        )
    for _ in range(20):  # fit the intercepts, so that factors leave the groups' sizes alone
        odds /= odds.sum(axis=1, keepdims=True)
        odds *= shares / odds.mean(axis=0)
    chosen = np.argmax(np.log(odds) + rng.gumbel(size=odds.shape), axis=1)
    anew = (np.diff(patient, prepend=-1) > 0) | (rng.random(len(patient)) < _SWITCH)
    regimen: Ints = chosen[anew][np.cumsum(anew) - 1]
    return regimen


def _schedule(patient: Ints, regimen: Ints, rng: Generator) -> pd.DataFrame:
    """Every admission in order: `patient, purpose, admitted, discharged, died`."""
    first = np.searchsorted(patient, patient)
    number = np.arange(len(patient)) - first
    mortality = np.array([entry.mortality for entry in REGIMENS.values()])[regimen[first]]
    is_last = np.diff(patient, append=-1) != 0
    died = is_last & (rng.random(len(patient)) < mortality)
    cycles = pd.DataFrame({"patient": patient, "purpose": _CYCLE, "at": number + 1.0, "died": died})
    first_line = np.isin(np.array(list(REGIMENS))[regimen], FIRST_LINE)
    followed = cycles[first_line & ~died & (rng.random(len(patient)) < _METHOTREXATE)]
    visits = pd.concat(
        [
            cycles[number == 0].assign(purpose=_DIAGNOSIS, at=0.0, died=False),
            cycles,
            followed.assign(purpose=_PROPHYLAXIS, at=followed["at"] + 0.5),
        ]
    ).sort_values(["patient", "at"], ignore_index=True)
    admitted = visits["at"] * _CYCLE_HOURS + rng.integers(8, 60, len(visits))
    length = np.where(visits["purpose"] == _DIAGNOSIS, 24, 126) + rng.integers(48, size=len(visits))
    return visits.assign(admitted=admitted, discharged=admitted + length)
