"""What a saved learner's file holds."""

from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np

from frontier.base.codec import Floats, Integers, StoredAs, key
from frontier.game.criteria import GROUP_CALIBRATION, PARITY, WORST_CALIBRATION
from frontier.game.signals import Signal
from frontier.game.stored import StoredRules
from frontier.learning.arrays import NO_LIMIT
from frontier.learning.player import PlayerState
from frontier.live.groups import Groups, Membership
from frontier.population.atoms import by_group, one_family
from frontier.population.encoder import Encoder, Reading
from frontier.population.observations import Coding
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
    reading: Reading = field(default_factory=Reading)

    @classmethod
    def of(cls, encoder: Encoder) -> "Matching":
        is_numbered = isinstance(encoder.contexts, range)  # those need no matching
        count = 0 if is_numbered else len(encoder.contexts)
        return cls(count, encoder.features, encoder.edges, encoder.keep_case, encoder.reading)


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
    signal: Signal | None = None
    radius: float
    half_life: float | None = None
    groups: tuple[StoredLabel, ...]
    atoms: SavedAtoms | None = None  # if the groups overlap
    contexts: tuple[StoredLabel, ...]
    adds_contexts: bool
    matching: Matching | None = None
    coding: Coding | None = None  # of Q's table, for groups that come as raw cells
    limits: Floats
    known_shares: Floats | None  # Q's, of the atoms, if it was told Q
    targets: list[list[float]] | None
    tau: float | None  # these three are for a learner that finds its own target
    delta: float | None = None
    outcome_rates: Floats | None = None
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
        if self.coding and len(self.coding.group_columns) != len(self.coding.group_edges):
            raise ValueError("its sensitive columns and their bin edges disagree")
        if (
            not self.targets
            and (self.tau, self.delta) == (None, None)
            and self.subject_to != "none"
        ):
            raise ValueError("it has no target")
        rates, atoms = self.outcome_rates, len(self.atoms.labels if self.atoms else self.groups)
        if (self.nature == "observed" and not self.targets) != (rates is not None) or (
            rates is not None and (rates.shape[1:] != (atoms,) or len(rates) > len(self.contexts))
        ):
            raise ValueError("its outcome rates do not fit")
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
        return Encoder(contexts, matching.features, edges, matching.keep_case, matching.reading)


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """Such a learner counted the atoms that came, but not by outcome, and kept Q's 1/γ."""
    state, atoms = document["state"], document.get("atoms")
    arrivals, (rounds, steered, known) = np.array(state["arrivals"], float), state["clock"]
    atom_groups = np.array(atoms["groups"]) if atoms else one_family(len(arrivals))
    tallies = np.array(state["notes"], float).reshape(-1, len(arrivals) + 2)
    weights, visits = tallies[:, :-2], tallies[:, -1:]
    weights[known:] *= visits[known:] > 0  # an even guess stood in for no counts
    people = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300) * (visits + 1e-9)

    # Only criteria of fixed outcome rates ask who had which outcome, so those rates stand in.
    rates = np.zeros_like(people)
    if document["nature"] == "observed":
        limits = np.reshape(document["limits"], (-1, len(arrivals), 2))[: len(people)]
        rates[: len(limits)] = limits.mean(axis=2)
    ones = arrivals * (people * rates).sum(axis=0) / np.maximum(people.sum(axis=0), 1e-300)
    came, *by_outcome = by_group(np.array([arrivals, arrivals - ones, ones]), atom_groups)
    counts = np.r_[arrivals.sum(), came, np.transpose(by_outcome).ravel()].tolist()

    has_target = any(state["scale"]) or document["targets"]
    levels = state["levels"] if has_target else [NO_LIMIT] * len(state["levels"])
    if not any(state["scale"]) and document["targets"]:  # it was waiting for every group
        pair = document["targets"][
            min(max(rounds.bit_length() - 1, 0), len(document["targets"]) - 1)
        ]
        levels = [*pair[: 1 + (document["subject_to"] != "none")], *document["also"].values()]
    return document | {
        "known_shares": _shares_of_q(document, people[:known]).tolist() if known else None,
        "state": state
        | {
            "overall_sums": state["sums"],
            "counts": counts,
            "overall_counts": counts,
            "clock": [rounds, steered, 1],
            "known": [known],
            "notes": tallies.tolist(),
            "levels": levels,
        },
    }


def _shares_of_q(document: dict[str, Any], people: np.ndarray) -> np.ndarray:
    """From 1/γ where its place is plain, and otherwise from P(s|x) at the contexts that came."""
    scale, groups = np.array(document["known_scale"], float), len(document["groups"])
    if not document.get("atoms") and not document["custom_criteria"]:
        if document["minimize"] in (GROUP_CALIBRATION, WORST_CALIBRATION):
            return 1 / scale[:: len(document["actions"])][:groups]
        if document["subject_to"] == PARITY and not document["also"]:
            return 1 / scale[-groups:]
    return people.sum(axis=0) / people.sum()
