"""A schedule of Qs, brought to the same contexts and the same order of groups."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from frontier.base.errors import InputError, whole_number
from frontier.base.labels import Label, listing
from frontier.population.atoms import Atoms
from frontier.population.distribution import Distribution, distribution_of, from_atoms
from frontier.population.encoder import Encoder
from frontier.population.observations import observed
from frontier.population.sample import Sample
from frontier.tables.files import table_from_file
from frontier.tables.options import TableOptions

MAX_CHANGES = 1_000  # each costs a solve


def schedule_of(Q: Distribution, drift: Any, rounds: int) -> dict[int, Distribution]:
    """Each Q by the first round that is drawn from it, in order. Rounds count from 1."""
    if drift is None:
        return {1: Q}
    if not isinstance(drift, Mapping):
        raise InputError(
            "drift must be a dict from rounds to distributions, such as {50_000: later}, not a "
            f"{type(drift).__name__}."
        )
    whole_number(len(drift), "The number of changes in drift", 0, MAX_CHANGES)
    later = {whole_number(t, "The round of a change", 2, rounds): one for t, one in drift.items()}
    schedule = {1: Q} | dict(sorted(later.items()))
    for start, one in schedule.items():
        if not isinstance(one, Distribution):
            raise InputError(
                f"The Q from round {start:,} must be a frontier.Distribution, not a "
                f"{type(one).__name__}."
            )
        if set(_members(one).items()) != set(_members(Q).items()):
            raise InputError(
                f"The Q from round {start:,} has the groups {listing(one.atoms.labels)}, and the "
                f"first has {listing(Q.atoms.labels)}. Give each the same ones."
            )
    axes = [(one.contexts, one.atoms.labels, one.groups) for one in schedule.values()]
    if all(one == axes[0] for one in axes):
        return schedule
    contexts = tuple(dict.fromkeys(chain(*(one.contexts for one in schedule.values()))))
    return {start: _laid_out(one, contexts, Q) for start, one in schedule.items()}


def _members(Q: Distribution) -> dict[Label, frozenset[Label]]:
    pairs = zip(Q.atoms.labels, Q.atoms.groups.T, strict=True)
    return {atom: frozenset(Q.groups[group] for group in groups) for atom, groups in pairs}


def _laid_out(Q: Distribution, contexts: tuple[Label, ...], first: Distribution) -> Distribution:
    """Q on all the contexts, matched by label. Those that it lacks have no mass."""
    numbers, labels = {label: x for x, label in enumerate(contexts)}, first.atoms.labels
    rows, columns = [numbers[x] for x in Q.contexts], [Q.atoms.labels.index(s) for s in labels]

    def spread(table: np.ndarray) -> np.ndarray:
        whole = np.zeros((len(contexts), len(labels)))
        whole[rows] = table[:, columns]
        return whole

    rates = Q.atoms.outcome_rates
    atoms = Atoms(
        labels=labels,
        groups=first.atoms.groups,
        masses=spread(Q.atoms.masses),
        outcome_rates=None if rates is None else spread(rates),
        counts=None,
    )
    laid_out = from_atoms(atoms, first.groups, Encoder(contexts))
    return replace(
        laid_out, name=Q.name, notices=Q.notices, fractional_outcomes=Q.fractional_outcomes
    )


def read_like(Q: Distribution, path: Path, options: TableOptions) -> Distribution:
    """A later table in Q's own bins or learned contexts. Those of its own would be other ones.

    A feature in another coding or unit is refused, since it would pass for a drift.
    """
    assert Q.coding is not None
    edges = zip(Q.coding.group_columns, Q.coding.group_edges, strict=True)
    options = replace(
        options,
        features=list(Q.features),
        bins={name: own for name, own in edges if own is not None},
        learn_contexts=False,
        are_new_rows=True,
    )
    rows = observed(table_from_file(path, options), options)
    encoder, context = Q.encoder, np.zeros(len(rows.line), dtype=int)
    notices = []
    if rows.features:
        masses = Q.atoms.masses.sum(axis=1)
        notices = encoder.refuse_mismatches(rows.features, rows.records, masses, Q.rows or np.inf)
        context, new = encoder.places(rows.features)
        encoder = replace(encoder, contexts=(*Q.contexts, *new)) if new else encoder
    return distribution_of(Sample.of(rows, encoder, context, notices))
