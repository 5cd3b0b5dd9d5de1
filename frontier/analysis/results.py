"""Frontiers, alone and side by side."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from frontier.analysis.formulas import cross_check
from frontier.analysis.points import Point, points_from_json, points_to_json
from frontier.data.distribution import Distribution
from frontier.data.labels import label_to_json
from frontier.data.stored import StoredDistribution
from frontier.errors import InputError
from frontier.game.criteria import Criterion
from frontier.game.rules import Reward, Rules
from frontier.result import Result
from frontier.storage.codec import decode, encode, finite_or_null
from frontier.storage.files import Document

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Frontier(Result):
    """ε* for one Nature, at the levels asked for. In the arrays, NaN means "does not apply"."""

    _kind: ClassVar[str] = "solve"

    distribution: Distribution
    points: tuple[Point, ...]
    _rules: Rules
    _held_fixed: str  # "tau" or "delta": how the levels were given

    @property
    def nature(self) -> str:
        return self._rules.nature

    @property
    def radius(self) -> float:
        return self._rules.radius

    @property
    def actions(self) -> tuple[Any, ...]:
        return self._rules.actions

    @property
    def minimize(self) -> str:
        return self._rules.names[0]

    @property
    def subject_to(self) -> str:
        return "none" if self._rules.subject_to is None else self._rules.names[1]

    @property
    def tau(self) -> np.ndarray:
        return self._column("tau")

    @property
    def delta(self) -> np.ndarray:
        return self._column("delta")

    @property
    def lower(self) -> np.ndarray:
        return self._column("lower")

    @property
    def upper(self) -> np.ndarray:
        return self._column("upper")

    @property
    def closed_form(self) -> np.ndarray:
        return self._column("closed_form")

    def at(self, *, tau: float | None = None, delta: float | None = None) -> Point:
        """The point at one of the levels that were solved."""
        if (tau is None) == (delta is None):
            raise InputError("Give either tau or delta.")
        name, level = ("delta", delta) if tau is None else ("tau", tau)
        for index in np.flatnonzero(np.abs(self._column(name) - level) < 1e-9):
            return self.points[index]
        raise InputError(f"This frontier has no point at {name} = {level}. Solve at that level.")

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the frontier; the options are those of `frontier.plot_frontiers`."""
        return self._as_comparison().plot(ax, **options)

    def _column(self, name: str) -> np.ndarray:
        return np.array([getattr(point, name) for point in self.points], dtype=float)

    def _as_comparison(self) -> "Comparison":
        return Comparison((self,))

    def _rows(self) -> list[dict[str, Any]]:
        return self._as_comparison()._rows()

    def _body(self) -> Document:
        return self._as_comparison()._body() | {"is_comparison": False}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result, Mapping[str, Frontier]):
    """The frontiers of several Natures at the same levels, by Nature's name."""

    _kind: ClassVar[str] = "solve"

    _frontiers: tuple[Frontier, ...]

    def __getitem__(self, nature: str) -> Frontier:
        return {frontier.nature: frontier for frontier in self._frontiers}[nature]

    def __iter__(self) -> Iterator[str]:
        return (frontier.nature for frontier in self._frontiers)

    def __len__(self) -> int:
        return len(self._frontiers)

    @property
    def distribution(self) -> Distribution:
        return self._frontiers[0].distribution

    @property
    def aware_minus_unaware(self) -> np.ndarray | None:
        """What Nature gains by seeing the group, as a (lower, upper) row for each level.

        A row is NaN where the unaware level is infeasible. It is None without both Natures.
        """
        if "aware" not in self or "unaware" not in self:
            return None
        aware, unaware = self["aware"], self["unaware"]
        feasible = np.isfinite(unaware.lower)
        with np.errstate(invalid="ignore"):
            # An aware Nature can do all that an unaware one can, so the gain is at least 0.
            ends = [
                np.fmax(aware.lower - unaware.upper, 0),
                np.fmax(aware.upper - unaware.lower, 0),
            ]
        return np.where(feasible[:, None], np.column_stack(ends), np.nan)

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the frontiers; the options are those of `frontier.plot_frontiers`."""
        from frontier.output.figures import plot_frontiers

        return plot_frontiers(self, ax=ax, **options)

    def _as_comparison(self) -> "Comparison":
        return self

    def _rows(self) -> list[dict[str, Any]]:
        columns = ("tau", "delta", "lower", "upper", "closed_form", "status", "timed_out")
        return [
            {"nature": frontier.nature}
            | {column: getattr(point, column) for column in columns}
            | dict(
                zip(
                    ("sampling_lower", "sampling_upper"),
                    point.sampling_interval or (None, None),
                    strict=True,
                )
            )
            for frontier in self._frontiers
            for point in frontier.points
        ]

    def _body(self) -> Document:
        first, gains = self._frontiers[0], self.aware_minus_unaware
        return {
            **describe(self.distribution),
            **first._rules.to_json(),
            "is_comparison": True,
            "held_fixed": first._held_fixed,
            "cross_check": [asdict(check) for check in cross_check(self)],
            "aware_minus_unaware": None
            if gains is None
            else [
                {"lower": finite_or_null(low), "upper": finite_or_null(high)} for low, high in gains
            ],
            "frontiers": [
                {
                    "nature": frontier.nature,
                    "radius": frontier.radius,
                    "in_sample": frontier.nature == "observed",
                }
                | points_to_json(frontier.points)
                for frontier in self._frontiers
            ],
            "distribution": encode(self.distribution, StoredDistribution),
        }


def describe(Q: Distribution) -> Document:
    return {
        "groups": [label_to_json(group) for group in Q.groups],
        "contexts": len(Q.contexts),
        "rows": Q.rows,
        "tv": Q.tv,
        "tv_interval": Q.tv_interval and list(Q.tv_interval),
    }


def frontiers_from_json(
    document: Document, criteria: Iterable[Criterion], reward: Reward | None
) -> tuple[Frontier, ...]:
    Q: Distribution = decode(StoredDistribution, document["distribution"])
    frontiers = []
    for stored in document["frontiers"]:
        rules = Rules.from_json(document | stored, criteria, reward)
        points = points_from_json(stored, Q, rules)
        frontiers.append(Frontier(Q, points, rules, document["held_fixed"]))
    if not frontiers:
        raise ValueError("it holds no frontier")
    return tuple(frontiers)
