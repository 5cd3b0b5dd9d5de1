"""A classifier's columns, as labels or as the chance of each class."""

import re
from collections.abc import Sequence

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import Label, LabelFinder, label_key, label_number, listing
from frontier.tables.checks import snapped
from frontier.tables.cleaning import read_labels
from frontier.tables.columns import Column
from frontier.tables.numbers import required_numbers

MAX_CLASSES = 100

Classes = tuple[Label, ...]


def predicted_classes(
    columns: Sequence[Column], true: Classes, keep_case: bool, notices: list[str]
) -> tuple[np.ndarray, Classes]:
    """The forecasts as `Scored` takes them, and the classes: the true ones, then any others."""
    if len(columns) > 1:
        forecasts, classes = _chances(columns, true, keep_case)
    else:
        forecasts, classes = _labels(columns[0], true, keep_case, notices)
    _require_few(classes)
    return forecasts, classes


def _require_few(classes: Sequence[Label]) -> None:
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"There are {len(classes):,} classes, and the limit is {MAX_CLASSES}. If they are "
            f"amounts, give {option('task', 'regression')}."
        )


def _labels(
    column: Column, true: Classes, keep_case: bool, notices: list[str]
) -> tuple[np.ndarray, Classes]:
    seen = read_labels(column, keep_case, notices)
    if (missing := seen.missing()).any():
        raise InputError(f"{column.first(missing)}, but every row needs a prediction.")
    _require_few(seen.labels)
    found = list(map(LabelFinder(true, keep_case).find, seen.labels))
    if true and (new := [label for label in found if label not in true]):
        if len(new) == len(found) or _are_shifted(found, true):
            raise InputError(
                f"The predictions are {listing(found)}, and the outcomes {listing(true)}. Write "
                "predictions and outcomes alike."
            )
        notices.append(f"No row has the predicted outcome {listing(new)}, so it is always wrong.")
    classes = tuple(dict.fromkeys([*true, *found]))
    return np.array([classes.index(label) for label in found])[seen.codes], classes


def _are_shifted(found: Sequence[Label], true: Classes) -> bool:
    """Whether one side counts the classes from 0 and the other from 1."""
    numberings = [set(map(label_number, labels)) for labels in (found, true)]
    return all(set(range(start, start + len(true))) in numberings for start in (0, 1))


def _chances(
    columns: Sequence[Column], true: Classes, keep_case: bool
) -> tuple[np.ndarray, Classes]:
    named = _classes_of([column.name for column in columns], true, keep_case)
    classes = tuple(dict.fromkeys([*true, *named]))
    table = [required_numbers(columns[named.index(label)], "a chance") for label in classes]
    chances = snapped(np.column_stack(table))
    # Each may have been rounded to two decimals.
    is_bad = np.abs(chances.sum(axis=1) - 1) > 0.005 * len(classes) + 1e-9
    if (is_bad := is_bad | ((chances < 0) | (chances > 1)).any(axis=1)).any():
        raise InputError(
            f"{columns[0].first(is_bad)}, and that row's chances of the classes are "
            f"{chances[is_bad.argmax()].round(4).tolist()}. They must lie in [0, 1] and sum to 1."
        )
    return chances, classes


def _classes_of(names: list[str], true: Classes, keep_case: bool) -> list[Label]:
    """Each column's class: the one that its name ends in, or else in scikit-learn's order."""
    positions = list(range(len(names)))
    if any(names == [f"{stem}{at}" for at in positions] for stem in ("", "forecasts")):
        if true and len(true) != len(names):
            raise InputError(
                f"The forecasts have {len(names)} columns, and the outcomes have the classes "
                f"{listing(true)}. Give a table whose columns are named for their classes."
            )
        is_sortable = len({isinstance(label, str) for label in true}) == 1
        return sorted(true) if is_sortable else [*(true or positions)]  # type: ignore[type-var]

    def class_of(name: str) -> Label:
        keys = {label_key(label, keep_case): label for label in true}
        pattern = rf"(?:^|[\W_])({'|'.join(map(re.escape, keys))})$"
        ending = re.search(pattern, label_key(name, keep_case)) if keys else None
        return keys[ending[1]] if ending else name

    named = list(map(class_of, names))
    if len(set(named)) < len(named) or not set(true) <= set(named):
        raise InputError(
            f"The columns {listing(names)} do not name each of the classes {listing(true)} once. "
            "End each one's name with its class."
        )
    return named
