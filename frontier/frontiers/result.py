"""Frontiers, alone and side by side."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from frontier.base.codec import StoredAs, inlining
from frontier.base.errors import InputError, number_within
from frontier.display.result import Result
from frontier.frontiers.formulas import FormulaCheck, formula_check
from frontier.frontiers.points import Point
from frontier.frontiers.stored_frontiers import StoredBand, StoredFrontiers
from frontier.game.nature import Nature
from frontier.game.rules import Rules
from frontier.game.stored import OwnFunctions
from frontier.population.distribution import Distribution


class Band(NamedTuple):
    """Confidence limits of the population's frontier, at each level's δ."""

    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Frontier(Result, kind="solve"):
    """ε* for one Nature, at the levels asked for and in their order.

    The arrays `tau`, `delta`, `lower`, `upper` and `closed_form` hold the points' figures, with
    NaN for "does not apply". `nature`, `radius`, `actions`, `minimize` and `subject_to` are the
    game's.

    Attributes
    ----------
    points : tuple of Point
    held_fixed : {"tau", "delta"}
        How the levels were given.
    band : (low, high) or None
        If Q is a sample, where the population's frontier lies, with one value for each level. It
        holds level by level, at the level's δ. `lower` and `upper` are about the sample alone.
    confidence : float or None
        The band's nominal chance of holding at a level.
    band_caveat : str or None
        Why the band says little, if a group is too small.
    """

    points: tuple[Point, ...]
    held_fixed: str
    band: Band | None = None
    confidence: float | None = None
    band_caveat: str | None = None

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        stored_as = StoredAs(
            StoredFrontiers,
            lambda curve: _stored((curve,), is_comparison=False),
            lambda stored, own: _opened(stored, own)[0],
            takes_given=True,
        )
        return stored_as.__get_pydantic_core_schema__(source, handler)

    @property
    def distribution(self) -> Distribution:
        return self.points[0].distribution

    @property
    def rules(self) -> Rules:
        return self.points[0].rules

    @property
    def nature(self) -> str:
        return self.rules.nature.name

    @property
    def radius(self) -> float:
        return self.rules.radius

    @property
    def actions(self) -> tuple[Any, ...] | str:
        return "continuous" if self.rules.is_continuous else self.rules.actions

    @property
    def minimize(self) -> str:
        return self.rules.names[0]

    @property
    def subject_to(self) -> str:
        return "none" if self.rules.subject_to is None else self.rules.names[1]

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

    @property
    def is_scored(self) -> bool:
        """Whether its policies have been scored on held-out rows."""
        return any(point.held_out for point in self.points)

    def at(self, *, tau: float | None = None, delta: float | None = None) -> Point:
        """The point at a level that was solved, which is given as either `tau` or `delta`."""
        if (tau is None) == (delta is None):
            raise InputError("Give either tau or delta.")
        name, level = ("delta", delta) if tau is None else ("tau", tau)
        for index in np.flatnonzero(np.abs(self._column(name) - number_within(level, name)) < 1e-9):
            return self.points[index]
        raise InputError(f"This frontier has no point at {name} = {level}. Solve at that level.")

    def to_records(self) -> list[dict[str, Any]]:
        columns = ("tau", "delta", "lower", "upper", "closed_form", "status", "timed_out")
        sampled = ("sampling_lower", "sampling_upper")
        band = np.column_stack(self.band).tolist() if self.band else [[None] * 2] * len(self.points)
        return [
            {"nature": self.nature}
            | {column: getattr(point, column) for column in columns}
            | dict(zip(sampled, point.sampling_interval or (None, None), strict=True))
            | {"band_low": low, "band_high": high}
            | (held_out_columns(point) if self.distribution.held_out else {})
            for point, (low, high) in zip(self.points, band, strict=True)
        ]

    def _column(self, name: str) -> np.ndarray:
        return np.array([getattr(point, name) for point in self.points], dtype=float)


def held_out_columns(point: Point) -> dict[str, float | None]:
    rules, scores = point.rules, point.held_out or {}
    main = ["epsilon"] if rules.subject_to is None else ["epsilon", "delta"]
    columns = zip([*main, *rules.names[len(main) :]], rules.names, strict=True)
    return {f"held_out_{column}": scores.get(name) for column, name in columns}


def _opened(stored: StoredFrontiers, own: OwnFunctions | None) -> tuple[Frontier, ...]:
    def frontier(points: tuple[Point, ...], band: StoredBand | None) -> Frontier:
        if band is None:
            return Frontier(points, stored.held_fixed)
        ends = Band(*np.reshape([band.low, band.high], (2, len(points))))
        return Frontier(points, stored.held_fixed, ends, band.confidence, band.caveat)

    return tuple(map(frontier, stored.curves(own), (curve.band for curve in stored.frontiers)))


def _stored(frontiers: tuple[Frontier, ...], is_comparison: bool = True) -> StoredFrontiers:
    def band(one: Frontier) -> StoredBand | None:
        if one.band is None or one.confidence is None:
            return None
        low, high = (end.tolist() for end in one.band)
        return StoredBand(one.confidence, low, high, one.band_caveat)

    curves = [(one.points, band(one)) for one in frontiers]
    gains = Comparison(frontiers).aware_minus_unaware
    return StoredFrontiers.of(curves, frontiers[0].held_fixed, gains, is_comparison)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result, Mapping[str, Frontier], kind="solve"):
    """The frontiers of several Natures at the same levels: a mapping from each Nature's name.

    A `Nature` serves as a key too.
    """

    frontiers: Annotated[
        tuple[Frontier, ...], StoredAs(StoredFrontiers, _stored, _opened, takes_given=True)
    ]

    is_one_result: ClassVar[bool] = True  # though a mapping, it is not several results

    __get_pydantic_core_schema__ = inlining("frontiers")

    def __getitem__(self, nature: str | Nature) -> Frontier:
        return {frontier.nature: frontier for frontier in self.frontiers}[str(nature)]

    def __iter__(self) -> Iterator[str]:
        return (frontier.nature for frontier in self.frontiers)

    def __len__(self) -> int:
        return len(self.frontiers)

    @property
    def distribution(self) -> Distribution:
        return self.frontiers[0].distribution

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

    def to_records(self) -> list[dict[str, Any]]:
        return [row for frontier in self.frontiers for row in frontier.to_records()]


def as_comparison(result: Frontier | Comparison) -> Comparison:
    return result if isinstance(result, Comparison) else Comparison((result,))


def cross_check(result: Frontier | Comparison) -> list[FormulaCheck]:
    """Compare each point of `result` with its closed form. Points with none are left out."""
    points = (point for frontier in as_comparison(result).frontiers for point in frontier.points)
    return [check for check in map(formula_check, points) if check]
