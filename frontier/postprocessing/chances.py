"""From the models' scores to chances that can be priced.

Prices are right only if the chances are, so small logistic regressions correct the scores where
those are clearly off. They are fitted on the same scores as the prices.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from frontier.postprocessing.truth import Truth

SUREST = 1e-6  # a chance is kept this far from 0 and 1 before its logarithm is taken


@dataclass(frozen=True, eq=False)
class Scores:
    outcome: np.ndarray  # (rows,): the model's
    group: np.ndarray  # (rows, groups): the group model's, or 0 and 1 if the group is seen

    def table(self) -> np.ndarray:
        return np.column_stack([self.outcome, self.group])


@dataclass(frozen=True, eq=False)
class Chances:
    outcome: np.ndarray  # (rows,): f = P(Y = 1 | x)
    group: np.ndarray  # (rows, groups): π_s = P(S = s | x)
    rates: np.ndarray  # P(Y = 1 | x, S = s); it broadcasts to (rows, groups)

    def joint(self, parts: np.ndarray) -> np.ndarray:
        """P(S = s, Y in the part | x), as (rows, parts, groups)."""
        without, with_outcome = parts.T[:, :, None]
        return self.group[:, None] * (without + (with_outcome - without) * self.rates[:, None])


@dataclass(frozen=True, eq=False)
class Calibrator:
    """Each regression is None where it is not needed."""

    of_group: LogisticRegression | None
    of_outcome: LogisticRegression | None
    of_rates: LogisticRegression | None

    @classmethod
    def fit(cls, scores: Scores, truth: Truth, *, sees_group: bool) -> "Calibrator":
        of_group = of_rates = None
        if not sees_group:
            of_group = _if_better(_group_terms(scores), truth.group, scores.group)
        terms = _outcome_terms(scores.outcome, cls(of_group, None, None)(scores).group)
        own = np.column_stack([1 - scores.outcome, scores.outcome])
        if not sees_group and not truth.goal.parts.all():
            members = np.eye(truth.groups)[truth.group]
            of_rates = _regression(np.hstack([terms, members]), truth.outcome)
        return cls(of_group, _if_better(terms, truth.outcome, own), of_rates)

    def __call__(self, scores: Scores) -> Chances:
        outcome, group = scores.outcome, scores.group
        if self.of_group is not None:
            group = self.of_group.predict_proba(_group_terms(scores))
        terms = _outcome_terms(outcome, group)
        if self.of_outcome is not None:
            outcome = self.of_outcome.predict_proba(terms)[:, 1]
        if self.of_rates is None:
            return Chances(outcome, group, outcome[:, None])
        common, by_group = np.split(self.of_rates.coef_[0], [terms.shape[1]])
        log_odds = (terms @ common + self.of_rates.intercept_)[:, None] + by_group
        return Chances(outcome, group, expit(log_odds))


def _regression(terms: np.ndarray, labels: np.ndarray) -> LogisticRegression:
    return LogisticRegression(max_iter=1000).fit(terms, labels)


def _if_better(terms: np.ndarray, labels: np.ndarray, own: np.ndarray) -> LogisticRegression | None:
    """A regression, if by Akaike's criterion it beats the model's own chances."""
    regression = _regression(terms, labels)
    gain = _likelihood(regression.predict_proba(terms), labels) - _likelihood(own, labels)
    return regression if gain > (terms.shape[1] + 1) * (own.shape[1] - 1) else None


def _likelihood(chances: np.ndarray, labels: np.ndarray) -> float:
    return float(np.log(chances[np.arange(len(labels)), labels].clip(SUREST)).sum())


def _log_odds(chances: np.ndarray) -> np.ndarray:
    return logit(chances.clip(SUREST, 1 - SUREST))


def _group_terms(scores: Scores) -> np.ndarray:
    return np.hstack([scores.table(), _log_odds(scores.table())])


def _outcome_terms(outcome: np.ndarray, group: np.ndarray) -> np.ndarray:
    log_odds = _log_odds(outcome)
    return np.column_stack([outcome, log_odds, group, group * log_odds[:, None]])
