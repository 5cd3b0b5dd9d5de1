"""audit: where an existing model stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frontier.auditing.bins import CalibrationBins, chosen_edges, hidden_error, in_own_bins
from frontier.auditing.calibration import Binned
from frontier.auditing.measuring import CRITERIA, measured
from frontier.auditing.reading import Asked, Model, complete_rows, models_of
from frontier.auditing.result import Audit
from frontier.base.errors import InputError, notify, one_of, option, spelled
from frontier.base.origin import recorded
from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.docstrings import documented
from frontier.game.rules import Actions, CriterionLike, Rules
from frontier.population.observations import observed
from frontier.population.sample import AS_ARGUMENTS, Sample, sample_of
from frontier.tables.columns import Table
from frontier.tables.meaning import table_as_meant
from frontier.tables.options import Bins, ReadAs, TableOptions


@recorded
@documented
def audit(
    forecasts: Any,
    *,
    sensitive_features: Any,
    y_true: Any = None,
    features: Any = None,
    task: str = "forecasts",
    strata: Any = None,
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
    read_as: ReadAs | None = None,
    drop_missing: bool = False,
    keep_case: bool = False,
    learn_contexts: int | bool | None = None,
    estimator: Any = None,
    seed: int = 0,
) -> Audit:
    """Measure a model, with 95% intervals, and place it against the observed frontier.

    Parameters
    ----------
    forecasts : array-like
        For each row, the chance of the positive outcome, or a prediction written like the
        outcomes, or any score if there is a `threshold`. For regression, any numbers. For classes,
        labels, or a column of chances for each class.
    sensitive_features : array-like or table
        Each row's group. Several columns give their intersections, unless they `overlap`.
    y_true : array-like, optional
        The outcomes.
    features : array-like or table, optional
        What the model saw. With them, it is placed against the observed frontier.
    task : {"forecasts", "regression", "classes"}, default "forecasts"
        What the model predicts: one event, an amount, or one of several classes.
    strata : array-like or table, optional
        Compare the groups within each stratum. Each gap is then its largest in any of them.
    threshold : float, optional
        Measure the decisions forecast ≥ threshold. It is on the scores' own scale.
    calibration_bins : int, "quantile", "actions", "values" or list of float, optional
        Calibration's bins: so many of equal width, ten of equal mass, one for each of the
        frontier's actions, one for each distinct forecast, or those between these edges. By default
        they are of equal mass: ten, or more if ten would hide most of the error.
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
    from frontier.tables.arrays import table_from_data  # it imports pandas, which files do without

    if forecasts is None:
        raise InputError("Give the model's forecasts, one for each row.")
    options = TableOptions(
        positive=positive,
        only_group=only_group,
        overlap=overlap,
        bins=bins,
        read_as=read_as,
        drop_missing=drop_missing,
        keep_case=keep_case,
        learn_contexts=learn_contexts,
        estimator=estimator,
        seed=seed,
        has_threshold=threshold is not None,
    )
    places = features is not None or options.asks_to_learn
    method = Method(task, places, calibration_bins, minimize, subject_to, actions)
    with spelled(**AS_ARGUMENTS):
        table = table_from_data(
            features,
            sensitive_features,
            y_true,
            forecasts,
            counts,
            sample_weight,
            strata=strata,
            several_forecasts=task == "classes",
        )
        width = 1 + len(table.other_forecasts)
        (result,) = audit_table(table, options, [Asked(str(name), width, threshold)], method)
    return result


