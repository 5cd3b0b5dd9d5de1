"""The corrector over a table, in Python and on the command line."""

import json
import os
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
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


def read(path, decimal=".", **options):
    """pandas' own parser may miss a number's last bit."""
    exact = {"score_corrected": lambda cell: float(cell.replace(decimal, ".") or "nan")}
    return pd.read_csv(path, converters=exact, decimal=decimal, **options)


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
        own = live.predict(row.score, group={f"sex={row.sex}", f"band={row.band}"})
        assert own == pytest.approx(forecast, abs=1e-12)
        live.forget() if np.isnan(row.y) else live.update(row.y)
    pd.testing.assert_frame_equal(live.status().to_frame(), result.to_frame())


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
    written = pd.read_parquet(out) if out == "o.parquet" else read(out, sep=separator)
    expected = corrected(table[1:-1], sees_group=True).forecasts
    np.testing.assert_array_equal(written.score_corrected, [np.nan, *expected, np.nan])


def test_a_european_file_stays_one(table):
    text = "A title\n" + table.to_csv(index=False, sep=";", decimal=",") + "\n"
    Path("t.csv").write_text(text, encoding="cp1252")
    run(f"t.csv {ROLES} --sees-group --encoding cp1252 --out out.csv")
    written = read("out.csv", sep=";", decimal=",", encoding="cp1252")
    assert written.score_corrected.tolist() == corrected(table, sees_group=True).forecasts.tolist()
    assert written.note[0] == table.note[0]


