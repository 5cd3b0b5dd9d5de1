"""The tables of the corrector's report."""

from frontier.base.labels import label_text
from frontier.base.printing import rounded_up
from frontier.corrector.result import Correction
from frontier.corrector.shield import CREDIT
from frontier.display.formats import Table
from frontier.display.phrases import counted, number
from frontier.display.tables import tables_of


@tables_of.register
def correction_tables(result: Correction) -> list[Table]:
    bound = "" if result.bound is None else rounded_up(result.bound)
    figures = [
        ["demographic-parity", _shown(result.model_gap), _shown(result.gap), bound],
        ["mean squared error", _shown(result.model_loss), _shown(result.loss), ""],
        ["group-calibration", _shown(result.model_calibration), _shown(result.calibration), ""],
    ]
    by_group = [
        [
            label_text(group),
            f"{n:,}",
            _shown(before),
            _shown(after),
            rounded_up(CREDIT / n) if n else "undefined",
        ]
        for group, n, before, after in zip(
            result.groups, result.members, result.model_means, result.means, strict=True
        )
    ]
    return [
        Table(
            f"The corrector after {counted(result.rounds, 'forecast')}, with δ = {result.delta:g}",
            ["figure", "model", "corrected", "bound"],
            figures,
            [_guarantee(result), *_activity(result)],
        ),
        Table(
            "Mean forecasts by group",
            ["group", "forecasts", "model", "corrected", "allowance"],
            by_group,
            ["The bound for two groups is δ plus both their allowances."] * result.guaranteed,
        ),
    ]


def _shown(value: float | None) -> str:
    return "undefined" if value is None else number(value)


def _guarantee(result: Correction) -> str:
    if result.guaranteed:
        return (
            f"The bound is δ + {CREDIT:g}/n + {CREDIT:g}/n′, for the two smallest groups. It holds "
            "after every round of any sequence. The errors are measured, and have no guarantee."
        )
    return (
        f"No bound is proved: for {counted(result.late_groups, 'forecast')}, the group did not "
        "come before the next forecast. The gap is that of the forecasts whose group is known."
    )


def _activity(result: Correction) -> list[str]:
    if not result.rounds:
        return []
    waiting = f", and {result.pending:,} still pending" if result.pending else ""
    return [
        f"The shield stepped in for {counted(result.overruled, 'forecast')} "
        f"({result.overruled / result.rounds:.2%}). A forecast differs from the model's by "
        f"{_shown(result.change)} on average.",
        f"The errors are over {counted(result.answered, 'forecast')} with a known group and outcome"
        f"{waiting}. For calibration, the model's are rounded to the "
        f"{counted(len(result.actions), 'action')}.",
    ]
