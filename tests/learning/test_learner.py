import json
import signal
import subprocess
import sys
import uuid
from datetime import datetime
from pathlib import Path

import joblib
import numpy as np
import pytest

import frontier as fr


def drive(learner, seed, rounds=300, contexts=(0, 1, 2), groups=(0, 1)):
    rng, actions = np.random.default_rng(seed), []
    for _ in range(rounds):
        x, s = rng.integers(len(contexts)), rng.integers(len(groups))
        actions.append(learner.predict(contexts[x], suggestion=rng.random()))
        learner.update(outcome=int(s == 0), group=groups[s])
    return actions


def saved(learner, path):
    learner.save(path)
    return path.read_bytes()


def test_the_suggestion_is_followed_while_it_is_safe(small):
    learner = fr.Learner(small, actions=11, tau=0.5)
    assert learner.violations == {"group-calibration": None, "demographic-parity": None}
    assert learner.predict(0, suggestion=0.31) == 0.3
    learner.update(outcome=1, group=0)
    assert learner.violations == {
        "group-calibration": pytest.approx(0.7),
        "demographic-parity": None,
    }


def test_late_outcomes_pair_by_key_and_fractions_count_as_mixtures(small):
    learner = fr.Learner(small, actions=11, tau=0.5)
    for key, suggestion in [("first", 0.2), (("second", 2), 0.9)]:
        learner.predict(1, suggestion=suggestion, key=key)
    assert learner.pending == 2
    learner.update(0.75, 1, key=("second", 2))
    learner.update(0, 0, key="first")
    expected = 0.15 + 0.2
    assert learner.violations["group-calibration"] == pytest.approx(expected)


def test_with_no_q_it_learns_the_contexts_and_the_target(small):
    """The people are drawn with the learner's own seed, which must not show them its draws."""
    rng, learner = (
        np.random.default_rng(0),
        fr.Learner(groups=["a", "b"], nature="unaware", actions=11, tau=0.5),
    )
    assert learner.target is None
    for cell in rng.choice(6, 40_000, p=small.masses.ravel()):
        learner.predict(f"context {cell // 2}")
        learner.update(cell // 2 == 2, "ab"[cell % 2])
    for name, level in learner.target.items():
        assert level == pytest.approx(0.2, abs=0.01)  # the true target is (0.2, 0.2)
        assert learner.violations[name] < level + 0.02


@pytest.mark.parametrize(
    "call",
    [
        lambda learner: learner.predict("new"),
        lambda learner: learner.predict([0]),
        lambda learner: learner.predict(0, suggestion=1.2),
        lambda learner: learner.predict(0, suggestion=float("nan")),
        lambda learner: learner.predict(0, key="k"),
        lambda learner: learner.predict(0, key=object()),
        lambda learner: learner.update(1, "nobody", key="k"),
        lambda learner: learner.update(2, 0, key="k"),
        lambda learner: learner.update("1", 0, key="k"),
        lambda learner: learner.update(0.5, 0, key="k"),  # loss is not affine
        lambda learner: learner.update(1, 0, key="other"),
        lambda learner: learner.update(1, 0),
    ],
)
def test_a_refused_call_changes_nothing(small, tmp_path, call):
    learner = fr.Learner(small, actions=5, tau=0.5, minimize="loss")
    drive(learner, 0, rounds=20)
    learner.predict(1, key="k")
    before = saved(learner, tmp_path / "before.json")
    with pytest.raises(fr.InputError):
        call(learner)
    assert saved(learner, tmp_path / "after.json") == before


BY_CONTEXT = fr.Criterion("weighted", lambda a, y, x, s: (a - y) * len(str(x)), "l1", by_group=True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"knows": "target", "nature": "unaware"},
        {"knows": "nothing"},
        {"nature": "observed", "radius": 0.1},
        {"minimize": BY_CONTEXT, "epsilon": 0.2},
        {"Q": None, "groups": [0, 1]},
        {"half_life": 1},
        {"half_life": 50, "knows": "nothing", "nature": fr.Nature(awareness=0.3)},
        {"nature": fr.Nature(signal=[[0.9, 0.1], [0.3, 0.7]])},
        {"knows": "nothing", "nature": "observed", "tau": None, "delta": 0.1},
    ],
)
def test_a_loaded_learner_continues_exactly(small, tmp_path, options):
    learner = fr.Learner(**{"Q": small, "actions": 3, "tau": 0.5, "new_contexts": "add"} | options)
    contexts = (0, 2, "01", ("a", None), *range(10, 20))
    drive(learner, 0, contexts=contexts)
    learner.predict(0, key=7)
    learner.predict(2)
    learner.save(tmp_path / "learner.json")
    loaded = fr.Learner.load(tmp_path / "learner.json", criteria=[BY_CONTEXT])
    for one in (learner, loaded):
        one.update(1, 1, key=7)
    contexts += ("later",)
    assert drive(loaded, 1, contexts=contexts) == drive(learner, 1, contexts=contexts)
    assert saved(loaded, tmp_path / "a.json") == saved(learner, tmp_path / "b.json")


