"""The options that commands of every subject share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from frontier.base.errors import InputError

Text = str | None


Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Save = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also save it: as JSON, or as a .csv, .md or .tex table."),
]
Format = Annotated[
    Text, Option("--format", metavar="NAME", help="Print the table as markdown, latex or csv.")
]
Preset = Annotated[str, Option(metavar="NAME", help="The figures' page: neurips, icml or slides.")]
Confidence = Annotated[
    str, Option(metavar="C|none", help="Of the band for the population, where Q is a sample.")
]


def check_saved_as(out: Path | None) -> None:
    """Refuse a suffix that no result is saved with, before the work that would then be lost."""
    from frontier.base.files import table_format_of

    if out:
        table_format_of(out)


def confidence_of(text: str) -> float | None:
    if text == "none":
        return None
    first, *others = numbers(text, "--confidence") or []
    if others:
        raise InputError(f"--confidence takes one number, such as 0.95, or none; not {text!r}.")
    return first


def numbers(text: str | None, option: str) -> list[float] | None:
    if text is None:
        return None
    try:
        return [float(part.replace("_", "?")) for part in text.split(",")]  # Python reads 0_5 as 5
    except ValueError:
        raise InputError(
            f"{option} takes numbers with a decimal point, separated by commas, not {text!r}."
        ) from None
