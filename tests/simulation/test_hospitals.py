import numpy as np
import pandas as pd
import pytest
from tests.simulation.records import simulation_settings

from equipoise.simulation import hospitals
from equipoise.simulation.hospitals import simulate_hospitals, write_hospitals
from equipoise.simulation.tables import PlainTables
from equipoise.sources.dictionary import concept
from equipoise.sources.sites import SIMULATED_MARKER

SMALL = {"scale": 0.02, "lymphoma": {"patients": 12}}


@pytest.fixture(scope="module")
def tables(simulation):
    return PlainTables.concat(simulation.sites.values())


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.glob("*/*")}


def test_the_same_seed_gives_the_same_files(tmp_path):
    settings = simulation_settings(**SMALL)
    for name, seed in (("first", 1), ("again", 2), ("again", 1), ("other", 2)):
        write_hospitals(tmp_path / name, settings, seed)
    assert contents(tmp_path / "first") == contents(tmp_path / "again")
    assert contents(tmp_path / "first") != contents(tmp_path / "other")
    marked = {file.parent.name for file in tmp_path.glob(f"first/*/{SIMULATED_MARKER}")}
    assert marked == {"simulated_ward", "simulated_icu_a", "simulated_icu_b"}


def test_files_written_in_parts_hold_the_rows_that_the_truths_describe(tmp_path, monkeypatch):
    monkeypatch.setattr(hospitals, "_PART_SIZE", 15)
    settings = simulation_settings(**SMALL)
    write_hospitals(tmp_path, settings, 1)
    for name, site in simulate_hospitals(settings, 1).sites.items():
        assert site.stays["stay_id"].is_unique
        written = pd.read_parquet(tmp_path / name / "measurements.parquet")
        pd.testing.assert_frame_equal(written, site.measurements)
        for table in ("stays", "treatments", "diagnoses"):
            written = pd.read_csv(tmp_path / name / f"{table}.csv", dtype={"code": str})
            pd.testing.assert_frame_equal(written, getattr(site, table), check_dtype=False)


@pytest.mark.parametrize("seed", range(3))
def test_the_smallest_hospitals_work(tmp_path, seed):
    sizes = {"ward": 1, "icu_a": 1, "icu_b": 0}
    settings = simulation_settings(stays=sizes, lymphoma={"patients": 1})
    write_hospitals(tmp_path, settings, seed)
    simulation = simulate_hospitals(settings, seed)
    assert {folder.name for folder in tmp_path.iterdir()} == set(simulation.sites)
    assert simulation.decision_truth(rollouts=2)["stay_id"].nunique() == 2


def test_a_patients_stays_follow_each_other_and_death_is_the_last(tables):
    stays = tables.stays.sort_values(["patient_id", "admitted"])
    by_patient = stays.groupby("patient_id")
    next_admitted = by_patient["admitted"].shift(-1)
    assert next_admitted[stays["setting"] == "icu"].notna().sum() > 100
    assert not (next_admitted <= stays["discharged"]).any()
    assert next_admitted[stays["died"]].isna().all()
    assert (by_patient[["sex", "ethnicity"]].nunique() == 1).all(axis=None)
    assert 0.04 < stays.loc[stays["setting"] == "icu", "died"].mean() < 0.15

    ordered = stays.dropna(subset="comfort_care")
    assert len(ordered) > 20
    assert ordered["comfort_care"].between(ordered["admitted"], ordered["discharged"]).all()


@pytest.mark.parametrize(
    ("table", "first", "last"),
    [("measurements", "time", "available"), ("treatments", "start", "end")],
)
def test_events_begin_within_their_stay(tables, table, first, last):
    rows = getattr(tables, table)[["stay_id", first, last]]
    rows = rows.merge(tables.stays[["stay_id", "admitted", "discharged"]], how="left")
    assert rows[first].between(rows["admitted"], rows["discharged"], inclusive="left").all()
    assert (rows[last] >= rows[first]).all()


def test_values_are_plausible_in_the_dictionarys_units(tables):
    summary = tables.measurements.groupby("concept")["value"].agg(["min", "median", "max"])
    known = [name for name in summary.index if concept(name).range]
    assert 40 < len(known) < len(summary)
    for name in known:
        low, high = concept(name).range
        assert low <= summary.loc[name, "min"] <= summary.loc[name, "max"] <= high, name
    for name in ("heart_rate", "map", "sbp", "dbp", "sodium", "ph", "potassium"):
        assert summary.loc[name, "median"] == pytest.approx(concept(name).normal, rel=0.15), name


def test_pressures_fit_together(simulation):
    rows = simulation.sites["simulated_icu_b"].measurements
    rows = rows[rows["concept"].isin(["sbp", "dbp", "map", "map_arterial"])]
    wide = rows.pivot(index=["stay_id", "time"], columns="concept", values="value")
    np.testing.assert_allclose((wide["sbp"] + 2 * wide["dbp"]) / 3, wide["map"], atol=0.7)
    assert 0.1 < (wide["map_arterial"] == wide["map"]).mean() < 0.5
