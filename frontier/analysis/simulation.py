"""simulate: the Blackwell strategy on draws from Q, against an adversary."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from frontier.data.distribution import Distribution
from frontier.errors import whole_number
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.rules import Rules
from frontier.limits import MAX_ROUNDS, MAX_RUNS
from frontier.online.adversaries import Adversary, OwnAdversary
from frontier.online.runs import Plan, Run, run_all
from frontier.online.targets import Estimates, checked_knowledge, target_of
from frontier.result import Result
from frontier.storage.codec import finite_or_null
from frontier.storage.files import Document

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Simulation(Result):
    """Runs of the learner. Violations are those of the actions and outcomes actually drawn.

    Attributes:
        target: the "epsilon" and "delta" aimed at, and "tau".
        targets: the user's estimates of it, which the learner followed in its place; or None.
        frontier: the "lower" and "upper" bound on ε* at that δ; None is infinite.
        criteria: the objective, then the constraints.
        rounds: the rounds at which the runs were recorded.
        violations: (runs, recorded rounds, criteria).
        distance: (runs, recorded rounds), Euclidean, from the mean payoff to the target.
        bound: theory's bound on the root mean square of `distance`, or None where none holds.
        steered: for each run, the share of rounds spent outside the target.
    """

    _kind: ClassVar[str] = "simulate"

    nature: str
    adversary: str
    knows: str
    seed: int
    target: dict[str, float | None]
    targets: list[list[float]] | None
    frontier: dict[str, float | None]
    criteria: tuple[str, ...]
    rounds: np.ndarray
    violations: np.ndarray
    distance: np.ndarray
    bound: np.ndarray | None
    steered: np.ndarray
    _game: Document

    @property
    def epsilon(self) -> np.ndarray:
        """The objective's final violation in each run."""
        return self.violations[:, -1, 0]

    @property
    def delta(self) -> np.ndarray:
        """The main constraint's final violation in each run; NaN if there is no constraint."""
        if self.target["delta"] is None:
            return np.full(len(self.violations), np.nan)
        return self.violations[:, -1, 1]

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the convergence; the options are those of `frontier.plot_convergence`."""
        from frontier.output.figures import plot_convergence

        return plot_convergence(self, ax=ax, **options)

    def _rows(self) -> list[dict[str, Any]]:
        ends = zip(self.epsilon, self.delta, self.distance[:, -1], self.steered, strict=True)
        return [
            {
                "run": run,
                "epsilon": float(epsilon),
                "delta": finite_or_null(delta),
                "distance": float(distance),
                "steered": float(steered),
            }
            for run, (epsilon, delta, distance, steered) in enumerate(ends)
        ]

    def _body(self) -> Document:
        paths = zip(self._rows(), self.violations.tolist(), self.distance.tolist(), strict=True)
        return {
            "nature": self.nature,
            "adversary": self.adversary,
            "knows": self.knows,
            "seed": self.seed,
            "target": self.target,
            "targets": self.targets,
            "frontier": self.frontier,
            "criteria": list(self.criteria),
            "game": self._game,
            "rounds": int(self.rounds[-1]),
            "recorded_rounds": self.rounds.tolist(),
            "bound": None if self.bound is None else self.bound.tolist(),
            "runs": [row | {"violations": v, "distances": d} for row, v, d in paths],
        }

    @classmethod
    def _from_json(cls, stored: Document) -> "Simulation":
        runs, rounds = stored["runs"], np.array(stored["recorded_rounds"], dtype=np.int64)
        shape = (len(runs), len(rounds))
        return cls(
            **{key: stored[key] for key in ("nature", "adversary", "knows", "seed", "targets")},
            target={key: stored["target"][key] for key in ("epsilon", "delta", "tau")},
            frontier=stored["frontier"],
            criteria=tuple(stored["criteria"]),
            rounds=rounds,
            violations=np.array([run["violations"] for run in runs], float).reshape(*shape, -1),
            distance=np.array([run["distances"] for run in runs], float).reshape(shape),
            bound=None if stored["bound"] is None else np.array(stored["bound"], float),
            steered=np.array([run["steered"] for run in runs], float),
            _game=stored["game"],
        )


def simulate(
    Q: Distribution,
    *,
    tau: float | None = None,
    delta: float | None = None,
    epsilon: float | None = None,
    rounds: int = 10**6,
    runs: int = 1,
    seed: int = 0,
    jobs: int | None = None,
    adversary: str | OwnAdversary = "worst",
    knows: str = "all",
    targets: Estimates = None,
    **game: Any,
) -> Simulation:
    """Run the learner at one level, aimed at `epsilon` or else at the frontier's upper bound.

    The game's options are those of `solve`, and `knows` and `targets` those of `Learner`.
    `adversary` is a name, or a function of (round, context, group, the learner's chances of each
    action) that gives the chance of outcome 1; its group is None if Nature is unaware. Runs share
    the cores, or a joblib backend such as Dask's, and give the same results for any `jobs`.
    """
    rules = Rules.checked(**game)
    tau, delta = one_level(rules, tau, delta)
    rounds, seed = checked_rounds(rounds), whole_number(seed, "The seed", 0)
    seeds = np.random.SeedSequence(seed).spawn(
        whole_number(runs, "The number of runs", 1, MAX_RUNS)
    )
    if jobs is None and callable(adversary):
        jobs = 1  # a user's function may keep state, which threads would share
    jobs = checked_jobs(jobs)
    built = Game(Q, rules)
    estimates = checked_knowledge(knows, rules, built.groups, tau, epsilon, targets)
    target = target_of(built, tau, delta, epsilon, estimates)
    plan = Plan(built, target, knows, estimates, Adversary.named(adversary, built, target), rounds)
    return simulation_of(plan, run_all([(plan, one) for one in seeds], jobs), seed)


def checked_rounds(rounds: int) -> int:
    return whole_number(rounds, "The number of rounds", 1, MAX_ROUNDS)


def checked_jobs(jobs: int | None) -> int | None:
    return None if jobs in (None, -1) else whole_number(jobs, "The number of jobs", 1, 1024)


def simulation_of(plan: Plan, runs: list[Run], seed: int) -> Simulation:
    rules, target = plan.game.rules, plan.target
    return Simulation(
        nature=rules.nature,
        adversary=plan.adversary.name,
        knows=plan.knows,
        seed=seed,
        target={"epsilon": target.epsilon, "delta": target.delta, "tau": target.tau},
        targets=plan.estimates,
        frontier={
            "lower": finite_or_null(target.frontier.lower),
            "upper": finite_or_null(target.frontier.upper),
        },
        criteria=rules.names,
        rounds=plan.checkpoints,
        violations=np.array([run.violations for run in runs]),
        distance=np.array([run.distances for run in runs]),
        bound=plan.bound(),
        steered=np.array([run.steered for run in runs]),
        _game=rules.to_json() | {"radius": rules.radius, "source": plan.game.distribution.name},
    )
