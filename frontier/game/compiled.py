"""The one way in which frontier compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counts (`_nrt`), which would cost
# more than a small stage game. They never see NaN or infinity.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "_nrt": False,
    "forceinline": True,
}


def kernel(function: Function) -> Function:
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)  # type: ignore[return-value]
    except RuntimeError:  # nowhere to write a cache: compile in each process
        return numba.njit(**_OPTIONS)(function)  # type: ignore[return-value]
