"""Files that are not what they seem."""

import bz2
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from frontier.base.errors import InputError
from frontier.population.distribution import Distribution

ROWS = "a,1,2\nb,2,1\n"
TABLE = "g,x,z\n" + ROWS


def read(path, **options):
    return Distribution.from_file(path, group="g", features="x", **options)


def workbook(*rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["g", "x", "z"], *rows):
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def with_values(book, stored):
    """The workbook as a program that stores a value for each formula would save it."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(saved, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            for empty in b"<v />", b"<v/>", b"<v></v>":
                part = part.replace(empty, b"<v>%d</v>" % stored)
            new.writestr(name, part)
    return saved.getvalue()


@pytest.mark.parametrize("before", [1, 600])
@pytest.mark.parametrize("header", ["g,z,x", "Z,X,G", "gender,x,z", "g,x,w", "g,x,z,w"])
def test_a_second_header_that_differs_is_refused(write, header, before):
    with pytest.raises(InputError, match=f"line {2 * before + 2} is another header"):
        read(write("g,x,z\n" + ROWS * before + f"{header}\n" + ROWS))


def test_a_second_header_in_a_workbook_is_refused(write):
    book = workbook(["a", 1, 2], ["g", "x", "z", "w"], ["b", 2, 1, 0])
    with pytest.raises(InputError, match="row 3 is another header"):
        read(write(book, "t.xlsx"))


def test_joined_exports_with_marks_and_quotes_are_one_table(write):
    assert read(write(('\ufeff"g","x","z"\n' + ROWS) * 2)).rows == 4


def test_a_label_may_be_a_columns_name(write):
    assert read(write(TABLE + "x,1,1\n")).groups == ("a", "b", "x")


PAGE = "\n<!DOCTYPE html>\n<html><head><title>Sign in, please</title></head></html>\n"


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        *[(PAGE, f"t.{end}", "wrong extension") for end in ("xlsx", "parquet", "zip", "csv.gz")],
        (PAGE, "t.csv", "no column 'g'"),
        (workbook(["a", 1, 2]), "t.csv", "not utf-8 text"),
        (TABLE, "t.xlsx", "wrong extension"),
        (TABLE, "t.csv.bz2", "wrong extension"),
    ],
    ids=lambda value: value[-8:] if isinstance(value, str) else "bytes",
)
def test_a_file_that_is_not_what_its_name_says(write, content, name, message):
    with pytest.raises(InputError, match=message):
        read(write(content, name))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv.gz", "t.csv.bz2"])
def test_damaged_bytes_are_bad_input(write, name):
    whole = {
        "t.xlsx": workbook(["a", 1, 2], ["b", 2, 1]),
        "t.parquet": pd.read_csv(io.StringIO(TABLE)).to_parquet(),
        "t.csv.gz": gzip.compress(TABLE.encode()),
        "t.csv.bz2": bz2.compress(TABLE.encode()),
    }[name]
    messages = []
    for at in np.linspace(0, len(whole) - 8, 30, dtype=int):
        try:
            read(write(whole[:at] + b"\xff" * 8 + whole[at + 8 :], name))
        except InputError as error:
            messages.append(str(error))
    assert any("damaged" in message for message in messages)
    assert not any("Check the path" in message for message in messages)


def test_formulas_that_were_never_computed(write):
    book = workbook(["a", 1, "=1+1"], ["b", "=1+1", 1])
    with pytest.raises(InputError, match="'x', row 3, holds a formula that was never computed"):
        read(write(book, "t.xlsx"))
    assert read(write(with_values(book, 2), "t.xlsx")).contexts == ("1", "2")
    zeros = with_values(workbook(["a", "=1+1", 1], ["b", "=1+2", 1]), 0)
    with pytest.raises(InputError, match="all give 0"):
        read(write(zeros, "t.xlsx"))


def test_empty_cells_and_plain_zeros_are_no_formulas(write):
    Q = read(write(workbook(["a", 0, "=1+1"], ["b", None, 1]), "t.xlsx"))
    assert Q.contexts == ("0", None) and "formula" not in " ".join(Q.notices)
