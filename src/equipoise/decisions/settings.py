"""Parameters under `decision_regions`."""

from equipoise.model import Settings


class DecisionSettings(Settings):
    """See `conf/base/parameters_decision_regions.yml`."""
