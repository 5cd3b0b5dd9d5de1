"""Where a result came from: the call, its options, its tables, and the libraries' versions.

An origin is shared with its result, so it holds no folder's name and no row of a table.
"""

import hashlib
import inspect
import math
import os
import platform
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, wraps
from pathlib import Path, PurePath
from typing import Any, ParamSpec, TypeVar

from frontier.base.paths import resolved
from frontier.base.version import __version__

Origin = dict[str, Any]
P = ParamSpec("P")
T = TypeVar("T")

LIBRARIES = ("numpy", "scipy", "pandas", "numba", "highspy", "pyscipopt", "scikit-learn")
MOST_ITEMS = 1_001  # of an option; a longer one is recorded by its hash

_FILES = {"path", "file"}
_COLUMNS = {
    *("X", "y", "features", "forecasts", "predictions", "y_true", "sensitive_features"),
    *("sample_weight", "counts", "strata", "masses", "conditionals", "outcome_rates", "contexts"),
    "laws",
}
# They change no result.
_UNRECORDED = {"self", "cls", "out", "save", "checkpoint", "jobs", "json", "table_format"}


def recorded(function: Callable[P, T]) -> Callable[P, T]:
    """Give what a public function returns an `origin`, made from its arguments."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        result = function(*arguments, **keywords)
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        return with_origin(result, origin_of(function.__qualname__, bound.arguments))

    return call


def origin_of(call: str, arguments: Mapping[str, Any]) -> Origin:
    tables: list[dict[str, Any]] = []
    options = {}
    for name, value in arguments.items():
        if name in _FILES and isinstance(value, str):
            value = resolved(value)
        is_column = name in _COLUMNS and not isinstance(value, str | None)
        if is_column and _FILES.isdisjoint(arguments):
            tables.append({"name": name, "sha256": _hash_of_values(value)})
        elif name not in _UNRECORDED:
            options[name] = _described(value, tables)
    distinct = {tuple(table.values()): table for table in tables}
    return {"call": call, "options": options, "tables": list(distinct.values())}


def with_origin(result: T, origin: Origin | None) -> T:
    """The result itself. The results within it, which can be saved alone, share its origin."""
    if hasattr(type(result), "origin"):
        vars(result)["origin"] = origin
    for name in ("frontier", "frontiers", "accuracy", "fan", "audits", "settings"):
        parts = getattr(result, "__dict__", {}).get(name)
        for part in parts if isinstance(parts, tuple) else [parts]:
            if is_dataclass(part):
                with_origin(part, origin)
    return result


def completed(origin: Origin | None) -> Origin | None:
    """A new origin gets its versions only when it is read, since looking them up takes time."""
    if origin is None or "versions" in origin:
        return origin
    return origin | {"versions": dict(library_versions())}


@cache
def library_versions() -> dict[str, str]:
    from importlib.metadata import PackageNotFoundError, version

    versions = {"frontier": __version__, "python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions


def is_source(path: Path, origin: Origin | None) -> bool:
    """Whether this file is one of the origin's tables."""
    named = [table for table in (origin or {}).get("tables", ()) if table["name"] == path.name]
    return bool(named) and os.path.isfile(path) and _table(path) in named


def _table(path: Path) -> dict[str, Any]:
    """A stream has no hash, since it can be read only once."""
    digest = None
    if os.path.isfile(path):
        with suppress(OSError), path.open("rb") as file:  # reading it will report the error
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {"name": path.name, "sha256": digest}


def _described(value: Any, tables: list[dict[str, Any]]) -> Any:
    """An option as JSON. Each table that it names, or that it came from, is added to `tables`."""
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, Enum):
        return value.value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return PurePath(value).name if os.path.isabs(value) and os.path.exists(value) else value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, os.PathLike):
        tables.append(_table(path := resolved(value)))
        return path.name
    if hasattr(type(value), "origin"):  # a Q or a result
        origin = vars(value).get("origin") or {}
        tables += origin.get("tables", ())
        return {"call": origin.get("call"), "options": origin.get("options")}
    if getattr(value, "shape", None) == ():
        return _described(value.item(), tables)
    if _is_data(value) and math.prod(getattr(value, "shape", None) or [len(value)]) > MOST_ITEMS:
        return {"sha256": _hash_of_values(value)}
    if isinstance(value, Mapping):
        return {str(getattr(k, "name", k)): _described(v, tables) for k, v in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple | range) or hasattr(value, "tolist"):
        return [_described(item, tables) for item in value]
    name = getattr(value, "__name__", type(value).__name__)
    if hasattr(value, "get_params"):
        return {name: _described(value.get_params(deep=False), tables)}
    if is_dataclass(value):
        return {name: {f.name: _described(getattr(value, f.name), tables) for f in fields(value)}}
    return name


def _is_data(value: Any) -> bool:
    is_array = bool(getattr(value, "shape", None))
    return is_array or isinstance(value, list | tuple | range | Mapping)


def _hash_of_values(data: Any) -> str:
    """Of a column or a table in memory. It is the same for the same values in the same type."""
    import numpy as np

    digest = hashlib.sha256()
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        for name in getattr(data, "column_names", None) or getattr(data, "columns", data):
            digest.update(f"{name}\0{_hash_of_values(data[name])}".encode())
        return digest.hexdigest()
    if hasattr(data, "tocsr"):
        rows = data.tocsr()
        return _hash_of_values({"at": rows.indptr, "in": rows.indices, "values": rows.data})
    try:
        array = np.asarray(data)
    except ValueError:  # its rows differ in length
        array = np.fromiter(data, dtype=object)
    digest.update(f"{array.dtype.str}{array.shape}".encode())
    if array.dtype != object:
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    else:
        digest.update("\0".join(map(str, array.ravel().tolist())).encode(errors="replace"))
    return digest.hexdigest()
