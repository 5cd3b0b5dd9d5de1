"""The ways to bound the frontier, from cheap evidence to dear."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from frontier.solver import climbing
from frontier.solver.bounds import (
    elementary,
    group_calibration,
    group_regret,
    policies,
    scip,
    weighted_calibration,
    worst_calibration,
)
from frontier.solver.bounds.crossing import method as crossing
from frontier.solver.bounds.one_pool import method as one_pool
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee


class Method(NamedTuple):
    """`run` gives its guarantees, or adds them itself if it needs the mixtures as it goes."""

    applies: Callable[[Bracketing], bool]
    run: Callable[[Bracketing], Iterable[Guarantee] | None]


FORMULAS = [
    Method(elementary.applies, elementary.prove),
    Method(group_calibration.applies, group_calibration.prove),
    Method(weighted_calibration.applies, weighted_calibration.prove),
    Method(worst_calibration.applies, worst_calibration.prove),
    Method(group_regret.applies, group_regret.prove),
    Method(crossing.holds, crossing.at_exact_parity),
]
# Every game of a call gets these before any is tightened.
FIRST = [
    *FORMULAS,
    Method(lambda state: not state.game.rules.nature.is_free, policies.at_observed_rates),
    Method(climbing.has_two_groups_and_a_signal, climbing.set_groups_apart),
    Method(lambda state: not state.game.nature.is_fixed, climbing.draw_seeds),
    Method(crossing.applies, crossing.prove),
    Method(one_pool.applies, one_pool.prepare),
    Method(lambda state: not state.game.nature.is_fixed, climbing.climb),
    Method(one_pool.applies, one_pool.prove),
]
# These share the time that is left, among the games that are still open.
TIGHTENING = [
    Method(lambda state: True, policies.at_worst_strategies),
    Method(crossing.applies_again, crossing.tighten),
    Method(one_pool.applies_again, one_pool.tighten),
    Method(scip.applies, scip.tighten),
]
