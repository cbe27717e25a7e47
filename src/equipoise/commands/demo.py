"""`equipoise demo`."""

import shlex
from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--server",
    default="https://physionet.org/files",
    show_default=True,
    help="PhysioNet, or a mirror with the same folders.",
)
def demo(folder: Path, server: str) -> None:
    """Download the open MIMIC-III, MIMIC-IV and eICU demos and verify their checksums."""
    from equipoise.sources.demos import DEMOS, download_demo

    for release in DEMOS:
        click.echo(f"{release.title} (Open Database License; cite doi:{release.doi})")
        files = download_demo(release, folder, server)
        click.echo(f"    {files} verified files in {folder / release.site}")
    click.echo(f"Next: kedro run --params {shlex.quote(f'input_dir={folder.resolve()}')}")
