"""What a policy gives each row: a few actions, and the chance of each."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Lottery:
    actions: np.ndarray  # (rows, options)
    chances: np.ndarray  # (rows, options)

    @classmethod
    def sure(cls, actions: np.ndarray) -> "Lottery":
        return cls(actions[:, None], np.ones((len(actions), 1)))

    def mean(self) -> np.ndarray:
        return (self.actions * self.chances).sum(axis=1)

    def drawn(self, uniforms: np.ndarray) -> np.ndarray:
        option = (self.chances.cumsum(axis=1)[:, :-1] <= uniforms[:, None]).sum(axis=1)
        return self.actions[np.arange(len(option)), option]
