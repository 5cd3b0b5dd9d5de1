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
