"""Runs of the learner on draws from Q, in compiled chunks and in parallel."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from frontier import progress
from frontier.game.compiled import kernel
from frontier.game.game import Game
from frontier.online.adversaries import (
    Adversary,
    OwnAdversary,
    greedy_choice,
    own_chances,
    price_outwards,
)
from frontier.online.draws import Drawer, Draws
from frontier.online.player import Knowledge, Player
from frontier.online.projection import subtract_projection
from frontier.online.rounds import NO_SUGGESTION, STEERED, Aim, Memory, choose, decide, draw, record
from frontier.online.targets import Target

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

    @property
    def checkpoints(self) -> np.ndarray:
        return np.unique(np.geomspace(1, self.rounds, RECORDED).round().astype(np.int64))

    def bound(self) -> np.ndarray | None:
        """Theory's bound on the root-mean-square distance at each checkpoint, where it holds."""
        if self.knows == "nothing" or self.estimates or not self.target.is_approachable:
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
    game, adversary = plan.game, plan.adversary
    player = Player.in_game(game, Knowledge.about(game, plan.knows, plan.target, plan.estimates))
    rng = np.random.default_rng(seed)
    drawer, spells, spell_end = Drawer(game.masses, rng), adversary.spells(game, rng), 0
    violations, distances, levels = [], [], plan.target.levels(game.rules)
    is_greedy, zeros = adversary.name == "greedy", np.zeros((2, len(player.aim.segments)))
    for checkpoint in plan.checkpoints:
        while player.rounds < checkpoint:
            if player.rounds == spell_end:
                spell_end, strategy = next(spells)
            phase_end = player.phase_end
            count = min(checkpoint, spell_end, phase_end, player.rounds + CHUNK) - player.rounds
            draws = drawer.next(count, strategy)
            if adversary.function:
                _play_own(player, game, adversary.function, draws)
            else:
                play(player.memory, player.aim, draws, game.masses, is_greedy, zeros)
            if player.rounds == phase_end:
                player.begin_phase()
            if tick:
                tick(count)
        mean = player.memory.sums * game.scale / checkpoint
        violations.append(game.payoffs.violations(mean))
        subtract_projection(mean, player.aim.segments, levels, player.aim.thresholds.copy())
        distances.append(np.linalg.norm(mean))
    steered = float(player.memory.clock[STEERED] / plan.rounds)
    return Run(np.array(violations), np.array(distances), steered)


@kernel
def play(
    memory: Memory, aim: Aim, draws: Draws, masses: np.ndarray, is_greedy: bool, zeros: np.ndarray
) -> None:
    """Where every reply is a best one, the greedy adversary follows the draws.

    `zeros` is two rows of work space for it, since a kernel cannot allocate.
    """
    groups, outcomes, _ = aim.costs.shape
    cells = aim.limits.shape[1]
    for t in range(len(draws.contexts)):
        x, s, y = draws.contexts[t], draws.groups[t], draws.outcomes[t]
        is_steered = decide(memory, aim, x, NO_SUGGESTION)
        if is_greedy:
            if not is_steered:
                price_outwards(memory, aim, x, zeros[0], zeros[1])
            cell = min(s, cells - 1)
            choice = greedy_choice(aim, masses[x], cell, s if cells == groups else groups - 1)
            if choice >= 0 and outcomes == 2:
                rate = aim.limits[min(x, len(aim.limits) - 1), cell, choice]
                y = int(draws.for_outcomes[t] < rate)
            elif choice >= 0:
                y = choice
        record(memory, x, s, draw(aim.stage.player, draws.for_actions[t]), float(y))


def _play_own(player: Player, game: Game, function: OwnAdversary, draws: Draws) -> None:
    for x, s, _, for_action, for_outcome in zip(*(array.tolist() for array in draws), strict=True):
        a = choose(player.memory, player.aim, x, NO_SUGGESTION, for_action)
        mixed = player.aim.stage.player  # the adversary is shown p, and not a
        chances = own_chances(function, game, player.rounds + 1, x, s, mixed)
        record(player.memory, x, s, a, float(draw(chances, for_outcome)))
