"""Bounds on the frontier over the levels of two constraints, between the levels solved too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import ConvexHull

from frontier.base.errors import InputError, option
from frontier.base.tolerances import NOISE
from frontier.frontiers.points import Point
from frontier.frontiers.result import Frontier


@dataclass(frozen=True, eq=False)
class Surface:
    """Points of one game, whose levels differ in two constraints alone."""

    points: tuple[Point, ...]
    levels: np.ndarray  # (points, constraints)
    varied: tuple[int, int]  # the two constraints

    @classmethod
    def of(cls, frontiers: Sequence[Frontier]) -> "Surface":
        points = tuple(point for frontier in frontiers for point in frontier.points)
        levels = np.array([point.rules.levels(point.delta) for point in points])
        varied = np.flatnonzero(np.ptp(levels, axis=0)).tolist()
        if len(varied) != 2:
            raise InputError(
                f"A surface needs several levels of exactly two constraints, not {len(varied)}. "
                f"Sweep with several levels of one criterion in {option('also')}."
            )
        return cls(points, levels, (varied[0], varied[1]))

    @property
    def places(self) -> np.ndarray:
        """(points, 2): the levels that vary."""
        return self.levels[:, self.varied]

    def lower(self, places: np.ndarray) -> np.ndarray:
        """Each certificate is a plane under the whole surface. Infinite is infeasible."""
        levels = np.tile(self.levels[0], (len(places), 1))
        levels[:, self.varied] = places
        lower = np.zeros(len(places))
        for point in self.points:
            height = point.certificate.intercept - levels @ point.certificate.prices
            if point.status == "infeasible":  # this plane can be scaled up without end
                height = np.where(height > NOISE, np.inf, 0)
            lower = np.maximum(lower, height)
        return lower

    def upper(self, places: np.ndarray) -> np.ndarray:
        """The surface is convex and falls as either level grows, so it lies under the hull of the
        upper bounds and of their copies at looser levels. Outside that hull nothing is proved."""
        heights = np.array([point.upper for point in self.points])
        if not (is_known := np.isfinite(heights)).any():
            return np.full(len(places), np.inf)
        origin, spans = self.places.min(axis=0), np.ptp(self.places, axis=0)
        scale = heights[is_known].max() or 1.0
        known = np.column_stack([(self.places - origin) / spans, heights / scale])[is_known]
        corners = np.indices((2, 2, 2)).reshape(3, -1).T
        copies = np.concatenate([np.where(corner, 2.0, known) for corner in corners])
        faces = np.unique(ConvexHull(copies).equations, axis=0)  # inside, each is at most 0
        upper = np.zeros(len(places))
        for *normal, rise, offset in faces:
            excess = (places - origin) / spans @ normal + offset
            if rise < -NOISE:
                upper = np.maximum(upper, excess / -rise)
            elif rise < NOISE:
                upper[excess > NOISE] = np.inf
        return upper * scale


def same_game(one: Frontier, other: Frontier) -> bool:
    """Whether two frontiers differ in nothing but the levels of their constraints."""
    pair = (one, other)
    rules = [replace(f.rules, also=tuple((c, 0.0) for c, _ in f.rules.also)) for f in pair]
    return rules[0] == rules[1] and same_law(one, other)


def same_law(one: Frontier, other: Frontier) -> bool:
    Q, R = one.distribution, other.distribution
    return (
        (Q.groups, Q.contexts) == (R.groups, R.contexts)
        and np.array_equal(Q.atoms.masses, R.atoms.masses)
        and np.array_equal(Q.atoms.outcome_rates, R.atoms.outcome_rates)  # type: ignore[arg-type]
    )
