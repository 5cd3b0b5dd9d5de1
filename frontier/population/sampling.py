"""How far the total variation of a sample can lie from that of its population."""

import math
from itertools import combinations

import numpy as np

from frontier.base.errors import option
from frontier.base.labels import Label, label_text
from frontier.population.atoms import by_group, one_family
from frontier.tables.checks import coarsening_advice

TINY_GROUP = 50  # rows
NOISY_TV = 0.1  # the TV that chance alone may give before the contexts count as too fine


def largest_tv(conditionals: np.ndarray) -> float:
    """max over pairs of groups of ½ Σ_x |Q^s(x) − Q^t(x)|, from a (contexts, groups) array."""
    laws = np.ascontiguousarray(conditionals.T)
    step = max(1, 2**16 // laws.shape[1])  # groups at a time, to stay in the processor's cache
    distances = (
        np.abs(laws[start : start + step] - law).sum(axis=1).max()
        for s, law in enumerate(laws)
        for start in range(s + 1, len(laws), step)
    )
    return min(1.0, float(max(distances, default=0.0)) / 2)


def tv_bounds(
    counts: np.ndarray,
    alpha: float,
    rng: np.random.Generator,
    atom_groups: np.ndarray | None = None,
) -> tuple[float, float]:
    """An interval that holds the population's TV with probability at least 1 − alpha.

    `counts` is (contexts, groups), from independent rows. For a pair of groups with n₀ and n₁
    rows over n contexts, v = 1/n₀ + 1/n₁ and w = √(v·ln(1/α)/2), each of these fails with
    probability at most α:

        TV ≤ plug-in + w
        TV ≥ plug-in − ½·√((n − 1)·v) − w
        TV ≥ Q⁰(A) − Q¹(A), with the set A chosen on half of the rows and measured on the rest

    Each pair gets an equal part of alpha: half for the first bound, a quarter for each other.
    A group with no rows could have any law, so it makes the upper end 1.

    With `atom_groups`, the counts are by atom. Groups of two families share rows, so each is
    bounded alone, at α/2: √v becomes 1/√n₀ + 1/√n₁.
    """
    if atom_groups is None:
        atom_groups = one_family(np.shape(counts)[1])
    by_atom = np.ascontiguousarray(np.transpose(counts), dtype=np.int64)
    # The rows are split once, so that none both chooses a set and measures it.
    rows, held_out = (
        np.ascontiguousarray(by_group(table.T, atom_groups).T)
        for table in (by_atom, rng.binomial(by_atom, 0.5))
    )
    groups, contexts = rows.shape
    if groups < 2:
        return 0.0, 0.0
    pair_alpha = alpha / math.comb(groups, 2)
    family = {s: at for at, members in enumerate(atom_groups.tolist()) for s in members}
    sizes = rows.sum(axis=1)
    laws = _frequencies(rows)
    guesses = _frequencies(rows - held_out)

    low, high = 0.0, 0.0 if sizes.all() else 1.0
    for s, t in combinations(np.flatnonzero(sizes), 2):
        plug_in = _tv(laws[s], laws[t])
        if family[s] == family[t]:
            spread, part = math.sqrt(1 / sizes[s] + 1 / sizes[t]), pair_alpha
        else:
            spread, part = 1 / math.sqrt(sizes[s]) + 1 / math.sqrt(sizes[t]), pair_alpha / 2
        high = max(high, plug_in + spread * math.sqrt(math.log(2 / part) / 2))
        bias = spread * math.sqrt(contexts - 1) / 2
        by_bias = plug_in - bias - spread * math.sqrt(math.log(4 / part) / 2)
        chosen = guesses[s] > guesses[t]
        # Q^t(A) is bounded above by bounding its complement below.
        by_split = (
            _least_mass(held_out[s], chosen, pair_alpha / 8)
            + _least_mass(held_out[t], ~chosen, pair_alpha / 8)
            - 1
        )
        low = max(low, by_bias, min(by_split, plug_in))
    return low, min(high, 1.0)


def sample_notices(
    counts: np.ndarray, groups: tuple[Label, ...], families: int = 1, remedy: str | None = None
) -> list[str]:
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
    noise = chance_tv(counts[:, judged_pair(sizes)])
    used = np.count_nonzero(counts.any(axis=1))
    if noise > NOISY_TV and used > 2:
        notices.append(
            f"The contexts are too fine for the sample: with {used:,} contexts and "
            f"{sizes.sum() // families:,} rows, groups with the same law would show a TV near "
            f"{noise:.2f}. TV is biased upward, so the aware frontier looks better than can be "
            f"guaranteed. {remedy or coarsening_advice()}"
        )
    return notices


def judged_pair(sizes: np.ndarray) -> np.ndarray:
    """Tiny groups have their own notice, so contexts are judged by the smallest two of the rest."""
    return np.argsort(-sizes)[: max(2, np.count_nonzero(sizes >= TINY_GROUP))][-2:]


def is_survey(context: np.ndarray, group: np.ndarray, outcome: np.ndarray | None) -> bool:
    """Whether weighted rows are a sample. Masses list no cell twice with one outcome.

    Nor do records with fine features, but then most rows have a context to themselves.
    """
    kinds = 2 * (context.astype(np.int64) * (int(group.max()) + 1) + group)
    kinds += 0 if outcome is None else outcome > 0.5
    if len(kinds) > kinds.max() + 1 or len(np.unique(kinds)) < len(kinds):
        return True
    return len(kinds) > 2 * TINY_GROUP and len(np.unique(context)) > 0.9 * len(kinds)


def effective_counts(weights: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Counts at Kish's effective size, from each cell's sums of weights and of their squares."""
    totals = weights.sum(axis=0)
    sizes = np.maximum(totals**2 / np.maximum(squares.sum(axis=0), 1e-300), 1).round()
    return weights / totals * sizes


def set_aside(
    records: np.ndarray, groups: np.ndarray | None, share: float, rng: np.random.Generator
) -> np.ndarray:
    """How many of each row's records a random split takes: that share of each group's.

    With no `groups`, or with counts, each record tosses a coin. Overlapping groups need that, since
    a fixed share of each atom would leave their rows dependent.
    """
    if groups is None or records.max() > 1:
        return rng.binomial(records, share)
    shuffled = rng.permutation(np.flatnonzero(records))
    by_groups = shuffled[np.argsort(groups[shuffled], kind="stable")]
    aside = np.zeros_like(records)
    aside[by_groups] = np.diff(np.floor(np.arange(len(shuffled) + 1) * share + 1e-9))
    return aside


def _tv(first: np.ndarray, second: np.ndarray) -> float:
    return min(1.0, float(np.abs(first - second).sum()) / 2)


def _frequencies(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(rows.sum(axis=1, keepdims=True), 1)


def _least_mass(counts: np.ndarray, chosen: np.ndarray, alpha: float) -> float:
    """The one-sided Clopper–Pearson lower limit of the mass of the chosen contexts."""
    from scipy.special import betaincinv

    inside, total = int(counts @ chosen), int(counts.sum())
    return float(betaincinv(inside, total - inside + 1, alpha)) if inside else 0.0


def chance_tv(pair: np.ndarray) -> float:
    """Roughly the plug-in TV of two groups' (contexts, 2) counts, were their rows shuffled."""
    pooled = pair.sum(axis=1) / pair.sum()
    v = (1 / pair.sum(axis=0)).sum()
    # ½·E|difference| of a context by the normal approximation, capped at the context's mass.
    return float(np.minimum(np.sqrt(pooled * v / (2 * math.pi)), pooled).sum())


def furthest_pair(conditionals: np.ndarray) -> tuple[int, int]:
    """The two groups whose laws are TV apart. A lone group is paired with itself."""
    laws = np.ascontiguousarray(conditionals.T)
    gaps = {
        (first, second): np.abs(laws[first] - laws[second]).sum()
        for second in range(len(laws))
        for first in range(second)
    }
    return max(gaps, key=gaps.__getitem__, default=(0, 0))
