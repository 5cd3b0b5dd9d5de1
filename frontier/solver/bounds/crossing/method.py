"""The crossing bound as methods of the solver: where they apply, and how long they work."""

import math

from frontier.game.criteria import GROUP_CALIBRATION, GROUP_CALIBRATIONS, PARITY, WORST_CALIBRATION
from frontier.solver.bounds.crossing import natures
from frontier.solver.bounds.crossing.cases import constant_cost, error_weights
from frontier.solver.bounds.crossing.certificate import Crossing, MedianCrossing
from frontier.solver.bounds.crossing.search import CrossingSearch
from frontier.solver.bounds.promises import guarantee
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Line

MOST_GROUPS = 10
FEW_ACTIONS = 7  # up to here the bound's rounding term is large, and SCIP tightens better
WORK = 18 * 10**6  # counted, never timed, so that results repeat exactly; see `Tree`


def holds(state: Bracketing) -> bool:
    """The proof covers weaker Natures too, but their own bounds are better."""
    game, rules = state.game, state.game.rules
    objective, *constraints = rules.built_in_names
    return (
        objective in GROUP_CALIBRATIONS
        and set(constraints) <= {PARITY}
        and rules.nature.is_free
        and rules.nature.sees_group
        and rules.spans_outcomes
        and game.groups >= (3 if objective == GROUP_CALIBRATION else 2)
    )


def applies(state: Bracketing) -> bool:
    is_in_reach = holds(state) and state.game.groups <= MOST_GROUPS
    return is_in_reach and bool(state.open_levels()) and not state.deadline.passed


def applies_again(state: Bracketing) -> bool:
    return bool(state.asked.tighten) and state.game.actions > FEW_ACTIONS and applies(state)


def at_exact_parity(state: Bracketing) -> list[Guarantee]:
    """Both ends at δ = 0, for any number of groups."""
    game, objective = state.game, state.game.rules.names[0]
    if objective == GROUP_CALIBRATION and game.groups % 2:
        state.search.offer(Line.of(game, natures.around_the_median(game), state.deadline))
    cost = constant_cost(error_weights(game), objective == WORST_CALIBRATION, game.rules.rounding)
    return [guarantee(game, MedianCrossing(), {objective: cost, PARITY: 0.0})]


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
