"""Where the files that come with Equipoise are."""

from pathlib import Path

PACKAGE = Path(__file__).parent

# The wheel carries these folders inside the package; a checkout has them at the top.
_ROOT = PACKAGE if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1]
SHIPPED_CONF = _ROOT / "conf"
SHIPPED_NOTEBOOKS = _ROOT / "notebooks"
SHIPPED_GITIGNORE = _ROOT / ".gitignore"
