"""The corrector's state, as a few arrays of named fields for compiled code."""

from typing import Any, NamedTuple

import numpy as np

RIDGE = 100.0  # rounds' worth of trust in the model, before any outcome


def _record(floats: str = "", integers: str = "") -> np.dtype:
    return np.dtype(
        [(name, np.float64) for name in floats.split()]
        + [(name, np.int64) for name in integers.split()]
    )


_SETTINGS = _record("delta calibration_weight step", "seed")
# `rounds` are forecasts made, `counted` those in the shield's sums, and `answered` those that have
# both their group and their outcome.
_TOTALS = _record("loss model_loss change", "rounds counted answered overruled late_groups")
# `size` and `total` are the n and S of the shield, where a late group counts by its chance. The
# next fields hold only what has really arrived, and the last two sum the chances and their squares.
_GROUP = _record("size total members forecasts suggestions answered bias chances squares")
_DUAL = _record("price squares")  # `squares` sums those of its gradients
_RESIDUALS = _record("corrected model")


class State(NamedTuple):
    actions: np.ndarray  # increasing
    settings: np.ndarray  # (1,)
    totals: np.ndarray  # (1,)
    groups: np.ndarray  # (groups,)
    pairs: np.ndarray  # (groups, groups): the prices μ of parity
    cells: np.ndarray  # (groups, actions): the prices u of calibration
    residuals: np.ndarray  # (groups, actions): sums of forecast − outcome, for the report
    weights: np.ndarray  # of the regression on φ = (base, 1, suggestion, chances)
    inverse: np.ndarray  # of its ridged Gram matrix
    room: np.ndarray  # three rows to work in, since a kernel cannot allocate


def new_state(
    groups: int, actions: np.ndarray, delta: float, calibration_weight: float, seed: int
) -> State:
    features, step = groups + 3, np.diff(actions).max(initial=0.0)
    return State(
        actions=actions,
        settings=np.array([(delta, calibration_weight, step, seed % 2**63)], _SETTINGS),
        totals=np.zeros(1, _TOTALS),
        groups=np.zeros(groups, _GROUP),
        pairs=np.zeros((groups, groups), _DUAL),
        cells=np.zeros((groups, len(actions)), _DUAL),
        residuals=np.zeros((groups, len(actions)), _RESIDUALS),
        weights=np.eye(features)[0].copy(),
        inverse=np.eye(features) / RIDGE,
        room=np.zeros((3, max(features, len(actions)))),
    )


def changing(state: State) -> dict[str, np.ndarray]:
    """A view of each array that play changes, by its name in a file."""
    arrays = {"weights": state.weights, "inverse": state.inverse}
    for name in ("totals", "groups", "pairs", "cells", "residuals"):
        records = getattr(state, name)
        arrays |= {f"{name}.{field}": records[field] for field in records.dtype.names}
    return arrays


def restore(state: State, stored: dict[str, Any]) -> None:
    for name, array in changing(state).items():
        if stored[name].shape != array.shape:
            raise ValueError(f"its {name} do not fit its groups and actions")
        is_count = array.dtype.kind == "i" or name.endswith(("squares", "members", "answered"))
        if is_count and (stored[name] < 0).any():
            raise ValueError(f"its {name} are negative")
        array[:] = stored[name]
