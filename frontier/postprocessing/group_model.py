"""The model of a row's group, where the group is unseen."""

import sys
from typing import Any, Self

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import BaggingClassifier, StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from frontier.base.errors import InputError, option
from frontier.base.labels import Label, listing
from frontier.live.groups import Groups
from frontier.postprocessing.fitting import THRESHOLDED, parts_of
from frontier.postprocessing.models import (
    Candidates,
    CrossFitting,
    check_classifier,
    classes_of,
    prefitted,
)

# These keep the rows that they are fitted on, so a copy would keep each person's group.
KEEP_ROWS = (
    *("neighbors", "svm._classes", "gaussian_process", "semi_supervised"),
    *("impute._knn", "kernel_approximation", "decomposition._kernel_pca", "manifold"),
)
LEAST_LEAF = 20  # rows; a tree that is grown in full gives back the group of each
# Options that are about the outcome, and mean nothing or something else for the group.
OF_CLASSES = {
    *("class_weight", "class_weights", "priors", "class_prior", "scale_pos_weight"),
    *("monotonic_cst", "monotone_constraints"),
}
OF_REGRESSIONS = {"loss", "criterion", "objective", "eval_metric", "scoring", "alpha", "estimator"}


class ScaledLogistic(Pipeline):
    """Weights reach the scaler too, since the penalty depends on the columns' scales."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        steps = () if sample_weight is None else ("scaler", "logistic")
        return super().fit(X, y, **{f"{step}__sample_weight": sample_weight for step in steps})


def group_candidates(
    given: Any,
    estimator: Any,
    labels: tuple[Label, ...],
    group: np.ndarray,
    fit: CrossFitting,
    *,
    is_prefit: bool,
) -> Candidates:
    if given is None:
        try:
            return fit(for_groups(estimator, is_prefit), group, tuple(range(len(labels))), {})
        except (TypeError, ValueError) as error:
            raise InputError(
                f"A model like the estimator could not learn the groups' chances from X: {error} "
                f"Give a classifier for that in {option('group_estimator')}."
            ) from error
    check_classifier(given, "group_estimator")
    if isinstance(given, FrozenEstimator):
        return prefitted(given, fit.X, _as_known_to(given, labels), "group_estimator")
    if {type(label) for label in labels} not in ({str}, {int}, {bool}):
        labels = tuple(range(len(labels)))  # scikit-learn takes no others for classes
    return fit(given, np.array(labels)[group], labels, {})


def for_groups(estimator: Any, is_prefit: bool) -> Any:
    """An unfitted classifier that reads X as the estimator does, and knows nothing of y."""
    if isinstance(estimator, Pipeline):
        *front, (name, last) = estimator.steps
        if is_prefit:  # fitted again, such a step would keep rows that the estimator never saw
            front = [(key, FrozenEstimator(one) if _keeps_rows(one) else one) for key, one in front]
        return clone(Pipeline([*front, (name, for_groups(last, is_prefit))]))
    if isinstance(estimator, FrozenEstimator):
        return for_groups(estimator.estimator, True)
    if (inner := _wrapped(estimator, is_prefit)) is not estimator:
        return for_groups(inner, is_prefit)
    if hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator):
        estimator = _classifier_beside(estimator)
    if isinstance(estimator, StackingClassifier) and estimator.final_estimator is None:
        estimator = clone(estimator).set_params(final_estimator=LogisticRegression())
    is_classifier = hasattr(estimator, "predict_proba") and hasattr(estimator, "get_params")
    copy = _thawed(clone(estimator)) if is_classifier else None
    if copy is not None and not _keeps_rows(copy, of_any_step=is_prefit):
        names = [name for name in copy.get_params() if name.split("__")[-1] in OF_CLASSES]
        return _with_large_leaves(copy.set_params(**dict.fromkeys(names)))
    scaler = StandardScaler(with_mean=False)  # X may be sparse
    logistic = LogisticRegression(max_iter=1000)
    return ScaledLogistic(
        [("imputer", SimpleImputer()), ("scaler", scaler), ("logistic", logistic)]
    )


def _wrapped(estimator: Any, is_prefit: bool) -> Any:
    """The model within a wrapper that is only about y, fitted if the wrapper is."""
    if isinstance(estimator, TransformedTargetRegressor):
        return estimator.regressor_ if is_prefit else estimator.regressor
    if isinstance(estimator, CalibratedClassifierCV):
        return (estimator.calibrated_classifiers_[0] if is_prefit else estimator).estimator
    if isinstance(estimator, THRESHOLDED):
        return getattr(estimator, "estimator_" if is_prefit else "estimator", estimator.estimator)
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return estimator.best_estimator_ if is_prefit else estimator.estimator
    return estimator


def _keeps_rows(estimator: Any, *, of_any_step: bool = True) -> bool:
    """A transformer keeps only X, which an estimator that is fitted on these rows has too."""
    parts = [part for _, part in parts_of(estimator) if of_any_step or hasattr(part, "predict")]
    modules = (type(part).__module__.removeprefix("sklearn.") for part in parts)
    return any(module.startswith(KEEP_ROWS) for module in modules)


def _with_large_leaves(copy: Any) -> Any:
    for _, part in parts_of(copy):
        if isinstance(part, BaggingClassifier) and part.estimator is None:
            part.set_params(estimator=DecisionTreeClassifier())
    small = [
        name
        for name, value in copy.get_params().items()
        if name.split("__")[-1] == "min_samples_leaf" and value in range(LEAST_LEAF)
    ]
    return copy.set_params(**dict.fromkeys(small, LEAST_LEAF))


def _thawed(copy: Any) -> Any:
    """A frozen model within an ensemble predicts the outcome. A frozen transformer can stay."""
    for name, part in parts_of(copy):
        if name and isinstance(part, FrozenEstimator) and hasattr(part, "predict_proba"):
            return _thawed(copy.set_params(**{name: clone(part.estimator)}))
    return copy


def _classifier_beside(regressor: Any) -> Any:
    """RandomForestClassifier for RandomForestRegressor and so on, with the options that suit."""
    kind = type(regressor)
    name = kind.__name__.replace("Regressor", "Classifier")
    twin = getattr(sys.modules[kind.__module__], name, kind)
    options = regressor.get_params(deep=False)
    if twin is kind or "estimators" in options:
        return None
    shared = (set(options) & set(twin().get_params(deep=False))) - OF_REGRESSIONS
    return twin(**{name: options[name] for name in shared - {"strategy", "constant"}})


def _as_known_to(model: Any, labels: tuple[Label, ...]) -> tuple[Any, ...]:
    """A fitted model's own name for each group."""
    known = classes_of(model, labels)
    numbers = list(map(Groups(labels).get, known))
    if len(known) != len(labels) or set(numbers) != set(range(len(labels))):
        raise InputError(
            f"The frozen group_estimator knows the classes {listing(known)}, but the groups are "
            f"{listing(labels)}. Fit it on those."
        )
    return tuple(known[numbers.index(number)] for number in range(len(labels)))
