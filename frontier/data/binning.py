"""Cutting a numeric feature into bins.

Edges e₁ < … < e_m make m + 1 bins, closed on the right and unbounded at both ends, so that a
value never seen before still has a bin.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from frontier.data.checks import bin_edges, check_size
from frontier.data.labels import label_text
from frontier.errors import InputError, whole_number
from frontier.limits import MAX_CONTEXTS

Edges = tuple[float, ...]


def bin_label(edges: Edges, position: int) -> str:
    low = label_text(edges[position - 1]) if position else "-inf"
    return f"({low}, {label_text(edges[position])}]" if position < len(edges) else f"({low}, inf)"


def bin_labels(edges: Edges) -> tuple[str, ...]:
    return tuple(bin_label(edges, position) for position in range(len(edges) + 1))


def quantile_edges(values: np.ndarray, masses: np.ndarray, bins: int) -> Edges:
    """Edges at the quantiles of the values that are not NaN. Tied quantiles merge their bins."""
    order = np.argsort(values)
    order = order[((masses > 0) & ~np.isnan(values))[order]]
    if not order.size:
        return ()
    cumulative = np.cumsum(masses[order])
    values = values[order]
    # The slack keeps a quantile that falls exactly on a value from moving with rounding.
    levels = cumulative[-1] * np.arange(1, bins) / bins * (1 - 1e-12)
    edges = values[np.searchsorted(cumulative, levels)]
    # A quantile at the largest value cuts just below it, or a mostly-1 column would be one bin.
    below_top = values[: np.searchsorted(values, values[-1])]
    return tuple(np.unique(np.minimum(edges, below_top[-1])).tolist()) if below_top.size else ()


def density_edges(laws: Any, bins: Any) -> Edges:
    """The edges that `bins` asks for, for a dict of frozen SciPy laws."""
    frozen = list(laws.values()) if isinstance(laws, Mapping) else []
    if not frozen or not all(map(_is_frozen_law, frozen)):
        raise InputError(
            "Give a dict of frozen SciPy laws with valid parameters, "
            "such as {'a': norm(0, 1), 'b': norm(1, 1)}."
        )
    is_count = np.ndim(bins) == 0
    count = whole_number(bins, "bins", 1, MAX_CONTEXTS) if is_count else len(bin_edges(bins)) + 1
    check_size(count, len(frozen))
    return _mixture_edges(frozen, count) if is_count else bin_edges(bins)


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
