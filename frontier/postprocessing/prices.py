"""The prices at which the least loss meets a gap δ.

Each limited feature ψ of the answer has a mean μ_j for each part and group j. Let φ_j be a row's
chance of counting towards that mean, over the mean's share of the rows. The prices λ maximise

    E softmin_a [loss(a) + Σ λ_j·φ_j·ψ(a)] − (δ/2)·‖λ‖₁,   with Σ λ = 0 over each set of groups,

which is concave, with gradient μ. Since φ is an estimate, each damped Newton step takes μ from the
true groups, and only the curvature from φ.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from frontier.postprocessing.chances import Chances
from frontier.postprocessing.rules import Constant, Priced, Rule, batches
from frontier.postprocessing.tasks import Task
from frontier.postprocessing.truth import Truth

MOST_TRIALS = 150  # for one level; rows that tie can take many
PATIENCE = 15  # steps that come no closer, and in which the true groups do not follow φ
CURVATURE_ROWS = (6_000, 40_000)  # the more prices, the fewer
UNDECIDED = 1e-4  # a cell whose chance is nearer than this to 0 or 1 adds no curvature
LEAST_DAMPING, FIRST_DAMPING = 1e-7, 1e-2
STIFFNESS = 1e4  # of the penalty that keeps the sum of a set's prices at 0


class Trial(NamedTuple):
    """A rule, and what it does on the rows. Means are laid out as (features × parts, groups)."""

    rule: Rule
    prices: np.ndarray
    loss: float  # expected from the scores, up to a constant
    cost: float  # the mean of the softmin
    means: np.ndarray  # in the true groups
    estimates: np.ndarray  # by φ

    @property
    def gap(self) -> float:
        return float(np.ptp(self.means, axis=1).max())

    @property
    def centred(self) -> np.ndarray:
        return self.means - (self.means.min(axis=1) + self.means.max(axis=1))[:, None] / 2

    def miss(self, delta: float) -> float:
        """How far the gaps are over δ, or those with a price under it."""
        total = np.abs(self.prices).sum()
        slack = delta - 2 * (self.prices * self.centred).sum() / total if total else 0.0
        return max(self.gap - delta, float(slack))


class Market:
    """Rows whose truth is known, on which prices are tried."""

    def __init__(self, task: Task, chances: Chances, truth: Truth) -> None:
        first, self._weights = _distinct(chances, truth)
        chances = chances.take(first)
        self._task, self._chances, self._slot = task, chances, truth.slot[first]
        self._shares = truth.masses.ravel() / truth.weights.sum()
        self._shape = (task.features * truth.shape[0], truth.groups)
        self.constant, self.skill = self._constant()
        # A feature's natural size: only a regression's mean is not a share.
        self.reach = 1.0 if truth.goal.widest == 1 else self.skill**0.5
        self._heat, self._damping = task.heat * self.skill, FIRST_DAMPING
        loads = (chances.joint / self._shares[:, None]) ** 2
        self._metric = np.tile(1 + loads @ self._weights, task.features) * self.reach**2
        self._metric /= self.skill
        self._sample, self._sample_weights = self._sampled(loads.sum(axis=0))
        self.free = self.trial(np.zeros(self._shape))

    def trial(self, prices: np.ndarray) -> Trial:
        task, count = self._task, len(self._shares)
        rule = Priced(task, prices.reshape(-1, count) / self._shares, self._heat)
        loss = cost = 0.0
        moving, cells = np.zeros((task.moving, 2 * count)), np.zeros((1, 2 * count))
        for rows in batches(len(self._weights), task.width):
            chances, weights = self._chances.take(rows), self._weights[rows]
            lottery, losses, costs = rule.played(chances)
            is_member = np.arange(count)[:, None] == self._slot[rows]
            counted = (np.vstack([is_member, chances.joint]) * weights).T
            loss += np.einsum("cr,cr->r", lottery.chances, losses) @ weights
            cost += costs @ weights
            cells = cells + lottery.chances @ counted
            if task.moving:
                moving += (task.moved(lottery.answers) * lottery.chances).sum(axis=1) @ counted
        both = np.vstack([moving, task.steps @ cells]) / np.tile(self._shares, 2)
        means, estimates = (half.reshape(self._shape) for half in np.hsplit(both, 2))
        return Trial(rule, prices, loss, cost, means, estimates)

    def search(self, start: Trial, delta: float, tolerance: float) -> list[Trial]:
        """Every trial, from the start on. The last is the one that came closest."""
        trials, at, best, idle = [start], start, start, 0
        self._damping = min(self._damping, FIRST_DAMPING)
        curvature = None
        while best.miss(delta) > tolerance and len(trials) < MOST_TRIALS and idle < PATIENCE:
            if curvature is None:
                curvature = self._curvature(at.rule)
            trials.append(new := self.trial(self._step(at, curvature, delta)))
            # The dual's gain, with φ's means moved by a constant to the true groups'.
            move = new.prices - at.prices
            fee = delta / 2 * (np.abs(new.prices).sum() - np.abs(at.prices).sum())
            gain = new.cost - at.cost + (move * (at.centred - at.estimates)).sum() - fee
            hope = (move * at.centred).sum() - fee - move.ravel() @ curvature @ move.ravel() / 2
            is_closer = new.miss(delta) < best.miss(delta)
            best = new if is_closer else best
            if gain < 0.05 * hope and not is_closer:
                self._damping = max(8 * self._damping, 1e-4)
                continue
            # Where the true groups respond more than φ says, full steps would swing for ever.
            has_swung = (move * new.centred).sum() - fee < -0.5 * ((move * at.centred).sum() - fee)
            factor = 4 if has_swung else 0.25 if gain > 0.6 * hope else 1
            self._damping = max(factor * self._damping, 1e-3 if has_swung else LEAST_DAMPING)
            surprise = np.abs(new.means - new.estimates - at.means + at.estimates).max()
            at, curvature, idle = new, None, 0 if is_closer else idle + (surprise > tolerance)
        return [*(trial for trial in trials if trial is not best), best]

    def _step(self, at: Trial, curvature: np.ndarray, delta: float) -> np.ndarray:
        """The prices that minimise ½·λᵀHλ − bᵀλ + (δ/2)·‖λ‖₁.

        With H = LLᵀ, the dual seeks the shortest x for which |b − Lx| ≤ δ/2, and Lawson and
        Hanson's reduction makes that a non-negative least-squares problem.
        """
        groups = self._shape[1]
        damped = curvature + np.diag(self._damping * self._metric + 1e-9 * curvature.diagonal())
        b = at.centred.ravel() + damped @ at.prices.ravel()
        stiffness = STIFFNESS * damped.diagonal().reshape(self._shape).mean(axis=1)
        damped += np.kron(np.diag(stiffness), np.ones((groups, groups)))
        factor = np.linalg.cholesky(damped).T * self.skill**0.5
        needs = np.r_[b, -b] - delta / 2
        system = np.vstack([np.hstack([factor, -factor]), needs]) / self.reach
        found = nnls(system, np.r_[np.zeros(len(b)), 1], maxiter=100 * len(b))[0] / self.reach
        up, down = np.split(found * self.skill / (1 - needs @ found), 2)
        return (up - down).reshape(self._shape)

    def _curvature(self, rule: Rule) -> np.ndarray:
        """−∂μ/∂λ by φ: the features' slopes within cells, and their variance over cells."""
        task, size = self._task, len(self._metric)
        curvature = np.zeros((size, size))
        for rows in batches(len(self._sample), max(task.width, size // 8)):
            chances = self._sample.take(rows)
            loads = chances.joint / self._shares[:, None] * np.sqrt(self._sample_weights[rows])
            lottery = rule(chances)
            for slopes in task.slopes(chances.target, lottery):
                factors = (slopes[:, None] * loads).reshape(-1, len(chances))
                curvature[: len(factors), : len(factors)] += factors @ factors.T
            row = np.flatnonzero(lottery.chances.max(axis=0) < 1 - UNDECIDED)
            odds = lottery.chances[:, row]
            cell, at = np.nonzero(odds > UNDECIDED)
            away = task.steps[:, cell] - (task.steps @ odds)[:, at]
            if task.moving:
                moved = task.moved(lottery.answers)[..., row]
                away = np.vstack([moved[:, cell, at] - (moved * odds).sum(axis=1)[:, at], away])
            scaled = loads[:, row[at]] * np.sqrt(odds[cell, at] / self._heat)
            factors = (away[:, None] * scaled).reshape(size, -1)
            curvature += factors @ factors.T
        return curvature

    def _sampled(self, loads: np.ndarray) -> tuple[Chances, np.ndarray]:
        """Rows that stand for all in the curvature. Those of a small group are the likeliest."""
        most = np.clip(4e8 / len(self._metric) ** 2, *CURVATURE_ROWS)
        if len(loads) <= most:
            return self._chances, self._weights
        needs = np.sqrt(loads) * self._weights
        shares = np.minimum(most * needs / needs.sum(), 1)
        kept = np.flatnonzero(np.random.default_rng(0).random(len(shares)) < shares)
        return self._chances.take(kept), self._weights[kept] / shares[kept]

    def _constant(self) -> tuple[Trial, float]:
        """The best constant answer, and the loss that the scores save over it."""
        task, target = self._task, self._chances.target
        mean = (target @ self._weights)[..., None]
        answers = task.answers(mean, np.zeros((task.moving, 1)))
        costs = task.losses(mean, answers)[:, 0]
        cell, loss, least = costs.argmin(), 0.0, 0.0
        for rows in batches(len(self._weights), task.width):
            f, weights = target[..., rows], self._weights[rows]
            loss += task.losses(f, answers)[cell] @ weights
            free = task.answers(f, np.zeros((task.moving, len(weights))))
            least += task.losses(f, free).min(axis=0) @ weights
        rule, zeros = Constant(answers, np.eye(len(costs))[:, [cell]]), np.zeros(self._shape)
        return Trial(rule, zeros, loss, loss, zeros, zeros), loss - least if loss > least else 1e-9


def _distinct(chances: Chances, truth: Truth) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of rows that are alike, and its share. Ties take many trials."""
    hashes = np.zeros(len(chances), np.uint64)
    for column in (truth.slot, *np.atleast_2d(chances.target), *chances.joint):
        hashes = pd.util.hash_array(hashes ^ pd.util.hash_array(column))
    kind = pd.factorize(hashes)[0]
    first = np.unique(kind, return_index=True)[1]
    return first, np.bincount(kind, truth.weights) / truth.weights.sum()
