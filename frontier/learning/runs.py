"""Runs of a forecaster on draws from Q, in compiled chunks and in parallel."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from frontier.base import progress
from frontier.base.compiled import kernel
from frontier.game.game import Game
from frontier.learning.adversaries import Adversary, own_chances
from frontier.learning.attacks import Attack, reply
from frontier.learning.draws import Drawer, Draws
from frontier.learning.forecasters import Forecaster, OwnPlay
from frontier.learning.player import Knowledge, Player
from frontier.learning.projection import subtract_projection
from frontier.learning.rounds import STEERED, Aim, Memory, decide, draw, record
from frontier.learning.targets import Target

CHUNK = 2**15
RECORDED = 60  # rounds, evenly spaced on a log scale


@dataclass(frozen=True)
class Plan:
    game: Game
    target: Target
    knows: str
    estimates: list[list[float]] | None
    adversary: Adversary
    rounds: int
    forecaster: Forecaster = field(default_factory=Forecaster)

    @property
    def checkpoints(self) -> np.ndarray:
        return np.unique(np.geomspace(1, self.rounds, RECORDED).round().astype(np.int64))

    def bound(self) -> np.ndarray | None:
        """Theory's bound on the root-mean-square distance at each checkpoint, where it holds."""
        is_aimed = self.forecaster.steers and self.knows != "nothing" and not self.estimates
        if not (is_aimed and self.target.is_approachable):
            return None
        game = self.game
        norms = np.sqrt(game.table.power(2).sum(axis=1)).reshape(game.payoffs.shape)
        largest = norms.max(axis=(2, 3))[game.kinds][game.masses > 0].max()
        estimation = 4 * np.sqrt(game.masses.size - 1) if self.knows == "target" else 0
        return largest * (2 + estimation) / np.sqrt(self.checkpoints)


class Run(NamedTuple):
    violations: np.ndarray  # (checkpoints, criteria), with the true γ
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
    game, match, rng = plan.game, _Match(plan), np.random.default_rng(seed)
    drawer, spells, spell_end = Drawer(game.masses, rng), plan.adversary.spells(game, rng), 0
    player, violations, distances, levels = match.player, [], [], plan.target.levels(game.rules)
    for checkpoint in plan.checkpoints:
        while player.rounds < checkpoint:
            if player.rounds == spell_end:
                spell_end, strategy = next(spells)
            phase_end = player.phase_end
            count = min(checkpoint, spell_end, phase_end, player.rounds + CHUNK) - player.rounds
            match.play(drawer.next(count, strategy))
            if player.rounds == phase_end:
                player.begin_phase()
            if tick:
                tick(count)
        mean = player.memory.sums * game.scale / checkpoint
        violations.append(game.payoffs.violations(mean))
        subtract_projection(mean, player.aim.segments, levels, player.aim.thresholds.copy())
        distances.append(np.linalg.norm(mean))
    steered = float(player.memory.clock[STEERED] / plan.rounds)
    about_own = (match.own.rounded, match.own.is_guessed) if match.own else ()
    return Run(np.array(violations), np.array(distances), steered, *about_own)


class _Match:
    """A forecaster against an adversary. Whoever forecasts, a Player keeps the score."""

    def __init__(self, plan: Plan) -> None:
        game, forecaster, name = plan.game, plan.forecaster, plan.adversary.name
        knowledge = Knowledge.about(game, plan.knows, plan.target, plan.estimates)
        self.plan, self.player = plan, Player.in_game(game, knowledge)
        self.attack, self.own = None, None
        if name in ("greedy", "lookahead"):
            # λ says nothing of an action not yet played, and a baseline could hide in those.
            looks_ahead = name == "lookahead" or not forecaster.steers
            self.attack = Attack.on(self.player.aim, game.masses, name == "greedy", looks_ahead)
        if forecaster.own is not None:
            is_watched = bool(self.attack or plan.adversary.function)
            self.own = OwnPlay(forecaster.fresh(), game, is_watched)

    def play(self, draws: Draws) -> None:
        memory, aim, forecaster = self.player.memory, self.player.aim, self.plan.forecaster
        if self.own or self.plan.adversary.function:
            for one in zip(*(array.tolist() for array in draws), strict=True):
                self._play_in_python(*one)
        elif self.attack:
            play_attack(memory, aim, draws, forecaster.steers, forecaster.suggestion, self.attack)
        else:
            play(memory, aim, draws, forecaster.steers, forecaster.suggestion)

    def _play_in_python(
        self, x: int, s: int, y: int, for_action: float, for_outcome: float
    ) -> None:
        plan, own, memory, aim = self.plan, self.own, self.player.memory, self.player.aim
        function, t, p = plan.adversary.function, self.player.rounds + 1, aim.stage.player
        is_outside = decide(memory, aim, x, plan.forecaster.suggestion, plan.forecaster.steers)
        if own and (function or self.attack):
            p[:] = own.chances(x)
        if function:
            y = draw(own_chances(function, plan.game, t, x, s, p), for_outcome)
        elif self.attack:
            y = reply(memory, aim, self.attack, is_outside, x, s, y, for_outcome)
        a = own.act(t, x) if own else draw(p, for_action)
        record(memory, x, s, a, float(y))
        if own:
            own.learn(x, s, a, y)


@kernel
def play(memory: Memory, aim: Aim, draws: Draws, steers: bool, suggestion: float) -> None:
    for t in range(len(draws.contexts)):
        x, s, y = draws.contexts[t], draws.groups[t], draws.outcomes[t]
        decide(memory, aim, x, suggestion, steers)
        record(memory, x, s, draw(aim.stage.player, draws.for_actions[t]), float(y))


@kernel
def play_attack(
    memory: Memory, aim: Aim, draws: Draws, steers: bool, suggestion: float, attack: Attack
) -> None:
    """Apart from `play`, so that the usual simulation does not wait for the attacks to compile."""
    for t in range(len(draws.contexts)):
        x, s, y = draws.contexts[t], draws.groups[t], draws.outcomes[t]
        is_outside = decide(memory, aim, x, suggestion, steers)
        y = reply(memory, aim, attack, is_outside, x, s, y, draws.for_outcomes[t])
        record(memory, x, s, draw(aim.stage.player, draws.for_actions[t]), float(y))
