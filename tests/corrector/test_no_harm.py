"""A fair model is left alone, no forecast becomes certain, and decisions stay decisions."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import expit

import frontier as fr
from frontier.corrector.prices import priced

ROWS = 10_000


def correct(scores, groups, outcomes=None, **options):
    options = {"delta": 0.05, "sees_group": True} | options
    return fr.correct(scores, sensitive_features=groups, y_true=outcomes, **options)


@pytest.mark.parametrize("sees_group", [True, False])
@pytest.mark.parametrize("half_life", [None, 2000])
@pytest.mark.parametrize(
    "model",
    [
        lambda z, s: np.full(len(z), 0.3),
        lambda z, s: expit(1.05 * z + 0.2 * s - 4.95),
        lambda z, s: expit(0.3 * z),
    ],
    ids=["constant", "rare event", "modest"],
)
def test_a_fair_models_forecasts_come_back_bit_for_bit(model, half_life, sees_group):
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=3000)
    scores = model(rng.normal(size=3000), groups)
    outcomes = rng.random(3000) < 0.25 + 0.12 * groups  # they would tempt a regression
    result = correct(scores, groups, outcomes, half_life=half_life, sees_group=sees_group)
    assert result.forecasts.tobytes() == scores.tobytes() and result.changed == 0


def test_single_precision_comes_back_equal_too(people):
    scores = people.score.astype(np.float32)
    assert np.array_equal(correct(scores, people.group, delta=0.5).forecasts, scores)


@pytest.mark.parametrize("seed", range(8))
def test_the_first_change_comes_only_where_the_model_would_break_the_bound(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=1000)
    scores = expit(2 * rng.normal(size=1000) + 0.3 * groups)
    members = np.eye(3)[groups]
    sizes, sums = members.cumsum(axis=0), (members * scores[:, None]).cumsum(axis=0)
    with np.errstate(all="ignore"):
        breaks = [
            (sums[:, s] - 2) / sizes[:, s] - (sums[:, r] + 2) / sizes[:, r] > 0.02
            for s, r in permutations(range(3), 2)
        ]
    changes = correct(scores, groups, delta=0.02).forecasts != scores
    assert changes.any() and changes.argmax() == np.any(breaks, axis=0).argmax()


@pytest.mark.parametrize("spread", [0, 1])
def test_the_prices_of_many_groups_do_not_turn_forecasts_into_noise(spread):
    """Sixteen groups' means break the bound by chance, and small changes mend that."""
    rng = np.random.default_rng(0)
    groups = rng.integers(16, size=6000)
    scores = expit(1.35 * rng.normal(size=6000) + spread * (groups / 15 - 0.5))
    result = correct(scores, groups)
    assert result.changed > 0 and np.mean((result.forecasts - scores) ** 2) < 0.008


def test_groups_that_never_come_change_no_forecast(people):
    def forecasts(groups):
        corrector = fr.Corrector(groups, delta=0.05)
        return [corrector.predict(people.score[t], group=people.group[t]) for t in range(500)]

    assert forecasts(range(2)) == forecasts(range(6)) != list(people.score[:500])


def test_a_table_sorted_by_outcome_leaks_nothing(people):
    order = np.argsort(people.outcome, kind="stable")
    scores, outcomes = people.score[order], people.outcome[order]
    fair = correct(scores, np.resize([0, 1], len(order)), outcomes, delta=0.1)
    assert np.array_equal(fair.forecasts, scores)
    told, untold = (correct(scores, people.group[order], y) for y in (outcomes, None))
    assert np.array_equal(told.forecasts, untold.forecasts) and told.changed > 0


@pytest.mark.parametrize("delta", [0, 0.05])
@pytest.mark.parametrize("sees_group", [True, False])
def test_no_forecast_becomes_certain(delta, sees_group):
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=2000)
    scores = expit(8 * rng.normal(size=2000) + 12 * groups - 6).clip(1e-308, 1 - 2.0**-53)
    scores[::50], scores[1::50] = 5e-324, 1 - 2.0**-53
    result = correct(scores, groups, rng.random(2000) < 0.5, delta=delta, sees_group=sees_group)
    assert 0 < result.forecasts.min() < result.forecasts.max() < 1
    assert result.gap <= result.bound < 0.06 and np.isfinite(result.log_loss)


@given(suggestion=st.floats(0.001, 0.999), price=st.floats(-30, 30))
def test_a_priced_forecast_minimises_the_log_loss_plus_its_price(suggestion, price):
    def cost(a):
        return -suggestion * np.log(a) - (1 - suggestion) * np.log1p(-a) + price * a

    best = minimize_scalar(cost, bounds=(1e-9, 1 - 1e-9), options={"xatol": 1e-9}).x
    assert priced(suggestion, price) == pytest.approx(best, abs=1e-6)


def test_fair_decisions_stay_nearly_all_as_they_are():
    rng = np.random.default_rng(0)
    groups, decisions = rng.integers(2, size=ROWS), (rng.random(ROWS) < 0.06).astype(int)
    result = correct(decisions, groups)
    assert set(result.forecasts) == {0, 1} and result.changed <= 5


@pytest.mark.parametrize("delta", [0, 0.05])
def test_unfair_decisions_are_changed_about_as_seldom_as_can_be(people, delta):
    """The least is to move the smaller group's rate until the gap is δ."""
    decisions = people.score > 0.5
    result = correct(decisions, people.group, delta=delta)
    least = (result.model_gap - delta) * min(result.members)
    assert set(result.forecasts) == {0, 1} and result.gap <= result.bound
    assert least * 0.95 < result.changed < least * 1.25


def test_decisions_with_the_group_unknown_are_still_decisions(people):
    rows = {"X": people.feature, "sees_group": False}
    result = correct(people.score > 0.5, people.group, **rows)
    assert set(result.forecasts) == {0, 1} and result.gap < 0.06 < 0.2 < result.model_gap
    chances = correct(people.score > 0.5, people.group, actions="continuous", **rows)
    assert len(set(chances.forecasts)) > 100 and chances.gap <= chances.bound


def test_a_grid_that_would_open_a_gap_is_priced(people):
    """The scores are within δ, and the decisions at ½ are not."""
    scores = 0.5 + (people.score - 0.5) / 10
    result = correct(scores, people.group, actions=2)
    assert result.model_gap < 0.02 and result.gap <= result.bound and result.overruled < 120
