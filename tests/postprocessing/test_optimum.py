"""The policies against an LP written plainly, with a variable for each context and action."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.tree import DecisionTreeClassifier

import frontier as fr
from frontier.postprocessing import prices
from frontier.postprocessing.chances import Chances
from frontier.postprocessing.goal import Goal
from frontier.postprocessing.truth import Truth

OUTCOMES = {
    "demographic-parity": [(0, 1)],
    "equal-opportunity": [(1,)],
    "equalized-odds": [(0,), (1,)],
}
every_constraint = pytest.mark.parametrize("subject_to", OUTCOMES)


def table(seed, groups, contexts=7, size=1500):
    rng = np.random.default_rng(seed)
    s = rng.integers(groups, size=size)
    laws = rng.dirichlet(np.ones(contexts), groups) * 0.8 + 0.2 / contexts
    x = (laws.cumsum(axis=1)[s] < rng.random((size, 1))).sum(axis=1)
    rates = rng.random((contexts, 1)) * 0.7 + rng.random((contexts, groups)) * 0.3
    return SimpleNamespace(x=x, X=x[:, None], s=s, y=(rng.random(size) < rates[x, s]).astype(int))


def least_loss(x, s, y, actions, subject_to, delta):
    member, grid = np.eye(x.max() + 1)[x], np.linspace(0, 1, actions)
    cost = member.T @ (grid - y[:, None]) ** 2 / len(y)
    gaps = []
    for outcomes in OUTCOMES[subject_to]:
        laws = [member[(s == group) & np.isin(y, outcomes)].mean(axis=0) for group in set(s)]
        gaps += [np.kron(one - other, grid) for one in laws for other in laws]
    one_action = np.kron(np.eye(len(cost)), np.ones(actions))
    found = linprog(cost.ravel(), gaps, np.full(len(gaps), delta), one_action, np.ones(len(cost)))
    assert found.success
    return found.fun


def exact_chances(rows):
    counts = np.zeros((rows.x.max() + 1, rows.s.max() + 1, 2))
    np.add.at(counts, (rows.x, rows.s, rows.y), 1)
    own = counts[rows.x]
    sizes = own.sum(axis=2)
    total = sizes.sum(axis=1)
    return Chances(own[..., 1].sum(axis=1) / total, sizes / total[:, None], own[..., 1] / sizes)


@every_constraint
@pytest.mark.parametrize("actions", [2, 5, 21])
@pytest.mark.parametrize("groups", [2, 4])
def test_true_chances_give_the_optimum(groups, actions, subject_to):
    rows = table(groups + actions, groups)
    truth = Truth(Goal.checked("loss", subject_to, actions), rows.s, rows.y, groups)
    chances = exact_chances(rows)
    for delta in (0, 0.03, 1):
        found = truth.measure(prices.Pricing(chances, truth).policy(delta)(chances))
        best = least_loss(rows.x, rows.s, rows.y, actions, subject_to, delta)
        assert found.gap <= delta + 1e-9
        assert found.loss == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("actions", [2, 11])
@pytest.mark.parametrize(
    ("sees_group", "subject_to"),
    [(False, "demographic-parity"), *((True, name) for name in OUTCOMES)],
)
def test_a_model_of_every_context_gives_the_optimum(fitted, gap, sees_group, subject_to, actions):
    rows = table(1, groups=3)
    if sees_group:
        rows.X, rows.x = np.column_stack([rows.x, rows.s]), 3 * rows.x + rows.s
    options = {"sees_group": sees_group, "subject_to": subject_to, "actions": actions}
    model = fitted(rows, DecisionTreeClassifier(), delta=0.02, **options)
    (point,) = model.tradeoff(rows.X, rows.y, sensitive_features=rows.s, delta=0.02).held_out.points
    best = least_loss(rows.x, rows.s, rows.y, actions, subject_to, 0.02)
    assert point.loss == pytest.approx(best, abs=1e-6)
    means = model.mean_forecast(rows.X, sensitive_features=rows.s)
    assert gap(means, rows, subject_to) == pytest.approx(0.02, abs=1e-9)


def test_with_any_forecast_allowed_each_group_shifts_by_the_known_amount(fitted):
    """Nothing is clipped, so two equal groups each move half of the excess."""
    s = np.repeat([0, 1], 500)
    y = np.r_[np.arange(500) < 150, np.arange(500) < 350].astype(int)
    rows = SimpleNamespace(X=s[:, None], y=y, s=s)
    model = fitted(rows, DecisionTreeClassifier(), delta=0.1, actions=None)
    assert model.predict_proba([[0], [1]])[:, 1] == pytest.approx([0.45, 0.55], abs=1e-6)


@every_constraint
def test_calibration_meets_the_observed_frontier(fitted, subject_to):
    rows = table(2, groups=3)
    goal = {"minimize": "group-calibration", "subject_to": subject_to, "actions": 6}
    model = fitted(rows, DecisionTreeClassifier(), cells=7, **goal)
    levels = [0, 0.03, 1]
    Q = fr.Distribution.from_data(rows.X, sensitive_features=rows.s, y_true=rows.y)
    frontier = fr.solve(Q, nature="observed", delta=levels, **goal)
    points = model.tradeoff(delta=levels).fitted.points
    assert [point.calibration for point in points] == pytest.approx(frontier.upper, abs=1e-6)
    assert all(point.gap <= delta + 1e-9 for point, delta in zip(points, levels, strict=True))


def test_a_search_cut_short_says_so_and_still_meets_delta(fitted, rows, monkeypatch):
    monkeypatch.setattr(prices, "MOST_ROUNDS", 1)
    with pytest.warns(fr.Notice, match="stopped early"):
        model = fitted(rows)
    assert model.tradeoff(delta=0.05).fitted.points[0].gap <= 0.05 + 1e-9
