"""The learner over given rows, in their order and with their outcomes."""

from typing import NamedTuple

import numpy as np

from frontier.base import progress
from frontier.base.compiled import kernel
from frontier.learning.player import Player
from frontier.learning.rounds import Aim, Memory, choose, record
from frontier.learning.runs import CHUNK


class Rows(NamedTuple):
    contexts: np.ndarray
    groups: np.ndarray
    outcomes: np.ndarray
    suggestions: np.ndarray


def play_rows(player: Player, rows: Rows, rng: np.random.Generator) -> np.ndarray:
    """The number of the action that a fresh Player takes at each row."""
    actions = np.empty(len(rows.contexts), dtype=np.int64)
    with progress.task("Replaying the rows", len(actions)) as advance:
        while (start := player.rounds) < len(actions):
            phase_end = player.phase_end
            chunk = slice(start, min(phase_end, start + CHUNK, len(actions)))
            some = Rows(*(column[chunk] for column in rows))
            _play(player.memory, player.aim, some, rng.random(chunk.stop - start), actions[chunk])
            if player.rounds == phase_end:
                player.begin_phase()
            advance(chunk.stop - start)
    return actions


@kernel
def _play(memory: Memory, aim: Aim, rows: Rows, uniforms: np.ndarray, actions: np.ndarray) -> None:
    for t in range(len(actions)):
        actions[t] = choose(memory, aim, rows.contexts[t], rows.suggestions[t], uniforms[t])
        record(memory, rows.contexts[t], rows.groups[t], actions[t], rows.outcomes[t])
