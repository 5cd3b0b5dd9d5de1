"""The scikit-learn classifier."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import indexable

from frontier.base.errors import InputError, option
from frontier.base.labels import listing
from frontier.postprocessing import migration, models, rows, thresholds
from frontier.postprocessing.cells import checked_cells
from frontier.postprocessing.goal import OPPORTUNITY, Goal
from frontier.postprocessing.shared import ROUTED, BasePostProcessor


class PostProcessor(ClassifierMixin, BasePostProcessor):
    """A classifier's forecasts and decisions, moved as little as a limit on the groups' gap allows.

    `predict_proba` and `predict` both meet δ, and agree with each other. δ holds on the rows given
    to `fit`, and on new rows up to sampling error. An estimator that is already within δ comes back
    as it is.

    Parameters
    ----------
    estimator : classifier with predict_proba
        Of any number of classes. It alone reads X, so a Pipeline may take text, categories and
        missing values.
    delta : float, default 0.05
        The largest gap between two groups' mean forecasts, and between their rates of a decision.
        On a fitted model, `set_params(delta=…)` takes effect at once, with no refit.
    prefit : bool, default False
        Use the estimator as it is. Then give `fit` rows that it was not trained on. A
        FrozenEstimator counts as prefit, and survives `clone`.
    minimize : {"log-loss", "loss", "group-calibration"}, optional
        By default the log loss, or with `actions` the loss. That is the Brier score, which for
        decisions is the error rate.
    subject_to : {"demographic-parity", "equal-opportunity", "equalized-odds", \
"distribution-parity"}
        Whose means are compared: everyone's (the default), those of people in the positive class,
        or those of people in each class in turn. The last compares the groups' whole distributions
        of forecasts, so that δ holds at every threshold.
    actions : int or list of float, optional
        The forecasts allowed: an even grid on [0, 1], or a list. 2 gives the decisions 0 and 1, for
        any number of classes. By default any forecast, or 21 for group-calibration.
    positive : label, optional
        The positive class. Equal opportunity and `threshold` need it, unless the labels are 0 and
        1, −1 and 1, true and false, yes and no, or positive and negative.
    threshold : float, optional
        For two classes, the least forecast of the positive class for which `predict` gives it. By
        default the estimator's own.
    limit_decisions : bool, optional
        False leaves `predict` free of δ, for a little less loss. By default it is limited, except
        under group-calibration.
    confidence : float, optional
        Such as 0.95. δ then holds for the population with that chance, at some cost in loss.
    sees_group : bool, default False
        Whether predictions may use the group. If so, they take `sensitive_features`.
    group_estimator : classifier with predict_proba, optional
        Learns the groups' chances from X, if the group is unseen. By default a fresh model like
        `estimator`. A FrozenEstimator is used as it is.
    cells : int, optional
        For group-calibration, the most cells that the rows are cut into. By default the cube root
        of the number of rows, and at least two for each group.
    cv : int, splitter or list of (train, test), default 5
        The folds that give rows a score from a model that did not see them.
    n_jobs : int, optional
        The folds to fit at once.
    random_state : int, RandomState or None
        Seeds the folds and the draws, but not the estimator.

    Attributes
    ----------
    estimator_, group_estimator_ : classifier
        The models fitted on all rows. The second is None if the group is seen.
    classes_ : ndarray
        The labels of y, in the order of `predict_proba`'s columns.
    positive_, threshold_
        For two classes, the positive one and the threshold in use. Otherwise None.
    groups_, strata_ : tuple
        The labels of the groups, and of any strata. Several columns give their intersections.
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

    __metadata_request__predict_proba: ClassVar = ROUTED

    threshold_: float | None

    def __init__(
        self,
        estimator: Any,
        *,
        delta: float = 0.05,
        prefit: bool = False,
        minimize: str | None = None,
        subject_to: str = "demographic-parity",
        actions: int | Iterable[float] | None = None,
        positive: Any = None,
        threshold: float | None = None,
        limit_decisions: bool | None = None,
        confidence: float | None = None,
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
        self.positive = positive
        self.threshold = threshold
        self.limit_decisions = limit_decisions
        self.confidence = confidence
        self.sees_group = sees_group
        self.group_estimator = group_estimator
        self.cells = cells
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
        """Fit the models, and tune the forecasts to δ.

        Parameters
        ----------
        X : whatever the estimator takes
        y : array of labels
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
        models.check_classifier(self.estimator, "estimator")
        beside = {"sensitive_features": sensitive_features, "groups": groups, "strata": strata}
        rows.check_pairing(X, y=y, sample_weight=sample_weight, **beside)
        (X,) = indexable(X)
        labels = rows.read_outcomes(X, y)
        self.classes_ = rows.classes_in(labels)
        goal = self._goal()
        self._check_prefit_classes()
        options = {"sample_weight": sample_weight, "cells": self.cells, "fit_params": fit_params}
        self._fit(X, labels, goal, **beside, **options)
        return self

    def predict_proba(
        self,
        X: Any,
        *,
        sensitive_features: Any = None,
        strata: Any = None,
        random_state: Any = None,
    ) -> np.ndarray:
        """Each row's forecast of each class, drawn if the policy mixes two or more for the row.

        Parameters
        ----------
        X : whatever the estimator takes
        sensitive_features : optional
            Needed with `sees_group=True`, and otherwise ignored.
        strata : optional
            Needed if `fit` had them.
        random_state : int or RandomState, optional
            Seeds this call's draws, in place of the model's own.
        """
        answers = self._answers(X, sensitive_features, strata, "predict_proba", random_state)
        if answers.ndim > 1:
            return np.ascontiguousarray(answers.T)
        columns = [1 - answers, answers]
        return np.column_stack(columns if self.positive_ == self.classes_[1] else columns[::-1])

    def predict(
        self,
        X: Any,
        *,
        sensitive_features: Any = None,
        strata: Any = None,
        random_state: Any = None,
    ) -> np.ndarray:
        """The positive class if its forecast reaches the threshold; of several, the likeliest.

        Parameters
        ----------
        X : whatever the estimator takes
        sensitive_features, strata : optional
            The first is needed with `sees_group=True`, and the second if `fit` had them.
        random_state : int or RandomState, optional
            Seeds this call's draws, in place of the model's own.
        """
        answers = self._answers(X, sensitive_features, strata, "predict", random_state)
        if answers.ndim > 1:
            return self.classes_[answers.argmax(axis=0)]
        is_second = (answers >= self._tuning.goal.cut) == (self.positive_ == self.classes_[1])
        return self.classes_[is_second.astype(np.intp)]

    def mean_forecast(
        self, X: Any, *, sensitive_features: Any = None, strata: Any = None
    ) -> np.ndarray:
        """Each row's forecast averaged over the draw: with `actions=2`, its chance of a 1.

        It is of the positive class, or with more than two classes has a column for each.

        Parameters
        ----------
        X : whatever the estimator takes
        sensitive_features, strata : optional
            As for `predict`.
        """
        return self._answers(X, sensitive_features, strata, None).T

    def score(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        sensitive_features: Any = None,
        strata: Any = None,
    ) -> float:
        """The accuracy of `predict`.

        Parameters
        ----------
        X, y, sample_weight
            As in scikit-learn.
        sensitive_features, strata : optional
            As for `predict`.
        """
        rows.check_pairing(X, y=y, sample_weight=sample_weight)
        decisions = self.predict(X, sensitive_features=sensitive_features, strata=strata)
        return float(accuracy_score(y, decisions, sample_weight=sample_weight))

    def __setstate__(self, state: dict[str, Any]) -> None:
        old = None if "format" in state else migration.upgrade(state)
        super().__setstate__(state)
        if old is not None:
            self._tune_again(old)

    def _tune_again(self, old: migration.OldFit) -> None:
        # Options that were set after the fit had no effect, and have none now.
        asked = {name: getattr(self, name) for name in old.options}
        self.__dict__.update(old.options)
        cut = thresholds.declared_cut(self.estimator_, self.classes_, 1)
        truth = old.truth(self._with_cut(self._goal(), cut))
        self.__dict__.update(asked)
        delta, cells = self._delta(truth.goal), checked_cells(self.cells, truth)
        self._tune(old.scores, truth, delta, cells, None, np.random.default_rng(old.seed))

    def _goal(self) -> Goal:
        """Also settles the classes' order, in which the positive one of two comes second."""
        count, labels = len(self.classes_), self.classes_.tolist()
        if self.limit_decisions is not None:
            self._check_flags("limit_decisions")
        goal = Goal.of_classifier(
            self.minimize, self.subject_to, self.actions, count, self.limit_decisions
        )
        threshold = thresholds.checked_threshold(self.threshold, count)
        needed_for = None if threshold is None else option("threshold")
        needed_for = OPPORTUNITY if goal.subject_to == OPPORTUNITY else needed_for
        positive = thresholds.positive_among(self.classes_, self.positive, needed_for)
        if count > 2:
            self._labels, self.positive_, self.threshold_ = tuple(labels), None, None
            return replace(goal, positive=positive)
        self._labels, self.positive_ = (labels[1 - positive], labels[positive]), labels[positive]
        return goal

    def _with_threshold(self, goal: Goal, outcome: models.Candidates, X: Any) -> Goal:
        if goal.classes > 2:
            return goal
        positive = self.classes_.tolist().index(self.positive_)
        given = thresholds.checked_threshold(self.threshold, 2)
        return self._with_cut(
            goal, given or thresholds.own_cut(outcome, X, self.classes_, positive)
        )

    def _with_cut(self, goal: Goal, cut: float) -> Goal:
        self.threshold_ = round(cut, 15)
        # A threshold is on the estimator's own scale, so a correction must leave it where it is.
        return replace(goal, cut=cut, recalibrates=goal.recalibrates and self.threshold_ == 0.5)

    def _check_prefit_classes(self) -> None:
        labels = self.classes_.tolist()
        if self._is_prefit:
            known = models.classes_of(self.estimator, labels)
            if len(known) != len(labels) or any(label not in labels for label in known):
                raise InputError(
                    f"The estimator scores {len(known)} classes, known as {listing(known)}, but y "
                    f"has {listing(labels)}. Give y the labels that it was fitted on."
                )
