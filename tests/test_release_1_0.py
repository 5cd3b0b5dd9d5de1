"""A program written against release 1.0.0 keeps working. The fixture is what that release gave."""

import json
from pathlib import Path

import pytest

import frontier as fr
from tests.release_calls import CALLS

FROZEN = json.loads((Path(__file__).parent / "fixtures/release-1.0/calls.json").read_text())


def differences(then, now, path=""):
    """A later release may add keys, and nothing else may change."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{path}/{key} is gone"
            else:
                yield from differences(value, now[key], f"{path}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif now != (pytest.approx(then, abs=1e-8) if isinstance(then, float) else then):
        yield f"{path} was {then!r}, and is {now!r}"


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_a_call_gives_what_it_gave(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert list(differences(FROZEN[call.__name__], call())) == []


def test_a_change_is_noticed_and_an_addition_is_not():
    then = {"a": [1.0, {"b": "x"}], "c": None}
    assert not list(differences(then, {"a": [1.0, {"b": "x", "new": 1}], "c": None}))
    assert len(list(differences(then, {"a": [1.001, {"b": "y"}]}))) == 3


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
