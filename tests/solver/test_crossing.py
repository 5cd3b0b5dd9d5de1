"""The crossing bound, against the theorem's own LP, the dense oracle, SCIP and known values."""

import json
import signal
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog

import frontier as fr
from frontier.display.result import document_of
from frontier.solver import seeds
from frontier.solver.bounds.crossing import method, search
from frontier.solver.bounds.crossing.tree import Tree
from tests import oracle
from tests.solver.test_group_criteria import CALIBRATIONS, best_reply, overlapping

pytestmark = pytest.mark.filterwarnings("ignore::frontier.base.errors.Notice")

SUM, WORST, WEIGHTED = CALIBRATIONS
FIXTURES = Path(__file__).parents[1] / "fixtures"
UNEVEN = [1, 0.15, 0, 0.9, 0.5]


@pytest.fixture(autouse=True)
def without_climbs(monkeypatch):
    """So that the lower bounds are those of the crossings, and of a few seeds."""
    directions = seeds.directions
    monkeypatch.setattr(seeds, "directions", lambda *given: islice(directions(*given), 60))
    monkeypatch.setattr("frontier.solver.climbing.MOST_STARTS", 0)


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(method, "WORK", 400_000)


def random_q(contexts, groups, seed=0):
    return fr.Distribution.from_joint(np.random.default_rng(seed).random((contexts, groups)) ** 3)


def responses(point):
    return {guarantee.response.kind for _, guarantee in point.mixture}


def charges(crossings, rho):
    """κ as (moves, groups), for the groups' crossings in any order."""
    own, other = crossings[:, None], crossings
    paid = np.where(other < own, own, 1 - own)
    np.fill_diagonal(paid, np.minimum(np.minimum(crossings, 1 - crossings), rho))
    return paid


def least_charge(Q, crossings, rho, objective, delta):
    """The theorem's inner minimum, with the variables p and t."""
    laws, (contexts, groups) = Q.conditionals, Q.conditionals.shape
    errors = np.einsum("xs,ks->sxk", laws, charges(crossings, rho)).reshape(groups, -1)
    means = np.einsum("xs,k->sxk", laws, crossings).reshape(groups, -1)
    costs = {SUM: np.ones((1, groups)), WORST: np.eye(groups), WEIGHTED: Q.shares[None]}[objective]
    gaps = (means[:, None] - means).reshape(groups**2, -1)
    rows = np.c_[np.r_[costs @ errors, gaps], np.r_[-np.ones(len(costs)), np.zeros(len(gaps))]]
    limits = np.r_[np.zeros(len(costs)), np.full(len(gaps), delta)]
    simplex = np.c_[np.kron(np.eye(contexts), np.ones(groups)), np.zeros(contexts)]
    return linprog(np.eye(rows.shape[1])[-1], rows, limits, simplex, np.ones(contexts)).fun


def test_a_move_costs_each_group_no_more_than_its_charge():
    rng, actions = np.random.default_rng(0), np.sort(UNEVEN)

    def rounded(t):
        return np.array([np.interp(t, actions, hat) for hat in np.eye(len(actions))])

    def crossing(u):
        start = u @ rounded(0.5)
        path = [0.5, *(actions[actions < 0.5][::-1] if start > 0 else actions[actions > 0.5])]
        for near, far in pairwise(path):
            before, after = u @ rounded(near), u @ rounded(far)
            if after * start <= 0:
                return near + (far - near) * before / (before - after)
        return path[-1]

    for u in rng.uniform(-1, 1, (200, 3, len(actions))):
        crossings = np.array([crossing(row) for row in u])
        if len(set(crossings)) == 3:
            moves = np.array([rounded(c) for c in crossings])
            worst = np.maximum(moves @ (u * actions).T, moves @ (u * (actions - 1)).T)
            assert (worst <= charges(crossings, 0.2) + 1e-12).all()


