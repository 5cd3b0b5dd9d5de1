"""The policies against an LP written plainly, with a variable for each context and action."""

from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from sklearn.frozen import FrozenEstimator
from sklearn.tree import DecisionTreeClassifier

import frontier as fr
from frontier.postprocessing import tasks
from frontier.postprocessing.chances import Chances
from frontier.postprocessing.goal import Goal
from frontier.postprocessing.ladder import Pricer
from frontier.postprocessing.lottery import mixed
from frontier.postprocessing.simplex import Simplex
from frontier.postprocessing.truth import Truth, measured

OUTCOMES = {
    "demographic-parity": [(0, 1)],
    "equal-opportunity": [(1,)],
    "equalized-odds": [(0,), (1,)],
}
# What smoothing may cost, by the number of actions. On a grid it is a tenth of a draw's variance,
# and the softmax adds its heat times log 2.
SMOOTHING = {2: 2e-3, **{count: 0.1 / (count - 1) ** 2 / 4 + 1e-4 for count in (5, 11, 21)}}
every_constraint = pytest.mark.parametrize("subject_to", OUTCOMES)


def table(seed, groups, contexts=7, size=1500):
    rng = np.random.default_rng(seed)
    s = rng.integers(groups, size=size)
    laws = rng.dirichlet(np.ones(contexts), groups) * 0.8 + 0.2 / contexts
    x = (laws.cumsum(axis=1)[s] < rng.random((size, 1))).sum(axis=1)
    rates = rng.random((contexts, 1)) * 0.7 + rng.random((contexts, groups)) * 0.3
    return SimpleNamespace(x=x, X=x[:, None], s=s, y=(rng.random(size) < rates[x, s]).astype(int))


def least_loss(x, s, y, actions, subject_to, delta):
    """The squared error for a number of actions, and the log loss for a list."""
    member, is_log = np.eye(x.max() + 1)[x], np.ndim(actions) > 0
    grid = actions if is_log else np.arange(actions) / (actions - 1)
    misses = np.abs(grid - y[:, None])
    cost = member.T @ (-np.log(1 - misses) if is_log else misses**2) / len(y)
    gaps, features = [], (grid, grid > 0.5)
    for outcomes in OUTCOMES[subject_to]:
        laws = [member[(s == group) & np.isin(y, outcomes)].mean(axis=0) for group in set(s)]
        gaps += [np.kron(a - b, feature) for a in laws for b in laws for feature in features]
    one_action = np.kron(np.eye(len(cost)), np.ones(len(grid)))
    found = linprog(cost.ravel(), gaps, np.full(len(gaps), delta), one_action, np.ones(len(cost)))
    assert found.success
    return found.fun


def exact_chances(rows, subject_to):
    counts = np.zeros((2, rows.s.max() + 1, rows.x.max() + 1))
    np.add.at(counts, (rows.y, rows.s, rows.x), 1)
    law = (counts / counts.sum(axis=(0, 1)))[..., rows.x]
    joint = np.vstack([law[list(part)].sum(axis=0) for part in OUTCOMES[subject_to]])
    return Chances(law[1].sum(axis=0), law[1].sum(axis=0), law.sum(axis=0), joint)


def priced(rows, subject_to, actions, levels):
    """What the engine achieves at each level, given the true chances."""
    goal = Goal.of_classifier(None, subject_to, actions, 2, None)
    goal, ones = replace(goal, cut=np.nextafter(0.5, 1)), np.ones(len(rows.y))
    truth = Truth(goal, rows.s.max() + 1, rows.s, rows.y, ones, 0 * rows.s, np.arange(len(ones)))
    chances = exact_chances(rows, subject_to)
    task = goal.task(chances.target, ones, truth.groups)
    for policy in Pricer(task, chances, truth).policies(levels, 0.1):
        lottery = mixed((weight, rule(chances)) for weight, rule in policy)
        yield measured([(truth, task.tickets(lottery))])


@every_constraint
@pytest.mark.parametrize(
    ("groups", "actions"), [(4, 2), (2, 5), pytest.param(4, 21, marks=pytest.mark.slow)]
)
def test_true_chances_give_the_optimum(groups, actions, subject_to):
    rows, levels = table(groups + actions, groups), [0.01, 0.03, 0.06]
    for delta, found in zip(levels, priced(rows, subject_to, actions, levels), strict=True):
        best = least_loss(rows.x, rows.s, rows.y, actions, subject_to, delta)
        assert max(found.gap, found.decision_gap) <= delta + 1e-9
        assert best - 1e-9 <= found.loss <= best + SMOOTHING[actions]


@pytest.mark.parametrize("subject_to", ["demographic-parity", "equalized-odds"])
def test_the_log_loss_is_that_of_an_lp_on_a_fine_grid(subject_to):
    rows = table(3, groups=3)
    grid = np.r_[np.linspace(0.002, 0.5, 250), np.linspace(0.500001, 0.998, 250)]
    (found,) = priced(rows, subject_to, None, [0.02])
    assert max(found.gap, found.decision_gap) <= 0.02
    best = least_loss(rows.x, rows.s, rows.y, grid, subject_to, 0.02)
    assert found.log_loss == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("c", [-1e6, -3, -1, -0.2, 0, 0.5, 1e6])
