"""The learner keeps the frontier's promise, and cannot do better."""

import numpy as np
import pytest

import frontier as fr
from tests import oracle

NATURES = ["aware", "unaware"]
ADVERSARIES = ["worst", "greedy", "switching", "random"]
ROUNDS = {"switching": 300_000}  # its fifth spell must first outweigh the others


def excess(runs):
    return max(runs.epsilon.max() - runs.target["epsilon"], runs.delta.max() - runs.target["delta"])


@pytest.mark.parametrize("nature", NATURES)
@pytest.mark.parametrize("adversary", ADVERSARIES)
@pytest.mark.parametrize("knows", ["all", "target", "nothing"])
def test_the_frontier_is_reached(small, nature, adversary, knows):
    rounds = ROUNDS.get(adversary, 120_000)
    runs = fr.simulate(
        small, nature=nature, actions=21, tau=0.5, adversary=adversary, knows=knows, rounds=rounds
    )
    assert runs.target["epsilon"] == pytest.approx(oracle.grid_formula(nature, 0.5, 0.4, 21))
    assert excess(runs) <= 0.01
    if adversary != "random":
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
    options["rounds"] = ROUNDS.get(adversary, 120_000)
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
    runs = fr.simulate(small, nature="observed", actions=21, rounds=150_000, **options)
    assert excess(runs) <= 0.01


@pytest.mark.parametrize("nature", NATURES)
@pytest.mark.parametrize(
    "tau", [pytest.param(0.1, marks=pytest.mark.slow), 0.5, pytest.param(1, marks=pytest.mark.slow)]
)
def test_aimed_inside_the_frontier_it_stays_on_the_certificates_line(small, nature, tau):
    (point,) = fr.solve(small, nature=nature, actions=21, tau=tau).points
    inside = max(point.lower - 0.1, point.lower / 2)
    with pytest.warns(fr.Notice, match=f"at least {point.lower:.6g}"):
        runs = fr.simulate(
            small, nature=nature, actions=21, tau=tau, epsilon=inside, rounds=150_000
        )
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
        runs=6,
        rounds=10_000,
    )
    largest = np.sqrt(2) / 0.4  # the smaller group, with a = 1 and y = 0
    factor = 2 + (4 * np.sqrt(3 * 2 - 1) if knows == "target" else 0)
    assert runs.bound == pytest.approx(factor * largest / np.sqrt(runs.rounds))
    assert (np.sqrt((runs.distance**2).mean(axis=0)) <= runs.bound).all()
    assert runs.distance.any()


@pytest.mark.parametrize("adversary", ["worst", "greedy"])
def test_they_keep_it_working_where_the_certificate_is_trivial(small, adversary):
    options = {"nature": "unaware", "minimize": "group-regret", "actions": 21, "tau": 0.5}
    runs = fr.simulate(small, adversary=adversary, rounds=20_000, **options)
    assert runs.frontier["lower"] < 1e-6 and runs.steered[0] > 0.1


@pytest.mark.parametrize("adversary", ["worst", "greedy", "lookahead", "switching"])
def test_a_nature_of_some_awareness_holds_it_to_the_theorems_frontier(small, adversary):
    nature = fr.Nature(awareness=0.3)
    runs = fr.simulate(small, nature=nature, actions=21, tau=0.5, adversary=adversary, rounds=10**5)
    theorem = 0.3 + (1 - 0.3 - 0.5) * small.tv
    assert theorem - 1e-9 <= runs.target["epsilon"] <= theorem + 0.05
    assert excess(runs) <= 0.015 and runs.distance[0, -1] <= runs.bound[-1]
    if adversary == "worst":  # no forecaster gets under the certificate's line
        assert runs.epsilon[0] + runs.delta[0] >= theorem + 0.2 - 0.015


@pytest.mark.parametrize("adversary", ["greedy", "lookahead"])
def test_a_reply_uses_the_signal_and_no_more(adversary):
    """Against a constant ½, a label flipped one time in five sets the rates 0.6 apart at most."""
    Q, options = fr.Distribution.from_joint([[1, 1]]), {"actions": [0.5], "delta": 0}
    seen = []

    def by_signal(round, context, signal, chances):
        seen.append(signal)
        return signal

    noisy = fr.Nature(signal=[[0.8, 0.2], [0.2, 0.8]])
    runs = fr.simulate(Q, nature=noisy, adversary=by_signal, rounds=5000, epsilon=1, **options)
    assert set(seen) == {0, 1} and runs.epsilon[0] == pytest.approx(0.6, abs=0.04)
    options = {"nature": noisy, "actions": 11, "tau": 0, "rounds": 50_000}
    attacked = fr.simulate(Q, adversary=adversary, **options)
    assert attacked.epsilon[0] == pytest.approx(attacked.target["epsilon"], abs=0.03)
    assert attacked.epsilon[0] < 0.72  # an aware Nature forces 1


def test_the_datas_rates_are_played_by_a_nature_that_is_aware_enough(small):
    options = {"adversary": "observed", "forecaster": "constant", "actions": 3, "tau": 0.5}
    runs = fr.simulate(small, nature=fr.Nature(awareness=0.15), rounds=200_000, **options)
    rates = (small.conditionals * small.outcome_rates).sum(axis=0)
    assert runs.epsilon[0] == pytest.approx(abs(rates - 0.5).sum(), abs=0.006)
    with pytest.raises(fr.InputError, match=r"up to 0\.1500"):
        fr.simulate(small, nature=fr.Nature(awareness=0.1), **options)


def test_distribution_parity_holds_at_every_threshold(small):
    rng, game = np.random.default_rng(0), {"nature": "unaware", "actions": 5, "tau": 0.25}
    x, s = np.divmod(rng.choice(6, 50_000, p=small.masses.ravel()), 2)
    rows = {"sensitive_features": s, "y_true": x / 2, "subject_to": "distribution-parity"}
    replayed = fr.replay(x, **rows, **game)
    reached = replayed.forecasts[:, None] >= np.linspace(0, 1, 5)
    gap = abs(reached[s == 0].mean(axis=0) - reached[s == 1].mean(axis=0)).max()
    assert replayed.delta == pytest.approx(gap) and gap < 0.25 * small.tv + 0.01
