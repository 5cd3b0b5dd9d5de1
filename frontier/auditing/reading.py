"""From a table to each model's rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from frontier.auditing.classes import predicted_classes
from frontier.auditing.rows import Scored
from frontier.auditing.scores import chances, checked_threshold, decisions
from frontier.base.errors import InputError, option
from frontier.base.labels import Label, LabelFinder, label_text, listing
from frontier.population.atoms import by_group
from frontier.population.groups import checked_labels
from frontier.population.observations import Observations
from frontier.tables import checks
from frontier.tables.cleaning import combine, dropped
from frontier.tables.columns import Column, Table
from frontier.tables.numbers import read_numbers, required_numbers
from frontier.tables.options import TableOptions, as_list
from frontier.tables.outcomes import read_forecasts

MAX_STRATIFIED = 10_000  # strata × groups
MAX_AMOUNT = 1e100  # so that sums of squares stay finite


@dataclass(frozen=True)
class Asked:
    """A model as the user names it. Only the chances of classes are several columns wide."""

    name: str
    width: int = 1
    threshold: Any = None


@dataclass(frozen=True)
class Model:
    name: str
    task: str
    rows: Scored
    threshold: float | None = None
    decides: bool = False
    favoured: tuple[int, ...] = ()  # the classes whose recall is equal opportunity; by default all
    notices: tuple[str, ...] = ()


def complete_rows(table: Table, options: TableOptions, task: str) -> Table:
    """The table without the rows that lack a stratum, an amount or a class, if those may go."""
    notices = list(table.notices)
    holes = [("stratum", c, checked_labels(c, options, notices).missing()) for c in table.strata]
    if table.outcome and task == "classes":
        holes.append(
            ("outcome", table.outcome, checked_labels(table.outcome, options, notices).missing())
        )
    elif table.outcome and task == "regression":
        numbers, unreadable = read_numbers(table.outcome)
        holes.append(("outcome", table.outcome, np.isnan(numbers) & ~unreadable))
    keep = np.ones(len(table.group[0].lines), dtype=bool)
    for what, column, missing in holes:
        keep &= ~dropped(keep & missing, column, what, options, notices)
    if holes and len(keep) and not keep.any():
        raise InputError("No row is left once those with missing values are dropped.")

    def taken(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(taken, part))
        return part.take(keep) if isinstance(part, Column) else part

    return replace(
        Table(**{name: taken(part) for name, part in vars(table).items()}), notices=notices
    )


def _amounts(column: Column, what: str) -> np.ndarray:
    amounts = required_numbers(column, what)
    if (huge := np.abs(amounts) > MAX_AMOUNT).any():
        raise InputError(f"{column.first(huge)}, but {what} can be at most {MAX_AMOUNT:g} in size.")
    return amounts


def models_of(
    asked: Sequence[Asked], table: Table, seen: Observations, options: TableOptions, task: str
) -> list[Model]:
    """`seen` are the table's rows that were kept."""
    lines = table.group[0].lines
    kept = np.ones(len(lines), bool) if len(lines) == len(seen.line) else np.isin(lines, seen.line)
    people = _people(table, seen, kept, options)
    if table.outcome and task == "classes":
        true = checked_labels(table.outcome, options, []).take(kept)
        people = replace(people, outcome=true.codes, classes=tuple(true.labels))
    elif table.outcome and task == "regression":
        people = replace(people, outcome=_amounts(table.outcome.take(kept), "an outcome"))
    assert table.forecast is not None
    models: list[Model] = []
    left = iter([table.forecast, *table.other_forecasts])
    for one in asked:
        columns = [column.take(kept) for column in islice(left, one.width)]
        notices = list(seen.notices)
        try:
            if task == "classes":
                model = _of_classes(one.name, columns, people, options, notices)
            elif task == "regression":
                predictions = _amounts(columns[0], "a prediction")
                model = Model(one.name, task, replace(people, forecast=predictions))
            else:
                if not models and seen.forecast is not None:  # the first came with the rows
                    scores, is_label = seen.forecast, seen.forecast_is_label
                else:
                    scores, is_label = read_forecasts(columns[0], table.outcome, options, notices)
                model = _of_scores(one, columns[0], replace(people, forecast=scores), is_label)
        except InputError as error:
            raise InputError(f"Audit of {one.name}: {error}") from None
        told = tuple(dict.fromkeys([*notices, *model.notices]))
        models.append(replace(model, rows=model.rows.in_order(), notices=told))
    return models


