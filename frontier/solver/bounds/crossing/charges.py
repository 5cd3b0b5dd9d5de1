"""What a policy over the moves costs in a case, and what mixing such policies proves."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from frontier.solver.bounds.crossing.cases import Case, Order, Problem

GRAIN = 4096  # scores and leans are whole numbers of this many to the unit
LARGEST_SCORE = 1e9
MARGIN = 1e-8  # added to each cost and gap, so that the checker's rounding cannot exceed ours


@dataclass(frozen=True, eq=False)
class Rule:
    """A policy in a few numbers: `chances` turns its scores into a law for each context."""

    first: int  # the cell's column of its first move
    scores: np.ndarray  # (moves, groups), in grains
    leans: np.ndarray  # (moves,), in grains; see `own_charges`
    plays: np.ndarray  # (columns, groups): the chance of each move for a member of each group

    @classmethod
    def near(cls, problem: Problem, first: int, scores: np.ndarray, leans: np.ndarray) -> "Rule":
        scores = np.clip(scores - scores[0], -LARGEST_SCORE, LARGEST_SCORE)
        scores = np.rint(scores * GRAIN).astype(np.int64)
        plays = np.zeros((len(problem.ranks), problem.groups))
        plays[first : first + len(scores)] = chances(scores / GRAIN @ problem.ratios) @ problem.laws
        return cls(first, scores, np.rint(leans * GRAIN).astype(np.int64), plays)


def chances(scores: np.ndarray) -> np.ndarray:
    """p = 1/(score + ν), with the ν that makes each column of (moves, contexts) a law.

    Newton's method on 1/Σp = 1, which is concave in ν, rises to the root from below.
    """
    shifted = scores - scores.min(axis=0) + 1
    while True:
        p = 1 / shifted
        total = p.sum(axis=0)
        if total.max() < 1 + 1e-12:
            return p / total
        shifted += total * (total - 1) / np.einsum("jx,jx->x", p, p)


class Roles(NamedTuple):
    """For each move and group, as (columns, groups)."""

    is_above: np.ndarray  # for a placed move or an innermost one: unless the move is its own
    may_own: np.ndarray
    below: np.ndarray  # the share of the case's orders in which the group is below the move
    owning: np.ndarray  # and in which the move is its own


def roles(problem: Problem, order: Order) -> Roles:
    return _roles(order, problem.unused)


@lru_cache(maxsize=2048)
def _roles(order: Order, unused: int) -> Roles:
    groups = sum(map(len, order))
    ranks = np.arange(unused, groups - unused)[:, None]
    places = np.argsort(order.low + order.placed + order.high)
    first_high = groups - len(order.high)
    lowest = np.where(places < len(order.low), 0, np.minimum(places, first_high))
    highest = np.where(places < first_high, np.maximum(places, len(order.low) - 1), groups - 1)
    may_own, span = (lowest <= ranks) & (ranks <= highest), highest - lowest + 1
    is_above = (lowest > ranks) | (may_own & (places >= first_high))
    return Roles(is_above, may_own, np.clip((ranks - lowest) / span, 0, 1), may_own / span)


def own_charges(crossings: np.ndarray, leans: np.ndarray, rho: float) -> np.ndarray:
    """An affine bound on min(ρ, c, 1 − c): ρ mixed with c if the lean is negative, else 1 − c."""
    return rho + np.abs(leans) * (np.where(leans < 0, crossings, 1 - crossings) - rho)


def at_vertices(problem: Problem, case: Case, rules: list[Rule]) -> tuple[np.ndarray, np.ndarray]:
    """The parity gaps and the costs, each as (rules, vertices)."""
    plays = np.array([rule.plays for rule in rules])
    leans = np.zeros(plays.shape[:2])
    for row, rule in zip(leans, rules, strict=True):
        row[rule.first : rule.first + len(rule.leans)] = rule.leans / GRAIN
    is_above, may_own, *_ = roles(problem, case.order)
    crossings = case.cell[:, :, None]
    charges = np.where(is_above, 1 - crossings, crossings)
    own = own_charges(crossings, leans[:, None, :, None], problem.rho)
    exposed = plays[:, None] * problem.weights  # (rules, 1, columns, groups)
    if problem.is_worst:
        is_known = may_own.sum(axis=1, keepdims=True) == 1
        charges = np.where(may_own, np.where(is_known, own, np.maximum(own, charges)), charges)
        costs = (exposed * charges).sum(axis=2).max(axis=2)
    else:
        changes = np.where(may_own, exposed * (own - charges), -np.inf).max(axis=3)
        costs = (exposed * charges).sum(axis=(2, 3)) + changes.sum(axis=2)
    return np.ptp(case.cell @ plays, axis=2) + MARGIN, costs + MARGIN


def proved(
    problem: Problem, case: Case, rules: list[Rule], levels: np.ndarray
) -> tuple[np.ndarray, list[Rule]]:
    """The case's bound at each level, and the rules that it takes.

    The Player mixes two rules, or one and the constant forecast, in shares that follow the
    crossings. The worst that can then happen is at a pair of vertices, one for each of the two.
    """
    if not rules:
        return np.full(len(levels), problem.constant_cost), []
    gaps, costs = at_vertices(problem, case, rules)
    gaps = np.vstack([gaps, np.zeros(len(case.cell))])
    costs = np.vstack([costs, np.full(len(case.cell), problem.constant_cost)])
    one, other = _pairs(len(gaps))
    gap, cost = gaps[one, :, None], costs[one, :, None]
    other_gap, other_cost = gaps[other, None, :], costs[other, None, :]
    fair_gap = np.minimum(gap, other_gap).reshape(len(one), -1, 1)
    span = np.abs(gap - other_gap).reshape(fair_gap.shape)
    fair_cost = np.where(gap <= other_gap, cost, other_cost).reshape(fair_gap.shape)
    saving = fair_cost - np.minimum(cost, other_cost).reshape(fair_gap.shape)
    mixed = fair_cost - saving * np.minimum((levels - fair_gap) / np.maximum(span, 1e-100), 1)
    bounds = np.where(fair_gap.max(axis=1) <= levels, mixed.max(axis=1), np.inf)
    best = bounds.argmin(axis=0)
    needed = {*one[best].tolist(), *other[best].tolist()}
    return bounds.min(axis=0), [rule for index, rule in enumerate(rules) if index in needed]


@lru_cache
def _pairs(count: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(count, 1)
