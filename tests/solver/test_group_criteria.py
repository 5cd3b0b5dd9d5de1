"""Overlapping groups, the worst group's and the weighted calibration, and the measure linf."""

import json
from itertools import permutations, product

import numpy as np
import pytest
from scipy.optimize import linprog

import frontier as fr
from frontier.checker import verify_document
from frontier.display.result import document_of
from frontier.game.game import Game
from frontier.solver import paper_lp
from tests import oracle

CALIBRATIONS = ["group-calibration", "worst-group-calibration", "weighted-group-calibration"]
FORECASTS = np.linspace(0, 1, 4)


def overlapping(seed, contexts=3):
    rng = np.random.default_rng(seed)
    x, sex, age = np.array(list(product(range(contexts), range(2), range(2)))).T
    return fr.Distribution.from_data(
        x,
        sensitive_features={"sex": sex, "age": age},
        y_true=rng.random(len(x)),
        sample_weight=rng.random(len(x)) ** 2,
        overlap=True,
    )


def disjoint(seed):
    rng = np.random.default_rng(seed)
    return fr.Distribution.from_joint(rng.random((3, 3)) ** 2, rng.random((3, 3)))


def best_reply(Q, rates, objective, delta, forecasts=FORECASTS):
    """From the definitions, with the variables p, each |residual|, and t."""
    members = np.array([(Q.atoms.groups == s).any(axis=0) for s in range(len(Q.groups))])
    masses, actions = Q.atoms.masses[:, None, :] * members, len(forecasts)
    shares = masses.sum(axis=(0, 2))
    errors = np.einsum("xsi,xia->sxa", masses, forecasts - rates[..., None]) / shares[:, None, None]
    residuals = np.einsum("sxa,ab->sbxa", errors, np.eye(actions)).reshape(-1, errors[0].size)
    means = np.einsum("xsi,a->sxa", masses, forecasts).reshape(len(shares), -1) / shares[:, None]
    by_group = np.kron(np.eye(len(shares)), np.ones(actions))
    totals = [by_group.sum(axis=0)[None], by_group, (shares @ by_group)[None]]
    totals = totals[CALIBRATIONS.index(objective)]
    gaps = np.array([one - other for one, other in permutations(means, 2)])
    plays, sizes = residuals.shape[1], np.eye(len(residuals))
    rows = np.vstack(
        [
            *(np.c_[sign * residuals, -sizes, np.zeros(len(sizes))] for sign in (1, -1)),
            np.c_[np.zeros((len(totals), plays)), totals, -np.ones(len(totals))],
            np.pad(gaps, [(0, 0), (0, len(sizes) + 1)]),
        ]
    )
    limits = np.r_[np.zeros(len(rows) - len(gaps)), np.full(len(gaps), delta)]
    simplex = np.pad(np.kron(np.eye(len(masses)), np.ones(actions)), [(0, 0), (0, len(sizes) + 1)])
    found = linprog(np.eye(rows.shape[1])[-1], rows, limits, simplex, np.ones(len(masses)))
    assert found.status == 0
    return found.fun


@pytest.mark.parametrize("objective", CALIBRATIONS)
@pytest.mark.parametrize("law", [overlapping, disjoint])
def test_the_observed_frontier_is_the_plain_lps(law, objective):
    Q = law(0)
    curve = fr.solve(Q, nature="observed", actions=4, minimize=objective, tau=[0, 0.3, 1])
    for point in curve.points:
        exact = best_reply(Q, Q.atoms.outcome_rates, objective, point.delta)
        on_paper = paper_lp.response_lp(Game(Q, point.rules), point.strategy, np.r_[point.delta])
        assert [point.lower, point.upper, paper_lp.value(on_paper)] == pytest.approx([exact] * 3)
    assert fr.verify(curve)


@pytest.mark.parametrize("nature", ["aware", "unaware"])
@pytest.mark.parametrize("objective", CALIBRATIONS)
@pytest.mark.parametrize("law", [overlapping, disjoint])
def test_a_worst_case_is_forced_by_its_strategy_and_by_no_other(law, objective, nature):
    Q, rng = law(1), np.random.default_rng(0)
    curve = fr.solve(Q, nature=nature, actions=4, minimize=objective, tau=0.4)
    (point,), shape = curve.points, Q.atoms.masses.shape
    worst = np.broadcast_to(point.strategy[..., 1], shape)
    assert point.lower == pytest.approx(best_reply(Q, worst, objective, point.delta), abs=1e-7)
    for rates in rng.integers(2, size=(10, *point.strategy.shape[:2])):
        forced = best_reply(Q, np.broadcast_to(rates, shape), objective, point.delta)
        assert forced <= point.upper + 1e-9
    assert fr.verify(curve)


