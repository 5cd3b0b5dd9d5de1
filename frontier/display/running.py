"""What surrounds every command: shared options, notices, progress, errors and exit codes."""

import inspect
import sys
import warnings
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import typer

from frontier.base.errors import InputError, Interrupted, Notice, SolverError, spelled
from frontier.display.invocation import cut_short, has_spared, invoked
from frontier.display.options import Save, check_saved_as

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
        def work() -> int | None:
            with invoked(function.__name__, options) as given:
                for name, group in groups.items():
                    given[name] = group(**{f.name: given[f.name] for f in fields(group)})
                for p in parameters:
                    if p.annotation is Save:
                        check_saved_as(given[p.name])
                code = function(**{p.name: given[p.name] for p in parameters})
                return code or INTERRUPTED * has_spared()  # a script must not read the older file

        raise typer.Exit(_guarded(work))

    command.__name__, command.__doc__ = function.__name__, function.__doc__
    command.__signature__ = inspect.Signature(list(flattened.values()))  # type: ignore[attr-defined]
    command.__annotations__ = {name: option.annotation for name, option in flattened.items()}
    return command


def _guarded(work: Callable[[], int | None]) -> int:
    from frontier.display import terminal

    def show(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if category is Interrupted:
            cut_short()
        terminal.tell("Notice" if issubclass(category, Notice) else "Warning", str(message))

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
