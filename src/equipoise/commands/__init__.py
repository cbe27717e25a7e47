"""The `equipoise` command. Each subcommand imports what it needs only when it runs."""

from typing import Any

import click

from equipoise import __version__
from equipoise.commands.check import check
from equipoise.commands.defaults import defaults
from equipoise.commands.demo import demo
from equipoise.commands.init import init
from equipoise.commands.ui import ui
from equipoise.commands.validate import validate
from equipoise.errors import InputError, TooFewDataError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, TooFewDataError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(__version__)
def main() -> None:
    """Study clinical practice on hospital records. The studies run with `kedro run`."""


main.add_command(init)
main.add_command(defaults)
main.add_command(check)
main.add_command(demo)
main.add_command(ui)
main.add_command(validate)
