import dataclasses

import joblib
import numpy as np
import pytest

import frontier as fr
from frontier.display.result import document_of
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.learning.draws import Drawer, Draws
from frontier.learning.player import Knowledge, Player
from frontier.learning.rounds import NO_SUGGESTION, decide, draw, record
from frontier.learning.runs import play
from frontier.learning.targets import target_of
from tests import oracle

QUICK = {"actions": 11, "tau": 0.5, "rounds": 3000}


def player_in(Q, knows="all", epsilon=None, **options):
    game = Game(Q, Rules.checked(**options))
    target = target_of(game, 0.5, None, epsilon)
    return Player.in_game(game, Knowledge.about(game, knows, target, None)), target


def test_results_do_not_depend_on_the_jobs(small):
    one, two = (
        fr.simulate(small, runs=4, jobs=jobs, adversary="random", **QUICK) for jobs in (1, 2)
    )
    assert np.array_equal(one.violations, two.violations)
    assert len(set(one.epsilon)) == 4


def test_draws_follow_q_and_natures_strategy():
    masses, rates = (
        np.array([[0, 0.5], [0, 0], [0.3, 1e-13], [0.2, 0]]),
        np.array([[0.1], [1], [0.7], [1]]),
    )
    draws = Drawer(masses, np.random.default_rng(0)).next(10**5, np.stack([1 - rates, rates], -1))
    counts = np.zeros((4, 2, 2))
    np.add.at(counts, (draws.contexts, draws.groups, draws.outcomes), 1e-5)
    assert counts == pytest.approx(np.stack([masses * (1 - rates), masses * rates], -1), abs=0.005)
    assert not counts[masses == 0].any()


def test_the_same_call_runs_on_dask(small):
    from distributed import Client

    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "n_workers": 1,
        "threads_per_worker": 2,
    }
    with Client(**local), joblib.parallel_config(backend="dask"):
        on_dask = fr.simulate(small, runs=3, **QUICK)
    assert np.array_equal(on_dask.violations, fr.simulate(small, runs=3, **QUICK).violations)


@pytest.mark.parametrize("knows", ["all", "target", "nothing"])
def test_the_compiled_loop_and_the_learner_take_the_same_actions(small, knows):
    rng, rounds = np.random.default_rng(1), 2000
    contexts, groups = np.divmod(rng.choice(6, rounds, p=small.masses.ravel()), 2)
    outcomes = (contexts == 2).astype(int)
    draws = Draws(
        contexts, groups, outcomes, np.random.default_rng(7).random(rounds), rng.random(rounds)
    )
    options = {"nature": "unaware", "actions": 11, "knows": knows}
    player, _ = player_in(small, **options)
    learner = fr.Learner(small, tau=0.5, seed=7, **options)
    for t in range(rounds):
        phase_end = player.phase_end
        play(player.memory, player.aim, Draws(*(d[t : t + 1] for d in draws)), True, NO_SUGGESTION)
        action = draw(player.aim.stage.player, draws.for_actions[t])
        if player.rounds == phase_end:
            player.begin_phase()
        assert learner.predict(contexts[t]) == action / 10
        learner.update(outcome=outcomes[t], group=groups[t])
    assert np.array_equal(learner._player.memory.sums, player.memory.sums)

    table = {"sensitive_features": groups, "y_true": outcomes}
    replayed = fr.replay(contexts, **table, tau=0.5, seed=7, **options)
    learner = fr.Learner(fr.Distribution.from_data(contexts, **table), tau=0.5, seed=7, **options)
    for x, s, y, forecast in zip(contexts, groups, outcomes, replayed.forecasts, strict=True):
        assert learner.predict(x) == forecast
        learner.update(y, s)


