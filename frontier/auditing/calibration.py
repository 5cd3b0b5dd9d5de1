"""Calibration on a sample: the bins, what they may hide, and what chance alone would show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.auditing.means import TAIL, Means
from frontier.auditing.scores import Scored, UndefinedError
from frontier.base.errors import InputError, one_of, option, whole_number
from frontier.game.criteria import GROUP_CALIBRATIONS
from frontier.population.binning import quantile_edges
from frontier.tables.checks import real_array

CALIBRATIONS = ("calibration", *GROUP_CALIBRATIONS)
DEFAULT_BINS = 10
MAX_BINS = 10**6
MAX_DRAWN = 1_001  # bins with rows in them, in a reliability diagram
CROWDED = 0.8  # of the rows

CalibrationBins = int | str | Sequence[float] | None
Edges = tuple[float, ...] | None  # from 0 to 1; None gives each distinct forecast its own bin


def chosen_edges(asked: Any, models: Sequence[Scored]) -> Edges:
    """One set of bins for all the models. Only "quantile" and "values" look at the forecasts."""
    if isinstance(asked, str):
        is_values = one_of(asked, ("values", "quantile"), "rule for calibration bins") == "values"
        return None if is_values else _at_quantiles(models, DEFAULT_BINS)
    if asked is None or np.isscalar(asked):
        count = DEFAULT_BINS if asked is None else asked
        count = whole_number(count, "The number of calibration bins", 1, MAX_BINS)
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


def _spanning(cuts: Any) -> tuple[float, ...]:
    return tuple(np.union1d(cuts, [0.0, 1.0]).tolist())


def _at_quantiles(models: Sequence[Scored], count: int) -> tuple[float, ...]:
    forecasts = np.concatenate([rows.forecast for rows in models])
    lasts = quantile_edges(forecasts, np.concatenate([rows.mass for rows in models]), count)
    distinct = np.unique(forecasts)
    return _spanning((distinct[np.searchsorted(distinct, lasts, "right")] + lasts) / 2)


def bins_of(forecasts: np.ndarray, edges: Edges) -> np.ndarray:
    """Each forecast's bin, counted among those that hold any. Bins are closed on the left."""
    if edges is not None:  # the nudge puts 0.3 in [0.3, 0.4), whichever way it was rounded
        forecasts = np.searchsorted(np.array(edges[1:-1]) * (1 - 1e-9), forecasts, "right")
    return np.unique(forecasts, return_inverse=True)[1]


def _cells(groups: np.ndarray, bins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The group of each pair of a group and a bin that occurs, and each row's pair."""
    pairs, cell = np.unique(groups * (bins.max() + 1) + bins, return_inverse=True)
    return pairs // (bins.max() + 1), cell.ravel()


def hidden_error(rows: Scored, edges: Edges) -> str | None:
    """A notice, if errors of opposite sign cancel within the bins, or easily could."""
    if rows.outcome is None or edges is None:
        return None
    remedy = f"Try {option('calibration_bins', 'quantile')}, or give your own edges."
    bins = bins_of(rows.forecast, edges)
    shares = np.bincount(bins, rows.mass) / rows.mass.sum()
    fullest = bins == shares.argmax()
    values = np.bincount(bins_of(rows.forecast[fullest].round(5), None), rows.mass[fullest])
    if shares.max() >= CROWDED and values.max() < 0.95 * values.sum():
        return (
            f"Nearly all rows ({shares.max():.0%}) share one calibration bin, where errors of "
            f"opposite sign cancel, so calibration may look far better than it is. {remedy}"
        )
    finer = _spanning([*edges, *_at_quantiles([rows], 2 * DEFAULT_BINS)])
    fine, noise = _error_and_noise(rows.by_group, finer)
    if fine - noise > 2 * _error_and_noise(rows.by_group, edges)[0] + 1e-6:
        return (
            "Errors of opposite sign cancel within the calibration bins: narrower ones show over "
            f"twice the error, beyond what chance would add. {remedy}"
        )
    return None


def _error_and_noise(rows: Scored, edges: Edges) -> tuple[float, float]:
    """The weighted calibration error, and a generous figure for what chance adds to it."""
    cell = _cells(rows.atom, bins_of(rows.forecast, edges))[1]
    residuals, total = rows.forecast - rows.outcomes(), rows.mass.sum()
    spreads = np.maximum(residuals**2, rows.forecast * (1 - rows.forecast))
    variances = np.bincount(cell, rows.mass * rows.weight * spreads)
    # |N(0, 1)| has a mean of 0.8, and 2 is over three times its standard deviation.
    noise = 0.8 * np.sqrt(variances).sum() + 2 * np.sqrt(variances.sum())
    return np.abs(np.bincount(cell, rows.mass * residuals)).sum() / total, noise / total


def perfect_calibration(rows: Scored, edges: Edges) -> dict[str, float]:
    """The mean of each calibration error, if each outcome were drawn from its own forecast."""
    if rows.is_weighted:
        raise UndefinedError("weights give no sample size")
    if rows.is_fractional:
        raise UndefinedError("it assumes outcomes that are 0 or 1, and these are fractional")
    atoms, alike = _cells(rows.atom, bins_of(rows.forecast, None))
    sizes, chances = np.bincount(alike, rows.count).astype(np.int64), np.empty(len(atoms))
    chances[alike] = rows.forecast
    bins, families = bins_of(chances, edges), len(rows.atom_groups)
    groups, cell = _cells(rows.atom_groups[:, atoms], bins)
    totals = np.bincount(rows.by_group.atom, rows.by_group.count)
    rng, errors = np.random.default_rng(0), []
    for _ in range(int(np.clip(2e7 / len(sizes), 20, 1000))):
        residuals = sizes * chances - rng.binomial(sizes, chances)
        within = np.bincount(groups, np.abs(np.bincount(cell, np.tile(residuals, families))))
        overall = np.abs(np.bincount(bins, residuals)).sum() / sizes.sum()
        each = within / totals
        errors.append([overall, each.sum(), each.max(), within.sum() / sizes.sum()])
    return dict(zip(CALIBRATIONS, np.mean(errors, axis=0).tolist(), strict=True))


@dataclass(frozen=True)
class Bin:
    """A point of a group's reliability diagram. `low` and `high` bound the rate, at 95%."""

    share: float  # of the group
    mean_forecast: float
    outcome_rate: float
    low: float
    high: float


def reliability(rows: Scored, edges: Edges) -> tuple[tuple[Bin, ...], ...]:
    """Each group's bins that hold any rows, in order."""
    rows = rows.by_group
    outcomes, bins = rows.outcomes(), bins_of(rows.forecast, edges)
    if bins.max() >= MAX_DRAWN:
        raise UndefinedError(f"the forecasts fill more than {MAX_DRAWN:,} bins")
    groups, cell = _cells(rows.atom, bins)
    masses, rates = np.bincount(cell, rows.mass), Means(outcomes, cell, rows.weight, rows.count)
    shares = masses / np.bincount(groups, masses)[groups]
    forecasts = np.bincount(cell, rows.mass * rows.forecast) / masses
    table = np.column_stack([shares, forecasts, rates.estimates, *rates.bounds(TAIL)])
    return tuple(
        tuple(Bin(*row) for row in table[groups == s].tolist()) for s in range(len(rows.groups))
    )
