import ibis
import pandas as pd
import pytest
from tests.sources.native_sites import Result, eicu, settings, write

from equipoise.report.section import ReportContext
from equipoise.report.storage import load_section, save_section
from equipoise.sources.sections.concepts import describe_concepts
from equipoise.sources.sections.patients import describe_patients
from equipoise.sources.sections.sites import describe_sites


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return Result(write(tmp_path_factory.mktemp("sections") / "units", eicu())).tables


def saved(section, folder):
    save_section(section, folder / "section.json")
    return {file.stem: pd.read_csv(file) for file in folder.glob("*.csv")}


def sites_section(tables, min_count):
    inputs = [tables[name] for name in ("admissions", "stays")]
    inputs += [ibis.memtable(tables["treatments"]), tables["row_counts"], tables["site_notes"]]
    return describe_sites(*inputs, settings(), ReportContext(("units",), False, min_count))


def test_sites_and_hospitals_left_out(tables, tmp_path):
    section = sites_section(tables, min_count=1)
    files = saved(section, tmp_path)
    wanted = ["site", "format", "patients", "stays", "vasopressor_stays"]
    assert files["sites"][wanted].to_numpy().tolist() == [["units", "eicu", 3, 4, 1]]
    assert files["no_infusions"].iloc[0, 1:].tolist() == [2, 1, 4, 1]
    assert section.limits[0].startswith("1 of 2 hospitals at units record no infusions")
    infusions = files["dropped_rows"].query("table == 'infusiondrug'")
    assert infusions["rows"].sum() == len(eicu()["infusionDrug"])
    assert infusions["share"].sum() == pytest.approx(1)


def test_one_patients_values_are_not_shared(tables, tmp_path):
    assert saved(sites_section(tables, 2), tmp_path)["sites"]["vasopressor_stays"].isna().all()
    context = ReportContext(("units",), False, 2)
    section = describe_concepts(tables["concept_profile"], tables["admissions"], context)
    files = saved(section, tmp_path)
    assert files["concepts"][["count", "dropped", "median"]].isna().all(axis=None)
    assert files["coverage"]["coverage"].isna().all()


def test_concepts_have_their_units_counts_and_medians(tables):
    context = ReportContext(("units",), False, 1)
    section = describe_concepts(tables["concept_profile"], tables["admissions"], context)
    fio2 = section.exhibits[1].table.set_index("concept").loc["fio2"]
    assert fio2[["unit", "count", "dropped", "median"]].tolist() == ["fraction", 2, 1, 0.45]
    assert "33% of fio2 at units" in section.limits[0]


def test_a_site_without_measurements_has_empty_tables(tables, tmp_path):
    context = ReportContext(("units",), False, 5)
    section = describe_concepts(tables["concept_profile"][:0], tables["admissions"], context)
    assert saved(section, tmp_path)["concepts"].empty


def test_table_one_reveals_no_small_group_even_by_subtraction(tmp_path):
    stays = pd.DataFrame(
        {
            "site": "a",
            "stay": range(40),
            "patient": range(40),
            "admitted": 0.0,
            "discharged": 48.0,
            "age": range(40, 80),
            "sex": ["F"] * 38 + ["M"] * 2,
            "died": pd.array([True] * 10 + [False] * 30),
            "insurance": ["Public"] * 30 + ["Private"] * 8 + ["Rare"] * 2,
        }
    )
    section = describe_patients(stays, ReportContext(("a",), False, 5))
    save_section(section, tmp_path / "section.json")
    assert dict(load_section(tmp_path / "section.json").exhibits[0].table.rows) == {
        "Stays": "40",
        "Age, years": "60 [50, 69]",
        "Length of stay, days": "2.0 [2.0, 2.0]",
        "Female": "",
        "Died in hospital": "10 (25%)",
        "Insurance: public": "30 (75%)",
        "Insurance: other or not recorded": "10 (25%)",
    }
