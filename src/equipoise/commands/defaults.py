"""`equipoise defaults`."""

import click

from equipoise.shipped import SHIPPED_CONF

_READY_MADE = sorted({file.parent.name for file in SHIPPED_CONF.glob("*/parameters*")} - {"local"})


@click.command()
@click.option("--env", "-e", default="base", type=click.Choice(_READY_MADE))
def defaults(env: str) -> None:
    """Print every parameter with its default and meaning, or what an environment changes."""
    for file in sorted((SHIPPED_CONF / env).glob("parameters*.yml")):
        click.echo(f"# conf/{env}/{file.name}\n{file.read_text(encoding='utf-8')}")
