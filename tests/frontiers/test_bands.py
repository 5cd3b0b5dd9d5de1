"""Bands against populations whose frontiers are known. benchmarks/bands.py measures coverage."""

import json

import numpy as np
import pytest
from scipy.stats import norm

import frontier as fr
from tests.artists import legend

LOSS = {"nature": "observed", "minimize": "loss"}
COUNTS = np.array([[300, 40], [180, 120], [120, 240]])
RATES = np.array([[0.2, 0.1], [0.5, 0.35], [0.8, 0.9]])
THREE = np.array([[20, 27, 24], [47, 8, 55], [3, 20, 5]])


def drawn(chances, rows, rng):
    counts = rng.multinomial(rows, chances.ravel() / chances.sum()).reshape(chances.shape)
    cells = counts.sum(axis=2)
    return fr.Distribution.from_counts(cells, counts[..., 1] / np.maximum(cells, 1))


def test_a_law_that_is_no_sample_has_no_band(small, Q):
    assert fr.solve(small, actions=3, tau=0.5).band is None
    skipped = fr.solve(Q, actions=3, tau=0.5, confidence=None)
    assert skipped.band is None and "omit sampling error" in repr(skipped)


@pytest.mark.parametrize("confidence", [0, 1, 95, "high", float("nan")])
def test_a_confidence_must_be_a_chance(Q, confidence):
    with pytest.raises(fr.InputError, match="confidence"):
        fr.solve(Q, actions=3, tau=0.5, confidence=confidence)


def test_with_one_context_it_is_the_textbook_interval():
    """The loss of forecasting 0 is the rate of the outcome."""
    Q = fr.Distribution.from_counts([[20_000]], [[0.3]])
    for confidence in (0.8, 0.95):
        game = {"actions": [0], "subject_to": None, "confidence": confidence}
        low, high = fr.solve(Q, **LOSS, **game).band
        expected = norm.interval(confidence, 0.3, np.sqrt(0.21 / 20_000))
        assert (low[0], high[0]) == pytest.approx(expected, abs=1e-4)


def test_weights_widen_it_as_kish_says():
    rng = np.random.default_rng(0)
    y, weights = rng.random(20_000) < 0.3, rng.lognormal(0, 1, 20_000)
    Q = fr.Distribution.from_data(
        np.zeros(len(y)), sensitive_features=np.zeros(len(y)), y_true=y, sample_weight=weights
    )
    low, high = fr.solve(Q, **LOSS, actions=[0], subject_to=None).band
    mean = np.average(y, weights=weights)
    error = np.sqrt((weights**2 * (y - mean) ** 2).sum()) / weights.sum()
    assert high[0] - low[0] == pytest.approx(2 * 1.96 * error, rel=0.03)


@pytest.mark.parametrize(
    ("counts", "game"),
    [
        (COUNTS, LOSS),
        (COUNTS, {"nature": "observed"}),
        (COUNTS, LOSS | {"subject_to": "equalized-odds"}),
        (COUNTS, LOSS | {"subject_to": "distribution-parity"}),
        (COUNTS, {"nature": "observed", "minimize": "worst-group-calibration"}),
        (COUNTS, {"nature": "observed", "minimize": "group-regret"}),
        (COUNTS, {"nature": "aware"}),
        (COUNTS, {"nature": "unaware"}),
        (COUNTS, {"nature": fr.Nature(awareness=0.3)}),
        (COUNTS, {"nature": "unaware", "actions": "continuous"}),
        (COUNTS, {"nature": "unaware", "minimize": "group-regret"}),
        (THREE, {"nature": "aware", "actions": 3}),
    ],
    ids=str,
)
def test_with_very_many_rows_it_nears_the_solvers_interval(counts, game):
    Q = fr.Distribution.from_counts(counts * 10**6, RATES if counts is COUNTS else None)
    curve = fr.solve(Q, **{"actions": 11} | game, delta=[0, 0.05, 0.2])
    low, high = curve.band
    assert (low <= curve.upper + 1e-9).all() and (high >= curve.lower - 1e-9).all()
    assert (low > curve.lower - 0.03).all() and (high[1:] < curve.upper[1:] + 0.03).all()


@pytest.mark.parametrize("game", [LOSS, {"nature": "unaware"}], ids=str)
def test_it_covers_where_the_sample_misleads(game):
    """With 100 contexts and 400 rows, the sample's own frontier is far from the population's."""
    rng, chances = np.random.default_rng(0), np.ones((100, 2, 2))
    options = game | {"actions": 5, "delta": 0.02}
    truth = 0.25  # the loss of a fair coin, and the grid's step
    curves = [fr.solve(drawn(chances, 400, rng), **options) for _ in range(20)]
    assert min(abs(curve.upper[0] - truth) for curve in curves) > 0.03
    assert sum(c.band.low[0] <= truth <= c.band.high[0] + 1e-9 for c in curves) >= 19


def test_it_does_not_depend_on_the_other_levels_or_on_the_call(Q):
    alone = fr.solve(Q, nature="observed", actions=11, delta=0.03)
    among = fr.compare(Q, actions=11, delta=[0, 0.03, 0.2])["observed"]
    swept = fr.sweep(Q, nature="observed", actions=11, delta=0.03, jobs=1).frontiers[0]
    assert np.array(among.band)[:, 1] == pytest.approx(np.ravel(alone.band))
    assert np.ravel(swept.band) == pytest.approx(np.ravel(alone.band))


