"""Several results in one figure or table."""

import csv
import io
import pickle
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app
from frontier.display.several import named
from frontier.display.tables import FORMATS
from tests.artists import drawn


@pytest.fixture(scope="module")
def both(Q):
    other = fr.Distribution.from_conditionals([[0.8, 0.2], [0.2, 0.8]])
    options = {"nature": "aware,unaware", "actions": 5, "tau": [0, 0.5, 1]}
    return {"COMPAS": fr.compare(Q, **options), "$toy_": fr.compare(other, **options)}


def texts(legend):
    return [text.get_text() for text in legend.get_texts()]


def line(ax, label):
    (found,) = (one for one in ax.lines if one.get_label() == label)
    return found


def test_an_overlay_names_each_curve_and_gives_each_tv(both, ax):
    fr.plot_frontiers(both, ax=ax)
    curves = {}
    for name, label in (("COMPAS", "COMPAS"), ("$toy_", r"\$toy_")):
        for nature, frontier in both[name].items():
            curves[name, nature] = curve = line(ax, f"{label}, {nature}")
            assert np.allclose(curve.get_ydata(), frontier.upper)
            assert any(text.startswith(curve.get_label()) for text in texts(ax.get_legend()))
    assert len({(c.get_marker(), c.get_linestyle()) for c in curves.values()}) == 4  # in greyscale
    title = ax.get_legend().get_title().get_text()
    assert "0.245 (COMPAS)" in title and "0.600" in title and "TV =" not in ax.get_xlabel()


def test_a_second_call_adds_to_the_first(both, ax):
    high, low = both["COMPAS"]["aware"], both["$toy_"]["unaware"]
    high.plot(ax, x="delta", label="theirs")
    low.plot(ax, label="ours", color="C2")
    assert [text.split(",")[0] for text in texts(ax.get_legend())[:2]] == ["theirs", "ours"]
    assert to_hex(line(ax, "ours").get_color()) == to_hex("C2")
    assert np.allclose(line(ax, "ours").get_xdata(), low.delta)
    assert ax.get_ylim()[1] > 1 and ax.get_xlim()[1] > 0.6
    pickle.dumps(ax.figure)
    with pytest.raises(fr.InputError, match="already show delta"):
        low.plot(ax, x="tau")
    ax.clear()
    low.plot(ax)
    assert "theirs" not in str(texts(ax.get_legend())) and "TV = 0.600" in ax.get_xlabel()


def test_unnamed_results_on_one_axes_share_no_colour_or_entry(both, ax):
    for comparison in both.values():
        comparison.plot(ax)
    first, second = (
        [one for one in ax.lines if one.get_label() == f"{nature} Nature"]
        for nature in ("aware", "unaware")
    )
    assert not {first[0].get_color(), second[0].get_color()} & {first[1].get_color()}
    assert sum("aware" in text for text in texts(ax.get_legend())) == 4


def test_different_objectives_are_not_drawn_under_one_name(Q, ax):
    options = {"nature": "observed", "actions": 3, "tau": [0, 1]}
    results = {"a": fr.solve(Q, **options), "b": fr.solve(Q, minimize="loss", **options)}
    fr.plot_frontiers(results, ax=ax)
    assert ax.get_ylabel() == "violation, ε" and "(loss)" in texts(ax.get_legend())[1]


@pytest.mark.parametrize("preset", ["neurips", "icml"])
def test_panels_share_a_scale_and_a_legend_and_stay_on_the_page(preset, both, saved):
    figure = saved(both, preset=preset)
    left, right = figure.axes
    assert (left.get_title(), right.get_title()) == ("COMPAS (TV = 0.245)", r"\$toy_ (TV = 0.600)")
    assert left.get_ylim() == right.get_ylim() and len(figure.legends) == 1
    assert figure.get_supxlabel() == "demographic-parity level, τ = δ/TV"
    ink = figure.get_tightbbox()
    assert min(ink.x0, ink.y0) >= -0.01 and ink.x1 <= figure.get_figwidth() + 0.01


def test_panels_whose_colours_mean_different_things_keep_their_own_legends(both, saved):
    figure = saved(both, figure="laws")
    assert not figure.legends and "Caucasian" in texts(figure.axes[0].get_legend())


def test_marks_go_to_the_result_of_their_name(both, runs, saved, ax):
    panels = saved(both, runs={"COMPAS": runs}).axes
    ends = [[one for one in p.lines if "end point" in one.get_label()] for p in panels]
    assert np.allclose(ends[0][0].get_ydata(), runs.epsilon) and not ends[1]
    with pytest.raises(fr.InputError, match="no one τ"):
        fr.plot_frontiers(both, runs=runs, x="tau", ax=ax)


