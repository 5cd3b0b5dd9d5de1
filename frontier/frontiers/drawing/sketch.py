"""What a result hands to the frontiers' figures: plain curves and marks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from frontier.display.subjects import by_subject
from frontier.frontiers.result import Comparison, Frontier

# The `binning` of all bins of equal mass, whose edges lie where each model's forecasts do.
EQUAL_MASS = (-1.0,)


@dataclass(frozen=True, kw_only=True)
class Mark:
    """Places in the (δ, ε) plane, under one name. Those of a trade-off are joined in a curve."""

    role: Literal["run", "model", "tradeoff", "target"]
    name: str
    nature: str
    delta: np.ndarray
    epsilon: np.ndarray
    tau: float | None = None  # as it was asked for, which stands in where TV = 0
    held_off_from: tuple[float, float] | None = None  # the (δ, ε) inside the frontier, aimed at
    delta_interval: tuple[float, float] | None = None
    epsilon_interval: tuple[float, float] | None = None
    after: str | None = None  # the name of the model that this one corrects
    binning: tuple[float, ...] | None = None  # of a measured calibration error

    @property
    def is_measured(self) -> bool:
        """Whether it is of a real model, whose level is a δ and no τ."""
        return self.role in ("model", "tradeoff")


@dataclass(frozen=True, kw_only=True)
class Sketch:
    """A result as the frontiers' figures see it.

    Attributes
    ----------
    curves
        Its frontiers. One comparison goes under "", and several under their names.
    fan
        Further frontiers of the same game, for the figures on awareness alone.
    marks
        From the frontiers that are drawn and the caller's name for the result, its marks on them.
    role
        A model or a run can be marked on another result's frontiers.
    delta
        The level that matters most to it.
    remedy
        What to do if a figure needs a frontier and it has none.
    """

    curves: Mapping[str, Comparison] = field(default_factory=dict)
    fan: tuple[Frontier, ...] = ()
    marks: Callable[[Comparison, str | None], list[Mark]] = lambda *_: []
    role: Literal["model", "run"] | None = None
    delta: float | None = None
    remedy: str = "Give the result of solve, compare, report, check or audit."


@by_subject("figures")
def sketch_of(result: object) -> Sketch:
    return Sketch()
