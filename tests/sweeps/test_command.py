import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app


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
        ("--example compas --out s.png", "saved as .json"),
        ("--example compas --also 0.1", "CRITERION=LIST"),
        ("--example compas --actions 0.5,11", "one grid"),
        ("models.csv --group g --out models.csv", "overwrite the input"),
    ],
)
def test_a_bad_sweep_is_refused(options, words):
    assert words in run(f"sweep {options}", 2).stderr
