"""The conditions and the worst case of each named response, as docs/responses.md proves them."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import combinations, islice, permutations, product

import numpy as np

from frontier.checker.entries import ROUNDING, number, numbers, require
from frontier.checker.game import ON_REWARDS, PARITY, Game
from frontier.checker.nature import Nature
from frontier.storage.files import Document

# Up to these sizes, patterns of groups are enumerated. They must not fall below the solver's.
MOST_PATTERNS = 2**15
MOST_PRODUCTS = 3 * 10**8

Promise = dict[str, float]


class Responses:
    def __init__(self, game: Game, nature: Nature) -> None:
        self._game, self._law, self._unaware = game, game.law, nature.is_unaware
        self._groups = len(game.law.groups)
        self._is_squared_loss = game.is_binary and not game.has_custom_reward

    def bounds(self, name: str, parameters: Document) -> np.ndarray:
        """A bound for each criterion, infinite where nothing is promised."""
        if name == "best-constant":
            return np.minimum(self._listed({"regret": 0.0, PARITY: 0.0}), self._ceilings)
        rules: dict[str, Callable[[], Promise]] = {
            "mean": self._mean,
            "coin": self._coin,
            "follow": self._follow,
            "pool": self._pool,
            "median": self._median,
            "hedge": lambda: self._hedge(number(parameters["chance"], "hedge's chance")),
            "lean": lambda: self._lean(_delta(parameters), number(parameters["slope"], "a slope")),
            "straddle": self._straddle,
            "bridge": lambda: self._bridge(_delta(parameters)),
            "centre": self._centre,
            "shrink": lambda: self._shrink(_delta(parameters)),
            "blend": lambda: self._blend(parameters),
        }
        require(name in rules, f"no response is called {name!r}")
        require(self._game.is_forecasting, f"{name} needs actions and outcomes in [0, 1]")
        return np.minimum(self._listed(self._for_this_reward(rules[name]())), self._ceilings)

    def _listed(self, promise: Promise) -> np.ndarray:
        return np.array([promise.get(name, math.inf) for name in self._game.names])

    def _for_this_reward(self, promise: Promise) -> Promise:
        return {n: b for n, b in promise.items() if self._is_squared_loss or n not in ON_REWARDS}

    @cached_property
    def _ceilings(self) -> np.ndarray:
        """What holds however the Player plays."""
        if not self._game.is_forecasting:
            return self._listed({})
        promise = {
            "calibration": 1.0,
            "group-calibration": self._groups,
            PARITY: (self._forecasts[-1] - self._forecasts[0]) * self._law.tv,
            "regret": 1.0,
            "group-regret": self._law.shares.max(),
            "equalized-payoffs": 1.0,
            "loss": 1.0,
        }
        return self._listed(self._for_this_reward(promise))

    @cached_property
    def _forecasts(self) -> np.ndarray:
        return np.sort(np.array(self._game.actions, dtype=float))

    @cached_property
    def _rho(self) -> float:
        """The furthest that a point of [0, 1] lies from an action."""
        a = self._forecasts
        return max(a[0], 1 - a[-1], np.diff(a).max(initial=0.0) / 2)

    @cached_property
    def _nearest_loss(self) -> float:
        """The largest loss of the action nearest q: at 0, at 1, or midway between two actions."""
        a = self._forecasts
        q = (a[1:] + a[:-1]) / 2
        return max(a[0] ** 2, (1 - a[-1]) ** 2, ((q - a[:-1]) ** 2 + q * (1 - q)).max(initial=0.0))

    def _mean(self) -> Promise:
        return {
            "calibration": self._rho,
            PARITY: 0.0,
            "regret": 0.0,
            "equalized-payoffs": self._law.tv if self._unaware else 1.0,
            "loss": self._nearest_loss,
        }

    def _coin(self) -> Promise:
        a = self._forecasts
        require(a[0] <= 0.5 <= a[-1], "coin needs an action on each side of ½")
        loss = 0.25 + (0.5 - a[a <= 0.5].max()) * (a[a >= 0.5].min() - 0.5)
        return {
            "calibration": 0.5,
            "group-calibration": self._groups / 2,
            PARITY: 0.0,
            "regret": loss,
            "group-regret": self._law.shares.max() * loss,
            "equalized-payoffs": 0.0,
            "loss": loss,
        }

    def _follow(self) -> Promise:
        require(self._unaware, "follow needs an unaware Nature")
        return {
            "calibration": self._rho,
            "group-calibration": self._groups * self._rho,
            "regret": 0.0,
            "group-regret": 0.0,
            "equalized-payoffs": self._nearest_loss * self._law.tv,
            "loss": self._nearest_loss,
        }

    def _pool(self) -> Promise:
        return {"group-calibration": self._groups * self._rho + self._spread, PARITY: 0.0}

    @cached_property
    def _spread(self) -> float:
        """The most by which the upper half of the groups' mean outcomes can exceed the lower."""
        if not self._unaware or not self._can_enumerate(self._count_of_halves):
            return self._groups // 2
        return max(sums.clip(0).sum(axis=0).max() for sums in self._weighed(self._halves()))

    @cached_property
    def _count_of_halves(self) -> int:
        groups, half = self._groups, self._groups // 2
        return math.comb(groups, half) * math.comb(groups - half, half)

    def _halves(self) -> Iterator[np.ndarray]:
        """Each way to name an upper half of the groups, +1, and a lower half, −1."""
        groups, half = range(self._groups), self._groups // 2
        for upper in combinations(groups, half):
            for lower in combinations(set(groups) - set(upper), half):
                yield np.array([(s in upper) - (s in lower) for s in groups])

    def _median(self) -> Promise:
        return {"group-calibration": self._groups * self._rho + self._overlap}

    @cached_property
    def _overlap(self) -> float:
        """Σ_x of the lighter side, in the most even split of the groups at x."""
        if not self._can_enumerate(2 ** (self._groups - 1)):
            return self._groups / 2
        imbalance = total = self._law.conditionals.sum(axis=1)
        for sums in self._weighed(product([1], *[[1, -1]] * (self._groups - 1))):
            imbalance = np.minimum(imbalance, np.abs(sums).min(axis=1))
        return (total - imbalance).sum() / 2

    def _hedge(self, chance: float) -> Promise:
        require(0 <= chance <= 1, "hedge's chance is outside [0, 1]")
        require(self._can_enumerate(self._count_of_halves << self._groups), "hedge is too large")
        laws, worst = self._law.conditionals, 0.0
        outcomes = np.array(list(product([0, 1], repeat=self._groups))).T
        at_median = (laws.sum(axis=1, keepdims=True) - np.abs(laws @ (2 * outcomes - 1))) / 2
        for signs in self._halves():
            errors = chance * at_median + (1 - chance) * laws @ (signs[:, None] * outcomes)
            worst = max(worst, errors.max(axis=1).sum())
        gap = chance * (self._forecasts[-1] - self._forecasts[0]) * self._law.tv
        return {"group-calibration": self._groups * self._rho + worst, PARITY: gap}

    def _lean(self, delta: float, slope: float) -> Promise:
        require(self._unaware, "lean needs an unaware Nature")
        require(self._forecasts[0] == 0 and self._forecasts[-1] == 1, "lean needs 0 and 1")
        require(0 < slope <= 1e3, "lean's slope is outside (0, 1000]")
        require(self._groups > 1, "lean needs two groups or more")
        pairs = list(permutations(np.eye(self._groups), 2))
        require(self._can_enumerate(self._count_of_halves * len(pairs)), "lean is too large")
        tilted = (signs + slope * (high - low) for signs in self._halves() for high, low in pairs)
        reach = max(sums.clip(0).sum(axis=0).max() for sums in self._weighed(tilted))
        error = max(math.sqrt(reach) - math.sqrt(slope * delta), 0.0) ** 2
        return {"group-calibration": self._groups * self._rho + error, PARITY: delta}

    def _can_enumerate(self, patterns: int) -> bool:
        return patterns <= MOST_PATTERNS and patterns * self._law.masses.size <= MOST_PRODUCTS

    def _weighed(self, signs: Iterable[Iterable[float]]) -> Iterator[np.ndarray]:
        """Σ_s σ_s·Q^s(x) as (contexts, patterns), a few patterns σ at a time."""
        laws, remaining = self._law.conditionals, iter(signs)
        while batch := list(islice(remaining, max(2**20 // len(laws), 1))):
            yield laws @ np.array(batch, dtype=float).T

    def _step(self, name: str) -> float:
        """h. Floats miss the even grid by rounding, which moves a bound by far less than 1e-9."""
        a = self._forecasts
        require(self._groups == 2, f"{name} needs two groups")
        require(self._game.is_binary, f"{name} needs the outcomes 0 and 1")
        require(
            len(a) > 1 and np.abs(a - np.arange(len(a)) / (len(a) - 1)).max() <= ROUNDING,
            f"{name} needs the even grid",
        )
        return 1 / (len(a) - 1)

    def _straddle(self) -> Promise:
        h = self._step("straddle")
        gap = (1 - h) * self._law.tv
        return {"group-calibration": h if self._unaware else 1 - gap, PARITY: gap}

    def _bridge(self, delta: float) -> Promise:
        require(self._unaware, "bridge needs an unaware Nature")
        return {"group-calibration": max(self._law.tv - delta, self._step("bridge")), PARITY: delta}

    def _rounding(self, name: str) -> float:
        """What a group's regret gains when a forecast is rounded at random to two actions."""
        require(self._is_squared_loss, f"{name} needs the default reward and outcomes")
        require(self._forecasts[0] == 0 and self._forecasts[-1] == 1, f"{name} needs 0 and 1")
        return self._law.shares.max() * self._rho**2

    @cached_property
    def _apart(self) -> float:
        """The most that Nature can make min_c max_s γ_s·(c − q̄_s)²."""
        widths = self._law.shares**-0.5
        reach = self._law.distances if self._unaware else 1 - np.eye(self._groups)
        return (reach / np.add.outer(widths, widths)).max() ** 2

    def _centre(self) -> Promise:
        return {"group-regret": self._apart + self._rounding("centre"), PARITY: 0.0}

    def _shrink(self, delta: float) -> Promise:
        require(self._unaware, "shrink needs an unaware Nature")
        pooled = 1 - delta / self._law.tv if delta < self._law.tv else 0.0
        return {"group-regret": pooled**2 * self._apart + self._rounding("shrink"), PARITY: delta}

    def _blend(self, parameters: Document) -> Promise:
        weights = numbers(parameters["weights"], (self._groups,), "blend's list of weights")
        require((weights >= 0).all() and weights.any(), "blend needs weights of at least 0")
        pulls = self._law.masses * (weights / weights.max())
        totals = pulls.sum(axis=1, keepdims=True)
        say = np.divide(pulls, totals, out=np.zeros_like(pulls), where=totals > 0)
        regrets = (self._law.masses * (1 - say) ** 2).sum(axis=0)
        return {"group-regret": regrets.max() + self._rounding("blend")}


def _delta(parameters: Document) -> float:
    delta = number(parameters["delta"], "a response's δ")
    require(delta >= 0, "a response's δ is negative")
    return delta
