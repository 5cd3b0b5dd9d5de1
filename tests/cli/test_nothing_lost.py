"""No command loses a user's data, shows it to more people, or vouches for what it did not check."""

import hashlib
import json
import shlex
import signal
import stat
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from sklearn.preprocessing import OneHotEncoder
from typer.testing import CliRunner

import frontier as fr
from frontier.base.origin import origin_of
from frontier.cli.app import app
from frontier.frontiers.bands.band import banded

TABLE = "g,x,y\n" + "a,0,0\na,1,1\nb,1,0\nb,1,1\nb,0,1\n" * 30
SOLVE = "solve m.csv --group g --features x --outcome y --actions 3 --tau 0.5"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("m.csv").write_text(TABLE)


def run(line, code=0):
    result = CliRunner().invoke(app, shlex.split(line))
    assert result.exit_code == code, result.output
    return result


@pytest.mark.parametrize("source", ["m.csv", "~/m.csv", "./m.csv"])
@pytest.mark.parametrize("out", ["m.csv", "new/../m.csv", "~/m.csv", "link.csv", "twin.csv"])
def test_no_spelling_of_the_output_replaces_the_input(source, out):
    Path("link.csv").symlink_to("m.csv")
    Path("twin.csv").hardlink_to("m.csv")
    refusal = run(f"{SOLVE.replace('m.csv', source)} --out={out}", 2)
    assert "overwrite the input" in refusal.stderr and Path("m.csv").read_text() == TABLE


def test_a_tilde_is_the_home_folder():
    run(f"{SOLVE} --out=~/r.json")
    assert Path("r.json").exists() and not Path("~").exists()


def test_a_result_in_python_never_replaces_its_table():
    Q = fr.Distribution.from_file("m.csv", group="g", features="x")
    with pytest.raises(fr.InputError, match="the table that this came from"):
        fr.solve(Q, actions=3, tau=0).save("~/m.csv")
    assert Path("m.csv").read_text() == TABLE


def test_output_is_no_more_readable_than_its_source():
    Path("m.csv").chmod(0o600)
    run(f"{SOLVE} --out r.json")
    run("plot r.json --out t.md")
    run("plot r.json --out f.svg")
    modes = {stat.S_IMODE(Path(name).stat().st_mode) for name in ("r.json", "t.md", "f.svg")}
    assert modes == {0o600}


@pytest.mark.parametrize("command", ["solve --actions 3", "sweep --actions 3,5 --jobs 1"])
def test_ctrl_c_among_the_bands_stops_the_command_and_spares_the_file(command, monkeypatch):
    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return banded(*arguments)

    monkeypatch.setattr("frontier.frontiers.solving.banded", interrupted)
    Path("w.json").write_text("finished")
    run(f"{command} --example compas --nature aware --tau 0 --time-limit 60 --out w.json", 130)
    assert Path("w.json").read_text() == "finished" and fr.verify(fr.load("w-partial.json"))


