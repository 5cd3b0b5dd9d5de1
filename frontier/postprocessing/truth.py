"""Rows whose group and outcome are known, and what answers score on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from frontier.postprocessing.goal import DISTRIBUTIONS, Goal
from frontier.postprocessing.lottery import Tickets
from frontier.postprocessing.result import Measured

LEAST_CHANCE = np.finfo(float).eps  # in a log loss, as in scikit-learn's


class Means(NamedTuple):
    """Means that should be close along the last axis, which is the groups'."""

    values: np.ndarray
    variances: np.ndarray
    sizes: np.ndarray  # in independent people of equal weight

    @property
    def gap(self) -> float:
        return float(np.ptp(self.values, axis=-1).max())

    @property
    def error(self) -> float:
        return float(np.sqrt(np.sort(self.variances)[..., -2:].sum(axis=-1).max()))


@dataclass(frozen=True, eq=False)
class Truth:
    goal: Goal
    groups: int
    group: np.ndarray
    outcome: np.ndarray  # a class's number, or a regression's target
    weights: np.ndarray
    stratum: np.ndarray
    person: np.ndarray  # the rows of one person are not independent

    def take(self, rows: np.ndarray) -> "Truth":
        columns = ("group", "outcome", "weights", "stratum", "person")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @property
    def shape(self) -> tuple[int, int]:
        """Of the means that the constraint compares: (parts, groups)."""
        return len(self.goal.parts or [None]), self.groups

    @cached_property
    def slot(self) -> np.ndarray:
        """The mean that each row counts towards. One past the last stands for none."""
        if (parts := self.goal.parts) is None:
            return self.group
        part = np.full(self.goal.classes, len(parts))
        part[list(parts)] = np.arange(len(parts))
        return np.minimum(part[self.outcome] * self.groups + self.group, len(parts) * self.groups)

    def totals(self, values: np.ndarray | None = None) -> np.ndarray:
        """The sum over the rows behind each mean, or their number."""
        count = self.shape[0] * self.groups
        return np.bincount(self.slot, values, count + 1)[:count].reshape(self.shape)

    @cached_property
    def masses(self) -> np.ndarray:
        return self.totals(self.weights)

    @cached_property
    def squared_weights(self) -> np.ndarray:
        """For a variance. It is safe even if all the rows of one person agree."""
        return self.weights * np.bincount(self.person, self.weights)[self.person]

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.masses**2 / self.totals(self.squared_weights)

    def forecasts(self, tickets: Tickets) -> Means:
        if self.goal.subject_to == DISTRIBUTIONS:
            return self._distributions(tickets)
        answers = tickets.answers[self.goal.compared] if self.goal.classes > 2 else tickets.answers
        return self._means(tickets.expected(answers))

    def decisions(self, tickets: Tickets) -> Means:
        if self.goal.classes > 2:
            is_chosen = tickets.answers.argmax(axis=0) == self.goal.compared[:, None]
            return self._means(tickets.expected(is_chosen))
        return self._means(tickets.expected(tickets.answers >= self.goal.cut))

    def limited(self, tickets: Tickets) -> Iterator[Means]:
        """All that δ is a limit on."""
        yield self.forecasts(tickets)
        if self.goal.limits_decisions:
            yield self.decisions(tickets)

    def _means(self, features: np.ndarray) -> Means:
        means, squares = [], []
        for feature in np.atleast_2d(features):
            means.append(self.totals(self.weights * feature) / self.masses)
            deviations = feature - np.append(means[-1], 0)[self.slot]
            squares.append(self.totals(self.squared_weights * deviations**2))
        return self._with_variances(np.array(means), np.array(squares))

    def _distributions(self, tickets: Tickets) -> Means:
        """The share of each group at or below every answer."""
        values, rank = np.unique(tickets.answers, return_inverse=True)
        place, count = rank * self.groups + self.group[tickets.row], len(values) * self.groups
        shares, squares = (
            np.bincount(place, weights[tickets.row] * tickets.chances, count)
            .reshape(-1, 1, self.groups)
            .cumsum(axis=0)
            for weights in (self.weights / self.masses[0, self.group], self.squared_weights)
        )
        squares = (1 - 2 * shares) * squares + shares**2 * squares[-1]
        return self._with_variances(shares, squares.clip(0))

    def _with_variances(self, means: np.ndarray, squares: np.ndarray) -> Means:
        unbiased = self.sizes / np.maximum(self.sizes - 1, 0.5)
        return Means(means, squares / self.masses**2 * unbiased, self.sizes)


def measured(strata: Sequence[tuple[Truth, Tickets]]) -> Measured:
    """The criteria, in expectation over the draws. A gap is the widest in any stratum."""
    goal, total = strata[0][0].goal, sum(truth.weights.sum() for truth, _ in strata)
    forecasts = [truth.forecasts(tickets) for truth, tickets in strata]
    loss, log_loss = (np.sum([_losses(*one) for one in strata], axis=0) / total).tolist()
    decisions = (truth.decisions(tickets).gap for truth, tickets in strata)
    return Measured(
        gap=max(means.gap for means in forecasts),
        gap_error=max(means.error for means in forecasts),
        loss=loss,
        calibration=_calibration(strata),
        decision_gap=max(decisions) if goal.classes else None,
        log_loss=log_loss if goal.classes and goal.actions is None else None,
    )


def _losses(truth: Truth, tickets: Tickets) -> np.ndarray:
    """The weighted sums of the squared error and of the log loss."""
    outcome, answers = truth.outcome[tickets.row], tickets.answers
    if truth.goal.classes > 2:
        right = answers[outcome, np.arange(len(outcome))]
        squares = ((answers**2).sum(axis=0) + 1) / 2 - right  # halved, as it is for two classes
    else:
        right, squares = np.where(outcome, answers, 1 - answers), (answers - outcome) ** 2
    masses = truth.weights[tickets.row] * tickets.chances
    return np.array([masses @ squares, -masses @ np.log(right.clip(LEAST_CHANCE))])


def _calibration(strata: Sequence[tuple[Truth, Tickets]]) -> float | None:
    goal, groups = strata[0][0].goal, strata[0][0].groups
    if goal.actions is None or goal.classes != 2:
        return None
    residuals, masses = np.zeros(len(goal.actions) * groups), np.zeros(groups)
    for truth, tickets in strata:
        row, answers = tickets.row, tickets.answers
        place = np.searchsorted(goal.actions, answers) * groups + truth.group[row]
        parts = truth.weights[row] * tickets.chances * (answers - truth.outcome[row])
        residuals += np.bincount(place, parts, len(residuals))
        masses += np.bincount(truth.group, truth.weights, groups)
    return float(np.abs(residuals.reshape(-1, groups) / masses).sum())
