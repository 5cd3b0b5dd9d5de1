"""Fitting the user's estimator on some of the rows, with whatever it takes."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

THRESHOLDED = (FixedThresholdClassifier, TunedThresholdClassifierCV)


def parts_of(estimator: Any) -> Iterator[tuple[str, Any]]:
    """The estimator and those within it, by their parameters' names."""
    within = estimator.get_params(deep=True) if hasattr(estimator, "get_params") else {}
    for name, part in {"": estimator, **within}.items():
        if hasattr(part, "fit") and not isinstance(part, type):
            yield name, part


def is_pairwise(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise


def splits_by_person(estimator: Any) -> bool:
    """Whether it is a search or the like, whose own splitter asks for `groups`."""
    splitter = getattr(estimator, "cv", None)
    return hasattr(splitter, "split") and bool(
        get_routing_for_object(splitter).consumes("split", ["groups"])
    )


def taken(X: Any, rows: np.ndarray | None, columns: np.ndarray | None = None) -> Any:
    """Pairwise input has a column for each row that the model was trained on."""
    X = X if rows is None else _safe_indexing(X, rows)
    if columns is None:
        return X
    return _safe_indexing(np.asarray(X) if isinstance(X, list) else X, columns, axis=1)


def fitted_copy(
    estimator: Any,
    X: Any,
    y: np.ndarray,
    weights: np.ndarray | None,
    params: Mapping[str, Any],
    rows: np.ndarray | None,
    pairwise: bool,
) -> Any:
    """One that takes no weights is fitted without them. They still count in the tuning."""
    model, X = clone(estimator), taken(X, rows, rows if pairwise else None)
    params = {
        name: taken(value, rows) if _length(value) == len(y) else value
        for name, value in params.items()
    }
    y = taken(y, rows)
    if weights is None:
        model.fit(X, y, **params)
    elif any(isinstance(part, THRESHOLDED) for _, part in parts_of(model)):
        with config_context(enable_metadata_routing=True):  # these pass on nothing without it
            is_taken = _request_weights(model)
            model.fit(X, y, **params, **{"sample_weight": taken(weights, rows)} if is_taken else {})
    else:
        with config_context(enable_metadata_routing=False):
            keyword = _weights_keyword(model)
            model.fit(X, y, **params, **{keyword: taken(weights, rows)} if keyword else {})
    return model


def _weights_keyword(model: Any) -> str | None:
    if has_fit_parameter(model, "sample_weight"):
        return "sample_weight"
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return (keyword := _weights_keyword(last)) and f"{name}__{keyword}"
    inner = getattr(model, "regressor", None) or getattr(model, "estimator", None)
    return None if inner is None or isinstance(model, FrozenEstimator) else _weights_keyword(inner)


def _request_weights(model: Any) -> bool:
    takers = [
        part
        for _, part in parts_of(model)
        if hasattr(part, "set_fit_request") and has_fit_parameter(part, "sample_weight")
    ]
    for part in takers:
        part.set_fit_request(sample_weight=True)
    for _, part in parts_of(model):
        if isinstance(scoring := getattr(part, "scoring", None), str):
            part.scoring = get_scorer(scoring).set_score_request(sample_weight=True)
        if hasattr(part, "set_score_request") and not isinstance(part, Pipeline):
            part.set_score_request(sample_weight=True)
    return bool(takers)


def _length(value: Any) -> int | None:
    if getattr(value, "shape", None):
        return int(value.shape[0])
    return len(value) if isinstance(value, list) else None
