"""A post-processor's curve."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from frontier.base.codec import Floats
from frontier.display.result import Result
from frontier.population.stored import StoredLabel


@dataclass(frozen=True)
class Measured:
    gap: float
    gap_error: float
    loss: float
    calibration: float | None
    decision_gap: float | None = None
    log_loss: float | None = None


@dataclass(frozen=True)
class Curve:
    rows: int
    model: Measured
    points: tuple[Measured, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tradeoff(Result, kind="tradeoff"):
    """What a post-processor gives up at each δ. The figures are measured, and are no bounds.

    `to_frame` has a row for each level.

    Attributes
    ----------
    delta : ndarray
        The levels.
    chosen : float
        The post-processor's own δ.
    fitted, held_out
        The figures on the rows given to `fit`, and on held-out rows or None. Each has the number
        of `rows`, a point for each level in `points`, and in `model` a point for the estimator's
        own scores, moved to the nearest action. A point has, in expectation over the draws:
        `gap`, that of the forecasts or predictions; `gap_error`, the standard error of the noisiest
        difference between two groups' means; `decision_gap`, that of a classifier's `predict`;
        `loss`, the squared error; and for a classifier `calibration` on a grid, or `log_loss` with
        none. A figure that does not apply is None.
    task : {"forecasts", "classes", "regression"}
        Whether there are two classes, more, or none.
    minimize, subject_to, actions, sees_group, groups, strata, confidence
        The post-processor's settings.
    """

    minimize: str
    subject_to: str
    actions: tuple[float, ...] | None
    sees_group: bool
    groups: tuple[StoredLabel, ...]
    chosen: float
    delta: Floats
    fitted: Curve
    held_out: Curve | None
    task: Literal["forecasts", "classes", "regression"] = "forecasts"
    strata: tuple[StoredLabel, ...] = ()
    confidence: float | None = None

    def __post_init__(self) -> None:
        curves = filter(None, (self.fitted, self.held_out))
        if not self.delta.size or any(self.delta.shape != (len(c.points),) for c in curves):
            raise ValueError("it has no levels, or not one point for each")

    def to_records(self) -> list[dict[str, Any]]:
        records = [
            {"delta": delta, **asdict(point)}
            for delta, point in zip(self.delta.tolist(), self.fitted.points, strict=True)
        ]
        if self.held_out is not None:
            for record, point in zip(records, self.held_out.points, strict=True):
                record.update({f"held_out_{name}": value for name, value in asdict(point).items()})
        return records
