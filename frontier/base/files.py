"""Versioned JSON documents."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from frontier.base.errors import FrontierError, InputError, file_error
from frontier.base.migration import FORMAT, migrated
from frontier.base.packing import json_pieces, unpacked
from frontier.base.paths import PathLike, resolved
from frontier.base.version import __version__
from frontier.base.writing import replacing

Document = dict[str, Any]

_TABLES = {".csv": "csv", ".md": "markdown", ".tex": "latex"}
_NOT_JSON = {
    *(".csv", ".tsv", ".md", ".tex", ".html", ".htm", ".pdf", ".png", ".svg", ".jpg", ".jpeg"),
    *(".eps", ".xlsx", ".xls", ".docx", ".parquet", ".feather", ".npy", ".npz", ".h5", ".mat"),
    *(".pkl", ".pickle", ".joblib", ".toml", ".xml", ".gz", ".bz2", ".xz", ".zst", ".zip"),
    *(".yaml", ".yml", ".rst", ".rtf", ".doc", ".xlsm", ".ods", ".pq", ".arrow", ".hdf5", ".db"),
    *(".sqlite", ".rds", ".rdata", ".dta", ".sav", ".tif", ".tiff", ".gif", ".webp", ".ps", ".tar"),
}


def new_document(kind: str, body: Document) -> Document:
    return {"format": FORMAT, "kind": kind, "version": __version__, **body}


def to_json(document: Document) -> str:
    return "".join(json_pieces(document))


def table_format_of(path: Path) -> str | None:
    """The format in which a result's table goes there, or None if the result goes as JSON."""
    suffix = path.suffix.lower()
    if suffix in _NOT_JSON and suffix not in _TABLES:
        raise InputError(
            f"A result is saved as .json, .csv, .md or .tex, not {path.suffix}. For a figure, use "
            "save_figure, or give the JSON to frontier plot."
        )
    return _TABLES.get(suffix)


def write_text(path: PathLike, text: str, *, sources: Collection[Path] = ()) -> None:
    with replacing(path, sources=sources) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_document(path: PathLike, document: Document, *, sources: Collection[Path] = ()) -> None:
    path = resolved(path)
    if path.suffix.lower() in _NOT_JSON:
        raise InputError(f"This is saved as JSON, and not as {path.suffix}. End its name in .json.")
    with replacing(path, sources=sources) as draft:
        dump(document, draft)


def dump(document: Document, draft: Path) -> None:
    with draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(json_pieces(document))
        file.write("\n")


def read_document(
    path: PathLike, kinds: Collection[str], advice: Mapping[str, str] | None = None
) -> Document:
    """Read a saved document of one of the given kinds, in today's format whatever the file's.

    `advice` says what to do with some other kinds.
    """
    path = resolved(path)
    try:
        document = json.loads(path.read_bytes(), object_hook=unpacked)
    except OSError as error:
        raise file_error("read", path, error) from error
    except InputError as error:
        raise InputError(f"{path} is damaged ({error}). Save it again.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not complete JSON ({error}). It may be truncated, or a table: save the "
            "result again, as .json."
        ) from error
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise InputError(f"{path} has no format number, so frontier did not save it.")
    if not 1 <= document["format"] <= FORMAT:
        raise InputError(
            f"{path} is in format {document['format']}, and frontier {__version__} reads formats "
            f"1 to {FORMAT}. Upgrade frontier to open files from a newer release."
        )
    if (kind := document.get("kind")) not in list(kinds):
        remedy = (advice or {}).get(str(kind), f"This needs {' or '.join(kinds)}.")
        raise InputError(f"{path} holds a {kind!r} document. {remedy}")
    with reading(path):
        return migrated(document)


def unknown_certificate(name: object) -> InputError:
    return InputError(
        f"This result has a certificate called {name!r}, which frontier {__version__} does not "
        "know. Upgrade frontier to open files from a newer release."
    )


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
