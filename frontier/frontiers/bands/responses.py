"""What responses guarantee in the population, against a Nature that chooses the outcomes.

Each figure here moves by at most 1/n when one of a group's n rows changes. So its standard error is
at most ½·√(Σ 1/n), over the groups that it depends on, however few rows they have.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from frontier.frontiers.bands.rows import Rows, law_like
from frontier.game.criteria import (
    GROUP_CALIBRATION,
    PARITIES,
    WEIGHTED_CALIBRATION,
    WORST_CALIBRATION,
)
from frontier.game.game import Game
from frontier.game.measures import Measure, Range, Shortfall
from frontier.solver.bounds import elementary, group_calibration, worst_calibration
from frontier.solver.bracketing import Bracketing, Goal
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Guarantee

SIMPLE = (elementary, group_calibration, worst_calibration)
# Their bounds are convex in the groups' laws, so a sample's are too high on average, and none is
# higher than where the contexts tell all the groups apart.
CONVEX = {"best-constant", "mean", "coin", "follow", "pool", "bridge", "midrange"}
MOST_CONSTANTS = 11
MOST_SIDES = 2 * 10**7  # contexts × ways to split the groups in two


def by_formula(game: Game, levels: Sequence[np.ndarray]) -> list[Guarantee]:
    state = Bracketing(game, levels, Goal(), Deadline())
    return [one for simple in SIMPLE if simple.applies(state) for one in simple.prove(state)]


def with_tv(game: Game, tv: float) -> Game:
    """The same rules on two contexts, where two groups are this far apart."""
    apart = np.array([[1 + tv, 1 - tv], [1 - tv, 1 + tv]]) / 2
    Q = game.distribution
    return Game(law_like(Q, apart * Q.shares, None, [0, 1]), game.rules)


def margins(rows: Rows, z: float) -> tuple[float, float]:
    """For a figure that compares two groups, and for one that adds up all of them."""
    variances = np.sort(1 / rows.sizes().ravel()) * len(rows.atom_groups) / 4
    return z * math.sqrt(variances[-2:].sum()), z * math.sqrt(variances.sum())


def convex_bounds(
    game: Game, rows: Rows, levels: Sequence[np.ndarray], z: float
) -> Iterator[np.ndarray]:
    """The sample's own bounds and a margin, but no more than they are under any law."""
    if game.payoffs.shape[0] > 1:
        return
    if game.groups != 2:  # only the bridge, for two groups, depends on the level
        levels = [0 * levels[0]]
    pair, total = margins(rows, z)
    names = game.rules.built_in_names
    margin = np.array([total if name == GROUP_CALIBRATION else pair for name in names])
    reads_shares = np.isin(names, [WEIGHTED_CALIBRATION, "group-regret"])
    anywhere = {
        repr(one.response): one.bounds
        for one in by_formula(_told_apart(game), levels)
        if one.response.kind in CONVEX
    }
    for one in by_formula(game, levels):
        if one.response.kind in CONVEX:
            most = anywhere.get(repr(one.response), math.inf)
            yield np.where(
                reads_shares,
                one.bounds + total * (one.bounds > 0),
                np.minimum(one.bounds + margin, most),
            )


def constant_bounds(game: Game) -> Iterator[np.ndarray]:
    """What one action for everyone guarantees under any law, in any game.

    Each coordinate is a mean over some cells, so it lies between their extremes.
    """
    payoffs = game.payoffs
    kinds, atoms, outcomes, actions = payoffs.shape
    groups, given = payoffs.given_group, payoffs.given_outcome
    members = (payoffs.atom_groups[:, :, None] == groups).any(axis=0) | (groups < 0)
    holds = members[:, None] & ((np.arange(outcomes)[:, None] == given) | (given < 0))
    for action in np.unique(np.linspace(0, actions - 1, MOST_CONSTANTS).round().astype(int)):
        table = payoffs.table[np.arange(action, payoffs.table.shape[0], actions)]
        used, (low, high) = np.unique(table.indices), np.zeros((2, payoffs.size))
        values = table[:, used].toarray().reshape(kinds, atoms, outcomes, len(used))
        low[used] = values.min(axis=(0, 1, 2), where=holds[..., used], initial=math.inf)
        high[used] = values.max(axis=(0, 1, 2), where=holds[..., used], initial=-math.inf)
        criteria = zip(payoffs.measures, payoffs.slices, strict=True)
        yield np.array([measure.worst_violation(low[at], high[at]) for measure, at in criteria])


