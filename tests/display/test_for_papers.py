"""What reaches a paper or a co-author: LaTeX, notices, fonts, and a report that explains itself."""

import html
import json
import re
import shutil
import subprocess
from dataclasses import replace

import matplotlib as mpl
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

import frontier as fr
from frontier.display.tables import FORMATS
from frontier.reporting.findings import caveats
from frontier.reporting.page import page
from frontier.reporting.study import study


@pytest.fixture(scope="module")
def long(Q):
    return fr.solve(Q, nature="unaware", actions=3, tau=np.linspace(0, 1, 120))


def test_latex_labels_are_unique_within_and_between_results(report, long):
    text = "".join(fr.to_table(one, "latex") for one in (report, *report.values(), long))
    labels = re.findall(r"\\label\{(.*?)\}", text)
    assert len(labels) == len(set(labels)) > 12
    named = re.findall(r"\\label\{(.*?)\}", fr.to_table(report, "latex", label="compas"))
    assert named[:2] == ["tab:compas", "tab:compas-2"]
    with pytest.raises(fr.InputError, match="label="):
        fr.to_table(report, "latex", label="a}b")


def test_only_a_long_table_breaks_across_pages(report, long):
    assert "longtable" in fr.to_table(long, "latex")
    assert "longtable" not in fr.to_table(report, "latex")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("layout", ["onecolumn", "twocolumn"])
def test_latex_compiles_and_fits_the_page(layout, report, long, awkward, audit, runs, tmp_path):
    results = [report, long, awkward, audit, runs, {"a & b": report, "c": awkward}, [runs, runs]]
    results.append({f"boosted trees of depth {depth}": audit for depth in range(12)})
    body = "\n\\clearpage\n".join(fr.to_table(result, "latex") for result in results)
    width = "5.5in" if layout == "onecolumn" else "6.75in"
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[{layout}]{{article}}\usepackage{{booktabs,longtable}}"
        rf"\setlength{{\textwidth}}{{{width}}}\setlength{{\textheight}}{{9in}}"
        f"\\begin{{document}}\n{body}\\end{{document}}"
    )
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
    assert not re.findall("Overfull.*|multiply defined|Float too large.*", done.stdout)


@pytest.mark.filterwarnings("ignore::frontier.Notice")
def test_every_saved_table_carries_the_notices_of_its_data(tmp_path):
    rng = np.random.default_rng(0)
    x, y = rng.integers(30, size=80), rng.integers(2, size=80)
    rows = {"sensitive_features": rng.choice(["a", "b"], 80), "y_true": y}
    Q, game = fr.Distribution.from_data(x, **rows, learn_contexts=False), {"tau": 0.5, "actions": 3}
    report = study(Q, "", rounds=50, **game)
    results = [
        report,
        report["aware"],
        fr.check(Q, epsilon=1, **game),
        fr.simulate(Q, rounds=50, **game),
        fr.replay(x, **rows, **game, learn_contexts=False),
        fr.audit(x / 30, features=x, actions=3, **rows, learn_contexts=False),
    ]

    def says_all(text):
        words = " ".join(re.findall("[a-z]+", html.unescape(text)))
        return all(" ".join(re.findall("[a-z]+", one)[:6]) in words for one in Q.notices)

    assert Q.notices and says_all(page(report, {}, []))
    for result in results:
        result.save(tmp_path / "r.json")
        opened = fr.load(tmp_path / "r.json")
        assert [f for f in FORMATS if not says_all(fr.to_table(opened, f))] == [], result.kind


def test_a_frontier_does_not_look_equal_to_a_target_that_it_misses(Q):
    answer = fr.check(Q, epsilon=0.2451, nature="unaware", actions=11, delta=0)
    assert answer.verdict == "no" and "| 0.245107 |" in fr.to_table(answer, "markdown")


