"""The gaps' intervals and ratios."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import frontier as fr
from frontier.auditing.compared import GAPS, Compared
from frontier.auditing.means import Means
from frontier.auditing.reading import Model
from frontier.auditing.rows import Scored
from frontier.population.atoms import one_family

TRIALS = 200
# An interval that covers 95% of the time misses this often in under 1 of 100 such experiments.
MOST_MISSES = stats.binom.ppf(0.99, TRIALS, 0.05)


def scored(atoms, forecasts, atom_groups=None, **columns):
    atom_groups = one_family(atoms.max() + 1) if atom_groups is None else atom_groups
    groups = {"groups": tuple(range(atom_groups.max() + 1)), "atom_groups": atom_groups}
    return Scored(forecast=forecasts.astype(float), atom=atoms, **groups, **columns).in_order()


def gap(name, atoms, forecasts, outcomes=None, weights=None, atom_groups=None):
    rows = scored(atoms, forecasts, atom_groups, outcome=outcomes, weight=weights)
    return Compared(Model("", "forecasts", rows)).gap(name)


def interval(*rows, **columns):
    return gap(*rows, **columns).interval()


def misses(trial, truth):
    rng = np.random.default_rng(0)
    low, high = np.array([trial(rng) for _ in range(TRIALS)]).T
    return ((low > truth + 1e-12) | (high < truth - 1e-12)).sum(), (high - low).mean()


# Each draws values with the given means, and their weights.
def decided(rng, means):
    return rng.random(len(means)) < means, None


def skewed(rng, means):
    return rng.beta(means / 2, (1 - means) / 2), None


def tight(rng, means):
    return rng.beta(200 * means, 200 * (1 - means)), None


def weighted(rng, means):
    return decided(rng, means)[0], rng.lognormal(0, 1.5, len(means))


def undersampled(rng, means):
    """The ones are sampled a tenth as often as the zeros, and weigh ten times as much."""
    ones = rng.random(len(means)) < means / (means + 10 * (1 - means))
    return ones, 1 + 9.0 * ones


SAMPLES = {
    "equal": ([300] * 5, [0.5] * 5),
    "sixteen equal": ([60] * 16, [0.3] * 16),
    "small": ([3, 5, 8, 400], [0.4] * 4),
    "rare": ([40, 200, 2000], [0.01] * 3),
    "apart": ([300, 300], [0.3, 0.5]),
    "one small apart": ([8, 500, 500], [0.1, 0.4, 0.4]),
    "rare apart": ([50, 1000], [0.04, 0.005]),
}


@pytest.mark.parametrize(
    "draw",
    [decided, *(pytest.param(one, marks=pytest.mark.slow) for one in (skewed, tight, weighted))],
)
@pytest.mark.parametrize("sample", SAMPLES)
def test_the_interval_covers_the_true_gap(sample, draw):
    sizes, means = SAMPLES[sample]
    groups, each = np.repeat(range(len(sizes)), sizes), np.repeat(means, sizes)

    def trial(rng):
        forecasts, weights = draw(rng, each)
        return interval("demographic-parity", groups, forecasts, weights=weights)

    assert misses(trial, np.ptp(means))[0] <= MOST_MISSES


@pytest.mark.parametrize("sizes", [[100, 100, 300, 1000], [60] * 16])  # some miss every heavy row
def test_weights_may_depend_on_the_values(sizes):
    groups = np.repeat(range(len(sizes)), sizes)

    def trial(rng):
        forecasts, weights = undersampled(rng, np.full(len(groups), 0.4))
        return interval("demographic-parity", groups, forecasts, weights=weights)

    assert misses(trial, 0)[0] <= MOST_MISSES


@pytest.mark.slow
@pytest.mark.parametrize("name", GAPS)
def test_each_gap_is_covered_at_zero_with_rare_outcomes_and_groups_that_overlap(name):
    atoms, atom_groups = np.arange(900) % 6, np.array([[0, 0, 0, 1, 1, 1], [2, 3, 4, 2, 3, 4]])

    def trial(rng):
        scores = rng.beta(0.5, 9, 900)
        outcomes = (rng.random(900) < scores).astype(float)
        return interval(name, atoms, scores, outcomes, atom_groups=atom_groups)

    assert misses(trial, 0)[0] <= MOST_MISSES


@pytest.mark.parametrize("means", [[0.5] * 5, [0.3, 0.4, 0.5, 0.6, 0.7], [0.4, 0.4, 0.6, 0.6, 0.6]])
def test_five_groups_of_300_decisions_give_a_narrow_interval(means):
    groups = np.repeat(range(5), 300)

    def trial(rng):
        return interval("demographic-parity", groups, decided(rng, np.repeat(means, 300))[0])

    missed, width = misses(trial, np.ptp(means))
    assert missed <= MOST_MISSES and width < 0.25


@pytest.mark.parametrize(("ones", "size"), [(0, 1), (0, 7), (3, 10), (10, 10), (12_345, 10**9)])
def test_the_bounds_on_a_rate_are_clopper_and_pearsons(ones, size):
    rows = scored(np.zeros(2, int), np.array([1, 0]), count=np.array([ones, size - ones], float))
    bounds = np.ravel(Means.of(rows, rows.cells, rows.forecast).bounds())
    assert bounds == pytest.approx(stats.binomtest(ones, size).proportion_ci(), rel=1e-6)


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_interval_covers_the_true_ratio(sample):
    sizes, means = SAMPLES[sample]
    groups, each = np.repeat(range(len(sizes)), sizes), np.repeat(means, sizes)

    def trial(rng):
        return gap("demographic-parity", groups, decided(rng, each)[0]).ratio_interval()

    assert misses(trial, min(means) / max(means))[0] <= MOST_MISSES


def test_with_many_rows_a_ratios_interval_is_the_delta_methods():
    counts = np.array([30_000, 70_000, 50_000, 50_000])
    audit = fr.audit([1, 0, 1, 0], sensitive_features=list("aabb"), counts=counts)
    error = np.sqrt(0.7 / 30_000 + 0.5 / 50_000)  # of the logarithm
    low, high = audit.ratio_intervals["demographic-parity"]
    assert low == pytest.approx(0.6 / np.exp(stats.norm.isf(0.025) * error), abs=5e-5)
    assert high == pytest.approx(
        0.6 * np.exp(stats.norm.isf(0.0125) * error), abs=5e-5
    )  # two pairs


@pytest.mark.parametrize(
    "mass", [{}, {"counts": [7] * 9}, {"sample_weight": [0.1] * 9}, {"sample_weight": [3] * 9}]
)
def test_rates_of_three_fifths_and_three_quarters_meet_the_four_fifths_rule(mass):
    decisions, groups = [1, 1, 1, 0, 0, 1, 1, 1, 0], list("aaaaabbbb")
    audit = fr.audit(decisions, sensitive_features=groups, y_true=[1] * 9, **mass)
    assert audit.ratios["demographic-parity"] == audit.ratios["equal-opportunity"] == 0.8
    assert audit.violations["demographic-parity"] == audit.violations["distribution-parity"] == 0.15


def test_a_ratio_just_under_the_rule_never_reads_as_it():
    counts = [799_999, 1_200_001, 1, 1]
    audit = fr.audit([1, 0, 1, 0], sensitive_features=list("aabb"), counts=counts)
    assert audit.ratios["demographic-parity"] == 0.799999 and "0.7999 " in repr(audit)


@pytest.mark.parametrize("decimals", [1, 2, 12])
def test_distribution_parity_is_the_widest_kolmogorov_smirnov_distance(decimals):
    rng = np.random.default_rng(decimals)
    samples = [
        rng.beta(2 + s / 10, 2, size).round(decimals) for s, size in enumerate([3000, 900, 2000])
    ]
    groups = np.repeat(range(3), list(map(len, samples)))
    widest = max(stats.ks_2samp(*pair).statistic for pair in combinations(samples, 2))
    audit = fr.audit(np.concatenate(samples), sensitive_features=groups)
    assert audit.violations["distribution-parity"] == pytest.approx(widest, abs=1e-12)


@pytest.mark.parametrize("shift", [0, 0.5])
def test_the_interval_covers_the_true_distance_of_distributions(shift):
    groups = np.repeat([0, 1, 2], [15, 300, 300])

    def trial(rng):
        scores = stats.norm.cdf(rng.normal(shift * (groups == 2)))
        return interval("distribution-parity", groups, scores)

    assert misses(trial, 2 * stats.norm.cdf(shift / 2) - 1)[0] <= MOST_MISSES


def test_an_audit_gives_each_gap_its_interval_and_ratio():
    rows = {"y_true": [1, 1, 0, 0] * 2, "sensitive_features": list("aaaabbbb")}
    decisions, counts = [1, 0, 1, 0] * 2, np.array([40, 10, 10, 40, 15, 35, 5, 45])
    audit = fr.audit(decisions, counts=counts, **rows)
    assert audit.ratios == pytest.approx(
        {
            "demographic-parity": 20 / 50,
            "equalized-payoffs": 20 / 40,
            "equalized-odds": 15 / 40,
            "equal-opportunity": 15 / 40,
            "predictive-parity": (15 / 20) / (40 / 50),
        }
    )
    assert all(low <= audit.violations[n] < high for n, (low, high) in audit.intervals.items())
    assert all(low < audit.ratios[n] < high for n, (low, high) in audit.ratio_intervals.items())
    assert audit.intervals["demographic-parity"][0] > 0.1
    spread = {key: np.repeat(column, counts) for key, column in rows.items()}
    for weights in (None, np.full(200, 1e300)):
        same = fr.audit(np.repeat(decisions, counts), sample_weight=weights, **spread).intervals
        assert np.allclose([*same.values()], [*audit.intervals.values()])


def test_an_undefined_gap_has_neither():
    audit = fr.audit([0, 0, 0, 0], sensitive_features=list("aabb"))
    assert audit.intervals["equalized-odds"] is audit.ratios["equalized-odds"] is None
    assert audit.ratios["demographic-parity"] is None and "every group's figure is 0" in repr(audit)
    assert audit.intervals["demographic-parity"][1] > 0.5


def test_the_errors_of_groups_that_share_rows_add_in_full():
    columns = {"sex": [*"ffmm"], "age": [*"oyoy"]}
    audit = fr.audit([1, 0, 0, 1], sensitive_features=columns, counts=[500] * 4, overlap=True)
    low, high = stats.binomtest(500, 1000).proportion_ci()
    assert audit.intervals["demographic-parity"] == pytest.approx((0, high - low))
