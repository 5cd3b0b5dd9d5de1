"""What parity costs in accuracy, in a table and in a sentence."""

import math

from frontier.base.tolerances import EXACT
from frontier.display.formats import Table
from frontier.display.phrases import between, bounds, interval, number
from frontier.frontiers.bands.phrases import band_name, band_text
from frontier.frontiers.evaluating import Evaluation
from frontier.frontiers.result import Frontier
from frontier.reporting.accuracy import Cost, constant_loss, costs


def accuracy_table(losses: Frontier) -> Table:
    gain, added = _gain(losses), costs(losses)
    columns = {
        "τ": [number(point.tau) for point in losses.points],
        "δ": [number(point.delta) for point in losses.points],
        "least Brier score": [bounds(point.lower, point.upper) for point in losses.points],
        "added": [interval(c.lower, c.upper) if _is_wide(c) else number(c.upper) for c in added],
    }
    notes = [
        "The Brier score is the mean squared error of forecasts made from the contexts, with "
        "demographic-parity ≤ δ and no other constraint. The least is in-sample.",
        f"The best constant forecast scores {constant_loss(losses):.4f}.",
    ]
    if losses.band is not None:
        columns[f"least, {band_name(losses)}"] = [band_text(losses, at) for at in range(len(added))]
    if gain is not None:
        columns["gain lost"] = [f"{cost.upper / gain:.1%}" for cost in added]
        notes.append("Gain lost is what parity adds, as a share of the gain over a constant.")
    if losses.is_scored:
        held_out = Evaluation(losses)
        for name, values in (("held-out Brier", held_out.epsilon), ("held-out δ", held_out.delta)):
            columns[name] = ["undefined" if math.isnan(v) else number(v) for v in values]
    title = "What parity costs in accuracy, at the observed outcomes"
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)), notes)


def accuracy_finding(losses: Frontier) -> str:
    tightest, free, gain = costs(losses)[0], losses.points[-1], _gain(losses)
    level = f"demographic-parity ≤ {tightest.point.delta:.4g}"
    best = between(free.lower, free.upper)
    if tightest.upper <= 2 * EXACT:
        return f"In-sample, {level} costs no accuracy: the least Brier score stays {best}."
    added = between(tightest.lower if _is_wide(tightest) else tightest.upper, tightest.upper)
    sentence = (
        f"In-sample, {level} adds {added} to the least Brier score, which is otherwise {best}."
    )
    if gain is None or _is_wide(tightest):
        return sentence
    return f"{sentence} That is {tightest.upper / gain:.0%} of the gain over a constant forecast."


def _is_wide(cost: Cost) -> bool:
    return cost.upper - cost.lower > 2 * EXACT  # a difference of two exact values is not


def _gain(losses: Frontier) -> float | None:
    """What the contexts gain over a constant forecast, if it is known and can be divided by."""
    gain = constant_loss(losses) - losses.points[-1].upper
    is_exact = all(point.status == "exact" for point in losses.points)
    return gain if is_exact and gain > 100 * EXACT else None
