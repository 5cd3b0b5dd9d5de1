"""From rough prices to an optimal policy, by Mehrotra's method on the columns likely to matter.

Every step prices all the columns, and takes in those that it should have had.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from frontier.solver.interior.annealing import Point
from frontier.solver.interior.columns import Kept, likely
from frontier.solver.interior.program import longest_step

PARTS = (1, 0.5, 0.2)  # of a step, tried in turn
NEAR, SPENT = 1e-8, 1e-14  # the duality gaps between which answers are worth checking
WIDER = 3  # the first barrier over annealing's, so that rare actions have room to move
KEEPS = 1e-10  # the excess over a level that is taken for rounding error
# A few columns would cut every step short. These shares of the values and slacks may overshoot,
SPARED_VALUES, SPARED_SLACKS = 0.002, 0.004
HELD = 0.2  # and are then held at this share of what they were.
MOST_SPARING = 200_000  # contexts. Past this, the steps that sparing adds cost more than it saves.
EXACTING = 1e-5  # below this gap no value is spared, since holding one breaks the equations
PLAYED = 0.03  # the chance at which a column is worth taking to the next level


class Candidate(NamedTuple):
    actions: np.ndarray  # (contexts,): what each plays, unless it is among the `mixed`
    mixed: np.ndarray
    chances: sparse.csr_array  # (mixed, actions)
    violations: np.ndarray
    prices: np.ndarray
    bound: float  # the dual's value at those prices, on the kept columns

    def keeps(self, levels: np.ndarray) -> bool:
        return bool((self.violations[1:] <= levels + KEEPS).all())


class Iterate(NamedTuple):
    """Its slacks are those of its prices whatever the levels, so it can start any level."""

    kept: Kept
    values: np.ndarray
    slacks: np.ndarray
    prices: np.ndarray

    @property
    def gap(self) -> float:
        return float(self.values @ self.slacks)


class Step(NamedTuple):
    values: np.ndarray
    slacks: np.ndarray
    prices: np.ndarray
    primal: float  # how much of it the values can take
    dual: float


class Newton:
    """The optimality conditions, made linear at one point, with the simplices eliminated."""

    def __init__(
        self, kept: Kept, target: np.ndarray, values: np.ndarray, slacks: np.ndarray
    ) -> None:
        self._kept, self._values, self._slacks = kept, values, slacks
        self._target, self.gap = target - kept.fixed_mean, values @ slacks
        self._residual = kept.mean(values) - self._target
        self._weights = values / slacks
        weights = self._weights[: kept.count]
        self._totals = kept.total(weights)
        self._shares = weights / self._totals
        self._solve = kept.program.solver(kept.curvature(weights), self._weights[kept.count :])

    def towards(self, change: np.ndarray) -> Step:
        """The step that meets the equations, and changes each value·slack by this much."""
        kept, count = self._kept, self._kept.count
        wanted = change / self._slacks
        surplus, balanced = kept.total(wanted[:count]), wanted.copy()
        balanced[:count] -= self._shares * surplus
        prices = self._solve(self._residual + kept.mean(balanced))
        slacks = kept.priced(prices)
        slacks[:count] -= kept.total(self._shares * slacks[:count])
        values = balanced - self._weights * slacks
        slacks[:count] += surplus / self._totals
        primal = self._length(self._values, values, SPARED_VALUES * (self.gap > EXACTING))
        return Step(
            values, slacks, prices, primal, self._length(self._slacks, slacks, SPARED_SLACKS)
        )

    def _length(self, positives: np.ndarray, changes: np.ndarray, spared: float) -> float:
        """The longest step for all the frame's columns, and all but a share of the contexts'."""
        count = self._kept.count
        spared *= len(self._kept.program.masses) <= MOST_SPARING
        return min(
            longest_step(positives[:count], changes[:count], int(spared * count)),
            longest_step(positives[count:], changes[count:]),
        )

    def safe(self, step: Step) -> Step:
        """The step, or if sparing columns would widen the gap, as much of it as spares none."""
        if np.dot(*self.moved(step, 1)) <= self.gap:
            return step
        primal = longest_step(self._values, step.values)
        return step._replace(primal=primal, dual=longest_step(self._slacks, step.slacks))

    def moved(self, step: Step, part: float) -> tuple[np.ndarray, np.ndarray]:
        """The values and slacks after a part of the step.

        A context's slacks can all rise together, as its simplex's own price falls.
        """
        kept, count = self._kept, self._kept.count
        values = self._values + part * step.primal * step.values
        values = np.where(values > 1e-3 * self._values, values, HELD * self._values)
        values[:count] *= kept.masses / kept.total(values[:count])
        slacks = self._slacks + part * step.dual * step.slacks
        lacking = np.where(slacks > 1e-3 * self._slacks, 0, slacks - HELD * self._slacks)
        slacks[:count] -= kept.least(lacking[:count])[kept.owners]
        return values, slacks

    def corrected(self, direct: Step) -> Step:
        """Mehrotra's correction of the direct step, then Gondzio's."""
        values, slacks = self._values, self._slacks
        products = values * slacks
        reached = (values + direct.primal * direct.values) @ (slacks + direct.dual * direct.slacks)
        aim = min((reached / products.sum()) ** 2, 0.2) * products.mean()
        damping = min(1, 2 * direct.primal * direct.dual)  # after a short step this term misleads
        change = aim - products - damping * direct.values * direct.slacks
        step = self.towards(change)
        for _ in range(2):
            if min(step.primal, step.dual) > 0.9:
                break
            further = (values + min(1, step.primal + 0.3) * step.values) * (
                slacks + min(1, step.dual + 0.3) * step.slacks
            )
            change = change + np.maximum(np.clip(further, aim / 10, aim * 10) - further, -10 * aim)
            other = self.towards(change)
            if other.primal + other.dual < step.primal + step.dual:
                break
            step = other
        return step

    def rounded(self, direct: Step) -> np.ndarray:
        """The values after the direct step, without those that it all but empties.

        What that and rounding error leave of the equations is mended with the same factors.
        """
        kept, count = self._kept, self._kept.count
        values = self._values + direct.values
        is_played = values > 1e-2 * self._values
        for _ in range(3):
            values = np.maximum(values, 0) * is_played
            values[:count] *= kept.masses / kept.total(values[:count])
            costs = kept.priced(self._solve(kept.mean(values) - self._target))
            costs[:count] -= kept.total(self._shares * costs[:count])
            values -= self._weights * costs
        return np.maximum(values, 0) * is_played

    def without_errors(self) -> np.ndarray:
        """How the prices change if squared error stops counting."""
        kept, pull = self._kept, np.zeros(len(self._values))
        pull[: kept.count] = kept.errors - kept.total(self._shares * kept.errors)
        return self._solve(kept.mean(self._weights * pull))


def first_iterate(kept: Kept, start: Point) -> Iterate:
    """A point near the central path, at annealing's prices."""
    program, prices = kept.program, start.prices
    barrier = WIDER * start.temperature / len(program.masses)
    values, slacks = _entering(kept, prices, barrier, *np.zeros((2, kept.count)))
    frame_slacks = np.maximum(program.slacks(prices), 1e-16)
    values = np.r_[values, np.maximum(start.frame_values, barrier / frame_slacks)]
    return Iterate(kept, values, np.r_[slacks, frame_slacks], prices)


