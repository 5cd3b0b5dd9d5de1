"""What a post-processor is asked for."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from frontier.base.errors import InputError, one_of, option
from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.rules import Rules
from frontier.postprocessing.lottery import Lottery

LOSS = "loss"
OBJECTIVES = (LOSS, GROUP_CALIBRATION)
# A constraint compares the groups' mean forecasts within each of its parts. A part is a row here,
# which says whether it takes in the outcomes 0 and 1.
PARTS = {
    PARITY: np.array([[1.0, 1.0]]),
    "equal-opportunity": np.array([[0.0, 1.0]]),
    "equalized-odds": np.array([[1.0, 0.0], [0.0, 1.0]]),
}


@dataclass(frozen=True, eq=False)
class Goal:
    minimize: str
    subject_to: str
    actions: np.ndarray | None  # increasing; None allows every forecast in [0, 1]

    @classmethod
    def checked(
        cls, minimize: object, subject_to: object, actions: int | Iterable[float] | None
    ) -> "Goal":
        objective, constraint = _name(minimize), _name(subject_to)
        if objective not in OBJECTIVES or constraint not in PARTS:
            raise InputError(
                f"A PostProcessor cannot minimise {objective} subject to {constraint}. It "
                f"minimises {' or '.join(OBJECTIVES)}, subject to one of: {', '.join(PARTS)}."
            )
        if actions is not None:
            rules = Rules.checked(nature="observed", actions=actions, minimize=constraint)
            return cls(objective, constraint, np.sort(rules.forecasts))
        if objective == GROUP_CALIBRATION:
            raise InputError(
                f"A PostProcessor cannot minimise {objective} with {option('actions', None)}, "
                "since calibration is measured at each action. Give a number of actions."
            )
        return cls(objective, constraint, None)

    @property
    def parts(self) -> np.ndarray:
        return PARTS[self.subject_to]

    def nearest(self, targets: np.ndarray) -> np.ndarray:
        if self.actions is None:
            return targets.clip(0, 1)
        return self.actions[np.searchsorted((self.actions[1:] + self.actions[:-1]) / 2, targets)]

    def rounded(self, means: np.ndarray) -> Lottery:
        """The two actions around each mean, with the chances that keep it."""
        if self.actions is None or len(self.actions) == 1:
            return Lottery.sure(self.nearest(means))
        above = np.searchsorted(self.actions, means).clip(1, len(self.actions) - 1)
        low, high = self.actions[above - 1], self.actions[above]
        up = ((means - low) / (high - low)).clip(0, 1)
        return Lottery(np.column_stack([low, high]), np.column_stack([1 - up, up]))


def _name(criterion: object) -> str:
    if isinstance(criterion, Criterion):
        return criterion.name
    known = [*BUILT_IN, "predictive-parity", "none"]
    return one_of("none" if criterion is None else criterion, known, "criterion")
