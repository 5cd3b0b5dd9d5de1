"""correct: the corrector over a user's own rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from frontier.base.errors import InputError, notify, option, spelled
from frontier.base.labels import listing
from frontier.base.paths import PathLike
from frontier.corrector.chances import Features, learned_chances
from frontier.corrector.result import Correction
from frontier.corrector.settings import Settings
from frontier.corrector.stream import play_rows
from frontier.population.binning import Edges, named_bins
from frontier.population.features import is_copy
from frontier.population.groups import group_rows, read_groups
from frontier.population.sampling import TINY_GROUP
from frontier.tables.checks import snapped
from frontier.tables.columns import Column, Table
from frontier.tables.files import table_from_file
from frontier.tables.options import Bins, TableOptions
from frontier.tables.outcomes import read_forecasts, read_outcomes


def correct(
    forecasts: Any,
    *,
    sensitive_features: Any,
    delta: float,
    y_true: Any = None,
    X: Any = None,
    sees_group: bool = False,
    actions: int | Iterable[float] = 21,
    calibration_weight: float = 0.03,
    seed: int = 0,
    overlap: bool = False,
    bins: Bins | None = None,
    positive: Any = None,
    only_group: Any = None,
    drop_missing: bool = False,
    keep_case: bool = False,
) -> Correction:
    """Run a `Corrector` over rows in their order. No row's forecast depends on a later row.

    Parameters
    ----------
    forecasts : array-like
        The model's, in [0, 1].
    sensitive_features : array-like or table
        Each row's group, which the corrector learns after that row's forecast.
    delta : float
        The parity gap δ.
    y_true : array-like, optional
        The outcomes, each learned after its row's forecast. Some or all may be missing.
    X : table, optional
        Features from which, with the forecast, it learns the groups' chances on earlier rows.
    sees_group : bool
        Use each row's own group in place of its chances.
    actions, calibration_weight, seed
        As for `Corrector`.
    bins : dict, optional
        The edges at which to cut a sensitive column, such as ``{"age": [25, 45]}``.
    overlap, positive, only_group, drop_missing, keep_case
        As for `Distribution.from_data`. Rows are dropped only for their group.

    Returns
    -------
    Correction
        Its `forecasts` are the corrected ones, for the rows at the positions in `lines`.

    Examples
    --------
    >>> groups, scores = ["a", "b"] * 1000, [0.7, 0.3] * 1000
    >>> result = correct(scores, sensitive_features=groups, delta=0.1, sees_group=True)
    >>> round(result.model_gap, 2), round(result.gap, 2), round(result.bound, 3)
    (0.4, 0.1, 0.104)
    """
    from frontier.tables.arrays import table_from_data  # it imports pandas, which files do without

    settings = Settings.checked(delta, actions, calibration_weight, seed)
    options = TableOptions(
        seed=seed,
        overlap=overlap,
        bins=bins,
        positive=positive,
        only_group=only_group,
        drop_missing=drop_missing,
        keep_case=keep_case,
    )
    with spelled(outcome="y_true", features="X", forecast="forecasts"):
        table = table_from_data(X, sensitive_features, y_true, forecasts, None, None)
        return _correct_table(table, options, settings, sees_group)


def correct_file(
    path: PathLike, options: TableOptions, settings: Settings, sees_group: bool
) -> Correction:
    for name in ("count", "weight", "learn_contexts"):
        if getattr(options, name) is not None:
            raise InputError(
                "The corrector gives one forecast for each row, and needs no contexts. Leave out "
                f"{option(name)}."
            )
    return _correct_table(table_from_file(path, options), options, settings, sees_group)


def _correct_table(
    table: Table, options: TableOptions, settings: Settings, sees_group: bool
) -> Correction:
    if table.forecast is None:
        raise InputError(f"Give the model's forecasts in {option('forecast')}.")
    _check_roles(table, options, sees_group)
    notices, keep = list(table.notices), np.ones(len(table.forecast.lines), dtype=bool)
    labels = read_groups(table.group, _group_edges(table, options), keep, options, notices)
    if not keep.any():
        raise InputError("The table has no row with a group.")
    grouping, atoms = group_rows(table.group, labels, keep, options.overlap)
    state, families = settings.start(len(grouping.groups)), grouping.atom_groups[:, atoms]
    suggestions = _suggestions(table.forecast.take(keep), table.outcome, options, notices)
    outcomes = _outcomes(table.outcome, options, keep, notices)
    chances, sizes = None, np.bincount(families.ravel())
    if tiny := [grouping.groups[s] for s in np.flatnonzero(sizes < TINY_GROUP)]:
        notices.append(
            f"Fewer than {TINY_GROUP} rows are in {listing(tiny)}. So small a group's mean is "
            "mostly noise, and holding it within δ can cost everyone accuracy. Consider merging it."
        )
    if not sees_group:
        columns = [column.take(keep) for column in table.features]
        features = Features.of(suggestions, columns, options.keep_case, notices)
        chances = learned_chances(features, families, len(grouping.groups))
        notices += [
            f"The feature {feature.name!r} gives the group away, so the corrector sees it."
            for feature in table.features
            if any(is_copy(feature, column) for column in table.group)
        ]
        if not columns:
            notices.append(
                "The groups' chances are learned from the forecast alone, so parity may cost more "
                f"accuracy than it need. Give {option('features')} or {option('sees_group', True)}."
            )
    for notice in dict.fromkeys(notices):
        notify(notice)
    forecasts, history = play_rows(state, suggestions, families, outcomes, chances)
    return replace(
        Correction.of(grouping.groups, settings, state, history),
        forecasts=forecasts,
        lines=table.forecast.lines[keep],
        notices=tuple(dict.fromkeys(notices)),
    )


def _check_roles(table: Table, options: TableOptions, sees_group: bool) -> None:
    if sees_group and table.features:
        raise InputError(
            f"With {option('sees_group', True)} there are no chances to learn, so leave out "
            f"{option('features')}."
        )
    if options.positive is not None and not table.outcome:
        raise InputError(f"A positive label needs outcomes: add {option('outcome')}.")
    for feature in table.features:
        if table.outcome and is_copy(feature, table.outcome):
            raise InputError(
                f"The outcome {feature.name!r} is among the features, so each row's forecast would "
                f"use its own outcome. Take it out of {option('features')}."
            )


def _group_edges(table: Table, options: TableOptions) -> tuple[Edges | None, ...]:
    named = [named_bins(options.bins, column) for column in table.group]
    edges = tuple(None if isinstance(one, int) else one for one in named)
    given = len(options.bins) if isinstance(options.bins, Mapping) else options.bins is not None
    if sum(one is not None for one in edges) != given:
        raise InputError(
            f"Here {option('bins')} takes only the edges of a sensitive column, by its name. "
            "Quantiles would look at later rows, and features need no bins."
        )
    return edges


def _suggestions(
    column: Column, outcomes: Column | None, options: TableOptions, notices: list[str]
) -> np.ndarray:
    suggestions = snapped(read_forecasts(column, outcomes, options, notices)[0])
    if (outside := (suggestions < 0) | (suggestions > 1)).any():
        raise InputError(
            f"{column.first(outside)}, but a forecast must be a chance between 0 and 1. Rescale "
            "the column."
        )
    return suggestions


def _outcomes(
    column: Column | None, options: TableOptions, keep: np.ndarray, notices: list[str]
) -> np.ndarray:
    if column is None:
        return np.full(np.count_nonzero(keep), np.nan)
    outcomes = read_outcomes(column, options, notices)[keep]
    if missing := np.count_nonzero(np.isnan(outcomes)):
        notices.append(
            f"{missing:,} of {len(outcomes):,} rows have no outcome. They are corrected and count "
            "towards parity, but not towards the errors."
        )
    return outcomes
