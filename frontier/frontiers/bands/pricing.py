"""The price of evidence on rows that did not choose it, moved outwards by z standard errors.

A line's height is concave in the law and a policy's violations are convex, so on average each errs
on the safe side. The standard errors are those of the linear function that touches them.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from frontier.frontiers.bands.rows import Rows
from frontier.game.game import Game
from frontier.game.measures import Measure, Range, Shortfall
from frontier.solver.blocks import by_kind, one_of_each, split, totals
from frontier.solver.continuum import cheapest_forecasts
from frontier.solver.evidence import Line, Policy


class Play:
    """A policy on some rows. A cell is a (piece, atom, outcome), where a piece's contexts play
    alike, and an event is what some coordinates are means over: everyone, or a group."""

    def __init__(
        self, game: Game, policy: Policy, masses: np.ndarray, squares: np.ndarray, z: float
    ) -> None:
        self._game, self._z = game, z
        pieces, blocks, self._kinds = by_kind(game, policy.blocks)
        self._plays = policy.probabilities[blocks].tocoo()
        self._masses, self._squares = totals(pieces, masses), totals(pieces, squares)

    @cached_property
    def _payoffs(self) -> sparse.csr_array:
        """The expected payoff, with a row for each cell."""
        plays, table = self._plays, self._game.payoffs.table
        _, atoms, outcomes, actions = self._game.payoffs.shape
        within, piece = np.arange(atoms * outcomes), plays.row[:, None]
        cells = piece * len(within) + within
        played = (self._kinds[piece] * len(within) + within) * actions + plays.col[:, None]
        entries = np.repeat(plays.data, len(within)), (cells.ravel(), played.ravel())
        return sparse.csr_array(entries, shape=(self._masses.size, table.shape[0])) @ table

    @cached_property
    def _events(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each, its coordinates, and whether it holds each (atom, outcome)."""
        payoffs = self._game.payoffs
        given = np.column_stack([payoffs.given_group, payoffs.given_outcome])
        events, outcomes = [], np.arange(payoffs.shape[2])
        for group, outcome in np.unique(given, axis=0):
            atoms = (payoffs.atom_groups == group).any(axis=0) | (group < 0)
            holds = atoms[:, None] & ((outcomes == outcome) | (outcome < 0))
            events.append(((given == (group, outcome)).all(axis=1), holds))
        return events

    @cached_property
    def mean(self) -> np.ndarray:
        shares = self._masses.sum(axis=0)
        divisors = self._game.payoffs.conditioning_masses(shares.sum(axis=1), shares)
        return self._masses.ravel() @ self._payoffs / divisors

    def margin(self, direction: np.ndarray) -> float:
        """z standard errors of ⟨direction, mean⟩."""
        masses, squares = self._masses, self._squares
        influence, unseen = np.zeros_like(squares), 0.0
        for coordinates, holds in self._events:
            if not direction[coordinates].any():
                continue
            values = (self._payoffs @ (direction * coordinates)).reshape(masses.shape)
            centred = (values - direction[coordinates] @ self.mean[coordinates]) * holds
            centred /= masses[:, holds].sum()
            one_row = np.ptp(centred[:, holds]) / masses[:, holds].sum()
            if squares.shape != masses.shape:  # Nature's chances are known, and add no noise
                centred = (centred * masses).sum(axis=2, keepdims=True)
                centred /= masses.sum(axis=2, keepdims=True).clip(1e-300)
                holds = holds[:, :1]
            influence += centred
            unseen += self._unseen(one_row * squares[:, holds].sum())
        return self._z * float(np.sqrt((squares * influence**2).sum() + unseen))

    def _unseen(self, one_row: np.ndarray | float) -> np.ndarray | float:
        """Few rows show too little spread. With none, this variance gives Wilson's limit."""
        return (self._z * one_row) ** 2

    def _variances(self, part: slice) -> np.ndarray:
        """Of each coordinate of the mean."""
        variances, asked = np.zeros(len(self.mean)), np.zeros(len(self.mean), dtype=bool)
        asked[part] = True
        for coordinates, holds in self._events:
            if (wanted := np.flatnonzero(coordinates & asked)).size:
                cells = np.flatnonzero(np.broadcast_to(holds, self._masses.shape))
                values = self._payoffs[cells][:, wanted].toarray()
                squares = self._squares.ravel()[cells] / self._masses.ravel()[cells].sum() ** 2
                variances[wanted] = squares @ (values - self.mean[wanted]) ** 2
                variances[wanted] += self._unseen(np.ptp(values, axis=0) * squares.sum())
        return variances[part]

    def limit(self, measure: Measure, part: slice) -> float:
        """An upper confidence limit of one criterion's violation."""
        mean = self.mean[part].reshape(measure.parts, -1)
        if isinstance(measure, Shortfall):
            return max(0.0, float((self._z * np.sqrt(self._variances(part)) - mean.ravel()).max()))
        if isinstance(measure, Range):
            variances = self._variances(part).reshape(mean.shape)
            errors = np.sqrt(variances[:, :, None] + variances[:, None])
            gaps = mean[:, :, None] - mean[:, None] + self._z * errors
            return float(np.where(np.eye(mean.shape[1], dtype=bool), 0.0, gaps).max())
        limits = []
        for start, piece in zip(range(part.start, part.stop, mean.shape[1]), mean, strict=True):
            signs = np.zeros(len(self.mean))
            signs[start : start + len(piece)] = np.where(piece < 0, -1.0, 1.0)
            limits.append(np.abs(piece).sum() + self.margin(signs))
        return float(max(limits))


def policy_limits(game: Game, policy: Policy, rows: Rows, z: float) -> np.ndarray:
    """Upper limits of each criterion's violation, at the population's own outcome rates."""
    play, payoffs = Play(game, policy, rows.masses, rows.squares, z), game.payoffs
    return np.array(list(map(play.limit, payoffs.measures, payoffs.slices)))


def least_intercept(game: Game, line: Line, blocks: np.ndarray, rows: Rows, z: float) -> float:
    """A lower limit of the line's intercept. The observed Nature plays these rows' outcomes."""
    masses, vector = rows.masses, line.direction.vector(game)
    if game.rules.nature.is_free:
        masses = masses * game.nature.chances(line.strategy)[blocks]
    shares = np.einsum("xsy->sy", masses)
    divisors = game.payoffs.conditioning_masses(shares.sum(axis=1), shares)
    cheapest, intercept = cheapest_forecasts(game, vector / divisors / game.scale, masses)
    pieces = split(blocks if game.rules.nature.is_free else 0 * blocks, cheapest, game.actions)
    action = cheapest[one_of_each(pieces)]
    policy = Policy(pieces, sparse.eye_array(game.actions, format="csr")[action])
    return intercept - Play(game, policy, masses, rows.squares, z).margin(vector)
