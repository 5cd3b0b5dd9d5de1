"""The learner keeps the frontier's promise, and cannot do better."""

import numpy as np
import pytest

import frontier as fr
from frontier.game.rules import Rules
from frontier.learning.targets import estimate
from tests import oracle

NATURES = ["aware", "unaware"]
ADVERSARIES = ["worst", "greedy", "switching", "random"]


def excess(runs):
    return max(runs.epsilon.max() - runs.target["epsilon"], runs.delta.max() - runs.target["delta"])


@pytest.mark.parametrize("nature", NATURES)
@pytest.mark.parametrize("adversary", ADVERSARIES)
@pytest.mark.parametrize(("knows", "allowed"), [("all", 0.01), ("target", 0.01), ("nothing", 0.05)])
def test_the_frontier_is_reached(small, nature, adversary, knows, allowed):
    runs = fr.simulate(small, nature=nature, actions=21, tau=0.5, adversary=adversary, knows=knows)
    assert runs.target["epsilon"] == pytest.approx(oracle.grid_formula(nature, 0.5, 0.4, 21))
    assert excess(runs) <= allowed
    if adversary != "random" and knows != "nothing":
        assert runs.steered[0] > 0.1


@pytest.mark.parametrize("nature", NATURES)
@pytest.mark.parametrize("knows", ["all", "target"])
@pytest.mark.parametrize(
    "adversary",
    [pytest.param(a, marks=[] if a == "greedy" else pytest.mark.slow) for a in ADVERSARIES],
)
def test_it_is_reached_for_three_groups_and_for_regret(
    small, three_groups, nature, knows, adversary
):
    options = {"nature": nature, "actions": 21, "tau": 0.5, "adversary": adversary, "knows": knows}
    assert excess(fr.simulate(three_groups, **options)) <= 0.01
    assert excess(fr.simulate(small, minimize="group-regret", **options)) <= 0.01


@pytest.mark.parametrize(
    "options",
    [
        {"adversary": "observed", "tau": 0.2},
        {"radius": 0.1, "adversary": "greedy", "tau": 0.2},
        {"minimize": "loss", "subject_to": "equalized-odds", "delta": 0.05},
    ],
)
def test_the_observed_frontier_is_reached(small, options):
    assert excess(fr.simulate(small, nature="observed", actions=21, **options)) <= 0.01


@pytest.mark.parametrize("nature", NATURES)
@pytest.mark.parametrize(
    "tau", [pytest.param(0.1, marks=pytest.mark.slow), 0.5, pytest.param(1, marks=pytest.mark.slow)]
)
def test_aimed_inside_the_frontier_it_stays_on_the_certificates_line(small, nature, tau):
    (point,) = fr.solve(small, nature=nature, actions=21, tau=tau).points
    inside = max(point.lower - 0.1, point.lower / 2)
    with pytest.warns(fr.Notice, match=f"at least {point.lower:.6g}"):
        runs = fr.simulate(small, nature=nature, actions=21, tau=tau, epsilon=inside)
    line = point.certificate.intercept - point.certificate.prices[0] * runs.delta[0]
    assert runs.epsilon[0] >= line - 0.01
    assert runs.bound is None


@pytest.mark.parametrize("nature", NATURES)
@pytest.mark.parametrize("knows", ["all", "target"])
@pytest.mark.parametrize("adversary", ["worst", "greedy"])
def test_the_distance_stays_under_the_bound(small, nature, knows, adversary):
    runs = fr.simulate(
        small,
        nature=nature,
        actions=21,
        tau=0.5,
        knows=knows,
        adversary=adversary,
        runs=20,
        rounds=30_000,
    )
    largest = np.sqrt(2) / 0.4  # the smaller group, with a = 1 and y = 0
    factor = 2 + (4 * np.sqrt(3 * 2 - 1) if knows == "target" else 0)
    assert runs.bound == pytest.approx(factor * largest / np.sqrt(runs.rounds))
    assert (np.sqrt((runs.distance**2).mean(axis=0)) <= runs.bound).all()
    assert runs.distance.any()


@pytest.mark.parametrize("nature", NATURES)
@pytest.mark.parametrize("phase", [5, 9, 16])
def test_estimated_targets_contain_the_true_one_as_often_as_promised(small, nature, phase):
    rng, rules, trials = np.random.default_rng(phase), Rules.checked(nature=nature, actions=21), 400
    true_epsilon, true_delta, misses = oracle.grid_formula(nature, 0.5, 0.4, 21), 0.2, 0
    for _ in range(trials):
        counts = rng.multinomial(2**phase, small.masses.ravel()).reshape(3, 2)
        epsilon, delta = estimate(counts, rules, 0.5)
        # Dividing by frequencies stretches each group's coordinates; these corners stretch most.
        stretch = small.shares / (counts.sum(axis=0) / 2**phase)
        corners = [[true_delta, 0], [0, true_delta], [1, 1 - true_delta], [1 - true_delta, 1]]
        gaps = np.ptp(np.array(corners) * stretch, axis=1)
        misses += stretch.max() * true_epsilon > epsilon or gaps.max() > delta
    assert misses <= trials * 2.0**-phase
    if phase == 16:
        assert (epsilon, delta) == pytest.approx((true_epsilon, true_delta), abs=0.07)


@pytest.mark.parametrize("adversary", ["worst", "greedy"])
def test_they_keep_it_working_where_the_certificate_is_trivial(small, adversary):
    options = {"nature": "unaware", "minimize": "group-regret", "actions": 21, "tau": 0.5}
    runs = fr.simulate(small, adversary=adversary, rounds=100_000, **options)
    assert runs.frontier["lower"] < 1e-6 and runs.steered[0] > 0.1
