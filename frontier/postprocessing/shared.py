"""What the two estimators share: fitting, scoring new rows, the trade-off, and being stored."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, check_random_state, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, validate_data

from frontier.base.errors import InputError, checked_confidence, number_within, option, whole_number
from frontier.base.limits import MAX_LEVELS
from frontier.base.origin import origin_of, with_origin
from frontier.postprocessing import models, rows
from frontier.postprocessing.cells import checked_cells
from frontier.postprocessing.chances import Scores
from frontier.postprocessing.draws import Draws
from frontier.postprocessing.fitting import is_pairwise, splits_by_person
from frontier.postprocessing.folds import dealt, folds_of
from frontier.postprocessing.goal import Goal
from frontier.postprocessing.group_model import group_candidates
from frontier.postprocessing.ladder import check_prices
from frontier.postprocessing.result import Tradeoff
from frontier.postprocessing.truth import Truth
from frontier.postprocessing.tuning import Panel, Tuning
from frontier.tables.options import as_list

FORMAT = 2  # of a pickle
USUAL_LEVELS = 11
ROUTED = {"sensitive_features": True, "strata": True}


class BasePostProcessor(MetaEstimatorMixin, BaseEstimator):
    # These are requested from the start, so routing needs no set_fit_request.
    __metadata_request__fit: ClassVar = ROUTED | {"groups": True}
    __metadata_request__predict: ClassVar = ROUTED
    __metadata_request__score: ClassVar = ROUTED

    estimator: Any
    delta: float
    prefit: bool
    sees_group: bool
    group_estimator: Any
    confidence: float | None
    cv: Any
    n_jobs: int | None
    random_state: Any
    _labels: tuple[Any, ...] | None  # the classes, in the order of their numbers

    def tradeoff(
        self,
        X: Any = None,
        y: Any = None,
        *,
        sensitive_features: Any = None,
        strata: Any = None,
        sample_weight: Any = None,
        delta: float | Iterable[float] | None = None,
    ) -> Tradeoff:
        """The gaps and the loss at each δ. No model is refitted.

        Parameters
        ----------
        X, y, sensitive_features, strata, sample_weight : optional
            Held-out rows, to measure each level on as well.
        delta : float or list of float, optional
            By default this model's δ, and 11 levels from 0 to the gap with no limit. With a
            `confidence` they start from the least δ that the rows could show.

        Returns
        -------
        Tradeoff
        """
        check_is_fitted(self)
        tuning, goal, levels = self._tuning, self._tuning.goal, self._levels(delta)
        beside = {"sensitive_features": sensitive_features, "strata": strata}
        data, held_out = {"X": X, "y": y, **beside, "sample_weight": sample_weight}, None
        if any(value is not None for value in data.values()):
            held_out = tuning.curve(*self._held_out(**data), levels)
        result = Tradeoff(
            minimize=goal.minimize,
            subject_to=goal.subject_to,
            actions=None if goal.actions is None else tuple(goal.actions.tolist()),
            sees_group=not self._models.of_group,
            groups=self.groups_,
            chosen=self._delta(goal),
            delta=np.array(levels),
            fitted=tuning.fitted_curve(levels),
            held_out=held_out,
            task=goal.kind,
            strata=self.strata_,
            confidence=tuning.limits.confidence if tuning.limits else None,
        )
        options = self.get_params(deep=False) | {"levels": delta}
        origin = origin_of(f"{type(self).__name__}.tradeoff", options | data)
        origin["tables"] = [*self._tables, *origin["tables"]]
        return with_origin(result, origin)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_tuning")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.estimator, BaseEstimator):
            tags.input_tags = replace(get_tags(self.estimator).input_tags)
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (stored := state.pop("format", 1)) > FORMAT:
            raise InputError(
                f"This model was stored in format {stored}, and this release of frontier reads up "
                f"to format {FORMAT}. Upgrade frontier."
            )
        super().__setstate__(state)

    @property
    def _is_prefit(self) -> bool:
        return self.prefit or isinstance(self.estimator, FrozenEstimator)

    def _outcomes(self, y: np.ndarray) -> np.ndarray:
        """Each row's class as a number, or its target."""
        if self._labels is None:
            return rows.read_numbers(y, "y")
        return rows.outcomes_among(y, self._labels)

    def _with_threshold(self, goal: Goal, outcome: models.Candidates, X: Any) -> Goal:
        return goal

    def _fit(
        self,
        X: Any,
        y: np.ndarray,
        goal: Goal,
        *,
        sensitive_features: Any,
        sample_weight: Any,
        groups: Any,
        strata: Any,
        cells: int | None,
        fit_params: Mapping[str, Any],
    ) -> None:
        delta, confidence = self._delta(goal), checked_confidence(self.confidence)
        self._check_flags("prefit", "sees_group")
        self._remember_columns(X)
        self._groups, group = rows.KnownGroups.read(X, sensitive_features)
        self._strata, stratum = rows.KnownStrata.read(X, strata)
        self.groups_, self.strata_ = self._groups.labels, self._strata.labels
        weights = rows.read_weights(X, sample_weight)
        truth = self._truth(goal, group, y, weights, stratum, rows.read_people(X, groups))
        if goal.classes and len(np.unique(truth.outcome[truth.weights > 0])) < 2:
            raise InputError("Only 1 class has any weight in sample_weight, and two must.")
        fewest = rows.FEWEST * (1 if confidence is None else 2)
        self._check_sizes(truth.take(np.flatnonzero(truth.weights)), fewest)
        if (cells := checked_cells(cells, truth)) is None:
            check_prices(truth)

        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        folds = folds_of(self.cv, X, y, groups, truth, rng)
        fit = models.CrossFitting(X, folds, weights, is_pairwise(self.estimator), self.n_jobs)
        if groups is not None and not self._is_prefit and splits_by_person(self.estimator):
            fit_params = {**fit_params, "groups": truth.person}
        outcome, of_group = self._outcome_candidates(fit, y, truth, fit_params), None
        if not self.sees_group:
            of_group = group_candidates(
                self.group_estimator,
                self.estimator,
                self.groups_,
                group,
                fit,
                is_prefit=self._is_prefit,
            )
        self.estimator_ = outcome.whole.estimator
        self.group_estimator_ = None if of_group is None else of_group.whole.estimator
        self._models, scores, tested = models.chosen(
            outcome, of_group, folds, truth, is_strict=confidence is not None
        )
        counted = np.flatnonzero(truth.weights[tested])
        scores, truth = scores.take(counted), truth.take(tested[counted])
        truth = replace(truth, goal=self._with_threshold(goal, outcome, X))
        if len(counted) != len(y):  # the splitter may have tested too few rows
            self._check_sizes(truth, fewest, notifies=False)

        data = {"X": X, "y": y, "sensitive_features": sensitive_features, "strata": strata}
        tables = origin_of("fit", data | {"sample_weight": weights})["tables"]
        self._tables = [table | {"name": f"{table['name']} at fit"} for table in tables]
        self._tune(scores, truth, delta, cells, confidence, rng)

    def _tune(
        self,
        scores: Scores,
        truth: Truth,
        delta: float,
        cells: int | None,
        confidence: float | None,
        rng: np.random.Generator,
    ) -> None:
        self._draws = Draws.suited_to(scores.table(), rng, self.random_state is not None)
        is_test = None if confidence is None else dealt(truth, 2, rng) == 1
        for half in () if is_test is None else (is_test, ~is_test):
            self._check_sizes(truth.take(np.flatnonzero(half)), 2, notifies=False)
        self._tuning = Tuning.fit(
            scores,
            truth,
            delta,
            sees_group=not self._models.of_group,
            cells=cells,
            confidence=confidence,
            is_test=is_test,
        )

    def _outcome_candidates(
        self, fit: models.CrossFitting, y: np.ndarray, truth: Truth, params: Mapping[str, Any]
    ) -> models.Candidates:
        if not self._is_prefit:
            return fit(self.estimator, y, self._labels, params, is_compared=bool(truth.goal.parts))
        if params:
            raise InputError(f"A prefit estimator is not fitted, so it takes no {min(params)}=.")
        outcome = models.prefitted(self.estimator, fit.X, self._labels)
        models.warn_if_seen(outcome.own, truth)
        return outcome

    def _truth(
        self,
        goal: Goal,
        group: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray | None,
        stratum: np.ndarray,
        person: np.ndarray,
    ) -> Truth:
        weights = np.ones(len(y)) if weights is None else weights
        return Truth(goal, len(self.groups_), group, self._outcomes(y), weights, stratum, person)

    def _held_out(
        self, X: Any, y: Any, sensitive_features: Any, strata: Any, sample_weight: Any
    ) -> tuple[Panel, Truth]:
        if X is None:
            raise InputError("Held-out rows need X, y and sensitive_features. Give all three.")
        rows.check_pairing(X, y=y, sensitive_features=sensitive_features, weights=sample_weight)
        (panel, stratum), (X,) = self._panel(X, sensitive_features, strata), indexable(X)
        truth = self._truth(
            self._tuning.goal,
            self._groups.of(X, sensitive_features),
            rows.read_outcomes(X, y),
            rows.read_weights(X, sample_weight),
            stratum,
            np.arange(len(stratum)),
        )
        truth = truth.take(counted := np.flatnonzero(truth.weights))
        self._check_sizes(truth, 1)
        return [(share, scores.take(counted)) for share, scores in panel], truth

    def _levels(self, asked: float | Iterable[float] | None) -> list[float]:
        goal = self._tuning.goal
        if asked is not None:
            levels = [number_within(level, "delta", 0, goal.widest) for level in as_list(asked)]
            whole_number(len(levels), "The number of levels", 1, MAX_LEVELS)
            return levels
        least, most = self._tuning.span()
        scale = 10.0 ** max(4, 2 - np.floor(np.log10(most or 1)))
        even = np.ceil(np.linspace(least, most, USUAL_LEVELS) * scale) / scale
        return sorted({self._delta(goal), *even.clip(0, goal.widest).tolist()})

    def _answers(
        self, X: Any, sensitive_features: Any, strata: Any, method: str | None, seed: Any = None
    ) -> np.ndarray:
        """Each row's answer, along the last axis: drawn for a `method`, or else on average."""
        panel, stratum = self._panel(X, sensitive_features, strata)
        goal = self._tuning.goal
        uniforms = None if method is None else self._draws(panel[0][1].table(), method, seed)
        answers = np.zeros((goal.classes, len(stratum)) if goal.classes > 2 else len(stratum))
        for at, tickets in self._tuning.tickets(panel, stratum, self._delta(goal)):
            answers[..., at] = (
                tickets.expected(tickets.answers)
                if uniforms is None
                else tickets.drawn(uniforms[at])
            )
        return answers

    def _panel(self, X: Any, sensitive_features: Any, strata: Any) -> tuple[Panel, np.ndarray]:
        check_is_fitted(self)
        (X,), seen = indexable(X), None
        self._check_columns(X)
        if not self._models.of_group:
            rows.check_pairing(X, sensitive_features=sensitive_features, strata=strata)
            seen = np.eye(len(self.groups_))[self._groups.of(X, sensitive_features)]
        return self._models.panel(X, seen), self._strata.of(X, strata)

    def _remember_columns(self, X: Any) -> None:
        """A list's items need not be rows of one length, so only the estimator can judge them."""
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        if not isinstance(X, list | tuple) or _is_table(X):
            validate_data(self, X, skip_check_array=True)

    def _check_columns(self, X: Any) -> None:
        if not hasattr(self, "n_features_in_") or not hasattr(X, "shape"):
            return
        if len(X.shape) == 1:
            raise InputError("X has one axis. Reshape your data: one row is X[[i]] or X.iloc[[i]].")
        try:
            validate_data(self, X, reset=False, skip_check_array=True)
        except ValueError as error:
            raise InputError(f"The columns of X differ from those at fit. {error}") from error

    def _check_sizes(self, truth: Truth, fewest: int, *, notifies: bool = True) -> None:
        rows.check_sizes(truth, self._groups, self._strata, self._labels or (), fewest, notifies)

    def _check_flags(self, *names: str) -> None:
        for name in names:
            if not isinstance(value := getattr(self, name), bool | np.bool_):
                raise InputError(f"{option(name)} must be True or False, not {value!r}.")

    def _delta(self, goal: Goal) -> float:
        return number_within(self.delta, "delta", 0, goal.widest)


def _is_table(X: list | tuple) -> bool:
    are_rows = all(isinstance(row, list | tuple | np.ndarray) for row in X)
    return are_rows and len(set(map(len, X))) == 1
