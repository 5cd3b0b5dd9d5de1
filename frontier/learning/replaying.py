"""replay: the learner over a user's own rows."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from frontier.base import progress
from frontier.base.codec import finite_or_null
from frontier.base.errors import InputError, notify, option, spelled, whole_number
from frontier.base.limits import MAX_REPLAY
from frontier.base.origin import recorded
from frontier.base.paths import PathLike
from frontier.base.writing import replacing
from frontier.game.criteria import GROUP_CALIBRATION, PARITY
from frontier.game.docstrings import documented
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.nature import NatureLike
from frontier.game.rules import Actions, Also, CriterionLike, Reward, Rules
from frontier.learning.learner import ABOUT_SUGGESTIONS
from frontier.learning.player import Knowledge, Player, own_generator
from frontier.learning.result import Replay
from frontier.learning.rounds import NO_SUGGESTION
from frontier.learning.targets import Estimates, aimed
from frontier.live.forgetting import checked_half_life, retention
from frontier.population.records import Records, checked_forecasts, records_from_data
from frontier.tables.options import Bins, ReadAs, TableOptions

_COVERS = {
    "aware": "It then holds whatever the outcomes are.",
    "unaware": "It also needs outcomes that ignore the group given the features. Real outcomes "
    "seldom do; the aware Nature covers them whatever they are.",
    "observed": "It also needs outcome rates that stay within the radius of the table's, which "
    "were measured on these same rows.",
}
_SIGNAL_COVERS = "It also needs outcomes that depend on the group no more than this Nature's can."


class Rows(NamedTuple):
    contexts: np.ndarray
    atoms: np.ndarray
    outcomes: np.ndarray
    suggestions: np.ndarray


@recorded
@documented
def replay(
    X: Any,
    *,
    sensitive_features: Any,
    y_true: Any,
    forecasts: Any = None,
    tau: float | None = None,
    delta: float | None = None,
    epsilon: float | None = None,
    knows: str = "all",
    targets: Estimates = None,
    seed: int = 0,
    half_life: float | None = None,
    nature: NatureLike = "aware",
    actions: Actions = 101,
    minimize: CriterionLike = GROUP_CALIBRATION,
    subject_to: CriterionLike | None = PARITY,
    also: Also = None,
    radius: float | None = None,
    reward: Reward | None = None,
    outcomes: Iterable[Any] | None = None,
    sample_weight: None = None,
    counts: Any = None,
    positive: Any = None,
    read_as: ReadAs | None = None,
    only_group: Any = None,
    overlap: bool = False,
    bins: Bins | None = None,
    drop_missing: bool = False,
    keep_case: bool = False,
    learn_contexts: int | bool | None = None,
    estimator: Any = None,
) -> Replay:
    """Run the Blackwell strategy over rows, in their order and with their outcomes.

    Parameters
    ----------
    X : array-like or table
        The features.
    sensitive_features : array-like or table
        Each row's group. Several columns give their intersections.
    y_true : array-like
        The outcomes.
    forecasts : array-like, optional
        Your model's forecasts, which the learner takes as suggestions.
    {level}
    {learner}
    half_life : float, optional
        Forget: a round that lies this many back weighs half as much as the latest, in the means
        that it steers by and in its estimates. Recent figures are then given beside overall ones.
    {nature}
    {game}
    sample_weight : None
        Weights are refused, since each row is played once. Whole numbers can go in `counts`.
    {table}
    """
    options = TableOptions(
        seed=seed,
        positive=positive,
        read_as=read_as,
        only_group=only_group,
        overlap=overlap,
        bins=bins,
        drop_missing=drop_missing,
        keep_case=keep_case,
        learn_contexts=learn_contexts,
        estimator=estimator,
    )
    records = records_from_data(
        X,
        sensitive_features=sensitive_features,
        y_true=y_true,
        forecasts=forecasts,
        sample_weight=sample_weight,
        counts=counts,
        options=options,
    )
    with spelled(outcome="y_true", weight="sample_weight"):
        return replay_records(
            records,
            knows=knows,
            seed=seed,
            nature=nature,
            tau=tau,
            delta=delta,
            epsilon=epsilon,
            targets=targets,
            half_life=half_life,
            actions=actions,
            minimize=minimize,
            subject_to=subject_to,
            also=also,
            radius=radius,
            reward=reward,
            outcomes=outcomes,
        )


def replay_records(
    records: Records,
    *,
    tau: float | None = None,
    delta: float | None = None,
    epsilon: float | None = None,
    knows: str = "all",
    targets: Estimates = None,
    seed: int = 0,
    half_life: float | None = None,
    **game: Any,
) -> Replay:
    rules, rng = Rules.checked(**game), own_generator(seed)
    if not (rules.is_binary and rules.is_forecasting):
        raise InputError("A replay needs actions that are forecasts, and the table's own outcomes.")
    half_life = checked_half_life(half_life)
    rows, lines = _rows_of(records)
    tau, delta = one_level(rules, tau, delta)
    built = Game(records.distribution, rules)
    target, estimates = aimed(built, knows, tau, delta, epsilon, targets)
    notices = [] if records.forecast is None else [ABOUT_SUGGESTIONS]
    if (lines[1:] == lines[:-1]).any():
        notices.append(
            "Each row is repeated in place by its count, so the records do not arrive "
            "independently and the guarantee does not cover this order."
        )
    if records.encoder.is_learned:
        notices.append(
            f"The contexts were learned from other rows and their outcomes, so only these "
            f"{len(lines):,} are replayed."
        )
    for notice in notices:
        notify(notice)
    player = Player.in_game(built, Knowledge.about(built, knows, target, estimates), half_life)
    forecasts = rules.forecasts[_play(player, rows, rng)]

    def figures(is_recent: bool) -> dict[str, Any]:
        violations = list(map(finite_or_null, player.violations(is_recent=is_recent)))
        weights = retention(half_life) ** np.arange(len(lines))[::-1] if is_recent else None

        def loss(values: np.ndarray) -> float:
            return float(np.average((values - rows.outcomes) ** 2, weights=weights))

        found = {
            "violations": dict(zip(rules.names, violations, strict=True)),
            "epsilon": violations[0],
            "delta": None if target.delta is None else violations[1],
            "loss": loss(forecasts),
            "suggestion_loss": None if records.forecast is None else loss(rows.suggestions),
        }
        return {"recent_" * is_recent + name: figure for name, figure in found.items()}

    guarantee = (
        "The guarantee is for the long run, with rows drawn independently from one Q: a sorted or "
        f"drifting table is not covered. {_COVERS.get(rules.nature.name, _SIGNAL_COVERS)}"
    )
    if half_life:
        guarantee += " A learner that forgets settles near its target, and does not converge to it."
    if not target.is_approachable:
        guarantee = "No guarantee applies: this target is not proved to be approachable."
    return Replay(
        nature=rules.nature.name,
        signal=rules.nature.signal,
        knows=knows,
        half_life=half_life,
        target={"epsilon": target.epsilon, "delta": target.delta, "tau": target.tau},
        **figures(is_recent=False),
        **(figures(is_recent=True) if half_life else {}),
        guarantee=guarantee,
        forecasts=forecasts,
        lines=lines,
        notices=(*records.distribution.notices, *notices),
    )


def _play(player: Player, rows: Rows, rng: np.random.Generator) -> np.ndarray:
    """The number of the action that a fresh Player takes at each row."""
    actions = np.empty(len(rows.contexts), dtype=np.int64)
    with progress.task("Replaying the rows", len(actions)) as advance:
        while (start := player.rounds) < len(actions):
            count = min(player.room, len(actions) - start)
            chunk = slice(start, start + count)
            actions[chunk] = player.play(True, *(one[chunk] for one in rows), rng.random(count))
            advance(count)
    return actions


def _rows_of(records: Records) -> tuple[Rows, np.ndarray]:
    if records.outcome is None:
        raise InputError(f"A replay needs the rows' outcomes. Give {option('outcome')}.")
    if records.weight is not None:
        raise InputError(
            f"A replay plays each row once, so it takes no weights. Drop {option('weight')}."
        )
    total = len(records.line) if records.count is None else int(records.count.sum())
    whole_number(total, "The number of records to replay", 1, MAX_REPLAY)
    # A record that helped to learn the contexts has no mass: its context has seen its outcome.
    repeats = np.ones(len(records.line)) if records.count is None else records.count
    repeats = (records.mass if records.encoder.is_learned else repeats).round().astype(np.int64)
    order = np.repeat(np.arange(len(repeats)), repeats)
    suggestions = np.full(len(order), NO_SUGGESTION)
    if records.forecast is not None:
        suggestions = checked_forecasts(records)[order]
    contexts, groups = (
        records.context[order].astype(np.int64),
        records.group[order].astype(np.int64),
    )
    return Rows(contexts, groups, records.outcome[order].astype(float), suggestions), records.line[
        order
    ]


def write_forecasts(result: Replay, path: PathLike) -> None:
    import pandas as pd

    with replacing(path) as draft:
        pd.DataFrame({"line": result.lines, "forecast": result.forecasts}).to_csv(
            draft, index=False
        )
