"""The randomness that picks a row's answer where the policy mixes.

Reseeding at each call would give every one-row call the same draw, and the mixture would be lost.
So the draw is a hash of the row's scores and the seed, and a person gets one answer whenever they
are scored. Where many people share their scores, that cannot split them. Then the batch and the
row's place in it count too and, in a batch too small to differ from the next, so does the call.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

TIED = 5  # scores tie if a typical row shares its own with this many rows
SMALL_BATCH = 10


@dataclass(eq=False)
class Draws:
    key: np.uint64
    are_tied: bool
    is_seeded: bool
    calls: int = 0
    _last: tuple[int, set[str]] = field(default_factory=lambda: (0, set()))

    @classmethod
    def suited_to(cls, scores: np.ndarray, rng: np.random.Generator, is_seeded: bool) -> "Draws":
        sizes = np.unique(_hashes(scores), return_counts=True)[1]
        are_tied = bool(sizes @ sizes >= TIED * len(scores))
        return cls(rng.integers(2**64, dtype=np.uint64), are_tied, is_seeded)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.key, self.are_tied, self.is_seeded, self.calls)

    def __call__(self, scores: np.ndarray, method: str, random_state: Any = None) -> np.ndarray:
        """A uniform number in [0, 1) for each row."""
        if random_state is not None:
            return check_random_state(random_state).random(len(scores))
        hashes = _hashes(scores) ^ self.key
        if not self.are_tied:
            return (pd.util.hash_array(hashes) >> 11) / 2**53
        batch = int(pd.util.hash_array(hashes + np.arange(len(hashes), dtype=np.uint64)).sum())
        turn = self._turn(batch, method) if len(scores) < SMALL_BATCH else 0
        return np.random.default_rng([batch, turn]).random(len(scores))

    def _turn(self, batch: int, method: str) -> int:
        """`predict` and `predict_proba` share a turn, so that they agree about one person."""
        if batch != self._last[0] or method in self._last[1]:
            self.calls, self._last = self.calls + 1, (batch, set())
        self._last[1].add(method)
        return self.calls


def _restored(key: np.uint64, are_tied: bool, is_seeded: bool, calls: int) -> Draws:
    """With no seed a copy counts from anywhere, or one loaded for each request would repeat."""
    start = calls if is_seeded else int(np.random.default_rng().integers(2**62))
    return Draws(key, are_tied, is_seeded, start)


def _hashes(scores: np.ndarray) -> np.ndarray:
    short = scores.astype(np.float32)  # a score's last digits can depend on its batch
    return pd.util.hash_pandas_object(pd.DataFrame(short), index=False).to_numpy()
