"""The whole pipeline, on simulated and on real records."""

from types import SimpleNamespace

import pandas as pd
import pytest
from benchmarks.in_memory import read_back
from sklearn.metrics import adjusted_rand_score
from tests.regimens.study import TABLES, exhibit, run_study, sections

from equipoise.parameters import load_parameters
from equipoise.report.storage import save_section
from equipoise.simulation.lymphoma import simulate_lymphoma
from equipoise.sources.harmonise import harmonise
from equipoise.sources.sites import find_sites

QUICK = {
    "clustering": {"bootstraps": 10, "max_level": 14, "sample": 200},
    "levels": {"compared": [12]},
}


@pytest.fixture(scope="module")
def simulated():
    return simulate_lymphoma(load_parameters().simulation.lymphoma, seed=7)


@pytest.fixture(scope="module")
def records(simulated, tmp_path_factory):
    canonical = read_back({"ward": simulated.tables}, tmp_path_factory.mktemp("ward"))
    tables = {name: getattr(canonical, name) for name in TABLES}
    sites = (canonical.admissions["patient"] % 2).map({0: "north", 1: "south"})
    return SimpleNamespace(**tables | {"admissions": canonical.admissions.assign(site=sites)})


@pytest.fixture(scope="module")
def study(records):
    return run_study(records, QUICK)


def test_the_simulators_regimens_come_back_under_their_names(study, simulated):
    groups = study["treatment_groups"]
    assert not groups.duplicated(["site", "stay_id", "level"]).any()
    found = groups[groups["chosen"]].merge(
        simulated.regimens, left_on="stay_id", right_on="admission_id"
    )
    assert len(found) == 605
    assert adjusted_rand_score(found["regimen"], found["group"]) >= 0.9
    assert (found["label"] == found["regimen"]).mean() >= 0.9


def test_the_simulators_factors_and_risks_are_found(study):
    factors = exhibit(study, "factors").query("headline").set_index(["label", "variable"])
    assert factors.loc[("R-ICE", "ldh"), "significant"]
    assert factors.loc[("R-EPOCH", "age"), "high"] < 1
    verdicts = exhibit(study, "prognosis").query("chosen").set_index("label")["verdict"]
    assert verdicts[["R-CHOP", "R-ICE"]].tolist() == ["better", "worse"]


def test_the_tables_have_the_promised_columns(study):
    levels, factors = exhibit(study, "levels"), exhibit(study, "factors")
    assert levels["level"].is_unique
    assert levels["chosen"].sum() == 1
    measures = ["match", "uncertainty", "insights", "mcfadden", "cox_snell", "nagelkerke", "better"]
    assert levels.loc[levels["chosen"], measures].notna().all(axis=None)
    assert set(factors["pool"]) == {"A", "B", "C"}
    assert factors[["odds_ratio", "low", "high", "q", "significant"]].notna().all(axis=None)
    assert factors["p_published"].notna().any()
    assert len(exhibit(study, "methods")) == 6


def test_saved_sections_hold_no_id_and_no_small_count(study, tmp_path, recwarn):
    for name, section in sections(study).items():
        save_section(section, tmp_path / f"{name}.json")
    assert len(list(tmp_path.glob("*.png"))) == 13
    assert not recwarn.list
    for file in (*tmp_path.glob("*.json"), *tmp_path.glob("*.svg"), *tmp_path.glob("*.csv")):
        assert "dlbcl-" not in file.read_text()
        if file.suffix == ".csv" and file.stem != "flow":
            counts = pd.read_csv(file).filter(regex="patients$|events$")
            assert not counts.isin([1, 2, 3, 4]).any(axis=None), file.name


@pytest.mark.parametrize("admissions", [45, 90])
def test_a_small_cohort_reports_what_it_can(records, admissions):
    few = SimpleNamespace(**vars(records) | {"admissions": records.admissions.head(admissions)})
    study = run_study(few, QUICK | {"levels": {"compared": []}})
    assert {"regimen_groups_section", "regimen_prognosis_section"} <= set(study)
    for section in sections(study).values():
        for item in section.exhibits:
            if item.view and len(item.table):
                assert len(item.view(item.shareable(5)).columns)


def test_antibiotic_regimens_of_the_mimic_iv_demo(real_data):
    settings = load_parameters().data_engineering
    records = harmonise(find_sites(real_data / "native" / "mimic-iv", settings), settings)
    assert "has 0 admissions" in run_study(records)["declined"][0]
    study = run_study(records, QUICK, "icu_antibiotics", until=["treatment_groups"])
    assert "cefazolin" in set(study["treatment_groups"].query("chosen")["label"])


def test_the_same_records_at_two_sites_are_no_more_patients(simulated, tmp_path):
    twice = read_back({"one": simulated.tables, "copy": simulated.tables}, tmp_path)
    study = run_study(twice, QUICK | {"levels": {"compared": []}})
    assert len(study["treatment_groups"].query("chosen")) == 2 * 605
    assert len(set(study["variable_pools"].patients)) == 221
    assert (
        study["regimen_prognosis"].query("decides").groupby("level")["patients"].sum().max() == 221
    )
