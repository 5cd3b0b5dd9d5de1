import math
import os
import sys
from dataclasses import replace

import matplotlib
import pytest
from hypothesis import settings
from matplotlib.figure import Figure

import frontier as fr
from frontier.reporting.study import study

# Workers already fill the cores, and OpenMP threads that wait for one are 20 times slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")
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


@pytest.fixture(autouse=True)
def _closed_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="session")
def Q():
    return fr.example("compas")


@pytest.fixture(scope="session")
def report(Q):
    return study(Q, "frontier report --actions 5", actions=5, rounds=3000)


@pytest.fixture(scope="session")
def runs(Q):
    return fr.simulate(Q, nature="unaware", tau=0.5, actions=5, rounds=3000, runs=4)


@pytest.fixture(scope="session")
def audit():
    return fr.audit(
        [0.2, 0.6, 0.3, 0.9, 0.4, 0.7] * 50,
        y_true=[0, 1, 0, 1, 1, 0] * 50,
        sensitive_features=list("aaabbb") * 50,
        features=[0, 1, 0, 1, 0, 1] * 50,
        actions=5,
    )


@pytest.fixture(scope="session")
def uneven(Q):
    """A frontier with every kind of point: infeasible, unbounded, timed out and exact."""
    solved = fr.solve(Q, actions=5, minimize="group-regret", delta=[0, 0.1, 0.2, 0.3], time_limit=0)
    ends = [(math.inf, math.inf), (0.3, math.inf), (0.12349, 0.23451), (0.1, 0.1)]
    points = (
        replace(point, lower=lower, upper=upper, timed_out=at == 2)
        for at, (point, (lower, upper)) in enumerate(zip(solved.points, ends, strict=True))
    )
    return replace(solved, points=tuple(points))


@pytest.fixture(scope="session")
def awkward():
    """A report whose every label is markup in some language."""
    groups = ["$5_%", "<script>alert(1)</script>", "_x\x1b[2J"]
    laws = dict(zip(groups, [[0.5, 0.3, 0.2], [0.2, 0.3, 0.5], [0.3, 0.4, 0.3]], strict=True))
    Q = fr.Distribution.from_conditionals(laws, contexts=["[/x]", "=1+1", r"$\frac$"])
    criterion = fr.Criterion("$a^$ <b>|\x1b[0m", lambda a, y, x, s: a - y, "l1")
    options = {"nature": "unaware", "tau": [0.25, 0.5, 0.75], "time_limit": 1, "rounds": 200}
    return study(replace(Q, name="<i>\x07"), "<u>", minimize=criterion, actions=3, **options)


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file exactly as given, and return its path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
