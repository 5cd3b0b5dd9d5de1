"""The user's estimator: what it is given, and what of it is kept."""

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    ShuffleSplit,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import frontier as fr


class Cautious(LogisticRegression):
    def predict(self, X):
        return self.classes_[1 * (self.predict_proba(X)[:, 1] > 0.8)]


@pytest.mark.parametrize("labels", [(1, 2), pytest.param(("lost", "won"), marks=pytest.mark.slow)])
def test_the_estimator_sees_the_users_labels(fitted, rows, labels):
    expected = fitted(rows, LogisticRegression(class_weight={0: 6})).predict_proba(rows.X)
    rows.y = np.array(labels)[rows.y]
    model = fitted(rows, LogisticRegression(class_weight={labels[0]: 6}))
    assert model.predict_proba(rows.X) == pytest.approx(expected)
    assert model.group_estimator_.class_weight is None


def test_a_group_estimator_sees_them_too(decider, rows):
    model = decider(rows, group_estimator=LogisticRegression(class_weight={"b": 2}))
    assert model.group_estimator_.classes_.tolist() == ["a", "b"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_an_unstable_estimator_meets_delta(fitted, people, gap, seed):
    model = fitted(people(4_000), SGDClassifier(loss="log_loss", random_state=seed))
    new = people(20_000, seed=1)
    assert gap(model.mean_forecast(new.X), new) < 0.075


@pytest.mark.parametrize("cv", [2, GroupKFold(2)])
def test_a_persons_rows_stay_in_one_fold(fitted, people, cv):
    """If they did not, the forest would seem perfect."""
    rows, person = people(300), np.repeat(np.arange(300), 4)
    rows.X, rows.y, rows.s = rows.X.to_numpy()[person], rows.y[person], rows.s[person]
    forest = ExtraTreesClassifier(5, random_state=0)
    model = fitted(rows, forest, cv=cv, given={"groups": person}, sees_group=True)
    assert model.tradeoff().fitted.model.loss > 0.17


@pytest.mark.parametrize(
    "cv",
    [
        TimeSeriesSplit(2),
        pytest.param(ShuffleSplit(2, test_size=0.6, random_state=0), marks=pytest.mark.slow),
    ],
)
def test_folds_need_not_be_a_partition(fitted, people, gap, cv):
    model = fitted(people(3_000), KNeighborsClassifier(9), cv=cv)
    new = people(5_000, seed=1)
    assert gap(model.mean_forecast(new.X), new) < 0.085


@pytest.mark.parametrize(
    "wrapped",
    [
        CalibratedClassifierCV,
        make_pipeline,
        lambda frozen: VotingClassifier([("old", frozen)], voting="soft"),
    ],
)
def test_a_frozen_model_never_stands_in_for_the_group(decider, people, rows, wrapped):
    earlier = people(500, seed=1)
    frozen = FrozenEstimator(LogisticRegression().fit(earlier.X, earlier.y))
    model = decider(rows, wrapped(frozen))
    assert model.group_estimator_.score(rows.X, rows.s == "b") > 0.8


def test_a_frozen_group_estimator_is_not_refitted(decider, people, rows, gap):
    earlier = people(500, seed=1)
    frozen = FrozenEstimator(LogisticRegression().fit(earlier.X, earlier.s))
    model = decider(rows, group_estimator=frozen)
    assert model.group_estimator_ is frozen and gap(model.mean_forecast(rows.X), rows) < 0.07
    with pytest.raises(fr.InputError, match="knows the classes '0', '1', but the groups"):
        decider(rows, group_estimator=FrozenEstimator(LogisticRegression().fit(rows.X, rows.y)))


def test_the_positive_class_is_named_and_never_guessed(fitted, rows):
    options = {"subject_to": "equal-opportunity", "threshold": 0.3}
    expected = fitted(rows, **options)
    rows.y = np.where(rows.y, "approved", "denied")
    for one in options:
        with pytest.raises(fr.InputError, match="Name it with positive="):
            fitted(rows, **{one: options[one]})
    model = fitted(rows, positive="approved", **options)
    forecasts = model.predict_proba(rows.X)[:, 0]
    assert model.mean_forecast(rows.X) == pytest.approx(expected.mean_forecast(rows.X), abs=1e-3)
    assert ((model.predict(rows.X) == "approved") == (forecasts >= 0.3)).all()


@pytest.mark.parametrize(
    "estimator",
    [
        FixedThresholdClassifier(LogisticRegression(), threshold=0.1),
        make_pipeline(FixedThresholdClassifier(LogisticRegression(), threshold=0.2, pos_label=0)),
        FixedThresholdClassifier(
            LogisticRegression(), threshold=1, response_method="decision_function"
        ),
        TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=4, random_state=0),
        Cautious(),
    ],
)
def test_the_estimators_own_threshold_is_kept(fitted, rows, gap, estimator):
    own = clone(estimator).fit(rows.X, rows.y).predict(rows.X)
    model = fitted(rows, estimator, delta=1)
    assert (model.predict(rows.X) == own).all()
    decisions = model.set_params(delta=0.05).predict(rows.X)
    assert gap(decisions, rows) < 0.09 and decisions.mean() == pytest.approx(own.mean(), abs=0.07)


