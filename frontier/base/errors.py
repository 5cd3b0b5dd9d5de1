"""What frontier raises, and how it tells a user something that is no error."""

import difflib
import os
import sys
import traceback
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral, Real
from pathlib import Path

ROUNDING = 1e-14


class FrontierError(Exception):
    """The base of every error that frontier raises."""


class InputError(FrontierError, ValueError):
    """Bad input. The message names the cause and the remedy."""


class SolverError(FrontierError, RuntimeError):
    """A solver failed, or its bounds contradict each other. It never means "no"."""


class Notice(UserWarning):
    """Something that the user should know before she relies on a result."""


class Interrupted(Notice):
    """Ctrl-C has cut the work short, so the result is only a part."""


_on_command_line: ContextVar[bool] = ContextVar("on_command_line", default=False)
_kept: ContextVar[list[str] | None] = ContextVar("kept", default=None)
_renamed: ContextVar[Mapping[str, str]] = ContextVar("renamed")


def option(name: str, value: object = ...) -> str:
    """An option, perhaps with a value, as the caller would write it.

    >>> option("time_limit"), option("nature", "observed")
    ('time_limit=', "nature='observed'")
    >>> with spelled(as_flags=True):
    ...     option("drop_missing", True), option("subject_to", None)
    ('--drop-missing', '--subject-to none')
    """
    name = _renamed.get({}).get(name, name)
    if not _on_command_line.get():
        return f"{name}={'' if value is ... else repr(value)}"
    flag = f"--{name.replace('_', '-')}"
    return flag if value is ... or value is True else f"{flag} {'none' if value is None else value}"


@contextmanager
def spelled(*, as_flags: bool = False, **renamed: str) -> Iterator[None]:
    """Within this, options are a command's flags, or have other names, such as outcome="y_true"."""
    flags = _on_command_line.set(as_flags or _on_command_line.get())
    names = _renamed.set({**_renamed.get({}), **renamed})
    try:
        yield
    finally:
        _on_command_line.reset(flags)
        _renamed.reset(names)


@contextmanager
def kept_notices() -> Iterator[list[str]]:
    """Within this, and in this thread alone, notices go to a list for the caller to pass on."""
    notices: list[str] = []
    token = _kept.set(notices)
    try:
        yield notices
    finally:
        _kept.reset(token)


def notify(message: str, kind: type[Notice] = Notice) -> None:
    """Warn, as if from the line of the user's own that called into frontier."""
    if (kept := _kept.get()) is not None:
        kept.append(message)
        return
    package, depth = str(Path(__file__).parents[1]) + os.sep, 1
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if not frame.f_code.co_filename.startswith(package):
            break
        depth += 1
    warnings.warn(message, kind, stacklevel=depth)


def one_of(name: object, known: Collection[str], what: str) -> str:
    """Return `name` if it is known, and otherwise refuse it with the nearest known name."""
    if isinstance(name, str) and name in known:
        return name
    nearest = difflib.get_close_matches(str(name), known, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise InputError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(known)}.")


def number_within(value: object, what: str, low: float = 0.0, high: float = float("inf")) -> float:
    """Return `value` as a finite float in [low, high], or refuse it.

    A float32 is read as it prints, and a rounding error past either end is dropped.
    """
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(str(value) if getattr(value, "itemsize", 8) < 8 else value)
        if low - ROUNDING <= number <= high + ROUNDING and abs(number) != float("inf"):
            return float(min(max(number, low), high))
        value = number
    span = f"between {low:g} and {high:g}" if high < float("inf") else f"of at least {low:g}"
    raise InputError(f"{what} must be a finite number {span}, not {value!r}.")


def whole_number(value: object, what: str, low: int, high: int | None = None) -> int:
    """Return `value` as an int in [low, high], or refuse it. A float such as 1e6 will do."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if whole and not isinstance(value, bool):
        value = number = int(value)  # type: ignore[call-overload]
        if low <= number and (high is None or number <= high):
            return number
    span = f"of at least {low:,}" if high is None else f"between {low:,} and {high:,}"
    raise InputError(f"{what} must be a whole number {span}, not {value!r}.")


def checked_confidence(confidence: float | None) -> float | None:
    if confidence is None:
        return None
    if not (isinstance(confidence, Real) and 0.5 <= float(confidence) < 1):
        raise InputError(
            f"{option('confidence')} is a chance of at least 0.5 and under 1, such as 0.95, not "
            f"{confidence!r}. {option('confidence', None)} skips it."
        )
    return float(confidence)


def checked_jobs(jobs: int | None) -> int | None:
    return None if jobs in (None, -1) else whole_number(jobs, "The number of jobs", 1, 1024)


def file_error(verb: str, path: Path, error: OSError) -> InputError:
    is_misnamed = isinstance(error, FileNotFoundError | IsADirectoryError | NotADirectoryError)
    advice = " Check the path." * is_misnamed
    if verb == "write" and isinstance(error, PermissionError):
        advice = " If a program has it open, close it."
    return InputError(f"Cannot {verb} {path}: {error.strerror or error}.{advice}")
