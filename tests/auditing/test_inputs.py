"""Scores as models give them, and the bins that they are measured in."""

import warnings

import numpy as np
import pandas as pd
import pytest

import frontier as fr
from frontier.game.criteria import BUILT_IN

G, Y = list("aaaabbbb"), [0, 0, 1, 1, 0, 0, 1, 1]
P = np.array([0.2, 0.2, 0.2, 0.8, 0.2, 0.8, 0.8, 0.8])
ROWS = {"sensitive_features": G, "y_true": Y}


def model(rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.beta(2, 2, rows)
    groups, outcomes = rng.integers(2, size=rows), rng.random(rows) < scores**1.5
    return scores, {"sensitive_features": groups, "y_true": outcomes}


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("level", [0.3, 0.7, 0.123])
def test_a_threshold_taken_from_the_scores_or_typed_accepts_that_score(dtype, level):
    scores = np.array([0.1, level, level, level, 0.1, 0.1, 0.1, level], dtype)
    asked = [(scores, t) for t in (scores[1], float(scores[1]), np.array(scores[1]), level)]
    widened, written = scores.astype(float), scores.astype(str).astype(float)
    for column, threshold in [*asked, (widened, scores[1]), (written, scores[1])]:
        audit = fr.audit(column, sensitive_features=G, threshold=threshold)
        assert audit.violations["demographic-parity"] == 0.5
    for above in (np.nextafter(scores[1], dtype(1)), np.nextafter(float(scores[1]), 1)):
        audit = fr.audit(scores, sensitive_features=G, threshold=above)
        assert audit.by_group["a"]["mean_forecast"] == 0


def test_small_changes_to_the_forecasts_move_calibration_little():
    scores, rows = model()
    nudged = scores.round(2) + 1e-6 * (np.arange(2000) == 0)
    raw, rounded, moved = (
        fr.audit(p, **rows).violations["group-calibration"]
        for p in (scores, scores.round(2), nudged)
    )
    assert moved == pytest.approx(rounded, abs=1e-6) and rounded == pytest.approx(raw, rel=0.02)


@pytest.mark.parametrize(
    ("bins", "cut"),
    [
        (None, lambda p: pd.qcut(p, 10)),
        (10, lambda p: pd.cut(p, np.arange(11) / 10, right=False)),
        ("actions", lambda p: p.round(2)),
        (3, lambda p: pd.cut(p, np.arange(4) / 3, right=False)),
        ("values", lambda p: p),
        ("quantile", lambda p: pd.qcut(p, 10)),
        ([0.25, 0.6], lambda p: pd.cut(p, [0, 0.25, 0.6, 1], right=False)),
        (np.array([0, 0.25, 0.6, 1]), lambda p: pd.cut(p, [0, 0.25, 0.6, 1], right=False)),
    ],
)
def test_each_rule_bins_as_pandas_does(bins, cut):
    scores, rows = model(300)
    outcomes = rows["y_true"] ^ (np.arange(300) % 2 == 0)
    audit = fr.audit(scores, **rows | {"y_true": outcomes}, calibration_bins=bins)
    cells = pd.Series(scores - outcomes).groupby(
        [rows["sensitive_features"], cut(scores)], observed=True
    )
    errors = cells.sum().abs().groupby(level=0).sum()
    sizes = np.bincount(rows["sensitive_features"])
    assert audit.violations["group-calibration"] == pytest.approx((errors / sizes).sum())
    assert audit.violations["worst-group-calibration"] == pytest.approx((errors / sizes).max())
    assert audit.violations["weighted-group-calibration"] == pytest.approx(errors.sum() / 300)
    points = [point for diagram in audit.reliability.values() for point in diagram]
    assert [p.mean_forecast - p.outcome_rate for p in points] == pytest.approx([*cells.mean()])


@pytest.mark.parametrize("bins", ["quantiles", 0, 2.5, True, [], [0.5, 0.2], [10, 20], [np.nan]])
def test_other_bins_are_refused(bins):
    with pytest.raises(fr.InputError, match="calibration bins"):
        fr.audit(P, **ROWS, calibration_bins=bins)


def reversed_within(starts):
    """Scores just above each start, 1,000 rows each, whose true rates run the other way."""
    scores = np.add.outer(starts, np.arange(1, 41) / 1000)
    ones = np.rint(1000 * scores[:, ::-1]).ravel()
    rows = {"y_true": np.repeat([1, 0], scores.size), "counts": np.r_[ones, 1000 - ones]}
    return np.tile(scores.ravel(), 2), rows | {"sensitive_features": ["a"] * 2 * scores.size}


@pytest.mark.parametrize("starts", [[0], [0, 0.1]])
def test_chosen_bins_that_hide_the_error_draw_a_notice_that_the_table_keeps(starts):
    scores, rows = reversed_within(starts)
    with pytest.warns(fr.Notice, match="cancel within"):
        hidden = fr.audit(scores, **rows, calibration_bins=10)
    assert hidden.violations["calibration"] < 1e-9 and "cancel" in fr.to_table(hidden, "latex")
    seen = fr.audit(scores, **rows)
    assert seen.violations["calibration"] == pytest.approx(0.02, abs=0.002) and not seen.notices


def test_the_default_bins_show_a_rare_events_error():
    rows = {"y_true": [1, 0, 1, 0], "counts": [90, 910, 10, 990], "sensitive_features": ["a"] * 4}
    assert fr.audit([0.01, 0.01, 0.09, 0.09], **rows).violations["calibration"] == pytest.approx(
        0.08
    )


def test_the_default_takes_more_bins_where_ten_would_hide_the_error():
    # All the error is among the highest tenth of the forecasts, whose two halves cancel.
    scores = np.r_[np.linspace(0.001, 0.002, 90), [0.3] * 5, [0.7] * 5] + np.arange(100) * 1e-6
    ones = np.rint(1000 * np.r_[scores[:90], scores[:89:-1]])
    rows = {"y_true": np.repeat([1, 0], 100), "counts": np.r_[ones, 1000 - ones]}
    audit = fr.audit(np.tile(scores, 2), sensitive_features=["a"] * 200, **rows)
    assert audit.violations["calibration"] == pytest.approx(0.04, abs=0.001)
    assert "40 bins of about equal mass" in repr(audit) and not audit.notices


@pytest.mark.parametrize(
    ("scores", "threshold"),
    [([0.9, 0.1], 50), ([0.9, 0.1], -1), (["90%", "10%"], 50), ([9, 1], 0.5)],
)
def test_a_threshold_on_another_scale_is_refused(scores, threshold):
    with pytest.raises(fr.InputError, match="another scale"):
        fr.audit(scores * 100, sensitive_features=["a", "b"] * 100, threshold=threshold)


@pytest.mark.parametrize(("scores", "threshold"), [([90, 10], 50), ([2, -2], 0.5), ([1, 0], 1)])
def test_a_threshold_on_the_scores_scale_is_taken(scores, threshold):
    audit = fr.audit(scores * 100, sensitive_features=["a", "b"] * 100, threshold=threshold)
    assert audit.violations["demographic-parity"] == 1


def test_true_chances_and_rare_decisions_draw_no_such_notice():
    rng = np.random.default_rng(0)
    for size in [30, 100, 300] * 5:
        scores, groups = rng.random(size), np.arange(size) % 2
        rows = {"y_true": rng.random(size) < scores, "sensitive_features": groups}
        for threshold in (None, 0.95):
            assert "cancel" not in str(fr.audit(scores, threshold=threshold, **rows).notices)


@pytest.mark.parametrize("bins", [None, 10, "actions"])
def test_a_model_has_one_epsilon(bins):
    scores, rows = model()
    audit = fr.audit(scores, features=scores > 0.5, calibration_bins=bins, **rows)
    epsilon = fr.audit(scores, calibration_bins=bins, **rows).violations["group-calibration"]
    assert audit.violations["group-calibration"] == audit.placement["epsilon"] == epsilon
    other = fr.solve(audit.frontier.distribution, nature="observed", actions=3, tau=0)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert audit.place_on(audit.frontier)[0] == audit.place_on(other)[0] == epsilon


def test_a_table_of_audits_with_unlike_bins_says_so():
    audits = {bins: fr.audit(P, **ROWS, calibration_bins=bins) for bins in (10, "values")}
    with pytest.warns(fr.Notice, match="different bins"):
        assert "different bins" in fr.to_table(audits, "markdown")
    assert "different bins" not in fr.to_table([fr.audit(p, **ROWS) for p in (P, P / 2)])


def test_positive_reaches_the_predictions_or_a_notice_says_that_it_does_not():
    predicted = np.array([0, 0, 1, 1, 0, 1, 1, 1])
    with pytest.warns(fr.Notice, match="chances of the positive label"):
        assert fr.audit(predicted, **ROWS, positive=0).notices
    words = np.array(["deny", "grant"])
    for positive, mean in (("grant", 0.75), ("deny", 0.25)):
        audit = fr.audit(words[predicted], sensitive_features=G, y_true=words[Y], positive=positive)
        assert (audit.violations["loss"], audit.by_group["b"]["mean_forecast"]) == (1 / 8, mean)
    with pytest.raises(fr.InputError, match="decisions already"):
        fr.audit(words[Y], sensitive_features=G, y_true=words[Y], positive="deny", threshold=5)


def test_with_a_threshold_numbers_are_scores_even_if_the_outcomes_have_them():
    grades = [1, 2, 3, 3, 1, 1, 2, 3]
    audit = fr.audit(grades, sensitive_features=G, y_true=grades, positive=3, threshold=2)
    assert [group["mean_forecast"] for group in audit.by_group.values()] == [0.75, 0.5]


def test_a_rounding_error_is_forgiven_and_more_is_shown_in_full():
    exact, near = np.r_[0, P[1:-1], 1], np.r_[-1e-17, P[1:-1], 1.0000000000000002]
    assert fr.audit(near, **ROWS).violations == fr.audit(exact, **ROWS).violations
    replays = [fr.replay(Y, forecasts=p, tau=0.5, actions=3, **ROWS) for p in (near, exact)]
    assert replays[0].suggestion_loss == replays[1].suggestion_loss
    with pytest.raises(fr.InputError, match=r"1\.000004 "):
        fr.audit(np.r_[P[:-1], 1.000004], **ROWS)


def test_mistaken_arguments_get_their_remedy():
    both = np.column_stack([1 - P, P])
    with pytest.raises(fr.InputError, match=r"\[:, 1\]"):
        fr.audit(both, **ROWS)
    with pytest.raises(fr.InputError, match=r"\[:, 1\]"):
        fr.replay(Y, forecasts=both, tau=0.5, **ROWS)
    with pytest.raises(TypeError, match=r"^audit\(\) got an unexpected keyword argument 'tres"):
        fr.audit(P, **ROWS, treshold=0.5)


def overlapping():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"sex": rng.choice([*"fm"], 400), "age": rng.choice([*"123"], 400)})
    table["x"] = rng.integers(3, size=400)
    return table.assign(p=(table.x + 1) / 4 - (table.sex == "f") / 4, y=rng.integers(2, size=400))


