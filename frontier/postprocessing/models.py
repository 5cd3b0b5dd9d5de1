"""The models of the outcome and of the group, and scores like those that new rows will get."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import cross_val_predict

from frontier.base.errors import InputError, notify, option
from frontier.base.labels import listing
from frontier.postprocessing.draws import are_tied, ties_of
from frontier.postprocessing.truth import Truth

Folds = list[tuple[np.ndarray, np.ndarray]]

MEMORISED = 0.9  # a model's error on its own rows, over that on others, below which it has


def check_classifier(estimator: Any, name: str) -> None:
    if isinstance(estimator, type) or not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"The {name} must be a classifier with predict_proba, such as LogisticRegression(), "
            f"not {estimator!r}. CalibratedClassifierCV gives any classifier one."
        )


def stratified(truth: Truth, count: int, rng: np.random.Generator) -> Folds:
    """Deal out each group's rows, and within them each outcome's, as evenly as they go."""
    shuffled = rng.permutation(len(truth.group))
    order = shuffled[np.lexsort((truth.group[shuffled], truth.outcome[shuffled]))]
    fold = np.argsort(order) % count
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(count)]


def cross_fitted(
    estimator: Any, X: Any, labels: np.ndarray, folds: Folds, jobs: int | None
) -> tuple[Any, np.ndarray]:
    """The model fitted on all rows, and each row's scores from a model that did not see it.

    Where scores tie, the folds' models would give each tie several values and the final model one,
    which a cut between them would send all one way. So the model scores the tied rows itself,
    unless it has memorised them.
    """
    model = clone(estimator).fit(X, labels)
    unseen = cross_val_predict(estimator, X, labels, cv=folds, n_jobs=jobs, method="predict_proba")
    own, unseen = chances_of(model, X), _checked(unseen)
    if not are_tied(own):
        return model, unseen
    ties, actual = ties_of(own), labels[:, None] == model.classes_
    seen, new = (np.bincount(ties, ((one - actual) ** 2).sum(axis=1)) for one in (own, unseen))
    is_honest = (seen >= MEMORISED * new) | (seen.sum() >= MEMORISED * new.sum())
    return model, np.where(is_honest[ties, None], own, unseen)


def partition(splits: Iterable[tuple[np.ndarray, np.ndarray]], rows: int) -> Folds:
    folds = list(splits)
    tested = np.sort(np.concatenate([np.arange(0), *(test for _, test in folds)]))
    if not np.array_equal(tested, np.arange(rows)):
        raise InputError(
            f"{option('cv')} must put each row in exactly one test fold, as KFold does."
        )
    return folds


def warn_if_seen(scores: np.ndarray, outcome: np.ndarray) -> None:
    """A prefit model that is right on nearly every row was probably trained on them."""
    if np.sum((scores > 0.5) != outcome) < 0.05 * np.bincount(outcome).min() - 1:
        notify(
            "The prefit estimator is right on nearly all of these rows. If it was trained on them, "
            "δ will not hold on new ones: give fit other rows, or leave prefit out."
        )


def prefit_scores(model: Any, X: Any, classes: np.ndarray) -> np.ndarray:
    try:
        scores = chances_of(model, X)
    except NotFittedError as error:
        raise InputError(
            f"With {option('prefit', True)} the estimator must be fitted already. If it was, then "
            "clone or GridSearchCV has reset it: wrap it in sklearn.frozen.FrozenEstimator."
        ) from error
    known = np.asarray(getattr(model, "classes_", classes)).tolist()
    if known != classes.tolist() or scores.shape[1] != len(classes):
        raise InputError(
            f"The estimator scores {scores.shape[1]} classes, known as {listing(known)}, but y has "
            f"{listing(classes.tolist())}. Give y the labels that it was fitted on."
        )
    return scores


def group_model(
    given: Any, estimator: Any, X: Any, group: np.ndarray, folds: Folds, jobs: int | None
) -> tuple[Any, np.ndarray]:
    """By default a fresh copy of the outcome's estimator, which is known to read this X."""
    if given is not None:
        check_classifier(given, "group_estimator")
    chosen = estimator if given is None else given
    while isinstance(chosen, FrozenEstimator):
        chosen = chosen.estimator
    try:
        return cross_fitted(chosen, X, group, folds, jobs)
    except (TypeError, ValueError) as error:
        if given is not None:
            raise
        raise InputError(
            f"A copy of the estimator could not learn the groups' chances from X: {error} Give a "
            f"classifier for that in {option('group_estimator')}."
        ) from error


def chances_of(model: Any, X: Any) -> np.ndarray:
    return _checked(np.asarray(model.predict_proba(X), dtype=float))


def _checked(scores: np.ndarray) -> np.ndarray:
    if scores.ndim != 2 or not (np.abs(scores - 0.5) <= 0.5 + 1e-6).all():
        raise InputError(
            "The estimator's predict_proba must give a column for each class, with numbers "
            "between 0 and 1 and no NaN."
        )
    return scores.clip(0, 1)
