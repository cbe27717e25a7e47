# ruff: noqa: E501


import pandas as pd
import pytest
from tests.sources.common_model_sites import BIG, day, filled_omop, omop
from tests.sources.native_sites import Result, at, settings, write

from equipoise.sources.readers.omop.tables import measured_concepts

MIDNIGHT = (day(30) - at(0)).total_seconds() / 3600


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    tables = omop()
    folder = write(tmp_path_factory.mktemp("omop"), tables, upper_case=True)
    # The vocabularies are published with tabs and without quoting.
    (folder / "CONCEPT.csv.gz").unlink()
    lines = (
        tables["concept"].to_csv(sep="\t", index=False) + '9\t"Dry" cough, 5"\t\t\n8\t"Wet\t\t\n'
    )
    (folder / "CONCEPT.csv").write_text(lines)
    return Result(folder, concept_names={3004410: "hba1c"})


def test_an_icu_nested_in_a_visit_parts_its_ward_time(site):
    assert site.stays[["admitted", "discharged"]].T.to_dict("list") == {
        f"{BIG}-1": [0, 10],
        f"{BIG}-2": [10, 40],
        f"{BIG}-3": [40, 60],
        "5": [0, 30],
    }
    assert site.stays["setting"].fillna("?").tolist() == ["ward", "icu", "ward", "?"]
    assert site.admissions[["age", "sex", "died"]].to_numpy().tolist() == [
        [69, "F", False],
        [50, "M", True],
    ]
    assert site.admissions.at["5", "death_time"] == 30


def test_results_and_when_they_were_known(site):
    results = site.events("measurements").set_index("concept")[["time", "available", "value"]]
    assert results.loc["temperature"].tolist() == [11, 11, 37]
    assert results.loc["creatinine"].tolist() == [11, 12, 2]
    assert results.loc["hba1c"].tolist() == [11, 12, 6.5]
    # One reading at midnight is a reading at midnight; a concept that is always there has no time.
    pulse = results.loc["heart_rate"]
    assert sorted(pulse["value"]) == [80, 81, 82]
    assert (pulse["available"] == pulse["time"]).all()
    assert results.loc["sodium"].tolist() == [MIDNIGHT, MIDNIGHT + 24, 140]
    assert site.count("measurement", "outside every admission") == 2


def test_vasopressor_onsets_come_from_administrations_of_the_ingredient(site):
    given = site.events("treatments", treatment_class="vasopressor", kind="given")
    assert given[["treatment", "start", "end"]].to_numpy().tolist() == [
        ["norepinephrine", 17, 22],
        ["vasopressin", 26, 27],
        ["phenylephrine", 28, 29],
    ]
    assert site.events("treatments", kind="ordered")["start"].tolist() == [11]
    assert site.events("treatments", treatment="metformin")["start"].tolist() == [45]


def test_icd_versions(site):
    codes = site.events("diagnoses")[["code", "icd_version"]].to_numpy().tolist()
    assert codes == [["4019", 9], ["E850", 9], ["V1582", 9]]
    assert site.events("procedures")["code"].tolist() == ["30243Y0"]


def test_a_site_with_only_the_mandatory_dates_is_kept_out_of_hourly_studies(tmp_path):
    tables = {
        name: rows.drop(columns=[column for column in rows if column.endswith("_datetime")])
        for name, rows in omop().items()
        if name in ("person", "visit_occurrence", "measurement", "drug_exposure")
    }
    site = Result(write(tmp_path, tables))
    assert not site.stays["records_infusions"].any()
    assert (site.stays["discharged"] % 24 == 0).all()
    results = site.events("measurements")
    assert set(results["available"] - results["time"]) == {24}


@pytest.fixture(scope="module")
def as_hospitals_fill_it(tmp_path_factory):
    return Result(write(tmp_path_factory.mktemp("filled"), filled_omop()))


def test_critical_care_a_false_death_and_an_open_visit(as_hospitals_fill_it):
    assert as_hospitals_fill_it.stays.at[f"{BIG}-2", "setting"] == "icu"
    rows = as_hospitals_fill_it.admissions
    assert rows.loc[str(BIG), ["died", "death_time"]].tolist() == [False, pytest.approx(9624)]
    assert rows["died"].isna().tolist() == rows["still_admitted"].tolist() == [False, True]


def test_an_icus_concepts_at_the_times_that_were_meant(as_hospitals_fill_it):
    rows = as_hospitals_fill_it.events("measurements").set_index("concept")
    assert rows.loc[["heart_rate", "map_arterial"], "time"].tolist() == [11, 9.5]
    expected = {"heart_rate": 80, "map": 60, "map_arterial": 60, "creatinine": 2, "hematocrit": 30}
    expected |= {"po2_unknown_specimen": 38, "mch": 30.6, "mchc": 33.8}
    assert rows["value"].to_dict() == pytest.approx(expected, abs=0.05)


def test_routes_pushes_tablets_and_combinations(as_hospitals_fill_it):
    doses = as_hospitals_fill_it.events("treatments").set_index("treatment")["dose"]
    assert doses.fillna(0).to_dict() == {
        "intrathecal methotrexate": 12,
        "prednisone": 0,
        "glipizide": 0,
        "metformin": 0,
        "amoxicillin-clavulanate": 1,
    }


def test_a_code_is_its_source_concepts(as_hospitals_fill_it):
    assert as_hospitals_fill_it.events("diagnoses")["code"].tolist() == ["C8330", "I10"]


def test_nearly_all_of_a_real_icus_results_are_read(real_data):
    """Which concepts are ours is judged from their names, apart from the ids that are listed."""
    rows = pd.read_csv(real_data / "reference/amsterdam-omop-concepts.csv")
    rows = rows[rows["domain_id"] == "Measurement"]
    ours = (
        "heart rate|(?:invasive|aorta) .*blood pressure|blood pressure by|respiratory rate|"
        "breath rate spontaneous and|^oxygen saturation|oxygen/|inhaled oxygen conc|glasgow|"
        "body weight|urine output|(?:blood|bladder|esophageal|rectal|axillary|membrane|oral) temp|"
        "^(?:ph of|base excess|oxygen .partial|carbon dioxide .partial|bicarbonate|lactate|sodium|"
        "potassium|chloride|anion|calcium|magnesium|phosphate|urea|urate|creatinine|glucose|alanine|"
        "aspartate|alkaline|bilirubin|albumin|protein|amylase|lipase|c reactive|troponin|fibrinogen|"
        "hemoglobin|hematocrit|platelets|leukocytes|erythrocytes|inr|aptt|lymphocytes|monocytes|"
        "neutrophils|eosinophils|basophils).*(?:blood|plasma)|^mc[vh]|prothrombin"
    )
    rows = rows[rows["concept_name"].str.contains(ours, case=False)]
    is_read = rows["concept_id"].isin(measured_concepts(settings()))
    assert rows["rows"].sum() > 250_000_000
    assert rows["rows"][is_read].sum() > 0.999 * rows["rows"].sum()
