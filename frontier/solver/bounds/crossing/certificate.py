"""What is stored of the crossing bound. docs/proofs.md describes the format."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from frontier.base.codec import Floats, Integers, shared
from frontier.solver.bounds.crossing.cases import Split
from frontier.solver.bounds.crossing.charges import Rule
from frontier.solver.bounds.crossing.tree import Tree
from frontier.solver.evidence import Response


@dataclass(frozen=True, eq=False)
class StoredRule:
    first_rank: int
    scores: Integers
    leans: Integers


@dataclass(frozen=True, eq=False)
class StoredTree:
    levels: Floats
    unused_ranks: int
    blocks: Integers | None  # of the contexts; None if each is its own
    rules: list[StoredRule]
    nodes: list[Split | list[int]]  # depth first; a leaf lists its rules

    @classmethod
    def of(cls, tree: Tree, blocks: np.ndarray | None) -> "StoredTree":
        places: dict[Rule, int] = {}
        nodes: list[Split | list[int]] = []
        waiting, unused = tree.roots[::-1], tree.problem.unused
        while waiting:
            node = waiting.pop()
            nodes.append(node.split or [places.setdefault(r, len(places)) for r in node.rules])
            waiting += node.children[::-1]
        rules = [StoredRule(unused + rule.first, rule.scores, rule.leans) for rule in places]
        return cls(tree.levels, unused, blocks, rules, nodes)


@dataclass(frozen=True, eq=False)
class Crossing(Response, kind="crossing"):
    summary = "each context gets a forecast at which some group's error changes sign"
    delta: float
    tree: Annotated[StoredTree, shared(StoredTree)]


class MedianCrossing(Response, kind="median-crossing"):
    summary = "everyone gets the median of the forecasts at which the groups' errors change sign"
