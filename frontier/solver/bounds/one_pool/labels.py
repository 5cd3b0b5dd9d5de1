"""The one-pool bound for few contexts: a reply to each of the 3ⁿ labels e ∈ {−a, 0, 1 − a}ⁿ."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from frontier.base.errors import SolverError
from frontier.solver.bounds.one_pool.certificates import Replies
from frontier.solver.deadline import Deadline
from frontier.solver.highs import LinearProgram

MOST_CONTEXTS = 12
MOST_ENTRIES = 10**7  # labels × groups
MOST_REPLIES = 10_000  # in one certificate
PLACES = [step / 40 for step in range(20, 41)]  # the values of a that are tried
DIGITS = 7  # of a stored reply
MARGIN = 2e-7  # the gap is kept this far within δ, which rounding to those digits cannot undo
TANGENTS = (1.0, 0.5)  # the values of |σ_s| at which the LP prices a group's error


def is_in_reach(laws: np.ndarray) -> bool:
    return len(laws) <= MOST_CONTEXTS and 3 ** len(laws) * laws.shape[1] <= MOST_ENTRIES


def lean_costs(means: np.ndarray, weights: np.ndarray, least_shift: float) -> np.ndarray:
    """The least Σ_s c_s·|η + mean_s| over η ≥ least_shift, for each row of group means."""
    order = np.argsort(means, axis=1)
    below = (np.cumsum(weights[order], axis=1) < weights.sum() / 2).sum(axis=1)
    rows = np.arange(len(means))
    shifts = np.maximum(-means[rows, order[rows, below]], least_shift)
    return np.abs(means + shifts[:, None]) @ weights


def pooled_chances(ranges: np.ndarray, delta: float) -> np.ndarray:
    """How often everyone must be pooled, to bring each range within δ."""
    return 1 - delta / np.maximum(ranges, delta)


class ReplyLP:
    """min Σ_s c_s·t_s over r between 0 and e, η ≥ 0 and a level z, subject to

        z − δ ≤ Σ_x w_s(x)·(e_x − r_x) ≤ z,
        t_s ≥ u·|η + Σ_x w_s(x)·r_x| − u²·bonus·Σ_x w_s(x)·|r_x|

    for each u in TANGENTS. Its columns are r₊, r₋, the means Σ_x w(x)·e_x, t, η and z.
    """

    def __init__(self, laws: np.ndarray, weights: np.ndarray, bonus: float, delta: float) -> None:
        self._laws, self._weights, self._bonus = laws, weights, bonus
        contexts, groups = laws.shape
        signed, sizes = np.hstack([laws.T, -laws.T]), np.hstack([laws.T, laws.T])
        eye, one = np.eye(groups), np.ones((groups, 1))
        errors = [
            [slope * signed - slope**2 * bonus * sizes, 0 * eye, -eye, slope * one, 0 * one]
            for slope in (*TANGENTS, *(-u for u in TANGENTS))
        ]
        matrix = np.block([[signed, -eye, 0 * eye, 0 * one, one], *errors])
        is_gap = np.arange(len(matrix)) < groups
        self._program = LinearProgram()
        self._program.load(
            np.r_[np.zeros(2 * contexts + groups), weights, 0, 0],
            matrix,
            np.where(is_gap, 0, -np.inf),
            np.where(is_gap, delta - MARGIN, 0),
            np.r_[np.zeros(matrix.shape[1] - 1), -np.inf],
        )
        self.work = 1_000

    def reply(self, label: np.ndarray) -> tuple[float, np.ndarray, float]:
        """The cost, each context's chance of being pooled, and η."""
        laws, contexts = self._laws, len(label)
        means, reach = label @ laws, np.maximum(np.concatenate([label, -label]), 0)
        self._program.bound_columns(
            0, np.concatenate([0 * reach, means]), np.concatenate([reach, means])
        )
        if (solution := self._program.solve()) is None:
            raise SolverError("HiGHS found no reply to a label, though pooling everyone is one.")
        self.work += 200 + (solution.pivots + 3) * len(solution.columns) // 4
        moves = solution.columns[:contexts] + solution.columns[contexts : 2 * contexts]
        pooled = (moves / np.maximum(np.abs(label), 1e-9)).clip(0, 1).round(DIGITS) + 0.0
        shift = round(max(float(solution.columns[-2]), 0.0), DIGITS)
        errors = np.abs(shift + (pooled * label) @ laws)
        bonuses = self._bonus * (pooled * np.abs(label)) @ laws
        signs = np.minimum(errors / np.maximum(2 * bonuses, 1e-300), 1)  # Nature's best |σ_s|
        return float((signs * errors - signs**2 * bonuses) @ self._weights), pooled, shift


