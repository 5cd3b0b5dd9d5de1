"""All the figures of one model's audit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from frontier.auditing.bins import edges_around
from frontier.auditing.calibration import CALIBRATIONS, Binned, reliability
from frontier.auditing.calibration_bounds import calibration_intervals
from frontier.auditing.compared import (
    GAPS,
    ODDS,
    OPPORTUNITY,
    PAYOFFS,
    PREDICTIVE_PARITY,
    Compared,
)
from frontier.auditing.gaps import Gap
from frontier.auditing.means import Interval, Means
from frontier.auditing.reading import Model
from frontier.auditing.regret import Regrets
from frontier.auditing.result import Audit, Figures, Share, Task
from frontier.auditing.rows import Scored, UndefinedError
from frontier.base.codec import finite_or_null
from frontier.game.criteria import DISTRIBUTION_PARITY, PARITY

REGRETS = ("regret", "group-regret")
_OF_LABELS = (PARITY, PAYOFFS, "loss", ODDS, OPPORTUNITY, PREDICTIVE_PARITY)
CRITERIA = {
    "forecasts": (*CALIBRATIONS, *REGRETS, PARITY, DISTRIBUTION_PARITY, *_OF_LABELS[1:]),
    "regression": (PARITY, DISTRIBUTION_PARITY, PAYOFFS, "loss"),
    "classes": _OF_LABELS,
}
_EMPTY = {
    "forecast_given_0": "it needs rows whose outcome is 0",
    "forecast_given_1": "it needs rows whose outcome is 1",
    "precision": "the group never gets decision 1",
}


@dataclass
class _Findings:
    """An audit's fields as they are found. What is undefined stays None, with its reason."""

    violations: Figures
    intervals: dict[str, Interval | None]
    ratios: Figures
    ratio_intervals: dict[str, Interval | None]
    by_group: dict[Any, Figures]
    by_stratum: dict[Any, Figures]
    perfect_calibration: Figures = field(default_factory=dict)
    undefined: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def finding(self, *keys: str) -> Iterator[None]:
        try:
            yield
        except UndefinedError as reason:
            self.undefined |= dict.fromkeys(keys, str(reason))

    def add_by_group(self, key: str, figures: Callable[[], np.ndarray]) -> None:
        values = np.full(len(self.by_group), np.nan)
        with self.finding(*(f"{key} of {group}" for group in self.by_group)):
            values = figures().ravel()
        for (group, own), value in zip(self.by_group.items(), values.tolist(), strict=True):
            own[key] = finite_or_null(value)
            if own[key] is None and key in _EMPTY:
                self.undefined.setdefault(f"{key} of {group}", _EMPTY[key])


def measured(model: Model, binned: Binned | None, actions: np.ndarray) -> Audit:
    """`binned` is for forecasts alone. The strata bear on nothing but the gaps between groups."""
    names, rows = CRITERIA[model.task], model.rows.unstratified
    with_ratio = [name for name in names if name in GAPS and name != DISTRIBUTION_PARITY]
    found = _Findings(
        violations=dict.fromkeys(names),
        intervals=dict.fromkeys(names),
        ratios=dict.fromkeys(with_ratio),
        ratio_intervals=dict.fromkeys(with_ratio),
        by_group={group: {} for group in rows.groups},
        by_stratum={stratum: {} for stratum in model.rows.strata},
    )
    whole = Compared(replace(model, rows=rows))
    _add_gaps(found, Compared(model) if model.rows.strata else whole)
    with found.finding("loss"):
        loss = Means.of(rows, rows.everyone, rows.loss, span=whole.loss_span)
        found.violations["loss"] = float(loss.exactly((0, 0, 0)))
        found.intervals["loss"] = loss.bounds()[0].item(), loss.bounds()[1].item()
    _add_groups(found, whole)
    further = _class_shares(whole) if rows.classes else _distributions(whole)
    if binned is not None:
        _add_regrets(found, model, rows)
        further |= _calibration(found, binned, actions)
    return Audit(
        name=model.name,
        task=cast(Task, model.task),
        rows=None if rows.weight is not None else int(rows.sum(rows.everyone).item()),
        threshold=model.threshold,
        notices=model.notices,
        **vars(found),
        **further,
    )


