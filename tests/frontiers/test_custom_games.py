"""Users' own criteria, rewards, actions and outcomes."""

import numpy as np
import pytest

import frontier as fr

ONE_CONTEXT = fr.Distribution.from_joint([[1.0]])
HANDS = ["rock", "paper", "scissors"]


def wins(action, outcome, context, group):
    return [0, 1, -1][(HANDS.index(action) - HANDS.index(outcome)) % 3]


RPS = {"actions": HANDS, "outcomes": HANDS, "subject_to": "none"}


def test_rock_paper_scissors_has_no_regret():
    options = {"reward": wins, "minimize": "regret", **RPS}
    assert fr.solve(ONE_CONTEXT, **options).upper == pytest.approx([0])

    def counter(round, context, group, chances):
        return np.roll(np.eye(3)[chances.argmax()], 1)

    for adversary in ("greedy", counter):
        runs = fr.simulate(ONE_CONTEXT, adversary=adversary, rounds=20_000, **options)
        assert runs.epsilon[0] <= runs.bound[-1] < 0.05


def test_rock_paper_scissors_has_the_value_zero():
    """Asked to win by 0.2 a round, the Player falls short by that, against an even Nature."""
    lead = fr.Criterion("lead", lambda *play: wins(*play) - 0.2, "shortfall")
    (point,) = fr.solve(ONE_CONTEXT, minimize=lead, **RPS).points
    assert (point.lower, point.upper) == pytest.approx((0.2, 0.2), abs=1e-6)
    assert point.strategy.ravel() == pytest.approx([1 / 3] * 3)
    assert "rock" in point.explain()


@pytest.mark.parametrize("outcomes", [None, [0, 0.5, 1]])
@pytest.mark.parametrize(("actions", "half_the_widest_gap"), [(11, 0.05), ([0, 0.2, 0.9, 1], 0.35)])
def test_classical_calibration(actions, half_the_widest_gap, outcomes):
    options = {
        "actions": actions,
        "outcomes": outcomes,
        "minimize": "calibration",
        "subject_to": None,
    }
    curve = fr.solve(ONE_CONTEXT, **options)
    assert [*curve.lower, *curve.upper] == pytest.approx([half_the_widest_gap] * 2)
    runs = fr.simulate(ONE_CONTEXT, adversary="greedy", rounds=200_000, **options)
    assert runs.epsilon[0] <= half_the_widest_gap + 0.01 and np.isnan(runs.delta[0])


def test_a_new_criterion_works_everywhere(small, tmp_path):
    # Each group's mean residual. Nature can hold the mean outcomes 1 apart, and δ is all that the
    # forecasts may differ by, so the frontier is 1 − δ while the contexts allow that difference.
    bias = fr.Criterion("bias", lambda a, y, x, s: a - y, "l1", by_group=True)
    options = {"actions": 3, "minimize": bias, "delta": 0.1}
    curve = fr.solve(small, **options)
    assert curve.lower[0] == pytest.approx(0.9) and curve.upper[0] <= 0.901
    assert fr.check(small, epsilon=0.91, **options).verdict == "yes"
    assert fr.check(small, epsilon=0.89, **options).verdict == "no"
    runs = fr.simulate(small, rounds=10**5, **options)
    assert runs.epsilon[0] <= 0.91 and runs.delta[0] <= 0.11

    curve.save(tmp_path / "bias.json")
    with pytest.raises(fr.InputError, match="pass that criterion"):
        fr.load(tmp_path / "bias.json")
    assert fr.verify(fr.load(tmp_path / "bias.json", criteria=[bias]))


def test_custom_copies_of_built_in_criteria_give_the_same_frontier(small):
    """The copies have no proved response, so SCIP must find its own cap on the price."""
    equal_risk = fr.Criterion("risk", lambda a, y, x, s: (a - y) ** 2, "range", by_group=True)
    options = {"actions": 3, "minimize": "regret", "delta": 0.02, "gap": 1e-3}
    built_in = fr.solve(small, subject_to="equalized-payoffs", **options)
    copy = fr.solve(
        small, subject_to=equal_risk, reward=lambda a, y, x, s: -((a - y) ** 2), **options
    )
    assert built_in.lower[0] > 0.01
    assert [*copy.lower, *copy.upper] == pytest.approx([built_in.lower[0]] * 2, abs=1.1e-3)


def test_a_reward_may_depend_on_the_context(small):
    def reward(action, outcome, context, group):
        return -(context + 1) * abs(action - outcome)

    curve = fr.solve(
        small, nature="observed", actions=2, reward=reward, minimize="loss", subject_to=None
    )
    ones = (small.masses * small.outcome_rates).sum(axis=1)
    errors = np.minimum(ones, small.masses.sum(axis=1) - ones)
    assert curve.upper[0] == pytest.approx(errors @ [1, 2, 3])


@pytest.mark.parametrize("unit", [1e8, 1e-9])
def test_a_reward_in_extreme_units_is_refused(small, unit):
    with pytest.raises(fr.InputError, match="Change its units"):
        fr.solve(small, actions=3, minimize="loss", reward=lambda a, y, x, s: -unit * (a - y) ** 2)


def test_a_criterion_that_could_never_bind_is_refused(small):
    with pytest.raises(fr.InputError, match="by_group=True"):
        fr.solve(small, subject_to=fr.Criterion("gap", lambda a, y, x, s: a, "range"), delta=0)
