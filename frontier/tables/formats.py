"""Kinds of file: their extensions, the extras that they need, and why one could not be read."""

import importlib
from pathlib import Path
from types import ModuleType

from frontier.base.errors import InputError

PARQUET = (".parquet", ".pq")
EXCEL = (".xlsx", ".xlsm")
UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".feather", ".zst", ".tar")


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
