"""Which class is the positive one, and from which forecast on it is the decision."""

from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from frontier.base.errors import InputError, number_within, option
from frontier.base.labels import LabelFinder, listing, plain_label
from frontier.postprocessing.fitting import THRESHOLDED, taken
from frontier.postprocessing.models import PROBED_ROWS, Candidates

EDGE = 1e-5  # a threshold leaves this much room for forecasts on either side
PLAIN = [("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive")]


def positive_among(classes: np.ndarray, positive: Any, needed_for: str | None) -> int:
    """Its place among the classes. Where it does not matter, the last stands in."""
    labels = classes.tolist()
    if positive is not None:
        finder = LabelFinder([plain_label(label) for label in labels], False)
        is_one = np.ndim(positive) == 0
        if (at := finder.position(plain_label(positive)) if is_one else None) is None:
            raise InputError(
                f"{option('positive', positive)} is not one of y's classes: {listing(labels)}."
            )
        return at
    words = [str(label).strip().lower().removesuffix(".0") for label in labels]
    if tuple(sorted(words)) in PLAIN:
        return words.index(max(words))
    if needed_for:
        raise InputError(
            f"{needed_for} is about the positive class, and the labels {listing(labels)} do not "
            f"say which that is. Name it with {option('positive')}."
        )
    return len(labels) - 1


def checked_threshold(threshold: object, classes: int) -> float | None:
    if threshold is None:
        return None
    if classes > 2:
        raise InputError(f"{option('threshold')} is for two classes, and y has {classes}.")
    return number_within(threshold, "threshold", EDGE, 1 - EDGE)


def usual_cut(positive: int) -> float:
    """Above ½, where a tie goes to the first class, as in scikit-learn."""
    return float(np.nextafter(0.5, 1)) if positive else 0.5


def declared_cut(estimator: Any, classes: np.ndarray, positive: int) -> float:
    """The threshold that scikit-learn's wrappers state for a forecast, or else the usual one."""
    while not isinstance(estimator, THRESHOLDED):
        if isinstance(estimator, FrozenEstimator):
            estimator = estimator.estimator
        elif isinstance(estimator, Pipeline):
            estimator = estimator[-1]
        elif (estimator := getattr(estimator, "best_estimator_", None)) is None:
            return usual_cut(positive)
    cut: Any = getattr(estimator, "best_threshold_", getattr(estimator, "threshold", "auto"))
    if estimator.response_method == "decision_function":
        return usual_cut(positive)
    cut, about = 0.5 if cut == "auto" else cut, getattr(estimator, "pos_label", None)
    is_same = positive == 1 if about is None else about == classes[positive]
    return float(np.clip(cut if is_same else np.nextafter(1 - cut, 1), EDGE, 1 - EDGE))


def own_cut(model: Candidates, X: Any, classes: np.ndarray, positive: int) -> float:
    """The threshold that gives the estimator's own decisions, however it makes them."""
    estimator = model.whole.estimator
    declared = declared_cut(estimator, classes, positive)
    if not hasattr(estimator, "predict"):
        return declared
    rows = np.unique(np.linspace(0, len(model.own) - 1, PROBED_ROWS).astype(np.intp))
    is_positive = np.ravel(estimator.predict(taken(X, rows))) == classes[positive]
    scores = model.own[rows, 1]
    values, rank = np.unique(scores, return_inverse=True)
    # The disagreements of a cut just below each value, and of one above them all.
    wrong = np.r_[0, np.bincount(rank, 2.0 * is_positive - 1).cumsum()] + np.sum(~is_positive)
    is_clear = np.abs(scores - declared) > 1e-6  # the estimator's own rounding decides the others
    if np.sum(((scores >= declared) != is_positive) & is_clear) <= 2 * wrong.min():
        return declared
    edges, best = np.r_[0, values, 1], wrong.argmin()
    return float(np.clip(edges[best : best + 2].mean(), EDGE, 1 - EDGE))
