"""A program written against release 1.0.0 keeps working. The fixture is what that release gave."""

import json
from pathlib import Path

import pytest

import frontier as fr
from tests.frozen import differences
from tests.release_calls import CALLS

FROZEN = json.loads((Path(__file__).parent / "fixtures/release-1.0/calls.json").read_text())


# A learner's violations are now over the people who came, and a live one steers by those.
CHANGED = {
    "runs": r"/(delta|epsilon|violations)(/|$)(?<!target/delta)(?<!target/epsilon)|/format$",
    "learner": r"^/forecasts/|^/state/violations/",
    "tables": r"^/replay( json)?/(delta|epsilon|forecasts|loss|violations|format)",
}
del FROZEN["learner"]["json"]  # for `load` alone: test_releases.py opens the old files


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_a_call_gives_what_it_gave(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert list(differences(FROZEN[call.__name__], call(), CHANGED.get(call.__name__))) == []


def test_a_change_is_noticed_and_an_addition_is_not():
    then = {"a": [1.0, {"b": "x"}], "c": None}
    assert not list(differences(then, {"a": [1.0, {"b": "x", "new": 1}], "c": None}))
    assert len(list(differences(then, {"a": [1.001, {"b": "y"}]}))) == 3
    assert len(list(differences(then, {"a": [1.001, {"b": "y"}]}, changed="/a"))) == 2


@pytest.mark.parametrize("name", ["worst-group-calibration", "weighted-group-calibration"])
@pytest.mark.parametrize("nature", ["aware", "unaware"])
def test_her_own_criterion_keeps_a_name_that_is_now_built_in(name, nature, tmp_path):
    # Always 3, which is far above any bound that the built-in criterion would lend it.
    own = fr.Criterion(name, lambda a, y, x, s: 3.0, "l1")
    Q = fr.Distribution.from_conditionals([[0.8, 0.2], [0.2, 0.8]])
    fr.solve(Q, nature=nature, minimize=own, actions=3, tau=0.5).save(tmp_path / "own.json")
    (point,) = fr.load(tmp_path / "own.json", criteria=[own]).points
    assert (point.lower, point.upper, point.closed_form) == (
        pytest.approx(3),
        pytest.approx(3),
        None,
    )
    assert fr.verify(tmp_path / "own.json", criteria=[own])
