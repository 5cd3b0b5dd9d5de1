"""Runs of a forecaster on draws from Q, in compiled chunks and in parallel."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from frontier.base import progress
from frontier.game.game import Game
from frontier.learning.adversaries import Adversary, own_chances
from frontier.learning.attacks import GREEDY, LOOKAHEAD, play_attack, reply
from frontier.learning.draws import Drawer, Draws, draw
from frontier.learning.forecasters import Forecaster, OwnPlay
from frontier.learning.player import Knowledge, Player
from frontier.learning.rounds import unfinished
from frontier.learning.targets import Target
from frontier.live.forgetting import retention

RECORDED = 60  # rounds, evenly spaced on a log scale; as many again, evenly, if Q drifts


class Period(NamedTuple):
    """The rounds from `start` on, counted from 1, while one Q is in force."""

    start: int
    game: Game
    target: Target
    adversary: Adversary


@dataclass(frozen=True)
class Plan:
    game: Game
    target: Target
    knows: str
    estimates: list[list[float]] | None
    adversary: Adversary
    rounds: int
    forecaster: Forecaster = field(default_factory=Forecaster)
    half_life: float | None = None
    later: tuple[Period, ...] = ()

    @property
    def periods(self) -> tuple[Period, ...]:
        return (Period(1, self.game, self.target, self.adversary), *self.later)

    @property
    def checkpoints(self) -> np.ndarray:
        rounds = np.geomspace(1, self.rounds, RECORDED)
        if self.later:  # both sides of each change, and the way back from it
            starts = np.array([period.start for period in self.later])
            lengths = np.diff(starts, append=self.rounds + 1)
            since = np.outer(lengths, [0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2])
            evenly = np.linspace(1, self.rounds, RECORDED)
            rounds = np.r_[rounds, evenly, starts - 1, (starts[:, None] + since).ravel()]
        return np.unique(rounds.round().astype(np.int64))

    def bound(self) -> np.ndarray | None:
        """Theory's bound on the root-mean-square distance at each checkpoint, where it holds."""
        is_aimed = self.forecaster.steers and self.knows != "nothing" and not self.estimates
        if self.later or not (is_aimed and self.target.is_approachable):
            return None
        game = self.game
        norms = np.sqrt(game.table.power(2).sum(axis=1)).reshape(game.payoffs.shape)
        largest = norms.max(axis=(2, 3))[game.kinds][game.masses > 0].max()
        estimation = 4 * np.sqrt(game.masses.size - 1) if self.knows == "target" else 0
        return largest * (2 + estimation) / np.sqrt(_effective(self.checkpoints, self.half_life))


def _effective(rounds: np.ndarray, half_life: float | None) -> np.ndarray:
    """(Σw)²/Σw², where a round's weight w halves with each half-life."""
    if half_life is None:
        return rounds
    rate = -np.log(retention(half_life))
    return np.tanh(rate * rounds / 2) / np.tanh(rate / 2)


class Run(NamedTuple):
    violations: np.ndarray  # (checkpoints, criteria), over the people who came
    recent_violations: np.ndarray | None
    distances: np.ndarray  # (checkpoints,), to the true target
    steered: float  # the share of rounds with λ ≠ 0
    rounded: int = 0  # the forecasts of a user's own that were not among the actions
    is_guessed: bool = False  # whether the adversary had to guess that forecaster's chances


def run_all(tasks: Sequence[tuple[Plan, np.random.SeedSequence]], jobs: int | None) -> list[Run]:
    """Kernels release the GIL, so threads do unless the caller has chosen a joblib backend."""
    from joblib import Parallel, delayed, parallel

    abandoned = threading.Event()
    with progress.task("Running the learner", sum(plan.rounds for plan, _ in tasks)) as advance:

        def tick(rounds: int) -> None:
            if abandoned.is_set():
                raise KeyboardInterrupt
            advance(rounds)

        is_local = getattr(parallel.get_active_backend(prefer="threads")[0], "uses_threads", False)
        calls = (delayed(run)(plan, seed, tick if is_local else None) for plan, seed in tasks)
        try:
            return Parallel(n_jobs=jobs or -1, prefer="threads")(calls)
        finally:
            abandoned.set()


