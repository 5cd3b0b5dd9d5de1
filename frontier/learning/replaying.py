"""replay: the learner over a user's own rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.base.codec import Floats, Integers, derived
from frontier.base.errors import InputError, notify, option, spelled, whole_number
from frontier.base.limits import MAX_REPLAY
from frontier.base.paths import PathLike
from frontier.base.writing import replacing
from frontier.display.result import Result
from frontier.game.criteria import GROUP_CALIBRATION, PARITY
from frontier.game.docstrings import documented
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.rules import Actions, Also, CriterionLike, Reward, Rules
from frontier.learning.learner import ABOUT_SUGGESTIONS
from frontier.learning.player import Knowledge, Player
from frontier.learning.rounds import NO_SUGGESTION
from frontier.learning.rows import Rows, play_rows
from frontier.learning.targets import Estimates, aimed
from frontier.population.records import Records, checked_forecasts, records_from_data
from frontier.tables.options import Bins, TableOptions

_COVERS = {
    "aware": "It then holds whatever the outcomes are.",
    "unaware": "It also needs outcomes that ignore the group given the features. Real outcomes "
    "seldom do; the aware Nature covers them whatever they are.",
    "observed": "It also needs outcome rates that stay within the radius of the table's, which "
    "were measured on these same rows.",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Replay(Result, kind="replay"):
    """The learner's forecasts for the rows, and how they did.

    `loss` is their mean squared error, and `suggestion_loss` that of the suggestions, if any.
    `lines` gives each forecast's line in the file, or its position in memory.
    """

    nature: str
    knows: str
    target: dict[str, float | None]
    violations: dict[str, float]
    epsilon: float
    delta: float | None
    loss: float
    suggestion_loss: float | None
    guarantee: str
    forecasts: Floats
    lines: Integers
    notices: tuple[str, ...] = ()

    @derived
    @property
    def rows(self) -> int:
        return len(self.forecasts)

    def to_records(self) -> list[dict[str, Any]]:
        columns = ("rows", "epsilon", "delta", "loss", "suggestion_loss")
        return [{column: getattr(self, column) for column in columns}]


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
    nature: str = "aware",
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
    only_group: Any = None,
    overlap: bool = False,
    bins: Bins | None = None,
    drop_missing: bool = False,
    keep_case: bool = False,
    learn_contexts: int | None = None,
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
    {nature}
    {game}
    sample_weight : None
        Weights are refused, since each row is played once. Whole numbers can go in `counts`.
    {table}
    """
    options = TableOptions(
        seed=seed,
        positive=positive,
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
    **game: Any,
) -> Replay:
    rules, rng = Rules.checked(**game), np.random.default_rng(whole_number(seed, "The seed", 0))
    if not (rules.is_binary and rules.is_forecasting):
        raise InputError("A replay needs actions that are forecasts, and the table's own outcomes.")
    rows, lines = _rows_of(records)
    tau, delta = one_level(rules, tau, delta)
    built = Game(records.distribution, rules)
    target, estimates = aimed(built, knows, tau, delta, epsilon, targets)
    notices = records.distribution.notices
    if records.forecast is not None:
        notices += (ABOUT_SUGGESTIONS,)
        notify(ABOUT_SUGGESTIONS)
    player = Player.in_game(built, Knowledge.about(built, knows, target, estimates))
    forecasts = rules.forecasts[play_rows(player, rows, rng)]
    violations = built.payoffs.violations(player.memory.sums * built.scale / len(lines)).tolist()

    def loss(values: np.ndarray) -> float:
        return float(np.mean((values - rows.outcomes) ** 2))

    guarantee = (
        "The guarantee is for the long run, with rows drawn independently from one Q: a sorted or "
        f"drifting table is not covered. {_COVERS[rules.nature]}"
    )
    if not target.is_approachable:
        guarantee = "No guarantee applies: this target is not proved to be approachable."
    return Replay(
        nature=rules.nature.value,
        knows=knows,
        target={"epsilon": target.epsilon, "delta": target.delta, "tau": target.tau},
        violations=dict(zip(rules.names, violations, strict=True)),
        epsilon=violations[0],
        delta=None if target.delta is None else violations[1],
        loss=loss(forecasts),
        suggestion_loss=None if records.forecast is None else loss(rows.suggestions),
        guarantee=guarantee,
        forecasts=forecasts,
        lines=lines,
        notices=notices,
    )


def _rows_of(records: Records) -> tuple[Rows, np.ndarray]:
    if records.outcome is None:
        raise InputError(f"A replay needs the rows' outcomes. Give {option('outcome')}.")
    if records.weight is not None:
        raise InputError(
            f"A replay plays each row once, so it takes no weights. Drop {option('weight')}."
        )
    whole_number(records.whole.rows, "The number of records to replay", 1, MAX_REPLAY)
    order = np.arange(len(records.line))
    if records.count is not None and (records.count != 1).any():
        order = np.repeat(order, records.count)
        notify(
            "Each row is repeated in place by its count, so the records do not arrive "
            "independently and the guarantee does not cover this order."
        )
    suggestions = np.full(len(order), NO_SUGGESTION)
    if records.forecast is not None:
        suggestions = checked_forecasts(records)[order]
    contexts, groups = (
        records.context[order].astype(np.int64),
        records.group[order].astype(np.int64),
    )
    return Rows(contexts, groups, records.outcome[order], suggestions), records.line[order]


def write_forecasts(result: Replay, path: PathLike) -> None:
    import pandas as pd

    with replacing(path) as draft:
        pd.DataFrame({"line": result.lines, "forecast": result.forecasts}).to_csv(
            draft, index=False
        )
