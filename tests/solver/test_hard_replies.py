"""The response LP with tiny masses, and with too little time."""

import math
import warnings

import numpy as np
import pytest

import frontier as fr
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.solver import block_lp, blocks
from frontier.solver.best_reply import ResponseLP
from frontier.solver.deadline import Deadline
from frontier.solver.frame import Frame
from frontier.solver.highs import LinearProgram, OutOfTimeError
from tests import oracle


def test_tiny_masses_fail_no_step_of_the_search():
    masses = np.array([[0, 9, 0, 5], [3, 0, 4, 3], [9, 0, 1, 2]])
    options = {"actions": [0.2, 0.3, 0.5, 0.7], "delta": 0.27}
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*failed")
        curve = fr.solve(fr.Distribution.from_joint(np.maximum(masses, 1e-8)), **options)
    without = fr.solve(fr.Distribution.from_joint(masses), **options)
    assert curve.lower <= without.upper + 1e-6 and without.lower <= curve.upper + 1e-6
    assert fr.verify(curve)


def tiny_games():
    masses = [[9, 9, 9, 1e-10], [6, 1, 2, 8], [1e-10, 9, 1e-10, 1e-10], [5, 4, 7, 2]]
    rates = [[0.7, 0.6, 0.7, 0.5], [0.1, 0.4, 0.4, 0.2], [0.2, 0.8, 0.5, 0.9], [0.3, 0.6, 0.8, 0.3]]
    yield np.array(masses), np.array(rates), [0.3, 1.0], 0.01
    rng = np.random.default_rng(0)
    for _ in range(40):
        masses = rng.integers(1, 10, (rng.integers(2, 6), rng.integers(2, 5))).astype(float)
        masses[1:][rng.random(masses[1:].shape) < 0.4] = 10.0 ** -rng.integers(7, 13)
        actions = np.sort(rng.choice(11, rng.integers(2, 6), replace=False)) / 10
        yield masses, rng.random(masses.shape).round(1), actions, rng.integers(30) / 100


def test_the_observed_frontier_is_exact_with_tiny_masses():
    for masses, rates, actions, delta in tiny_games():
        Q = fr.Distribution.from_joint(masses, outcome_rates=rates)
        curve = fr.solve(Q, nature="observed", actions=actions, delta=delta)
        rounded, levels = Q.masses * (masses >= 1), {"demographic-parity": delta}
        value = oracle.best_reply(rounded, rates, np.array(actions), "group-calibration", levels)
        assert curve.lower[0] == pytest.approx(value, abs=1e-4)
        assert curve.upper[0] - curve.lower[0] < 1e-7


def random_q(contexts, groups):
    masses, rates = np.random.default_rng(0).random((2, contexts, groups))
    return fr.Distribution.from_joint(masses, outcome_rates=rates)


def test_an_lp_that_cannot_be_built_in_time_is_not_begun(monkeypatch):
    monkeypatch.setattr(block_lp, "PER_ROW", 100.0)
    monkeypatch.setattr(Frame, "matrix", property(lambda _: pytest.fail("It was begun.")))
    curve = fr.solve(random_q(5, 3), nature="observed", actions=5, delta=0.01, time_limit=60)
    assert curve.points[0].timed_out and fr.verify(curve)


class Countdown(Deadline):
    """A deadline that passes when it has been read so many times."""

    def __init__(self, readings):
        super().__init__()
        self.readings = readings

    @property
    def remaining(self):
        self.readings -= 1
        return math.inf if self.readings >= 0 else 0.0


def test_a_reply_that_is_stopped_anywhere_stops_at_once_and_is_true():
    Q, levels = random_q(300, 8), np.array([0.01])
    game = Game(Q, Rules.checked(actions=7))
    strategy = np.stack([1 - Q.outcome_rates, Q.outcome_rates], axis=-1)
    unlimited = Countdown(10**6)
    exact = ResponseLP(game, Frame(game), strategy).solve(levels, unlimited).value
    for readings in range(5, 10**6 - unlimited.readings, 11):
        program, deadline = ResponseLP(game, Frame(game), strategy), Countdown(readings)
        reply = program.solve(levels, deadline)
        value, parity = blocks.violations(game, reply.policy, game.outcome_masses(strategy))
        assert reply.timed_out and deadline.readings >= -3
        assert reply.line.bound(levels) - 1e-9 <= exact <= value + 1e-9 and parity < 0.01 + 1e-9
    assert program.solve(levels, Deadline()).value == pytest.approx(exact, abs=1e-8)


def test_highs_stops_when_its_time_is_up():
    matrix, program = np.random.default_rng(0).random((200, 400)), LinearProgram()
    program.load(np.ones(400), matrix, np.ones(200), np.full(200, np.inf), np.zeros(400))
    with pytest.raises(OutOfTimeError):
        program.solve(1e-6)
    assert program.solve().value > 0
