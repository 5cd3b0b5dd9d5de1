"""What an audit found, for one model or for several."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

import numpy as np

from frontier.auditing.calibration import CALIBRATIONS, Bin
from frontier.base.codec import StoredAs
from frontier.base.errors import InputError, notify, option
from frontier.base.labels import label_from_json, label_to_json
from frontier.display.result import Result
from frontier.frontiers.result import Frontier
from frontier.population.stored import StoredLabel

Figures = dict[str, float | None]
_AS_ROWS = StoredAs(
    list[dict[str, Any]],
    lambda groups: [{"group": label_to_json(s)} | row for s, row in groups.items()],
    lambda rows: {label_from_json(row.pop("group")): row for row in rows},
)


@dataclass(frozen=True)
class _Diagram:
    group: StoredLabel
    bins: tuple[Bin, ...]


_AS_DIAGRAMS = StoredAs(
    list[_Diagram],
    lambda groups: [_Diagram(*pair) for pair in groups.items()],
    lambda diagrams: {diagram.group: diagram.bins for diagram in diagrams},
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit(Result, kind="audit"):
    """A model's violations. A figure that is undefined is None, and `undefined` says why.

    Attributes
    ----------
    violations : dict
        Each criterion's, and predictive parity's.
    intervals : dict
        For each gap between groups, (low, high) at 95%.
    ratios : dict
        For each gap, the smallest group's figure over the largest's.
    by_group : dict
        For each group, its share, the figures that the criteria compare, and a 95% interval
        for its mean forecast.
    reliability : dict
        For each group, its bins in order. Each has its `share` of the group, a `mean_forecast`,
        and an `outcome_rate` that lies between `low` and `high` at 95%.
    perfect_calibration : dict
        The calibration errors that a forecaster who knew each row's true chance would show on
        these rows, on average.
    calibration_bins : int or None
        How many bins calibration used, or None if each distinct forecast had its own.
    bin_edges : tuple or None
        Their edges, from 0 to 1.
    frontier : Frontier or None
        The observed frontier of a Player who sees the features, if any were given.
    placement : dict or None
        The model's "epsilon" and "delta", and the "frontier" at that δ.
    actions : tuple
        The actions of the frontiers that the model can be placed on.
    calibration_on_actions : dict
        The calibration errors as such a frontier measures them, with a bin for each action.
    notices : tuple of str
    """

    further_rows: ClassVar[int] = 25

    name: str
    rows: int | None
    threshold: float | None
    violations: Figures
    by_group: Annotated[dict[Any, Figures], _AS_ROWS]
    perfect_calibration: Figures
    undefined: dict[str, str]
    calibration_bins: int | None
    frontier: Frontier | None
    placement: Figures | None
    intervals: dict[str, tuple[float, float] | None] = field(default_factory=dict)
    ratios: Figures = field(default_factory=dict)
    reliability: Annotated[dict[Any, tuple[Bin, ...]], _AS_DIAGRAMS] = field(default_factory=dict)
    bin_edges: tuple[float, ...] | None = None
    actions: tuple[float, ...] = ()
    calibration_on_actions: Figures = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.calibration_bins and self.bin_edges is None:  # as release 1.0.0 saved it
            edges = np.arange(self.calibration_bins + 1) / self.calibration_bins
            object.__setattr__(self, "bin_edges", tuple(edges.tolist()))

    def place_on(self, frontier: Frontier) -> tuple[float, float]:
        """The model's (ε, δ) in the frontier's criteria, and with its actions as the bins."""
        figures, names = self.violations, frontier.rules.names[:2]
        if self.actions == tuple(np.sort(frontier.rules.forecasts).tolist()):
            figures = figures | self.calibration_on_actions
        elif set(names) & set(CALIBRATIONS) and self.bin_edges and self.threshold is None:
            notify(
                f"The calibration of {self.name!r} is measured in {self.calibration_bins:,} bins, "
                "and the frontier's with a bin for each action. To compare like with like, audit "
                f"again with the frontier's {option('actions')}."
            )
        for name in (name for name in names if figures.get(name) is None):
            reason = self.undefined.get(name, f"audit again with it as {option('minimize')}")
            raise InputError(f"Cannot place {self.name!r}, which has no {name}: {reason}.")
        epsilon, delta = np.array([figures[name] for name in names]).tolist()
        return epsilon, delta

    def to_records(self) -> list[dict[str, Any]]:
        ends = ("interval_lower", "interval_upper")
        return [
            {
                "criterion": name,
                "violation": violation,
                "perfect_forecaster": self.perfect_calibration.get(name),
                "undefined_because": self.undefined.get(name),
                **dict(zip(ends, self.intervals.get(name) or (None, None), strict=True)),
                "ratio": self.ratios.get(name),
            }
            for name, violation in self.violations.items()
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Audits(Result, Mapping[str, Audit], kind="audits"):
    """Several models, audited on the same rows and bins: a mapping from each one's name."""

    audits: tuple[Audit, ...]

    def __post_init__(self) -> None:
        if not self.audits:
            raise ValueError("it holds no audit")

    def __getitem__(self, name: str) -> Audit:
        return {audit.name: audit for audit in self.audits}[name]

    def __iter__(self) -> Iterator[str]:
        return (audit.name for audit in self.audits)

    def __len__(self) -> int:
        return len(self.audits)

    def to_records(self) -> list[dict[str, Any]]:
        return [{"model": one.name} | row for one in self.audits for row in one.to_records()]
