"""Rows that Q has not seen: split from its own table, or given later, and put in its contexts."""

from dataclasses import replace
from typing import Any

import numpy as np

from frontier.base.errors import InputError, number_within, option, spelled, whole_number
from frontier.base.labels import EVERYONE, LabelFinder, label_text, listing
from frontier.population.binning import named_bins
from frontier.population.groups import Grouping
from frontier.population.law import Law
from frontier.population.observations import Coding, Observations, observed
from frontier.population.sample import AS_ARGUMENTS, Sample, with_contexts
from frontier.population.sampling import TINY_GROUP, set_aside
from frontier.population.screening import screened
from frontier.tables.checks import MAX_COUNT
from frontier.tables.cleaning import combine, read_labels
from frontier.tables.columns import Table, renumber
from frontier.tables.meaning import meanings_of, saying, table_as_meant
from frontier.tables.numbers import read_numbers
from frontier.tables.options import TableOptions


def split(table: Table, options: TableOptions) -> tuple[Sample, Observations]:
    """Q's sample, and the rows held out. The lots are drawn before any bin or cell is."""
    share = number_within(options.holdout, "The share to hold out", 0, 1)
    if share in (0, 1):
        raise InputError(f"Hold out some rows and not all, as with {option('holdout', 0.3)}.")
    if not table.outcome:
        raise InputError(f"Held-out rows are scored on their outcomes: add {option('outcome')}.")
    table = table_as_meant(table, options.read_as, options.keep_case)
    records, held = _lots(table, options, share)
    rows = screened(observed(table, options, used=1 - held / records.clip(1)), table)
    held = held[np.searchsorted(table.group[0].lines, rows.line)] * (rows.records > 0)
    kept, held_out = rows.part(rows.records - held), replace(rows.part(held), notices=())
    if not (smaller := np.minimum(kept.group_sizes(), held_out.group_sizes())).all():
        s = smaller.argmin()
        raise InputError(
            f"The group {label_text(rows.grouping.groups[s])!r} has {rows.group_sizes()[s]:,} "
            f"row(s), too few to hold out {share:g} of them and keep the rest. Merge it with "
            f"another, or keep the others with {option('only_group')}."
        )
    notice = (
        f"{held.sum():,} of {rows.records.sum():,} rows are held out at random, with the seed "
        f"{options.seed}. Q, its contexts and every frontier come from the others."
    )
    return with_contexts(kept, options, [notice]), held_out


