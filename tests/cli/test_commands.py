import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app
from frontier.theory import closed_forms

LAWS = "--conditional 0.8,0.2 --conditional 0.2,0.8 --actions 5"
PEOPLE = "people.csv --group Sex --features age --outcome hired --positive yes"


@pytest.fixture(autouse=True)
def people(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        f"{'F' if i % 3 else '[/x]'};{20 + i % 7};{'yes' if i % 5 < 2 else 'no'};0,{i % 4}5"
        for i in range(200)
    ]
    Path("people.csv").write_text("\n".join(["sex;age;hired;score", *rows]))


def run(line, code=0):
    result = CliRunner().invoke(app, shlex.split(line))
    assert result.exit_code == code, result.output
    return result


def document(line, code=0):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    parsed = json.loads(run(f"{line} --json", code).stdout, parse_constant=refuse)
    assert (parsed["format"], parsed["kind"], parsed["version"]) == (
        2,
        line.split()[0],
        fr.__version__,
    )
    return parsed


def test_solve_prints_both_natures_and_the_cross_check():
    printed = run(f"solve {LAWS} --tau 1").stdout
    assert all(word in printed for word in ("0.5500", "0.2500", "0.3000", "0.4000", "grid"))
    solved = document(f"solve {LAWS} --tau 1,0")
    assert (solved["contexts"], solved["rows"], solved["tv_interval"]) == (2, None, None)
    first = solved["frontiers"][0]["points"][0]
    assert [
        first[key] for key in ("tau", "delta", "lower", "upper", "closed_form")
    ] == pytest.approx([1, 0.6, 0.55, 0.55, 0.4])


def test_an_infeasible_level_is_null():
    (point,) = document(f"solve {LAWS} --nature aware --subject-to loss --delta 0.1")["frontiers"][
        0
    ]["points"]
    assert [point[key] for key in ("status", "lower", "upper", "tau")] == [
        "infeasible",
        None,
        None,
        None,
    ]


def test_a_cross_check_that_disagrees_exits_1(monkeypatch):
    monkeypatch.setattr(closed_forms, "on_grid", lambda *_: 0.123)
    assert "disagree" in run(f"solve {LAWS} --tau 0.5", code=1).stderr


def test_a_failure_never_looks_like_a_no(monkeypatch):
    for error in (fr.SolverError("HiGHS gave up."), KeyError("bug")):

        def fail(*_, error=error, **__):
            raise error

        monkeypatch.setattr("frontier.frontiers.checking.check", fail)
        assert run(f"check {LAWS} --epsilon 1 --delta 0", code=4).stdout == ""


def test_check_exits_with_its_verdict():
    assert document(f"check {LAWS} --nature aware --epsilon 0.9 --delta 0.1")["verdict"] == "yes"
    assert (
        "Nature: " in run(f"check {LAWS} --nature aware --epsilon 0.8 --delta 0.1", code=1).stdout
    )
    inside_the_interval = "--example compas-all --nature unaware --epsilon 0.6 --tau 0.25"
    run(f"check {inside_the_interval} --time-limit 0.1", code=3)


def test_a_report_can_be_verified_and_drawn_again():
    reported = document(f"report {PEOPLE} --actions 5 --rounds 1e3 --out here")
    assert reported == json.loads(Path("here/results.json").read_text())
    assert reported["groups"] == ["[/x]", "F"] and len(reported["confirmations"]) == 12
    assert document("verify here/results.json")["sound"]
    for figure in ("frontiers", "convergence", "path", "laws", "strategy"):
        run(f"plot here/results.json --figure {figure} --out {figure}.svg")
        assert Path(f"{figure}.svg").stat().st_size

    reported["frontiers"][0]["points"][3]["lower"] += 0.01
    Path("false.json").write_text(json.dumps(reported))
    run("verify false.json", code=1)


def test_simulate_replay_audit_and_export():
    simulated = document(
        f"simulate {LAWS} --nature unaware --tau 0.5 --rounds 2000 --runs 2 --out runs.json"
    )
    assert simulated["target"]["delta"] == pytest.approx(0.3) and len(simulated["runs"]) == 2
    assert fr.load("runs.json").epsilon.tolist() == [one["epsilon"] for one in simulated["runs"]]

    replayed = document(f"replay {PEOPLE} --forecast score --tau 0.5 --out forecasts.csv")
    lines = Path("forecasts.csv").read_text().splitlines()
    assert lines[:2] == ["line,forecast", "2,0.05"] and len(lines) == replayed["rows"] + 1 == 201

    assert document(f"audit {PEOPLE} --forecast score")["placement"]["frontier"] is not None
    assert "[/x]" in run(f"audit {PEOPLE} --forecast score --bins age=2").stdout
    assert document(f"export {LAWS} --tau 1 --out reply.mps")["lower"] == pytest.approx(0.55)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve", "one source"),
        (f"solve {LAWS} --example compas", "one source"),
        ("solve --example compass", "Did you mean 'compas'"),
        ("solve --example compas --group race", "--group is for a table file"),
        ("solve --example compas --shares 0.5,0.5", "--conditional"),
        ("solve --conditional 0.5,-0.5,1 --conditional 1,0,0", "negative"),
        ("solve --conditional 1", "only one"),
        (f"solve {LAWS} --tau half", "--tau takes numbers"),
        (f"solve {LAWS} --also loss", "CRITERION=LEVEL"),
        (f"solve {LAWS} --format pdf", "Unknown format"),
        ("solve missing.csv --group sex", "missing.csv"),
        ("solve people.csv --features age", "--group"),
        (f"solve {PEOPLE} --out people.csv", "overwrite"),
        (f"simulate {LAWS}", "--tau"),
        (f"export {LAWS} --tau 1 --out reply.txt", ".lp or .mps"),
        ("replay people.csv --group sex --features age --tau 0", "--outcome"),
        ("verify people.csv", "JSON"),
    ],
)
def test_bad_input_exits_2_with_its_cause(line, message):
    result = run(line, code=2)
    assert message in result.stderr and "Traceback" not in result.output and not result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_during_scip_prints_what_is_proved():
    script = """
import sys
from frontier.cli import main
from frontier.solver.bilinear import Bilinear
run = Bilinear._run
def announced(*arguments):
    print("SCIP starts", file=sys.stderr, flush=True)
    return run(*arguments)
Bilinear._run = announced
main()
"""
    line = "solve --example compas-all --actions 7 --tau 0.5 --gap 1e-6 --time-limit 600 --json"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, *line.split()], **pipes) as process:
        assert "SCIP starts\n" in process.stderr
        process.send_signal(signal.SIGINT)
        printed, _ = process.communicate(timeout=120)
    (point,) = json.loads(printed)["frontiers"][0]["points"]
    assert process.returncode == 0 and point["timed_out"] and point["lower"] <= point["upper"]


def test_out_writes_the_table_that_its_extension_names():
    run("solve --example compas --nature observed --actions 5 --tau 0 --out table.tex")
    text = Path("table.tex").read_text()
    assert "\\toprule" in text and "at the observed outcomes" in text and "guaranteed" not in text
