"""The table of a post-processor's curve."""

from frontier.display.formats import Table
from frontier.display.phrases import counted, number
from frontier.display.tables import tables_of
from frontier.postprocessing.result import Measured, Tradeoff


@tables_of.register
def tradeoff_tables(result: Tradeoff) -> list[Table]:
    curves = [result.fitted] if result.held_out is None else [result.fitted, result.held_out]
    objective = objective_name(result)
    columns = ["δ", "gap", objective]
    if result.held_out is not None:
        columns += ["held-out gap", f"held-out {objective}"]
    names = [number(delta) + "*" * (delta == result.chosen) for delta in result.delta.tolist()]
    lines = zip(*([*curve.points, curve.model] for curve in curves), strict=True)
    rows = [
        [name, *(number(x) for point in points for x in (point.gap, objective_of(result, point)))]
        for name, points in zip([*names, "model"], lines, strict=True)
    ]
    seen = "seen" if result.sees_group else "unseen"
    title = f"Post-processed for least {result.minimize}, with {result.subject_to} ≤ δ"
    errors = [f"{max(point.gap_error for point in curve.points):.4f}" for curve in curves]
    notes = [
        f"{counted(len(result.groups), 'group')}, {seen}. The last row is the estimator alone."
        + " * marks the post-processor's own δ." * (result.chosen in result.delta),
        f"The first figures are on the {counted(result.fitted.rows, 'row')} that tuned the "
        f"forecasts, which flatter them. The gap's standard error there is up to {errors[0]}.",
    ]
    if result.held_out is not None:
        notes.append(f"On the {result.held_out.rows:,} held-out rows it is up to {errors[1]}.")
    return [Table(title, columns, rows, notes)]


def objective_of(result: Tradeoff, point: Measured) -> float:
    is_loss = result.minimize == "loss"
    return point.loss if is_loss or point.calibration is None else point.calibration


def objective_name(result: Tradeoff) -> str:
    if result.minimize != "loss":
        return result.minimize
    return "error rate" if result.actions == (0, 1) else "Brier score"