def test_a_process_killed_during_save_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "learner.json"
    before = saved(fr.Learner(groups=[0, 1], tau=0.5), path)
    script = """
import resource, signal, sys, frontier as fr
learner = fr.Learner(groups=["other", "learner"], tau=0.1)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))  # the system kills it part of the way through
learner.save(sys.argv[1])
"""
    done = subprocess.run([sys.executable, "-B", "-c", script, path], check=False)
    assert done.returncode == -signal.SIGXFSZ
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "truncated"),
        (lambda text: json.dumps(json.loads(text) | {"format": 99}), "newer release"),
        (lambda text: json.dumps(json.loads(text) | {"unkeyed": [[99, 0]]}), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"state": {}}), "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, damage, message):
    path = tmp_path / "learner.json"
    path.write_text(damage(saved(fr.Learner(groups=[0, 1], tau=0.5), path).decode()))
    with pytest.raises(fr.InputError, match=message):
        fr.Learner.load(path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored["state"]["sums"].__setitem__(3, None),
        lambda stored: stored["state"]["clock"].__setitem__(0, 30),
        lambda stored: stored.update(limits=[]),
        lambda stored: stored.update(limits=[[[5, -3], [0, 1]]]),
        lambda stored: stored.update(contexts=[0, 0, 1]),
        lambda stored: stored.update(targets=None, tau=None),
    ],
)
def test_a_file_with_impossible_numbers_is_refused(small, tmp_path, damage):
    path = tmp_path / "learner.json"
    fr.Learner(small, actions=5, tau=0.5).save(path)
    stored = json.loads(path.read_text())
    damage(stored)
    path.write_text(json.dumps(stored))
    with pytest.raises(fr.InputError, match="damaged"):
        fr.Learner.load(path)


@pytest.mark.parametrize(
    "key", [uuid.UUID(int=7), datetime(2026, 1, 2, 3), np.float32(0.1), ("case", uuid.UUID(int=7))]
)
def test_usual_keys_survive_a_save(small, tmp_path, key):
    learner = fr.Learner(small, actions=5, tau=0.5)
    learner.predict(0, key=key)
    learner.save(tmp_path / "learner.json")
    loaded = fr.Learner.load(tmp_path / "learner.json")
    loaded.update(1, 0, key=key)
    assert (loaded.rounds, loaded.pending) == (1, 0)


def test_new_contexts_with_their_own_payoffs_are_measured_right(small):
    scaled = fr.Criterion("scaled", lambda a, y, x, s: (a - y) / (1 + x), "l1")
    options = {"minimize": scaled, "subject_to": None, "actions": 3, "new_contexts": "add"}
    learner, total = fr.Learner(small, epsilon=1, **options), 0
    for x in [*range(20), 5, 19]:
        total += (learner.predict(x) - 1) / (1 + x)
        learner.update(1, 0)
    assert learner.violations["scaled"] == pytest.approx(abs(total) / 22)


