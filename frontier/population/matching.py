"""Whether new rows write a feature as Q's own rows did."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from frontier.base.errors import InputError
from frontier.base.labels import Label, listing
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
        pairs = [(doubted.most_common(1)[0][0], (gone or known or [None])[0])]
    for label, meant in pairs:
        raise InputError(
            f"In the new rows, the feature {column.name!r} is {listing([label])} in "
            f"{sizes[label]:,} of {total:,}, which Q's rows lack: they have {listing(known, 8)}. "
            f"Write it as they did, or say what each label means, as in {saying(label, meant)}. "
            f"If it is really new, say {saying(label, label)}."
        )
    return new.total()


def _respellings(new: Counter[Label], known: list[Label]) -> list[tuple[Label, Label]]:
    """The frequent new labels that look like known ones, or are their initials, with those."""
    frequent = [label for label, rows in new.most_common(20) if rows >= _NO_CHANCE]
    if not frequent:
        return []
    words = [label for label in known if isinstance(label, str) and label.isalpha()]
    like: dict[str, Label] = {word[0].casefold(): word for word in words if len(words) <= 5}
    like |= {appearance(label, False): label for label in known}
    return [(label, like[key]) for label in frequent if (key := appearance(label, False)) in like]
