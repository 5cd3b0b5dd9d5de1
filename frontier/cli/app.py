"""The program. Each command imports its subject only when it runs, so that --help is quick."""

from typing import Annotated

import typer
from typer import Option

from frontier.auditing.command import audit
from frontier.base.version import __version__
from frontier.corrector.command import correct
from frontier.display.running import as_command
from frontier.frontiers.command import check, export, solve
from frontier.learning.command import replay, simulate
from frontier.reporting.command import report
from frontier.saved.command import plot, verify
from frontier.sweeps.command import sweep

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    report,
    solve,
    check,
    verify,
    export,
    sweep,
    simulate,
    replay,
    correct,
    audit,
    plot,
):
    app.command()(as_command(command))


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
