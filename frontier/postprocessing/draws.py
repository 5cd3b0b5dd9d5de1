"""The randomness that picks a row's action where the policy mixes.

Reseeding at each call would give every one-row call the same draw, and the mixture would be lost.
So the draw is a hash of the row's scores and the seed, and a person gets one answer whenever they
are scored. Where many people share their scores, only independent draws can split them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

TIED = 5  # scores tie if a typical row shares its own with this many rows


@dataclass(frozen=True, eq=False)
class Draws:
    key: np.uint64
    stream: np.random.Generator | None

    @classmethod
    def suited_to(cls, scores: np.ndarray, rng: np.random.Generator) -> "Draws":
        return cls(rng.integers(2**64, dtype=np.uint64), rng if are_tied(scores) else None)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy draws afresh, or a model that is loaded for each request would repeat one draw."""
        return _copied, (self.key, self.stream is not None)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """A uniform number in [0, 1) for each row."""
        if self.stream is not None:
            return self.stream.random(len(scores))
        return (pd.util.hash_array(_hashes(scores) ^ self.key) >> 11) / 2**53


def _copied(key: np.uint64, has_stream: bool) -> Draws:
    return Draws(key, np.random.default_rng() if has_stream else None)


def ties_of(scores: np.ndarray) -> np.ndarray:
    """A number for each row, which those with the same scores share."""
    return np.unique(_hashes(scores), return_inverse=True)[1]


def are_tied(scores: np.ndarray) -> bool:
    sizes = np.bincount(ties_of(scores))
    return bool(sizes @ sizes >= TIED * len(scores))


def _hashes(scores: np.ndarray) -> np.ndarray:
    short = scores.astype(np.float32)  # a score's last digits can depend on its batch
    return pd.util.hash_pandas_object(pd.DataFrame(short), index=False).to_numpy()
