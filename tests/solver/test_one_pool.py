"""The one-pool bounds, against the theorem's own function, the dense oracle and known values."""

import json
import signal
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import frontier as fr
from frontier.display.result import document_of
from frontier.solver.bounds.one_pool import cells, corners, labels, method
from frontier.solver.bounds.one_pool.certificates import PoolByCells, PoolByLabels
from tests.solver.test_group_criteria import CALIBRATIONS, best_reply

SUM, WORST, WEIGHTED = CALIBRATIONS
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(method, "WORK", 1_000_000)
    monkeypatch.setattr("frontier.solver.climbing.MOST_STARTS", 1)


def random_q(contexts, groups, seed=0):
    return fr.Distribution.from_joint(np.random.default_rng(seed).random((contexts, groups)) ** 2)


def unaware(Q, **options):
    return fr.solve(Q, nature="unaware", **options)


def responses(point):
    return {guarantee.response.kind for _, guarantee in point.mixture}


def height(laws, mu, sigma, place, delta, rho):
    """H(μ, σ) of the theorem, for rows of μ and σ."""
    m, s, chi = mu @ laws.T, sigma @ laws.T, rho / place * sigma**2 @ laws.T
    above, below = np.minimum(m, s - chi).clip(0), np.minimum(-m, -s - chi).clip(0)
    return ((1 - place) * above + place * below).sum(axis=1) - delta * abs(mu).sum(axis=1) / 2


def highest_found(laws, place, delta, rho):
    """A random search of H over its domain."""
    rng, groups = np.random.default_rng(0), laws.shape[1]
    best, top = np.zeros((2, groups)), 0.0
    for step in np.geomspace(3, 0.02, 30):
        mu, sigma = best[:, None] + step * rng.standard_normal((2, 2_000, groups))
        mu, sigma = mu - mu.mean(axis=1, keepdims=True), sigma.clip(-1, 1)
        values = np.where(sigma.sum(axis=1) >= 0, height(laws, mu, sigma, place, delta, rho), 0)
        if values.max() > top:
            best, top = np.array([mu[values.argmax()], sigma[values.argmax()]]), values.max()
    return top


@pytest.mark.parametrize(
    ("contexts", "groups", "kind"),
    [(5, 4, PoolByLabels), (6, 5, PoolByLabels), (40, 4, PoolByCells), (40, 5, PoolByCells)],
)
def test_a_certificate_bounds_the_theorems_function(contexts, groups, kind):
    Q, rho = random_q(contexts, groups), 0.005
    curve = unaware(Q, tau=0.3)
    proved = [part for _, part in curve.points[0].mixture if isinstance(part.response, kind)]
    assert proved and fr.verify(curve)
    for part in proved:
        place, delta = part.response.place, part.response.delta
        found = highest_found(Q.conditionals, place, delta, rho * (kind is PoolByLabels))
        assert 0.8 * part.bounds[0] < groups * rho + found <= part.bounds[0] + 1e-9


@pytest.mark.parametrize("objective", CALIBRATIONS)
@pytest.mark.parametrize("by_labels", [True, False])
def test_no_strategy_forces_more_on_an_uneven_grid(monkeypatch, objective, by_labels):
    monkeypatch.setattr(labels, "MOST_CONTEXTS", 12 * by_labels)
    Q, rng = random_q(4, 4, seed=3), np.random.default_rng(0)
    actions = np.linspace(1, 0, 12) ** 1.2
    curve = unaware(Q, actions=actions, minimize=objective, tau=[0, 0.3])
    for point in curve.points:
        near_worst = point.strategy[:, 0, 1] + 0.1 * rng.standard_normal((6, 4))
        for q in [*product([0, 1], repeat=4), *near_worst.clip(0, 1)]:
            forced = best_reply(Q, np.outer(q, np.ones(4)), objective, point.delta, actions)
            assert forced <= point.upper + 1e-9
    assert fr.verify(curve)


def test_the_reference_values_lie_inside():
    wanted = {"nature": "unaware", "minimize": SUM, "subject_to": "demographic-parity"}
    games = json.loads((FIXTURES / "small-games.json").read_text(encoding="utf-8"))
    games = [game for game in games if wanted.items() <= game.items() and game["counts"][0][2:]]
    assert games
    for game in games:
        Q = fr.Distribution.from_joint(game["counts"])
        (point,) = fr.solve(Q, actions=game["actions"], delta=game["delta"], **wanted).points
        assert point.lower - 3e-5 <= game["epsilon"] <= point.upper + 3e-5


@pytest.mark.parametrize("contexts", [4, 50])
def test_three_groups_follow_the_formula_for_any_action(contexts):
    Q = random_q(contexts, 3)
    curve = unaware(Q, tau=[0, 0.3, 0.6])
    formula = Q.tv - curve.delta
    assert (formula - 1e-9 <= curve.lower).all() and (curve.upper <= formula + 0.015 + 1e-9).all()


