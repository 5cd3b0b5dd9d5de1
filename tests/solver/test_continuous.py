"""Every forecast in [0, 1], and parity of distributions."""

import numpy as np
import pytest

import frontier as fr
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.solver.continuum import cheapest_forecasts
from frontier.solver.evidence import Direction
from tests import oracle
from tests.solver.test_natures import TAUS, is_rechecked, law

DISTRIBUTIONS = "distribution-parity"


@pytest.mark.parametrize("subject_to", ["demographic-parity", DISTRIBUTIONS])
@pytest.mark.parametrize("p", [0, 0.003, 0.137, 1])
def test_two_groups_have_the_closed_forms(p, subject_to):
    Q, nature = law(np.random.default_rng(1), 3, 2), fr.Nature(awareness=p)
    curve = fr.solve(Q, nature=nature, actions="continuous", subject_to=subject_to, tau=[0, 0.7, 1])
    formula = p + (1 - p - curve.tau) * Q.tv
    assert curve.lower == pytest.approx(formula, abs=1e-9)
    assert curve.upper == pytest.approx(formula, abs=1e-9)
    assert [check.verdict for check in fr.cross_check(curve)] == ["agrees"] * 3
    assert is_rechecked(curve)


@pytest.mark.parametrize("constraint", ["loss", "equalized-payoffs", "demographic-parity"])
def test_a_line_is_the_least_cost_over_a_far_finer_grid(small, constraint):
    rng = np.random.default_rng(0)
    game = Game(small, Rules.checked(actions="continuous", subject_to=constraint))
    vector = Direction.near(
        game, rng.uniform(-1, 1, game.payoffs.size) - (constraint == "loss") / 4
    ).vector(game)
    rates, fine = rng.random((3, 2)), np.linspace(0, 1, 200_001)
    u = [np.interp(fine, game.rules.forecasts, row) for row in vector[:202].reshape(2, 101)]
    losses = (fine - rates[..., None]) ** 2 + (rates * (1 - rates))[..., None]
    quantity = fine + 0 * losses if constraint == "demographic-parity" else -losses
    weights = small.masses if constraint == "loss" else small.conditionals
    costs = (small.conditionals[..., None] * u * (fine - rates[..., None])).sum(axis=1)
    costs += ((weights * vector[202:])[..., None] * quantity).sum(axis=1)
    masses = game.outcome_masses(np.stack([1 - rates, rates], axis=-1))
    assert cheapest_forecasts(game, vector, masses)[1] == pytest.approx(
        costs.min(1).sum(), abs=1e-8
    )


def test_the_least_loss_is_not_that_of_a_grid():
    Q = fr.Distribution.from_joint([[1, 1]], outcome_rates=[[0.305, 0.305]])
    curve = fr.solve(Q, nature="observed", minimize="loss", actions="continuous", tau=1)
    assert curve.lower == pytest.approx([0.305 * 0.695], abs=1e-12)
    assert curve.upper - curve.lower <= 0.005**2 + 1e-9 and is_rechecked(curve)


def test_three_groups_lose_the_rounding_term():
    Q = law(np.random.default_rng(0), 100, 3)
    curve = fr.solve(Q, nature="unaware", actions="continuous", tau=TAUS)
    assert (curve.upper - curve.lower).max() < 1e-6 and is_rechecked(curve)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"minimize": "regret"}, "regret"),
        ({"also": {"group-regret": 0.1}}, "group-regret"),
        ({"minimize": "loss", "reward": lambda a, y, x, s: -abs(a - y)}, "your reward"),
        ({"minimize": fr.Criterion("bias", lambda a, y, x, s: a - y, "l1")}, "'bias'"),
    ],
)
def test_what_needs_a_grid_is_refused_by_name(small, options, name):
    with pytest.raises(fr.InputError, match=f"{name}.*cannot have actions='continuous'"):
        fr.solve(small, actions="continuous", **options)


def test_export_needs_a_grid(small, tmp_path):
    with pytest.raises(fr.InputError, match="export cannot have"):
        fr.export(small, out=tmp_path / "reply.lp", actions="continuous", tau=0.5)


def test_equal_distributions_cost_more_than_equal_means_on_a_grid():
    Q = fr.Distribution.from_conditionals([[0.8, 0.2], [0.2, 0.8]])
    curve = fr.solve(Q, actions=5, tau=0.75, subject_to=DISTRIBUTIONS)
    assert curve.lower[0] >= 0.625 - 1e-6 and fr.solve(Q, actions=5, tau=0.75).upper[0] < 0.551
    assert is_rechecked(curve)


@pytest.mark.parametrize("actions", [[0.9, 0, 0.4, 1, 0.2], [0.5]])
def test_the_observed_frontier_keeps_every_threshold(small, actions):
    options = {"minimize": "loss", "subject_to": DISTRIBUTIONS, "actions": actions, "delta": 0.05}
    (point,) = (curve := fr.solve(small, nature="observed", **options)).points
    expected = oracle.best_reply(
        small.masses, small.outcome_rates, np.array(actions), "loss", {DISTRIBUTIONS: 0.05}
    )
    assert (point.lower, point.upper) == pytest.approx((expected, expected), abs=1e-7)
    tails = (small.conditionals.T @ point.policy[:, np.argsort(actions)]).cumsum(axis=1)
    assert np.ptp(tails, axis=0).max() <= 0.05 + 1e-8 and is_rechecked(curve)


@pytest.mark.parametrize("is_main", [True, False])
def test_thresholds_of_three_groups_are_priced_beside_another_constraint(is_main):
    masses, rates = np.random.default_rng(3).random((2, 6, 3))
    Q, forecasts = fr.Distribution.from_joint(masses**2, rates), np.linspace(0, 1, 7)
    levels = {DISTRIBUTIONS: 0.08, "demographic-parity": 0.02}
    (main, delta), other = list(levels.items())[:: 1 if is_main else -1]
    options = {"subject_to": main, "delta": delta, "also": dict([other]), "confidence": None}
    curve = fr.solve(Q, nature="observed", actions=7, minimize="loss", **options)
    expected = oracle.best_reply(Q.masses, rates, forecasts, "loss", levels)
    assert [*curve.lower, *curve.upper] == pytest.approx([expected] * 2, abs=1e-7)
    assert expected > oracle.best_reply(Q.masses, rates, forecasts, "loss", dict([other])) + 1e-6
    assert is_rechecked(curve)
