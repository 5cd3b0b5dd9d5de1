"""The program, to which each command adds itself."""

from typing import Annotated

import typer
from typer import Option

from frontier.cli.running import Command, as_command
from frontier.version import __version__

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def command(function: Command) -> Command:
    app.command()(as_command(function))
    return function


def _print_version(asked: bool) -> None:
    if asked:
        print(f"frontier {__version__}")
        raise typer.Exit


@app.callback()
def frontier(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Which trade-offs between fairness criteria can be guaranteed in online learning.

    Start with: frontier report
    """
