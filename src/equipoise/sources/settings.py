"""Parameters under `data_engineering`."""

from equipoise.model import Settings


class SourceSettings(Settings):
    """See `conf/base/parameters_data_engineering.yml`."""
