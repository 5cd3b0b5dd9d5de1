from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import frontier as fr
from tests import oracle

COMPAS = pd.read_csv(next(files("frontier.population").rglob("compas-counts.csv")))
TWO_GROUPS = COMPAS[COMPAS.race.isin(["African-American", "Caucasian"])]


def audit_of(table, forecasts, **options):
    columns = {"y_true": table.two_year_recid, "sensitive_features": table.race}
    return fr.audit(forecasts, counts=table["count"], **columns, **options)


@pytest.mark.parametrize(
    ("table", "parity", "odds"),  # from Fairlearn 0.15
    [(TWO_GROUPS, 0.245107215, 0.211582153), (COMPAS, 0.523191095, 0.661290323)],
)
def test_decisions_match_fairlearn(table, parity, odds):
    violations = audit_of(table, table.decile_score, threshold=5).violations
    assert violations["demographic-parity"] == pytest.approx(parity, abs=1e-9)
    assert violations["equalized-odds"] == pytest.approx(odds, abs=1e-9)
    flagged = table[table.decile_score >= 5]
    hits = (flagged["count"] * flagged.two_year_recid).groupby(flagged.race).sum()
    assert violations["predictive-parity"] == pytest.approx(
        np.ptp(hits / flagged.groupby("race")["count"].sum())
    )


def test_a_forecast_is_measured_and_placed():
    audit = audit_of(
        TWO_GROUPS, (TWO_GROUPS.decile_score - 0.5) / 10, features=TWO_GROUPS.decile_score
    )
    assert (audit.rows, audit.calibration_bins) == (5278, 10)
    assert audit.placement == pytest.approx(
        {"epsilon": 0.207012345, "delta": 0.164156746, "frontier": 0.0227912}, abs=1e-7
    )
    assert sum(group["calibration"] for group in audit.by_group.values()) == pytest.approx(
        0.207012345
    )


@pytest.mark.parametrize("name", [*oracle.OBJECTIVES, "demographic-parity"])
def test_every_criterion_matches_its_definition(name):
    rng, grid = np.random.default_rng(0), np.arange(101) / 100
    played, outcomes, groups = rng.integers([101, 2, 3], size=(500, 3)).T
    mean = oracle.payoff(name, grid, np.bincount(groups) / 500)[groups, outcomes, played].mean(
        axis=0
    )
    audit = fr.audit(
        grid[played], y_true=outcomes, sensitive_features=groups, calibration_bins="values"
    )
    assert audit.violations[name] == pytest.approx(oracle.violation(name, mean))


def test_continuous_forecasts_are_binned_for_calibration_alone():
    rng, errors = np.random.default_rng(0), []
    forecasts, groups = rng.random(2000), rng.integers(2, size=2000)
    for _ in range(40):
        outcomes = rng.random(2000) < forecasts
        residuals = (
            pd.Series(forecasts - outcomes).groupby([groups, (forecasts * 10).astype(int)]).sum()
        )
        errors.append((residuals.abs().groupby(level=0).sum() / np.bincount(groups)).sum())
    audit = fr.audit(forecasts, y_true=outcomes, sensitive_features=groups, calibration_bins=10)
    assert audit.calibration_bins == 10
    assert audit.violations["group-calibration"] == pytest.approx(errors[-1])
    assert audit.violations["loss"] == pytest.approx(np.mean((forecasts - outcomes) ** 2))
    assert audit.perfect_calibration["group-calibration"] == pytest.approx(np.mean(errors), rel=0.1)


@pytest.mark.parametrize(
    ("options", "name", "reason"),
    [
        ({"y_true": [1, 0, 0, 0]}, "equal-opportunity", "'b' has no row with outcome 1"),
        ({"threshold": 0.7}, "predictive-parity", "'b' never gets decision 1"),
        ({"y_true": [1, 0.5, 0, 1]}, "equalized-odds", "fractional"),
        ({"y_true": None}, "calibration", "needs outcomes"),
        ({"sensitive_features": list("aaaa")}, "demographic-parity", "only one"),
    ],
)
def test_what_is_undefined_is_none_with_its_reason(options, name, reason):
    table = {"y_true": [1, 0, 1, 0], "sensitive_features": list("aabb")} | options
    audit = fr.audit([0.9, 0.2, 0.6, 0.1], **table)
    assert audit.violations[name] is None and reason in audit.undefined[name]


def test_raw_scores_need_a_threshold():
    with pytest.raises(fr.InputError, match="threshold="):
        audit_of(COMPAS, COMPAS.decile_score)


def test_squared_loss_takes_fractional_outcomes():
    audit = fr.audit([0.9, 0.2, 0.6, 0.1], y_true=[1, 0.5, 0.2, 0.1], sensitive_features=[*"aabb"])
    assert [own["loss"] for own in audit.by_group.values()] == pytest.approx([0.05, 0.08])
    assert audit.violations["loss"] == pytest.approx(0.065)
    assert audit.violations["equalized-payoffs"] == pytest.approx(0.03)


@pytest.mark.parametrize("chance", [0.002, 0.3, 0.97])
def test_the_perfect_forecasters_error_is_the_binomials(chance):
    ones = np.arange(401)
    error = stats.binom.pmf(ones, 400, chance) @ np.abs(ones / 400 - chance)
    audit = fr.audit([chance] * 400, y_true=[0] * 400, sensitive_features=["a"] * 400)
    assert audit.perfect_calibration["calibration"] == pytest.approx(error, rel=0.08)


def test_an_audit_says_where_it_came_from(tmp_path):
    audit_of(TWO_GROUPS, TWO_GROUPS.decile_score, threshold=5).save(tmp_path / "a.json")
    origin = fr.load(tmp_path / "a.json").origin
    assert (origin["call"], origin["options"]["threshold"]) == ("audit", 5)
    assert {"forecasts", "counts"} < {table["name"] for table in origin["tables"]}


@pytest.mark.parametrize(
    "rules", [{"actions": "continuous"}, {"subject_to": "distribution-parity"}]
)
def test_the_frontier_has_the_rules_that_were_asked_for(rules):
    scores, rules = (TWO_GROUPS.decile_score - 0.5) / 10, {"actions": 5} | rules
    audit = audit_of(TWO_GROUPS, scores, features=scores > 0.5, **rules)
    delta = audit.violations[rules.get("subject_to", "demographic-parity")]
    alone = fr.solve(audit.frontier.distribution, nature="observed", delta=delta, **rules)
    assert audit.frontier.rules == alone.rules
    assert audit.placement["frontier"] <= alone.upper[0] + 1e-9
    assert alone.lower[0] <= audit.frontier.at(delta=delta).upper + 1e-9


def test_fractional_outcomes_are_placed_by_their_squared_loss():
    # Each context's mean outcome is forecast, so the model is on the frontier.
    rows = {"y_true": [0.1, 0.3, 0.6, 1] * 2, "sensitive_features": [*"aaaabbbb"]}
    forecasts = [0.2, 0.2, 0.8, 0.8] * 2
    audit = fr.audit(forecasts, features=[*"uuvv"] * 2, minimize="loss", actions=11, **rows)
    assert audit.placement == pytest.approx({"epsilon": 0.025, "delta": 0, "frontier": 0.025})
