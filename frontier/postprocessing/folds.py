"""Splitting the rows, so that no person is on both sides."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from frontier.base.errors import InputError, option, whole_number
from frontier.postprocessing.truth import Truth

Folds = list[tuple[np.ndarray, np.ndarray]]


def folds_of(
    cv: Any, X: Any, y: np.ndarray, groups: Any, truth: Truth, rng: np.random.Generator
) -> Folds:
    """Any splitter will do: a row may be tested several times, or never."""
    if cv is None or isinstance(cv, Real):
        people = int(truth.person.max()) + 1
        count = whole_number(5 if cv is None else cv, "The number of folds", 2, people)
        fold = dealt(truth, count, rng)
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(count)]
    splitter, rows = check_cv(cv, y, classifier=bool(truth.goal.classes)), np.arange(len(y))
    try:
        folds = [(rows[train], rows[test]) for train, test in splitter.split(X, y, groups)]
    except (IndexError, ValueError) as error:
        raise InputError(f"{option('cv')} cannot split these rows: {error}") from error
    if not folds or not all(len(train) and len(test) for train, test in folds):
        raise InputError(f"{option('cv')} must give folds, each with rows to train on and to test.")
    for train, test in folds:
        if np.isin(truth.person[test], truth.person[train]).any():
            who = "row" if groups is None else f"person of {option('groups')}"
            raise InputError(
                f"{option('cv')} trains and tests on the same {who}, so δ would not hold for new "
                "people. Give a number of folds, or a splitter such as GroupKFold."
            )
    return folds


def dealt(truth: Truth, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's hand, with the people of each class, stratum and group dealt out evenly."""
    first = rng.permutation(np.unique(truth.person, return_index=True)[1])
    keys = [truth.group, truth.stratum, *[truth.outcome] * bool(truth.goal.classes)]
    order = first[np.lexsort([key[first] for key in keys])]
    hand = np.zeros(truth.person.max() + 1, np.intp)
    hand[truth.person[order]] = np.arange(len(order)) % count
    return hand[truth.person]
