"""What a release stored opens whole, and answers as it did in release 1.1.0."""

import json

import pytest

from tests.fixtures.answers import FIXTURES, answers_of, stored_files

ANSWERS = json.loads((FIXTURES / "release-1.1-answers.json").read_text())
del ANSWERS["libraries"]
FILES = stored_files()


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
    elif now != (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then):
        yield f"{path} was {then!r}, and is {now!r}"


def test_every_fixture_has_its_answers():
    assert FILES.keys() == ANSWERS.keys()


@pytest.mark.parametrize(
    "name", [name for name in ANSWERS if name.endswith(".json") and ANSWERS[name]]
)
def test_a_stored_file_answers_as_it_did(name):
    """A corrector's next forecasts follow today's rule, which its own tests check."""
    then, now = ANSWERS[name], answers_of(FILES[name])
    assert list(differences({"opened": then["opened"]} if "corrector" in name else then, now)) == []
