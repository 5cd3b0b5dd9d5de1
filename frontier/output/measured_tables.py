"""The tables of what was measured: a simulation and a replay."""

import math

import numpy as np

from frontier.analysis.replaying import Replay
from frontier.analysis.simulation import Simulation
from frontier.output import phrases
from frontier.output.formats import Table
from frontier.output.phrases import counted, number
from frontier.printing import rounded_up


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
    who, knows = "The learner", f" The learner knows: {simulation.knows}."
    spread = np.sqrt(np.mean(simulation.distance[:, -1] ** 2))
    theory = "theory gives no bound for this target and knowledge"
    if simulation.forecaster != "blackwell":
        who, knows = f"The forecaster {simulation.forecaster}", ""
        theory = "theory's bound is for the Blackwell strategy alone"
    if simulation.bound is not None:
        theory = f"over many runs, theory's bound is {rounded_up(simulation.bound[-1], 6)}"
    return [
        Table(
            f"{who} after {counted(int(simulation.rounds[-1]), 'round')} against the "
            f"{simulation.nature} Nature",
            ["run", *simulation.criteria, "distance", "steered"],
            rows,
            [
                f"Adversary: {simulation.adversary}.{knows} Seed: {simulation.seed}.{followed}",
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
