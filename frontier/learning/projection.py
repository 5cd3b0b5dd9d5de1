"""The learner's direction λ = m̄ − Π(m̄), where Π is the Euclidean projection onto the target."""

import numpy as np

from frontier.base.compiled import kernel
from frontier.game.measures import L1, Range, Shortfall
from frontier.game.payoffs import Payoffs

_L1, _SHORTFALL, _RANGE = range(3)
_CODES = {L1: _L1, Shortfall: _SHORTFALL, Range: _RANGE}


def segments_of(payoffs: Payoffs) -> np.ndarray:
    """The target is a product of sets. Each gets a row: start, stop, measure and criterion."""
    rows = []
    for criterion, (measure, part) in enumerate(zip(payoffs.measures, payoffs.slices, strict=True)):
        length = (part.stop - part.start) // measure.parts
        for start in range(part.start, part.stop, length):
            rows.append((start, start + length, _CODES[type(measure)], criterion))
    return np.array(rows, dtype=np.int64)


@kernel
def subtract_projection(
    mean: np.ndarray, segments: np.ndarray, levels: np.ndarray, thresholds: np.ndarray
) -> bool:
    """Turn m̄ into m̄ − Π(m̄), in place, and say whether m̄ was outside the target.

    `thresholds` carries each segment's θ from one round to the next, as a first guess.
    """
    outside = False
    for row in range(len(segments)):
        piece, measure = mean[segments[row, 0] : segments[row, 1]], segments[row, 2]
        level = levels[segments[row, 3]]
        if measure == _L1:
            thresholds[row] = _beyond_ball(piece, level, thresholds[row])
            outside |= thresholds[row] > 0.0
        elif measure == _RANGE:
            outside |= _beyond_band(piece, level)
        else:
            for j in range(len(piece)):
                piece[j] = min(piece[j] + level, 0.0)
                outside |= piece[j] < 0.0
    return outside


@kernel
def violation(sums: np.ndarray, scale: np.ndarray, segments: np.ndarray, criterion: int) -> float:
    """A criterion's violation at sums × scale: the least level at which that is in the target."""
    worst = 0.0
    for row in range(len(segments)):
        if segments[row, 3] == criterion:
            start, stop, measure = segments[row, 0], segments[row, 1], segments[row, 2]
            size, low, high = 0.0, 1e300, -1e300
            for j in range(start, stop):
                v = sums[j] * scale[j]
                size, low, high = size + abs(v), min(low, v), max(high, v)
            worst = max(
                worst, size if measure == _L1 else high - low if measure == _RANGE else -low
            )
    return worst


@kernel
def _beyond_ball(v: np.ndarray, level: float, threshold: float) -> float:
    """For Σ|v| ≤ level, Π shrinks each coordinate by the θ ≥ 0 at which Σ(|v| − θ)₊ = level.

    That sum is convex and piecewise linear in θ, so Newton's method ends exactly, from any guess.
    """
    previous = -1.0
    for _ in range(len(v) + 2):
        total, count = 0.0, 0.0
        for j in range(len(v)):
            above = abs(v[j]) > threshold
            total += abs(v[j]) if above else 0.0
            count += 1.0 if above else 0.0
        if count == previous or (count == 0.0 and previous > 0.0):
            break
        threshold, previous = max(total - level, 0.0) / max(count, 1.0), count
    for j in range(len(v)):
        v[j] = min(max(v[j], -threshold), threshold)
    return threshold


@kernel
def _beyond_band(v: np.ndarray, level: float) -> bool:
    """For max v − min v ≤ level, Π clips to [f, f + level], moving as much up as down."""
    left, right = v[0], v[0]
    for j in range(len(v)):
        left, right = min(left, v[j]), max(right, v[j])
    right -= level
    outside = right > left
    floor = left
    if outside:
        # The imbalance rises with f and is linear between the kinks, which narrow the bracket.
        at_left, at_right = _imbalance(v, left, level), _imbalance(v, right, level)
        for j in range(2 * len(v)):
            kink = v[j // 2] - level * (j % 2)
            if left < kink < right:
                at_kink = _imbalance(v, kink, level)
                if at_kink < 0.0:
                    left, at_left = kink, at_kink
                else:
                    right, at_right = kink, at_kink
        floor = left - at_left * (right - left) / max(at_right - at_left, 1e-300)
    for j in range(len(v)):
        v[j] = (min(v[j] - floor, 0.0) + max(v[j] - floor - level, 0.0)) if outside else 0.0
    return outside


@kernel
def _imbalance(v: np.ndarray, floor: float, level: float) -> float:
    total = 0.0
    for j in range(len(v)):
        total += max(floor - v[j], 0.0) - max(v[j] - floor - level, 0.0)
    return total
