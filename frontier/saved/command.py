"""The commands on saved results: plot and verify."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from frontier.base.errors import InputError, option, spelled
from frontier.base.files import table_format_of, write_text
from frontier.display import terminal
from frontier.display.invocation import command_inputs, further_input
from frontier.display.options import Json, Preset, Text
from frontier.display.running import NO, UNDECIDED

_FIGURE = "frontiers, fan, awareness, convergence, path, laws, strategy… Default: the result's own."
_FOR_TABLES = "For a table"


def _table(help: str, metavar: str) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel=_FOR_TABLES)


def plot(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Saved results, or reports' folders.")
    ],
    out: Annotated[
        Path,
        Option(metavar="FILE", help="A .pdf, .svg or .png; or a .tex, .md or .csv."),
    ],
    figure: Annotated[Text, Option(metavar="NAME", help=_FIGURE)] = None,
    preset: Preset = "neurips",
    label: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name for each result; repeat it."),
    ] = None,
    layout: Annotated[
        Text, Option(metavar="panels|overlay", help="How several results share the page.")
    ] = None,
    x: Annotated[Text, Option(metavar="tau|delta", help="The frontiers' horizontal axis.")] = None,
    audit: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A saved audit, trade-off or correction to mark; repeat it."),
    ] = None,
    run: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A saved simulation to mark; repeat it.")
    ] = None,
    nature: Annotated[
        Text, Option(metavar="NAME", help="Draw this Nature; for frontiers, a list.")
    ] = None,
    tau: Annotated[float | None, Option(metavar="T", help="Draw this level of τ.")] = None,
    delta: Annotated[float | None, Option(metavar="D", help="Draw this level of δ.")] = None,
    panel: Annotated[
        Text, Option(metavar="NAME", help="The corrector's gap, loss or shield alone.")
    ] = None,
    arrow: Annotated[
        list[str] | None, Option(metavar="FROM=TO", help="Join two models by name; repeat it.")
    ] = None,
    digits: Annotated[int | None, _table("The decimals of each figure.", "N")] = None,
    column: Annotated[
        list[str] | None, _table("Keep this column, perhaps renamed; repeat it.", "NAME[=HEADING]")
    ] = None,
    row: Annotated[
        list[str] | None, _table("Keep the rows with these cells; repeat it.", "COLUMN=LIST")
    ] = None,
    caption: Annotated[Text, _table("The table's title.", "TEXT")] = None,
    table_label: Annotated[Text, _table("Its LaTeX label, after tab:.", "NAME")] = None,
    no_notes: Annotated[
        bool, Option("--no-notes", help="Leave out the notes.", rich_help_panel=_FOR_TABLES)
    ] = False,
    json: Json = False,
) -> None:
    """Draw saved results, or put them in one table, without solving again."""
    from frontier.display.figures import save_figure
    from frontier.display.tables import to_table

    results = _results(files, label)
    asked: dict[str, Any] = {"figure": figure, "layout": layout, "x": x, "nature": nature}
    asked |= {"tau": tau, "delta": delta, "panel": panel}
    asked |= {"audits": _marks(audit), "runs": _marks(run), "arrows": arrow and _arrows(arrow)}
    headings = column and {name: new or name for name, _, new in (c.partition("=") for c in column)}
    shape: dict[str, Any] = {"digits": digits, "columns": headings, "caption": caption}
    shape |= {
        "label": table_label,
        "notes": False if no_notes else None,
        "rows": row and _rows(row),
    }
    with (
        spelled(audits="audit", runs="run", arrows="arrow"),
        spelled(columns="column", rows="row", label="table_label", notes="no_notes"),
    ):
        if out.suffix.lower() in (".tex", ".md", ".csv"):
            _refuse(asked, f"a figure, and {out} is a table")
            text = to_table(results, table_format_of(out) or "", **_given(shape))
            write_text(out, text, sources=command_inputs())
        else:
            _refuse(shape, f"a table, and {out} is a figure")
            save_figure(results, out, preset=preset, **asked)
    terminal.wrote("plot", out, json=json)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(options: dict[str, Any], purpose: str) -> None:
    for name in _given(options):
        raise InputError(f"{option(name)} is for {purpose}.")


def _rows(texts: list[str]) -> dict[str, list[Any]]:
    def cell(text: str) -> Any:
        with suppress(ValueError):
            return float(text)
        return text

    for text in (text for text in texts if "=" not in text):
        raise InputError(f"--row takes a column and its cells, as in tau=0,0.5, not {text!r}.")
    pairs = (text.partition("=") for text in texts)
    return {name: list(map(cell, cells.split(","))) for name, _, cells in pairs}


def _arrows(texts: list[str]) -> list[tuple[str, str]]:
    for text in (text for text in texts if "=" not in text):
        raise InputError(f"--arrow takes two models' names, as in model=corrected, not {text!r}.")
    return [(start, end) for start, _, end in (text.partition("=") for text in texts)]


def _loaded(path: Path) -> Any:
    from frontier.saved.loading import file_at, load_to_draw

    return load_to_draw(further_input(str(file_at(path))) if path.is_dir() else path)


def _results(files: list[Path], labels: list[str] | None) -> Any:
    if labels and not len(files) == len(labels) == len(set(labels)):
        raise InputError("Give --label once for each file, with a different name for each.")
    results = [_loaded(file) for file in files]
    if len(files) == 1 and not labels:
        return results[0]
    return dict(zip(labels or _names(files), results, strict=True))


def _names(files: list[Path]) -> list[str]:
    """By the files, or by their folders, since every report's file has the same name."""
    from frontier.display.several import numbered

    stems, folders = [file.stem for file in files], [file.absolute().parent.name for file in files]
    if len(set(stems)) == len(files):
        return stems
    if len(set(folders)) == len(files):
        return folders
    return numbered([f"{folder}/{stem}" for folder, stem in zip(folders, stems, strict=True)])


def _marks(files: list[Path] | None) -> list[Any] | None:
    from frontier.display.several import named

    results = [_loaded(file) for file in files or []]
    return [one for result in results for one in (named(result) or {"": result}).values()] or None


def verify(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="A saved frontier, check or sweep, or a report's folder."),
    ],
    json: Json = False,
) -> int:
    """Recheck the evidence in a saved result. Exits 1 if it is unsound, and 3 if partly checked."""
    from frontier.base.codec import encode
    from frontier.base.files import new_document
    from frontier.saved.loading import verify

    result = verify(file)
    terminal.say(new_document("verify", encode(result)) if json else str(result))
    return NO if not result.sound else UNDECIDED if result.not_rechecked else 0