@dataclass
class Sweep:
    """The replies so far, at one level and one a. It will end no lower than `highest`."""

    place: float
    highest: float
    bound: float = math.inf  # on every label's cost
    replies: dict[int, tuple[float, np.ndarray, float]] = field(default_factory=dict)

    def hardest(self) -> list[int]:
        return heapq.nlargest(2, self.replies, key=lambda label: self.replies[label][0])

    def certificate(self, contexts: int) -> Replies:
        _, pooled, shifts = zip(*self.replies.values(), strict=True) if self.replies else [()] * 3
        labels = np.array(list(self.replies), dtype=np.int64)
        return Replies(labels, np.reshape(pooled, (-1, contexts)), np.array(shifts))


class Labels:
    """What the levels of one game share."""

    def __init__(self, laws: np.ndarray, weights: np.ndarray, rho: float) -> None:
        self._laws, self._weights, self._rho = laws, weights, rho
        self._powers = 3 ** np.arange(len(laws))[::-1]
        self._tables: dict[float, tuple[np.ndarray, np.ndarray]] = {}

    def race(
        self,
        delta: float,
        useful: tuple[float, float],
        hard: Sequence[int],
        budget: float,
        deadline: Deadline,
    ) -> tuple[Sweep | None, int]:
        """The sweep of the best a, if its bound is below the `useful` range's top; and the work.

        The a whose highest cost so far is least always goes next, and a label that was hard for one
        is tried first by the others, so most are given up after a few LPs.
        """
        floor, ceiling = useful
        sweeps, hard, work = [Sweep(place, floor) for place in PLACES], list(hard), 0
        steps = [self._steps(sweep, delta, hard) for sweep in sweeps]
        queue = [(floor, -index) for index in range(len(sweeps))]
        lead = max(self._rho / 20, 1e-4)  # with none, two that tie would never move
        heapq.heapify(queue)
        while queue[0][0] < ceiling:
            index = -heapq.heappop(queue)[1]
            sweep = sweeps[index]
            while sweep.highest < min(queue[0][0] + lead, ceiling):
                if (spent := next(steps[index], None)) is None:
                    return sweep, work
                work += spent
                if work > budget or deadline.passed:
                    best = min(sweeps, key=lambda sweep: sweep.bound)
                    return (best if best.bound < ceiling else None), work
            hard += [label for label in sweep.hardest()[:1] if label not in hard]
            heapq.heappush(queue, (sweep.highest, -index))
        return None, work

    def _steps(self, sweep: Sweep, delta: float, hard: list[int]) -> Iterator[int]:
        """Answer the hard labels, then the others by their default cost. Yields the work done."""
        program = ReplyLP(self._laws, self._weights, self._rho / sweep.place, delta)
        values = np.array([-sweep.place, 0, 1 - sweep.place])

        def answer(labels: Sequence[int]) -> Iterator[int]:
            for label in labels:
                if label not in sweep.replies:
                    sweep.replies[label] = program.reply(values[label // self._powers % 3])
                    sweep.highest = max(sweep.highest, sweep.replies[label][0])
                    spent, program.work = program.work, 0
                    yield spent

        yield from answer(hard)
        costs, ranges = self._defaults(values)
        costs = costs * pooled_chances(ranges, delta)
        above = np.flatnonzero(costs > sweep.highest)
        yield costs.size * len(self._weights) // 30
        for label in above[np.argsort(-costs[above], kind="stable")].tolist():
            if costs[label] <= sweep.highest:
                break
            sweep.bound = float(costs[label])
            if len(sweep.replies) >= MOST_REPLIES:
                return
            yield from answer([label])
        sweep.bound = sweep.highest

    def _defaults(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For every label, the cost of pooling everyone and the range of the groups' means."""
        if (key := values[0]) not in self._tables:
            means = reduce(
                lambda sums, law: (sums[:, None] + np.outer(values, law)).reshape(-1, len(law)),
                self._laws,
                np.zeros((1, len(self._weights))),
            )
            self._tables[key] = lean_costs(means, self._weights, 0.0), np.ptp(means, axis=1)
        return self._tables[key]
