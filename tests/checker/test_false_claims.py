"""The checker rejects every claim that outruns its evidence."""

import copy
import math
from fractions import Fraction

import numpy as np
import pytest

import frontier as fr
from frontier.base.errors import InputError
from frontier.checker import verify_document
from frontier.checker.lower import _Cheapest
from frontier.checker.measures import Measure
from frontier.checker.rationals import Rationals
from frontier.display.result import document_of
from tests.checker.editing import rederived

AWARE, UNAWARE, OBSERVED = range(3)


@pytest.fixture(scope="module")
def genuine(solved):
    return solved(tau=[0, 0.5, 1])


@pytest.fixture
def document(genuine):
    return copy.deepcopy(genuine)


def middle(document, nature=AWARE):
    return document["frontiers"][nature]["points"][1]


def strategy(document, nature):
    number = middle(document, nature)["certificate"]["strategy"]
    return document["frontiers"][nature]["strategies"][number]


def reject(document, reason, **functions):
    verification = verify_document(document, **functions)
    assert not verification
    assert any(reason in problem for problem in verification.problems), verification
    return verification


def claiming(document, nature, response, upper=10.0, **parameters):
    """The document with one point, whose upper bound rests on one response."""
    frontier = document["frontiers"][nature]
    part = {"response": response, "weight": 1.0, "parameters": parameters, "bounds": [upper, 1]}
    point = frontier["points"][-1] | {"upper": upper, "responses": [part]}
    return rederived(document | {"frontiers": [frontier | {"points": [point]}]})


@pytest.mark.parametrize("nature", [AWARE, UNAWARE, OBSERVED])
@pytest.mark.parametrize("step", [0.01, 1e-8])
@pytest.mark.parametrize(("end", "sign"), [("lower", 1), ("upper", -1)])
def test_a_bound_moved_past_its_evidence(document, nature, step, end, sign):
    point = middle(document, nature)
    point[end] += sign * step
    (problem,) = reject(rederived(document), f"{end} is").problems
    assert problem.startswith(f"{document['frontiers'][nature]['nature']} Nature, τ = 0.5")


@pytest.mark.parametrize("groups", [2, 3, 4])
@pytest.mark.parametrize("minimize", ["group-calibration", "group-regret", "loss", "calibration"])
def test_the_recomputed_bounds_equal_the_solvers(solved, without_scip, groups, minimize):
    document = solved(3, groups, actions=3, minimize=minimize, tau=[0, 0.5, 1])
    points = [point for frontier in document["frontiers"] for point in frontier["points"]]
    assert verify_document(document)
    for point in points:
        point["upper"] -= 1e-6
    assert len(verify_document(rederived(document)).problems) == len(points)


def test_a_changed_q(document):
    document["distribution"]["masses"] = [[1, 0], [0, 1], [0, 0]]
    for reason in ("tv is", "δ is not τ·TV", "lower is", "the responses keep"):
        reject(document, reason)


def test_changed_outcome_rates(document):
    document["distribution"]["outcome_rates"][0][0] += 1e-15
    reject(document, "further than 0 from the observed rates")


def test_a_changed_level(document):
    middle(document).update(tau=None, delta=0.0)
    reject(document, "keep demographic-parity within")
    middle(document).update(delta=1.0)
    reject(document, "lower is")


def test_a_false_claim_of_infeasibility(document):
    point = middle(document)
    point.update(lower=None, upper=None)
    reject(document, "does not prove the level infeasible")
    point["certificate"]["direction"] = [0.0] * 12  # u = 0, but the height is not positive
    reject(document, "does not prove the level infeasible")


def test_a_direction_just_outside_its_polytope(document):
    direction = middle(document)["certificate"]["direction"]
    direction[-1] = math.nextafter(direction[-1], 0)
    reject(document, "polytope of demographic-parity")
    direction[0] = math.nextafter(1, 2)
    reject(document, "polytope of group-calibration")


