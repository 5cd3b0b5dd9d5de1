import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app

FIXTURE = Path(__file__).parents[1] / "fixtures/release-1.1/tradeoff.json"


@pytest.fixture(scope="module")
def curve(fitted, people):
    new = people(1_000, seed=1)
    return fitted(people(600)).tradeoff(new.X, new.y, sensitive_features=new.s)


def test_the_curve_runs_from_no_gap_to_no_limit(curve):
    table = curve.to_frame()
    assert len(table) == 12 and 0.05 in curve.delta
    widest = table[["gap", "decision_gap"]].max(axis=1)
    assert widest.to_numpy() == pytest.approx(curve.delta, abs=2e-4)
    assert table.gap.iloc[-1] == pytest.approx(curve.fitted.model.gap, abs=0.03)
    assert (np.diff(table.held_out_loss.iloc[::3]) < 0).all()


@pytest.mark.parametrize(
    "subject_to", ["demographic-parity", pytest.param("equalized-odds", marks=pytest.mark.slow)]
)
def test_the_figures_are_those_of_an_audit(fitted, people, rows, subject_to):
    model, new = fitted(rows, delta=1, actions=21, subject_to=subject_to), people(1_000, seed=1)
    (point,) = model.tradeoff(new.X, new.y, sensitive_features=new.s, delta=1).held_out.points
    forecasts = model.predict_proba(new.X)[:, 1]
    audit = fr.audit(forecasts, y_true=new.y, sensitive_features=new.s, calibration_bins="values")
    audited = [audit.violations[name] for name in (subject_to, "loss", "group-calibration")]
    assert [point.gap, point.loss, point.calibration] == pytest.approx(audited)


def test_the_standard_error_is_that_of_a_difference_of_means(fitted, rows):
    model = fitted(rows, actions=None)
    (point,) = model.tradeoff(rows.X, rows.y, sensitive_features=rows.s, delta=0.05).held_out.points
    groups = [model.mean_forecast(rows.X)[rows.s == s] for s in "ab"]
    assert point.gap_error**2 == pytest.approx(sum(g.var(ddof=1) / len(g) for g in groups))
    assert point.calibration is None


def test_it_prints(curve):
    point = curve.held_out.points[list(curve.delta).index(0.05)]
    (line,) = (line for line in repr(curve).splitlines() if "0.0500*" in line)
    assert line.split()[-3:] == [
        f"{x:.4f}" for x in (point.gap, point.decision_gap, point.log_loss)
    ]
    for format in ("html", "markdown", "latex"):
        assert f"{point.log_loss:.4f}" in fr.to_table(curve, format)


def test_it_plots(curve):
    ax = curve.plot(Figure().add_subplot())
    lines, table = {line.get_label(): line.get_xydata() for line in ax.lines}, curve.to_frame()
    assert (lines["fitted rows"] == table[["gap", "log_loss"]].to_numpy()).all()
    assert (lines["held-out rows"] == table[["held_out_gap", "held_out_log_loss"]].to_numpy()).all()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("demographic-parity gap", "log loss")


def test_it_saves_and_the_command_draws_it(curve, tmp_path):
    curve.save(path := tmp_path / "curve.json")
    assert fr.load(path).to_records() == curve.to_records() and repr(fr.load(path)) == repr(curve)
    done = CliRunner().invoke(app, ["plot", str(path), "--out", str(tmp_path / "curve.svg")])
    assert done.exit_code == 0 and "log loss" in (tmp_path / "curve.svg").read_text()


def test_it_says_where_it_came_from(curve, tmp_path):
    curve.save(path := tmp_path / "curve.json")
    origin = fr.load(path).origin
    assert origin["call"] == "PostProcessor.tradeoff" and origin["options"]["delta"] == 0.05
    assert "LogisticRegression" in origin["options"]["estimator"]
    assert {"X at fit", "y at fit", "X", "y"} <= {table["name"] for table in origin["tables"]}


def frontier_of(rows, **options):
    Q = fr.Distribution.from_data(rows.X.income > 0, sensitive_features=rows.s, y_true=rows.y)
    return fr.solve(Q, **{"nature": "observed", "actions": 6, "delta": [0, 0.1]} | options)


def test_it_goes_on_a_frontiers_figure(curve, fitted, rows):
    def drawn(*results, **options):
        ax = fr.plot_frontiers(*results, ax=Figure().add_subplot(), **options)
        return {line.get_label(): line.get_xydata() for line in ax.lines}

    of_loss = frontier_of(rows, minimize="loss")
    held_out = curve.to_frame()[["held_out_gap", "held_out_loss"]].to_numpy()
    assert any(np.array_equal(line, held_out) for line in drawn([of_loss, curve]).values())
    assert (drawn(of_loss, audits={"ours": curve})["ours"] == held_out).all()
    gridded = fitted(rows, actions=6).tradeoff()
    places = drawn(frontier_of(rows), audits=gridded)["post-processor, fitted rows"]
    assert (places == gridded.to_frame()[["gap", "calibration"]].to_numpy()).all()


def test_axes_that_do_not_match_are_refused(curve, rows):
    of_loss = frontier_of(rows, minimize="loss")
    for frontier, tradeoff, message in [
        (frontier_of(rows), curve, "its actions are not the frontier's"),
        (of_loss, replace(curve, subject_to="equalized-odds"), "same subject_to="),
        (of_loss, replace(curve, task="regression"), "its task is regression"),
        (of_loss, replace(curve, strata=("x", "y")), "within strata"),
        (curve, curve, "Give a frontier with it"),
    ]:
        with pytest.raises(fr.InputError, match=message):
            fr.plot_frontiers([frontier, tradeoff], ax=Figure().add_subplot())


@pytest.mark.slow
def test_a_released_file_opens_without_the_post_processor():
    script = f"import frontier; print(frontier.load({str(FIXTURE)!r}).to_records()[1]['gap'])"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert float(done.stdout) == pytest.approx(0.05)


def test_a_damaged_file_is_refused(tmp_path):
    document = json.loads(FIXTURE.read_text())
    (path := tmp_path / "short.json").write_text(json.dumps(document | {"delta": [0]}))
    with pytest.raises(fr.InputError, match="not one point for each"):
        fr.load(path)


def test_bad_requests(fitted, rows):
    model = fitted(rows, sees_group=True)
    held_out = {"X": rows.X, "y": rows.y, "sensitive_features": rows.s}
    for arguments, message in [
        ({"delta": []}, "number of levels"),
        ({"delta": [0, np.nan]}, "delta must be"),
        ({"y": rows.y}, "Give all three"),
        (held_out | {"y": rows.y + 1}, "y holds '2', but the classes are '0', '1'"),
        (held_out | {"sensitive_features": ["a"] * 600}, "'b' has 0 row.* cannot be measured"),
    ]:
        with pytest.raises(fr.InputError, match=message):
            model.tradeoff(**arguments)
