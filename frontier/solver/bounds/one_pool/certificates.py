"""The responses of the one-pool bounds, as a file holds them."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from frontier.base.codec import Floats, Integers, shared
from frontier.game.criteria import GROUP_CALIBRATION, WEIGHTED_CALIBRATION
from frontier.game.game import Game
from frontier.solver.bounds.promises import Promise, guarantee
from frontier.solver.evidence import Guarantee, Response


@dataclass(frozen=True)
class EqualMeans(Response, kind="equal-means"):
    summary = "the Player's best reply with no gap, bounded over every balanced pattern of groups"
    weights: list[float]
    tangent: float  # γ


@dataclass(frozen=True, eq=False)
class Replies:
    """For the labels that the default reply does not serve."""

    labels: Integers  # a digit in base 3 for each context
    pooled: Floats  # (labels, contexts): the chance that a context joins the pool
    shifts: Floats  # η


@dataclass(frozen=True, eq=False)
class PoolByLabels(Response, kind="pool-by-labels"):
    summary = "each context gets its own chance or one pooled forecast, checked label by label"
    delta: float
    weights: list[float]
    place: float  # a
    replies: Annotated[Replies, shared(Replies)]


@dataclass(frozen=True)
class Majorant:
    alphas: list[float]
    lambdas: list[float]
    directions: list[list[int]]


@dataclass(frozen=True)
class Cells:
    """A binary tree, listed depth first with the side ≥ 0 before the side ≤ 0."""

    splits: list[int]  # the number of a form, or −1 for a cell
    majorants: list[Majorant]  # one for each cell


@dataclass(frozen=True, eq=False)
class PoolByCells(Response, kind="pool-by-cells"):
    summary = "each context gets its own chance or one pooled forecast, checked cell by cell"
    delta: float
    weights: list[int]
    place: float  # a
    cells: Annotated[Cells, shared(Cells)]


def weighted_guarantee(
    game: Game, response: Response, weights: np.ndarray, error: float, gaps: Promise
) -> Guarantee:
    """What follows if Σ_s weights_s·(the error of group s) is at most `error`."""
    promise = {
        GROUP_CALIBRATION: error / weights.min(),
        WEIGHTED_CALIBRATION: error * (game.distribution.shares / weights).max(),
    }
    return guarantee(game, response, promise | dict(gaps))
