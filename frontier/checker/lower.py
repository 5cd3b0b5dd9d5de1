"""Lower bounds, in exact rationals.

For u and each w in its polytope, prices ≥ 0 and a strategy q that Nature may play,

    ε*(levels) ≥ Σ_x min_a ⟨λ, m_x(a, q)⟩ − prices·levels,   λ = (u, price₁·w₁, price₂·w₂, …).

With continuous actions the minimum is over all of [0, 1], and λ is joined by straight lines
between the saved actions.
"""

import math
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from frontier.base.files import Document
from frontier.checker.criteria import Criteria
from frontier.checker.entries import TOLERANCE, Flaw, in_chunks, number, numbers, position, require
from frontier.checker.game import Game
from frontier.checker.nature import Nature
from frontier.checker.rationals import Rationals


class LowerBounds:
    """Checks the points of one frontier, which often share a strategy or a whole line."""

    def __init__(
        self, game: Game, criteria: Criteria, nature: Nature, strategies: list[Any]
    ) -> None:
        self._game, self._criteria, self._nature = game, criteria, nature
        self._strategies = strategies
        self._intercepts: dict[tuple[bytes, bytes, int], Fraction] = {}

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
        costs, sags = [], []
        for name, payoff, piece, price in zip(
            self._game.names, payoffs, pieces, [1.0, *prices], strict=True
        ):
            require(payoff.measure.contains(piece), f"the direction leaves the polytope of {name}")
            costs.append(payoff.costs(piece * Fraction(price)))
            if self._game.is_continuous:
                sags.append(self._criteria.sags(name, payoff, piece * Fraction(price)))
        # Adding nothing brings both to one denominator, so fine that rounding down loses nothing.
        table, kinds = reduce(add, costs), self._criteria.kinds
        sag = reduce(add, sags) if sags else None
        if sag is not None:
            nothing = Rationals(
                np.zeros(1, dtype=object), table.denominator * sag.denominator << 64
            )
            table, sag = table + nothing, sag + nothing
        members = np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1])
        shape = (len(members), *table.numerators.shape[1:])
        law, given = self._game.law, self._nature.strategy(self._strategies[strategy])
        total = Fraction(0)
        for contexts, of_kind in zip(
            members, np.broadcast_to(table.numerators, shape), strict=True
        ):
            of_steps = None if sag is None else np.repeat(sag.numerators, shape[2], axis=0)
            cheapest = _Cheapest(of_kind.reshape(-1, shape[3]), of_steps)
            for chunk in in_chunks(len(contexts), shape[1] * shape[2] + shape[3] // 4):
                at = contexts[chunk]
                joint = Rationals.of(law.weights[at])[..., None] * self._nature.chances(given, at)
                masses = Rationals(joint.numerators.reshape(len(at), -1), joint.denominator)
                total += Fraction(cheapest.total(masses), masses.denominator)
        return total / law.total / table.denominator


class _Cheapest:
    """Σ_x min_a Σ_j masses[x, j]·costs[j, a], for whole numbers, over the numerators of `masses`.

    With `sags`, the minimum is also over each θ in [0, 1] and step of the grid, of
    (1 − θ)·(the cost before it) + θ·(the cost after it) − θ(1 − θ)·Σ_j masses[x, j]·sags[j, step].

    Floats only rule out the choices that cost more than the cheapest by more than rounding can
    explain. The others are compared, and summed, as integers.
    """

    def __init__(self, costs: np.ndarray, sags: np.ndarray | None) -> None:
        self._by_action = np.array(list(dict.fromkeys(map(tuple, costs.T))), dtype=object)
        self._steps = np.zeros((3, 0, len(costs)), dtype=object)  # before, after and sag
        if sags is not None:
            self._steps = np.stack([costs.T[:-1], costs.T[1:], sags.T])[:, (sags > 0).any(axis=0)]
        size = max(np.abs(self._by_action).max(), np.abs(self._steps).max(initial=1))
        self._rough = Rationals(self._by_action, size).floats()
        self._rough_steps = Rationals(self._steps, size).floats()
        # A sum of d products of rounded numbers is off by under (d + 3)·2⁻⁵³ of its terms' sizes.
        sizes = np.abs(self._rough).max(axis=0) + np.abs(self._rough_steps[2]).max(
            axis=0, initial=0
        )
        self._errors = (len(costs) + 8) * 2.0**-50 * sizes

    def total(self, masses: Rationals) -> int:
        exact = masses.numerators
        weights = Rationals(exact, np.abs(exact).max() or 1).floats()
        estimates, margins = weights @ self._rough.T, weights @ self._errors + 1e-300  # underflow
        ceilings = (estimates.min(axis=1) + margins)[:, None]
        rows, actions = np.nonzero(estimates <= ceilings)
        costs = np.concatenate(
            [
                (exact[rows[at]] * self._by_action[actions[at]]).sum(axis=1)
                for at in in_chunks(len(rows), exact.shape[1])
            ]
        )
        least = np.minimum.reduceat(costs, np.searchsorted(rows, range(len(exact))))
        if self._steps.size:
            self._lower_to_vertices(least, exact, weights, ceilings)
        return least.sum()

    def _lower_to_vertices(
        self, least: np.ndarray, exact: np.ndarray, weights: np.ndarray, ceilings: np.ndarray
    ) -> None:
        before, after, sag = weights @ self._rough_steps.swapaxes(1, 2)
        # No parabola dips by more than a quarter of its sag.
        rows, steps = np.nonzero(np.minimum(before, after) - np.maximum(sag, 0) / 4 <= ceilings)
        for at in in_chunks(len(rows), 3 * exact.shape[1]):
            before, after, sag = (exact[rows[at]] * self._steps[:, steps[at]]).sum(axis=2)
            dips = sag > np.abs(after - before)
            before, after, sag = before[dips], after[dips], sag[dips]
            vertices = before + -((sag + before - after) ** 2) // (4 * sag)  # rounded down
            np.minimum.at(least, rows[at][dips], vertices)
