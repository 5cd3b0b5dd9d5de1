"""A policy for each of a ladder of levels. Any δ between two is met by mixing them."""

from collections.abc import Iterable, Sequence

import numpy as np

from frontier.base.errors import InputError, SolverError, option
from frontier.postprocessing.chances import Chances
from frontier.postprocessing.prices import Market, Trial
from frontier.postprocessing.rules import Own, Policy
from frontier.postprocessing.tasks import Task
from frontier.postprocessing.truth import Truth
from frontier.solver.highs import LinearProgram

MOST_RUNGS = 20
MOST_PRICES = 1_000
PRECISION = 2e-4  # of a level, as a share of the gap with no limit


def ladder_of(widest: float, wanted: Iterable[float]) -> np.ndarray:
    """Round levels from 0 to the gap with no limit, and those that are wanted."""
    if widest < 1e-12:
        return np.zeros(1)
    unit = 10.0 ** np.floor(np.log10(widest / MOST_RUNGS))
    step = next(unit * size for size in (1, 2.5, 5, 10) if unit * size * MOST_RUNGS >= widest)
    levels = [float(f"{level:.6g}") for level in step * np.r_[0.5, :MOST_RUNGS]]
    return np.unique([*(level for level in (*levels, *wanted) if level < widest), widest])


def check_prices(truth: Truth) -> None:
    """Any scores will do for the count, so it is known before a model is fitted."""
    scores = np.linspace(0, 1, min(len(truth.group), 100_000))
    task = truth.goal.task(scores, np.full(len(scores), truth.weights.mean()), truth.groups)
    if (count := task.features * truth.shape[0] * truth.groups) > MOST_PRICES:
        raise InputError(
            f"{truth.goal.subject_to} compares {count:,} means here, {count // truth.groups:,} for "
            f"each of {truth.groups:,} groups, which is past the limit of {MOST_PRICES:,}. Merge "
            f"some groups or classes, or ask for fewer {option('actions')}."
        )


class Pricer:
    """Finds the policies with the least loss, on rows whose truth is known."""

    def __init__(self, task: Task, chances: Chances, truth: Truth) -> None:
        self._task, self._chances, self._truth = task, chances, truth
        self.unlimited: Policy = ((1.0, Own(task)),)

    def policies(self, levels: Sequence[float], widest: float) -> list[Policy]:
        """For levels in increasing order, each under `widest`, the gap of `unlimited`."""
        market, tolerance = Market(self._task, self._chances, self._truth), PRECISION * widest
        if not self._task.features:
            return [((1.0, market.constant.rule),)] * len(levels)
        # Aiming a little low lets a search that is nearly done meet its level.
        levels = [max(level, 2 * tolerance) for level in levels]
        searches = [[market.free]]
        for level in reversed(levels):
            searches.append(market.search(searches[-1][-1], level - tolerance, tolerance))
        shared = [market.constant, *(trials[-1] for trials in searches)]
        return [
            _best(trials, shared, level, tolerance, market)
            for level, trials in zip(levels, searches[:0:-1], strict=True)
        ]


def _best(
    trials: list[Trial], shared: list[Trial], level: float, tolerance: float, market: Market
) -> Policy:
    """The search's own rule if it settled, and beats a mixture of the scores and a constant."""
    found, free, constant = trials[-1], market.free, market.constant
    kept = level / max(free.gap, level)
    shrunk = kept * free.loss + (1 - kept) * constant.loss
    if found.miss(level - tolerance) <= tolerance and found.loss <= shrunk:
        return ((1.0, found.rule),)
    return _mixture([*shared, *trials[:-1]], level - tolerance / 10, market)


def _mixture(trials: list[Trial], level: float, market: Market) -> Policy:
    """min Σ_r w_r·loss_r  subject to  0 ≤ Σ_r w_r·μ_rj − floor(j's set) ≤ level."""
    sets, groups = trials[0].means.shape
    floors = np.repeat(np.eye(sets), groups, axis=0)
    columns = np.array([trial.centred.ravel() for trial in trials]).T / market.reach
    losses = np.array([trial.loss - market.free.loss for trial in trials]) / market.skill
    program = LinearProgram()
    program.load(
        cost=np.r_[np.zeros(sets), losses],
        matrix=np.block([[-floors, columns], [np.zeros(sets), np.ones(len(trials))]]),
        row_low=np.r_[np.zeros(len(floors)), 1],
        row_high=np.r_[np.full(len(floors), level / market.reach), 1],
        column_low=np.r_[np.full(sets, -np.inf), np.zeros(len(trials))],
    )
    if (solution := program.solve()) is None:
        raise SolverError("HiGHS found no mixture of rules, though a constant is one.")
    weights = solution.columns[sets:].clip(0)
    return tuple((weights[at] / weights.sum(), trials[at].rule) for at in np.flatnonzero(weights))