def _people(table: Table, seen: Observations, kept: np.ndarray, options: TableOptions) -> Scored:
    """The rows, with all but a model's forecasts."""
    grouping = seen.grouping
    people = Scored(
        forecast=np.empty(0),
        atom=seen.group,
        groups=grouping.groups,
        atom_groups=grouping.atom_groups,
        outcome=seen.outcome,
        context=getattr(seen, "context", None),
        count=None if seen.count is None else seen.count.astype(float),
        weight=None if seen.weight is None else checks.scaled(seen.weight),
    )
    if people.mass is not None:
        totals = np.bincount(seen.group, people.mass, len(grouping.atoms))[np.newaxis]
        masses = by_group(totals, grouping.atom_groups)
        checks.check_groups_have_mass(masses, grouping.groups)
        if masses.max() > MAX_AMOUNT * masses.min():
            raise InputError(
                f"The weights of group {listing([grouping.groups[masses.argmin()]])} are over "
                f"{MAX_AMOUNT:g} times smaller than another's. Check them, or leave it out."
            )
    if not table.strata:
        return people
    strata = combine([checked_labels(column, options, []).take(kept) for column in table.strata])
    if len(strata.labels) * len(grouping.groups) > MAX_STRATIFIED:
        raise InputError(
            f"There are {len(strata.labels):,} strata and {len(grouping.groups):,} groups, and the "
            f"limit on their product is {MAX_STRATIFIED:,}. Merge the values of {option('strata')}."
        )
    labels = strata.labels if len(table.strata) == 1 else map(label_text, strata.labels)
    return replace(people, stratum=strata.codes, strata=tuple(labels))


def _of_scores(asked: Asked, column: Column, rows: Scored, is_label: bool) -> Model:
    if asked.threshold is None:
        rows = replace(rows, forecast=chances(rows.forecast, column))
        return Model(asked.name, "forecasts", rows, decides=is_label)
    level = checked_threshold(asked.threshold)
    if is_label and not 0 < level <= 1:
        raise InputError(
            f"The predictions are labels, and so decisions already. Drop {option('threshold')}."
        )
    decided, notices = decisions(rows.forecast, column.precision, asked.threshold), []
    if decided.min() == decided.max():
        notices.append(
            f"Audit of {asked.name}: {'every' if decided[0] else 'no'} score reaches the threshold "
            f"{level:g}, so everyone gets the same decision."
        )
    rows = replace(rows, forecast=decided)
    return Model(asked.name, "forecasts", rows, level, decides=True, notices=tuple(notices))


def _of_classes(
    name: str, columns: list[Column], people: Scored, options: TableOptions, notices: list[str]
) -> Model:
    forecasts, classes = predicted_classes(columns, people.classes, options.keep_case, notices)
    true = people.classes or classes
    favoured = tuple(
        _position(label, true, options.keep_case) for label in as_list(options.positive)
    )
    rows = replace(people, forecast=forecasts, classes=classes)
    return Model(name, "classes", rows, favoured=favoured)


def _position(label: Label, classes: tuple[Label, ...], keep_case: bool) -> int:
    if (position := LabelFinder(classes, keep_case).position(label)) is None:
        raise InputError(
            f"{option('positive')} names {label!r}, which is not among {listing(classes)}."
        )
    return position
