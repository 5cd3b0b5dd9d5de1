"""correct: the corrector over a user's own rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from frontier.base.errors import InputError, notify, option, spelled
from frontier.base.labels import listing
from frontier.base.origin import recorded
from frontier.base.paths import PathLike
from frontier.corrector.chances import Features, learned_chances
from frontier.corrector.result import Correction
from frontier.corrector.settings import DECISIONS, Asked
from frontier.corrector.status import status_of
from frontier.corrector.stream import play_rows
from frontier.population.binning import named_bins
from frontier.population.observations import Observations, observed
from frontier.population.sampling import TINY_GROUP
from frontier.tables.checks import snapped
from frontier.tables.columns import Column, Table, name_key
from frontier.tables.files import table_from_file
from frontier.tables.leaks import gives_away
from frontier.tables.options import Bins, ReadAs, TableOptions

Spellings = dict[float, Any]  # how a column of decisions writes its 0 and its 1


@recorded
def correct(
    forecasts: Any,
    *,
    sensitive_features: Any,
    delta: float,
    y_true: Any = None,
    X: Any = None,
    sees_group: bool = False,
    half_life: float | None = None,
    actions: int | Iterable[float] | Literal["continuous"] | None = None,
    calibration_weight: float = 0.0,
    seed: int = 0,
    overlap: bool = False,
    bins: Bins | None = None,
    positive: Any = None,
    read_as: ReadAs | None = None,
    only_group: Any = None,
    drop_missing: bool = False,
    keep_case: bool = False,
) -> Correction:
    """Run a `Corrector` over rows in their order. No row's forecast depends on a later row.

    Parameters
    ----------
    forecasts : array-like
        The model's, in [0, 1]. If they are all 0 or 1 they are decisions, and so are the results.
    sensitive_features : array-like or table
        Each row's group, which the corrector learns after that row's forecast.
    delta : float
        The parity gap δ.
    y_true : array-like, optional
        The outcomes, for the errors and for `calibration_weight`. Some or all may be missing.
    X : table, optional
        Features from which, with the forecast, it learns the groups' chances on earlier rows.
    sees_group : bool
        Use each row's own group in place of its chances.
    half_life, actions, calibration_weight, seed
        As for `Corrector`. With ``actions="continuous"``, decisions are corrected as chances.
    bins : dict, optional
        The edges at which to cut a sensitive column, such as ``{"age": [25, 45]}``.
    overlap, positive, read_as, only_group, drop_missing, keep_case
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

    asked = Asked(delta, actions, calibration_weight, seed, half_life)
    options = TableOptions(
        seed=seed,
        overlap=overlap,
        bins=bins,
        positive=positive,
        read_as=read_as,
        only_group=only_group,
        drop_missing=drop_missing,
        keep_case=keep_case,
    )
    with spelled(outcome="y_true", features="X", forecast="forecasts"):
        table = table_from_data(X, sensitive_features, y_true, forecasts, None, None)
        return _correct_table(table, options, asked, sees_group)[0]


def correct_file(
    path: PathLike, options: TableOptions, asked: Asked, sees_group: bool
) -> tuple[Correction, Spellings]:
    for name in ("count", "weight", "learn_contexts"):
        if getattr(options, name) is not None:
            raise InputError(
                "The corrector gives one forecast for each row, and needs no contexts. Leave out "
                f"{option(name)}."
            )
    return _correct_table(table_from_file(path, options), options, asked, sees_group)


