import pytest
from benchmarks.in_memory import read_back
from tests.onset.study import canonical_inputs, run_study

from equipoise.parameters import load_parameters
from equipoise.report.section import Section
from equipoise.report.storage import save_section
from equipoise.simulation.hospitals import simulate_hospitals


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """The study on half-size simulated hospitals, with its `raw` and `saved` folders."""
    raw, stored, saved = (tmp_path_factory.mktemp(name) for name in ("raw", "stored", "saved"))
    sizes = load_parameters({"simulation": {"scale": 0.5, "lymphoma": {"patients": 0}}}).simulation
    read = read_back(simulate_hospitals(sizes, seed=1).sites, raw)
    study = run_study(canonical_inputs(read, stored, simulated=True), horizons=[4, 8])
    for name, section in study.items():
        if isinstance(section, Section):
            save_section(section, saved / f"{name}.json")
    return study | {"raw": raw, "saved": saved}
