"""The program. Each command imports its subject only when it runs, so that --help is quick."""

from pkgutil import resolve_name
from typing import Annotated

import typer
from typer import Option

from frontier.base.version import __version__
from frontier.display.running import as_command

COMMANDS = (
    "frontier.reporting.command:report",
    "frontier.frontiers.command:solve",
    "frontier.frontiers.command:check",
    "frontier.saved.command:verify",
    "frontier.frontiers.command:export",
    "frontier.sweeps.command:sweep",
    "frontier.learning.command:simulate",
    "frontier.learning.command:replay",
    "frontier.corrector.command:correct",
    "frontier.auditing.command:audit",
    "frontier.saved.command:plot",
)

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in COMMANDS:
    app.command()(as_command(resolve_name(command)))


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
