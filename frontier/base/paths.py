"""Paths as they enter, from Python or from the command line."""

import os
from pathlib import Path

from frontier.base.errors import InputError

PathLike = str | os.PathLike[str]


def resolved(path: PathLike) -> Path:
    """The path with no ~ and no step back, so that every later step means the same file by it.

    Its last name stays as given, though it be a link: the suffix says what format is wanted.
    """
    if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path):
        raise InputError(f"A path is text or a pathlib.Path, not {repr(path)[:80]}.")
    whole = Path(os.path.expanduser(os.fsdecode(path)))  # which, unlike pathlib, allows ~notes.csv
    if ".." not in whole.parts:
        return whole
    if whole.name == "..":
        return Path(os.path.realpath(whole))
    return Path(os.path.realpath(whole.parent), whole.name)


def is_same_file(first: Path, second: Path) -> bool:
    """Whether writing one would replace the other. Neither need exist yet."""
    if os.path.exists(first) and os.path.exists(second):
        return first.is_file() and first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)
