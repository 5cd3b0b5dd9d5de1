"""The corrector's report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from frontier.base.codec import Floats, Integers, derived
from frontier.base.labels import Label
from frontier.corrector.history import History, Snapshot
from frontier.corrector.settings import Settings
from frontier.corrector.state import State
from frontier.display.result import Result
from frontier.population.stored import StoredLabel


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Correction(Result, kind="correct"):
    """How the corrector has done so far, beside the model that it corrects.

    Gaps are over the forecasts whose group is known, and errors over those whose outcome is known
    too. A figure is None until there are such forecasts. `to_frame` has a row for each snapshot.

    Attributes
    ----------
    delta : float
        The parity gap asked for.
    rounds, answered, pending : int
        The forecasts given, those with both their answers, and those that still await one.
    gap, model_gap : float or None
        The largest difference between two groups' mean forecasts, and the model's.
    bound : float or None
        What `gap` is proved not to exceed: δ + 2/n + 2/n′, for the two smallest groups so far.
        It is None once a group has been late.
    late_groups : int
        The forecasts whose group had not come by the next forecast, or was forgotten.
    guaranteed : bool
        Whether there are none of those, so that the theorem has held in every round.
    loss, model_loss : float or None
        The mean squared error, which is the Brier score.
    calibration, model_calibration : float or None
        Group-calibration. For this alone, the model's forecasts are rounded to the actions.
    change : float or None
        The mean distance between a forecast and the model's.
    overruled : int
        The rounds in which the shield stepped in.
    groups, members, means, model_means : tuple
        For each group: its label, its number of forecasts, and their mean and the model's.
    history : tuple
        At most 128 evenly spaced snapshots of `rounds`, the gaps, `bound`, the losses and
        `overruled`. The last is the present.
    forecasts, lines : ndarray or None
        From `correct`: each row's corrected forecast, and its line in the file or its position.
    notices : tuple of str
        Those raised while the rows were read.
    """

    delta: float
    actions: tuple[float, ...]
    calibration_weight: float
    seed: int
    answered: int
    pending: int
    late_groups: int
    calibration: float | None
    model_calibration: float | None
    change: float | None
    groups: tuple[StoredLabel, ...]
    members: tuple[int, ...]
    means: tuple[float | None, ...]
    model_means: tuple[float | None, ...]
    history: tuple[Snapshot, ...]
    forecasts: Floats | None = None
    lines: Integers | None = None
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        by_group = (self.groups, self.members, self.means, self.model_means)
        if not self.history or len(set(map(len, by_group))) > 1:
            raise ValueError("its history is empty, or its groups' figures differ in number")

    @classmethod
    def of(
        cls,
        groups: Sequence[Label],
        settings: Settings,
        state: State,
        history: History,
        pending: int = 0,
    ) -> "Correction":
        totals, members, now = state.totals[0], state.groups["members"], Snapshot.of(state)
        return cls(
            **vars(settings),
            answered=int(totals["answered"]),
            pending=pending,
            late_groups=int(totals["late_groups"]),
            calibration=_calibration(state, "corrected"),
            model_calibration=_calibration(state, "model"),
            change=_mean(totals["change"], now.rounds),
            groups=tuple(groups),
            members=tuple(map(int, members)),
            means=tuple(map(_mean, state.groups["forecasts"], members)),
            model_means=tuple(map(_mean, state.groups["suggestions"], members)),
            history=(*history.snapshots, now),
        )

    @derived
    @property
    def rounds(self) -> int:
        return self.history[-1].rounds

    @derived
    @property
    def gap(self) -> float | None:
        return self.history[-1].gap

    @derived
    @property
    def bound(self) -> float | None:
        return self.history[-1].bound

    @derived
    @property
    def model_gap(self) -> float | None:
        return self.history[-1].model_gap

    @derived
    @property
    def loss(self) -> float | None:
        return self.history[-1].loss

    @derived
    @property
    def model_loss(self) -> float | None:
        return self.history[-1].model_loss

    @derived
    @property
    def overruled(self) -> int:
        return self.history[-1].overruled

    @derived
    @property
    def guaranteed(self) -> bool:
        return not self.late_groups

    def to_records(self) -> list[dict[str, Any]]:
        return [asdict(snapshot) for snapshot in self.history]


def _mean(total: float, count: float) -> float | None:
    return float(total / count) if count else None


def _calibration(state: State, whose: str) -> float | None:
    answered = state.groups["answered"]
    errors = np.abs(state.residuals[whose]).sum(axis=1)
    return float((errors / np.maximum(answered, 1)).sum()) if answered.any() else None
