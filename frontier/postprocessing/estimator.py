"""The scikit-learn estimator."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_random_state, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, validate_data

from frontier.base.errors import InputError, number_within, option, whole_number
from frontier.postprocessing import models, rows
from frontier.postprocessing.chances import Scores
from frontier.postprocessing.draws import Draws
from frontier.postprocessing.goal import Goal
from frontier.postprocessing.lottery import Lottery
from frontier.postprocessing.result import Tradeoff
from frontier.postprocessing.truth import Truth
from frontier.postprocessing.tuning import Tuning, checked_cells


class PostProcessor(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """A binary classifier's forecasts, moved as little as a limit on the groups' gap allows.

    `predict_proba(X)[:, 1]` is the forecast that meets δ. `predict` meets it only with
    `actions=2`. δ holds for the cross-validated scores of the rows given to `fit`, and on new
    rows up to sampling error.

    Parameters
    ----------
    estimator : classifier with predict_proba
        It alone reads X, so a Pipeline may take text, categories and missing values.
    delta : float, default 0.05
        The largest gap between two groups' mean forecasts. On a fitted model,
        `set_params(delta=…)` takes effect at once, with no refit.
    prefit : bool, default False
        Use the estimator as it is. Then give `fit` rows that it was not trained on. A
        FrozenEstimator counts as prefit, and survives `clone`.
    minimize : {"loss", "group-calibration"}, default "loss"
        The loss is the Brier score, which for decisions is the error rate.
    subject_to : {"demographic-parity", "equal-opportunity", "equalized-odds"}
        Whose means are compared: everyone's (the default), those of people whose outcome is 1, or
        those of people with each outcome in turn.
    actions : int, list of float or None, default 21
        The forecasts allowed: an even grid on [0, 1], or a list. 2 gives the decisions 0 and 1.
        None allows any forecast, and needs `minimize="loss"`.
    sees_group : bool, default False
        Whether predictions may use the group. If so, they take `sensitive_features`.
    group_estimator : classifier with predict_proba, optional
        Learns the groups' chances from X, if the group is unseen. By default a clone of
        `estimator`.
    cells : int, optional
        For group-calibration, the most cells that the rows are cut into. By default the cube root
        of the number of rows, and at least two for each group.
    cv : int, splitter or list of (train, test), default 5
        The folds that give each row a score from a model that did not see it.
    n_jobs : int, optional
        The folds to fit at once.
    random_state : int, RandomState or None
        Seeds the folds and the draws, but not the estimator.

    Attributes
    ----------
    estimator_, group_estimator_ : classifier
        The fitted models. The second is None if the group is seen.
    classes_ : ndarray
        The two labels of y. Forecasts are chances of the second.
    groups_ : tuple
        The groups' labels. Several sensitive columns give their intersections.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> rng = np.random.default_rng(0)
    >>> s = rng.integers(2, size=2000)
    >>> X = rng.normal(s[:, None], size=(2000, 3))
    >>> y = X[:, 0] + rng.normal(size=2000) > 0.5
    >>> model = PostProcessor(LogisticRegression(), delta=0.05, random_state=0)
    >>> forecasts = model.fit(X, y, sensitive_features=s).predict_proba(X)[:, 1]
    >>> print(f"{forecasts[s == 1].mean() - forecasts[s == 0].mean():.2f}")
    0.05
    """

    # The group is requested from the start, so routing needs no set_fit_request.
    __metadata_request__fit: ClassVar = {"sensitive_features": True}
    __metadata_request__predict: ClassVar = {"sensitive_features": True}
    __metadata_request__predict_proba: ClassVar = {"sensitive_features": True}
    __metadata_request__score: ClassVar = {"sensitive_features": True}

    def __init__(
        self,
        estimator: Any,
        *,
        delta: float = 0.05,
        prefit: bool = False,
        minimize: str = "loss",
        subject_to: str = "demographic-parity",
        actions: int | Iterable[float] | None = 21,
        sees_group: bool = False,
        group_estimator: Any = None,
        cells: int | None = None,
        cv: Any = 5,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.delta = delta
        self.prefit = prefit
        self.minimize = minimize
        self.subject_to = subject_to
        self.actions = actions
        self.sees_group = sees_group
        self.group_estimator = group_estimator
        self.cells = cells
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, sensitive_features: Any = None) -> Self:
        """Fit the models, and tune the forecasts to δ.

        Parameters
        ----------
        X : whatever the estimator takes
        y : array of two labels
        sensitive_features : array, Series or DataFrame
            Each row's group. It is required.
        """
        self.__dict__.pop("_tuning", None)  # a fit that fails must not leave half of two models
        goal, delta = Goal.checked(self.minimize, self.subject_to, self.actions), self._delta()
        self._check_options()
        (X,) = indexable(X)
        labels = rows.read_outcomes(X, y)
        validate_data(self, X, skip_check_array=True)
        self.classes_ = rows.two_classes(labels)
        self._groups, group = rows.KnownGroups.read(X, sensitive_features)
        self.groups_ = self._groups.labels
        truth = Truth(goal, group, rows.outcomes_among(labels, self.classes_), len(self.groups_))
        rows.check_sizes(truth, self._groups, self.classes_, to_fit=True)
        cells = checked_cells(self.cells, truth)

        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        scores = self._fit_models(X, labels, truth, rng)
        self._draws = Draws.suited_to(scores.table(), rng)
        tuning = Tuning(scores, truth, cells, sees_group=self.sees_group)
        tuning.policy(delta)
        self._tuning = tuning
        return self

    def predict_proba(self, X: Any, *, sensitive_features: Any = None) -> np.ndarray:
        """Each row's forecast in the second column, and 1 minus it in the first.

        A forecast is always one of the actions, drawn if the policy mixes two or more for the row.
        `sensitive_features` is needed with `sees_group=True`, and otherwise ignored.
        """
        scores = self._scores(X, sensitive_features)
        forecasts = self._lottery(scores).drawn(self._draws(scores.table()))
        return np.column_stack([1 - forecasts, forecasts])

    def predict(self, X: Any, *, sensitive_features: Any = None) -> np.ndarray:
        """The second class where the forecast is above ½. It meets δ only with `actions=2`."""
        forecasts = self.predict_proba(X, sensitive_features=sensitive_features)
        return self.classes_[forecasts.argmax(axis=1)]

    def mean_forecast(self, X: Any, *, sensitive_features: Any = None) -> np.ndarray:
        """Each row's forecast averaged over the draw: with `actions=2`, its chance of a 1."""
        return self._lottery(self._scores(X, sensitive_features)).mean()

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None
    ) -> float:
        """The accuracy of `predict`."""
        decisions = self.predict(X, sensitive_features=sensitive_features)
        return float(accuracy_score(y, decisions, sample_weight=sample_weight))

    def tradeoff(
        self,
        X: Any = None,
        y: Any = None,
        *,
        sensitive_features: Any = None,
        delta: float | Iterable[float] | None = None,
    ) -> Tradeoff:
        """The gap, loss and calibration at each δ. No model is refitted.

        Parameters
        ----------
        X, y, sensitive_features : optional
            Held-out rows, to measure each level on as well.
        delta : float or list of float, optional
            By default this model's δ, and 11 levels from 0 to the gap with no limit.

        Returns
        -------
        Tradeoff
        """
        check_is_fitted(self)
        held_out = None
        if X is not None or y is not None or sensitive_features is not None:
            if X is None:
                raise InputError("Held-out rows need X, y and sensitive_features. Give all three.")
            scores, (X,) = self._scores(X, sensitive_features), indexable(X)
            outcome = rows.outcomes_among(rows.read_outcomes(X, y), self.classes_)
            group = self._groups.of(X, sensitive_features)
            truth = Truth(self._tuning.truth.goal, group, outcome, len(self.groups_))
            rows.check_sizes(truth, self._groups, self.classes_, to_fit=False)
            held_out = scores, truth
        return self._tuning.tradeoff(delta, self._delta(), self.groups_, held_out)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_tuning")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        if isinstance(self.estimator, BaseEstimator):
            inner = get_tags(self.estimator).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        return tags

    def _delta(self) -> float:
        return number_within(self.delta, "delta", 0, 1)

    def _check_options(self) -> None:
        models.check_classifier(self.estimator, "estimator")
        for name in ("prefit", "sees_group"):
            if not isinstance(value := getattr(self, name), bool | np.bool_):
                raise InputError(f"{option(name)} must be True or False, not {value!r}.")

    def _fit_models(
        self, X: Any, labels: np.ndarray, truth: Truth, rng: np.random.Generator
    ) -> Scores:
        if isinstance(self.cv, Real):
            count = whole_number(self.cv, "The number of folds", 2, len(labels))
            folds = models.stratified(truth, count, rng)
        else:
            splitter = check_cv(self.cv, labels, classifier=True)
            folds = models.partition(splitter.split(X, labels), len(labels))
        if self.prefit or isinstance(self.estimator, FrozenEstimator):
            self.estimator_ = self.estimator
            outcome = models.prefit_scores(self.estimator, X, self.classes_)
            models.warn_if_seen(outcome[:, 1], truth.outcome)
        else:
            self.estimator_, outcome = models.cross_fitted(
                self.estimator, X, labels, folds, self.n_jobs
            )
        if self.sees_group:
            self.group_estimator_, group = None, np.eye(truth.groups)[truth.group]
        else:
            self.group_estimator_, group = models.group_model(
                self.group_estimator, self.estimator, X, truth.group, folds, self.n_jobs
            )
        return Scores(outcome[:, 1], group)

    def _scores(self, X: Any, sensitive_features: Any) -> Scores:
        check_is_fitted(self)
        (X,) = indexable(X)
        self._check_columns(X)
        outcome = models.chances_of(self.estimator_, X)[:, 1]
        if self.group_estimator_ is not None:
            return Scores(outcome, models.chances_of(self.group_estimator_, X))
        return Scores(outcome, np.eye(len(self.groups_))[self._groups.of(X, sensitive_features)])

    def _check_columns(self, X: Any) -> None:
        if hasattr(self, "n_features_in_") and len(getattr(X, "shape", "2D")) == 1:
            raise InputError("X has one axis. Reshape your data: one row is X[[i]] or X.iloc[[i]].")
        try:
            validate_data(self, X, reset=False, skip_check_array=True)
        except ValueError as error:
            raise InputError(f"The columns of X differ from those at fit. {error}") from error

    def _lottery(self, scores: Scores) -> Lottery:
        return self._tuning.policy(self._delta())(self._tuning.calibrator(scores))