def _correct_table(
    table: Table, options: TableOptions, asked: Asked, sees_group: bool
) -> tuple[Correction, Spellings]:
    if table.forecast is None:
        raise InputError(f"Give the model's forecasts in {option('forecast')}.")
    _check_options(table, options, sees_group)
    rows = observed(table, replace(options, keeps_missing_outcomes=True))
    forecast = table.forecast.take(np.isin(table.forecast.lines, rows.line))
    suggestions = _suggestions(rows, forecast)
    are_decisions = bool(np.isin(suggestions, DECISIONS).all())
    settings, groups = asked.settings(are_decisions), rows.grouping.groups
    state, families = settings.start(len(groups)), rows.grouping.atom_groups[:, rows.group]
    _check_features(rows, table.outcome)

    notices, chances = [*rows.notices, *_cautions(rows, families, sees_group)], None
    if not sees_group:
        features = Features.of(suggestions, rows.features, options.keep_case, notices)
        chances = learned_chances(features, families, len(groups), settings.half_life)
    for notice in dict.fromkeys(notices):
        notify(notice)
    outcomes = np.full(len(suggestions), np.nan) if rows.outcome is None else rows.outcome
    forecasts, history = play_rows(state, suggestions, families, outcomes, chances)
    result = replace(
        status_of(groups, settings, state, history),
        forecasts=forecasts,
        lines=rows.line,
        notices=tuple(dict.fromkeys(notices)),
    )
    is_spelled = are_decisions and result.gives_decisions
    return result, _spellings(suggestions, forecast) if is_spelled else {}


def _check_options(table: Table, options: TableOptions, sees_group: bool) -> None:
    if sees_group and table.features:
        raise InputError(
            f"With {option('sees_group', True)} there are no chances to learn, so leave out "
            f"{option('features')}."
        )
    named = [named_bins(options.bins, column) for column in table.group]
    given = len(options.bins) if isinstance(options.bins, Mapping) else options.bins is not None
    if sum(not isinstance(one, int | None) for one in named) != given:
        raise InputError(
            f"Here {option('bins')} takes only the edges of a sensitive column, by its name. "
            "Quantiles would look at later rows, and features need no bins."
        )


def _suggestions(rows: Observations, column: Column) -> np.ndarray:
    assert rows.forecast is not None
    # A float32 keeps its own value, and not the one that it prints, so that it comes back equal.
    suggestions = snapped(rows.forecast).astype(column.precision).astype(float)
    if (outside := (suggestions < 0) | (suggestions > 1)).any():
        raise InputError(
            f"{column.first(outside)}, but a forecast must be a chance between 0 and 1. Rescale "
            "the column."
        )
    return suggestions


def _check_features(rows: Observations, outcome: Column | None) -> None:
    for feature in rows.features:
        feature.check()
        if outcome is None or rows.outcome is None:
            continue
        is_outcome = name_key(feature.name) == name_key(outcome.name)
        if is_outcome or gives_away(feature, rows.outcome):
            raise InputError(
                f"The feature {feature.name!r} gives the outcome away, so each row's forecast "
                f"would use its own outcome. Take it out of {option('features')}."
            )


def _cautions(rows: Observations, families: np.ndarray, sees_group: bool) -> Iterator[str]:
    """What bears on the accuracy, or on what the figures cover. None of it bears on the bound."""
    if rows.outcome is not None and (missing := np.count_nonzero(np.isnan(rows.outcome))):
        yield (
            f"{missing:,} of {len(rows.outcome):,} rows have no outcome. They are corrected and "
            "count towards parity, but not towards the errors."
        )
    if tiny := [rows.grouping.groups[s] for s in np.flatnonzero(rows.group_sizes() < TINY_GROUP)]:
        yield (
            f"Fewer than {TINY_GROUP} rows are in {listing(tiny)}. So small a group's mean is "
            "mostly noise, and holding it within δ can cost everyone accuracy. Consider merging it."
        )
    for feature in rows.features:
        if any(gives_away(feature, family) for family in families):
            yield f"The feature {feature.name!r} gives the group away, so the corrector sees it."
    if not (sees_group or rows.features):
        yield (
            "The groups' chances are learned from the forecast alone, so parity may cost more "
            f"accuracy than it need. Give {option('features')} or {option('sees_group', True)}."
        )


def _spellings(decisions: np.ndarray, column: Column) -> Spellings:
    values, first = np.unique(decisions, return_index=True)
    return dict(zip(values.tolist(), column.values[column.codes[first]].tolist(), strict=True))
