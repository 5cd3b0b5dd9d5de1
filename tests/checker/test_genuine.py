"""The checker accepts what the solver produces, and any weaker claim."""

import ast
import json
from itertools import product
from pathlib import Path

import pytest

import frontier.checker
from frontier.base.codec import encode
from frontier.base.errors import InputError
from frontier.checker import verify_document
from frontier.display.result import document_of
from frontier.frontiers.checking import check
from frontier.game.criteria import Criterion
from frontier.population.distribution import Distribution
from frontier.population.examples import example
from tests.checker.editing import rederived

pytestmark = pytest.mark.filterwarnings("ignore::frontier.base.errors.Notice")

CRITERIA = [
    "calibration",
    "group-calibration",
    "regret",
    "group-regret",
    "demographic-parity",
    "equalized-payoffs",
    "loss",
]


def points(document):
    return [point for frontier in document["frontiers"] for point in frontier["points"]]


def responses(document):
    return {part["response"] for point in points(document) for part in point["responses"]}


def accept(document, **functions):
    verification = verify_document(document, **functions)
    assert verification.problems == ()
    assert verification.lower_checked == len(points(document))
    bounded = sum(point["upper"] is not None for point in points(document))
    assert verification.upper_checked + len(verification.not_rechecked) == bounded
    return verification


@pytest.mark.parametrize("name", ["compas", "adult"])
def test_examples(solved, name):
    verification = accept(
        solved(Q=example(name), actions=101, tau=[0, 0.4, 0.995, 1], confidence=None)
    )
    assert verification
    assert str(verification).startswith("Sound.")
    assert json.loads(json.dumps(encode(verification)))["sound"] is True


@pytest.mark.parametrize(("minimize", "subject_to"), list(product(CRITERIA, repeat=2)))
def test_every_pairing(solved, without_scip, minimize, subject_to):
    groups = 2 + len(minimize + subject_to) % 2
    accept(solved(2, groups, actions=3, minimize=minimize, subject_to=subject_to, delta=[0.1, 0.4]))


@pytest.mark.parametrize("groups", [1, 2, 3, 4])
@pytest.mark.parametrize("minimize", ["group-calibration", "group-regret"])
def test_any_number_of_groups(solved, without_scip, groups, minimize):
    levels = {"tau": [0, 0.5, 1]} if groups > 1 else {"subject_to": "none"}
    accept(solved(4, groups, minimize=minimize, **levels))


@pytest.mark.parametrize("actions", [[0.3], [0.9, 0.2, 0.45], [1, 0, 0.1], [0.6, 0.8]])
@pytest.mark.parametrize("minimize", ["group-calibration", "group-regret", "loss"])
def test_any_list_of_actions(solved, without_scip, actions, minimize):
    accept(solved(actions=actions, minimize=minimize, tau=[0, 0.6]))


@pytest.mark.parametrize(
    "masses",
    [[[1, 1], [2, 2]], [[1, 0], [0, 1]], [[1, 0.01], [0, 0], [1e-13, 0.01]]],
    ids=["tv=0", "tv=1", "tiny"],
)
def test_degenerate_distributions(solved, masses):
    accept(solved(Q=Distribution.from_joint(masses), delta=[0, 0.2, 3]))


def test_further_constraints(solved, without_scip):
    accept(solved(also={"loss": 0.3, "equalized-payoffs": 0.2}, tau=[0, 0.5]))


@pytest.mark.parametrize("radius", [0, 0.1, 1])
def test_observed_outcomes(solved, without_scip, radius):
    document = solved(5, 3, nature="observed", radius=radius, tau=[0, 0.5, 1])
    accept(document)
    assert radius == 1 or "policy" in responses(document)


@pytest.mark.parametrize("criterion", ["equalized-odds", "equal-opportunity"])
def test_criteria_that_condition_on_outcomes(solved, criterion):
    accept(solved(4, 3, minimize="loss", subject_to=criterion, delta=[0, 0.02]))
    accept(solved(4, 3, minimize=criterion, subject_to="regret", delta=[0]))


def test_infeasible_levels(solved, without_scip):
    document = solved(subject_to="loss", delta=[0.01, 0.5])
    assert [point["lower"] is None for point in points(document)] == [True, False] * 3
    accept(document)
    points(document)[0]["lower"] = 7.0  # weaker than infinity
    accept(rederived(document))


