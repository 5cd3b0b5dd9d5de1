"""The scikit-learn regressor."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin, is_classifier
from sklearn.metrics import r2_score
from sklearn.utils import indexable

from frontier.base.errors import InputError
from frontier.postprocessing import rows
from frontier.postprocessing.goal import Goal
from frontier.postprocessing.shared import BasePostProcessor


class RegressionPostProcessor(RegressorMixin, BasePostProcessor):
    """A regressor's predictions, moved as little as a limit on the groups' gap allows.

    It minimises the squared error. δ holds on the rows given to `fit`, and on new rows up to
    sampling error. An estimator that is already within δ comes back as it is.

    Parameters
    ----------
    estimator : regressor
        It alone reads X, so a Pipeline may take text, categories and missing values.
    delta : float, default 0.05
        The largest gap between two groups. On a fitted model, `set_params(delta=…)` takes effect at
        once, with no refit.
    prefit : bool, default False
        Use the estimator as it is. Then give `fit` rows that it was not trained on. A
        FrozenEstimator counts as prefit, and survives `clone`.
    subject_to : {"distribution-parity", "demographic-parity"}
        The first, the default, limits the gap between the groups' shares above any value: the
        Kolmogorov–Smirnov distance. The second limits that between their means, in y's units.
    actions : int or list of float, optional
        The predictions allowed, or how many to choose from the estimator's. Parity of distributions
        needs finitely many: by default 50, or fewer with over 4 groups or very few rows.
    confidence : float, optional
        Such as 0.95. δ then holds for the population with that chance, at some cost in loss.
    sees_group : bool, default False
        Whether predictions may use the group. If so, they take `sensitive_features`.
    group_estimator : classifier with predict_proba, optional
        Learns the groups' chances from X, if the group is unseen. By default the estimator's own
        preprocessing, and then the classifier of its family or a logistic regression. A
        FrozenEstimator is used as it is.
    cv : int, splitter or list of (train, test), default 5
        The folds that give rows a score from a model that did not see them.
    n_jobs : int, optional
        The folds to fit at once.
    random_state : int, RandomState or None
        Seeds the folds and the draws, but not the estimator.

    Attributes
    ----------
    estimator_, group_estimator_ : estimator
        The models fitted on all rows. The second is None if the group is seen.
    groups_, strata_ : tuple
        The labels of the groups, and of any strata. Several columns give their intersections.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> rng = np.random.default_rng(0)
    >>> s = rng.integers(2, size=2000)
    >>> X = rng.normal(s[:, None], size=(2000, 3))
    >>> y = X[:, 0] + rng.normal(size=2000)
    >>> model = RegressionPostProcessor(LinearRegression(), delta=0.05, random_state=0)
    >>> curve = model.fit(X, y, sensitive_features=s).tradeoff(delta=0.05).fitted
    >>> print(f"{curve.model.gap:.1f} → {curve.points[0].gap:.2f}")
    0.4 → 0.05
    """

    def __init__(
        self,
        estimator: Any,
        *,
        delta: float = 0.05,
        prefit: bool = False,
        subject_to: str = "distribution-parity",
        actions: int | Iterable[float] | None = None,
        confidence: float | None = None,
        sees_group: bool = False,
        group_estimator: Any = None,
        cv: Any = 5,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.delta = delta
        self.prefit = prefit
        self.subject_to = subject_to
        self.actions = actions
        self.confidence = confidence
        self.sees_group = sees_group
        self.group_estimator = group_estimator
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        sensitive_features: Any = None,
        groups: Any = None,
        strata: Any = None,
        **fit_params: Any,
    ) -> Self:
        """Fit the models, and tune the predictions to δ.

        Parameters
        ----------
        X : whatever the estimator takes
        y : array of numbers
        sample_weight : array, optional
            Weighs the gaps and the loss. The estimator gets them too, if it takes weights.
        sensitive_features : array, Series or DataFrame
            Each row's group. It is required.
        groups : array, optional
            Each row's person, as in scikit-learn's splitters. A person's rows stay in one fold.
        strata : array, Series or DataFrame, optional
            δ then holds within each stratum, and predictions take `strata` too.
        **fit_params
            For the estimator's `fit`.
        """
        self.__dict__.pop("_tuning", None)  # a fit that fails must not leave half of two models
        estimator = self.estimator
        is_regressor = hasattr(estimator, "predict") and not hasattr(estimator, "predict_proba")
        if hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type):
            is_regressor = is_regressor and not is_classifier(estimator)
        if isinstance(estimator, type) or not is_regressor:
            raise InputError(
                f"The estimator must be a regressor, such as LinearRegression(), not "
                f"{estimator!r}. For a classifier, use PostProcessor."
            )
        goal, self._labels = Goal.of_regressor(self.subject_to, self.actions), None
        beside = {"sensitive_features": sensitive_features, "groups": groups, "strata": strata}
        rows.check_pairing(X, y=y, sample_weight=sample_weight, **beside)
        (X,) = indexable(X)
        targets = rows.read_numbers(rows.read_outcomes(X, y), "y")
        self._fit(
            X,
            targets,
            goal,
            **beside,
            sample_weight=sample_weight,
            cells=None,
            fit_params=fit_params,
        )
        return self

    def predict(
        self,
        X: Any,
        *,
        sensitive_features: Any = None,
        strata: Any = None,
        random_state: Any = None,
    ) -> np.ndarray:
        """Each row's prediction, drawn if the policy mixes two or more for the row.

        Parameters
        ----------
        X : whatever the estimator takes
        sensitive_features, strata : optional
            The first is needed with `sees_group=True`, and the second if `fit` had them.
        random_state : int or RandomState, optional
            Seeds this call's draws, in place of the model's own.
        """
        return self._answers(X, sensitive_features, strata, "predict", random_state)

    def score(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        sensitive_features: Any = None,
        strata: Any = None,
    ) -> float:
        """The R² of `predict`.

        Parameters
        ----------
        X, y, sample_weight
            As in scikit-learn.
        sensitive_features, strata : optional
            As for `predict`.
        """
        rows.check_pairing(X, y=y, sample_weight=sample_weight)
        predictions = self.predict(X, sensitive_features=sensitive_features, strata=strata)
        return float(r2_score(y, predictions, sample_weight=sample_weight))
