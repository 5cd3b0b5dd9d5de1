"""The one way in which frontier compiles a function.

Loading Numba takes longer than solving a small game, so it waits for the first call of a kernel.

A kernel's machine code holds every kernel and constant that it uses, but Numba's cache notices a
change only in the kernel's own file. Numba names a cached file after its function, so each kernel's
name ends in a digest of all the source that can go into it.
"""

import hashlib
import inspect
import sys
import threading
from collections.abc import Callable
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

from frontier.base.version import __version__

Function = TypeVar("Function", bound=Callable[..., Any])

LOADING = 0.3  # about the seconds that Numba takes to load, with a kernel from its cache

# Kernels never see NaN or infinity.
_FAST: dict[str, Any] = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "forceinline": True,
}
_EXACT = _FAST | {"fastmath": {"nnan", "ninf", "nsz"}}  # none of these changes a rounding


class _Compiler:
    """What Numba has yet to be told of, and how long Python has run in its place."""

    def __init__(self) -> None:
        self._lock, self._is_loaded, self._interpreted = threading.Lock(), False, 0.0
        self._waiting: list[tuple[Callable[..., Any], Callable[..., Any], Any]] = []
        self.names: set[Callable[..., Any]] = set()

    def declare(
        self, name: Callable[..., Any], function: Callable[..., Any], options: dict[str, Any]
    ) -> None:
        """Where a kernel calls `name`, it will get the code of `function`."""
        function.__qualname__ = f"{function.__name__}_{_digest(sys.modules[function.__module__])}"
        with self._lock:
            self._waiting.append((name, function, options))
            self.names.add(name)

    def entry(self, function: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
        """The code that Python calls. Only this needs wrappers, which are slow to compile."""
        import numba
        from numba.extending import overload

        with self._lock:
            self._is_loaded = True
            while self._waiting:
                name, callee, its_options = self._waiting.pop()
                overload(name, jit_options=its_options, strict=False)(_always(callee))
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # nowhere to write: compile in each process
            return numba.njit(**options)(function)

    def is_worth_it(self, seconds: float) -> bool:
        self._interpreted += seconds
        return self._is_loaded or self._interpreted > LOADING


_compiler = _Compiler()


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the code on disk if there is a place."""
    return _on_first_call(function, _FAST)


def plain(function: Function) -> Function:
    """A function that kernels may call, and that Python runs as it is, to the same digits.

    It may call only other plain functions.
    """
    _compiler.declare(function, function, _EXACT)
    return function


def quickest(function: Function) -> Callable[[float], Function]:
    """Given the seconds that Python would take, this plain function or else its compiled form.

    Python runs it until the process has spent as long in that way as loading Numba would take.
    """
    compiled = _on_first_call(function, _EXACT)
    return lambda seconds: compiled if _compiler.is_worth_it(seconds) else function


def _on_first_call(function: Function, options: dict[str, Any]) -> Function:
    entry = None

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        nonlocal entry
        if entry is None:
            entry = _compiler.entry(function, options)
        return entry(*arguments, **keywords)

    _compiler.declare(call, function, options)
    return cast(Function, call)


def _always(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *types, **named_types: function


def _digest(module: ModuleType) -> str:
    """Of a module's text and constants, and those of each one whose kernels or tuples it names."""
    parts: list[object] = [__version__, inspect.getsource(sys.modules[__name__])]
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
    is_kernel = isinstance(value, FunctionType) and value in _compiler.names
    is_jitted = type(value).__module__.startswith("numba.") and hasattr(value, "py_func")
    if is_kernel or is_jitted or (isinstance(value, type) and issubclass(value, tuple)):
        return sys.modules[value.__module__]
    if isinstance(value, ModuleType) and value.__name__.startswith("frontier."):
        return value
    return None
