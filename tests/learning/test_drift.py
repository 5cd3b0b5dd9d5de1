"""Forgetting, and a schedule of Qs."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app

GAME = {"nature": "unaware", "actions": 21, "tau": 0.5}
WIDE = fr.Distribution.from_conditionals([[0.9, 0.1], [0.1, 0.9]])
NARROW = fr.Distribution.from_conditionals([[0.4, 0.6], [0.6, 0.4]], shares=[0.3, 0.7])


@pytest.mark.parametrize("half_life", [1, 7.5, 400])
def test_recent_figures_are_the_weighted_ones_and_overall_ones_are_not(half_life, tmp_path):
    rng, rounds = np.random.default_rng(0), 3000
    x, s = rng.integers(3, size=rounds), np.arange(rounds) % 2
    y = 1.0 * (rng.random(rounds) < x / 2)
    fr.replay(x, sensitive_features=s, y_true=y, half_life=half_life, **GAME).save(
        tmp_path / "r.json"
    )
    replayed = fr.load(tmp_path / "r.json")
    a, late = replayed.forecasts, 0.5 ** (np.arange(rounds)[::-1] / half_life)
    for prefix, weights in (("", np.ones(rounds)), ("recent_", late)):
        given = [weights * (s == g) / weights[s == g].sum() for g in (0, 1)]
        errors = [np.bincount((20 * a).round().astype(int), w * (a - y)) for w in given]
        expected = [
            np.abs(errors).sum(),
            np.ptp(given @ a),
            np.average((a - y) ** 2, weights=weights),
        ]
        found = [getattr(replayed, prefix + name) for name in ("epsilon", "delta", "loss")]
        assert found == pytest.approx(expected)
    assert "recent" in repr(replayed) and "recent_delta" in replayed.to_frame()


@pytest.mark.parametrize("knows", ["all", "target"])
def test_for_one_q_it_settles_under_the_bound_for_weighted_means(small, knows):
    runs = fr.simulate(small, half_life=500, knows=knows, rounds=10_000, runs=10, **GAME)
    weights = 0.5 ** (np.arange(10_000) / 500)
    factor = (2 + 4 * np.sqrt(5) * (knows == "target")) * np.sqrt(2) / 0.4
    assert runs.bound[-1] == pytest.approx(factor * np.linalg.norm(weights) / weights.sum())
    typical = np.sqrt(np.mean(runs.distance**2, axis=0))
    assert (typical <= runs.bound).all() and 0 < typical[-1] < 1 / np.sqrt(500)
    assert runs.slope is None


@pytest.mark.parametrize("knows", ["all", "target", "nothing"])
def test_a_learner_that_forgets_follows_the_target_in_force(knows):
    options = {"drift": {30_000: NARROW}, "rounds": 60_000, "knows": knows, **GAME}
    runs = fr.simulate(WIDE, half_life=2000, **options)
    assert [(one.start, one.target["delta"]) for one in runs.drift] == [
        (1, pytest.approx(0.4)),
        (30_000, pytest.approx(0.1)),
    ]
    before, after = runs.distance[0, runs.rounds.searchsorted([29_999, 30_000])]
    assert before < 0.03 and after > 0.15 and runs.distance[0, -1] < 0.03
    assert runs.recent_delta[0] < 0.13 and runs.bound is None
    assert fr.simulate(WIDE, **options).distance[0, -1] > 2 * runs.distance[0, -1]


@pytest.mark.parametrize("adversary", ["greedy", "lookahead", "switching", "random"])
def test_every_adversary_plays_on_under_drift(adversary):
    options = {"drift": {10_000: NARROW}, "rounds": 30_000, "adversary": adversary, **GAME}
    assert fr.simulate(WIDE, half_life=2000, **options).distance[0, -1] < 0.04


def test_contexts_and_groups_are_matched_by_label_from_the_round_named(tmp_path):
    first = fr.Distribution.from_joint(np.eye(2), contexts=["x", "y"], groups=["a", "b"])
    later = fr.Distribution.from_joint(np.eye(2), contexts=["x", "z"], groups=["b", "a"])
    seen = []

    def watching(round, context, group, chances):
        seen.append((round >= 40, context, group))
        return 0.5

    options = {"adversary": watching, "actions": 3, "tau": 1, "rounds": 80, "half_life": 9}
    runs = fr.simulate(first, drift={40: later}, **options)
    assert set(seen) == {(False, "x", "a"), (False, "y", "b"), (True, "x", "b"), (True, "z", "a")}
    runs.save(tmp_path / "runs.json")
    loaded = fr.load(tmp_path / "runs.json")
    assert repr(loaded) == repr(runs) and "The Qs in force" in repr(runs)
    assert np.array_equal(loaded.recent_violations, runs.recent_violations)
    assert loaded.origin["options"]["half_life"] == 9


def test_a_group_that_has_left_drops_out_of_the_recent_gap():
    learner = fr.Learner(groups=["a", "b", "c"], actions=3, epsilon=9, delta=9, half_life=5)
    for group, forecast in [("c", 1)] + [("a", 0), ("b", 0.5)] * 3000:
        learner.predict("x", suggestion=forecast)
        learner.update(0, group)
    assert learner.violations["demographic-parity"] == pytest.approx(1)
    assert learner.recent_violations["demographic-parity"] == pytest.approx(0.5)


def test_the_command_reads_a_later_table_in_the_first_ones_bins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ages, groups = np.arange(400), np.repeat(["a", "b"], 200)
    pd.DataFrame({"age": ages, "g": groups}).to_csv("then.csv", index=False)
    pd.DataFrame({"age": ages + 150, "g": groups}).to_csv("now.csv", index=False)
    call = "simulate then.csv --group g --features age --bins 2 --actions 3 --tau 1 --rounds 99"
    call += " --awareness 0.5 --half-life 20 --drift 50=now.csv --out"
    assert CliRunner().invoke(app, f"{call} runs.json").exit_code == 0
    runs = fr.load("runs.json")
    assert [one.target["delta"] for one in runs.drift] == pytest.approx([1, 0.25])
    assert (runs.nature, runs.half_life) == ("awareness 0.5", 20)
    assert CliRunner().invoke(app, f"{call} now.csv").exit_code == 2
    assert len(pd.read_csv("now.csv")) == 400


@pytest.mark.parametrize(
    ("column", "recoded"), [("age", lambda ages: ages * 365), ("job", lambda jobs: jobs + " work")]
)
def test_a_recoded_feature_does_not_pass_for_drift(tmp_path, monkeypatch, column, recoded):
    monkeypatch.chdir(tmp_path)
    then = pd.DataFrame({"age": np.arange(300) % 60 + 18, "job": ["day", "day", "night"] * 100})
    then["g"] = ["a", "b"] * 150
    then.to_csv("then.csv", index=False)
    then.assign(**{column: recoded(then[column])}).to_csv("now.csv", index=False)
    call = "simulate then.csv --group g --features age,job --bins 3 --tau 1 --rounds 9"
    done = CliRunner().invoke(app, f"{call} --drift 5=now.csv")
    assert done.exit_code == 2 and f"'{column}'" in done.output and "--read-as" in done.output


def test_a_replay_has_no_recent_gap_once_one_group_is_left(tmp_path):
    s = np.repeat([0, 1], 200)
    rows = {"sensitive_features": s, "y_true": s, "forecasts": s, "epsilon": 9, "delta": 9}
    fr.replay(0 * s, half_life=5, actions=3, **rows).save(tmp_path / "r.json")
    replayed = fr.load(tmp_path / "r.json")
    assert replayed.delta == 1 and replayed.recent_delta is None and "blank" in repr(replayed)
