"""Whether new rows write a feature as Q's own rows did."""

import math
from dataclasses import dataclass

import numpy as np

from frontier.base.errors import InputError
from frontier.base.labels import Label, listing
from frontier.tables.cleaning import Labelled
from frontier.tables.columns import Column
from frontier.tables.meaning import saying

LEAST_KEPT = 0.8  # of the share of rows that should have a value that Q knows
_NO_CHANCE = 10  # rows


@dataclass(frozen=True)
class Usage:
    """How Q's rows used one feature."""

    shares: dict[Label, float]  # of the labels that it knows; None is the missing one
    novelty: float  # the share of new rows that should have a label that it lacks, by Good–Turing


def refuse_mismatch(column: Column, found: Labelled, usage: Usage, records: np.ndarray) -> None:
    """Refuse a feature that is recoded or emptied. A few new labels are to be expected."""
    sizes = np.bincount(found.codes, records, len(found.labels))
    total, known = sizes.sum(), [label for label in usage.shares if label is not None]
    is_missing = np.array([label is None for label in found.labels])
    is_lost = np.array([x not in usage.shares or x is None for x in found.labels])
    is_lost &= np.array([not column.vouches(label) for label in found.labels])
    lost, is_new = sizes[is_lost].sum(), is_lost & ~is_missing

    usable = max(0.0, 1 - usage.shares.get(None, 0.0) - usage.novelty)
    least = LEAST_KEPT * usable * total - 3 * math.sqrt(total * usable * (1 - usable))
    is_drained = total - lost < least and (lost >= _NO_CHANCE or lost == total > 1)
    # One label may have been recoded alone: it is gone, and a new one has about its rows.
    present = {label for label, size in zip(found.labels, sizes, strict=True) if size}
    gone = sorted((x for x in usage.shares if x not in present), key=lambda x: -usage.shares[x])
    due, largest_new = total * usage.shares[gone[0]] if gone else 0, sizes[is_new].max(initial=0)
    if not (is_drained or (min(due, largest_new) >= _NO_CHANCE and 0.5 < largest_new / due < 2)):
        return
    worst = int(np.argmax(sizes * (is_lost if is_drained else is_new)))
    label = found.labels[worst]
    if is_new[worst]:
        meant = (gone or known or [None])[0]
        cause = f"which Q's rows lack: they have {listing(known, 8)}"
        remedy = (
            f"Write it as they did, or say what each label means, as in {saying(label, meant)}."
        )
    else:
        cause = f"against {usage.shares.get(None, 0.0):.0%} of Q's rows"
        remedy = "Fill it in."
    raise InputError(
        f"In the new rows, the feature {column.name!r} is {listing([label])} in "
        f"{sizes[worst]:,.0f} of {total:,.0f}, {cause}. {remedy} If it is right as it is, say "
        f"{saying(label, label)}."
    )
