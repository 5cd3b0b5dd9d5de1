import matplotlib
import pytest
from hypothesis import settings

import frontier as fr

matplotlib.use("Agg")
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def small():
    """Three contexts, two groups and TV = 0.4."""
    return fr.Distribution.from_joint(
        [[0.30, 0.04], [0.18, 0.12], [0.12, 0.24]],
        outcome_rates=[[0.2, 0.1], [0.5, 0.35], [0.8, 0.9]],
    )


@pytest.fixture(scope="session")
def three_groups():
    return fr.Distribution.from_counts([[20, 27, 24], [47, 8, 55], [3, 20, 5]])
