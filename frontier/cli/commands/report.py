"""The report command."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from frontier.cli import options as o
from frontier.cli import terminal
from frontier.cli.app import command
from frontier.cli.running import NO


@command
def report(
    source: o.Source,
    table: o.Table,
    game: o.GameOptions,
    effort: o.Effort,
    nature: o.Natures = None,
    holdout: o.Holdout = None,
    rounds: o.Rounds = 10**6,
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("frontier-report"),
    preset: o.Preset = "neurips",
    json: o.Json = False,
) -> int:
    """Solve, cross-check, run the learner, and write figures and tables. Default: COMPAS."""
    from frontier.analysis.study import study
    from frontier.output.findings import findings
    from frontier.output.report import check_destination, write_report

    check_destination(out, preset)
    o.check_holdout(holdout, nature)
    Q = source.distribution(table, default_example="compas", holdout=holdout)
    typed = shlex.join(["frontier", *map(_without_folders, sys.argv[1:])])
    options = game.arguments() | effort.arguments()
    result = study(Q, typed, nature=nature, rounds=rounds, seed=seed, jobs=jobs, **options)  # type: ignore[arg-type]
    write_report(result, out, preset)
    terminal.show(result, json=json, brief=True, after=findings(result))
    terminal.tell("Wrote", str(out / "report.html") + ", with its figures and tables beside it.")
    return 0 if result.agrees else NO


def _without_folders(word: str) -> str:
    """A report is shared, and should not show where its author keeps her files."""
    option, equals, value = word.rpartition("=") if word.startswith("--") else ("", "", word)
    return option + equals + Path(value).name if Path(value).is_absolute() else word
