import pandas as pd
import pytest
from tests.sources.common_model_sites import clif
from tests.sources.native_sites import Result, at, table, write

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
    tables, own = clif(), {"hospitalization_id": "h1"}
    spells = [
        ("p1", "h1", 0, 60, "Acute Care Hospital"), ("p1", "h3", 75, 90, "Expired"),
        ("p2", "h2", 0, 9, "Missing"), ("p3", "h4", 0, 9, "still_admitted"), ("p4", "h5", 0, None),
    ]  # fmt: skip
    tables["clif_hospitalization"] = table(
        "patient_id hospitalization_id admission_dttm discharge_dttm discharge_category",
        [
            (who, key, at(first), last and at(last), *rest)
            for who, key, first, last, *rest in spells
        ],
        age_at_admission=60,
    )
    tables["clif_patient"] = table(
        "patient_id", [(f"p{n}",) for n in range(1, 5)], sex_category="Male"
    )
    for name, changes in (("adt", {"out_dttm": None}), ("vitals", {"recorded_dttm": at(7)})):
        rows = tables[f"clif_{name}"]
        tables[f"clif_{name}"] = pd.concat(
            [rows, rows[-1:].assign(hospitalization_id="h5", **changes)]
        )
    tables["clif_labs"] = table(
        "lab_category lab_value_numeric lab_specimen_category",
        [("creatinine", 1.0, "plasma_blood"), ("creatinine", 1.1), ("creatinine", 25.0, "urine")],
        lab_result_dttm=at(12),
        **own,
    )
    tables["clif_output"] = table(
        "output_group output_value output_unit output_name",
        [
            ("urine", 120.0, "mL"),
            ("urine", 2.0, "occurrences"),
            ("drains", 50.0, "mL"),
            ("urine", 3100.0, "mL", "CBI out"),
        ],
        recorded_dttm=at(12),
        **own,
    )
    tables["clif_medication_admin_continuous"] = table(
        "admin_dttm med_category mar_action_category med_dose",
        [
            (at(12), "dopamine", "New Bag", 5.0),
            (at(13), "dopamine", "Rate/Dose Verify", 5.0),
            (at(30), "dopamine", "Stopped", 5.0),
            (at(12), "sodium_chloride", "start", 75.0),
        ],
        med_dose_unit="mcg/kg/min",
        **own,
    )
    tables["clif_medication_admin_intermittent"] = table(
        "med_category mar_action_category",
        [("ceftolozane_tazobactam", "New Bag"), ("polymyxin_b", "given"), ("cefepime", "Refused")],
        admin_dttm=at(12),
        med_dose=1.0,
        med_dose_unit="g",
        **own,
    )
    return Result(write(tmp_path_factory.mktemp("filled"), tables))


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
