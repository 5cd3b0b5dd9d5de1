"""Claimed and held-out points side by side, in a table and in words."""

from collections.abc import Sequence

import numpy as np

from frontier.display.formats import Table
from frontier.display.phrases import bounds, counted, joined, number
from frontier.frontiers import phrases
from frontier.frontiers.evaluating import Evaluation, evaluation_in
from frontier.frontiers.result import Comparison, as_comparison

_EXPECTED = (
    "A held-out figure is the violation of that level's policy, expected over its own chances. "
    "It has sampling error, which tends to raise a gap or a calibration error."
)
_WITH_RADIUS = "Each policy is the best reply to the worst outcome rates within the radius."


def evaluation_tables(evaluation: Evaluation) -> list[Table]:
    table = _table(evaluation, range(len(evaluation.frontier.points)))
    return [table.noting([phrases.setting(as_comparison(evaluation.frontier))])]


def held_out_tables(comparison: Comparison, positions: Sequence[int]) -> list[Table]:
    evaluation = evaluation_in(comparison)
    return [_table(evaluation, positions)] if evaluation else []


def _table(evaluation: Evaluation, positions: Sequence[int]) -> Table:
    frontier, rows = evaluation.frontier, []
    further = frontier.rules.names[1 + (frontier.rules.subject_to is not None) :]
    for point in (frontier.points[at] for at in positions):
        scores = point.held_out or {}
        row = {} if point.tau is None else {"τ": number(point.tau)}
        if point.delta is not None:
            row["claimed δ"] = number(point.delta)
            row["held-out δ"] = number(scores.get(frontier.subject_to))
        row["claimed ε"] = bounds(point.lower, point.upper)
        row["held-out ε"] = number(scores.get(frontier.minimize))
        rows.append(row | {f"held-out {name}": number(scores.get(name)) for name in further})
    constraints = phrases.constraints(frontier)
    given = f", with {joined(constraints)}" if constraints else ""
    return Table(
        f"The observed frontier's policies on {_rows(evaluation)}",
        list(rows[0]),
        [list(row.values()) for row in rows],
        [
            f"Claimed: the least {frontier.minimize} ε on Q's own rows{given}.",
            _EXPECTED,
            *[_WITH_RADIUS] * bool(frontier.radius),
            *evaluation.notices,
        ],
    )


def held_out_findings(comparison: Comparison) -> list[str]:
    evaluation = evaluation_in(comparison)
    if evaluation is None:
        return []
    frontier = evaluation.frontier
    levels = [at for at in phrases.ordered_levels(frontier) if np.isfinite(evaluation.epsilon[at])]
    scores = []
    for at in dict.fromkeys([levels[0], levels[-1]]):
        score = f"{frontier.minimize} {number(evaluation.epsilon[at])}"
        if (level := frontier.points[at].delta) is not None:
            gap = f"{frontier.subject_to} {number(evaluation.delta[at])}"
            score = f"{score} and {gap} for δ = {level:.4g}"
        scores.append(score)
    return [f"On {_rows(evaluation)}, the observed policies score {', and '.join(scores)}."]


def _rows(evaluation: Evaluation) -> str:
    rows = evaluation.held_out.rows
    return "weighted held-out rows" if rows is None else counted(rows, "held-out row")
