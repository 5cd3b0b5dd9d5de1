"""How often an audit's 95% interval holds the true parity gap, and how wide it is."""

from collections.abc import Iterator

import numpy as np

from frontier.auditing import gaps
from frontier.auditing.means import Means
from frontier.population.atoms import one_family

TRIALS = 1_000
GROUPS = {
    "5 × 300, equal": ([300] * 5, [0.5] * 5),
    "5 × 300, from 0.3 to 0.7": ([300] * 5, [0.3, 0.4, 0.5, 0.6, 0.7]),
    "16 × 60, equal": ([60] * 16, [0.3] * 16),
    "3, 5, 8 and 400, equal": ([3, 5, 8, 400], [0.4] * 4),
    "40, 200 and 2,000, all at 0.01": ([40, 200, 2000], [0.01] * 3),
    "50 at 0.04, and 1,000 at 0.005": ([50, 1000], [0.04, 0.005]),
    "2 × 2,000, equal": ([2000] * 2, [0.5] * 2),
    "2 × 2,000, at 0.3 and 0.5": ([2000] * 2, [0.3, 0.5]),
}
KINDS = ("decisions", "skewed forecasts", "log-normal weights", "ones undersampled")


def drawn(kind: str, means: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Values and weights, from a population with these means."""
    uniform, ones = rng.random(len(means)), np.ones(len(means))
    if kind == "skewed forecasts":
        return rng.beta(means / 2, (1 - means) / 2), ones
    if kind == "ones undersampled":
        values = 1.0 * (uniform < means / (means + 5 * (1 - means)))
        return values, 1 + 4 * values
    weights = rng.lognormal(0, 1, len(means)) if kind == "log-normal weights" else ones
    return 1.0 * (uniform < means), weights


def cell(kind: str, sizes: list[int], means: list[float]) -> str:
    rng, groups, ends = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes), []
    for _ in range(TRIALS):
        values, weights = drawn(kind, np.repeat(means, sizes), rng)
        parts = [Means(values, groups, weights, np.ones(len(groups)))]
        ends.append(gaps.interval(parts, one_family(len(sizes))))
    low, high = np.transpose(ends)
    covered = (low <= np.ptp(means)) & (np.ptp(means) <= high)
    return f"{covered.mean():.1%}, {(high - low).mean():.2f}"


def coverage() -> Iterator[str]:
    yield f"| rows in each group, and true means | {' | '.join(KINDS)} |"
    yield "|---" * (1 + len(KINDS)) + "|"
    for name, groups in GROUPS.items():
        yield f"| {name} | {' | '.join(cell(kind, *groups) for kind in KINDS)} |"


BENCHMARKS = [coverage]
