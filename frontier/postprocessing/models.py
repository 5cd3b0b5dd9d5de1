"""The models that new rows are scored by, and scores like those that new rows will get.

δ holds only for the models that were tuned on. If the folds show that the estimator does not
memorise, that is the one model fitted on all rows, with its own scores. Otherwise it is the folds'
models, each with the rows that it did not see, and a new row gets the mixture of their answers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.parallel import Parallel, delayed

from frontier.base.errors import InputError, notify, option
from frontier.postprocessing.chances import Scores
from frontier.postprocessing.fitting import fitted_copy, taken
from frontier.postprocessing.folds import Folds
from frontier.postprocessing.truth import Truth

# A model memorises if it scores better on its own rows than on others, by this share of what it
# gains on a constant. If its target decides who is compared, the gap that a rule removes is
# overstated by about half of that share. If not, the gap hardly notices.
MEMORISED, MEMORISED_IF_NOT_COMPARED = 0.03, 0.1
PROBED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted estimator, and how to read it."""

    estimator: Any
    labels: tuple[Any, ...] | None = None  # whose chances are wanted; None for a regression
    columns: np.ndarray | None = None  # of pairwise input

    def __call__(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        X = taken(X, rows, self.columns)
        if self.labels is None:
            return _checked_predictions(np.asarray(self.estimator.predict(X), dtype=float))
        scores = _checked_chances(np.asarray(self.estimator.predict_proba(X), dtype=float))
        known = classes_of(self.estimator, self.labels)
        if scores.shape[1] != len(known):
            raise InputError(f"predict_proba gave {scores.shape[1]} columns, not {len(known)}.")
        ordered = np.zeros((len(scores), len(self.labels)))  # a fold may have missed a class
        ordered[:, [self.labels.index(label) for label in known]] = scores
        return ordered


class Candidates(NamedTuple):
    """For one target: the model of all rows, and the folds' models with their tests' scores."""

    whole: Model
    own: np.ndarray
    of_folds: Sequence[Model] = ()
    tested: np.ndarray | None = None
    memorises: bool = False


@dataclass(frozen=True, eq=False)
class Models:
    """Each tuple has one model for all shares, or one for each. A seen group has none."""

    whole: Model
    of_outcome: tuple[Model, ...]
    of_group: tuple[Model, ...]
    shares: tuple[float, ...] = (1.0,)

    def panel(self, X: Any, seen: np.ndarray | None) -> list[tuple[float, Scores]]:
        own = self.whole(X)
        outcomes = [own if model is self.whole else model(X) for model in self.of_outcome]
        groups = [model(X) for model in self.of_group] if seen is None else [seen]
        return [
            (share, Scores(outcomes[at % len(outcomes)], groups[at % len(groups)], own))
            for at, share in enumerate(self.shares)
        ]


def chosen(
    outcome: Candidates, group: Candidates | None, folds: Folds, truth: Truth, *, is_strict: bool
) -> tuple[Models, Scores, np.ndarray]:
    """The models to serve with, their scores, and the rows that those are of.

    If `is_strict`, a model's scores on its own rows are not trusted even if it does not memorise.
    """

    def uses_folds(one: Candidates | None) -> bool:
        return one is not None and bool(one.of_folds) and (one.memorises or is_strict)

    rows, shares = np.arange(len(truth.group)), np.ones(1)
    if uses_folds(outcome) or uses_folds(group):
        rows = np.concatenate([test for _, test in folds])
        shares = np.array([truth.weights[test].sum() for _, test in folds])

    def served(one: Candidates | None) -> tuple[tuple[Model, ...], Any]:
        if one is None:
            return (), np.eye(truth.groups)[truth.group[rows]]
        return (
            (tuple(one.of_folds), one.tested) if uses_folds(one) else ((one.whole,), one.own[rows])
        )

    (of_outcome, outcomes), (of_group, groups) = served(outcome), served(group)
    scores = Scores(outcomes, groups, outcomes if outcome.memorises else outcome.own[rows])
    return Models(outcome.whole, of_outcome, of_group, tuple(shares / shares.sum())), scores, rows


@dataclass(frozen=True, eq=False)
class CrossFitting:
    X: Any
    folds: Folds
    weights: np.ndarray | None
    pairwise: bool
    jobs: int | None

    def __call__(
        self,
        estimator: Any,
        y: np.ndarray,
        labels: tuple | None,
        params: Mapping[str, Any],
        *,
        is_compared: bool = True,
    ) -> Candidates:
        trained = [None, *(train for train, _ in self.folds)]
        fits = Parallel(n_jobs=self.jobs)(
            delayed(fitted_copy)(estimator, self.X, y, self.weights, params, rows, self.pairwise)
            for rows in trained
        )
        whole, *of_folds = (
            Model(fit, labels, rows if self.pairwise else None)
            for fit, rows in zip(fits, trained, strict=True)
        )
        tested = [
            model(self.X, test) for model, (_, test) in zip(of_folds, self.folds, strict=True)
        ]
        actual = y[:, None] if labels is None else y[:, None] == np.array(labels, dtype=y.dtype)
        allowed = MEMORISED if is_compared else MEMORISED_IF_NOT_COMPARED
        memorises = self._optimism(of_folds, tested, actual.astype(float)) > allowed
        return Candidates(whole, whole(self.X), of_folds, np.vstack(tested), memorises)

    def _optimism(self, models: list[Model], tested: list[np.ndarray], actual: np.ndarray) -> float:
        """Compares each row's error in the folds that trained on it with that in the others."""
        count = len(actual)
        weights = np.ones(count) if self.weights is None else self.weights
        is_probed = np.random.default_rng(0).random(count) * count < PROBED_ROWS
        errors, turns = np.zeros((2, count)), np.zeros((2, count))
        for model, scores, (train, test) in zip(models, tested, self.folds, strict=True):
            sides = [(0, test, scores)]
            if len(probed := train[is_probed[train]]):
                sides.append((1, probed, model(self.X, probed)))
            for side, rows, given in sides:
                errors[side, rows] += ((given - actual[rows]) ** 2).sum(axis=1)
                turns[side, rows] += 1
        if not (both := np.flatnonzero(turns.all(axis=0) & (weights > 0))).size:
            return np.inf
        new, seen = np.average(errors[:, both] / turns[:, both], axis=1, weights=weights[both])
        deviations = actual[both] - np.average(actual[both], axis=0, weights=weights[both])
        constant = np.average((deviations**2).sum(axis=1), weights=weights[both])
        return float((new - seen) / (constant - new)) if constant > new else np.inf


def prefitted(estimator: Any, X: Any, labels: tuple | None, name: str = "estimator") -> Candidates:
    model = Model(estimator, labels)
    try:
        return Candidates(model, model(X))
    except NotFittedError as error:
        raise InputError(
            f"With {option('prefit', True)} or FrozenEstimator, the {name} must be fitted already. "
            "If it was, then clone or GridSearchCV has reset it: wrap it in "
            "sklearn.frozen.FrozenEstimator."
        ) from error


def warn_if_seen(scores: np.ndarray, truth: Truth) -> None:
    """A prefit model that is right on nearly every row was probably trained on them."""
    if truth.goal.classes:
        wrong = np.sum(scores.argmax(axis=1) != truth.outcome)
        is_suspect = wrong < 0.05 * np.bincount(truth.outcome).min() - 1
    else:
        is_suspect = np.mean((scores[:, 0] - truth.outcome) ** 2) < 1e-3 * truth.outcome.var()
    if is_suspect:
        notify(
            "The prefit estimator is right on nearly all of these rows. If it was trained on them, "
            "δ will not hold on new ones: give fit other rows, or leave prefit out."
        )


def classes_of(estimator: Any, labels: Sequence[Any]) -> list[Any]:
    """One that does not name its classes has them in scikit-learn's order."""
    known = getattr(estimator, "classes_", None)
    return sorted(labels) if known is None else np.asarray(known).tolist()


def check_classifier(estimator: Any, name: str) -> None:
    will_have_it = getattr(estimator, "final_estimator", ...) is None  # a stack, once it is fitted
    if isinstance(estimator, type) or not (hasattr(estimator, "predict_proba") or will_have_it):
        raise InputError(
            f"The {name} must be a classifier with predict_proba, such as LogisticRegression(), "
            f"not {estimator!r}. CalibratedClassifierCV gives any classifier one."
            + " For a regressor, use RegressionPostProcessor."
            * (name == "estimator")
        )


def _checked_chances(scores: np.ndarray) -> np.ndarray:
    if scores.ndim != 2 or not (np.abs(scores - 0.5) <= 0.5 + 1e-6).all():
        raise InputError(
            "The estimator's predict_proba must give a column for each class, with numbers "
            "between 0 and 1 and no NaN."
        )
    return scores.clip(0, 1)


def _checked_predictions(predictions: np.ndarray) -> np.ndarray:
    if predictions.size != len(predictions) or not np.isfinite(predictions).all():
        raise InputError("The estimator's predict must give one finite number for each row.")
    return predictions.reshape(-1, 1)
