import numpy as np
import pytest
from benchmarks.in_memory import read_back
from tests.simulation import records

from equipoise.features.episodes import treatment_records
from equipoise.features.timeline import histories
from equipoise.simulation.hospitals import simulate_hospitals

SITE = "simulated_icu_a"


@pytest.fixture(scope="module")
def small():
    sizes = {"ward": 0, "icu_a": 120, "icu_b": 0}
    return simulate_hospitals(records.simulation_settings(stays=sizes), seed=2)


@pytest.fixture(scope="module")
def canonical(small, tmp_path_factory):
    return read_back({SITE: small.sites[SITE]}, tmp_path_factory.mktemp("sites"))


def test_every_stay_and_treatment_is_read(small, canonical):
    tables = small.sites[SITE]
    assert set(canonical.stays["stay_id"]) == set(tables.stays["stay_id"])
    assert canonical.stays["comfort_care"].count() == tables.stays["comfort_care"].count() > 0
    assert canonical.treatments.count().execute() == len(tables.treatments)
    read = treatment_records(canonical.treatments, canonical.stays, "vasopressor").records
    assert sorted(read["norepinephrine_rate"]) == sorted(records.infusions(tables)["dose"])


def test_a_study_sees_the_pressures_that_the_clinicians_saw(small, canonical):
    hours = small.decision_truth(rollouts=1).merge(canonical.stays[["stay_id", "stay"]])
    pressure = dict(histories(canonical.measurements, canonical.stays, ["map"]))["map"]
    seen = pressure.hourly_mean(hours["stay"].to_numpy(), hours["hour"].to_numpy(float))
    np.testing.assert_allclose(seen, hours["charted_map"])
    assert len(pressure) == len(records.history(small.sites[SITE], "map"))
