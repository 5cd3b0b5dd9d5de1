"""Reading a column's values as outcomes, or as forecasts of them."""

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import (
    NO_NUMBER,
    Label,
    LabelFinder,
    label_key,
    label_number,
    listing,
    plain_label,
)
from frontier.tables.checks import snapped
from frontier.tables.cleaning import Labelled, read_labels
from frontier.tables.columns import Column
from frontier.tables.likeness import (
    appearance,
    are_synonyms,
    is_sex_or_truth,
    is_slip,
    may_be_missing,
    says_yes_and_no,
)
from frontier.tables.meaning import saying
from frontier.tables.numbers import holds_text, numbers_of_values, read_numbers, required_numbers
from frontier.tables.options import TableOptions, as_list

_TRUTH = {"false": 0.0, "true": 1.0}
_MOST_CLASSES = 1_000  # a column with more values holds scores


def read_outcomes(column: Column, options: TableOptions, notices: list[str]) -> np.ndarray:
    """Each row's outcome in [0, 1], or NaN where it is missing."""
    if options.positive is not None:
        return _labelled_outcomes(column, options, notices)
    if (truths := _truths(column)) is not None:
        return truths
    outcomes = snapped(numbers_of_values(column))
    if (bad := holds_text(column.values, outcomes) | (outcomes < 0) | (outcomes > 1)).any():
        raise InputError(
            f"{column.first(bad[column.codes])}, but an outcome must be a number between 0 and 1. "
            f"The labels seen are {listing(read_labels(column, False, []).labels)}. Name the one "
            f"that counts as 1 with {option('positive')}, or rescale the column."
        )
    return outcomes[column.codes]


def read_forecasts(
    column: Column, outcomes: Column | None, options: TableOptions, notices: list[str]
) -> tuple[np.ndarray, bool]:
    """Each row's number, and whether it was read from a label, as the outcomes were."""
    positive, forecasts = options.positive, _truths(column)
    if forecasts is None or np.isnan(forecasts).any():
        if positive is not None and len(column.values) <= _MOST_CLASSES:
            decisions = _labelled_forecasts(column, outcomes, options)
            if decisions is not None:
                return decisions, True
        forecasts = required_numbers(column, "a forecast")
    # A 1 may have been meant as the label 1, or as a model's second class.
    first = next(iter(as_list(positive)), None)
    number = _TRUTH.get(label_key(first), label_number(plain_label(first)))
    is_doubtful = number != 1 and (number == 0 or np.isin(forecasts, (0, 1)).all())
    if positive is not None and (is_doubtful or _is_first_class(outcomes, options)):
        notices.append(
            f"The forecasts are read as chances of the positive label {positive!r}, so a forecast "
            f"of 1 predicts {positive!r}. If they are about the other label, give 1 minus each."
        )
    return forecasts, False


def _is_first_class(outcomes: Column | None, options: TableOptions) -> bool:
    """Whether the positive label is the first of two. Scores are usually of the second."""
    labels = read_labels(outcomes, options.keep_case, []).labels if outcomes else []
    classes = [label for label in labels if not _is_unknown(label)]
    finder = LabelFinder(classes[:1], options.keep_case)
    return len(classes) == 2 and 0 in map(finder.position, as_list(options.positive))


def _truths(column: Column) -> np.ndarray | None:
    """A column of true and false as ones and zeros, with NaN where it is missing."""
    if column.values.dtype.kind in "biuf" or len(column.values) > _MOST_CLASSES:
        return None
    seen = read_labels(column, False, [])
    keys = [label_key(label) for label in seen.labels]
    if not all(key in _TRUTH or key in NO_NUMBER for key in keys):
        return None
    return np.array([_TRUTH.get(key, np.nan) for key in keys])[seen.codes]


def _labelled_forecasts(
    column: Column, outcomes: Column | None, options: TableOptions
) -> np.ndarray | None:
    """Predictions written like the outcomes, as ones and zeros. None if they are scores."""
    seen = read_labels(column, options.keep_case, [])
    classes = read_labels(outcomes or column, options.keep_case, []).labels
    finder = LabelFinder(classes, options.keep_case)
    found = [finder.find(_number_or(label)) for label in seen.labels]
    is_new = np.array([label not in classes or _is_unknown(label) for label in found])
    if not np.isnan(read_numbers(column)[0]).all():
        # Numbers are labels only if the outcomes have the same ones, and no chances could.
        named = {_TRUTH.get(label_key(x), label_number(x)) for x in classes if not _is_unknown(x)}
        if outcomes is None or is_new.any() or named <= {0, 1} or options.has_threshold:
            return None
    elif is_new.any() and (len({*classes, *found}) > 2 or any(map(_is_unknown, found))):
        raise InputError(
            f"{column.first(is_new[seen.codes])}, but a prediction must be a number or one of the "
            f"outcomes {listing(classes)}. Write predictions and outcomes alike."
        )
    ones = _positives(classes, options, outcomes or column)
    return np.array([float(label in ones) for label in found])[seen.codes]


