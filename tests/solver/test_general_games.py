"""Games with no formula: reference values, brute force, and what must hold between games."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import frontier as fr
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.solver import brackets
from frontier.solver.bilinear import Bilinear
from frontier.solver.bounds import elementary
from frontier.solver.coarsening import Coarsening
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Guarantee
from frontier.solver.methods import Method
from tests import oracle

# Each value was closed to 2e-5 by SCIP, on a program written apart from this project.
REFERENCE = json.loads((Path(__file__).parents[1] / "fixtures/small-games.json").read_text())
OPTIONS = ("nature", "actions", "minimize", "subject_to", "delta")


def at_most(one, other):
    return (one.lower <= other.upper + 1e-6).all()


@pytest.mark.parametrize(
    "case",
    REFERENCE,
)
def test_reference_games_close_around_their_values(case):
    Q = fr.Distribution.from_joint(case["counts"])
    curve = fr.solve(Q, **{key: case[key] for key in OPTIONS}, gap=1e-3, time_limit=20)
    assert curve.lower[0] - 2e-5 <= case["epsilon"] <= curve.upper[0] + 2e-5
    assert curve.upper[0] - curve.lower[0] <= 1e-3
    assert fr.verify(curve)


@pytest.mark.parametrize("seed", range(14))
def test_brute_force_finds_nothing_above_upper_and_the_saved_strategy_attains_lower(seed):
    rng, nature = np.random.default_rng(seed), ["aware", "unaware"][seed % 2]
    names = [*oracle.OBJECTIVES, "demographic-parity"]
    objective, constraint = names[seed % 7], names[(seed + rng.integers(1, 7)) % 7]
    level = {"loss": 0.4, "calibration": 0.3, "group-calibration": 0.9}.get(constraint, 0.08)
    Q = fr.Distribution.from_joint(rng.random((2, 2) if nature == "aware" else (3, 3)) ** 2)
    forecasts = np.r_[0, rng.random(), 1]
    curve = fr.solve(
        Q, nature=nature, actions=forecasts, minimize=objective, subject_to=constraint,
        delta=level, gap=1e-3, time_limit=3,
    )  # fmt: skip
    (point,) = curve.points

    def value(rates):
        return oracle.best_reply(Q.masses, rates, forecasts, objective, {constraint: level})

    shape = point.strategy.shape[:2]
    tried = [*product([0, 0.5, 1], repeat=np.prod(shape)), *rng.random((30, np.prod(shape)))]
    assert max(value(np.reshape(rates, shape)) for rates in tried) <= point.upper + 1e-6
    assert value(point.strategy[..., 1]) >= point.lower - 1e-7
    assert fr.verify(curve)


@pytest.mark.parametrize("objective", ["group-calibration", "group-regret"])
def test_symmetries_and_orderings(three_groups, objective):
    masses = three_groups.masses

    def solve(masses, **options):
        options = {"actions": 3, "tau": [0.1, 0.7], "gap": 5e-3, "time_limit": 2} | options
        return fr.solve(fr.Distribution.from_joint(masses), minimize=objective, **options)

    aware = solve(masses)
    relabelled = solve(masses[[2, 0, 1]][:, [1, 2, 0]])
    split = solve(np.vstack([0.3 * masses[:1], 0.7 * masses[:1], masses[1:]]))
    for same in (relabelled, split):
        assert at_most(aware, same) and at_most(same, aware)
    assert at_most(solve(masses, nature="unaware"), aware)
    if objective == "group-calibration":
        assert at_most(solve(masses, actions=5), aware)


@pytest.mark.parametrize("nature", ["aware", "unaware"])
def test_a_coarse_game_bounds_the_fine_one(nature):
    Q = fr.Distribution.from_joint(np.random.default_rng(1).random((6, 2)) ** 2)
    game, levels = Game(Q, Rules.checked(nature=nature, actions=5)), np.array([Q.tv / 2])

    def bound(blocks, actions):
        coarse = Coarsening(np.asarray(blocks, dtype=int), np.array(actions), np.arange(6), False)
        finding = Bilinear(game, coarse, levels).solve(
            np.array([np.inf]), [], floor=0, enough=np.inf, gap=1e-4, deadline=Deadline(60)
        )
        return finding.guarantee.bounds[0]

    # A Player with one block cannot use any parity, so it is where δ = 0 would leave it.
    assert bound([0] * 6, [0, 2, 4]) == pytest.approx(
        oracle.grid_formula(nature, 0, Q.tv, 3), abs=2e-4
    )
    by_majority = Q.conditionals[:, 0] > Q.conditionals[:, 1]
    assert bound(by_majority, [0, 2, 4]) >= oracle.grid_formula(nature, 0.5, Q.tv, 5) - 1e-6


def test_a_level_that_nature_can_break_is_infeasible(small):
    curve = fr.solve(
        small, nature="aware", actions=5, minimize="regret", subject_to="loss", delta=[0.24, 0.25]
    )
    # A fair coin costs every forecast ¼, and the mean outcome never costs more.
    assert [point.status for point in curve.points] == ["infeasible", "exact"]
    assert curve.lower[0] == curve.upper[0] == np.inf and curve.points[0].policy is None


def test_a_further_constraint_is_infeasible_exactly_below_the_frontier(small):
    curve = fr.solve(
        small,
        actions=5,
        minimize="loss",
        tau=[0.2, 0.6],
        also={"group-calibration": 0.8},
        time_limit=2,
    )
    assert curve.lower[0] == np.inf and curve.lower[1] < np.inf  # 1 − τ·TV is 0.92, then 0.76


def test_default_levels_end_where_the_constraint_stops_binding(small):
    curve = fr.solve(
        small, nature="observed", actions=5, minimize="loss", subject_to="equalized-odds"
    )
    free = fr.solve(small, nature="observed", actions=5, minimize="loss", subject_to="none")
    assert len(curve.points) == 21 and curve.delta[0] == 0 and np.isnan(curve.tau).all()
    assert curve.lower[-1] == pytest.approx(free.lower[0], abs=1e-6)
    assert curve.lower[-2] > free.lower[0] + 1e-6


def test_a_run_that_is_cut_short_returns_what_it_proved():
    curve = fr.solve(fr.example("compas-all"), tau=[0.3, 0.6], gap=1e-4, time_limit=0.5)
    assert all(point.timed_out and point.status == "bounded" for point in curve.points)
    assert np.isfinite(curve.upper).all() and fr.verify(curve)


def test_scip_can_run_many_times_in_one_process():
    game = Game(fr.Distribution.from_joint([[1, 2], [2, 1]]), Rules.checked(actions=2))
    coarse = Coarsening(np.arange(2), np.arange(2), np.arange(2), True)
    for _ in range(70):  # it dies in its 64th thread
        program = Bilinear(game, coarse, np.zeros(1))
        found = program.solve(
            np.array([np.inf]), [], floor=0, enough=np.inf, gap=1e-3, deadline=Deadline()
        )
        assert found.guarantee.bounds[0] == pytest.approx(1, abs=1e-3)


def test_bounds_that_cross_raise(small, monkeypatch):
    false_promise = [Guarantee(elementary.Coin(), np.array([-1.0, 0.0]))]
    monkeypatch.setattr(brackets, "FIRST", [Method(lambda _: True, lambda _: false_promise)])
    with pytest.raises(fr.SolverError, match="upper bound"):
        fr.solve(small, actions=5, tau=0.5)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["compas-all", "adult"])
@pytest.mark.parametrize("objective", oracle.OBJECTIVES)
def test_real_data_has_finite_sound_intervals(name, objective):
    both = fr.compare(fr.example(name), nature=["aware", "unaware"], minimize=objective)
    assert all(np.isfinite(curve.upper).all() for curve in both.values())
    assert at_most(both["unaware"], both["aware"]) and fr.verify(both)
