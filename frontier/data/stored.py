"""Q and its labels as a file holds them: annotations for the codec."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from frontier.data import checks
from frontier.data.atoms import Atoms
from frontier.data.distribution import Distribution, from_atoms, labelled
from frontier.data.encoder import Encoder
from frontier.data.labels import Label, label_from_json, label_to_json
from frontier.limits import MAX_ATOMS
from frontier.storage.codec import Floats, Integers, StoredAs

StoredLabel = Annotated[Label, StoredAs(Any, label_to_json, label_from_json)]


@dataclass(frozen=True)
class _StoredAtoms:
    labels: tuple[StoredLabel, ...]
    groups: Integers
    masses: Floats
    outcome_rates: Floats | None
    counts: Integers | None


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
    atoms: _StoredAtoms | None = None  # if the groups overlap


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
        atoms=_StoredAtoms(**vars(Q.atoms)) if Q.overlaps else None,
    )


def _read(stored: _Stored) -> Distribution:
    """Check a stored Q and rebuild it bit for bit, raising none of its notices again."""
    masses = checks.mass_table(stored.masses, "The saved masses")
    contexts = None if stored.contexts == len(masses) else map(label_from_json, stored.contexts)
    Q = labelled(masses, stored.outcome_rates, contexts, stored.groups)
    if stored.atoms is None:
        Q = replace(Q, counts=_checked_counts(stored.counts, masses))
    else:
        Q = _with_atoms(Q, stored.counts, stored.atoms)
    edges = tuple(None if e is None else checks.bin_edges(e) for e in stored.bin_edges)
    width = len(stored.features)
    if len(edges) != width or (
        width > 1 and not all(isinstance(x, tuple) and len(x) == width for x in Q.contexts)
    ):
        raise ValueError("its features, contexts and bin edges disagree")
    return replace(
        Q,
        fractional_outcomes=stored.fractional_outcomes,
        encoder=Encoder(Q.contexts, stored.features, edges, stored.keep_case),
        name=stored.name,
        notices=stored.notices,
    )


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
