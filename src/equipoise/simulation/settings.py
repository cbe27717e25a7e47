"""Parameters under `simulation`."""

from equipoise.model import Settings


class SimulationSettings(Settings):
    """See `conf/base/parameters_simulation.yml`."""
