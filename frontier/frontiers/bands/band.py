"""The band of one frontier."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from frontier.base.labels import label_text
from frontier.base.tolerances import EXACT
from frontier.frontiers.bands import responses
from frontier.frontiers.bands.evidence import Budget, Evidence, evidence_from
from frontier.frontiers.bands.pricing import least_intercept, policy_limits
from frontier.frontiers.bands.rows import FEWEST_ROWS, Rows, given_outcomes
from frontier.frontiers.formulas import has_closed_form
from frontier.frontiers.result import Band, Frontier
from frontier.game.game import Game
from frontier.solver.deadline import Deadline
from frontier.solver.envelope import best_mixtures
from frontier.solver.evidence import Guarantee, Response

Ways = list[tuple[Rows, Rows]]  # the half that chooses, and the half that prices


def banded(frontier: Frontier, game: Game, confidence: float, deadline: Deadline) -> Frontier:
    """The frontier with its band, if its Q is a sample."""
    if not game.distribution.is_sample:
        return frontier
    rows, budget = Rows.of(game), Budget.of(game)
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    levels = np.array([game.rules.levels(point.delta) for point in frontier.points])
    halves = rows.halves(given_outcomes(game))
    ways = [halves, halves[::-1]][: budget.ways] if halves else []
    found = [evidence_from(game, chooser, budget, deadline) for chooser, _ in ways]
    slack = _spread_of_outcomes(game, rows, z)
    low = _lower_limits(game, ways, found, levels + slack[1:], z) - slack[0]
    if ways and _depends_on_tv_alone(game):
        high = _over_tv(game, rows, ways, levels, z)
    else:
        bounds = [*responses.convex_bounds(game, rows, list(levels), z)]
        if game.rules.nature.is_free:
            bounds += _response_bounds(frontier, game, rows, ways, z)
        else:
            bounds += _policy_bounds(game, ways, found, z)
        if not any((row[1:] <= EXACT).all() and np.isfinite(row[0]) for row in bounds):
            bounds += responses.constant_bounds(game)
        high = _envelope([row + slack for row in bounds], levels)
    low = np.clip(low, 0, high)
    caveat = None if ways else _too_small(game, rows)
    return replace(frontier, band=Band(low, high), confidence=confidence, band_caveat=caveat)


def _depends_on_tv_alone(game: Game) -> bool:
    rules = game.rules
    is_even = rules.is_continuous or rules.grid_step is not None
    return is_even and rules.nature.signal is None and has_closed_form(game.distribution, rules)


def _lower_limits(
    game: Game, ways: Ways, found: list[Evidence], levels: np.ndarray, z: float
) -> np.ndarray:
    """The highest of the lines. Each is the mean of the ways' lines from one rung."""
    heights = []
    for (_, rows), evidence in zip(ways, found, strict=True):
        own = {}
        for line in evidence.lines:
            if line not in own:
                intercept = least_intercept(game, line, evidence.blocks, rows, _each(z, ways))
                own[line] = intercept - levels @ line.direction.prices
        heights.append([own[line] for line in evidence.lines])
    return np.mean(heights, axis=0).max(axis=0) if ways else np.zeros(len(levels))


def _policy_bounds(game: Game, ways: Ways, found: list[Evidence], z: float) -> list[np.ndarray]:
    """Each is for an even mixture of the ways' policies from one rung."""
    shift = responses.radius_shift(game) if game.rules.radius else 0.0
    bounds = []
    for policies in zip(*(evidence.policies for evidence in found), strict=True):
        pairs = zip(policies, ways, strict=True)
        limits = [policy_limits(game, one, rows, _each(z, ways)) for one, (_, rows) in pairs if one]
        if len(limits) == len(ways):
            bounds.append(np.mean(limits, axis=0) + shift)
    return bounds


def _response_bounds(
    frontier: Frontier, game: Game, rows: Rows, ways: Ways, z: float
) -> list[np.ndarray]:
    proved = {guarantee for point in frontier.points for _, guarantee in point.mixture}
    shift = responses.drift(game, rows, z)
    shifted = sorted((guarantee.bounds + shift for guarantee in proved), key=np.ndarray.tolist)
    return shifted + ([*responses.median_bounds(game, rows, ways, z)] if ways else [])


def _over_tv(game: Game, rows: Rows, ways: Ways, levels: np.ndarray, z: float) -> np.ndarray:
    """At a fixed δ the two-group frontier is convex in TV, so it is highest at an end."""
    least = 1 - responses.median_limit(ways, _each(z, ways))
    most = game.distribution.tv + responses.margins(rows, z)[0]
    ends = []
    for tv in np.clip([least, most], 0, 1):
        guarantees = responses.by_formula(responses.with_tv(game, tv), list(levels))
        ends.append(_envelope([one.bounds for one in guarantees], levels))
    return np.max(ends, axis=0)


def _envelope(bounds: Sequence[np.ndarray], levels: np.ndarray) -> np.ndarray:
    guarantees = [Guarantee(Response(), row) for row in bounds]
    return np.array([mixture.upper for mixture in best_mixtures(guarantees, list(levels))])


def _each(z: float, ways: Ways) -> float:
    """The ways price on different rows, so the mean of two has 1/√2 of the error of each."""
    return z / math.sqrt(len(ways))


def _spread_of_outcomes(game: Game, rows: Rows, z: float) -> np.ndarray:
    """With fractional outcomes a loss also rests on the mean of y(1 − y), which lies in [0, ¼]."""
    if game.rules.nature.is_free or not game.distribution.fractional_outcomes:
        return np.zeros(len(game.rules.names))
    errors = {
        "loss": z * math.sqrt(rows.squares.sum()) / 8,
        "equalized-payoffs": responses.margins(rows, z)[0] / 4,
    }
    return np.array([errors.get(name, 0.0) for name in game.rules.built_in_names])


def _too_small(game: Game, rows: Rows) -> str:
    outcomes = given_outcomes(game)
    sizes = rows.sizes(outcomes)
    group, outcome = np.unravel_index(sizes.argmin(), sizes.shape)
    name = label_text(game.distribution.groups[group])
    which = f" with outcome {outcomes[outcome]}" if outcomes else ""
    return (
        f"Group {name} has fewer than {FEWEST_ROWS} rows{which}, too few to split, so the band "
        "says little. Merge that group with another, or leave it out."
    )
