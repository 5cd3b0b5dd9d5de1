"""The tables of the corrector's report."""

import math
from typing import Any

from frontier.base.labels import label_text
from frontier.base.printing import rounded_up
from frontier.corrector.calibration import BINS
from frontier.corrector.history import bounded
from frontier.corrector.result import Correction, Pair
from frontier.corrector.shield import CREDIT, ROUNDING
from frontier.display.formats import Table
from frontier.display.phrases import counted, decimals_for, number
from frontier.display.tables import tables_of

_BOUND = f"δ + {CREDIT:g}/n + {CREDIT:g}/n′"


@tables_of.register
def correction_tables(result: Correction) -> list[Table]:
    return [_summary(result), _by_group(result), *[_by_pair(result)] * (len(result.pairs) > 1)]


def _summary(result: Correction) -> Table:
    def gap(name: str, model: float | None, own: float | None, bound: float | None) -> list[str]:
        # A tiny group's wide bound says nothing of the other pairs.
        is_by_pair = bound is not None and len(result.pairs) > 1
        return [name, _shown(model), _shown(own), "by pair" if is_by_pair else _bound(bound)]

    def error(name: str, figure: str, when: str = "") -> list[str]:
        model, own = (getattr(result, when + whose + figure) for whose in ("model_", ""))
        return [name, _shown(model), _shown(own), ""]

    rows = [gap("demographic-parity", result.model_gap, result.gap, result.bound)]
    if result.half_life:
        recent = result.recent_model_gap, result.recent_gap, result.recent_bound
        rows.append(gap("… recent", *recent))
    if result.chance_gap is not None:
        model = result.recent_model_gap if result.half_life else result.model_gap
        rows.append(gap("… of the chances", model, result.chance_gap, result.chance_bound))
    errors = {"mean squared error": "loss"}
    if result.scored and not result.gives_decisions:
        errors["log loss"] = "log_loss"
    for name, figure in errors.items():
        rows.append(error(name, figure))
        if result.half_life:
            rows.append(error("… recent", figure, "recent_"))
    rows.append(error("group-calibration", "calibration"))
    given = counted(result.rounds, "decision" if result.gives_decisions else "forecast")
    return Table(
        f"The corrector after {given}, with δ = {result.delta:g}",
        ["figure", "model", "corrected", "bound"],
        rows,
        [*_guarantee(result), *_activity(result)],
    )


def _by_group(result: Correction) -> Table:
    figures = {"model mean": result.model_means, "mean": result.means}
    figures |= {"recent mean": result.recent_means, "mean chance": result.mean_chances}
    figures |= {"model loss": result.model_losses, "loss": result.losses}
    figures |= {"recent loss": result.recent_losses}
    shown = {name: values for name, values in figures.items() if values}
    rows = [
        [label_text(group), f"{members:,}", *(_shown(values[s]) for values in shown.values())]
        for s, (group, members) in enumerate(zip(result.groups, result.members, strict=True))
    ]
    notes = ["The loss is the mean squared error."] * bool(result.losses)
    return Table("Each group", ["group", "forecasts", *shown], rows, notes)


def _by_pair(result: Correction) -> Table:
    held = bounded(result.drawn > 0, result.half_life is not None)
    figures = {"model gap": "model_gap", "gap": "gap"}
    if result.half_life:
        figures["recent gap"] = "recent_gap"
    if result.chance_gap is not None:
        figures["chance gap"] = "chance_gap"

    def bound(pair: Pair) -> Any:
        return getattr(pair, f"{held}bound")

    rows = [
        [
            *map(label_text, pair.groups),
            *(_shown(getattr(pair, name)) for name in figures.values()),
            _bound(bound(pair)),
        ]
        for pair in sorted(result.pairs, key=lambda pair: bound(pair) or math.inf)
    ]
    columns = ["group", "other group", *figures, f"{held}bound".replace("_", " ")]
    return Table("Each pair of groups, from the tightest bound", columns, rows)


def _shown(value: float | None) -> str:
    """With two significant digits at least, unless it is mere rounding."""
    if value is None or value == math.inf:
        return "undefined" if value is None else "∞"
    return number(value, decimals_for(value, 2, ROUNDING))


def _bound(bound: float | None) -> str:
    """No gap exceeds 1."""
    return "" if bound is None else rounded_up(min(bound, 1.0))


def _guarantee(result: Correction) -> list[str]:
    notes = []
    if result.half_life:
        notes.append(
            f"Recent figures halve a forecast's weight every {result.half_life:,.10g} rounds."
        )
    if not result.guaranteed:
        return [
            *notes,
            f"No bound is proved: for {counted(result.late_groups, 'forecast')}, the group did not "
            "come before the next forecast. The gap is that of the forecasts whose group is known.",
        ]
    overall = "The overall gap has none. " if result.half_life else ""
    sizes = "recent weights" if result.half_life else "sizes"
    notes.append(
        f"The bound for two groups of {sizes} n and n′ is {_BOUND}, or 1 if that is less. "
        f"It holds after every round of any sequence. {overall}The errors are measured, and "
        "have no guarantee."
    )
    if result.drawn:
        notes.append(
            f"The bound is on the {'recent ' * bool(result.half_life)}chances of a 1, and not on "
            f"the decisions: for {counted(result.drawn, 'decision')}, neither 0 nor 1 was safe for "
            "every group that might receive it, so it was drawn."
        )
    return notes


def _activity(result: Correction) -> list[str]:
    if not result.rounds:
        return []
    changed = "" if result.changed is None else f"It changed {_share(result.changed, result)}. "
    waiting = f", and {result.pending:,} still pending" if result.pending else ""
    bins = f"Calibration is in {BINS} bins of about equal mass."
    if result.actions:
        actions = counted(len(result.actions), "action")
        bins = f"For calibration, the model's are rounded to the {actions}."
    notes = [
        f"{changed}The shield stepped in for {_share(result.overruled, result)}. A forecast "
        f"differs from the model's by {_shown(result.change)} on average.",
        f"The errors are over {counted(result.answered, 'forecast')} with a known group and outcome"
        f"{waiting}. {bins}",
    ]
    if result.overruled > result.rounds / 2:
        notes.append(
            "The shield has chosen most forecasts, and it keeps them close together. For more "
            "accuracy, give the corrector each group before its forecast, or a larger δ."
        )
    if result.losses and result.scored < result.answered:
        notes.append(
            f"The log loss and the groups' losses cover only the last {result.scored:,} of those, "
            "since release 1.1.0 did not keep them."
        )
    return notes


def _share(count: int, result: Correction) -> str:
    percent = 100 * count / result.rounds
    return f"{counted(count, 'forecast')} ({percent:{'.2g' if percent < 1 else '.1f'}}%)"
