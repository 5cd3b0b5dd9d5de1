"""Any number of contexts along a horizontal axis, and the groups that fit in a legend."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from frontier.base.labels import Label, label_number, label_text
from frontier.display.formats import spread
from frontier.display.phrases import counted
from frontier.display.style import INK, LOOKS, Entry, Look, dot, em_width, inert, stroke, told_apart
from frontier.population.distribution import Distribution

NAMED = 24  # contexts that can each have a label
ON_A_SCALE = 400  # contexts that can be drawn in their own order
POOLS = 40


def named_groups(labels: Sequence[Label], chosen: Iterable[int]) -> dict[int, str]:
    """A distinct name for each group, or for the chosen alone if there are too few looks."""
    shown = range(len(labels)) if len(labels) <= len(LOOKS) else sorted(chosen)
    texts = [f"group {g}" if type(g := labels[s]) is int else label_text(g) for s in shown]
    names = (fill(name, 42, break_long_words=False) for name in told_apart(texts, (36, 80, 120)))
    return dict(zip(shown, names, strict=True))


@dataclass(frozen=True)
class ContextAxis:
    """Columns side by side, each a context or a pool of them.

    Contexts keep their order, in columns of width 1, if they are few or lie on a scale. Others are
    sorted by how much they favour one group of the pair, and pooled in columns as wide as their
    mass. No pool mixes contexts that favour different groups, so the pair's TV is unchanged.
    """

    Q: Distribution
    columns: np.ndarray  # of each context
    edges: np.ndarray
    is_pooled: bool

    @classmethod
    def of(cls, Q: Distribution, pair: tuple[int, int]) -> "ContextAxis":
        count = len(Q.contexts)
        if count <= NAMED or (count <= ON_A_SCALE and _is_on_a_scale(Q)):
            return cls(Q, np.arange(count), np.arange(count + 1) - 0.5, is_pooled=False)
        laws = Q.conditionals
        (first, second), widths = laws[:, pair].T, laws.mean(axis=1)
        leaning = np.divide(second - first, first + second, np.zeros(count), where=first != second)
        order = np.argsort(leaning, kind="stable")
        # Pools of about equal mass, counted outwards from where the two laws cross.
        middles = np.cumsum(widths[order]) - widths[order] / 2
        steps = (np.abs(middles - widths[leaning <= 0].sum()) * POOLS).astype(int)
        pools = np.where(leaning[order] > 0, steps, -1 - steps)
        # An empty context joins a pool that has mass, so that every column has a width.
        used = np.unique(pools[widths[order] > 0])
        columns = np.empty(count, int)
        columns[order] = np.searchsorted(used, pools).clip(max=len(used) - 1)
        return cls(Q, columns, np.r_[0, np.bincount(columns, widths).cumsum()], is_pooled=True)

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def is_named(self) -> bool:
        """Whether each column has its own label, and room for a marker for each group."""
        return len(self.columns) <= NAMED

    @property
    def middles(self) -> np.ndarray:
        return (self.edges[:-1] + self.edges[1:]) / 2

    def side_by_side(self, count: int) -> np.ndarray:
        """Places for `count` markers in every column, so that equal values all show."""
        shifts = (np.arange(count) - (count - 1) / 2) * min(0.22, 0.8 / max(count, 1))
        return self.middles + shifts[:, None]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Add up the rows of (contexts, groups) `values` within each column."""
        return np.column_stack([np.bincount(self.columns, of_group) for of_group in values.T])

    def draw(self, ax: Axes) -> str:
        """Set the ticks, and return the axis's label."""
        ax.set_xlim(self.edges[0], self.edges[-1])
        if self.is_pooled:
            return f"share of mass: {len(self.columns):,} contexts, by likelihood ratio"
        ticks = spread(range(len(self)), len(self) if self.is_named else 5)
        labels = told_apart([label_text(self.Q.contexts[x]) for x in ticks], (20, 26, 32, 40))
        room = em_width(ax) / len(ticks)
        if 0.55 * max(map(len, labels)) < room:
            ax.set_xticks(ticks, labels, usetex=False)
        else:
            slant: dict[str, Any] = {"ha": "right", "va": "center", "rotation_mode": "anchor"}
            ax.set_xticks(ticks, labels, rotation=40 if room > 1.7 else 90, usetex=False, **slant)
        if self.Q.encoder.is_learned:
            return f"cells learned from {counted(len(self.Q.features), 'feature')}"
        return inert(", ".join(self.Q.features), 44) or "context"


def _is_on_a_scale(Q: Distribution) -> bool:
    is_binned = Q.encoder.is_binned
    return is_binned or (bool(Q.features) and all(label_number(x) is not None for x in Q.contexts))


def draw_steps(
    ax: Axes, axis: ContextAxis, heights: np.ndarray, look: Look, weight: float, name: str
) -> Entry:
    style: dict[str, Any] = {"color": look.color, "ls": look.dashes, "lw": stroke(0.9 * weight)}
    return ax.stairs(heights, axis.edges, baseline=None, zorder=3, label=name, **style), name


def draw_markers(
    ax: Axes, places: np.ndarray, heights: np.ndarray, look: Look, size: float, name: str
) -> Entry:
    style: dict[str, Any] = {"color": look.color, "ms": dot(size), "clip_on": False}
    return ax.plot(places, heights, look.marker, zorder=4, label=name, **style)[0], name


def draw_others(ax: Axes, axis: ContextAxis, heights: np.ndarray, noun: str) -> Entry:
    """The groups that have no look of their own, each as a small grey dot or a thin line."""
    name = f"{heights.shape[1]} other {noun}s"
    style: dict[str, Any] = {"color": INK, "alpha": 0.6, "zorder": 2.5, "label": name}
    if axis.is_named:
        places = axis.side_by_side(heights.shape[1]).T
        return ax.plot(places.ravel(), heights.ravel(), ".", ms=dot(0.7), mew=0, **style)[0], name
    corners = np.repeat(axis.edges, 2)[1:-1], np.repeat(heights, 2, axis=0)
    return ax.plot(*corners, linewidth=stroke(0.15), **style)[0], name
