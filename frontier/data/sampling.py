"""How far the total variation of a sample can lie from that of its population."""

import math
from itertools import combinations

import numpy as np

from frontier.data.checks import coarsening_advice
from frontier.data.labels import Label, label_text
from frontier.errors import option

TINY_GROUP = 50  # rows
NOISY_TV = 0.1  # the TV that chance alone may give before the contexts count as too fine


def largest_tv(conditionals: np.ndarray) -> float:
    """max over pairs of groups of ½ Σ_x |Q^s(x) − Q^t(x)|, from a (contexts, groups) array."""
    laws = np.ascontiguousarray(conditionals.T)
    return max((_tv(first, second) for first, second in combinations(laws, 2)), default=0.0)


def tv_bounds(counts: np.ndarray, alpha: float, rng: np.random.Generator) -> tuple[float, float]:
    """An interval that holds the population's TV with probability at least 1 − alpha.

    `counts` is (contexts, groups), from independent rows. For a pair of groups with n₀ and n₁
    rows over n contexts, v = 1/n₀ + 1/n₁ and w = √(v·ln(1/α)/2), each of these fails with
    probability at most α:

        TV ≤ plug-in + w
        TV ≥ plug-in − ½·√((n − 1)·v) − w
        TV ≥ Q⁰(A) − Q¹(A), with the set A chosen on half of the rows and measured on the rest

    Each pair gets an equal part of alpha: half for the first bound, a quarter for each other.
    A group with no rows could have any law, so it makes the upper end 1.
    """
    by_group = np.ascontiguousarray(np.transpose(counts), dtype=np.int64)
    groups, contexts = by_group.shape
    if groups < 2:
        return 0.0, 0.0
    pair_alpha = alpha / math.comb(groups, 2)
    sizes = by_group.sum(axis=1)
    laws = _frequencies(by_group)
    held_out = rng.binomial(by_group, 0.5)
    guesses = _frequencies(by_group - held_out)

    low, high = 0.0, 0.0 if sizes.all() else 1.0
    for s, t in combinations(np.flatnonzero(sizes), 2):
        plug_in = _tv(laws[s], laws[t])
        v = 1 / int(sizes[s]) + 1 / int(sizes[t])
        high = max(high, plug_in + math.sqrt(v * math.log(2 / pair_alpha) / 2))
        bias = math.sqrt((contexts - 1) * v) / 2
        by_bias = plug_in - bias - math.sqrt(v * math.log(4 / pair_alpha) / 2)
        chosen = guesses[s] > guesses[t]
        # Q^t(A) is bounded above by bounding its complement below.
        by_split = (
            _least_mass(held_out[s], chosen, pair_alpha / 8)
            + _least_mass(held_out[t], ~chosen, pair_alpha / 8)
            - 1
        )
        low = max(low, by_bias, min(by_split, plug_in))
    return low, min(high, 1.0)


def sample_notices(counts: np.ndarray, groups: tuple[Label, ...]) -> list[str]:
    """What a user should know before she trusts the TV of these (contexts, groups) counts."""
    if len(groups) < 2:
        return []
    notices = []
    sizes = counts.sum(axis=0).round().astype(np.int64)
    tiny = [f"{label_text(groups[s])} ({sizes[s]})" for s in np.flatnonzero(sizes < TINY_GROUP)]
    if tiny:
        notices.append(
            f"Tiny groups, with fewer than {TINY_GROUP} rows: {', '.join(tiny[:8])}"
            f"{' and others' if len(tiny) > 8 else ''}. Their laws are mostly noise, which "
            "inflates TV. Merge them with other groups, or keep the larger ones with "
            f"{option('only_group')}."
        )
    # Tiny groups have had their notice, so the contexts are judged by the smallest of the rest.
    pair = np.argsort(-sizes)[: max(2, len(groups) - len(tiny))][-2:]
    noise = _chance_tv(counts[:, pair])
    used = np.count_nonzero(counts.any(axis=1))
    if noise > NOISY_TV and used > 2:
        notices.append(
            f"The contexts are too fine for the sample: with {used:,} contexts and "
            f"{sizes.sum():,} rows, groups with the same law would show a TV near {noise:.2f}. "
            "TV is biased upward, so the aware frontier looks better than can be guaranteed. "
            + coarsening_advice()
        )
    return notices


def is_survey(cell: np.ndarray, outcome: np.ndarray | None, tv: float) -> bool:
    """Masses list no cell twice with one outcome. Nor do records with IDs, but their TV is 1."""
    kinds = cell if outcome is None else 2 * cell + (outcome > 0.5)
    return int(np.bincount(kinds).max()) > 1 or (tv > 1 - 1e-9 and len(cell) > 2 * TINY_GROUP)


def weighted_notices(
    weights: np.ndarray, squares: np.ndarray, groups: tuple[Label, ...]
) -> list[str]:
    """The same for each cell's sums of weights and of their squares, by Kish's effective size."""
    totals = weights.sum(axis=0)
    sizes = np.maximum(totals**2 / np.maximum(squares.sum(axis=0), 1e-300), 1).round()
    opening = "If the weighted rows are a sample, counted at their effective size: "
    return [opening + notice for notice in sample_notices(weights / totals * sizes, groups)]


def _tv(first: np.ndarray, second: np.ndarray) -> float:
    return min(1.0, float(np.abs(first - second).sum()) / 2)


def _frequencies(by_group: np.ndarray) -> np.ndarray:
    return by_group / np.maximum(by_group.sum(axis=1, keepdims=True), 1)


def _least_mass(counts: np.ndarray, chosen: np.ndarray, alpha: float) -> float:
    """The one-sided Clopper–Pearson lower limit of the mass of the chosen contexts."""
    from scipy.special import betaincinv

    inside, total = int(counts @ chosen), int(counts.sum())
    return float(betaincinv(inside, total - inside + 1, alpha)) if inside else 0.0


def _chance_tv(pair: np.ndarray) -> float:
    """Roughly the plug-in TV of two groups' (contexts, 2) counts, were their rows shuffled."""
    pooled = pair.sum(axis=1) / pair.sum()
    v = (1 / pair.sum(axis=0)).sum()
    # ½·E|difference| of a context by the normal approximation, capped at the context's mass.
    return float(np.minimum(np.sqrt(pooled * v / (2 * math.pi)), pooled).sum())
