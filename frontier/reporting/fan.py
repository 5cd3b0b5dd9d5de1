"""The frontiers that a report adds between the unaware and the aware one."""

from dataclasses import replace

from frontier.display.formats import spread
from frontier.frontiers import phrases
from frontier.frontiers.result import Comparison
from frontier.frontiers.solving import solve_games, with_bands
from frontier.game.game import Game
from frontier.game.nature import AWARE, Nature
from frontier.population.distribution import Distribution
from frontier.solver.bracketing import Goal
from frontier.solver.deadline import Deadline

SHARES = (0.25, 0.5, 0.75)
LEVELS, FEW_LEVELS = 11, 5  # few with more than two groups, where each level takes a search
MOST_TELLING = 0.9  # small cells push a table's awareness towards 1, where it says nothing


def own_awareness(Q: Distribution) -> Nature | None:
    share = Q.awareness
    return Nature(awareness=share) if share is not None and 0 < share <= MOST_TELLING else None


def fan_of(
    games: list[Game], solved: Comparison, confidence: float | None, deadline: Deadline
) -> Comparison | None:
    """It is None unless both ends were solved. Only the table's own awareness gets a band."""
    if not {"aware", "unaware"} <= set(solved) or games[0].groups < 2:
        return None
    Q, first = solved.distribution, solved.frontiers[0]
    rules = next(game.rules for game in games if game.rules.nature == AWARE)
    own = own_awareness(Q)
    wanted = [*filter(None, [own]), *(Nature(awareness=share) for share in SHARES)]
    added = [
        Game(Q, replace(rules, nature=one)) for one in dict.fromkeys(wanted) if one not in solved
    ]
    if not added:
        return None
    order = phrases.ordered_levels(first)
    order = list(spread(order, LEVELS if len(Q.groups) == 2 else FEW_LEVELS))
    levels = [getattr(first.points[at], first.held_fixed) for at in order]
    curves = solve_games(added, first.held_fixed, levels, Goal(tighten=False), deadline)
    if added[0].rules.nature == own:
        curves[:1] = with_bands(curves[:1], added[:1], confidence, deadline)
    return Comparison(tuple(curves))
