"""Where the closed forms are known, the solver, which never reads them, must meet them."""

import numpy as np
import pytest

import frontier as fr
from tests import oracle


def random_masses(rng, contexts, quirk):
    masses = rng.random((contexts, 2)) ** 2 + 1e-3
    if quirk == "TV = 0":
        masses[:, 1] = 0.3 * masses[:, 0]
    elif quirk == "TV = 1":
        masses = np.vstack([masses * [1, 0], masses * [0, 1]])
    elif quirk == "a group of 2%":
        masses = masses / masses.sum(axis=0) * [0.98, 0.02]
    elif quirk == "empty contexts":
        masses = np.vstack([masses, np.zeros((3, 2))])
    elif quirk == "masses of 1e-13":
        masses = np.vstack([masses / masses.sum(), [[1e-13, 0], [1e-13, 1e-13], [0.1, 1e-13]]])
    return masses


@pytest.mark.parametrize("nature", ["aware", "unaware"])
@pytest.mark.parametrize(
    "quirk", ["none", "TV = 0", "TV = 1", "a group of 2%", "empty contexts", "masses of 1e-13"]
)
def test_both_bounds_equal_the_grid_formula(nature, quirk):
    rng = np.random.default_rng(len(quirk))
    largest = (1000, 101) if quirk in ("none", "masses of 1e-13") else (400, 31)
    for contexts, actions in [(1, 2), (1, 101), (2, 3), (7, 2), (30, 21), (200, 4), largest]:
        masses = random_masses(rng, contexts, quirk)
        laws = masses / masses.sum(axis=0)
        tau = np.array([0, rng.random(), 0.5, 1 - 1 / (actions - 1), 0.995, 1])
        expected = oracle.grid_formula(
            nature, tau, np.abs(laws[:, 0] - laws[:, 1]).sum() / 2, actions
        )
        Q = fr.Distribution.from_joint(masses)
        curve = fr.solve(Q, nature=nature, actions=actions, tau=tau)
        assert curve.lower == pytest.approx(expected, abs=1e-6)
        assert curve.upper == pytest.approx(expected, abs=1e-6)
        for point in curve.points:
            played = Q.masses, point.strategy[..., 1], np.array(curve.actions), point.policy
            assert oracle.violation_of("group-calibration", *played) == pytest.approx(
                point.upper, abs=1e-6
            )
            assert oracle.violation_of("demographic-parity", *played) <= point.delta + 1e-9


def test_natures_best_strategy_is_not_always_pure():
    both = fr.compare(fr.Distribution.from_conditionals([[0.8, 0.2], [0.2, 0.8]]), actions=5, tau=1)
    assert [both["aware"].lower[0], both["unaware"].lower[0]] == pytest.approx([0.55, 0.25])
    assert both.aware_minus_unaware[0] == pytest.approx([0.3, 0.3])
