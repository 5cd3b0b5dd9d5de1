"""What the response LPs of one game share, whatever Nature's strategy."""

import numpy as np
from scipy import sparse

from frontier.game.criteria import OWN
from frontier.game.game import Game


class Frame:
    """The part of the LP that is the same for every q: the measures, written as epigraphs.

    Rows:     v − span·z = 0 for each coordinate; the sums that regret spreads; then
              size·z ≤ t for the objective, and size·z − excess ≤ level for each constraint.
    Columns:  t, the excess, the sums, and the z's. The blocks add their own.
    """

    def __init__(self, game: Game) -> None:
        payoffs = game.payoffs
        pairs = zip(payoffs.measures, payoffs.slices, strict=True)
        epigraphs = [measure.epigraph(part.stop - part.start) for measure, part in pairs]
        played, spread, baseline = payoffs.factors
        sums = spread.shape[0]
        scale = sparse.diags_array(game.scale)
        self.played = sparse.csr_array(
            played @ sparse.diags_array(np.r_[game.scale, np.ones(sums)])
        )
        self.baseline = baseline @ scale
        owner = np.repeat(np.arange(len(epigraphs)), [e.size.shape[0] for e in epigraphs])
        slack = sparse.coo_array(-1.0 * np.stack([owner == 0, owner > 0], axis=1))
        self.matrix = sparse.block_array(
            [
                [None, (spread @ scale).T, -sparse.block_diag([e.span for e in epigraphs])],
                [None, -sparse.eye_array(sums), None],
                [slack, None, sparse.block_diag([e.size for e in epigraphs])],
            ],
            format="csc",
        )
        free = [np.arange(e.span.shape[1]) < e.free for e in epigraphs]
        self.column_low = np.where(np.concatenate([[False] * 2, [True] * sums, *free]), -np.inf, 0)
        self.equalities = payoffs.size + sums
        self.owner = owner  # the criterion of each inequality
        # (actions, own): the coordinates that only one action moves, as in calibration
        starts = np.unique(payoffs.terms.starts[payoffs.terms.forms == OWN])
        self.own_rows = starts + np.arange(game.actions)[:, None]


def squared_errors(game: Game) -> np.ndarray:
    """The squared error of each forecast, as (outcomes, actions)."""
    rules = game.rules
    return (rules.forecasts - np.array(rules.outcomes, dtype=float)[:, None]) ** 2
