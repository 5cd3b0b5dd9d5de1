"""Cutting a numeric feature into bins.

Edges e₁ < … < e_m make m + 1 bins, closed on the right and unbounded at both ends, so that a
value never seen before still has a bin.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from frontier.base.errors import InputError, whole_number
from frontier.base.labels import Label, label_text
from frontier.base.limits import MAX_CONTEXTS
from frontier.tables.checks import bin_edges, check_size
from frontier.tables.cleaning import Labelled
from frontier.tables.columns import Column, name_key
from frontier.tables.times import as_times, time_text

Edges = tuple[float, ...]


def bin_label(edges: Edges, position: int, time_format: str | None = None) -> str:
    def text(edge: float) -> str:
        return time_text(edge, time_format) if time_format else label_text(edge)

    low = text(edges[position - 1]) if position else "-inf"
    return f"({low}, {text(edges[position])}]" if position < len(edges) else f"({low}, inf)"


def bin_labels(edges: Edges, time_format: str | None = None) -> tuple[str, ...]:
    return tuple(bin_label(edges, position, time_format) for position in range(len(edges) + 1))


def quantile_edges(values: np.ndarray, masses: np.ndarray, bins: int) -> Edges:
    """Edges at the quantiles of the values that are not NaN."""
    counted = (masses > 0) & ~np.isnan(values)
    distinct, codes = np.unique(values[counted], return_inverse=True)
    return tuple(distinct[mass_cuts(np.bincount(codes, masses[counted]), bins)].tolist())


def mass_cuts(masses: np.ndarray, bins: int) -> np.ndarray:
    """After which of these masses to cut, for at most `bins` parts of about equal mass."""
    if len(masses) <= bins:
        return np.arange(len(masses) - 1)
    cumulative = np.cumsum(masses)
    # The slack keeps a quantile that falls exactly on a value from moving with rounding.
    share = cumulative[-1] / bins * (1 - 1e-12)
    # A quantile at the largest value cuts just below it.
    cuts = np.unique(
        np.searchsorted(cumulative, share * np.arange(1, bins)).clip(max=len(masses) - 2)
    )
    is_heavy = masses >= share * (1 - 1e-9)
    return cuts if len(cuts) == bins - 1 or not is_heavy.any() else _around(is_heavy, masses, bins)


def _around(is_heavy: np.ndarray, masses: np.ndarray, bins: int) -> np.ndarray:
    """Each heavy value gets a bin, and the runs of light values between them share the rest."""
    starts = np.flatnonzero(np.r_[True, is_heavy[1:] | is_heavy[:-1]])
    ends = np.r_[starts[1:], len(masses)]
    light = np.where(is_heavy[starts], 0, np.add.reduceat(masses, starts))
    spare = bins - len(starts)
    if spare < 0:  # the lightest runs join the heavy value next to them
        joined = np.argsort(np.where(light > 0, light, np.inf), kind="stable")[:-spare]
        return np.delete(ends[:-1], joined.clip(max=len(ends) - 2)) - 1
    # Each spare bin goes to the run whose bins are then the heaviest, while it has values to part.
    run = np.repeat(np.arange(len(starts)), ends - starts - 1)
    bins_so_far = np.arange(len(run)) - np.searchsorted(run, run) + 1
    served = run[np.argsort(-light[run] / bins_so_far, kind="stable")[:spare]]
    extra = np.bincount(served, minlength=len(starts))
    within = (
        start + mass_cuts(masses[start:end], 1 + more)
        for start, end, more in zip(starts, ends, extra, strict=True)
    )
    return np.sort(np.concatenate([ends[:-1] - 1, *within]))


def checked_bins(bins: Any, what: str) -> int | Edges:
    """One number is a count of bins, and a list gives their edges: numbers, or dates."""
    is_list = isinstance(bins, list | tuple) or np.ndim(bins) > 0
    times = as_times(np.fromiter(bins, object)) if is_list and len(bins) else None
    if times and not times.is_ambiguous:
        bins = times.days
    return bin_edges(bins) if is_list else whole_number(bins, what, 1, MAX_CONTEXTS)


def into_bins(numbers: np.ndarray, edges: Edges, time_format: str | None = None) -> Labelled:
    """Each number's bin. NaN has the missing label."""
    labels: list[Label] = [*bin_labels(edges, time_format), None]
    positions = np.searchsorted(edges, numbers)
    positions[np.isnan(numbers)] = len(labels) - 1
    return Labelled(labels, positions).take()


def binned(
    numbers: np.ndarray, mass: np.ndarray, bins: int | Edges, time_format: str | None
) -> tuple[Labelled, Edges]:
    edges = quantile_edges(numbers, mass, bins) if isinstance(bins, int) else bins
    return into_bins(numbers, edges, time_format), edges


def named_bins(bins: Any, column: Column) -> int | Edges | None:
    """The bins that a dict gives this column, if any."""
    for name in bins if isinstance(bins, Mapping) else ():
        if name_key(str(name)) == name_key(column.name):
            return checked_bins(bins.get(column.name, bins[name]), f"The bins of {name!r}")
    return None


def density_edges(laws: Any, bins: Any) -> Edges:
    """The edges that `bins` asks for, for a dict of frozen SciPy laws."""
    frozen = list(laws.values()) if isinstance(laws, Mapping) else []
    if not frozen or not all(map(_is_frozen_law, frozen)):
        raise InputError(
            "Give a dict of frozen SciPy laws with valid parameters, "
            "such as {'a': norm(0, 1), 'b': norm(1, 1)}."
        )
    asked = checked_bins(bins, "bins")
    check_size(asked if isinstance(asked, int) else len(asked) + 1, len(frozen))
    return _mixture_edges(frozen, asked) if isinstance(asked, int) else asked


def _is_frozen_law(law: Any) -> bool:
    return hasattr(law, "dist") and np.ndim(law.median()) == 0 and np.isfinite(law.median())


def _mixture_edges(laws: Sequence[Any], bins: int) -> Edges:
    """Edges near the quantiles of the even mixture of frozen SciPy laws."""
    levels = np.linspace(0, 1, 4 * bins + 1)[1:-1]
    grid = np.unique([law.ppf(levels) for law in laws])
    mixture = np.mean([law.cdf(grid) for law in laws], axis=0)
    edges = np.unique(np.interp(np.arange(1, bins) / bins, mixture, grid))
    if edges.size > 1:  # as few digits as tell the edges well apart, for readable labels
        edges = edges.round(2 - math.floor(math.log10(np.diff(edges).min())))
    return tuple(edges.tolist())
