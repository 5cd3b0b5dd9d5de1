"""From the models' scores to chances that can be priced.

Prices are right only if the chances are, so small regressions correct the scores where those are
clearly off. They are fitted on the same scores as the prices.
"""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit, softmax
from sklearn.linear_model import LogisticRegression

from frontier.postprocessing.goal import Goal, repeats
from frontier.postprocessing.truth import Truth

SUREST = 1e-6  # a chance is kept this far from 0 and 1 before its logarithm is taken
ROWS_PER_GROUP = 25_000  # more tell a regression this small nothing
CLEAR_GAIN = 7.0  # in log-likelihood; two idle parameters gain this once in a thousand fits


@dataclass(frozen=True, eq=False)
class Scores:
    outcome: np.ndarray  # (rows, classes), or (rows, 1) for a regression: from the model tuned on
    group: np.ndarray  # (rows, groups): the group model's, or 0 and 1 if the group is seen
    own: np.ndarray  # like `outcome`, for the model that was fitted on all rows

    def take(self, rows: Any) -> "Scores":
        return Scores(self.outcome[rows], self.group[rows], self.own[rows])

    def table(self) -> np.ndarray:
        return np.hstack([self.outcome, self.group])


@dataclass(frozen=True, eq=False)
class Chances:
    """Rows lie along the last axis. Of two classes, a score is the positive one's alone."""

    own: np.ndarray  # the estimator's score
    target: np.ndarray  # f, the score that the answer should stay near
    group: np.ndarray  # (groups, rows): P(S = s | x)
    joint: np.ndarray  # (parts × groups, rows): P(S = s, Y in the part | x)

    def take(self, rows: Any) -> "Chances":
        return Chances(*(_columns(getattr(self, field.name), rows) for field in fields(self)))

    def __len__(self) -> int:
        return self.group.shape[1]


@dataclass(frozen=True, eq=False)
class Regression:
    slopes: np.ndarray  # (terms, labels)
    intercepts: np.ndarray

    @classmethod
    def fit(cls, terms: np.ndarray, labels: Any, weights: np.ndarray, count: int) -> "Regression":
        slopes, intercepts = np.zeros((terms.shape[1], count)), np.full(count, -np.inf)
        intercepts[seen := np.unique(labels)] = 0
        if len(seen) > 1:
            model = LogisticRegression(max_iter=1000).fit(terms, labels, weights)
            fitted = seen[-len(model.coef_) :]
            slopes[:, fitted], intercepts[fitted] = model.coef_.T, model.intercept_
        return cls(slopes, intercepts)

    def __call__(self, terms: np.ndarray) -> np.ndarray:
        return softmax(terms @ self.slopes + self.intercepts, axis=1)


@dataclass(frozen=True, eq=False)
class Tempering:
    """Makes scores less sure, or more, and changes no decision: the anchor stays where it is."""

    anchor: np.ndarray
    doubt: float
    power: float

    @classmethod
    def if_better(cls, own: np.ndarray, truth: Truth) -> "Tempering | None":
        goal = truth.goal
        anchor = np.full(goal.classes, 1 / goal.classes)
        anchor = np.array([1 - goal.cut, goal.cut]) if goal.classes == 2 else anchor

        def loss(logs: np.ndarray) -> float:
            return -_likelihood(cls(anchor, *np.exp(logs))(own), truth.outcome, truth.weights)

        found = minimize(
            lambda logs: loss(logs) / truth.weights.sum(),
            np.log([0.02, 1]),
            method="L-BFGS-B",
            bounds=np.log([[SUREST, 0.9], [0.05, 20]]),
            options={"ftol": 1e-6},
        )
        gain = -loss(found.x) - _likelihood(own, truth.outcome, truth.weights)
        return cls(anchor, *np.exp(found.x)) if gain > CLEAR_GAIN else None

    def __call__(self, chances: np.ndarray) -> np.ndarray:
        ratios = (1 - self.doubt) * chances / self.anchor + self.doubt
        masses = self.anchor * ratios**self.power
        return masses / (masses @ np.ones(len(self.anchor)))[:, None]


