"""simulate: the Blackwell strategy, or a baseline, on draws from Q, against an adversary."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from frontier.base.codec import finite_or_null
from frontier.base.errors import InputError, checked_jobs, notify, option, whole_number
from frontier.base.limits import MAX_ROUNDS, MAX_RUNS
from frontier.base.origin import recorded
from frontier.game.criteria import GROUP_CALIBRATION, PARITY
from frontier.game.docstrings import documented
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.nature import NatureLike
from frontier.game.rules import Actions, Also, CriterionLike, Reward, Rules
from frontier.game.stored import StoredRules
from frontier.learning.adversaries import Adversary, OwnAdversary
from frontier.learning.drift import schedule_of
from frontier.learning.forecasters import Forecaster
from frontier.learning.result import InForce, SimulatedGame, Simulation
from frontier.learning.runs import Period, Plan, Run, run_all
from frontier.learning.targets import Estimates, aimed
from frontier.live.forgetting import checked_half_life
from frontier.population.distribution import Distribution


@recorded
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
    half_life: float | None = None,
    drift: Mapping[int, Distribution] | None = None,
    nature: NatureLike = "aware",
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
    half_life : float, optional
        Forget: a round that lies this many back weighs half as much as the latest, in the means
        that it steers by and in its estimates. Recent figures are then given beside overall ones.
    drift : dict, optional
        From each round named, counted from 1, people come from the Q given for it. Contexts and
        groups are matched by label. The target, the adversary and what the learner is told are
        those of the Q in force.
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
        of outcome 1; its group is None in a round in which Nature does not learn it, and under a
        signal it is the number of the signal's value.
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
    half_life, periods = checked_half_life(half_life), []
    for start, law in schedule_of(Q, drift, rounds).items():
        game = Game(law, rules)
        target, targets = aimed(game, knows, tau, delta, epsilon, targets)  # type: ignore[assignment]
        periods.append(Period(start, game, target, Adversary.named(adversary, game, target)))
    (_, game, target, opponent), *later = periods
    estimates: Any = targets  # as lists by now, since an iterator can be read only once
    plan = Plan(game, target, knows, estimates, opponent, rounds, chosen, half_life, tuple(later))
    return simulation_of(plan, run_all([(plan, one) for one in seeds], jobs), seed)


def checked_rounds(rounds: int) -> int:
    return whole_number(rounds, "The number of rounds", 1, MAX_ROUNDS)


def simulation_of(plan: Plan, runs: list[Run], seed: int) -> Simulation:
    rules, schedule = plan.game.rules, tuple(map(_in_force, plan.periods))
    of_q = (one for period in plan.periods for one in period.game.distribution.notices)
    notices = _about_own_forecaster(plan, runs)
    for notice in notices:
        notify(notice)
    return Simulation(
        nature=rules.nature.name,
        adversary=plan.adversary.name,
        knows=plan.knows,
        seed=seed,
        target=schedule[-1].target,
        targets=plan.estimates,
        frontier=schedule[-1].frontier,
        drift=schedule if plan.later else (),
        half_life=plan.half_life,
        criteria=rules.names,
        game=SimulatedGame(
            **StoredRules.fields_of(rules),
            radius=rules.radius,
            source=schedule[0].source,
            signal=rules.nature.signal,
        ),
        rounds=plan.checkpoints,
        bound=plan.bound(),
        violations=np.array([run.violations for run in runs]),
        recent_violations=np.array([run.recent_violations for run in runs])
        if plan.half_life
        else None,
        distance=np.array([run.distances for run in runs]),
        steered=np.array([run.steered for run in runs]),
        forecaster=plan.forecaster.name,
        notices=(*dict.fromkeys(of_q), *notices),
    )


def _in_force(period: Period) -> InForce:
    target = period.target
    return InForce(
        period.start,
        period.game.distribution.name,
        {"epsilon": target.epsilon, "delta": target.delta, "tau": target.tau},
        {"lower": finite_or_null(target.lower), "upper": finite_or_null(target.upper)},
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
