"""What the response LPs of one game share, whatever Nature's strategy."""

from functools import cached_property

import numpy as np
from scipy import sparse

from frontier.game.criteria import DISTRIBUTION_PARITY, OWN
from frontier.game.game import Game
from frontier.game.measures import Epigraph


class Frame:
    """The part of the LP that is the same for every q: the measures, written as epigraphs.

    Rows:     v − span·z = 0 for each coordinate; the sums that regret spreads; then
              size·z ≤ t for the objective, and size·z − excess ≤ level for each constraint.
    Columns:  t, the excess, the sums, and the z's. The blocks add their own.

    It is built on first use, since in a large game there may be no time for it.
    """

    def __init__(self, game: Game) -> None:
        self._payoffs, self._scale = game.payoffs, game.scale
        self._names, self._groups = game.rules.built_in_names, game.groups

    @cached_property
    def played(self) -> sparse.csr_array:
        """What a unit of mass adds to the rows, for each (kind, atom, outcome, action)."""
        played = self._payoffs.factors.played.copy()
        played.data *= np.r_[self._scale, np.ones(self._sums)][played.indices]
        return played

    @cached_property
    def baseline(self) -> sparse.csr_array:
        return self._payoffs.factors.baseline @ sparse.diags_array(self._scale)

    @cached_property
    def matrix(self) -> sparse.csc_array:
        spread = self._payoffs.factors.spread @ sparse.diags_array(self._scale)
        slack = sparse.coo_array(-1.0 * np.stack([self.owner == 0, self.owner > 0], axis=1))
        return sparse.block_array(
            [
                [None, spread.T, -sparse.block_diag([e.span for e in self._epigraphs])],
                [None, -sparse.eye_array(self._sums), None],
                [slack, None, sparse.block_diag([e.size for e in self._epigraphs])],
            ],
            format="csc",
        )

    def differences(self, size: int) -> sparse.csr_array | None:
        """For an LP of `size` rows, takes from each threshold's rows those of the next, if any.

        The equations stay equivalent, and an action then enters one threshold, not all below it.
        """
        if DISTRIBUTION_PARITY not in self._names:
            return None
        part = self._payoffs.slices[self._names.index(DISTRIBUTION_PARITY)]
        rows = np.arange(part.start, part.stop - self._groups)
        following = sparse.csr_array((np.ones(len(rows)), (rows, rows + self._groups)), (size,) * 2)
        return sparse.csr_array(sparse.eye_array(size) - following)

    @cached_property
    def column_low(self) -> np.ndarray:
        free = [np.arange(e.span.shape[1]) < e.free for e in self._epigraphs]
        return np.where(np.concatenate([[False] * 2, [True] * self._sums, *free]), -np.inf, 0)

    @cached_property
    def owner(self) -> np.ndarray:
        """The criterion of each inequality."""
        counts = [epigraph.size.shape[0] for epigraph in self._epigraphs]
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def own_rows(self) -> np.ndarray:
        """(actions, own): the coordinates that only one action moves, as in calibration."""
        terms, actions = self._payoffs.terms, self._payoffs.shape[3]
        return np.unique(terms.starts[terms.forms == OWN]) + np.arange(actions)[:, None]

    @property
    def equalities(self) -> int:
        return self._payoffs.size + self._sums

    @property
    def _sums(self) -> int:
        return self._payoffs.factors.spread.shape[0]

    @cached_property
    def _epigraphs(self) -> list[Epigraph]:
        pairs = zip(self._payoffs.measures, self._payoffs.slices, strict=True)
        return [measure.epigraph(part.stop - part.start) for measure, part in pairs]


def squared_errors(game: Game) -> np.ndarray:
    """The squared error of each forecast, as (outcomes, actions)."""
    rules = game.rules
    return (rules.forecasts - np.array(rules.outcomes, dtype=float)[:, None]) ** 2
