"""A criterion of the user's own, measured on forecasts that were actually made."""

from dataclasses import replace
from typing import Any

import numpy as np

from frontier.auditing.result import Audit
from frontier.auditing.rows import Scored, UndefinedError
from frontier.base.errors import InputError
from frontier.game.criteria import Criterion, Tables, compares_groups, define
from frontier.game.rules import Rules
from frontier.population.sample import Sample


def with_own_criteria(audit: Audit, rows: Scored, sample: Sample, rules: Rules) -> Audit:
    """They have no interval. One may take the name of a built-in criterion, and so its place."""
    figures = ("intervals", "ratios", "ratio_intervals", "perfect_calibration", "undefined")
    kept: dict[str, Any] = {
        field: {name: x for name, x in getattr(audit, field).items() if name not in rules.custom}
        for field in (*figures, "calibration_on_actions", "violations")
    }
    for name, criterion in rules.custom.items():
        try:
            kept["violations"][name] = _violation(criterion, rows, sample)
        except UndefinedError as reason:
            kept["violations"][name], kept["undefined"][name] = None, str(reason)
    return replace(audit, **kept)


def _violation(criterion: Criterion, rows: Scored, sample: Sample) -> float:
    """The violation of a user's criterion. Its payoff is called once for each distinct row."""
    if compares_groups(criterion) and len(rows.groups) < 2:
        raise UndefinedError("it compares groups, and there is only one")
    assert rows.context is not None
    columns = np.column_stack([rows.forecast, rows.outcomes(whole=True), rows.context, rows.atom])
    distinct, alike = np.unique(columns, axis=0, return_inverse=True)
    contexts, atoms = sample.encoder.contexts, sample.grouping.atoms
    values = [
        criterion.payoff(a, int(y), contexts[int(x)], atoms[int(s)])
        for a, y, x, s in distinct.tolist()
    ]
    payoffs = _checked_payoffs(values, criterion)
    masses, atom = np.bincount(alike.ravel(), rows.mass), distinct[:, 3].astype(np.int64)
    members = [np.ones(len(atom), dtype=bool)]
    if criterion.by_group:
        members = [(rows.atom_groups == s).any(axis=0)[atom] for s in range(len(rows.groups))]
    means = np.column_stack([np.average(payoffs[m], axis=0, weights=masses[m]) for m in members])
    unused = np.zeros(1)
    tables = Tables(rows.atom_groups, 1, unused, unused, unused, {criterion.name: means})
    return define(criterion, tables).measure.violation(means.ravel())


def _checked_payoffs(values: list, criterion: Criterion) -> np.ndarray:
    what = f"The payoff of {criterion.name!r}"
    try:
        payoffs = np.array(values, dtype=float).reshape(len(values), -1)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must give numbers, as many at every call.") from error
    if not payoffs.size or not np.isfinite(payoffs).all():
        raise InputError(f"{what} must give finite numbers.")
    if criterion.measure == "range" and not criterion.by_group and payoffs.shape[1] == 1:
        raise InputError(f"{what} is one number, whose range is always 0. Add by_group=True.")
    return payoffs
