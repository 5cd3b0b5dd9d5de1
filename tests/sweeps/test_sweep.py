import json
import os
import signal
import time
from dataclasses import replace
from pathlib import Path

import joblib
import pandas as pd
import pytest
from joblib.parallel import ThreadingBackend

import frontier as fr
from frontier.sweeps import questions

FIXTURE = Path(__file__).parents[1] / "fixtures/release-1.1/sweep.json"
NEAR = fr.Distribution.from_conditionals([[0.6, 0.4], [0.4, 0.6]])
ASKED = {"actions": [3, [0, 0.4, 1]], "tau": [0, 0.5]}


@pytest.fixture(scope="module")
def laws(small):
    return {"small": small, "near": NEAR}


@pytest.fixture(scope="module")
def swept(laws):
    return fr.sweep(laws, **ASKED, jobs=1)


@pytest.fixture
def solved(monkeypatch):
    """The games that reach the solver."""
    games, compare_games = [], questions.compare_games

    def counting(these, *rest):
        games.extend(these)
        return compare_games(these, *rest)

    monkeypatch.setattr(questions, "compare_games", counting)
    return games


def test_each_setting_is_what_solve_gives(laws, swept):
    frame = swept.to_frame()
    assert len(frame) == 2 * 2 * (3 + 2) and not swept.failures  # only one Q has outcomes
    for one in swept.settings:
        alone = fr.solve(laws[one.name], nature=one.nature, actions=one.actions, tau=[0, 0.5])
        assert one.frontier.to_records() == alone.to_records()
        assert one.frontier.distribution is laws[one.name]
    row = frame.query("distribution == 'near' and actions == 3 and nature == 'aware' and tau == 0")
    assert row.upper.item() == pytest.approx(1)
    assert "near, 3 actions, unaware" in swept.labelled


def test_a_second_constraint_has_its_levels_swept(small):
    game = {"nature": "observed", "actions": 5, "minimize": "loss", "delta": [0.02, 0.1]}
    levels = [0.05, 0.1, 1]
    frame = fr.sweep(small, also={"calibration": iter(levels)}, jobs=1, **game).to_frame()
    for level in levels:
        alone = fr.solve(small, also={"calibration": level}, **game)
        assert frame.query("also_calibration == @level").upper.tolist() == alone.upper.tolist()


def test_the_radius_is_for_the_observed_nature(small):
    result = fr.sweep(small, radius=0.05, actions=3, tau=(t for t in [0, 1]), jobs=1)
    assert [(f.radius, len(f.points)) for f in result.frontiers] == [(0, 2), (0, 2), (0.05, 2)]


def test_processes_give_the_same_numbers(laws, swept):
    pd.testing.assert_frame_equal(
        fr.sweep(laws, **ASKED, jobs=2).to_frame(), swept.to_frame(), check_exact=True
    )


def test_a_broken_batch_costs_only_the_setting_that_broke_it(monkeypatch):
    answer = questions.Question.answer

    def fatal(question):
        if question.setting.actions == 4:
            raise BrokenPipeError("the worker is gone")
        return answer(question)

    monkeypatch.setattr(questions.Question, "answer", fatal)
    with joblib.parallel_config(backend="threading"):
        result = fr.sweep(NEAR, actions=[2, 3, 4, 5], nature="aware", tau=0, jobs=2)
    errors = [one.error for one in result.settings]
    assert errors == [None, None, "BrokenPipeError: the worker is gone", None]


@pytest.mark.slow
def test_a_process_that_dies_costs_only_its_setting():
    def reward(a, y, x, s):
        return os._exit(1) if a == 0.25 else -abs(a - y)

    game = {"minimize": "loss", "reward": reward, "nature": "aware", "tau": 0}
    result = fr.sweep(NEAR, actions=[5, 2], jobs=2, **game)
    assert [one.actions for one in result.failures] == [5] and fr.verify(result)
    assert "TerminatedWorkerError" in result.failures[0].error
    assert len(fr.sweep(NEAR, actions=5, **game).failures) == 1  # also when it is the only one