@pytest.mark.parametrize(
    ("measure", "inside", "outside"),
    [
        (Measure("l1"), [1, -1], [1, -1.1]),
        (Measure("shortfall"), [-0.5, -0.5], [-0.5, -0.6]),
        (Measure("shortfall"), [0, 0], [0.1, -0.1]),
        (Measure("range"), [1, -1], [1.5, -1.5]),
        (Measure("range", 2), [0.5, -0.5, -0.5, 0.5], [0.5, 0.5, -0.5, -0.5]),
        (Measure("range", 2), [0, 0, 1, -1], [1, -1, 1, -1]),
    ],
)
def test_polytopes(measure, inside, outside):
    assert measure.contains(Rationals.of(inside).fractions())
    assert not measure.contains(Rationals.of(outside).fractions())


def test_the_cheapest_action_is_found_below_floating_point_resolution():
    rng = np.random.default_rng(0)
    costs = rng.integers(-9, 9, (4, 1)).astype(object) * 10**30 + rng.integers(99, size=(4, 7))
    masses = rng.integers(5, size=(50, 4)).astype(object)
    total = _Cheapest(costs, None).total(Rationals(masses, masses.sum()))
    assert total == (masses @ costs).min(axis=1).sum()
    assert Rationals.of([0.1]).fractions()[0] == Fraction(0.1)


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("prices", [-1e-300], "negative"),
        ("prices", [math.nan], "not finite"),
        ("prices", [math.inf], "not finite"),
        ("prices", ["1"], "not finite"),
        ("prices", [], "shape"),
        ("direction", [0.0] * 11, "shape"),
        ("direction", [math.nan] * 12, "not finite"),
        ("strategy", -1, "no strategy"),
        ("strategy", 99, "no strategy"),
        ("strategy", False, "no strategy"),
    ],
)
def test_a_bad_certificate(document, key, value, reason):
    middle(document)["certificate"][key] = value
    reject(document, reason)


@pytest.mark.parametrize("key", ["lower", "upper", "delta", "tau"])
@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_numbers_that_are_not_finite(document, key, value):
    middle(document)[key] = value
    reject(document, "not finite")


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ([-0.5, 1.5], "leaves [0, 1]"),
        ([0.5, 0.6], "do not sum to 1"),
        ([math.nan, 1.0], "not finite"),
        ([1.0], "unequal length"),
    ],
)
def test_a_bad_strategy(document, cell, reason):
    strategy(document, AWARE)[0][0] = cell
    reject(document, reason)


def test_a_strategy_that_this_nature_cannot_play(document):
    document["frontiers"][AWARE]["nature"] = "unaware"
    reject(document, "shape")
    document["frontiers"][AWARE].update(nature="observed", radius=0.01)
    reject(document, "further than 0.01")


@pytest.mark.parametrize(
    ("weights", "reason"),
    [([1.5, -0.5], "negative"), ([0.4, 0.4], "sum to"), ([math.nan, 1], "finite"), ([], "no resp")],
)
def test_bad_weights(document, weights, reason):
    point = middle(document)
    point["responses"] = [point["responses"][0] | {"weight": weight} for weight in weights]
    reject(document, reason)


@pytest.mark.parametrize(
    ("nature", "response", "changes", "parameters", "reason"),
    [
        (AWARE, "follow", {}, {}, "unaware"),
        (OBSERVED, "follow", {}, {}, "unaware"),
        (AWARE, "bridge", {}, {"delta": 0.0}, "unaware"),
        (AWARE, "shrink", {}, {"delta": 0.0}, "unaware"),
        (UNAWARE, "bridge", {}, {"delta": -1.0}, "negative"),
        (UNAWARE, "bridge", {"actions": [0, 0.2, 0.5, 0.75, 1]}, {"delta": 0.0}, "even grid"),
        (AWARE, "straddle", {"actions": [0, 0.2, 0.5, 0.75, 1]}, {}, "even grid"),
        (AWARE, "coin", {"actions": [0, 0.1, 0.2, 0.3, 0.4]}, {}, "each side"),
        (AWARE, "centre", {"actions": [0, 0.1, 0.2, 0.3, 0.4]}, {}, "needs 0 and 1"),
        (AWARE, "blend", {}, {"weights": [1, -1]}, "at least 0"),
        (AWARE, "blend", {}, {"weights": [1]}, "shape"),
        (AWARE, "hedge", {}, {"chance": 1.5}, "outside"),
        (AWARE, "larger-group", {"actions": [0, 0.1, 0.2, 0.3, 0.4]}, {"delta": 0}, "0 and 1"),
        (AWARE, "lean-median", {}, {"delta": 0.1, "steps": 2, "slopes": [-1]}, "outside"),
        (AWARE, "lean-median", {}, {"delta": 0.0, "steps": 2, "slopes": [1]}, "outside"),
        (UNAWARE, "lean", {}, {"delta": 0.1, "slope": -1}, "outside"),
    ],
)
def test_a_response_outside_its_conditions(document, nature, response, changes, parameters, reason):
    assert verify_document(claiming(document, nature, "pool"))
    reject(claiming(document, nature, response, **parameters) | changes, reason)


