"""Passes over all contexts, on all cores. Chunks are fixed, so threads never change a result."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from frontier.base.compiled import kernel
from frontier.game.game import Game
from frontier.game.stage import Stage, fill_stage, first_least, new_stage, read_nature, solve_stage

CHUNK = 16_384
STAGE_WORK = 10**7  # cells² × actions in a chunk of stage games: about a tenth of a second

Result = TypeVar("Result")


def _in_chunks(work: Callable[[slice], Result], contexts: int, size: int = CHUNK) -> list[Result]:
    chunks = [slice(start, start + size) for start in range(0, contexts, size)]
    if len(chunks) == 1:
        return [work(chunks[0])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, chunks))


def best_strategy(
    game: Game, direction: np.ndarray, seconds_left: Callable[[], float] = lambda: math.inf
) -> np.ndarray:
    """Nature's optimal strategy in the stage games of a direction λ.

    The contexts for which no time is left get the middle of Nature's limits, which is as valid.
    """
    costs, nature = game.costs(direction), game.nature
    weights = np.full((game.contexts, nature.cells, nature.outcomes), 1 / nature.outcomes)
    work = (nature.cells * (nature.outcomes - 1)) ** 2 * game.actions + costs[0].size

    def solve(chunk: slice) -> None:
        if seconds_left() <= max(0.1 * work / STAGE_WORK - 0.5, 0):  # one game cannot be stopped
            return
        stage = new_stage(nature.cells, nature.outcomes, costs.shape[3])
        limits = nature.limits[chunk] if len(nature.limits) > 1 else nature.limits
        _solve_stages(
            costs,
            game.kinds[chunk],
            game.masses[chunk],
            nature.signal,
            limits,
            stage,
            weights[chunk],
        )

    _in_chunks(solve, game.contexts, min(max(STAGE_WORK // work, 1), CHUNK))
    return nature.strategy(weights)


def cheapest_actions(
    game: Game, direction: np.ndarray, outcome_masses: np.ndarray
) -> tuple[np.ndarray, float]:
    """Each context's action of least ⟨λ, m_x(a, q)⟩, and the sum of those least costs."""
    costs = game.costs(direction)
    cheapest = np.empty(game.contexts, dtype=np.int64)

    def price(chunk: slice) -> float:
        room = np.empty(costs.shape[3])
        return _price(costs, game.kinds[chunk], outcome_masses[chunk], room, cheapest[chunk])

    return cheapest, math.fsum(_in_chunks(price, game.contexts))


@kernel
def _solve_stages(
    costs: np.ndarray,
    kinds: np.ndarray,
    masses: np.ndarray,
    signal: np.ndarray,
    limits: np.ndarray,
    stage: Stage,
    weights: np.ndarray,
) -> None:
    for x in range(len(masses)):
        fill_stage(costs[kinds[x]], masses[x], signal, limits[min(x, len(limits) - 1)], stage.games)
        solve_stage(stage)
        read_nature(stage)
        for cell in range(weights.shape[1]):
            for choice in range(weights.shape[2]):
                weights[x, cell, choice] = stage.nature[cell, choice]


@kernel
def _price(
    costs: np.ndarray,
    kinds: np.ndarray,
    outcome_masses: np.ndarray,
    totals: np.ndarray,
    cheapest: np.ndarray,
) -> float:
    contexts, groups, outcomes = outcome_masses.shape
    total = 0.0
    for x in range(contexts):
        for a in range(len(totals)):
            totals[a] = 0.0
        for s in range(groups):
            for y in range(outcomes):
                mass, row = outcome_masses[x, s, y], costs[kinds[x], s, y]
                if mass != 0.0:
                    for a in range(len(totals)):
                        totals[a] += mass * row[a]
        cheapest[x] = first_least(totals, len(totals))
        total += totals[cheapest[x]]
    return total
