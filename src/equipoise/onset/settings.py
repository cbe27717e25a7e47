"""Parameters under `onset_generalization`."""

from equipoise.model import Settings


class OnsetSettings(Settings):
    """See `conf/base/parameters_onset_generalization.yml`."""
