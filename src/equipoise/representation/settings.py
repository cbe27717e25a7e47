"""Parameters under `representation`."""

from equipoise.model import Settings


class RepresentationSettings(Settings):
    """See `conf/base/parameters_representation.yml`."""
