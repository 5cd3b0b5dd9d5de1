"""Checks on the arrays and labels that make a distribution."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import Label, as_printed, label_text, listing, plain_label
from frontier.base.limits import MAX_CELLS, MAX_CONTEXTS, MAX_GROUPS

MAX_COUNT = 2**53  # beyond it a float no longer holds every whole number


def coarsening_advice() -> str:
    return (
        f"Learn a few contexts from all the features with {option('learn_contexts', 20)}, use "
        f"fewer features, or cut numeric ones with {option('bins')}."
    )


def check_size(contexts: int, groups: int) -> None:
    if groups > MAX_GROUPS:
        raise InputError(
            f"There are {groups:,} groups, and the limit is {MAX_GROUPS}. Merge some, or check "
            "that the array has a row for each context and a column for each group."
        )
    check_cells(contexts, groups)


def check_cells(contexts: int, groups: int) -> None:
    if contexts > MAX_CONTEXTS:
        raise InputError(
            f"There are {contexts:,} contexts, and the limit is {MAX_CONTEXTS:,}. "
            + coarsening_advice()
        )
    if contexts * groups > MAX_CELLS:
        raise InputError(
            f"{contexts:,} contexts × {groups} groups is past the limit of {MAX_CELLS:,} cells. "
            + coarsening_advice()
        )


def too_many_groups(names: Sequence[str], count: str) -> InputError:
    return InputError(
        f"The group column {listing(names)} gives {count} groups, and the limit is {MAX_GROUPS}. "
        "Is it an ID or a measurement? Name a column with a few labels, such as sex, cut it by "
        f"name with {option('bins')}, or keep some groups with {option('only_group')}."
    )


def real_array(values: Any, what: str) -> np.ndarray:
    """`values` as an array of real numbers, not copied if it is one already."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "OU":
            if (np.strings.find(array.astype(str), "_") >= 0).any():  # Python reads 1_0 as 10
                raise ValueError("an entry holds '_'")
            array = array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be numbers, in rows of equal length: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be real numbers, not {array.dtype}.")
    return array


def check_non_negative(array: np.ndarray, what: str) -> None:
    bad = ~(np.isfinite(array) & (array >= 0))
    if bad.any():
        where = np.argwhere(bad)[0].tolist()
        raise InputError(
            f"{what} must be finite and not negative, but entry {where} is {array[tuple(where)]}."
        )


def mass_table(
    values: Any, what: str, check: Callable[[int, int], None] = check_size
) -> np.ndarray:
    """A fresh (contexts, groups) array of non-negative floats, not all zero."""
    array = real_array(values, what)
    if array.ndim != 2 or not array.size:
        raise InputError(
            f"{what} must have a row for each context and a column for each group, "
            f"not the shape {array.shape}."
        )
    check(*array.shape)
    table = np.array(array, dtype=float, order="C")
    check_non_negative(table, what)
    if not table.any():
        raise InputError(f"{what} are all zero. At least one must be positive.")
    return table


def scaled(masses: np.ndarray) -> np.ndarray:
    """Scaling by a power of two loses nothing, and keeps the sum from overflowing."""
    return np.ldexp(masses, -np.frexp(masses.max())[1])


def snapped(values: np.ndarray) -> np.ndarray:
    """Move onto [0, 1] the values that only a rounding error, even a float32's, puts outside."""
    nearest = np.clip(values, 0, 1)
    return np.where(np.abs(values - nearest) <= 1e-6, nearest, values)


def bin_edges(values: Any) -> tuple[float, ...]:
    edges = real_array(values, "Bin edges").astype(float)
    if edges.ndim != 1 or np.isnan(edges).any() or (edges[1:] <= edges[:-1]).any():
        raise InputError("Bin edges must be one list of strictly increasing numbers.")
    return tuple(map(_edge, edges[np.isfinite(edges)].tolist()))


def _edge(edge: float) -> float:
    """Bins are closed on the right, so this holds a float32 both as it is and as it prints."""
    return edge if edge == float(f"{edge:.12g}") else max(edge, as_printed(edge))


def count_table(values: Any, check: Callable[[int, int], None] = check_size) -> np.ndarray:
    table = mass_table(values, "Counts", check)
    if (fractional := table[table % 1 != 0]).size:
        raise InputError(
            f"Counts must be whole numbers, not {fractional[0]}. For masses, use from_joint."
        )
    if table.max() > MAX_COUNT or table.sum() > MAX_COUNT:
        raise InputError(f"Counts sum to more than {MAX_COUNT:,}. For masses, use from_joint.")
    return table.astype(np.int64)


def probabilities(values: Any, what: str) -> np.ndarray:
    """A vector that sums to 1, up to the rounding of typed numbers, rescaled to do so exactly."""
    vector = real_array(values, what)
    if vector.ndim != 1:
        raise InputError(f"{what} must be one list of numbers, not of the shape {vector.shape}.")
    check_non_negative(vector, what)
    total = vector.sum(dtype=float)
    if abs(total - 1) > 1e-5:
        raise InputError(f"{what} must sum to 1, not {total:.8g}. Divide by the sum.")
    return vector / total


def rate_table(values: Any, masses: np.ndarray) -> np.ndarray:
    """A fresh array of outcome rates in [0, 1]. A cell with no mass may have NaN, read as 0."""
    array = real_array(values, "Outcome rates")
    if array.shape != masses.shape:
        raise InputError(
            f"Outcome rates must have the masses' shape {masses.shape}, not {array.shape}."
        )
    rates = snapped(np.array(array, dtype=float, order="C"))
    rates[np.isnan(rates) & (masses == 0)] = 0.0
    bad = ~((rates >= 0) & (rates <= 1))
    if bad.any():
        where = np.argwhere(bad)[0].tolist()
        raise InputError(
            f"Outcome rates must lie in [0, 1], but entry {where} is {rates[tuple(where)]}."
        )
    return rates


def distinct_labels(labels: Iterable[Any] | None, size: int, what: str) -> Sequence[Label]:
    """`size` plain labels. By default they are 0, 1, 2, …, as a range that costs nothing."""
    if labels is None or (isinstance(labels, range) and labels == range(size)):
        return range(size)
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"{what} must be a list of labels, not {labels!r}.")
    plain = tuple(map(plain_label, labels))
    if len(plain) != size:
        raise InputError(f"There are {size:,} {what}, but {len(plain):,} labels for them.")
    check_distinct(plain, what)
    return plain


def check_distinct(labels: Sequence[Label], what: str) -> None:
    if len(set(labels)) < len(labels):
        repeated = label_text(Counter(labels).most_common(1)[0][0])
        raise InputError(f"The labels of {what} must differ, but {repeated!r} is repeated.")


def check_groups_have_mass(masses: np.ndarray, groups: Sequence[Label]) -> None:
    empty = [groups[s] for s in np.flatnonzero(~masses.any(axis=0)).tolist()]
    if empty:
        raise InputError(
            f"Group {listing(empty)} has no mass, so it has no law over contexts. Leave it out."
        )
