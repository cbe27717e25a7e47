import pandas as pd
import pytest
from tests.sources.native_sites import Result, eicu, write

from equipoise.sources.harmonise.deaths import NOT_ALIVE


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Result(write(tmp_path_factory.mktemp("eicu"), eicu()))


def test_stays_share_their_admissions_clock_and_follow_its_offsets(site):
    stays = site.stays[site.stays["patient_id"] == "p1"]
    assert stays.index.tolist() == ["12", "11"]
    assert stays[["admitted", "discharged"]].to_numpy().tolist() == [[10, 30], [50, 60]]
    assert stays["setting"].tolist() == ["icu", "ward"]
    assert site.admissions.loc["1", ["discharged", "death_time"]].tolist() == [100, 100]


def test_age_sex_and_outcome_may_be_unknown(site):
    assert site.stays.loc["12", ["age", "sex", "died", "region"]].tolist() == [
        91,
        "F",
        True,
        "West",
    ]
    assert site.stays.loc["21", ["age", "sex", "died"]].isna().all()
    assert not site.stays.loc["31", "died"]


def test_a_hospital_without_infusion_rows_is_not_read_as_untreated(site):
    assert site.stays["records_infusions"].to_dict() == {
        "12": True,
        "11": True,
        "21": False,
        "31": True,
    }


def test_a_hospital_with_too_few_infusion_rows_is_left_out_too(tmp_path):
    tables = {name: eicu()[name] for name in ("patient", "lab", "infusionDrug")}
    site = Result(write(tmp_path, tables), min_infusion_share=0.4)
    assert not site.stays["records_infusions"].any()
    assert any("nursecharting" in note for note in site.tables["site_notes"]["notes"][0])


def test_only_a_labs_last_revision_counts_from_when_it_was_entered(site):
    creatinine = site.events("measurements", concept="creatinine")
    assert creatinine[["time", "available", "value"]].to_numpy().tolist() == [[11, 13, 1.4]]


def test_negative_offsets_belong_to_the_stay_unless_months_old(site):
    lactate = site.events("measurements", concept="lactate")
    assert lactate[["time", "stay_id"]].to_numpy().tolist() == [[8, "12"]]


def test_lab_quirks(site):
    assert site.values("base_excess") == [-4, 2]
    assert site.values("calcium_ionized") == [1.2, 1.1]
    assert site.values("troponin_i") == [0.02]
    assert site.values("lymphocytes_absolute") == [2]


def test_monitors_are_read_hourly_and_the_rest_is_counted(site):
    assert site.values("heart_rate") == [111.4, 123.4]
    assert site.values("map") == [77, 70]
    assert (
        site.count("vitalperiodic", "monitor readings between those taken every 60 minutes") == 22
    )


def test_nurses_and_ventilators(site):
    assert site.values("temperature") == [38]
    assert site.values("gcs") == [13]
    assert site.values("fio2") == [0.4, 0.5]
    assert site.values("urine") == [100, 50]


def test_infusions_hold_until_a_zero_and_take_the_admission_weight(site):
    rows = site.events("treatments", treatment="norepinephrine")
    assert rows[["start", "end"]].to_numpy().tolist() == [[11, 12], [12, 12.5]]
    assert rows["norepinephrine_rate"].tolist() == pytest.approx([0.2, 0.1])


def test_names_that_mislead_and_rates_that_are_no_dose(site):
    given = site.events("treatments", kind="given").groupby("treatment")["norepinephrine_rate"]
    assert given.max().fillna(-1).to_dict() == pytest.approx(
        {
            "norepinephrine": 0.2,
            "epinephrine": -1,
            "phenylephrine": 0.1,
            "dopamine": 0.05,
            "vasopressin": -1,
        }
    )


def test_orders_without_a_name_or_a_start(site):
    orders = site.events("treatments", kind="ordered")
    assert set(orders["treatment"]) == {"piperacillin-tazobactam"}
    assert orders[["start", "end"]].to_numpy().tolist() == [[11, 20], [12, 12]]
    assert orders["dose"].iloc[0] == 4500
    assert pd.isna(orders["dose"].iloc[1])
    assert site.count("medication", "cancelled") == 1


def test_diagnoses_are_split_by_version(site):
    codes = site.events("diagnoses")[["code", "icd_version"]]
    assert codes.to_numpy().tolist() == [["2762", 9], ["E872", 10], ["E9802", 9]]


def test_comfort_care(site):
    assert site.stays["comfort_care"].dropna().to_dict() == {"11": 5}


def test_text_attributes_are_strings(site):
    assert "object" not in set(site.stays.dtypes.astype(str))


def test_a_death_in_the_unit_pressures_by_label_and_more_catheters(tmp_path):
    tables = eicu()
    tables["patient"]["unitdischargestatus"] = ["Alive", "Alive", "Expired", "Expired"]
    tables["nurseCharting"] = tables["nurseCharting"][2:4].assign(
        nursingchartcelltypevallabel=["MAP (mmHg)", "Arterial Line MAP (mmHg)"],
        nursingchartvalue=["51", "52"],
    )
    tables["intakeOutput"] = tables["intakeOutput"][:2].assign(
        celllabel=["Intermittent/Straight Cath (mL)", "Condom Catheter"]
    )
    site = Result(write(tmp_path, tables))
    assert site.admissions.loc[["2", "3"], ["died", "death_time"]].to_numpy().tolist() == [
        [True, 10],
        [True, 10],
    ]
    assert site.count("patient (hospital admissions)", NOT_ALIVE) == 1
    assert sorted(site.values("map")) == [51, 52, 70, 77]
    assert site.values("map_arterial") == [52, 70]
    assert site.values("urine") == [100, 50]