def thinned(iterate: Iterate) -> Iterate:
    """On only the columns that it plays or nearly plays, or they would pile up level by level."""
    kept, values, slacks, prices = iterate
    program, count = kept.program, kept.count
    near = likely(program, program.feature_costs(prices, kept.accuracy), kept.accuracy)
    is_played = values[:count] > PLAYED * kept.masses
    fewer = Kept(program, near.usual, np.r_[near.keys, kept.keys[is_played]], kept.accuracy)
    places = np.minimum(kept.keys.searchsorted(fewer.keys), count - 1)
    known = np.stack([values[places], slacks[places]]) * (kept.keys[places] == fewer.keys)
    new_values, new_slacks = _entering(fewer, prices, iterate.gap / len(values), *known)
    return Iterate(
        fewer, np.r_[new_values, values[count:]], np.r_[new_slacks, slacks[count:]], prices
    )


def candidates(
    start: Iterate,
    target: np.ndarray,
    tolerance: float,
    steps: int,
    visit: Callable[[int, Iterate], None] = lambda taken, iterate: None,
) -> Iterator[Candidate]:
    """Ever better answers. Columns that would gain less than `tolerance` in all stay out."""
    kept, values, slacks, prices = start
    for taken in range(steps):
        visit(taken, Iterate(kept, values, slacks, prices))
        newton, gap = Newton(kept, target, values, slacks), values @ slacks
        direct = newton.towards(-values * slacks)
        if gap < NEAR:
            played = newton.rounded(direct)[: kept.count]
            if (kept.total(played) > 0).all():
                exact = prices + direct.prices + newton.without_errors()
                yield _candidate(kept, target, played, exact)
        if not gap > SPENT:
            return
        step, barrier = newton.safe(newton.corrected(direct)), gap / len(values)
        wider = kept
        # A column that enters at a negative reduced cost jams the method, so the step stops short.
        for part in PARTS:
            cheapest, missed = kept.missed(moved := prices + part * step.dual * step.prices)
            after = newton.moved(step, part)
            is_minor = missed.sum() <= 0.3 * (after[0] @ after[1]) and missed.max() <= 10 * barrier
            if is_minor or missed.sum() <= tolerance:
                (values, slacks), prices = after, moved
                break
            if wider is kept:
                wider = kept.widened(moved, cheapest, missed)
        if wider is kept:
            continue
        known = np.zeros((2, wider.count))
        known[:, wider.keys.searchsorted(kept.keys)] = values[: kept.count], slacks[: kept.count]
        new_values, new_slacks = _entering(wider, prices, barrier, *known)
        values = np.r_[new_values, values[kept.count :]]
        slacks, kept = np.r_[new_slacks, slacks[kept.count :]], wider


