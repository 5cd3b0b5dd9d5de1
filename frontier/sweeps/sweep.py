"""sweep: the frontiers of many Qs, grids, Natures and levels."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import product
from typing import Any

from frontier.base import progress
from frontier.base.errors import (
    InputError,
    Interrupted,
    checked_confidence,
    checked_jobs,
    notify,
    number_within,
    option,
    whole_number,
)
from frontier.base.labels import label_text, plain_label
from frontier.base.limits import MAX_SETTINGS
from frontier.base.origin import recorded
from frontier.base.paths import PathLike
from frontier.frontiers.solving import effort, natures_of
from frontier.game.criteria import GROUP_CALIBRATION, PARITY
from frontier.game.docstrings import documented
from frontier.game.levels import Levels, checked_levels
from frontier.game.nature import OBSERVED, Nature, NaturesLike
from frontier.game.rules import Actions, CriterionLike, GameOptions, Reward, Rules, name_of
from frontier.population.distribution import Distribution
from frontier.sweeps.questions import Checkpoint, Question
from frontier.sweeps.result import CONTINUOUS, INTERRUPTED, Grid, Setting, Sweep
from frontier.sweeps.workers import answers_to
from frontier.tables.options import as_list


@recorded
@documented
def sweep(
    Q: Distribution | Mapping[Any, Distribution] | Sequence[Distribution],
    *,
    actions: int | Iterable[Actions] = 101,
    nature: NaturesLike | None = None,
    tau: Levels = None,
    delta: Levels = None,
    also: Mapping[Any, Levels] | None = None,
    minimize: CriterionLike = GROUP_CALIBRATION,
    subject_to: CriterionLike | None = PARITY,
    radius: float | None = None,
    reward: Reward | None = None,
    outcomes: Iterable[Any] | None = None,
    gap: float | None = None,
    time_limit: float | None = None,
    confidence: float | None = 0.95,
    jobs: int | None = None,
    checkpoint: PathLike | None = None,
) -> Sweep:
    """Solve every combination of Q, grid, Nature and further level, each as `solve` would.

    A setting that fails is reported in the result, and the others are still solved. Ctrl-C returns
    those that are done.

    Parameters
    ----------
    Q : Distribution, or a dict or list of them
        A dict's keys name them.
    actions : int or list, default 101
        The grids. Each item is one grid: a size, a list of forecasts, or "continuous".
    {natures}
    {levels}
    also : dict, optional
        Further constraints, each with its level or a list of levels.
    minimize, subject_to, radius, reward, outcomes
        As for `solve`. The radius is for the observed Nature's settings.
    gap, time_limit : float, optional
        As for `solve`. Each setting has the whole time limit.
    {confidence}
    jobs : int, optional
        How many settings are solved at once, by joblib's back end. By default, one on each core.
        With 1 they are solved in this process.
    checkpoint : path, optional
        A folder that keeps each setting as it is solved. A later sweep takes from it the answers
        to exactly the same questions, rechecks them, and solves the rest.

    Examples
    --------
    >>> Q = Distribution.from_conditionals([[1, 0], [0, 1]])
    >>> grid = sweep(Q, actions=[3, 11], nature="unaware", tau=1, jobs=1)
    >>> grid.to_frame().upper.round(6).tolist()
    [0.5, 0.1]
    """
    tau, delta, outcomes = map(_listed_once, (tau, delta, outcomes))
    jobs = checked_jobs(jobs)
    game = GameOptions(
        actions=actions,
        minimize=minimize,
        subject_to=subject_to,
        also=also,  # type: ignore[typeddict-item]  # each setting takes one of the levels
        radius=radius,
        reward=reward,
        outcomes=outcomes,
    )
    effort(gap, time_limit)
    limits = {"gap": gap, "time_limit": time_limit, "confidence": checked_confidence(confidence)}
    asked = _asked(_named(Q), nature, game, tau, delta, limits)
    settings = [one.setting if isinstance(one, Question) else one for one in asked]
    pending = {at: one for at, one in enumerate(asked) if isinstance(one, Question)}
    if not pending:  # the options are at fault, rather than any setting
        raise InputError(str(settings[0].error))
    folder = None if checkpoint is None else Checkpoint(checkpoint)
    with suppress(KeyboardInterrupt):
        _solve(pending, settings, folder, jobs)
    for at in pending:
        settings[at] = replace(settings[at], error=INTERRUPTED)
    result = Sweep(tuple(settings))
    _report(result, can_resume=folder is not None)
    return result


def _listed_once(given: Any) -> Any:
    """Every setting reads it, and an iterator would serve only the first."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else given


