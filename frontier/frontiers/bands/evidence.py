"""What one half of the rows suggests: lines and policies, at a ladder of levels.

Any line and any policy give a true limit, so this solves a small game with little effort. The
ladder does not depend on the levels that were asked for.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from frontier.frontiers.bands.responses import by_formula
from frontier.frontiers.bands.rows import Rows, law_like
from frontier.game.criteria import GROUP_CALIBRATIONS, PARITIES
from frontier.game.game import Game
from frontier.population.atoms import mean_outcomes
from frontier.solver import climbing
from frontier.solver.blocks import merge_pure, one_of_each, split, totals, violations
from frontier.solver.bracketing import Bracketing, Goal
from frontier.solver.coarsening import halve
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Line, Policy
from frontier.solver.search import Search

MOST_CLUSTERED = 20_000
QUICK_LP = 12_000  # blocks × the payoff's coordinates, which take a few hundredths of a second
LONG_PAYOFF, FEW_ACTIONS = 300, 21  # coordinates, past which calibration's LPs get a coarser grid
QUICK_PASS = 50_000  # contexts × atoms
NEAR_ENOUGH = 0.005  # a line this close to a proved upper bound is not worth climbing from


@dataclass(frozen=True)
class Budget:
    halvings: int  # of the contexts, into at most 2^this blocks
    rungs: int
    ways: int  # 2 swaps the halves, and averages

    @classmethod
    def of(cls, game: Game) -> "Budget":
        size = min(game.contexts, 2**8) * game.payoffs.size
        if size <= QUICK_LP and game.masses.size <= QUICK_PASS:
            return cls(halvings=8, rungs=7, ways=2)
        return cls(halvings=6, rungs=5 if game.payoffs.size < 500 else 3, ways=1)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each list has an entry for each rung, so that two halves' can be paired."""

    blocks: np.ndarray  # (contexts,): the lines' strategies have a row for each block
    lines: list[Line]
    policies: list[Policy | None]  # none against a free Nature; the last ignores the context


def evidence_from(game: Game, half: Rows, budget: Budget, deadline: Deadline) -> Evidence:
    blocks = _blocks(game, half, budget.halvings)
    small, rungs = _merged(game, half, blocks), np.linspace(0, 1, budget.rungs)
    if game.rules.nature.is_free:
        return Evidence(blocks, _worst_lines(small, rungs, deadline), [])
    is_dear = game.payoffs.size > LONG_PAYOFF and game.rules.built_in_names[0] in GROUP_CALIBRATIONS
    replies = _replies_on_few_actions if is_dear and game.actions > FEW_ACTIONS else _best_replies
    lines, policies = replies(small, rungs, deadline)
    lifted = [policy and _on_contexts(policy, blocks) for policy in policies]
    return Evidence(blocks, lines, [*lifted, _constant(game, half, deadline)])


def _blocks(game: Game, half: Rows, halvings: int) -> np.ndarray:
    """Contexts whose rows are alike share a block. So do those that this half lacks."""
    shares = half.sums[0].sum(axis=1, keepdims=True).clip(1e-300)
    cells = (half.masses / shares).reshape(game.contexts, -1)
    weights = cells @ np.ones(cells.shape[1])
    seen = np.flatnonzero(weights)
    own = np.arange(len(seen))
    if len(seen) > 2**halvings:
        own = _clusters(cells[seen] / weights[seen, None], weights[seen], halvings)
    blocks = np.full(game.contexts, own.max() + 1)
    blocks[seen] = own
    return split(blocks, game.kinds, game.payoffs.shape[0])


