"""The crossing bound, from docs/proofs.md.

The checker lists the cases itself, so a tree cannot leave one out. It trusts nothing about a rule:
any scores give a policy, whose cost and parity gap it then computes.
"""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from frontier.base.files import Document
from frontier.checker.entries import numbers, position, require
from frontier.checker.game import NO_GAP, PARITY, WEIGHTED, WORST
from frontier.checker.setting import Promise, Setting, stored_delta

# These must not fall below the solver's.
MOST_GROUPS = 12
MOST_SUMS = 2**16
MOST_RULES_IN_A_LEAF = 130
UNIT = 4096  # of the stored scores and leans
LARGEST_SCORE = 2**50


class Case(NamedTuple):
    """`low` and `high` are in any order. `corners` is (vertices, ranks), with every rank."""

    low: tuple[int, ...]
    placed: tuple[int, ...]
    high: tuple[int, ...]
    corners: np.ndarray


class Policy(NamedTuple):
    ranks: range
    plays: np.ndarray  # (moves, groups): the chance that a member of the group gets the move
    leans: np.ndarray  # (moves,)


def median_crossing(setting: Setting, _: object) -> Promise:
    return {setting.game.names[0]: setting.once(_constant_cost), **NO_GAP}


def crossing(setting: Setting, parameters: Document) -> Promise:
    delta, place = stored_delta(parameters), parameters["tree"]
    setting.shared(place)
    bounds = setting.once(_bounds_by_level, place)
    require(delta in bounds, f"the tree of crossings has no level {delta:.10g}")
    return {setting.game.names[0]: bounds[delta], PARITY: delta}


def _weights(setting: Setting) -> np.ndarray:
    """Of the groups' errors in the objective. Asking for them requires the bound's conditions."""
    objective = setting.game.built_in_names[0]
    require(
        objective in ("group-calibration", WEIGHTED, WORST),
        f"crossings do not bound {setting.game.names[0]}",
    )
    setting.require_both_ends("a bound by crossings")
    return setting.law.shares if objective == WEIGHTED else np.ones(setting.groups)


def _constant_cost(setting: Setting) -> float:
    weights = _weights(setting).tolist()
    if setting.game.names[0] == WORST:
        return 0.5
    total, sums = math.fsum(weights), {0.0}
    for weight in weights:
        sums |= {known + weight for known in sums}
        if len(sums) > MOST_SUMS:
            return total / 2
    lighter_side = max(min(side, total - side) for side in sums)
    return min(total / 2, lighter_side + setting.rho * max(weights))