def test_advice_in_python_names_no_flag(uneven):
    said = " ".join(caveats(fr.Comparison((uneven,))))
    assert "time_limit=" in said and "gap=" in said and "--" not in said


def font_with_one_character(path, family, is_truetype):
    builder, glyphs = FontBuilder(1000, isTTF=is_truetype), [".notdef", "han"]
    builder.setupGlyphOrder(glyphs)
    builder.setupCharacterMap({ord("中"): "han"})
    if is_truetype:
        builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in glyphs})
    else:
        outlines = {name: T2CharStringPen(500, None).getCharString() for name in glyphs}
        builder.setupCFF(family, {}, outlines, {})
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (500, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return path


@pytest.mark.filterwarnings("ignore::frontier.Notice")
@pytest.mark.parametrize(("family", "shown"), [("Glyf", "中"), ("Compact", r"\u4e2d")])
def test_only_a_truetype_font_of_the_callers_is_a_fallback(family, shown, tmp_path, monkeypatch):
    monkeypatch.setattr(fontManager, "ttflist", list(fontManager.ttflist))
    fontManager.addfont(font_with_one_character(tmp_path / "f.otf", family, family == "Glyf"))
    Q = fr.Distribution.from_conditionals({"中": [1, 0], "b": [0, 1]})
    with mpl.rc_context({"font.family": ["sans-serif", family]}):
        ax = fr.plot_laws(Q, ax=Figure().add_subplot(), preset="icml")
    assert ax.get_legend().get_texts()[0].get_text() == shown


def test_the_page_defines_its_terms_and_reads_a_row_aloud(report, awkward):
    text = page(report, {}, [])
    terms = {"group-calibration", "demographic-parity", "TV", "τ", "δ", "ε"}
    assert set(re.findall("<dt>(.*?)</dt><dd>.", text)) > terms | {f"{n} Nature" for n in report}
    assert "24.5 percentage points apart" in text and "more than 12.3 percentage points" in text
    assert "“African-American” and “Caucasian”" in text
    assert "Brier" in text and "Brier" not in page(awkward, {}, [])


def test_the_cost_of_parity_is_the_closed_form_of_a_small_table(ax):
    # The context is the group, with rates 0.2 and 0.8. Forecasts δ apart miss by (0.6 − δ)/2.
    Q = fr.Distribution.from_joint([[1, 0], [0, 1]], [[0.2, 0], [0, 0.8]])
    report = study(Q, "", nature="observed", actions=11, delta=[0.4, 0, 0.2])
    assert report.accuracy.upper == pytest.approx([0.25, 0.2, 0.17, 0.16])
    assert "| 0.2000 | 0.2000 | 0.0400 | 44.4% |" in fr.to_table(report, "markdown")
    assert "adds 0.0900 to the least Brier score" in page(report, {}, [])
    assert fr.plot_accuracy(report, ax=ax).lines[0].get_ydata() == pytest.approx(
        [0.09, 0.04, 0.01, 0], abs=1e-6
    )
    with pytest.raises(fr.InputError, match="outcomes are 0 and 1"):
        fr.plot_accuracy(replace(report, accuracy=None), ax=ax)


def test_verify_rechecks_the_cost_of_parity(report, tmp_path):
    path = tmp_path / "r.json"
    other = study(fr.example("adult"), "", nature="observed", actions=5, tau=1).accuracy
    short = replace(report.accuracy, points=report.accuracy.points[:2])
    for wrong in (other, short, report["observed"]):
        assert not fr.verify(replace(report, accuracy=wrong))
    report.save(path)
    assert fr.verify(path) and np.array_equal(fr.load(path).accuracy.upper, report.accuracy.upper)
    document = json.loads(path.read_text(encoding="utf-8"))
    document["accuracy"]["frontiers"][0]["points"][0] |= {"lower": 0.2, "upper": 0.2}
    path.write_text(json.dumps(document))
    assert fr.verify(path).problems[0].startswith("accuracy: ")
