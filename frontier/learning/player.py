"""The Player's state. It is built from what the Player may know, and never sees Q itself."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from frontier.base.codec import Floats, Integers, key
from frontier.base.errors import InputError, option
from frontier.game.game import Game
from frontier.game.nature import Nature
from frontier.game.payoffs import Payoffs
from frontier.game.rules import Rules
from frontier.game.stage import new_stage
from frontier.learning.projection import segments_of
from frontier.learning.rounds import KNOWN, OUTCOME_SUM, ROUNDS, VISITS, Aim, Memory
from frontier.learning.targets import Target, estimate
from frontier.population.atoms import by_group


@dataclass(frozen=True)
class Knowledge:
    """What the Player is told. What is None, it estimates."""

    posteriors: np.ndarray | None = None  # (contexts, atoms), proportional to P(s|x)
    scale: np.ndarray | None = None  # what turns undivided payoffs into means; it holds γ
    targets: list[list[float]] | None = None  # (ε, δ) for each phase; the last one stays
    tau: float | None = None

    @classmethod
    def about(
        cls, game: Game, knows: str, target: Target, estimates: list[list[float]] | None
    ) -> "Knowledge":
        if knows == "nothing":
            if (game.payoffs.given_outcome >= 0).any():
                raise InputError(
                    f"Criteria that condition on outcomes need {option('knows', 'all')} or "
                    f"{option('knows', 'target')}."
                )
            return cls(targets=estimates, tau=target.tau)
        targets = estimates or [[target.epsilon, target.delta or 0.0]]
        return cls(game.masses if knows == "all" else None, game.scale, targets)


@dataclass(frozen=True)
class PlayerState:
    """The arrays of `Memory` and `Aim` that play changes."""

    sums: Floats
    clock: Integers
    arrivals: Integers
    tallies: Annotated[Floats, key("notes")]
    scale: Floats
    levels: Floats
    thresholds: Floats


class Player:
    def __init__(
        self,
        rules: Rules,
        payoffs: Payoffs,
        kinds: np.ndarray,
        limits: np.ndarray,
        knowledge: Knowledge,
    ) -> None:
        _, atoms, outcomes, actions = payoffs.shape
        self.rules, self.payoffs, self.knowledge = rules, payoffs, knowledge
        self.contexts = len(kinds)
        values = rules.outcomes if rules.is_forecasting else np.linspace(0, 1, outcomes)
        self.memory = Memory(
            terms=payoffs.terms,
            sums=np.zeros(payoffs.size),
            clock=np.zeros(3, dtype=np.int64),
            arrivals=np.zeros(atoms, dtype=np.int64),
            kinds=kinds.copy(),
            tallies=_blank_tallies(len(kinds), atoms),
            outcome_values=np.array(values, dtype=float),
        )
        segments = segments_of(payoffs)
        self.aim = Aim(
            scale=np.zeros(payoffs.size),  # so λ = 0, and play is free, until there is a target
            levels=np.zeros(len(rules.criteria)),
            segments=segments,
            thresholds=np.zeros(len(segments)),
            limits=np.array(limits, order="C"),
            forecasts=rules.forecasts,
            direction=np.zeros(payoffs.size),
            costs=np.zeros((atoms, outcomes, actions)),
            stage=new_stage(limits.shape[1], outcomes, actions),
        )
        if knowledge.posteriors is not None:
            totals = knowledge.posteriors.sum(axis=1, keepdims=True)
            self.memory.clock[KNOWN] = known = len(totals)
            atom_weights = self.memory.tallies[:known, :atoms]
            np.divide(knowledge.posteriors, totals, out=atom_weights, where=totals > 0)
        self.begin_phase()

    @classmethod
    def in_game(cls, game: Game, knowledge: Knowledge) -> "Player":
        return cls(game.rules, game.payoffs, game.kinds, game.nature.limits, knowledge)

    @property
    def rounds(self) -> int:
        return int(self.memory.clock[ROUNDS])

    @property
    def phase_end(self) -> int:
        """Phases run from 2^r to 2^(r+1) rounds. Call `begin_phase` when this many are recorded."""
        return 1 << self.rounds.bit_length()

    def begin_phase(self) -> None:
        knowledge, scale = self.knowledge, self.scale()
        if scale is None:
            return
        if knowledge.targets:
            phase = max(self.rounds.bit_length() - 1, 0)
            epsilon, delta = knowledge.targets[min(phase, len(knowledge.targets) - 1)]
        else:
            assert knowledge.tau is not None
            tallies = self.memory.tallies[: self.contexts]
            counts = (tallies[:, :OUTCOME_SUM] * (tallies[:, [VISITS]] > 0)).astype(np.int64)
            epsilon, delta = estimate(counts, self.rules, knowledge.tau)
        self.aim.scale[:] = scale
        self.aim.levels[:] = epsilon, *self.rules.levels(delta)

    def scale(self) -> np.ndarray | None:
        """From γ if that is known, else from the frequencies, once every group has appeared."""
        if self.knowledge.scale is not None:
            return self.knowledge.scale
        if not by_group(self.memory.arrivals[None], self.payoffs.atom_groups).all():
            return None
        return 1 / self.payoffs.conditioning_masses(self.memory.arrivals / self.rounds)

    def state(self) -> PlayerState:
        """Its own arrays, and no copies."""
        memory, aim = self.memory, self.aim
        return PlayerState(
            sums=memory.sums,
            clock=memory.clock,
            arrivals=memory.arrivals,
            tallies=memory.tallies[: self.contexts],
            scale=aim.scale,
            levels=aim.levels,
            thresholds=aim.thresholds,
        )

    def restore(self, stored: PlayerState) -> None:
        """Take up a saved state. Compiled code trusts these numbers, so they are checked."""
        for name, array in vars(self.state()).items():
            array[:] = getattr(stored, name).reshape(array.shape)
            if name != "sums" and (array < 0).any():
                raise ValueError(f"its {name} are out of range")
        if not self.rounds == self.memory.arrivals.sum() == self.memory.tallies[:, VISITS].sum():
            raise ValueError("its counts of rounds disagree")

    def add_kind(self, kind: int, payoffs: Payoffs) -> None:
        """Give the next kind of context its payoffs. The array grows by doubling."""
        terms = self.memory.terms
        if kind == len(terms.weights):
            terms = terms._replace(weights=np.r_[terms.weights, np.zeros_like(terms.weights)])
        terms.weights[kind] = payoffs.terms.weights[0]
        self.memory = self.memory._replace(terms=terms)

    def add_context(self, kind: int) -> int:
        """Number a new context, where Nature is free. The arrays grow by doubling."""
        memory, limits, x = self.memory, self.aim.limits, self.contexts
        if x == len(memory.kinds):
            room = max(x, 8)
            memory = memory._replace(
                kinds=np.r_[memory.kinds, np.zeros(room, dtype=np.int64)],
                tallies=np.r_[memory.tallies, _blank_tallies(room, len(memory.arrivals))],
            )
        if (limits[-1] != (0, 1)).any():  # contexts past the last row of limits share that row
            free = Nature.free(limits.shape[1], 2).limits
            self.aim = self.aim._replace(limits=np.r_[limits, free])
        memory.kinds[x] = kind
        self.memory = memory
        self.contexts += 1
        return x


def _blank_tallies(contexts: int, atoms: int) -> np.ndarray:
    return np.tile([1.0] * atoms + [0.0, 0.0], (contexts, 1))
