"""Features that say too much: they give another column away, or they name people."""

import re
from itertools import pairwise

import numpy as np

from frontier.tables.features import FEW_VALUES, Feature
from frontier.tables.numbers import holds_text

CERTAIN = 0.98  # the mean over the classes of the share that a feature gets right
NO_COINCIDENCE = 50  # records
NEARLY_ALL = 0.9

_MOST_ROWS = 20_000  # that are looked at
_MOST_CLASSES = 200
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^\W\d]{2,}")


def gives_away(feature: Feature, other: np.ndarray, records: np.ndarray | None = None) -> bool:
    """Whether the feature alone tells `other`: by its labels, by a threshold, or by being missing.

    `other` has a number for each row: an outcome, or a group's code. NaN is unknown. `records` is
    how many records each row stands for.
    """
    rows = np.arange(len(other))
    if len(rows) > _MOST_ROWS:  # at random, since a stride could meet a period of the table
        rows = np.random.default_rng(0).choice(len(other), _MOST_ROWS, replace=False)
    rows = rows[~np.isnan(other[rows])]
    mass = np.ones(len(rows)) if records is None else records[rows].astype(float)
    rows, mass = rows[mass > 0], mass[mass > 0]
    known, classes = np.unique(other[rows], return_inverse=True)
    if len(known) > (_MOST_CLASSES if other.dtype.kind in "iu" else 2):  # a quantity
        known, classes = np.unique(other[rows] > other[rows].mean(), return_inverse=True)
    if len(known) < 2 or mass.sum() < NO_COINCIDENCE:
        return False
    codes, numbers = feature.column.codes[rows], feature.numbers_of_values()
    is_missing = np.isnan(numbers)
    if feature.kind == "labels":
        is_missing &= ~holds_text(feature.column.values, numbers)
    partitions = [codes, is_missing[codes]]
    if np.isfinite(numbers).any():
        partitions.append(_sides(numbers[codes], classes, mass))
    return any(_predicts(parts, classes, mass) for parts in partitions)


def _sides(numbers: np.ndarray, classes: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Each row's side of the thresholds that best part the classes, or -1 if it has no number."""
    filled = np.flatnonzero(~np.isnan(numbers))
    by_size = filled[np.argsort(numbers[filled], kind="stable")]
    numbers_up, classes_up, mass_up = numbers[by_size], classes[by_size], mass[by_size]
    present, sizes = np.unique(classes_up), np.bincount(classes, mass)
    medians = [np.median(numbers_up[classes_up == one]) for one in present]
    ranked, cuts = present[np.argsort(medians)], []
    is_last = np.r_[numbers_up[1:] > numbers_up[:-1], True]
    for low, high in pairwise(ranked):
        lead = mass_up * ((classes_up == low) / sizes[low] - (classes_up == high) / sizes[high])
        cuts.append(numbers_up[is_last][np.cumsum(lead)[is_last].argmax()])
    return np.where(np.isnan(numbers), -1, np.searchsorted(np.sort(cuts), numbers))


def _predicts(parts: np.ndarray, classes: np.ndarray, mass: np.ndarray) -> bool:
    """Whether each part's commonest class is nearly always right. A lone record shows nothing."""
    sizes = np.bincount(classes, mass)
    _, parts = np.unique(parts, return_inverse=True)
    cells, cell_of_row = np.unique(parts * len(sizes) + classes, return_inverse=True)
    part, kind, inside = cells // len(sizes), cells % len(sizes), np.bincount(cell_of_row, mass)
    is_right = (inside > np.bincount(part, inside)[part] / 2) & (inside > 1)
    recalls = np.bincount(kind, inside * is_right, len(sizes)) / sizes
    is_judged = sizes >= 5
    errors = sizes.sum() - inside[is_right].sum()
    # A rare class is easily told by never guessing it, so the errors are set against the rare ones.
    is_close = errors <= max(5 * (1 - CERTAIN) * (sizes.sum() - sizes.max()), 1)
    return bool(is_judged.sum() > 1 and recalls[is_judged].mean() >= CERTAIN and is_close)


def is_identifier(feature: Feature, records: np.ndarray) -> bool:
    """Whether it is text or whole numbers, and nearly every record has a value of its own.

    E-mail addresses name people however few they are, and however often each recurs.
    """
    column = feature.column
    some = column.values[:_MOST_CLASSES].tolist()
    if 2 * sum(bool(_ADDRESS.fullmatch(str(x).strip())) for x in some) > len(some):
        return True
    if len(column.values) <= FEW_VALUES or feature.kind == "times":
        return False
    numbers = feature.numbers_of_values()
    if feature.kind == "numbers" and (numbers % 1 > 0).any():
        return False
    sizes = np.bincount(column.codes, records)
    sizes = np.sort(sizes[sizes > 0])[:-1]  # but for the commonest, which may stand for "none"
    if len(sizes) < max(FEW_VALUES, NEARLY_ALL * sizes.sum()):
        return False
    # A reader of a large file may give one value several codes.
    distinct = len(set(column.values.tolist()))
    return distinct >= NEARLY_ALL * sizes.sum() and sizes.sum() >= 0.2 * records.sum()


def is_serial(feature: Feature) -> bool:
    """Whether whole numbers look issued and not measured: in a run, or long and of one length."""
    numbers = np.unique(feature.numbers_of_values())
    numbers = numbers[~np.isnan(numbers)]
    low, high = numbers[0], numbers[-1]
    is_code = low >= 1e6 and len(str(int(low))) == len(str(int(high)))
    return bool(is_code or high - low < 2 * len(numbers))
