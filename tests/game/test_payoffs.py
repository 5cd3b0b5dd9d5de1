import numpy as np
import pytest

import frontier as fr
from frontier.game import sweeps
from frontier.game.game import Game
from frontier.game.rules import Rules
from tests import oracle


@pytest.mark.parametrize("name", [*oracle.OBJECTIVES, "demographic-parity"])
def test_every_form_of_a_payoff_matches_its_definition(three_groups, name):
    rng, forecasts = np.random.default_rng(0), np.array([0.7, 0.0, 0.25, 1.0])
    game = Game(three_groups, Rules.checked(actions=forecasts, minimize=name, subject_to=None))
    expected = oracle.payoff(name, forecasts, three_groups.shares)
    direction, masses = rng.standard_normal(game.payoffs.size), rng.random(game.payoffs.shape)

    assert game.table.toarray().reshape(expected.shape) == pytest.approx(expected)
    assert game.costs(direction)[0] == pytest.approx(expected @ direction)
    total = np.einsum("sya,syad->d", masses[0], expected)
    assert game.payoffs.total(masses) * game.scale == pytest.approx(total)


def test_sweeps_do_not_depend_on_the_number_of_threads(monkeypatch):
    rng = np.random.default_rng(0)
    game = Game(fr.Distribution.from_joint(rng.random((50_000, 2))), Rules.checked(actions=5))
    direction, results = rng.standard_normal(game.payoffs.size), []
    for threads in (1, 3):
        monkeypatch.setattr(sweeps.os, "cpu_count", lambda threads=threads: threads)
        strategy = sweeps.best_strategy(game, direction)
        cheapest, total = sweeps.cheapest_actions(game, direction, game.outcome_masses(strategy))
        results.append((strategy.tobytes(), cheapest.tobytes(), total))
    assert results[0] == results[1]
