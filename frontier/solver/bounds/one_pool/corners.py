"""The corners and rays (μ, σ) at which a majorant is checked, with all that it needs of them."""

import math

import numpy as np

from frontier.solver.bounds.one_pool.balanced import positive_parts
from frontier.solver.deadline import Deadline
from frontier.solver.highs import OutOfTimeError

MOST_GROUPS, MOST_WEIGHTED_GROUPS = 8, 6
MOST_PRODUCTS = 10**9  # distinct vectors × contexts
TOTALS = np.arange(1, 5)  # with equal weights, Σσ − k is a form for these k
CROSSINGS = np.array([[0, 0, 0, 1, -1], [0, 1, -1, 1, -1]], dtype=np.int16)  # (μ_s, σ_s) / c_s

Path = tuple[tuple[int, int], ...]  # a cell: forms, each with its sign
Points = tuple[np.ndarray, np.ndarray]  # μ and σ, each as (groups, points)


def is_in_reach(contexts: int, weights: np.ndarray) -> bool:
    groups, is_even = len(weights), weights.max() == 1
    if groups > (MOST_GROUPS if is_even else MOST_WEIGHTED_GROUPS):
        return False
    return groups ** (1 if is_even else 2) * 3 ** (groups - 1) * contexts <= MOST_PRODUCTS


class Corners:
    """A majorant's value is features·coefficients − δ·fees. The rays come first.

    The features are P(μ), P(σ), P(−σ), σ − μ, and −κ·(C − |σ|₁), where κ is the `saving`. The forms
    are μ − σ, μ, σ and then Σσ − k.
    """

    def __init__(
        self, laws: np.ndarray, weights: np.ndarray, saving: float, deadline: Deadline
    ) -> None:
        self.laws, self.groups = laws, len(weights)
        unit, eye = int(weights.max()), np.eye(self.groups, dtype=np.int16)
        rays = unit * (eye[:, :, None] - eye[:, None, :])[:, eye == 0]
        self.rays = rays.shape[1]
        parts = [(rays, 0 * rays), *_vertices(weights.astype(np.int16))]
        mu, sigma = (np.concatenate(side, axis=1) for side in zip(*parts, strict=True))
        totals = sigma.sum(axis=0, dtype=np.int16)

        excesses = (totals - TOTALS[: len(TOTALS) * (unit == 1), None]).astype(np.int16)
        excesses[:, : self.rays] = 0
        self.forms = np.concatenate([mu - sigma, mu, sigma, excesses])
        self._signs = np.zeros(len(totals), dtype=np.int64)
        for number, form in enumerate(self.forms):
            if deadline.passed:
                raise OutOfTimeError
            self._signs += np.where(form > 0, _bit(number, 1), (form < 0) * _bit(number, -1))

        self.features = np.empty((len(totals), 4 + self.groups))
        self.features[:, 0] = _tabulated(laws, mu, deadline)
        self.features[:, 1] = _tabulated(laws, sigma, deadline)
        self.features[:, 2] = self.features[:, 1] - totals
        self.features[:, 3:-1] = (sigma - mu).T
        self.features[:, -1] = saving * (np.abs(sigma).sum(axis=0) - weights.sum())
        self.features[: self.rays, -1] = 0
        self.features /= unit
        self.fees = np.abs(mu).sum(axis=0) / (2 * unit)

    def inside(self, path: Path) -> np.ndarray:
        barred = sum(_bit(form, -sign) for form, sign in path)
        return np.flatnonzero((self._signs & barred) == 0)


def _bit(form: int, sign: int) -> int:
    return 1 << (2 * form + (sign > 0))


def _tabulated(laws: np.ndarray, vectors: np.ndarray, deadline: Deadline) -> np.ndarray:
    """P at each column. Few of them are distinct."""
    shifted = vectors - vectors.min(axis=1, keepdims=True)
    keys = np.ravel_multi_index(tuple(shifted), shifted.max(axis=1) + 1)
    _, firsts, copies = np.unique(keys, return_index=True, return_inverse=True)
    return positive_parts(laws, vectors[:, firsts].T, deadline)[copies]


def _vertices(weights: np.ndarray) -> list[Points]:
    """Every group is at a crossing, but for one that balances μ and one that may balance σ."""
    groups, found = len(weights), []

    def keep(mu: np.ndarray, sigma: np.ndarray, is_new: np.ndarray) -> None:
        is_inside = (np.abs(sigma) <= weights[:, None]).all(axis=0) & (sigma.sum(axis=0) >= 0)
        found.append((mu[:, is_inside & is_new], sigma[:, is_inside & is_new]))

    for r, weight in enumerate(weights):
        mu, sigma = _at_crossings(weights, [r])
        mu[r], spare = -mu.sum(axis=0), -sigma.sum(axis=0)
        for end in (-weight, 0, weight):
            sigma[r] = end
            keep(mu, sigma, (r == 0) | ((mu[r] != 0) & (mu[r] != end)))
        if weights.max() == 1:
            continue
        for between in (mu[r], spare):
            sigma[r] = between
            keep(mu, sigma, between % weight != 0)
        for t in set(range(groups)) - {r}:
            mu, sigma = _at_crossings(weights, [r, t])
            owed, spare = -mu.sum(axis=0), -sigma.sum(axis=0)
            for end, follows in [(owed, 0), *((e * weight, f) for e in (-1, 0, 1) for f in (0, 1))]:
                sigma[r], sigma[t] = end, spare - end
                mu[t] = follows * sigma[t]
                mu[r] = owed - mu[t]
                keep(mu, sigma, sigma[t] % weights[t] != 0)
    return found


def _at_crossings(weights: np.ndarray, but: list[int]) -> Points:
    """Every way to put the groups at crossings, with those in `but` at the origin."""
    counts = [1 if s in but else 5 for s in range(len(weights))]
    choices = np.indices(counts, dtype=np.int8).reshape(len(weights), math.prod(counts))
    return CROSSINGS[0][choices] * weights[:, None], CROSSINGS[1][choices] * weights[:, None]
