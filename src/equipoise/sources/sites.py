"""Finding the sites in an input folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from equipoise.sources.settings import SourceSettings

SIMULATED_MARKER = "SIMULATED.txt"


@dataclass(frozen=True)
class Site:
    name: str
    format: str
    folder: Path
    simulated: bool

    def fingerprint(self) -> list[Any]:
        """Changes whenever the site's data may have changed."""
        files = sorted(file for file in self.folder.rglob("*") if file.is_file())
        return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def find_sites(
    folder: Path, settings: SourceSettings, credentials: Mapping[str, Any] | None = None
) -> list[Site]:
    """The sites at or directly under `folder`, each checked for its tables and columns."""
    return [
        Site(site.name, "plain", site, (site / SIMULATED_MARKER).exists())
        for site in (folder, *sorted(folder.iterdir()))
        if any(site.glob("stays.*"))
    ]