def _number_or(label: Label) -> Label:
    number = label_number(label)
    return label if number is None else number


def _is_unknown(label: Label, column: Column | None = None) -> bool:
    # "None" is a usual name for the negative outcome. NA and its like say that nobody knows.
    is_meant = label is not None and column is not None and column.vouches(label)
    return label_key(label) in NO_NUMBER - {"none", "-"} and not is_meant


def _positives(labels: list[Label], options: TableOptions, column: Column) -> list[Label]:
    """One that no row has is a slip, unless it comes from Q's own rows and another is there."""
    finder, given = LabelFinder(labels, options.keep_case), as_list(options.positive)
    named = [_number_or(finder.find(label)) for label in given]
    ones = [x for x in labels if _number_or(x) in named]
    absent = [x for x, own in zip(given, named, strict=True) if own not in map(_number_or, ones)]
    if ones and (options.are_new_rows or not absent):
        return ones
    raise InputError(
        f"No row of column {column.name!r} has the outcome {(absent or [given])[0]!r}. The labels "
        f"seen are {listing(labels)}. Name one of them with {option('positive')}."
    )


def _labelled_outcomes(column: Column, options: TableOptions, notices: list[str]) -> np.ndarray:
    keep_case = options.keep_case
    seen = read_labels(column, keep_case, notices)
    ones = _positives(seen.labels, options, column)
    zeros = [x for x in seen.labels if x not in ones and not _is_unknown(x, column)]
    for label in zeros:
        if not column.vouches(label) and (like := _alias_of(label, ones, zeros, keep_case)):
            raise InputError(
                f"{column.first(seen.codes == seen.labels.index(label))}, which would count as 0 "
                f"though {listing(like)} counts as 1. If they mean the same, give both in "
                f"{option('positive')}; if not, say {saying(label, label)}."
            )
    if len(zeros) > 1:
        _refuse_unknowns(column, seen, ones, zeros)
        notices.append(
            f"In column {column.name!r}, {listing(ones)} counts as 1, and all of "
            f"{listing(zeros)} count as 0."
        )
    outcome = dict.fromkeys(zeros, 0.0) | dict.fromkeys(ones, 1.0)
    return np.array([outcome.get(x, np.nan) for x in seen.labels])[seen.codes]


def _refuse_unknowns(column: Column, seen: Labelled, ones: list[Label], zeros: list[Label]) -> None:
    """Refuse a label that may be no outcome at all: a placeholder, or a word beside yes and no."""
    is_binary = says_yes_and_no(seen.labels) and all(map(is_sex_or_truth, ones))
    is_binary &= all(label_number(x) in (None, 0, 1) for x in seen.labels)
    for label in zeros:
        key = label_key(label)
        is_unknown = key == "unknown" or (may_be_missing(label) and key not in ("none", "-"))
        if (is_unknown or (is_binary and not is_sex_or_truth(label))) and not column.vouches(label):
            raise InputError(
                f"{column.first(seen.codes == seen.labels.index(label))}, which may mean that the "
                f"outcome is not known. If it counts as 0, say {saying(label, label)}. If it is "
                f"missing, say {saying(label, None)}, and drop it with "
                f"{option('drop_missing', True)}."
            )


def _alias_of(label: Label, ones: list[Label], zeros: list[Label], keep_case: bool) -> list[Label]:
    """The positive labels that this one may be another spelling of."""
    own = appearance(label, keep_case)
    others = [appearance(x, keep_case) for x in zeros if x != label]

    def is_alias(one: Label) -> bool:
        if are_synonyms(label, one, outcomes=True) or (others and is_slip(label, one)):
            return True
        short, long = sorted([own, appearance(one, keep_case)], key=len)
        # An initial, or a word cut short, that fits no other label.
        is_cut = long.isalpha() and long.startswith(short) and len(long) >= len(short) + 2
        is_only = not any(other.startswith(short) for other in others)
        return bool(others) and (short == long or (is_cut and is_only and short != "no"))

    return list(filter(is_alias, ones))