def test_a_part_never_replaces_a_finished_sweep(monkeypatch):
    line = "sweep --example gaussian --nature aware --actions 3,5 --tau 0 --jobs 1 --out w.json"
    run(line)
    whole = Path("w.json").read_bytes()

    def ctrl_c(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("frontier.sweeps.questions.compare_games", ctrl_c)
    assert "w-partial.json" in run(line, 130).stderr
    assert Path("w.json").read_bytes() == whole and len(fr.load("w-partial.json").failures) == 2


@pytest.mark.parametrize(
    "edit",
    [
        lambda curve: curve["points"][0].update(lower=0.001, upper=0.001),
        lambda curve: curve["points"][0].update(tau=0.9),
        lambda curve: curve["band"].update(low=[0.5], high=[0.5]),
        lambda curve: curve.update(nature="unaware"),
    ],
)
def test_a_checkpoint_is_rechecked(edit):
    asked = {"nature": "aware", "actions": 3, "tau": 0.5, "jobs": 1, "checkpoint": "kept"}
    first = fr.sweep(fr.example("compas"), **asked)
    (path,) = Path("kept").iterdir()
    document = json.loads(path.read_text())
    edit(document["settings"][0]["frontier"]["frontiers"][0])
    path.write_text(json.dumps(document))
    assert fr.sweep(fr.example("compas"), **asked).to_records() == first.to_records()


def test_verify_never_vouches_for_scip():
    run("check --example compas --actions 3 --tau 0.5 --epsilon 1 --out c.json")
    document = json.loads(Path("c.json").read_text())
    (point,) = document["frontiers"][0]["points"]
    part = point["responses"][0] | {"response": "scip", "weight": 1, "parameters": {}}
    point["responses"] = [part | {"bounds": [point["upper"], point["delta"]]}]
    Path("c.json").write_text(json.dumps(document))
    printed = run("verify c.json", 3).stdout
    assert "Partly checked" in printed and "Sound" not in printed


def test_an_unknown_certificate_asks_for_an_upgrade():
    run(f"{SOLVE} --nature aware --out r.json")
    document = json.loads(Path("r.json").read_text())
    document["frontiers"][0]["points"][0]["responses"][0]["response"] = "of-the-future"
    Path("r.json").write_text(json.dumps(document))
    for line in ("verify r.json", "plot r.json --out f.png"):
        assert "Upgrade frontier" in run(line, 2).stderr


def test_a_reports_folder_stands_for_its_results(small):
    Path("study").mkdir()
    fr.solve(small, actions=3, tau=0).save("study/results.json")
    Path("study/results.json").chmod(0o600)
    assert json.loads(run("verify study --json").stdout)["lower_checked"] == 1
    run("plot study --out t.csv")
    assert Path("t.csv").read_bytes().decode() == fr.to_table(fr.load("study"), "csv")
    assert stat.S_IMODE(Path("t.csv").stat().st_mode) == 0o600
    assert "results.json" in run("verify .", 2).stderr


def test_a_suffix_gives_its_format_or_a_refusal(small):
    curve = fr.solve(small, actions=3, tau=0)
    for name, format in [("r.csv", "csv"), ("r.TEX", "latex"), ("r.md", "markdown")]:
        curve.save(name)
        assert Path(name).read_bytes().decode() == fr.to_table(curve, format)
    for name in ("r.pdf", "r.yaml"):
        with pytest.raises(fr.InputError, match="save_figure"):
            curve.save(name)


@pytest.mark.parametrize(
    "line",
    [
        f"{SOLVE} --out",
        "audit m.csv --group g --forecast x --out",
        "correct m.csv --group g --forecast x --delta 0.1 --out copy.csv --save",
    ],
)
def test_a_wrong_suffix_is_refused_before_the_work(line):
    refusal = run(f"{line} r.pdf", 2)
    assert "not .pdf" in refusal.stderr and not refusal.stdout
    assert [path.name for path in Path().iterdir()] == ["m.csv"]


@pytest.mark.parametrize("by_command", [True, False])
def test_a_saved_result_says_where_it_came_from_and_holds_no_path(by_command, tmp_path):
    if by_command:
        run(f"{SOLVE.replace('m.csv', str(tmp_path / 'm.csv'))} --out {tmp_path / 'r.json'}")
    else:
        Q = fr.Distribution.from_file(tmp_path / "m.csv", group="g", features="x")
        fr.compare(Q, actions=3, tau=0.5).save("r.json")
    origin = fr.load("r.json").origin
    digest = hashlib.sha256(TABLE.encode()).hexdigest()
    assert origin["tables"] == [{"name": "m.csv", "sha256": digest}]
    assert int(origin["options"]["actions"]) == 3 and origin["versions"]["numpy"] == np.__version__
    assert tmp_path.name not in Path("r.json").read_text()


def test_large_arrays_are_packed_and_come_back_exactly():
    Q = fr.Distribution.from_joint(np.random.default_rng(0).random((12_000, 2)))
    curve = fr.solve(Q, nature="unaware", actions=3, tau=0.5)
    curve.save("r.json")
    stored = json.loads(Path("r.json").read_text())["distribution"]["masses"]
    loaded = fr.load("r.json")
    assert stored["shape"] == [12_000, 2] and np.array_equal(loaded.distribution.masses, Q.masses)
    assert np.array_equal(loaded.points[0].policy, curve.points[0].policy) and fr.verify("r.json")


def test_plot_shapes_a_table():
    run(f"{SOLVE} --out r.json")
    shape = "--digits 2 --column tau --column aware=worst --caption Mine --table-label t --no-notes"
    run(f"plot r.json --out t.tex {shape}")
    table = Path("t.tex").read_text()
    assert all(part in table for part in ("worst", "0.50 &", "tab:t}", "Mine"))
    assert "unaware" not in table and "contexts" not in table
    run(f"{SOLVE},1 --out r.json")
    run("plot r.json --out t.md --row tau=1 --column tau")
    assert "| 1.0000 |" in Path("t.md").read_text() and "| 0.5000 |" not in Path("t.md").read_text()
    assert "is for a table" in run("plot r.json --out f.png --digits 2", 2).stderr


def test_an_origin_holds_no_row_and_survives_any_option():
    groups = pyarrow.array(["ann", "bob"] * 3)
    Q = fr.Distribution.from_data([0, 1] * 3, sensitive_features=groups)
    assert "ann" not in json.dumps(Q.origin) and len(Q.origin["tables"]) == 2
    options = origin_of("call", {"estimator": OneHotEncoder(dtype=np.float64)})["options"]
    assert options["estimator"]["OneHotEncoder"]["dtype"] == "float64"
