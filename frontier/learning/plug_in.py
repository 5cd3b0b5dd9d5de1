"""The target of a learner that is not told one: the frontier of the frequencies so far."""

from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import compress

import numpy as np

from frontier.base import progress
from frontier.base.labels import Label
from frontier.game.game import Game
from frontier.game.nature import AWARE, UNAWARE
from frontier.game.rules import Rules
from frontier.learning.arrays import FADED
from frontier.learning.targets import Target
from frontier.population.atoms import Atoms
from frontier.population.distribution import Distribution, from_atoms
from frontier.population.encoder import Encoder
from frontier.solver.bracketing import DEFAULT_GAP, Bracketing, Goal
from frontier.solver.brackets import bracket_at
from frontier.solver.deadline import Deadline
from frontier.solver.methods import FORMULAS
from frontier.theory.closed_forms import on_grid

ROUGH = 1024  # rounds; before so many, a search would only fit the frequencies' noise
SECONDS = 5.0  # for the global solver in each phase, where no response gives a bound


@dataclass(frozen=True)
class PlugIn:
    """The rules, the level, and the names of things. It holds none of Q's masses."""

    rules: Rules
    tau: float | None
    delta: float | None  # if there is no τ
    contexts: Collection[Label]  # in their order; a live learner's grow
    groups: tuple[Label, ...]
    atoms: tuple[Label, ...]
    atom_groups: np.ndarray
    outcome_rates: np.ndarray | None = None  # the observed Nature's, which are part of its rules

    @classmethod
    def in_game(cls, game: Game, target: Target) -> "PlugIn":
        Q, rules, atoms = game.distribution, game.rules, game.distribution.atoms
        levels = target.tau, target.delta if target.tau is None else None
        rates = None if rules.nature.is_free else atoms.outcome_rates
        return cls(rules, *levels, Q.contexts, Q.groups, atoms.labels, atoms.groups, rates)

    def target(self, counts: np.ndarray, rounds: int) -> tuple[float, float | None] | None:
        """(ε̂, δ̂) from (contexts, atoms) counts; None until there are two groups to compare."""
        came = counts.sum(axis=0) > FADED
        if came.sum() < min(2, len(came)):
            return None
        Q, rules = self._frequencies(counts, came), self.rules
        delta = self.delta if self.tau is None else self.tau * Q.tv
        is_usual = rules.has_default_criteria and not rules.custom and Q.masses.shape[1] == 2
        if is_usual and rules.grid_step and rules.nature in (AWARE, UNAWARE):
            tau = min(delta / Q.tv, 1.0) if delta and Q.tv else 0.0  # the solver gives the same
            return on_grid(rules.nature.name, tau, Q.tv, rules.grid_step), delta
        game = Game(Q, rules)
        if (
            rounds < ROUGH
            and rules.nature.is_free
            and (upper := _by_formulas(game, delta)) < np.inf
        ):
            return upper, delta
        # No bound need be sharper than the frequencies are.
        goal = Goal(gap=max(DEFAULT_GAP, 0.25 / np.sqrt(counts.sum())))
        with progress.shown_by(lambda *_: nullcontext(lambda _: None)):
            return bracket_at(game, delta, goal, Deadline(allowance=SECONDS)).upper, delta

    def _frequencies(self, counts: np.ndarray, came: np.ndarray) -> Distribution:
        rates, kept = self.outcome_rates, counts.sum(axis=1) > FADED**2
        if rates is not None:
            # Q's contexts alone have rates. One person, spread evenly, keeps each mean defined.
            kept = np.arange(len(counts)) < len(rates)
            counts = counts + 1 / rates.size
        masses = counts[kept]
        # A group that has not come counts as one person, spread like everyone. That leaves TV.
        masses[:, ~came] = masses.sum(axis=1, keepdims=True) / masses.sum()
        atoms = Atoms(
            labels=self.atoms,
            groups=self.atom_groups,
            masses=masses / masses.sum(),
            outcome_rates=rates,
            counts=None,
        )
        is_labelled = self.rules.custom or self.rules.reward  # only a user's function reads labels
        labels = tuple(compress(self.contexts, kept)) if is_labelled else range(len(masses))
        return from_atoms(atoms, self.groups, Encoder(labels))


def _by_formulas(game: Game, delta: float | None) -> float:
    """The upper bound of the responses that need no search."""
    state = Bracketing(game, [game.rules.levels(delta)], Goal(), Deadline())
    for method in FORMULAS:
        if method.applies(state):
            state.add(method.run(state) or ())
    return state.upper(0)