def _add_gaps(found: _Findings, compared: Compared) -> None:
    rows = compared.model.rows
    masses = rows.sum(rows.cells).sum(axis=2).ravel()
    for own, share in zip(found.by_stratum.values(), masses / masses.sum(), strict=False):
        own |= {"share": float(share)} | {name: None for name in found.violations if name in GAPS}
    for name in (name for name in found.violations if name in GAPS):
        with found.finding(name):
            _add_gap(found, name, compared.gap(name))


def _add_gap(found: _Findings, name: str, gap: Gap) -> None:
    found.violations[name], found.intervals[name] = gap.width, gap.interval()
    if name in found.ratios:
        with found.finding(f"ratio of {name}"):
            found.ratios[name], found.ratio_intervals[name] = gap.ratio, gap.ratio_interval()
    for position, own in enumerate(found.by_stratum.values()):
        with suppress(UndefinedError):  # it has no two groups to compare
            own[name] = gap.in_stratum(position).width


def _add_groups(found: _Findings, whole: Compared) -> None:
    rows, task = whole.rows, whole.model.task
    masses, families = rows.sum(rows.cells), whole.model.rows.families
    found.add_by_group("share", lambda: masses / masses[..., families == 0].sum())
    if task != "classes":
        key = "outcome_rate" if task == "forecasts" else "mean_outcome"
        found.add_by_group(key, lambda: rows.sum(rows.cells, rows.outcomes()) / masses)
        found.add_by_group("mean_forecast", lambda: whole.answers.estimates)
        found.add_by_group("mean_forecast_low", lambda: whole.answers.bounds()[0])
        found.add_by_group("mean_forecast_high", lambda: whole.answers.bounds()[1])
    found.add_by_group("loss", lambda: whole.losses.estimates)
    if task == "forecasts":
        found.add_by_group("forecast_given_0", lambda: whole.given.estimates[0])
        found.add_by_group("forecast_given_1", lambda: whole.given.estimates[1])
        found.add_by_group("precision", lambda: whole.precisions.estimates)


def _add_regrets(found: _Findings, model: Model, rows: Scored) -> None:
    rivals = [np.arange(2.0) if model.decides else np.arange(101) / 100, rows.values[0]]
    with found.finding(*REGRETS, *(f"regret of {group}" for group in rows.groups)):
        for own in found.by_group.values():
            own["regret"] = None
        within = Regrets.of(rows.by_group, rows.by_group.cells, rivals)
        found.add_by_group("regret", within.each)
        regrets = Regrets.of(rows, rows.everyone, rivals), within.times_shares(rows.families)
        for name, regret in zip(REGRETS, regrets, strict=True):
            found.violations[name], found.intervals[name] = regret.largest()


def _calibration(found: _Findings, binned: Binned, actions: np.ndarray) -> dict[str, Any]:
    found.add_by_group("calibration", binned.by_group)
    on_actions: Figures = dict.fromkeys(CALIBRATIONS)
    with found.finding(*CALIBRATIONS):
        found.violations |= binned.errors()
        found.intervals |= calibration_intervals(binned)
        on_actions |= Binned(binned.rows, edges_around(actions)).errors()
    found.perfect_calibration = dict.fromkeys(CALIBRATIONS)
    with found.finding(*(f"perfect {name}" for name in CALIBRATIONS)):
        found.perfect_calibration |= binned.errors_if_perfect()
    diagrams = {}
    with found.finding("reliability"):
        diagrams = dict(zip(binned.rows.groups, reliability(binned), strict=True))
    return {
        "reliability": diagrams,
        "calibration_bins": None if binned.edges is None else len(binned.edges) - 1,
        "bin_edges": binned.edges,
        "actions": tuple(actions.tolist()),
        "calibration_on_actions": on_actions,
    }


def _class_shares(whole: Compared) -> dict[str, Any]:
    shares = _shares(whole.rows, whole.answers)
    return {"classes": whole.rows.classes, "class_shares": shares}


def _distributions(whole: Compared) -> dict[str, Any]:
    means, thresholds = whole.distributions
    distinct, firsts = np.unique(thresholds, return_index=True)
    shares = _shares(whole.rows, means.parts(firsts))
    return {"thresholds": tuple(distinct.tolist()), "distributions": shares}


def _shares(rows: Scored, means: Means) -> dict[Any, tuple[Share, ...]]:
    table = np.stack([means.estimates, *means.bounds()], axis=-1)[:, 0].swapaxes(0, 1).tolist()
    return {s: tuple(Share(*row) for row in own) for s, own in zip(rows.groups, table, strict=True)}
