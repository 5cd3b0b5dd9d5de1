"""Q's contexts as a file holds them.

Those labelled 0, 1, 2, … are their number, and most others are a list. Many combinations of a few
labels are each feature's `labels`, and an array of `codes` with a row for each context.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from frontier.base.labels import Label, label_from_json, label_to_json

_MOST_LISTED = 10_000


def labels_to_json(labels: Sequence[Label]) -> Any:
    if isinstance(labels, range):
        return len(labels)
    kinds = set(map(type, labels))
    if tuple not in kinds:
        return list(labels)
    rows: Sequence[Any] = labels
    if len(rows) <= _MOST_LISTED or kinds != {tuple} or len(set(map(len, rows))) > 1:
        return list(map(label_to_json, labels))
    parts, codes = [], []
    for at in range(len(rows[0])):
        code_of: dict[Label, int] = defaultdict(count().__next__)
        codes.append(np.fromiter(map(code_of.__getitem__, map(itemgetter(at), rows)), np.int32))
        parts.append(list(map(label_to_json, code_of)))
    return {"labels": parts, "codes": np.column_stack(codes)}


def labels_from_json(stored: Any) -> Sequence[Label]:
    """What `labels_to_json` wrote. A misfit is a ValueError, TypeError or LookupError."""
    if type(stored) is int:
        return range(stored)
    if not isinstance(stored, dict):
        return tuple(map(label_from_json, stored))
    codes = np.asarray(stored["codes"])
    if codes.ndim != 2 or codes.dtype.kind not in "iu" or (codes < 0).any():
        raise ValueError("the codes of its contexts are no table of positions")
    columns = (
        np.fromiter(map(label_from_json, part), object)[own].tolist()
        for part, own in zip(stored["labels"], codes.T, strict=True)
    )
    return tuple(zip(*columns, strict=True))