@pytest.mark.parametrize("nature", ["aware", "unaware"])
@pytest.mark.parametrize("objective", ["group-calibration", "group-regret"])
def test_a_plain_learner_on_highs_finds_the_same_stage_values(three_groups, nature, objective):
    Q, rng, forecasts = three_groups, np.random.default_rng(0), np.linspace(0, 1, 7)
    names = objective, "demographic-parity"
    player, target = player_in(Q, epsilon=0.01, nature=nature, actions=7, minimize=objective)
    tables = [oracle.payoff(name, forecasts, Q.shares) for name in names]
    sums, steered = [np.zeros(table.shape[-1]) for table in tables], 0
    for t in range(150):
        x, s = divmod(rng.choice(9, p=Q.masses.ravel()), 3)
        costs = 0
        for name, table, total, level in zip(
            names, tables, sums, [0.01, target.delta], strict=True
        ):
            mean = total / max(t, 1)
            costs = costs + table @ (mean - oracle.projection(name, mean, level))
        games = costs * (Q.masses[x] / Q.masses[x].sum())[:, None, None]
        games = games if nature == "aware" else games.sum(axis=0, keepdims=True)

        steered += decide(player.memory, player.aim, x, NO_SUGGESTION, True)
        p = player.aim.stage.player
        assert (games @ p).max(axis=1).sum() == pytest.approx(oracle.stage_value(games), abs=1e-9)
        a, y = draw(p, rng.random()), int(s == 0 if nature == "aware" else rng.random() < x / 2)
        record(player.memory, x, s, a, float(y))
        sums = [total + table[s, y, a] for total, table in zip(sums, tables, strict=True)]
    assert steered > 50


@pytest.mark.parametrize("knows", ["target", "nothing"])
def test_a_learner_holds_nothing_that_it_is_not_meant_to_know(small, knows):
    """Two laws that differ only in what is hidden give Players that are equal in every array."""
    masses = small.masses[::-1] if knows == "target" else [[1, 5], [2, 2], [9, 1]]
    players = [
        player_in(Q, knows, actions=5)[0] for Q in (small, fr.Distribution.from_joint(masses))
    ]

    def numbers(value):
        if isinstance(value, tuple | list):
            return [number for part in value for number in numbers(part)]
        return np.ravel(0 if value is None else value).tolist()

    one, other = (numbers([p.memory, p.aim, dataclasses.astuple(p.knowledge)]) for p in players)
    assert one == pytest.approx(other, abs=1e-12)


@pytest.mark.parametrize("nature", ["aware", "unaware"])
def test_an_own_adversary_sees_the_strategy_and_the_group_only_if_aware(small, nature):
    seen = []

    def contrary(round, context, group, chances):
        seen.append((round, group))
        assert chances.sum() == pytest.approx(1)
        return float(chances @ np.linspace(0, 1, 11) < 0.5)

    runs = fr.simulate(small, nature=nature, adversary=contrary, **QUICK)
    assert [round for round, _ in seen] == list(range(1, 3001))
    assert {group for _, group in seen} == ({0, 1} if nature == "aware" else {None})
    assert runs.distance[0, -1] <= runs.bound[-1]


def test_own_target_estimates_are_followed(three_groups):
    # This Nature ties outcomes to contexts, so free play opens a parity gap whatever the seed.
    options = {"knows": "nothing", "nature": "unaware", "actions": 5, "tau": 0, "rounds": 50_000}
    assert fr.simulate(three_groups, targets=[(3, 1)], **options).delta[0] > 0.05
    assert fr.simulate(three_groups, targets=[(3, 1), (3, 1), (3, 0)], **options).delta[0] < 0.03


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"knows": "nothing", "minimize": "loss"}, "knows='target' works"),
        ({"knows": "nothing", "epsilon": 1}, "τ alone"),
        ({"adversary": "observed", "nature": "unaware"}, "depend on the group"),
        ({"adversary": lambda *_: 1.5}, "In round 1"),
        ({"adversary": lambda *_: 1.0, "nature": "observed"}, "outside the observed"),
        ({"adversary": "wurst"}, "Did you mean 'worst'"),
        ({"tau": [0.1, 0.2]}, "one level"),
        ({"rounds": 0}, "rounds"),
        ({"targets": [0.5]}, "pairs"),
    ],
)
def test_bad_options_are_refused(small, options, message):
    with pytest.raises(fr.InputError, match=message):
        fr.simulate(small, **QUICK | options)


def test_estimates_are_kept_and_a_last_one_out_of_reach_draws_a_notice(small):
    with pytest.warns(fr.Notice, match="last of your targets.* at least 1"):
        runs = fr.simulate(small, actions=5, tau=0.5, targets=[(2, 1), (0.1, 0)], rounds=10)
    assert document_of(runs)["targets"] == [[2, 1], [0.1, 0]] and "your estimates" in repr(runs)
