"""The audits that one figure draws: their groups, and how each model looks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from frontier.auditing.result import Audit
from frontier.base.errors import InputError, option
from frontier.display.several import named
from frontier.display.style import (
    LOOKS,
    Look,
    told_apart,
)

MOST_GROUPS = 48


def one_task(audits: dict[str, Audit]) -> str:
    task, *others = dict.fromkeys(audit.task for audit in audits.values())
    if others:
        raise InputError(f"Audits of {task} and of {others[0]} share no axis. Draw them apart.")
    return task


def audits_in(result: object, figure: str) -> dict[str, Audit]:
    audits: dict[str, Any] = named(result) or {getattr(result, "name", ""): result}
    for other in (one for one in audits.values() if not isinstance(one, Audit)):
        raise InputError(f"The {figure} figure needs an audit, not a {type(other).__name__}.")
    if len(audits) > len(LOOKS):
        raise InputError(f"This figure tells {len(LOOKS)} models apart, not {len(audits):,}.")
    return audits


def groups_in(audits: dict[str, Audit]) -> list[Any]:
    groups = list(dict.fromkeys(group for audit in audits.values() for group in audit.by_group))
    if len(groups) > MOST_GROUPS:
        raise InputError(
            f"This figure holds {MOST_GROUPS} groups, not {len(groups)}. Audit some of them with "
            f"{option('only_group')}."
        )
    return groups


def looks_of(audits: dict[str, Audit]) -> Iterator[tuple[str, Audit, Look, float]]:
    """Each one's text and look, and how far it stands from the middle of a row."""
    shifts = (np.arange(len(audits)) - (len(audits) - 1) / 2) / (len(audits) + 0.6)
    return zip(told_apart(list(audits), (28, 48)), audits.values(), LOOKS, shifts, strict=False)
