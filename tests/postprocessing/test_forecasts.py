import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

import frontier as fr

CONSTRAINTS = ["demographic-parity", "equal-opportunity", "equalized-odds"]


class Counted(LogisticRegression):
    fits = 0

    def fit(self, X, y):
        Counted.fits += 1
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("minimize", "actions", "subject_to", "sees_group"),
    [
        *((None, None, name, False) for name in CONSTRAINTS),
        pytest.param(None, None, "equalized-odds", True, marks=pytest.mark.slow),
        pytest.param("loss", None, "demographic-parity", True, marks=pytest.mark.slow),
        pytest.param("loss", 21, "equal-opportunity", False, marks=pytest.mark.slow),
        pytest.param("loss", 2, "equalized-odds", False, marks=pytest.mark.slow),
        ("group-calibration", 6, "equalized-odds", True),
    ],
)
def test_delta_holds_on_new_rows(fitted, people, gap, minimize, actions, subject_to, sees_group):
    goal = {"minimize": minimize, "subject_to": subject_to, "actions": actions}
    model = fitted(people(6_000, groups=3), sees_group=sees_group, limit_decisions=True, **goal)
    new = people(20_000, groups=3, seed=1)
    forecasts = model.predict_proba(new.X, sensitive_features=new.s)[:, 1]
    decisions = model.predict(new.X, sensitive_features=new.s)
    curve = model.tradeoff(new.X, new.y, sensitive_features=new.s, delta=0.05)
    (tuned,), (held_out,) = curve.fitted.points, curve.held_out.points
    assert max(tuned.gap, tuned.decision_gap) <= 0.05 + 1e-9
    margin = 3 * np.hypot(tuned.gap_error, held_out.gap_error)
    assert gap(forecasts, new, subject_to) < 0.05 + margin < curve.held_out.model.gap
    assert gap(decisions, new, subject_to) < 0.05 + 2 * margin < curve.held_out.model.decision_gap
    assert (decisions == (forecasts > 0.5)).all()
    assert np.mean((forecasts - new.y) ** 2) == pytest.approx(held_out.loss, abs=0.005)
    if actions:
        assert set(forecasts) <= set(np.arange(actions) / (actions - 1))
    if minimize is None:
        assert forecasts.min() > 0 and forecasts.max() < 1


def test_predict_is_free_only_if_that_is_asked_for(fitted, people, gap):
    rows, new = people(3_000), people(10_000, seed=1)
    rows.y = rows.y * (np.arange(3_000) % 3 > 0)
    limited, free = (fitted(rows, threshold=0.3, limit_decisions=it) for it in (None, False))
    assert gap(limited.predict(new.X), new) < 0.08 < gap(free.predict(new.X), new)


@pytest.mark.parametrize(
    "estimator",
    [LogisticRegression(class_weight={1: 3}), pytest.param(GaussianNB(), marks=pytest.mark.slow)],
)
@pytest.mark.parametrize("subject_to", ["demographic-parity", "equalized-odds"])
def test_a_model_within_delta_comes_back_as_it_is(fitted, rows, estimator, subject_to):
    model = fitted(rows, estimator, delta=0.5, subject_to=subject_to)
    alone = clone(estimator).fit(rows.X, rows.y)
    assert (model.predict_proba(rows.X)[:, 1] == alone.predict_proba(rows.X)[:, 1]).all()
    assert (model.predict(rows.X) == alone.predict(rows.X)).all()


def test_a_model_that_is_too_sure_gives_no_certainty(fitted, people):
    model, new = (
        fitted(people(2_000), DecisionTreeClassifier(random_state=0)),
        people(5_000, seed=1),
    )
    assert set(model.estimator_.predict_proba(new.X).ravel()) == {0, 1}
    assert log_loss(new.y, model.predict_proba(new.X)) < np.log(2)


