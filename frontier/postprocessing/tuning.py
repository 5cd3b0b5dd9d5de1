"""What a fit keeps: a policy and its figures for each of a ladder of levels, and no row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from frontier.postprocessing.cells import Cells
from frontier.postprocessing.chances import Calibrator, Chances, Scores
from frontier.postprocessing.confidence import RUNGS_UNDER_DELTA, Limits, upper_limit
from frontier.postprocessing.goal import Goal
from frontier.postprocessing.ladder import Pricer, ladder_of
from frontier.postprocessing.lottery import Tickets, mixed
from frontier.postprocessing.result import Curve, Measured
from frontier.postprocessing.rules import Own, Policy, batches
from frontier.postprocessing.tasks import Task
from frontier.postprocessing.truth import Truth, measured

Panel = Sequence[tuple[float, Scores]]  # each model that was tuned on: its share, and its scores
Rungs = Sequence[tuple[float, int]]  # a mixture of the ladder's levels


@dataclass(frozen=True, eq=False)
class Stratum:
    """No limit joins two strata, so each is a problem of its own."""

    calibrator: Calibrator
    task: Task
    policies: tuple[Policy, ...] = ()  # for each level

    def policy(self, rungs: Rungs) -> Policy:
        return tuple((w * share, rule) for share, at in rungs for w, rule in self.policies[at])


class Rows(NamedTuple):
    """Those of one stratum."""

    stratum: Stratum
    positions: np.ndarray
    panel: Sequence[tuple[float, Chances]]

    def tickets(self, policy: Policy) -> Iterator[tuple[np.ndarray, Tickets]]:
        task, panel = self.stratum.task, self.panel
        if all(isinstance(rule, Own) for _, rule in policy):  # so that nothing is rounded
            policy, panel = ((1.0, policy[0][1]),), [(1.0, panel[0][1])]
        for rows in batches(len(self.positions), task.width):
            lottery = mixed(
                (share * weight, rule(chances.take(rows)))
                for share, chances in panel
                for weight, rule in policy
            )
            yield self.positions[rows], task.tickets(lottery)

    def all_tickets(self, policy: Policy) -> Tickets:
        return Tickets.joined([tickets for _, tickets in self.tickets(policy)])


@dataclass(frozen=True, eq=False)
class Tuning:
    goal: Goal
    levels: np.ndarray  # increasing, from 0 to the gap with no limit
    strata: tuple[Stratum, ...]
    fitted: Curve | None = None  # a point for each level
    limits: Limits | None = None

    @classmethod
    def fit(
        cls,
        scores: Scores,
        truth: Truth,
        delta: float,
        *,
        sees_group: bool,
        cells: int | None,
        confidence: float | None = None,
        is_test: np.ndarray | None = None,
    ) -> "Tuning":
        """With a `confidence`, the rows of `is_test` set no price."""
        if confidence is None or is_test is None:
            self = cls._solved(scores, truth, [delta], sees_group, cells)
        else:
            wanted = np.linspace(0, delta, RUNGS_UNDER_DELTA + 1).round(12)
            priced, tested = np.flatnonzero(~is_test), np.flatnonzero(is_test)
            self = cls._solved(scores.take(priced), truth.take(priced), wanted, sees_group, cells)
            upper = self._upper_limits(scores.take(tested), truth.take(tested), confidence)
            self = replace(self, limits=Limits(confidence, len(is_test), upper))
            self.rungs(delta)
        every = [[(1.0, at)] for at in range(len(self.levels))]
        return replace(self, fitted=self._measure([(1.0, scores)], truth, every))

    def rungs(self, delta: float) -> Rungs:
        if self.limits is not None:
            return [(1.0, self.limits.rung(delta))]
        below = int(np.searchsorted(self.levels, delta, side="right")) - 1
        if below == len(self.levels) - 1 or self.levels[below] == delta:
            return [(1.0, below)]
        up = float((delta - self.levels[below]) / (self.levels[below + 1] - self.levels[below]))
        return [(1 - up, below), (up, below + 1)]

    def span(self) -> tuple[float, float]:
        """The least δ that can be met, and that from which it limits nothing."""
        if self.limits is None:
            return 0.0, float(self.levels[-1])
        return float(self.limits.upper[0]), float(self.limits.upper.max())

    def tickets(
        self, panel: Panel, stratum: np.ndarray, delta: float
    ) -> Iterator[tuple[np.ndarray, Tickets]]:
        """Batches of new rows: their positions, and their answers' chances."""
        rungs = self.rungs(delta)
        for rows in self._rows(panel, stratum):
            yield from rows.tickets(rows.stratum.policy(rungs))

    def fitted_curve(self, levels: Iterable[float]) -> Curve:
        """Between two levels of the ladder, the figures are interpolated."""
        assert self.fitted is not None
        table = np.array([astuple(point) for point in self.fitted.points], dtype=float)
        points = []
        for delta in levels:
            line = np.sum([share * table[at] for share, at in self.rungs(delta)], axis=0)
            figures: list[Any] = [None if np.isnan(x) else x for x in line.tolist()]
            points.append(Measured(*figures))
        return replace(self.fitted, points=tuple(points))

    def curve(self, panel: Panel, truth: Truth, levels: Iterable[float]) -> Curve:
        return self._measure(panel, truth, [self.rungs(delta) for delta in levels])

    @classmethod
    def _solved(
        cls,
        scores: Scores,
        truth: Truth,
        wanted: Iterable[float],
        sees_group: bool,
        cells: int | None,
    ) -> "Tuning":
        problems = []
        for positions in by_stratum(truth.stratum).values():
            own_scores, known = scores.take(positions), truth.take(positions)
            calibrator = Calibrator.fit(own_scores, known, sees_group=sees_group)
            chances = calibrator(own_scores)
            task = truth.goal.task(chances.target, known.weights, truth.groups)
            finder = Pricer(task, chances, known) if cells is None else Cells(chances, known, cells)
            rows = Rows(Stratum(calibrator, task), positions, [(1.0, chances)])
            gap = max(means.gap for means in known.limited(rows.all_tickets(finder.unlimited)))
            problems.append((rows.stratum, finder, gap if gap > 1e-12 else 0.0))
        levels, strata = ladder_of(max(gap for *_, gap in problems), wanted), []
        for stratum, finder, gap in problems:
            policies = finder.policies(levels[levels < gap].tolist(), gap) if gap else []
            policies += [finder.unlimited] * (len(levels) - len(policies))
            strata.append(replace(stratum, policies=tuple(policies)))
        return cls(truth.goal, levels, tuple(strata))

    def _rows(self, panel: Panel, stratum: np.ndarray) -> Iterator[Rows]:
        for number, positions in by_stratum(stratum).items():
            own = self.strata[number]
            chances = [(share, own.calibrator(scores.take(positions))) for share, scores in panel]
            yield Rows(own, positions, chances)

    def _measure(self, panel: Panel, truth: Truth, mixtures: Iterable[Rungs]) -> Curve:
        strata = [(truth.take(rows.positions), rows) for rows in self._rows(panel, truth.stratum)]

        def point(rungs: Rungs | None) -> Measured:
            policies = (
                rows.stratum.policy(rungs) if rungs else ((1.0, Own(rows.stratum.task)),)
                for _, rows in strata
            )
            pairs = zip(strata, policies, strict=True)
            return measured([(known, rows.all_tickets(policy)) for (known, rows), policy in pairs])

        return Curve(len(truth.group), point(None), tuple(map(point, mixtures)))

    def _upper_limits(self, scores: Scores, truth: Truth, confidence: float) -> np.ndarray:
        upper, are_shares = np.zeros(len(self.levels)), self.goal.widest == 1
        for rows in self._rows([(1.0, scores)], truth.stratum):
            known = truth.take(rows.positions)
            for at, policy in enumerate(rows.stratum.policies):
                limited = known.limited(rows.all_tickets(policy))
                upper[at] = max(upper[at], upper_limit(limited, confidence, are_shares=are_shares))
        return upper


def by_stratum(stratum: np.ndarray) -> dict[int, np.ndarray]:
    """The positions of each stratum's rows."""
    order, sizes = np.argsort(stratum, kind="stable"), np.bincount(stratum)
    parts = np.split(order, sizes.cumsum()[:-1])
    return {number: part for number, part in enumerate(parts) if len(part)}
