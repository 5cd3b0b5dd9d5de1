import json
from itertools import combinations
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import frontier as fr

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1/audit.json"


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def audited(groups, power=1.0, **options):
    rng = np.random.default_rng(0)
    scores, labels = rng.random(800).round(2), [f"$group {i % groups:02}$" for i in range(800)]
    rows = {"y_true": rng.random(800) < scores, "sensitive_features": labels}
    return fr.audit(scores**power, **rows | options)


@pytest.fixture(scope="module")
def many():
    return {"ours": audited(16), "_theirs": audited(16, 2)}


def line(ax, label):
    (found,) = (one for one in ax.lines if one.get_label() == label)
    return found


def test_gaps_show_the_audits_own_numbers(many):
    ax, audit = fr.plot_gaps(many), many["ours"]
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert set(names) == {*audit.ratios, "distribution-parity"}
    assert [*line(ax, "ours").get_xdata()] == [audit.violations[name] for name in names]
    bars = [tuple(bar[:, 0]) for bar in ax.collections[0].get_segments()]
    assert bars == [audit.intervals[name] for name in names]
    shown = dict(zip(names, (text.get_text() for text in ax.texts), strict=False))
    assert all(0 <= ratio - float(shown[name]) < 0.01 for name, ratio in audit.ratios.items())


@pytest.mark.parametrize("minimize", ["group-calibration", "loss", "regret"])
def test_a_model_has_its_tables_figures_and_error_bars_on_both_axes(minimize):
    audit = audited(2, 2, features=np.arange(800) % 3, minimize=minimize, actions=11)
    ax = audit.plot(x="delta")
    delta, epsilon = (audit.violations[name] for name in ("demographic-parity", minimize))
    assert line(ax, "model").get_xydata().tolist() == [[delta, epsilon]]
    across, up = (one for one in ax.lines if one.get_label() == "_interval")
    assert tuple(across.get_xdata()) == audit.intervals["demographic-parity"]
    assert tuple(up.get_ydata()) == audit.intervals[minimize]


def test_a_regression_draws_its_distributions_and_its_negative_means():
    values, groups = np.random.default_rng(0).normal(-5, 1, 400), np.arange(400) % 2
    audit = fr.audit(values + groups, sensitive_features=groups, task="regression")
    first, second = (line(audit.plot(), group).get_ydata() for group in "01")
    assert (first - second).max() == pytest.approx(audit.violations["distribution-parity"])
    assert fr.plot_groups(audit).get_xlim()[0] < -5
    assert [*line(fr.plot_gaps(audit), "model").get_xdata()] == [
        audit.violations["distribution-parity"]
    ]


def test_classes_draw_a_row_for_each_class_and_group():
    audit = fr.audit([*"xxyzxyyy"], sensitive_features=[*"aaaabbbb"], task="classes")
    ax = fr.plot_groups(audit)
    assert [label.get_text() for label in ax.get_yticklabels()][:3] == ["x: a", "x: b", "y: a"]
    assert [[*one.get_xdata()] for one in ax.lines[:3]] == [[0.5, 0.25], [0.25, 0.75], [0.25, 0]]


def test_groups_are_set_against_four_fifths_of_the_largest(many):
    ax = fr.plot_groups(many["ours"])
    means = [group["mean_forecast"] for group in many["ours"].by_group.values()]
    assert [*line(ax, "model").get_xdata()] == means
    assert ax.lines[1].get_xdata()[0] == 0.8 * max(means)


def test_reliability_has_a_curve_for_each_group_and_model(many):
    two = audited(2)
    assert [*two.plot().lines[1].get_ydata()] == [
        one.outcome_rate for one in two.reliability["$group 01$"]
    ]
    last = fr.plot_reliability(many).child_axes[15]
    assert [*line(last, "_theirs").get_xdata()] == [
        one.mean_forecast for one in many["_theirs"].reliability["$group 15$"]
    ]


@pytest.mark.parametrize("preset", [pytest.param("neurips", marks=pytest.mark.slow), "icml"])
@pytest.mark.parametrize("plot", [fr.plot_groups, fr.plot_reliability, fr.plot_distributions])
def test_no_text_runs_into_another_with_16_groups(many, plot, preset):
    ax = plot(many, preset=preset)
    ax.figure.draw_without_rendering()
    texts = [*ax.texts, *ax.get_yticklabels(), *(panel.title for panel in ax.child_axes)]
    boxes = [text.get_window_extent() for text in texts] + [p.bbox for p in ax.child_axes]
    assert len(texts) >= 16 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert ax.figure.get_figheight() < 9


def test_the_callers_figure_keeps_its_size(many):
    figure, ax = plt.subplots(figsize=(6, 3))
    assert fr.plot_reliability(many, ax=ax) is ax and figure.get_figheight() == 3


def test_a_saved_audit_draws_the_same_bytes(many, tmp_path):
    many["ours"].save(tmp_path / "a.json")
    for name, audit in (("new", many["ours"]), ("opened", fr.load(tmp_path / "a.json"))):
        fr.save_figure(audit, tmp_path / f"{name}.svg", figure="groups")
    assert (tmp_path / "new.svg").read_bytes() == (tmp_path / "opened.svg").read_bytes()
    assert fr.load(tmp_path / "a.json").reliability == many["ours"].reliability
    assert json.loads((tmp_path / "a.json").read_text())["intervals"]["demographic-parity"][0] == 0


def test_what_an_audit_lacks_is_refused_with_the_reason():
    for plot, audit, words in [
        (fr.plot_reliability, audited(2, y_true=None), "needs outcomes"),
        (fr.plot_reliability, fr.load(FORMAT_1), "audit again"),
        (fr.plot_gaps, audited(1), "only one"),
        (fr.plot_groups, audited(50), "48 groups"),
        (fr.plot_gaps, fr.example("compas"), "needs an audit"),
    ]:
        with pytest.raises(fr.InputError, match=words):
            plot(audit)
