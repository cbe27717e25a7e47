"""Outcomes of sites that were read like any others."""

import numpy as np
import pandas as pd
import pytest
from tests.sources.native_sites import Result, eicu, mimic_iv, table, write

from equipoise.cohorts.outcomes import column_outcome, days_followed, died_within, readmitted
from equipoise.errors import InputError

NAN = np.nan


def by_id(rows, values):
    return pd.Series(values.to_numpy(), rows["admission_id"])


@pytest.fixture(scope="module")
def admissions(tmp_path_factory):
    stays = [
        ("moved", "a1", 0, 48, 0), ("moved", "a2", 49, 1000, 0),
        ("moved and back", "b1", 0, 48, 0), ("moved and back", "b2", 48, 1000, 0),
        ("moved and back", "b3", 1500, 1600, 0),
        ("moved and died", "c1", 0, 48, 0), ("moved and died", "c2", 49, 1000, 1),
        ("nested", "d1", 0, 240, 0), ("nested", "d2", 48, 60, 0),
        ("still here", "e", 0, None, None), ("not recorded", "f", 0, 48, None),
        ("back", "g1", 0, 48, None), ("back", "g2", 72, 96, 0),
    ]  # fmt: skip
    tables = {
        "stays": table("patient_id stay_id admitted discharged died", stays, age=60, sex="F"),
        "treatments": table("stay_id treatment start", []),
    }
    return Result(write(tmp_path_factory.mktemp("outcomes"), tables)).tables["admissions"]


@pytest.mark.parametrize(
    ("admission", "again", "in_30_days", "in_a_year"),
    [
        ("a1", 0, 0, 0), ("b1", 1, 0, 0), ("c1", NAN, 0, 1), ("d1", 0, 0, 0), ("d2", 0, 0, 0),
        ("e", NAN, NAN, NAN), ("f", NAN, NAN, NAN), ("g1", 1, 0, 0),
    ],
)  # fmt: skip
def test_readmission_and_death(admissions, admission, again, in_30_days, in_a_year):
    rows = admissions[admissions["admission_id"] == admission]
    deaths = [died_within(rows, admissions, rows["admitted"], days).item() for days in (30, 365)]
    np.testing.assert_array_equal(
        [readmitted(rows, admissions, 30).item(), *deaths], [again, in_30_days, in_a_year]
    )


def test_a_drug_from_home_does_not_start_the_clock(admissions):
    rows = admissions[admissions["admission_id"] == "c1"]
    assert died_within(rows, admissions, rows["admitted"] - 400 * 24, 365).item() == 1
    assert days_followed(rows, admissions, rows["admitted"] - 400 * 24).item() == 1000 / 24


def test_without_dates_other_admissions_tell_no_time(tmp_path):
    tables = eicu()
    units = tables["patient"]
    earlier = units[3:].assign(uniquepid="p1", patienthealthsystemstayid=9, patientunitstayid=91)
    tables["patient"] = pd.concat([units, earlier])
    rows = Result(write(tmp_path, tables)).tables["admissions"]
    assert readmitted(rows, rows, 30).isna().all()
    deaths = by_id(rows, died_within(rows, rows, rows["admitted"], 365))
    assert deaths.fillna(-1).to_dict() == {"9": -1, "1": 1, "2": -1, "3": 0}


@pytest.mark.parametrize(("later_death", "days"), [("2150-06-09", 365), (None, 0)])
def test_survivors_are_followed_for_as_long_as_the_source_records_deaths(
    tmp_path, later_death, days
):
    tables = mimic_iv()
    tables["hosp/patients"]["dod"] = [later_death, None]
    tables["hosp/admissions"] = tables["hosp/admissions"].assign(
        deathtime=None, hospital_expire_flag=0
    )
    rows = Result(write(tmp_path, tables)).tables["admissions"]
    assert by_id(rows, days_followed(rows, rows, rows["admitted"]))["20"] == 30 / 24 + days


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Ja", "nein", None], [1, 0, NAN]),
        (["N", "N", "N"], [0, 0, 0]),
        ([1.0, NAN, NAN], [1, 0, 0]),
        ([1.0, 0.0, NAN], [1, 0, NAN]),
        ([3.5, 1.0, NAN], [3.5, 1, NAN]),
        (["yes", "0", "lost"], [1, 0, NAN]),
        ([NAN, NAN, NAN], [NAN, NAN, NAN]),
    ],
)
def test_an_outcome_column(cells, expected):
    rows = pd.DataFrame({"site": "a", "cured": cells}, index=[7, 3, 5])
    np.testing.assert_array_equal(column_outcome(rows, "cured", "outcome"), expected)


def test_a_frequent_label_that_cannot_be_read_stops_the_run():
    rows = pd.DataFrame({"site": "a", "cured": ["yes", "no", "partly"] * 9})
    with pytest.raises(InputError, match=r"'cured'.*'partly'"):
        column_outcome(rows, "cured", "outcome")


def test_missing_outcomes_do_not_raise_the_rate_of_readmission(tmp_path):
    first = [(n, f"{n}a", 0, 48, 0 if n % 2 else None) for n in range(100)]
    again = [(n, f"{n}b", 200, 248, 0) for n in range(10)]
    tables = {
        "stays": table(
            "patient_id stay_id admitted discharged died", first + again, age=60, sex="F"
        ),
        "treatments": table("stay_id treatment start", []),
    }
    rows = Result(write(tmp_path, tables)).tables["admissions"]
    assert readmitted(rows[rows["admission_id"].str.endswith("a")], rows, 30).mean() == 0.1
