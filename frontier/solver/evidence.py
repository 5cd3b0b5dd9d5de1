"""What stands behind each end of an interval."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from frontier.game.game import Game
from frontier.game.measures import GRAIN
from frontier.game.sweeps import best_strategy, cheapest_actions
from frontier.solver.deadline import Deadline

# A constraint exceeded by less than this is met, and one exceeded by more than INFEASIBLE is not.
SLACK = 5e-10
INFEASIBLE = 1e-8
HIGHEST_PRICE = 1e5  # any price gives a true line, but rounding error grows with it


@dataclass(frozen=True, eq=False)
class Direction:
    """λ = (u, price₁·w₁, price₂·w₂, …), with u and each w exactly in its criterion's polytope."""

    points: np.ndarray  # u and the w's, concatenated
    prices: np.ndarray  # one for each constraint

    @classmethod
    def near(cls, game: Game, vector: np.ndarray) -> "Direction":
        """The direction next to `vector`, at the least prices."""
        points: list[np.ndarray] = []
        multipliers = []
        for measure, part in zip(game.payoffs.measures, game.payoffs.slices, strict=True):
            cone, multiplier = measure.cone_part(vector[part])
            multiplier = multiplier * (multiplier > GRAIN) if points else 1.0
            points.append(measure.snap(cone / multiplier) if multiplier else np.zeros_like(cone))
            multipliers.append(min(multiplier, HIGHEST_PRICE))
        return cls(np.concatenate(points), np.array(multipliers[1:]))

    def vector(self, game: Game) -> np.ndarray:
        lengths = [part.stop - part.start for part in game.payoffs.slices]
        return self.points * np.repeat([1.0, *self.prices], lengths)


@dataclass(frozen=True, eq=False)
class Line:
    """ε*(levels) ≥ intercept − prices·levels, where intercept = Σ_x min_a ⟨λ, m_x(a, q)⟩."""

    direction: Direction
    strategy: np.ndarray  # Nature's q
    intercept: float
    weighs_objective: bool = True  # whether u ≠ 0

    @classmethod
    def through(
        cls, game: Game, direction: Direction, strategy: np.ndarray, intercept: float
    ) -> "Line":
        objective = direction.points[game.payoffs.slices[0]]
        return cls(direction, strategy, intercept, bool(objective.any()))

    @classmethod
    def of(cls, game: Game, direction: Direction, deadline: Deadline | None = None) -> "Line":
        """The line of a direction, at the best strategy that Nature finds by the deadline."""
        vector = direction.vector(game)
        strategy = best_strategy(game, vector, lambda: deadline.remaining if deadline else math.inf)
        _, intercept = cheapest_actions(game, vector, game.outcome_masses(strategy))
        return cls.through(game, direction, strategy, intercept)

    def height(self, levels: np.ndarray) -> float:
        return self.intercept - float(self.direction.prices @ levels)

    def bound(self, levels: np.ndarray) -> float:
        """With u = 0 the prices can grow without end, so a positive height proves infeasibility."""
        height = self.height(levels)
        if self.weighs_objective:
            return height
        return math.inf if height > INFEASIBLE else min(height, 0.0)


@dataclass(frozen=True, eq=False)
class Policy:
    """A strategy of the Player's: the contexts of a block share one row of probabilities."""

    blocks: np.ndarray  # (contexts,)
    probabilities: sparse.csr_array  # (blocks, actions)


RESPONSES: dict[str, type["Response"]] = {}


@dataclass(frozen=True, eq=False)
class Response:
    """A rule q → p for the Player. A subclass's fields are its certificate.

    They are stored as its `parameters`, from which the checker's twin of the same `kind` proves
    its bounds again. A large field that many responses share is annotated with `codec.shared`.
    """

    kind: ClassVar[str]
    summary: ClassVar[str]  # for `Point.explain`

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind, RESPONSES[kind] = kind, cls


@dataclass(frozen=True, eq=False)
class Guarantee:
    """A response that keeps each criterion within `bounds`, whatever Nature does."""

    response: Response
    bounds: np.ndarray  # the objective, then the constraints; infinite where nothing is promised


@dataclass(frozen=True)
class Mixture:
    """Responses played at random with these weights. By convexity their bounds mix too."""

    upper: float = math.inf
    parts: tuple[tuple[float, Guarantee], ...] = ()
