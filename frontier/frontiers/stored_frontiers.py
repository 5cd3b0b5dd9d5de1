"""Frontiers as a file holds them: Q and the rules once, and then each Nature's points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from frontier.base.codec import Floats, decode, encode, finite_or_null, supplying
from frontier.frontiers.formulas import FormulaCheck, formula_check
from frontier.frontiers.points import Point
from frontier.frontiers.stored_evidence import StoredPolicy
from frontier.game.stored import StoredRules
from frontier.population.stored import StoredDistribution, StoredLabel

Points = tuple[Point, ...]


@dataclass(frozen=True)
class _Curve:
    nature: str
    radius: float
    in_sample: bool
    points: list[dict[str, Any]]
    strategies: list[Floats]
    policies: list[StoredPolicy]
    certificates: list[Any] = field(default_factory=list)

    @classmethod
    def of(cls, points: Points) -> "_Curve":
        rules = points[0].rules
        pools: dict[str, list[Any]] = {"strategies": [], "policies": [], "certificates": []}
        with supplying(**pools):
            stored = encode(points, Points)
        return cls(
            nature=rules.nature.value,
            radius=rules.radius,
            in_sample=not rules.nature.is_free,
            points=stored,
            strategies=pools["strategies"],
            policies=list(map(StoredPolicy.of, pools["policies"])),
            certificates=list(map(encode, pools["certificates"])),
        )


@dataclass(frozen=True, kw_only=True)
class StoredFrontiers(StoredRules):
    """Those before `frontiers` follow from the others, and are there for whoever reads the JSON."""

    groups: tuple[StoredLabel, ...]
    contexts: int
    rows: int | None
    tv: float
    tv_interval: tuple[float, float] | None
    cross_check: list[FormulaCheck]
    aware_minus_unaware: list[dict[str, float | None]] | None
    frontiers: list[_Curve]
    is_comparison: bool
    held_fixed: str
    distribution: StoredDistribution

    @classmethod
    def of(
        cls,
        curves: Sequence[Points],
        held_fixed: str,
        gains: np.ndarray | None,
        is_comparison: bool,
    ) -> "StoredFrontiers":
        Q, rules = curves[0][0].distribution, curves[0][0].rules
        ends = [] if gains is None else [map(finite_or_null, row) for row in gains]
        return cls(
            **cls.fields_of(rules),
            groups=Q.groups,
            contexts=len(Q.contexts),
            rows=Q.rows,
            tv=Q.tv,
            tv_interval=Q.tv_interval,
            cross_check=[c for points in curves for c in map(formula_check, points) if c],
            aware_minus_unaware=[{"lower": low, "upper": high} for low, high in ends] or None,
            frontiers=list(map(_Curve.of, curves)),
            is_comparison=is_comparison,
            held_fixed=held_fixed,
            distribution=Q,
        )

    def curves(self) -> list[Points]:
        if not (self.frontiers and all(curve.points for curve in self.frontiers)):
            raise ValueError("it holds no frontier")
        return list(map(self._points, self.frontiers))

    def _points(self, curve: _Curve) -> Points:
        contexts, rules = len(self.distribution.contexts), self.rules(curve.nature, curve.radius)
        unstored = {"distribution": self.distribution, "rules": rules}
        with supplying(
            strategies=[q.reshape(contexts, -1, len(self.outcomes)) for q in curve.strategies],
            policies=[stored.policy(contexts, len(self.actions)) for stored in curve.policies],
            certificates=list(curve.certificates),
        ):
            return decode(Points, [point | unstored for point in curve.points])
