"""Finite populations of people with forecasts, whose true figures are sums over all of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Population:
    """`people` has a forecast f, an outcome y, a group g from 0, a mass and perhaps a weight.

    A sample has `rows` draws. With weights, a person's chance of being drawn is mass / weight.
    """

    name: str
    people: pd.DataFrame
    rows: int
    options: dict[str, Any] = field(default_factory=dict)

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        chances = (self.people.mass / self.people.get("weight", 1)).to_numpy()
        return self.people.iloc[rng.choice(len(chances), self.rows, p=chances / chances.sum())]


def _counts(name: str) -> pd.DataFrame:
    return pd.read_csv(files("frontier.population") / "counts" / f"{name}-counts.csv")


def _compas() -> pd.DataFrame:
    table = _counts("compas")
    forecasts, sizes = (table.decile_score - 0.5) / 10, table.groupby("race")["count"].sum()
    races = sizes.sort_values(ascending=False).index.get_indexer(table.race)
    return pd.DataFrame(
        {"f": forecasts, "y": table.two_year_recid, "g": races, "mass": table["count"]}
    )


def _adult() -> pd.DataFrame:
    """The forecast is the rate of high incomes for the marital status and the occupation."""
    table = _counts("adult").assign(y=lambda table: 1 * (table.income == ">50K"))
    cells = table.assign(ones=table.y * table["count"]).groupby(["marital_status", "occupation"])
    forecasts = cells["ones"].transform("sum") / cells["count"].transform("sum")
    return pd.DataFrame(
        {"f": forecasts, "y": table.y, "g": 1 * (table.sex == "Male"), "mass": table["count"]}
    )


def _made_up(
    shares: list[float],
    chance: Callable[[np.ndarray, np.ndarray], np.ndarray] = lambda f, g: f,
    forecast: Callable[[np.ndarray, np.ndarray], np.ndarray] = lambda u, g: u,
) -> pd.DataFrame:
    """Each group has 2,000 distinct forecasts, from evenly spaced u in (0, 1)."""
    u, g, y = np.meshgrid((np.arange(2000) + 0.5) / 2000, range(len(shares)), [0, 1])
    f = forecast(u, g)
    mass = np.take(shares, g) * np.where(y, chance(f, g), 1 - chance(f, g))
    return pd.DataFrame({"f": f.ravel(), "y": y.ravel(), "g": g.ravel(), "mass": mass.ravel()})


def _with_weights(people: pd.DataFrame) -> pd.DataFrame:
    return people.assign(weight=np.random.default_rng(0).lognormal(0, 1, len(people)))


def of_forecasts() -> Iterator[Population]:
    compas, adult = _compas(), _adult()
    two = compas[compas.g < 2]
    yield Population("COMPAS, two races", two, 5278)
    yield Population("COMPAS, six races, two of about 11 and 31 rows", compas, 6172)
    yield Population("COMPAS, decisions", two.assign(f=1.0 * (two.f > 0.4)), 300)
    yield Population("Adult, by sex", adult, 3000)
    yield Population("Adult, high incomes weigh 4", adult.assign(weight=1 + 3 * adult.y), 3000)
    yield Population("true chances, equal groups", _made_up([1, 1]), 2000)
    yield Population(
        "the same, 8 groups of about 15 to 200", _made_up([3, 4, 6, 8, 12, 17, 30, 40]), 600
    )
    yield Population("the same, log-normal weights", _with_weights(_made_up([1, 1])), 2000)
    rare = _made_up([3, 1], forecast=lambda u, g: 0.03 * u**2)
    yield Population("true chances of a 1% event", rare, 2000)
    rare = _made_up([3, 1], lambda f, g: 0.03 - f, lambda u, g: 0.03 * u**2)
    yield Population("a 2% event, ranked backwards", rare, 2000)
    off = _made_up([2, 1], lambda f, g: f + 0.3 * f * (1 - f) * np.sin(20 * f + g))
    yield Population("small errors of changing sign", off, 2000)
    off = _made_up([2, 1], lambda f, g: 0.25 + f / 2 - 0.1 * g, lambda u, g: u ** (1 + g))
    yield Population("far too sure, unequal groups", off, 10_000)
    yield Population("the same, log-normal weights", _with_weights(off), 2000)


def of_other_tasks() -> Iterator[Population]:
    rng, size = np.random.default_rng(0), 20_000
    g, stratum, noise = (
        rng.integers(2, size=size),
        rng.integers(3, size=size),
        rng.normal(size=size),
    )
    people = pd.DataFrame({"g": g, "mass": 1.0})
    x, regression = rng.normal(size=size) + 0.4 * g, {"task": "regression"}
    yield Population("regression, normal", people.assign(f=x, y=x + noise), 300, regression)
    skewed = people.assign(f=np.exp(x / 2), y=np.exp((x + noise) / 2))
    yield Population("regression, log-normal", skewed, 1000, regression)
    cut = [np.digitize(z, [-0.5, 0.7]) for z in (x, x + noise)]
    classes = people.assign(f=cut[0], y=cut[1], stratum=stratum)
    yield Population("three classes, three strata", classes, 1500, {"task": "classes"})
