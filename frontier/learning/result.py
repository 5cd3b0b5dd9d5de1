"""What `simulate` and `replay` return."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import model_validator

from frontier.base.codec import Floats, Integers, Unstored, decode, derived, finite_or_null, key
from frontier.base.tolerances import NOISE
from frontier.display.result import Result
from frontier.game.signals import Signal
from frontier.game.stored import StoredRules

FEWEST_FITTED = 5  # recorded rounds


@dataclass(frozen=True, kw_only=True)
class SimulatedGame(StoredRules):
    radius: float
    source: str
    signal: Signal | None = None


@dataclass(frozen=True)
class InForce:
    """One Q of a schedule, from its first round on, with its target and frontier."""

    start: int
    source: str
    target: dict[str, float | None]
    frontier: dict[str, float | None]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Simulation(Result, kind="simulate"):
    """Runs of a forecaster. Violations are those of the people, actions and outcomes drawn.

    Attributes
    ----------
    nature, adversary, knows, seed, half_life
        As they were given.
    forecaster : str
        Its name, or that of your object's class.
    target : dict
        The "epsilon" and "delta" aimed at, and "tau". Under drift, those of the last Q.
    drift : tuple
        Under drift, each Q in turn: its `start`, `source`, `target` and `frontier`.
    targets : list or None
        Your estimates of it, which the learner followed in its place.
    frontier : dict
        The "lower" and "upper" bound on ε* at that δ; None is infinite.
    criteria : tuple of str
        The objective, then the constraints.
    rounds : ndarray
        The rounds at which the runs were recorded.
    violations : ndarray
        (runs, recorded rounds, criteria). A group's means are over its members who came.
    recent_violations : ndarray or None
        With a `half_life`, the same for means that weigh recent rounds more.
    distance : ndarray
        (runs, recorded rounds): Euclidean, from the mean payoff to the target of the Q in force.
        With a `half_life` that is the recent mean. Where one Q is known it is the theorem's mean,
        which divides by Q's shares.
    steered : ndarray
        For each run, the share of rounds spent outside the target.
    bound : ndarray or None
        Theory's bound on the root mean square of `distance`, where one holds.
    notices : tuple of str
        Q's, and any about the runs.
    """

    nature: str
    adversary: str
    knows: str
    seed: int
    target: dict[str, float | None]
    targets: list[list[float]] | None
    frontier: dict[str, float | None]
    criteria: tuple[str, ...]
    game: SimulatedGame
    rounds: Annotated[Integers, key("recorded_rounds")]
    bound: Floats | None
    violations: Unstored[np.ndarray]
    distance: Unstored[np.ndarray]
    steered: Unstored[np.ndarray]
    recent_violations: Unstored[np.ndarray | None] = None
    half_life: float | None = None
    drift: tuple[InForce, ...] = ()
    forecaster: str = "blackwell"
    notices: tuple[str, ...] = ()

    @property
    def epsilon(self) -> np.ndarray:
        """The objective's final violation in each run."""
        return self.violations[:, -1, 0]

    @property
    def delta(self) -> np.ndarray:
        """The main constraint's final violation in each run; NaN if there is no constraint."""
        return self._main(self.violations)

    @property
    def recent_epsilon(self) -> np.ndarray | None:
        """As `epsilon`, with recent rounds weighing more; None without a `half_life`."""
        return None if self.recent_violations is None else self.recent_violations[:, -1, 0]

    @property
    def recent_delta(self) -> np.ndarray | None:
        """As `delta`, with recent rounds weighing more; None without a `half_life`."""
        return None if self.recent_violations is None else self._main(self.recent_violations)

    @property
    def slope(self) -> float | None:
        """The fitted b in distance ∝ T^b, for the root mean square over runs, from √T rounds on.

        It is None under drift or with a `half_life`, where the distance follows no power of T, and
        if the distance was mostly 0.
        """
        return None if self.drift or self.half_life else fitted_slope(self.rounds, self.distance)

    def _main(self, violations: np.ndarray) -> np.ndarray:
        if self.target["delta"] is None:
            return np.full(len(violations), np.nan)
        return violations[:, -1, 1]

    def to_records(self) -> list[dict[str, Any]]:
        columns = {
            "epsilon": self.epsilon,
            "delta": self.delta,
            "recent_epsilon": self.recent_epsilon,
            "recent_delta": self.recent_delta,
            "distance": self.distance[:, -1],
            "steered": self.steered,
        }
        return [
            {"run": run}
            | {
                name: finite_or_null(ends[run])
                for name, ends in columns.items()
                if ends is not None
            }
            for run in range(len(self.steered))
        ]

    @derived(alias="rounds")
    def _total_rounds(self) -> int:
        return int(self.rounds[-1])

    @derived(alias="runs")
    def _by_run(self) -> list[dict[str, Any]]:
        """A file holds the arrays run by run."""
        paths = {"violations": self.violations, "distances": self.distance}
        if self.recent_violations is not None:
            paths["recent_violations"] = self.recent_violations
        return [
            row | {name: path[row["run"]] for name, path in paths.items()}
            for row in self.to_records()
        ]

    @model_validator(mode="before")
    @classmethod
    def _from_runs(cls, stored: dict[str, Any]) -> dict[str, Any]:
        def array(name: str, *shape: int) -> np.ndarray:
            runs = stored["runs"]
            return decode(Floats, [run[name] for run in runs]).reshape(len(runs), *shape)

        rounds, criteria = len(stored["recorded_rounds"]), len(stored["criteria"])
        forgets = stored.get("half_life") is not None
        return stored | {
            "violations": array("violations", rounds, criteria),
            "recent_violations": array("recent_violations", rounds, criteria) if forgets else None,
            "distance": array("distances", rounds),
            "steered": array("steered"),
        }