def run(plan: Plan, seed: np.random.SeedSequence, tick: Callable[[int], None] | None = None) -> Run:
    match = _Match(plan, np.random.default_rng(seed))
    player, violations, recent, distances = match.player, [], [], []
    for checkpoint in plan.checkpoints.tolist():
        while player.rounds < checkpoint:
            count = match.play(checkpoint - player.rounds)
            if tick:
                tick(count)
        # Until two groups have come there is no gap between them.
        violations.append(np.nan_to_num(player.violations()))
        if plan.half_life:
            recent.append(np.nan_to_num(player.violations(is_recent=True)))
        distances.append(player.distance(match.period.target.levels(plan.game.rules)))
    about_own = (match.own.rounded, match.own.is_guessed) if match.own else ()
    return Run(
        np.array(violations),
        np.array(recent) if recent else None,
        np.array(distances),
        player.steered / plan.rounds,
        *about_own,
    )


class _Match:
    """A forecaster against an adversary. Whoever forecasts, a Player keeps the score."""

    def __init__(self, plan: Plan, rng: np.random.Generator) -> None:
        forecaster, name = plan.forecaster, plan.adversary.name
        self.plan, self.rng, self.drawer = plan, rng, Drawer(rng)
        first, *self.later = plan.periods
        self.player = Player.in_game(plan.game, self._knowledge(first), plan.half_life)
        self._enter(first)
        self.ways = {"greedy": GREEDY, "lookahead": LOOKAHEAD}.get(name, 0)
        if self.ways and not forecaster.steers:
            # λ says nothing of an action not yet played, and a baseline could hide in those.
            self.ways |= LOOKAHEAD
        self.own = None
        if forecaster.own is not None:
            is_watched = bool(self.ways or plan.adversary.function)
            self.own = OwnPlay(forecaster.fresh(), plan.game, is_watched)

    def _knowledge(self, period: Period) -> Knowledge:
        plan = self.plan
        return Knowledge.about(
            period.game, plan.knows, period.target, plan.estimates, is_drawn_from_q=not plan.later
        )

    def _enter(self, period: Period) -> None:
        self.period, self.masses = period, np.array(period.game.masses, order="C")
        self.drawer.enter(period.game)
        self.spells, self.spell_end = period.adversary.spells(period.game, self.rng), 0

    def play(self, most: int) -> int:
        """Play at most so many rounds, under one Q and one strategy, and say how many."""
        player, forecaster = self.player, self.plan.forecaster
        if self.later and player.rounds + 1 == self.later[0].start:
            self._enter(self.later.pop(0))
            player.tell(self._knowledge(self.period), self.period.game.nature)
        if self.later:
            most = min(most, self.later[0].start - 1 - player.rounds)
        played = player.rounds + 1 - self.period.start
        if played == self.spell_end:
            self.spell_end, strategy = next(self.spells)
            self.strategy = np.array(strategy, order="C")
        count = min(most, self.spell_end - played, player.room)
        draws = self.drawer.next(count, self.strategy)
        steers, wish = forecaster.steers, forecaster.suggestion
        if self.own or self.plan.adversary.function:
            self._play_in_python(draws)
        elif self.ways:
            if not play_attack(*player.arrays, self.masses, self.ways, steers, wish, draws):
                raise unfinished()
            player.advance(count)
        else:
            people = draws.contexts, draws.atoms, draws.outcomes
            player.play(steers, *people, np.full(count, wish), draws.for_actions)
        return count

    def _play_in_python(self, draws: Draws) -> None:
        player, own, forecaster = self.player, self.own, self.plan.forecaster
        function, game = self.plan.adversary.function, self.period.game
        for x, s, cell, y, for_action, for_outcome in zip(
            *map(np.ndarray.tolist, draws), strict=True
        ):
            t = player.rounds + 1
            a = player.choose(x, forecaster.suggestion, for_action, forecaster.steers)
            if function:
                p = own.chances(x) if own else player.chances()
                y = float(draw(own_chances(function, game, t, x, cell, p), for_outcome))
            elif own and self.ways:
                player.pretend(own.chances(x))
                y = reply(*player.arrays[:-1], self.masses, self.ways, x, cell, y, for_outcome)
            a = own.act(t, x) if own else a
            player.record(x, s, a, y)
            if own:
                own.learn(x, s, a, int(y))
