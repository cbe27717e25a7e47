import pytest
from tests.simulation.records import simulation_settings

from equipoise.simulation.hospitals import simulate_hospitals


@pytest.fixture(scope="package")
def simulation():
    return simulate_hospitals(simulation_settings(), seed=11)