def test_a_repeated_criterion_shows_its_tighter_level(small):
    learner = fr.Learner(small, actions=5, delta=0.2, also={"demographic-parity": 0.5})
    assert learner.target["demographic-parity"] == 0.2


def test_a_learner_that_met_large_payoffs_opens_again(small, tmp_path):
    stake = fr.Criterion("stake", lambda a, y, x, s: (a - y) * (1 + x), "l1")
    options = {"minimize": stake, "subject_to": None, "actions": 3, "new_contexts": "add"}
    learner = fr.Learner(small, epsilon=1, **options)
    learner.predict(10**6)
    learner.update(1, 0)
    learner.save(tmp_path / "learner.json")
    loaded = fr.Learner.load(tmp_path / "learner.json", criteria=[stake])
    assert loaded.violations == learner.violations


FIXTURES = Path(__file__).parents[1] / "fixtures"
EARLIER = [FIXTURES / "format-1/learner.json", *sorted(FIXTURES.glob("release-1.1/learner-*"))]


@pytest.mark.parametrize("path", [p for p in EARLIER if "-own" not in p.name], ids=lambda p: p.name)
def test_an_earlier_releases_learner_carries_on_with_its_grid_and_history(path, tmp_path):
    stored, learner = json.loads(path.read_text()), fr.Learner.load(path)
    state, atoms = stored["state"], stored.get("atoms")
    assert learner.rounds == state["clock"][0]
    assert learner.pending == len(stored["keyed"]) + len(stored["unkeyed"])
    assert list(learner.target.values()) == state["levels"]
    if not atoms:  # the last two sums are those of each group's forecasts
        gap = np.ptp(np.divide(state["sums"][-2:], state["arrivals"]))
        assert learner.violations["demographic-parity"] == pytest.approx(gap)
    contexts = [tuple(x) if isinstance(x, list) else x for x in stored["contexts"]]
    people = {"contexts": contexts, "groups": atoms["labels"] if atoms else learner.groups}
    learner.save(tmp_path / "again.json")
    forecasts = drive(learner, 0, rounds=100, **people)
    assert set(forecasts) <= set(stored["actions"])
    assert forecasts == drive(fr.Learner.load(tmp_path / "again.json"), 0, rounds=100, **people)


def test_a_learner_that_is_mapped_from_a_file_has_its_own_memory(tmp_path):
    Q = fr.Distribution.from_joint(np.random.default_rng(0).random((40_000, 2)))
    learner = fr.Learner(Q, actions=5, tau=0.5, knows="nothing")
    drive(learner, 0, rounds=20)
    joblib.dump(learner, tmp_path / "learner.pickle")
    mapped = joblib.load(tmp_path / "learner.pickle", mmap_mode="r")
    assert drive(mapped, 1, contexts=range(9)) == drive(learner, 1, contexts=range(9))
    assert mapped.target == learner.target


@pytest.mark.slow
def test_a_large_learner_runs_in_other_processes():
    Q = fr.Distribution.from_joint(np.random.default_rng(0).random((100_000, 2)))
    learner = fr.Learner(Q, actions=5, tau=0.5)
    drive(learner, 0, rounds=20)
    there = joblib.Parallel(2)(joblib.delayed(drive)(learner, 1) for _ in range(2))
    assert there == [drive(learner, 1)] * 2


