"""Versioned JSON documents and atomic writes."""

import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from frontier.base.errors import FrontierError, InputError, file_error
from frontier.base.version import __version__

FORMAT = 1

Document = dict[str, Any]
PathLike = str | os.PathLike[str]


def new_document(kind: str, body: Document) -> Document:
    return {"format": FORMAT, "kind": kind, "version": __version__, **body}


def to_json(document: Document) -> str:
    return json.dumps(document, allow_nan=False)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft path beside `path`, which takes its place only if the block completes."""
    try:
        descriptor = _descriptor(Path(path))
        if descriptor is not None or (Path(path).exists() and not Path(path).is_file()):
            with tempfile.TemporaryDirectory() as folder:  # a stream is written to, and stays one
                yield (draft := Path(folder, Path(path).name))
                stream = path if descriptor is None else os.dup(descriptor)
                with draft.open("rb") as source, open(stream, "wb") as sink:
                    shutil.copyfileobj(source, sink)
            return
        target = Path(os.path.realpath(path))  # a link stays a link
        draft = target.parent / f".{uuid.uuid4().hex[:12]}.{target.name}"
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise file_error("write", Path(path), error) from error


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout stands for. Opening it would truncate it."""
    for _ in range(40):  # links may loop
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if path.is_symlink():
            path = path.parent / path.readlink()
    return None


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_document(path: PathLike, document: Document) -> None:
    write_text(path, to_json(document) + "\n")


def read_document(path: PathLike, kinds: Collection[str]) -> Document:
    """Read a saved document of one of the given kinds."""
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise file_error("read", Path(path), error) from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not complete JSON ({error}). It may be truncated, or a table: save the "
            "result again, as .json."
        ) from error
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise InputError(f"{path} has no format number, so frontier did not save it.")
    if document["format"] != FORMAT:
        raise InputError(
            f"{path} is in format {document['format']}, and frontier {__version__} reads format "
            f"{FORMAT}. Upgrade frontier to open files from a newer release."
        )
    if document.get("kind") not in list(kinds):
        raise InputError(
            f"{path} holds a {document.get('kind')!r} document; this needs {' or '.join(kinds)}."
        )
    return document


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Report a document with missing or misshapen entries as bad input."""
    try:
        yield
    except FrontierError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(
            f"{source} is damaged ({type(error).__name__}: {error}). Save it again."
        ) from error
