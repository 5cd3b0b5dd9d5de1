"""Lower bounds from the balanced patterns, and from outcomes that are 0 or 1 in every context."""

import numpy as np

from frontier.solver.bounds.one_pool.balanced import Balanced
from frontier.solver.bounds.one_pool.labels import ReplyLP, lean_costs, pooled_chances
from frontier.solver.bracketing import Bracketing
from frontier.solver.climbing import spread_out
from frontier.solver.evidence import Direction, Line
from frontier.solver.seeds import parity_prices

ALL_OUTCOMES = 12  # up to this many contexts, every q of 0s and 1s is ranked
MOST_CONTEXTS = 60  # past this, the patterns' own lines are as good
SCREENED, CLIMBED = 24, 4  # at each level
CLIMBING_WORK = 10**8  # in the search's units
GAIN = 2e-4  # the least that is worth a climb


def draw_pattern_lines(state: Bracketing, balanced: Balanced, weights: np.ndarray) -> None:
    """At each level, the line of the best pattern: u_{s,a} = σ_s/c_s and price·w = −σ."""
    game = state.game
    best = (int(balanced.lines(delta).argmax()) for (delta,) in state.search.levels)
    for pattern in balanced.patterns[list(dict.fromkeys(best))]:
        if state.deadline.passed:
            return
        vector = parity_prices(game, -pattern)
        vector[game.payoffs.slices[0]] = np.repeat(pattern / weights, game.actions)
        state.search.offer(Line.of(game, Direction.near(game, vector), state.deadline))


def climb_from_outcomes(state: Bracketing, balanced: Balanced | None, weights: np.ndarray) -> None:
    """Climb from the 0/1 q that cheap replies leave highest: first lean's, then one pool's."""
    search, nature, laws = state.search, state.game.nature, state.game.distribution.conditionals
    live = np.flatnonzero(laws.any(axis=1))
    laws, limit = laws[live], search.work + CLIMBING_WORK
    outcomes = _outcomes(laws, balanced)
    means = outcomes @ laws
    spreads, ranges = lean_costs(means, weights, -np.inf), np.ptp(means, axis=1)
    for index in spread_out(state.open_levels() if len(outcomes) else []):
        if search.work > limit or state.deadline.passed:
            return
        if (delta := float(search.levels[index][0])) < GAIN:
            continue
        leans, program = spreads * pooled_chances(ranges, delta), ReplyLP(laws, weights, 0.0, delta)
        ranked = np.argsort(-leans, kind="stable")[:SCREENED]
        hopes = {  # the pool may have to lean either way
            row: max(program.reply(q - 0.5)[0] for q in (outcomes[row], 1 - outcomes[row]))
            for row in ranked[leans[ranked] > search.lower(index) + GAIN]
        }
        search.work += 2 * 10**4 * len(hopes)
        for row in sorted(hopes, key=lambda row: -hopes[row])[:CLIMBED]:
            if state.is_open(index) and hopes[row] > search.lower(index) + GAIN:
                choices = np.zeros((state.game.contexts, 1), dtype=np.int64)
                choices[live, 0] = outcomes[row] * (nature.outcomes - 1)
                search.climb(index, Line(search.floor.direction, nature.extreme(choices), 0.0))
        if len(live) <= ALL_OUTCOMES:
            _climb_from_widest_gap(state, index, live, outcomes[ranked[0]])


def _climb_from_widest_gap(state: Bracketing, index: int, live: np.ndarray, q: np.ndarray) -> None:
    """On an uneven grid, a context may do better at the chance furthest from any action."""
    game, search = state.game, state.search
    actions = np.sort(game.rules.forecasts)
    steps = np.diff(actions)
    if np.ptp(steps) < GAIN or not game.rules.is_binary:
        return
    for x in (x for x in live if state.is_open(index)):
        chances = np.zeros((game.contexts, 1))
        chances[live, 0], chances[x] = q, actions[steps.argmax()] + steps.max() / 2
        strategy = game.nature.strategy(np.stack([1 - chances, chances], axis=-1))
        search.climb(index, Line(search.floor.direction, strategy, 0.0))


def _outcomes(laws: np.ndarray, balanced: Balanced | None) -> np.ndarray:
    """Candidates for q, as rows. Only one of q and 1 − q is listed, as both cost alike."""
    contexts = len(laws)
    if contexts <= ALL_OUTCOMES:
        return (np.arange(2 ** (contexts - 1))[:, None] >> np.arange(contexts) & 1).astype(float)
    if contexts > MOST_CONTEXTS or balanced is None:
        return np.empty((0, contexts))
    found = balanced.patterns @ laws.T > 0
    return np.unique(found ^ found[:, :1], axis=0).astype(float)
