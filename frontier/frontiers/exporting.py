"""export: the response LP at Nature's worst strategy, as a file for any solver."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from frontier.base.errors import InputError, option
from frontier.base.paths import PathLike
from frontier.base.writing import replacing
from frontier.display.invocation import command_inputs
from frontier.frontiers.points import Point
from frontier.frontiers.solving import effort, solve_games
from frontier.game.criteria import GROUP_CALIBRATION, PARITY
from frontier.game.docstrings import documented
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.nature import NatureLike
from frontier.game.rules import CONTINUOUS, Actions, Also, CriterionLike, Reward, Rules
from frontier.population.distribution import Distribution
from frontier.solver import paper_lp


@documented
def export(
    Q: Distribution,
    *,
    out: PathLike,
    tau: float | None = None,
    delta: float | None = None,
    gap: float | None = None,
    time_limit: float | None = None,
    nature: NatureLike = "aware",
    actions: Actions = 101,
    minimize: CriterionLike = GROUP_CALIBRATION,
    subject_to: CriterionLike | None = PARITY,
    also: Also = None,
    radius: float | None = None,
    reward: Reward | None = None,
    outcomes: Iterable[Any] | None = None,
) -> Point:
    """Write the response LP at Nature's worst strategy. The returned interval holds its value.

    Parameters
    ----------
    Q : Distribution
    out : path
        A file whose name ends in `.lp` or `.mps`.
    {level}
    {effort}
    {nature}
    {game}
    """
    suffix = Path(out).suffix.lower()
    if suffix not in (".lp", ".mps"):
        raise InputError(f"Cannot tell the format of {out}. End its name with .lp or .mps.")
    rules = Rules.checked(
        nature=nature,
        actions=actions,
        minimize=minimize,
        subject_to=subject_to,
        also=also,
        radius=radius,
        reward=reward,
        outcomes=outcomes,
    )
    if rules.is_continuous:
        raise InputError(
            "An LP has a variable for each action, so export cannot have "
            f"{option('actions', CONTINUOUS)}. Use a grid, such as {option('actions', 101)}."
        )
    built = Game(Q, rules)
    paper_lp.check_size(built)
    tau, delta = one_level(built.rules, tau, delta)
    held_fixed, level = ("delta", delta) if tau is None else ("tau", tau)
    (point,) = solve_games([built], held_fixed, [level], *effort(gap, time_limit))[0].points
    problem = paper_lp.response_lp(built, point.strategy, built.rules.levels(point.delta))
    with replacing(out, sources=command_inputs()) as draft:
        (problem.writeLP if suffix == ".lp" else problem.writeMPS)(str(draft))
    return point
