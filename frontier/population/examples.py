"""Built-in distributions. The tables and their credits are in counts/."""

from dataclasses import replace
from pathlib import Path
from statistics import NormalDist

import numpy as np

from frontier.base.errors import InputError, one_of, option
from frontier.base.origin import recorded
from frontier.population.binning import bin_labels
from frontier.population.distribution import Distribution
from frontier.population.encoder import Encoder
from frontier.population.law import encoded_by

EXAMPLES = ("compas", "compas-all", "adult", "gaussian")

_TABLES = Path(__file__).parent / "counts"


@recorded
def example(name: str, *, holdout: float | None = None, seed: int = 0) -> Distribution:
    """A built-in Q.

    Parameters
    ----------
    name : {"compas", "compas-all", "adult", "gaussian"}
        - ``compas``: African-American and Caucasian defendants, by COMPAS decile score.
        - ``compas-all``: the same for all six groups.
        - ``adult``: women and men of the 1994 US Census, by marital status and occupation.
        - ``gaussian``: N(0,1) and N(1,1) in equal shares, with a bin edge at ½ so that TV is exact.
    holdout : float, optional
        The share of the records to keep out of Q, as in `Distribution.from_file`.
    seed : int, default 0
        The seed of that split.
    """
    one_of(name, EXAMPLES, "example")
    if name == "gaussian":
        if holdout is not None:
            raise InputError(f"The gaussian example has no rows. Leave out {option('holdout')}.")
        Q = _gaussian()
    elif name == "adult":
        Q = _adult(holdout, seed)
    else:
        Q = _compas(["African-American", "Caucasian"] if name == "compas" else None, holdout, seed)
    return replace(Q, name=name)


def _adult(holdout: float | None, seed: int) -> Distribution:
    return Distribution.from_file(
        _TABLES / "adult-counts.csv",
        group="sex",
        features=["marital_status", "occupation"],
        outcome="income",
        positive=">50K",
        count="count",
        holdout=holdout,
        seed=seed,
    )


def _compas(groups: list[str] | None, holdout: float | None, seed: int) -> Distribution:
    Q = Distribution.from_file(
        _TABLES / "compas-counts.csv",
        group="race",
        features="decile_score",
        outcome="two_year_recid",
        count="count",
        only_group=groups,
        holdout=holdout,
        seed=seed,
    )
    return _with_whole_scores(Q)


def _with_whole_scores(Q: Distribution) -> Distribution:
    scores = tuple(int(str(score)) for score in Q.contexts)
    held_out = Q.held_out and _with_whole_scores(Q.held_out)
    return replace(Q, contexts=scores, held_out=held_out)


def _gaussian() -> Distribution:
    edges = tuple(quarter / 4 for quarter in range(-12, 17))
    laws = {f"N({mean},1)": np.diff([0, *map(NormalDist(mean).cdf, edges), 1]) for mean in (0, 1)}
    encoder = Encoder(bin_labels(edges), ("x",), (edges,))
    return replace(Distribution.from_conditionals(laws), **encoded_by(encoder))
