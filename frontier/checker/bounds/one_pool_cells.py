"""The one-pool bound for any number of contexts: a majorant in each cell, tried at its corners."""

from collections.abc import Iterator
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from frontier.base.files import Document
from frontier.checker.bounds.one_pool import (
    live_laws,
    narrowed_promise,
    positive_parts,
    stored_place,
    stored_weights,
)
from frontier.checker.entries import numbers, position, require
from frontier.checker.setting import Promise, Setting, stored_delta

MOST_GROUPS, MOST_WEIGHTED_GROUPS = 8, 6
TILT = 1e-7  # any sign gives a majorant; this one does not hang on a rounding error

CROSSINGS = np.array([(0, 0), (0, 1), (0, -1), (1, 1), (-1, -1)], dtype=np.int16)
ACROSS, UP, DIAGONAL = (1, 0), (0, 1), (1, 1)


class _Points(NamedTuple):
    """The corners and the rays."""

    is_ray: np.ndarray
    forms: np.ndarray  # (forms, points)
    terms: np.ndarray  # (points, terms): P(μ), P(σ), P(−σ), |μ|₁/2, μ − σ and the saving


def pool_by_cells(setting: Setting, parameters: Document) -> Promise:
    weights = stored_weights(setting, parameters, "pool-by-cells")
    require(all(weight.is_integer() for weight in weights), "cells need whole weights")
    most = MOST_GROUPS if max(weights) == 1 else MOST_WEIGHTED_GROUPS
    require(setting.groups <= most, "pool-by-cells is too large")
    delta, place = stored_delta(parameters), stored_place(parameters)
    setting.shared(parameters["cells"])
    highest = setting.once(_highest, weights, delta, place, parameters["cells"])
    return narrowed_promise(setting, weights, highest, delta)


def _highest(
    setting: Setting, weights: tuple[float, ...], delta: float, place: float, certificate: int
) -> float:
    stored, points, laws = (
        setting.shared(certificate),
        setting.once(_points, weights),
        live_laws(setting),
    )
    splits, majorants = list(stored["splits"]), iter(stored["majorants"])
    require(splits.count(-1) == len(stored["majorants"]), "a cell lacks its majorant")
    waiting, highest = [np.arange(len(points.is_ray))], 0.0
    for split in splits:
        require(waiting, "the tree has more cells than its splits make")
        inside = waiting.pop()
        if split == -1:
            values = points.terms.take(inside, axis=0) @ _majorant(
                laws, next(majorants), place, delta
            )
            require(np.isfinite(values).all(), "a majorant is not finite")
            require((values[points.is_ray[inside]] <= 0).all(), "a majorant rises along a ray")
            highest = values.max(initial=highest)
        else:
            form = points.forms[position(split, len(points.forms), "form")][inside]
            waiting += [inside[form <= 0], inside[form >= 0]]
    require(not waiting, "the cells do not cover every case")
    return highest


def _majorant(laws: np.ndarray, stored: Document, place: float, delta: float) -> np.ndarray:
    """The coefficients of the terms."""
    count, groups = len(stored["lambdas"]), laws.shape[1]
    alphas = numbers(stored["alphas"], (2,), "a majorant's pair of α")
    lambdas = numbers(stored["lambdas"], (count,), "a majorant's list of λ")
    require((alphas >= 0).all() and (lambdas >= 0).all(), "a majorant has a negative weight")
    y, total = np.zeros(groups), lambdas.sum()
    if count:
        directions = numbers(stored["directions"], (count, groups), "a majorant's directions")
        y = np.sign(laws @ (directions - TILT).T) @ lambdas @ laws / 2
    betas = ([1 - place, place] - alphas - total).clip(0)
    pooled = min(
        beta / cover for beta, cover in zip(betas, (1 - place, place), strict=True) if cover
    )
    return np.concatenate([[total + alphas.sum()], total / 2 + betas, [-delta], -y, [-pooled]])


def _points(setting: Setting, weights: tuple[float, ...]) -> _Points:
    laws, ends = live_laws(setting), np.array(weights, dtype=np.int16)
    rays = np.array([s - t for s, t in permutations(np.eye(len(ends), dtype=np.int16), 2)])
    points = np.concatenate([np.stack([rays, 0 * rays]), *_corners(ends)], axis=1)
    (mu, sigma), is_ray = points, np.arange(points.shape[1]) < len(rays)
    # With unequal weights, a bound on Σσ would make corners that are not listed.
    totals = [(sigma.sum(axis=1, dtype=np.int16) - k) * ~is_ray for k in (1, 2, 3, 4)]
    forms = np.array([*(mu - sigma).T, *mu.T, *sigma.T, *(totals if max(weights) == 1 else [])])

    def parts(vectors: np.ndarray) -> np.ndarray:
        digits = (vectors - vectors.min()).T
        codes = np.ravel_multi_index(tuple(digits), digits.max(axis=1) + 1)
        _, first, which = np.unique(codes, return_index=True, return_inverse=True)
        return positive_parts(laws, vectors[first])[which]

    p = setting.nature.awareness
    kappa = max(p / 2 - 2 * setting.rho, 0.0) / (1 - p) if p < 1 else 0.0
    saving = kappa * (sum(weights) - np.abs(sigma).sum(axis=1)) * ~is_ray
    terms = [parts(mu), parts(sigma), parts(-sigma), np.abs(mu).sum(axis=1) / 2, mu - sigma, saving]
    return _Points(is_ray, forms, np.column_stack(terms))


def _corners(ends: np.ndarray) -> Iterator[np.ndarray]:
    """Batches of (μ or σ, corners, groups): crossings, moved along lines until the sums vanish."""
    groups = len(ends)
    moves = list(product(range(groups), (ACROSS, UP, DIAGONAL)))
    # With equal weights, no whole point lies between two crossings on the other lines.
    singles = (ACROSS,) if ends.max() == 1 else (ACROSS, DIAGONAL)
    pairs = [(a, b) for a, b in combinations(moves, 2) if a[1] != b[1] and ends.max() > 1]
    for chosen in [*((move,) for move in moves if move[1] in singles), *pairs]:
        starts = [5] * groups
        for s, line in chosen:
            starts[s] = 3 if line == ACROSS and starts[s] == 5 else 1  # three lines run across
        picks = np.indices(starts, dtype=np.int8).reshape(groups, -1).T
        points = CROSSINGS.T[:, picks] * ends
        lines = np.array([line for _, line in chosen]).T[: len(chosen)]
        lengths = np.linalg.inv(lines).round() @ -points.sum(axis=2)[: len(chosen)]
        for (s, line), length in zip(chosen, lengths.astype(np.int16), strict=True):
            points[:, :, s] += np.outer(line, length).astype(np.int16)
        is_kept = (np.abs(points[1]) <= ends).all(axis=1) & (points[1].sum(axis=1) >= 0)
        if chosen != (moves[0],):  # a group that has reached a crossing is listed with fewer moves
            for s, _ in chosen:
                is_kept &= (
                    (points[:, :, s].T[:, None] != ends[s] * CROSSINGS).any(axis=2).all(axis=1)
                )
        yield points[:, is_kept]


TWINS = {"pool-by-cells": pool_by_cells}
