"""Simulated tables as the studies get them, for tests and benchmarks."""

from collections.abc import Mapping
from pathlib import Path

from equipoise.parameters import load_parameters
from equipoise.simulation.tables import PlainTables, write_site
from equipoise.sources.harmonise import Canonical, harmonise
from equipoise.sources.sites import find_sites


def read_back(sites: Mapping[str, PlainTables], folder: Path) -> Canonical:
    """Write the sites into an empty folder, and read them like any others."""
    for name, tables in sites.items():
        write_site(folder / name, [tables])
    settings = load_parameters().data_engineering
    return harmonise(find_sites(folder, settings), settings)
