"""The one-pool bounds at δ = 0 and for few contexts. Each is on Σ_s c_s·(group s's error)."""

from itertools import product

import numpy as np

from frontier.base.files import Document
from frontier.checker.entries import number, numbers, positions, require
from frontier.checker.game import NO_GAP, PARITY, WEIGHTED, WORST
from frontier.checker.setting import Promise, Setting, stored_delta

# Up to these sizes, patterns and labels are listed. They must not fall below the solver's.
MOST_PATTERNS = 3**12
MOST_PRODUCTS = 10**9
MOST_ENTRIES = 10**7


def equal_means(setting: Setting, parameters: Document) -> Promise:
    weights = stored_weights(setting, parameters, "equal-means")
    tangent = number(parameters["tangent"], "equal-means' tangent")
    require(0 <= tangent <= 1, "equal-means' tangent is outside [0, 1]")
    patterns = setting.once(_patterns, weights)
    roundings = sum(weights) * (1 + tangent**2) - 2 * tangent * np.abs(patterns).sum(axis=1)
    error = (setting.once(_pattern_parts, weights) + setting.rho * roundings).max()
    return _promise(setting, np.array(weights), error) | NO_GAP


def pool_by_labels(setting: Setting, parameters: Document) -> Promise:
    weights = stored_weights(setting, parameters, "pool-by-labels")
    delta, place = stored_delta(parameters), stored_place(parameters)
    setting.shared(parameters["replies"])
    cost = setting.once(_highest_cost, weights, delta, place, parameters["replies"])
    return narrowed_promise(setting, weights, cost, delta)


def stored_weights(setting: Setting, parameters: Document, name: str) -> tuple[float, ...]:
    """Reading them also checks what all the one-pool bounds need of the game."""
    setting.require_both_ends(name)
    require(setting.groups > 1, f"{name} needs two groups or more")
    weights = numbers(parameters["weights"], (setting.groups,), "the list of the groups' weights")
    require(((weights > 0) & (weights <= 100)).all(), "a group's weight is outside (0, 100]")
    return tuple(weights.tolist())


def stored_place(parameters: Document) -> float:
    place = number(parameters["place"], "the pool's place")
    require(0.5 <= place <= 1, "the pool's place is outside [½, 1]")
    return place


def narrowed_promise(
    setting: Setting, weights: tuple[float, ...], bound: float, delta: float
) -> Promise:
    """From a bound on H, which is about an unaware Nature."""
    error, gap = setting.narrowed(bound, sum(weights), delta)
    return _promise(setting, np.array(weights), error) | {PARITY: gap}


def _promise(setting: Setting, weights: np.ndarray, error: float) -> Promise:
    in_all, weighted = error / weights.min(), error * max(setting.law.shares / weights)
    return {"group-calibration": in_all, WORST: in_all, WEIGHTED: weighted}


def live_laws(setting: Setting) -> np.ndarray:
    """w_s(x), without the contexts that have no mass."""
    laws = setting.law.conditionals
    return laws[laws.sum(axis=1) > 0]


def positive_parts(laws: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """P(v) for each row v, as (Σ_x |v·w_x| + Σ_x v·w_x)/2."""
    batches = np.array_split(vectors.astype(float), len(vectors) * len(laws) // 2**18 + 1)
    sizes = np.concatenate([np.abs(batch @ laws.T).sum(axis=1) for batch in batches])
    return (sizes + vectors @ laws.sum(axis=0)) / 2


def _patterns(setting: Setting, weights: tuple[float, ...]) -> np.ndarray:
    """Every σ with Σσ = 0 and |σ_s| ≤ c_s in which at most one group is not at −c_s, 0 or c_s."""
    odd_ones = range(setting.groups if len(set(weights)) > 1 else 1)
    count = len(odd_ones) * 3 ** (setting.groups - 1)
    require(count <= MOST_PATTERNS, "equal-means is too large")
    found = []
    for s in odd_ones:
        ends = [(0.0,) if t == s else (-weight, 0.0, weight) for t, weight in enumerate(weights)]
        patterns = np.array(list(product(*ends)))
        patterns[:, s] = -patterns.sum(axis=1)
        found.append(patterns[np.abs(patterns[:, s]) <= weights[s] + 1e-13 * max(weights)])
    return np.concatenate(found)


def _pattern_parts(setting: Setting, weights: tuple[float, ...]) -> np.ndarray:
    laws, patterns = setting.nature.seen_laws, setting.once(_patterns, weights)
    laws = laws[laws.sum(axis=1) > 0]
    require(len(patterns) * len(laws) <= MOST_PRODUCTS, "equal-means is too large")
    return positive_parts(laws, patterns)


def _highest_cost(
    setting: Setting, weights: tuple[float, ...], delta: float, place: float, certificate: int
) -> float:
    laws, replies = live_laws(setting), setting.shared(certificate)
    contexts, values = len(laws), np.array([-place, 0.0, 1 - place])
    require(3**contexts * setting.groups <= MOST_ENTRIES, "pool-by-labels is too large")
    spreads, ranges = setting.once(_all_pooled, weights, place)
    costs = spreads * np.divide(ranges - delta, ranges, out=0 * ranges, where=ranges > delta)

    if len(listed := positions(replies["labels"], len(costs), "label")):
        pooled = numbers(replies["pooled"], (len(listed), contexts), "the table of replies")
        shifts = numbers(replies["shifts"], (len(listed),), "the list of shifts")
        require(((pooled >= 0) & (pooled <= 1)).all(), "a reply's chance is outside [0, 1]")
        require((shifts >= 0).all(), "a reply's shift is negative")
        labels = values[np.column_stack(np.unravel_index(listed, (3,) * contexts))]
        gaps = np.ptp((labels * (1 - pooled)) @ laws, axis=1)
        require(gaps.max() <= delta, f"a reply has the gap {gaps.max():.10g}, above {delta:.10g}")
        errors = np.abs((labels * pooled) @ laws + shifts[:, None])
        rho = 0.0 if setting.nature.awareness else setting.rho  # narrowing has spent this term
        bonuses = rho / place * np.abs(labels * pooled) @ laws
        small = np.divide(errors**2, 4 * bonuses, out=0 * errors, where=bonuses > 0)
        costs[listed] = np.where(errors >= 2 * bonuses, errors - bonuses, small) @ weights
    return float(costs.max())


def _all_pooled(
    setting: Setting, weights: tuple[float, ...], place: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each label, the least Σ_s c_s·|η + mean_s| over η ≥ 0, and the range of the means."""
    means = np.zeros((setting.groups, 1))
    for law in live_laws(setting)[::-1]:
        means = np.hstack([means + value * law[:, None] for value in (-place, 0.0, 1 - place)])
    order = np.argsort(means, axis=0)
    middle = (np.cumsum(np.array(weights)[order], axis=0) >= sum(weights) / 2).argmax(axis=0)
    medians = np.take_along_axis(means, np.take_along_axis(order, middle[None], 0), 0)
    return weights @ np.abs(means - np.minimum(medians, 0)), np.ptp(means, axis=0)


TWINS = {"equal-means": equal_means, "pool-by-labels": pool_by_labels}
