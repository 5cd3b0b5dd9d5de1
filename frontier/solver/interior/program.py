"""The response LP in the form that the interior-point method needs.

    min  cost·z + Σ m_x·p(a|x)·error(x, a)   subject to  Σ m_x·p(a|x)·g(x, a) + frame·z = target,

with z ≥ 0 and each p(·|x) in the simplex. The column g(x, a) is linear in the context's features,
which are its masses on each group and outcome, and touches only the action's own rows and a few
shared ones. With a price on each row, the dual is

    max  Σ m_x·min_a (error(x, a) + g(x, a)·prices) − target·prices
    subject to  slacks = cost + frameᵀ·prices ≥ 0.
"""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from frontier.base.compiled import kernel
from frontier.game.game import Game
from frontier.solver.deadline import Deadline
from frontier.solver.frame import Frame, squared_errors
from frontier.solver.highs import OutOfTimeError

EXCESS_COST = 1e4
BARRED = 1e9  # the cost of an action that is not allowed
NEGLIGIBLE = 1e-13  # the share of the mass that may be left out
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, which spares a random generator
CHUNK = 2**17  # contexts × actions, to stay in the processor's cache


class BreakdownError(Exception):
    """The method cannot go on."""


class Loadings(NamedTuple):
    """g(x, a)[slots[a, i]] gets values[a, i]·features[x, sources[a, i]], for each i."""

    sources: np.ndarray
    slots: np.ndarray  # the action's own rows, then the shared ones
    values: np.ndarray


class Choices(NamedTuple):
    """The matrix Σ weight·(g − ḡ)(g − ḡ)ᵀ, where ḡ is the weighted mean column of g's context."""

    columns: np.ndarray  # (columns, slots)
    actions: np.ndarray  # (columns,), rising within each context
    weights: np.ndarray
    bounds: np.ndarray  # context i has the columns from bounds[i] up to bounds[i + 1]


class Effort:
    """The caller's deadline, and the work so far in the units of `ResponseLP.work`."""

    def __init__(self) -> None:
        self.deadline, self.work = Deadline(), 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.deadline.passed:
            raise OutOfTimeError


