"""Passes over all contexts, on all cores. Chunks are fixed, so threads never change a result."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from scipy import sparse

from frontier.base.compiled import plain, quickest
from frontier.base.threads import one_thread
from frontier.game.game import Game
from frontier.game.stage import Stage, fill_stage, new_stage, read_nature, solve_stage

CHUNK = 16_384
STAGE_WORK = 10**7  # cells² × actions in a chunk of stage games: about a tenth of a second
IN_PYTHON = 6e-7  # about the seconds that Python takes for one pass over an entry of a tableau
PRICED = 2**16  # contexts × actions at a time, to stay in the processor's cache
STRAIGHT = 1e-14  # a bend of this share of the costs is rounding error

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
    nature = game.nature
    weights = np.full((game.contexts, nature.cells, nature.outcomes), 1 / nature.outcomes)
    if nature.is_fixed:
        return nature.strategy(weights)
    costs, signal = _at_corners(game.costs(direction)), np.array(nature.signal, order="C")
    work = (nature.cells * (nature.outcomes - 1)) ** 2 * costs.shape[3] + costs[0].size
    entries = new_stage(nature.cells, nature.outcomes, costs.shape[3]).tableau.size
    solve_stages = _stage_solver(IN_PYTHON * game.contexts * entries * (nature.cells + 2))

    def solve(chunk: slice) -> None:
        if seconds_left() <= max(0.1 * work / STAGE_WORK - 0.5, 0):  # one game cannot be stopped
            return
        stage = new_stage(nature.cells, nature.outcomes, costs.shape[3])
        limits = nature.limits[chunk] if len(nature.limits) > 1 else nature.limits
        solve_stages(
            costs,
            game.kinds[chunk],
            game.masses[chunk],
            signal,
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
    costs = game.costs(direction).reshape(-1, game.actions)
    masses = outcome_masses.reshape(game.contexts, -1)
    cheapest, least = np.empty(game.contexts, dtype=np.int64), np.empty(game.contexts)
    step = max(PRICED // game.actions, 1)

    def price(chunk: slice) -> float:
        for start in range(*chunk.indices(game.contexts)[:2], step):
            part = slice(start, min(start + step, chunk.stop))
            totals = _placed(masses[part], game.kinds[part], len(costs)) @ costs
            cheapest[part] = totals.argmin(axis=1)
            least[part] = totals[np.arange(len(totals)), cheapest[part]]
        return least[chunk].sum()

    with one_thread():
        return cheapest, math.fsum(_in_chunks(price, game.contexts))


def _placed(masses: np.ndarray, kinds: np.ndarray, columns: int) -> np.ndarray | sparse.csr_array:
    """Each context's masses, in the columns of its kind."""
    contexts, width = masses.shape
    if width == columns:
        return masses
    places = kinds[:, None] * width + np.arange(width)
    entries = masses.ravel(), places.ravel(), np.arange(contexts + 1) * width
    return sparse.csr_array(entries, shape=(contexts, columns))


def _at_corners(costs: np.ndarray) -> np.ndarray:
    """Without the actions that cost just what an even mixture of their two neighbours does.

    A threshold on the forecast leaves four actions of any even grid.
    """
    rows = costs.reshape(-1, costs.shape[3])
    bends = np.abs(np.diff(rows, n=2)) > STRAIGHT * np.abs(rows).max(axis=1, keepdims=True)
    is_corner = np.ones(rows.shape[1], dtype=bool)
    is_corner[1:-1] = bends.any(axis=0)
    return np.ascontiguousarray(costs[..., is_corner])


@plain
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


_stage_solver = quickest(_solve_stages)
