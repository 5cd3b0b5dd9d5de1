"""Plays each named response against many strategies of Nature's, and checks what it promises.

A rule takes q as mean outcomes (contexts, groups), and gives p as (contexts, sorted actions).
"""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pytest

from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.population.distribution import Distribution
from frontier.solver.bounds.promises import ceilings
from frontier.solver.bracketing import Bracketing, Goal
from frontier.solver.deadline import Deadline
from frontier.solver.methods import FORMULAS

CRITERIA = [
    "group-calibration",
    "worst-group-calibration",
    "weighted-group-calibration",
    "calibration",
    "regret",
    "group-regret",
    "loss",
    "demographic-parity",
    "equalized-payoffs",
]
ACTIONS = {
    "two": [0, 1],
    "three": [0, 0.5, 1],
    "six": np.linspace(0, 1, 6),
    "fine": np.linspace(0, 1, 21),
    "uneven": [1, 0.15, 0, 0.9],
    "inner": [0.2, 0.35, 0.7],
    "low": [0, 0.3],
    "single": [0.8],
}


def named_guarantees(game, deltas):
    state = Bracketing(
        game, [np.full(len(game.rules.names) - 1, delta) for delta in deltas], Goal(), Deadline()
    )
    return [one for method in FORMULAS if method.applies(state) for one in method.run(state)]


@dataclass
class Setting:
    masses: np.ndarray  # (contexts, groups)
    actions: np.ndarray  # sorted
    outcomes: np.ndarray
    rewards: np.ndarray  # (contexts, groups, outcomes, actions)
    strategy: np.ndarray  # (contexts, groups, outcomes)

    def __post_init__(self):
        self.shares = self.masses.sum(axis=0)
        self.laws = self.masses / self.shares
        self.q = self.strategy @ self.outcomes
        self.group_means = (self.laws * self.q).sum(axis=0)
        self.tv = max(np.abs(a - b).sum() / 2 for a, b in product(self.laws.T, repeat=2))
        self.earned = np.einsum("xs,xsy,xsya->xsa", self.masses, self.strategy, self.rewards)

    def nearest(self, forecasts):
        forecasts = np.broadcast_to(forecasts, len(self.masses))
        return np.eye(len(self.actions))[np.abs(forecasts[:, None] - self.actions).argmin(axis=1)]

    def rounded(self, forecasts):
        """The two neighbouring actions, mixed so that the mean is kept."""
        forecasts = np.broadcast_to(forecasts, len(self.masses))
        hats = np.eye(len(self.actions))
        return np.column_stack([np.interp(forecasts, self.actions, hat) for hat in hats])

    def cell(self, q):
        """The lower end of the grid cell that holds each q."""
        return np.minimum((q * (len(self.actions) - 1)).astype(int), len(self.actions) - 2)

    def violations(self, p):
        residuals = np.einsum("xs,xa,xsa->sa", self.masses, p, self.actions - self.q[..., None])
        earned = np.einsum("xsa,xa->s", self.earned, p)
        regrets = self.earned.sum(axis=0) - earned[:, None]
        return {
            "calibration": np.abs(residuals.sum(axis=0)).sum(),
            "group-calibration": np.abs(residuals / self.shares[:, None]).sum(),
            "worst-group-calibration": (np.abs(residuals).sum(axis=1) / self.shares).max(),
            "weighted-group-calibration": np.abs(residuals).sum(),
            "regret": max(regrets.sum(axis=0).max(), 0),
            "group-regret": max(regrets.max(), 0),
            "demographic-parity": np.ptp(p @ self.actions @ self.laws),
            "equalized-payoffs": np.ptp(earned / self.shares),
            "loss": max(-earned.sum(), 0),
        }


def best_constant(game):
    return game.nearest(game.actions[game.earned.sum(axis=(0, 1)).argmax()])


def mean(game):
    return game.nearest(game.shares @ game.group_means)


def coin(game):
    return game.rounded(0.5)


def follow(game):
    return game.nearest(game.q[:, 0])


def pool(game):
    return game.nearest(np.median(game.group_means))


def median(game, by_mass=False):
    weights = game.masses if by_mass else game.laws
    costs = np.einsum("xs,xsc->xc", weights, np.abs(game.q[:, :, None] - game.q[:, None, :]))
    return game.nearest(game.q[np.arange(len(costs)), costs.argmin(axis=1)])


def weighted_median(game):
    return median(game, by_mass=True)


def weighted_pool(game):
    means = game.group_means
    return game.nearest(min(means, key=lambda c: game.shares @ np.abs(means - c)))


