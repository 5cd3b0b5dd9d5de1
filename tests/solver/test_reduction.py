"""Constraints that cannot bind, and outcomes in [0, 1]."""

import numpy as np
import pytest

import frontier as fr
from tests.solver.test_natures import is_rechecked

BIAS = fr.Criterion("bias", lambda a, y, x, s: a - y, "l1", by_group=True)
MEANS = fr.Criterion("means", lambda a, y, x, s: a, "range", by_group=True)
LONG = fr.Criterion("long", lambda a, y, x, s: a * np.ones(30), "l1")
ABOVE = fr.Criterion("above", lambda a, y, x, s: [y - a, a - 1], "shortfall")


def same(one, other):
    return np.allclose([one.lower, one.upper], [other.lower, other.upper], rtol=0, atol=1e-9)


@pytest.mark.parametrize("nature", ["aware", "unaware"])
def test_constraints_that_cannot_bind_change_nothing(three_groups, nature):
    tv, options = three_groups.tv, {"nature": nature, "actions": 9, "tau": [0, 0.5]}
    also = {BIAS: 3, MEANS: tv, LONG: 30, ABOVE: 1, "distribution-parity": tv, "loss": 1}
    curve = fr.solve(three_groups, also=also, **options)
    assert same(curve, fr.solve(three_groups, **options))
    verification = fr.verify(curve, criteria=[BIAS, MEANS, LONG, ABOVE])
    assert verification.sound and not verification.not_rechecked


def test_only_the_levels_that_cannot_bind_are_dropped(small):
    options = {"actions": 5, "subject_to": MEANS, "gap": 0.5}
    curve = fr.solve(small, delta=[0.4, 0.1, 2], **options)
    free = fr.solve(small, actions=5, subject_to=None)
    assert curve.upper[[0, 2]] == pytest.approx([free.upper[0]] * 2)
    assert curve.lower[1] == pytest.approx(0.9) and fr.verify(curve, criteria=[MEANS])


@pytest.mark.parametrize("nature", ["aware", "unaware", fr.Nature(awareness=0.3)])
@pytest.mark.parametrize("minimize", ["group-calibration", "group-regret", "loss"])
def test_a_grid_of_outcomes_changes_nothing_where_the_mean_decides(small, nature, minimize):
    options = {"nature": nature, "minimize": minimize, "actions": 5, "tau": [0.25, 1]}
    curve = fr.solve(small, outcomes=[0.5, 1, 0.25, 0], **options)
    assert same(curve, fr.solve(small, **options)) and is_rechecked(curve)
    assert curve.points[0].strategy.shape[2] == 4


def test_a_criterion_that_sees_the_middle_outcome_keeps_it(small):
    middle = fr.Criterion("middle", lambda a, y, x, s: y * (1 - y), "l1")
    options = {"outcomes": [0, 0.5, 1], "actions": 2, "subject_to": None}
    assert fr.solve(small, minimize=middle, **options).lower == pytest.approx([0.25])


@pytest.fixture(scope="module")
def grades():
    rng = np.random.default_rng(0)
    x, s = rng.integers(3, size=400), rng.integers(2, size=400)
    y = np.clip(0.2 + 0.25 * x + (0.05 + 0.3 * s) * rng.standard_normal(400), 0, 1)
    return x, s, y, fr.Distribution.from_data(x, sensitive_features=s, y_true=y)


def test_the_observed_loss_of_fractional_outcomes_is_that_of_the_rows(grades):
    x, s, y, Q = grades
    options = {"minimize": "loss", "subject_to": "equalized-payoffs", "actions": 11}
    curve = fr.solve(Q, nature="observed", delta=[0.04, 1], **options)
    for point in curve.points:
        losses = (point.policy[x] * (np.linspace(0, 1, 11) - y[:, None]) ** 2).sum(axis=1)
        assert (point.lower, point.upper) == pytest.approx([losses.mean()] * 2)
        assert abs(losses[s == 0].mean() - losses[s == 1].mean()) <= point.delta + 1e-8
    assert curve.lower[0] > curve.upper[1] + 1e-4 and is_rechecked(curve)


def test_a_free_nature_covers_fractional_outcomes_for_loss_alone(grades):
    Q = grades[3]
    both = fr.compare(Q, nature=["unaware", "observed"], minimize="loss", actions=3, tau=1)
    assert both["unaware"].lower[0] >= 0.25 > both["observed"].upper[0] and is_rechecked(both)
    for options in ({"minimize": "equalized-payoffs"}, {"nature": "observed", "radius": 0.1}):
        with pytest.raises(fr.InputError, match="with no radius"):
            fr.solve(Q, **{"minimize": "loss", **options})


def test_whole_ceilings_leave_the_other_bounds_as_they_are(small):
    assert is_rechecked(fr.solve(small, actions=3, subject_to="group-calibration", delta=2))
