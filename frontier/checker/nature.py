"""What Nature may do."""

from fractions import Fraction
from typing import Any

import numpy as np

from frontier.base.files import Document
from frontier.checker.entries import ROUNDING, number, numbers, require
from frontier.checker.game import Game
from frontier.checker.rationals import Rationals


class Nature:
    def __init__(self, game: Game, frontier: Document) -> None:
        self._game, self.name = game, frontier["nature"]
        require(self.name in ("aware", "unaware", "observed"), f"no Nature is {self.name!r}")
        self.is_unaware, self._is_observed = self.name == "unaware", self.name == "observed"
        self._radius = number(frontier["radius"], "the radius")
        require(self._radius >= 0, "the radius is negative")
        require(
            not self._is_observed or (game.is_binary and game.law.rates is not None),
            "the observed Nature needs outcome rates, and the outcomes 0 and 1",
        )
        require(
            not game.needs_fixed_outcomes or (self._is_observed and not self._radius),
            "criteria that condition on the outcome need the observed Nature, with no radius",
        )

    def strategy(self, stored: Any) -> Rationals:
        """q, as (contexts, cells, outcomes), once it is shown to be exactly within the limits.

        Floats seldom sum to 1, so the first outcome gets exactly what the others leave.
        """
        law = self._game.law
        cells = 1 if self.is_unaware else len(law.atoms)
        shape = (len(law.contexts), cells, len(self._game.outcomes))
        given = numbers(stored, shape, "Nature's strategy")
        require(((given >= 0) & (given <= 1)).all(), "Nature's strategy leaves [0, 1]")
        others = Rationals.of(given[..., 1:])
        first = Rationals.of([1]) - others.sum(axis=2)
        require(
            (first.numerators >= 0).all()
            and (np.abs(first.floats() - given[..., :1]) <= ROUNDING).all(),
            "Nature's probabilities do not sum to 1",
        )
        if self._is_observed:
            moves = others[..., 0] - Rationals.of(law.rates)
            require(
                Fraction(np.abs(moves.numerators).max(), moves.denominator) <= self._radius,
                f"Nature's strategy is further than {self._radius:g} from the observed rates",
            )
        numerators = np.concatenate([first.numerators, others.numerators], axis=2)
        return Rationals(numerators, others.denominator)

    def extremes(self) -> np.ndarray:
        """The corners of what Nature may do in each cell: (corners, contexts, atoms, outcomes)."""
        rates, outcomes = self._game.law.rates, len(self._game.outcomes)
        if not self._is_observed:
            return np.eye(outcomes)[:, None, None, :]
        assert rates is not None
        ends = np.clip([rates - self._radius, rates + self._radius], 0, 1)
        return np.stack([1 - ends, ends], axis=-1)
