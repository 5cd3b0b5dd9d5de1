"""Any number of contexts along a horizontal axis, and the groups that fit in a legend."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from scipy import sparse

from frontier.data.distribution import Distribution
from frontier.data.labels import label_number, label_text
from frontier.output.formats import spread
from frontier.output.style import LOOKS, em_width, inert

NAMED = 24  # contexts that can each have a label
POOLS = 50


def laws_of(Q: Distribution) -> np.ndarray:
    """Q(x | s), as (contexts, groups)."""
    return Q.masses / Q.shares


def furthest_pair(Q: Distribution) -> tuple[int, int]:
    """The two groups whose laws are TV apart. A lone group is paired with itself."""
    laws = np.ascontiguousarray(laws_of(Q).T)
    gaps = {
        (first, second): np.abs(laws[first] - laws[second]).sum()
        for second in range(len(laws))
        for first in range(second)
    }
    return max(gaps, key=gaps.__getitem__, default=(0, 0))


def shown_groups(Q: Distribution, pair: tuple[int, int]) -> dict[int, str]:
    """The pair and the largest others, as many as there are looks, each with a distinct name."""
    by_size = np.argsort(-Q.shares, kind="stable").tolist()
    shown = sorted(list(dict.fromkeys([*pair, *by_size]))[: len(LOOKS)])
    names = [inert(label_text(Q.groups[s])) for s in shown]
    if len(set(names)) < len(names):
        names = [f"{name} ({s + 1})" for s, name in zip(shown, names, strict=True)]
    return dict(zip(shown, names, strict=True))


@dataclass(frozen=True)
class ContextAxis:
    """Columns 0, 1, 2, …, each a context or a pool of them.

    Contexts keep their order if they are few, or lie on a scale and number at most `most`.
    Others are sorted by how much they favour one of the pair, and pooled. No pool mixes contexts
    that favour different groups, so the pair's TV is unchanged.
    """

    Q: Distribution
    columns: np.ndarray  # of each context
    is_sorted: bool

    @classmethod
    def of(cls, Q: Distribution, pair: tuple[int, int], most: int) -> "ContextAxis":
        count = len(Q.contexts)
        if count <= NAMED or (count <= most and _is_on_a_scale(Q)):
            return cls(Q, np.arange(count), is_sorted=False)
        first, second = laws_of(Q)[:, pair].T
        both = first + second
        leaning = np.divide(second - first, both, out=np.zeros(count), where=both > 0)
        order = np.argsort(leaning, kind="stable")
        pools = np.arange(count)
        if count > POOLS:
            # Pools of equal mass, counted outwards from where the two laws cross.
            middles = np.cumsum(both[order]) - both[order] / 2
            crossing = both[leaning <= 0].sum()
            steps = np.floor(np.abs(middles - crossing) * POOLS / 2).astype(int)
            pools = np.where(leaning[order] > 0, steps, -1 - steps)
        columns = np.empty(count, int)
        columns[order] = np.unique(pools, return_inverse=True)[1]
        return cls(Q, columns, is_sorted=True)

    def __len__(self) -> int:
        return int(self.columns.max()) + 1

    @property
    def is_pooled(self) -> bool:
        return len(self) < len(self.columns)

    @property
    def edges(self) -> np.ndarray:
        return np.arange(len(self) + 1) - 0.5

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Add up the rows of (contexts, …) `values` within each column."""
        count = len(self.columns)
        return sparse.csr_array((np.ones(count), (self.columns, np.arange(count)))) @ values

    def draw(self, ax: Axes) -> str:
        """Set the ticks, and return the axis's label."""
        ax.set_xlim(-0.5, len(self) - 0.5)
        if self.is_sorted:
            ax.set_xticks([])
            pools = f" in {len(self)} pools" if self.is_pooled else ""
            return f"{len(self.columns):,} contexts{pools}, by likelihood ratio"
        ticks = spread(range(len(self)), len(self) if len(self) <= NAMED else 7)
        labels = [inert(label_text(self.Q.contexts[x]), 20) for x in ticks]
        room = em_width(ax) / len(ticks)
        if 0.55 * max(map(len, labels)) < room:
            ax.set_xticks(ticks, labels, usetex=False)
        else:
            angle = 40 if room > 1.7 else 90
            slant = {"ha": "right", "va": "center", "rotation_mode": "anchor"}
            ax.set_xticks(ticks, labels, rotation=angle, usetex=False, **slant)
        return inert(", ".join(self.Q.features), 44) or "context"


def _is_on_a_scale(Q: Distribution) -> bool:
    is_binned = len(Q._edges) == 1 and Q._edges[0] is not None
    return is_binned or (bool(Q.features) and all(label_number(x) is not None for x in Q.contexts))
