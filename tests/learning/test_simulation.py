import joblib
import numpy as np
import pytest

import frontier as fr
from frontier.display.result import document_of
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.learning.arrays import COUNTS, SUMS
from frontier.learning.draws import Drawer
from frontier.learning.player import Knowledge, Player
from frontier.learning.rounds import NO_SUGGESTION
from frontier.learning.targets import target_of
from tests import oracle

QUICK = {"actions": 11, "tau": 0.5, "rounds": 3000}


def player_in(Q, knows, **options):
    game = Game(Q, Rules.checked(**options))
    target = target_of(game, 0.5, None, None)
    knowledge = Knowledge.about(game, knows, target, None, is_drawn_from_q=True)
    return Player.in_game(game, knowledge)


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
    drawer = Drawer(np.random.default_rng(0))
    drawer.enter(Game(fr.Distribution.from_joint(masses), Rules.checked(nature="unaware")))
    draws = drawer.next(10**5, np.stack([1 - rates, rates], -1))
    counts = np.zeros((4, 2, 2))
    np.add.at(counts, (draws.contexts, draws.atoms, draws.outcomes.astype(int)), 1e-5)
    assert counts == pytest.approx(np.stack([masses * (1 - rates), masses * rates], -1), abs=0.005)
    assert not counts[masses == 0].any()


@pytest.mark.slow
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
@pytest.mark.parametrize("half_life", [None, 3])
def test_the_compiled_loop_and_the_learner_take_the_same_actions(small, knows, half_life):
    rng, rounds = np.random.default_rng(1), 2000
    contexts, groups = np.divmod(rng.choice(6, rounds, p=small.masses.ravel()), 2)
    outcomes = (contexts == 2).astype(int)
    options = {"nature": "unaware", "actions": 11, "knows": knows, "half_life": half_life}
    table = {"sensitive_features": groups, "y_true": outcomes}
    replayed = fr.replay(contexts, **table, tau=0.5, seed=7, **options)
    learner = fr.Learner(fr.Distribution.from_data(contexts, **table), tau=0.5, seed=7, **options)
    for x, s, y, forecast in zip(contexts, groups, outcomes, replayed.forecasts, strict=True):
        assert learner.predict(x) == forecast
        learner.update(y, s)


@pytest.mark.parametrize("nature", ["aware", "unaware", fr.Nature(awareness=0.4)], ids=str)
@pytest.mark.parametrize("objective", ["group-calibration", "group-regret"])
def test_a_plain_learner_on_highs_finds_the_same_stage_values(three_groups, nature, objective):
    Q, rng, forecasts = three_groups, np.random.default_rng(0), np.linspace(0, 1, 7)
    names = objective, "demographic-parity"
    game = Game(Q, Rules.checked(nature=nature, actions=7, minimize=objective))
    levels = [0.01, 0.5 * Q.tv]
    told = Knowledge([levels], posteriors=Q.masses, shares=Q.shares, scale=game.scale)
    player = Player.in_game(game, told)
    tables = [oracle.payoff(name, forecasts, Q.shares) for name in names]
    sums, signal = (
        [np.zeros(table.shape[-1]) for table in tables],
        player.rules.nature.matrix("abc"),
    )
    for t in range(80):
        x, s = divmod(rng.choice(9, p=Q.masses.ravel()), 3)
        costs = 0
        for name, table, total, level in zip(names, tables, sums, levels, strict=True):
            mean = total / max(t, 1)
            costs = costs + table @ (mean - oracle.projection(name, mean, level))
        games = np.einsum("sya,s,sg->gya", costs, Q.masses[x] / Q.masses[x].sum(), signal)

        a, p = player.choose(x, NO_SUGGESTION, rng.random()), player.chances()
        assert (games @ p).max(axis=1).sum() == pytest.approx(oracle.stage_value(games), abs=1e-9)
        y = int(s == 0 if nature == "aware" else rng.random() < x / 2)
        player.record(x, s, a, float(y))
        sums = [total + table[s, y, a] for total, table in zip(sums, tables, strict=True)]
    assert player.steered > 30


@pytest.mark.parametrize("seed", range(4))
def test_the_learners_simplex_agrees_with_highs_on_hard_games(seed):
    """With ties, several choices in a cell, and cells of tiny mass."""
    rng = np.random.default_rng(seed)
    for _ in range(30):
        cells, choices, actions = rng.integers(1, 6), rng.integers(2, 5), rng.integers(1, 40)
        games = rng.normal(size=(cells, choices, actions))
        games = (games.round() if seed % 2 else games) * 10.0 ** -rng.integers(
            7, size=(cells, 1, 1)
        )
        Q = fr.Distribution.from_joint(np.ones((1, cells)))
        scale = abs(games).max() or 1
        rules = Rules.checked(
            minimize=fr.Criterion("cost", lambda a, y, x, s, m=games / scale: m[s, y, a], "l1"),
            subject_to=None,
            actions=range(actions),
            outcomes=range(choices),
        )
        player = Player.in_game(Game(Q, rules), Knowledge([[0, 0]]))
        player.arrays.book[[SUMS, COUNTS], 0] = scale, 1  # λ = scale: the stage game is `games`
        p = player.chances_at(0)
        value = (games @ p).max(axis=1).sum() / scale
        assert p.sum() == pytest.approx(1) and value <= oracle.stage_value(games / scale) + 1e-7


@pytest.mark.parametrize("knows", ["target", "nothing"])
def test_a_learner_holds_nothing_that_it_is_not_meant_to_know(small, knows):
    """Two laws that differ only in what is hidden give Players that are equal in every array."""
    masses = small.masses[::-1] if knows == "target" else [[1, 5], [2, 2], [9, 1]]
    players = [player_in(Q, knows, actions=5) for Q in (small, fr.Distribution.from_joint(masses))]
    for one, other in zip(players[0].arrays, players[1].arrays, strict=True):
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
    options = {"knows": "nothing", "nature": "unaware", "actions": 5, "tau": 0, "rounds": 20_000}
    assert fr.simulate(three_groups, targets=[(3, 1)], **options).delta[0] > 0.05
    assert fr.simulate(three_groups, targets=[(3, 1), (3, 1), (3, 0)], **options).delta[0] < 0.03


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"actions": "continuous"}, r"needs a grid.*actions=101.*within 0\.01 "),
        ({"half_life": 0.5}, "half-life"),
        ({"drift": [1]}, "dict from rounds"),
        ({"drift": {5000: None}}, "between 2 and 3,000"),
        ({"drift": {50: "compas"}}, "from round 50 must be"),
        ({"drift": {50: fr.Distribution.from_joint([[1, 1, 1]])}}, "Give each the same"),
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