@pytest.mark.slow
def test_parity_of_distributions_holds_at_every_threshold(fitted, people):
    model = fitted(people(2_000), subject_to="distribution-parity", sees_group=True, delta=0.1)
    new = people(10_000, seed=1)
    forecasts = model.predict_proba(new.X, sensitive_features=new.s)[:, 1]
    assert ks_2samp(*(forecasts[new.s == s] for s in "ab")).statistic == pytest.approx(
        0.1, abs=0.05
    )
    assert forecasts.min() > 0 and log_loss(new.y, forecasts) < 0.56


def test_weights_count_in_the_gap_and_in_the_estimator(fitted, people):
    def weights(rows):
        return np.where((rows.X.income > 0.4) == (rows.s == "b"), 4.0, 1.0)

    def weighted_gap(model):
        forecasts, w = model.predict_proba(new.X)[:, 1], weights(new)
        return np.ptp([np.average(forecasts, weights=w * (new.s == s)) for s in "ab"])

    rows, new = people(4_000), people(20_000, seed=1)
    pipeline = make_pipeline(FunctionTransformer(), LogisticRegression())
    model = fitted(rows, pipeline, given={"sample_weight": weights(rows)})
    assert weighted_gap(model) < 0.075 and weighted_gap(fitted(rows)) > 0.15
    alone = LogisticRegression().fit(rows.X, rows.y, weights(rows))
    assert model.estimator_[-1].coef_ == pytest.approx(alone.coef_)


def test_parity_holds_within_each_stratum(fitted, people, gap):
    """The groups swap places between the strata, so there is no gap over everyone."""

    def drawn(count, seed):
        rows, job = people(count, seed=seed), np.array(["cook", "clerk"])[np.arange(count) % 2]
        rows.s = np.where((rows.s == "a") == (job == "cook"), "a", "b")
        return rows, job

    def gaps(forecasts):
        return pd.Series(forecasts).groupby([jobs, new.s]).mean().unstack().diff(axis=1).b.abs()

    (rows, job), (new, jobs) = drawn(6_000, 0), drawn(20_000, 1)
    model = fitted(rows, given={"strata": job}, sees_group=True)
    beside = {"sensitive_features": new.s, "strata": jobs}
    assert gaps(fitted(rows, actions=2).mean_forecast(new.X)).min() > 0.15
    assert gaps(model.predict_proba(new.X, **beside)[:, 1]).max() < 0.08
    assert gaps(model.predict(new.X, **beside)).max() < 0.1
    (point,) = model.tradeoff(new.X, new.y, **beside, delta=0.05).held_out.points
    assert point.gap == pytest.approx(gaps(model.mean_forecast(new.X, **beside)).max())


@pytest.mark.slow
def test_it_beats_shrinking_to_the_mean(fitted, people, gap):
    model, new = fitted(people(3_000)), people(20_000, seed=1)
    forecasts, scores = (
        model.predict_proba(new.X)[:, 1],
        model.estimator_.predict_proba(new.X)[:, 1],
    )
    shrunk = scores.mean() + (scores - scores.mean()) * gap(forecasts, new) / gap(scores, new)
    assert np.mean((forecasts - new.y) ** 2) < np.mean((shrunk - new.y) ** 2) - 0.01


@pytest.mark.slow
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
        np.mean((fitted(rows, estimator, minimize="loss").predict_proba(new.X)[:, 1] - new.y) ** 2)
        for estimator in (skewed, LogisticRegression())
    ]
    assert losses[0] == pytest.approx(losses[1], abs=0.002)


def test_the_gap_is_met_even_if_the_group_model_knows_nothing(fitted, rows):
    blind = DecisionTreeClassifier(min_samples_split=10_000)
    model = fitted(rows, group_estimator=blind, delta=0)
    assert model.group_estimator_.get_n_leaves() == 1
    assert model.tradeoff(delta=0).fitted.points[0].gap < 2e-4


