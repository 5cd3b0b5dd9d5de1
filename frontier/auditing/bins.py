"""Calibration's bins: which are used, and what they may hide."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from frontier.auditing.calibration import Binned, Edges
from frontier.auditing.rows import Scored, distinct_values
from frontier.base.errors import InputError, one_of, option, whole_number
from frontier.population.binning import mass_cuts
from frontier.tables.checks import real_array

DEFAULT_BINS = 10
MAX_BINS = 10**6
FINER = 4  # times as many bins, in which hidden errors are sought

CalibrationBins = int | str | Sequence[float] | None


def chosen_edges(asked: Any, models: Sequence[Scored], actions: np.ndarray) -> Edges:
    """The one set of bins that was asked for, for all the models."""
    if isinstance(asked, str):
        rule = one_of(asked, ("quantile", "actions", "values"), "rule for calibration bins")
        if rule != "quantile":
            return edges_around(actions) if rule == "actions" else None
        values, masses = map(np.concatenate, zip(*(rows.values for rows in models), strict=True))
        return _of_equal_mass(*distinct_values(values, masses), DEFAULT_BINS)
    if np.isscalar(asked):
        count = whole_number(asked, "The number of calibration bins", 1, MAX_BINS)
        return tuple(step / count for step in range(count + 1))
    edges = real_array(asked, "The edges of calibration bins").astype(float)
    is_list = edges.ndim == 1 and 0 < len(edges) <= MAX_BINS
    if not (is_list and (np.diff(edges) > 0).all() and edges[0] >= 0 and edges[-1] <= 1):
        raise InputError(
            "The edges of calibration bins must be one list of strictly increasing numbers in "
            "[0, 1], such as 0.05, 0.2, 0.5."
        )
    return _spanning(edges)


def edges_around(actions: np.ndarray) -> Edges:
    """A bin for the forecasts that are nearest to each of these sorted actions."""
    return _spanning((actions[1:] + actions[:-1]) / 2)


def in_own_bins(rows: Scored) -> Binned:
    """Ten bins of equal mass, or more for as long as those show errors that fewer would hide."""
    count = DEFAULT_BINS
    binned = Binned(rows, _of_equal_mass(*rows.values, count))
    while rows.outcome is not None and count < len(rows.values[0]):
        count *= FINER
        finer = Binned(rows, _of_equal_mass(*rows.values, count))
        if not _hides(binned, finer):
            break
        binned = finer
    return binned


def hidden_error(binned: Binned) -> str | None:
    """A notice, if errors of opposite sign cancel within the bins that the user chose."""
    rows, edges = binned.rows, binned.edges
    if rows.outcome is None or edges is None:
        return None
    finer = _spanning([*edges, *_of_equal_mass(*rows.values, FINER * DEFAULT_BINS)])
    if not _hides(binned, Binned(rows, finer)):
        return None
    return (
        "Errors of opposite sign cancel within the calibration bins: narrower ones show over "
        f"twice the error, beyond what chance would add. Leave out {option('calibration_bins')}, "
        "or give narrower bins."
    )


def _hides(binned: Binned, finer: Binned) -> bool:
    """Whether the finer bins show twice the error, beyond a generous allowance for chance."""
    excess = np.abs(finer.residuals).sum() - 2 * np.abs(binned.residuals).sum()
    if excess <= 1e-6 * binned.masses.sum():
        return False
    # |N(0, 1)| has a mean of 0.8, and 2 is over three times its standard deviation.
    noise = 0.8 * np.sqrt(finer.variances).sum() + 2 * np.sqrt(finer.variances.sum())
    return bool(excess > noise)


def _spanning(cuts: Any) -> tuple[float, ...]:
    return tuple(np.union1d(cuts, [0.0, 1.0]).tolist())


def _of_equal_mass(values: np.ndarray, masses: np.ndarray, count: int) -> tuple[float, ...]:
    lasts = mass_cuts(masses, count)
    return _spanning((values[lasts] + values[lasts + 1]) / 2)
