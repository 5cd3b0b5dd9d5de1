"""The commands on frontiers: solve, check and export."""

from pathlib import Path
from typing import Annotated

from typer import Option

from frontier.display import terminal
from frontier.display.options import Confidence, Format, Json, Save, confidence_of
from frontier.display.running import NO, UNDECIDED
from frontier.game.options import Effort, GameFlags, NatureFlags
from frontier.population.options import Holdout, Source, Table, check_holdout


def solve(
    source: Source,
    table: Table,
    game: GameFlags,
    effort: Effort,
    natures: NatureFlags,
    holdout: Holdout = None,
    confidence: Confidence = "0.95",
    explain: Annotated[
        bool, Option("--explain", help="Say what Nature does and how the Player answers.")
    ] = False,
    table_format: Format = None,
    out: Save = None,
    json: Json = False,
) -> int:
    """Compute the frontiers, side by side."""
    from frontier.frontiers.result import cross_check
    from frontier.frontiers.solving import compare

    terminal.check_format(table_format, json)
    nature = natures.several()
    check_holdout(holdout, nature)
    Q = source.distribution(table, holdout=holdout)
    result = compare(
        Q,
        nature=nature,
        confidence=confidence_of(confidence),
        **game.arguments(),
        **effort.arguments(),
    )
    accounts = [point.explain() for curve in result.values() for point in curve.points if explain]
    terminal.show(result, json=json, table_format=table_format, out=out, after=accounts)
    if any(check.verdict == "disagrees" for check in cross_check(result)):
        terminal.tell("Error", "The LPs disagree with the closed forms. Do not use these numbers.")
        return NO
    return 0


def check(
    source: Source,
    table: Table,
    game: GameFlags,
    effort: Effort,
    epsilon: Annotated[float, Option(metavar="E", help="The objective's level.")],
    natures: NatureFlags,
    out: Save = None,
    json: Json = False,
) -> int:
    """Is this target approachable? Exits 0 for yes, 1 for no and 3 for undecided."""
    from frontier.frontiers.checking import check

    Q = source.distribution(table)
    result = check(
        Q, nature=natures.one(), epsilon=epsilon, **game.arguments(), **effort.arguments()
    )
    with terminal.saving(result, out):
        terminal.say(result if json else repr(result))
    return {"yes": 0, "no": NO, "undecided": UNDECIDED}[result.verdict]


def export(
    source: Source,
    table: Table,
    game: GameFlags,
    effort: Effort,
    out: Annotated[Path, Option(metavar="FILE", help="A .lp or .mps file.")],
    natures: NatureFlags,
    json: Json = False,
) -> None:
    """Write the response LP at Nature's worst strategy, at one --tau or --delta."""
    from frontier.base.codec import finite_or_null
    from frontier.frontiers.exporting import export

    Q = source.distribution(table)
    point = export(Q, out=out, nature=natures.one(), **game.arguments(), **effort.arguments())
    bounds = {"lower": finite_or_null(point.lower), "upper": finite_or_null(point.upper)}
    if not json:
        terminal.say(point.explain().partition("\n")[0])
    terminal.wrote("export", out, json=json, delta=point.delta, **bounds)
