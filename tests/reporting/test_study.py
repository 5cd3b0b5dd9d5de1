import pytest

from frontier.reporting import study as module
from frontier.reporting.study import study


def test_each_point_is_confirmed_by_two_runs(small):
    report = study(small, "", actions=11, tau=[0, 1], rounds=200_000)
    assert [
        (one.simulation.nature, one.simulation.target["tau"], one.aim, one.verdict)
        for one in report.confirmations
    ] == [
        (nature, tau, *outcome)
        for nature in ("aware", "unaware")
        for tau in (0.25, 0.5, 0.75)
        for outcome in (("frontier", "reached"), ("inside", "held off"))
    ]
    assert len(report.lp_checks) == 9 and report.agrees


def test_a_run_that_falls_short_is_no_error(small):
    report = study(small, "", nature="unaware", actions=101, tau=0.5, rounds=100)
    assert report.confirmations[0].verdict == "not reached in 100 rounds"
    assert report.agrees


@pytest.mark.parametrize("error", [-1e-4, 1e-4])
def test_a_second_lp_that_differs_is_a_disagreement(small, monkeypatch, error):
    true_value = module.paper_lp.value
    monkeypatch.setattr(module.paper_lp, "value", lambda problem: true_value(problem) + error)
    assert not study(small, "", nature="observed", actions=3, tau=0.5).agrees
