"""A band in a table: its cell, and the notes that keep it apart from the solver's interval."""

import math
from collections.abc import Iterable, Sequence

from frontier.base.printing import rounded_down, rounded_up
from frontier.frontiers import phrases
from frontier.frontiers.result import Frontier
from frontier.population.distribution import Distribution


def band_name(frontier: Frontier) -> str:
    return f"{100 * (frontier.confidence or 0):g}% band"


def band_text(frontier: Frontier, at: int) -> str:
    """With no brackets, which are for proved bounds."""
    assert frontier.band is not None
    low, high = frontier.band.low[at], frontier.band.high[at]
    return f"{rounded_down(low)} " + ("or more" if high == math.inf else f"to {rounded_up(high)}")


def band_cell(frontier: Frontier, at: int) -> tuple[str, str]:
    """Its column's name, and the cell."""
    return f"{phrases.nature_name(frontier)}, {band_name(frontier)}", band_text(frontier, at)


def single_number(laws: Iterable[Distribution]) -> str:
    if any(Q.is_sample for Q in laws):
        return "A single number: the sample's bounds meet, to the digits shown."
    return "A single number is exact, to the digits shown."


def band_notes(frontiers: Sequence[Frontier]) -> list[str]:
    notes = (
        f"A {band_name(one)} is for the population that the rows were drawn from, with these "
        "contexts and actions, at each printed δ. The other figures take the sample as Q."
        for one in frontiers
        if one.band is not None
    )
    return list(dict.fromkeys([*notes, *filter(None, (one.band_caveat for one in frontiers))]))


def unbanded_notes(frontiers: Sequence[Frontier]) -> list[str]:
    lacks_one = any(one.band is None and one.distribution.is_sample for one in frontiers)
    return ["These figures take the sample as Q, so they omit sampling error."] * lacks_one
