import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import (
    check_sample_weight_equivalence_on_dense_data,
    parametrize_with_checks,
)

import frontier as fr


class WithGroups:
    """The checks know nothing of groups, so this deals the rows into two.

    Each class is dealt evenly, or closing a gap of chance would cost the accuracy that is checked.
    Copies of a row share a group, as a weight requires, unless a group would then be too small.
    """

    def fit(self, X, y, sample_weight=None):
        table = X.toarray() if sparse.issparse(X) else np.asarray(X)
        labels = np.resize(np.asarray(y, dtype=object), len(table))  # some checks give a bad y
        keys = [str(pair) for pair in zip(labels, table.tolist(), strict=True)]
        group = np.unique(keys, return_inverse=True)[1] % 2
        if min(group.sum(), (1 - group).sum()) < 5:
            group = np.arange(len(table)) % 2
        return super().fit(X, y, sample_weight, sensitive_features=group)


class Classifier(WithGroups, fr.PostProcessor):
    pass


class Regressor(WithGroups, fr.RegressionPostProcessor):
    pass


@pytest.mark.slow
@parametrize_with_checks(
    [Classifier(LogisticRegression(), cv=2), Regressor(Ridge(), cv=2)],
)
def test_the_estimator_checks(estimator, check):
    check(estimator)


@parametrize_with_checks(
    [
        Classifier(GaussianNB(), actions=2, cv=2),
        Regressor(Ridge(), subject_to="demographic-parity", group_estimator=GaussianNB(), cv=2),
    ],
    legacy=False,
)
def test_the_checks_of_the_api(estimator, check):
    """The part that is quick. All of them fit hundreds of ladders, which takes minutes."""
    check(estimator)


def test_a_regressions_values_and_model_of_the_groups_follow_the_weights():
    check_sample_weight_equivalence_on_dense_data("Regressor", Regressor(Ridge()))


@pytest.mark.parametrize("task", ["forecasts", "regression"])
def test_a_weight_counts_as_that_many_rows(rows, task):
    """With the group seen, which the checks above cannot give to `predict`."""
    X, counts = rows.X.to_numpy(), np.arange(600) % 4
    repeated = np.repeat(np.arange(600), counts)
    y, inner = (rows.y, LogisticRegression()) if task == "forecasts" else (rows.pay, Ridge())
    options = {"estimator": FrozenEstimator(inner.fit(X, y)), "sees_group": True, "random_state": 0}
    model = fr.PostProcessor(**options)
    if task == "regression":
        model = fr.RegressionPostProcessor(**options, actions=6)
    weighted = model.fit(X, y, counts, sensitive_features=rows.s).tradeoff(delta=0.05)
    plain = model.fit(X[repeated], y[repeated], sensitive_features=rows.s[repeated])
    (one,), (other,) = weighted.fitted.points, plain.tradeoff(delta=0.05).fitted.points
    assert (one.gap, one.loss) == pytest.approx((other.gap, other.loss))


@pytest.fixture
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


def test_importing_frontier_does_not_import_scikit_learn():
    script = "import sys, frontier; assert not {'sklearn', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "minimize", ["log-loss", pytest.param("group-calibration", marks=pytest.mark.slow)]
)
def test_a_clone_and_a_pickle_forecast_alike(fitted, rows, minimize):
    model = fitted(rows, minimize=minimize)
    again = clone(model).fit(rows.X, rows.y, sensitive_features=rows.s)
    opened = pickle.loads(pickle.dumps(model))
    for delta in (0.05, 0.1):
        forecasts = [
            one.set_params(delta=delta).predict_proba(rows.X) for one in (model, again, opened)
        ]
        assert (forecasts[0] == forecasts[1]).all() and (forecasts[0] == forecasts[2]).all()


@pytest.mark.slow
def test_a_search_over_a_pipeline_routes_the_group(routing, people, gap):
    rows = people(4_000)  # enough for the search to see that a looser δ is more accurate
    last = fr.PostProcessor(LogisticRegression(), actions=2, sees_group=True, cv=2)
    pipeline = make_pipeline(StandardScaler(), last.set_params(random_state=0))
    grid = {"postprocessor__delta": [0, 0.1], "postprocessor__estimator__C": [0.5]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise")
    search.fit(rows.X, rows.y, sensitive_features=rows.s)
    assert search.best_params_["postprocessor__delta"] == 0.1
    decisions = search.best_estimator_.predict(rows.X, sensitive_features=rows.s)
    assert gap(decisions, rows) == pytest.approx(0.1, abs=0.04)
    forecasts = search.best_estimator_.predict_proba(rows.X, sensitive_features=rows.s)
    assert (forecasts[:, 1] == decisions).all()


@pytest.mark.slow
def test_a_search_scores_the_forecasts_of_a_frozen_model(routing, people, rows):
    earlier = people(500, seed=1)
    frozen = FrozenEstimator(LogisticRegression().fit(earlier.X, earlier.y))
    model = fr.PostProcessor(frozen, cv=2, random_state=0)
    search = GridSearchCV(model, {"delta": [0, 1]}, scoring="neg_brier_score", cv=2)
    search.fit(rows.X, rows.y, sensitive_features=rows.s)
    strict, free = search.cv_results_["mean_test_score"]
    assert free > strict + 0.01
    assert search.best_estimator_.estimator_ is frozen


def test_a_pipeline_takes_the_group_by_its_step_without_routing(rows, gap):
    pipeline = make_pipeline(StandardScaler(), fr.PostProcessor(LogisticRegression(), cv=2))
    pipeline.set_params(postprocessor__random_state=0)
    pipeline.fit(rows.X, rows.y, postprocessor__sensitive_features=rows.s)
    assert gap(pipeline.predict_proba(rows.X)[:, 1], rows) == pytest.approx(0.05, abs=0.02)


def test_the_estimator_alone_reads_the_table(fitted, rows, gap):
    rows.X = rows.X.assign(
        height=pd.cut(rows.X.height, 5).astype(str), age=rows.X.age.mask(rows.X.age > 2)
    )
    encoder = OneHotEncoder(handle_unknown="ignore")
    preparation = make_column_transformer((encoder, ["height"]), remainder=SimpleImputer())
    model = fitted(rows, make_pipeline(preparation, LogisticRegression()), cv=KFold(2))
    assert gap(model.predict_proba(rows.X)[:, 1], rows) == pytest.approx(0.05, abs=0.02)


def test_x_may_be_a_list_of_texts(fitted, rows, gap):
    rows.X = [f"income{a:.0f} height{b:.0f}".replace("-", "_") for a, b, _ in rows.X.to_numpy()]
    model = fitted(rows, make_pipeline(CountVectorizer(), LogisticRegression()))
    assert gap(model.mean_forecast(rows.X), rows) == pytest.approx(0.05, abs=0.02)
