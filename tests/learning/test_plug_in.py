"""A learner that is told only its level finds its target from the frequencies."""

import numpy as np
import pytest

import frontier as fr

BIAS = fr.Criterion("bias", lambda a, y, x, s: (a - y) * (1 + x), "linf", by_group=True)


def root_mean_square(runs):
    return np.sqrt(np.mean(runs.distance[:, -1] ** 2))


@pytest.mark.parametrize("runs", [5, pytest.param(40, marks=pytest.mark.slow)])
def test_on_compas_it_comes_within_0_006(runs):
    options = {"nature": "unaware", "actions": 21, "tau": 0.5, "rounds": 30_000}
    found = fr.simulate(fr.example("compas"), knows="nothing", runs=runs, jobs=1, **options)
    assert root_mean_square(found) < 0.006 and found.bound is None


@pytest.mark.parametrize("nature", ["aware", "unaware"])
@pytest.mark.parametrize("level", [{"tau": 0.5}, {"tau": 1}, {"delta": 0}, {"delta": 0.9}])
def test_its_target_is_the_solvers_at_the_frequencies(small, nature, level):
    learner = fr.Learner(groups=[0, 1], nature=nature, actions=21, **level)
    cells = np.random.default_rng(0).choice(6, 300, p=small.masses.ravel())
    for x, s in zip(*np.divmod(cells, 2), strict=True):
        learner.predict(x)
        learner.update(x % 2, s)
    Q = fr.Distribution.from_joint(np.bincount(cells[:256]).reshape(3, 2))
    (point,) = fr.solve(Q, nature=nature, actions=21, **level).points
    expected = [point.upper, point.delta]
    assert list(learner.target.values()) == pytest.approx(expected)


@pytest.mark.parametrize(
    "game",
    [
        {"nature": "unaware", "tau": 0.5, "minimize": "group-regret"},
        {"nature": "unaware", "tau": 0.5, "subject_to": "distribution-parity"},
        {"nature": fr.Nature(awareness=0.3), "delta": 0.1},
        {"nature": "observed", "minimize": "loss", "subject_to": "equalized-odds", "delta": 0.05},
        {"nature": "observed", "minimize": BIAS, "tau": 0},
        {"nature": "unaware", "minimize": "calibration", "subject_to": None},
    ],
)
def test_it_serves_any_criteria(small, game):
    runs = fr.simulate(small, knows="nothing", actions=5, rounds=16_000, **game)
    assert root_mean_square(runs) < 0.015


def test_it_serves_more_groups(three_groups):
    options = {"knows": "nothing", "actions": 5, "tau": 0.5, "rounds": 40_000}
    assert root_mean_square(fr.simulate(three_groups, **options)) < 0.015