@dataclass(frozen=True, eq=False)
class Calibrator:
    """Each correction is None where it is not needed."""

    goal: Goal
    centre: float = 0.0  # of a regression's scores
    spread: float = 1.0
    of_group: Regression | None = None
    of_outcome: Regression | None = None
    of_rates: Regression | None = None  # P(Y | x, S), where the group is unseen
    tempering: Tempering | None = None

    @classmethod
    def fit(cls, scores: Scores, truth: Truth, *, sees_group: bool) -> "Calibrator":
        scores, truth = _thinned(scores, truth)
        goal, weights, self = truth.goal, truth.weights, cls(truth.goal)
        if not goal.classes:
            centre = np.average(scores.outcome[:, 0], weights=weights)
            spread = np.average((scores.outcome[:, 0] - centre) ** 2, weights=weights) ** 0.5
            self = cls(goal, centre, spread or 1.0)
        if not sees_group:
            of_group = _if_better(self._group_terms(scores), truth.group, weights, scores.group)
            self = replace(self, of_group=of_group)
        if not goal.classes:
            return self
        terms = _outcome_terms(scores.outcome, self._group(scores))
        if goal.recalibrates or (goal.parts and sees_group):
            of_outcome = _if_better(terms, truth.outcome, weights, scores.outcome)
            self = replace(self, of_outcome=of_outcome)
        if goal.parts and not sees_group:
            terms = np.hstack([terms, np.eye(truth.groups)[truth.group]])
            of_rates = Regression.fit(terms, truth.outcome, weights, goal.classes)
            self = replace(self, of_rates=of_rates)
        if not goal.recalibrates:
            self = replace(self, tempering=Tempering.if_better(scores.outcome, truth))
        return self

    def __call__(self, scores: Scores) -> Chances:
        goal, group = self.goal, self._group(scores)
        outcome = target = scores.outcome
        if self.of_outcome is not None:
            outcome = self.of_outcome(_outcome_terms(scores.outcome, group))
        if goal.recalibrates:
            target = outcome
        elif self.tempering is not None:
            target = self.tempering(target)
        joint = by_group = np.ascontiguousarray(group.T)
        if goal.parts:
            rates = outcome.T[:, None] if self.of_rates is None else self._rates(scores, group)
            joint = (rates[list(goal.parts)] * by_group).reshape(-1, len(group))
        return Chances(_by_row(scores.own), _by_row(target), by_group, joint)

    def _rates(self, scores: Scores, group: np.ndarray) -> np.ndarray:
        """P(Y = y | x, S = s), as (classes, groups, rows)."""
        assert self.of_rates is not None
        common, by_group = np.split(self.of_rates.slopes, [-group.shape[1]])
        logits = _outcome_terms(scores.outcome, group) @ common + self.of_rates.intercepts
        return softmax(logits.T[:, None] + by_group.T[..., None], axis=0)

    def _group(self, scores: Scores) -> np.ndarray:
        return scores.group if self.of_group is None else self.of_group(self._group_terms(scores))

    def _group_terms(self, scores: Scores) -> np.ndarray:
        if self.goal.classes:
            chances = np.hstack([scores.outcome[:, 1:], scores.group])
            return np.hstack([chances, _log_odds(chances)])
        standard = (scores.outcome - self.centre) / self.spread
        return np.hstack([standard, np.tanh(standard), scores.group, _log_odds(scores.group)])


def _columns(table: np.ndarray, rows: Any) -> np.ndarray:
    """Unlike indexing, `take` leaves the rows of data along the contiguous axis."""
    return table[..., rows] if isinstance(rows, slice) else table.take(rows, axis=-1)


def _by_row(scores: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(scores.T if scores.shape[1] > 2 else scores[:, -1])


def _thinned(scores: Scores, truth: Truth) -> tuple[Scores, Truth]:
    """Some rows of each large group."""
    weights = truth.weights / truth.weights.mean() * repeats(truth.weights)
    sizes = np.bincount(truth.group)[truth.group]
    shares = np.minimum(ROWS_PER_GROUP / sizes, 1)
    kept = np.flatnonzero(np.random.default_rng(0).random(len(shares)) < shares)
    weights = weights / shares * shares.mean()
    return scores.take(kept), replace(truth, weights=weights).take(kept)


def _if_better(
    terms: np.ndarray, labels: np.ndarray, weights: np.ndarray, own: np.ndarray
) -> Regression | None:
    """A regression, if by Akaike's criterion it beats the model's own chances."""
    regression = Regression.fit(terms, labels, weights, own.shape[1])
    gain = _likelihood(regression(terms), labels, weights) - _likelihood(own, labels, weights)
    return regression if gain > (terms.shape[1] + 1) * (own.shape[1] - 1) else None


def _likelihood(chances: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ np.log(chances[np.arange(len(labels)), labels].clip(SUREST)))


def _log_odds(chances: np.ndarray) -> np.ndarray:
    return logit(chances.clip(SUREST, 1 - SUREST))


def _outcome_terms(outcome: np.ndarray, group: np.ndarray) -> np.ndarray:
    if outcome.shape[1] > 2:
        return np.hstack([outcome, np.log(outcome.clip(SUREST)), group])
    log_odds = _log_odds(outcome[:, 1:])
    return np.hstack([outcome[:, 1:], log_odds, group, group * log_odds])
