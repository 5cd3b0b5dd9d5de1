"""Reading the groups and outcomes that come with X."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from frontier.base.errors import InputError, notify, option
from frontier.base.labels import Label, label_text, listing
from frontier.live.groups import Groups
from frontier.population.groups import group_rows
from frontier.postprocessing.truth import Truth
from frontier.tables.arrays import table_from_data
from frontier.tables.cleaning import read_labels
from frontier.tables.columns import Column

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
        columns = _columns(X, sensitive_features)
        names = [column.name for column in columns]
        if sorted(names) == sorted(self.columns) and len(set(names)) == len(names):
            columns = [columns[names.index(name)] for name in self.columns]
        elif len(names) != len(self.columns) or (_are_named(names) and _are_named(self.columns)):
            raise InputError(
                f"sensitive_features has the columns {listing(names)}, but at fit it had "
                f"{listing(self.columns)}. Give the same ones."
            )
        labels, group = _labelled(columns, [])
        return np.array(list(map(Groups(self.labels).number, labels)))[group]


def read_outcomes(X: Any, y: Any) -> np.ndarray:
    """y as an array of class labels."""
    if y is None:
        raise InputError("A PostProcessor requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    rows = _stand_in(X)
    if len(labels) != len(rows):
        raise InputError(f"X has {len(rows):,} rows but y has {len(labels):,}.")
    if pd.isna(labels).any():
        raise InputError(
            f"y is missing (NaN) at position {pd.isna(labels).argmax()}. Drop the row."
        )
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    return labels


def two_classes(labels: np.ndarray) -> np.ndarray:
    classes, sizes = np.unique(labels, return_counts=True)
    if len(classes) != 2:
        raise InputError(
            f"Only binary classification is supported. y has {len(classes)} class"
            f"{'es' * (len(classes) != 1)}: {listing(classes.tolist())}."
        )
    if sizes.min() < 2:
        raise InputError(f"Only 1 sample has the class {listing([classes[sizes.argmin()]])}.")
    return classes


def outcomes_among(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    if (is_new := ~np.isin(labels, classes)).any():
        raise InputError(
            f"y holds {listing([labels[is_new.argmax()]])}, but the classes are "
            f"{listing(classes.tolist())}."
        )
    return (labels == classes[1]).astype(np.intp)


def check_sizes(truth: Truth, groups: KnownGroups, classes: np.ndarray, *, to_fit: bool) -> None:
    part, group = np.unravel_index(truth.sizes.argmin(), truth.sizes.shape)
    size, outcomes = int(truth.sizes.min()), classes[truth.goal.parts[part] > 0].tolist()
    among = f" with the outcome {listing(outcomes)}" if len(outcomes) == 1 else ""
    fact = f"The group {label_text(groups.labels[group])!r} has {size} row(s){among}"
    if not size and not to_fit:
        raise InputError(f"{fact} here, so {truth.goal.subject_to} cannot be measured.")
    if size < FEWEST and to_fit:
        raise InputError(
            f"{fact}, too few to split between fitting and tuning: {truth.goal.subject_to} needs "
            f"{FEWEST} in each group. Merge it with another, or give more rows."
        )
    if size < FEW:
        notify(f"{fact}, so the gap on other rows can be far from that on these.")


def _columns(X: Any, sensitive_features: Any) -> list[Column]:
    if sensitive_features is None:
        raise InputError(
            f"Give each row's group in {option('sensitive_features')}. To pass it through a "
            "Pipeline or a search, call sklearn.set_config(enable_metadata_routing=True) first."
        )
    return table_from_data(_stand_in(X), sensitive_features, None, None, None, None).group


def _stand_in(X: Any) -> Any:
    """A column with X's length and index. X itself is for the estimator alone to read."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return pd.Series(0, index=X.index)
    return np.zeros(X.shape[0] if hasattr(X, "shape") else len(X))


def _labelled(columns: list[Column], notices: list[str]) -> tuple[tuple[Label, ...], np.ndarray]:
    parts = [read_labels(column, False, notices) for column in columns]
    for column, part in zip(columns, parts, strict=True):
        if part.missing().any():
            raise InputError(
                f"{column.first(part.missing())}, but each row needs a group. Fill it in, or drop "
                "the row."
            )
    grouping, group = group_rows(columns, parts, np.ones(len(parts[0].codes), bool), overlap=False)
    return grouping.groups, group.astype(np.intp)


def _are_named(names: Sequence[str]) -> bool:
    return not all(name.startswith("sensitive_features") or name.isdigit() for name in names)
