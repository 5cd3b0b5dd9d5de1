"""A point of a frontier, with the evidence for both of its ends."""

import math
from dataclasses import dataclass, field

import numpy as np

from frontier.base.codec import Bound, Floats, Unstored, derived
from frontier.base.printing import printable
from frontier.base.tolerances import EXACT
from frontier.frontiers import account
from frontier.game.rules import Rules
from frontier.population.distribution import Distribution
from frontier.solver.evidence import Guarantee, Policy


@dataclass(frozen=True, eq=False)
class Certificate:
    """A line under the whole frontier: ε*(levels) ≥ intercept − prices·levels.

    Attributes
    ----------
    direction : ndarray
        u, and then each constraint's w.
    prices : ndarray
        One for each constraint.
    intercept : float
    strategy : ndarray
        Nature's q.
    """

    direction: Floats = field(repr=False)
    prices: Floats
    intercept: float
    strategy: Unstored[np.ndarray] = field(repr=False)

    def height(self, levels: np.ndarray) -> float:
        """The line's height at a level of each constraint."""
        return self.intercept - float(self.prices @ levels)


@dataclass(frozen=True, eq=False, kw_only=True)
class Point:
    """The frontier at one level.

    Attributes
    ----------
    tau, delta : float or None
        The level. τ is for the two parities alone.
    lower, upper : float
        The proved bounds. Both are infinite if the level is infeasible.
    closed_form : float or None
        The formula for every forecast in [0, 1], where there is one.
    sampling_interval : (float, float) or None
        The range of the frontier over the 95% interval of TV.
    timed_out : bool
        Whether a time limit or Ctrl-C cut the work short.
    certificate : Certificate
        The line that proves `lower`.
    held_out : dict or None
        Each criterion's violation when `policy` meets Q's held-out rows, for the observed Nature.
    """

    tau: float | None
    delta: float | None
    lower: Bound
    upper: Bound
    closed_form: float | None
    sampling_interval: tuple[float, float] | None
    timed_out: bool
    certificate: Certificate = field(repr=False)
    # `policy` and `responses` give these two in the forms that later releases keep.
    best_reply: Unstored[Policy | None] = field(repr=False)
    mixture: Unstored[tuple[tuple[float, Guarantee], ...]] = field(repr=False)
    distribution: Unstored[Distribution] = field(repr=False)
    rules: Unstored[Rules] = field(repr=False)
    held_out: dict[str, float] | None = field(default=None, repr=False)

    @derived(repr=False)
    @property
    def status(self) -> str:
        """The word "exact" if the bounds meet within 1e-6, and else "bounded" or "infeasible"."""
        if self.lower == math.inf:
            return "infeasible"
        return "exact" if self.upper - self.lower <= EXACT else "bounded"

    @property
    def strategy(self) -> np.ndarray:
        """Nature's worst strategy found, as (contexts, signals, outcomes).

        An aware or observed Nature has a row for each group, or for each of `Q.atoms` if groups
        overlap, and an unaware one has one row. A partial awareness has those rows, and then that.
        """
        return self.certificate.strategy

    @property
    def outcome_chances(self) -> np.ndarray:
        """What `strategy` gives each group or atom, as (contexts, groups, outcomes)."""
        return self.rules.nature.matrix(self.distribution.atoms.labels) @ self.strategy

    @property
    def policy(self) -> np.ndarray | None:
        """The Player's best reply to `strategy`, as (contexts, actions) probabilities.

        It is None at an infeasible level, or if time ran out first. With continuous actions it is
        the best on the search's grid, `rules.actions`.
        """
        reply = self.best_reply
        return None if reply is None else reply.probabilities[reply.blocks].toarray()

    @property
    def responses(self) -> dict[str, float]:
        """The responses whose mixture proves `upper`, with their weights."""
        weights: dict[str, float] = {}
        for weight, guarantee in self.mixture:
            weights[guarantee.response.kind] = weights.get(guarantee.response.kind, 0.0) + weight
        return weights

    def explain(self) -> str:
        """In words: what Nature does, how the Player answers, and why the bounds hold."""
        headline = account.headline(
            self.distribution, self.rules, self.delta, self.lower, self.upper, self.status
        )
        play = account.play(self.distribution, self.rules, self.strategy, self.best_reply)
        reasons = account.reasons(self.lower, self.upper, self.responses)
        return "\n".join([*map(printable, [headline, "", *play]), "", *reasons])
