import bz2
import gzip
import io
import lzma
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from frontier.base.errors import InputError, Notice
from frontier.population.distribution import Distribution
from frontier.population.records import records_from_file
from frontier.tables.options import TableOptions

pytestmark = pytest.mark.filterwarnings("ignore::frontier.base.errors.Notice")

HEADER = "sex,dose,y,n\n"
BODY = "F,0.5,1,3\nF,10,0.25,1\nM,2,0,2\nM,0.5,1,1\nF,0.5,0,1\n"
CLEAN = HEADER + BODY
OPTIONS = {"group": "sex", "features": "dose", "outcome": "y", "count": "n"}


def read(path, **options):
    return Distribution.from_file(path, **OPTIONS | options)


def records_of(path, **options):
    return records_from_file(path, TableOptions(**options))


def assert_clean(Q):
    assert (Q.groups, Q.rows, Q.fractional_outcomes) == (("F", "M"), 8, True)
    assert Q.contexts in (("0.5", "2", "10"), (0.5, 2, 10))
    assert (Q.masses * 8).tolist() == [[4, 1], [0, 2], [1, 0]]
    assert Q.outcome_rates.tolist() == [[0.75, 1], [0, 0], [0.25, 0]]


QUIRKS = {
    "none": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "title": 'Doses by "sex, 2024\n\n' + CLEAN,
    "padded title": "Doses,,,\n,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "quotes": '"' + CLEAN.replace(",", '", "').replace("\n", '"\n"')[:-1],
    "case": HEADER.upper() + BODY.replace("F,10", "f,10"),
    "closing separators": HEADER + BODY.replace("\n", ",\n"),
    "repeated column": "".join(f"{row},{row.split(',')[1]}\n" for row in CLEAN.split()),
    "repeated header": CLEAN.replace("M,2", HEADER + "M,2"),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_quirks_give_the_clean_result(write, quirk):
    assert_clean(read(write(QUIRKS[quirk])))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(write, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert_clean(read(write(packed, f"t.csv.{suffix}")))
    with pytest.raises(InputError, match="truncated"):
        read(write(packed[:-9], f"t.csv.{suffix}"))


def test_a_zip_must_hold_one_table(tmp_path):
    path = tmp_path / "t.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("t.csv", CLEAN)
    assert_clean(read(path))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("u.csv", CLEAN)
    with pytest.raises(InputError, match="2 files"):
        read(path)


def test_parquet(tmp_path, write):
    pd.read_csv(io.StringIO(CLEAN)).set_index("sex").to_parquet(tmp_path / "t.parquet")
    assert_clean(read(tmp_path / "t.parquet"))
    with pytest.raises(InputError, match="not readable Parquet"):
        read(write(CLEAN, "text.parquet"))


def test_excel_finds_the_sheet_unless_several_fit(tmp_path):
    pytest.importorskip("openpyxl")
    path, frame = tmp_path / "t.xlsx", pd.read_csv(io.StringIO(CLEAN))
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="about")
        frame.to_excel(book, sheet_name="new", startrow=2, startcol=1)
    assert_clean(read(path))
    assert records_of(path, group="sex").line.tolist() == [4, 5, 6, 7, 8]
    with pd.ExcelWriter(path, mode="a") as book:
        frame[:3].to_excel(book, sheet_name="old")
    with pytest.raises(InputError, match=r"'new', 'old'.*sheet="):
        read(path)
    assert read(path, sheet="old").rows == 6


def test_a_missing_extra_is_named(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=r"blackwell-frontier\[excel\]"):
        read(write("", "t.xlsx"))


def test_a_file_with_a_title_and_no_header(write):
    path = write("|1x3 Cross validator\n" + BODY.replace(",", ", ") + "\n")
    assert_clean(read(path, columns=["sex", "dose", "y", "n"]))
    with pytest.raises(InputError, match="columns="):
        read(path)
    with pytest.raises(InputError, match="line 2"):
        read(path, columns=["sex", "dose", "y", "n", "extra"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encoding_is_never_guessed(write, encoding):
    path = write(CLEAN.replace("M", "Mâle").encode(encoding))
    with pytest.raises(InputError, match="encoding="):
        read(path)
    assert read(path, encoding=encoding).groups == ("F", "Mâle")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        (HEADER, {}, "no rows"),
        (CLEAN, {"group": "sexe"}, "Did you mean 'sex'"),
        (CLEAN + "M,2,0\n", {"count": None}, "line 7.*3 cell"),
        (CLEAN + "M,2,0,5,1\n", {}, "line 7.*5 cell"),
        (CLEAN + "M,2,0,1,\n", {"count": None}, "line 7.*5 cell"),
        (HEADER + "F,0,5,1,1\n" + BODY, {}, "line 2.*5 cell"),
        (HEADER + BODY * 300 + "M,2\n" + BODY, {}, "line 1502.*2 cell"),
        (HEADER + 'F,2,1,"3\n' + BODY, {"count": None}, "line 2 has a misplaced quote"),
        (CLEAN + "Total,,1,8\n", {}, "line 7.*total"),
        (CLEAN + "Source: a survey,,,\n", {"count": None, "outcome": None}, "line 7.*note"),
        ("sex,dose,y,n,dose\nF,1,1,1,1\nM,1,1,1,2\n", {}, "'dose'.*differ on line 3"),
        (CLEAN + "M,2,0,-1\n", {}, "'n', line 7.*negative"),
        (CLEAN + "M,2,0,1.5\n", {}, "'n', line 7.*whole.*weight="),
        (CLEAN + "M,2,0,\n", {}, "'n', line 7, is empty"),
        (CLEAN + "M,2,0,1.000\n", {}, "'n', line 7.*decimal="),
        (CLEAN + 'M,2,"0,5",1\n', {}, "'y', line 7.*decimal="),
        (CLEAN + 'M,2,"0,5",1\n', {"decimal": "."}, "'y', line 7, holds '0,5'"),
        (CLEAN + ",2,0,1\n,2,0,1\n", {}, "2 of 7 rows.*'sex', line 7.*drop_missing="),
        (CLEAN + "M,2,NA,1\n", {}, "outcome is missing in 1 of 6 rows"),
        (CLEAN + "M,2,-1,1\n", {}, "line 7.*'-1', '0', '0.25', '1'.*positive="),
        (CLEAN + "X,2,1,0\n", {}, "'X' has no mass"),
        (CLEAN, {"positive": "yes"}, "labels seen are '0', '0.25', '1'"),
        (CLEAN, {"only_group": "W"}, "groups are 'F', 'M'"),
        (CLEAN, {"weight": "n"}, "not both"),
        (CLEAN, {"bins": {"age": 2}}, "Only features and sensitive columns can be binned"),
        (CLEAN + "M,lots,0,1\n", {"bins": {"dose": 2}}, "'dose', line 7, holds 'lots'"),
        (CLEAN, {"encoding": "utf-9"}, "Unknown encoding"),
        (CLEAN, {"separator": "::"}, "one character"),
        (BODY + CLEAN, {}, "header is on line 6.*move the header"),
        (CLEAN, {"features": None}, r"features=.*features=\[\]"),
        (CLEAN, {"sheet": "a"}, "leave out sheet="),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_refusals_name_the_place_and_the_remedy(write, text, options, message):
    with pytest.raises(InputError, match=message):
        read(write(text), **options)


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="Check the path"):
        read(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("cell", "decimal", "weight"),
    [("1,250", None, 1.25), ("1,250", ".", 1250), ("1.250,5", ",", 1250.5), ("1.25", None, 1.25)],
)
def test_decimal_marks_in_a_file_with_semicolons(write, cell, decimal, weight):
    records = records_of(write(f"g;w\na;{cell}\n"), group="g", weight="w", decimal=decimal)
    assert records.weight.tolist() == [weight]


def test_labels_are_kept_as_written(write):
    path = write("g,x\nNA,01\nNone,1\nNA,?\nNone,\nNA,10\nNA,2\n")
    with pytest.warns(Notice, match="'x' is missing in 1 of 6"):
        Q = Distribution.from_file(path, group="g", features="x", read_as={"NA": "NA"})
    assert Q.groups == ("NA", "None")
    assert Q.contexts == ("01", "1", "2", "10", "?", None)
    assert Q.name == "table.csv"


@pytest.mark.parametrize("rows", [200, 100_600])
def test_an_id_column_as_the_group_gets_a_hint(write, rows):
    path = write("id\n" + "\n".join(map(str, range(rows + 1))))
    with pytest.raises(InputError, match=r"'id'.*limit is 200\. Is it an ID"):
        Distribution.from_file(path, group="id", features=[])


def test_records_keep_the_order_and_lines_of_the_file(write):
    path = write('Title\ng,note,p,y\nb,"two\nlines",7,1\n\nc,,x,1\na,,-2.5,0\nb,,3,\nb,,0,0\n')
    options = {"group": "g", "forecast": "p", "outcome": "y", "drop_missing": True}
    records = records_of(path, only_group=["B", "a"], **options)
    assert records.line.tolist() == [3, 7, 9]
    assert records.group.tolist() == [1, 0, 1]
    assert records.forecast.tolist() == [7, -2.5, 0]
    assert records.outcome.tolist() == [1, 0, 0]
    assert records.context.tolist() == [0, 0, 0]
    assert records.distribution.contexts == ("all",)
    with pytest.raises(InputError, match="'p', line 6, holds 'x'"):
        records_of(path, **options)


def test_a_long_column_of_distinct_numbers_is_read_exactly(write):
    scores = np.tile(np.random.default_rng(0).random(101_000), 2)
    path = write("g,p\n" + "".join(f"a,{score}\n" for score in scores.tolist()))
    np.testing.assert_array_equal(records_of(path, group="g", forecast="p").forecast, scores)