@pytest.mark.parametrize("measure", ["l1", "shortfall", "range"])
@pytest.mark.parametrize("by_group", [False, True])
def test_custom_criteria(solved, without_scip, measure, by_group):
    def payoff(a, y, x, s):
        return [a - y, (a - 0.5) * (x[1] + 1) - 0.2 * (s == "b")]

    mine = Criterion("mine", payoff, measure, by_group=by_group)
    Q = Distribution.from_joint(
        [[3, 1], [1, 2], [2, 2]],
        [[0.1, 0.7], [0.9, 0.4], [0.5, 0.2]],
        contexts=[("u", 0), ("v", 1), ("w", 0)],
        groups=["a", "b"],
    )
    document = solved(Q=Q, minimize=mine, tau=[0, 1])
    accept(document, criteria=[mine])
    accept(solved(Q=Q, subject_to=mine, delta=[0.3]), criteria=[mine])
    with pytest.raises(InputError, match="from Python"):
        verify_document(document)
    with pytest.raises(InputError, match="was saved with"):
        verify_document(document, criteria=[Criterion("mine", payoff, "l1", by_group=not by_group)])


def test_custom_reward(solved, without_scip):
    def reward(a, y, x, s):
        return -abs(a - y) * (1 + x + 2 * s)

    document = solved(minimize="group-regret", also={"loss": 3}, reward=reward, tau=[0, 1])
    accept(document, reward=reward)
    assert not verify_document(document, reward=lambda a, y, x, s: 0.0)
    with pytest.raises(InputError, match="reward="):
        verify_document(document)


def test_an_error_in_a_users_function_is_not_blamed_on_the_file(solved, without_scip):
    document = solved(minimize="regret", reward=lambda a, y, x, s: a * y, tau=[0])
    with pytest.raises(KeyError):
        verify_document(document, reward=lambda a, y, x, s: {}[a])


def test_three_outcomes(solved, without_scip):
    hands = ["rock", "paper", "scissors"]

    def reward(a, y, x, s):
        return (hands.index(a) - hands.index(y) + 1) % 3 - 2

    game = {"actions": hands, "outcomes": hands, "reward": reward, "subject_to": "none"}
    accept(solved(1, 1, minimize="regret", **game), reward=reward)
    accept(solved(2, 2, minimize="loss", **game), reward=reward)
    accept(solved(outcomes=[0.2, 0.5, 1], tau=[0, 0.5, 1]))


def test_scip_is_listed_as_not_rechecked(solved):
    document = solved(2, 2, actions=3, nature="aware", minimize="group-regret", tau=0.5, gap=1e-3)
    assert "scip" in responses(document)
    verification = accept(document)
    assert verification.upper_checked == 0
    assert "aware Nature, τ = 0.5" in verification.not_rechecked[0]
    assert "rests on SCIP" in repr(verification)


def test_weaker_claims(solved):
    document = solved(tau=[0, 0.5, 1])
    for index, point in enumerate(points(document)):
        point["lower"] -= 0.3
        point["upper"] = None if index % 2 else point["upper"] + 0.3
    accept(rederived(document))


def test_masses_need_not_sum_to_one(solved):
    document = solved(tau=[0, 0.5, 1])
    stored = document["distribution"]
    stored["masses"] = [[8 * mass for mass in row] for row in stored["masses"]]
    accept(document)


def test_a_report(solved):
    accept(solved(tau=0.5) | {"kind": "report"})


@pytest.mark.parametrize(
    ("epsilon", "verdict", "opposite"), [(0.5, "yes", "no"), (0.4, "no", "yes")]
)
def test_a_verdict_must_follow_from_the_evidence(epsilon, verdict, opposite):
    Q = Distribution.from_conditionals([[1, 0], [0, 1]])
    document = document_of(check(Q, nature="aware", actions=5, epsilon=epsilon, delta=0.5))
    assert document["verdict"] == verdict
    accept(document)
    for change in ({"verdict": opposite}, {"lower": 0.51}, {"upper": 0.49}, {"delta": 0.4}):
        assert not verify_document(document | change)


def test_it_shares_no_code_with_the_solver():
    allowed = ("frontier.checker", "frontier.base")
    for path in Path(frontier.checker.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("frontier"):
                assert node.module.startswith(allowed), path
