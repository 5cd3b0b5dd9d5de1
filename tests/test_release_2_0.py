"""What release 2.0.0 stored opens whole, and answers as it did."""

import json
import pickle
from importlib.metadata import version

import pytest

import frontier as fr
from frontier.saved.kinds import RESULTS
from tests.fixtures.answers import FIXTURES, answers_of, people
from tests.frozen import differences

ANSWERS = json.loads((FIXTURES / "release-2.0-answers.json").read_text())
FILES = {path.name: path for path in sorted((FIXTURES / "release-2.0").glob("*.json"))}


def test_each_kind_has_a_fixture():
    kinds = {json.loads(path.read_text())["kind"] for path in FILES.values()}
    assert kinds == {*RESULTS, "learner", "corrector"}


@pytest.mark.parametrize("name", FILES)
def test_a_stored_file_answers_as_it_did(name):
    assert list(differences(ANSWERS[name], answers_of(FILES[name]))) == []


@pytest.mark.parametrize("name", ["comparison", "continuous", "packed", "report", "sweep"])
def test_its_evidence_holds(name):
    assert fr.verify(FILES[f"{name}.json"])


@pytest.mark.skipif(
    version("scikit-learn") != ANSWERS["scikit-learn"],
    reason="scikit-learn opens only the pickles of its own version",
)
@pytest.mark.parametrize("name", ["classifier.pickle", "regressor.pickle"])
def test_a_pickled_post_processor_predicts_as_it_did(name):
    model = pickle.loads((FIXTURES / "release-2.0" / name).read_bytes())
    assert model.predict(people(40, seed=1)[0]).tolist() == pytest.approx(ANSWERS[name])
