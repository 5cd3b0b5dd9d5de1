"""The tables of what was measured: a simulation, an audit and a replay."""

import math

import numpy as np

from frontier.analysis.auditing import Audit
from frontier.analysis.replaying import Replay
from frontier.analysis.simulation import Simulation
from frontier.data.labels import label_text
from frontier.output import phrases
from frontier.output.formats import Table
from frontier.output.phrases import counted, number
from frontier.printing import rounded_down, rounded_up

_BY_GROUP = {
    "Forecasts by group": {
        "share": "share",
        "outcome_rate": "outcome rate",
        "mean_forecast": "mean forecast",
        "forecast_given_0": "if y = 0",
        "forecast_given_1": "if y = 1",
    },
    "Errors by group": {name: name for name in ("calibration", "regret", "loss", "precision")},
}
_MEANINGS = {
    "forecast_given_1": "The last two columns are the mean forecast on rows with that outcome.",
    "precision": "Precision is P(y = 1 | decision 1), with a forecast as the chance of decision 1.",
}


def simulation_tables(simulation: Simulation) -> list[Table]:
    target = simulation.target
    levels = [target["epsilon"], *([] if target["delta"] is None else [target["delta"]])]
    levels += simulation.game.also.values()
    ends = zip(simulation.violations[:, -1], simulation.distance[:, -1], strict=True)
    rows = [["target", *map(number, levels), "", ""]] + [
        [str(run), *map(number, end), number(distance, 6), f"{simulation.steered[run]:.1%}"]
        for run, (end, distance) in enumerate(ends)
    ]
    lower, upper = (
        math.inf if end is None else end
        for end in (simulation.frontier["lower"], simulation.frontier["upper"])
    )
    followed = ""
    if simulation.targets:
        last = ", ".join(map(number, simulation.targets[-1]))
        followed = f" It followed your estimates of the target, which end at ({last})."
    spread = np.sqrt(np.mean(simulation.distance[:, -1] ** 2))
    theory = "theory gives no bound for this target and knowledge"
    if simulation.bound is not None:
        theory = f"over many runs, theory's bound is {rounded_up(simulation.bound[-1], 6)}"
    return [
        Table(
            f"The learner after {counted(int(simulation.rounds[-1]), 'round')} against the "
            f"{simulation.nature} Nature",
            ["run", *simulation.criteria, "distance", "steered"],
            rows,
            [
                f"Adversary: {simulation.adversary}. The learner knows: {simulation.knows}. "
                f"Seed: {simulation.seed}." + followed,
                f"The frontier at {phrases.level_name(target['tau'], target['delta'])} is "
                f"{phrases.bounds(lower, upper)}.",
                "Violations are those of the actions and outcomes drawn. Steered is the share of "
                "rounds spent outside the target.",
                f"The root-mean-square distance to the target is {spread:.6f}; {theory}.",
            ],
        )
    ]


def replay_tables(replay: Replay) -> list[Table]:
    main = [replay.target["epsilon"], replay.target["delta"]]
    targets = dict(zip(replay.violations, main, strict=False))
    rows = [[name, number(v), number(targets.get(name))] for name, v in replay.violations.items()]
    rows.append(["mean squared error", number(replay.loss), ""])
    if replay.suggestion_loss is not None:
        rows.append(["mean squared error of the suggestions", number(replay.suggestion_loss), ""])
    return [
        Table(
            f"The learner over {counted(replay.rows, 'row')}, for the {replay.nature} Nature",
            ["figure", "value", "target"],
            rows,
            [replay.guarantee],
        )
    ]


def audit_tables(audit: Audit) -> list[Table]:
    rows = [
        [
            name,
            _measured(violation),
            _measured(audit.perfect_calibration[name]) if name in audit.perfect_calibration else "",
        ]
        for name, violation in audit.violations.items()
    ]
    overall = {name: name for name in audit.violations}
    overall |= {
        f"perfect {name}": f"perfect forecaster's {name}" for name in audit.perfect_calibration
    }
    title = f"Audit of {audit.name}"
    title += "" if audit.rows is None else f" on {counted(audit.rows, 'row')}"
    notes = [*audit_method(audit), *_reasons(audit, overall)]
    tables = [Table(title, ["criterion", "violation", "perfect forecaster"], rows, notes)]
    for title, headers in _BY_GROUP.items():
        rows = [
            [label_text(group), *(_measured(figures[key]) for key in headers)]
            for group, figures in audit.by_group.items()
        ]
        cells = {
            f"{key} of {group}": f"{header} for {label_text(group)}"
            for key, header in headers.items()
            for group in audit.by_group
        }
        notes = [_MEANINGS[key] for key in headers if key in _MEANINGS] + _reasons(audit, cells)
        tables.append(Table(title, ["group", *headers.values()], rows, notes))
    return tables + _placement(audit)


def audit_method(audit: Audit) -> list[str]:
    binning = "Calibration takes each distinct forecast as it is, with no binning."
    if audit.calibration_bins is not None:
        binning = (
            f"Calibration puts the forecasts in {counted(audit.calibration_bins, 'bin')} of equal "
            "width on [0, 1]; no other figure is binned."
        )
    decision = (
        [f"The decision forecast ≥ {audit.threshold:g} is measured."]
        if (audit.threshold is not None)
        else []
    )
    return [
        *decision,
        binning,
        "A perfect forecaster knows each row's true chance, and still shows a calibration error "
        "on a sample of this size. Its mean error is the one to compare with.",
    ]


def _measured(value: float | None) -> str:
    return "undefined" if value is None else number(value)


def _reasons(audit: Audit, cells: dict[str, str]) -> list[str]:
    """Why figures are undefined, each reason once. `cells` names them, by the audit's keys."""
    by_reason: dict[str, list[str]] = {}
    for key, name in cells.items():
        if key in audit.undefined:
            by_reason.setdefault(audit.undefined[key], []).append(name)
    return [f"Undefined ({', '.join(names)}): {reason}." for reason, names in by_reason.items()]


def _placement(audit: Audit) -> list[Table]:
    if audit.frontier is None or audit.placement is None:
        return []
    frontier, place = audit.frontier, audit.placement
    least = "infeasible" if place["frontier"] is None else rounded_down(place["frontier"])
    return [
        Table(
            "The model against the observed frontier",
            [f"{frontier.subject_to} (δ)", f"{frontier.minimize} (ε)", "frontier at δ"],
            [[number(place["delta"]), number(place["epsilon"]), least]],
            [
                "The frontier is the least ε of any forecasts made from the features given, with "
                f"{counted(len(frontier.actions), 'action')}. A model that sees more, or uses "
                "other forecasts, can lie below it.",
                phrases.IN_SAMPLE,
            ],
        )
    ]
