"""What a post-processor is asked for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from frontier.base.errors import InputError, one_of, option, whole_number
from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.rules import Rules
from frontier.postprocessing import tasks
from frontier.postprocessing.simplex import Simplex

LOSS, LOG_LOSS = "loss", "log-loss"
OPPORTUNITY, ODDS, DISTRIBUTIONS = "equal-opportunity", "equalized-odds", "distribution-parity"
OBJECTIVES = (LOG_LOSS, LOSS, GROUP_CALIBRATION)
CONSTRAINTS = (PARITY, OPPORTUNITY, ODDS, DISTRIBUTIONS)

USUAL_ACTIONS = 21  # for group-calibration, which is measured at each action
USUAL_VALUES = 50  # for parity of distributions
USUAL_STEPS = 200  # values × groups, past which there are fewer values
ROWS_PER_VALUE = 4  # in an average group; with fewer rows there are fewer values
FEWEST_VALUES, MOST_VALUES = 12, 500
MOST_REPEATS = 5  # weights that average more than this are a survey's, and no further evidence


@dataclass(frozen=True, eq=False, kw_only=True)
class Goal:
    minimize: str
    subject_to: str
    classes: int  # 0 for a regression
    actions: np.ndarray | None = None  # increasing; None allows every answer
    values: int | None = None  # how many to choose from the scores, if `actions` is None
    positive: int = 1  # of two classes, 1 always stands for the positive one
    cut: float = 0.5  # of two classes, the least forecast that is a positive decision
    limits_decisions: bool = False
    recalibrates: bool = False  # whether correcting the scores may change the decisions

    @classmethod
    def of_classifier(
        cls,
        minimize: object,
        subject_to: object,
        actions: int | Iterable[float] | None,
        classes: int,
        limit_decisions: bool | None,
    ) -> "Goal":
        usual = LOG_LOSS if actions is None else LOSS
        objective, constraint = usual if minimize is None else _name(minimize), _name(subject_to)
        if objective not in OBJECTIVES or constraint not in CONSTRAINTS:
            raise InputError(
                f"A PostProcessor cannot minimise {objective} subject to {constraint}. It "
                f"minimises one of: {', '.join(OBJECTIVES)}; subject to one of: "
                f"{', '.join(CONSTRAINTS)}."
            )
        if actions is None and objective == GROUP_CALIBRATION:
            actions = USUAL_ACTIONS
        grid = None
        if actions is not None:
            rules = Rules.checked(nature="observed", actions=actions, minimize=PARITY)
            grid = np.sort(rules.forecasts)
        _check_pairing(objective, constraint, grid, classes)
        return cls(
            minimize=objective,
            subject_to=constraint,
            classes=classes,
            actions=grid,
            limits_decisions=(
                objective != GROUP_CALIBRATION if limit_decisions is None else limit_decisions
            ),
            recalibrates=objective != LOG_LOSS and not (minimize is None and _are_decisions(grid)),
        )

    @classmethod
    def of_regressor(cls, subject_to: object, actions: int | Iterable[float] | None) -> "Goal":
        if (constraint := _name(subject_to)) not in (DISTRIBUTIONS, PARITY):
            raise InputError(
                f"A RegressionPostProcessor cannot meet {constraint}. It limits the gap between "
                f"the groups' distributions ({DISTRIBUTIONS}) or between their means ({PARITY})."
            )
        grid = count = None
        if isinstance(actions, Iterable):
            grid = _checked_values(actions)
        elif actions is not None:
            count = whole_number(actions, "The number of actions", 2, MOST_VALUES)
        return cls(minimize=LOSS, subject_to=constraint, classes=0, actions=grid, values=count)

    @property
    def kind(self) -> Literal["regression", "forecasts", "classes"]:
        return "classes" if self.classes > 2 else "forecasts" if self.classes else "regression"

    @property
    def parts(self) -> tuple[int, ...] | None:
        """The outcomes within each of which the groups are compared. None compares everyone."""
        within = {OPPORTUNITY: (self.positive,), ODDS: tuple(range(self.classes))}
        return within.get(self.subject_to)

    @property
    def compared(self) -> np.ndarray:
        """Of several classes, those whose forecasts are compared."""
        is_one = self.subject_to == OPPORTUNITY
        return np.array([self.positive]) if is_one else np.arange(self.classes)

    @property
    def widest(self) -> float:
        """The greatest gap there can be. That between a regression's means is in y's units."""
        return np.inf if not self.classes and self.subject_to == PARITY else 1.0

    def task(self, scores: np.ndarray, weights: np.ndarray, groups: int) -> tasks.Task:
        is_log, cut = self.minimize == LOG_LOSS, self.cut if self.limits_decisions else None
        if self.classes > 2 and self.actions is not None:
            return tasks.Classes(self.classes, self.compared)
        if self.classes > 2:
            return Simplex(
                self.classes, self.compared, is_log=is_log, decides=self.limits_decisions
            )
        if self.minimize == GROUP_CALIBRATION:
            assert self.actions is not None
            return tasks.Points(self.actions)
        if self.classes and _are_decisions(self.actions):
            return tasks.Decisions(self.cut)
        actions, is_free = self.actions, self.actions is None and self.values is None
        if actions is None and (self.values or self.subject_to == DISTRIBUTIONS):
            usual = int(np.clip(USUAL_STEPS // groups, FEWEST_VALUES, USUAL_VALUES))
            usual = min(
                usual, max(round(len(scores) * repeats(weights)) // (ROWS_PER_VALUE * groups), 4)
            )
            actions = tasks.typical_values(scores, weights, self.values or usual)
            actions = np.unique(actions.clip(tasks.SUREST, 1 - tasks.SUREST) if is_log else actions)
        if actions is not None and (self.subject_to == DISTRIBUTIONS or len(actions) == 1):
            return tasks.Points(actions, is_log=is_log, keeps_own=is_free)
        if actions is not None:
            return tasks.Grid(actions, cut)
        if not self.classes:
            return tasks.Intervals(-np.inf, np.inf)
        return tasks.LogIntervals(cut) if is_log else tasks.Intervals(0, 1, cut)


def repeats(weights: np.ndarray) -> float:
    """The rows that an average one stands for: a weight counts as that many, within reason."""
    return float(np.clip(weights.mean(), 1, MOST_REPEATS))


def _check_pairing(objective: str, constraint: str, grid: np.ndarray | None, classes: int) -> None:
    cannot = f"A PostProcessor cannot minimise {objective}"
    if classes > 2 and (objective == GROUP_CALIBRATION or constraint == DISTRIBUTIONS):
        raise InputError(
            f"{cannot} subject to {constraint} with {classes} classes: {GROUP_CALIBRATION} and "
            f"{DISTRIBUTIONS} are for two. {PARITY} gives each group the same mix of classes."
        )
    if classes > 2 and grid is not None and not _are_decisions(grid):
        raise InputError(
            f"Forecasts of {classes} classes cannot lie on a grid. Leave {option('actions')} out, "
            f"or give {option('actions', 2)} for decisions alone."
        )
    if objective == LOG_LOSS and grid is not None:
        raise InputError(
            f"{cannot} on a grid, where a forecast of 0 or 1 can lose without limit. Leave out "
            f"{option('actions')} or {option('minimize')}."
        )


def _are_decisions(actions: np.ndarray | None) -> bool:
    return actions is not None and actions.tolist() == [0, 1]


def _checked_values(actions: Iterable[float]) -> np.ndarray:
    try:
        values = np.unique(np.array(list(actions), dtype=float))
    except (TypeError, ValueError) as error:
        raise InputError(f"{option('actions')} must be a count, or a list of numbers.") from error
    if not np.isfinite(values).all():
        raise InputError(f"The values in {option('actions')} must be finite.")
    whole_number(len(values), "The number of actions", 2, MOST_VALUES)
    return values


def _name(criterion: object) -> str:
    if isinstance(criterion, Criterion):
        return criterion.name
    known = dict.fromkeys([*BUILT_IN, *OBJECTIVES, *CONSTRAINTS, "predictive-parity", "none"])
    return one_of("none" if criterion is None else criterion, known, "criterion")
