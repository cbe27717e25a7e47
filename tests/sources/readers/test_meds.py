import pytest
from tests.sources.common_model_sites import meds
from tests.sources.native_sites import Result, at, settings, table, write

from equipoise.errors import InputError


def write_shards(folder, rows):
    for subject, shard in rows.astype({"numeric_value": "float32"}).groupby("subject_id"):
        (folder / f"data/train{subject}").mkdir(parents=True)
        shard.to_parquet(folder / f"data/train{subject}/0.parquet")
    return folder


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Result(write_shards(tmp_path_factory.mktemp("meds"), meds()["data"]))


def test_stays(site):
    columns = ["setting", "admitted", "discharged", "care_unit", "age", "sex", "died"]
    assert site.stays[columns].to_numpy().tolist() == [
        ["ward", 0, 10, "Med/Surg", 70, "F", True],
        ["icu", 10, 40, "MICU", 70, "F", True],
    ]


def test_results_are_the_decimals_that_were_meant(site):
    results = site.events("measurements")[["concept", "time", "available", "value"]]
    assert results.to_numpy().tolist() == [
        ["creatinine", 11, 12, 1.1],
        ["creatinine", 20, 20, 1.2],
        ["temperature", 11, 11, 37],
        ["troponin_t", 20, 20, 0.01],
        ["urine", 39, 39, 150],
    ]


def test_overlapping_infusions_pair_off_and_a_lost_end_is_the_next_start(site):
    rows = site.events("treatments", kind="given")
    assert rows[["start", "end"]].to_numpy().tolist() == [[17, 19], [18, 30], [20, 25], [25, 26]]
    assert rows["norepinephrine_rate"].tolist() == pytest.approx([0.1, 0.2, 0.1, 0.05])


def test_orders_and_codes_and_every_row_is_counted(site):
    assert site.events("treatments", kind="ordered")["treatment"].tolist() == ["vancomycin"]
    assert site.events("diagnoses")["code"].tolist() == ["C8330"]
    assert site.events("procedures")["time"].tolist() == [12]
    counts = site.tables["row_counts"]
    assert counts["rows"][counts["table"] == "data"].sum() == len(meds()["data"])


def test_another_data_sets_codes_need_a_map(tmp_path):
    events = [
        (at(0), "VISIT/START"),
        (at(30), "VISIT/END"),
        (at(2), "OBS (bedside)//Puls//1/min", 77),
        (at(9), "DRUG|noradrenaline", 5),
    ]
    write_shards(tmp_path, table("time code numeric_value", events, subject_id=1))
    with pytest.raises(InputError, match=r"data_engineering\.meds_codes"):
        Result(tmp_path)
    codes = {
        "admission": ["VISIT/START"],
        "discharge": ["VISIT/END"],
        "results": ["OBS (bedside)//{concept}//{unit}"],
        "given": ["DRUG|{treatment}"],
    }
    site = Result(tmp_path, meds_codes=codes, concept_names={"Puls": "heart_rate"})
    assert site.stays["discharged"].tolist() == [30]
    assert site.values("heart_rate") == [77]
    assert site.events("treatments", treatment="norepinephrine")["start"].tolist() == [9]
    with pytest.raises(InputError, match=r"lacks \{treatment\}"):
        settings(meds_codes=codes | {"given": ["DRUG"]})


def test_an_early_release_with_columns_for_route_and_unit_and_no_discharge_yet(tmp_path):
    events = [
        (at(0), "HOSPITAL_ADMISSION//URGENT"), (at(1), "ICU_ADMISSION//MICU"),
        (at(2), "MEDICATION//START//Methotrexate", None, "IT"),
        (at(3), "INFUSION_START//229709", 20.0, None, "ng/kg/min"),
        (at(9), "INFUSION_END//229709", 1.0, None, "mg"),
    ]  # fmt: skip
    rows = table("time code numeric_value route unit", events, patient_id=1)
    site = Result(write(tmp_path, {"data": rows}))
    found = site.events("treatments").set_index("treatment")["norepinephrine_rate"].fillna(0)
    assert found.to_dict() == pytest.approx({"intrathecal methotrexate": 0, "angiotensin ii": 0.2})
    assert site.stays[["discharged", "still_admitted"]].to_numpy().tolist() == [[9, True]]
