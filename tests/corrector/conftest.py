from typing import NamedTuple

import numpy as np
import pytest
from scipy.special import expit


class People(NamedTuple):
    feature: np.ndarray
    group: np.ndarray
    chance: np.ndarray  # of group 1, given the feature
    score: np.ndarray  # the true chance of outcome 1
    outcome: np.ndarray


@pytest.fixture(scope="session")
def people():
    """The scores are right, and their gap is about 0.15."""
    rng = np.random.default_rng(0)
    feature, merit = rng.standard_normal((2, 12_000))
    chance, score = expit(2.5 * feature), expit(0.6 * feature + 1.2 * merit)
    group, outcome = (rng.random((2, 12_000)) < [chance, score]).astype(int)
    return People(feature, group, chance, score, outcome)
