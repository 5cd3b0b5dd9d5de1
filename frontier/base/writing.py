"""The one writer: files are drafted beside their places, and then all take them or none does."""

import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from frontier.base.errors import file_error
from frontier.base.paths import PathLike, resolved

_OWNER = stat.S_IRUSR | stat.S_IWUSR


@contextmanager
def replacing(path: PathLike, *, sources: Collection[Path] = ()) -> Iterator[Path]:
    """Yield a draft, with the suffix of `path`, which takes its place if the block completes."""
    with Replacement(sources=sources) as replacement:
        yield replacement.draft(resolved(path))


class Replacement:
    """Changes to files, which are made when the block completes.

    A file keeps its mode. But nobody may read it, or its draft, who may not read all the `sources`.
    """

    def __init__(self, *, sources: Collection[Path] = ()) -> None:
        self._sources = [os.stat(source) for source in sources if os.path.isfile(source)]
        self._drafts: dict[Path, Path | None] = {}  # by their places; None to remove the file
        self._modes: dict[Path, int] = {}
        self._streams: dict[Path, Path] = {}
        self._tidying = ExitStack()
        self._latest = Path()  # to name in an error

    def draft(self, path: Path) -> Path:
        """An empty file to write, in the place of `path`."""
        self._latest = path
        if _descriptor(path) is not None or (path.exists() and not path.is_file()):
            folder = self._tidying.enter_context(tempfile.TemporaryDirectory())
            self._streams[path] = Path(folder, path.name or "draft")
            return self._streams[path]
        place = Path(os.path.realpath(path))  # a link stays a link
        for missing in reversed([parent for parent in place.parents if not parent.exists()]):
            missing.mkdir(exist_ok=True)
            self._tidying.callback(_quietly, missing.rmdir)  # it goes only if it stays empty
        draft = self._drafts[place] = self._beside(place, path.name)
        mode = stat.S_IMODE(place.stat().st_mode) if place.exists() else None
        draft.touch(self._narrowed(0o666 if mode is None else mode | _OWNER), exist_ok=False)
        status = draft.stat()
        self._modes[draft] = self._narrowed(status.st_mode if mode is None else mode, status.st_gid)
        _quietly(partial(draft.chmod, self._modes[draft] | _OWNER))
        return draft

    def remove(self, path: Path) -> None:
        if path.is_file():
            self._drafts[path] = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: Any, failure: BaseException | None, __: Any) -> None:
        with self._tidying:
            if isinstance(failure, OSError):
                raise file_error("write", self._latest, failure) from failure
            try:
                if failure is None:
                    self._commit()
            except OSError as error:
                raise file_error("write", self._latest, error) from error

    def _commit(self) -> None:
        """Of several files each old one is copied first, so that any step can be undone."""
        undo: dict[Path, Callable[[], object]] = {}
        for place, draft in self._drafts.items():
            self._latest, undo[place] = place, place.unlink
            if draft:
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
                _quietly(partial(draft.chmod, self._modes[draft]))  # some disks have no modes
            if len(self._drafts) > 1 and place.exists():
                copy = self._beside(place, "old")
                copy.touch(_OWNER, exist_ok=False)
                shutil.copy2(place, copy)
                undo[place] = partial(copy.replace, place)
        for path, draft in self._streams.items():  # a stream is written to, and stays one
            self._latest, descriptor = path, _descriptor(path)
            stream = path if descriptor is None else os.dup(descriptor)
            with open(stream, "wb") as sink, draft.open("rb") as source:
                shutil.copyfileobj(source, sink)
        with ExitStack() as undoing:
            for place, draft in self._drafts.items():
                self._latest = place
                if draft:
                    draft.replace(place)
                else:
                    place.unlink()
                if len(self._drafts) > 1:
                    undoing.callback(undo[place])
            undoing.pop_all()

    def _beside(self, place: Path, name: str) -> Path:
        hidden = place.with_name(f".{uuid.uuid4().hex[:12]}.{name[-50:]}")
        self._tidying.callback(_quietly, hidden.unlink)
        return hidden

    def _narrowed(self, mode: int, group: int | None = None) -> int:
        """A group that is not a source's own may do no more than anyone may with that source."""
        for source in self._sources:
            anyone = source.st_mode & stat.S_IRWXO
            members = (
                source.st_mode & stat.S_IRWXG if group in (None, source.st_gid) else anyone << 3
            )
            mode &= stat.S_IRWXU | members | anyone
        return stat.S_IMODE(mode)


def _quietly(step: Callable[[], None]) -> None:
    with suppress(OSError):
        step()


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout stands for. Opening it would truncate it."""
    for _ in range(40):  # links may loop
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if path.is_symlink():
            path = path.parent / path.readlink()
    return None
