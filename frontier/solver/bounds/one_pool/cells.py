"""The one-pool bound for any number of contexts: a tree of cells, split where it is highest."""

import heapq
import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import groupby, product

import numpy as np

from frontier.solver.bounds.one_pool.certificates import Cells
from frontier.solver.bounds.one_pool.corners import Corners, Path
from frontier.solver.bounds.one_pool.majorants import Aim, Cell, fit
from frontier.solver.deadline import Deadline
from frontier.solver.highs import OutOfTimeError

STEP = 0.05  # between the values of a that are tried
BATCH = 8  # cells split at once; it is fixed, so that threads never change a result
MOST_CELLS = 4_000


class Fitter:
    """Fits cells on all cores, and counts the work."""

    def __init__(self, corners: Corners, pool: Executor, deadline: Deadline) -> None:
        self.corners, self._pool, self._deadline = corners, pool, deadline
        self.work = 0

    def __call__(self, aim: Aim, jobs: Sequence[tuple[Path, Cell | None]]) -> list[Cell]:
        def fitted(job: tuple[Path, Cell | None]) -> Cell:
            if self._deadline.passed:
                raise OutOfTimeError
            return fit(self.corners, job[0], aim, job[1])

        cells = list(self._pool.map(fitted, jobs))
        self.work += sum(cell.work for cell in cells)
        return cells


class Tree:
    """The cells of one level. They start as the orthants of μ − σ."""

    aim: Aim
    orthants: list[Cell]
    cells: list[Cell]

    def __init__(self, fitter: Fitter, aim: Aim, neighbour: "Tree | None") -> None:
        """`neighbour` is the tree of a level nearby, whose a and whose LPs this one starts from."""
        groups = fitter.corners.groups
        paths = [tuple(enumerate(signs)) for signs in product((1, -1), repeat=groups)]
        hints: dict[Path, Cell | None] = dict.fromkeys(paths)
        if neighbour:
            hints |= {cell.path: cell for cell in neighbour.orthants}
            hardest = [cell.path[:groups] for cell in _hardest(neighbour.cells, 4)]
            aim = replace(aim, place=neighbour.aim.place)
        else:
            hardest = []
        sample = dict.fromkeys(hardest + _sample(paths))
        self.aim = _with_best_place(fitter, aim, [(path, hints[path]) for path in sample])
        self.orthants = fitter(self.aim, list(hints.items()))
        self.cells = list(self.orthants)
        self._floor = -math.inf  # the bound of a cell that no form splits

    @property
    def bound(self) -> float:
        return max(cell.bound for cell in self.cells)

    def can_reach_below(self, target: float) -> bool:
        return len(self.cells) < MOST_CELLS and self.bound > max(target, self._floor)

    def refine(self, fitter: Fitter, target: float) -> None:
        """Split the highest cells."""
        aim, jobs = replace(self.aim, target=max(target, self._floor)), []
        for cell in _hardest(self.cells, BATCH):
            if cell.bound <= aim.target:
                break
            if (form := _best_form(fitter.corners, cell)) is None:
                self._floor = cell.bound + aim.precision
                break
            jobs += [((*cell.path, (form, sign)), cell) for sign in (1, -1)]
        children, parents = fitter(aim, jobs), {parent for _, parent in jobs}
        self.cells = [cell for cell in self.cells if cell not in parents] + children

    def certificate(self) -> Cells:
        def splits(paths: list[Path], depth: int) -> list[int]:
            if len(paths) == 1:
                return [-1]
            sides = (list(side) for _, side in groupby(paths, key=lambda path: path[depth]))
            return [paths[0][depth][0], *(n for side in sides for n in splits(side, depth + 1))]

        cells = sorted(self.cells, key=lambda cell: cell.path, reverse=True)
        return Cells(splits([cell.path for cell in cells], 0), [cell.majorant for cell in cells])


def _hardest(cells: list[Cell], count: int) -> list[Cell]:
    return heapq.nlargest(count, cells, key=lambda cell: cell.bound)


def _sample(orthants: list[Path]) -> list[Path]:
    """Two orthants for each number of rising groups, up to just over half."""
    groups, found = len(orthants[0]), []
    shuffled = [orthants[i] for i in np.random.default_rng(0).permutation(len(orthants))]
    for rising in range(groups // 2 + 2):
        found += [path for path in shuffled if sum(s > 0 for _, s in path) == rising][:2]
    return found


def _with_best_place(fitter: Fitter, aim: Aim, jobs: Sequence[tuple[Path, Cell | None]]) -> Aim:
    """Walk from the aim's a while the sample improves.

    As a grows the bound falls steeply and then rises slowly, so a tie goes to the larger.
    """
    cells = fitter(aim, jobs)
    for step in (STEP, -STEP):
        start = aim
        while 0.5 <= (place := round(aim.place + step, 2)) <= 1:
            bound = max(aim.target, *(cell.bound for cell in cells))
            if bound == aim.target:
                return aim
            moved = replace(aim, place=place)
            trial = fitter(moved, [(cell.path, cell) for cell in cells])
            if max(cell.bound for cell in trial) > bound + math.copysign(aim.precision, step):
                break
            aim, cells = moved, trial
        if aim is not start:
            break
    return aim


def _best_form(corners: Corners, cell: Cell) -> int | None:
    """The form that best parts the corners that hold the cell's bound up."""
    forms = corners.forms[:, cell.rows]
    scores = np.minimum(np.maximum(forms, 0) @ cell.duals, np.maximum(-forms, 0) @ cell.duals)
    return int(scores.argmax()) if scores.max() > 1e-9 else None