def _clusters(traits: np.ndarray, weights: np.ndarray, halvings: int) -> np.ndarray:
    """Of very many contexts only some are clustered, and each then joins the nearest centre."""
    step = 1 + len(traits) // MOST_CLUSTERED
    some, their_weights = traits[::step], weights[::step]
    clusters = np.zeros(len(some), dtype=np.int64)
    for _ in range(halvings):
        clusters = halve(clusters, some, their_weights)
    if step == 1:
        return clusters
    centres = totals(clusters, some) / np.bincount(clusters)[:, None]
    norms = (centres**2).sum(axis=1) / 2
    chunks = np.array_split(traits, 1 + len(traits) // 2_000)
    return np.concatenate([(chunk @ centres.T - norms).argmax(axis=1) for chunk in chunks])


def _merged(game: Game, half: Rows, blocks: np.ndarray) -> Game:
    """The half's game. Each block gets one more, average row, so that none is empty."""
    Q, masses = game.distribution, totals(blocks, half.masses)
    masses += half.squares.sum() * masses.sum(axis=0)
    masses /= masses.sum()
    cells = masses.sum(axis=2)
    rates = None if game.rules.nature.is_free else mean_outcomes(masses[..., 1], cells)
    member = one_of_each(blocks)
    labels = [Q.contexts[x] for x in member.tolist()]  # a user's payoff may read them
    small = law_like(Q, cells, rates, labels)
    return Game(small, replace(game.rules, radius=0.0))


def _ladder(game: Game, rungs: np.ndarray, top: float) -> list[np.ndarray]:
    return [game.rules.levels(top * rung) for rung in rungs]


def _worst_lines(game: Game, rungs: np.ndarray, deadline: Deadline) -> list[Line]:
    if game.rules.subject_to is None:
        rungs, top = rungs[:1], 0.0
    elif game.rules.subject_to in PARITIES:
        top = game.distribution.tv
    else:
        top = climbing.last_binding_level(game, deadline)
    ladder = _ladder(game, rungs, top)
    state = Bracketing(game, ladder, Goal(), deadline)
    state.add(by_formula(game, ladder if game.groups == 2 else ladder[:1]))
    if climbing.has_two_groups_and_a_signal(state):
        climbing.set_groups_apart(state)
    climbing.draw_seeds(state)
    for index in climbing.spread_out(list(range(0, len(rungs), 2))):
        if state.width(index) > NEAR_ENOUGH + game.groups * game.rules.rounding:
            state.search.climb(index, state.search.lines[index])
    return state.search.lines


def _best_replies(
    game: Game, rungs: np.ndarray, deadline: Deadline
) -> tuple[list[Line], list[Policy | None]]:
    """The ladder ends where the main constraint stops binding."""
    search = Search(game, deadline)
    free = _reply(search, climbing.loose_level(game))
    policies, top = [free], 0.0
    if game.rules.subject_to is not None:
        if free is not None:
            top = violations(game, free, game.outcome_masses(search.floor.strategy))[1]
        policies += [_reply(search, top * rung) for rung in rungs[-2::-1]]
    return search.lines, policies


def _replies_on_few_actions(
    game: Game, rungs: np.ndarray, deadline: Deadline
) -> tuple[list[Line], list[Policy | None]]:
    """Policies that play some of the actions are policies still. The lines are the seeds' alone."""
    rules, ranks = game.rules, np.linspace(0, game.actions - 1, FEW_ACTIONS).round().astype(int)
    kept = np.argsort(rules.forecasts)[ranks]
    few = replace(rules, actions=tuple(rules.actions[at] for at in kept), is_continuous=False)
    _, policies = _best_replies(Game(game.distribution, few), rungs, deadline)
    among_all = sparse.eye_array(game.actions, format="csr")[kept]
    search = Search(game, deadline)
    for levels in _ladder(game, rungs, game.distribution.tv):
        search.add_level(levels)
    search.draw_lines_at_floor()
    return search.lines, [p and Policy(p.blocks, p.probabilities @ among_all) for p in policies]


def _reply(search: Search, delta: float) -> Policy | None:
    index = search.add_level(search.game.rules.levels(delta))
    if index == 0:
        search.draw_lines_at_floor()
    reply = search.reply(index, search.lines[index])
    if reply.line:
        search.offer(reply.line)
    return reply.policy


def _constant(game: Game, half: Rows, deadline: Deadline) -> Policy | None:
    """The best policy that ignores the context, unless payoffs do not. Its parity gap is 0."""
    blocks = game.kinds.astype(np.int64)
    policy = _reply(Search(_merged(game, half, blocks), deadline), 0.0)
    return policy and _on_contexts(policy, blocks)


def _on_contexts(policy: Policy, blocks: np.ndarray) -> Policy:
    merged = merge_pure(policy)
    member = policy.blocks[one_of_each(merged)]
    return Policy(merged[blocks], sparse.csr_array(policy.probabilities[member]))