@pytest.mark.parametrize(
    ("objective", "groups", "actions"),
    [
        (SUM, 3, 11),
        (SUM, 4, 101),
        (SUM, 7, 101),
        (WORST, 2, 101),
        (WORST, 3, 21),
        (WEIGHTED, 5, 21),
    ],
)
def test_the_tree_covers_every_order_and_place(monkeypatch, objective, groups, actions):
    monkeypatch.setattr(method, "WORK", 1_200_000 if groups == 7 else 400_000)
    Q, rng, rho = random_q(8, groups), np.random.default_rng(1), 0.5 / (actions - 1)
    curve = fr.solve(Q, nature="aware", minimize=objective, actions=actions, tau=[0.3, 1])
    for point in curve.points:
        assert responses(point) == {"crossing"}
        crossings, highest = rng.random(groups), 0.0
        for step in np.geomspace(1, 0.05, 30):  # towards the crossings that cost most
            trial = (crossings + step * rng.standard_normal(groups)).clip(0, 1)
            trial = trial * (1 - 1e-9) + 1e-9 * rng.random(groups)  # with no ties
            if (value := least_charge(Q, trial, rho, objective, point.delta)) > highest:
                crossings, highest = trial, value
        assert 0.8 * point.upper < highest <= point.upper + 1e-7
    assert fr.verify(curve)


def test_no_strategy_forces_more_on_an_uneven_grid(briefly):
    Q, rng = random_q(3, 4), np.random.default_rng(0)
    (point,) = fr.solve(Q, nature="aware", actions=UNEVEN, tau=0.6).points

    def forced(rates):
        parity = {"demographic-parity": point.delta}
        return oracle.best_reply(Q.masses, rates, point.rules.forecasts, SUM, parity)

    worst = point.strategy[..., 1]
    assert responses(point) == {"crossing"} and point.lower <= forced(worst) + 1e-7
    for rates in (worst + 0.1 * rng.standard_normal((30, *worst.shape))).clip(0, 1):
        assert forced(rates) <= point.upper


@pytest.mark.parametrize("objective", CALIBRATIONS)
def test_overlapping_groups_are_bounded_as_if_they_were_disjoint(briefly, objective):
    Q = overlapping(3)
    curve = fr.solve(Q, nature="aware", actions=4, minimize=objective, tau=1)
    (point,) = curve.points
    assert best_reply(Q, point.strategy[..., 1], objective, point.delta) <= point.upper
    assert objective != SUM or responses(point) == {"crossing"}
    assert fr.verify(curve)


def test_the_reference_values_lie_inside(briefly):
    wanted = {"nature": "aware", "minimize": SUM, "subject_to": "demographic-parity"}
    games = json.loads((FIXTURES / "small-games.json").read_text(encoding="utf-8"))
    games = [game for game in games if wanted.items() <= game.items() and game["counts"][0][2:]]
    assert games
    for game in games:
        Q = fr.Distribution.from_joint(game["counts"])
        (point,) = fr.solve(Q, actions=game["actions"], delta=game["delta"], **wanted).points
        assert "scip" not in responses(point)
        assert point.lower - 3e-5 <= game["epsilon"] <= point.upper + 3e-5


@pytest.mark.parametrize(("objective", "groups"), [(SUM, 3), (WORST, 2), (WEIGHTED, 3)])
def test_scip_alone_finds_a_value_inside(monkeypatch, briefly, objective, groups):
    Q, game = (
        fr.Distribution.from_joint(np.eye(groups) * [6, 8, 5][:groups] + 1),
        {"nature": "aware", "minimize": objective, "actions": 3, "tau": 1},
    )
    curve = fr.solve(Q, **game)
    monkeypatch.setattr(method, "MOST_GROUPS", 0)
    closed = fr.solve(Q, gap=1e-4, **game)
    assert closed.upper - closed.lower <= 1e-4 and responses(curve.points[0]) == {"crossing"}
    assert curve.lower - 1e-4 <= closed.lower <= curve.upper


