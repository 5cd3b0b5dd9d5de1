"""A table's rows as contexts, groups and outcomes, with the Q that they add up to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from frontier.data.checks import MAX_COUNT, check_size, too_many_groups
from frontier.data.cleaning import Labelled, read_labels, read_outcomes, required_numbers
from frontier.data.columns import Column, Table, name_key, renumber
from frontier.data.distribution import Bins, Distribution, Names
from frontier.data.features import combine, read_contexts
from frontier.data.files import read_columns
from frontier.data.labels import LabelFinder, label_text, listing
from frontier.data.rows import Request
from frontier.data.sampling import TINY_GROUP, weighted_notices
from frontier.data.totals import check_subtotals, refuse_closing_total
from frontier.errors import InputError, notify
from frontier.limits import MAX_GROUPS
from frontier.storage.files import PathLike


@dataclass(frozen=True, eq=False)
class Records:
    """The rows that were kept, in the table's order. Each array has one entry for each row."""

    distribution: Distribution
    context: np.ndarray  # index into distribution.contexts
    group: np.ndarray  # index into distribution.groups
    outcome: np.ndarray | None
    forecast: np.ndarray | None
    count: np.ndarray | None
    weight: np.ndarray | None  # as given, not normalised
    line: np.ndarray  # the line in the file from 1, or the position in memory from 0


def records_from_file(
    path: PathLike,
    *,
    group: Names,
    features: Names | None = None,
    forecast: str | None = None,
    count: str | None = None,
    weight: str | None = None,
    outcome: str | None = None,
    positive: Any = None,
    only_group: Any = None,
    bins: Bins | None = None,
    columns: Names | None = None,
    drop_missing: bool = False,
    keep_case: bool = False,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
) -> Records:
    """The rows of a file. `Distribution.from_file` describes the options."""
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise InputError(f"Give a file's path, not a {type(path).__name__}, or use from_data.")
    groups, seen = _names(group), _names(features)
    if not groups:
        raise InputError("Name the sensitive column with --group (group= in Python).")
    singles = [name for name in (outcome, forecast, count, weight) if name is not None]
    names = [*groups, *seen, *singles]
    for name in names:
        if not isinstance(name, str) or not name_key(name):
            raise InputError(f"A column is named by its header, not by {name!r}.")
    request = Request(
        names=list(dict.fromkeys(names)),
        numeric={*singles, *(seen if bins else [])} - set(groups),
        capped=[] if _wanted_groups(only_group, len(groups)) else groups,
    )
    file, notices = Path(path).expanduser(), list[str]()
    read = read_columns(
        file,
        request,
        notices,
        names=_names(columns) or None,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        sheet=sheet,
    )
    table = Table(
        group=[read[name] for name in groups],
        features=[read[name] for name in seen],
        outcome=None if outcome is None else read[outcome],
        forecast=None if forecast is None else read[forecast],
        count=None if count is None else read[count],
        weight=None if weight is None else read[weight],
        name=file.name,
        notices=notices,
    )
    for column in table.group + table.features:
        refuse_closing_total(column)
    return _records(table, positive, only_group, bins, drop_missing, keep_case)


def records_from_data(
    X: Any,
    *,
    sensitive_features: Any,
    y_true: Any = None,
    forecasts: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    positive: Any = None,
    bins: Bins | None = None,
    drop_missing: bool = False,
    keep_case: bool = False,
    only_group: Any = None,
) -> Records:
    """Rows in memory. `Distribution.from_data` describes the options."""
    from frontier.data.arrays import table_from_data  # it imports pandas, which files do without

    table = table_from_data(X, sensitive_features, y_true, forecasts, counts, sample_weight)
    return _records(table, positive, only_group, bins, drop_missing, keep_case)


def _records(
    table: Table,
    positive: Any,
    only_group: Any,
    bins: Bins | None,
    drop_missing: bool,
    keep_case: bool,
) -> Records:
    if table.count and table.weight:
        raise InputError(
            "Give counts or weights, not both. If each record has a weight, multiply the two "
            "columns and give the product as the weight."
        )
    if positive is not None and not table.outcome:
        raise InputError("A positive label needs outcomes: add --outcome (outcome= or y_true=).")
    if not len(table.group[0].codes):
        raise InputError("The table has no rows of data.")

    notices = list(table.notices)
    groups, keep = _select_groups(table.group, only_group, drop_missing, keep_case, notices)
    outcome = None
    if table.outcome:
        outcome = read_outcomes(table.outcome, positive, keep_case, notices)
        keep &= ~_dropped(keep & np.isnan(outcome), table.outcome, "outcome", drop_missing, notices)
        outcome = outcome[keep]
    if not keep.any():
        raise InputError("No row is left once those with missing values are dropped.")
    used, group = renumber(groups.codes[keep], len(groups.labels))
    if len(used) > MAX_GROUPS:
        raise too_many_groups([column.name for column in table.group], f"{len(used):,}")
    groups = Labelled([groups.labels[at] for at in used], group)

    count = _counts(table.count.take(keep)) if table.count else None
    weight = _masses(table.weight.take(keep), "a weight") if table.weight else None
    forecast = required_numbers(table.forecast.take(keep), "a forecast") if table.forecast else None
    # Weights are scaled so that their sums cannot overflow.
    mass = count if weight is None else np.ldexp(weight, -np.frexp(weight.max())[1])
    features = [column.take(keep) for column in table.features]
    for column in table.group:
        check_subtotals(column.take(keep), mass, features[0].codes if features else None, notices)
    for column in features:
        check_subtotals(column, mass, group, notices)
    contexts, edges = read_contexts(features, len(group), bins, mass, keep_case, notices)

    notices = list(dict.fromkeys(notices))  # a column may be both a group and a feature
    for notice in notices:
        notify(notice)
    Q = _add_up(contexts, groups, outcome, mass, is_sample=weight is None)
    Q = replace(
        Q,
        features=tuple(column.name for column in features),
        name=table.name,
        notices=(*notices, *Q.notices),
        _edges=edges,
        _keep_case=keep_case,
    )
    line = table.group[0].lines[keep]
    return Records(Q, contexts.codes, group, outcome, forecast, count, weight, line)