def _named(given: Any) -> dict[str, Distribution]:
    laws = list(given.values()) if isinstance(given, Mapping) else as_list(given)
    if not laws or not all(isinstance(Q, Distribution) for Q in laws):
        raise InputError("Give a Distribution, or a dict or list of at least one.")
    keys = given if isinstance(given, Mapping) else (Q.name or "Q" for Q in laws)
    names = list(map(label_text, keys))
    if len(set(names)) < len(names):
        names = [f"{name} ({place})" for place, name in enumerate(names, start=1)]
    return dict(zip(names, laws, strict=True))


def _grid(given: Any) -> Grid:
    if isinstance(given, str) and given == CONTINUOUS:
        return given
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(plain_label, given))
    try:
        return whole_number(given, "A grid's size", 1)
    except InputError:
        raise InputError(
            f"In a sweep, each item of {option('actions')} is one grid: a size such as 11, or a "
            f"list of forecasts such as [0, 0.5, 1]. {given!r} is neither."
        ) from None


def _further_levels(also: Any) -> dict[CriterionLike, list[float]]:
    if also is not None and not isinstance(also, Mapping):
        raise InputError(f"also must be a dict from criteria to levels, not {also!r}.")
    return {
        key: [
            *dict.fromkeys(number_within(x, f"A level of {name_of(key)}") for x in as_list(given))
        ]
        for key, given in (also or {}).items()
    }


def _asked(
    laws: dict[str, Distribution],
    nature: NaturesLike | None,
    game: GameOptions,
    tau: Levels,
    delta: Levels,
    limits: dict[str, Any],
) -> list[Question | Setting]:
    """A question for each setting, or if its options are refused, the setting with the reason."""
    grids = list(dict.fromkeys(map(_grid, as_list(game["actions"]))))
    further, nature = _further_levels(game["also"]), _listed_once(nature)
    natures = {name: natures_of(Q, nature, game) for name, Q in laws.items()}
    count = sum(map(len, natures.values())) * len(grids) * math.prod(map(len, further.values()))
    whole_number(count, "The number of settings", 1, MAX_SETTINGS)

    def question(
        name: str, grid: Grid, kind: Nature, levels: tuple[float, ...]
    ) -> Question | Setting:
        also = dict(zip(further, levels, strict=True))
        named = {name_of(criterion): level for criterion, level in also.items()}
        setting = Setting(name=name, actions=grid, nature=kind.name, also=named)
        own = game | GameOptions(actions=grid, also=also)
        if kind.is_free and OBSERVED in natures[name]:
            own["radius"] = None
        try:
            rules = Rules.checked(nature=kind, **own)
            held_fixed, wanted = checked_levels(rules, tau, delta)
        except InputError as error:
            return replace(setting, error=str(error))
        return Question(
            setting=setting,
            Q=laws[name],
            rules=rules,
            held_fixed=held_fixed,
            levels=wanted,
            as_flags=option("jobs").startswith("--"),
            **{key: None if limit is None else float(limit) for key, limit in limits.items()},
        )

    return [
        question(name, *rest)
        for name in laws
        for rest in product(grids, natures[name], product(*further.values()))
    ]


def _solve(
    pending: dict[int, Question],
    settings: list[Setting],
    folder: Checkpoint | None,
    jobs: int | None,
) -> None:
    """Move each question out of `pending` as its answer goes into `settings`."""
    for at, question in list(pending.items()):
        if folder and (recalled := folder.recalled(question)):
            settings[at] = recalled
            del pending[at]
    answers = answers_to(dict(pending), jobs)
    with progress.task("Sweeping", len(pending)) as advance, closing(answers):
        for at, answer in answers:
            if folder:
                folder.keep(pending[at], answer)
            settings[at] = pending[at].opened(answer.document)
            del pending[at]
            advance(1)
            if answer.is_interrupted:
                return


def _report(result: Sweep, can_resume: bool) -> None:
    for label, one in zip(result.labels, result.settings, strict=True):
        for notice in one.notices:
            notify(f"{label}: {notice}")
        if one.error not in (None, INTERRUPTED):
            notify(f"{label} failed: {one.error}")
    if left := sum(one.error == INTERRUPTED for one in result.settings):
        remedy = f"With {option('checkpoint')}, a sweep can resume."
        notify(
            f"Ctrl-C stopped the sweep, with {left:,} of {len(result.settings):,} settings left. "
            + ("Run it again to resume." if can_resume else remedy),
            Interrupted,
        )
