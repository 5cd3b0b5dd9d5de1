import json

import numpy as np
import pytest

from frontier.base.files import to_json
from frontier.display.result import document_of
from frontier.frontiers.solving import compare
from frontier.population.distribution import Distribution


@pytest.fixture(scope="session")
def solved():
    """Solves a seeded random game, and gives its document as a file would hold it."""

    def solve(contexts=3, groups=2, *, seed=0, Q=None, **options):
        rng = np.random.default_rng(seed)
        masses, rates = rng.random((2, contexts, groups))
        Q = Q or Distribution.from_joint(masses**2, rates)
        return json.loads(to_json(document_of(compare(Q, **{"actions": 5} | options))))

    return solve


@pytest.fixture
def without_scip(monkeypatch):
    """The fast bounds alone, with short climbs, so that a level never waits on the clock."""
    monkeypatch.setattr("frontier.solver.bounds.scip.coarsenings", lambda game: [])
    monkeypatch.setattr("frontier.solver.climbing.MOST_STARTS", 2)
