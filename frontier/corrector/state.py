"""The corrector's state, as a few arrays of named fields for compiled code."""

from typing import Any, NamedTuple

import numpy as np

OVERALL, RECENT = 0, 1  # the rows of the tallies
EVERYONE = -1  # their last column, after the groups'
FINE_CELLS = 256  # with no grid, errors are summed in so many cells of equal width in log-odds
EMPTY = 1e-9  # a count that has faded away, or is left when a late group's chances are taken back


def _record(floats: str = "", integers: str = "") -> np.dtype:
    return np.dtype(
        [(name, np.float64) for name in floats.split()]
        + [(name, np.int64) for name in integers.split()]
    )


class Tally(NamedTuple):
    """Sums for the report, over one group's forecasts. They hold only what has really arrived."""

    members: float
    forecasts: float
    suggestions: float
    answered: float  # the members whose outcome is known
    bias: float  # of outcome − suggestion
    loss: float
    model_loss: float
    scored: float  # the answered, but for those of a release that kept no log loss
    log_loss: float  # without the wrong certainties, whose own is infinite
    model_log_loss: float
    wrong_certainties: float
    model_wrong_certainties: float


_SETTINGS = "delta calibration_weight retention seed gives_decisions"
_TOTALS = _record(
    # `weight` is the t of the prices: the rounds in the shield's sums, each faded by its age.
    "delta calibration_weight retention weight change",
    # `inherited` rounds come from a release that did not count the `changed` ones.
    "seed gives_decisions rounds counted changed overruled drawn late_groups inherited",
)
_GROUP = _record(
    # The shield's n and S, where a late group counts by its chance, and S as it would be unpriced.
    "size total unpriced "
    # For the prices: Σπ and Σπ², and the latest round's estimate of the group's mean.
    "chances chance_squares estimate "
    # The rounds in which the group had to be guessed, and their sums of products of the chance p,
    # the suggestion f and the chance's error e.
    "guesses p f e pp pf ff ep ef"
)
_PAIR = _record("price squares")  # `squares` sums those of its gradients
# The price of calibration, with the round in which it last moved. Then, for the report, the number
# of answered forecasts in the cell and their sum of forecast − outcome, and the model's.
_CELL = _record("price squares moved count error model_count model_error")
_TALLY = _record(" ".join(Tally._fields))


class State(NamedTuple):
    actions: np.ndarray  # increasing, or empty if there is no grid
    totals: np.ndarray  # (1,)
    groups: np.ndarray  # (groups,)
    pairs: np.ndarray  # (groups, groups): the prices μ of parity
    cells: np.ndarray  # (groups, actions or FINE_CELLS)
    tallies: np.ndarray  # (2, groups + 1)


def new_state(groups: int, actions: tuple[float, ...], **settings: float) -> State:
    totals = np.zeros(1, _TOTALS)
    for name in _SETTINGS.split():
        totals[name] = settings[name]
    return State(
        actions=np.array(actions, dtype=float),
        totals=totals,
        groups=np.zeros(groups, _GROUP),
        pairs=np.zeros((groups, groups), _PAIR),
        cells=np.zeros((groups, len(actions) or FINE_CELLS), _CELL),
        tallies=np.zeros((2, groups + 1), _TALLY),
    )


def tallies_of(state: State, row: int) -> list[Tally]:
    """Each group's, and then everyone's."""
    return list(map(Tally._make, state.tallies[row].tolist()))


def changing(state: State) -> dict[str, np.ndarray]:
    """A view of each array that play changes, by its name in a file."""
    return {
        f"{name}.{field}": records[field]
        for name, records in state._asdict().items()
        for field in records.dtype.names or ()
        if field not in _SETTINGS.split()
    }


def restore(state: State, stored: dict[str, Any]) -> None:
    for name, array in changing(state).items():
        if stored[name].shape != array.shape:
            raise ValueError(f"its {name} do not fit its groups and actions")
        is_count = name.endswith(("squares", "members", "answered", "scored", "count", "guesses"))
        if (is_count or name.startswith("totals")) and (stored[name] < 0).any():
            raise ValueError(f"its {name} are negative")
        array[:] = stored[name]