@dataclass(frozen=True)
class Method:
    """How the models are measured, and whether they are placed against a frontier."""

    task: str
    places: bool
    calibration_bins: CalibrationBins
    minimize: CriterionLike
    subject_to: CriterionLike
    actions: Actions | None

    def __post_init__(self) -> None:
        one_of(self.task, CRITERIA, "task")

    def rules(self, actions_by_default: int) -> Rules:
        for criterion in (self.minimize, self.subject_to):
            if not isinstance(criterion, Criterion):
                one_of(criterion, BUILT_IN, "criterion")
        return Rules.checked(
            nature="observed",
            actions=actions_by_default if self.actions is None else self.actions,
            minimize=self.minimize,
            subject_to=self.subject_to,
        )

    @property
    def has_own_criteria(self) -> bool:
        return any(isinstance(one, Criterion) for one in (self.minimize, self.subject_to))

    @property
    def has_default_criteria(self) -> bool:
        return (self.minimize, self.subject_to) == (GROUP_CALIBRATION, PARITY)


def audit_table(
    table: Table, options: TableOptions, asked: Sequence[Asked], method: Method
) -> list[Audit]:
    """Audit the models whose columns the table holds, on the same rows and against one frontier."""
    _refuse_misfits(table, options, method)
    table = complete_rows(
        table_as_meant(table, options.read_as, options.keep_case), options, method.task
    )
    if method.task != "forecasts":  # amounts and classes are read apart
        seen = observed(
            replace(table, outcome=None, forecast=None), replace(options, positive=None)
        )
    elif method.places or method.has_own_criteria:
        seen = sample_of(table, options)
    else:
        seen = observed(table, options)
    models = models_of(asked, table, seen, options, method.task)
    rules = method.rules(2 if all(model.decides for model in models) else 101)
    audits = _audits(models, method.calibration_bins, np.sort(rules.forecasts))
    for notice in dict.fromkeys(notice for one in audits for notice in one.notices):
        notify(notice)
    if isinstance(seen, Sample) and rules.custom:
        from frontier.auditing.own import with_own_criteria

        pairs = zip(audits, models, strict=True)
        audits = [with_own_criteria(one, model.rows, seen, rules) for one, model in pairs]
    if isinstance(seen, Sample) and method.places:
        from frontier.auditing.placing import placed

        audits = placed(audits, seen, rules)
    return audits


def _refuse_misfits(table: Table, options: TableOptions, method: Method) -> None:
    """An option that could have no effect is refused, so that nobody thinks that it had."""
    of_forecasts = {
        "features": method.places,
        "threshold": options.has_threshold,
        "calibration_bins": method.calibration_bins is not None,
        "minimize": method.minimize != GROUP_CALIBRATION,
        "subject_to": method.subject_to != PARITY,
        "actions": method.actions is not None,
        "positive": options.positive is not None and method.task == "regression",
    }
    if method.task != "forecasts":
        for name in (name for name, is_given in of_forecasts.items() if is_given):
            raise InputError(
                f"{option(name)} is for forecasts of one event, and not for "
                f"{option('task', method.task)}. Leave it out."
            )
    if table.strata and (method.places or method.has_own_criteria):
        other = option("features" if method.places else "minimize")
        raise InputError(
            "Frontiers and criteria of your own have no strata. Audit once with "
            f"{option('strata')}, and once with {other}."
        )
    if not (method.places or method.has_own_criteria or method.has_default_criteria):
        notify(
            f"{option('minimize')} and {option('subject_to')} choose the frontier, and there is "
            f"none without {option('features')}. Every criterion is measured in any case."
        )


def _audits(models: Sequence[Model], bins: CalibrationBins, actions: np.ndarray) -> list[Audit]:
    if models[0].task != "forecasts":
        return [measured(model, None, actions) for model in models]
    each = [model.rows.unstratified for model in models]
    edges = None if bins is None else chosen_edges(bins, each, actions)
    has_equal_mass = bins is None or (isinstance(bins, str) and bins == "quantile")
    audits = []
    for model, rows in zip(models, each, strict=True):
        binned = in_own_bins(rows) if bins is None else Binned(rows, edges)
        if bins is not None and (hidden := hidden_error(binned)):
            model = replace(model, notices=(*model.notices, f"Audit of {model.name}: {hidden}"))
        audits.append(
            replace(measured(model, binned, actions), bins_have_equal_mass=has_equal_mass)
        )
    return audits
