"""A post-processor's curve."""

from dataclasses import asdict, dataclass
from typing import Any

from frontier.base.codec import Floats
from frontier.display.result import Result
from frontier.population.stored import StoredLabel


@dataclass(frozen=True)
class Measured:
    gap: float
    gap_error: float
    loss: float
    calibration: float | None


@dataclass(frozen=True)
class Curve:
    rows: int
    model: Measured
    points: tuple[Measured, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tradeoff(Result, kind="tradeoff"):
    """What a `PostProcessor` gives up at each δ. The figures are measured, and are no bounds.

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
        `gap`; `gap_error`, the standard error of the noisiest difference between two groups'
        means; `loss`; and `calibration`, which is None if any forecast is allowed.
    minimize, subject_to, actions, sees_group, groups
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
