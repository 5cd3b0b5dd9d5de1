"""Frontiers as a file holds them: Q and the rules once, and then each Nature's points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from frontier.base.codec import Bound, Floats, decode, encode, finite_or_null
from frontier.frontiers.formulas import FormulaCheck, formula_check
from frontier.frontiers.points import Point
from frontier.frontiers.stored_evidence import Evidence, StoredPolicy
from frontier.game.nature import nature_of
from frontier.game.rules import Rules
from frontier.game.signals import Signal
from frontier.game.stored import OwnFunctions, StoredRules
from frontier.population.distribution import Distribution
from frontier.population.stored import StoredDistribution, StoredLabel

Points = tuple[Point, ...]


@dataclass(frozen=True)
class StoredBand:
    confidence: float
    low: list[Bound]
    high: list[Bound]
    caveat: str | None


@dataclass(frozen=True)
class _Curve:
    nature: str
    radius: float
    in_sample: bool
    points: list[dict[str, Any]]
    strategies: list[Floats]
    policies: list[StoredPolicy]
    certificates: list[Any] = field(default_factory=list)
    signal: Signal | None = None
    band: StoredBand | None = None


def _write_curve(points: Points, band: StoredBand | None) -> _Curve:
    rules, evidence = points[0].rules, Evidence()

    def write(point: Point) -> dict[str, Any]:
        line = point.certificate
        return encode(point) | {
            "certificate": encode(line) | {"strategy": evidence.place_strategy(line.strategy)},
            "policy": evidence.place_policy(point.best_reply),
            "responses": [evidence.write_response(*part) for part in point.mixture],
        }

    stored = list(map(write, points))
    return _Curve(
        nature=rules.nature.name,
        signal=rules.nature.signal,
        band=band,
        radius=rules.radius,
        in_sample=not rules.nature.is_free,
        points=stored,
        strategies=evidence.strategies,
        policies=list(map(StoredPolicy.of, evidence.policies)),
        certificates=[encode(part, copy=False) for part in evidence.certificates],
    )


def _read_curve(curve: _Curve, Q: Distribution, rules: Rules) -> Points:
    contexts = len(Q.contexts)
    evidence = Evidence(
        [q.reshape(contexts, -1, len(rules.outcomes)) for q in curve.strategies],
        [stored.policy(contexts, len(rules.actions)) for stored in curve.policies],
        list(curve.certificates),
    )

    def read(point: dict[str, Any]) -> Point:
        line = point["certificate"] | {
            "strategy": evidence.strategy(point["certificate"]["strategy"])
        }
        unstored = {
            "certificate": line,
            "best_reply": evidence.policy(point["policy"]),
            "mixture": tuple(map(evidence.read_response, point["responses"])),
            "distribution": Q,
            "rules": rules,
        }
        return decode(Point, point | unstored)

    return tuple(map(read, curve.points))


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
        curves: Sequence[tuple[Points, StoredBand | None]],
        held_fixed: str,
        gains: np.ndarray | None,
        is_comparison: bool,
    ) -> "StoredFrontiers":
        first = curves[0][0][0]
        Q, rules = first.distribution, first.rules
        ends = [] if gains is None else [map(finite_or_null, row) for row in gains]
        return cls(
            **cls.fields_of(rules),
            groups=Q.groups,
            contexts=len(Q.contexts),
            rows=Q.rows,
            tv=Q.tv,
            tv_interval=Q.tv_interval,
            cross_check=[c for points, _ in curves for c in map(formula_check, points) if c],
            aware_minus_unaware=[{"lower": low, "upper": high} for low, high in ends] or None,
            frontiers=[_write_curve(*curve) for curve in curves],
            is_comparison=is_comparison,
            held_fixed=held_fixed,
            distribution=Q,
        )

    def curves(self, own: OwnFunctions | None) -> list[Points]:
        if not (self.frontiers and all(curve.points for curve in self.frontiers)):
            raise ValueError("it holds no frontier")
        return [
            _read_curve(
                curve,
                self.distribution,
                self.rules(nature_of(curve.nature, curve.signal), curve.radius, own),
            )
            for curve in self.frontiers
        ]
