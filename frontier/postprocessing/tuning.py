"""What a fit keeps: the rows' scores and truth, from which the policy for any δ follows."""

from collections.abc import Iterable

import numpy as np

from frontier.base.errors import InputError, number_within, option, whole_number
from frontier.base.labels import Label
from frontier.base.limits import MAX_LEVELS
from frontier.population.learning import ROWS_PER_CELL
from frontier.postprocessing.cells import CellPolicy, Cells
from frontier.postprocessing.chances import Calibrator, Scores
from frontier.postprocessing.goal import LOSS
from frontier.postprocessing.lottery import Lottery
from frontier.postprocessing.prices import PricedPolicy, Pricing
from frontier.postprocessing.result import Curve, Tradeoff
from frontier.postprocessing.truth import Truth
from frontier.tables.options import as_list

USUAL_LEVELS = 11
MOST_CELLS = 1_000
MOST_RESIDUALS = 2_500  # groups × actions


class Tuning:
    def __init__(
        self, scores: Scores, truth: Truth, cells: int | None, *, sees_group: bool
    ) -> None:
        self.truth, self._scores, self._sees_group = truth, scores, bool(sees_group)
        self.calibrator = Calibrator.fit(scores, truth, sees_group=sees_group)
        chances = self.calibrator(scores)
        self._finder = Pricing(chances, truth) if cells is None else Cells(chances, truth, cells)
        self._policies: dict[float, PricedPolicy | CellPolicy] = {}

    def policy(self, delta: float) -> PricedPolicy | CellPolicy:
        """Each δ is solved afresh, so its policy does not depend on those asked for before."""
        if delta not in self._policies:
            self._policies[delta] = self._finder.policy(delta)
        return self._policies[delta]

    def tradeoff(
        self,
        asked: float | Iterable[float] | None,
        chosen: float,
        groups: tuple[Label, ...],
        held_out: tuple[Scores, Truth] | None,
    ) -> Tradeoff:
        goal = self.truth.goal
        if asked is None:
            widest = self._curve([1.0], self._scores, self.truth).points[0].gap
            levels = sorted({chosen, *np.linspace(0, widest, USUAL_LEVELS).round(4).tolist()})
        else:
            levels = [number_within(level, "delta", 0, 1) for level in as_list(asked)]
            whole_number(len(levels), "The number of levels", 1, MAX_LEVELS)
        return Tradeoff(
            minimize=goal.minimize,
            subject_to=goal.subject_to,
            actions=None if goal.actions is None else tuple(goal.actions.tolist()),
            sees_group=self._sees_group,
            groups=groups,
            chosen=chosen,
            delta=np.array(levels),
            fitted=self._curve(levels, self._scores, self.truth),
            held_out=None if held_out is None else self._curve(levels, *held_out),
        )

    def _curve(self, levels: list[float], scores: Scores, truth: Truth) -> Curve:
        chances = self.calibrator(scores)
        return Curve(
            rows=len(truth.group),
            model=truth.measure(Lottery.sure(truth.goal.nearest(scores.outcome))),
            points=tuple(truth.measure(self.policy(delta)(chances)) for delta in levels),
        )


def checked_cells(cells: object, truth: Truth) -> int | None:
    """How many cells the goal needs. The loss needs none."""
    if truth.goal.minimize == LOSS or truth.goal.actions is None:
        return None
    if truth.groups * len(truth.goal.actions) > MOST_RESIDUALS:
        raise InputError(
            f"Group-calibration for {truth.groups} groups and {len(truth.goal.actions):,} actions "
            f"is past the limit of {MOST_RESIDUALS:,} pairs of them. Ask for at most "
            f"{option('actions', MOST_RESIDUALS // truth.groups)}."
        )
    if cells is None:  # more cells forecast more finely, and let the LP fit more of the noise
        return max(2 * truth.groups, round(len(truth.group) ** (1 / 3)))
    count = whole_number(cells, "The number of cells", 2, MOST_CELLS)
    if len(truth.group) < ROWS_PER_CELL * count:
        raise InputError(
            f"{len(truth.group):,} rows are too few for {count:,} cells, which need "
            f"{ROWS_PER_CELL} each. Ask for fewer, or leave {option('cells')} out."
        )
    return count
