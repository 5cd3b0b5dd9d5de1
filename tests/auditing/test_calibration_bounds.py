"""The intervals of the calibration errors, the loss and the regret."""

import numpy as np
import pytest
from scipy import stats

import frontier as fr
from frontier.auditing.calibration import Binned
from frontier.auditing.calibration_bounds import calibration_intervals
from tests.auditing.test_gaps import MOST_MISSES, TRIALS, scored

TENTHS = tuple(np.arange(11) / 10)


@pytest.mark.parametrize(
    ("sizes", "scale", "bias", "edges", "is_weighted"),
    [
        ([500, 500], 1, 0, TENTHS, False),
        ([500, 500], 1, 0, None, False),  # every row is alone in its bin
        ([500, 500], 0.02, 0, TENTHS, False),
        ([8, 20, 600], 1, 0.3, TENTHS, False),
        ([2000, 1000], 1, 0.5, TENTHS, False),
        ([500, 500], 1, 0.3, TENTHS, True),
    ],
)
def test_each_calibration_error_is_covered(sizes, scale, bias, edges, is_weighted):
    """Forecasts are uniform up to the scale, and too high by that share of themselves."""
    rng, groups, each = (
        np.random.default_rng(0),
        np.repeat(range(len(sizes)), sizes),
        bias * scale / 2,
    )
    truths, missed = np.array([each, len(sizes) * each, each, each]), 0
    for _ in range(TRIALS):
        forecasts = scale * rng.random(len(groups))
        outcomes = 1.0 * (rng.random(len(groups)) < (1 - bias) * forecasts)
        weights = rng.lognormal(0, 1, len(groups)) if is_weighted else None
        binned = Binned(scored(groups, forecasts, outcome=outcomes, weight=weights), edges)
        low, high = np.transpose([*calibration_intervals(binned).values()])
        missed += (low > truths) | (high < truths)
    assert missed.max() <= MOST_MISSES


def test_a_perfect_sample_gives_no_false_certainty():
    rows = {"y_true": [1, 0] * 20, "sensitive_features": [*"aabb"] * 10}
    for forecasts in ([1, 0] * 20, [0.5] * 40):
        audit = fr.audit(forecasts, **rows)
        assert audit.violations["group-calibration"] == 0
        assert all(
            high > low + 0.05 for n, (low, high) in audit.intervals.items() if "regret" not in n
        )


def test_with_many_rows_the_intervals_are_the_normal_ones():
    # One forecast of 0.5, where the rate is 0.3.
    rows = {"y_true": [1, 0], "counts": [300_000, 700_000], "sensitive_features": ["a"] * 2}
    audit, margin = fr.audit([0.5, 0.5], **rows), stats.norm.isf(0.025) * np.sqrt(0.21 / 1e6)
    for name, value, slope in [
        ("calibration", 0.2, 1),
        ("regret", 0.04, 0.4),
        ("group-regret", 0.04, 0.4),
    ]:
        ends = value - slope * margin, value + slope * margin
        assert audit.intervals[name] == pytest.approx(ends, abs=1e-5)


def test_the_error_rate_of_decisions_has_clopper_and_pearsons_interval():
    audit = fr.audit([1] * 30, y_true=[0] * 4 + [1] * 26, sensitive_features=[*"ab"] * 15)
    assert audit.intervals["loss"] == pytest.approx(stats.binomtest(4, 30).proportion_ci())


@pytest.mark.parametrize("format", ["text", "latex", "markdown", "csv"])
def test_every_format_shows_the_intervals(format):
    rng = np.random.default_rng(0)
    forecasts, groups = rng.random(500), rng.integers(2, size=500)
    audit = fr.audit(forecasts, y_true=rng.random(500) < 0.3, sensitive_features=groups)
    ends = [audit.intervals["group-calibration"], audit.intervals["loss"]]
    for low, _ in (*ends, audit.ratio_intervals["demographic-parity"]):
        assert str(low)[:6] in fr.to_table(audit, format)
        assert str(low)[:6] in fr.to_table({"one": audit, "other": audit}, format)