def hedge(game, chance):
    return chance * median(game) + (1 - chance) * pool(game)


def lean(game, delta, slope):
    chance = delta / max(np.ptp(game.group_means), delta)
    return chance * game.rounded(game.q[:, 0]) + (1 - chance) * pool(game)


def midrange(game, delta):
    means = game.group_means
    chance = min(1.0, delta / (np.ptp(means) or 1e-300))
    pooled = game.nearest((means.min() + means.max()) / 2)
    return chance * game.rounded(game.q[:, 0]) + (1 - chance) * pooled


def straddle(game):
    cells = game.cell(game.q[np.arange(len(game.q)), game.laws.argmax(axis=1)])
    hats = np.eye(len(game.actions))
    return (hats[cells] + hats[cells + 1]) / 2


def bridge(game, delta):
    h, (low, high) = game.actions[1], np.sort(game.group_means)
    excess = high - low - h
    if excess <= 0:
        return pool(game)
    own, shared = np.zeros((len(game.q), len(game.actions))), np.zeros(len(game.actions))
    for x, (laws, q) in enumerate(zip(game.laws, game.q[:, 0], strict=True)):
        k = game.cell(q)
        a, b = game.actions[k : k + 2]
        theta = np.ptp(laws) / laws.max() if laws.any() else 1.0
        g, z = (1 - theta) * laws.mean(), np.clip((a - low) / excess, 0, 1)
        own[x, k : k + 2] = theta / 2 + (1 - theta) * np.array([z, 1 - z])
        shared[k] += g * (q - a) / max(excess, a - low) * (a > low)
        shared[k + 1] += g * (b - q) / max(excess, high - b) * (b < high)
    p = (own + shared) / (1 + shared.sum())
    gap = np.ptp(p @ game.actions @ game.laws)
    return p if gap <= delta else delta / gap * p + (1 - delta / gap) * pool(game)


def minimax_constant(game):
    """It is a group's mean, or the point where two groups suffer alike."""
    roots, means = np.sqrt(game.shares), game.group_means
    pairs = map(list, combinations(range(len(means)), 2))
    candidates = [*means, *(np.average(means[pair], weights=roots[pair]) for pair in pairs)]
    return min(candidates, key=lambda c: (game.shares * (c - means) ** 2).max())


def centre(game):
    return game.rounded(minimax_constant(game))


def shrink(game, delta):
    c = minimax_constant(game)
    return game.rounded(c + delta / game.tv * (game.q[:, 0] - c))


def blend(game, weights):
    pulls = game.masses * weights + 1e-300
    return game.rounded(np.average(game.q, weights=pulls, axis=1))


RULES = {
    rule.__name__.replace("_", "-"): rule
    for rule in (
        *(best_constant, mean, coin, follow, pool, median, hedge, lean, midrange),
        *(straddle, bridge, centre, shrink, blend, weighted_pool, weighted_median),
    )
}


def random_distribution(rng, groups):
    masses = rng.random((rng.integers(1, 6), groups)) ** 3 * rng.random(groups) ** 2
    masses *= rng.random(masses.shape) < 0.8
    masses[rng.integers(len(masses), size=groups), np.arange(groups)] += 0.01
    return Distribution.from_joint(masses, rng.random(masses.shape))


def strategies(rng, Q, rules):
    """Random ones, extreme ones, the published worst, and those that sit between two actions."""
    contexts, groups = Q.masses.shape
    shape = (contexts, 1 if rules.nature == "unaware" else groups)
    if not rules.is_binary:
        count = len(rules.outcomes)
        yield from rng.dirichlet(np.full(count, 0.3), (8, *shape))
        yield from np.eye(count)[rng.integers(count, size=(8, *shape))]
        return
    actions = np.sort(rules.forecasts)
    awkward = np.r_[0, 1, (actions[1:] + actions[:-1]) / 2]
    camps = np.arange(groups) % 2
    rates = [
        *rng.random((4, *shape)),
        *rng.integers(2, size=(4, *shape)),
        *rng.choice(awkward, (4, *shape)),
        *(np.full(shape, rate) for rate in (0, 1, *rng.choice(awkward, 2))),
        camps if shape[1] > 1 else (Q.conditionals @ (camps - 0.5) > 0)[:, None],
    ]
    for q in rates:
        q = np.broadcast_to(q, shape).astype(float)
        if rules.nature == "observed":
            q = np.clip(q, Q.outcome_rates - rules.radius, Q.outcome_rates + rules.radius)
        yield np.stack([1 - q, q], axis=-1)


