"""The table of a post-processor's curve."""

from frontier.display.formats import Table
from frontier.display.phrases import counted, number
from frontier.display.several import traits_of
from frontier.display.tables import tables_of
from frontier.postprocessing.result import Measured, Tradeoff


@tables_of.register
def tradeoff_tables(result: Tradeoff) -> list[Table]:
    curves = [result.fitted] if result.held_out is None else [result.fitted, result.held_out]
    columns = ["δ", *_figures(result, result.fitted.model)]
    if result.held_out is not None:
        columns += [f"held-out {name}" for name in columns[1:]]
    names = [number(delta) + "*" * (delta == result.chosen) for delta in result.delta.tolist()]
    lines = zip(*([*curve.points, curve.model] for curve in curves), strict=True)
    rows = [
        [name, *(number(x) for point in points for x in _figures(result, point).values())]
        for name, points in zip([*names, "model"], lines, strict=True)
    ]
    seen = "seen" if result.sees_group else "unseen"
    title = f"Post-processed for least {result.minimize}, with {result.subject_to} ≤ δ"
    errors = [f"{max(point.gap_error for point in curve.points):.4f}" for curve in curves]
    notes = [
        f"{counted(len(result.groups), 'group')}, {seen}. The last row is the estimator alone."
        + " * marks the post-processor's own δ." * (result.chosen in result.delta)
        + f" A gap is the widest in any of {len(result.strata):,} strata." * bool(result.strata),
        f"The first figures are on the {counted(result.fitted.rows, 'row')} that tuned the "
        f"post-processor, which flatter it. The gap's standard error there is up to {errors[0]}.",
    ]
    if result.held_out is not None:
        notes.append(f"On the {result.held_out.rows:,} held-out rows it is up to {errors[1]}.")
    if result.confidence is not None:
        notes.append(
            f"Each δ holds for the population with {100 * result.confidence:g}% confidence."
        )
    return [Table(title, columns, rows, notes)]


@traits_of.register
def _traits(result: Tradeoff) -> dict[str, str]:
    return {
        "name": "post-processor",
        "group": "group seen" if result.sees_group else "group unseen",
        "minimize": f"least {objective_name(result)}",
    }


def objective_of(result: Tradeoff, point: Measured) -> float:
    others = {"log-loss": point.log_loss, "group-calibration": point.calibration}
    return point.loss if (figure := others.get(result.minimize)) is None else figure


def objective_name(result: Tradeoff) -> str:
    if result.minimize != "loss":
        return result.minimize.replace("log-loss", "log loss")
    if result.task == "regression":
        return "squared error"
    return "error rate" if result.actions == (0, 1) else "Brier score"


def _figures(result: Tradeoff, point: Measured) -> dict[str, float]:
    figures = {"gap": point.gap}
    if point.decision_gap is not None and result.actions != (0, 1):
        figures["decision gap"] = point.decision_gap
    return figures | {objective_name(result): objective_of(result, point)}
