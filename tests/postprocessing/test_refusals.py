import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import frontier as fr

BIAS = fr.Criterion("bias", lambda a, y, x, s: a - y, "l1")


class OwnModel:
    """No scikit-learn estimator."""

    def __init__(self, scale=1):
        self.scale = scale

    def predict_proba(self, X):
        chances = self.scale / (1 + np.exp(-X["income"]))
        return np.column_stack([1 - chances, chances])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minimize": "regret"}, "cannot minimise regret subject to demographic-parity"),
        (
            {"subject_to": "predictive-parity"},
            "cannot minimise log-loss subject to predictive-parity",
        ),
        (
            {"subject_to": "group-calibration"},
            "cannot minimise log-loss subject to group-calibration",
        ),
        ({"subject_to": None}, "cannot minimise log-loss subject to none"),
        ({"minimize": BIAS}, "cannot minimise bias subject to"),
        ({"minimize": "log-loss", "actions": 21}, "cannot minimise log-loss on a grid"),
        ({"positive": "yes"}, "positive='yes' is not one of y's classes"),
        ({"threshold": 50}, "threshold must be a finite number between"),
        ({"limit_decisions": "no"}, "limit_decisions= must be True or False"),
        ({"confidence": 95}, "confidence= is a chance of at least 0.5 and under 1"),
        ({"confidence": 1}, "under 1, such as 0.95, not 1"),
        ({"cv": [(np.arange(600), np.arange(300))]}, "trains and tests on the same row"),
        ({"cv": GroupKFold(2)}, "cv= cannot split these rows.*groups"),
        ({"subject_to": "equalized_odds"}, "Did you mean 'equalized-odds'"),
        ({"delta": -0.1}, "delta must be a finite number between 0 and 1"),
        ({"actions": 1}, "number of actions"),
        ({"actions": [0, 2]}, r"numbers in \[0, 1\], unlike 2"),
        ({"sees_group": "no"}, "sees_group= must be True or False"),
        ({"cv": 1}, "number of folds"),
        ({"minimize": "group-calibration", "cells": 31}, "600 rows are too few for 31 cells"),
        ({"minimize": "group-calibration", "actions": 2001}, "at most actions=1250"),
        ({"estimator": LinearSVC()}, "estimator must be a classifier with predict_proba"),
        ({"estimator": LogisticRegression}, "estimator must be a classifier with predict_proba"),
        ({"group_estimator": LinearSVC()}, "group_estimator must be a classifier"),
        ({"prefit": True}, "must be fitted already.*FrozenEstimator"),
        ({"estimator": OwnModel(3), "prefit": True}, "between 0 and 1"),
    ],
)
def test_bad_options(fitted, rows, options, message):
    with pytest.raises(fr.InputError, match=message):
        fitted(rows, **options)


def test_any_prefit_model_will_do_with_a_group_estimator(fitted, rows, gap):
    model = fitted(rows, OwnModel(), prefit=True, group_estimator=LogisticRegression())
    assert gap(model.mean_forecast(rows.X), rows) == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("s", lambda s: None, "sensitive_features=.*enable_metadata_routing"),
        ("s", lambda s: s[1:], "599 rows but X has 600"),
        ("s", lambda s: ["a"] * 600, "no gap to limit"),
        ("s", lambda s: [None, *s[1:]], "position 0, is empty, but each row needs a group"),
        ("s", lambda s: [*"zzzz", *s[4:]], r"'z' has 4 row\(s\), too few to split"),
        ("s", lambda s: pd.Series(s)[::-1], "indexes .* disagree"),
        ("y", lambda y: y[1:], "X has 600 rows but y has 599"),
        ("y", lambda y: [np.nan, *y[1:]], "y is missing"),
        ("y", lambda y: pd.Series(y)[::-1], "indexes of X and y disagree"),
        ("y", lambda y: 0 * y, "y has only 1 class"),
        ("s", lambda s: np.where(np.arange(600) < 60, "?", s), "may be a group or a missing value"),
        ("y", lambda y: [1] + [0] * 599, "Only 1 sample has the class '1'"),
    ],
)
def test_bad_rows(fitted, rows, name, change, message):
    setattr(rows, name, change(getattr(rows, name)))
    with pytest.raises(fr.InputError, match=message):
        fitted(rows)