def test_a_prefit_model_is_left_as_it_is(fitted, people, rows, gap):
    earlier = people(500, seed=1)
    estimator = Counted().fit(earlier.X, earlier.y)
    fits = Counted.fits
    model = fitted(rows, estimator, prefit=True, sees_group=True, actions=2)
    assert model.estimator_ is estimator and Counted.fits == fits
    chances = model.mean_forecast(rows.X, sensitive_features=rows.s)
    assert 0.05 - 2e-4 < gap(chances, rows) <= 0.05
    weights = estimator.coef_.copy()
    fitted(rows, estimator, prefit=True)
    assert (estimator.coef_ == weights).all()


@pytest.mark.parametrize(
    "minimize", ["log-loss", pytest.param("group-calibration", marks=pytest.mark.slow)]
)
def test_moving_delta_fits_nothing_and_equals_a_new_fit(fitted, rows, minimize):
    model = fitted(rows, Counted(), minimize=minimize)
    fits, before = Counted.fits, model.predict_proba(rows.X)
    model.tradeoff()
    after = model.set_params(delta=0.1).predict_proba(rows.X)
    assert Counted.fits == fits and (after != before).any()
    assert (after == fitted(rows, minimize=minimize, delta=0.1).predict_proba(rows.X)).all()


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
    assert model.mean_forecast([[0], [1]]) == pytest.approx([0.6, 1], abs=0.01)
    assert np.mean([model.predict([[0]]) for _ in range(150)]) == pytest.approx(0.6, abs=0.12)


def test_labels_and_a_list_of_actions_are_kept(fitted, rows):
    rows.y = np.array(["no", "yes"])[rows.y]
    model = fitted(rows, actions=[0.9, 0.1, 0.4])
    forecasts = model.predict_proba(rows.X)[:, 1]
    assert set(forecasts) == {0.1, 0.4, 0.9}
    assert ((model.predict(rows.X) == "yes") == (forecasts == 0.9)).all()


def test_several_sensitive_columns_give_intersections_in_any_order(decider, rows):
    rows.s = pd.DataFrame({"first": rows.s == "a", "old": rows.X.age > 0.5}).astype(int)
    model = decider(rows, sees_group=True)
    assert model.groups_ == ("0 & 0", "0 & 1", "1 & 0", "1 & 1")
    forecasts = model.predict_proba(rows.X, sensitive_features=rows.s)
    for same in (rows.s[["old", "first"]], rows.s.to_numpy(), rows.s.astype(float)):
        assert (model.predict_proba(rows.X, sensitive_features=same) == forecasts).all()
    one = model.predict_proba(rows.X[7:8], sensitive_features=rows.s[7:8])
    assert (one == forecasts[7]).all()


def tied(seed):
    s = np.arange(400) % 2
    y = np.arange(400) % 8 < 1 + 6 * s  # so the rates are ¼ and ¾, and parity must mix
    model = fr.PostProcessor(LogisticRegression(), delta=0.5, actions=2, cv=2, random_state=seed)
    model.fit(s[:, None], y, sensitive_features=s)
    return model, [[int(np.argmin(abs(model.mean_forecast([[0], [1]]) - 0.5)))]]


def test_with_a_seed_ties_are_split_alike_in_every_run():
    (model, row), (again, _) = tied(0), tied(0)
    copies = (pickle.loads(pickle.dumps(model)), model, again)
    first, *others = ([one.predict(row)[0] for _ in range(30)] for one in copies)
    assert set(first) == {False, True} and others == [first, first]


@pytest.mark.parametrize("size", [1, 200])
def test_both_outputs_agree_on_rows_that_tie(size):
    model, row = tied(0)
    pairs = [(model.predict(row * size), model.predict_proba(row * size)) for _ in range(20)]
    assert all((decisions == forecasts[:, 1]).all() for decisions, forecasts in pairs)
    assert 0 < np.mean([decisions for decisions, _ in pairs]) < 1


@pytest.mark.parametrize("seed", [None, 0])
def test_a_model_loaded_for_each_request_can_still_split_a_tie(seed):
    model, row = tied(seed)
    stored, seeds = pickle.dumps(model), [None] * 80 if seed is None else range(80)
    assert {pickle.loads(stored).predict(row, random_state=one)[0] for one in seeds} == {
        False,
        True,
    }


@pytest.mark.slow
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
