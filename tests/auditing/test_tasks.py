"""Regression, classes and strata, against pandas, SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import frontier as fr

GRADES = np.array(["Low", "high", "mid"])  # as scikit-learn sorts them


def people(size=900):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"g": rng.choice([*"ab"], size), "job": rng.choice([*"uvw"], size)})
    x = rng.normal(size=size) + (table.g == "a") * (table.job == "u")
    table = table.assign(f=40 + 9 * x, y=40 + 9 * x + rng.normal(0, 5, size))
    graded = {f"{name}_grade": GRADES[np.digitize(table[name], [36, 45])] for name in "fy"}
    return table.assign(**graded, n=rng.integers(1, 4, size))


T = people()


def spread(values, *within):
    """The largest gap between the groups' means, within any value of those columns."""
    means = values.groupby([T.g, *(within or [T.n * 0])]).mean().unstack(0)
    return (means.max(axis=1) - means.min(axis=1)).max()


def distance(table):
    return stats.ks_2samp(*(own for _, own in table.f.groupby(table.g))).statistic


def test_regression():
    audit = fr.audit(T.f, y_true=T.y, sensitive_features=T.g, task="regression")
    assert audit.violations == pytest.approx(
        {
            "demographic-parity": spread(T.f),
            "distribution-parity": distance(T),
            "equalized-payoffs": spread((T.f - T.y) ** 2),
            "loss": metrics.mean_squared_error(T.y, T.f),
        }
    )
    assert all(low < audit.violations[n] < high for n, (low, high) in audit.intervals.items())
    means = T.f.groupby(T.g).mean()
    assert audit.ratios["demographic-parity"] == pytest.approx(means.min() / means.max())
    assert audit.by_group["a"]["mean_outcome"] == pytest.approx(T.y[T.g == "a"].mean())


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e9, 0), (1, -1e6)])
def test_a_regression_may_have_any_units(scale, shift):
    usual, moved = (
        fr.audit(a * T.f + b, y_true=a * T.y + b, sensitive_features=T.g, task="regression")
        for a, b in [(1, 0), (scale, shift)]
    )
    for name, power in [("distribution-parity", 0), ("demographic-parity", 1), ("loss", 2)]:
        assert moved.violations[name] / scale**power == pytest.approx(usual.violations[name])
        assert np.divide(moved.intervals[name], scale**power) == pytest.approx(
            usual.intervals[name]
        )
    assert (moved.ratios["demographic-parity"] is None) == (shift < 0)


def test_classes():
    rows = {"y_true": T.y_grade, "sensitive_features": T.g, "task": "classes"}
    audit = fr.audit(T.f_grade, **rows)
    recalls, precisions = (
        np.ptp([score(own.y_grade, own.f_grade, average=None) for _, own in T.groupby("g")], axis=0)
        for score in (metrics.recall_score, metrics.precision_score)
    )
    assert audit.violations == pytest.approx(
        {
            "demographic-parity": max(spread(T.f_grade == grade) for grade in GRADES),
            "equalized-payoffs": spread(T.f_grade != T.y_grade),
            "loss": 1 - metrics.accuracy_score(T.y_grade, T.f_grade),
            "equalized-odds": max(spread(T.f_grade == grade, T.y_grade) for grade in GRADES),
            "equal-opportunity": recalls.max(),
            "predictive-parity": precisions.max(),
        }
    )
    for grade, gap in zip(GRADES, recalls, strict=True):
        favoured = fr.audit(T.f_grade, positive=grade, **rows)
        assert favoured.violations["equal-opportunity"] == pytest.approx(gap)


def test_chances_of_classes_go_by_name_or_in_scikit_learns_order():
    chances = 0.1 + 0.7 * (T.f_grade.to_numpy()[:, None] == GRADES)
    named = pd.DataFrame(chances, columns=[f"p_{grade}" for grade in GRADES]).iloc[:, ::-1]
    truth = T.y_grade.to_numpy()[:, None] == GRADES
    for given in (chances, named):
        audit = fr.audit(given, y_true=T.y_grade, sensitive_features=T.g, task="classes")
        assert audit.violations["loss"] == pytest.approx(((chances - truth) ** 2).sum(1).mean() / 2)
        assert audit.violations["demographic-parity"] == pytest.approx(
            max(spread(named[column]) for column in named)
        )


def test_two_classes_are_measured_as_decisions_are():
    rows = {"y_true": T.y > 40, "sensitive_features": T.g}
    classes, decisions = (
        fr.audit(T.f > 40, task=task, **rows) for task in ("classes", "forecasts")
    )
    for name in ("demographic-parity", "equalized-odds", "loss"):
        assert classes.violations[name] == pytest.approx(decisions.violations[name])


