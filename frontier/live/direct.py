"""Quick calls of a kernel from a Python loop."""

from collections.abc import Callable
from typing import Any

import numba


class Direct:
    """Calls a kernel as compiled for its first call, so every call must have the same types.

    Numba would work out the type of each array in every call, which takes longer than a round.
    """

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self.call: Callable[..., Any] = self._first_call if hasattr(kernel, "compile") else kernel

    def _first_call(self, *arguments: Any) -> Any:
        self.call = self._kernel.compile(tuple(map(numba.typeof, arguments)))
        return self.call(*arguments)