def _add_up(
    contexts: Labelled,
    groups: Labelled,
    outcome: np.ndarray | None,
    mass: np.ndarray | None,
    is_sample: bool,
) -> Distribution:
    shape = len(contexts.labels), len(groups.labels)
    check_size(*shape)
    cell = contexts.codes.astype(np.intp) * shape[1] + groups.codes

    def total(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(cell, values, shape[0] * shape[1]).reshape(shape)

    masses, rates, fractional = total(mass), None, False
    if outcome is not None:
        positives = total(outcome if mass is None else outcome * mass)
        rates = np.divide(positives, masses, out=np.zeros(shape), where=masses > 0)
        between = (outcome > 0) & (outcome < 1)
        fractional = bool((between if mass is None else mass[between]).any())
    build = Distribution.from_counts if is_sample else Distribution.from_joint
    Q = build(masses, rates, groups=groups.labels)
    if mass is not None and not is_sample and _is_survey(cell, outcome, Q.tv):
        Q = replace(Q, notices=tuple(weighted_notices(masses, total(mass**2), Q.groups)))
        for notice in Q.notices:
            notify(notice)
    return replace(Q, contexts=tuple(contexts.labels), fractional_outcomes=fractional)


def _is_survey(cell: np.ndarray, outcome: np.ndarray | None, tv: float) -> bool:
    """Masses list no cell twice with one outcome. Nor do records with IDs, but their TV is 1."""
    kinds = cell if outcome is None else 2 * cell + (outcome > 0.5)
    return int(np.bincount(kinds).max()) > 1 or (tv > 1 - 1e-9 and len(cell) > 2 * TINY_GROUP)


def _select_groups(
    columns: list[Column], only_group: Any, drop_missing: bool, keep_case: bool, notices: list[str]
) -> tuple[Labelled, np.ndarray]:
    """Every row's group, and a mask of the rows to keep."""
    parts = [read_labels(column, keep_case, notices) for column in columns]
    keep = np.ones(len(columns[0].codes), dtype=bool)
    for column, part in zip(columns, parts, strict=True):
        keep &= ~_dropped(keep & part.missing(), column, "group", drop_missing, notices)
    groups = combine(parts)
    if len(parts) > 1:
        groups = Labelled([label_text(label) for label in groups.labels], groups.codes)
    if wanted := _wanted_groups(only_group, len(columns)):
        finder = LabelFinder(groups.labels, keep_case)
        chosen = np.zeros(len(groups.labels), dtype=bool)
        for name in wanted:
            if (label := finder.find(name)) not in groups.labels:
                raise InputError(
                    f"There is no group {name!r} to keep. The groups are {listing(groups.labels)}."
                )
            chosen[groups.labels.index(label)] = True
        keep &= chosen[groups.codes]
    return groups, keep


def _wanted_groups(only_group: Any, columns: int) -> list[Any]:
    if only_group is None:
        return []
    is_intersection = isinstance(only_group, tuple) and columns > 1
    if is_intersection or isinstance(only_group, str) or not isinstance(only_group, Iterable):
        return [only_group]
    return list(only_group)


def _dropped(
    missing: np.ndarray, column: Column, what: str, drop_missing: bool, notices: list[str]
) -> np.ndarray:
    """Return `missing` if those rows may be dropped, and refuse them otherwise."""
    if count := np.count_nonzero(missing):
        rows = f"{count:,} of {len(missing):,} rows"
        if not drop_missing:
            raise InputError(
                f"The {what} is missing in {rows}. {column.first(missing)}. Fill them in, or drop "
                "them with --drop-missing (drop_missing=True in Python)."
            )
        notices.append(f"Dropped {rows}, with no {what} in column {column.name!r}.")
    return missing


def _masses(column: Column, what: str, *, whole: bool = False) -> np.ndarray:
    masses = required_numbers(column, what, whole=whole)
    if (negative := masses < 0).any():
        raise InputError(f"{column.first(negative)}, but {what} cannot be negative. Correct it.")
    return masses


def _counts(column: Column) -> np.ndarray:
    counts = _masses(column, "a count", whole=True)
    if (bad := (counts % 1 != 0) | (counts > MAX_COUNT)).any():
        raise InputError(
            f"{column.first(bad)}, but a count must be a whole number below 2^53. For masses, use "
            "--weight (weight= or sample_weight= in Python)."
        )
    return counts.astype(np.int64)


def _names(names: Any) -> list[Any]:
    if names is None:
        return []
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
