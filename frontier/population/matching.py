"""Whether new rows write a feature as Q's own rows did."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from frontier.base.errors import InputError
from frontier.base.labels import Label, clean_label, label_number, listing
from frontier.population.binning import quantile_edges
from frontier.tables.cleaning import Labelled
from frontier.tables.columns import Column
from frontier.tables.likeness import appearance
from frontier.tables.meaning import saying

_NO_CHANCE = 10  # rows


@dataclass(frozen=True)
class Usage:
    """How Q's rows used one feature."""

    shares: dict[Label, float]  # of the labels that it knows; None is the missing one
    novelty: float  # the share of new rows that should have a label that it lacks, by Good–Turing


@dataclass(frozen=True)
class Ends:
    """The shares of a feature's numbers that, in Q's rows, are at most `low` and above `high`."""

    low: float
    below: float
    high: float
    above: float

    @classmethod
    def of(cls, numbers: np.ndarray) -> "Ends | None":
        """At the outer quartiles. None if the numbers are all one."""
        numbers = numbers[~np.isnan(numbers)]
        if not (edges := quantile_edges(numbers, np.ones(len(numbers)), 4)):
            return None
        low, high = edges[0], edges[-1]
        return cls(low, float(np.mean(numbers <= low)), high, float(np.mean(numbers > high)))


def refuse_mismatch(column: Column, found: Labelled, usage: Usage, records: np.ndarray) -> int:
    """Refuse a feature that is recoded or emptied. Otherwise, count the rows with a new label.

    A new label beside all the old ones, such as another town, is no mismatch.
    """
    sizes = Counter[Label]()
    for label, size in zip(found.labels, np.bincount(found.codes, records), strict=False):
        sizes[label] += int(size)
    total, known = sizes.total(), [label for label in usage.shares if label is not None]
    new = Counter({x: n for x, n in sizes.items() if n and x is not None and x not in usage.shares})
    doubted = Counter({label: n for label, n in new.items() if not column.vouches(label)})

    def exceeds(rows: int, share: float, part: float) -> bool:
        """Whether they are more than this share by that part of the rest, and beyond chance."""
        share = min(share, 1.0)
        noise = 3 * math.sqrt(total * share * (1 - share))
        is_many = rows >= _NO_CHANCE or rows == total > 2
        return is_many and rows > total * (share + part * (1 - share)) + noise

    was_missing = usage.shares.get(None, 0.0)
    if not column.vouches(None) and exceeds(sizes[None], was_missing, 0.2):
        raise InputError(
            f"In the new rows, the feature {column.name!r} is missing in {sizes[None]:,} of "
            f"{total:,}, against {was_missing:.0%} of Q's rows. Fill it in, or if that is right, "
            f"say {saying(None, None)}."
        )
    due = {label: total * share for label, share in usage.shares.items()}
    gone = sorted((x for x in due if due[x] > max(5, 4 * sizes[x])), key=lambda x: -due[x])
    unexpected = doubted.total() - total * usage.novelty
    is_replaced = _NO_CHANCE <= sum(map(due.__getitem__, gone)) < 2 * unexpected
    pairs = _respellings(doubted, known)
    if not pairs and (is_replaced or exceeds(doubted.total(), usage.novelty, 0.6)):
        pairs = [(doubted.most_common(1)[0][0], "OLD")]  # a guess could swap two labels
    for label, meant in pairs:
        raise InputError(
            f"In the new rows, the feature {column.name!r} is {listing([label])} in "
            f"{sizes[label]:,} of {total:,}, which Q's rows lack: they have {listing(known, 8)}. "
            f"Write it as they did, or say what each label means, as in {saying(label, meant)}. "
            f"If it is really new, say {saying(label, label)}."
        )
    return new.total()


def refuse_other_scale(
    column: Column, numbers: np.ndarray, records: np.ndarray, ends: Ends
) -> None:
    """Refuse numbers that all lie at one end of Q's, as those in another unit or coding do.

    One value alone is a part of the population, such as a year or a region.
    """
    is_counted = ~np.isnan(numbers) & (records > 0)
    total = records[is_counted].sum()
    if total < 2 * _NO_CHANCE or np.ptp(numbers[is_counted]) == 0:
        return
    for side, edge, share, is_there in (
        ("at most", ends.low, ends.below, numbers <= ends.low),
        ("above", ends.high, ends.above, numbers > ends.high),
    ):
        rows = records[is_there].sum()
        if rows < 0.99 * total or share > 0.9 or share**total > 1e-6:
            continue
        cell = clean_label(column.values[column.codes[(is_there & is_counted).argmax()]])
        if not any(label_number(key) is not None for key in column.vouched) and not column.vouches(
            cell
        ):
            raise InputError(
                f"In the new rows, the feature {column.name!r} is {side} {edge:.6g} in {rows:,} of "
                f"{total:,}, against {share:.0%} of Q's rows. Give it in the same unit and coding, "
                f"or if it really is so, vouch for one value with {saying(cell, cell)}."
            )


def _respellings(new: Counter[Label], known: list[Label]) -> list[tuple[Label, Label]]:
    """The frequent new labels that look like known ones, or are their initials, with those."""
    frequent = [label for label, rows in new.most_common(20) if rows >= _NO_CHANCE]
    if not frequent:
        return []
    words = [label for label in known if isinstance(label, str) and label.isalpha()]
    like: dict[str, Label] = {word[0].casefold(): word for word in words if len(words) <= 5}
    like |= {appearance(label, False): label for label in known}
    return [(label, like[key]) for label in frequent if (key := appearance(label, False)) in like]