def _told_apart(game: Game) -> Game:
    Q, atoms = game.distribution, game.distribution.atoms
    masses = np.diag(atoms.masses.sum(axis=0))
    rates = None if game.rules.nature.is_free else np.full(masses.shape, 0.5)
    return Game(law_like(Q, masses, rates, [Q.contexts[0]] * len(masses)), game.rules)


def median_error(chooser: Rows, rows: Rows) -> float:
    """Σ_x of the most mass that can be on the losing side of a median, with the chooser's weights.

    For two groups it is 1 − (Q⁰(A) − Q¹(A)), where the chooser picks the set A.
    """
    weights, laws = chooser.laws, rows.laws
    groups, half = laws.shape[1], weights.sum(axis=1) / 2
    most = np.zeros(len(laws))
    for side in (np.arange(1, 2**groups)[:, None] >> np.arange(groups)) & 1:
        most = np.maximum(most, (weights @ side <= half + 1e-15) * (laws @ side))
    return float(most.sum())


def median_limit(ways: Sequence[tuple[Rows, Rows]], z: float) -> float:
    """`z` is for one of the ways."""
    return float(np.mean([median_error(one, other) + margins(other, z)[1] for one, other in ways]))


def median_bounds(
    game: Game, rows: Rows, ways: Sequence[tuple[Rows, Rows]], z: float
) -> Iterator[np.ndarray]:
    """Each context gets the median of its groups' chances, weighted as on the other half."""
    rules, Q = game.rules, game.distribution
    if not rules.is_forecasting or Q.overlaps or game.contexts * 2**game.groups > MOST_SIDES:
        return
    spread = game.nature.awareness * median_limit(ways, z / math.sqrt(len(ways)))
    error = game.groups * rules.rounding + spread
    known = dict.fromkeys([GROUP_CALIBRATION, WORST_CALIBRATION, WEIGHTED_CALIBRATION], error)
    known |= dict.fromkeys(PARITIES, min(Q.tv + margins(rows, z)[0], 1.0))
    yield np.array([known.get(name, math.inf) for name in rules.built_in_names])


def drift(game: Game, rows: Rows, z: float) -> np.ndarray:
    """The most by which any response's violations differ between the sample and the population.

    It is wide, but it shrinks to 0, so that in a large sample the band nears the solver's interval.
    """
    payoffs, shifts = game.payoffs, []
    for measure, part in zip(payoffs.measures, payoffs.slices, strict=True):
        table = payoffs.table[:, part]
        distances = [_distance(rows, group, z) for group in np.unique(payoffs.given_group[part])]
        is_sum = not isinstance(measure, Range | Shortfall)
        spread = 2 * abs(table).sum(axis=1).max() if is_sum else table.max() - table.min()
        shifts.append(spread * _combined(measure, distances))
    return np.array(shifts)


def radius_shift(game: Game) -> np.ndarray:
    """The most that Nature adds to a fixed policy's violations by moving each rate."""
    payoffs, shifts = game.payoffs, []
    at = np.arange(payoffs.table.shape[0]).reshape(payoffs.shape)
    change = abs(payoffs.table[at[:, :, 1].ravel()] - payoffs.table[at[:, :, 0].ravel()])
    for measure, part in zip(payoffs.measures, payoffs.slices, strict=True):
        is_sum = not isinstance(measure, Range | Shortfall)
        most = change[:, part].sum(axis=1).max() if is_sum else change[:, part].max()
        events = len(np.unique(payoffs.given_group[part]))
        shifts.append(most * _combined(measure, [game.rules.radius] * events))
    return np.array(shifts)


def _combined(measure: Measure, changes: list[float]) -> float:
    """How a change in each group's coordinates, or in everyone's, adds up in a measure."""
    if isinstance(measure, Range):
        return sum(sorted(changes * 2 if len(changes) == 1 else changes)[-2:])
    return max(changes) if isinstance(measure, Shortfall) else sum(changes)


def _distance(rows: Rows, group: int, z: float) -> float:
    """An upper limit of the TV between the sample and the population, in a group or (−1) in all."""
    atoms = (rows.atom_groups == group).any(axis=0) | (group < 0)
    masses, squares = rows.masses[:, atoms].sum(axis=2), rows.squares[:, atoms].sum(axis=2)
    lone = masses**2 < 1.5 * squares  # by Good and Turing, as much mass again is unseen
    mean = np.sqrt(squares[~lone] / (2 * math.pi)).sum() + masses[lone].sum()
    return float((mean + z * math.sqrt(squares.sum()) / 2) / masses.sum())
