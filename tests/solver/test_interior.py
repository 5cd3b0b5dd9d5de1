"""The interior-point method, against the whole LP and against the refinement alone."""

import math
from itertools import product

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import frontier as fr
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.solver import best_reply
from frontier.solver.best_reply import ResponseLP
from frontier.solver.block_lp import BlockLP
from frontier.solver.budget import Budget
from frontier.solver.deadline import Deadline
from frontier.solver.frame import Frame
from frontier.solver.interior import finishing, method
from frontier.solver.interior.columns import Kept
from frontier.solver.interior.program import Program
from tests import oracle

PARITY = "demographic-parity"
INTERIOR, HIGHS = Budget(whole=0, simplex=0), Budget(whole=math.inf, simplex=math.inf)


def random_q(seed, contexts=120, groups=3):
    """Even seeds have rates that follow the laws, and every third seed has ties and zeros."""
    rng = np.random.default_rng(seed)
    masses, rates = rng.random((2, contexts, groups)) ** 2
    if seed % 2 == 0:
        rates = np.clip(masses[:, :1] / masses.sum(axis=1, keepdims=True) + rates - 0.3, 0, 1)
    if seed % 3 == 0:
        masses, rates = (2 * masses).round(), (2 * rates).round() / 2
    return fr.Distribution.from_joint(masses, outcome_rates=rates)


def observed(Q, budget, delta=(0, 0.02, 0.5), actions=6, **options):
    """At each level in turn, the two bounds and the policy that users would get."""
    game = Game(Q, Rules.checked(nature="observed", actions=actions, **options))
    rates = Q.atoms.outcome_rates
    program = ResponseLP(game, Frame(game), np.stack([1 - rates, rates], axis=-1), budget)
    bounds, policies = [], []
    for levels in map(game.rules.levels, delta):
        reply = program.solve(levels, Deadline())
        policy = program.most_accurate(reply, Deadline())
        bounds.append([max(reply.line.bound(levels), 0), reply.value])
        policies.append(policy and policy.probabilities[policy.blocks].toarray())
    return np.array(bounds), policies


def squared_error(Q, policy):
    forecasts, positives = np.linspace(0, 1, policy.shape[1]), Q.masses * Q.outcome_rates
    errors = np.outer(positives.sum(axis=1), 1 - 2 * forecasts)
    errors += np.outer(Q.masses.sum(axis=1), forecasts**2)
    return (policy * errors).sum() + positives.sum()


@pytest.fixture
def unaided(monkeypatch):
    """HiGHS may solve one block and no more, so every other answer is the method's own."""
    solve = BlockLP.solve

    def solve_one(self, *arguments):
        assert self.blocks.max() == 0
        return solve(self, *arguments)

    monkeypatch.setattr(BlockLP, "solve", solve_one)
    return monkeypatch


@pytest.mark.parametrize("seed", range(6))
def test_it_agrees_with_the_whole_lp(seed, unaided):
    Q, deltas = random_q(seed, groups=2 + seed % 4), [0, 0.02, 0.03, 0.5]
    game = Q.masses, Q.outcome_rates, np.linspace(0, 1, 6)
    for delta, bounds, policy in zip(deltas, *observed(Q, INTERIOR, deltas), strict=True):
        value = oracle.best_reply(*game, "group-calibration", {PARITY: delta})
        assert bounds == pytest.approx([value] * 2, abs=1e-8)
        played = oracle.violation_of("group-calibration", *game, policy)
        assert played == pytest.approx(value, abs=1e-8)
        assert oracle.violation_of(PARITY, *game, policy) < delta + 1e-9


@pytest.mark.parametrize(("contexts", "groups", "actions"), [(200, 8, 6), (400, 2, 101)])
def test_a_whole_frontier_is_exact_and_verifies(contexts, groups, actions):
    Q = random_q(2, contexts, groups)
    curve = fr.solve(Q, nature="observed", actions=actions, tau=[0.1, 0.2, 0.3, 0.4, 1])
    assert (curve.upper - curve.lower).max() < 1e-7 and fr.verify(curve)


def overlapping():
    rng = np.random.default_rng(0)
    x, sex, age = np.array(list(product(range(120), range(2), range(2)))).T
    return fr.Distribution.from_data(
        x,
        sensitive_features={"sex": sex, "age": age},
        y_true=rng.random(len(x)) ** (1 + sex),
        sample_weight=rng.random(len(x)) ** 2,
        overlap=True,
    )


WORST_BIAS = fr.Criterion("bias", lambda a, y, x, s: [a - y, a * (a - y)], "linf", by_group=True)