def test_a_sensitive_column_is_cut_at_given_edges(table):
    options = {"sensitive_features": table[["x"]], "bins": {"x": [0.005]}, "sees_group": True}
    assert corrected(table, **options).members == ((table.x <= 0).sum(), (table.x > 0).sum())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out t.csv", "overwrite the input"),
        ("--save t.csv", "overwrite the input"),
        ("--out new/../t.csv", "overwrite the input"),
        ("--out o.csv --save o.csv", "overwrite the file"),
        ("--out o.json", "use --save"),
        ("--out o.parquet", ".parquet from Parquet"),
        ("--weight x", "Leave out --weight"),
        ("--features x --bins 4", "would look at later rows"),
        ("--group x --bins x=2", "would look at later rows"),
        ("--features x,y", "its own outcome"),
        ("--features x --sees-group", "leave out --features"),
        ("--forecast x", "between 0 and 1"),
        ("--delta 0.02 --actions 21", "--actions 51"),
        ("--half-life 0", "half-life"),
        ("--only-group f", "only one"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(table, options, message):
    before = Path("t.csv").read_bytes()
    assert message in run(f"t.csv {ROLES} {options}", code=2).stderr
    assert os.listdir() == ["t.csv"] and Path("t.csv").read_bytes() == before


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


ONE = "--group g --sees-group --delta 1"


@pytest.mark.parametrize(
    ("text", "options", "out", "expected"),
    [
        (
            'g, @s, note\r\n a, 0.20,  "x, ""y""\nz"\r\n\r\nb,"0.4",=1+1',
            "--forecast @s",
            "o.csv",
            'g, @s,\'@s_corrected, note\r\n a, 0.20,0.2,  "x, ""y""\nz"\r\nb,"0.4",0.4,=1+1\n',
        ),
        (
            'Title\n"g","two\nlines",s\na, 5" tall,0.2\nb, x\ty,1\n',
            "--forecast s",
            "o.tsv",
            '"g"\t"two\nlines"\ts\ts_corrected\na\t" 5"" tall"\t0.2\t0.2\nb\t" x\ty"\t1\t1.0\n',
        ),
        (
            " a, 1\n b, 0\n",
            "--forecast =s --columns g,=s",
            "o.csv",
            "g,'=s,'=s_corrected\n a, 1,1\n b, 0,0\n",
        ),
        (
            "g,s,y\na,+ve,+ve\nb,-ve,+ve\nb,-ve,-ve\n",
            "--forecast s --outcome y --positive +ve",
            "o.csv",
            "g,s,s_corrected,y\na,+ve,'+ve,+ve\nb,-ve,'-ve,+ve\nb,-ve,'-ve,-ve\n",
        ),
    ],
)
def test_new_cells_are_text_and_the_others_as_they_were(table, text, options, out, expected):
    Path("t.csv").write_bytes(text.encode())
    run(f"t.csv {ONE} {options} --out {out}")
    assert Path(out).read_bytes().decode() == expected


@pytest.mark.parametrize("source", ["t.parquet", "t.xlsx"])
def test_text_from_another_format_does_not_become_a_formula(table, source):
    rows = pd.DataFrame({"g": ["a", "b"], "@s": [0.2, 0.4], "n": ["@cmd", "-"], "x": [-1, -2]})
    (rows.to_parquet if source == "t.parquet" else rows.to_excel)(source, index=False)
    run(f"{source} {ONE} --forecast @s --out o.csv")
    lines = ["g,'@s,'@s_corrected,n,x", "a,0.2,0.2,'@cmd,-1", "b,0.4,0.4,-,-2"]
    assert Path("o.csv").read_text().splitlines() == lines


@pytest.mark.parametrize("words", [("no", "yes"), (False, True), (0, 1)])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_decisions_come_back_in_their_own_words(table, words, suffix):
    decisions = (table.score > 0.5).astype(int)
    spelled = table.assign(score=np.array(words)[decisions], y=np.array(words)[table.y])
    getattr(spelled, f"to_{suffix}")(f"t.{suffix}", index=False)
    run(f"t.{suffix} {ROLES} --sees-group --out o.{suffix} {'--positive yes' * ('yes' in words)}")
    written = getattr(pd, f"read_{suffix}")(f"o.{suffix}")
    expected = corrected(table.assign(score=decisions), sees_group=True).forecasts.astype(int)
    assert written.score_corrected.tolist() == np.array(words)[expected].tolist()
    assert written.score_corrected.dtype == written.score.dtype and (expected != decisions).any()


def test_the_outputs_are_no_more_readable_than_the_table(table):
    Path("t.csv").chmod(0o600)
    run(f"t.csv {ROLES} --sees-group --out o.csv --save o.json")
    assert [Path(name).stat().st_mode & 0o777 for name in ("o.csv", "o.json")] == [0o600] * 2


@pytest.mark.parametrize(
    "copy", [lambda y: 1 - y, lambda y: y.map({0: "no", 1: "yes"}), lambda y: y + y.index / 1e4]
)
def test_a_copy_of_the_outcome_is_refused_even_with_a_blank_cell(table, copy):
    with pytest.raises(fr.InputError, match="'result' gives the outcome away"):
        corrected(table, X={"result": copy(table.y).mask(table.index == 7)})
    with pytest.raises(fr.InputError, match="'result' gives the outcome away"):
        corrected(table.assign(y=table.y.mask(table.index == 9)), X={"result": copy(table.y)})


def test_a_copy_of_the_group_is_pointed_out(table):
    with pytest.warns(fr.Notice, match="'title' gives the group away"):
        corrected(table, X={"title": table.sex.map({"f": "Ms", "m": "Mr"})})


def test_money_is_a_number_and_a_stray_cell_among_numbers_is_refused(table):
    pay = (30_000 + 5_000 * table.x).round()
    written = pd.Series([f"${amount:.0f}" for amount in pay])
    expected = corrected(table, X={"pay": pay}).forecasts
    assert np.array_equal(corrected(table, X={"pay": written}).forecasts, expected)
    written[5] = "ask HR"
    with pytest.raises(fr.InputError, match="ask HR"):
        corrected(table, X={"pay": written})
    assert corrected(table, X={"pay": written}, read_as={"ask HR": None}).rounds == 600


def test_several_labels_can_be_positive(table):
    labels = np.where(table.y, np.resize(["yes", "Y"], 600), "no")
    result = corrected(table, y_true=labels, positive=["yes", "Y"], sees_group=True)
    assert result.loss == corrected(table, sees_group=True).loss


def test_scikit_learn_may_be_set_to_give_data_frames(table):
    expected = corrected(table, X=table[["x", "note"]]).forecasts
    with sklearn.config_context(transform_output="pandas"):
        assert np.array_equal(corrected(table, X=table[["x", "note"]]).forecasts, expected)


def test_the_half_life_and_the_origin_reach_the_saved_report(table):
    run(f"t.csv {ROLES} --sees-group --half-life 100 --save r.json")
    saved, expected = fr.load("r.json"), corrected(table, sees_group=True, half_life=100)
    assert saved.history == expected.history and saved.pairs == expected.pairs
    assert saved.origin["tables"][0]["name"] == "t.csv"
    assert (expected.origin["call"], expected.origin["options"]["half_life"]) == ("correct", 100)
