"""What an audit found, for one model or for several."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from frontier.auditing.calibration import Bin
from frontier.base.codec import StoredAs
from frontier.base.errors import InputError, option
from frontier.base.labels import label_from_json, label_to_json
from frontier.display.result import Result
from frontier.frontiers.result import Frontier
from frontier.population.stored import StoredLabel

Figures = dict[str, float | None]
Task = Literal["forecasts", "regression", "classes"]
Intervals = dict[str, tuple[float, float] | None]


@dataclass(frozen=True)
class Share:
    """A share of a group's rows, which in the population lies between `low` and `high` at 95%."""

    share: float
    low: float
    high: float


def _as_rows(key: str) -> StoredAs:
    return StoredAs(
        list[dict[str, Any]],
        lambda figures: [{key: label_to_json(label)} | row for label, row in figures.items()],
        lambda rows: {label_from_json(row.pop(key)): row for row in rows},
    )


@dataclass(frozen=True)
class _Diagram:
    group: StoredLabel
    bins: tuple[Bin, ...]


@dataclass(frozen=True)
class _Shares:
    group: StoredLabel
    shares: tuple[Share, ...]


def _as_pairs(pair: Any) -> StoredAs:
    return StoredAs(
        list[pair],
        lambda groups: [pair(*item) for item in groups.items()],
        lambda pairs: dict(vars(one).values() for one in pairs),
    )


Diagrams = Annotated[dict[Any, tuple[Bin, ...]], _as_pairs(_Diagram)]
Shares = Annotated[dict[Any, tuple[Share, ...]], _as_pairs(_Shares)]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit(Result, kind="audit"):
    """A model's violations. A figure that is undefined is None, and `undefined` says why.

    Attributes
    ----------
    name : str
        The model's, in tables and figures.
    task : {"forecasts", "regression", "classes"}
    rows : int or None
        The sample's size.
    threshold : float or None
        If the scores were turned into decisions, the least that gives a 1.
    violations : dict
        Each criterion's. With strata, a gap between groups is its largest within any stratum.
    intervals : dict
        For each built-in criterion, (low, high) at 95% for its violation in the population.
    ratios, ratio_intervals : dict
        For each gap of means, the smallest group's figure over the largest's, and its interval.
    by_group : dict
        For each group, its share, the figures that the criteria compare, and a 95% interval
        for its mean forecast.
    by_stratum : dict
        For each stratum, its share and its own gaps.
    thresholds, distributions : tuple, dict
        For each group, the `share` whose forecast is at most each threshold, with `low` and `high`.
    classes, class_shares : tuple, dict
        For each group, the `share` that is given each class, with `low` and `high`.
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
    bins_have_equal_mass : bool
        Whether they were cut at the forecasts' quantiles.
    frontier : Frontier or None
        The observed frontier of a Player who sees the features, if any were given.
    placement : dict or None
        The model's "epsilon" and "delta", and the "frontier" at that δ.
    actions, calibration_on_actions : tuple, dict
        The frontier's actions, and what the calibration errors would be with a bin for each.
    notices : tuple of str
    """

    further_rows: ClassVar[int] = 25

    name: str
    rows: int | None
    threshold: float | None
    violations: Figures
    by_group: Annotated[dict[Any, Figures], _as_rows("group")]
    perfect_calibration: Figures
    undefined: dict[str, str]
    task: Task = "forecasts"
    intervals: Intervals = field(default_factory=dict)
    ratios: Figures = field(default_factory=dict)
    ratio_intervals: Intervals = field(default_factory=dict)
    by_stratum: Annotated[dict[Any, Figures], _as_rows("stratum")] = field(default_factory=dict)
    thresholds: tuple[float, ...] = ()
    distributions: Shares = field(default_factory=dict)
    classes: tuple[StoredLabel, ...] = ()
    class_shares: Shares = field(default_factory=dict)
    reliability: Diagrams = field(default_factory=dict)
    calibration_bins: int | None = None
    bin_edges: tuple[float, ...] | None = None
    bins_have_equal_mass: bool = False
    frontier: Frontier | None = None
    placement: Figures | None = None
    actions: tuple[float, ...] = ()
    calibration_on_actions: Figures = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.calibration_bins and self.bin_edges is None:  # as release 1.0.0 saved it
            edges = np.arange(self.calibration_bins + 1) / self.calibration_bins
            object.__setattr__(self, "bin_edges", tuple(edges.tolist()))

    def place_on(self, frontier: Frontier) -> tuple[float, float]:
        """The model's (ε, δ) in the frontier's criteria: the figures of its own table."""
        return self.place_by(*frontier.rules.names[:2])

    def place_by(self, minimize: str, subject_to: str) -> tuple[float, float]:
        """Its violations of `minimize` and `subject_to`, or a refusal with the cause."""
        refusal = f"Cannot place {self.name!r}"
        if self.task != "forecasts":
            raise InputError(f"{refusal}: frontiers are of forecasts, and not of {self.task}.")
        if self.by_stratum:
            raise InputError(f"{refusal}: frontiers have no strata. Leave out {option('strata')}.")
        epsilon, delta = map(self.violations.get, (minimize, subject_to))
        if epsilon is None or delta is None:
            name = minimize if epsilon is None else subject_to
            reason = self.undefined.get(name, f"audit again with it as {option('minimize')}")
            raise InputError(f"{refusal}, which has no {name}: {reason}.")
        return epsilon, delta

    def to_records(self) -> list[dict[str, Any]]:
        def ends(stem: str, interval: tuple[float, float] | None) -> dict[str, float | None]:
            lower, upper = interval or (None, None)
            return {f"{stem}_lower": lower, f"{stem}_upper": upper}

        return [
            {
                "criterion": name,
                "violation": violation,
                "perfect_forecaster": self.perfect_calibration.get(name),
                "undefined_because": self.undefined.get(name),
                **ends("interval", self.intervals.get(name)),
                "ratio": self.ratios.get(name),
                **ends("ratio", self.ratio_intervals.get(name)),
            }
            for name, violation in self.violations.items()
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Audits(Result, Mapping[str, Audit], kind="audits"):
    """Several models, audited on the same rows: a mapping from each one's name."""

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
