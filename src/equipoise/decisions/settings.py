"""Parameters under `decision_regions`."""

from equipoise.decisions.sweep.settings import SweepSettings
from equipoise.model import Settings


class DecisionSettings(Settings):
    """See `conf/base/parameters_decision_regions.yml`."""

    sweep: SweepSettings