def test_each_gap_is_its_largest_within_a_stratum():
    rows = {"sensitive_features": T.g, "strata": T.job}
    audit = fr.audit(T.f, task="regression", **rows)
    distances = {job: distance(own) for job, own in T.groupby("job")}
    assert {
        job: own["distribution-parity"] for job, own in audit.by_stratum.items()
    } == pytest.approx(distances)
    assert audit.violations["distribution-parity"] == pytest.approx(max(distances.values()))
    assert audit.violations["demographic-parity"] == pytest.approx(spread(T.f, T.job))
    chances, outcomes = T.f / 100, T.y > 40
    within, whole = (fr.audit(chances, y_true=outcomes, **rows | s) for s in ({}, {"strata": None}))
    assert within.violations["equalized-odds"] == pytest.approx(spread(chances, T.job, outcomes))
    for name in ("group-calibration", "loss", "regret"):
        assert within.violations[name] == pytest.approx(whole.violations[name])


def test_a_gap_that_the_strata_explain_is_gone_within_them():
    rows = {"sensitive_features": [*"ababa"], "counts": [90, 10, 10, 90, 5]}
    forecasts = [0.8, 0.8, 0.2, 0.2, 0.5]
    assert fr.audit(forecasts, **rows).violations["demographic-parity"] > 0.4
    audit = fr.audit(forecasts, strata=[*"uuvvw"], **rows)
    assert audit.violations["demographic-parity"] == audit.violations["distribution-parity"] == 0
    assert audit.by_stratum["w"]["demographic-parity"] is None
    alone = fr.audit(forecasts, strata=[*"uvuvw"], **rows)
    assert "no stratum has rows of two groups" in alone.undefined["demographic-parity"]


def test_rows_with_no_stratum_or_outcome_can_be_dropped():
    holed = {"strata": T.job.where(T.index > 9), "y_true": T.y.where(T.index < 890)}
    audit = fr.audit(T.f, sensitive_features=T.g, task="regression", drop_missing=True, **holed)
    kept = T[10:890]
    rows = {"strata": kept.job, "y_true": kept.y, "sensitive_features": kept.g}
    assert audit.violations == fr.audit(kept.f, task="regression", **rows).violations


@pytest.mark.parametrize(("task", "suffix"), [("regression", ""), ("classes", "_grade")])
def test_counts_are_repeated_rows_and_a_saved_audit_is_whole(task, suffix, tmp_path):
    def audited(table, **mass):
        rows = {"y_true": table[f"y{suffix}"], "sensitive_features": table.g, "strata": table.job}
        return fr.audit(table[f"f{suffix}"], task=task, **rows, **mass)

    counted, repeated = audited(T, counts=T.n), audited(T.loc[T.index.repeat(T.n)])
    assert repr(counted) == repr(repeated)
    assert audited(T, sample_weight=T.n / 7).violations == pytest.approx(repeated.violations)
    counted.save(tmp_path / "a.json")
    assert vars(fr.load(tmp_path / "a.json")) | {"origin": 0} == vars(counted) | {"origin": 0}


@pytest.mark.parametrize(
    ("forecasts", "options", "words"),
    [
        (T.f, {}, "task='regression'"),
        (T.f, {"task": "regresion"}, "Did you mean 'regression'"),
        (T.f, {"task": "regression", "threshold": 40}, "threshold= is for forecasts"),
        (T.f, {"task": "regression", "features": T.job}, "features= is for forecasts"),
        (T.f_grade, {"task": "regression"}, "must be a finite number"),
        (T.f, {"task": "classes"}, "limit is 100"),
        (T.n, {"task": "classes", "y_true": T.y_grade}, "Write predictions and outcomes alike"),
        (T.n - 1, {"task": "classes", "y_true": T.n}, "Write predictions and outcomes alike"),
        (T[["f", "y"]], {"task": "classes"}, "sum to 1"),
        (T[["f", "y"]], {"task": "classes", "y_true": T.y_grade}, "do not name each"),
        (T.f_grade, {"task": "classes", "positive": "top"}, "not among"),
        (T.f / 100, {"strata": T.job, "features": T.job}, "no strata"),
        (T.f / 100, {"strata": T.job.where(T.index > 0)}, "stratum is missing"),
        (T.f / 100, {"strata": T.job[1:]}, "899"),
        (T.f / 100, {"sample_weight": 1e-200 + (T.g == "a")}, "'b' are over"),
        (T.f * 1e200, {"task": "regression"}, "at most 1e"),
    ],
)
def test_what_does_not_fit_the_task_is_refused(forecasts, options, words):
    with pytest.raises(fr.InputError, match=words):
        fr.audit(forecasts, sensitive_features=T.g, **options)