def test_jobs_caps_a_back_end_that_would_use_every_core(monkeypatch):
    class Greedy(ThreadingBackend):
        def effective_n_jobs(self, n_jobs):  # as Dask's does
            return 4

    answer, running, most = questions.Question.answer, set(), []

    def counted(question):
        running.add(question)
        time.sleep(0.02)
        most.append(len(running))
        running.remove(question)
        return answer(question)

    monkeypatch.setattr(questions.Question, "answer", counted)
    with joblib.parallel_config(backend=Greedy()):
        fr.sweep(NEAR, actions=range(2, 8), nature="aware", tau=0, jobs=2)
    assert len(most) == 6 and max(most) <= 2


def test_dask_gives_the_same_numbers(laws, swept):
    distributed = pytest.importorskip("distributed")
    local = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1"}
    local |= {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        result = fr.sweep(laws, **ASKED)
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 10
    pd.testing.assert_frame_equal(result.to_frame(), swept.to_frame(), check_exact=True)


def test_a_back_end_with_no_generators_gives_the_same_numbers(laws, swept):
    with joblib.parallel_config(backend="multiprocessing"):
        assert fr.sweep(laws, **ASKED, jobs=2).to_records() == swept.to_records()


def test_a_setting_that_fails_is_reported_and_the_rest_are_solved(laws, tmp_path):
    with pytest.warns(fr.Notice, match="near, 3 actions failed: The observed Nature needs outc"):
        result = fr.sweep(laws, nature="observed", actions=[3, 10**6], tau=[0, 1], jobs=1)
    frame = result.to_frame()
    assert frame.status.tolist() == ["exact"] * 2 + ["failed"] * 3
    assert frame.upper.isna().tolist() == frame.error.notna().tolist()
    result.save(tmp_path / "sweep.json")
    for form in ("text", "latex", "csv"):
        assert "needs outcomes" in fr.to_table(fr.load(tmp_path / "sweep.json"), form)
    assert "3 of the 4 settings" in repr(fr.verify(result))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"Q": {}}, "at least one"),
        ({"Q": ["compas"]}, "Give a Distribution"),
        ({"actions": [0, 0.5, 1]}, "each item of actions= is one grid"),
        ({"actions": []}, "number of settings"),
        ({"nature": ["aware", "unawre"]}, "Did you mean 'unaware'"),
        ({"minimize": "los"}, "Did you mean 'loss'"),
        ({"tau": [0, 2]}, "between 0 and 1"),
        ({"also": {"loss": [0.1, -1]}}, "A level of loss"),
        ({"also": {"loss": range(200), "regret": range(200)}}, "number of settings"),
        ({"radius": 0.1, "nature": "aware"}, "observed Nature alone"),
        ({"gap": -1}, "The gap"),
        ({"jobs": 0}, "number of jobs"),
        ({"checkpoint": __file__}, "Cannot make the folder"),
    ],
)
def test_options_that_no_setting_could_use_are_refused_at_once(options, words, solved):
    with pytest.raises(fr.InputError, match=words):
        fr.sweep(**{"Q": NEAR, "jobs": 1} | options)
    assert not solved


@pytest.mark.parametrize("time_limit", [None, 50])  # with one, the solver itself takes the Ctrl-C
def test_an_interrupted_sweep_resumes(time_limit, solved, monkeypatch, tmp_path):
    asked = {"actions": [2, 3, 4, 5], "nature": "aware", "tau": 0.5, "time_limit": time_limit}
    solve = questions.compare_games

    def interrupted(games, held_fixed, levels, goal, deadline, confidence):
        if games[0].actions == 4:
            with deadline.ended_by_ctrl_c():
                signal.raise_signal(signal.SIGINT)
        return solve(games, held_fixed, levels, goal, deadline, confidence)

    with monkeypatch.context() as patch, pytest.warns(fr.Notice, match="again to resume"):
        patch.setattr(questions, "compare_games", interrupted)
        partial = fr.sweep(NEAR, **asked, jobs=1, checkpoint=tmp_path)
    assert partial.settings[1].frontier and "Ctrl-C" in partial.settings[3].error
    solved.clear()
    resumed = fr.sweep(NEAR, **asked, jobs=1, checkpoint=tmp_path)
    assert [game.actions for game in solved] == [4, 5]
    assert resumed.to_records() == fr.sweep(NEAR, **asked, jobs=1).to_records()


