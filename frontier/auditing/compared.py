"""The means that each gap between groups compares, in each task."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frontier.auditing.distributions import distribution_gap, shares_under
from frontier.auditing.gaps import Gap
from frontier.auditing.means import Interval, Means
from frontier.auditing.reading import Model
from frontier.auditing.rows import Scored, UndefinedError
from frontier.base.labels import listing
from frontier.game.criteria import DISTRIBUTION_PARITY, PARITY

PREDICTIVE_PARITY = "predictive-parity"
PAYOFFS, ODDS, OPPORTUNITY = "equalized-payoffs", "equalized-odds", "equal-opportunity"
GAPS = (PARITY, DISTRIBUTION_PARITY, PAYOFFS, ODDS, OPPORTUNITY, PREDICTIVE_PARITY)

MAX_MEANS = 10**6  # that equalized odds compares: classes² × strata × groups


@dataclass(frozen=True, eq=False)
class Compared:
    """Each group's means, within each of the model's strata."""

    model: Model

    @property
    def rows(self) -> Scored:
        return self.model.rows.by_group

    def gap(self, name: str) -> Gap:
        if name == DISTRIBUTION_PARITY:
            return distribution_gap(*self.distributions, self.model.rows.families)
        means: dict[str, Callable[[], Means]] = {
            PARITY: lambda: self.answers,
            PAYOFFS: lambda: self.losses,
            ODDS: self._odds,
            OPPORTUNITY: self._recalls,
            PREDICTIVE_PARITY: self._precisions,
        }
        return Gap(means[name](), self.model.rows.families)

    @cached_property
    def answers(self) -> Means:
        """The mean forecast, or a part for each class with the share that is given it."""
        rows = self.rows
        if rows.classes:
            return self._by_class(lambda at: Means.of(rows, rows.cells, rows.chance_of(at)))
        is_real = self.model.task == "regression"
        span = (float(rows.forecast.min()), float(rows.forecast.max())) if is_real else (0.0, 1.0)
        return Means.of(rows, rows.cells, rows.forecast, span=span)

    @cached_property
    def distributions(self) -> tuple[Means, np.ndarray]:
        return shares_under(self.model.rows)

    @cached_property
    def losses(self) -> Means:
        return Means.of(self.rows, self.rows.cells, self.rows.loss, span=self.loss_span)

    @cached_property
    def loss_span(self) -> Interval:
        """A squared error has no ceiling, so the sample is taken to have missed a far worse one."""
        is_real = self.model.task == "regression"
        return 0.0, 4 * float(self.model.rows.loss.max()) if is_real else 1.0

    @cached_property
    def given(self) -> Means:
        """The mean forecast, with a part for each outcome."""
        rows, ones = self.rows, self.rows.outcomes(whole=True)
        return Means.joined(
            [Means.of(rows, rows.cells, rows.forecast, y) for y in (1 - ones, ones)]
        )

    @cached_property
    def precisions(self) -> Means:
        """P(Y = 1 | decision 1), where a forecast is the chance of decision 1."""
        return Means.of(self.rows, self.rows.cells, self.rows.outcomes(), self.rows.forecast)

    def _by_class(self, means: Callable[[int], Means]) -> Means:
        return Means.joined([means(at) for at in range(len(self.rows.classes))])

    def _odds(self) -> Means:
        rows = self.rows
        if not rows.classes:
            return self._of_every_group(self.given, lambda y: f"has no row with outcome {y}")
        count = len(rows.classes)
        cells = rows.cells_by(rows.outcomes(), count)
        if count * np.prod(cells.shape) > MAX_MEANS:
            raise UndefinedError(f"it would compare more than {MAX_MEANS:,} means")
        means = self._by_class(lambda at: Means.of(rows, cells, rows.chance_of(at)))
        return self._of_every_group(
            means, lambda at: f"has no row with outcome {listing([rows.classes[at % count]])}"
        )

    def _recalls(self) -> Means:
        rows = self.rows
        if not rows.classes:
            return self._of_every_group(
                self.given.parts([1]), lambda _: "has no row with outcome 1"
            )
        true, favoured = rows.outcomes(), self.model.favoured or range(len(rows.classes))
        recalls = [
            Means.of(rows, rows.cells, rows.chance_of(at), 1.0 * (true == at)) for at in favoured
        ]
        return self._of_every_group(
            Means.joined(recalls),
            lambda at: f"has no row with outcome {listing([rows.classes[favoured[at]]])}",
        )

    def _precisions(self) -> Means:
        rows = self.rows
        if not rows.classes:
            return self._of_every_group(self.precisions, lambda _: "never gets decision 1")
        true = rows.outcomes()
        means = self._by_class(
            lambda at: Means.of(rows, rows.cells, 1.0 * (true == at), rows.chance_of(at))
        )
        return self._of_every_group(
            means, lambda at: f"is never given the class {listing([rows.classes[at]])}"
        )

    def _of_every_group(self, means: Means, lack: Callable[[int], str]) -> Means:
        """A group may be absent from a stratum, and a class from every group, but no more."""
        is_absent = means.masses.sum(axis=1) == 0
        if self.rows.classes:
            is_absent &= ~is_absent.all(axis=1, keepdims=True)
        for part, group in np.argwhere(is_absent).tolist():
            raise UndefinedError(f"group {listing([self.rows.groups[group]])} {lack(part)}")
        return means
