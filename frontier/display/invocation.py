"""A command's paths, resolved as they enter, and what its output takes from its inputs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import combinations, count
from pathlib import Path
from typing import Any

from frontier.base.errors import InputError, notify, option
from frontier.base.origin import Origin, origin_of
from frontier.base.paths import is_same_file, resolved

_OUTPUTS = ("out", "save", "checkpoint")


@dataclass
class _Invocation:
    inputs: tuple[Path, ...] = ()
    origin: Origin | None = None
    outputs: Mapping[str, Path] = field(default_factory=dict)
    is_cut_short: bool = False
    has_spared: bool = False


_running: ContextVar[_Invocation] = ContextVar("running", default=_Invocation())  # noqa: B039


@contextmanager
def invoked(command: str, options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the options with their paths resolved, unless one would overwrite another."""
    given = {name: _with_paths_resolved(value) for name, value in options.items()}
    outputs = {name: given[name] for name in _OUTPUTS if isinstance(given.get(name), Path)}
    inputs = tuple(
        path
        for name, value in given.items()
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, Path) and name not in _OUTPUTS
    )
    _refuse_overwriting(inputs, outputs)
    is_kept = outputs or given.get("json")  # or else nobody will read the tables' hashes
    origin = origin_of(f"frontier {command}", given) if is_kept else None
    token = _running.set(_Invocation(inputs, origin, outputs))
    try:
        yield given
    finally:
        _running.reset(token)


def command_inputs() -> tuple[Path, ...]:
    """The files that the running command reads. What it writes is no easier to read than they."""
    return _running.get().inputs


def further_input(name: str) -> Path:
    """A file that an option names within its text. It is guarded and recorded as the others are."""
    running, path = _running.get(), resolved(name)
    _refuse_overwriting((path,), running.outputs)
    running.inputs += (path,)
    if running.origin:
        running.origin["tables"] += origin_of("", {"file": path})["tables"]
    return path


def command_origin() -> Origin | None:
    return _running.get().origin


def cut_short() -> None:
    _running.get().is_cut_short = True


def sparing(out: Path) -> Path:
    """Where the result goes. After Ctrl-C it is only a part, and never replaces what is there."""
    if not (_running.get().is_cut_short and out.exists()):
        return out
    names = (out.with_stem(f"{out.stem}-partial{f'-{n}' * (n > 1)}") for n in count(1))
    beside = next(name for name in names if not name.exists())
    notify(f"{out} stays as it was, and this part of the result goes to {beside.name}.")
    _running.get().has_spared = True
    return beside


def has_spared() -> bool:
    return _running.get().has_spared


def _with_paths_resolved(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_paths_resolved, value))
    return resolved(value) if isinstance(value, Path) else value


def _refuse_overwriting(inputs: tuple[Path, ...], outputs: Mapping[str, Path]) -> None:
    for name, out in outputs.items():
        for source in inputs:
            if source.is_file() and is_same_file(source, out):
                raise InputError(
                    f"{option(name)} would overwrite the input {source}. Choose another name."
                )
    for first, second in combinations(outputs, 2):
        if is_same_file(outputs[first], outputs[second]):
            raise InputError(
                f"{option(second)} would overwrite the file of {option(first)}, {outputs[first]}. "
                "Choose another name."
            )
