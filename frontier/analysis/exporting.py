"""export: the response LP at Nature's worst strategy, as a file for any solver."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from frontier.analysis.points import Point
from frontier.analysis.solving import effort, solve_games
from frontier.data.distribution import Distribution
from frontier.errors import InputError
from frontier.game.criteria import GROUP_CALIBRATION, PARITY
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.options import documented, game_options
from frontier.game.rules import Actions, Also, CriterionLike, Reward, Rules
from frontier.solver import paper_lp
from frontier.storage.files import PathLike, replacing


@documented
def export(
    Q: Distribution,
    *,
    out: PathLike,
    tau: float | None = None,
    delta: float | None = None,
    gap: float | None = None,
    time_limit: float | None = None,
    nature: str = "aware",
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
    built = Game(Q, Rules.checked(nature=nature, **game_options(locals())))
    paper_lp.check_size(built)
    tau, delta = one_level(built.rules, tau, delta)
    held_fixed, level = ("delta", delta) if tau is None else ("tau", tau)
    (point,) = solve_games([built], held_fixed, [level], *effort(gap, time_limit))[0].points
    problem = paper_lp.response_lp(built, point.strategy, built.rules.levels(point.delta))
    with replacing(out) as draft:
        (problem.writeLP if suffix == ".lp" else problem.writeMPS)(str(draft))
    return point
