"""Each row's chances of being in each group, learned from the rows before it."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.tables.features import Feature

FIRST_FIT = 32  # rows
GROWTH = 1.5  # it fits again when the rows have grown by this factor,
LONGEST_BLOCK = 100_000  # or by this many
REMEMBERED = 20_000  # the latest rows, on which it fits
SHORTEST_MEMORY = 2_000  # rows; however short the half-life, it fits no more often and on no fewer
FARTHEST = 5.0  # standard deviations


@dataclass(frozen=True)
class Features:
    """A cell counts as a category and, if it is a number or a time, as that too."""

    numbers: np.ndarray  # (rows, features); NaN where the cell is none
    categories: np.ndarray  # (rows, features)

    @classmethod
    def of(
        cls, suggestions: np.ndarray, columns: list[Feature], keep_case: bool, notices: list[str]
    ) -> "Features":
        """The model's own forecast is always among them."""
        numbers = [suggestions, *(column.numbers() for column in columns)]
        categories = [np.unique(values, return_inverse=True)[1] for values in numbers]
        for column, values, codes in zip(columns, numbers[1:], categories[1:], strict=True):
            if (is_text := np.isnan(values)).any():
                codes[is_text] = -1 - column.take(is_text).labels(keep_case, notices).codes
        return cls(np.column_stack(numbers), np.column_stack(categories))


def learned_chances(
    features: Features, families: np.ndarray, groups: int, half_life: float | None
) -> Iterator[np.ndarray]:
    """The chances in consecutive blocks of rows. `families[f, row]` is the row's group in family f.

    Each block's come from logistic regressions on earlier rows. The first block's are 0. With
    a half-life it fits about once in each, on the last three.
    """
    rows, start = families.shape[1], FIRST_FIT
    longest, remembered = LONGEST_BLOCK, REMEMBERED
    if half_life is not None:
        longest = min(longest, max(int(half_life), SHORTEST_MEMORY))
        remembered = min(remembered, max(int(3 * half_life), SHORTEST_MEMORY))
    yield np.zeros((min(start, rows), groups))
    while start < rows:
        stop = min(int(start * GROWTH), start + longest, rows)
        past = slice(max(start - remembered, 0), start)
        before, now = _designs(features, past, slice(start, stop))
        chances = np.zeros((stop - start, groups))
        for family in families:
            seen = np.unique(family[past])
            chances[:, seen] = _regressed(before, family[past], now) if len(seen) > 1 else 1.0
        yield chances
        start = stop


def _designs(features: Features, past: slice, block: slice) -> list[Any]:
    """The design matrices of both, with categories and scales from the past alone."""
    from scipy import sparse
    from sklearn.preprocessing import OneHotEncoder

    encoder = OneHotEncoder(
        min_frequency=20, max_categories=50, handle_unknown="infrequent_if_exist"
    ).set_output(transform="default")  # the caller may have asked for data frames everywhere
    encoder.fit(features.categories[past])
    known = np.ma.masked_invalid(features.numbers[past])
    mean, spread = known.mean(axis=0).filled(np.nan), known.std(axis=0).filled(0.0)
    spread[spread < 1e-12 * np.abs(mean)] = 0.0  # a constant, but for rounding

    def design(rows: slice) -> Any:
        scores = (features.numbers[rows] - mean) / np.where(spread > 0, spread, np.inf)
        scores = np.nan_to_num(scores).clip(-FARTHEST, FARTHEST)
        return sparse.hstack([encoder.transform(features.categories[rows]), scores], format="csr")

    return [design(past), design(block)]


def _regressed(before: Any, labels: np.ndarray, now: Any) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings():
        # A rough fit, or one with many groups for its rows, costs accuracy and never parity.
        warnings.filterwarnings("ignore", module="sklearn")
        return LogisticRegression(C=0.3, tol=1e-3).fit(before, labels).predict_proba(now)
