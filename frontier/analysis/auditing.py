"""audit: where an existing model stands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from frontier.analysis.frontiers import Frontier
from frontier.analysis.solving import EVEN_STEPS, solve
from frontier.analysis.violations import PREDICTIVE_PARITY, Tally, UndefinedError
from frontier.data.labels import label_from_json, label_to_json
from frontier.data.options import Bins, table_options
from frontier.data.records import Records, records_from_data
from frontier.errors import InputError, number_within, one_of, option, whole_number
from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITY
from frontier.game.options import documented
from frontier.game.rules import Actions
from frontier.result import Result
from frontier.storage.codec import StoredAs, finite_or_null

DEFAULT_BINS = 10
FEW_FORECASTS = 20

Figures = dict[str, float | None]
_AS_ROWS = StoredAs(
    list[dict[str, Any]],
    lambda groups: [{"group": label_to_json(s)} | row for s, row in groups.items()],
    lambda rows: {label_from_json(row.pop("group")): row for row in rows},
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit(Result, kind="audit"):
    """A model's violations. A figure that is undefined is None, and `undefined` says why.

    Attributes
    ----------
    violations : dict
        Each criterion's, and predictive parity's.
    by_group : dict
        For each group, its share and the figures that the criteria compare.
    perfect_calibration : dict
        The calibration errors that a forecaster who knew each row's true chance would show on
        these rows, on average.
    calibration_bins : int or None
        How many equal-width bins calibration used, if any.
    frontier : Frontier or None
        The observed frontier of a Player who sees the features, if any were given.
    placement : dict or None
        The model's "epsilon" and "delta", and the "frontier" at that δ.
    """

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

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {
                "criterion": name,
                "violation": violation,
                "perfect_forecaster": self.perfect_calibration.get(name),
                "undefined_because": self.undefined.get(name),
            }
            for name, violation in self.violations.items()
        ]


@documented
def audit(
    forecasts: Any,
    *,
    sensitive_features: Any,
    y_true: Any = None,
    features: Any = None,
    threshold: float | None = None,
    calibration_bins: int | None = None,
    minimize: str = GROUP_CALIBRATION,
    subject_to: str = PARITY,
    actions: Actions | None = None,
    name: str = "model",
    sample_weight: Any = None,
    counts: Any = None,
    positive: Any = None,
    only_group: Any = None,
    overlap: bool = False,
    bins: Bins | None = None,
    drop_missing: bool = False,
    keep_case: bool = False,
    learn_contexts: int | None = None,
    estimator: Any = None,
    seed: int = 0,
) -> Audit:
    """Measure a model's forecasts or decisions, and place it against the observed frontier.

    Parameters
    ----------
    forecasts : array-like
        One chance in [0, 1] for each row, or any score if there is a `threshold`.
    sensitive_features : array-like or table
        Each row's group. Several columns give their intersections.
    y_true : array-like, optional
        The outcomes.
    features : array-like or table, optional
        What the model saw. With them, it is placed against the observed frontier.
    threshold : float, optional
        Measure the decisions forecast ≥ threshold.
    calibration_bins : int, optional
        How many equal-width bins calibration uses.
    minimize, subject_to : str
        The frontier's criteria: by default group-calibration against demographic parity.
    actions : int or list, optional
        The frontier's actions: by default 101, or 2 for decisions.
    name : str, default "model"
        The model's name in tables and figures.
    sample_weight : array-like, optional
        Each row's mass.
    {table}
    seed : int, default 0
        The seed of every random draw.

    Examples
    --------
    >>> audit([1, 0, 0, 0], y_true=[1, 0, 1, 0], sensitive_features=list("aabb")).violations["loss"]
    0.25
    """
    if forecasts is None:
        raise InputError("Give the model's forecasts, one for each row.")
    options = table_options(locals())
    records = records_from_data(
        features,
        sensitive_features=sensitive_features,
        y_true=y_true,
        forecasts=forecasts,
        sample_weight=sample_weight,
        counts=counts,
        options=options,
    )
    return audit_records(
        records,
        place=features is not None,
        threshold=threshold,
        calibration_bins=calibration_bins,
        minimize=minimize,
        subject_to=subject_to,
        actions=actions,
        name=name,
    )


def audit_records(
    records: Records,
    *,
    place: bool,
    threshold: float | None,
    calibration_bins: int | None,
    minimize: str,
    subject_to: str,
    actions: Actions | None,
    name: str,
) -> Audit:
    Q, grid = records.whole, 101 if threshold is None else 2
    for criterion in (minimize, subject_to):
        one_of(criterion, BUILT_IN, "criterion")
    if threshold is None:
        forecasts = checked_forecasts(records, f", or give {option('threshold')}")
    else:
        threshold = number_within(threshold, "The threshold", -np.inf)
        forecasts = np.greater_equal(records.forecast, threshold).astype(float)  # type: ignore[arg-type]
    bins = _bin_count(forecasts, calibration_bins)
    tally = Tally.of(records, forecasts, np.arange(grid) / (grid - 1), bins)
    undefined: dict[str, str] = {}

    def measured(key: str, figure: Callable[[], Any]) -> float | None:
        try:
            return float(figure())
        except UndefinedError as reason:
            undefined[key] = str(reason)
            return None

    violations = {
        c: measured(c, partial(tally.violation, c)) for c in (*BUILT_IN, PREDICTIVE_PARITY)
    }
    perfect = {
        c: measured(
            f"perfect {c}", partial(tally.chance_calibration, Q.rows, by_group=c != "calibration")
        )
        for c in ("calibration", GROUP_CALIBRATION)
    }
    by_group = {
        group: {"share": float(Q.shares[s])}
        | {key: measured(f"{key} of {group}", f) for key, f in _figures(tally.of_group(s)).items()}
        for s, group in enumerate(Q.groups)
    }
    frontier = placement = None
    if place:
        epsilon, delta = violations[minimize], violations[subject_to]
        if epsilon is None or delta is None:
            missing = minimize if epsilon is None else subject_to
            raise InputError(
                f"Cannot place the model, as {missing} is undefined: {undefined[missing]}."
            )
        reach = max(delta, Q.tv) if subject_to == PARITY else 1.25 * delta
        frontier = solve(
            records.distribution,
            nature="observed",
            minimize=minimize,
            subject_to=subject_to,
            actions=grid if actions is None else actions,
            delta=sorted({delta, *(reach * step for step in EVEN_STEPS)}),
        )
        least = finite_or_null(frontier.at(delta=delta).lower)
        placement = {"epsilon": epsilon, "delta": delta, "frontier": least}
    return Audit(
        name=name,
        rows=Q.rows,
        threshold=threshold,
        violations=violations,
        by_group=by_group,
        perfect_calibration=perfect,
        undefined=undefined,
        calibration_bins=bins,
        frontier=frontier,
        placement=placement,
    )


def checked_forecasts(records: Records, other_remedy: str = "") -> np.ndarray:
    forecasts = records.forecast
    assert forecasts is not None
    for row in np.flatnonzero((forecasts < 0) | (forecasts > 1)):
        raise InputError(
            f"The forecast {forecasts[row]:g} (line or position {records.line[row]}) is outside "
            f"[0, 1]. Rescale the scores to chances{other_remedy}."
        )
    return forecasts


def _bin_count(forecasts: np.ndarray, asked: int | None) -> int | None:
    """Forecasts count as continuous unless they are few, or all whole percentages."""
    if asked is not None:
        return whole_number(asked, "The number of calibration bins", 1, 10**6)
    distinct = np.unique(forecasts)
    are_percentages = np.abs(distinct * 100 - np.rint(distinct * 100)).max() < 1e-9
    return None if len(distinct) <= FEW_FORECASTS or are_percentages else DEFAULT_BINS


def _figures(group: Tally) -> dict[str, Callable[[], Any]]:
    def outcome_rate() -> float:
        group.require_outcomes()
        return group.masses[0, 1].sum()

    def forecast_given(outcome: int) -> float:
        group.require_outcomes()
        if group.is_fractional or not group.masses[0, outcome].any():
            raise UndefinedError(f"it needs rows whose outcome is {outcome}, and none fractional")
        return np.average(group.actions, weights=group.masses[0, outcome])

    return {
        "outcome_rate": outcome_rate,
        "mean_forecast": lambda: group.mean(BUILT_IN[PARITY])[0],
        **{name: partial(group.violation, name) for name in ("calibration", "regret", "loss")},
        "forecast_given_0": partial(forecast_given, 0),
        "forecast_given_1": partial(forecast_given, 1),
        "precision": lambda: group.precisions()[0],
    }
