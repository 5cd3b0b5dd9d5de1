"""audit: where an existing model stands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from frontier.auditing import calibration, gaps
from frontier.auditing.calibration import CALIBRATIONS, CalibrationBins, Edges
from frontier.auditing.means import TAIL
from frontier.auditing.result import Audit, Figures
from frontier.auditing.scores import Scored, UndefinedError, checked_threshold, decisions
from frontier.auditing.violations import Tally, own_violation
from frontier.base.codec import finite_or_null
from frontier.base.errors import InputError, notify, one_of, option
from frontier.frontiers.solving import EVEN_STEPS, solve
from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.docstrings import documented
from frontier.game.rules import Actions, CriterionLike, Rules
from frontier.population.distribution import Distribution
from frontier.population.records import Records, checked_forecasts, records_from_data
from frontier.tables.options import Bins, TableOptions

T = TypeVar("T")


@documented
def audit(
    forecasts: Any,
    *,
    sensitive_features: Any,
    y_true: Any = None,
    features: Any = None,
    threshold: float | None = None,
    calibration_bins: CalibrationBins = None,
    minimize: CriterionLike = GROUP_CALIBRATION,
    subject_to: CriterionLike = PARITY,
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
        For each row, the chance of the positive outcome, or a prediction written like the
        outcomes, or any score if there is a `threshold`.
    sensitive_features : array-like or table
        Each row's group. Several columns give their intersections, unless they `overlap`.
    y_true : array-like, optional
        The outcomes.
    features : array-like or table, optional
        What the model saw. With them, it is placed against the observed frontier.
    threshold : float, optional
        Measure the decisions forecast ≥ threshold.
    calibration_bins : int, "quantile", "values" or list of float, default 10
        Calibration's bins: so many of equal width, ten of about equal mass, one for each distinct
        forecast, or those between these edges.
    minimize, subject_to : str or Criterion
        The frontier's criteria: by default group-calibration against demographic parity. One of
        your own is measured with the others, even if there are no features.
    actions : int or list, optional
        The frontier's actions: by default 101, or 2 for decisions.
    name : str, default "model"
        The model's name in tables and figures.
    sample_weight : array-like, optional
        Each row's mass. The intervals take each row as one draw, as in a survey.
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
    options = TableOptions(
        positive=positive,
        only_group=only_group,
        overlap=overlap,
        bins=bins,
        drop_missing=drop_missing,
        keep_case=keep_case,
        learn_contexts=learn_contexts,
        estimator=estimator,
        seed=seed,
        has_threshold=threshold is not None,
    )
    records = records_from_data(
        features,
        sensitive_features=sensitive_features,
        y_true=y_true,
        forecasts=forecasts,
        sample_weight=sample_weight,
        counts=counts,
        options=options,
    )
    (result,) = audit_models(
        [Model(str(name), records, threshold)],
        place=features is not None,
        calibration_bins=calibration_bins,
        minimize=minimize,
        subject_to=subject_to,
        actions=actions,
    )
    return result


@dataclass(frozen=True)
class Model:
    name: str
    records: Records
    threshold: float | None

    @property
    def decides(self) -> bool:
        return self.threshold is not None or self.records.forecast_is_label

    def rows(self) -> Scored:
        try:
            if self.threshold is None:
                forecasts = checked_forecasts(self.records, f", or give {option('threshold')}")
            else:
                forecasts = decisions(self.records, self.threshold)
        except InputError as error:
            raise InputError(f"Audit of {self.name}: {error}") from None
        return Scored.of(self.records, forecasts)


def audit_models(
    models: Sequence[Model],
    *,
    place: bool,
    calibration_bins: CalibrationBins,
    minimize: CriterionLike,
    subject_to: CriterionLike,
    actions: Actions | None,
) -> list[Audit]:
    """Audit models of the same rows, with one set of bins and against one frontier."""
    for criterion in (minimize, subject_to):
        if not isinstance(criterion, Criterion):
            one_of(criterion, BUILT_IN, "criterion")
    if actions is None:
        actions = 2 if all(model.decides for model in models) else 101
    rules = Rules.checked(
        nature="observed", actions=actions, minimize=minimize, subject_to=subject_to
    )
    if not place and not rules.custom and rules.names != (GROUP_CALIBRATION, PARITY):
        notify(
            f"{option('minimize')} and {option('subject_to')} choose the frontier, and there is "
            f"none without {option('features')}. Every criterion is measured in any case."
        )
    scored = [model.rows() for model in models]
    edges = calibration.chosen_edges(calibration_bins, scored)
    audits = [_audit(*pair, edges, rules) for pair in zip(models, scored, strict=True)]
    return _placed(audits, models[0].records, rules) if place else audits


class _Reasons(dict[str, str]):
    """Why each figure that is None is undefined."""

    def measured(self, key: str, figure: Callable[..., T], *arguments: Any) -> T | None:
        try:
            return figure(*arguments)
        except UndefinedError as reason:
            self[key] = str(reason)
            return None


def _audit(model: Model, rows: Scored, edges: Edges, rules: Rules) -> Audit:
    Q, reasons = model.records.whole, _Reasons()
    grid = np.arange(2.0) if model.decides else np.arange(101) / 100
    tally, built_in = Tally.of(rows, edges, grid), (*BUILT_IN, gaps.PREDICTIVE_PARITY)
    names = [name for name in built_in if name not in rules.custom]
    violations = {name: reasons.measured(name, tally.violation, name) for name in names}
    for name, own in rules.custom.items():
        violations[name] = reasons.measured(name, own_violation, own, rows, model.records)

    intervals: dict[str, tuple[float, float] | None] = {n: None for n in gaps.GAPS if n in names}
    ratios: Figures = dict.fromkeys(intervals)
    for name in (name for name in intervals if violations[name] is not None):
        parts = gaps.GAPS[name](rows.by_group)
        intervals[name] = gaps.interval(parts, rows.atom_groups)
        ratios[name] = reasons.measured(f"ratio of {name}", gaps.ratio, parts)

    binned, actions = [name for name in CALIBRATIONS if name in names], np.sort(rules.forecasts)
    on_actions = Tally.of(rows, calibration.edges_around(actions), grid)
    diagrams = reasons.measured("reliability", calibration.reliability, rows, edges)
    return Audit(
        name=model.name,
        rows=Q.rows,
        threshold=None if model.threshold is None else checked_threshold(model.threshold),
        violations=violations,
        intervals=intervals,
        ratios=ratios,
        by_group=_by_group(tally, Q, reasons),
        reliability=dict(zip(Q.groups, diagrams or (), strict=False)),
        perfect_calibration=_perfect(rows, edges, binned, reasons),
        calibration_bins=None if edges is None else len(edges) - 1,
        bin_edges=edges,
        actions=tuple(actions.tolist()),
        calibration_on_actions={n: reasons.measured(n, on_actions.violation, n) for n in binned},
        frontier=None,
        placement=None,
        undefined=dict(reasons),
        notices=model.records.notices + _bin_notices(model.name, rows, edges),
    )


def _perfect(rows: Scored, edges: Edges, names: list[str], reasons: _Reasons) -> Figures:
    try:
        errors = calibration.perfect_calibration(rows, edges)
    except UndefinedError as reason:
        reasons.update({f"perfect {name}": str(reason) for name in names})
        errors = {}
    return {name: errors.get(name) for name in names}


def _by_group(tally: Tally, Q: Distribution, reasons: _Reasons) -> dict[Any, Figures]:
    (means,) = gaps.GAPS[PARITY](tally.rows.by_group)
    low, high = means.bounds(TAIL)

    def figures(s: int) -> Figures:
        group = tally.of_group(s)
        each: dict[str, Callable[[], float]] = {
            "share": lambda: Q.shares[s],
            "outcome_rate": group.outcome_rate,
            "mean_forecast": group.forecasts.sum,
            **{name: partial(group.violation, name) for name in ("calibration", "regret", "loss")},
            "forecast_given_0": partial(group.forecast_given, 0),
            "forecast_given_1": partial(group.forecast_given, 1),
            "precision": group.precision,
            "mean_forecast_low": lambda: low[s],
            "mean_forecast_high": lambda: high[s],
        }
        return {
            key: finite_or_null(reasons.measured(f"{key} of {Q.groups[s]}", figure))
            for key, figure in each.items()
        }

    return {group: figures(s) for s, group in enumerate(Q.groups)}


def _bin_notices(name: str, rows: Scored, edges: Edges) -> tuple[str, ...]:
    if (hidden := calibration.hidden_error(rows, edges)) is None:
        return ()
    notify(notice := f"Audit of {name}: {hidden}")
    return (notice,)


def _placed(audits: list[Audit], records: Records, rules: Rules) -> list[Audit]:
    places = []
    for one in audits:
        for name in (name for name in rules.names if one.violations[name] is None):
            raise InputError(
                f"Cannot place the model, as {name} is undefined: {one.undefined[name]}."
            )
        figures: dict[str, Any] = one.violations | one.calibration_on_actions
        places.append([figures[name] for name in rules.names])
    deltas, Q = [delta for _, delta in places], records.distribution
    reach = max(*deltas, records.whole.tv) if rules.subject_to == PARITY else 1.25 * max(deltas)
    frontier = solve(
        Q,
        nature="observed",
        minimize=rules.minimize,
        subject_to=rules.subject_to,
        actions=rules.actions,
        delta=sorted({*deltas, *(reach * step for step in EVEN_STEPS)}),
    )

    def placed(one: Audit, epsilon: float, delta: float) -> Audit:
        least = finite_or_null(frontier.at(delta=delta).lower)
        placement = {"epsilon": epsilon, "delta": delta, "frontier": least}
        notices = tuple(dict.fromkeys((*Q.notices, *one.notices)))
        return replace(one, frontier=frontier, placement=placement, notices=notices)

    return [placed(one, *place) for one, place in zip(audits, places, strict=True)]
