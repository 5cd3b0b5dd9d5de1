"""Natures as users give them."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import frontier as fr
from frontier.game.nature import nature_of, natures_in
from frontier.game.options import NatureFlags

GROUPS = ["a", "b", "c"]
BY_SEX = [[1, 0], [1, 0], [0, 1]]


def test_aware_and_unaware_are_the_ends():
    assert fr.Nature(awareness=1) == "aware" and fr.Nature(awareness=0) == "unaware"
    assert fr.Nature(awareness=1).matrix(GROUPS).tolist() == np.eye(3).tolist()
    assert fr.Nature(awareness=0).matrix(GROUPS).tolist() == [[1.0]] * 3
    assert fr.Nature(awareness=0.25).matrix("ab").tolist() == [[0.25, 0, 0.75], [0, 0.25, 0.75]]


@pytest.mark.parametrize(
    "nature",
    [
        fr.Nature(awareness=0.1 + 0.2),
        fr.Nature(awareness=1e-7),
        fr.Nature(signal=BY_SEX, name="sex"),
    ],
)
def test_a_nature_comes_back_from_its_name_its_repr_and_a_pickle(nature):
    assert nature_of(nature.name, nature.signal) == nature
    assert eval(repr(nature), {"Nature": fr.Nature}) == nature
    assert pickle.loads(pickle.dumps(nature)) == nature
    assert {nature.name: 1}[nature] == 1


@pytest.mark.parametrize(
    "signal",
    [
        BY_SEX,
        np.array(BY_SEX, dtype=np.float32),
        ["x", "x", "y"],
        {"c": "y", "b": "x", "a": "x", "absent": "x"},
        {"c": [0, 1], "A": [1, 0], "b": [1, 0]},
        {"c": {"y": 1}, "a": {"x": 1}, "b": {"x": 1}},
        pd.DataFrame(BY_SEX[::-1], index=GROUPS[::-1]),
        pd.Series({"a": 7, "c": 8, "b": 7}),
    ],
)
def test_every_form_of_a_signal_follows_the_groups(signal):
    assert fr.Nature(signal=signal).matrix(GROUPS).tolist() == BY_SEX


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either"),
        ({"awareness": 0.5, "signal": BY_SEX}, "either"),
        ({"awareness": 1.2}, "between 0 and 1"),
        ({"awareness": float("nan")}, "between 0 and 1"),
        ({"awareness": True}, "between 0 and 1"),
        ({"awareness": 0.5, "name": "half"}, "signal alone"),
        ({"signal": [[0.8, 0.3], [0, 1], [0, 1]]}, "row number 1 sums to 1.1"),
        ({"signal": {"a": [1, 0], "b": [0.5, 0.4]}}, "group 'b' sums to 0.9"),
        ({"signal": [[1.5, -0.5]] * 3}, "between 0 and 1"),
        ({"signal": [[1], [0, 1], [1, 0]]}, "differ in length"),
        ({"signal": [0.8, 0.2, 0.5]}, "one fraction"),
        ({"signal": {"a": "x", "b": None, "c": "x"}}, "lacks a value"),
        ({"signal": {"a": "x", "b": "y"}}, "misses 'c'"),
        ({"signal": {"a": "x", "A": "y", "b": "y", "c": "y"}}, "two rows"),
        ({"signal": BY_SEX[:2]}, "each of the 3 groups"),
        ({"signal": "sex"}, "for each group"),
        ({"signal": np.eye(300)}, "limit"),
    ],
)
def test_bad_natures_are_refused_by_their_cause(options, cause):
    with pytest.raises(fr.InputError, match=cause):
        fr.Nature(**options).matrix(GROUPS)


def test_two_signals_cannot_share_a_name():
    with pytest.raises(fr.InputError, match="share a name"):
        natures_in([fr.Nature(signal=signal, name="s") for signal in (BY_SEX, BY_SEX[::-1])])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sex.csv", "group,signal\nc,y\na,x\nb,x\n"),
        ("sex.csv", "\ufeffgroup,x,y\r\nc, 0, 1\r\n\r\na,1,0\r\nb,1.0,0\r\n"),
        ("sex.json", json.dumps(BY_SEX)),
    ],
)
def test_the_command_line_names_natures_in_three_ways(write, name, text):
    natures = NatureFlags("unaware", "0,0.5", write(text, name)).several()
    assert natures == ["unaware", "awareness 0.5", "signal sex"]
    assert natures[-1].matrix(GROUPS).tolist() == BY_SEX


@pytest.mark.parametrize(
    ("text", "cause"),
    [("g,s\na,x\na,y", "two rows"), ("[[1, 0]", "CSV or JSON"), ("", "header"), (b"\xff", "CSV")],
)
def test_a_bad_signal_file_is_refused(write, text, cause):
    with pytest.raises(fr.InputError, match=cause):
        NatureFlags(signal=write(text)).one()
