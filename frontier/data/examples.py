"""Built-in distributions. The tables and their credits are in tables/."""

from dataclasses import replace
from pathlib import Path
from statistics import NormalDist

import numpy as np

from frontier.data.binning import bin_labels
from frontier.data.distribution import Distribution
from frontier.data.encoder import Encoder
from frontier.errors import one_of

EXAMPLES = ("compas", "compas-all", "adult", "gaussian")

_TABLES = Path(__file__).parent / "tables"


def example(name: str) -> Distribution:
    """A built-in Q.

    Parameters
    ----------
    name : {"compas", "compas-all", "adult", "gaussian"}
        - ``compas``: African-American and Caucasian defendants, by COMPAS decile score.
        - ``compas-all``: the same for all six groups.
        - ``adult``: women and men of the 1994 US Census, by marital status and occupation.
        - ``gaussian``: N(0,1) and N(1,1) in equal shares, with a bin edge at ½ so that TV is exact.
    """
    one_of(name, EXAMPLES, "example")
    if name == "gaussian":
        Q = _gaussian()
    elif name == "adult":
        Q = _adult()
    else:
        Q = _compas(["African-American", "Caucasian"] if name == "compas" else None)
    return replace(Q, name=name)


def _adult() -> Distribution:
    return Distribution.from_file(
        _TABLES / "adult-counts.csv",
        group="sex",
        features=["marital_status", "occupation"],
        outcome="income",
        positive=">50K",
        count="count",
    )


def _compas(groups: list[str] | None) -> Distribution:
    Q = Distribution.from_file(
        _TABLES / "compas-counts.csv",
        group="race",
        features="decile_score",
        outcome="two_year_recid",
        count="count",
        only_group=groups,
    )
    scores = tuple(int(str(score)) for score in Q.contexts)
    return replace(Q, encoder=replace(Q.encoder, contexts=scores))


def _gaussian() -> Distribution:
    edges = tuple(quarter / 4 for quarter in range(-12, 17))
    laws = {f"N({mean},1)": np.diff([0, *map(NormalDist(mean).cdf, edges), 1]) for mean in (0, 1)}
    encoder = Encoder(bin_labels(edges), ("x",), (edges,))
    return replace(Distribution.from_conditionals(laws), encoder=encoder)
