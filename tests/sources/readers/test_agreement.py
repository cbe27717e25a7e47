"""The same 100 patients in four formats. `docs/common-models.md` explains what differs."""

import numpy as np
import pandas as pd
import pytest
from tests.sources.native_sites import Result

from equipoise.sources.readers.common_models.stays import WARD_NOT_WANTED

STEP_DOWN_UNITS = {"10018328", "10020187"}  # patients in units that MIMIC lists as ICUs


def icu_stays(site):
    stays = site.stays[site.stays["setting"] == "icu"].reset_index(drop=True)
    given = site.events("treatments", treatment_class="vasopressor", kind="given")
    amounts = given["norepinephrine_rate"] * (given["end"] - given["start"])
    return stays.assign(
        hours=stays["discharged"] - stays["admitted"],
        onset=stays["stay"].map(given.groupby("stay")["start"].min()) - stays["admitted"],
        amount=stays["stay"].map(amounts.groupby(given["stay"]).sum()),
    )


def results(site):
    patients = site.admissions.set_index("admission")["patient_id"]
    rows = site.events("measurements")
    return rows.assign(patient_id=rows["admission"].map(patients))


def share_found(rows, other, tolerance=0.0):
    """By concept, the rows for which `other` has that value at that time."""
    rows = rows[["patient_id", "concept", "time", "value"]].reset_index()
    pairs = rows.round({"time": 3}).merge(
        other.round({"time": 3}), on=["patient_id", "concept", "time"]
    )
    equal = pairs["index"][np.isclose(pairs["value_x"], pairs["value_y"], 1e-5, tolerance)]
    return rows["index"].isin(equal).groupby(rows["concept"]).mean()


@pytest.fixture(scope="module")
def native(real_data):
    return Result(real_data / "native/mimic-iv")


@pytest.fixture(scope="module", params=["clif", "meds"])
def converted(real_data, request):
    return request.param, Result(real_data / "common-models" / request.param, ward_stays=False)


def test_admissions_and_diagnoses(native, converted):
    columns = ["patient_id", "age", "sex", "spell"]
    name, site = converted
    assert site.admissions[columns].equals(
        native.admissions[columns].set_axis(site.admissions.index)
    )
    # CLIF's discharge category is Missing in 42, of whom all but 6 are seen alive later.
    died = site.admissions["died"]
    assert died.fillna(False).tolist() == native.admissions["died"].tolist()
    assert died.isna().sum() == {"clif": 6, "meds": 0}[name]
    assert site.tables["diagnoses"].equals(native.tables["diagnoses"])


def test_stays_onsets_and_doses(native, converted):
    name, site = converted
    ours, theirs = icu_stays(native), icu_stays(site)
    assert len(theirs) == 140
    assert theirs["onset"].count() == ours["onset"].count() == 52
    pairs = pd.merge_asof(
        *(stays.sort_values("admitted") for stays in (ours, theirs)),
        on="admitted",
        by="patient_id",
        direction="nearest",
    )
    differs = ~np.isclose(pairs["hours_x"], pairs["hours_y"], atol=1e-3)
    assert set(pairs["patient_id"][differs]) == (STEP_DOWN_UNITS if name == "clif" else set())
    assert differs.sum() == (3 if name == "clif" else 0)
    np.testing.assert_allclose(pairs["onset_y"], pairs["onset_x"], atol=1e-3)
    np.testing.assert_allclose(pairs["amount_y"], pairs["amount_x"], rtol=0.01)
    wards = site.count("adt" if name == "clif" else "stays", WARD_NOT_WANTED)
    assert wards == {"clif": 286, "meds": 284}[name]


def test_values(native, converted):
    name, site = converted
    ours, theirs = results(native), results(site)
    gases = theirs["concept"].str.fullmatch("ph|pao2|paco2|sao2|.*_(venous|unknown_specimen)")
    theirs = theirs[~gases & theirs["concept"].isin(set(ours["concept"]))]
    # CLIF's conversion rounds temperatures and weights to one decimal.
    found = share_found(theirs, ours, 0.06 if name == "clif" else 0)
    assert len(found) >= 55
    assert found.min() >= {"clif": 0.98, "meds": 0.999}[name]
    assert (found == 1).sum() >= len(found) - {"clif": 7, "meds": 1}[name]


def test_omop_has_the_same_patients_and_visits(native, real_data):
    site = Result(real_data / "common-models/omop-mimic")
    people = pd.read_csv(real_data / "common-models/omop-mimic/person.csv.gz", dtype=str)
    subjects = people.set_index("person_id")["person_source_value"]
    theirs = site.admissions.assign(patient_id=site.admissions["patient_id"].map(subjects))
    theirs = theirs.sort_values(["patient_id", "admitted"])
    for column in ("patient_id", "age", "sex", "died"):
        assert theirs[column].tolist() == native.admissions[column].tolist()
    hours = [set(icu_stays(one)["hours"].round(3)) for one in (site, native)]
    assert len(icu_stays(site)) == 140
    ours, stays = icu_stays(native), icu_stays(site)
    changed = ours["patient_id"][~ours["hours"].round(3).isin(hours[0])]
    assert len(changed) == 3
    assert set(changed) == STEP_DOWN_UNITS
    extra = stays[~stays["hours"].round(3).isin(hours[1])]
    assert sorted(extra["hours"].round(1)) == [0.9, 58.7, 64.0]
    drugs = site.tables["treatments"].query("treatment_class != 'organ_support'")
    assert set(drugs["kind"]) == {"ordered"}


def test_omop_values_on_synthea(real_data):
    folder = real_data / "common-models/omop-synthea"
    site = Result(folder)
    rows = pd.read_csv(folder / "MEASUREMENT.csv.gz", parse_dates=["measurement_date"])
    dates = ["visit_start_date", "visit_end_date"]
    visits = pd.read_csv(folder / "VISIT_OCCURRENCE.csv.gz", parse_dates=dates)
    rows = rows.merge(visits[visits["visit_concept_id"] == 9201], on="person_id")
    day = pd.Timedelta(days=1)
    rows = rows[rows["measurement_date"].between(rows[dates[0]] - day, rows[dates[1]] + day)]
    assert len(site.admissions) == 13
    loinc = {
        "8480-6": "sbp",
        "2947-0|2951-2": "sodium",
        "1975-2": "bilirubin",
        "718-7": "hemoglobin",
        "777-3": "platelets",
    }
    for code, concept in loinc.items():
        expected = rows["value_as_number"][rows["measurement_source_value"].str.fullmatch(code)]
        assert len(expected)
        assert sorted(site.values(concept)) == sorted(expected)
