"""Tables that are legal, and would give a wrong number if they were read in silence."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import frontier as fr

SCORES = np.arange(1, 11).repeat(2) / 10
GROUPS = list("ab") * 6 + ["a"] * 8
SHORT_FLOATS = {
    "numpy": SCORES.astype("f4"),
    "list": list(SCORES.astype("f4")),
    "nullable": pd.Series(SCORES, dtype="Float32"),
    "arrow": pd.Series(SCORES, dtype="float32[pyarrow]"),
    "categorical": pd.Series(SCORES.astype("f4"), dtype="category"),
    "sparse": pd.Series(SCORES, dtype="Sparse[float32]"),
    "polars": pl.Series(SCORES, dtype=pl.Float32),
}


@pytest.mark.parametrize("kind", SHORT_FLOATS)
def test_a_float32_is_read_as_it_prints(kind):
    options = {"sensitive_features": GROUPS, "threshold": 0.7}
    short, plain = (fr.audit(scores, **options) for scores in (SHORT_FLOATS[kind], SCORES))
    assert short.violations["demographic-parity"] == plain.violations["demographic-parity"]
    Q = fr.Distribution.from_data(SHORT_FLOATS[kind], sensitive_features=GROUPS)
    assert Q.contexts[6] == Q.context_of(np.float32(0.7)) == 0.7


@pytest.mark.parametrize("bins", [None, 5])
def test_float32_rows_that_pandas_has_widened_find_their_context(bins):
    frame = pd.DataFrame({"x": SCORES.astype("f4")})
    Q = fr.Distribution.from_data(frame, sensitive_features=GROUPS, bins=bins)
    found = [Q.context_of(row) for row in frame.to_dict("records")]
    assert [found.count(x) / len(found) for x in Q.contexts] == pytest.approx(Q.masses.sum(axis=1))


def read(tmp_path, text, **options):
    (tmp_path / "table.csv").write_text(text)
    return fr.Distribution.from_file(tmp_path / "table.csv", group="g", features="x", **options)


@pytest.mark.parametrize("label", ["Total", "All"])
def test_margins_that_add_up_are_refused(tmp_path, label):
    text = f"g,x,n\na,1,70\na,2,30\na,{label},100\nb,1,20\nb,2,60\nb,{label},80\n"
    with pytest.raises(fr.InputError, match=f"line 4, holds '{label}', and such rows add up"):
        read(tmp_path, text, count="n")


def test_a_label_that_only_looks_like_a_total_is_kept(tmp_path):
    text = "g,x,n\na,Total,70\na,All,300\nb,Total,20\nb,All,600\nb,Partial,9\n"
    assert read(tmp_path, text, count="n").rows == 999


def test_a_label_that_has_half_the_rows_by_chance_is_kept(tmp_path):
    text = "g,x,n\na,All,60\na,Some,30\na,None,10\nb,All,40\nb,Some,30\nb,None,30\n"
    assert read(tmp_path, text, count="n").rows == 200


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("F,a,100/F,b,300/F,Overall,400/M,a,300/M,b,100/M,Overall,400", 4),
        ("F,a,100/F,b,300/F,,400/M,a,300/M,b,100/M,,400", 4),
        ("F,Summe,400/F,a,100/F,b,300/M,Summe,400/M,a,300/M,b,100", 2),
        ("F,a,100/F,b,300/F Total,,400/M,a,300/M,b,100/M Total,,400", 4),
        ("F,a,100/F,b,300/F,F Total,400/M,a,300/M,b,100/M,M Total,400", 4),
        ("F,a,100/F,b,300/M,a,300/M,b,100/Alle,a,400/Alle,b,400", 6),
        ("F,a,100/F,b,300/F,Total,404/M,a,300/M,b,100", 4),
        ("F,a,1/F,b,3/F,All,4/M,a,3/M,b,1/M,All,4/All,a,4/All,b,4/All,All,8", 8),
    ],
)
def test_subtotals_are_refused_whatever_they_are_called(tmp_path, rows, line):
    for mass in {"count": "n"}, {"weight": "n"}:
        with pytest.raises(fr.InputError, match=f"line {line}, .*is a total.*read_as="):
            read(tmp_path, "g,x,n\n" + rows.replace("/", "\n"), **mass)


def test_a_label_that_adds_up_can_be_real(tmp_path):
    text = "g,x,n\nF,a,100\nF,b,300\nF,c,400\nM,a,300\nM,b,100\nM,c,400\n"
    assert read(tmp_path, text, count="n", read_as={"c": "c"}).tv == 0.25
    two = "g,x,n\nF,a,50\nF,b,50\nM,a,70\nM,b,70\n"
    assert read(tmp_path, two, count="n").rows == 240


@pytest.mark.parametrize(
    "rows", ['a,0.1,"5\nb,0.9,6\nb,0.9,6"\nb,0.1,5\n', 'a,1,"\nb,1,z\na,2,"\nb,2,z\n']
)
def test_quotes_that_swallow_rows_are_refused(tmp_path, rows):
    with pytest.raises(fr.InputError, match="quote on line 2 closes on line 4"):
        read(tmp_path, "g,x,h\n" + rows)


@pytest.mark.parametrize("note", ["two\nlines, here", "Flat 2\nMain St, Leeds, UK", "a\n\nb"])
def test_a_cell_of_several_lines_is_one_cell(tmp_path, note):
    assert read(tmp_path, f'g,x,note\na,1,"{note}"\nb,2,z\n').rows == 2


def test_a_header_under_given_names_is_refused(tmp_path):
    rows = "race,score\na,1\nb,2\na,2\n"
    with pytest.raises(fr.InputError, match="Line 1 looks like a header"):
        read(tmp_path, rows, columns=["g", "x"])
    assert read(tmp_path, rows, columns=["g", "x"], read_as={"score": "score"}).rows == 4


def test_a_weighted_sample_gets_the_notices_and_a_table_of_masses_none():
    rng = np.random.default_rng(0)
    x, s, weights = rng.integers(500, size=2000), rng.integers(2, size=2000), rng.random(2000)
    raw = {"sensitive_features": s, "sample_weight": weights, "learn_contexts": False}
    survey = fr.Distribution.from_data(x, **raw)
    assert "too fine" in survey.notices[0] and survey.tv_interval is None
    table = {"sensitive_features": list("abab"), "sample_weight": [0.1, 0.2, 0.3, 0.4]}
    assert not fr.Distribution.from_data([0, 0, 1, 1], **table).notices


def test_context_of_takes_a_named_tuple():
    frame = pd.DataFrame({"age": [20, 30], "region": ["n", "s"], "g": ["a", "b"]})
    Q = fr.Distribution.from_data(frame[["region", "age"]], sensitive_features=frame["g"])
    assert [Q.context_of(row) for row in frame.itertuples()] == list(Q.contexts)
