import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app

AUDIT = "audit models.csv --group g --outcome y --drop-missing"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"g": rng.choice([*"ab"], 200), "x": rng.integers(3, size=200)})
    table = table.assign(p=rng.random(200), q=np.float32(0.3) * table.x.astype(np.float32))
    table["y"] = np.where(np.arange(200) % 20, rng.random(200) < table.p, np.nan)
    table.to_csv("models.csv", index=False)
    return pd.read_csv("models.csv").dropna()


def run(line, code=0):
    result = CliRunner().invoke(app, shlex.split(line))
    assert result.exit_code == code, result.output
    return result


def test_models_are_compared_on_the_same_rows_bins_and_frontier(table):
    options = "--features x --actions 5 --calibration-bins quantile --out both.json"
    done = run(f"{AUDIT} --forecast p --forecast q --name '[/b]' --name Q {options}")
    assert "2 models on 190 rows" in done.stdout and "[/b]" in done.stdout
    first, second = (both := fr.load("both.json")).values()
    assert list(both) == ["[/b]", "Q"] and first.bin_edges == second.bin_edges
    assert first.frontier.to_records() == second.frontier.to_records()
    rows = {"y_true": table.y, "sensitive_features": table.g, "calibration_bins": first.bin_edges}
    for audit, column in ((first, table.p), (second, table.q)):
        assert audit.violations == pytest.approx(fr.audit(column, **rows).violations)
    assert both.to_frame().model.nunique() == 2


def test_each_model_may_have_its_threshold_even_one_from_a_float32(table):
    line = f"{AUDIT} --forecast p --forecast q --threshold 0.5 --threshold {float(np.float32(0.3))}"
    audits = json.loads(run(f"{line} --json").stdout)["audits"]
    for audit, accepted in zip(audits, (table.p >= 0.5, table.x >= 1), strict=True):
        rates = [group["mean_forecast"] for group in audit["by_group"]]
        assert rates == pytest.approx([*accepted.groupby(table.g).mean()])


@pytest.mark.parametrize(
    ("text", "edges"),
    [("values", None), ("2", [0, 0.5, 1]), ("0.2", [0, 0.2, 1]), ("0,.1,.5", [0, 0.1, 0.5, 1])],
)
def test_the_bins_are_read_from_text(text, edges):
    printed = run(f"{AUDIT} --forecast p --calibration-bins {text} --json").stdout
    assert json.loads(printed)["bin_edges"] == edges


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--forecast p", "same name"),
        ("--forecast q --name one", "--name once for each"),
        ("--threshold 1 --threshold 2", "--threshold once for each"),
        ("--forecast r", "no column 'r'"),
        ("--forecast x", "Audit of x: The forecast 2"),
        ("--calibration-bins quantiles", "Did you mean 'quantile'"),
    ],
)
def test_bad_models_are_refused(options, words):
    assert words in run(f"{AUDIT} --forecast p {options}", 2).stderr


def test_the_stored_audits_open():
    stored = fr.load(Path(__file__).parents[1] / "fixtures/release-1.1/audits.json")
    assert list(stored) == ["p", "q"] and stored["q"].ratios["demographic-parity"] == 1 / 3
    assert stored["p"].reliability["a"][0].share == 0.75 and "2 models" in repr(stored)


def test_a_sweep_is_saved_verified_drawn_and_resumed(table):
    table.to_csv("more.csv", index=False)
    sources = "models.csv more.csv --group g --features x --example gaussian"
    line = f"sweep {sources} --actions 3,5 --actions 0,0.4,1 --nature aware --tau 0,1 --jobs 1"
    first = run(f"{line} --checkpoint kept --out sweep.json")
    frame = fr.load("sweep.json").to_frame()
    assert frame.distribution.nunique() == 3 and len(frame) == 3 * 3 * 2
    assert frame.actions.unique().tolist() == [3, 5, "[0, 0.4, 1]"]
    assert "18 lower" in run("verify sweep.json").stdout
    run("plot sweep.json --figure sweep --tau 1 --out sweep.png")
    written = {path: path.stat().st_mtime_ns for path in Path("kept").iterdir()}
    assert run(f"{line} --checkpoint kept").stdout == first.stdout
    assert len(written) == 9 and written == {p: p.stat().st_mtime_ns for p in written}


def test_a_failed_setting_exits_4_and_the_others_are_kept():
    line = "sweep --example compas,gaussian --nature observed --actions 3 --tau 0.5 --jobs 1"
    done = run(f"{line} --also loss=0.3,1 --json", 4)
    settings = json.loads(done.stdout)["settings"]
    assert [one["frontier"] is None for one in settings] == [False, False, True, True]
    assert settings[1]["also"] == {"loss": 1} and "with --outcome" in done.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "Give table files"),
        ("--example compas --group g", "is for a table file"),
        ("--example compas --out s.png", "--out writes"),
        ("--example compas --also 0.1", "CRITERION=LIST"),
        ("--example compas --actions 0.5,11", "one grid"),
        ("models.csv --group g --out models.csv", "overwrite the input"),
    ],
)
def test_a_bad_sweep_is_refused(options, words):
    assert words in run(f"sweep {options}", 2).stderr
