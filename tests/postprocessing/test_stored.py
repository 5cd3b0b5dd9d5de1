import json
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import KNNImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import frontier as fr
from tests.fixtures.answers import people as old_people

FIXTURES = Path(__file__).parents[1] / "fixtures"
OLD = sorted((FIXTURES / "release-1.1").glob("*.pickle"))


def longest_array(model):
    sizes = []

    class Measuring(pickle.Pickler):
        def reducer_override(self, value):
            sizes.extend(value.shape if isinstance(value, np.ndarray) else ())
            return NotImplemented

    Measuring(type("Sink", (), {"write": len})()).dump(model)
    return max(sizes)


@pytest.mark.parametrize(
    "options", [{}, {"minimize": "group-calibration"}, {"confidence": 0.6, "delta": 0.2}]
)
def test_a_stored_model_holds_no_row_and_can_still_move(fitted, rows, gap, options, tmp_path):
    model = fitted(rows, **options)
    assert longest_array(model) < 100
    joblib.dump(model, tmp_path / "model")
    opened = joblib.load(tmp_path / "model", mmap_mode="r")
    assert opened.tradeoff().to_records() == model.tradeoff().to_records()
    assert 0.02 < gap(opened.set_params(delta=0.1234).mean_forecast(rows.X), rows) < 0.15


def test_the_model_of_the_groups_keeps_no_row_even_if_the_estimator_does(fitted, rows):
    assert longest_array(fitted(rows, KNeighborsClassifier()).group_estimator_) < 10


@pytest.mark.parametrize("kind", [ExtraTreesClassifier, BaggingClassifier])
def test_trees_do_not_give_back_each_persons_group(fitted, people, kind):
    rows = people(200)
    rows.s = np.arange(200) % 2  # which X cannot tell
    model = fitted(rows, kind(n_estimators=3, random_state=0), delta=1, actions=2)
    assert np.mean(model.group_estimator_.predict(rows.X) == rows.s) < 0.7


@pytest.mark.parametrize(
    ("step", "wrap"),
    [
        (KNNImputer(), lambda model: model),
        (Nystroem(n_components=20), lambda model: GridSearchCV(model, {}, cv=2)),
        (KNNImputer(), lambda model: CalibratedClassifierCV(model, cv=2)),
    ],
)
def test_a_fitted_models_steps_keep_none_of_the_rows_that_tune_it(fitted, people, step, wrap):
    earlier, rows = people(100, seed=1), people(100)
    model = wrap(make_pipeline(step, LogisticRegression())).fit(earlier.X, earlier.y)
    stored = pickle.dumps(fitted(rows, FrozenEstimator(model), actions=2))
    assert any(income.tobytes() in stored for income in earlier.X.income.to_numpy())
    assert not any(income.tobytes() in stored for income in rows.X.income.to_numpy())


def test_a_later_format_is_refused():
    state = fr.PostProcessor(LogisticRegression()).__getstate__()
    assert state["format"] == 2
    with pytest.raises(fr.InputError, match="Upgrade frontier"):
        object.__new__(fr.PostProcessor).__setstate__(state | {"format": 3})


@pytest.mark.skipif(sklearn.__version__ != "1.9.1", reason="it opens only its own pickles")
@pytest.mark.parametrize("path", OLD, ids=lambda path: path.stem)
def test_a_model_of_release_1_1_is_tuned_again(path):
    then = json.loads((FIXTURES / "release-1.1-answers.json").read_text())
    then = then.get("answers", then)[f"release-1.1/{path.name}"]
    model, (X, s, _) = pickle.loads(path.read_bytes()), old_people(40, seed=1)
    features, _, outcomes = old_people(240, seed=0)
    assert model.estimator_.coef_ == pytest.approx(
        LogisticRegression().fit(features, outcomes).coef_
    )
    assert model.actions == {"decisions": 2, "grid": None}.get(path.stem.split("-")[-1], 21)
    assert model.minimize == ("group-calibration" if "calibration" in path.name else "loss")
    assert list(model.groups_) == then["groups"]
    assert model.tradeoff(delta=0.05).fitted.points[0].gap <= 0.05 + 1e-9
    forecasts = model.mean_forecast(X, sensitive_features=s)
    assert np.corrcoef(forecasts, then["mean_forecast"])[0, 1] > 0.8
    again = pickle.loads(pickle.dumps(model))
    assert longest_array(again) < 100
    assert (again.mean_forecast(X, sensitive_features=s) == forecasts).all()
