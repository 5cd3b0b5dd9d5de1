"""Q and its labels as a file holds them: annotations for the codec."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from frontier.data import checks
from frontier.data.distribution import Distribution, labelled
from frontier.data.encoder import Encoder
from frontier.data.labels import Label, label_from_json, label_to_json
from frontier.storage.codec import Floats, Integers, StoredAs

StoredLabel = Annotated[Label, StoredAs(Any, label_to_json, label_from_json)]


@dataclass(frozen=True)
class _Stored:
    name: str
    groups: list[StoredLabel]
    contexts: Any  # their labels, or their number if they are labelled 0, 1, 2, …
    masses: Floats
    counts: Integers | None
    outcome_rates: Floats | None
    fractional_outcomes: bool
    features: tuple[str, ...]
    bin_edges: tuple[tuple[float, ...] | None, ...]
    keep_case: bool
    notices: tuple[str, ...]


def _write(Q: Distribution) -> _Stored:
    is_numbered = isinstance(Q.contexts, range)
    return _Stored(
        name=Q.name,
        groups=list(Q.groups),
        contexts=len(Q.contexts) if is_numbered else list(map(label_to_json, Q.contexts)),
        masses=Q.masses,
        counts=Q.counts,
        outcome_rates=Q.outcome_rates,
        fractional_outcomes=Q.fractional_outcomes,
        features=Q.features,
        bin_edges=Q.encoder.edges,
        keep_case=Q.encoder.keep_case,
        notices=Q.notices,
    )


def _read(stored: _Stored) -> Distribution:
    """Check a stored Q and rebuild it bit for bit, raising none of its notices again."""
    masses = checks.mass_table(stored.masses, "The saved masses")
    if abs(masses.sum() - 1) > 1e-9:
        raise ValueError(f"its masses sum to {masses.sum()}")
    counts = None if stored.counts is None else checks.count_table(stored.counts)
    if counts is not None and not np.array_equal(counts / counts.sum(), masses):
        raise ValueError("its counts and masses disagree")
    contexts = None if stored.contexts == len(masses) else map(label_from_json, stored.contexts)
    Q = labelled(masses, stored.outcome_rates, contexts, stored.groups)
    edges = tuple(None if e is None else checks.bin_edges(e) for e in stored.bin_edges)
    width = len(stored.features)
    if len(edges) != width or (
        width > 1 and not all(isinstance(x, tuple) and len(x) == width for x in Q.contexts)
    ):
        raise ValueError("its features, contexts and bin edges disagree")
    return replace(
        Q,
        counts=counts,
        fractional_outcomes=stored.fractional_outcomes,
        encoder=Encoder(Q.contexts, stored.features, edges, stored.keep_case),
        name=stored.name,
        notices=stored.notices,
    )


StoredDistribution = Annotated[Distribution, StoredAs(_Stored, _write, _read)]