def test_a_group_needs_rows_with_each_outcome_that_is_compared(decider, rows):
    rows.s[np.flatnonzero(rows.y == 0)[:30]] = "z"
    with pytest.warns(fr.Notice, match=r"'z' has 30 row\(s\), so the gap"):
        decider(rows)
    with pytest.raises(fr.InputError, match=r"'z' has 0 row\(s\) with the outcome '1', too few"):
        decider(rows, subject_to="equal-opportunity")


def test_a_prefit_model_of_other_labels(fitted, rows):
    with pytest.raises(fr.InputError, match="known as '1', '2', but y has '0', '1'"):
        fitted(rows, LogisticRegression().fit(rows.X, rows.y + 1), prefit=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.drop(columns="age"), "now missing:\n- age"),
        (lambda X: X.assign(town=1), "unseen at fit time:\n- town"),
        (lambda X: X[["age", "height", "income"]], "same order"),
        (lambda X: X.to_numpy()[:, :2], "2 features, but PostProcessor is expecting 3"),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_columns_that_differ(decider, rows, change, message):
    with pytest.raises(fr.InputError, match=f"(?s)columns of X differ.*{message}"):
        decider(rows, sees_group=True).predict(change(rows.X), sensitive_features=rows.s)


def test_groups_that_differ(decider, rows):
    rows.s = pd.Series(rows.s, name="sex")
    model = decider(rows, sees_group=True)
    for groups, message in [
        (None, "Give each row's group"),
        (rows.s.replace("a", "c"), "Unknown group 'c'. The groups are 'a', 'b'"),
        (rows.s.rename("race"), "columns 'race', but at fit it had 'sex'"),
        (np.column_stack([rows.s, rows.s]), "but at fit it had 'sex'"),
    ]:
        with pytest.raises(fr.InputError, match=message):
            model.predict(rows.X, sensitive_features=groups)


def test_a_fit_that_fails_leaves_no_model(decider, rows):
    model = decider(rows)
    with pytest.raises(fr.InputError):
        model.fit(rows.X, rows.y)
    for unfitted in (model, clone(model)):
        with pytest.raises(NotFittedError):
            unfitted.predict(rows.X)
        with pytest.raises(NotFittedError):
            unfitted.tradeoff()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minimize": "group-calibration"}, "with 3 classes"),
        ({"subject_to": "distribution-parity"}, "with 3 classes"),
        ({"actions": 21}, "cannot lie on a grid"),
        ({"threshold": 0.2}, "is for two classes"),
        ({"subject_to": "equal-opportunity"}, "Name it with positive="),
    ],
)
def test_pairings_that_several_classes_cannot_honour(fitted, rows, options, message):
    rows.y = rows.grade
    with pytest.raises(fr.InputError, match=message):
        fitted(rows, **options)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sample_weight": [-1] + [1] * 599}, "sample_weight is negative at position 0"),
        ({"sample_weight": [np.inf] * 600}, "sample_weight is not finite"),
        ({"sample_weight": pd.Series(np.ones(600))[::-1]}, "X and sample_weight disagree"),
        ({"groups": range(5)}, "X has 600 rows but groups has 5"),
        ({"strata": ["x"] * 599}, "strata has 599 rows"),
        ({"strata": [None] + ["x"] * 599}, "each row needs a stratum"),
        ({"strata": ["few"] * 6 + ["x"] * 594}, "in the stratum 'few', too few"),
    ],
)
def test_bad_columns_beside_x(fitted, rows, given, message):
    with pytest.raises(fr.InputError, match=message):
        fitted(rows, given=given)


def test_strata_that_differ(decider, rows):
    job = np.array(["cook", "clerk"] * 300)
    model = decider(rows, given={"strata": job}, delta=1)
    with pytest.raises(fr.InputError, match="Unknown stratum 'pilot'"):
        model.predict(rows.X, strata=["pilot"] * 600)
    with pytest.raises(fr.InputError, match="was fitted with strata="):
        model.predict(rows.X)
    with pytest.raises(fr.InputError, match="was not fitted with strata="):
        decider(rows).predict(rows.X, strata=job)


def test_a_persons_rows_may_not_be_on_both_sides(fitted, rows):
    with pytest.raises(fr.InputError, match="same person of groups="):
        fitted(rows, cv=[(range(300), range(300, 600))], given={"groups": np.arange(600) % 300})


def test_a_prefit_model_that_has_seen_the_rows_draws_a_notice(fitted, rows):
    tree = DecisionTreeClassifier(random_state=0).fit(rows.X, rows.y)
    with pytest.warns(fr.Notice, match="If it was trained on them"):
        fitted(rows, tree, prefit=True)
