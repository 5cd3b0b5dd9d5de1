import math

import numpy as np
import pytest

from frontier.base.errors import Notice
from frontier.population.distribution import Distribution
from frontier.population.examples import example
from frontier.population.sampling import largest_tv, tv_bounds


@pytest.mark.parametrize(
    ("contexts", "sizes", "distance"),
    [
        (2, (400, 400), 0.5),
        (10, (5, 2000), 0.3),
        (300, (500, 500), 0.0),
        (300, (3000, 3000), 0.6),
        (5, (300, 100, 900, 50), 0.4),
    ],
)
def test_coverage_is_at_least_what_is_stated(contexts, sizes, distance):
    rng = np.random.default_rng(1)
    common, *own = rng.dirichlet(np.ones(contexts), len(sizes) + 1)
    laws = (1 - distance) * common + distance * np.array(own)
    truth = largest_tv(laws.T)
    bounds = [tv_bounds(rng.multinomial(sizes, laws).T, 0.05, rng) for _ in range(300)]
    assert np.mean([low <= truth <= high for low, high in bounds]) >= 0.95


def test_the_upper_end_is_the_formula_at_half_of_alpha():
    _, high = tv_bounds(np.array([[600, 200], [400, 300]]), 0.05, np.random.default_rng(0))
    assert high == pytest.approx(0.2 + math.sqrt((1 / 1000 + 1 / 500) * math.log(40) / 2))


def test_the_split_gives_a_lower_end_where_the_bias_bound_gives_none():
    # Two common contexts carry a TV of 0.4; 2,000 rare ones make the bias bound useless.
    counts = np.vstack([[[800, 0], [0, 800]], np.tile(np.eye(2, dtype=int), (1200, 1))])
    low, _ = tv_bounds(counts, 0.05, np.random.default_rng(0))
    assert 0.3 < low < 0.4


def test_a_group_with_no_rows_or_one_says_nothing():
    rng = np.random.default_rng(0)
    assert tv_bounds(np.array([[5, 0], [7, 0]]), 0.05, rng) == (0, 1)
    assert tv_bounds(np.array([[500, 0], [0, 1]]), 0.05, rng) == (0, 1)


def test_shuffled_groups_on_fine_contexts_reach_zero_with_a_notice():
    rng = np.random.default_rng(0)
    with pytest.warns(Notice, match="too fine.*bins="):
        Q = Distribution.from_data(
            rng.integers(0, 1500, 5000),
            sensitive_features=rng.integers(0, 2, 5000),
            learn_contexts=False,
        )
    assert Q.tv > 0.35
    assert Q.tv_interval[0] == 0
    assert "too fine" in Q.notices[0]


def test_tiny_groups_are_named_and_large_samples_pass_in_silence():
    with pytest.warns(Notice, match=r"Asian \(31\), Native American \(11\)"):
        assert len(example("compas-all").notices) == 1
    assert example("compas").notices == example("adult").notices == ()


def test_the_interval_ignores_the_order_of_rows():
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 2, 4000)
    x = (rng.integers(0, 20, 4000) + 5 * groups).astype(str)
    first, second = (
        Distribution.from_data(x[order], sensitive_features=groups[order])
        for order in (np.arange(4000), rng.permutation(4000))
    )
    assert first.tv_interval == second.tv_interval
    assert 0 < first.tv_interval[0] < first.tv < first.tv_interval[1]
