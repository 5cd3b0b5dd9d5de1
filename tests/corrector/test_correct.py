"""The corrector over a table, in Python and on the command line."""

import json
import os
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app

ROLES = "--forecast score --group sex --outcome y --delta 0.05"


@pytest.fixture
def table(people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns = {
        "id": [f"{row:04}" for row in range(600)],
        "score": people.score[:600].round(3),
        "sex": np.array(["f", "m"])[people.group[:600]],
        "x": people.feature[:600].round(2),
        "note": ['née "B", C\nD', "NA", ""] * 200,
        "y": people.outcome[:600],
    }
    frame = pd.DataFrame(columns)
    frame.to_csv("t.csv", index=False)
    return frame


def run(line, code=0):
    result = CliRunner().invoke(app, ["correct", *shlex.split(line)])
    assert result.exit_code == code, result.output
    return result


def corrected(rows, **options):
    given = {"sensitive_features": rows.sex, "y_true": rows.y, "delta": 0.05}
    return fr.correct(rows.score, **given | options)


def as_text(path, **options):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def test_a_table_gets_the_forecasts_of_a_live_corrector(table):
    table["y"] = table.y.mask(table.index % 7 == 0)
    table["band"] = np.where(table.x > 1, "high", "low")
    groups = {"sensitive_features": table[["sex", "band"]], "overlap": True}
    with pytest.warns(fr.Notice, match="86 of 600 rows have no outcome"):
        result = corrected(table, sees_group=True, **groups)
    live = fr.Corrector(result.groups, delta=0.05)
    for row, forecast in zip(table.itertuples(), result.forecasts, strict=True):
        assert live.predict(row.score, group={f"sex={row.sex}", f"band={row.band}"}) == forecast
        live.forget() if np.isnan(row.y) else live.update(row.y)
    assert live.status().history == result.history


def test_no_forecast_depends_on_later_rows_or_its_own_answers(table):
    other, later = table.copy(), table.index > 300
    other.loc[300:, "sex"] = np.resize(["a", "m", "z"], 300)
    other.loc[300:, "y"] = 1 - other.y[300:]
    other.loc[later, ["x", "score", "note"]] = 1000.0, 0.99, "a new one"
    first, second = (corrected(rows, X=rows[["x", "note"]]).forecasts for rows in (table, other))
    assert np.array_equal(first[:301], second[:301]) and (first != second).any()


def test_learned_chances_do_about_as_well_as_the_true_ones(people):
    rows = {"sensitive_features": people.group, "y_true": people.outcome, "delta": 0.05}
    learned, told = (
        fr.correct(people.score, X=people.feature, **rows),
        fr.Corrector([0, 1], delta=0.05),
    )
    for _, group, chance, score, outcome in zip(*people, strict=True):
        told.predict(score, [1 - chance, chance])
        told.update(outcome, group)
    with pytest.warns(fr.Notice, match="from the forecast alone"):
        blind = fr.correct(people.score, **rows)
    assert learned.loss < told.status().loss + 0.002 < blind.loss
    assert max(learned.gap, blind.gap) <= learned.bound


def test_the_command_keeps_every_cell_and_adds_a_column_beside_the_models(table):
    run(f"t.csv {ROLES} --features x --out out.csv --save report.json")
    written, expected = as_text("out.csv"), corrected(table, X=table[["x"]])
    assert list(written)[1:3] == ["score", "score_corrected"]
    assert written.pop("score_corrected").astype(float).tolist() == expected.forecasts.tolist()
    assert written.equals(as_text("t.csv")) and fr.load("report.json").history == expected.history
    drawn = CliRunner().invoke(app, ["plot", "report.json", "--out", "report.png"])
    assert drawn.exit_code == 0 and Path("report.png").exists()
    again = run(f"out.csv {ROLES} --sees-group --out again.csv --json")
    assert json.loads(again.stdout)["kind"] == "correct"
    assert "score_corrected_2" in as_text("again.csv")


@pytest.mark.parametrize(
    ("source", "out"), [("t.parquet", "o.parquet"), ("t.parquet", "o.csv"), ("t.xlsx", "o.tsv")]
)
def test_other_formats_give_the_same_column_and_skip_the_same_rows(table, source, out):
    table.loc[[0, 599], "sex"] = None
    (table.to_parquet if source == "t.parquet" else table.to_excel)(source, index=False)
    run(f"{source} {ROLES} --sees-group --drop-missing --out {out}")
    separator = "\t" if out == "o.tsv" else ","
    written = pd.read_parquet(out) if out == "o.parquet" else pd.read_csv(out, sep=separator)
    expected = corrected(table[1:-1], sees_group=True).forecasts
    np.testing.assert_array_equal(written.score_corrected, [np.nan, *expected, np.nan])


def test_a_european_file_stays_one(table):
    text = "A title\n" + table.to_csv(index=False, sep=";", decimal=",") + "\n"
    Path("t.csv").write_text(text, encoding="cp1252")
    run(f"t.csv {ROLES} --sees-group --encoding cp1252 --out out.csv")
    written = pd.read_csv("out.csv", sep=";", decimal=",", encoding="cp1252")
    assert written.score_corrected.tolist() == corrected(table, sees_group=True).forecasts.tolist()
    assert written.note[0] == table.note[0]


def test_a_sensitive_column_is_cut_at_given_edges(table):
    options = {"sensitive_features": table[["x"]], "bins": {"x": [0.005]}, "sees_group": True}
    assert corrected(table, **options).members == ((table.x <= 0).sum(), (table.x > 0).sum())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out t.csv", "overwrite the input"),
        ("--save t.csv", "overwrite the table"),
        ("--out o.csv --save o.csv", "overwrite the table"),
        ("--out o.json", "use --save"),
        ("--out o.parquet", ".parquet from Parquet"),
        ("--weight x", "Leave out --weight"),
        ("--features x --bins 4", "would look at later rows"),
        ("--group x --bins x=2", "would look at later rows"),
        ("--features x,y", "its own outcome"),
        ("--features x --sees-group", "leave out --features"),
        ("--forecast x", "between 0 and 1"),
        ("--delta 0.02", "--actions 51"),
        ("--only-group f", "only one"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(table, options, message):
    before = Path("t.csv").read_bytes()
    assert message in run(f"t.csv {ROLES} {options}", code=2).stderr
    assert os.listdir() == ["t.csv"] and Path("t.csv").read_bytes() == before


def test_the_figure_draws_the_history(table):
    result = corrected(table, sees_group=True)
    ax = result.plot()
    lines = {line.get_label(): line.get_ydata()[-1] for line in ax.lines}
    ends = {"corrected": result.gap, "model": result.model_gap, "proved bound": result.bound}
    assert lines == {**ends, "δ": 0.05} and len(ax.figure.axes) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_copy_keeps_a_byte_order_mark_and_adds_none(tmp_path, encoding):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("sex,score\nZoë,0.2\nMax,0.4\n", encoding=encoding)
    words = f"correct {source} --group sex --forecast score --sees-group --delta 1 --out {out}"
    named = ["--encoding", encoding] * (encoding == "utf-16")
    assert CliRunner().invoke(app, [*words.split(), *named]).exit_code == 0
    assert out.read_bytes() == "sex,score,score_corrected\nZoë,0.2,0.2\nMax,0.4,0.4\n".encode(
        encoding
    )
