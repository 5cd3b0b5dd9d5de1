"""What surrounds every command: shared options, notices, progress, errors and exit codes."""

import inspect
import sys
import warnings
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import typer

from frontier.base.errors import InputError, Notice, SolverError, spelled

NO, BAD_INPUT, UNDECIDED, FAILED, INTERRUPTED = 1, 2, 3, 4, 130

Command = Callable[..., int | None]


def as_command(function: Command) -> Callable[..., None]:
    """A parameter whose type is a dataclass of options stands for all of those options."""
    parameters = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in parameters if is_dataclass(p.annotation)
    }
    # An option of both a group and the command, as the seed may be, is given once and reaches both.
    flattened = {
        option.name: option.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for p in parameters
        for option in (
            inspect.signature(p.annotation).parameters.values() if p.name in groups else [p]
        )
    }

    def command(**options: Any) -> None:
        paths = options.get("file"), options.get("out")
        for name, group in groups.items():
            options[name] = group(**{f.name: options[f.name] for f in fields(group)})

        def work() -> int | None:
            protect(*paths)
            return function(**{p.name: options[p.name] for p in parameters})

        raise typer.Exit(_guarded(work))

    command.__name__, command.__doc__ = function.__name__, function.__doc__
    command.__signature__ = inspect.Signature(list(flattened.values()))  # type: ignore[attr-defined]
    command.__annotations__ = {name: option.annotation for name, option in flattened.items()}
    return command


def protect(source: Path | None, out: Path | None) -> None:
    if source and out and source.exists() and out.exists() and source.samefile(out):
        raise InputError(f"--out would overwrite the input {source}. Choose another name.")


def _guarded(work: Callable[[], int | None]) -> int:
    from frontier.display import terminal

    def show(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        terminal.tell("Notice" if category is Notice else "Warning", str(message))

    try:
        with warnings.catch_warnings(), terminal.progress_bars(), spelled(as_flags=True):
            warnings.simplefilter("always", Notice)
            warnings.showwarning = show
            return work() or 0
    except InputError as error:
        terminal.tell("Error", str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        terminal.tell("Stopped", "interrupted before there was a result.")
        return INTERRUPTED
    except Exception as error:
        if not isinstance(error, SolverError | MemoryError):
            sys.excepthook(type(error), error, error.__traceback__)
        terminal.tell("Failed", f"{error or type(error).__name__} This is not a verdict.")
        return FAILED
