import numpy as np
import pytest

import frontier as fr
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.solver import paper_lp
from frontier.solver.best_reply import Frame, ResponseLP
from frontier.solver.budget import Budget
from frontier.solver.deadline import Deadline
from tests import oracle

CRITERIA = [*oracle.OBJECTIVES, "demographic-parity"]


@pytest.mark.parametrize("seed", range(60))
def test_partition_refinement_agrees_with_pulp_and_with_linprog(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 40), rng.integers(2, 5)
    masses, rates = rng.random(shape) ** 3, rng.random(shape)
    if seed % 2:  # degenerate: empty and proportional contexts, and outcomes that are certain
        masses, rates = rng.integers(0, 3, shape) + np.eye(shape[0], 1), rates.round()
    objective, constraint = map(str, rng.choice(CRITERIA, 2, replace=False))
    Q, forecasts = fr.Distribution.from_joint(masses), np.linspace(0, 1, rng.choice([2, 5, 11]))
    game = Game(Q, Rules.checked(actions=forecasts, minimize=objective, subject_to=constraint))
    strategy = np.stack([1 - rates, rates], axis=-1)
    program = ResponseLP(game, Frame(game), strategy, Budget(whole=0))
    for level in (0.0, 0.03, 0.3):
        levels = np.array([level])
        reply = program.solve(levels, Deadline())
        expected = oracle.best_reply(Q.masses, rates, forecasts, objective, {constraint: level})
        value = pytest.approx(expected, abs=1e-7)
        assert reply.value == value
        assert max(reply.line.bound(levels), 0) == value
        assert paper_lp.value(paper_lp.response_lp(game, strategy, levels)) == value
        if expected < np.inf:
            policy = program.most_accurate(reply, Deadline())
            chances = policy.probabilities[policy.blocks].toarray()
            assert oracle.violation_of(objective, Q.masses, rates, forecasts, chances) == value
            assert (
                oracle.violation_of(constraint, Q.masses, rates, forecasts, chances) < level + 1e-9
            )
