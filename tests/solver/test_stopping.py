"""Gaps, time limits and Ctrl-C: less effort gives wider bounds, and says so."""

import os
import signal
import threading

import numpy as np
import pytest

import frontier as fr
from frontier.display.result import document_of
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.solver import bilinear, seeds
from frontier.solver.best_reply import ResponseLP
from frontier.solver.bounds import scip
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Line
from frontier.solver.search import Search


@pytest.mark.parametrize("effort", [{"gap": 0.05}, {"time_limit": 30}])
def test_asking_for_a_gap_never_widens_a_result(effort):
    both = fr.compare(fr.example("compas"), nature="aware,unaware", tau=[0.5, 1], **effort)
    assert [point.status for curve in both.values() for point in curve.points] == ["exact"] * 4
    assert {check.verdict for check in fr.cross_check(both)} == {"agrees", "grid"}


def test_a_check_that_is_soon_decided_passes_its_cross_check(small):
    answer = fr.check(small, epsilon=2, tau=0.5, actions=5)
    assert [check["verdict"] for check in document_of(answer)["cross_check"]] == ["agrees"]


def pressing_ctrl_c(function, times=1):
    def pressed(*arguments, **options):
        for _ in range(times):
            signal.raise_signal(signal.SIGINT)
        return function(*arguments, **options)

    return pressed


@pytest.fixture
def ctrl_c():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


THREE = fr.Distribution.from_conditionals([[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.1, 0.3, 0.6]])
OPEN_GAME = {"actions": 3, "tau": 0.5, "time_limit": 600}


def test_ctrl_c_during_the_search_returns_what_is_proved(monkeypatch, ctrl_c):
    monkeypatch.setattr(Search, "climb", pressing_ctrl_c(Search.climb))
    with pytest.warns(fr.Notice, match="Ctrl-C"):
        curve = fr.solve(THREE, **OPEN_GAME)
    assert curve.points[0].timed_out and curve.lower[0] > 1 and fr.verify(curve)


def test_a_second_ctrl_c_raises(monkeypatch, ctrl_c):
    monkeypatch.setattr(Search, "climb", pressing_ctrl_c(Search.climb, times=2))
    with pytest.raises(KeyboardInterrupt):
        fr.solve(THREE, **OPEN_GAME)


def test_every_nature_has_its_fast_bounds_before_scip_starts(monkeypatch, ctrl_c):
    monkeypatch.setattr(scip, "_attempt", pressing_ctrl_c(scip._attempt))
    both = fr.compare(THREE, nature="aware,unaware", **OPEN_GAME)
    assert both["unaware"].points[0].timed_out and both["unaware"].lower[0] > 0.3


def test_a_step_of_the_search_that_fails_costs_only_its_gain(monkeypatch, small):
    def fail(*arguments, **options):
        raise fr.SolverError("HiGHS ended with: Unknown.")

    monkeypatch.setattr(ResponseLP, "solve", fail)
    with pytest.warns(fr.Notice, match="LPs failed"):
        curve = fr.solve(fr.example("compas-all"), actions=3, tau=0.5, minimize="calibration")
    assert 0 < curve.lower[0] <= curve.upper[0] and fr.verify(curve)
    with pytest.raises(fr.SolverError):
        fr.solve(fr.example("compas"), nature="observed", tau=0.5)


def test_a_sweep_with_no_time_left_still_gives_a_true_line(small):
    game = Game(small, Rules.checked(actions=3))
    _, direction = next(seeds.directions(game, np.random.default_rng(0)))
    stopped, whole = Line.of(game, direction, Deadline(0)), Line.of(game, direction)
    assert (stopped.strategy == 0.5).all() and stopped.intercept < whole.intercept


SCIP_GAME = {"actions": 3, "minimize": "regret", "subject_to": "equalized-payoffs", "delta": 0.1}


@pytest.mark.parametrize("busy", [1, pytest.param(bilinear.SCIP_THREADS, marks=pytest.mark.slow)])
def test_a_call_has_its_whole_limit_whatever_other_threads_solve(small, busy):
    """With every thread taken for longer than the limit, the wait does not count."""
    options, release = {"actions": 3, "tau": 0.9, "gap": 1e-3}, threading.Event()
    options["nature"] = fr.Nature(signal=[[0.9, 0.1], [0.5, 0.5]])
    pool, limit = bilinear._scip_threads(os.getpid()), 5
    holding = [pool.submit(release.wait, limit + 0.5 if busy > 1 else 60) for _ in range(busy)]
    try:
        (point,) = fr.solve(small, time_limit=limit, **options).points
        assert "scip" in point.responses and not point.timed_out
        assert busy > 1 or not holding[0].done()
    finally:
        release.set()


def test_ctrl_c_is_heard_in_a_stage_where_scip_refuses_it(monkeypatch, ctrl_c):
    class Deaf(bilinear.Model):
        refused = threading.Event()

        def optimizeNogil(self):
            signal.raise_signal(signal.SIGINT)
            self.refused.wait(60)
            super().optimizeNogil()

        def interruptSolve(self):
            self.refused.set()
            raise Exception("SCIP: method cannot be called at this time in solution process!")

    monkeypatch.setattr(bilinear, "Model", Deaf)
    Q = fr.Distribution.from_conditionals([[0.8, 0.2], [0.2, 0.8]])
    with pytest.warns(fr.Notice, match="Ctrl-C"):
        assert fr.verify(fr.solve(Q, gap=1e-6, **SCIP_GAME)) and Deaf.refused.is_set()


def test_default_levels_that_were_cut_short_draw_a_notice(small):
    with pytest.warns(fr.Notice, match="levels may end before it"):
        fr.solve(small, actions=3, subject_to="equalized-payoffs", time_limit=0)


def test_a_level_at_the_lps_tolerance_is_solved():
    Q = fr.Distribution.from_conditionals([[0.9, 0.1], [0.1, 0.9]])
    both = fr.compare(Q, tau=[0, 1e-9, 0.1, 0.5, 1])
    assert both["aware"].upper[1] == pytest.approx(1) and fr.verify(both)