@pytest.mark.parametrize(("nature", "response"), [("aware", "hedge"), ("unaware", "lean")])
def test_the_joint_responses_are_recomputed(monkeypatch, nature, response):
    monkeypatch.setattr("frontier.solver.bounds.crossing.method.MOST_GROUPS", 0)
    monkeypatch.setattr("frontier.solver.bounds.one_pool.method.WORK", 0)
    monkeypatch.setattr("frontier.solver.bounds.one_pool.balanced.MOST_PATTERNS", 0)
    monkeypatch.setattr("frontier.solver.climbing.MOST_STARTS", 0)
    options = {"nature": nature, "actions": 21, "tau": 0.5, "confidence": None}
    document = document_of(fr.solve(fr.example("compas-all"), **options))
    (point,) = document["frontiers"][0]["points"]
    assert response in [part["response"] for part in point["responses"]]
    assert verify_document(document)
    point["upper"] -= 1e-6
    reject(document, "upper is")


def test_two_group_responses_with_three_groups(solved, without_scip):
    reject(claiming(solved(2, 3, tau=1), AWARE, "straddle"), "two groups")


def test_promises_about_the_default_reward_do_not_cover_another(solved, without_scip):
    document = claiming(solved(minimize="loss", tau=1), AWARE, "mean")
    assert verify_document(document)
    reject(document | {"custom_reward": True}, "give inf", reward=lambda a, y, x, s: -99.0)


def test_scip_is_not_trusted_against_an_exact_lower_bound(document):
    document = claiming(document, AWARE, "scip", upper=0.0)
    document["frontiers"][0]["points"][0]["responses"][0]["bounds"] = [0, 0]
    reject(document, "below lower")


@pytest.mark.parametrize(
    ("key", "change", "reason"),
    [
        ("blocks", lambda blocks: [-1, *blocks[1:]], "no block"),
        ("blocks", lambda blocks: blocks[1:], "each context"),
        ("actions", lambda rows: [[-1] * len(row) for row in rows], "no action"),
        ("actions", lambda rows: [[0] * len(row) for row in rows], "upper is"),
        ("probabilities", lambda rows: [[p / 2 for p in row] for row in rows], "sum to"),
        ("probabilities", lambda rows: rows[1:], "differ in length"),
    ],
)
def test_a_changed_policy(document, key, change, reason):
    for policy in document["frontiers"][OBSERVED]["policies"]:
        policy[key] = change(policy[key])
    reject(document, reason)


def test_a_policy_is_judged_against_the_whole_radius(document):
    document["frontiers"][OBSERVED]["radius"] = 0.05
    reject(document, "upper is")


@pytest.mark.parametrize(
    "damage",
    [
        lambda document: document.pop("distribution"),
        lambda document: document.update(kind="simulate"),
        lambda document: document.update(frontiers=[]),
        lambda document: document.update(minimize="happiness"),
        lambda document: document.update(subject_to="equalized-odds"),
        lambda document: document.update(actions=[0, 0.25, 0.5, 0.75, math.nan]),
        lambda document: document.update(also={"loss": math.nan}),
        lambda document: document["frontiers"][0].update(nature="kind"),
        lambda document: document["frontiers"][0].update(points=[]),
        lambda document: document["frontiers"][2].update(radius=-1),
        lambda document: document["distribution"].update(masses=[[1, 0]] * 3),
        lambda document: document["distribution"].update(masses=[[1, -1]] * 3),
        lambda document: document["distribution"].update(masses=[[1, math.inf]] * 3),
        lambda document: document["distribution"].update(outcome_rates=None),
        lambda document: middle(document).pop("certificate"),
        lambda document: middle(document).update(responses=[None]),
    ],
)
def test_a_damaged_document(document, damage):
    damage(document)
    with pytest.raises(InputError):
        verify_document(document)