class Program:
    """The rows are each action's own in turn, the shared ones, and the frame's inequalities.

    A range's free column would ruin the systems' condition. It is eliminated: one of its rows is
    subtracted from the others, and dropped.
    """

    def __init__(self, game: Game, frame: Frame, outcome_masses: np.ndarray) -> None:
        self.effort = Effort()
        self._payoffs, self._owner = game.payoffs, frame.owner
        self.actions, self.own = frame.own_rows.shape
        is_free = frame.column_low < 0
        free = sparse.csc_array(frame.matrix[:, is_free])
        dropped, rows = free.indices[free.indptr[:-1]], sparse.eye_array(free.shape[0]).tocsc()
        others = np.setdiff1d(np.arange(free.shape[0]), np.r_[frame.own_rows.ravel(), dropped])
        kept = rows[:, np.r_[frame.own_rows.ravel(), others]]
        basis = sparse.csr_array(kept + rows[:, dropped] @ (free.T @ kept))  # `free` holds −1's
        self.size, self.coordinates = basis.shape[1], game.payoffs.size - len(dropped)
        self._kept, self._basis = kept.tocsr()[: game.payoffs.size], basis[: game.payoffs.size]
        self.played = sparse.csr_array(frame.played @ self._basis)
        self._played_transposed, self._loadings = self.played.T, self._by_action()

        slacks = sparse.eye_array(basis.shape[0], len(frame.owner), k=-game.payoffs.size)
        self.frame = sparse.csr_array(basis.T @ sparse.hstack([frame.matrix[:, ~is_free], slacks]))
        self.frame_transposed = sparse.csr_array(self.frame.T)
        self.cost = np.r_[1.0, EXCESS_COST, np.zeros(self.frame.shape[1] - 2)]

        features = outcome_masses.reshape(game.contexts, -1)
        reach = abs(frame.played).max(axis=1).toarray().reshape(-1, self.actions).max(axis=1)
        masses = features @ reach
        masses /= masses.sum()
        self.contexts = np.flatnonzero(masses > NEGLIGIBLE / len(masses))
        self.masses, self.features = masses[self.contexts], features[self.contexts]
        self.totals = self.features.sum(axis=0)
        self.features /= self.masses[:, None]
        self.errors = np.tile(squared_errors(game), (game.atoms, 1))  # (features, actions)
        self.allowed, self._bars = np.arange(self.actions), np.zeros(self.actions)

    def _by_action(self) -> Loadings:
        entries = self.played.tocoo()
        sources, actions = np.divmod(entries.row, self.actions)
        shared = entries.col - (self.actions - 1) * self.own
        slots = np.where(shared >= self.own, shared, entries.col - actions * self.own)
        order = np.argsort(actions, kind="stable")
        actions = actions[order]
        places = np.arange(len(order)) - actions.searchsorted(actions)
        shape = self.actions, places.max() + 1
        loadings = Loadings(np.zeros(shape, np.uint32), np.zeros(shape, np.uint32), np.zeros(shape))
        for padded, values in zip(loadings, (sources, slots, entries.data), strict=True):
            padded[actions, places] = values[order]
        return loadings

    def merged(self, blocks: np.ndarray, stride: int) -> "Program":
        """The program in which a block's contexts play alike, and only one action in `stride`."""
        merged = copy.copy(self)
        merged.allowed = np.union1d(self.allowed[::stride], self.allowed[-1])
        merged._bars = np.where(np.isin(self.allowed, merged.allowed), 0, BARRED)
        merged.masses = np.bincount(blocks, self.masses)
        members = sparse.csc_array((self.masses, blocks, np.arange(len(blocks) + 1)))
        merged.features = (members @ self.features) / merged.masses[:, None]
        return merged

    def target(self, levels: np.ndarray) -> np.ndarray:
        return np.r_[np.zeros(self.coordinates), np.r_[0.0, levels][self._owner]]

    def slacks(self, prices: np.ndarray) -> np.ndarray:
        return self.cost + self.frame_transposed @ prices

    def first_prices(self) -> np.ndarray:
        """Prices next to 0 that leave every slack positive."""
        weights = np.where(self._owner > 0, 1.0, 0.9 / np.count_nonzero(self._owner == 0))
        return np.r_[np.full(self.coordinates, -0.1 * weights.min() / self.coordinates), weights]

    def direction(self, prices: np.ndarray) -> np.ndarray:
        """λ, in the game's coordinates."""
        return self._basis @ prices

    def violations(self, mean: np.ndarray) -> np.ndarray:
        return self._payoffs.violations(self._kept @ mean)

    def chunks(self) -> Iterator[slice]:
        """A pass over the contexts."""
        size = CHUNK // self.actions
        for start in range(0, len(self.masses), size):
            self.effort.spend(min(size, len(self.masses) - start) * self.actions // 4)
            yield slice(start, start + size)

    def feature_costs(self, prices: np.ndarray, accuracy: float) -> np.ndarray:
        """What each feature adds to each action's cost, if squared error has this weight."""
        costs = (self.played @ prices).reshape(-1, self.actions)
        return costs + accuracy * self.errors + self._bars

    def mean(self, plays: np.ndarray) -> np.ndarray:
        """Σ m·p·g, from the amount of each feature that plays each action."""
        return self._played_transposed @ plays.ravel()

    def mean_of(self, amounts: np.ndarray, contexts: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Σ amount·g(x, a) over some columns."""
        plays = np.zeros((self.actions, self.features.shape[1]))
        _add_plays(self.features, contexts, actions, amounts, plays)
        return self.mean(plays.T)

    def costs_of(self, costs: np.ndarray, contexts: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """The costs of some columns, from those of the features."""
        totals = np.empty(len(actions))
        _fill_costs(self.features, contexts, actions, np.ascontiguousarray(costs.T), totals)
        return totals

    def columns(self, contexts: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """g(x, a), in the action's slots."""
        columns = np.zeros((len(actions), self.coordinates - (self.actions - 1) * self.own))
        _fill_columns(self._loadings, self.features, contexts, actions, columns)
        return columns

    def curvature(self, choices: Choices) -> np.ndarray:
        """Only the upper triangle is right."""
        sizes, slots = np.diff(choices.bounds), choices.columns.shape[1]
        self.effort.spend(int(sizes.sum() * (200 + slots**2) + sizes @ sizes * self.own**2) // 50)
        matrix, first_shared = np.zeros((self.size, self.size)), self.actions * self.own
        offsets = np.empty((len(choices.actions) + 1, slots - self.own))
        _add_choices(choices, self.own, np.empty(first_shared), offsets, matrix)
        shared = slice(first_shared, self.coordinates)
        matrix[shared, shared] = offsets[:-1].T @ offsets[:-1]
        return matrix

    def solver(self, matrix: np.ndarray, weights: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Add frame·diag(weights)·frameᵀ to a curvature, and factor it."""
        frame = self.frame_transposed
        _add_frame(frame.indptr, frame.indices, frame.data, weights, matrix)
        diagonal = matrix.diagonal().copy()
        for ridge in (1e-15, 1e-13, 1e-11, 1e-8, 1e-5):
            self.effort.spend(50_000 + self.size**2 // 4 + self.size**3 // 2_000)
            np.fill_diagonal(matrix, diagonal * (1 + ridge))
            factor, failed = lapack.dpotrf(matrix.T, lower=True, clean=False)
            if not failed:
                return partial(_solved, factor)
        raise BreakdownError


def _solved(factor: np.ndarray, residual: np.ndarray) -> np.ndarray:
    solution = blas.dtrsv(factor, blas.dtrsv(factor, residual, lower=True), lower=True, trans=True)
    if not np.isfinite(solution).all():
        raise BreakdownError
    return solution


def longest_step(values: np.ndarray, changes: np.ndarray, spared: int = 0) -> float:
    """The step, at most 1, that keeps all but `spared` positive values a little above 0."""
    rates = changes / values
    steepest = np.partition(rates, spared)[spared] if spared else rates.min()
    return 1 / max(1.0, -float(steepest) / 0.99)


@kernel
def _add_plays(
    features: np.ndarray,
    contexts: np.ndarray,
    actions: np.ndarray,
    amounts: np.ndarray,
    plays: np.ndarray,
) -> None:
    for j in range(len(actions)):
        x, a, amount = contexts[j], actions[j], amounts[j]
        for i in range(features.shape[1]):
            plays[a, i] += amount * features[x, i]


@kernel
def _fill_costs(
    features: np.ndarray,
    contexts: np.ndarray,
    actions: np.ndarray,
    costs: np.ndarray,
    totals: np.ndarray,
) -> None:
    for j in range(len(actions)):
        x, a, total = contexts[j], actions[j], 0.0
        for i in range(features.shape[1]):
            total += features[x, i] * costs[a, i]
        totals[j] = total


@kernel
def _fill_columns(
    loadings: Loadings,
    features: np.ndarray,
    contexts: np.ndarray,
    actions: np.ndarray,
    columns: np.ndarray,
) -> None:
    for j in range(len(actions)):
        a, context, column = actions[j], features[contexts[j]], columns[j]
        sources, slots, values = loadings.sources[a], loadings.slots[a], loadings.values[a]
        for i in range(len(values)):
            column[slots[i]] += values[i] * context[sources[i]]


@kernel
def _add_choices(
    choices: Choices, own: int, mean: np.ndarray, offsets: np.ndarray, matrix: np.ndarray
) -> None:
    """All but the shared rows' own block, for which `offsets` gets √weight·(g − ḡ) in those slots.

    Its last row and `mean` are room to work in.

    One weight can dwarf the others, and subtracting it from a total would leave only rounding
    error. So each context is measured from its heaviest column.
    """
    columns, actions, weights, bounds = choices
    drift, first_shared = offsets[-1], len(mean)
    for context in range(len(bounds) - 1):
        start, end = bounds[context], bounds[context + 1]
        heaviest, others = start, 0.0
        for j in range(start + 1, end):
            others += min(weights[j], weights[heaviest])
            heaviest = j if weights[j] > weights[heaviest] else heaviest
        total = others + weights[heaviest]
        for slot in range(len(drift)):
            drift[slot] = 0
        for j in range(start, end):
            share = weights[j] / total
            for slot in range(own):
                mean[actions[j] * own + slot] = share * columns[j, slot]
            for slot in range(len(drift)):
                drift[slot] += share * (columns[j, own + slot] - columns[heaviest, own + slot])
        for j in range(start, end):
            first, weight, column = actions[j] * own, weights[j], columns[j, :own]
            rest = (others if j == heaviest else total - weight) / total
            root, offset = np.sqrt(weight), offsets[j]
            for slot in range(len(drift)):
                apart = columns[j, own + slot] - columns[heaviest, own + slot] - drift[slot]
                offset[slot] = root * apart
            _add_outer(root, column, offset, matrix, first, first_shared)
            for slot in range(own):  # no later column needs this part of the mean
                mean[first + slot] = -rest * column[slot]
            run = j  # neighbouring actions have neighbouring rows, and are added together
            for k in range(j, end):
                if k + 1 == end or actions[k + 1] > actions[k] + 1:
                    left, right = actions[run] * own, (actions[k] + 1) * own
                    _add_outer(-weight, column, mean[left:right], matrix, first, left)
                    run = k + 1


@kernel
def _add_outer(
    scale: float, down: np.ndarray, across: np.ndarray, matrix: np.ndarray, top: int, left: int
) -> None:
    for i in range(len(down)):
        factor = scale * down[i]
        for j in range(len(across)):  # an unsigned index spares the test for a negative one
            matrix[np.uint64(top + i), np.uint64(left + j)] += factor * across[j]


@kernel
def _add_frame(
    starts: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    matrix: np.ndarray,
) -> None:
    for column in range(len(weights)):
        for i in range(starts[column], starts[column + 1]):
            for j in range(starts[column], starts[column + 1]):
                matrix[rows[i], rows[j]] += weights[column] * values[i] * values[j]
