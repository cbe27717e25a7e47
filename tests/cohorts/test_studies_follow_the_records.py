"""The studies' cohorts on a death before discharge, a transfer and a drug from home."""

import pytest
from tests.sources.native_sites import settings, table, write

from equipoise.onset.cohort import select_cohort
from equipoise.parameters import load_parameters
from equipoise.regimens.exposure import first_starts, listed_records
from equipoise.sources.harmonise import harmonise
from equipoise.sources.sites import find_sites


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    stays = [
        ("a", "donor", 0, 44, 19),
        ("b", "ward", 0, 12),
        ("b", "icu", 12, 72),
        ("c", "c", 0, 48),
    ]
    treatments = [
        ("donor", "norepinephrine", 21, 30), ("ward", "norepinephrine", 11, 30),
        ("c", "aspirin", -9600, 48), ("c", "rituximab", 30, 32),
    ]  # fmt: skip
    tables = {
        "stays": table("patient_id stay_id admitted discharged death_time", stays, age=60, sex="F"),
        "treatments": table("stay_id treatment start end", treatments),
    }
    folder = write(tmp_path_factory.mktemp("studies"), tables)
    return harmonise(find_sites(folder, settings()), settings())


def test_no_onset_after_death_or_in_a_stay_that_begins_on_the_drug(read):
    rules = load_parameters().onset_generalization.cohort
    cohort = select_cohort(read.stays, read.treatments, "vasopressor", rules)[0]
    cohort = cohort.set_index(cohort["stay"].map(read.stays.set_index("stay")["stay_id"]))
    assert cohort[["case", "end"]].T.to_dict("list") == {
        "donor": [False, 19],
        "ward": [True, 11],
        "c": [False, 48],
    }


def test_a_drug_from_home_does_not_close_the_first_regimens_window(read):
    own = load_parameters({"treatment_variation": {"cohort": {"window_hours": 24}}})
    rules, listed = own.treatment_variation.cohort, ["aspirin", "rituximab"]
    records = listed_records(read.treatments, read.procedures, read.admissions, listed, rules)
    assert records["treatment"].tolist() == listed
    assert first_starts(records, read.admissions).tolist() == [0, 0, 12, 30]