def test_tiny_groups_make_it_wide():
    curve = fr.solve(fr.example("compas-all"), nature="observed", actions=11, tau=0.5)
    assert curve.points[0].status == "exact" and np.ptp(curve.band) > 0.5


def test_a_group_too_small_to_split_gets_what_is_true_of_any_law():
    Q = fr.Distribution.from_counts([[50, 2], [30, 1]], [[0.2, 0], [0.6, 1]], groups=["a", "b"])
    with pytest.warns(fr.Notice, match="Group b has fewer than 6 rows"):
        curve = fr.solve(Q, **LOSS, actions=3, delta=0)
    assert np.ravel(curve.band).tolist() == [0, 0.25] and "too few to split" in repr(curve)


@pytest.mark.parametrize("criterion", ["equalized-odds", "equal-opportunity"])
def test_with_too_few_of_an_outcome_a_constant_still_limits_the_loss(criterion):
    Q = fr.Distribution.from_counts([[50, 20], [30, 10]], [[0.2, 0], [0.6, 0.2]], groups=["a", "b"])
    with pytest.warns(fr.Notice, match="Group b has fewer than 6 rows with outcome 1"):
        curve = fr.solve(Q, **LOSS, subject_to=criterion, actions=3, delta=0)
    assert np.ravel(curve.band) == pytest.approx([0, 0.25])


def test_equal_opportunity_needs_no_rows_of_the_other_outcome():
    Q = fr.Distribution.from_counts([[900, 300], [900, 300]], [[0.2, 0.99], [0.6, 1]])
    curve = fr.solve(Q, **LOSS, subject_to="equal-opportunity", actions=5, delta=0.1)
    assert curve.band_caveat is None and 0.15 < curve.band.low[0] < curve.upper[0]


@pytest.mark.parametrize("nature", ["aware", "unaware"])
def test_a_reward_that_reads_the_context_has_a_high_end(nature):
    def reward(action, outcome, context, group):
        return -(1 + context) * (action - outcome) ** 2

    Q = fr.Distribution.from_counts(COUNTS, RATES)
    curve = fr.solve(Q, nature=nature, reward=reward, minimize="loss", actions=3, delta=0)
    assert curve.upper[0] <= curve.band.high[0] <= 3 / 4 + 1e-9  # forecast ½ in the worst context


def test_a_radius_raises_the_upper_end_alone(Q):
    fixed, moved = (fr.solve(Q, **LOSS, actions=5, delta=0.05, radius=r) for r in (0, 0.01))
    assert moved.band.low == pytest.approx(fixed.band.low)
    assert moved.upper[0] <= moved.band.high[0] <= fixed.band.high[0] + 0.01 + 1e-9


def test_overlapping_groups_have_one():
    rng = np.random.default_rng(0)
    sex, age, x = rng.integers(2, size=(3, 4000))
    rows = {"sensitive_features": {"sex": sex, "age": age}, "y_true": rng.random(4000) < x}
    Q = fr.Distribution.from_data(x, **rows, overlap=True)
    for curve in fr.compare(Q, actions=3, delta=0.1, nature=["unaware", "observed"]).values():
        assert curve.band.low[0] <= curve.upper[0] and curve.lower[0] <= curve.band.high[0] < 2.5


def test_it_is_saved_printed_and_drawn_apart_from_the_bounds(Q, tmp_path):
    curve = fr.solve(Q, nature="observed", actions=11, tau=[0, 0.5], confidence=0.9)
    curve.save(tmp_path / "curve.json")
    loaded, (low, high) = fr.load(tmp_path / "curve.json"), curve.band
    assert np.array_equal(loaded.band, curve.band) and loaded.confidence == 0.9
    stored = json.loads((tmp_path / "curve.json").read_text())["frontiers"][0]["band"]
    assert stored["low"] == low.tolist() == curve.to_frame().band_low.tolist()
    cell = f"{np.floor(low[0] * 1e4) / 1e4:.4f} to {np.ceil(high[0] * 1e4) / 1e4:.4f}"
    for format in ("text", "latex", "markdown", "html"):
        table = fr.to_table(loaded, format)
        assert cell in table and "guaranteed" not in table and "exact" not in table
    ax = loaded.plot()
    (area,) = (one for one in ax.collections if "90% band" in one.get_label())
    heights = area.get_paths()[0].vertices[:, 1]
    assert (heights.min(), heights.max()) == (low.min(), high.max())
    assert "population, 90% band" in legend(ax)
    assert any("band" in part for part in fr.verify(loaded).not_covered)


def test_a_papers_table_sets_it_beside_the_samples_figure(Q, small):
    results = {
        "sample": fr.solve(Q, actions=5, tau=0.5),
        "law": fr.solve(small, actions=5, tau=0.5),
    }
    columns = ["result", "aware", "aware, 95% band"]
    table = fr.to_table(results, "markdown", digits=2, columns=columns, notes=False)
    assert "| sample | 0.88 | 0.87 to 0.88 |" in table and "| law | 0.80 |  |" in table


def test_many_groups_on_a_fine_grid_keep_the_gap_of_their_outcome_rates():
    """At exact parity, calibration must miss the rates 0.2, 0.5 and 0.8 by 0.6 in all."""
    Q = fr.Distribution.from_counts(np.full((2, 3), 10**6), [[0.1, 0.4, 0.7], [0.3, 0.6, 0.9]])
    low, high = fr.solve(Q, nature="observed", delta=0).band
    assert 0.595 < low[0] <= 0.6 <= high[0] < 0.605