def check_promises(rng, groups, **options):
    """Returns the responses that were checked."""
    Q, names = random_distribution(rng, groups), CRITERIA if groups > 1 else CRITERIA[:7]
    also = dict.fromkeys(names[1:], 1.0)
    rules = Rules.checked(minimize=names[0], subject_to="none", also=also, **options)
    game = Game(Q, rules)
    guarantees = named_guarantees(game, [tau * Q.tv for tau in (0, 0.3, 0.9, 1.2)])
    actions, outcomes = np.sort(rules.forecasts), np.array(rules.outcomes, dtype=float)
    shape = (*Q.masses.shape, len(outcomes), len(actions))
    reward = rules.reward or (lambda a, y, x, s: -((a - y) ** 2))
    x, s, y, a = np.indices(shape)
    rewards = reward(actions[a], outcomes[y], x, s)
    for strategy in strategies(rng, Q, rules):
        setting = Setting(
            Q.masses, actions, outcomes, rewards, np.broadcast_to(strategy, shape[:3])
        )
        plays = [
            (g.response.kind, RULES[g.response.kind](setting, **vars(g.response)), g.bounds)
            for g in guarantees
        ]
        plays.append(("any play", setting.nearest(rng.integers(2, size=shape[0])), ceilings(game)))
        for response, p, bounds in plays:
            assert p.min() >= -1e-12
            assert np.abs(p.sum(axis=1) - 1).max() < 1e-12
            violations = setting.violations(p)
            for name, bound in zip(names, bounds, strict=True):
                assert violations[name] <= bound + 1e-12, (response, name, Q.masses, strategy)
    return {guarantee.response.kind for guarantee in guarantees}


@pytest.mark.parametrize("actions", ACTIONS)
@pytest.mark.parametrize("nature", ["aware", "unaware", "observed"])
def test_promises_hold(nature, actions):
    rng = np.random.default_rng([len(nature), *actions.encode()])
    radius = 0.3 if nature == "observed" else None
    for groups in (1, 2, 2, 2, 3, 4, 5):
        check_promises(rng, groups, nature=nature, radius=radius, actions=ACTIONS[actions])


@pytest.mark.parametrize("outcomes", [[0.2, 0.9], [1, 0], [0, 0.4, 1]])
@pytest.mark.parametrize("nature", ["aware", "unaware"])
def test_promises_hold_for_other_outcomes(nature, outcomes):
    rng = np.random.default_rng(1)
    for groups, actions in product((2, 3), ("three", "uneven", "inner")):
        check_promises(rng, groups, nature=nature, outcomes=outcomes, actions=ACTIONS[actions])


@pytest.mark.parametrize("nature", ["aware", "unaware"])
def test_promises_hold_for_another_reward(nature):
    def reward(a, y, x, s):
        return -3 * abs(a - y) * (1 + s) - a * x

    rng = np.random.default_rng(2)
    for groups in (1, 2, 3):
        check_promises(rng, groups, nature=nature, reward=reward, actions=5)


@pytest.mark.parametrize(("nature", "response"), [("aware", "hedge"), ("unaware", "lean")])
@pytest.mark.parametrize("groups", [3, 4])
def test_the_joint_bounds_hold_at_every_vertex(nature, response, groups):
    rng = np.random.default_rng(groups)
    Q = Distribution.from_joint(rng.random((2 if nature == "aware" else 6, groups)) ** 2)
    rules = Rules.checked(nature=nature, actions=201)
    guarantees = named_guarantees(Game(Q, rules), [0.3 * Q.tv])
    joint = [g for g in guarantees if g.response.kind == response]
    assert joint
    shape, cells = (*Q.masses.shape, 2), groups if nature == "aware" else 1
    for vertex in product([0, 1], repeat=len(Q.masses) * cells):
        strategy = np.broadcast_to(np.eye(2)[np.reshape(vertex, (-1, cells))], shape)
        setting = Setting(
            Q.masses, rules.forecasts, np.arange(2), np.zeros((*shape, 201)), strategy
        )
        for g in joint:
            violations = setting.violations(RULES[response](setting, **vars(g.response)))
            assert ([violations[name] for name in rules.names] <= g.bounds + 1e-12).all()


def test_every_rule_is_played():
    rng, games = np.random.default_rng(3), product((2, 2, 2, 3, 3), ("aware", "unaware"))
    played = [check_promises(rng, groups, nature=n, actions=5) for groups, n in games]
    assert set().union(*played) == set(RULES)
