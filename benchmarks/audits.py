"""How often an audit's 95% intervals hold the population's figures, and how wide they are."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

import frontier as fr
from benchmarks._populations import Population, of_forecasts, of_other_tasks

TRIALS = 1_000
SHOWN = ("group-calibration", "loss", "distribution-parity", "ratio of demographic-parity")


def true_calibration(people: pd.DataFrame, edges: tuple[float, ...]) -> dict[str, float]:
    """In the bins that the sample's audit chose."""
    group, bins = people.g.to_numpy(), np.searchsorted(edges[1:-1], people.f, "right")
    sums, totals = np.zeros((group.max() + 1, len(edges))), np.bincount(group, people.mass)
    np.add.at(sums, (group, bins), (people.mass * (people.f - people.y)).to_numpy())
    within = np.abs(sums).sum(axis=1)
    return {
        "calibration": np.abs(sums.sum(axis=0)).sum() / totals.sum(),
        "group-calibration": (within / totals).sum(),
        "worst-group-calibration": (within / totals).max(),
        "weighted-group-calibration": within.sum() / totals.sum(),
    }


def audited(population: Population, table: pd.DataFrame, weight: str) -> fr.Audit:
    rows = {"sensitive_features": table.g, "y_true": table.y, "strata": table.get("stratum")}
    return fr.audit(table.f, sample_weight=table.get(weight), **rows, **population.options)


def with_ratios(own: dict, of_ratios: dict) -> dict:
    return own | {f"ratio of {name}": figure for name, figure in of_ratios.items()}


def coverage_of(population: Population) -> dict[str, tuple[float, float]]:
    """For each figure, the share of its intervals that held the truth, and their mean width."""
    whole, rng = audited(population, population.people, "mass"), np.random.default_rng(0)
    truths, found = with_ratios(whole.violations, whole.ratios), defaultdict(list)
    for _ in range(TRIALS):
        audit = audited(population, population.sample(rng), "weight")
        if audit.bin_edges:
            truths |= true_calibration(population.people, audit.bin_edges)
        for name, ends in with_ratios(audit.intervals, audit.ratio_intervals).items():
            if ends and (truth := truths[name]) is not None:
                low, high = ends
                found[name].append((low - 1e-12 <= truth <= high + 1e-12, high - low))
    return {name: tuple(np.mean(trials, axis=0)) for name, trials in found.items()}


def audit_coverage() -> Iterator[str]:
    yield f"| population | rows | {' | '.join(SHOWN)} | the least of all its intervals |"
    yield "|---" * (3 + len(SHOWN)) + "|"
    for population in (*of_forecasts(), *of_other_tasks()):
        found = coverage_of(population)
        cells = ["{:.1%}, {:.3f}".format(*found[name]) if name in found else "" for name in SHOWN]
        least = min(found, key=found.__getitem__)
        cells.append(f"{found[least][0]:.1%}, {least}")
        yield f"| {population.name} | {population.rows:,} | {' | '.join(cells)} |"


BENCHMARKS = [audit_coverage]
