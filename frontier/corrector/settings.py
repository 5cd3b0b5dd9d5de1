"""The corrector's options, checked once."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.base.errors import InputError, number_within, one_of, option, whole_number
from frontier.base.limits import MAX_ACTIONS
from frontier.corrector.shield import ROUNDING
from frontier.corrector.state import State, new_state
from frontier.game.rules import Rules
from frontier.live.forgetting import checked_half_life, retention

DECISIONS = (0.0, 1.0)
ACTIONS_FOR_CALIBRATION = 21  # if a weight is given, and no grid


@dataclass(frozen=True)
class Settings:
    delta: float
    actions: tuple[float, ...] | None  # increasing; None is all of [0, 1]
    calibration_weight: float
    seed: int
    half_life: float | None = None

    @classmethod
    def checked(
        cls,
        *,
        delta: Any,
        actions: Any = None,
        calibration_weight: Any = 0.0,
        seed: Any = 0,
        half_life: Any = None,
    ) -> "Settings":
        delta = number_within(delta, "delta", 0, 1)
        weight = number_within(calibration_weight, "The calibration weight", 0, 100)
        if isinstance(actions, str):
            one_of(actions, ["continuous"], "name for the actions")
            if weight:
                raise InputError(
                    f"{option('calibration_weight')} needs a grid. Leave it out, or give one, such "
                    f"as {option('actions', ACTIONS_FOR_CALIBRATION)}."
                )
            actions = None
        elif actions is None and weight:
            actions = ACTIONS_FOR_CALIBRATION
        grid = None if actions is None else _checked_grid(actions, delta)
        seed = whole_number(seed, "The seed", 0)
        return cls(delta, grid, weight, seed, checked_half_life(half_life))

    def start(self, groups: int) -> State:
        if groups < 2:
            raise InputError("Parity compares groups, and there is only one. Give two or more.")
        return new_state(
            groups,
            self.actions or (),
            delta=self.delta,
            calibration_weight=self.calibration_weight,
            retention=retention(self.half_life),
            seed=self.seed % 2**63,
            gives_decisions=self.actions == DECISIONS,
        )


@dataclass(frozen=True)
class Asked:
    """The options of `correct`, where the column of forecasts may settle the actions."""

    delta: Any
    actions: Any
    calibration_weight: Any
    seed: Any
    half_life: Any

    def __post_init__(self) -> None:
        if isinstance(self.actions, Iterator):  # they are read twice
            object.__setattr__(self, "actions", list(self.actions))
        self.settings(are_decisions=True)  # refuse what is wrong for any column, before it is read

    def settings(self, are_decisions: bool) -> Settings:
        actions = DECISIONS if are_decisions and self.actions is None else self.actions
        return Settings.checked(**vars(self) | {"actions": actions})


def _checked_grid(actions: Any, delta: float) -> tuple[float, ...]:
    grid = tuple(np.sort(Rules.checked(actions=actions).forecasts).tolist())
    step = np.diff(grid).max(initial=0.0)
    if step > delta + ROUNDING / 2 and grid != DECISIONS:
        remedy = f"Do without a grid: leave out {option('actions')} and any calibration weight."
        if delta * (MAX_ACTIONS - 1) >= 1:
            fewest = math.ceil(1 / (delta + ROUNDING / 4)) + 1
            remedy = f"Use a finer grid, such as {option('actions', fewest)}, or none."
        raise InputError(
            f"On a grid, the guarantee needs δ to be at least the step between actions, but δ = "
            f"{delta:g} and the step is {step:g}. {remedy}"
        )
    return grid
