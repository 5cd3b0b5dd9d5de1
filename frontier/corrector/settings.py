"""The corrector's options, checked once."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.base.errors import InputError, number_within, option, whole_number
from frontier.base.limits import MAX_ACTIONS
from frontier.corrector.shield import ROUNDING
from frontier.corrector.state import State, new_state
from frontier.game.rules import Rules


@dataclass(frozen=True)
class Settings:
    delta: float
    actions: tuple[float, ...]  # increasing
    calibration_weight: float
    seed: int

    @classmethod
    def checked(cls, delta: Any, actions: Any, calibration_weight: Any, seed: Any) -> "Settings":
        delta = number_within(delta, "delta", 0, 1)
        forecasts = np.sort(Rules.checked(actions=actions).forecasts)
        if (step := np.diff(forecasts).max(initial=0.0)) > delta + ROUNDING / 2:
            remedy = f"The finest grid allows δ = {1 / (MAX_ACTIONS - 1):g}."
            if delta * (MAX_ACTIONS - 1) >= 1:
                remedy = f"Use a finer grid, such as {option('actions', _fewest_actions(delta))}."
            raise InputError(
                f"The guarantee needs δ to be at least the step between actions, but δ = "
                f"{delta:g} and the step is {step:g}. {remedy}"
            )
        weight = number_within(calibration_weight, "The calibration weight", 0, 100)
        return cls(delta, tuple(forecasts.tolist()), weight, whole_number(seed, "The seed", 0))

    def start(self, groups: int) -> State:
        if groups < 2:
            raise InputError("Parity compares groups, and there is only one. Give two or more.")
        actions = np.array(self.actions)
        return new_state(groups, actions, self.delta, self.calibration_weight, self.seed)


def _fewest_actions(delta: float) -> int:
    return math.ceil(1 / (delta + ROUNDING / 4)) + 1
