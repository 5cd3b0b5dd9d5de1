"""The model of a row's group, where the group is unseen."""

import sys
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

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
KEEP_ROWS = ("neighbors", "svm._classes", "gaussian_process", "semi_supervised")
# Options that are about the outcome, and mean nothing or something else for the group.
OF_CLASSES = {
    *("class_weight", "class_weights", "priors", "class_prior", "scale_pos_weight"),
    *("monotonic_cst", "monotone_constraints"),
}
OF_REGRESSIONS = {"loss", "criterion", "objective", "eval_metric", "scoring", "alpha", "estimator"}


def group_candidates(
    given: Any, estimator: Any, labels: tuple[Label, ...], group: np.ndarray, fit: CrossFitting
) -> Candidates:
    if given is None:
        try:
            return fit(for_groups(estimator), group, tuple(range(len(labels))), {})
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


def for_groups(estimator: Any) -> Any:
    """An unfitted classifier that reads X as the estimator does, and knows nothing of y."""
    if isinstance(estimator, Pipeline):
        *front, (name, last) = estimator.steps
        return clone(Pipeline([*front, (name, for_groups(last))]))
    if isinstance(estimator, TransformedTargetRegressor):
        return for_groups(estimator.regressor)
    is_search = hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")
    if is_search or isinstance(estimator, (FrozenEstimator, CalibratedClassifierCV, *THRESHOLDED)):
        return for_groups(estimator.estimator)
    if hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator):
        estimator = _classifier_beside(estimator)
    if isinstance(estimator, StackingClassifier) and estimator.final_estimator is None:
        estimator = clone(estimator).set_params(final_estimator=LogisticRegression())
    if hasattr(estimator, "predict_proba") and hasattr(estimator, "get_params"):
        copy = _thawed(clone(estimator))
        modules = [type(part).__module__ for _, part in parts_of(copy) if hasattr(part, "predict")]
        if not any(module.removeprefix("sklearn.").startswith(KEEP_ROWS) for module in modules):
            names = [name for name in copy.get_params() if name.split("__")[-1] in OF_CLASSES]
            return copy.set_params(**dict.fromkeys(names))
    scaler = StandardScaler(with_mean=False)  # X may be sparse
    return make_pipeline(SimpleImputer(), scaler, LogisticRegression(max_iter=1000))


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