def test_overlapping_groups_are_measured_as_each_family_is_alone():
    table = overlapping()
    given = {"y_true": table.y, "sensitive_features": table[["sex", "age"]], "overlap": True}
    both = fr.audit(table.p, features=table.x, actions=5, **given)
    alone = {
        c: fr.audit(table.p, y_true=table.y, sensitive_features=table[c]) for c in ("sex", "age")
    }
    for column, audit in alone.items():
        for group, figures in audit.by_group.items():
            assert both.by_group[f"{column}={group}"] == pytest.approx(figures)
    joins = {"group-calibration": sum, "weighted-group-calibration": sum, "group-regret": max}
    for name, join in (joins | {"worst-group-calibration": max, "loss": max}).items():
        expected = join(audit.violations[name] for audit in alone.values())
        assert both.violations[name] == pytest.approx(expected)
    means = [figures["mean_forecast"] for figures in both.by_group.values()]
    assert both.violations["demographic-parity"] == pytest.approx(np.ptp(means))
    perfect = sum(audit.perfect_calibration["group-calibration"] for audit in alone.values())
    assert both.perfect_calibration["group-calibration"] == pytest.approx(perfect, rel=0.05)
    assert fr.verify(both.frontier) and set(BUILT_IN) < set(both.violations)


@pytest.mark.parametrize("overlap", [False, True])
def test_a_criterion_of_ones_own_is_measured_and_placed(overlap, tmp_path):
    table = overlapping()
    bias = fr.Criterion("bias", lambda a, y, x, s: [a - y, (a - y) * x], "linf", by_group=True)
    parity = fr.Criterion("mine", lambda a, y, x, s: a, "range", by_group=True)
    given = {"y_true": table.y, "sensitive_features": table[["sex", "age"]], "overlap": overlap}
    audit = fr.audit(
        table.p, features=table.x, minimize=bias, subject_to=parity, actions=5, **given
    )
    errors = pd.DataFrame({"plain": table.p - table.y, "times x": (table.p - table.y) * table.x})
    families = [table.sex, table.age] if overlap else [[table.sex, table.age]]
    worst = max(errors.groupby(family).mean().abs().max().max() for family in families)
    assert audit.placement["epsilon"] == audit.violations["bias"] == pytest.approx(worst)
    assert audit.placement["delta"] == pytest.approx(audit.violations["demographic-parity"])
    audit.save(tmp_path / "a.json")
    assert repr(fr.load(tmp_path / "a.json", criteria=[bias, parity])) == repr(audit)


def test_rows_with_no_mass_change_nothing():
    padded = {"sensitive_features": [*G, "a"], "y_true": [*Y, 0.5], "counts": [1] * 8 + [0]}
    assert repr(fr.audit([*P, 0.5], **padded)) == repr(fr.audit(P, **ROWS))
