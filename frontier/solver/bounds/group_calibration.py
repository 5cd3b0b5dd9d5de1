"""Responses for group-calibration against parity. docs/proofs.md has the proofs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from frontier.game.criteria import DISTRIBUTION_PARITY, GROUP_CALIBRATIONS, PARITY
from frontier.game.game import Game
from frontier.solver.bounds import patterns, signals
from frontier.solver.bounds.promises import NO_GAP, guarantee, narrowed, over_the_groups
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Response

# Any parameter gives a true bound; these are the ones tried.
CHANCES = np.arange(1, 11) / 10
SLOPES = 2.0 ** (np.arange(-10, 11) / 2)
STEPS, MEDIAN_SLOPES = 10, np.r_[0.0, 2.0 ** (np.arange(-7, 6) / 2)]

Bounded = tuple[Response, float, dict[str, float]]  # its group-calibration, and its gaps


class Straddle(Response, kind="straddle"):
    summary = "each context gets the two actions around its larger group's chance, evenly"


@dataclass(frozen=True)
class Bridge(Response, kind="bridge"):
    summary = "each context moves from the pooled forecast towards its own, as far as δ allows"
    delta: float


class Pool(Response, kind="pool"):
    summary = "everyone gets the action nearest the median of the groups' mean outcomes"


class Median(Response, kind="median"):
    summary = "each context gets the action nearest the weighted median of its groups' chances"


@dataclass(frozen=True)
class Hedge(Response, kind="hedge"):
    summary = "each context gets its groups' weighted median, or else everyone gets one median"
    chance: float


@dataclass(frozen=True)
class Lean(Response, kind="lean"):
    summary = "each context gets its own chance as often as δ allows, and else a pooled forecast"
    delta: float
    slope: float


@dataclass(frozen=True)
class LargerGroup(Response, kind="larger-group"):
    summary = "each context gets its larger group's chance as often as δ allows, and else a pool"
    delta: float


@dataclass(frozen=True)
class LeanMedian(Response, kind="lean-median"):
    summary = "each context gets its groups' weighted median as often as δ allows, and else a pool"
    delta: float
    steps: int  # of the grid of chances
    slopes: list[float]


def applies(state: Bracketing) -> bool:
    rules = state.game.rules
    return rules.is_forecasting and any(name in GROUP_CALIBRATIONS for name in rules.names)


def prove(state: Bracketing) -> Iterator[Guarantee]:
    game = state.game
    two = _for_two_groups(state) if game.groups == 2 else ()
    for response, error, gaps in chain(two, _for_any_groups(state)):
        yield guarantee(game, response, over_the_groups(game, error) | gaps)


def _for_two_groups(state: Bracketing) -> Iterator[Bounded]:
    game, rules, tv = state.game, state.game.rules, state.game.distribution.tv
    h, p = rules.grid_step, game.nature.awareness
    if h:
        yield Straddle(), 1 - (1 - h) * tv if p else h, {PARITY: (1 - h) * tv}
    if h and not p:
        for delta in state.parity_levels:
            yield Bridge(delta), max(tv - delta, h), {PARITY: delta}
    if _has_own_signal(game) and rules.spans_outcomes and not game.distribution.overlaps:
        reach = signals.larger_group_reach(game.distribution.conditionals, game.nature.signal)
        for delta in state.parity_levels:
            error = max(reach - delta, p * (1 - tv)) + 2 * rules.rounding
            yield LargerGroup(delta), error, {PARITY: delta}


def _for_any_groups(state: Bracketing) -> Iterator[Bounded]:
    game, rules, Q = state.game, state.game.rules, state.game.distribution
    laws, tv, p, groups = Q.conditionals, Q.tv, game.nature.awareness, game.groups
    rounding, spread = groups * rules.rounding, patterns.pool_error(game.seen_laws)
    yield Pool(), max(spread, rounding) if groups == 2 else rounding + spread, NO_GAP
    if p:
        yield Median(), rounding + p * patterns.median_error(laws), {}
    if groups == 1 or (
        groups == 2 and (rules.grid_step or rules.is_continuous) and _is_plain(game)
    ):
        return
    levels = [level for level in state.parity_levels if 0 < level < tv]
    corners = signals.corners(game) if p else None
    if corners is not None and (errors := signals.hedge_errors(laws, corners, CHANCES)) is not None:
        for chance, error in zip(CHANCES.tolist(), errors, strict=True):
            gaps = {PARITY: chance * np.ptp(rules.forecasts) * tv, DISTRIBUTION_PARITY: chance * tv}
            yield Hedge(chance), rounding + error, gaps
    if not (rules.spans_outcomes and levels):
        return
    if p < 1 and (reaches := patterns.lean_reaches(laws, SLOPES)) is not None:
        for delta in (level / (1 - p) for level in levels if level < (1 - p) * tv):
            errors = np.maximum(np.sqrt(reaches) - np.sqrt(SLOPES * delta), 0) ** 2
            error, gap = narrowed(game, errors.min(), groups, delta)
            yield Lean(delta, float(SLOPES[errors.argmin()])), error, {PARITY: gap}
    if corners is not None and _has_own_signal(game):
        reaches = signals.lean_median_reaches(laws, corners, STEPS, MEDIAN_SLOPES, state.deadline)
        if reaches is None:
            return
        for delta in levels:
            error = rounding + signals.lean_median_error(reaches, MEDIAN_SLOPES, delta, tv)
            yield LeanMedian(delta, STEPS, MEDIAN_SLOPES.tolist()), error, {PARITY: delta}


def _has_own_signal(game: Game) -> bool:
    """Whether Nature is neither aware nor unaware. Those two have sharper responses."""
    return bool(game.nature.awareness) and not game.nature.cells_are_atoms


def _is_plain(game: Game) -> bool:
    """Whether Nature is given by its awareness, for which two groups have the closed forms."""
    return game.rules.nature.signal is None
