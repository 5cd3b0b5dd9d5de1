import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import frontier as fr

CONSTRAINTS = ["demographic-parity", "equal-opportunity", "equalized-odds"]


class Counted(LogisticRegression):
    fits = 0

    def fit(self, X, y):
        Counted.fits += 1
        return super().fit(X, y)


@pytest.mark.parametrize("sees_group", [False, True])
@pytest.mark.parametrize("subject_to", CONSTRAINTS)
@pytest.mark.parametrize(
    ("minimize", "actions"), [("loss", 21), ("loss", 2), ("group-calibration", 11)]
)
def test_delta_holds_on_new_rows(fitted, people, gap, minimize, actions, subject_to, sees_group):
    goal = {"minimize": minimize, "subject_to": subject_to, "actions": actions}
    model = fitted(people(6_000, groups=3), sees_group=sees_group, cv=2, **goal)
    new = people(20_000, groups=3, seed=1)
    forecasts = model.predict_proba(new.X, sensitive_features=new.s)[:, 1]
    curve = model.tradeoff(new.X, new.y, sensitive_features=new.s, delta=0.05)
    (tuned,), (held_out,) = curve.fitted.points, curve.held_out.points
    assert tuned.gap <= 0.05 + 1e-9
    margin = 3 * np.hypot(tuned.gap_error, held_out.gap_error)
    assert gap(forecasts, new, subject_to) < 0.05 + margin < curve.held_out.model.gap
    assert set(forecasts) <= set(np.arange(actions) / (actions - 1))
    assert np.mean((forecasts - new.y) ** 2) == pytest.approx(held_out.loss, abs=0.005)


def test_it_beats_shrinking_to_the_mean(fitted, people, gap):
    model, new = fitted(people(3_000)), people(20_000, seed=1)
    forecasts, scores = (
        model.predict_proba(new.X)[:, 1],
        model.estimator_.predict_proba(new.X)[:, 1],
    )
    shrunk = scores.mean() + (scores - scores.mean()) * gap(forecasts, new) / gap(scores, new)
    assert np.mean((forecasts - new.y) ** 2) < np.mean((shrunk - new.y) ** 2) - 0.01


def test_a_model_that_memorises_is_tuned_on_rows_that_it_did_not_see(fitted, people, gap):
    forest = RandomForestClassifier(10, random_state=0)
    options = {"subject_to": "equalized-odds", "actions": 2, "sees_group": True, "delta": 0.02}
    model, new = fitted(people(4_000), forest, **options), people(20_000, seed=1)
    assert gap(model.estimator_.predict(new.X), new, "equalized-odds") > 0.12
    assert gap(model.predict(new.X, sensitive_features=new.s), new, "equalized-odds") < 0.08


def test_scores_that_are_no_chances_are_corrected(fitted, people):
    rows, new = people(3_000), people(10_000, seed=1)
    skewed = LogisticRegression(class_weight={0: 1, 1: 20})
    losses = [
        np.mean((fitted(rows, estimator).predict_proba(new.X)[:, 1] - new.y) ** 2)
        for estimator in (skewed, LogisticRegression())
    ]
    assert losses[0] == pytest.approx(losses[1], abs=0.002)


def test_the_gap_is_met_even_if_the_group_model_knows_nothing(fitted, rows):
    blind = DecisionTreeClassifier(min_samples_split=10_000)
    model = fitted(rows, group_estimator=blind, delta=0)
    assert model.group_estimator_.get_n_leaves() == 1
    assert model.tradeoff(delta=0).fitted.points[0].gap < 1e-9


def test_a_prefit_model_is_left_as_it_is(fitted, people, rows, gap):
    earlier = people(500, seed=1)
    estimator = Counted().fit(earlier.X, earlier.y)
    fits = Counted.fits
    model = fitted(rows, estimator, prefit=True, sees_group=True, actions=2)
    assert model.estimator_ is estimator and Counted.fits == fits
    chances = model.mean_forecast(rows.X, sensitive_features=rows.s)
    assert gap(chances, rows) == pytest.approx(0.05, abs=1e-9)
    weights = estimator.coef_.copy()
    fitted(rows, estimator, prefit=True)
    assert (estimator.coef_ == weights).all()


