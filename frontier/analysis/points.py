"""A point of a frontier, with the evidence for both of its ends."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from frontier.data.distribution import Distribution
from frontier.game.rules import Rules
from frontier.solver.brackets import EXACT, Bracket
from frontier.solver.evidence import Direction, Guarantee, Line, Mixture, Policy
from frontier.storage.codec import finite_or_null
from frontier.storage.files import Document


@dataclass(frozen=True, eq=False)
class Certificate:
    """A line under the whole frontier: ε*(levels) ≥ intercept − prices·levels.

    `direction` is u and then each constraint's w, and `strategy` is Nature's q.
    """

    direction: np.ndarray = field(repr=False)
    prices: np.ndarray
    intercept: float
    strategy: np.ndarray = field(repr=False)


@dataclass(frozen=True, eq=False)
class Point:
    """The frontier at one level lies in [lower, upper]. Both are infinite if it is infeasible.

    `closed_form` is the published formula, where there is one. `sampling_interval` is the range
    of the frontier over the 95% interval of TV.
    """

    tau: float | None
    delta: float | None
    lower: float
    upper: float
    closed_form: float | None
    sampling_interval: tuple[float, float] | None
    timed_out: bool
    _bracket: Bracket = field(repr=False)
    _distribution: Distribution = field(repr=False)
    _rules: Rules = field(repr=False)

    @property
    def status(self) -> str:
        if self.lower == math.inf:
            return "infeasible"
        return "exact" if self.upper - self.lower <= EXACT else "bounded"

    @property
    def strategy(self) -> np.ndarray:
        """Nature's worst strategy found, as (contexts, groups, outcomes).

        An unaware Nature has one row in place of the groups.
        """
        return self._bracket.line.strategy

    @property
    def policy(self) -> np.ndarray | None:
        """The Player's best reply to `strategy`, as (contexts, actions) probabilities.

        It is None at an infeasible level, or if time ran out first.
        """
        policy = self._bracket.policy
        return None if policy is None else policy.probabilities[policy.blocks].toarray()

    @property
    def certificate(self) -> Certificate:
        line = self._bracket.line
        return Certificate(
            line.direction.points, line.direction.prices, line.intercept, line.strategy
        )

    @property
    def responses(self) -> dict[str, float]:
        """The responses whose mixture proves `upper`, with their weights."""
        weights: dict[str, float] = {}
        for weight, guarantee in self._bracket.mixture.parts:
            weights[guarantee.response] = weights.get(guarantee.response, 0.0) + weight
        return weights

    def explain(self) -> str:
        """In words: what Nature does, how the Player answers, and why the bounds hold."""
        from frontier.analysis.account import account  # it reads points, so it comes after them

        return account(self)


def points_to_json(points: tuple[Point, ...]) -> Document:
    """Points share strategies and policies, so each is stored once and referred to by number."""
    strategies: dict[int, np.ndarray] = {}
    policies: dict[int, Policy] = {}

    def number(item: Any, pool: dict[int, Any]) -> int | None:
        if item is None:
            return None
        pool.setdefault(id(item), item)
        return list(pool).index(id(item))

    def stored(point: Point) -> Document:
        line, mixture = point._bracket.line, point._bracket.mixture
        return {
            "tau": point.tau,
            "delta": point.delta,
            "lower": finite_or_null(point.lower),
            "upper": finite_or_null(point.upper),
            "closed_form": point.closed_form,
            "status": point.status,
            "timed_out": point.timed_out,
            "sampling_interval": point.sampling_interval and list(point.sampling_interval),
            "policy": number(point._bracket.policy, policies),
            "certificate": {
                "direction": line.direction.points.tolist(),
                "prices": line.direction.prices.tolist(),
                "intercept": line.intercept,
                "strategy": number(line.strategy, strategies),
            },
            "responses": [
                {
                    "response": guarantee.response,
                    "weight": weight,
                    "bounds": guarantee.bounds.tolist(),
                    "parameters": guarantee.parameters,
                    "policy": number(guarantee.policy, policies),
                }
                for weight, guarantee in mixture.parts
            ],
        }

    return {
        "points": [stored(point) for point in points],
        "strategies": [strategy.tolist() for strategy in strategies.values()],
        "policies": [_policy_to_json(policy) for policy in policies.values()],
    }


def points_from_json(
    frontier: Document, distribution: Distribution, rules: Rules
) -> tuple[Point, ...]:
    contexts, actions = len(distribution.contexts), len(rules.actions)
    strategies = [
        np.array(strategy, dtype=float).reshape(contexts, -1, len(rules.outcomes))
        for strategy in frontier["strategies"]
    ]
    policies = [_policy_from_json(policy, contexts, actions) for policy in frontier["policies"]]

    def policy(stored: Document) -> Policy | None:
        return None if stored["policy"] is None else policies[stored["policy"]]

    def point(stored: Document) -> Point:
        lower, upper = (
            math.inf if stored[k] is None else float(stored[k]) for k in ("lower", "upper")
        )
        certificate, interval = stored["certificate"], stored["sampling_interval"]
        direction = Direction(
            np.array(certificate["direction"], float), np.array(certificate["prices"], float)
        )
        line = Line(direction, strategies[certificate["strategy"]], certificate["intercept"])
        parts = tuple(
            (
                part["weight"],
                Guarantee(
                    part["response"], np.array(part["bounds"]), part["parameters"], policy(part)
                ),
            )
            for part in stored["responses"]
        )
        bracket = Bracket(
            lower, upper, line, policy(stored), Mixture(upper, parts), stored["timed_out"]
        )
        tau, delta, closed_form = (
            None if stored[k] is None else float(stored[k]) for k in ("tau", "delta", "closed_form")
        )
        return Point(
            tau,
            delta,
            lower,
            upper,
            closed_form,
            interval and tuple(interval),
            stored["timed_out"],
            bracket,
            distribution,
            rules,
        )

    return tuple(point(stored) for stored in frontier["points"])


def _policy_to_json(policy: Policy) -> Document:
    rows = policy.probabilities.tolil()
    return {
        "blocks": policy.blocks.tolist(),
        "actions": [[int(action) for action in row] for row in rows.rows],
        "probabilities": [[float(chance) for chance in row] for row in rows.data],
    }


def _policy_from_json(stored: Document, contexts: int, actions: int) -> Policy:
    starts = np.cumsum([0] + [len(row) for row in stored["actions"]])
    entries = np.concatenate(stored["probabilities"]), np.concatenate(stored["actions"]), starts
    probabilities = sparse.csr_array(entries, shape=(len(starts) - 1, actions))
    probabilities.check_format()
    return Policy(np.array(stored["blocks"], dtype=np.int32).reshape(contexts), probabilities)