@pytest.mark.parametrize("routing", [pytest.param(False, marks=pytest.mark.slow), True])
@pytest.mark.parametrize(
    ("estimator", "inner"),
    [
        (make_pipeline(LogisticRegression()), lambda model: model[-1]),
        (FixedThresholdClassifier(LogisticRegression()), lambda model: model.estimator_),
        (
            TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=2, random_state=0),
            lambda model: model.estimator_,
        ),
        (GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2), lambda model: model.best_estimator_),
    ],
)
def test_weights_reach_an_estimator_within_another(decider, rows, estimator, inner, routing):
    weights = 1.0 + 3 * rows.y
    with sklearn.config_context(enable_metadata_routing=routing):
        model = decider(rows, estimator, given={"sample_weight": weights}, sees_group=True)
    alone = LogisticRegression().fit(rows.X, rows.y, weights)
    assert inner(model.estimator_).intercept_ == pytest.approx(alone.intercept_)


def test_other_arguments_reach_the_estimator(decider, rows):
    given = {"logisticregression__sample_weight": 1.0 + 3 * rows.y}
    model = decider(rows, make_pipeline(LogisticRegression()), given=given)
    alone = LogisticRegression().fit(rows.X, rows.y, 1.0 + 3 * rows.y)
    assert model.estimator_[-1].intercept_ == pytest.approx(alone.intercept_)


def test_a_search_that_splits_by_person_is_told_the_people(decider, rows):
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, cv=GroupKFold(2))
    assert decider(rows, search, given={"groups": np.arange(600) // 2}).estimator_.n_splits_ == 2


def test_pairwise_input(rows):
    model = fr.PostProcessor(
        KNeighborsClassifier(15, metric="precomputed"), actions=2, cv=2, random_state=0
    )
    options = {"cv": 2, "params": {"sensitive_features": rows.s[:300]}, "error_score": "raise"}
    distances = pairwise_distances(rows.X[:300])
    assert cross_val_score(model, distances, rows.y[:300], **options).mean() > 0.62


def test_ragged_lists_of_tokens(fitted, rows, gap):
    rows.X = [[f"i{a:.0f}", f"h{b:.0f}"] + ["old"] * int(c > 0) for a, b, c in rows.X.to_numpy()]
    model = fitted(rows, make_pipeline(CountVectorizer(analyzer=list), LogisticRegression()))
    assert gap(model.mean_forecast(rows.X), rows) < 0.08
    assert len(model.predict([["i1"]])) == len(model.predict([["i1", "h0", "old", "new"]])) == 1
