"""Compiled kernels on disk.

A kernel's machine code holds every kernel and constant that it uses, but Numba's own cache notices
a change only in the kernel's own file. This one names each file after all that went into it.
"""

import gzip
import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, serialize

from frontier.base.version import __version__


class KernelCache(caching.FunctionCache):
    """A file that cannot be read or written costs a compilation, and nothing else."""

    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        super().__init__(function)
        self._function, self._options = function, options

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stored = self._path(signature, context.codegen()).read_bytes()
            return self._impl.rebuild(context, pickle.loads(gzip.decompress(stored)))
        except Exception:  # damage shows in many ways, and gzip's checksum catches the subtle ones
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        path = self._path(signature, compiled.codegen)
        draft = path.with_name(f"{uuid.uuid4().hex}.tmp")
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(gzip.compress(serialize.dumps(self._impl.reduce(compiled)), 1))
                os.replace(draft, path)
            finally:
                draft.unlink(missing_ok=True)
            self._remove_outdated(path)

    def _path(self, signature: Any, codegen: Any) -> Path:
        """NAME.SOURCE.USE.nbc, where a use is the arguments' types and the processor."""
        function = self._function
        source = _digest(__version__, numba.__version__, self._options, *_source(function, set()))
        checks = os.environ.get("NUMBA_BOUNDSCHECK")
        use = _digest(codegen.magic_tuple(), checks, *map(_layout, signature))
        module, python = function.__module__.rpartition(".")[2], sys.implementation.cache_tag
        return Path(self.cache_path, f"{module}.{function.__name__}-{python}.{source}.{use}.nbc")

    @staticmethod
    def _remove_outdated(current: Path) -> None:
        name, source, _, _ = current.name.rsplit(".", 3)
        for path in current.parent.glob(f"{name}.*.nbc"):
            if source not in path.name:
                path.unlink(missing_ok=True)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _source(value: Any, seen: set[Any]) -> Iterator[object]:
    """A kernel's code, and all the code and constants that it names.

    They are read from memory, since the files may have been replaced since they were imported.
    """
    function = getattr(value, "py_func", value)
    if isinstance(function, FunctionType):
        if function not in seen:
            seen.add(function)
            yield function.__defaults__
            for cell in function.__closure__ or ():
                yield from _source(cell.cell_contents, seen)
            yield from _code(function.__code__, function.__globals__, seen)
    elif isinstance(value, type):
        yield value.__qualname__, getattr(value, "_fields", None)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.tolist()
    elif isinstance(value, int | float | str | tuple | np.generic):
        yield value


def _code(code: CodeType, scope: Mapping[str, Any], seen: set[Any]) -> Iterator[object]:
    yield code.co_code, code.co_names, code.co_varnames
    for constant in code.co_consts:
        yield from _code(constant, scope, seen) if isinstance(constant, CodeType) else [constant]
    named = [scope[name] for name in code.co_names if name in scope]
    for value in named:
        if isinstance(value, ModuleType) and value.__name__.startswith("frontier."):
            members = [vars(value)[name] for name in code.co_names if name in vars(value)]
            named += [member for member in members if not isinstance(member, ModuleType)]
        yield from _source(value, seen)


def _layout(argument: Any) -> object:
    """A type's name leaves out the names of a tuple's fields."""
    if hasattr(argument, "fields"):
        return argument.name, argument.fields, [_layout(member) for member in argument.types]
    return argument.name
