"""The half-life. Its bound meets hostile streams in test_guarantee.py."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

import frontier as fr


def gap(forecasts, groups, weights=1.0):
    return np.ptp([np.average(forecasts, weights=weights * (groups == s)) for s in (0, 1)])


@pytest.fixture(scope="module")
def turning():
    """Scores that are fair, then unfair, and then fair again."""
    rng = np.random.default_rng(0)
    groups, is_unfair = rng.integers(2, size=30_000), np.arange(30_000) // 10_000 == 1
    return expit(rng.normal(size=30_000) + is_unfair * (groups - 0.5)), groups


def test_an_old_surplus_does_not_pay_for_a_present_gap(turning):
    scores, groups = turning
    rows, unfair = {"sensitive_features": groups, "sees_group": True}, slice(12_000, 20_000)
    remembers = fr.correct(scores, delta=0.05, **rows).forecasts
    forgets = fr.correct(scores, delta=0.05, half_life=500, **rows).forecasts
    assert (
        gap(forgets[unfair], groups[unfair]) < 0.055 < 0.07 < gap(remembers[unfair], groups[unfair])
    )
    assert np.mean(forgets[23_000:] != scores[23_000:]) < 0.02
    assert np.mean(remembers[23_000:] != scores[23_000:]) > 0.9


@pytest.mark.parametrize("delay", [0, 40])
def test_recent_figures_weigh_each_forecast_by_its_age_however_late_its_answers(people, delay):
    _, group, chance, score, outcome = (column[:600] for column in people)
    corrector, forecasts = fr.Corrector([0, 1], delta=0.05, half_life=150), np.empty(600)
    for t in range(600 + delay):
        if t < 600:
            forecasts[t] = corrector.predict(score[t], [1 - chance[t], chance[t]])
        if t >= delay:
            corrector.update(outcome[t - delay], group[t - delay])
    status, weights = corrector.status(), 0.5 ** (np.arange(600)[::-1] / 150)
    sizes, errors = np.bincount(group, weights), (forecasts - outcome) ** 2
    assert status.gap == pytest.approx(gap(forecasts, group)) and status.bound is None
    assert status.recent_gap == pytest.approx(gap(forecasts, group, weights))
    assert status.recent_model_gap == pytest.approx(gap(score, group, weights))
    assert status.recent_members == pytest.approx(sizes)
    assert status.recent_loss == pytest.approx(np.average(errors, weights=weights))
    assert status.recent_losses == pytest.approx(np.bincount(group, weights * errors) / sizes)
    assert status.log_loss == pytest.approx(log_loss(outcome, forecasts))
    assert status.recent_log_loss == pytest.approx(
        log_loss(outcome, forecasts, sample_weight=weights)
    )
    assert status.recent_bound == (None if delay else pytest.approx(0.05 + (2 / sizes).sum()))
    assert status.recent_gap < 0.09 and "… recent" in repr(status)


def test_a_group_that_has_long_been_away_leaves_the_recent_figures():
    scores, groups = np.resize([0.2, 0.6], 3000), ["gone"] * 60 + ["a", "b"] * 1470
    result = fr.correct(scores, sensitive_features=groups, delta=0.1, half_life=20, sees_group=True)
    by_name = dict(zip(result.groups, result.recent_means, strict=True))
    assert by_name["gone"] is None and result.recent_gap <= result.recent_bound < 0.5
    assert [pair.groups for pair in result.pairs if pair.recent_bound] == [("a", "b")]
    assert "undefined" in repr(result)


def test_learned_chances_follow_a_feature_that_changes_its_meaning(people):
    scores, groups, feature = (np.tile(x, 2) for x in (people.score, people.group, people.feature))
    feature[12_000:] *= -1
    rows = {"sensitive_features": groups, "X": feature, "delta": 0.05, "half_life": 500}
    errors = (fr.correct(scores, **rows).forecasts - scores) ** 2
    assert errors[18_000:].mean() < 1.5 * errors[6_000:12_000].mean()


def test_the_overall_gap_has_no_bound_when_the_shares_drift():
    is_late = np.arange(8000) >= 4000
    groups = (np.arange(8000) % 10 == 0) ^ is_late
    rows = {"sensitive_features": groups, "sees_group": True}
    result = fr.correct(0.2 + 0.5 * is_late, delta=0.05, half_life=100, **rows)
    assert result.gap > 0.3 and result.bound is None and "overall gap has none" in repr(result)
    assert all(one.recent_gap <= one.recent_bound for one in result.history if one.recent_bound)
