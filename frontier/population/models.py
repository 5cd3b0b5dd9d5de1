"""The classifiers that learned contexts rest on, and the table that each is given."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from frontier.base.errors import InputError

MOST_LABELS = 50  # of a feature that a model is given as labels; more are encoded by the target
_FOLDS = 5
_MOST_BINS = 255  # that boosted trees cut a number into
_FEWEST_FILLED = 10  # rows; with fewer, the trees' own validation split could take them all


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted classifier, with what prepares its table."""

    pipeline: Pipeline
    sparse: list[str]  # numbers that are nearly all missing
    encoded: list[str]  # features with many labels
    encoder: TargetEncoder | None

    def chances(self, frame: pd.DataFrame) -> np.ndarray:
        encodings = self.encoder and self.encoder.transform(_codes(frame, self.encoded))
        with config_context(enable_metadata_routing=False), _threads_for(len(frame)):
            return self.pipeline.predict_proba(_table(frame, self.sparse, self.encoded, encodings))


def check_estimator(estimator: Any) -> None:
    if estimator is None:
        return
    if isinstance(estimator, type) or not hasattr(estimator, "predict_proba"):
        raise InputError(
            "The estimator must be a scikit-learn classifier with predict_proba, such as "
            f"LogisticRegression(), not {estimator!r}."
        )
    parts = [
        estimator,
        *(estimator.get_params().values() if hasattr(estimator, "get_params") else ()),
    ]
    if any(isinstance(part, FrozenEstimator) and is_classifier(part) for part in parts):
        raise InputError(
            "A frozen classifier cannot learn contexts, which need one model of the group and "
            "another of the outcome. Give it unfrozen, or give its scores as a feature."
        )


def estimator_name(estimator: Any) -> str:
    return (HistGradientBoostingClassifier if estimator is None else type(estimator)).__name__


def fit_model(
    estimator: Any, frame: pd.DataFrame, classes: np.ndarray, weights: np.ndarray | None, seed: int
) -> Model:
    """A user's pipeline is given the features as they are, and prepares them itself."""
    pipeline = _seeded(_boosted_trees(classes) if estimator is None else _prepared(estimator), seed)
    step, last = pipeline.steps[-1]
    if weights is not None and not has_fit_parameter(last, "sample_weight"):
        raise InputError(f"The rows have weights, which {type(last).__name__} does not take.")
    filled = frame.select_dtypes("number").count()
    sparse = list(filled.index[filled < min(_FEWEST_FILLED, len(frame))])
    is_encoded = not isinstance(estimator, Pipeline) and len(frame) >= MOST_LABELS
    encoded = [name for name in frame if is_encoded and _has_many_labels(frame[name])]
    encoder, encodings = (
        _target_encoding(_codes(frame, encoded), classes) if encoded else (None, None)
    )
    table = _table(frame, sparse, encoded, encodings)
    routed = {} if weights is None else {f"{step}__sample_weight": weights}
    try:
        with config_context(enable_metadata_routing=False), _threads_for(len(frame)):
            return Model(pipeline.fit(table, classes, **routed), sparse, encoded, encoder)
    except (TypeError, ValueError) as error:
        if estimator is None:
            raise
        raise InputError(f"The estimator cannot be fitted to these features: {error}") from error


def _has_many_labels(values: pd.Series) -> bool:
    """Whole numbers that recur may be codes, such as districts', and so are encoded as well."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return len(values.cat.categories) > MOST_LABELS
    distinct = values.dropna().unique()
    return _MOST_BINS < len(distinct) <= values.count() / 3 and not (distinct % 1).any()


def _codes(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    columns = (frame[name] for name in names)
    return np.column_stack([x.cat.codes if hasattr(x, "cat") else x for x in columns]).astype(float)


def _target_encoding(codes: np.ndarray, classes: np.ndarray) -> tuple[TargetEncoder, np.ndarray]:
    """Each row is encoded by the other folds, so that its encoding does not hold its own class.

    The rows are in random order already. The encoder's own folds would need a seed, which the
    releases of scikit-learn take in different ways.
    """

    def fitted(rows: Any) -> TargetEncoder:
        encoder = TargetEncoder(target_type="binary" if classes.max() == 1 else "multiclass")
        return encoder.set_output(transform="default").fit(codes[rows], classes[rows])

    encoder, folds = fitted(slice(None)), np.arange(len(classes)) % _FOLDS
    folds[np.unique(classes, return_index=True)[1]] = -1  # so that every fit knows every class
    encodings = encoder.transform(codes)
    for fold in np.unique(folds[folds >= 0]):
        encodings[folds == fold] = fitted(folds != fold).transform(codes[folds == fold])
    return encoder, encodings


def _table(
    frame: pd.DataFrame, sparse: list[str], encoded: list[str], encodings: np.ndarray | None
) -> pd.DataFrame:
    columns = {
        name: values.notna().astype(float) if name in sparse else values
        for name, values in frame.items()
        if not (name in encoded and hasattr(values, "cat"))
    }
    if encodings is not None:  # no name of a feature is so long
        stem = "_" * max(map(len, frame.columns))
        columns |= {f"{stem}{at}": values for at, values in enumerate(encodings.T)}
    return pd.DataFrame(columns, index=frame.index, copy=False)


def _seeded(pipeline: Pipeline, seed: int) -> Pipeline:
    """Its parts are clones, so a splitter, whose seed is no parameter, can be changed in place."""
    for name, value in pipeline.get_params().items():
        if name.endswith("random_state") and value is None:
            pipeline.set_params(**{name: seed})
        elif hasattr(value, "get_n_splits") and getattr(value, "random_state", seed) is None:
            value.random_state = seed
    return pipeline


def _boosted_trees(classes: np.ndarray) -> Pipeline:
    """Each round adds a tree for each class, so many classes get fewer and longer steps."""
    sizes = np.bincount(classes)
    rounds = int(np.clip(400 // len(sizes), 10, 100))
    trees = HistGradientBoostingClassifier(
        max_iter=rounds,
        learning_rate=min(0.3, 10 / rounds),
        max_leaf_nodes=15,
        min_samples_leaf=int(np.clip(len(classes) // 20, 2, 20)),
        l2_regularization=1.0,
        early_stopping=bool(sizes.min() > 1),  # its own split needs two rows of each class
        validation_fraction=max(len(sizes), len(classes) // 10),
    )
    return make_pipeline(trees)


def _prepared(estimator: Any) -> Pipeline:
    """A pipeline prepares the table itself. Any other estimator is given plain numbers."""
    if isinstance(estimator, Pipeline):
        return clone(estimator)
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    labels = OneHotEncoder(handle_unknown="ignore", max_categories=50, sparse_output=False)
    is_label = make_column_selector(dtype_include="category")
    preparation = make_column_transformer((labels, is_label), remainder=numbers)
    return make_pipeline(preparation, clone(estimator))


def _threads_for(rows: int) -> AbstractContextManager[Any]:
    """On a small table threads gain little, and on a busy machine they wait for one another."""
    return threadpool_limits(1, "openmp") if rows < 50_000 else nullcontext()
