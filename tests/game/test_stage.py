import numpy as np
import pytest

from frontier.game.stage import new_stage, read_nature, solve_stage
from tests import oracle

SHAPES = {
    "random": lambda rng, shape: rng.standard_normal(shape),
    "ties": lambda rng, shape: rng.integers(-1, 2, shape).astype(float),
    "zero": lambda rng, shape: np.zeros(shape),
    "tiny": lambda rng, shape: 1e-13 * rng.standard_normal(shape),
    "uneven cells": lambda rng, shape: (
        rng.standard_normal(shape) * rng.choice([1, 1e-4, 1e-13, 0], (shape[0], 1, 1))
    ),
    "repeated actions": lambda rng, shape: rng.standard_normal(shape)[
        ..., rng.integers(min(3, shape[2]), size=shape[2])
    ],
    "calibration": lambda rng, shape: (
        rng.choice([-1.0, 1.0], (shape[0], 1, shape[2]))
        * (np.linspace(0, 1, shape[2]) - np.linspace(0, 1, shape[1])[:, None])
    ),
}


@pytest.mark.parametrize("kind", SHAPES)
def test_both_strategies_attain_the_value_that_highs_finds(kind):
    rng = np.random.default_rng(0)
    for _ in range(120):
        shape = rng.integers(1, 9), rng.choice([2, 2, 3, 5]), rng.choice([1, 2, 3, 21, 101])
        games, stage = SHAPES[kind](rng, shape), new_stage(*shape)
        stage.games[:] = games
        solve_stage(stage)
        read_nature(stage)
        value = pytest.approx(oracle.stage_value(games), abs=1e-8 * np.abs(games).max())
        assert stage.player.min() >= 0 and stage.player.sum() == pytest.approx(1)
        assert stage.nature.min() >= 0 and stage.nature.sum(axis=1) == pytest.approx(1)
        assert (games @ stage.player).max(axis=1).sum() == value
        assert np.einsum("jv,jva->a", stage.nature, games).min() == value
