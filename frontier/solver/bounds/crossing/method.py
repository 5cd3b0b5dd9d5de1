"""The crossing bound as methods of the solver: where they apply, and how long they work."""

import math

from frontier.game.criteria import (
    DISTRIBUTION_PARITY,
    GROUP_CALIBRATION,
    GROUP_CALIBRATIONS,
    PARITIES,
    WORST_CALIBRATION,
)
from frontier.solver.bounds.crossing import natures
from frontier.solver.bounds.crossing.cases import constant_cost, error_weights
from frontier.solver.bounds.crossing.certificate import Crossing, MedianCrossing
from frontier.solver.bounds.crossing.search import CrossingSearch
from frontier.solver.bounds.promises import NO_GAP, guarantee
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Line

MOST_GROUPS = 10
LEAST_AWARENESS = 0.6  # below it, the bounds that use the signal are lower
FEW_ACTIONS = 7  # up to here the bound's rounding term is large, and SCIP tightens better
WORK = 18 * 10**6  # counted, never timed, so that results repeat exactly; see `Tree`


def holds(state: Bracketing) -> bool:
    """The proof covers an unaware Nature too, but its own bounds are better."""
    game, rules = state.game, state.game.rules
    objective, *constraints = rules.built_in_names
    return (
        objective in GROUP_CALIBRATIONS
        and set(constraints) <= set(PARITIES)
        and rules.nature.is_free
        and game.nature.awareness > 0
        and rules.spans_outcomes
        and game.groups >= (3 if objective == GROUP_CALIBRATION else 2)
    )


def applies(state: Bracketing) -> bool:
    game = state.game
    is_useful = (
        game.nature.awareness >= LEAST_AWARENESS and DISTRIBUTION_PARITY not in game.rules.names
    )
    is_in_reach = holds(state) and is_useful and game.groups <= MOST_GROUPS
    return is_in_reach and bool(state.open_levels()) and not state.deadline.passed


def applies_again(state: Bracketing) -> bool:
    return bool(state.asked.tighten) and state.game.actions > FEW_ACTIONS and applies(state)


def at_exact_parity(state: Bracketing) -> list[Guarantee]:
    """Both ends at δ = 0, for any number of groups."""
    game, objective = state.game, state.game.rules.names[0]
    if objective == GROUP_CALIBRATION and game.groups % 2:
        state.search.offer(Line.of(game, natures.around_the_median(game), state.deadline))
    cost = constant_cost(error_weights(game), objective == WORST_CALIBRATION, game.rules.rounding)
    return [guarantee(game, MedianCrossing(), NO_GAP | {objective: cost})]


def prove(state: Bracketing) -> None:
    """The default effort. Where only Nature's strategy is wanted, a part of it will do."""
    _search(state).run(WORK // 8 if state.asked.tighten is False else WORK)


def tighten(state: Bracketing) -> None:
    """Go on until the gap asked for, or until splitting can do no more."""
    _search(state).run(math.inf)


def _search(state: Bracketing) -> CrossingSearch:
    if Crossing.kind not in state.unfinished:
        state.unfinished[Crossing.kind] = CrossingSearch(state)
    return state.unfinished[Crossing.kind]
