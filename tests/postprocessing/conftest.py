from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import frontier as fr


def draw_people(rows, groups=2, seed=0):
    """The features tell something of the group, and the outcome depends on both."""
    rng = np.random.default_rng(seed)
    s = rng.integers(groups, size=rows)
    X = rng.normal(size=(rows, 3)) + np.outer(s, [0.7, 1.5, 0]) + np.outer(s == 1, [0, 0, 1])
    y = rng.random(rows) < expit(1.5 * X[:, 0] - 0.3 * X[:, 2] + 0.4 * s - 0.6 * groups + 0.5)
    table = pd.DataFrame(X, columns=["income", "height", "age"])
    pay = 2 * X[:, 0] + X[:, 2] + rng.normal(size=rows)
    grade = np.array(["low", "mid", "top"])[np.digitize(pay, [0, 2])]
    return SimpleNamespace(
        X=table, y=y.astype(int), s=np.array(list("abcdefgh"))[s], pay=pay, grade=grade
    )


def gap_of(forecasts, rows, subject_to="demographic-parity"):
    among = {
        "demographic-parity": [rows.y >= 0],
        "equal-opportunity": [rows.y == 1],
        "equalized-odds": [rows.y == 0, rows.y == 1],
    }[subject_to]
    means = [[forecasts[part & (rows.s == s)].mean() for s in set(rows.s)] for part in among]
    return np.ptp(means, axis=1).max()


@pytest.fixture(scope="session")
def people():
    return draw_people


@pytest.fixture
def gap():
    return gap_of


@pytest.fixture
def rows():
    return draw_people(600)


@pytest.fixture(scope="session")
def fitted():
    def fit(rows, estimator=None, given=None, **options):
        estimator = LogisticRegression() if estimator is None else estimator
        model = fr.PostProcessor(estimator, **{"cv": 2, "random_state": 0} | options)
        return model.fit(rows.X, rows.y, sensitive_features=rows.s, **given or {})

    return fit


@pytest.fixture(scope="session")
def decider(fitted):
    """Decisions alone are the quickest to tune, for tests that are not about the forecasts."""
    return partial(fitted, actions=2)
