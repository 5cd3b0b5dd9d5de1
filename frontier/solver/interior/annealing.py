"""Rough prices, by Newton's method on a smoothed dual that is made sharper step by step.

At a temperature T, each context plays an action with a chance proportional to exp(−cost / T).
A logarithmic barrier keeps the frame's slacks positive.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from frontier.base.compiled import kernel
from frontier.solver.interior.program import GOLDEN, Choices, Program, longest_step

HOT = 0.5
COOLING = 0.4
LEANING = 20.0  # the weight of squared error over T: among tied actions, the accurate are likelier
CENTRED = 0.2  # T falls once a step would gain less than this share of what smoothing costs
MOST_STEPS = 120
PATIENCE = 25  # steps at one temperature
DRAWS = 30  # pairs drawn for each row, to estimate the curvature


class Point(NamedTuple):
    prices: np.ndarray
    frame_values: np.ndarray  # z
    temperature: float
    barrier: float
    bound: float = -np.inf  # about the lower bound that the prices give
    undecided: float = np.inf  # contexts that play more than one action
    is_last: bool = False


class Softened(NamedTuple):
    """One pass over the contexts."""

    value: float  # Σ m_x·softmin
    blur: float  # what the soft policy pays above the cheapest one
    error: float  # the part of its cost that is squared error
    cheapest: float
    mean: np.ndarray
    undecided: int
    draws: np.ndarray  # (3, pairs): a context and two actions, drawn from the soft policy
    weights: np.ndarray


def hot_start(program: Program) -> Point:
    prices = program.first_prices()
    slacks = program.slacks(prices)
    return Point(prices, 1 / len(slacks) / slacks, HOT, 1 / len(slacks))


class Annealing:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._features = program.features.astype(np.float32)
        self._masses = program.masses.astype(np.float32)

    def cool(self, target: np.ndarray, start: Point) -> Iterator[Point]:
        """The point at which each temperature is left, and last the one where Newton stalls."""
        program = self._program
        prices, values, temperature, barrier, *_ = start
        slacks, soft = program.slacks(prices), self._soften(prices, temperature)
        radius, spent = 200.0, 0
        for steps_left in reversed(range(MOST_STEPS)):
            gradient = soft.mean - target
            residual = gradient + program.frame @ (barrier / slacks)
            matrix = self._curvature(soft, temperature)
            drift = blas.dsymv(1.0, matrix.T, prices, lower=True)  # −T·∂gradient/∂T
            # A rare action has next to no curvature, so its prices get a trust region.
            own = program.actions * program.own
            pull = np.linalg.norm(residual[:own].reshape(program.actions, -1), axis=1)
            matrix[np.diag_indices(own)] += pull.repeat(program.own) / (radius * temperature)
            newton = program.solver(matrix, values / slacks)
            step = newton(residual)
            slope = step @ residual
            is_centred = slope < CENTRED * (soft.blur + barrier * len(slacks))
            spent = 0 if is_centred else spent + 1
            is_stalled = not steps_left or (spent > PATIENCE and temperature < 0.01)
            if is_centred or is_stalled:
                bound = soft.cheapest - soft.error - target @ prices
                yield Point(prices, values, temperature, barrier, bound, soft.undecided, is_stalled)
            if is_stalled:
                return
            if is_centred:
                barrier = max(soft.blur / len(slacks), temperature / len(self._masses))
                aim = gradient + program.frame @ (COOLING * barrier / slacks)
                step = newton(aim - (1 - COOLING) * drift)
            change = program.frame_transposed @ step
            length = longest_step(slacks, change)
            if is_centred:
                fall = 1 - (1 - COOLING) * length
                temperature, barrier = fall * temperature, fall * barrier
                soft = self._soften(prices + length * step, temperature)
            else:
                for tries in range(8):
                    trial = self._soften(prices + length * step, temperature)
                    rise = trial.value - soft.value - length * (target @ step)
                    rise += barrier * np.log1p(length * change / slacks).sum()
                    if rise >= 0.1 * length * slope or tries == 7:
                        break
                    length *= 0.4
                soft, radius = trial, radius * (0.5 if tries else 2)
            growth = (barrier - values * change) / slacks - values
            values = values + longest_step(values, growth) * growth
            prices, slacks = prices + length * step, slacks + length * change

    def blocks(self, point: Point, count: int) -> np.ndarray:
        """Equal blocks of contexts, in the order of their likeliest action and then their mean."""
        program, keys = self._program, np.empty(len(self._masses))
        costs = program.feature_costs(point.prices, LEANING * point.temperature)
        places = np.arange(program.actions, dtype=np.float32) / program.actions
        for chunk, odds, _ in self._odds(costs, point.temperature):
            keys[chunk] = odds.argmax(axis=0) + places @ odds / odds.sum(axis=0)
        blocks = np.empty(len(keys), dtype=np.int64)
        blocks[np.argsort(keys, kind="stable")] = np.arange(len(keys)) * count // len(keys)
        return blocks

    def _curvature(self, soft: Softened, temperature: float) -> np.ndarray:
        contexts, actions = soft.draws[0].repeat(2), soft.draws[1:].T.ravel()
        weights, bounds = (
            (2 * soft.weights / temperature).repeat(2),
            np.arange(0, len(actions) + 1, 2),
        )
        columns = self._program.columns(contexts, actions)
        return self._program.curvature(Choices(columns, actions, weights, bounds))

    def _odds(
        self, costs: np.ndarray, temperature: float
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """By chunks: exp(−(cost − least) / T) as (actions, contexts), and −least / T.

        Single precision is rough, so costs are measured from their mean over the actions.
        """
        scores = ((costs.T - costs.mean(axis=1)) / -temperature).astype(np.float32)
        for chunk in self._program.chunks():
            odds = scores @ self._features[chunk].T
            top = odds.max(axis=0)
            odds -= top
            yield chunk, np.exp(np.maximum(odds, -20, out=odds), out=odds), top

    def _soften(self, prices: np.ndarray, temperature: float) -> Softened:
        program = self._program
        costs = program.feature_costs(prices, LEANING * temperature)
        cheapest, spread = program.totals @ costs.mean(axis=1), 0.0
        plays, undecided, draws, weights = np.zeros(costs.shape), 0, [], []
        for chunk, played, top in self._odds(costs, temperature):
            masses, total = self._masses[chunk], played.sum(axis=0)
            played *= masses / total
            cheapest -= temperature * (top @ program.masses[chunk])
            spread += np.log(total) @ program.masses[chunk]
            plays += (played @ self._features[chunk]).T
            undecided += int(np.count_nonzero(total > 1.001))
            each = -(-DRAWS * program.size * len(masses) // (program.actions * len(self._masses)))
            room = np.empty((3, program.actions * each), np.int64)
            weight = np.empty(room.shape[1])
            drawn = _draw_pairs(played, masses, 1 / masses, each, room, weight)
            room[0] += chunk.start
            draws.append(room[:, :drawn])
            weights.append(weight[:drawn])
        plays *= (program.totals / np.maximum(plays.sum(axis=1), 1e-300))[:, None]
        return Softened(
            value=cheapest - temperature * spread,
            blur=max(float((plays * costs).sum()) - cheapest, 1e-9 * temperature),
            error=LEANING * temperature * (plays * program.errors).sum(),
            cheapest=cheapest,
            mean=program.mean(plays),
            undecided=undecided,
            draws=np.hstack(draws),
            weights=np.hstack(weights),
        )


@kernel
def _draw_pairs(
    played: np.ndarray,
    masses: np.ndarray,
    inverses: np.ndarray,
    each: int,
    draws: np.ndarray,
    weights: np.ndarray,
) -> int:
    """Draw `each` contexts for each action, at even steps of m·p·(1 − p), and a rival for each.

    Then Σ weight·(g − g′)(g − g′)ᵀ estimates Σ m·Cov(g), however rare an action is.
    """
    actions, contexts = played.shape
    uniform, drawn = 0.5, 0
    for a in range(actions):
        row, total = played[a], np.float32(0)
        for x in range(contexts):
            total += row[x] * (masses[x] - row[x]) * inverses[x]
        if total <= 1e-30:
            continue
        stride, left = total / each, each
        position = 0.5 * stride
        for x in range(contexts):
            position -= row[x] * (masses[x] - row[x]) * inverses[x]
            if position < 0 and left > 0 and drawn < len(weights):
                times = min(int(-position / stride) + 1, left)
                position += times * stride
                left -= times
                uniform = (uniform + GOLDEN) % 1.0
                rest, rival = uniform * (masses[x] - row[x]), a
                for b in range(actions):
                    if b != a and rest >= 0:
                        rest, rival = rest - played[b, x], b
                draws[0, drawn], draws[1, drawn], draws[2, drawn] = x, min(a, rival), max(a, rival)
                weights[drawn] = times * stride / 2
                drawn += rival != a
    return drawn
