import csv
import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import frontier as fr
from frontier.base.printing import printable
from frontier.display.escaping import for_latex, for_markdown
from frontier.display.formats import as_csv
from frontier.display.tables import FORMATS, tables_of
from frontier.frontiers.tables import brief_tables
from frontier.reporting.findings import caveats, findings


def test_natures_stand_side_by_side(report):
    main, bands, _, formulas, pulp, runs = tables_of(report)
    assert main.columns == ("τ", "δ", "aware", "unaware", "observed", "aware − unaware")
    assert len(main.rows) == len(bands.rows) == 21
    assert main.rows[0][:3] == ("0.0000", "0.0000", "1.0000")
    assert bands.columns[2] == "aware, 95% band" and "at each printed δ" in bands.notes[0]
    # With five actions the unaware frontier stops at h = 0.25, where the published one is 0.
    assert formulas.rows[-1][2:] == (
        "0.250000", "0.000000", "0.250000", "0.250000", "0.000000", "grid",
    )  # fmt: skip
    assert "h = 0.25" in formulas.notes[-1]
    assert {row[-1] for row in pulp.rows} == {"agrees"}
    assert [row[-1] for row in runs.rows] == [one.verdict for one in report.confirmations]


def test_brief_is_five_levels(report):
    main, bands = brief_tables(report)
    assert [row[:2] for row in main.rows] == [row[:2] for row in bands.rows]
    assert [float(row[0]) for row in main.rows] == [0, 0.25, 0.5, 0.75, 1]


def test_every_kind_of_point_is_shown_as_what_it_is(uneven):
    main = tables_of(uneven)[0]
    assert [row[-1] for row in main.rows] == [
        "infeasible", "[0.3000, ∞]", "[0.1234, 0.2346]*", "0.1000",
    ]  # fmt: skip
    assert "Time ran out" in main.notes[1]
    rows = list(csv.DictReader(io.StringIO(fr.to_table(uneven, "csv"))))
    assert [row["upper"] for row in rows] == ["inf", "inf", "0.23451000", "0.10000000"]


def test_csv_bounds_are_still_bounds(report):
    text = fr.to_table(report, "csv")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert text.isascii() and len(rows) == 63
    for row, exact in zip(rows, report.to_records(), strict=True):
        assert -1e-9 <= exact["lower"] - float(row["lower"]) < 2e-8
        assert -1e-9 <= float(row["upper"]) - exact["upper"] < 2e-8


@pytest.mark.parametrize("format", ["markdown", "latex"])
def test_an_exact_value_is_one_number(format):
    curve = fr.solve(fr.example("compas"), nature="unaware", actions=11, delta=0)  # TV = 0.245107…
    assert tables_of(curve)[0].rows[0][-1] == "0.2451"
    assert "0.2451" in fr.to_table(curve, format) and "0.2452" not in fr.to_table(curve, format)


def test_repr_is_short_and_narrow_while_files_are_whole(Q, report):
    many = fr.solve(Q, actions=2, tau=np.linspace(0, 1, 200))
    assert len(repr(many).splitlines()) < 90
    assert fr.to_table(many, "markdown").count("\n|") > 600
    assert max(map(len, repr(report).splitlines())) <= 100


@pytest.mark.parametrize("format", FORMATS)
def test_every_result_has_every_format(format, Q, report, runs, audit):
    rows = {"sensitive_features": list("ab") * 60, "y_true": [0, 1, 1] * 40}
    others = [
        fr.check(Q, epsilon=0.5, tau=0.5, actions=3),
        fr.replay([0, 0, 1, 1] * 30, **rows, tau=0.5, actions=3),
        fr.compare(Q, actions=3, subject_to="none"),
    ]
    for result in (report, report["aware"], runs, audit, *others):
        text = fr.to_table(result, format)
        assert "nan" not in text and "None" not in text
        assert format != "latex" or (text.isascii() and "(U+" not in text)


def test_an_audit_says_what_is_undefined_and_how_it_binned():
    forecasts = np.random.default_rng(0).random(200)
    text = repr(fr.audit(forecasts, y_true=[0, 1] * 100, sensitive_features=list("ab") * 100))
    text = " ".join(text.split())
    assert "10 bins of about equal mass" in text
    assert "equalized-odds undefined" in text and "has no row with outcome" in text


def test_labels_stay_text(awkward):
    texts = {format: fr.to_table(awkward, format) for format in FORMATS}
    for text in [*texts.values(), *findings(awkward), *caveats(awkward)]:
        assert "\x1b" not in text and "\x07" not in text
    assert "<b>" not in texts["html"] and "&lt;b&gt;" in texts["html"]
    assert r"\$a^\$ &lt;b&gt;\|" in texts["markdown"]
    assert r"\$a\textasciicircum{}\$" in texts["latex"]


def test_escapes():
    assert for_latex("[$5_%] é 中 τ") == r"{[}\$5\_\%{]} \'{e} (U+4E2D) $\tau$"
    assert for_markdown("![a](b) [0.1, 0.2]") == r"![a]\(b) [0.1, 0.2]"
    assert printable("a\nb\u202e") == r"a\nb\u202e"
    assert as_csv([{"a": "=1+1", "b": -1.5, "c": " @x"}]) == "a,b,c\n'=1+1,-1.5,' @x\n"


def test_findings_and_caveats_fit_the_result(report, uneven):
    assert "cross-check passes" in " ".join(findings(report))
    said = " ".join(caveats(report))
    for words in ("cannot be guaranteed", "in-sample", "95% interval", "The grid puts"):
        assert words in said
    assert "Time ran out" not in said and "impossible" not in said
    said = findings(replace(report, frontiers=(uneven,)))[0]
    assert "at least 0.3000" in said and "At δ ≤ 0 the constraints cannot be guaranteed" in said
    said = " ".join(caveats(fr.Comparison((uneven,))))
    assert "Time ran out at 1 point" in said and "in-sample" not in said


def test_a_disagreement_is_said_plainly(report):
    aware = report["aware"]
    wrong = replace(aware, points=(replace(aware.points[0], lower=0.5), *aware.points[1:]))
    lp_checks = (replace(report.lp_checks[0], pulp=9.0),)
    said = findings(replace(report, frontiers=(wrong,), lp_checks=lp_checks))
    assert sum("DISAGREES" in sentence for sentence in said) == 2


def test_bad_input(Q, report):
    with pytest.raises(fr.InputError, match="Did you mean 'latex'"):
        fr.to_table(report, "latx")
    with pytest.raises(fr.InputError, match="no table"):
        fr.to_table(Q, "csv")


def test_tables_import_no_heavy_library():
    code = (
        "import sys, frontier.reporting.tables, frontier.reporting.findings;"
        "sys.exit(bool({'matplotlib', 'pandas'} & set(sys.modules)))"
    )
    root = fr.__path__[0] + "/.."
    assert subprocess.run([sys.executable, "-c", code], cwd=root).returncode == 0
