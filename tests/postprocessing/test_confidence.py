import re

import numpy as np
import pytest
from scipy.stats import norm, t
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

import frontier as fr
from frontier.postprocessing.confidence import Limits, upper_limit
from frontier.postprocessing.truth import Means


@pytest.mark.slow
def test_the_population_is_within_delta_where_the_plain_fit_is_not(fitted, people, gap):
    earlier, population = people(2_000, seed=100), people(60_000, seed=101)
    frozen = FrozenEstimator(LogisticRegression().fit(earlier.X, earlier.y))

    def gaps(**options):
        options |= {"sees_group": True, "actions": 2, "delta": 0.1}
        for seed in range(8):
            model = fitted(people(4_000, seed=seed), frozen, **options)
            yield gap(
                model.mean_forecast(population.X, sensitive_features=population.s), population
            )

    sure = list(gaps(confidence=0.99))
    assert max(sure) < 0.1 < max(gaps()) and np.mean(sure) > 0.03


def test_the_limit_is_students():
    means = Means(np.array([[0.2, 0.5, 0.3]]), np.array([[4e-4, 5e-4, 0.0]]), np.full((1, 3), 30.0))
    expected = 0.3 + t.ppf(0.95, 29) * 0.03
    assert upper_limit([means], 0.95, are_shares=False) == pytest.approx(expected)


def test_a_decision_that_never_showed_may_still_differ():
    means = Means(np.zeros((1, 2)), np.zeros((1, 2)), np.array([[100.0, 1e9]]))
    assert upper_limit([means], 0.95, are_shares=True) > norm.ppf(0.95) ** 2 / 100


def test_the_first_failure_ends_the_tests():
    assert Limits(0.95, 100, np.array([0.02, 0.04, 0.06, 0.03])).rung(0.05) == 1


def test_too_few_rows_are_told_how_many_it_would_take(fitted, people, rows):
    with pytest.raises(fr.InputError, match="600 rows cannot show") as refusal:
        fitted(rows, confidence=0.95)
    needed = int(re.search(r"about ([\d,]+) rows", str(refusal.value))[1].replace(",", ""))
    model = fitted(people(2 * needed), confidence=0.95)
    curve = model.tradeoff()
    assert curve.confidence == 0.95 and "95% confidence" in fr.to_table(curve, "markdown")
    assert (curve.to_frame().decision_gap < curve.delta).all()
    with pytest.raises(fr.InputError, match="No number of rows"):
        model.set_params(delta=0).predict(rows.X)


@pytest.mark.slow
def test_repeating_a_person_adds_no_confidence(fitted, rows):
    person = np.repeat(np.arange(600), 30)
    rows.X, rows.y, rows.s = rows.X.to_numpy()[person], rows.y[person], rows.s[person]
    with pytest.raises(fr.InputError, match="cannot show"):
        fitted(rows, confidence=0.95, actions=2, given={"groups": person})
