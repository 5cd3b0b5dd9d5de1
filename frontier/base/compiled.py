"""The one way in which frontier compiles a function.

A kernel's machine code holds every kernel and constant that it uses, but Numba's cache notices a
change only in the kernel's own file. Numba names a cached file after its function, so each kernel's
name ends in a digest of all the source that can go into it.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

from frontier.base.version import __version__

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never see NaN or infinity.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "forceinline": True,
}


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the code on disk if there is a place."""
    function.__qualname__ += f"_{_digest(sys.modules[function.__module__])}"
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # nowhere to write: compile in each process
        return cast(Function, numba.njit(**_OPTIONS)(function))


def _digest(module: ModuleType) -> str:
    """Of a module's text and constants, and those of each one whose kernels or tuples it names."""
    parts: list[object] = [__version__, _OPTIONS]
    modules = [module]
    for one in modules:  # the list grows as imports are found
        parts.append(inspect.getsource(one))
        for name, value in vars(one).items():
            if isinstance(value, int | float) or (name.isupper() and isinstance(value, tuple)):
                parts.append((name, value))
            elif (home := _home(value)) and home not in modules:
                modules.append(home)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _home(value: object) -> ModuleType | None:
    if is_jitted(value) or (isinstance(value, type) and issubclass(value, tuple)):
        return sys.modules[value.__module__]
    if isinstance(value, ModuleType) and value.__name__.startswith("frontier."):
        return value
    return None
