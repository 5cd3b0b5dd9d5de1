"""The gaps between groups: their 95% intervals, and their ratios."""

from collections.abc import Callable, Sequence

import numpy as np

from frontier.auditing.means import TAIL, Means
from frontier.auditing.scores import Scored, UndefinedError
from frontier.game.criteria import PARITY

PREDICTIVE_PARITY = "predictive-parity"


def _means(rows: Scored, values: np.ndarray, included: np.ndarray | float = 1.0) -> Means:
    return Means(values, rows.atom, rows.weight, rows.count, included)


def _given(rows: Scored, outcome: int) -> Means:
    return _means(rows, rows.forecast, rows.outcomes() == outcome)


def _precisions(rows: Scored) -> Means:
    return _means(rows, rows.outcomes(), rows.forecast / rows.forecast.max())


# The means that each gap compares, from rows whose atoms are the groups.
GAPS: dict[str, Callable[[Scored], list[Means]]] = {
    PARITY: lambda rows: [_means(rows, rows.forecast)],
    "equalized-payoffs": lambda rows: [_means(rows, (rows.forecast - rows.outcomes()) ** 2)],
    "equalized-odds": lambda rows: [_given(rows, 0), _given(rows, 1)],
    "equal-opportunity": lambda rows: [_given(rows, 1)],
    PREDICTIVE_PARITY: lambda rows: [_precisions(rows)],
}


def interval(parts: Sequence[Means], atom_groups: np.ndarray) -> tuple[float, float]:
    """An interval for the largest difference between two groups, in any of the parts.

    The sample's gap is biased upwards, most of all when the true one is 0, so the interval is not
    built around it. The lower end is the largest lower bound on any pair's difference. Any pair
    could make it wrong, so they all share its tail. The upper end is the largest upper bound, and
    is right if that of the truly widest pair is, so each pair may use the whole tail.
    """
    family = np.empty(atom_groups.max() + 1, dtype=np.int64)
    family[atom_groups] = np.arange(len(atom_groups))[:, None]
    are_disjoint, are_two = family[:, None] == family, ~np.eye(len(family), dtype=bool)

    def differences(means: Means, tail: float) -> tuple[np.ndarray, np.ndarray]:
        """The bounds on mean i − mean j. Errors add in squares only if no row is in both."""
        low, high = means.bounds(tail)
        fall, rise = (means.estimates - low)[:, None], high - means.estimates
        margin = np.where(are_disjoint, np.hypot(fall, rise), fall + rise)
        difference = means.estimates[:, None] - means.estimates
        return (difference - margin)[are_two], (difference + margin.T)[are_two]

    shared_tail = TAIL / (len(parts) * are_two.sum())
    lower = max(differences(means, shared_tail)[0].max() for means in parts)
    upper = max(differences(means, TAIL)[1].max() for means in parts)
    return max(float(lower), 0.0), min(float(upper), 1.0)


def ratio(parts: Sequence[Means]) -> float:
    """The smallest group's mean over the largest's, in the part where that is least."""
    ratios = [m.estimates.min() / m.estimates.max() for m in parts if m.estimates.any()]
    if not ratios:
        raise UndefinedError("every group's figure is 0")
    return float(min(ratios))
