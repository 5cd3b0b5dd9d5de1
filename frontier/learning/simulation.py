"""simulate: the Blackwell strategy, or a baseline, on draws from Q, against an adversary."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import model_validator

from frontier.base.codec import Floats, Integers, Unstored, decode, derived, finite_or_null, key
from frontier.base.errors import InputError, checked_jobs, notify, option, whole_number
from frontier.base.limits import MAX_ROUNDS, MAX_RUNS
from frontier.display.result import Result
from frontier.game.criteria import GROUP_CALIBRATION, PARITY
from frontier.game.docstrings import documented
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.rules import Actions, Also, CriterionLike, Reward, Rules
from frontier.game.stored import StoredRules
from frontier.learning.adversaries import Adversary, OwnAdversary
from frontier.learning.forecasters import Forecaster
from frontier.learning.runs import Plan, Run, run_all
from frontier.learning.targets import Estimates, aimed
from frontier.population.distribution import Distribution


@dataclass(frozen=True, kw_only=True)
class SimulatedGame(StoredRules):
    radius: float
    source: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Simulation(Result, kind="simulate"):
    """Runs of a forecaster. Violations are those of the actions and outcomes actually drawn.

    Attributes
    ----------
    nature, adversary, knows, seed
        As they were given.
    forecaster : str
        Its name, or that of your object's class.
    target : dict
        The "epsilon" and "delta" aimed at, and "tau".
    targets : list or None
        Your estimates of it, which the learner followed in its place.
    frontier : dict
        The "lower" and "upper" bound on ε* at that δ; None is infinite.
    criteria : tuple of str
        The objective, then the constraints.
    rounds : ndarray
        The rounds at which the runs were recorded.
    violations : ndarray
        (runs, recorded rounds, criteria).
    distance : ndarray
        (runs, recorded rounds): Euclidean, from the mean payoff to the target.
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
    forecaster: str = "blackwell"
    notices: tuple[str, ...] = ()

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

    def to_records(self) -> list[dict[str, Any]]:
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

    @derived(alias="rounds")
    def _total_rounds(self) -> int:
        return int(self.rounds[-1])

    @derived(alias="runs")
    def _by_run(self) -> list[dict[str, Any]]:
        """A file holds the three arrays run by run."""
        paths = zip(self.to_records(), self.violations, self.distance, strict=True)
        return [row | {"violations": v, "distances": d} for row, v, d in paths]

    @model_validator(mode="before")
    @classmethod
    def _from_runs(cls, stored: dict[str, Any]) -> dict[str, Any]:
        def array(name: str, *shape: int) -> np.ndarray:
            runs = stored["runs"]
            return decode(Floats, [run[name] for run in runs]).reshape(len(runs), *shape)

        rounds = len(stored["recorded_rounds"])
        return stored | {
            "violations": array("violations", rounds, len(stored["criteria"])),
            "distance": array("distances", rounds),
            "steered": array("steered"),
        }


@documented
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
    forecaster: Any = "blackwell",
    knows: str = "all",
    targets: Estimates = None,
    nature: str = "aware",
    actions: Actions = 101,
    minimize: CriterionLike = GROUP_CALIBRATION,
    subject_to: CriterionLike | None = PARITY,
    also: Also = None,
    radius: float | None = None,
    reward: Reward | None = None,
    outcomes: Iterable[Any] | None = None,
) -> Simulation:
    """Run the Blackwell strategy, or another forecaster, on draws from Q against an adversary.

    Parameters
    ----------
    Q : Distribution
    {level}
    {learner}
    rounds : int, default 1,000,000
        Rounds in each run.
    runs : int, default 1
        Independent runs.
    jobs : int, optional
        Runs at once, on threads or on a joblib backend such as Dask's. The default is every core,
        and it changes no result.
    adversary : str or callable, default "worst"
        One of "worst", "greedy", "lookahead", "switching", "random" and "observed". Or a function
        of (round, context, group, the forecaster's chances of each action) that gives the chance
        of outcome 1; its group is None if Nature is unaware.
    forecaster : str or object, default "blackwell"
        "blackwell", "constant" (the action nearest ½), or "running-mean" (the context's mean
        outcome so far). Or an object with ``predict(context)`` and ``update(outcome=, group=)``,
        of which each run takes a copy; or a function that makes one. If it has
        ``action_chances(context)``, the adversary is shown those, and otherwise it guesses. All
        are measured against the same target, on the same arrivals.
    {nature}
    {game}
    """
    rules = Rules.checked(
        nature=nature,
        actions=actions,
        minimize=minimize,
        subject_to=subject_to,
        also=also,
        radius=radius,
        reward=reward,
        outcomes=outcomes,
    )
    tau, delta = one_level(rules, tau, delta)
    rounds, seed = checked_rounds(rounds), whole_number(seed, "The seed", 0)
    seeds = np.random.SeedSequence(seed).spawn(
        whole_number(runs, "The number of runs", 1, MAX_RUNS)
    )
    chosen = Forecaster.named(forecaster)
    if not chosen.steers and (knows != "all" or targets is not None):
        raise InputError(
            f"{option('knows')} and {option('targets')} say what the Blackwell strategy is told, "
            f"and mean nothing to the forecaster {chosen.name}. Leave them out."
        )
    if jobs is None and (callable(adversary) or chosen.own is not None):
        jobs = 1  # a user's code may keep state, which threads would share
    jobs = checked_jobs(jobs)
    built = Game(Q, rules)
    target, estimates = aimed(built, knows, tau, delta, epsilon, targets)
    opponent = Adversary.named(adversary, built, target)
    plan = Plan(built, target, knows, estimates, opponent, rounds, chosen)
    return simulation_of(plan, run_all([(plan, one) for one in seeds], jobs), seed)


def checked_rounds(rounds: int) -> int:
    return whole_number(rounds, "The number of rounds", 1, MAX_ROUNDS)


def simulation_of(plan: Plan, runs: list[Run], seed: int) -> Simulation:
    rules, target = plan.game.rules, plan.target
    notices = _about_own_forecaster(plan, runs)
    for notice in notices:
        notify(notice)
    return Simulation(
        nature=rules.nature.value,
        adversary=plan.adversary.name,
        knows=plan.knows,
        seed=seed,
        target={"epsilon": target.epsilon, "delta": target.delta, "tau": target.tau},
        targets=plan.estimates,
        frontier={"lower": finite_or_null(target.lower), "upper": finite_or_null(target.upper)},
        criteria=rules.names,
        game=SimulatedGame(
            **StoredRules.fields_of(rules), radius=rules.radius, source=plan.game.distribution.name
        ),
        rounds=plan.checkpoints,
        bound=plan.bound(),
        violations=np.array([run.violations for run in runs]),
        distance=np.array([run.distances for run in runs]),
        steered=np.array([run.steered for run in runs]),
        forecaster=plan.forecaster.name,
        notices=(*plan.game.distribution.notices, *notices),
    )


def _about_own_forecaster(plan: Plan, runs: list[Run]) -> list[str]:
    notices = []
    if rounded := sum(run.rounded for run in runs):
        notices.append(
            f"{rounded:,} of the forecaster's {plan.rounds * len(runs):,} forecasts were not among "
            f"the {plan.game.actions:,} actions, and were rounded to the nearest."
        )
    if runs[0].is_guessed:
        notices.append(
            "The adversary guessed the forecaster's next action from its past ones, so an informed "
            "one could do more harm. To inform it, give the forecaster action_chances(context)."
        )
    return notices