def _lots(table: Table, options: TableOptions, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's records, and how many of them are held out. A bad count is refused later."""
    records = np.ones(len(table.group[0].lines), dtype=np.int64)
    if table.count:
        records = np.nan_to_num(read_numbers(table.count)[0]).clip(0, MAX_COUNT).astype(np.int64)
    groups = None
    is_binned = any(named_bins(options.bins, column) is not None for column in table.group)
    if records.size and not (is_binned or (options.overlap and len(table.group) > 1)):
        groups = combine([read_labels(one, options.keep_case, []) for one in table.group]).codes
    rng = np.random.default_rng([whole_number(options.seed, "The seed", 0), 1])  # not the cells'
    return records, set_aside(records, groups, share, rng)


def new_rows(
    Q: Law, X: Any, groups: Any, outcomes: Any, counts: Any, weights: Any, options: TableOptions
) -> Observations:
    """Rows in memory, read as Q's own were."""
    from frontier.tables.arrays import table_from_data  # it imports pandas

    coding = Q.coding or Coding((), (), Q.overlaps, None)
    known = {"sensitive_features": coding.group_columns} if Q.coding else {}
    if Q.features or Q.contexts != (EVERYONE,):
        known["X"] = Q.features or ("x",)
    edges = zip(coding.group_columns, coding.group_edges, strict=True)
    options = replace(
        options,
        positive=coding.positive if options.positive is None else options.positive,
        read_as=Q.encoder.reading.read_as + meanings_of(options.read_as),
        are_new_rows=True,
        overlap=coding.overlap,
        bins={name: own for name, own in edges if own is not None},
        keep_case=Q.encoder.keep_case,
    )
    seen = X if "X" in known else None
    with spelled(**AS_ARGUMENTS):
        table = table_from_data(seen, groups, outcomes, None, counts, weights, known)
        rows = observed(table, options)
    _refuse_recoded_groups(Q, rows)
    if rows.features:
        own = _in_groups_of(Q, rows, [])
        masses = Q.atoms.masses.sum(axis=1)
        told = Q.encoder.refuse_mismatches(own.features, own.records, masses, _effective_rows(Q))
        rows = replace(rows, notices=(*rows.notices, *told))
    return rows


def _effective_rows(Q: Law) -> float:
    squares = Q.atoms.squared_weights
    return Q.rows or (np.inf if squares is None else 1 / squares.sum())


def _refuse_recoded_groups(Q: Law, rows: Observations) -> None:
    """With one of Q's groups gone and a new one there, the gap would be that of the others."""
    finder = LabelFinder(Q.groups, Q.encoder.keep_case)
    places = {label: finder.position(label) for label in rows.grouping.groups}
    new = [label for label, place in places.items() if place is None]
    absent = [label for s, label in enumerate(Q.groups) if s not in places.values()]
    if new and absent and len(Q.groups) - len(absent) == 1:
        raise InputError(
            f"In {listing(rows.coding.group_columns)}, the new rows have {listing(new)} and Q has "
            f"{listing(absent)}, which leaves one group and no gap to measure. Write them as Q's "
            f"rows did, or say what each label means, as in {saying(new[0], absent[0])}."
        )


def placed(Q: Law, rows: Observations) -> Sample:
    """The rows of Q's groups, in Q's contexts followed by any that Q lacks."""
    notices = list[str]()
    rows = _in_groups_of(Q, rows, notices)
    encoder, context = Q.encoder, np.zeros(len(rows.line), dtype=int)
    if rows.features:
        context, new = encoder.places(rows.features)
        encoder = replace(encoder, contexts=(*Q.contexts, *new)) if new else encoder
    if unseen := rows.records[~np.isin(context, seen_contexts(Q))].sum():
        notices.append(
            f"{unseen:,} of {rows.records.sum():,} held-out rows have a context in which Q has "
            "no row. They get each policy's overall mix of actions."
        )
    if (is_tiny := rows.group_sizes() < TINY_GROUP).any():
        tiny = [rows.grouping.groups[s] for s in np.flatnonzero(is_tiny)]
        notices.append(
            f"Fewer than {TINY_GROUP} held-out rows are in {listing(tiny)}, so the held-out "
            "figures are mostly noise."
        )
    return Sample.of(rows, encoder, context, notices)


def seen_contexts(Q: Law) -> np.ndarray:
    """Those with some mass. In the others a policy is arbitrary."""
    return np.flatnonzero(Q.masses.any(axis=1))


def _in_groups_of(Q: Law, rows: Observations, notices: list[str]) -> Observations:
    """The rows under Q's labels and in its order, without those of other groups."""
    finder, own = LabelFinder(Q.groups, Q.encoder.keep_case), rows.grouping.groups
    in_q = np.array([-1 if s is None else s for s in map(finder.position, own)])
    atom_groups = in_q[rows.grouping.atom_groups]
    records = rows.records * (atom_groups >= 0).all(axis=0)[rows.group]
    if not records.any():
        raise InputError(
            f"No new row with any mass is in a group of Q's. Theirs are {listing(own)}, and Q's "
            f"are {listing(Q.groups)}."
        )
    if left_out := (rows.records - records).sum():
        others = [own[s] for s in np.flatnonzero(in_q < 0)]
        notices.append(
            f"{left_out:,} of {rows.records.sum():,} new rows are left out, since Q has no group "
            f"{listing(others)} and so claims nothing about them."
        )
    rows = rows.part(records)
    used, atom = renumber(rows.group, len(rows.grouping.atoms))
    atom_groups, first, merged = np.unique(
        atom_groups[:, used], axis=1, return_index=True, return_inverse=True
    )
    present, atom_groups = renumber(atom_groups, len(Q.groups))
    if absent := [Q.groups[s] for s in np.setdiff1d(range(len(Q.groups)), present)]:
        notices.append(
            f"No new row is in {listing(absent)}. The held-out figures cover the other groups "
            "alone, so they can be lower than the claimed ones for that reason."
        )
    groups = atoms = tuple(Q.groups[s] for s in present)
    if Q.overlaps:
        label_of = dict(zip(map(tuple, Q.atoms.groups.T), Q.atoms.labels, strict=True))
        given = zip(present[atom_groups].T, used[first], strict=True)
        atoms = tuple(label_of.get(tuple(s), rows.grouping.atoms[at]) for s, at in given)
    grouping = Grouping(groups, atoms, atom_groups.astype(np.int64))
    return replace(rows, group=merged.ravel()[atom], grouping=grouping)