def test_four_groups_can_cost_more_than_any_pattern():
    """The patterns give ½ here, and q = (1, 0) forces ¾."""
    first = np.array([1, 0.75, 0.25, 0])
    curve = unaware(fr.Distribution.from_joint([first, 1 - first]), delta=0.5)
    assert 0.75 - 1e-9 <= curve.lower[0] <= curve.upper[0] < 0.79


@pytest.mark.parametrize("groups", [4, 6])
def test_exact_parity_is_closed_for_an_even_number_of_groups(groups):
    Q = random_q(30, groups)
    signs = np.array([s for s in product([-1, 0, 1], repeat=groups) if sum(s) == 0])
    value = (signs @ Q.conditionals.T).clip(0).sum(axis=1).max()
    curve = unaware(Q, tau=0)
    assert [*curve.lower, *curve.upper] == pytest.approx([value] * 2, abs=1e-9)


@pytest.mark.parametrize("groups", [2, 5, 16])
def test_the_worst_group_lies_within_rounding_of_its_formula(groups):
    Q = random_q(6, groups)
    curve = unaware(Q, actions=21, minimize=WORST, tau=[0, 0.4, 1])
    formula = (Q.tv - curve.delta) / 2
    assert (formula - 1e-9 <= curve.lower).all() and (curve.upper <= formula + 0.025 + 1e-9).all()
    assert fr.verify(curve)


@pytest.mark.slow
def test_compas_is_narrow(monkeypatch):
    monkeypatch.undo()  # the effort that users get
    curve = unaware(fr.example("compas-all"), tau=[0.1, 0.25, 0.5, 0.75], confidence=None)
    assert (curve.upper - curve.lower <= [0.025, 0.069, 0.037, 0.027]).all()  # a prototype's


@pytest.mark.parametrize("contexts", [7, 40])
def test_the_number_of_threads_changes_nothing(monkeypatch, contexts):
    def solved(threads):
        monkeypatch.setattr("os.cpu_count", lambda: threads)
        return document_of(unaware(random_q(contexts, 5), actions=21, tau=[0.2, 0.4, 0.7]))

    assert solved(1)["frontiers"] == solved(5)["frontiers"]


def test_ctrl_c_keeps_the_cells_so_far(monkeypatch):
    refine = cells.Tree.refine

    def interrupted(tree, *arguments):
        signal.raise_signal(signal.SIGINT)
        return refine(tree, *arguments)

    monkeypatch.setattr(cells.Tree, "refine", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        curve = unaware(random_q(30, 6), tau=0.3, time_limit=600)
    finally:
        signal.signal(signal.SIGINT, before)
    assert curve.points[0].timed_out and "pool-by-cells" in responses(curve.points[0])
    assert fr.verify(curve)


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize(
    "masses",
    [np.eye(4), np.ones((3, 4)), [[1, 0.01, 0, 1], [0] * 4, [1e-13, 0.01, 1, 1], [1e-300] * 4]],
    ids=["tv=1", "tv=0", "tiny"],
)
def test_degenerate_laws_and_levels(masses, copies):
    Q = fr.Distribution.from_joint(np.tile(masses, (copies, 1)))
    assert fr.verify(unaware(Q, actions=11, delta=[0, 1e-12, 1e-6, 0.3, 5]))


@pytest.mark.parametrize(("groups", "actions"), [(corners.MOST_GROUPS + 1, 3), (4, [0.1, 0.9])])
def test_past_their_reach_the_responses_remain(groups, actions):
    curve = unaware(random_q(14, groups), actions=actions, tau=0.5)
    assert not responses(curve.points[0]) & {"pool-by-cells", "pool-by-labels"}
    assert np.isfinite(curve.upper).all() and fr.verify(curve)


@pytest.mark.parametrize("name", ["labels", "cells"])
def test_a_stored_certificate_opens_and_still_verifies(name):
    path = FIXTURES / "release-1.1" / f"{name}-frontier.json"
    stored = json.loads(path.read_text(encoding="utf-8"))["frontiers"][0]
    curve = fr.load(path)
    assert "one pooled forecast" in curve.points[-1].explain() and fr.verify(path)
    assert document_of(curve)["frontiers"][0]["certificates"] == stored["certificates"]


def test_nature_finds_the_widest_gap_of_an_uneven_grid():
    """q = (1, ½, 0) costs 0.8 in the outer groups, and 0.3 in the middle one."""
    Q = fr.Distribution.from_conditionals(np.eye(3))
    curve = fr.solve(Q, nature="unaware", actions=[0, 0.1, 0.2, 0.8, 0.9, 1], delta=0.2)
    assert curve.lower[0] == pytest.approx(1.1)


def test_an_outcome_is_tried_if_it_is_dear_with_the_pool_leaning_one_way():
    masses = np.random.default_rng(0).random((10, 4)) ** 2
    Q, q = fr.Distribution.from_joint(masses), np.isin(np.arange(10), [5, 6])
    known = fr.Distribution.from_joint(masses, outcome_rates=np.tile(1.0 * q[:, None], 4))
    reached = fr.solve(known, nature="observed", actions=51, tau=0.35).lower[0]
    assert fr.solve(Q, nature="unaware", actions=51, tau=0.35).lower[0] >= reached - 1e-8 > 0.36
