"""The simulated hospitals, as plain tables."""

from pathlib import Path

from equipoise.simulation.settings import SimulationSettings


def write_hospitals(folder: Path, settings: SimulationSettings, seed: int) -> None:
    """Write one subfolder of plain tables for each hospital."""
    raise NotImplementedError