@pytest.mark.parametrize(("columns", "group"), [("g", 1), ("g", 1.0), (["g", "h"], (1, "y"))])
def test_a_group_from_a_file_is_matched_as_a_context_is(tmp_path, columns, group):
    (tmp_path / "t.csv").write_text("g,h,x\n" + "0,X,0\n1,Y,0\n1,Y,1\n1,Y,1\n" * 50)
    Q = fr.Distribution.from_file(tmp_path / "t.csv", group=columns, features="x")
    learner = fr.Learner(Q, actions=3, tau=0.5)
    learner.predict(1)
    learner.update(outcome=1, group=group)
    learner.predict(0, suggestion=0)
    learner.update(outcome=0, group=Q.groups[0])
    assert learner.violations["demographic-parity"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("options", "cells"),
    [
        ({"group": "sex"}, ["F", "M", "M."]),
        ({"group": "sex", "features": []}, ["F", "M", "m."]),
        ({"group": "age", "bins": {"age": [40]}}, [40, 41, "77"]),
        ({"group": ["sex", "age"], "bins": {"age": [40]}}, [("F", 9), ("M", 50), ("M.", 60)]),
        (
            {"group": ["sex", "age"], "bins": {"age": [40]}, "overlap": True},
            [("F", 9), ("M", 50), {"age": 60, "sex": "M."}],
        ),
    ],
)
def test_a_raw_group_is_renamed_and_binned_as_in_qs_table(write, tmp_path, options, cells):
    table = write("sex,age,x\n" + "F,30,0\nM,50,0\nM.,60,1\nF,30,1\n" * 20)
    Q = fr.Distribution.from_file(table, read_as={"M.": "M"}, **{"features": "x"} | options)
    fr.Learner(Q, actions=5, epsilon=9, delta=9).save(tmp_path / "learner.json")
    learner = fr.Learner.load(tmp_path / "learner.json")
    for group, forecast in zip(cells, [0, 0.5, 1], strict=True):
        learner.predict(Q.contexts[0], suggestion=forecast)
        learner.update(1, group)
    assert learner.violations["demographic-parity"] == pytest.approx(0.75)
    learner.predict(Q.contexts[0])
    with pytest.raises(fr.InputError, match="'nobody'"):
        learner.update(1, "nobody")


def test_a_loaded_learner_places_renamed_labels_and_dates_as_q_did(write, tmp_path):
    days = ["02/01/2020", "13/01/2020", "01/02/2020", "20/02/2020"]
    rows = [{"job": job, "day": day} for job in ("a", "b", "B.") for day in days]
    lines = (f"{g},{row['job']},{row['day']}\n" for row in rows for g in "uv")
    options = {"features": ["job", "day"], "bins": {"day": 2}, "read_as": {"B.": "b"}}
    Q = fr.Distribution.from_file(write("g,job,day\n" + "".join(lines)), group="g", **options)
    fr.Learner(Q, actions=5, epsilon=9, delta=9).save(tmp_path / "learner.json")
    learner = fr.Learner.load(tmp_path / "learner.json")
    for x, context in enumerate(Q.contexts):  # each context's mean outcome names it
        learner.predict(context)
        learner.update(x / 4, "u")
    placed = [Q.contexts[round(4 * learner.predict(row))] for row in rows]
    assert placed == [Q.context_of(row) for row in rows] and len(set(placed)) == 4


def test_suggestions_draw_one_notice_that_names_the_corrector(small):
    with pytest.warns(fr.Notice, match="frontier.Corrector") as notices:
        drive(fr.Learner(small, actions=3, tau=0.5), 0, rounds=5)
    assert len(notices) == 1


def test_a_replay_says_the_same_and_why_it_takes_no_weights():
    rows = {"sensitive_features": list("ab") * 50, "y_true": [0, 1] * 50, "actions": 3, "tau": 1}
    with pytest.warns(fr.Notice, match="frontier correct"):
        assert "corrector" in fr.replay([0] * 100, forecasts=[0.5] * 100, **rows).notices[-1]
    with pytest.raises(fr.InputError, match=r"plays each row once.*Drop sample_weight="):
        fr.replay([0] * 100, sample_weight=[2.5] * 100, **rows)
