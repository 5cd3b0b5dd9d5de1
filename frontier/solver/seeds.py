"""Where the search starts: directions λ, which cost a sweep each, and strategies of Nature's."""

from collections.abc import Iterator, Sequence
from itertools import chain, permutations, product, zip_longest

import numpy as np

from frontier.game.criteria import (
    GROUP_CALIBRATION,
    GROUP_CALIBRATIONS,
    PARITIES,
    PARITY,
    WEIGHTED_CALIBRATION,
    WORST_CALIBRATION,
    thresholds,
)
from frontier.game.game import Game
from frontier.population.atoms import by_group
from frontier.solver.evidence import Direction


def directions(game: Game, rng: np.random.Generator) -> Iterator[tuple[str, Direction]]:
    """Directions with the name of their family, the families in turn."""
    effort = 10**9 // (game.masses.size * game.atoms * game.actions)
    most = min(max(effort, 16), 300)
    families: dict[str, Iterator[np.ndarray | None]] = {
        "opposed": _opposed(game, rng, 3 * most),
        "thresholds": _thresholds(game, rng, most),
        "ramps": _ramps(game, rng, 2 * most),
        # These are the dearest, and two groups are exact before the third turn.
        "random": chain([None, None], _random(game, rng, most // 4)),
    }
    for vectors in zip_longest(*families.values()):
        for family, vector in zip(families, vectors, strict=True):
            if vector is not None:
                yield family, Direction.near(game, vector)


def strategies(game: Game, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """An endless supply: Nature sets two camps of groups against each other, or plays at random."""
    nature, Q = game.nature, game.distribution
    camps = np.zeros(game.groups, dtype=int)
    camps[np.argmax(Q.shares)] = 1
    while True:
        # A cell goes with the camp that it weighs most in.
        pulls = ((camps - camps.mean()) / Q.shares)[Q.atoms.groups].sum(axis=0)
        if nature.cells_are_atoms:
            choices = np.broadcast_to(pulls > 0 if Q.overlaps else camps, game.masses.shape)
        else:
            choices = (game.masses * pulls) @ nature.signal > 0
        yield nature.extreme(choices * (nature.outcomes - 1))
        yield nature.random(game.contexts, rng)
        yield nature.extreme(rng.integers(nature.outcomes, size=choices.shape))
        camps[:] = rng.integers(2, size=game.groups)


def against(game: Game, strategy: np.ndarray) -> Iterator[Direction]:
    """For one strategy, the groups of highest mean outcome opposed to those of lowest."""
    Q, names = game.distribution, game.rules.built_in_names
    if names[0] in GROUP_CALIBRATIONS and set(names[1:2]) & set(PARITIES):
        positives = by_group(game.outcome_masses(strategy)[..., -1], Q.atoms.groups)
        order, signs = np.argsort(positives.sum(axis=0) / Q.shares), np.zeros(game.groups)
        for depth in range(game.groups // 2):
            signs[order[[depth, -1 - depth]]] = 1, -1
            yield Direction.near(game, _opposing(game, signs))


def _patterns(
    values: Sequence[float], length: int, most: int, rng: np.random.Generator
) -> np.ndarray:
    """Every sequence of these values, or a sample if they are too many."""
    if len(values) ** length <= most:
        return np.array(list(product(values, repeat=length)))
    return rng.choice(values, size=(most, length))


def _opposed(game: Game, rng: np.random.Generator, most: int) -> Iterator[np.ndarray]:
    """u_{s,a} = σ_s and price·w = −σ, for signs σ that sum to zero: the forecast drops out."""
    objective, laws = game.rules.built_in_names[0], game.distribution.conditionals.T
    if objective == WORST_CALIBRATION:  # pairs, the furthest apart first
        distances = np.array([np.abs(laws - law).sum(axis=1) for law in laws])
        pairs = sorted(permutations(range(game.groups), 2), key=lambda pair: -distances[pair])
        for s, t in pairs[:most]:
            yield _opposing(game, np.eye(game.groups)[s] - np.eye(game.groups)[t])
    elif objective in GROUP_CALIBRATIONS:
        is_weighted = objective == WEIGHTED_CALIBRATION
        for signs in _patterns([1, -1] if is_weighted else [1, -1, 0], game.groups, most, rng):
            while signs.sum() and 3**game.groups > most and not is_weighted:  # balance a sample
                signs[rng.choice(np.flatnonzero(signs == np.sign(signs.sum())))] = 0
            if np.ptp(signs) == 2 and (is_weighted or not signs.sum()):
                yield _opposing(game, signs)


def _opposing(game: Game, signs: np.ndarray) -> np.ndarray:
    names, parts, shares = game.rules.built_in_names, game.payoffs.slices, game.distribution.shares
    units = pulls = signs
    if names[0] == WORST_CALIBRATION:
        units = pulls = signs / np.abs(signs).sum()
    elif names[0] == WEIGHTED_CALIBRATION:  # the heavier camp is scaled down to the lighter
        above, below = shares[signs > 0].sum(), shares[signs < 0].sum()
        units = signs * min(above, below) / np.where(signs > 0, above, below)
        pulls = units * shares
    vector = parity_prices(game, -pulls)
    vector[parts[0]] = np.repeat(units, game.actions)
    return vector


def parity_prices(game: Game, prices: np.ndarray) -> np.ndarray:
    """A λ that puts these prices on the groups' mean forecasts, if a constraint is a parity."""
    names, vector = game.rules.built_in_names, np.zeros(game.payoffs.size)
    if place := next((k for k, name in enumerate(names) if k and name in PARITIES), None):
        if names[place] != PARITY:  # a mean is the sum of its tails, each times its step
            forecasts = game.rules.forecasts
            prices = np.outer(np.diff(thresholds(forecasts), prepend=forecasts.min()), prices)
        vector[game.payoffs.slices[place]] = prices.ravel()
    return vector


def apart(game: Game) -> Iterator[Direction]:
    """Two groups are set as far apart as the signal allows: in the mean, or in every context."""
    opposed = _opposing(game, np.array([1.0, -1.0]))
    yield Direction.near(game, opposed)
    opposed[game.payoffs.slices[0].stop :] = 0
    yield Direction.near(game, opposed)
    if not game.distribution.overlaps:
        first, second = signal = game.nature.signal
        rates = signal @ (second > first)
        opposed[game.payoffs.slices[0]] = np.sign(game.rules.forecasts - rates[:, None]).ravel()
        yield Direction.near(game, opposed)


def _thresholds(game: Game, rng: np.random.Generator, most: int) -> Iterator[np.ndarray]:
    """u_{s,a} = sign(a − c_s) for each calibration criterion, with c_s where no action lies."""
    forecasts = game.rules.forecasts
    fenced = np.r_[-1.0, np.sort(forecasts), 2.0]
    middles = (fenced[1:] + fenced[:-1]) / 2
    widest = middles[1:-1][np.argsort(-np.diff(fenced[1:-1]).round(12), kind="stable")[:1]]
    cuts = list(dict.fromkeys([middles[1], middles[-2], middles[0], middles[-1], *widest]))
    for name, part in zip(game.rules.built_in_names, game.payoffs.slices, strict=True):
        if name in ("calibration", *GROUP_CALIBRATIONS):
            length = (part.stop - part.start) // game.actions
            alike = np.repeat(np.array(cuts)[:, None], length, axis=1)
            patterns = np.concatenate([alike[:1], _patterns(cuts, length, most, rng), alike])
            for pattern in dict.fromkeys(map(tuple, patterns)):
                vector = np.zeros(game.payoffs.size)
                vector[part] = np.sign(forecasts - np.array(pattern)[:, None]).ravel()
                yield vector


def _ramps(game: Game, rng: np.random.Generator, most: int) -> Iterator[np.ndarray]:
    """Along the forecasts, the middle groups' u turn from −1 to 1, one group after another.

    A Nature that can only set the groups a little apart then moves each context's rates to where
    its groups balance, so that no other forecast is cheaper.
    """
    groups, p, forecasts = game.groups, game.nature.awareness, game.rules.forecasts
    if groups < 3 or not 0 < p < 1 or game.rules.built_in_names[0] != GROUP_CALIBRATION:
        return
    for _ in range(most):
        fixed = rng.integers(1, (groups + 1) // 2)  # at each end
        margin, turning = p / 2 * rng.uniform(0.3, 1), groups - 2 * fixed
        turns = (forecasts - margin) / (1 - 2 * margin) * turning - np.arange(turning)[:, None]
        ends = np.ones((fixed, game.actions))
        u = rng.permutation(np.vstack([ends, np.clip(2 * turns - 1, -1, 1), -ends]))
        leans = u.mean(axis=1) if rng.random() < 0.5 else np.trunc(u.mean(axis=1))
        vector = parity_prices(game, -leans * rng.choice([0, 0.25, 0.5, 0.75, 1]))
        vector[game.payoffs.slices[0]] = u.ravel()
        yield vector


def _random(game: Game, rng: np.random.Generator, count: int) -> Iterator[np.ndarray]:
    """Points on the boundary of each polytope, dense or sparse, at random prices."""
    payoffs = game.payoffs
    for index in range(count):
        pieces: list[np.ndarray] = []
        for measure, part in zip(payoffs.measures, payoffs.slices, strict=True):
            length = part.stop - part.start
            draw = rng.standard_normal(length)
            if index % 2:
                draw *= rng.random(length) < 3 / length
            cone, size = measure.cone_part(draw if length > 1 else -np.abs(draw))
            price = rng.exponential(0.5) * (index % 3 > 0) if pieces else 1.0
            pieces.append(cone * price / (size or 1.0))
        yield np.concatenate(pieces)
