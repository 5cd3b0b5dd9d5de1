"""Lower bounds, in exact rationals.

For u and each w in its polytope, prices ≥ 0 and a strategy q that Nature may play,

    ε*(levels) ≥ Σ_x min_a ⟨λ, m_x(a, q)⟩ − prices·levels,   λ = (u, price₁·w₁, price₂·w₂, …).
"""

import math
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from frontier.base.files import Document
from frontier.checker.criteria import Criteria
from frontier.checker.entries import TOLERANCE, Flaw, number, numbers, position, require
from frontier.checker.game import Game
from frontier.checker.nature import Nature
from frontier.checker.rationals import Rationals

CHUNK = 2**18  # products of big integers held at once


class LowerBounds:
    """Checks the points of one frontier, which often share a strategy or a whole line."""

    def __init__(
        self, game: Game, criteria: Criteria, nature: Nature, strategies: list[Any]
    ) -> None:
        self._game, self._criteria, self._nature = game, criteria, nature
        self._strategies = strategies
        self._intercepts: dict[tuple[bytes, bytes, int], Fraction] = {}
        self._last_masses: tuple[int, Rationals] | None = None

    def check(self, point: Document, levels: list[float]) -> None:
        """Raise a Flaw unless the point's `lower` follows from its certificate."""
        certificate, payoffs = point["certificate"], self._criteria.payoffs
        length = sum(len(payoff.divisors) for payoff in payoffs)
        direction = numbers(certificate["direction"], (length,), "the certificate's direction")
        prices = numbers(certificate["prices"], (len(levels),), "the list of prices")
        require((prices >= 0).all(), "a price is negative")
        strategy = position(certificate["strategy"], len(self._strategies), "strategy")
        line = (direction.tobytes(), prices.tobytes(), strategy)
        if line not in self._intercepts:
            self._intercepts[line] = self._intercept(direction, prices, strategy)
        charges = (Fraction(p) * Fraction(level) for p, level in zip(prices, levels, strict=True))
        height = self._intercepts[line] - sum(charges)

        lower = math.inf if point["lower"] is None else number(point["lower"], "lower")
        # With u = 0 the prices can be scaled up without end, and a positive height with them.
        if height <= 0 or direction[: len(payoffs[0].divisors)].any():
            require(lower < math.inf, "the certificate does not prove the level infeasible")
            proved = max(height, Fraction(0))
            if lower > proved + Fraction(TOLERANCE):
                raise Flaw(f"lower is {lower:.10g}, but its certificate gives {float(proved):.10g}")
        stored, actual = number(certificate["intercept"], "the intercept"), self._intercepts[line]
        require(
            stored <= actual + Fraction(TOLERANCE * (1 + prices.sum())),
            f"the intercept is {stored:.10g}, but its direction gives {float(actual):.10g}",
        )

    def highest(self, levels: list[float]) -> float:
        """The best lower bound at these levels, from all the lines checked so far."""
        lines = self._intercepts.items()
        heights = (float(c) - float(np.frombuffer(line[1]) @ levels) for line, c in lines)
        return max(heights, default=0.0)

    def _intercept(self, direction: np.ndarray, prices: np.ndarray, strategy: int) -> Fraction:
        payoffs = self._criteria.payoffs
        ends = np.cumsum([len(payoff.divisors) for payoff in payoffs])
        pieces = np.split(Rationals.of(direction).fractions(), ends[:-1])
        costs = []
        for name, payoff, piece, price in zip(
            self._game.names, payoffs, pieces, [1.0, *prices], strict=True
        ):
            require(payoff.measure.contains(piece), f"the direction leaves the polytope of {name}")
            costs.append(payoff.costs(piece * Fraction(price)))
        table, masses, kinds = reduce(add, costs), self._masses(strategy), self._criteria.kinds
        members = np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1])
        shape = (len(members), *table.numerators.shape[1:])
        total = sum(
            _least_costs(masses[contexts], of_kind.reshape(-1, shape[3]))
            for contexts, of_kind in zip(
                members, np.broadcast_to(table.numerators, shape), strict=True
            )
        )
        return Fraction(total, table.denominator * masses.denominator)

    def _masses(self, strategy: int) -> Rationals:
        """P(x, s, y), with a row for each context. It is large, so only the latest is kept."""
        if self._last_masses is None or self._last_masses[0] != strategy:
            joint = self._game.law.exact[..., None] * self._nature.strategy(
                self._strategies[strategy]
            )
            rows = joint.numerators.reshape(len(joint.numerators), -1)
            self._last_masses = strategy, Rationals(rows, joint.denominator)
        return self._last_masses[1]


def _least_costs(masses: Rationals, costs: np.ndarray) -> int:
    """Σ_x min_a Σ_j masses[x, j]·costs[j, a], over the numerators of `masses`.

    Floats only rule out the actions that cost more than the cheapest by more than rounding can
    explain. The others are compared, and summed, as integers.
    """
    by_action = np.array(list(dict.fromkeys(map(tuple, costs.T))), dtype=object)
    rough = Rationals(by_action, np.abs(by_action).max() or 1).floats()
    # A sum of d products of rounded numbers is off by under (d + 3)·2⁻⁵³ of its terms' sizes.
    errors = (len(costs) + 3) * 2.0**-50 * np.abs(rough).max(axis=0)
    total, step = 0, max(CHUNK // by_action.size, 1)
    for start in range(0, len(masses.numerators), step):
        chunk = masses[start : start + step]
        weights = chunk.floats()
        estimates, margins = weights @ rough.T, weights @ errors + 1e-300  # for underflow
        rows, actions = np.nonzero(estimates <= (estimates.min(axis=1) + margins)[:, None])
        exact = (chunk.numerators[rows] * by_action[actions]).sum(axis=1)
        total += np.minimum.reduceat(exact, np.searchsorted(rows, range(len(weights)))).sum()
    return total
