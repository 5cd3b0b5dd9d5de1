import tracemalloc

import numpy as np
import pytest

import frontier as fr
from frontier.base.codec import MOST_LISTED
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.game.sweeps import best_strategy
from tests import oracle

# From the whole LP handed to HiGHS, apart from this project, at δ = 0, 0.05, 0.1 and 0.2.
WHOLE_LP = {
    "compas": [0.1322794, 0.0822794, 0.0322794, 0.0227912],
    "compas-all": [0.3776684, 0.2621524, 0.1938271, 0.1912123],
    "adult": [0.1962760, 0.1462760, 0.0962760, 0.0015430],
}
# The least error rate on COMPAS at δ = 0, 0.05 and 0.1, from error-parity 0.3.12.
ERROR_PARITY = {
    "demographic-parity": [0.3523225, 0.3476659, 0.3438126],
    "equalized-odds": [0.3509314, 0.3454338, 0.3416992],
    "equal-opportunity": [0.3491684, 0.3454338, 0.3416992],
}


@pytest.mark.parametrize("name", WHOLE_LP)
def test_observed_frontiers_match_the_whole_lp(name):
    Q = fr.example(name)
    curve = fr.solve(Q, nature="observed", delta=[0, 0.05, 0.1, 0.2], confidence=None)
    assert curve.lower == pytest.approx(WHOLE_LP[name], abs=1e-7)
    assert curve.upper == pytest.approx(WHOLE_LP[name], abs=1e-7)
    played = Q.masses, Q.outcome_rates, np.array(curve.actions), curve.points[1].policy
    assert oracle.violation_of("group-calibration", *played) == pytest.approx(curve.upper[1])
    assert oracle.violation_of("demographic-parity", *played) <= 0.05 + 1e-9


@pytest.mark.parametrize("constraint", ERROR_PARITY)
def test_least_error_rates_match_error_parity(constraint):
    blind = fr.example("compas")
    Q = fr.Distribution.from_joint(  # the Player sees the group too
        np.vstack([blind.masses * [1, 0], blind.masses * [0, 1]]),
        outcome_rates=np.vstack([blind.outcome_rates] * 2),
    )
    curve = fr.solve(
        Q,
        nature="observed",
        actions=2,
        minimize="loss",
        subject_to=constraint,
        delta=[0, 0.05, 0.1],
    )
    assert curve.lower == pytest.approx(ERROR_PARITY[constraint], abs=1e-7)
    assert curve.upper == pytest.approx(ERROR_PARITY[constraint], abs=1e-7)


@pytest.mark.parametrize("objective", ["group-calibration", "group-regret", "loss"])
def test_the_frontier_rises_with_the_radius_to_the_aware_one(small, objective):
    options = {"actions": 5, "tau": [0, 0.5, 1], "minimize": objective}
    curves = [fr.solve(small, nature="observed", radius=r, **options) for r in (0, 0.05, 0.3, 1)]
    aware = fr.solve(small, **options)
    for near, far in zip(curves, [*curves[1:], aware], strict=True):
        assert (near.lower <= far.upper + 1e-9).all()
        assert np.abs(near.points[1].strategy[..., 1] - small.outcome_rates).max() <= near.radius
    assert curves[-1].lower == pytest.approx(aware.lower, abs=1e-6)
    assert curves[-1].upper == pytest.approx(aware.upper, abs=1e-6)


def test_thousands_of_atoms_need_no_square_matrix_and_are_rechecked(tmp_path):
    rng, rows = np.random.default_rng(0), 3_000
    people = {f"column {k}": rng.integers(4, size=rows) for k in range(6)}
    Q = fr.Distribution.from_data(
        rng.integers(2, size=rows),
        sensitive_features=people,
        y_true=rng.integers(2, size=rows),
        overlap=True,
    )
    assert Q.atoms.groups.size > MOST_LISTED  # so that a file holds them as an array
    game = Game(Q, Rules.checked(nature="observed", actions=2))
    tracemalloc.start()
    nature, distances = game.nature, game.seen_distances
    assert nature.awareness == 1 and distances[0, 1] == pytest.approx(1)
    strategy = best_strategy(game, np.ones(game.payoffs.size))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(strategy[..., 1], Q.atoms.outcome_rates) and peak < game.atoms**2
    options = {"nature": "observed", "actions": 2, "minimize": "loss", "confidence": None}
    fr.solve(Q, tau=0.5, **options).save(tmp_path / "atoms.json")
    assert fr.verify(tmp_path / "atoms.json")
