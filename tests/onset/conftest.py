import pytest
from benchmarks.in_memory import canonical_inputs, read_back, sections
from tests.onset.study import run_study

from equipoise.parameters import load_parameters
from equipoise.report.storage import save_section
from equipoise.simulation.hospitals import simulate_hospitals


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """The study on half-size simulated hospitals, with its `raw` and `saved` folders."""
    raw, saved = (tmp_path_factory.mktemp(name) for name in ("raw", "saved"))
    sizes = load_parameters({"simulation": {"scale": 0.5, "lymphoma": {"patients": 0}}}).simulation
    read = read_back(simulate_hospitals(sizes, seed=1).sites, raw)
    study = run_study(canonical_inputs(read), horizons=[4, 8])
    for name, section in sections(study).items():
        save_section(section, saved / f"{name}.json")
    return study | {"raw": raw, "saved": saved}
