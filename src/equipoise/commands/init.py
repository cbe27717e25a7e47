"""`equipoise init`: a study folder for the installed package."""

import shutil
from pathlib import Path

import click

from equipoise.errors import InputError
from equipoise.shipped import PACKAGE, SHIPPED_CONF, SHIPPED_NOTEBOOKS

_HIDDEN_FILES = ("gitignore", "telemetry")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a study folder in which `kedro` and `mlflow` work."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Choose a new folder.")
    # The catalog belongs to the code, and is always read from the installed package.
    shutil.copytree(
        SHIPPED_CONF, folder / "conf", ignore=shutil.ignore_patterns("catalog*", "local")
    )
    shutil.copytree(SHIPPED_NOTEBOOKS, folder / "notebooks")
    for template in (PACKAGE / "commands" / "study_folder").iterdir():
        name = f".{template.name}" if template.name in _HIDDEN_FILES else template.name
        shutil.copyfile(template, folder / name.removesuffix(".in"))
    for empty in ("conf/local", "data/01_raw"):
        (folder / empty).mkdir(parents=True)
    click.echo(f"Made {folder}. Put your sites in its data/01_raw, and type `kedro run` there.")
