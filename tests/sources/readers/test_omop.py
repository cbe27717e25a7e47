import pytest
from tests.sources.common_model_sites import BIG, day, omop
from tests.sources.native_sites import Result, at, write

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