def fitted_slope(rounds: np.ndarray, distances: np.ndarray) -> float | None:
    """Least squares through the runs' root mean square on log axes, from √T rounds to T.

    Rounds at distance 0 have no logarithm. If they are most, there is no slope to speak of.
    """
    typical, late = np.sqrt(np.mean(distances**2, axis=0)), rounds >= np.sqrt(rounds[-1])
    kept = late & (typical > NOISE)
    if kept.sum() < max(FEWEST_FITTED, late.sum() / 2):
        return None
    return float(np.polyfit(np.log(rounds[kept]), np.log(typical[kept]), 1)[0])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Replay(Result, kind="replay"):
    """The learner's forecasts for the rows, and how they did.

    `loss` is their mean squared error, and `suggestion_loss` that of the suggestions, if any.
    `lines` gives each forecast's line in the file, or its position in memory. With a `half_life`,
    the figures named `recent_…` weigh late rows more, and otherwise they are None. So is a gap
    that has only one group left to measure, as at the end of a table sorted by group.
    """

    nature: str
    knows: str
    target: dict[str, float | None]
    violations: dict[str, float | None]
    epsilon: float | None
    delta: float | None
    loss: float
    suggestion_loss: float | None
    guarantee: str
    forecasts: Floats
    lines: Integers
    half_life: float | None = None
    recent_violations: dict[str, float | None] | None = None
    recent_epsilon: float | None = None
    recent_delta: float | None = None
    recent_loss: float | None = None
    recent_suggestion_loss: float | None = None
    signal: Signal | None = None
    notices: tuple[str, ...] = ()

    @derived
    @property
    def rows(self) -> int:
        return len(self.forecasts)

    def to_records(self) -> list[dict[str, Any]]:
        figures = ["epsilon", "delta", "loss", "suggestion_loss"]
        columns = ["rows", *figures, *(f"recent_{name}" for name in figures if self.half_life)]
        return [{column: getattr(self, column) for column in columns}]
