"""A run that tests a frontier: aimed at it, or on purpose inside it."""

from dataclasses import dataclass

import numpy as np

from frontier.base.codec import derived
from frontier.learning.result import Simulation

REACHED = 0.02


@dataclass(frozen=True, eq=False)
class Confirmation:
    """One run against the worst Nature, aimed at the "frontier" or "inside" it.

    `line` is the least ε that the certificate allows at the levels where the run ended.
    """

    aim: str
    line: float
    simulation: Simulation

    @property
    def as_expected(self) -> bool:
        run = self.simulation
        if self.aim == "inside":
            return bool(run.epsilon[0] >= self.line - REACHED)
        main = [] if run.target["delta"] is None else [run.target["delta"]]
        levels = [run.target["epsilon"], *main, *run.game.also.values()]
        return bool((run.violations[0, -1] - np.array(levels)).max() <= REACHED)

    @derived
    @property
    def nature(self) -> str:
        return self.simulation.nature

    @derived
    @property
    def tau(self) -> float | None:
        return self.simulation.target["tau"]

    @derived
    @property
    def target(self) -> dict[str, float | None]:
        return self.simulation.target

    @derived
    @property
    def end(self) -> dict[str, float | None]:
        return {key: self.simulation.to_records()[0][key] for key in ("epsilon", "delta")}

    @derived
    @property
    def verdict(self) -> str:
        if self.aim == "inside":
            return "held off" if self.as_expected else "ended under the certificate's line"
        rounds = self.simulation.rounds[-1]
        return (
            "reached"
            if self.as_expected
            else f"not reached in {rounds:,} round{'s' * int(rounds > 1)}"
        )
