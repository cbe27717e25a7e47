# ruff: noqa: E501

from datetime import datetime

import pandas as pd
import pytest
from tests.sources.common_model_sites import BIG, day, omop
from tests.sources.native_sites import Result, at, settings, table, write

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
    tables, own = omop(), {"person_id": 1, "visit_occurrence_id": BIG}
    tables["visit_detail"]["visit_detail_concept_id"] = [9201, 581379, 581379]
    tables["visit_occurrence"]["visit_type_concept_id"] = [32817, 32817, 32220, 32817]
    # Person 1 is seen in a clinic long after the first of these.
    visits = tables["visit_occurrence"]
    visits.loc[1, ["visit_start_datetime", "visit_start_date"]] = at(9000), at(9000).date()
    tables["death"] = table("person_id death_date", [(1, at(30).date()), (1, at(9600).date())])
    tables["measurement"] = table(
        "measurement_concept_id value_as_number unit_concept_id measurement_datetime measurement_time",
        [
            (21490872, 80.0, 8541, datetime(1900, 1, 1, 11)),
            (21490852, 60.0, 8876, None, "9:30:00"),
            (3020564, 176.8, None, at(12)),
            (42869588, 0.3, None, at(12)),
            (3027315, 38.0, 8876, at(12)),
            (40762531, 1900.0, 710189, at(12)),
            (40762530, 21.0, 8753, at(12)),
        ],
        measurement_date=at(0).date(),
        **own,
    )
    products = [
        (1, "methotrexate 25 MG/ML Injectable Solution", 12, "mg", 4217202, []),
        (2, "phenylephrine 0.1 MG/ML Prefilled Syringe", None, None, None, []),
        (3, "prednisone 50 MG Oral Tablet", 2, "mg", None, []),
        (4, "glipizide 5 MG / metformin 500 MG Oral Tablet", 1, "TAB", None, [11, 12]),
        (5, "amoxicillin 875 MG / clavulanate 125 MG Oral Tablet", 1, "TAB", None, [13, 14]),
    ]
    tables["drug_exposure"] = table(
        "drug_concept_id quantity dose_unit_source_value route_concept_id",
        [(key, *rest) for key, _, *rest, _ in products],
        drug_type_concept_id=32818,
        drug_exposure_start_datetime=at(12),
        drug_exposure_start_date=at(12).date(),
        **own,
    )
    parts = enumerate(["glipizide", "metformin", "amoxicillin", "clavulanate"], 11)
    tables["concept"] = table(
        "concept_id concept_name vocabulary_id concept_class_id concept_code",
        [
            *(product[:2] for product in products),
            *((*part, "RxNorm", "Ingredient") for part in parts),
            (21, "Lymphoma", "ICD10CM", None, "C83.30"),
        ],
    )
    tables["concept_ancestor"] = table(
        "ancestor_concept_id descendant_concept_id",
        [(part, product[0]) for product in products for part in product[-1]],
    )
    tables["condition_occurrence"] = table(
        "condition_source_value condition_source_concept_id",
        [("551", 21), ("ICD10CM:I10", 0)],
        condition_start_date=at(1).date(),
        **own,
    )
    return Result(write(tmp_path_factory.mktemp("filled"), tables))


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
