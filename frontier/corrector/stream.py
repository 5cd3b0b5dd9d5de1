"""The corrector over given rows, in compiled chunks."""

from collections.abc import Iterable

import numpy as np

from frontier.base import progress
from frontier.corrector.history import History
from frontier.corrector.rounds import NO_OUTCOME, play
from frontier.corrector.state import State

CHUNK = 2**14


def play_rows(
    state: State,
    suggestions: np.ndarray,
    families: np.ndarray,
    outcomes: np.ndarray,
    chances: Iterable[np.ndarray] | None,
) -> tuple[np.ndarray, History]:
    """The forecasts of a fresh corrector, which learns each row's answers before the next row.

    `families[f, row]` is the row's group in family f, and an outcome that never comes is NaN.
    `chances` come in consecutive blocks of rows; with None, it sees the groups themselves.
    """
    rows, groups = len(suggestions), len(state.groups)
    forecasts, history, is_known = np.empty(rows), History(), chances is None
    suggestions, outcomes = np.array(suggestions), np.nan_to_num(outcomes, nan=NO_OUTCOME)
    blocks, block, start = iter(chances or ()), np.empty((0, groups)), 0
    with progress.task("Correcting the rows", rows) as advance:
        while start < rows:
            if start == history.due:
                history.take(state)
            stop = min(start + CHUNK, history.due, rows)
            if not is_known:
                block = block if len(block) else np.array(next(blocks), order="C")
                stop = min(stop, start + len(block))
            chunk, members = slice(start, stop), np.zeros((stop - start, groups))
            members[np.arange(len(members)), families[:, chunk]] = 1.0
            told = members if is_known else block[: len(members)]
            answers = members, outcomes[chunk]
            play(tuple(state), suggestions[chunk], told, is_known, *answers, forecasts[chunk])
            advance(len(members))
            start, block = stop, block[len(members) :]
    return forecasts, history
