"""The corrector's pending forecasts, what its file holds, and the way from format 1."""

from dataclasses import dataclass

import numpy as np

from frontier.base.codec import Floats
from frontier.base.files import Document
from frontier.corrector.history import History
from frontier.corrector.rounds import Steps
from frontier.corrector.settings import Settings
from frontier.corrector.state import EVERYONE, changing
from frontier.live.loop import Ticket
from frontier.population.stored import StoredLabel


@dataclass(eq=False, slots=True)
class Forecast(Ticket):
    """What learning from a round will need, once its answers come."""

    round: int
    steps: Steps
    chances: Floats
    is_counted: bool = False
    members: Floats | None = None
    outcome: float | None = None

    def check(self, groups: int, rounds: int) -> None:
        """Compiled code trusts these numbers."""
        vectors = [self.chances, *([] if self.members is None else [self.members])]
        if any(vector.shape != (groups,) for vector in vectors):
            raise ValueError("a pending forecast does not fit its groups")
        numbers = np.concatenate([*vectors, self.steps, [self.outcome or 0.0]])
        if not (0 <= self.round < rounds and 0 <= numbers.min() <= numbers.max() <= 1):
            raise ValueError("a pending forecast is out of range")


@dataclass(frozen=True)
class Saved:
    groups: tuple[StoredLabel, ...]
    settings: Settings
    state: dict[str, Floats]
    history: History
    pending: list[Forecast]


_KEPT = (
    *("totals.change", "totals.rounds", "totals.counted", "totals.overruled", "totals.late_groups"),
    *("groups.size", "groups.total", "groups.chances", "pairs.squares"),
    *("cells.price", "cells.squares"),
)
_RENAMED = {
    "totals.weight": "totals.counted",
    "totals.inherited": "totals.rounds",
    "groups.chance_squares": "groups.squares",
    "cells.error": "residuals.corrected",
    "cells.model_error": "residuals.model",
}


def from_format_1(document: Document) -> Document:
    """It keeps its grid, sums, prices, history and pending forecasts. Its regression goes."""
    old = {name: np.array(values, dtype=float) for name, values in document["state"].items()}
    settings = Settings(**document["settings"])
    state = changing(settings.start(len(document["groups"])))
    state |= {name: old[name] for name in _KEPT}
    state |= {name: old[earlier] for name, earlier in _RENAMED.items()}
    state["pairs.price"] = 2 * old["pairs.price"]  # a price moves a forecast about half as far now

    # A late group counts in `size` by its chance, and is taken to have its group's mean suggestion.
    members, size = old["groups.members"], old["groups.size"]
    at_the_mean = old["groups.suggestions"] * size / np.maximum(members, 1)
    state["groups.unpriced"] = np.where(members > 0, at_the_mean, old["groups.total"])
    for name in ("members", "forecasts", "suggestions", "answered", "bias"):
        state[f"tallies.{name}"][:, :EVERYONE] = old[f"groups.{name}"]
    for name in ("answered", "loss", "model_loss"):
        state[f"tallies.{name}"][:, EVERYONE] = old[f"totals.{name}"]

    def upgraded(forecast: Document) -> Document:
        given = document["settings"]["actions"][forecast["action"]]
        return forecast | {"steps": [forecast["suggestion"]] * 2 + [given] * 3}

    return document | {"state": state, "pending": list(map(upgraded, document["pending"]))}
