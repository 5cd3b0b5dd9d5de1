"""The least loss within a gap δ, by prices that extend to any new row.

Let f be a row's chance of the outcome, and φ_j its chance of counting towards mean j, divided by
that mean's share of the rows. At prices λ the row's cheapest action is the one nearest

    f − ½·Σ_j λ_j·φ_j.

Call that a rule. Since φ is an estimate, each rule's means v are measured with the true groups, and
a small LP mixes the rules found so far:

    min over weights w of  Σ_r w_r·loss_r   subject to  0 ≤ Σ_r w_r·v_rj − floor_part(j) ≤ δ.

Its duals are the next prices to try. A constant forecast has no gap, so the LP is always feasible.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from frontier.base.errors import SolverError, notify
from frontier.postprocessing.chances import Chances
from frontier.postprocessing.goal import Goal
from frontier.postprocessing.lottery import Lottery
from frontier.postprocessing.truth import Truth
from frontier.solver.highs import LinearProgram

CLOSE = 1e-7  # in loss
# The duals swing widely, so they are approached from the best prices so far. They are never
# reached: they put tied rows exactly between two actions, where rounding error would decide.
STRIDES = (0.1, 0.4, 0.99999)
MOST_ROUNDS = 2_000
IDLE_RULES = 4  # kept for each mean, beside the rules in use


@dataclass(frozen=True, eq=False)
class PricedPolicy:
    """A mixture of rules and a constant.

    A row draws between the two actions around the mixture's mean. That keeps every group's mean,
    and can only lower the loss.
    """

    goal: Goal
    shares: np.ndarray  # (parts, groups)
    prices: np.ndarray  # (rules, parts × groups)
    weights: np.ndarray  # (rules,)
    constant: float  # times its weight

    def __call__(self, chances: Chances) -> Lottery:
        loads = _loads(chances, self.goal, self.shares)
        means = np.full(len(loads), self.constant)
        for prices, weight in zip(self.prices, self.weights, strict=True):
            means += weight * self.goal.nearest(chances.outcome - loads @ prices)
        return self.goal.rounded(means)


class Rule(NamedTuple):
    prices: np.ndarray
    loss: float  # the mean of (action − f)², which is the loss less a constant
    means: np.ndarray

    def cost(self, prices: np.ndarray) -> float:
        return float(self.loss + prices @ self.means)


class Pricing:
    """Finds the policy for any δ, on rows whose truth is known."""

    def __init__(self, chances: Chances, truth: Truth) -> None:
        self._truth, self._outcome = truth, chances.outcome
        self._shares = truth.sizes / len(truth.group)
        self._loads = _loads(chances, truth.goal, self._shares)

    def policy(self, delta: float) -> PricedPolicy:
        goal, free = self._truth.goal, np.zeros(self._shares.size)
        constant = float(goal.nearest(self._outcome.mean()))
        flat = self._measured(free, np.full(len(self._outcome), constant))
        program, best = LinearProgram(), self._rule(free)
        rules = [flat, best]
        for _ in range(MOST_ROUNDS):
            weights, duals, to_beat = self._mix(program, rules, delta)
            used = [(rule, w) for rule, w in zip(rules[1:], weights[1:], strict=True) if w > 0]
            prices = np.array([rule.prices for rule, _ in used]).reshape(-1, len(free))
            shares = np.array([weight for _, weight in used])
            trials = [best.prices + stride * (duals - best.prices) for stride in STRIDES]
            if len(used) > 1:  # where φ is off the duals mislead, but a rule in between still helps
                trials.insert(1, shares @ prices / shares.sum())
            for rule in map(self._rule, trials):
                best = max(best, rule, key=lambda rule: _dual_value(rule, delta))
                if rule.cost(duals) < to_beat - CLOSE:
                    rules = [*_pruned(rules, weights, duals), rule]
                    break
            else:
                break
        else:
            notify(f"The search for prices stopped early. δ = {delta:g} is met, at extra loss.")
        return PricedPolicy(goal, self._shares, prices, shares, weights[0] * constant)

    def _rule(self, prices: np.ndarray) -> Rule:
        targets = self._outcome - self._loads @ prices
        return self._measured(prices, self._truth.goal.nearest(targets))

    def _measured(self, prices: np.ndarray, actions: np.ndarray) -> Rule:
        loss = float(np.mean((actions - self._outcome) ** 2))
        return Rule(prices, loss, self._truth.averaging @ actions)

    def _mix(
        self, program: LinearProgram, rules: list[Rule], delta: float
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The rules' weights, the prices, and the cost that a new rule must beat at those."""
        (parts, groups), means = self._shares.shape, self._shares.size
        floors = np.repeat(np.eye(parts), groups, axis=0)
        columns = np.array([rule.means for rule in rules]).T
        program.load(
            cost=np.r_[np.zeros(parts), [rule.loss for rule in rules]],
            matrix=np.block([[-floors, columns], [np.zeros(parts), np.ones(len(rules))]]),
            row_low=np.r_[np.zeros(means), 1],
            row_high=np.r_[np.full(means, delta), 1],
            column_low=np.r_[np.full(parts, -np.inf), np.zeros(len(rules))],
        )
        if (solution := program.solve()) is None:
            raise SolverError("HiGHS found no mixture of rules, though a constant is one.")
        return solution.columns[parts:], -solution.duals[:-1], solution.duals[-1]


def _loads(chances: Chances, goal: Goal, shares: np.ndarray) -> np.ndarray:
    """½·φ, as (rows, parts × groups)."""
    return (chances.joint(goal.parts) / (2 * shares)).reshape(len(chances.outcome), -1)


def _dual_value(rule: Rule, delta: float) -> float:
    return rule.cost(rule.prices) - delta * float(np.abs(rule.prices).sum()) / 2


def _pruned(rules: list[Rule], weights: np.ndarray, duals: np.ndarray) -> list[Rule]:
    """The constant, the rules in use, and the cheapest of the others."""
    costs = np.array([rule.cost(duals) for rule in rules])
    costs[0] = costs[weights > 0] = -np.inf
    most = np.count_nonzero(weights) + IDLE_RULES * (len(duals) + 4)
    return [rules[at] for at in np.argsort(costs, kind="stable")[:most]]
