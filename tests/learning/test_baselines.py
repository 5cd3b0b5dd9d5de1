"""Other forecasters than the Blackwell strategy, and the adversaries that reply to them."""

import threading

import numpy as np
import pytest

import frontier as fr

NATURES = ["aware", "unaware"]
GAME = {"actions": 21, "tau": 0.5}


class RunningMean:
    def __init__(self):
        self.outcomes = {}

    def predict(self, context):
        self.tally = self.outcomes.setdefault(context, [0, 0])
        return self.tally[0] / self.tally[1] if self.tally[1] else 0.5

    def update(self, outcome, group):
        self.tally[0] += outcome
        self.tally[1] += 1


class LastOutcome:
    last = 0

    def predict(self, context):
        return self.last

    def update(self, outcome, group):
        self.last = outcome


class Coin:
    def __init__(self):
        self.rng = np.random.default_rng(0)

    def predict(self, context):
        return self.rng.integers(2)

    def update(self, outcome, group):
        pass


def test_the_baselines_end_where_the_worst_strategy_says(small):
    """Unaware, it gives y = 1 where group 1 is likelier: the contexts' means are 0 and 1."""
    options = {"nature": "unaware", "rounds": 200_000, **GAME}
    constant = fr.simulate(small, forecaster="constant", **options)
    mean = fr.simulate(small, forecaster="running-mean", **options)
    assert [constant.epsilon[0], constant.delta[0]] == pytest.approx([small.tv, 0], abs=0.01)
    assert [mean.epsilon[0], mean.delta[0]] == pytest.approx([0, small.tv], abs=0.01)
    assert constant.bound is None and constant.target == fr.simulate(small, **options).target


@pytest.mark.parametrize("nature", NATURES)
@pytest.mark.parametrize("adversary", ["greedy", "lookahead"])
def test_replies_break_the_baselines_and_not_the_learner(small, nature, adversary):
    options = {"nature": nature, "adversary": adversary, "rounds": 50_000, **GAME}
    for forecaster in ("constant", "running-mean"):  # each group can be made to err by ½
        assert fr.simulate(small, forecaster=forecaster, **options).epsilon[0] > 0.99
    learner = fr.simulate(small, **options)
    assert learner.epsilon[0] == pytest.approx(learner.target["epsilon"], abs=0.01)
    assert learner.delta[0] < learner.target["delta"] + 0.01 and learner.steered[0] > 0.1


def test_lookahead_plays_another_run_than_worst(small):
    worst, ahead = (
        fr.simulate(small, adversary=name, rounds=50_000, **GAME) for name in ("worst", "lookahead")
    )
    assert abs(worst.delta[0] - ahead.delta[0]) > 0.03


def test_lookahead_is_the_outcome_that_most_raises_the_violation():
    """Against the definition, written here, with one context and no constraint."""
    errors, checked, came = np.zeros((2, 11)), [], np.zeros(2)

    class Watched(Coin):
        def action_chances(self, context):
            self.p = self.rng.dirichlet(np.full(11, 0.3))
            return self.p

        def predict(self, context):
            self.a = self.rng.choice(11, p=self.p)
            return self.a / 10

        def update(self, outcome, group):
            now = errors[group]
            rises = [self.p @ (abs(now + np.arange(11) / 10 - y) - abs(now)) for y in (0, 1)]
            checked.append(rises[outcome] >= max(rises) - 1e-9)
            now[self.a] += self.a / 10 - outcome
            came[group] += 1

    Q, options = fr.Distribution.from_joint([[1, 3]]), {"actions": 11, "subject_to": None}
    runs = fr.simulate(Q, forecaster=Watched, adversary="lookahead", rounds=300, **options)
    assert len(checked) == 300 and all(checked)
    assert runs.epsilon[0] == pytest.approx(abs(errors).sum(axis=1) @ (1 / came))


def test_replies_keep_to_the_observed_natures_limits(small):
    options = {"nature": "observed", "radius": 0.05, "forecaster": "constant", **GAME}
    runs = fr.simulate(small, adversary="lookahead", rounds=200_000, **options)
    rates = (small.conditionals * small.outcome_rates).sum(axis=0)
    assert runs.epsilon[0] == pytest.approx(abs(rates - 0.5).sum() + 2 * 0.05, abs=0.01)


def test_an_own_forecaster_is_measured_as_the_built_in_one(small):
    options, own = {"adversary": "random", "rounds": 2000, "runs": 2, **GAME}, RunningMean()
    with pytest.warns(fr.Notice, match="rounded to the nearest"):
        runs = fr.simulate(small, forecaster=own, **options)
    built_in = fr.simulate(small, forecaster="running-mean", **options)
    assert np.array_equal(runs.violations, built_in.violations)
    assert not own.outcomes and runs.forecaster == "RunningMean" and runs.notices


@pytest.mark.parametrize("adversary", ["greedy", "lookahead"])
def test_an_own_forecaster_is_attacked_by_its_habits(small, adversary):
    """A plain habit is learned exactly. A running mean is not, yet ends far from the target."""
    options = {"nature": "unaware", "adversary": adversary, "rounds": 2000, "runs": 3, **GAME}
    with pytest.warns(fr.Notice, match="guessed"):
        last, mean = (
            fr.simulate(small, forecaster=own, **options) for own in (LastOutcome, RunningMean)
        )
    assert last.epsilon.min() > 1.9 and mean.epsilon.mean() > 3 * mean.target["epsilon"]


def test_nature_never_sees_an_own_forecasters_draw(small):
    """If it did, each group would err by 1, and not by ½."""
    runs = fr.simulate(small, forecaster=Coin, adversary="lookahead", rounds=3000, **GAME)
    assert runs.epsilon[0] == pytest.approx(1, abs=0.08)


def test_a_learner_is_a_forecaster(small):
    game = {"nature": "unaware", **GAME}
    learner = fr.Learner(small, **game)
    runs = fr.simulate(small, forecaster=learner, adversary="lookahead", rounds=10_000, **game)
    assert runs.epsilon[0] == pytest.approx(runs.target["epsilon"], abs=0.02)
    assert learner.rounds == 0 and not runs.notices


def test_the_forecaster_is_saved_and_shown(small, tmp_path):
    fr.simulate(small, forecaster="constant", rounds=10, **GAME).save(tmp_path / "runs.json")
    loaded = fr.load(tmp_path / "runs.json")
    assert loaded.forecaster == "constant" and "The forecaster constant" in repr(loaded)
    assert "learner" not in repr(loaded)


def broken(**attributes):
    forecaster = LastOutcome()
    vars(forecaster).update(attributes)
    return forecaster


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"forecaster": "running_mean"}, "Did you mean 'running-mean'"),
        ({"forecaster": 0.5}, "A float is no forecaster"),
        ({"forecaster": lambda context: 0.5}, "no arguments"),
        ({"forecaster": broken(lock=threading.Lock())}, "can be copied"),
        ({"forecaster": broken(last=1.5)}, "In round 1"),
        ({"forecaster": broken(action_chances=lambda x: [1]), "adversary": "greedy"}, "of the 21"),
        ({"forecaster": "constant", "knows": "target"}, "mean nothing"),
    ],
)
def test_bad_forecasters_are_refused(small, options, message):
    with pytest.raises(fr.InputError, match=message):
        fr.simulate(small, rounds=5, **GAME, **options)
