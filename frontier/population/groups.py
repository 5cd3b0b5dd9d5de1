"""From the sensitive columns to groups: their intersections, or families that overlap."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import Label, LabelFinder, label_text, listing
from frontier.base.limits import MAX_ATOMS, MAX_GROUPS
from frontier.population.atoms import one_family
from frontier.population.binning import Edges, into_bins, named_bins, quantile_edges
from frontier.tables.checks import too_many_groups
from frontier.tables.cleaning import (
    Labelled,
    combine,
    dropped,
    read_labels,
    refuse_ambiguous_groups,
)
from frontier.tables.columns import Column, Table
from frontier.tables.features import Feature
from frontier.tables.numbers import read_numbers
from frontier.tables.options import TableOptions, as_list
from frontier.tables.totals import refuse_total_groups


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups, and the atoms that they are made of. `Atoms` describes those."""

    groups: tuple[Label, ...]
    atoms: tuple[Label, ...]
    atom_groups: np.ndarray


def group_edges(
    table: Table, options: TableOptions, used: np.ndarray | None
) -> tuple[Edges | None, ...]:
    """A sensitive column is binned only by name, and before any group is left out."""

    def edges(column: Column) -> Edges | None:
        if not isinstance(bins := named_bins(options.bins, column), int):
            return bins
        masses = table.count or table.weight
        mass = read_numbers(masses)[0] if masses else np.ones(len(column.codes))
        numbers = Feature(column).required_numbers()
        return quantile_edges(numbers, mass if used is None else mass * used, bins)

    return tuple(map(edges, table.group))


def read_groups(
    columns: list[Column],
    edges: tuple[Edges | None, ...],
    keep: np.ndarray,
    options: TableOptions,
    notices: list[str],
) -> list[Labelled]:
    """Each column's labels. The rows with no group, or with one not wanted, leave `keep`."""
    parts = [
        read_labels(column, options.keep_case, notices)
        if own is None
        else _binned(Feature(column), own)
        for column, own in zip(columns, edges, strict=True)
    ]
    for column, part in zip(columns, parts, strict=True):
        keep &= ~dropped(keep & part.missing(), column, "group", options, notices)
    is_intersection = isinstance(options.only_group, tuple) and len(parts) > 1
    if options.overlap and (wanted := as_list(options.only_group)):
        keep &= _members(_families(columns, parts), wanted, options.keep_case)
    elif wanted := [options.only_group] if is_intersection else as_list(options.only_group):
        keep &= _members([_intersections(parts)], wanted, options.keep_case)
    meant = [label for one in wanted for label in as_list(one)]
    for column, part, own in zip(columns, parts, edges, strict=True):
        if own is None and len(part.labels) <= MAX_ATOMS:  # more are refused for their number
            refuse_total_groups(kept := column.take(keep))
            refuse_ambiguous_groups(kept, part.take(keep), meant)
    return parts


def checked_labels(column: Column, options: TableOptions, notices: list[str]) -> Labelled:
    """A column of groups or strata. A label that may be missing, or a misspelling, is refused."""
    seen = read_labels(column, options.keep_case, notices)
    refuse_ambiguous_groups(column, seen, [])
    return seen


def _binned(feature: Feature, edges: Edges) -> Labelled:
    return into_bins(feature.required_numbers(), edges, feature.time_format)


def group_rows(
    columns: list[Column], parts: list[Labelled], keep: np.ndarray, overlap: bool
) -> tuple[Grouping, np.ndarray]:
    """The grouping of the rows that are kept, and each such row's atom."""
    parts = [part.take(keep) for part in parts]
    atoms = _intersections(parts)
    families = _families(columns, parts) if overlap else [atoms]
    groups = tuple(label for family in families for label in family.labels)
    if len(groups) > MAX_GROUPS:
        raise too_many_groups([column.name for column in columns], f"{len(groups):,}")
    if len(families) == 1:
        return Grouping(groups, groups, one_family(len(groups))), atoms.codes
    if len(atoms.labels) > MAX_ATOMS:
        raise InputError(
            f"The group columns {listing([column.name for column in columns])} meet in "
            f"{len(atoms.labels):,} combinations, and with {option('overlap', True)} the limit is "
            f"{MAX_ATOMS:,}. Name fewer columns, or merge rare labels."
        )
    atom_groups, first = np.empty((len(families), len(atoms.labels)), dtype=np.int64), 0
    for of_atom, family in zip(atom_groups, families, strict=True):
        of_atom[atoms.codes] = first + family.codes
        first += len(family.labels)
    return Grouping(groups, tuple(atoms.labels), atom_groups), atoms.codes


def _intersections(parts: list[Labelled]) -> Labelled:
    combined = combine(parts)
    if len(parts) == 1:
        return combined
    return Labelled([label_text(label) for label in combined.labels], combined.codes)


def _families(columns: list[Column], parts: list[Labelled]) -> list[Labelled]:
    return [
        Labelled([f"{column.name}={label_text(label)}" for label in part.labels], part.codes)
        for column, part in zip(columns, parts, strict=True)
    ]


def _members(families: list[Labelled], wanted: list[Any], keep_case: bool) -> np.ndarray:
    """The rows that are in a wanted group of every family that has one."""
    groups = [label for family in families for label in family.labels]
    finder = LabelFinder(groups, keep_case)
    for name in wanted:
        if finder.position(name) is None:
            raise InputError(
                f"There is no group {name!r} to keep. The groups are {listing(groups)}."
            )
    chosen = set(map(finder.find, wanted))
    members = np.ones(len(families[0].codes), dtype=bool)
    for family in families:
        if chosen.intersection(family.labels):
            members &= np.array([label in chosen for label in family.labels])[family.codes]
    return members
