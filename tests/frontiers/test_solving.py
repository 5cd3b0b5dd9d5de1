import numpy as np
import pytest

import frontier as fr


def test_points_come_in_the_order_asked_with_repeats(small):
    curve = fr.solve(small, actions=11, tau=[0.5, 0, 0.5])
    assert curve.tau.tolist() == [0.5, 0, 0.5]
    assert curve.delta == pytest.approx([0.2, 0, 0.2]) and curve.lower == pytest.approx(
        [0.8, 1, 0.8]
    )
    assert curve.at(delta=0.2) is curve.points[0]
    assert list(curve.to_frame()["status"]) == ["exact"] * 3


def test_the_default_natures_follow_the_data_and_the_criteria(small, three_groups):
    quick = {"actions": 2, "delta": 0.1}
    assert list(fr.compare(three_groups, **quick)) == ["aware", "unaware"]
    assert list(fr.compare(small, **quick)) == ["aware", "unaware", "observed"]
    assert list(fr.compare(small, subject_to="equalized-odds", **quick)) == ["observed"]


def test_the_account_of_a_point_gives_both_strategies():
    Q = fr.Distribution.from_joint([[1, 0], [0, 1]], contexts=["left", "right"], groups=["a", "b"])
    account = fr.solve(Q, nature="unaware", actions=3, tau=0).points[0].explain()
    assert "can be guaranteed is 1." in account
    assert account.count("Nature: P(y=1) = ") == account.count("Player: ") == 2
    assert "context left (50.0% of Q)" in account


def payoff_of(value):
    return {"minimize": fr.Criterion("mine", lambda a, y, x, s: value(a, x), "l1")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tau": 1.5}, "between 0 and 1"),
        ({"tau": [0.5, float("nan")]}, "finite"),
        ({"tau": []}, "number of levels"),
        ({"delta": -0.1}, "at least 0"),
        ({"tau": 0.5, "delta": 0.1}, "not both"),
        ({"tau": 0.5, "subject_to": "loss"}, "demographic-parity alone"),
        ({"delta": 0.5, "subject_to": "none"}, "no constraint"),
        ({"nature": "awear"}, "Did you mean 'aware'"),
        ({"minimize": "calibraton"}, "Did you mean 'calibration'"),
        ({"minimize": "predictive-parity"}, "audit"),
        ({"subject_to": "equalized-odds"}, "fixed outcomes"),
        ({"subject_to": "equal-opportunity", "nature": "observed", "radius": 0.1}, "no radius"),
        ({"radius": 0.1}, "observed Nature alone"),
        ({"actions": 1}, "between 2 and"),
        ({"actions": 10**9}, "between 2 and"),
        ({"actions": 10_001, "minimize": "group-regret"}, "limit"),
        ({"actions": [0, 1.5]}, r"in \[0, 1\]"),
        ({"actions": [0, float("nan")]}, "NaN"),
        ({"actions": [0, 0.5, 0.5]}, "differ"),
        ({"also": {"loss": -1}}, "level of loss"),
        ({"minimize": "loss", "reward": lambda a, y, x, s: a}, "at most 0"),
        (payoff_of(lambda a, x: float("nan")), "finite"),
        (payoff_of(lambda a, x: [0] * (x + 1)), "changes its length"),
    ],
)
def test_bad_options_are_refused(small, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        fr.solve(small, **options)
    assert isinstance(caught.value, fr.FrontierError)


@pytest.mark.parametrize(
    ("Q", "options", "message"),
    [
        (fr.Distribution.from_joint([[1], [2]]), {}, "only one"),
        (fr.Distribution.from_joint([[1, 2]]), {"nature": "observed"}, "needs outcomes"),
        (
            fr.Distribution.from_joint([[1, 2]], outcome_rates=[[0, 0.5]]),
            {"nature": "observed", "subject_to": "equal-opportunity"},
            "has no outcome 1",
        ),
        (
            fr.Distribution.from_data([0, 1], sensitive_features=[0, 1], y_true=[0.5, 1]),
            {"nature": "observed", "minimize": "loss", "subject_to": "equalized-odds"},
            "fractional",
        ),
        (np.ones((2, 2)), {}, "must be a frontier.Distribution"),
    ],
)
def test_games_that_q_cannot_support_are_refused(Q, options, message):
    with pytest.raises(fr.InputError, match=message):
        fr.solve(Q, **options)


def test_a_result_too_large_to_save_is_refused_before_the_work():
    Q = fr.Distribution.from_joint(np.random.default_rng(0).random((100_000, 8)))
    with pytest.raises(fr.InputError, match="could take 13 GB"):
        fr.solve(Q, actions=2, tau=np.linspace(0, 1, 1001))
