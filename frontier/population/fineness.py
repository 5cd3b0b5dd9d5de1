"""Whether raw contexts are too fine for a sample, and how many learned ones it can bear."""

import math
from dataclasses import dataclass

import numpy as np

from frontier.population.atoms import by_group
from frontier.population.observations import Observations
from frontier.population.sampling import NOISY_TV, chance_tv, is_survey, judged_pair
from frontier.tables.features import FEW_VALUES, Feature

AIMED_TV = 0.05  # the TV that chance alone gives in learned contexts of the automatic size
MOST_CELLS = 20
_MOST_CLEANED = 5_000  # values of a feature; more are counted as they are written


@dataclass(frozen=True)
class Excess:
    """Raw contexts that are too fine."""

    contexts: int
    rows: int
    chance_tv: float  # that groups with the same law would show

    def __str__(self) -> str:
        return (
            f"{self.contexts:,} raw contexts, too many for {self.rows:,} rows: groups with the "
            f"same law would show a TV near {self.chance_tv:.2f}"
        )


def excess_of(rows: Observations, keep_case: bool) -> Excess | None:
    """None if the raw contexts will do. Tables of counts or of masses are taken as they are."""
    if rows.count is not None or (len(rows.grouping.groups) < 2 and rows.outcome is None):
        return None
    pair, sizes = _pair(rows)
    most = math.prod(len(feature.column.values) for feature in rows.features)
    if most <= FEW_VALUES or _chance_in(min(most, len(rows.line)), sizes) <= NOISY_TV:
        return None
    context = np.zeros(len(rows.line), dtype=np.int64)
    for codes in (_codes(feature, keep_case) for feature in rows.features):
        context = np.unique(context * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
    if rows.weight is not None and not is_survey(context, rows.group, rows.outcome):
        return None
    members = ((rows.grouping.atom_groups == s).any(axis=0)[rows.group] for s in pair)
    laws = np.column_stack([np.bincount(context, rows.mass * inside) for inside in members])
    used = int(np.count_nonzero(np.bincount(context, rows.mass)))
    noise = chance_tv(laws / laws.sum(axis=0).clip(1e-300) * sizes) if laws.any(axis=0).all() else 0
    is_excess = used > FEW_VALUES and noise > NOISY_TV
    return Excess(used, int(rows.records.sum()), noise) if is_excess else None


def automatic_size(rows: Observations) -> int:
    """So many cells that chance gives a TV near `AIMED_TV`, in the half of the rows that Q counts.

    Two cells cannot tell an outcome, or a third group, besides two groups. Those get up to four,
    as long as chance stays within `NOISY_TV`.
    """
    groups = len(rows.grouping.groups)
    in_one = _chance_in(1, _pair(rows)[1] / 2)
    aimed, bearable = ((tv / in_one) ** 2 for tv in (AIMED_TV, NOISY_TV))
    least = min(4, bearable) if rows.outcome is not None or groups > 2 else 2
    return int(np.clip(max(aimed, least), 2, MOST_CELLS))


def _pair(rows: Observations) -> tuple[np.ndarray, np.ndarray]:
    """The two groups by which fineness is judged, and their sizes: Kish's, for weighted rows."""
    sizes = rows.group_sizes().astype(float)
    if rows.weight is not None:
        atoms = len(rows.grouping.atoms)
        sums = np.array([np.bincount(rows.group, rows.mass**n, atoms) for n in (1, 2)])
        totals, squares = by_group(sums, rows.grouping.atom_groups)
        sizes = totals**2 / squares.clip(1e-300)
    if len(sizes) == 1:  # its outcome rates would fit the noise, so it is judged by its halves
        return np.zeros(2, dtype=int), np.repeat(sizes / 2, 2).clip(1)
    pair = judged_pair(sizes)
    return pair, sizes[pair].clip(1)


def _chance_in(contexts: int, sizes: np.ndarray) -> float:
    """`chance_tv` for contexts of equal mass, which is the most that so many can give."""
    return math.sqrt(contexts * (1 / sizes).sum() / (2 * math.pi))


def _codes(feature: Feature, keep_case: bool) -> np.ndarray:
    is_few = len(feature.column.values) <= _MOST_CLEANED
    return feature.labels(keep_case).codes if is_few else feature.column.codes
