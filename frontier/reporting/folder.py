"""A report's folder: which of its files are the report's, and replacing all of them or none."""

import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from frontier.base.errors import InputError, file_error, option
from frontier.base.files import Document, dump, new_document, read_document
from frontier.base.paths import resolved
from frontier.base.writing import Replacement
from frontier.display.invocation import command_inputs

PAGE, RESULTS, LISTING = "report.html", "results.json", "report-files.json"
TABLES = {"frontiers.csv": "csv", "frontiers.md": "markdown", "frontiers.tex": "latex"}
# The others are in the page and a PNG; `frontier plot` makes a PDF of any of them.
FIGURES = {
    "frontiers": ("pdf", "png"),
    "fan": ("pdf", "png"),
    "awareness": ("png",),
    "accuracy": ("pdf", "png"),
    "convergence": ("pdf", "png"),
    "path": ("png",),
    "laws": ("png",),
    "strategy": ("png",),
}
ALWAYS = (PAGE, RESULTS, LISTING, *TABLES, "frontiers.pdf", "frontiers.png")
OWN_FILES = {*ALWAYS, *(f"{name}.{end}" for name, ends in FIGURES.items() for end in ends)}


def check_folder(folder: Path, names: Iterable[str] = ALWAYS) -> set[str]:
    """Refuse a folder that cannot take these files, and return the earlier report's."""
    folder, change = resolved(folder), f"change {option('out')}"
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


def write_folder(folder: Path, contents: Mapping[str, bytes | Document]) -> list[Path]:
    """Put these files, and the list of them, in the place of the earlier report's."""
    folder = resolved(folder)
    contents = {**contents, LISTING: new_document("report-files", {"files": list(contents)})}
    stale = check_folder(folder, contents) - contents.keys()
    try:
        with Replacement(sources=command_inputs()) as replacement:
            for name, content in contents.items():
                draft = replacement.draft(folder / name)
                if isinstance(content, bytes):
                    draft.write_bytes(content)
                else:
                    dump(content, draft)
            for name in sorted(stale):
                replacement.remove(folder / name)
    except InputError as error:
        raise InputError(
            f"{error} The report was not written, and any earlier one is kept."
        ) from error
    return [folder / name for name in contents]


def _earlier_files(folder: Path) -> set[str]:
    """Only the list shows that a file is a report's, and not the user's own of the same name."""
    with suppress(InputError, KeyError, TypeError):
        return {LISTING, *read_document(folder / LISTING, ["report-files"])["files"]}
    return set()
