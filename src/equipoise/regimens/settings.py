"""Parameters under `treatment_variation`."""

from equipoise.model import Settings


class RegimenSettings(Settings):
    """See `conf/base/parameters_treatment_variation.yml`."""
