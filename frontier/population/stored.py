"""Q and its labels as a file holds them: annotations for the codec."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np

from frontier.base.codec import Floats, Integers, StoredAs
from frontier.base.label_lists import labels_from_json, labels_to_json
from frontier.base.labels import Label, label_from_json, label_to_json
from frontier.base.limits import MAX_ATOMS
from frontier.population.atoms import Atoms
from frontier.population.distribution import Distribution, from_atoms, labelled
from frontier.population.encoder import Encoder, LearnedEncoder, Learning, Reading
from frontier.population.law import encoded_by
from frontier.population.observations import Coding
from frontier.tables import checks

StoredLabel = Annotated[Label, StoredAs(Any, label_to_json, label_from_json)]


@dataclass(frozen=True, kw_only=True)
class _StoredEncoder:
    contexts: Any  # as `labels_to_json` writes them
    features: tuple[str, ...]
    bin_edges: tuple[tuple[float, ...] | None, ...]
    keep_case: bool
    reading: Reading = field(default_factory=Reading)
    learned: Learning | None = None


def _write_encoder(encoder: Encoder) -> _StoredEncoder:
    return _StoredEncoder(
        contexts=labels_to_json(encoder.contexts),
        features=encoder.features,
        bin_edges=encoder.edges,
        keep_case=encoder.keep_case,
        reading=encoder.reading,
        learned=encoder.learning if isinstance(encoder, LearnedEncoder) else None,
    )


def _read_encoder(stored: _StoredEncoder) -> Encoder:
    contexts = labels_from_json(stored.contexts)
    if not isinstance(contexts, range):
        checks.check_distinct(contexts, "contexts")
    edges = tuple(None if e is None else checks.bin_edges(e) for e in stored.bin_edges)
    width = len(stored.features)
    are_tuples = (isinstance(x, tuple) and len(x) == width for x in contexts)
    if len(edges) != width or not (width <= 1 or stored.learned or all(are_tuples)):
        raise ValueError("its features, contexts and bin edges disagree")
    parts = contexts, stored.features, edges, stored.keep_case, stored.reading
    return LearnedEncoder(*parts, learning=stored.learned) if stored.learned else Encoder(*parts)


@dataclass(frozen=True)
class _StoredAtoms:
    labels: tuple[StoredLabel, ...]
    groups: Integers
    masses: Floats
    outcome_rates: Floats | None
    counts: Integers | None
    squared_weights: Floats | None = None
    outcome_shortfalls: Floats | None = None


@dataclass(frozen=True, kw_only=True)
class _Stored(_StoredEncoder):
    name: str
    groups: list[StoredLabel]
    masses: Floats
    counts: Integers | None
    outcome_rates: Floats | None
    squared_weights: Floats | None = None
    outcome_shortfalls: Floats | None = None
    fractional_outcomes: bool
    notices: tuple[str, ...]
    atoms: _StoredAtoms | None = None  # if the groups overlap
    coding: Coding | None = None
    held_out: "_Stored | None" = None
    origin: dict[str, Any] | None = None


def _write(Q: Distribution) -> _Stored:
    return _Stored(
        **vars(_write_encoder(Q.encoder)),
        name=Q.name,
        groups=list(Q.groups),
        masses=Q.masses,
        counts=Q.counts,
        outcome_rates=Q.outcome_rates,
        squared_weights=Q.squared_weights,
        outcome_shortfalls=Q.outcome_shortfalls,
        origin=Q.origin,
        fractional_outcomes=Q.fractional_outcomes,
        notices=Q.notices,
        atoms=_StoredAtoms(**vars(Q.atoms)) if Q.overlaps else None,
        coding=Q.coding,
        held_out=_write(Q.held_out) if Q.held_out else None,
    )


def _read(stored: _Stored) -> Distribution:
    """Check a stored Q and rebuild it bit for bit, raising none of its notices again."""
    masses = checks.mass_table(stored.masses, "The saved masses")
    encoder = _read_encoder(stored)
    if len(encoder.contexts) != len(masses):
        raise ValueError("its contexts and masses disagree")
    Q = labelled(masses, stored.outcome_rates, None, stored.groups)
    if stored.atoms is None:
        Q = replace(Q, counts=_checked_counts(stored.counts, masses), **_moments(stored, masses))
    else:
        Q = _with_atoms(Q, stored.counts, stored.atoms)
    held_out = _read(stored.held_out) if stored.held_out else None
    if held_out and tuple(held_out.contexts[: len(masses)]) != tuple(encoder.contexts):
        raise ValueError("its held-out rows have other contexts")
    return replace(
        Q,
        coding=stored.coding,
        held_out=held_out,
        fractional_outcomes=stored.fractional_outcomes,
        **encoded_by(encoder),
        name=stored.name,
        notices=stored.notices,
        origin=stored.origin,
    )


def _moments(stored: _Stored | _StoredAtoms, masses: np.ndarray) -> dict[str, Any]:
    squares, shortfalls = stored.squared_weights, stored.outcome_shortfalls
    if squares is not None and (squares.shape != (*masses.shape, 2) or (squares < 0).any()):
        raise ValueError("its squared weights and masses disagree")
    if shortfalls is not None and (
        shortfalls.shape != masses.shape[1:] or (abs(shortfalls - 0.125) > 0.125 + 1e-9).any()
    ):
        raise ValueError("its outcomes' shortfalls are not one for each group, between 0 and 1/4")
    return {"squared_weights": squares, "outcome_shortfalls": shortfalls}


def _checked_counts(stored: np.ndarray | None, masses: np.ndarray) -> np.ndarray | None:
    if abs(masses.sum() - 1) > 1e-9:
        raise ValueError(f"its masses sum to {masses.sum()}")
    counts = None if stored is None else checks.count_table(stored, checks.check_cells)
    if counts is not None and not np.array_equal(counts / counts.sum(), masses):
        raise ValueError("its counts and masses disagree")
    return counts


def _with_atoms(Q: Distribution, counts: np.ndarray | None, stored: _StoredAtoms) -> Distribution:
    """Q with its atoms, from which its groups' tables must follow."""
    masses = checks.mass_table(stored.masses, "The saved atoms' masses", checks.check_cells)
    groups, rates, size = stored.groups, stored.outcome_rates, masses.shape[1]
    if groups.ndim != 2 or groups.shape[1] != size or size > MAX_ATOMS or len(groups) < 2:
        raise ValueError("its atoms have the wrong shape")
    if sorted(s for family in groups.tolist() for s in set(family)) != [*range(len(Q.groups))]:
        raise ValueError("its groups are not each in one family")
    atoms = Atoms(
        labels=tuple(checks.distinct_labels(stored.labels, size, "atoms")),
        groups=groups,
        masses=masses,
        outcome_rates=None if rates is None else checks.rate_table(rates, masses),
        counts=_checked_counts(stored.counts, masses),
        **_moments(stored, masses),
    )
    sums = from_atoms(atoms, Q.groups, Q.encoder)
    pairs = (sums.masses, Q.masses), (sums.outcome_rates, Q.outcome_rates), (sums.counts, counts)
    if not all(_agree(*pair) for pair in pairs):
        raise ValueError("its atoms and groups disagree")
    return replace(Q, counts=counts, overlapping_atoms=atoms)


def _agree(first: np.ndarray | None, second: np.ndarray | None) -> bool:
    if first is None or second is None:
        return first is second
    return first.shape == second.shape and np.allclose(first, second, rtol=1e-12, atol=0)


StoredDistribution = Annotated[Distribution, StoredAs(_Stored, _write, _read)]
