import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app

FIXTURES = Path(__file__).parents[1] / "fixtures"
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


def test_by_default_a_model_has_the_same_figures_alone_and_beside_another():
    both = json.loads(run(f"{AUDIT} --forecast q --forecast p --json").stdout)["audits"]
    alone = json.loads(run(f"{AUDIT} --forecast p --json").stdout)
    assert all(both[1][key] == alone[key] for key in ("violations", "intervals", "bin_edges"))


def test_the_other_tasks_and_strata_are_as_in_python():
    table = pd.read_csv("models.csv")
    table = table.assign(pay=1000 * table.p, grade=np.array([*"xyz"])[table.x], job=table.index % 2)
    table = table.assign(is_x=table.p / 2, is_y=table.p / 2, is_z=1 - table.p)
    table.to_csv("more.csv", index=False)
    for task, outcome, columns in [
        ("regression", "pay", ["x"]),
        ("classes", "grade", ["grade"]),
        ("classes", "grade", ["is_z", "is_x", "is_y"]),
    ]:
        options = f"--task {task} --outcome {outcome} --forecast {','.join(columns)} --strata job"
        assert "Gaps by stratum" in run(f"audit more.csv --group g {options} --out a.json").stdout
        rows = {"y_true": table[outcome], "sensitive_features": table.g, "strata": table.job}
        expected = fr.audit(table[columns], task=task, **rows)
        assert fr.load("a.json").violations == pytest.approx(expected.violations)
        run("plot a.json --out a.svg")


def test_several_labels_are_positive_and_cells_are_read_as_meant():
    Path("t.csv").write_text("g,y,p,q\nF,yes,90%,1\nF,Y,70%,1\nM,no,20%,0\nM.,yes,40%,?\n")
    line = "audit t.csv --group g --outcome y --forecast p --forecast q --json"
    meant = "--positive yes --positive Y --read-as M.=M --read-as ?=0"
    audits = json.loads(run(f"{line} {meant}").stdout)["audits"]
    rows = {"sensitive_features": ["F", "F", "M", "M."], "y_true": ["yes", "Y", "no", "yes"]}
    audit = fr.audit([0.9, 0.7, 0.2, 0.4], positive=["yes", "Y"], read_as={"M.": "M"}, **rows)
    assert [own["outcome_rate"] for own in audit.by_group.values()] == [1, 0.5]
    assert audits[0]["violations"] == pytest.approx(audit.violations)
    assert audits[1]["violations"]["loss"] == 0.25


def test_a_file_is_audited_without_the_heavy_libraries():
    script = (
        "import sys; from frontier.cli.app import app\n"
        f"app({shlex.split(f'{AUDIT} --forecast p')}, standalone_mode=False)\n"
        "print([*{'numba', 'sklearn', 'matplotlib', 'scipy.stats'} & set(sys.modules)])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Audit of p" in done.stdout and done.stdout.endswith("[]\n"), done.stdout[-80:]


@pytest.mark.parametrize("name", ["format-1/audit.json", "release-1.1/audit-overlapping.json"])
def test_an_earlier_audit_keeps_its_own_bins(name):
    path = FIXTURES / name
    audit = fr.load(path)
    assert audit.violations == json.loads(path.read_text())["violations"]
    assert "10 bins of equal width" in " ".join(repr(audit).split())


def test_an_audit_that_was_placed_in_other_bins_shows_both_figures():
    stored = json.loads((FIXTURES / "release-1.1/audit.json").read_text())
    stored["placement"]["epsilon"] = stored["calibration_on_actions"]["group-calibration"] = 0.51
    Path("old.json").write_text(json.dumps(stored))
    audit = fr.load("old.json")
    assert audit.placement["epsilon"] == 0.51 and "ε = 0.5100" in " ".join(repr(audit).split())
    assert audit.place_on(audit.frontier)[0] == stored["violations"]["group-calibration"]


def test_the_stored_audits_open():
    stored = fr.load(FIXTURES / "release-1.1/audits.json")
    assert list(stored) == ["p", "q"] and stored["q"].ratios["demographic-parity"] == 1 / 3
    assert stored["p"].reliability["a"][0].share == 0.75 and "2 models" in repr(stored)