def _bounds_by_level(setting: Setting, place: int) -> dict[float, float]:
    tree, weights = setting.shared(place), _weights(setting)
    require(2 <= setting.groups <= MOST_GROUPS, f"crossings need 2 to {MOST_GROUPS} groups")
    levels = numbers(tree["levels"], (len(tree["levels"]),), "the tree's list of levels")
    require((levels >= 0).all(), "a level of the tree is negative")
    unused = position(tree["unused_ranks"], setting.groups // 2, "count of unused ranks")
    laws = _block_laws(setting.law.conditionals, tree["blocks"])
    policies = [
        _policy(rule, laws, range(unused, setting.groups - unused)) for rule in tree["rules"]
    ]
    constant, worst = setting.once(_constant_cost), np.zeros(len(levels))
    for case, leaf in _leaves(tree["nodes"], setting.groups, unused):
        require(len(leaf) <= MOST_RULES_IN_A_LEAF, "a leaf has too many rules")
        played = [policies[position(rule, len(policies), "rule")] for rule in leaf]
        points = [np.array([[0.0], [constant]])]
        points += [_gaps_and_costs(setting, weights, case, policy) for policy in played]
        worst = np.maximum(worst, np.minimum(_best_pair(points, levels), constant))
    return dict(zip(levels.tolist(), worst.tolist(), strict=True))


def _block_laws(laws: np.ndarray, stored: Any) -> np.ndarray:
    """Q^s of each block that has any mass, as (blocks, groups)."""
    if stored is not None:
        blocks = _whole_numbers(stored, (len(laws),), len(laws), "the list of blocks").astype(int)
        require((blocks >= 0).all(), "a block's number is negative")
        laws = np.stack([np.bincount(blocks, weights=law) for law in laws.T], axis=1)
    return laws[laws.any(axis=1)]


def _whole_numbers(stored: Any, shape: tuple[int, ...], largest: int, what: str) -> np.ndarray:
    array = numbers(stored, shape, what)
    require((array == array.round()).all(), f"{what} is not of whole numbers")
    require(np.abs(array).max() <= largest, f"{what} is out of range")
    return array


def _policy(rule: Document, laws: np.ndarray, usable: range) -> Policy:
    """Each block plays move j with the chance 1/(its score + ν), for the ν that makes a law."""
    groups = laws.shape[1]
    first = position(rule["first_rank"], groups, "rank")
    ranks = range(first, first + len(rule["scores"]))
    require(ranks and ranks[0] in usable and ranks[-1] in usable, "a rule uses an unused rank")
    scores = _whole_numbers(rule["scores"], (len(ranks), groups), LARGEST_SCORE, "a rule's scores")
    leans = _whole_numbers(rule["leans"], (len(ranks),), UNIT, "a rule's list of leans")
    rises = (scores * (groups / UNIT)) @ (laws / laws.sum(axis=1, keepdims=True)).T
    rises -= rises.min(axis=0)
    nu = np.ones(len(laws))
    for _ in range(30):
        chances = 1 / (rises + nu)
        sums = chances.sum(axis=0)
        if sums.max() <= 1 + 1e-12:
            break
        nu += (sums**2 - sums) / (chances**2).sum(axis=0)
    return Policy(ranks, (chances / sums) @ laws, leans / UNIT)


def _leaves(nodes: list[Any], groups: int, unused: int) -> Iterator[tuple[Case, list[Any]]]:
    """Each leaf with its case. The nodes are listed depth first."""
    everyone, waiting = set(range(groups)), []
    # A vertex of the whole simplex has its crossings at 0 below some rank, and at 1 from it on.
    corners = 1.0 * (np.arange(groups) >= np.arange(unused, groups - unused + 1)[:, None])
    for low in combinations(sorted(everyone), groups // 2):
        for high in combinations(sorted(everyone - set(low)), groups // 2):
            if min(low) < min(high):  # the mirror image has the same bound
                waiting.append(Case(low, tuple(everyone - {*low, *high}), high, corners))
    waiting.reverse()
    for node in nodes:
        require(waiting, "the tree of crossings has more nodes than cases")
        case = waiting.pop()
        if isinstance(node, list):
            yield case, node
        else:
            waiting += reversed(_children(case, node))
    require(not waiting, "the tree of crossings leaves out a case")


def _children(case: Case, split: Any) -> list[Case]:
    low, placed, high, corners = case
    if split in ("low", "high"):
        side = low if split == "low" else high
        require(side, "a split places a group where none is left")
        rests = [(s, tuple(other for other in side if other != s)) for s in side]
        if split == "low":
            return [Case(rest, (s, *placed), high, corners) for s, rest in rests]
        return [Case(low, (*placed, s), rest, corners) for s, rest in rests]
    require(isinstance(split, dict), f"{split!r} is neither a split nor a leaf")
    ends = [position(split[end], len(corners), "vertex") for end in ("start", "end")]
    share = position(split["eighths"], 9, "eighth") / 8
    cut = (1 - share) * corners[ends[0]] + share * corners[ends[1]]
    vertices = np.arange(len(corners))[:, None]
    return [Case(low, placed, high, np.where(vertices == end, cut, corners)) for end in ends]


def _gaps_and_costs(
    setting: Setting, weights: np.ndarray, case: Case, policy: Policy
) -> np.ndarray:
    """A policy's parity gap and cost at each vertex, in the worst order that the case allows."""
    low, placed, high, corners = case
    ranks, first_high = np.array(policy.ranks), len(low) + len(placed)
    require(len(low) - 1 <= ranks[0] and ranks[-1] <= first_high, "a rule uses an unplaced rank")
    c = corners[:, ranks]
    towards_end = np.where(policy.leans < 0, c, 1 - c)
    own = (1 - abs(policy.leans)) * setting.rho + abs(policy.leans) * towards_end

    # From here the groups stand in the case's order, and arrays are (vertices, moves, groups).
    order, seats = list(low + placed + high), np.arange(setting.groups)
    exposure = (policy.plays * weights)[:, order]
    stages = np.clip(seats, len(low) - 1, first_high)  # a side's groups share its innermost rank
    may_own = stages == ranks[:, None]
    is_below = (stages < ranks[:, None]) | (seats < len(low))
    as_other = exposure * np.where(is_below, c[..., None], 1 - c[..., None])
    as_owner = exposure * own[..., None]
    if setting.game.names[0] == WORST:
        may_not = ~may_own | (may_own.sum(axis=1, keepdims=True) > 1)
        charged = np.maximum(as_owner * may_own, as_other * may_not)
        costs = charged.sum(axis=1).max(axis=1)
    else:
        by_owner = as_other.sum(axis=2, keepdims=True) - as_other + as_owner
        costs = (by_owner * may_own).max(axis=2).sum(axis=1)
    means = c @ policy.plays
    return np.array([means.max(axis=1) - means.min(axis=1), costs])


def _best_pair(points: list[np.ndarray], levels: np.ndarray) -> np.ndarray:
    """The least that two of the policies guarantee, mixed as each pair of their vertices needs."""
    best = np.full(len(levels), math.inf)
    for index, (gap, cost) in enumerate(points[:-1]):
        gap, cost = gap[:, None, None, None], cost[:, None, None, None]
        # These are (1, other policies, their vertices, 1), and the last axis is for the levels.
        other_gap, other_cost = np.stack(points[index + 1 :], axis=1)[:, None, :, :, None]
        meets, other_meets = gap <= levels, other_gap <= levels
        alone = np.minimum(
            np.where(meets, cost, math.inf), np.where(other_meets, other_cost, math.inf)
        )
        straddles = meets != other_meets
        share = (levels - gap) / np.where(straddles, other_gap - gap, 1.0)
        mixed = np.where(straddles, cost + share * (other_cost - cost), math.inf)
        best = np.minimum(best, np.minimum(alone, mixed).max(axis=(0, 2)).min(axis=0))
    return best


TWINS = {"crossing": crossing, "median-crossing": median_crossing}
