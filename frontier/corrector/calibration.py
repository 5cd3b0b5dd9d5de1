"""Group-calibration, from the sums of errors that the corrector keeps in each cell."""

import numpy as np

from frontier.corrector.state import OVERALL, State

BINS = 10  # with no grid, the fine cells are merged into so many bins of about equal mass


def group_calibration(state: State, prefix: str = "") -> float | None:
    """Σ_s Σ_bins |Σ (forecast − outcome)|/n_s. With the prefix "model_", it is the model's."""
    counts, errors = state.cells[f"{prefix}count"], state.cells[f"{prefix}error"]
    answered = state.tallies[OVERALL, :-1]["answered"]
    if not answered.any():
        return None
    if not len(state.actions):
        masses = counts.sum(axis=0)
        bins = ((masses.cumsum() - masses / 2) * BINS / masses.sum()).astype(int)
        errors = np.add.reduceat(errors, np.unique(bins, return_index=True)[1], axis=1)
    return float((np.abs(errors).sum(axis=1) / np.maximum(answered, 1)).sum())