@pytest.mark.parametrize("groups", [3, 4, 5, 13])
@pytest.mark.parametrize(("actions", "rho"), [(11, 0.05), (UNEVEN, 0.2)])
def test_exact_parity_has_a_formula(groups, actions, rho):
    curve = fr.solve(random_q(3, groups), nature="aware", actions=actions, tau=0)
    assert [*curve.lower, *curve.upper] == pytest.approx([groups // 2 + rho * (groups % 2)] * 2)
    assert fr.verify(curve)


@pytest.mark.parametrize(
    ("name", "objective", "width"),
    [("compas-all", SUM, 0.004), ("compas", WORST, 0.002), ("compas", WEIGHTED, 0.002)],
)
def test_the_examples_are_narrow_and_one_tree_serves_every_level(
    monkeypatch, name, objective, width
):
    monkeypatch.undo()  # the search as users get it
    options = {"nature": "aware", "minimize": objective, "confidence": None}
    curve = fr.solve(fr.example(name), tau=[0.25, 0.5, 1], **options)
    assert (curve.upper - curve.lower).max() <= width
    assert len(document_of(curve)["frontiers"][0]["certificates"]) == 1 and fr.verify(curve)


def test_a_gap_takes_the_same_tree_further():
    game = {"nature": "aware", "actions": 101, "tau": 0.25}
    (usual,) = fr.solve(random_q(6, 4), **game).points
    (closer,) = fr.solve(random_q(6, 4), gap=5e-4, **game).points
    assert closer.upper - closer.lower <= 5e-4 < usual.upper - usual.lower
    assert responses(closer) == {"crossing"}


@pytest.mark.parametrize(("epsilon", "verdict"), [(2.67, "yes"), (2.64, "no")])
def test_check_decides_without_scip(epsilon, verdict):
    answer = fr.check(fr.example("compas-all"), nature="aware", epsilon=epsilon, tau=0.5)
    verification = fr.verify(answer)
    assert answer.verdict == verdict and verification and not verification.not_rechecked


def test_the_number_of_threads_changes_nothing(monkeypatch, briefly):
    def solved(threads):
        monkeypatch.setattr("os.cpu_count", lambda: threads)
        return document_of(fr.solve(random_q(30, 5), nature="aware", actions=21, tau=[0.2, 0.7]))

    assert solved(1)["frontiers"] == solved(5)["frontiers"]


def test_ctrl_c_in_the_middle_of_a_round_keeps_the_tree(monkeypatch):
    solve = Tree._solve

    def interrupted(tree, *arguments):
        if tree.work > 150_000 and not arguments[-1].passed:
            signal.raise_signal(signal.SIGINT)
        return solve(tree, *arguments)

    monkeypatch.setattr(Tree, "_solve", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        curve = fr.solve(fr.example("compas-all"), nature="aware", tau=0.5, time_limit=600)
    finally:
        signal.signal(signal.SIGINT, before)
    assert curve.points[0].timed_out and responses(curve.points[0]) == {"crossing"}
    assert fr.verify(curve)


def test_many_contexts_are_put_in_blocks(monkeypatch, briefly):
    Q, game = random_q(200, 3), {"nature": "aware", "actions": 21, "tau": 0.5}
    whole = fr.solve(Q, **game)
    monkeypatch.setattr(search, "HALVINGS", 5)
    blocked = fr.solve(Q, **game)
    assert len(set(document_of(blocked)["frontiers"][0]["certificates"][0]["blocks"])) <= 32
    assert whole.lower <= blocked.upper <= whole.upper + 0.03 and fr.verify(blocked)


@pytest.mark.parametrize(
    "masses",
    [np.eye(3), np.ones((2, 4)), [[1, 0.01, 0], [0, 0, 0], [1e-13, 0.01, 1], [1e-300, 0, 0]]],
    ids=["tv=1", "tv=0", "tiny"],
)
def test_degenerate_laws_and_levels(briefly, masses):
    Q = fr.Distribution.from_joint(masses)
    curve = fr.solve(Q, nature="aware", actions=11, delta=[0, 1e-12, 1e-6, 0.3, 5])
    assert (curve.upper - curve.lower).max() < 0.1 and fr.verify(curve)


@pytest.mark.parametrize(("groups", "actions"), [(method.MOST_GROUPS + 1, 3), (3, [0.1, 0.5, 0.9])])
def test_past_its_reach_the_responses_remain(groups, actions):
    curve = fr.solve(random_q(3, groups), nature="aware", actions=actions, tau=0.5)
    assert "crossing" not in responses(curve.points[0]) and fr.verify(curve)


def test_a_stored_tree_opens_and_still_verifies():
    path = FIXTURES / "release-1.1" / "crossing-frontier.json"
    stored = json.loads(path.read_text(encoding="utf-8"))["frontiers"][0]
    curve = fr.load(path)
    assert "changes sign" in curve.points[0].explain() and fr.verify(path)
    assert document_of(curve)["frontiers"][0]["certificates"] == stored["certificates"]
