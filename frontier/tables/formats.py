"""Kinds of file: their extensions, the extras that they need, and why one could not be read."""

import importlib
import re
from pathlib import Path
from types import ModuleType

from frontier.base.errors import InputError

PARQUET = (".parquet", ".pq")
EXCEL = (".xlsx", ".xlsm")
UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".feather", ".zst", ".tar")

_SAVE = "Save the table as CSV, Parquet or .xlsx."
# How a file starts, what it then is, and the extensions under which it is read, or else the remedy.
_SIGNATURES: tuple[tuple[bytes, str, tuple[str, ...] | str], ...] = (
    (
        rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|html|head|body|meta|table)",
        "a web page or XML",
        "If it was downloaded, use the link to the raw file, and sign in if the site asks.",
    ),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the table with: git lfs pull"),
    (rb'\s*(\[\s*)?\{\s*"', "JSON", _SAVE),
    (rb"%PDF", "a PDF", _SAVE),
    (rb"\xd0\xcf\x11\xe0", "an old or password-protected workbook", _SAVE),
    (rb"(?s)PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/)", "a workbook", EXCEL),
    (rb"PK\x03\x04", "a ZIP archive", (".zip", *EXCEL)),
    (rb"PAR1", "Parquet", PARQUET),
    (rb"\x1f\x8b", "compressed", (".gz",)),
    (rb"BZh\d", "compressed", (".bz2",)),
    (rb"\xfd7zXZ", "compressed", (".xz",)),
)


def mistaken_format(path: Path) -> InputError | None:
    """For a file that could not be read: the cause, if it is not what its name says."""
    if not path.is_file():  # a pipe cannot be read again
        return None
    with path.open("rb") as stream:
        start = stream.read(1024)
    for signature, what, remedy in _SIGNATURES:
        if re.match(signature, start):
            if isinstance(remedy, str):
                return InputError(f"{path} is {what}, and no table that frontier reads. {remedy}")
            if path.suffix.lower() in remedy:
                return None
            return InputError(f"{path} is {what}, despite its name. End the name in {remedy[0]}.")
    return None


def damaged(path: Path, expected: str, cause: object) -> InputError:
    return InputError(
        f"{path} is not {expected} ({cause}). It may be damaged or truncated, or have the wrong "
        "extension. Save or download it again."
    )


def from_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise InputError(
            f"This file needs the extra blackwell-frontier[{extra}]. To add it, run: "
            f"pip install {package}"
        ) from error
