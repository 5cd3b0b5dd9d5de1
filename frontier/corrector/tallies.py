"""The sums from which the report is made. Each goes in whole, and again faded by its age."""

import math

import numpy as np

from frontier.base.compiled import kernel
from frontier.corrector.grid import nearest
from frontier.corrector.state import FINE_CELLS

CELLS_PER_UNIT = 10.0  # of log-odds; the end cells take what lies past 3 in a million
NEGLIGIBLE = 1e-100  # a sum that has faded to this is dropped, since arithmetic slows near 0


@kernel
def fade(records: np.ndarray, retention: float) -> None:
    """Multiply every field of a row of records."""
    sums = records.view(np.float64)
    for i in range(len(sums)):
        sums[i] = sums[i] * retention if abs(sums[i]) > NEGLIGIBLE else 0.0


@kernel
def add_forecast(tally: np.record, forecast: float, suggestion: float, weight: float) -> None:
    tally.members += weight
    tally.forecasts += weight * forecast
    tally.suggestions += weight * suggestion


@kernel
def losses(forecast: float, outcome: float) -> tuple[float, float, float]:
    """The squared error, the log loss if it is finite, and 1 if it is not."""
    squared = (forecast - outcome) ** 2
    if not 0.0 < forecast < 1.0:
        return squared, 0.0, 0.0 if forecast == outcome else 1.0
    log_loss = 0.0
    if outcome > 0.0:
        log_loss -= outcome * math.log(forecast)
    if outcome < 1.0:
        log_loss -= (1.0 - outcome) * math.log1p(-forecast)
    return squared, log_loss, 0.0


@kernel
def add_outcome(
    tally: np.record,
    own: tuple[float, float, float],
    models: tuple[float, float, float],
    surprise: float,
    weight: float,
) -> None:
    """`own` and `models` are `losses`, and `surprise` is the outcome less the suggestion."""
    tally.answered += weight
    tally.scored += weight
    tally.bias += weight * surprise
    tally.loss += weight * own[0]
    tally.log_loss += weight * own[1]
    tally.wrong_certainties += weight * own[2]
    tally.model_loss += weight * models[0]
    tally.model_log_loss += weight * models[1]
    tally.model_wrong_certainties += weight * models[2]


@kernel
def cell_of(actions: np.ndarray, forecast: float) -> tuple[int, float]:
    """Its cell for calibration, and the value that it has there: on a grid, the nearest action."""
    if len(actions):
        a = nearest(actions, forecast, False)
        return a, actions[a]
    log_odds = math.log(max(forecast, NEGLIGIBLE) / max(1.0 - forecast, NEGLIGIBLE))
    cell = int(FINE_CELLS / 2 + CELLS_PER_UNIT * log_odds)
    return min(max(cell, 0), FINE_CELLS - 1), forecast