def _entering(
    kept: Kept, prices: np.ndarray, barrier: float, values: np.ndarray, slacks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the new columns, which have no value yet, one near the central path."""
    costs, is_old = kept.costs(prices), values > 0
    room = barrier * kept.total(np.ones(kept.count)) / kept.masses
    base = kept.least(np.where(is_old, costs - slacks, costs - room))
    slacks = np.maximum(costs - base[kept.owners], np.where(is_old, slacks, room))
    values = np.where(is_old, values, barrier / slacks)
    return values * kept.masses / kept.total(values), slacks


def _candidate(kept: Kept, target: np.ndarray, played: np.ndarray, prices: np.ndarray) -> Candidate:
    program, chances = kept.program, played / kept.total(played)
    values = np.r_[chances * kept.masses, np.zeros(len(program.cost))]
    violations = program.violations(kept.fixed_mean + kept.mean(values))
    actions, is_pure = kept.usual.copy(), chances == 1
    actions[kept.contexts[is_pure]] = kept.actions[is_pure]
    used = np.flatnonzero((chances > 0) & (kept.total(is_pure) == 0))
    mixed, rows = np.unique(kept.contexts[used], return_inverse=True)
    shape = len(mixed), program.actions
    table = sparse.csr_array((chances[used], (rows, kept.actions[used])), shape=shape)
    cheapest = kept.least(kept.costs(prices) - kept.errors) @ program.masses[kept.free]
    bound = cheapest + (kept.fixed_mean - target) @ prices
    return Candidate(actions, mixed, table, violations, prices, bound)
