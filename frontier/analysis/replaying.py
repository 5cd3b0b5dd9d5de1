"""replay: the learner over a user's own rows."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from frontier.analysis.auditing import checked_forecasts
from frontier.data.options import TableOptions
from frontier.data.records import Records, records_from_data
from frontier.errors import InputError, notify, whole_number
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.rules import Rules
from frontier.limits import MAX_REPLAY
from frontier.online.player import Knowledge, Player
from frontier.online.rounds import NO_SUGGESTION
from frontier.online.rows import Rows, play_rows
from frontier.online.targets import Estimates, checked_knowledge, target_of
from frontier.result import Result
from frontier.storage.files import Document, PathLike, replacing

_COVERS = {
    "aware": "It then holds whatever the outcomes are.",
    "unaware": "It also needs outcomes that ignore the group given the features. Real outcomes "
    "seldom do; the aware Nature covers them whatever they are.",
    "observed": "It also needs outcome rates that stay within the radius of the table's, which "
    "were measured on these same rows.",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Replay(Result):
    """The learner's forecasts for the rows, and how they did.

    `loss` is their mean squared error, and `suggestion_loss` that of the suggestions, if any.
    `lines` gives each forecast's line in the file, or its position in memory.
    """

    _kind: ClassVar[str] = "replay"

    nature: str
    knows: str
    target: dict[str, float | None]
    violations: dict[str, float]
    epsilon: float
    delta: float | None
    loss: float
    suggestion_loss: float | None
    guarantee: str
    forecasts: np.ndarray
    lines: np.ndarray

    @property
    def rows(self) -> int:
        return len(self.forecasts)

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {
                key: getattr(self, key)
                for key in ("rows", "epsilon", "delta", "loss", "suggestion_loss")
            }
        ]

    def _body(self) -> Document:
        arrays = {"forecasts": self.forecasts.tolist(), "lines": self.lines.tolist()}
        return {"rows": self.rows} | {key: getattr(self, key) for key in _PLAIN} | arrays

    @classmethod
    def _from_json(cls, stored: Document) -> "Replay":
        forecasts, lines = np.array(stored["forecasts"], float), np.array(stored["lines"], np.int64)
        return cls(**{key: stored[key] for key in _PLAIN}, forecasts=forecasts, lines=lines)


_PLAIN = (
    "nature", "knows", "target", "violations", "epsilon", "delta", "loss", "suggestion_loss",
    "guarantee",
)  # fmt: skip
_TABLE_OPTIONS = ("counts", "positive", "bins", "drop_missing", "keep_case", "only_group")


def replay(
    X: Any, *, sensitive_features: Any, y_true: Any, forecasts: Any = None, **options: Any
) -> Replay:
    """Run the learner over rows in their order, with `forecasts` as its suggestions.

    The options are those of `Distribution.from_data`, and of a `Learner` built on Q.
    """
    table = {key: options.pop(key) for key in _TABLE_OPTIONS if key in options}
    records = records_from_data(
        X,
        sensitive_features=sensitive_features,
        y_true=y_true,
        forecasts=forecasts,
        counts=table.pop("counts", None),
        options=TableOptions(**table),
    )
    return replay_records(records, **options)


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
    estimates = checked_knowledge(knows, rules, built.groups, tau, epsilon, targets)
    target = target_of(built, tau, delta, epsilon, estimates)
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
        nature=rules.nature,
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
    )


def _rows_of(records: Records) -> tuple[Rows, np.ndarray]:
    if records.outcome is None:
        raise InputError("A replay needs the rows' outcomes. Name their column with --outcome.")
    if records.weight is not None:
        raise InputError("A replay plays each row once, so it takes no weights. Drop --weight.")
    whole_number(records.distribution.rows, "The number of records to replay", 1, MAX_REPLAY)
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
