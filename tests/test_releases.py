"""What a release stored opens whole, and answers as it did in release 1.1.0."""

import json

import pytest

from tests.fixtures.answers import FIXTURES, answers_of, stored_files
from tests.frozen import differences

ANSWERS = json.loads((FIXTURES / "release-1.1-answers.json").read_text())
del ANSWERS["libraries"]
FILES = stored_files()


def test_every_fixture_has_its_answers():
    assert FILES.keys() == ANSWERS.keys()


@pytest.mark.parametrize(
    "name", [name for name in ANSWERS if name.endswith(".json") and ANSWERS[name]]
)
def test_a_stored_file_answers_as_it_did(name):
    """What a live object does next follows today's rule, which its own tests check."""
    changed = r"^/(next|then/(violations|target|records))/"
    if "learner" in name:  # it now measures, and steers by, the people who came
        changed += r"|^/(chances|opened/violations)/"
    assert list(differences(ANSWERS[name], answers_of(FILES[name]), changed)) == []