def test_a_priced_forecast_is_stationary_and_never_certain(c):
    f = np.array([0.001, 0.3, 0.9])
    (a,) = tasks.LogIntervals(None).answers(f, np.full((1, 3), float(c)))
    assert (f - a) / (a * (1 - a)) == pytest.approx(c, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("is_log", [False, True])
def test_a_forecast_of_several_classes_is_the_best_that_puts_its_class_first(is_log):
    rng = np.random.default_rng(0)
    f, c = rng.dirichlet(np.ones(4)), rng.normal(size=4) / 3
    task = Simplex(4, np.arange(4), is_log=is_log, decides=True)

    def cost(a):
        return c @ a + (-f @ np.log(a) if is_log else (a - f) @ (a - f) / 2)

    for first, answer in enumerate(task.answers(f[:, None], c[:, None])[..., 0].T):
        rules = [
            {"type": "eq", "fun": lambda a: a.sum() - 1},
            {"type": "ineq", "fun": lambda a, first=first: a[first] - a},
        ]
        best = minimize(
            cost, np.full(4, 0.25), bounds=[(1e-9, 1)] * 4, constraints=rules, tol=1e-12
        )
        assert answer.argmax() == first and answer == pytest.approx(best.x, abs=1e-4)


def test_no_corner_of_its_cell_improves_a_forecast_under_log_loss():
    """The loss is convex, and a cell's corners are uniform on the sets that hold its class."""
    rng = np.random.default_rng(0)
    f, c = rng.dirichlet(np.full(5, 0.5), 500).T, 2 * rng.normal(size=(5, 500))
    answers = Simplex(5, np.arange(5), is_log=True, decides=True).answers(f, c)
    sets = np.array(list(product([0, 1], repeat=5)))
    for first in range(5):
        corners, a = sets[sets[:, first] == 1], answers[:, first]
        slopes = c - f / a
        best = (corners @ slopes / corners.sum(axis=1)[:, None]).min(axis=0)
        assert ((slopes * a).sum(axis=0) - best).max() < 1e-4


@pytest.mark.parametrize(
    ("sees_group", "subject_to"), [(False, "demographic-parity"), (True, "equalized-odds")]
)
def test_a_model_of_every_context_gives_the_optimum(fitted, gap, sees_group, subject_to):
    rows = table(1, groups=3)
    if sees_group:
        rows.X, rows.x = np.column_stack([rows.x, rows.s]), 3 * rows.x + rows.s
    outcome, group = (
        FrozenEstimator(DecisionTreeClassifier().fit(rows.X, y)) for y in (rows.y, rows.s)
    )
    options = {"sees_group": sees_group, "subject_to": subject_to, "group_estimator": group}
    model = fitted(rows, outcome, delta=0.02, actions=11, **options)
    (point,) = model.tradeoff(rows.X, rows.y, sensitive_features=rows.s, delta=0.02).held_out.points
    best = least_loss(rows.x, rows.s, rows.y, 11, subject_to, 0.02)
    assert best - 1e-9 <= point.loss <= best + SMOOTHING[11]
    assert gap(model.mean_forecast(rows.X, sensitive_features=rows.s), rows, subject_to) <= 0.02


def test_under_squared_error_each_group_shifts_by_the_known_amount(fitted):
    """Nothing is clipped, so two equal groups each move half of the excess."""
    s = np.repeat([0, 1], 500)
    y = np.r_[np.arange(500) < 150, np.arange(500) < 350].astype(int)
    rows = SimpleNamespace(X=s[:, None], y=y, s=s)
    options = {"delta": 0.1, "minimize": "loss", "limit_decisions": False}
    model = fitted(rows, DecisionTreeClassifier(), **options)
    assert model.predict_proba([[0], [1]])[:, 1] == pytest.approx([0.45, 0.55], abs=1e-4)


@every_constraint
def test_calibration_meets_the_observed_frontier(fitted, subject_to):
    rows = table(2, groups=3)
    goal = {"minimize": "group-calibration", "subject_to": subject_to, "actions": 6}
    outcome, group = (
        FrozenEstimator(DecisionTreeClassifier().fit(rows.X, y)) for y in (rows.y, rows.s)
    )
    model = fitted(rows, outcome, group_estimator=group, cells=7, delta=0.03, **goal)
    levels = [0, 0.03, 1]
    Q = fr.Distribution.from_data(rows.X, sensitive_features=rows.s, y_true=rows.y)
    frontier = fr.solve(Q, nature="observed", delta=levels, **goal)
    points = model.tradeoff(delta=levels).fitted.points
    assert [point.calibration for point in points] == pytest.approx(frontier.upper, abs=1e-6)
    assert all(point.gap <= delta + 1e-9 for point, delta in zip(points, levels, strict=True))
