import pandas as pd
import pytest
from tests.sources.native_sites import Result, at, mimic_iv, write


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Result(write(tmp_path_factory.mktemp("iv") / "site", mimic_iv()))


def test_age_and_period_move_with_the_admission_year(site):
    assert site.admissions.loc["10", ["age", "period"]].tolist() == [62, "2014-2016"]
    assert site.admissions.loc["20", ["age", "period"]].tolist() == [91, "2008-2010"]


def test_an_admission_without_an_icu_stay_is_kept_with_its_events(site):
    assert site.admissions.loc["11", ["admitted", "discharged"]].tolist() == [1000, 1100]
    assert "11" not in set(site.stays["admission_id"])
    assert len(site.events("treatments", admission_id="11")) == 3


def test_deaths_in_hospital_and_after_discharge(site):
    assert site.admissions["died"].tolist() == [False, False, True]
    assert site.admissions["death_time"].tolist() == [101 * 24, 101 * 24, 30]
    assert site.admissions.loc["20", "discharged"] == 30  # widened to hold its stay


def test_labs_find_their_admission_and_stay_by_time(site):
    lactate = site.events("measurements", concept="lactate")
    assert lactate["value"].tolist() == [1, 2, 3, 4, 6]
    assert lactate["admission_id"].tolist() == ["10", "10", "10", "10", "11"]
    assert lactate["stay_id"].fillna("").tolist() == ["", "100", "100", "100", ""]
    assert site.count("labevents", "outside every admission") == 1


def test_a_lab_counts_from_its_result_and_never_before_its_draw(site):
    lactate = site.events("measurements", concept="lactate")
    assert (lactate["available"] - lactate["time"]).tolist() == [1, 1.5, 1, 0, 1]


def test_a_voice_lost_to_a_tube_is_marked_and_counts_as_one(site):
    assert site.values("gcs_verbal_tube") == [1]
    assert 11 in site.values("gcs")


def test_gases_are_told_apart_by_specimen(site):
    assert site.values("pao2") == [90]
    assert site.values("po2_venous") == [38]
    assert site.values("po2_unknown_specimen") == [60]


def test_a_censored_result_is_read_from_its_comment(site):
    assert site.values("troponin_t") == [0.01]


def test_every_lab_is_kept_and_fluids_stay_apart(site):
    assert site.values("glucose") == [120]
    assert site.values("glucose_urine") == [1000]
    assert site.values("ferritin") == [300]
    assert site.values("sample_temperature") == [36]
    assert site.count("labevents", "text, not a number") == 3


def test_an_id_that_changed_between_releases_follows_its_label(site):
    assert site.values("sodium") == [141]
    assert site.values("digoxin") == [1.1]


def test_absolute_counts_are_derived_only_where_not_reported(site):
    counts = site.events("measurements", concept="neutrophils_absolute")
    assert counts[["value", "available"]].to_numpy().tolist() == [[120, 39], [5.1, 46]]
    assert site.values("lymphocytes_absolute") == [1.5]


def test_bedside_values_units_and_ranges(site):
    assert site.values("heart_rate") == [80, 82]
    assert site.values("temperature") == [37, 38]
    assert site.values("weight") == [pytest.approx(100, abs=0.001)]
    assert site.values("fio2") == [0.4, 0.5]
    assert site.values("resp_rate") == []
    assert site.count("chartevents", "outside the plausible range") == 2


def test_line_pressures_stand_under_both_names(site):
    assert site.values("map") == [70, 75]
    assert site.values("map_arterial") == [70]


def test_gcs_is_the_plain_sum_of_three_parts(site):
    assert site.values("gcs") == [11]


def test_urine_is_net_of_irrigant(site):
    assert site.values("urine") == [100, 200]


def test_comfort_care_is_in_hours_since_its_stay_began(site):
    assert site.stays["comfort_care"].fillna(-1).tolist() == [20, -1, -1]


def test_rates_are_read_in_their_own_units(site):
    pressors = site.events("treatments", treatment_class="vasopressor")
    assert pressors["treatment"].tolist() == [
        *("norepinephrine", "norepinephrine", "phenylephrine"),
        *("vasopressin", "vasopressin", "angiotensin ii"),
    ]
    assert pressors["norepinephrine_rate"].tolist() == pytest.approx([0.1, 0.2, 0.1, 0.1, 0.1, 0.2])
    inotropes = site.events("treatments", treatment_class="inotrope")
    assert inotropes["norepinephrine_rate"].isna().tolist() == [True]


def test_carriers_and_maintenance_are_not_boluses(site):
    boluses = site.events("treatments", treatment_class="fluid_bolus")
    assert boluses[["treatment", "dose"]].to_numpy().tolist() == [
        ["saline bolus", 1000],
        ["albumin bolus", 250],
    ]


def test_prescriptions(site):
    orders = site.events("treatments", kind="ordered").set_index("treatment")
    assert orders["dose"].fillna(-1).to_dict() == {
        "heparin": 25000,
        "insulin": -1,
        "cyclophosphamide": 1500,
        "intrathecal methotrexate": 12,
        "vincristine": 1.5,
    }
    assert orders.loc["cyclophosphamide", ["start", "end"]].tolist() == [1001, 1001]
    assert orders.loc["heparin", "stay_id"] == "100"  # it runs into the stay
    assert pd.isna(orders.loc["insulin", "stay_id"])


def test_codes_are_text_with_their_version(site):
    diagnoses = site.events("diagnoses")[["code", "icd_version"]]
    assert diagnoses.to_numpy().tolist() == [["0389", 9], ["C8330", 10]]
    assert site.events("procedures")[["code", "time"]].to_numpy().tolist() == [["4101", 48]]


def test_every_row_is_accounted_for(site):
    counts = site.tables["row_counts"].groupby("table")["rows"].sum()
    for path, rows in mimic_iv().items():
        name = path.split("/")[1]
        if name not in ("patients", "d_labitems", "outputevents"):
            assert counts[name] == len(rows), name


def test_release_1_with_any_order_of_rows_and_columns(site, tmp_path):
    tables = {name: rows.iloc[::-1, ::-1] for name, rows in mimic_iv().items()}
    tables["core/patients"] = tables.pop("hosp/patients")
    tables["core/admissions"] = tables.pop("hosp/admissions").rename(columns={"race": "ethnicity"})
    Result(write(tmp_path / "site", tables)).assert_same_as(site)


def test_neither_a_collection_nor_a_drain_nor_unmatched_irrigant_is_urine(tmp_path):
    tables = mimic_iv()
    tables["hosp/d_labitems"].loc[0] = (51108, "Urine Volume", "Urine")
    tables["hosp/labevents"] = tables["hosp/labevents"][1:2].assign(itemid=51108, valueuom="mL")
    tables["icu/outputevents"] = tables["icu/outputevents"].assign(
        itemid=[226559, 227489, 227488, 40086], charttime=[at(35), at(35), at(34), at(36)]
    )
    assert Result(write(tmp_path, tables)).values("urine") == [100]
