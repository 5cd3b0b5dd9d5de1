"""Reading the groups, strata, outcomes and weights that come with X."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from frontier.base.errors import InputError, notify, option
from frontier.base.labels import Label, label_text, listing
from frontier.live.groups import Groups
from frontier.population.groups import checked_labels, group_rows
from frontier.postprocessing.truth import Truth
from frontier.tables.arrays import same_index, table_from_data
from frontier.tables.cleaning import read_labels
from frontier.tables.columns import Column
from frontier.tables.options import TableOptions

FEWEST = 5  # rows behind a mean, to fit
FEW = 50


@dataclass(frozen=True, eq=False)
class KnownGroups:
    labels: tuple[Label, ...]
    columns: tuple[str, ...]

    @classmethod
    def read(cls, X: Any, sensitive_features: Any) -> tuple["KnownGroups", np.ndarray]:
        """The groups, and each row's."""
        columns, notices = _columns(X, sensitive_features), list[str]()
        _refuse_ambiguous(columns)
        labels, group = _labelled(columns, notices)
        if len(labels) < 2:
            raise InputError(
                f"All {len(group):,} sample(s) are in the group {listing(labels)}, so there is no "
                "gap to limit. Give rows from at least two groups."
            )
        for notice in notices:
            notify(notice)
        return cls(labels, tuple(column.name for column in columns)), group

    def of(self, X: Any, sensitive_features: Any) -> np.ndarray:
        """Each new row's group."""
        columns = _in_order(_columns(X, sensitive_features), self.columns, "sensitive_features")
        labels, group = _labelled(columns, [])
        return np.array(list(map(Groups(self.labels).number, labels)))[group]


@dataclass(frozen=True, eq=False)
class KnownStrata:
    """With no labels, everyone is in one stratum."""

    labels: tuple[Label, ...] = ()
    columns: tuple[str, ...] = ()

    @classmethod
    def read(cls, X: Any, strata: Any) -> tuple["KnownStrata", np.ndarray]:
        """The strata, and each row's."""
        if strata is None:
            return cls(), np.zeros(count_of(X), np.intp)
        columns = _beside(X, strata, "strata")
        _refuse_ambiguous(columns)
        labels, stratum = _labelled(columns, [], "stratum")
        return cls(labels, tuple(column.name for column in columns)), stratum

    def of(self, X: Any, strata: Any) -> np.ndarray:
        """Each new row's stratum."""
        if (strata is None) != (not self.labels):
            was = "was" if self.labels else "was not"
            remedy = "Give each row's." if self.labels else "Fit it with them, or leave them out."
            raise InputError(f"This model {was} fitted with {option('strata')}. {remedy}")
        if strata is None:
            return np.zeros(count_of(X), np.intp)
        columns = _in_order(_beside(X, strata, "strata"), self.columns, "strata")
        labels, stratum = _labelled(columns, [], "stratum")
        numbers = list(map(Groups(self.labels).get, labels))
        if None in numbers:
            raise InputError(
                f"Unknown stratum {label_text(labels[numbers.index(None)])!r}: fit saw only "
                f"{listing(self.labels)}. Fit again with rows from it."
            )
        return np.array(numbers)[stratum]