@pytest.mark.parametrize("objective", [*oracle.OBJECTIVES[:4], "equal-opportunity"])
def test_overlap_changes_nothing_at_observed_rates_but_the_groups_shares(objective):
    rng = np.random.default_rng(2)
    x, sex, y = rng.integers(3, size=300), rng.integers(2, size=300), rng.integers(2, size=300)
    game = {"nature": "observed", "actions": 3, "minimize": objective, "delta": 0.02}
    once = fr.solve(fr.Distribution.from_data(x, sensitive_features=sex, y_true=y), **game)
    groups = {"sex": sex, "again": sex}
    Q = fr.Distribution.from_data(x, sensitive_features=groups, y_true=y, overlap=True)
    twice = fr.solve(Q, **game)
    assert twice.upper == pytest.approx(once.upper * (2 if objective == CALIBRATIONS[0] else 1))
    assert fr.verify(twice)


def test_groups_with_the_same_members_cannot_be_set_against_each_other():
    groups = {"one": ["a", "a"], "other": ["b", "b"]}
    Q = fr.Distribution.from_data([0, 0], sensitive_features=groups, y_true=[0, 1], overlap=True)
    apart = fr.Distribution.from_joint([[1, 1]], [[0.5, 0.5]])
    game = {"nature": "observed", "radius": 0.2, "actions": 11, "delta": 0}
    assert fr.solve(Q, gap=1e-3, **game).upper[0] == pytest.approx(0.1, abs=1e-3)
    assert fr.solve(apart, **game).lower[0] >= 0.4 - 1e-9
    assert np.isnan(fr.solve(Q, actions=3, tau=0).closed_form).all()


def test_an_unaware_nature_forces_half_the_excess_on_the_worst_group():
    Q = fr.example("compas-all")
    curve = fr.solve(Q, nature="unaware", actions=21, minimize=CALIBRATIONS[1], tau=[0, 0.5])
    assert (curve.lower >= (Q.tv - curve.delta) / 2 - 1e-9).all() and fr.verify(curve)


def test_with_two_groups_the_weighted_frontier_follows_the_smaller_share():
    Q = fr.example("compas")
    curve = fr.solve(Q, nature="unaware", minimize=CALIBRATIONS[2], tau=[0, 0.5])
    line = Q.shares.min() * (Q.tv - curve.delta)
    assert (line - 1e-9 <= curve.lower).all() and (curve.upper <= line + 0.005 + 1e-9).all()


@pytest.mark.parametrize("overlap", [True, False])
def test_linf_is_the_shortfall_of_a_payoff_and_its_negative(overlap):
    groups = {"a": list("ppqqp"), "b": list("rsrsr")}
    Q = fr.Distribution.from_data([0, 0, 1, 1, 1], sensitive_features=groups, overlap=overlap)
    largest = fr.Criterion("bias", lambda a, y, x, s: a - y, "linf", by_group=True)
    both_ways = fr.Criterion("bias", lambda a, y, x, s: [a - y, y - a], "shortfall", by_group=True)
    one, other = (
        fr.solve(
            Q, nature="unaware", actions=3, minimize=criterion, tau=0.2, gap=1e-4, confidence=None
        )
        for criterion in (largest, both_ways)
    )
    assert one.lower[0] > 0.01 and one.lower == pytest.approx(other.lower, abs=2e-4)
    assert fr.verify(one) and fr.verify(other)


def test_a_direction_for_the_sum_proves_nothing_about_the_worst_group():
    curve = fr.solve(disjoint(4), nature="observed", actions=3, tau=0)
    document = json.loads(json.dumps(document_of(curve))) | {"minimize": CALIBRATIONS[1]}
    assert "leaves the polytope" in verify_document(document).problems[0]


def test_a_saved_overlapping_frontier_opens_and_explains_itself(tmp_path):
    curve = fr.solve(overlapping(5), actions=3, tau=0.5)
    curve.save(tmp_path / "overlap.json")
    opened = fr.load(tmp_path / "overlap.json")
    assert opened.points[0].explain() == curve.points[0].explain()
    assert opened.points[0].strategy.shape == (3, 4, 2) and fr.verify(tmp_path / "overlap.json")
