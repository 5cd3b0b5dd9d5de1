"""Evidence as a file holds it. Points share its large parts, so each refers to them by number."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from scipy import sparse

from frontier.base.codec import Bound, Integers, StoredAs, decode, encode, pooled
from frontier.solver.bounds.policies import FixedPolicy
from frontier.solver.evidence import RESPONSES, Guarantee, Policy


@dataclass(frozen=True)
class StoredPolicy:
    blocks: Integers
    actions: list[list[int]]  # for each block, those that it plays
    probabilities: list[list[float]]

    @classmethod
    def of(cls, policy: Policy) -> "StoredPolicy":
        rows = policy.probabilities.tolil()
        return cls(policy.blocks, rows.rows.tolist(), rows.data.tolist())

    def policy(self, contexts: int, actions: int) -> Policy:
        starts = np.cumsum([0] + [len(row) for row in self.actions])
        entries = np.concatenate(self.probabilities), np.concatenate(self.actions), starts
        probabilities = sparse.csr_array(entries, shape=(len(self.actions), actions))
        probabilities.check_format()
        return Policy(self.blocks.astype(np.int32).reshape(contexts), probabilities)


PooledPolicy = Annotated[Policy, pooled("policies")]


@dataclass(frozen=True)
class _Part:
    response: str
    weight: float
    bounds: list[Bound]
    parameters: dict[str, Any]
    policy: PooledPolicy | None = None


def _write(part: tuple[float, Guarantee]) -> _Part:
    weight, response, bounds = part[0], part[1].response, part[1].bounds.tolist()
    if isinstance(response, FixedPolicy):
        return _Part(response.kind, weight, bounds, {}, response.policy)
    return _Part(response.kind, weight, bounds, encode(response))


def _read(part: _Part) -> tuple[float, Guarantee]:
    if part.policy is not None:
        return part.weight, Guarantee(FixedPolicy(part.policy), np.array(part.bounds))
    response = decode(RESPONSES[part.response], part.parameters)
    return part.weight, Guarantee(response, np.array(part.bounds))


WeightedGuarantee = Annotated[tuple[float, Guarantee], StoredAs(_Part, _write, _read)]