@pytest.mark.parametrize("minimize", ["loss", "group-calibration"])
def test_moving_delta_fits_nothing_and_equals_a_new_fit(fitted, rows, minimize):
    model = fitted(rows, Counted(), minimize=minimize)
    fits, before = Counted.fits, model.predict_proba(rows.X)
    model.tradeoff()
    after = model.set_params(delta=0.15).predict_proba(rows.X)
    assert Counted.fits == fits and (after != before).any()
    assert (after == fitted(rows, minimize=minimize, delta=0.15).predict_proba(rows.X)).all()


def test_a_row_gets_one_answer_in_any_batch(fitted, rows):
    model = fitted(rows, GaussianNB(), minimize="group-calibration")
    forecasts = model.predict_proba(rows.X)[:, 1]
    mixed = np.flatnonzero(np.abs(forecasts - model.mean_forecast(rows.X)) > 0.01)[:20]
    assert len(mixed) == 20
    assert [model.predict_proba(rows.X.iloc[[at]])[0, 1] for at in mixed] == [*forecasts[mixed]]


def test_tied_rows_are_split_even_when_they_come_one_at_a_time(fitted):
    s = np.repeat([0, 1], 500)
    y = np.r_[np.arange(500) < 100, np.arange(500) < 450].astype(int)
    rows = SimpleNamespace(X=s[:, None], y=y, s=s)
    model = fitted(rows, DecisionTreeClassifier(), actions=2, delta=0.4)
    assert model.mean_forecast([[0], [1]]) == pytest.approx([0.6, 1])
    assert np.mean([model.predict([[0]]) for _ in range(150)]) == pytest.approx(0.6, abs=0.12)


def test_labels_and_a_list_of_actions_are_kept(fitted, rows):
    rows.y = np.array(["no", "yes"])[rows.y]
    model = fitted(rows, actions=[0.9, 0.1, 0.4])
    forecasts = model.predict_proba(rows.X)[:, 1]
    assert set(forecasts) == {0.1, 0.4, 0.9}
    assert ((model.predict(rows.X) == "yes") == (forecasts == 0.9)).all()


def test_several_sensitive_columns_give_intersections_in_any_order(fitted, rows):
    rows.s = pd.DataFrame({"first": rows.s == "a", "old": rows.X.age > 0.5}).astype(int)
    model = fitted(rows, sees_group=True)
    assert model.groups_ == ("0 & 0", "0 & 1", "1 & 0", "1 & 1")
    forecasts = model.predict_proba(rows.X, sensitive_features=rows.s)
    for same in (rows.s[["old", "first"]], rows.s.to_numpy(), rows.s.astype(float)):
        assert (model.predict_proba(rows.X, sensitive_features=same) == forecasts).all()
    one = model.predict_proba(rows.X[7:8], sensitive_features=rows.s[7:8])
    assert (one == forecasts[7]).all()


def test_a_model_loaded_for_each_request_still_splits_a_tie():
    s = np.arange(400) % 2
    y = np.arange(400) % 8 < 1 + 6 * s  # so the rates are ¼ and ¾, and parity must mix
    model = fr.PostProcessor(LogisticRegression(), delta=0.5, actions=2, random_state=0)
    stored = pickle.dumps(model.fit(s[:, None], y, sensitive_features=s))
    mixed = int(np.argmin(abs(model.mean_forecast([[0], [1]]) - 0.5)))
    assert {pickle.loads(stored).predict([[mixed]])[0] for _ in range(60)} == {False, True}


@pytest.mark.parametrize("seed", range(4))
def test_a_tree_with_large_ties_and_memorised_rows_keeps_its_gap(seed):
    rng = np.random.default_rng(seed)
    s = rng.integers(2, size=60_000)
    x = np.where(
        rng.random(60_000) < 0.3, rng.integers(4, 2_000, 60_000), rng.integers(3, size=60_000) + s
    )
    y = rng.random(60_000) < np.where(x < 4, 0.35 + 0.1 * x, 0.5)
    tree = DecisionTreeClassifier(random_state=0)
    model = fr.PostProcessor(tree, delta=0.02, actions=2, sees_group=True, random_state=0)
    model.fit(x[:6_000, None], y[:6_000], sensitive_features=s[:6_000])
    forecasts = model.mean_forecast(x[:, None], sensitive_features=s)
    assert abs(forecasts[s == 1].mean() - forecasts[s == 0].mean()) < 0.02 + 0.035  # 3 errors
