"""Several classes, and regression."""

import numpy as np
import pytest
from scipy.stats import ks_2samp
from sklearn.ensemble import RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression

import frontier as fr


def regressor(rows, estimator=None, **options):
    options = {"cv": 2, "random_state": 0} | options
    model = fr.RegressionPostProcessor(
        LinearRegression() if estimator is None else estimator, **options
    )
    return model.fit(rows.X, rows.pay, sensitive_features=rows.s)


def distance(predictions, rows):
    return ks_2samp(*(predictions[rows.s == s] for s in "ab"), method="asymp").statistic


@pytest.mark.parametrize(
    "options",
    [
        {},
        pytest.param({"minimize": "loss", "sees_group": True}, marks=pytest.mark.slow),
        {"actions": 2},
    ],
)
def test_every_class_meets_delta_in_both_outputs(fitted, people, gap, options):
    rows, new = people(3_000), people(10_000, seed=1)
    rows.y = rows.grade
    model = fitted(rows, **options)
    margin = 3 * np.sqrt(1 / 3_000 + 1 / 10_000)  # three standard errors, at most
    forecasts = model.predict_proba(new.X, sensitive_features=new.s)
    decisions = model.predict(new.X, sensitive_features=new.s)
    assert forecasts.sum(axis=1) == pytest.approx(1)
    assert (model.classes_[forecasts.argmax(axis=1)] == decisions).all()
    assert gap(model.estimator_.predict(new.X) == "top", new) > 0.25
    for label, column in zip(model.classes_, forecasts.T, strict=True):
        assert max(gap(column, new), gap(decisions == label, new)) < 0.05 + margin
    assert np.mean(decisions == new.grade) > 0.6
    assert (forecasts.min() > 0) == (not options)
    own = model.set_params(delta=1).predict(new.X, sensitive_features=new.s)
    assert (own == model.estimator_.predict(new.X)).all()


@pytest.mark.slow
def test_equal_opportunity_is_for_the_class_that_is_named(fitted, people):
    rows, new = people(4_000), people(20_000, seed=1)
    rows.y = rows.grade
    model = fitted(rows, subject_to="equal-opportunity", positive="low", delta=0.02)
    recalls = [
        [np.mean(one.predict(new.X)[(new.grade == "low") & (new.s == s)] == "low") for s in "ab"]
        for one in (model, model.estimator_)
    ]
    assert np.ptp(recalls[0]) < 0.06 and np.ptp(recalls[1]) > 0.1


@pytest.mark.slow
def test_exact_parity_costs_what_the_barycentre_does(people):
    """The least cost of parity moves each quantile to the groups' mean of it."""
    rows = people(2_000)
    rows.s = np.repeat(["a", "b"], 1_000)
    rows.X["income"] = np.where(rows.s == "a", rows.X.income, 2 * rows.X.income + 1)
    frozen = FrozenEstimator(LinearRegression().fit(rows.X, rows.pay))
    scores = frozen.predict(rows.X)
    least = np.mean(np.diff(np.sort(scores.reshape(2, -1)), axis=0) ** 2) / 4
    model = regressor(rows, frozen, delta=0, sees_group=True)
    (point,) = model.tradeoff(rows.X, scores, sensitive_features=rows.s, delta=0).held_out.points
    assert point.gap < 2e-4
    assert least - 1e-3 < point.loss < least + 0.005 * scores.var()  # rounding to 50 values


@pytest.mark.parametrize(
    "estimator",
    [
        LinearRegression(),
        pytest.param(
            RandomForestRegressor(5, min_samples_leaf=9, random_state=0), marks=pytest.mark.slow
        ),
    ],
)
def test_distributions_meet_delta_with_the_group_unseen(people, estimator):
    model, new = regressor(people(3_000), estimator, actions=12, delta=0.1), people(10_000, seed=1)
    predictions = model.predict(new.X)
    assert distance(predictions, new) < 0.14 < 0.2 < distance(model.estimator_.predict(new.X), new)
    shrunk = model.estimator_.score(new.X, new.pay) / 2  # more than a mixture with a constant keeps
    assert model.score(new.X, new.pay) > shrunk
    curve = model.tradeoff(new.X, new.pay, sensitive_features=new.s, delta=0.1)
    assert curve.held_out.points[0].gap == pytest.approx(distance(predictions, new), abs=0.01)
    assert "squared error" in fr.to_table(curve, "markdown")


def test_a_regressor_within_delta_comes_back_as_it_is(people):
    rows = people(60)
    rows.s = np.array(["a", "b"] * 30)
    model = regressor(rows, delta=0.4)
    assert (model.predict(rows.X) == model.estimator_.predict(rows.X)).all()
    measured = model.tradeoff(rows.X, rows.pay, sensitive_features=rows.s, delta=1).held_out.model
    assert measured.gap == pytest.approx(distance(model.predict(rows.X), rows))


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_gap_between_means_is_in_the_units_of_y(rows, gap, unit):
    rows.pay = (rows.pay + 100) * unit
    frozen = FrozenEstimator(LinearRegression().fit(rows.X, rows.pay))
    options = {"subject_to": "demographic-parity", "sees_group": True, "delta": unit / 2}
    predictions = regressor(rows, frozen, **options).predict(rows.X, sensitive_features=rows.s)
    assert gap(predictions, rows) == pytest.approx(unit / 2, rel=2e-3)
    assert len(np.unique(((predictions - frozen.predict(rows.X)) / unit).round(6))) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subject_to": "equalized-odds"}, "cannot meet equalized-odds"),
        ({"estimator": LogisticRegression()}, "must be a regressor"),
        ({"actions": 10**6}, "number of actions"),
        ({"actions": [0, np.nan]}, "must be finite"),
        ({"delta": 2}, "between 0 and 1"),
    ],
)
def test_bad_options_of_a_regression(rows, options, message):
    with pytest.raises(fr.InputError, match=message):
        regressor(rows, **options)


def test_too_many_means_are_refused(people):
    with pytest.raises(fr.InputError, match="past the limit of 1,000"):
        regressor(people(600, groups=4), actions=400)
