"""What a saved learner's file holds."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from frontier.base.codec import Floats, Integers, StoredAs, key
from frontier.game.stored import StoredRules
from frontier.learning.player import PlayerState
from frontier.live.groups import Groups, Membership
from frontier.population.encoder import Encoder
from frontier.population.stored import StoredLabel
from frontier.tables.checks import bin_edges

# As text, since many JSON readers would round a number of 128 bits.
_Long = Annotated[int, StoredAs(str, str, int)]


@dataclass(frozen=True)
class Matching:
    """Q's encoder, whose contexts are the learner's first ones."""

    contexts: int
    features: tuple[str, ...]
    bin_edges: tuple[tuple[float, ...] | None, ...]
    keep_case: bool

    @classmethod
    def of(cls, encoder: Encoder) -> "Matching":
        is_numbered = isinstance(encoder.contexts, range)  # those need no matching
        count = 0 if is_numbered else len(encoder.contexts)
        return cls(count, encoder.features, encoder.edges, encoder.keep_case)


@dataclass(frozen=True)
class SavedAtoms:
    labels: tuple[StoredLabel, ...]
    groups: Integers


@dataclass(frozen=True)
class SavedGenerator:
    """The two numbers of NumPy's PCG64."""

    state: _Long
    increment: Annotated[_Long, key("inc")]

    @classmethod
    def of(cls, rng: np.random.Generator) -> "SavedGenerator":
        numbers = rng.bit_generator.state["state"]
        return cls(numbers["state"], numbers["inc"])

    def resumed(self) -> np.random.Generator:
        bits = np.random.PCG64(0)
        bits.state = {**bits.state, "state": {"state": self.state, "inc": self.increment}}
        return np.random.Generator(bits)


@dataclass(frozen=True, kw_only=True)
class SavedLearner(StoredRules):
    nature: str
    radius: float
    groups: tuple[StoredLabel, ...]
    atoms: SavedAtoms | None = None  # if the groups overlap
    contexts: tuple[StoredLabel, ...]
    adds_contexts: bool
    matching: Matching | None = None
    limits: Floats
    known_scale: Floats | None
    targets: list[list[float]] | None
    tau: float | None
    state: PlayerState
    unkeyed: list[tuple[int, int]]  # a context's number and an action's
    keyed: list[tuple[StoredLabel, int, int]]
    generator: SavedGenerator

    def check(self) -> None:
        """Compiled code trusts these numbers."""
        if not (self.limits.size and ((self.limits >= 0) & (self.limits <= 1)).all()):
            raise ValueError("Nature's limits are not chances")
        if any(len(set(labels)) < len(labels) for labels in (self.groups, self.contexts)):
            raise ValueError("a label is repeated")
        if not self.targets and self.tau is None:
            raise ValueError("it has no target")
        for x, a in (*self.unkeyed, *((x, a) for _, x, a in self.keyed)):
            if not (0 <= x < len(self.contexts) and 0 <= a < len(self.actions)):
                raise ValueError("a pending forecast does not fit its contexts and actions")

    def membership(self, keep_case: bool) -> Membership:
        groups, atoms = Groups(self.groups, keep_case), self.atoms
        if atoms is None:
            return Membership.disjoint(groups)
        is_whole = set(atoms.groups.flat) == set(range(len(self.groups)))
        if not is_whole or atoms.groups.shape[1:] != (len(atoms.labels),):
            raise ValueError("its atoms do not fit its groups")
        return Membership(groups, atoms.labels, atoms.groups)

    def encoder(self) -> Encoder:
        """A file of release 1.0 does not say which contexts are Q's, unless all are."""
        matching = self.matching or Matching(
            0 if self.adds_contexts else len(self.contexts), (), (), keep_case=True
        )
        edges = tuple(None if one is None else bin_edges(one) for one in matching.bin_edges)
        if len(edges) != len(matching.features):
            raise ValueError("its features and bin edges disagree")
        contexts = self.contexts[: matching.contexts] or range(0)
        return Encoder(contexts, matching.features, edges, matching.keep_case)
