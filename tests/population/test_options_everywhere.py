"""The table's options reach every command and call that reads one."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"sex": rng.choice([*"FM"], 400), "age": rng.integers(18, 70, 400)})
    return table.assign(
        x=rng.normal(table.sex == "M"), p=rng.random(400), y=rng.integers(2, size=400)
    )


@pytest.fixture
def run(people, tmp_path):
    people.to_csv(tmp_path / "t.csv")

    def run(command, options, code=0):
        done = CliRunner().invoke(
            app, [command, str(tmp_path / "t.csv"), *options.split(), "--json"]
        )
        assert done.exit_code == code, done.output
        return done.output if code else json.loads(done.stdout)

    return run


def solved(run, options):
    return run("solve", f"{options} --nature aware --tau 1 --actions 3")["distribution"]


@pytest.mark.parametrize(
    ("bins", "groups"),
    [
        ("age=25,45", ["(-inf, 25]", "(25, 45]", "(45, inf)"]),
        ("age=25,", ["(-inf, 25]", "(25, inf)"]),
        ("age=2", ["(-inf, 44]", "(44, inf)"]),
    ],
)
def test_bins_are_edges_or_a_count(run, bins, groups):
    assert solved(run, f"--group age --features sex --bins {bins}")["groups"] == groups


@pytest.mark.parametrize(
    "bins", ["age=45,25", "age=1_0", "age=2 --bins age=3", "2 --bins x=3", "0"]
)
def test_bad_bins_are_refused(run, bins):
    assert "ins" in run("solve", f"--group sex --features age,x --bins {bins}", 2).replace(
        "Bin", "bins"
    )


def test_overlap(run):
    Q = solved(run, "--group sex,age --bins age=40, --overlap --features y")
    assert Q["groups"] == ["sex=F", "sex=M", "age=(-inf, 40]", "age=(40, inf)"]


def test_contexts_are_learned_from_every_other_named_column_with_the_seed(run):
    Q = solved(run, "--group sex --outcome y --learn-contexts 2 --seed 4")
    assert (Q["features"], Q["learned"]["seed"]) == (["age", "x", "p"], 4)
    assert any("only those cells" in notice for notice in Q["notices"])


def test_audit_uses_every_row_and_replay_the_half_that_q_counts(run, people):
    given = {"sensitive_features": people.sex, "y_true": people.y}
    placed = fr.audit(people.p, features=people.x, learn_contexts=2, actions=3, **given)
    assert placed.violations == fr.audit(people.p, **given).violations
    assert (placed.rows, placed.frontier.distribution.rows) == (400, 200)
    options = "--group sex --features x --outcome y --learn-contexts 2 --seed 1 --tau 1 --actions 3"
    played = fr.replay(people.x, learn_contexts=2, seed=1, tau=1, actions=3, **given)
    assert run("replay", options)["forecasts"] == played.forecasts.tolist() and played.rows == 200