def scaled(factor):
    return lambda a, y, x, s: -factor * abs(a - y)


def test_no_answer_is_taken_for_another_question(small, solved, tmp_path):
    asked = {"Q": {"Q": small}, "actions": 3, "nature": "observed", "tau": 0.5, "minimize": "loss"}
    rates = fr.Distribution.from_joint(small.masses, outcome_rates=small.outcome_rates / 2)
    changes = [
        {},
        *({"Q": {"Q": Q}} for Q in (rates, replace(small, fractional_outcomes=False, name="b"))),
        *({"actions": [grid]} for grid in (4, [0, 0.4, 1])),
        *({"tau": tau, "delta": delta} for tau, delta in ((0.6, None), (None, 0.5))),
        *({"also": {"calibration": level}} for level in (0.5, 0.6)),
        *({"reward": scaled(factor)} for factor in (1, 2)),
        *({"minimize": fr.Criterion("mine", scaled(k), "shortfall")} for k in (1, 2)),
        *({key: 0.05} for key in ("radius", "gap")),
        {"nature": "aware"},
        {"minimize": "regret"},
        {"time_limit": 50},
    ]
    for _ in range(2):
        for change in changes:
            assert not fr.sweep(**asked | change, jobs=1, checkpoint=tmp_path).failures
        assert len(solved) == len(changes)


def test_a_damaged_or_misnamed_checkpoint_is_solved_again(tmp_path):
    asked = {"actions": [2, 3, 5], "nature": "unaware", "tau": 1, "jobs": 1, "checkpoint": tmp_path}
    first = fr.sweep(NEAR, **asked)
    one, other, cut = tmp_path.iterdir()
    one.write_bytes(other.read_bytes())
    cut.write_bytes(cut.read_bytes()[:200])
    with pytest.warns(fr.Notice, match="solved again") as notices:
        assert fr.sweep(NEAR, **asked).to_records() == first.to_records()
    assert len(notices) == 2


def test_a_saved_sweep_opens_whole_and_verifies(swept, tmp_path):
    swept.save(tmp_path / "sweep.json")
    assert fr.load(tmp_path / "sweep.json").to_records() == swept.to_records()
    found = fr.verify(tmp_path / "sweep.json")
    assert found and found.lower_checked == found.upper_checked == 20


def test_the_stored_sweep_opens():
    stored = fr.load(FIXTURE)
    assert (len(stored.frontiers), len(stored.failures)) == (2, 2) and fr.verify(FIXTURE)


@pytest.mark.parametrize(
    "edit",
    [
        lambda one: one["frontier"]["frontiers"][0]["points"][1].update(lower=2, upper=2),
        lambda one: one["frontier"]["frontiers"][0]["points"][1].update(upper=0.001),
        lambda one: one.update(nature="aware"),
        lambda one: one.update(actions=3),
        lambda one: one.update(also={"loss": 0.1}),
    ],
)
def test_verify_finds_an_edit_to_the_last_setting(edit, swept, tmp_path):
    swept.save(path := tmp_path / "sweep.json")
    document = json.loads(path.read_text())
    edit(document["settings"][-1])
    path.write_text(json.dumps(document))
    problems = fr.verify(path).problems
    assert problems and all(problem.startswith("Setting 10 (near)") for problem in problems)