def count_of(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def check_pairing(X: Any, **columns: Any) -> None:
    """Rows pair by position, so those that have an index must have the same one."""
    given = {"X": X, **columns}.items()
    indexes = [
        (name, one.index) for name, one in given if isinstance(one, pd.Series | pd.DataFrame)
    ]
    for name, index in indexes[1:]:
        first, known = indexes[0]
        if len(index) == len(known) and not same_index(index, known):
            raise InputError(
                f"The indexes of {first} and {name} disagree, and rows pair by position. Align "
                "them with .loc or .reindex, or pass .to_numpy() if their order is right."
            )


def read_outcomes(X: Any, y: Any) -> np.ndarray:
    if y is None:
        raise InputError("A post-processor requires y to be passed, but the target y is None.")
    outcomes = _one_column(X, column_or_1d(y, warn=True), "y")
    assert_all_finite(outcomes, input_name="y")
    return outcomes


def read_numbers(values: np.ndarray, name: str) -> np.ndarray:
    try:
        numbers = values.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from error
    if not np.isfinite(numbers).all():
        raise InputError(f"{name} is not finite at position {np.isfinite(numbers).argmin()}.")
    return numbers


def read_weights(X: Any, sample_weight: Any) -> np.ndarray | None:
    if sample_weight is None:
        return None
    given = np.asarray(sample_weight)
    given = np.full(count_of(X), given) if given.ndim == 0 else given
    weights = read_numbers(_one_column(X, given, "sample_weight"), "sample_weight")
    if (weights < 0).any():
        raise InputError(f"sample_weight is negative at position {weights.argmin()}.")
    if not weights.any():
        raise InputError("Every weight in sample_weight is zero. At least one must be positive.")
    return weights


def read_people(X: Any, groups: Any) -> np.ndarray:
    """A number for each row's person."""
    if groups is None:
        return np.arange(count_of(X))
    return pd.factorize(_one_column(X, np.asarray(groups), "groups"))[0]


def classes_in(labels: np.ndarray) -> np.ndarray:
    check_classification_targets(labels)
    classes, sizes = np.unique(labels, return_counts=True)
    if len(classes) < 2:
        raise InputError(f"y has only 1 class, {listing(classes.tolist())}, and needs two or more.")
    if len(classes) == 2 and sizes.min() < 2:
        raise InputError(f"Only 1 sample has the class {listing([classes[sizes.argmin()]])}.")
    return classes


def outcomes_among(labels: np.ndarray, classes: Sequence[Any]) -> np.ndarray:
    codes, values = pd.factorize(labels)
    if new := [value for value in values.tolist() if value not in classes]:
        raise InputError(
            f"y holds {listing(new[:1])}, but the classes are {listing(sorted(classes))}."
        )
    return np.array([classes.index(value) for value in values.tolist()])[codes]


def check_sizes(
    truth: Truth,
    groups: KnownGroups,
    strata: KnownStrata,
    classes: Sequence[Any],
    fewest: int,
    notifies: bool,
) -> None:
    """`fewest` is 1 for rows that are only measured, which need not cover every stratum."""
    shape = (max(len(strata.labels), 1), truth.shape[0] * truth.groups + 1)
    places, counts = np.unique(truth.stratum * shape[1] + truth.slot, return_counts=True)
    sizes = sparse.csr_array((counts, np.divmod(places, shape[1])), shape)[:, :-1]
    present = np.unique(truth.stratum) if fewest == 1 else np.arange(shape[0])
    stratum = present[sizes[present].min(axis=1).toarray().argmin()]
    own = sizes[[stratum]].toarray()[0]
    size, (part, group) = int(own.min()), divmod(int(own.argmin()), truth.groups)
    fact = f"The group {label_text(groups.labels[group])!r} has {size} row(s)"
    if truth.goal.parts:
        fact += f" with the outcome {listing([classes[truth.goal.parts[part]]])}"
    if strata.labels:
        fact += f" in the stratum {label_text(strata.labels[stratum])!r}"
    if size < fewest == 1:
        raise InputError(f"{fact} here, so {truth.goal.subject_to} cannot be measured.")
    if size < fewest:
        merged = "that stratum or group" if strata.labels else "it"
        raise InputError(
            f"{fact}, too few to split between fitting and tuning: {truth.goal.subject_to} needs "
            f"{fewest} in each group. Merge {merged} with another, or give more rows."
        )
    if size < FEW and notifies:
        notify(f"{fact}, so the gap on other rows can be far from that on these.")


def _one_column(X: Any, values: np.ndarray, name: str) -> np.ndarray:
    if values.ndim != 1:
        raise InputError(f"{name} must be one column, and has the shape {values.shape}.")
    if len(values) != count_of(X):
        raise InputError(f"X has {count_of(X):,} rows but {name} has {len(values):,}.")
    if (is_missing := pd.isna(values)).any():
        raise InputError(
            f"{name} is missing (NaN) at position {is_missing.argmax()}. Drop the row."
        )
    return values


def _columns(X: Any, sensitive_features: Any) -> list[Column]:
    if sensitive_features is None:
        raise InputError(
            f"Give each row's group in {option('sensitive_features')}. To pass it through a "
            "Pipeline or a search, call sklearn.set_config(enable_metadata_routing=True) first."
        )
    return _beside(X, sensitive_features, "sensitive_features")


def _beside(X: Any, labels: Any, argument: str) -> list[Column]:
    """Columns of labels for X's rows. X itself is for the estimator alone to read."""
    has_index = isinstance(X, pd.DataFrame | pd.Series)
    stand_in = pd.Series(0, index=X.index) if has_index else np.zeros(count_of(X))
    try:
        columns = table_from_data(stand_in, labels, None, None, None, None).group
    except InputError as error:
        raise InputError(str(error).replace("sensitive_features", argument)) from None
    return [replace(one, name=one.name.replace("sensitive_features", argument)) for one in columns]


def _in_order(columns: list[Column], known: tuple[str, ...], argument: str) -> list[Column]:
    names = [column.name for column in columns]
    if sorted(names) == sorted(known) and len(set(names)) == len(names):
        return [columns[names.index(name)] for name in known]
    if len(names) != len(known) or (_are_named(names, argument) and _are_named(known, argument)):
        raise InputError(
            f"{argument} has the columns {listing(names)}, but at fit it had {listing(known)}. "
            "Give the same ones."
        )
    return columns


def _refuse_ambiguous(columns: list[Column]) -> None:
    for column in columns:
        try:
            checked_labels(column, TableOptions(), [])
        except InputError as error:  # its remedy names options for tables
            cause = str(error).partition(". If ")[0]
            raise InputError(f"{cause}. Give those rows a plain label, or drop them.") from None


def _labelled(
    columns: list[Column], notices: list[str], what: str = "group"
) -> tuple[tuple[Label, ...], np.ndarray]:
    parts = [read_labels(column, False, notices) for column in columns]
    for column, part in zip(columns, parts, strict=True):
        if part.missing().any():
            raise InputError(
                f"{column.first(part.missing())}, but each row needs a {what}. Fill it in, or drop "
                "the row."
            )
    grouping, group = group_rows(columns, parts, np.ones(len(parts[0].codes), bool), overlap=False)
    return grouping.groups, group.astype(np.intp)


def _are_named(names: Sequence[str], argument: str) -> bool:
    return not all(name.startswith(argument) or name.isdigit() for name in names)
