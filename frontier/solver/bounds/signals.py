"""Nature's best against the responses that follow each context's groups, for any signal.

`laws` is w_s = Q^s(x), as (contexts, groups). F is the error of one forecast for all, G that of
each context's weighted median, and R the gap of those medians. docs/proofs.md has the proofs.
"""

from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from frontier.game.game import Game
from frontier.solver.bounds.patterns import balanced_count, balanced_signs, can_enumerate
from frontier.solver.deadline import Deadline

MOST_CELLS = 12
MOST_PRODUCTS = 12 * 10**8
RANGES = 2048  # the steps in which R is taken from δ to TV
TIE = 1e-9


class Corners(NamedTuple):
    """The groups' outcome rates in a context, whenever Nature gives every cell 0 or 1."""

    rates: np.ndarray  # (corners, groups)
    is_layered: bool  # each group's rate is a shared part, plus p times the rate of one cell


def larger_group_reach(laws: np.ndarray, signal: np.ndarray) -> float:
    """T: the most that Nature can make the error plus the gap of following the larger group."""
    lead, lighter = laws[:, 1] - laws[:, 0], np.minimum(laws[:, 0], laws[:, 1])
    reach = np.zeros((2, len(laws)))
    for first, second in signal.T:
        followed, apart = lead * np.where(lead > 0, second, first), lighter * (second - first)
        reach[0] += np.maximum(followed + apart, 0)
        reach[1] += np.maximum(followed - apart, 0)
    return float(np.maximum(*reach).sum())


def corners(game: Game) -> Corners | None:
    """None if they are too many."""
    signal, p = game.nature.signal, game.nature.awareness
    if game.distribution.overlaps:  # all that is then known of the groups' rates is their spread
        signal = np.column_stack([p * np.eye(game.groups), np.full(game.groups, 1 - p)])
    signal = signal[:, signal.any(axis=0)]
    if signal.shape[1] > MOST_CELLS:
        return None
    rates = np.array(list(product((0.0, 1.0), repeat=signal.shape[1]))) @ signal.T
    return Corners(rates, bool(np.count_nonzero(signal - signal.min(axis=0), axis=1).max() <= 1))


def _median_errors(laws: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Each context's part of G, as (contexts, corners)."""
    least = np.full((len(laws), len(rates)), np.inf)
    for median in rates.T:
        np.minimum(least, laws @ np.abs(rates.T - median), out=least)
    return least


def hedge_errors(laws: np.ndarray, corners: Corners, chances: np.ndarray) -> np.ndarray | None:
    """For each chance θ, the most that Nature can make (1 − θ)·F + θ·G."""
    groups, rates = laws.shape[1], corners.rates
    if not can_enumerate(laws, balanced_count(groups) * len(rates), len(chances)):
        return None
    followed, errors = _median_errors(laws, rates), np.zeros(len(chances))
    for signs in balanced_signs(groups):
        pooled = (laws * signs) @ rates.T
        mixed = [((1 - theta) * pooled + theta * followed).max(axis=1).sum() for theta in chances]
        errors = np.maximum(errors, mixed)
    return errors


def lean_median_reaches(
    laws: np.ndarray, corners: Corners, steps: int, slopes: np.ndarray, deadline: Deadline
) -> np.ndarray | None:
    """The most that Nature can make (1 − θ)·F + θ·G + β·R, as (chances θ, slopes β)."""
    groups, rates = laws.shape[1], corners.rates
    ends = np.stack([rates.min(axis=1), rates.max(axis=1)])
    medians = np.unique(ends)  # all that the median of a corner is taken to be
    per_median = len(rates) + groups * (groups - 1) * len(slopes)
    if balanced_count(groups) * (steps + 1) * len(laws) * len(medians) * per_median > MOST_PRODUCTS:
        return None
    may_be = np.ones((2, len(rates), len(laws)), dtype=bool)
    if corners.is_layered:  # a corner has two rates, and its median is that of the heavier side
        surplus = np.where(rates > ends.mean(axis=0)[:, None], 1.0, -1.0) @ laws.T
        may_be = np.stack([surplus <= TIE * laws.sum(axis=1), surplus >= -TIE * laws.sum(axis=1)])
    barred = [
        np.where((may_be & (ends == median)[..., None]).any(axis=0), 0.0, -np.inf)
        for median in medians
    ]
    members = [np.flatnonzero((ends == median).any(axis=0)) for median in medians]
    gaps = np.array([laws[:, s] - laws[:, t] for s, t in permutations(range(groups), 2)])
    followed, reaches = _median_errors(laws, rates).T, np.zeros((steps + 1, len(slopes)))
    # Reflecting the outcomes about ½ turns each pattern into its negative.
    for signs in (s for s in balanced_signs(groups) if s[np.flatnonzero(s)[0]] > 0):
        pooled = rates @ (laws * signs).T
        for step in range(steps + 1):
            if deadline.passed:
                return None
            mixed = pooled + step / steps * (followed - pooled)
            best = [
                (mixed[at] + bar[at]).max(axis=0) for at, bar in zip(members, barred, strict=True)
            ]
            for place, slope in enumerate(slopes):
                tilted = np.full(gaps.shape, -np.inf)
                for median, error in zip(medians, best, strict=True):
                    np.maximum(tilted, error + slope * median * gaps, out=tilted)
                reaches[step, place] = max(reaches[step, place], tilted.sum(axis=1).max())
    return reaches


def lean_median_error(reaches: np.ndarray, slopes: np.ndarray, delta: float, tv: float) -> float:
    """The worst, over R, of the best chance θ ≤ δ/R. The reaches are convex in θ."""
    tops = np.linspace(delta, tv, RANGES + 1)
    bottoms, allowed, chances = np.r_[0.0, tops[:-1]], delta / tops, np.linspace(0, 1, len(reaches))
    errors = np.full(len(tops), np.inf)
    for slope, reach in zip(slopes, reaches.T, strict=True):
        best = np.minimum(allowed, chances[reach.argmin()])
        errors = np.minimum(errors, np.interp(best, chances, reach) - slope * bottoms)
    return max(float(errors.max()), 0.0)
