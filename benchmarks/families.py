"""Families of games with outcomes, at any size. No two contexts are proportional."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, softmax

import frontier as fr

Arrays = tuple[np.ndarray, np.ndarray]  # masses and outcome rates, both (contexts, groups)


def independent(contexts: int, groups: int, rng: np.random.Generator) -> Arrays:
    """The rates know nothing of the laws, and differ by group."""
    shape = contexts, groups
    return rng.random(shape) ** 2, rng.random(shape) ** np.geomspace(0.5, 2, groups)


def correlated(contexts: int, groups: int, rng: np.random.Generator) -> Arrays:
    """Every group's rate follows the first half of the groups' share of the context."""
    masses = rng.random((contexts, groups)) ** 2
    lean = masses[:, : groups // 2].sum(axis=1, keepdims=True) / masses.sum(axis=1, keepdims=True)
    return masses, np.clip(lean + 0.2 * rng.standard_normal(masses.shape), 0, 1)


def latent(contexts: int, groups: int, rng: np.random.Generator) -> Arrays:
    """Three hidden features drive both the laws and the rates."""
    features = rng.standard_normal((contexts, 3))
    masses = softmax(features @ rng.standard_normal((3, groups)), axis=1)
    slopes = rng.standard_normal((3, 1)) + 0.3 * rng.standard_normal((3, groups))
    return masses, expit(features @ slopes + 0.3 * rng.standard_normal(groups))


def heavy_tailed(contexts: int, groups: int, rng: np.random.Generator) -> Arrays:
    """A few contexts hold most of the mass, and some groups are rare."""
    masses, rates = correlated(contexts, groups, rng)
    sizes = rng.pareto(1.1, (contexts, 1)) + 0.01
    return masses * sizes * rng.lognormal(0, 1, masses.shape) / 1.5 ** np.arange(groups), rates


def _from_table(name: str) -> Callable[[int, int, np.random.Generator], Arrays]:
    def family(contexts: int, groups: int, rng: np.random.Generator) -> Arrays:
        """A real table, its contexts and groups cut into pieces that differ at random."""
        Q = fr.example(name)
        rows = rng.integers(len(Q.contexts), size=contexts)
        columns = np.argsort(-Q.shares)[np.arange(groups) % len(Q.groups)]
        masses, rates = Q.masses[rows][:, columns], Q.outcome_rates[rows][:, columns]
        noise = rng.standard_normal((2, contexts, groups))
        return masses * np.exp(0.5 * noise[0]), np.clip(rates + 0.1 * noise[1], 0, 1)

    return family


FAMILIES = {
    "independent": independent,
    "correlated": correlated,
    "latent": latent,
    "heavy-tailed": heavy_tailed,
    "COMPAS": _from_table("compas-all"),
    "Adult": _from_table("adult"),
}
# δ as a share of the widest gap between two groups' mean outcomes, past which parity is free.
LEVELS = {"tight": 0.1, "loose": 0.8}


def game(family: str, contexts: int, groups: int) -> fr.Distribution:
    masses, rates = FAMILIES[family](contexts, groups, np.random.default_rng(0))
    return fr.Distribution.from_joint(masses, outcome_rates=rates)


def delta(Q: fr.Distribution, level: str) -> float:
    return LEVELS[level] * float(np.ptp((Q.conditionals * Q.outcome_rates).sum(axis=0)))