def test_audits_of_the_same_rows_share_one_frontier(audit, ax):
    fr.plot_frontiers({"old": audit, "new": audit}, ax=ax)
    legend = texts(ax.get_legend())
    assert {"old", "new"} < {text.partition(" ")[0] for text in legend}
    assert sum("observed" in text for text in legend) == 1


def test_simulations_are_overlaid_and_tabled(Q, runs, saved):
    baseline = fr.simulate(
        Q, nature="unaware", tau=0.5, actions=5, rounds=500, forecaster="constant"
    )
    (ax,) = saved([runs, baseline]).axes
    assert np.allclose(drawn(ax, "constant")[0].get_ydata(), baseline.distance[0])
    assert np.allclose(drawn(ax, "theoretical bound")[0].get_ydata()[-1], runs.bound[-1])
    (ax,) = saved([runs, baseline], figure="path").axes
    assert line(ax, "constant").get_xydata()[-1] == pytest.approx(
        [*baseline.delta, *baseline.epsilon]
    )
    error = runs.epsilon.std(ddof=1) / 2
    assert f"{runs.epsilon.mean():.4f} ± {error:.4f}" in fr.to_table([runs, baseline])


def test_a_list_is_named_by_what_differs(Q, both):
    aware, unaware = both["COMPAS"].values()
    assert list(named([aware, unaware])) == ["aware", "unaware"]
    assert list(named([aware, fr.solve(Q, actions=3, tau=0)])) == ["5 actions", "3 actions"]
    assert len(named([aware, aware])) == len(named({1: aware, "1": aware})) == 2


def test_one_table_holds_every_number_under_its_name(both):
    rows = list(csv.DictReader(io.StringIO(fr.to_table(both, "csv"))))
    assert [row["result"] for row in rows] == ["COMPAS"] * 6 + ["$toy_"] * 6
    markdown = fr.to_table(both, "markdown")
    assert markdown.count("**") == 4 and "TV = 0.2451" in markdown and "TV = 0.6000" in markdown
    assert r"| \$toy\_ | 0.5000 | 0.3000 | 0.7000 | 0.3000 | 0.4000 |" in markdown


@pytest.mark.parametrize("format", FORMATS)
def test_a_notice_is_given_with_its_results_name(format, Q):
    results = {
        name: fr.check(replace(Q, notices=notices), epsilon=1, tau=0.5, actions=3)
        for name, notices in (("sound", ()), ("doubtful", ("Thin data.",)))
    }
    (said,) = (row for row in fr.to_table(results, format).splitlines() if "Thin data." in row)
    assert "doubtful" in said and "sound" not in said


def test_what_cannot_go_together_is_refused(Q, both, runs, tmp_path):
    free = fr.solve(Q, actions=3, subject_to="none")
    for result, options, message in [
        ({}, {}, "empty"),
        ({"a": both["COMPAS"], "b": runs}, {}, "b: The frontiers figure needs"),
        ([both["COMPAS"]["aware"], free], {}, "share no axis"),
        (both, {"figure": "laws", "layout": "overlay"}, "no overlay"),
        (free, {"layout": "panels"}, "for several results"),
        ([Q] * 100, {}, "A page holds"),
    ]:
        with pytest.raises(fr.InputError, match=message):
            fr.save_figure(result, tmp_path / "f.pdf", **options)
    with pytest.raises(fr.InputError, match="one kind"):
        fr.to_table([free, runs])
    with pytest.raises(fr.InputError, match="matplotlib colour"):
        free.plot(color="bleu")
    with pytest.raises(TypeError, match=r"plot\(\) got an unexpected keyword argument 'colour'"):
        free.plot(colour="red")
    with pytest.raises(fr.InputError, match="no option panel="):
        free.plot(panel="gap")


def test_the_plot_command_takes_several_files(both, tmp_path, monkeypatch):
    def run(line):
        return CliRunner().invoke(app, ["plot", *line.split()])

    monkeypatch.chdir(tmp_path)
    for name, result in zip(("a", "b"), both.values(), strict=True):
        result.save(f"{name}.json")
    fr.save_figure(dict(zip("xy", both.values(), strict=True)), "python.svg", layout="overlay")
    assert run("a.json b.json --label x --label y --layout overlay --out f.svg").exit_code == 0
    assert (tmp_path / "f.svg").read_bytes() == (tmp_path / "python.svg").read_bytes()
    assert run("a.json b.json --out t.md").exit_code == 0
    assert "| b | 0.5000 | 0.3000 |" in (tmp_path / "t.md").read_text(encoding="utf-8")
    for wrong, message in {
        "a.json b.json --label x --out f.svg": "once for each file",
        "a.json b.json --out b.json": "would overwrite",
        "a.json --figure laws --out t.tex": "--figure is for a figure",
        "a.json --audit b.json --out f.svg": "--audit takes Audit",
    }.items():
        assert run(wrong).exit_code == 2 and message in run(wrong).output
