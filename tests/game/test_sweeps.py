"""The passes over all contexts, against the plain definitions of what they find."""

import subprocess
import sys

import numpy as np
import pytest

import frontier as fr
from frontier.game import sweeps
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.solver import seeds
from tests import oracle

SMALL_GAMES = """
import sys, numpy as np, frontier as fr
from frontier.game import sweeps
from frontier.game.game import Game
from frontier.game.rules import Rules

rng = np.random.default_rng(0)
fr.compare(fr.example("compas"))
fr.compare(fr.Distribution.from_joint(rng.random((200, 2))), nature=["aware", "unaware"])
game = Game(fr.Distribution.from_joint(rng.random((8, 3))), Rules.checked(actions=5))
directions = rng.standard_normal((4, game.payoffs.size))
in_python = [sweeps.best_strategy(game, direction) for direction in directions]
assert not {"numba", "scipy.linalg"} & set(sys.modules)
fr.solve(fr.Distribution.from_joint(rng.random((5000, 2))), tau=0.5)
assert "numba" in sys.modules
assert np.array_equal(in_python, [sweeps.best_strategy(game, d) for d in directions])
"""


def test_small_games_load_no_compiler_and_get_its_very_digits():
    subprocess.run([sys.executable, "-c", SMALL_GAMES], check=True)


@pytest.mark.parametrize("actions", [2, 21, [0, 0.1, 0.2, 0.25, 0.7, 0.85, 1]])
def test_leaving_out_actions_between_corners_keeps_every_stage_games_value(actions):
    rng = np.random.default_rng(0)
    game = Game(fr.Distribution.from_joint(rng.random((3, 2))), Rules.checked(actions=actions))
    for _, (_, direction) in zip(range(20), seeds.directions(game, rng), strict=False):
        vector = direction.vector(game)
        strategy = sweeps.best_strategy(game, vector)
        _, total = sweeps.cheapest_actions(game, vector, game.outcome_masses(strategy))
        stages = game.masses[:, :, None, None] * game.costs(vector)
        assert total == pytest.approx(sum(map(oracle.stage_value, stages)), abs=1e-10)
