"""The report command."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from frontier.display import terminal
from frontier.display.invocation import sparing
from frontier.display.options import Confidence, Json, Preset, confidence_of
from frontier.display.running import NO
from frontier.game.options import Effort, GameFlags, NatureFlags
from frontier.learning.options import Jobs, Rounds, Seed
from frontier.population.options import Holdout, Source, Table, check_holdout


def report(
    source: Source,
    table: Table,
    game: GameFlags,
    effort: Effort,
    natures: NatureFlags,
    holdout: Holdout = None,
    confidence: Confidence = "0.95",
    rounds: Rounds = 10**6,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("frontier-report"),
    preset: Preset = "neurips",
    json: Json = False,
) -> int:
    """Solve, cross-check, run the learner, and write figures and tables. Default: COMPAS."""
    from frontier.frontiers.tables import brief_tables
    from frontier.reporting.findings import findings
    from frontier.reporting.report import check_destination, write_report
    from frontier.reporting.study import study

    check_destination(out, preset)
    nature = natures.several()
    check_holdout(holdout, nature)
    Q = source.distribution(table, default_example="compas", holdout=holdout)
    typed = shlex.join(["frontier", *map(_without_folders, sys.argv[1:])])
    options = game.arguments() | effort.arguments() | {"confidence": confidence_of(confidence)}
    result = study(Q, typed, nature=nature, rounds=rounds, seed=seed, jobs=jobs, **options)  # type: ignore[arg-type]
    out = sparing(out)
    write_report(result, out, preset)
    terminal.show(result, json=json, tables=brief_tables(result), after=findings(result))
    terminal.tell("Wrote", str(out / "report.html") + ", with its figures and tables beside it.")
    return 0 if result.agrees else NO


def _without_folders(word: str) -> str:
    """A report is shared, and should not show where its author keeps her files."""
    option, equals, value = word.rpartition("=") if word.startswith("--") else ("", "", word)
    return option + equals + Path(value).name if Path(value).is_absolute() else word
