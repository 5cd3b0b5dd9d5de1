"""Evidence as a file holds it. Points share its large parts, so each refers to them by number."""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, get_type_hints

import numpy as np
from scipy import sparse

from frontier.base.codec import Bound, Shared, decode, encode
from frontier.base.files import Document, unknown_certificate
from frontier.solver.bounds.policies import FixedPolicy
from frontier.solver.evidence import RESPONSES, Guarantee, Policy, Response


@dataclass(frozen=True)
class StoredPolicy:
    blocks: Any  # an array of integers, kept as narrow as it is
    actions: list[list[int]]  # for each block, those that it plays
    probabilities: list[list[float]]

    @classmethod
    def of(cls, policy: Policy) -> "StoredPolicy":
        rows = policy.probabilities.sorted_indices()
        spans = [slice(*ends) for ends in pairwise(rows.indptr.tolist())]
        actions, chances = rows.indices.tolist(), rows.data.tolist()
        return cls(policy.blocks, [actions[at] for at in spans], [chances[at] for at in spans])

    def policy(self, contexts: int, actions: int) -> Policy:
        starts = np.cumsum([0] + [len(row) for row in self.actions])
        entries = np.concatenate(self.probabilities), np.concatenate(self.actions), starts
        probabilities = sparse.csr_array(entries, shape=(len(self.actions), actions))
        probabilities.check_format()
        blocks = np.asarray(self.blocks).reshape(contexts)
        if blocks.dtype.kind not in "iu" or blocks.min() < 0 or blocks.max() >= len(self.actions):
            raise ValueError("a context is in no block of its policy")
        return Policy(blocks.astype(np.int32, copy=False), probabilities)


@dataclass(frozen=True)
class _Part:
    response: str
    weight: float
    bounds: list[Bound]
    parameters: dict[str, Any]
    policy: int | None = None


@dataclass
class Evidence:
    """The large parts of one frontier's evidence. Writing a point adds those that are new."""

    strategies: list[np.ndarray] = field(default_factory=list)
    policies: list[Policy] = field(default_factory=list)
    certificates: list[Any] = field(default_factory=list)  # each is decoded when it is first read

    def place_strategy(self, strategy: np.ndarray) -> int:
        return _place(strategy, self.strategies)

    def place_policy(self, policy: Policy | None) -> int | None:
        return None if policy is None else _place(policy, self.policies)

    def write_response(self, weight: float, guarantee: Guarantee) -> Document:
        response, parameters, policy = guarantee.response, {}, None
        if isinstance(response, FixedPolicy):
            policy = self.place_policy(response.policy)
        else:
            parameters = encode(response, copy=False) | {
                name: _place(getattr(response, name), self.certificates)
                for name in _shared_fields(response.kind)
            }
        part = _Part(response.kind, weight, guarantee.bounds.tolist(), parameters, policy)
        return encode(part, copy=False)

    def strategy(self, place: Any) -> np.ndarray:
        return _at(place, self.strategies)

    def policy(self, place: Any) -> Policy | None:
        return None if place is None else _at(place, self.policies)

    def read_response(self, stored: Document) -> tuple[float, Guarantee]:
        part = decode(_Part, stored)
        if part.response not in RESPONSES:
            raise unknown_certificate(part.response)
        if part.response == FixedPolicy.kind:
            response: Response = FixedPolicy(_at(part.policy, self.policies))
        else:
            kind = RESPONSES[part.response]
            large = {
                name: self._certificate(part.parameters[name], of_field)
                for name, of_field in _shared_fields(part.response).items()
            }
            response = decode(kind, part.parameters | large)
        return part.weight, Guarantee(response, np.array(part.bounds))

    def _certificate(self, place: Any, kind: type) -> Any:
        if not isinstance(known := _at(place, self.certificates), kind):
            self.certificates[place] = decode(kind, known)
        return self.certificates[place]


def _place(value: Any, known: list[Any]) -> int:
    for place, other in enumerate(known):
        if other is value:
            return place
    known.append(value)
    return len(known) - 1


def _at(place: Any, known: list[Any]) -> Any:
    if type(place) is not int or not 0 <= place < len(known):
        raise ValueError(f"its evidence has no part number {place!r}")
    return known[place]


@cache
def _shared_fields(kind: str) -> dict[str, type]:
    return {
        name: note.kind
        for name, annotation in get_type_hints(RESPONSES[kind], include_extras=True).items()
        for note in getattr(annotation, "__metadata__", ())
        if isinstance(note, Shared)
    }
