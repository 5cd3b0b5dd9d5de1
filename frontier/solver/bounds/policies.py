"""Fixed policies: the Player's best replies, played whatever Nature does."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse

from frontier.game.game import Game
from frontier.solver.blocks import by_kind, totals
from frontier.solver.bounds.ceilings import ceilings
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Policy, Response


@dataclass(frozen=True, eq=False)
class FixedPolicy(Response, kind="policy"):
    summary = "one fixed policy is played whatever Nature does"
    policy: Policy


def at_observed_rates(state: Bracketing) -> Iterator[Guarantee]:
    state.search.draw_lines_at_floor()
    return _replies(state, list(range(len(state.search.levels))))


def at_worst_strategies(state: Bracketing) -> Iterator[Guarantee]:
    game = state.game
    ceiling = ceilings(game)[0]
    state.lacks_formula = bool(game.rules.custom or game.rules.reward) or any(
        state.upper(index) >= ceiling for index in state.open_levels()
    )
    if state.lacks_formula:
        uniform = sparse.csr_array(np.full((1, game.actions), 1 / game.actions))
        state.add([policy_guarantee(game, Policy(np.zeros(game.contexts, np.int32), uniform))])
    return _replies(state, state.open_levels())


def _replies(state: Bracketing, indices: list[int]) -> Iterator[Guarantee]:
    for policy in filter(None, state.replies_at(indices)):
        yield policy_guarantee(state.game, policy)


def policy_guarantee(game: Game, policy: Policy) -> Guarantee:
    """What a fixed policy guarantees when Nature may push each coordinate separately.

    It is exact when Nature has no choice.
    """
    nature, payoffs = game.nature, game.payoffs
    pieces, blocks, kinds = by_kind(game, policy.blocks)
    plays = policy.probabilities[blocks].tocoo()
    atoms, outcomes = np.ogrid[: game.atoms, : nature.outcomes]
    piece = plays.row[:, None, None]
    table_rows = (kinds[piece] * game.atoms + atoms) * nature.outcomes + outcomes
    table_rows = table_rows * game.actions + plays.col[:, None, None]
    cells = np.broadcast_to(piece * game.atoms + atoms, table_rows.shape)

    def means(choice: int) -> sparse.csr_array:
        """What each (piece, atom) adds to v, if Nature makes this extreme choice throughout."""
        strategy = nature.extreme(np.full((game.contexts, nature.cells), choice))
        masses = totals(pieces, game.outcome_masses(strategy))[plays.row]
        entries = (masses * plays.data[:, None, None]).ravel(), (cells.ravel(), table_rows.ravel())
        shape = (len(blocks) * game.atoms, game.table.shape[0])
        return sparse.csr_array(entries, shape=shape) @ game.table

    extremes = [means(choice) for choice in range(1 if nature.is_fixed else nature.outcomes)]
    low = reduce(lambda one, other: one.minimum(other), extremes).sum(axis=0)
    high = reduce(lambda one, other: one.maximum(other), extremes).sum(axis=0)
    pairs = zip(payoffs.measures, payoffs.slices, strict=True)
    bounds = [measure.worst_violation(low[part], high[part]) for measure, part in pairs]
    return Guarantee(FixedPolicy(policy), np.array(bounds))
