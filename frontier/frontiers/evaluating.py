"""evaluate: the observed frontier's policies, on rows that they have not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frontier.base.codec import inlining
from frontier.base.errors import InputError
from frontier.base.origin import recorded
from frontier.display.result import Result
from frontier.frontiers.result import Comparison, Frontier, as_comparison, held_out_columns
from frontier.frontiers.scoring import held_out_game, scored
from frontier.population.distribution import Distribution, with_held_out
from frontier.population.held_out import new_rows, placed, seen_contexts
from frontier.tables.options import ReadAs, TableOptions


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result, kind="evaluate"):
    """What an observed frontier's policies score on held-out rows.

    Each array has a value for each of the frontier's levels, and NaN where it has no policy.

    Attributes
    ----------
    frontier : Frontier
        What was claimed: its `upper` at its `delta`.
    """

    frontier: Frontier

    __get_pydantic_core_schema__ = inlining("frontier")

    @property
    def violations(self) -> dict[str, np.ndarray]:
        """Each criterion's violation on the held-out rows."""
        scores = [point.held_out or {} for point in self.frontier.points]
        names = self.frontier.rules.names
        return {name: np.array([one.get(name, np.nan) for one in scores]) for name in names}

    @property
    def epsilon(self) -> np.ndarray:
        """The objective's violation on the held-out rows."""
        return self.violations[self.frontier.minimize]

    @property
    def delta(self) -> np.ndarray:
        """The main constraint's violation on the held-out rows, or NaN if there is none."""
        return self.violations.get(self.frontier.subject_to, np.full_like(self.epsilon, np.nan))

    @property
    def held_out(self) -> Distribution:
        """The law of the held-out rows. Its `rows` is their number."""
        if (law := self.frontier.distribution.held_out) is None:
            raise InputError("This evaluation holds no held-out rows. Evaluate again.")
        return law

    @property
    def new_share(self) -> float:
        """The share of the held-out rows in whose context Q has no row."""
        seen = seen_contexts(self.frontier.distribution)
        return float(np.delete(self.held_out.atoms.masses, seen, axis=0).sum())

    @property
    def notices(self) -> tuple[str, ...]:
        """The notices about the held-out rows."""
        return self.held_out.notices

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {"tau": point.tau, "delta": point.delta, "lower": point.lower, "upper": point.upper}
            | held_out_columns(point)
            for point in self.frontier.points
        ]


@recorded
def evaluate(
    curve: Frontier | Comparison,
    X: Any = None,
    *,
    sensitive_features: Any = None,
    y_true: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    positive: Any = None,
    drop_missing: bool = False,
    read_as: ReadAs | None = None,
) -> Evaluation:
    """Score the observed frontier's policies on rows that they have not seen.

    The violations are expected over each policy's own chances, so nothing is drawn. The rows are
    cleaned and binned as Q's were. One in a context that Q lacks gets the policy's overall mix of
    actions, and one in a group that Q lacks is left out. A notice counts each kind.

    Parameters
    ----------
    curve : Frontier, Comparison or Report
        A result for the observed Nature. If its Q was built with `holdout`, give nothing else
        to get the scores on those rows.
    X : table, optional
        The new rows' features. Columns are found by name, or by position if they have none.
    sensitive_features : column or table, optional
        Each row's group.
    y_true : column, optional
        The outcomes: numbers in [0, 1], or labels.
    sample_weight : column, optional
        Each row's mass.
    counts : column, optional
        The number of records that each row stands for.
    positive : label or list, optional
        The outcome that counts as 1. By default, the one that Q was built with.
    drop_missing : bool, default False
        Drop the rows with no group or outcome, which are otherwise refused.
    read_as : dict, optional
        What cells mean, besides what Q was told, as for `Distribution.from_data`.

    Examples
    --------
    A policy that fits its own rows, and is wrong on every new one:

    >>> import frontier as fr
    >>> rows = {"X": [0, 1] * 100, "sensitive_features": ["a", "a", "b", "b"] * 50}
    >>> Q = fr.Distribution.from_data(**rows, y_true=[0, 1] * 100)
    >>> curve = fr.solve(Q, nature="observed", minimize="loss", delta=0)
    >>> curve.upper.tolist(), evaluate(curve, **rows, y_true=[1, 0] * 100).epsilon.tolist()
    ([0.0], [1.0])
    """
    frontier = _observed(curve)
    options = TableOptions(positive=positive, drop_missing=drop_missing, read_as=read_as)
    Q, given = frontier.distribution, (X, sensitive_features, y_true, counts, sample_weight)
    if Q.held_out and all(argument is None for argument in given):
        return Evaluation(frontier)
    if sensitive_features is None or y_true is None:
        raise InputError(
            "Give the new rows with their sensitive_features and y_true, or build Q with holdout=."
        )
    Q = with_held_out(Q, placed(Q, new_rows(Q, *given, options)))
    frontier = replace(frontier, points=tuple(replace(p, distribution=Q) for p in frontier.points))
    return Evaluation(scored(frontier, held_out_game(Q, frontier.rules)))


def evaluation_in(comparison: Comparison) -> Evaluation | None:
    """The scores that came with the frontiers, if rows were held out."""
    frontier = comparison.get("observed")
    return Evaluation(frontier) if frontier and frontier.is_scored else None


def _observed(curve: object) -> Frontier:
    if not isinstance(curve, Frontier | Comparison):
        raise InputError(f"evaluate takes the result of solve, not a {type(curve).__name__}.")
    if "observed" not in as_comparison(curve):
        raise InputError(
            "Only the observed frontier has policies that are fitted to the data's outcomes. "
            "Solve with nature='observed'."
        )
    return as_comparison(curve)["observed"]
