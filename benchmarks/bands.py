"""How often a 95% band holds the population's frontier, how wide it is, and what it costs.

A population is a table of chances of (context, group, outcome). Its frontier is known only within
the solver's bounds, so a band counts as covering only if it holds both of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import frontier as fr
from benchmarks import families
from benchmarks.measuring import Row, data_folder, duration, timed

SAMPLES = 400
DELTAS = [0, 0.03, 0.06, 0.12]
LOSS = {"nature": "observed", "minimize": "loss"}
OBSERVED = {"nature": "observed"}


@dataclass(frozen=True)
class Case:
    name: str
    chances: np.ndarray  # (contexts, groups, 2)
    rows: int
    game: dict[str, Any] = field(default_factory=dict)
    is_weighted: bool = False
    samples: int = SAMPLES


def joint(masses: np.ndarray, rates: np.ndarray) -> np.ndarray:
    return masses[:, :, None] * np.stack([1 - rates, rates], axis=-1) / masses.sum()


def example(name: str, groups: int | None = None) -> np.ndarray:
    Q = fr.example(name)
    largest = np.sort(np.argsort(-Q.shares)[:groups])
    return joint(Q.masses[:, largest], Q.outcome_rates[:, largest])


def law(table: np.ndarray, make: Any) -> fr.Distribution:
    cells = table.sum(axis=2)
    return make(cells, table[:, :, 1] / np.maximum(cells, 1e-300))


def sample(case: Case, rng: np.random.Generator) -> fr.Distribution:
    """Weighted rows are drawn with unequal chances, by cell and at random, which weights undo."""
    shape, chances = case.chances.shape, case.chances.ravel()
    if not case.is_weighted:
        counts = rng.multinomial(case.rows, chances).reshape(shape)
        is_whole = counts.sum(axis=(0, 2)).all()
        return law(counts, fr.Distribution.from_counts) if is_whole else sample(case, rng)
    favour = np.random.default_rng(1).lognormal(0, 0.7, len(chances))
    cell = rng.choice(len(chances), case.rows, p=chances * favour / (chances @ favour))
    context, group, outcome = np.unravel_index(cell, shape)
    weights = rng.lognormal(0, 0.7, case.rows) / favour[cell]
    return fr.Distribution.from_data(
        context, sensitive_features=group, y_true=outcome, sample_weight=weights
    )


def from_rows() -> Iterator[Case]:
    """Populations of all ProPublica's rows, if --data has them."""
    if (folder := data_folder()) is None or not (folder / "compas-rows.csv").exists():
        return
    rows = pd.read_csv(folder / "compas-rows.csv")

    def population(groups: int, most_priors: int = 0) -> np.ndarray:
        kept = rows[rows.race.isin(rows.race.value_counts().index[:groups])]
        context = [kept.decile_score, kept.priors_count.clip(upper=most_priors)]
        table = pd.crosstab(context, [kept.race, kept.two_year_recid]).to_numpy()
        return table.reshape(-1, groups, 2) / table.sum()

    yield Case("COMPAS, loss", population(2), 5_278, LOSS)
    yield Case("COMPAS", population(2), 5_278, OBSERVED)
    yield Case("COMPAS", population(2), 52_780, OBSERVED)
    yield Case("COMPAS, 3 groups", population(3), 5_787, OBSERVED)
    fine = population(2, most_priors=20)
    yield Case(f"COMPAS, {len(fine)} contexts, loss", fine, 5_278, LOSS)


def cases() -> Iterator[Case]:
    two, three, six = example("compas"), example("compas-all", 3), example("compas-all")
    adult, rng = example("adult"), np.random.default_rng(0)
    yield from from_rows()
    yield Case("COMPAS, equalized odds", two, 2_000, LOSS | {"subject_to": "equalized-odds"})
    parity = LOSS | {"subject_to": "distribution-parity"}
    yield Case("COMPAS, distribution-parity", two, 2_000, parity)
    yield Case("COMPAS, weighted, loss", two, 3_000, LOSS, is_weighted=True)
    yield Case("COMPAS, weighted, unaware", two, 3_000, {"nature": "unaware"}, is_weighted=True)
    yield Case("COMPAS, aware", two, 1_000)
    yield Case("COMPAS, awareness 0.3", two, 1_000, {"nature": fr.Nature(awareness=0.3)})
    yield Case("COMPAS, 3 groups, aware", three, 5_787)
    yield Case("COMPAS, 3 groups, unaware", three, 5_787, {"nature": "unaware"}, samples=100)
    yield Case("COMPAS, 6 groups, one of 11 rows", six, 6_172, OBSERVED)
    yield Case("COMPAS, 6 groups, loss", six, 6_172, LOSS)
    yield Case(f"Adult, {len(adult)} contexts, loss", adult, 2_000, LOSS)
    yield Case(f"Adult, {len(adult)} contexts, unaware", adult, 2_000, {"nature": "unaware"})
    fine = joint(*families.latent(500, 2, rng))
    yield Case("Made up, 500 contexts", fine, 2_000, OBSERVED)
    alike = joint(np.outer(np.ones(21), [0.7, 0.3]), np.tile(np.linspace(0, 1, 21), (2, 1)).T)
    yield Case("Made up, a true value of 0", alike, 1_000, OBSERVED)
    yield Case("Made up, TV = 0, unaware", alike, 1_000, {"nature": "unaware"})
    rare = joint(np.array([[0.6, 0.004], [0.38, 0.016]]), np.array([[0.02, 0.05], [0.1, 0.2]]))
    yield Case("Made up, rare outcome, 20 rows in a group, loss", rare, 1_000, LOSS)


def covered(case: Case) -> Row:
    solve = partial(fr.solve, actions=21, delta=DELTAS, **case.game)
    truth = solve(law(case.chances, fr.Distribution.from_joint))
    rng = np.random.default_rng(0)
    low, high = np.transpose(
        [solve(sample(case, rng)).band for _ in range(case.samples)], (1, 0, 2)
    )
    holds = (low <= truth.lower + 1e-7) & (truth.upper <= high + 1e-7)
    return Row(
        f"{case.name}, {case.rows:,} rows",
        f"{low[:, 1].mean():.3f} to {high[:, 1].mean():.3f}",
        f"truth {truth.lower[1]:.3f}"
        + f" to {truth.upper[1]:.3f}" * (truth.points[1].status != "exact"),
        f"covers {holds.mean(axis=0).min():.1%} of {case.samples}",
    )


def coverage() -> Iterator[Row | str]:
    yield f"The mean band at δ = 0.03, and the least coverage at any δ of {DELTAS}."
    yield from map(covered, cases())


def band_cost() -> Iterator[Row]:
    laws = {name: fr.example(name) for name in ("compas", "adult", "compas-all")}
    for contexts, groups in [(10**4, 2), (10**6, 2), (10**3, 4), (10**4, 8)]:
        chances = joint(*families.latent(contexts, groups, np.random.default_rng(0)))
        case = Case("", chances, 20 * contexts)
        laws[f"{contexts:,} × {groups}"] = sample(case, np.random.default_rng(0))
    for name, Q in laws.items():
        for nature in ("aware", "unaware", "observed"):
            solve = partial(fr.solve, Q, nature=nature, tau=0.5)
            fr.solve(laws["compas"], nature=nature, tau=0.5)
            alone, whole = (timed(partial(solve, confidence=c), 1)[0] for c in (None, 0.95))
            added = f"adds {duration(max(whole - alone, 0))}"
            yield Row(
                f"{name}, {nature}, one level",
                duration(whole),
                f"no band: {duration(alone)}",
                added,
            )


BENCHMARKS = [coverage, band_cost]
