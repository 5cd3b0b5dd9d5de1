"""What Nature may do."""

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from frontier.base.files import Document
from frontier.base.labels import LabelFinder, label_from_json
from frontier.checker.entries import ROUNDING, number, numbers, require, unknown
from frontier.checker.game import Game
from frontier.checker.rationals import Rationals

_AWARENESS = {"aware": 1.0, "observed": 1.0, "unaware": 0.0}


class Nature:
    """It picks the outcome's chances for each context and each value of a signal of the atom.

    `signal[atom, value]` is the signal's law, and `awareness` the largest total variation between
    two of its rows, which is the most by which two groups' rates can differ within a context.
    """

    def __init__(self, game: Game, frontier: Document) -> None:
        self._game, self.name = game, frontier["nature"]
        self.is_observed, self.has_own_signal = (
            self.name == "observed",
            bool(frontier.get("signal")),
        )
        # None stands for the identity, which for thousands of atoms is too large to hold exactly.
        self._exact: Rationals | None = None
        if self.has_own_signal:
            require(self.name.startswith("signal "), f"the {self.name} Nature has no signal")
            self._exact = _stored_signal(frontier["signal"], game)
            rows = self._exact.floats()
            apart = max(np.abs(rows - row).sum(axis=1).max() / 2 for row in rows)
        else:
            apart = _stored_awareness(self.name)
            self._exact = _learning(Fraction(apart), len(game.law.atoms))
        self.awareness = (
            min(float(apart), 1.0) if apart > 1e-14 and len(game.law.atoms) > 1 else 0.0
        )
        self._radius = number(frontier["radius"], "the radius")
        require(self._radius >= 0, "the radius is negative")
        require(
            not self.is_observed or (game.is_binary and game.law.rates is not None),
            "the observed Nature needs outcome rates, and the outcomes 0 and 1",
        )
        self.is_fixed = self.is_observed and not self._radius
        require(
            not game.needs_fixed_outcomes or self.is_fixed,
            "criteria that condition on the outcome need the observed Nature, with no radius",
        )

    @cached_property
    def signal(self) -> np.ndarray:
        return np.eye(len(self._game.law.atoms)) if self._exact is None else self._exact.floats()

    @cached_property
    def seen_laws(self) -> np.ndarray:
        """Each group's law of (context, value). A value that one atom alone gives needs one row."""
        law = self._game.law
        of_atoms = law.joint.sum(axis=0, keepdims=True)
        if self._exact is None:
            holds = (law.members[..., None] == np.arange(len(law.groups))).any(axis=0)
            return of_atoms.T * holds / law.shares
        if self.signal.shape[1] == 1:
            return law.conditionals
        rows = [(law.joint if (c > 0).sum() > 1 else of_atoms) * c for c in self.signal.T]
        return law.by_group(np.vstack(rows)) / law.shares

    @cached_property
    def reaches(self) -> np.ndarray:
        """For each pair of groups, the most by which their mean outcomes can differ."""
        laws = self.seen_laws
        return np.array([np.maximum(laws - law[:, None], 0).sum(axis=0) for law in laws.T])

    def strategy(self, stored: Any) -> np.ndarray:
        """As (contexts, values, outcomes)."""
        law = self._game.law
        values = len(law.atoms) if self._exact is None else self._exact.numerators.shape[1]
        given = numbers(
            stored, (len(law.contexts), values, len(self._game.outcomes)), "Nature's strategy"
        )
        require(((given >= 0) & (given <= 1)).all(), "Nature's strategy leaves [0, 1]")
        return given

    def chances(self, strategy: np.ndarray, contexts: np.ndarray) -> Rationals:
        """P(y | x, atom) at these contexts, once the strategy is shown to be exactly within limits.

        Floats seldom sum to 1, so the first outcome gets exactly what the others leave.
        """
        given, rates = strategy[contexts], self._game.law.rates
        others = Rationals.of(given[..., 1:])
        first = Rationals.of([1]) - others.sum(axis=2)
        require(
            (first.numerators >= 0).all() and (np.abs(given.sum(axis=2) - 1) <= ROUNDING).all(),
            "Nature's probabilities do not sum to 1",
        )
        if self.is_observed and rates is not None:
            moves = others[..., 0] - Rationals.of(rates[contexts])
            require(
                Fraction(np.abs(moves.numerators).max(), moves.denominator) <= self._radius,
                f"Nature's strategy is further than {self._radius:g} from the observed rates",
            )
        numerators = np.concatenate([first.numerators, others.numerators], axis=2)
        by_value = Rationals(numerators, others.denominator)
        is_plain = self._exact is None or numerators.shape[1] == 1
        return by_value if is_plain else self._exact @ by_value  # type: ignore[operator]

    def extremes(self) -> np.ndarray:
        """Corners that hold each atom's chances: (corners, contexts, atoms, outcomes)."""
        rates, outcomes = self._game.law.rates, len(self._game.outcomes)
        if not self.is_observed:
            return np.eye(outcomes)[:, None, None, :]
        assert rates is not None
        ends = np.clip([rates - self._radius, rates + self._radius], 0, 1)
        return np.stack([1 - ends, ends], axis=-1)


def _stored_awareness(name: Any) -> float:
    if name in _AWARENESS:
        return _AWARENESS[name]
    word, _, share = name.partition(" ")
    if word not in ("awareness", "signal"):
        raise unknown("Nature", name)
    require(word == "awareness" and 0 < float(share) < 1, f"no Nature is {name!r}")
    return float(share)


def _learning(share: Fraction, atoms: int) -> Rationals | None:
    """The signal is the atom in this share of the rounds, and a blank in the others."""
    if share == 1:
        return None
    learned = np.eye(atoms, atoms if share else 0, dtype=int).astype(object) * share.numerator
    blank = np.full((atoms, 1), share.denominator - share.numerator, dtype=object)
    return Rationals(np.hstack([learned, blank]), share.denominator)


def _stored_signal(stored: Document, game: Game) -> Rationals:
    """Each row is divided by its exact sum."""
    atoms, rows = game.law.atoms, stored["rows"]
    if stored.get("groups") is not None:
        finder, named = LabelFinder(atoms), map(label_from_json, stored["groups"])
        places = [finder.position(group) for group in named]
        require(all(places.count(s) == 1 for s in range(len(atoms))), "the signal misses a group")
        rows = [rows[places.index(s)] for s in range(len(atoms))]
    chances = numbers(rows, (len(atoms), len(rows[0])), "the signal")
    is_a_law = (chances >= 0).all() and (np.abs(chances.sum(axis=1) - 1) <= 2e-6).all()
    require(is_a_law, "a row of the signal is not a law")
    exact = Rationals.of(chances).fractions()
    return Rationals.of(exact / exact.sum(axis=1, keepdims=True))
