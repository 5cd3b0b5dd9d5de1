"""The columns likely to matter. The key of a column is context·actions + action."""

import numpy as np

from frontier.solver.interior.program import GOLDEN, Choices, Program

KEPT = 15  # columns for each row, beside each context's cheapest
KEPT_BY_ACTION = 6  # and for each of an action's own rows, the cheapest columns of that action
QUANTILES = 4


class Kept:
    """The LP on some columns: each context's `usual` action, and the `rivals`.

    A context with no rival drops out. The variables are m·p for the others, then the frame's.
    """

    def __init__(
        self, program: Program, usual: np.ndarray, rivals: np.ndarray, accuracy: float
    ) -> None:
        self.program, self.usual, self.accuracy = program, usual, accuracy
        contexts = rivals // program.actions
        keys = np.sort(np.r_[rivals, contexts * program.actions + usual[contexts]])
        self.keys = keys[np.diff(keys, prepend=-1) > 0]
        self.count = len(self.keys)
        self.contexts, self.actions = np.divmod(self.keys, program.actions)
        is_first = np.diff(self.contexts, prepend=-1) > 0
        self.starts, self.owners = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        self.free, self.masses = self.contexts[self.starts], program.masses[self.contexts]
        self.columns = program.columns(self.contexts, self.actions)
        self.errors = accuracy * program.costs_of(program.errors, self.contexts, self.actions)

        masses = program.masses.copy()
        masses[self.free] = 0
        self.fixed_mean = program.mean_of(masses, np.arange(len(masses)), usual)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The LP's matrix times these values."""
        played = self.program.mean_of(values[: self.count], self.contexts, self.actions)
        return played + self.program.frame @ values[self.count :]

    def priced(self, prices: np.ndarray) -> np.ndarray:
        """Its transpose times these prices."""
        program = self.program
        played = program.costs_of(program.feature_costs(prices, 0), self.contexts, self.actions)
        return np.concatenate([played, program.frame_transposed @ prices])

    def curvature(self, weights: np.ndarray) -> np.ndarray:
        bounds = np.r_[self.starts, self.count]
        return self.program.curvature(Choices(self.columns, self.actions, weights, bounds))

    def total(self, values: np.ndarray) -> np.ndarray:
        """For each column, the sum over its context."""
        return np.bincount(self.owners, values)[self.owners]

    def least(self, values: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(values, self.starts)

    def costs(self, prices: np.ndarray) -> np.ndarray:
        return self.priced(prices)[: self.count] + self.errors

    def missed(self, prices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each context's cheapest action, and what it loses by having only its kept columns."""
        program = self.program
        costs = program.feature_costs(prices, self.accuracy)
        cheapest = _cheapest(program, costs)
        is_served = cheapest == self.usual
        is_served[self.contexts[self.actions == cheapest[self.contexts]]] = True
        others, missed = np.flatnonzero(~is_served), np.zeros(len(cheapest))
        if len(others):
            best = np.full(len(cheapest), np.inf)
            best[self.free] = self.least(self.costs(prices))
            own = np.minimum(best[others], program.costs_of(costs, others, self.usual[others]))
            missed[others] = own - program.costs_of(costs, others, cheapest[others])
        return cheapest, missed * program.masses

    def widened(self, prices: np.ndarray, cheapest: np.ndarray, missed: np.ndarray) -> "Kept":
        """With the columns most missed, and the next few for the same actions."""
        program, worst = self.program, np.flatnonzero(missed > 0)
        worst = worst[_lowest(-missed[worst], max(2 * program.size, self.count // 3))]
        costs = program.feature_costs(prices, self.accuracy)
        keys, extras = _closest(
            program, costs, cheapest, np.flatnonzero(np.bincount(cheapest[worst])), 2 * KEPT
        )
        extras[np.isin(keys, self.keys)] = np.inf
        following = np.take_along_axis(keys, _lowest(extras, 2 * program.own), axis=1)
        rivals = np.r_[self.keys, worst * program.actions + cheapest[worst], following.ravel()]
        return Kept(program, self.usual, rivals, self.accuracy)


def likely(program: Program, costs: np.ndarray, accuracy: float) -> Kept:
    """Each context's cheapest action, and the columns that come closest to it."""
    usual = _cheapest(program, costs)
    keys, extras = _closest(program, costs, usual, program.allowed, 4 * KEPT)
    by_action = np.take_along_axis(keys, _lowest(extras, KEPT_BY_ACTION * program.own), axis=1)
    overall = keys.ravel()[_lowest(extras.ravel(), KEPT * program.size)]
    return Kept(program, usual, np.r_[by_action.ravel(), overall], accuracy)


def drawn(program: Program, costs: np.ndarray, temperature: float, accuracy: float) -> Kept:
    """Even quantiles of each context's soft policy, and the contexts nearest to each action."""
    usual = _cheapest(program, costs)
    keys, _ = _closest(program, costs, usual, program.allowed, KEPT_BY_ACTION)
    scores = program.features @ costs / -temperature
    odds = np.exp(scores - scores.max(axis=1, keepdims=True)).cumsum(axis=1)
    below = odds[:, :-1] / odds[:, -1:]
    contexts = np.arange(len(usual))
    quantiles = (np.arange(QUANTILES)[:, None] + contexts * GOLDEN % 1) / QUANTILES
    draws = contexts * program.actions + (below < quantiles[..., None]).sum(axis=2)
    return Kept(program, usual, np.r_[keys.ravel(), draws.ravel()], accuracy)


def _lowest(costs: np.ndarray, count: int) -> np.ndarray:
    """The positions of the lowest costs along the last axis."""
    count = min(count, costs.shape[-1])
    return np.argpartition(costs, count - 1)[..., :count]


def _cheapest(program: Program, costs: np.ndarray) -> np.ndarray:
    return np.hstack([(program.features[c] @ costs).argmin(axis=1) for c in program.chunks()])


def _closest(
    program: Program, costs: np.ndarray, cheapest: np.ndarray, rivals: np.ndarray, depth: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each rival action, the keys and extra costs of some contexts that it nearly wins."""
    keys, extras, least = [], [], program.costs_of(costs, np.arange(len(cheapest)), cheapest)
    for chunk in program.chunks():
        extra = costs.T[rivals] @ program.features[chunk].T
        extra -= least[chunk]
        extra[cheapest[chunk] == rivals[:, None]] = np.inf
        contexts = _lowest(extra, depth * program.own)
        keys.append((chunk.start + contexts) * program.actions + rivals[:, None])
        extras.append(np.take_along_axis(extra, contexts, axis=1))
    return np.hstack(keys), np.hstack(extras)
