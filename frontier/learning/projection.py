"""The learner's direction λ = v − Π(v), where Π projects the mean payoff v onto the target."""

import numpy as np

from frontier.base.compiled import kernel
from frontier.learning.arrays import (
    BALL,
    BAND,
    BY_KNOWN_SHARES,
    CLOCK,
    CONDITION,
    COUNTS,
    CRITERION,
    EVERYONE,
    FADED,
    KNOWN_SCALE,
    LEVELS,
    MEASURE,
    OUTWARD_THRESHOLDS,
    PRICES,
    RUN_END,
    SEGMENT_START,
    SEGMENTS,
    SIZES,
    SUMS,
    THRESHOLDS,
    WEIGHT,
    signed,
)


@kernel
def per_person(book: np.ndarray, layout: np.ndarray, j: int) -> float:
    """What turns coordinate j's sum into its mean. It is 0 if there is nobody to take one over."""
    condition = layout[CONDITION, j]
    count, scale = book[COUNTS, condition], 1.0
    if layout[SIZES, BY_KNOWN_SHARES]:
        count, scale = max(book[COUNTS, EVERYONE], 1.0), book[KNOWN_SCALE, condition]
    return scale / count if count > FADED * book[CLOCK, WEIGHT] else 0.0


@kernel
def set_prices(book: np.ndarray, layout: np.ndarray, is_outward: bool) -> bool:
    """Fill PRICES, and say whether λ ≠ 0. Outward prices are those of the target of level 0."""
    is_outside, guesses = False, OUTWARD_THRESHOLDS if is_outward else THRESHOLDS
    for segment in range(signed(layout[SIZES, SEGMENTS])):
        start = signed(layout[SEGMENT_START, segment])
        stop = signed(layout[SEGMENT_START, segment + 1])
        level = 0.0 if is_outward else book[LEVELS, layout[CRITERION, segment]]
        if layout[MEASURE, segment] == BALL:
            threshold = _beyond_ball(book, layout, start, stop, level, book[guesses, segment])
            book[guesses, segment] = threshold
            is_outside |= threshold > 0.0
        elif layout[MEASURE, segment] == BAND:
            is_outside |= _beyond_band(book, layout, start, stop, level)
        else:
            is_outside |= _beyond_floor(book, layout, start, stop, level)
    return is_outside


@kernel
def _beyond_ball(
    book: np.ndarray, layout: np.ndarray, start: int, stop: int, level: float, threshold: float
) -> float:
    """For Σ|v| ≤ level, Π shrinks each coordinate by the θ ≥ 0 at which Σ(|v| − θ)₊ = level.

    That sum is convex and piecewise linear in θ, so Newton's method ends exactly, from any guess.
    """
    previous = -1
    for _ in range(stop - start + 3):
        total, count, first = 0.0, 0, start
        while first < stop:
            end, factor = signed(layout[RUN_END, first]), per_person(book, layout, first)
            scale = factor * book[COUNTS, EVERYONE]
            for j in range(np.uint64(first), np.uint64(end)):
                v = book[SUMS, j] * factor
                total += abs(v) if abs(v) > threshold else 0.0
                count += abs(v) > threshold
                v = v if v < threshold else threshold
                book[PRICES, j] = (v if v > -threshold else -threshold) * scale
            first = end
        better = max(total - level, 0.0) / max(count, 1)
        if count == previous or (count == 0 and previous > 0) or better == threshold:
            break
        threshold, previous = better, count
    return threshold


@kernel
def _beyond_floor(
    book: np.ndarray, layout: np.ndarray, start: int, stop: int, level: float
) -> bool:
    """For min v ≥ −level, Π raises each coordinate that is too low."""
    below, first = 0, start
    while first < stop:
        end, factor = signed(layout[RUN_END, first]), per_person(book, layout, first)
        scale = factor * book[COUNTS, EVERYONE]
        for j in range(np.uint64(first), np.uint64(end)):
            shortfall = min(book[SUMS, j] * factor + level, 0.0)
            below += shortfall < 0.0
            book[PRICES, j] = shortfall * scale
        first = end
    return below > 0


@kernel
def _beyond_band(book: np.ndarray, layout: np.ndarray, start: int, stop: int, level: float) -> bool:
    """For max v − min v ≤ level, Π clips to [f, f + level], moving as much up as down.

    From a floor f, the mean of the coordinates below it, and of those above the band less the
    level, is Newton's step. The ends of a bracket replace a step that would leave it.
    """
    low, high = 1e300, -1e300
    for j in range(start, stop):
        factor = per_person(book, layout, j)
        if factor > 0.0:
            low, high = min(low, book[SUMS, j] * factor), max(high, book[SUMS, j] * factor)
    high -= level
    is_outside, floor = high > low, (low + high) / 2
    for _ in range(100 if is_outside and stop - start > 2 else 0):
        total, count = 0.0, 0
        for j in range(start, stop):
            factor = per_person(book, layout, j)
            v = book[SUMS, j] * factor
            if factor > 0.0 and (v < floor or v - level > floor):
                total, count = total + (v if v < floor else v - level), count + 1
        step = total / count if count else floor
        if step == floor:
            break
        low, high = (floor, high) if step > floor else (low, floor)
        floor = step if low < step < high else (low + high) / 2
    for j in range(start, stop):
        factor = per_person(book, layout, j) if is_outside else 0.0
        over = book[SUMS, j] * factor - floor
        beyond = min(over, 0.0) + max(over - level, 0.0)
        book[PRICES, j] = beyond * (factor * book[COUNTS, EVERYONE])
    return is_outside


@kernel
def violation(book: np.ndarray, layout: np.ndarray, sums: int, criterion: int) -> float:
    """At this row of sums: the least level at which their mean is in the criterion's target."""
    worst = 0.0
    for segment in range(signed(layout[SIZES, SEGMENTS])):
        if layout[CRITERION, segment] != criterion:
            continue
        measure, size, low, high = layout[MEASURE, segment], 0.0, 1e300, -1e300
        first = signed(layout[SEGMENT_START, segment])
        while first < layout[SEGMENT_START, segment + 1]:
            end, factor = signed(layout[RUN_END, first]), per_person(book, layout, first)
            if measure == BALL:  # a loop of its own, since a least or a greatest stays scalar
                for j in range(np.uint64(first), np.uint64(end)):
                    size += abs(book[sums, j]) * factor
            elif factor > 0.0:
                for j in range(first, end):
                    low, high = min(low, book[sums, j] * factor), max(high, book[sums, j] * factor)
            first = end
        worst = max(worst, size if measure == BALL else high - low if measure == BAND else -low)
    return worst
