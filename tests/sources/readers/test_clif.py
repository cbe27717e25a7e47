import pytest
from tests.sources.common_model_sites import clif, filled_clif
from tests.sources.native_sites import Result, write

from equipoise.errors import InputError


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Result(write(tmp_path_factory.mktemp("clif"), clif()))


def test_adjoining_rows_are_one_stay(site):
    stays = site.stays[["setting", "admitted", "discharged", "care_unit", "records_infusions"]]
    assert stays.T.to_dict("list") == {
        "h1-1": ["ward", 2, 10, "5 East", False],
        "h1-2": ["icu", 10, 40, "MICU", True],
        "h1-3": ["ward", 40, 60, "SDU", False],
        "h2-1": ["icu", 0, 9, "SICU", True],
    }
    assert site.admissions[["age", "sex", "died", "ethnicity"]].to_numpy().tolist() == [
        [70, "F", False, "Hispanic"],
        [50, "M", True, "Asian"],
    ]
    assert site.stays.at["h1-2", "comfort_care"] == 25


def test_results(site):
    assert site.values("map_arterial") == [61, 62]
    assert site.values("map") == [61, 62, 63, 64]
    assert site.values("calcium_ionized") == [1.2]
    assert site.values("gcs") == [10, 14]
    assert site.values("fio2") == [0.4]
    troponin = site.events("measurements", concept="troponin_t")
    assert troponin[["time", "available", "value"]].to_numpy().tolist() == [
        [11, 13, 0.04],
        [20, 21, 0.01],
    ]


def test_a_rate_holds_until_its_orders_next_row(site):
    rows = site.events("treatments", treatment_class="vasopressor")
    assert rows[["start", "end", "norepinephrine_rate"]].to_numpy().tolist() == [
        [17, 22, 0.1],
        [22, 30, 0.2],
        [30, 31, 0.3],
    ]
    assert set(site.events("treatments")["treatment"]) == {"norepinephrine", "rituximab"}


def test_codes(site):
    assert site.events("diagnoses")[["code", "icd_version"]].to_numpy().tolist() == [["C8330", 10]]
    assert site.events("procedures")["code"].tolist() == ["4104"]


def test_without_charted_stops_a_rate_holds_for_twice_the_usual_gap_and_wards_can_be_left_out(
    tmp_path,
):
    tables = clif()
    rows = tables["clif_medication_admin_continuous"]
    tables["clif_medication_admin_continuous"] = rows[rows["mar_action_category"] != "stop"]
    site = Result(write(tmp_path, tables), ward_stays=False)
    assert site.events("treatments", treatment="norepinephrine")["end"].tolist() == [22, 30, 40]
    assert site.stays.index.tolist() == ["h1-2", "h2-1"]


def test_a_missing_table_or_a_column_without_times_is_named(tmp_path):
    tables = clif()
    with pytest.raises(InputError, match="read as clif, but has no table adt"):
        Result(write(tmp_path / "a", {name: tables[name] for name in tables if "adt" not in name}))
    tables["clif_vitals"]["recorded_dttm"] = "morning"
    with pytest.raises(InputError, match=r"clif_vitals\.csv\.gz, column recorded_dttm"):
        Result(write(tmp_path / "b", tables))


@pytest.fixture(scope="module")
def as_hospitals_fill_it(tmp_path_factory):
    return Result(write(tmp_path_factory.mktemp("filled"), filled_clif()))


def test_a_missing_or_open_outcome_is_unknown_and_a_transfer_goes_on(as_hospitals_fill_it):
    rows = as_hospitals_fill_it.admissions
    assert rows["died"].dropna().to_dict() == {"h1": True, "h3": True}
    assert rows.query("still_admitted").index.tolist() == ["h4", "h5"]
    assert as_hospitals_fill_it.stays.at["h5-1", "discharged"] == 7


def test_other_fluids_and_urine(as_hospitals_fill_it):
    assert sorted(as_hospitals_fill_it.values("creatinine")) == [1, 1.1]
    assert as_hospitals_fill_it.values("creatinine_urine") == [25]
    assert as_hospitals_fill_it.values("urine") == [120]


def test_a_sites_own_actions(as_hospitals_fill_it):
    dopamine = as_hospitals_fill_it.events("treatments", treatment="dopamine")
    assert dopamine[["start", "end"]].to_numpy().tolist() == [[12, 13], [13, 30]]
    antibiotics = as_hospitals_fill_it.events("treatments", treatment_class="antibiotic")
    assert antibiotics["treatment"].tolist() == ["ceftolozane-tazobactam", "polymyxin b"]


def test_a_frequent_discharge_category_that_clif_lacks_is_not_taken_for_alive(tmp_path):
    tables = filled_clif()
    tables["clif_hospitalization"]["discharge_category"] = ["Home", "Home", "EXP", "EXP", None]
    with pytest.raises(InputError, match=r"hospitalization.*'exp'"):
        Result(write(tmp_path, tables))
