"""The answers that a row may get, what each is expected to lose, and the features that are limited.

The answers fall into cells. A *moving* feature, such as the forecast, varies within a cell. A
*step*, such as the decision, does not. Below, f is the score that an answer should stay near, c is
a row's price on each moving feature, and rows lie along the last axis.
"""

from abc import ABC, abstractmethod

import numpy as np

from frontier.postprocessing.lottery import Lottery, Tickets

SUREST = 1e-9  # under log loss, a forecast stays this far from 0 and 1
CLEAR = 1e-6  # and any forecast that is moved stays this far from changing its decision


class Task(ABC):
    steps: np.ndarray  # (steps, cells)
    moving = 0
    heat = 1e-3  # of the softmax over cells, as a share of what the scores gain on a constant

    @abstractmethod
    def answers(self, f: np.ndarray, c: np.ndarray) -> np.ndarray:
        """In each cell, the answer with the least loss + c·(moving features)."""

    @abstractmethod
    def losses(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """As (cells, rows), up to a constant for each row."""

    @abstractmethod
    def own(self, f: np.ndarray) -> Lottery:
        """The estimator's own answer, or the nearest that is allowed."""

    def moved(self, answers: np.ndarray) -> np.ndarray:
        """The moving features, as (moving, cells, rows)."""
        return answers[None][: self.moving]

    def slopes(self, f: np.ndarray, lottery: Lottery) -> np.ndarray:
        """Factors v, as (factors, moving, rows), with Σ v·vᵀ near −∂(moving features)/∂c."""
        return np.zeros((0, self.moving, f.shape[-1]))

    def tickets(self, lottery: Lottery) -> Tickets:
        return lottery.tickets()

    @property
    def width(self) -> int:
        """The numbers that one row's lottery takes."""
        return self.steps.shape[1]

    @property
    def features(self) -> int:
        return self.moving + len(self.steps)


class Intervals(Task):
    """Any number in one interval, or in two that a threshold divides, under squared error."""

    moving = 1

    def __init__(self, low: float, high: float, cut: float | None = None) -> None:
        ends = [[low, high]] if cut is None else [[low, cut - CLEAR], [cut + CLEAR, high]]
        self._set_cells(np.array(ends))
        self.cut = cut

    def _set_cells(self, ends: np.ndarray) -> None:
        self.low, self.high = ends[:, :1], ends[:, 1:]
        self.steps = np.eye(len(ends))[1:]

    def answers(self, f: np.ndarray, c: np.ndarray) -> np.ndarray:
        return (f - c / 2).clip(self.low, self.high)

    def losses(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return (answers - f) ** 2

    def own(self, f: np.ndarray) -> Lottery:
        sides = [np.ones(len(f))] if self.cut is None else [f < self.cut, f >= self.cut]
        return Lottery(np.tile(f, (len(sides), 1)), np.array(sides, float))

    def slopes(self, f: np.ndarray, lottery: Lottery) -> np.ndarray:
        is_free = (self.low < lottery.answers) & (lottery.answers < self.high)
        slopes = lottery.chances * is_free * self._slope(f, lottery.answers)
        return np.sqrt(slopes.sum(axis=0))[None, None]

    def _slope(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray | float:
        """One over the loss's second derivative."""
        return 0.5


class LogIntervals(Intervals):
    """Forecasts under log loss."""

    def __init__(self, cut: float | None) -> None:
        super().__init__(SUREST, 1 - SUREST, cut)

    def answers(self, f: np.ndarray, c: np.ndarray) -> np.ndarray:
        # The root in (0, 1) of c·a² − (1 + c)·a + f, in the form that does not cancel.
        f, b = f.clip(SUREST, 1 - SUREST), 1 + c
        far = np.abs(b) + np.sqrt(b * b - 4 * c * f)
        free = np.where(b > 0, 2 * f / far, far / (-2 * np.minimum(c, -1)))
        return free.clip(self.low, self.high)

    def losses(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return _log_losses(f, answers)

    def _slope(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return 1 / (f / answers**2 + (1 - f) / (1 - answers) ** 2)


class Grid(Intervals):
    """Given forecasts, under squared error. An answer between two is a draw with that mean.

    Rounding to the nearest would leave no way to split rows that tie. So a target within a narrow
    band around the midpoint draws, which is optimal once the draw's variance is discounted by BAND.
    """

    BAND = 0.1

    def __init__(self, actions: np.ndarray, cut: float | None) -> None:
        sides = [actions] if cut is None else [actions[actions < cut], actions[actions >= cut]]
        self._set_cells(np.array([[side[0], side[-1]] for side in sides if len(side)]))
        self.actions, self.cut = actions, cut if len(self.low) > 1 else None

    def answers(self, f: np.ndarray, c: np.ndarray) -> np.ndarray:
        low, high, up = self._around(f - c / 2)
        up = (0.5 + (up - 0.5) / self.BAND).clip(0, 1)
        return ((1 - up) * low + up * high).clip(self.low, self.high)

    def losses(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        low, high, _ = self._around(answers)
        return (answers - f) ** 2 + (1 - self.BAND) * (answers - low) * (high - answers)

    def own(self, f: np.ndarray) -> Lottery:
        low, high, up = self._around(f)
        nearest = np.where(up > 0.5, high, low)
        if self.cut is not None:  # rounding must not change the estimator's decision
            side = (f >= self.cut).astype(np.intp)
            nearest = nearest.clip(self.low[side, 0], self.high[side, 0])
        return super().own(nearest)

    def tickets(self, lottery: Lottery) -> Tickets:
        low, high, up = self._around(lottery.answers)
        up = up.round(12)
        chances = np.vstack([lottery.chances * (1 - up), lottery.chances * up])
        return Lottery(np.vstack([low, high]), chances).tickets()

    def _slope(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        up = self._around(answers)[2]
        return ((up > 0) & (up < 1)) * 0.5 / self.BAND

    def _around(self, means: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        above = np.searchsorted(self.actions, means).clip(1, len(self.actions) - 1)
        low, high = self.actions[above - 1], self.actions[above]
        return low, high, ((means - low) / (high - low)).clip(0, 1)


class Points(Task):
    """One of a few values, with a step between each two, so that whole distributions compare."""

    heat = 2e-3

    def __init__(self, values: np.ndarray, *, is_log: bool = False, keeps_own: bool = False):
        self.values, self.is_log, self.keeps_own = values[:, None], is_log, keeps_own

    @property
    def steps(self) -> np.ndarray:  # type: ignore[override]
        return np.tri(len(self.values)).T[1:]

    @property
    def width(self) -> int:
        return len(self.values)

    def answers(self, f: np.ndarray, c: np.ndarray) -> np.ndarray:
        return self.values

    def losses(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return _log_losses(f, answers) if self.is_log else (answers - f) ** 2

    def own(self, f: np.ndarray) -> Lottery:
        if not self.keeps_own:
            return Lottery(self.values, one_hot(self.losses(f, self.values).argmin(axis=0), self))
        answers = np.vstack([self.values.repeat(len(f), axis=1), f])
        return Lottery(answers, np.vstack([np.zeros((self.width, len(f))), np.ones(len(f))]))


class Decisions(Task):
    """0 or 1. The two kinds of error cost what makes the threshold the best one."""

    heat = 2e-2
    steps = np.array([[0.0, 1.0]])
    values = steps.T

    def __init__(self, cut: float) -> None:
        self.cut = cut

    def answers(self, f: np.ndarray, c: np.ndarray) -> np.ndarray:
        return self.values

    def losses(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return 2 * answers * (self.cut - f)

    def own(self, f: np.ndarray) -> Lottery:
        return Lottery(self.values, one_hot((f >= self.cut).astype(np.intp), self))


class Classes(Task):
    """One of several classes, for the least error rate. `limited` lists those that are compared."""

    heat = 2e-2

    def __init__(self, classes: int, limited: np.ndarray) -> None:
        self.values, self.steps = np.eye(classes)[..., None], np.eye(classes)[limited]

    def answers(self, f: np.ndarray, c: np.ndarray) -> np.ndarray:
        return self.values

    def moved(self, answers: np.ndarray) -> np.ndarray:
        return answers[:0]

    def losses(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return -f

    def own(self, f: np.ndarray) -> Lottery:
        return Lottery(self.values, one_hot(f.argmax(axis=0), self))


def typical_values(scores: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """At most `count` values that round the scores with little squared error.

    The best spacing follows the cube root of the density. Quantiles would leave long tails coarse.
    """
    shares = np.linspace(0, 1, 20 * count + 1)
    quantiles = np.quantile(scores, shares, weights=weights, method="inverted_cdf")
    lengths = np.r_[0, np.cumsum(np.diff(quantiles) ** (2 / 3))]
    if not lengths[-1]:
        return quantiles[:1]
    return np.interp((np.arange(count) + 0.5) / count * lengths[-1], lengths, quantiles)


def _log_losses(f: np.ndarray, answers: np.ndarray) -> np.ndarray:
    return -f * np.log(answers) - (1 - f) * np.log(1 - answers)


def one_hot(cell: np.ndarray, task: Task) -> np.ndarray:
    return (np.arange(task.steps.shape[1])[:, None] == cell).astype(float)