@pytest.mark.parametrize(
    ("Q", "options"),
    [
        (random_q(2), {"minimize": "worst-group-calibration"}),
        (random_q(2), {"minimize": "weighted-group-calibration"}),
        (random_q(4), {"subject_to": "equalized-odds"}),
        (random_q(4), {"also": {"loss": 0.5, "calibration": 0.5}}),
        (random_q(1), {"subject_to": WORST_BIAS, "delta": [0.25, 0.5]}),
        (random_q(2), {"minimize": "loss", "subject_to": "group-calibration", "delta": [0.5]}),
        (overlapping(), {}),
    ],
)
def test_it_agrees_with_highs_on_other_criteria(Q, options, unaided):
    bounds, _ = observed(Q, INTERIOR, **options)
    unaided.undo()
    assert bounds == pytest.approx(observed(Q, HIGHS, **options)[0], abs=1e-8)


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_ties_go_to_the_accurate_reply(seed, unaided):
    Q = random_q(seed, contexts=300)
    _, policies = observed(Q, INTERIOR)
    unaided.undo()
    for policy, best in zip(policies, observed(Q, HIGHS)[1], strict=True):
        assert squared_error(Q, policy) < squared_error(Q, best) + 0.01


def break_down(*arguments):
    raise method.BreakdownError


def mislead(self, levels, deadline, answers=method.InteriorPoints.answers):
    """The answers to a looser level, whose policies have too low a value."""
    return answers(self, levels + 0.01, deadline)


@pytest.mark.parametrize(
    "sabotage",
    [(finishing.Newton, "corrected", break_down), (method.InteriorPoints, "answers", mislead)],
)
def test_highs_finishes_what_goes_wrong(sabotage, monkeypatch):
    Q = random_q(2, contexts=400)
    monkeypatch.setattr(*sabotage)
    assert observed(Q, INTERIOR)[0] == pytest.approx(observed(Q, HIGHS)[0], abs=1e-8)


def test_highs_finishes_what_too_few_steps_leave_open():
    Q, hasty = random_q(2, contexts=400), Budget(whole=0, simplex=0, interior_steps=3)
    assert observed(Q, hasty)[0] == pytest.approx(observed(Q, HIGHS)[0], abs=1e-8)


@pytest.mark.parametrize("options", [{"minimize": "group-regret"}, {"minimize": "loss"}])
def test_other_criteria_are_left_to_highs(options):
    game = Game(random_q(1, groups=8), Rules.checked(actions=21, **options))
    assert best_reply.most_blocks(game, Frame(game), INTERIOR) == math.inf


def test_prices_are_carried_to_the_next_level(unaided):
    Q = random_q(2, contexts=1000, groups=4)
    game = Game(Q, Rules.checked(nature="observed", actions=11))
    strategy = np.stack([1 - Q.outcome_rates, Q.outcome_rates], axis=-1)
    cold, warm = (ResponseLP(game, Frame(game), strategy, INTERIOR) for _ in range(2))
    warm.solve(np.array([0.02]), Deadline())
    before = warm.work
    values = [program.solve(np.array([0.03]), Deadline()).value for program in (cold, warm)]
    assert values[0] == pytest.approx(values[1], abs=1e-8)
    assert warm.work - before < cold.work


def test_threads_change_no_digit(unaided):
    Q, results = random_q(2, contexts=1500, groups=8), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            before = threadpool_info()
            bounds, (policy,) = observed(Q, INTERIOR, [0.02], actions=21)
            assert threadpool_info() == before
        results.append(np.r_[bounds[0], policy.ravel()])
    assert np.array_equal(*results)


def test_the_curvature_is_each_contexts_weighted_covariance():
    Q, rng = random_q(1, contexts=30), np.random.default_rng(0)
    game = Game(Q, Rules.checked(nature="observed", actions=7))
    strategy = np.stack([1 - Q.outcome_rates, Q.outcome_rates], axis=-1)
    program = Program(game, Frame(game), game.outcome_masses(strategy))
    kept = Kept(program, rng.integers(7, size=30), rng.choice(210, 90, replace=False), 0.0)
    weights = 10 ** rng.uniform(-2, 2, kept.count)
    columns = np.array([kept.priced(unit)[: kept.count] for unit in np.eye(program.size)])
    centred = columns - [kept.total(weights * row) / kept.total(weights) for row in columns]
    expected = np.triu(centred * weights @ centred.T)
    assert np.triu(kept.curvature(weights)) == pytest.approx(expected, abs=1e-8)


def test_a_long_finish_is_resumed_at_the_next_level(unaided):
    Q, deltas, resumed = random_q(2, contexts=150, groups=6), [0.1, 0.11, 0.12], []
    unaided.setattr(method, "LONG", 0)  # a finish that is long enough would take seconds
    unaided.setattr(method, "thinned", lambda last: resumed.append(last) or finishing.thinned(last))
    bounds, _ = observed(Q, INTERIOR, deltas, actions=21)
    unaided.undo()
    assert resumed and bounds == pytest.approx(observed(Q, HIGHS, deltas, actions=21)[0], abs=1e-8)
