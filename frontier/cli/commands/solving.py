"""The commands on frontiers: solve, check, verify and export."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import frontier as fr
from frontier.cli import options as o
from frontier.cli import terminal
from frontier.cli.app import command
from frontier.cli.running import NO, UNDECIDED


@command
def solve(
    source: o.Source,
    table: o.Table,
    game: o.GameOptions,
    effort: o.Effort,
    nature: o.Natures = None,
    holdout: o.Holdout = None,
    explain: Annotated[
        bool, Option("--explain", help="Say what Nature does and how the Player answers.")
    ] = False,
    table_format: o.Format = None,
    out: o.Save = None,
    json: o.Json = False,
) -> int:
    """Compute the frontiers, side by side."""
    terminal.check_format(table_format, json)
    o.check_holdout(holdout, nature)
    Q = source.distribution(table, holdout=holdout)
    result = fr.compare(Q, nature=nature, **game.arguments(), **effort.arguments())
    accounts = [point.explain() for curve in result.values() for point in curve.points if explain]
    terminal.show(result, json=json, table_format=table_format, out=out, after=accounts)
    if any(check.verdict == "disagrees" for check in fr.cross_check(result)):
        terminal.tell("Error", "The LPs disagree with the closed forms. Do not use these numbers.")
        return NO
    return 0


@command
def check(
    source: o.Source,
    table: o.Table,
    game: o.GameOptions,
    effort: o.Effort,
    epsilon: Annotated[float, Option(metavar="E", help="The objective's level.")],
    nature: o.OneNature = "aware",
    out: o.Save = None,
    json: o.Json = False,
) -> int:
    """Is this target approachable? Exits 0 for yes, 1 for no and 3 for undecided."""
    Q = source.distribution(table)
    result = fr.check(Q, nature=nature, epsilon=epsilon, **game.arguments(), **effort.arguments())
    with terminal.saving(result, out):
        terminal.say(result if json else repr(result))
    return {"yes": 0, "no": NO, "undecided": UNDECIDED}[result.verdict]


@command
def verify(
    file: Annotated[
        Path, Argument(metavar="FILE", help="JSON from solve, report, check or evaluate.")
    ],
    json: o.Json = False,
) -> int:
    """Recheck the evidence in a saved result. Exits 1 if any claim is unsound."""
    from frontier.storage.codec import encode
    from frontier.storage.files import new_document

    result = fr.verify(file)
    terminal.say(new_document("verify", encode(result)) if json else str(result))
    return 0 if result.sound else NO


@command
def export(
    source: o.Source,
    table: o.Table,
    game: o.GameOptions,
    effort: o.Effort,
    out: Annotated[Path, Option(metavar="FILE", help="A .lp or .mps file.")],
    nature: o.OneNature = "aware",
    json: o.Json = False,
) -> None:
    """Write the response LP at Nature's worst strategy, at one --tau or --delta."""
    from frontier.storage.codec import finite_or_null

    Q = source.distribution(table)
    point = fr.export(Q, out=out, nature=nature, **game.arguments(), **effort.arguments())
    bounds = {"lower": finite_or_null(point.lower), "upper": finite_or_null(point.upper)}
    if not json:
        terminal.say(point.explain().partition("\n")[0])
    terminal.wrote("export", out, json=json, delta=point.delta, **bounds)
