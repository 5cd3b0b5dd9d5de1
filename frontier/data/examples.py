"""Built-in distributions. The tables and their credits are in tables/."""

import csv
from collections.abc import Callable
from dataclasses import replace
from importlib import resources
from statistics import NormalDist

import numpy as np

from frontier.data.binning import bin_labels
from frontier.data.distribution import Distribution
from frontier.errors import one_of

EXAMPLES = ("compas", "compas-all", "adult", "gaussian")


def example(name: str) -> Distribution:
    """A built-in Q.

    - `compas`: African-American and Caucasian defendants, by COMPAS decile score.
    - `compas-all`: the same for all six groups.
    - `adult`: women and men of the 1994 US Census, by marital status and occupation.
    - `gaussian`: N(0,1) and N(1,1) in equal shares, with a bin edge at ½ so that TV is exact.
    """
    one_of(name, EXAMPLES, "example")
    if name == "gaussian":
        Q = _gaussian()
    elif name == "adult":
        rows = _read("adult-counts.csv")
        Q = _tabulate(rows, "sex", ("marital_status", "occupation"), str, ("income", ">50K"))
    else:
        rows = _read("compas-counts.csv")
        if name == "compas":
            rows = [row for row in rows if row["race"] in ("African-American", "Caucasian")]
        Q = _tabulate(rows, "race", ("decile_score",), int, ("two_year_recid", "1"))
    return replace(Q, name=name)


def _read(file_name: str) -> list[dict[str, str]]:
    # The csv module, because importing pandas takes far longer than these few rows do.
    table = resources.files("frontier.data") / "tables" / file_name
    return list(csv.DictReader(table.read_text(encoding="utf-8").splitlines()))


def _tabulate(
    rows: list[dict[str, str]],
    group: str,
    features: tuple[str, ...],
    parse: Callable[[str], int | str],
    positive: tuple[str, str],
) -> Distribution:
    """Q from rows with a `count` column. `positive` is the outcome's column and its label for 1."""
    row_contexts = [tuple(parse(row[feature]) for feature in features) for row in rows]
    contexts = sorted(set(row_contexts))
    groups = sorted({row[group] for row in rows})
    counts, positives = np.zeros((2, len(contexts), len(groups)))
    for row, context in zip(rows, row_contexts, strict=True):
        cell = contexts.index(context), groups.index(row[group])
        counts[cell] += int(row["count"])
        positives[cell] += int(row["count"]) * (row[positive[0]] == positive[1])
    Q = Distribution.from_counts(
        counts,
        positives / np.maximum(counts, 1),
        contexts=contexts if len(features) > 1 else [value for (value,) in contexts],
        groups=groups,
    )
    return replace(Q, features=features, _edges=(None,) * len(features), _keep_case=False)


def _gaussian() -> Distribution:
    edges = tuple(quarter / 4 for quarter in range(-12, 17))
    laws = {f"N({mean},1)": np.diff([0, *map(NormalDist(mean).cdf, edges), 1]) for mean in (0, 1)}
    Q = Distribution.from_conditionals(laws, contexts=bin_labels(edges))
    return replace(Q, features=("x",), _edges=(edges,))
