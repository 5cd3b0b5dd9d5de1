"""The criteria, written a second time from their definitions in docs/theory.md."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from frontier.checker.custom import Evaluations
from frontier.checker.entries import require, unknown
from frontier.checker.game import ON_REWARDS, Game
from frontier.checker.measures import Measure
from frontier.checker.payoffs import Payoff, Quantities, Regrets, Residuals
from frontier.checker.rationals import Rationals


class Criteria:
    """`payoffs` holds the objective's, then each constraint's. `kinds` is each context's kind."""

    def __init__(self, game: Game, evaluations: Evaluations, *, as_observed: bool) -> None:
        self._shortfalls = game.law.shortfalls if as_observed else None
        self._game, self._evaluations = game, evaluations
        self._groups, self.kinds = len(game.law.groups), evaluations.kinds
        self.payoffs = [self._define(name) for name in game.names]

    def _define(self, name: str) -> Payoff:
        shares = self._game.law.exact_shares
        match name:
            case _ if name in self._game.custom:
                return self._users_own(name)
            case "calibration":
                return self._calibration(Measure("l1"), _ones(1))
            case "group-calibration":
                return self._calibration(Measure("l1"), shares)
            case "worst-group-calibration":
                return self._calibration(Measure("l1", self._groups), shares)
            case "weighted-group-calibration":
                return self._calibration(Measure("l1"), _ones(self._groups))
            case "regret" | "group-regret":
                places = self._action_places(by_group=name == "group-regret")
                return Regrets(Measure("shortfall"), self._rewards, places, _ones(places.max() + 1))
            case "demographic-parity":
                return self._by_group("range", self._forecasts[..., None], [shares])
            case "distribution-parity":
                return self._tails()
            case "equalized-payoffs":
                return self._by_group("range", self._rewards[..., None], [shares])
            case "loss":
                return self._overall("shortfall", self._rewards[..., None])
            case "equalized-odds":
                return self._forecasts_given([0, 1])
            case "equal-opportunity":
                return self._forecasts_given([1])
        raise unknown("criterion", name)

    def sags(self, name: str, payoff: Payoff, direction: np.ndarray) -> Rationals:
        """Four times the cost's dip below its chord, midway along each step: (atoms, steps)."""
        knots, prices = self._forecasts[0, :, 0], payoff.prices(direction)
        steps = knots[:, 1:] - knots[:, :-1]
        if isinstance(payoff, Residuals):  # u(a)·(a − y), with u linear along the step
            return (prices[:, 1:] - prices[:, :-1]) * steps
        if name in ON_REWARDS:  # a multiple of −(a − y)²
            return -prices * steps * steps
        return steps * Rationals.of([0])

    def _tails(self) -> Payoff:
        """The chance of reaching each action but the lowest, which everyone reaches."""
        forecasts = self._forecasts.numerators
        cuts = sorted(forecasts[0, 0, 0])[1:] or [forecasts[0, 0, 0, 0]]
        reached = (forecasts[0, 0, 0][:, None] >= np.array(cuts, dtype=object)).astype(int)
        table = np.broadcast_to(reached.astype(object), (*forecasts.shape, len(cuts)))
        return self._by_group(
            "range", Rationals(table, 1), [self._game.law.exact_shares] * len(cuts)
        )

    def _users_own(self, name: str) -> Payoff:
        shares = self._game.law.exact_shares
        table, saved = Rationals.of(self._evaluations.payoffs[name]), self._game.custom[name]
        if saved["by_group"]:
            return self._by_group(saved["measure"], table, [shares] * table.numerators.shape[4])
        return self._overall(saved["measure"], table)

    def _owners(self, *, by_group: bool) -> np.ndarray:
        members = self._game.law.members
        return members if by_group else 0 * members[:1]

    def _action_places(self, *, by_group: bool) -> np.ndarray:
        """One coordinate for each action, group after group if they are kept apart."""
        actions = len(self._game.actions)
        return self._owners(by_group=by_group)[..., None] * actions + np.arange(actions)

    def _calibration(self, measure: Measure, given: np.ndarray) -> Payoff:
        places = self._action_places(by_group=len(given) > 1)
        return Residuals(measure, self._residuals, places, np.repeat(given, places.shape[2]))

    def _overall(self, measure: str, table: Rationals) -> Payoff:
        count = table.numerators.shape[4]
        places = self._owners(by_group=False)[..., None] + np.arange(count)
        return Quantities(_measure(measure, count, 1), table, places, _ones(count))

    def _by_group(self, measure: str, table: Rationals, given: list[np.ndarray]) -> Payoff:
        """One coordinate for each group, quantity after quantity."""
        places = self._owners(by_group=True)[..., None] + np.arange(len(given)) * self._groups
        divisors = np.concatenate(given)
        return Quantities(_measure(measure, len(divisors), len(given)), table, places, divisors)

    def _forecasts_given(self, outcomes: list[int]) -> Payoff:
        shares = self._game.law.outcome_shares()
        given = [shares[outcome] for outcome in outcomes]
        require(all(all(masses) for masses in given), "a group lacks an outcome that is given")
        happened = Rationals.of(np.eye(2)[:, None, outcomes])
        return self._by_group("range", self._forecasts[..., None] * happened, given)

    @cached_property
    def _forecasts(self) -> Rationals:
        game = self._game
        require(game.is_forecasting, "its criteria need actions and outcomes in [0, 1]")
        exact = Rationals.of(np.array(game.actions, dtype=float))
        shape = (1, len(game.law.atoms), len(game.outcomes), len(game.actions))
        return Rationals(np.broadcast_to(exact.numerators, shape), exact.denominator)

    @cached_property
    def _residuals(self) -> Rationals:
        return self._forecasts - Rationals.of(np.array(self._game.outcomes, dtype=float))[:, None]

    @cached_property
    def _rewards(self) -> Rationals:
        if self._evaluations.reward is not None:
            return Rationals.of(self._evaluations.reward)
        rewards = -(self._residuals * self._residuals)
        if self._shortfalls is None:
            return rewards
        # (a − y)² is y·(a − 1)² + (1 − y)·a² − y(1 − y).
        return rewards + Rationals.of(self._shortfalls)[:, None, None]


def _measure(name: str, coordinates: int, ranges: int) -> Measure:
    """The largest |v| is the largest of sums that have one term each."""
    if name == "linf":
        return Measure("l1", coordinates)
    require(name in ("l1", "shortfall", "range"), f"no measure is {name!r}")
    return Measure(name, ranges if name == "range" else 1)


def _ones(count: int) -> np.ndarray:
    return np.full(count, Fraction(1))
