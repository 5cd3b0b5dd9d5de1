"""A report's folder: which of its files are the report's, and replacing all of them or none."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from html.parser import HTMLParser
from pathlib import Path

from frontier.base.errors import InputError, file_error, option
from frontier.base.files import new_document, read_document, to_json

PAGE, RESULTS, LISTING = "report.html", "results.json", "report-files.json"
TABLES = {"frontiers.csv": "csv", "frontiers.md": "markdown", "frontiers.tex": "latex"}
# The others are in the page and a PNG; `frontier plot` makes a PDF of any of them.
FIGURES = {
    "frontiers": ("pdf", "png"),
    "accuracy": ("pdf", "png"),
    "convergence": ("pdf", "png"),
    "path": ("png",),
    "laws": ("png",),
    "strategy": ("png",),
}
ALWAYS = (PAGE, RESULTS, LISTING, *TABLES, "frontiers.pdf", "frontiers.png")
OWN_FILES = {*ALWAYS, *(f"{name}.{end}" for name, ends in FIGURES.items() for end in ends)}
_SINCE_1_0 = {LISTING, "accuracy.pdf", "accuracy.png"}


def check_folder(folder: Path, names: Iterable[str] = ALWAYS) -> set[str]:
    """Refuse a folder that cannot take these files, and return the earlier report's."""
    change = f"change {option('out')}"
    try:
        nearest = next(p for p in (folder, *folder.absolute().parents) if p.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, and a report needs a directory: {change}.")
        tempfile.TemporaryFile(dir=nearest).close()
        earlier = _earlier_files(folder) & OWN_FILES
        for name in names:
            if (folder / name).is_dir():
                raise InputError(f"{folder / name} is a directory. Move it, or {change}.")
            if name not in earlier and (folder / name).exists():
                raise InputError(
                    f"{folder / name} is not from an earlier report, and this one would replace "
                    f"it. Move it, or {change}."
                )
    except OSError as error:
        raise file_error("write to", folder, error) from error
    return earlier


def write_folder(folder: Path, contents: Mapping[str, bytes]) -> list[Path]:
    """Put these files, and the list of them, in the place of the earlier report's."""
    listing = to_json(new_document("report-files", {"files": list(contents)})) + "\n"
    contents = {**contents, LISTING: listing.encode()}
    stale = check_folder(folder, contents) - contents.keys()
    _replace_together(folder, contents, sorted(name for name in stale if (folder / name).is_file()))
    return [folder / name for name in contents]


def _earlier_files(folder: Path) -> set[str]:
    with suppress(InputError, KeyError, TypeError):
        return {LISTING, *read_document(folder / LISTING, ["report-files"])["files"]}
    if (folder / PAGE).is_file():
        page = _PageOfRelease1()
        page.feed((folder / PAGE).read_text(encoding="utf-8", errors="replace"))
        if page.files:
            return {PAGE, *page.files}
    with suppress(InputError):  # with the list gone, the results still show whose files these are
        is_old = read_document(folder / RESULTS, ["report"]).get("version") == "1.0.0"
        return OWN_FILES - ({PAGE, *_SINCE_1_0} if is_old else set())
    return set()


class _PageOfRelease1(HTMLParser):
    """Release 1.0.0 listed a report's files in its page."""

    files: Collection[str] = ()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "meta" and ("name", "frontier-files") in attrs:
            self.files = (dict(attrs).get("content") or "").split()


def _replace_together(folder: Path, contents: Mapping[str, bytes], stale: list[str]) -> None:
    """Every draft and a copy of every old file are made first, so that any step can be undone."""
    token, is_new = uuid.uuid4().hex[:12], not folder.exists()
    places = {name: Path(os.path.realpath(folder / name)) for name in contents}  # links stay links
    places |= {name: folder / name for name in stale}
    drafts = {name: place.with_name(f".{token}.new.{name}") for name, place in places.items()}
    copies = {name: place.with_name(f".{token}.old.{name}") for name, place in places.items()}
    name = ""
    try:
        with ExitStack() as tidying, ExitStack() as undoing:
            folder.mkdir(parents=True, exist_ok=True)
            if is_new:
                tidying.callback(_quietly, folder.rmdir)  # it goes only if it is empty
            for name, place in places.items():
                tidying.callback(_quietly, drafts[name].unlink)
                tidying.callback(_quietly, copies[name].unlink)
                if name in contents:
                    _write_draft(drafts[name], contents[name], place)
                if place.exists():
                    shutil.copy2(place, copies[name])
            for name, place in places.items():
                undo = partial(copies[name].replace, place) if place.exists() else place.unlink
                if name in contents:
                    drafts[name].replace(place)
                else:
                    place.unlink()
                undoing.callback(undo)
            undoing.pop_all()
    except OSError as error:
        advice = " If a program has it open, close it." * isinstance(error, PermissionError)
        raise InputError(
            f"Cannot write {folder / name}: {error.strerror or error}.{advice} The report was not "
            "written, and any earlier one is kept."
        ) from error


def _quietly(remove: Callable[[], None]) -> None:
    with suppress(OSError):
        remove()


def _write_draft(draft: Path, content: bytes, place: Path) -> None:
    draft.write_bytes(content)
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    if place.exists():
        shutil.copymode(place, draft)
