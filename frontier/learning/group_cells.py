"""A person's group from raw cells, renamed and binned as those of Q's table were."""

from contextlib import suppress
from typing import Any

from frontier.base.errors import InputError
from frontier.live.groups import Membership
from frontier.population.encoder import Encoder, Reading
from frontier.population.observations import Coding


def atom_of_cells(
    cells: Any, membership: Membership, coding: Coding, encoder: Encoder
) -> int | None:
    """`cells` has a value for each sensitive column, and `encoder` is that of Q's contexts."""
    names, reading = coding.group_columns, Reading(encoder.reading.read_as)
    # It needs no labels of its own, since the membership matches what it has read.
    blank = (None,) * len(names) if len(names) > 1 else None
    reader = Encoder((blank,), names, coding.group_edges, encoder.keep_case, reading)
    with suppress(InputError):
        return membership.atom(reader.context_of(cells))
    return None
