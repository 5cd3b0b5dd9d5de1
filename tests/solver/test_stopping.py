"""Gaps, time limits and Ctrl-C: less effort gives wider bounds, and says so."""

import signal

import pytest

import frontier as fr
from frontier.result import document_of
from frontier.solver.bounds import scip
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


OPEN_GAME = {"actions": 5, "tau": 0.5, "time_limit": 600}


def test_ctrl_c_during_the_search_returns_what_is_proved(monkeypatch, ctrl_c):
    monkeypatch.setattr(Search, "climb", pressing_ctrl_c(Search.climb))
    with pytest.warns(fr.Notice, match="Ctrl-C"):
        curve = fr.solve(fr.example("compas-all"), **OPEN_GAME)
    assert curve.points[0].timed_out and curve.lower[0] > 2 and fr.verify(curve)


def test_a_second_ctrl_c_raises(monkeypatch, ctrl_c):
    monkeypatch.setattr(Search, "climb", pressing_ctrl_c(Search.climb, times=2))
    with pytest.raises(KeyboardInterrupt):
        fr.solve(fr.example("compas-all"), **OPEN_GAME)


def test_every_nature_has_its_fast_bounds_before_scip_starts(monkeypatch, ctrl_c):
    monkeypatch.setattr(scip, "_attempt", pressing_ctrl_c(scip._attempt))
    both = fr.compare(fr.example("compas-all"), nature="aware,unaware", **OPEN_GAME)
    assert both["unaware"].points[0].timed_out and both["unaware"].lower[0] > 0.3


def test_default_levels_that_were_cut_short_draw_a_notice(small):
    with pytest.warns(fr.Notice, match="levels may end before it"):
        fr.solve(small, actions=3, subject_to="equalized-payoffs", time_limit=0)


def test_a_level_at_the_lps_tolerance_is_solved():
    Q = fr.Distribution.from_conditionals([[0.9, 0.1], [0.1, 0.9]])
    both = fr.compare(Q, tau=[0, 1e-9, 0.1, 0.5, 1])
    assert both["aware"].upper[1] == pytest.approx(1) and fr.verify(both)
