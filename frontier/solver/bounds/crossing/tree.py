"""Branch and bound over the cases, for all levels at once.

One tree serves every level. A leaf keeps the rules found for it and for its ancestors, at any
level, and mixes them for the levels between. Work goes to the leaves that stand highest above what
the bound is known to attain. Rounds and batches are fixed, so threads never change a result.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from frontier.solver.bounds.crossing.branching import Lagrangian, Witness
from frontier.solver.bounds.crossing.cases import Case, Problem, Split, roots
from frontier.solver.bounds.crossing.charges import Rule, proved
from frontier.solver.bounds.crossing.interior import InteriorPoints
from frontier.solver.bounds.crossing.program import Duals, Program
from frontier.solver.deadline import Deadline

ROUND, BATCH = 32, 8  # leaves, and LPs
FINEST = 2e-5  # the LPs' best accuracy
# These are shares of an excess over the floor.
ACCURACY = 0.05  # of the round's LPs
IN_ROUND = 0.6  # a leaf with less than the worst leaf waits
SPLIT_AT = 0.85  # a leaf is split if its LP, at some level, left this much of its worst excess
STALE = 0.3  # an LP that was solved less accurately is solved again


class Task(NamedTuple):
    case: Case
    level: int
    aim: float  # the value that would do


class Solved(NamedTuple):
    rule: Rule
    value: float
    duals: Duals
    accuracy: float
    work: int


@dataclass(eq=False)
class Node:
    case: Case
    bounds: np.ndarray  # at each level
    rules: list[Rule]
    solved: dict[int, Solved] = field(default_factory=dict)  # by level
    split: Split | None = None
    children: list["Node"] = field(default_factory=list)


class Tree:
    """`work` counts operations, scaled so that one takes about a microsecond."""

    def __init__(self, problem: Problem, levels: np.ndarray) -> None:
        self.problem, self.levels = problem, levels
        self.roots = [Node(case, *proved(problem, case, [], levels)) for case in roots(problem)]
        self.leaves = list(self.roots)
        self.witnesses: list[Witness] = []
        self.attained = np.zeros(len(levels))  # the highest of their lines
        self.work = 0
        self._solver = InteriorPoints(problem)
        self._bounds = np.array([leaf.bounds for leaf in self.leaves])

    @property
    def bounds(self) -> np.ndarray:
        return self._bounds.max(axis=0)

    def refine(
        self, floors: np.ndarray, goals: np.ndarray, pool: Executor, deadline: Deadline
    ) -> None:
        """One round of work on the leaves that are above the goals, which exceed the floors."""
        excess = np.where(self._bounds > goals, self._bounds - floors, 0)
        worst = excess.max(axis=1)
        chosen = np.argsort(-worst, kind="stable")[:ROUND]
        changed, tasks = [], {}
        for place in chosen[worst[chosen] > IN_ROUND * worst.max()].tolist():
            level = self._advance(self.leaves[place], excess[place])
            first, *others = nodes = self.leaves[place].children or [self.leaves[place]]
            changed += [place, *range(len(self.leaves), len(self.leaves) + len(others))]
            self.leaves[place] = first
            self.leaves += others
            aim = floors[level] + excess[place, level] / 2
            for node in nodes:
                if node.bounds[level] > goals[level]:
                    tasks[node] = Task(node.case, level, aim)

        nodes = list(tasks)
        results = self._solve(list(tasks.values()), ACCURACY * worst.max(), pool, deadline)
        for place, solved in results.items():
            node, level = nodes[place], tasks[nodes[place]].level
            rules = [*node.rules, solved.rule]
            node.bounds, node.rules = proved(self.problem, node.case, rules, self.levels)
            # A second try counts as exact, so that an LP which cannot converge leads to a split.
            node.solved[level] = solved._replace(accuracy=0) if level in node.solved else solved
        self._bounds = np.pad(self._bounds, ((0, len(self.leaves) - len(self._bounds)), (0, 0)))
        self._bounds[changed] = [self.leaves[place].bounds for place in changed]

    def sharpen(self, levels: list[int], pool: Executor, deadline: Deadline) -> None:
        """Price parity exactly, at each of these levels, for its best witness's crossings."""
        points = [self.best_witnesses(level)[0] for level in levels]
        tasks = [
            Task(Case(point.order, point.crossings[None]), level, self.attained[level])
            for point, level in zip(points, levels, strict=True)
        ]
        for place, solved in self._solve(tasks, 10 * FINEST, pool, deadline).items():
            self._note(Lagrangian(self.problem, tasks[place].case, solved.duals).witness())

    def best_witnesses(self, level: int) -> list[Witness]:
        delta = self.levels[level]
        prices = np.abs([witness.parity for witness in self.witnesses]).sum(axis=-1) / 2
        heights = [witness.intercept for witness in self.witnesses] - prices * delta
        return [self.witnesses[index] for index in np.argsort(-heights, kind="stable")[:ROUND]]

    def _note(self, witness: Witness) -> None:
        self.witnesses.append(witness)
        self.attained = np.maximum(self.attained, witness.heights(self.levels))

    def _advance(self, leaf: Node, excess: np.ndarray) -> int:
        """Split the leaf unless it is worth solving first, and return the level to solve at."""
        worst = excess.max()
        known = [level for level, lp in leaf.solved.items() if lp.accuracy <= STALE * worst]
        level = max(known, key=excess.__getitem__, default=None)
        if level is None or excess[level] < SPLIT_AT * worst:
            return int(np.argmax(excess >= 0.999 * worst))  # its rule will serve the later levels
        solved = leaf.solved[level]
        lagrangian = Lagrangian(self.problem, leaf.case, solved.duals)
        self._note(lagrangian.witness())
        leaf.split = lagrangian.best_split(self.levels[level], solved.value)
        for case in leaf.case.parts(leaf.split):
            leaf.children.append(Node(case, *proved(self.problem, case, leaf.rules, self.levels)))
        leaf.rules, leaf.solved = [], {}
        self.work += 600 + 200 * len(leaf.children) + len(self.problem.laws) // 3
        return level

    def _solve(
        self, tasks: list[Task], accuracy: float, pool: Executor, deadline: Deadline
    ) -> dict[int, Solved]:
        """By their places, the tasks that were begun in time."""

        def solve(batch: list[int]) -> Iterable[tuple[int, Solved]]:
            if deadline.passed:
                return ()
            results = self._solve_batch([tasks[index] for index in batch], max(accuracy, FINEST))
            return zip(batch, results, strict=True)

        found = dict(pair for pairs in pool.map(solve, self._batches(tasks)) for pair in pairs)
        self.work += sum(solved.work for solved in found.values())
        return found

    def _batches(self, tasks: list[Task]) -> Iterator[list[int]]:
        """Those with equally many moves go together, the largest first."""
        alike = defaultdict(list)
        for index, task in enumerate(tasks):
            alike[len(self.problem.ranks[task.case.moves(self.problem)])].append(index)
        for moves in sorted(alike, reverse=True):
            count = -(-len(alike[moves]) // BATCH)
            yield from (alike[moves][start::count] for start in range(count))

    def _solve_batch(self, tasks: list[Task], accuracy: float) -> list[Solved]:
        problem, results = self.problem, []
        programs = [Program(problem, case, self.levels[level], aim) for case, level, aim in tasks]
        solutions = self._solver.solve(programs, np.array([task.aim for task in tasks]), accuracy)
        for task, program, found in zip(tasks, programs, solutions, strict=True):
            first, leans = task.case.moves(problem).start, program.leans(found.columns)
            rule = Rule.near(problem, first, found.scores, leans)
            duals = program.duals(found.columns, found.duals)
            rows, width = program.matrix.shape
            in_step = 40 + len(problem.laws) * program.moves // 25 + rows * width**2 // 2500
            work = 700 + (found.steps + 1) * in_step
            results.append(Solved(rule, found.columns[program.t], duals, found.accuracy, work))
        return results
