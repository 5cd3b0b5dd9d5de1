"""A model's column of scores, as the chances or the decisions that are measured."""

from typing import Any

import numpy as np

from frontier.base.errors import InputError, number_within, option
from frontier.tables.checks import snapped
from frontier.tables.columns import Column


def chances(scores: np.ndarray, column: Column) -> np.ndarray:
    """A rounding error outside [0, 1] is forgiven."""
    if scores.min() >= 0 and scores.max() <= 1:
        return scores
    scores = snapped(scores)
    for row in np.flatnonzero((scores < 0) | (scores > 1)):
        raise InputError(
            f"The forecast {scores[row]:.10g} ({column.unit} {column.lines[row]}) is outside "
            f"[0, 1]. Rescale the scores to chances, or give {option('threshold')}. For other "
            f"predictions, give {option('task', 'regression')} or {option('task', 'classes')}."
        )
    return scores


def checked_threshold(threshold: Any) -> float:
    if getattr(threshold, "shape", None) == ():  # an array or a tensor with no axis
        threshold = np.asarray(threshold).item()
    if isinstance(threshold, float) and np.isinf(threshold):
        raise InputError(
            "The threshold must be finite. roc_curve's first one is infinite, and accepts nobody."
        )
    number_within(threshold, "The threshold", -np.inf)
    return float(threshold)  # as it is held, and not as it prints


def decisions(scores: np.ndarray, precision: np.dtype, threshold: Any) -> np.ndarray:
    """1 where a score is at least the threshold, or is written as the threshold is.

    The float32 written 0.7 is a little less than 0.7, and the one written 0.3 a little more. So
    the values as they are held decide, except that two numbers which read alike are equal.
    """
    level = checked_threshold(threshold)
    _require_one_scale(level, scores.min(), scores.max())
    held = scores.astype(precision).astype(float)
    spellings = [level, _as_written(level, np.asarray(threshold).dtype)]
    return ((held >= level) | np.isin(scores, spellings)).astype(float)


def _require_one_scale(level: float, least: float, most: float) -> None:
    """Otherwise everyone would get one decision, which shows a gap of 0."""
    snapped_level, snapped_least, snapped_most = snapped(np.array([level, least, most]))
    is_for_scores = not 0 <= snapped_level <= 1 and snapped_least >= 0 and snapped_most <= 1
    is_for_chances = 0 < level < 1 <= least < most
    if is_for_scores or is_for_chances:
        hint = f" For {level:g}%, give {level / 100:g}." if 1 < level <= 100 else ""
        raise InputError(
            f"The threshold {level:g} is on another scale than the scores, which run from "
            f"{least:.4g} to {most:.4g}. Give {option('threshold')} on their scale.{hint}"
        )


def _as_written(level: float, dtype: np.dtype) -> float:
    """0.30000001192092896 is the float32 written 0.3, even after it has lost its type."""
    with np.errstate(over="ignore"):
        is_widened = float(np.float32(level)) == level != float(f"{level:.12g}")
    if dtype.kind == "f" and dtype.itemsize < 8:
        return float(str(dtype.type(level)))
    return float(str(np.float32(level))) if is_widened else level
