"""Regret: how much less the forecasts earn than the best constant forecast would."""

from dataclasses import dataclass

import numpy as np

from frontier.auditing.cells import Cells
from frontier.auditing.means import TAIL, Interval, Means
from frontier.auditing.rows import Scored


@dataclass(frozen=True, eq=False)
class Regrets:
    """Each cell's mean loss beyond its best constant's."""

    means: Means

    @classmethod
    def of(cls, rows: Scored, cells: Cells, rivals: list[np.ndarray]) -> "Regrets":
        """The constants are those in `rivals`, each in order. The nearest to the rate is best."""
        outcomes = rows.outcomes()
        rates = (rows.sum(cells, outcomes) / rows.sum(cells)).ravel()
        sides = np.array([[-1], [0]])
        near = np.vstack([own.take(own.searchsorted(rates) + sides, mode="clip") for own in rivals])
        best = near[np.abs(near - rates).argmin(axis=0), np.arange(len(rates))]
        excess = rows.loss - (cells.for_rows(best) - outcomes) ** 2
        return cls(Means.of(rows, cells, excess, span=(-1.0, 1.0)))

    def each(self) -> np.ndarray:
        return self.means.estimates.ravel().round(14).clip(0) + 0.0

    def times_shares(self, families: np.ndarray) -> "Regrets":
        """A group's mean over everyone, where those outside it have 0: the span's middle."""
        w, wv, ww, wwv, wwvv, heaviest = self.means.sums
        all_w, all_ww = (np.full_like(x, x[..., families == 0].sum()) for x in (w, ww))
        others = (all_w - w) / 2, (all_ww - ww) / 2, (all_ww - ww) / 4
        heaviest = np.full_like(w, heaviest.max())
        sums = [all_w, wv + others[0], all_ww, wwv + others[1], wwvv + others[2], heaviest]
        return Regrets(Means(np.array(sums), self.means.span))

    def largest(self) -> tuple[float, Interval]:
        """Any cell could make the lower end wrong, but only the truly largest the upper end."""
        regret = float(self.each().max())
        low = self.means.bounds(TAIL / self.means.masses.size)[0].max()
        return regret, (
            float(np.clip(low, 0, regret)),
            float(max(self.means.bounds()[1].max(), regret)),
        )
