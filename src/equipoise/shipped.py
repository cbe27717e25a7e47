"""Where the files that come with Equipoise are."""

from pathlib import Path

PACKAGE = Path(__file__).parent

# The wheel carries conf/ inside the package; a checkout has it at the top.
SHIPPED_CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
