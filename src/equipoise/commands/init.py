"""`equipoise init`: a study folder for the installed package."""

import shutil
from pathlib import Path

import click

from equipoise.errors import InputError
from equipoise.shipped import PACKAGE, SHIPPED_CONF, SHIPPED_GITIGNORE, SHIPPED_NOTEBOOKS

_TEMPLATES = PACKAGE / "commands" / "study_folder"
# Defaults, environments and the catalog stay in the package, so that mended ones reach the study.
_FILES = {
    "README.md": _TEMPLATES / "README.md",
    "pyproject.toml": _TEMPLATES / "pyproject.toml.in",
    ".gitignore": SHIPPED_GITIGNORE,
    ".telemetry": _TEMPLATES / "telemetry",
    "conf/base/parameters.yml": _TEMPLATES / "parameters.yml",
    "conf/.own-settings": SHIPPED_CONF / ".own-settings",
    "conf/logging.yml": SHIPPED_CONF / "logging.yml",  # Kedro reads it before it imports Equipoise
}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a study folder in which `kedro` and `mlflow` work."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Choose a new folder.")
    for name in ("conf/base", "conf/local", "data/01_raw"):
        (folder / name).mkdir(parents=True)
    for name, source in _FILES.items():
        shutil.copyfile(source, folder / name)
    shutil.copytree(SHIPPED_NOTEBOOKS, folder / "notebooks")
    click.echo(f"Made {folder}. Put your sites in its data/01_raw, and type `kedro run` there.")
