"""Responses for group-calibration against parity. docs/proofs.md has the proofs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from frontier.game.criteria import GROUP_CALIBRATIONS, PARITY
from frontier.solver.bounds import patterns
from frontier.solver.bounds.promises import guarantee, over_the_groups
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Response

# Any parameter gives a true bound; these are the ones tried.
CHANCES = np.arange(1, 10) / 10
SLOPES = 2.0 ** (np.arange(-10, 11) / 2)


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


def applies(state: Bracketing) -> bool:
    rules = state.game.rules
    return rules.is_forecasting and any(name in GROUP_CALIBRATIONS for name in rules.names)


def prove(state: Bracketing) -> Iterator[Guarantee]:
    for response, error, gap in _responses(state):
        yield guarantee(state.game, response, over_the_groups(state.game, error) | {PARITY: gap})


def _responses(state: Bracketing) -> Iterator[tuple[Response, float, float]]:
    """Each with its bounds on group-calibration and on parity."""
    rules, Q, groups = state.game.rules, state.game.distribution, state.game.groups
    laws, tv, h, unaware = Q.conditionals, Q.tv, rules.grid_step, not rules.nature.sees_group
    if groups == 2 and h:
        yield Straddle(), h if unaware else 1 - (1 - h) * tv, (1 - h) * tv
        if unaware:
            for delta in state.parity_levels:
                yield Bridge(delta), max(tv - delta, h), delta
            return

    rounding = groups * rules.rounding
    yield Pool(), rounding + (patterns.pool_error(laws) if unaware else groups // 2), 0.0
    if not unaware:
        yield Median(), rounding + patterns.median_error(laws), np.inf
    if groups == 1 or (groups == 2 and h):
        return
    if not unaware and (errors := patterns.hedge_errors(laws, CHANCES)) is not None:
        for chance, error in zip(CHANCES.tolist(), errors, strict=True):
            yield Hedge(chance), rounding + error, chance * np.ptp(rules.forecasts) * tv
    reaches = patterns.lean_reaches(laws, SLOPES) if unaware and rules.spans_outcomes else None
    if reaches is not None:
        for delta in (level for level in state.parity_levels if 0 < level < tv):
            errors = np.maximum(np.sqrt(reaches) - np.sqrt(SLOPES * delta), 0) ** 2
            yield Lean(delta, float(SLOPES[errors.argmin()])), rounding + errors.min(), delta
