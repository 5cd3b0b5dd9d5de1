"""Results go to standard output; progress, notices and errors go to standard error."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from frontier.base import progress
from frontier.base.errors import InputError, one_of
from frontier.base.files import Document, new_document, to_json
from frontier.base.printing import printable
from frontier.display.invocation import sparing

if TYPE_CHECKING:
    from rich.console import Console

    from frontier.display.formats import Table
    from frontier.display.result import Result

_COLOURS = {"Error": "red", "Failed": "red", "Wrote": "green"}


def _console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    stream: Any = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, highlight=False, width=None if stream.isatty() else 200)


def _text(words: str, style: str = "") -> Any:
    """Users' labels are neither markup nor escape codes."""
    from rich.text import Text

    return Text("\n".join(map(printable, words.split("\n"))), style)


def tell(kind: str, message: str) -> None:
    heading = _text(f"{kind}: ", f"bold {_COLOURS.get(kind, 'yellow')}")
    _console(stderr=True).print(_text("").append(heading).append(_text(message)), soft_wrap=True)


def say(content: "str | Document | Result") -> None:
    """Print text, or else JSON."""
    from frontier.display.result import document_of

    if isinstance(content, str):
        _console().print(_text(content), soft_wrap=True)
    else:
        print(to_json(content if isinstance(content, dict) else document_of(content)))


def wrote(kind: str, out: Path, *, json: bool, **more: Any) -> None:
    if json:
        say(new_document(kind, {"out": str(out), **more}))
    tell("Wrote", str(out))


def check_format(table_format: str | None, json: bool) -> None:
    if table_format is not None:
        one_of(table_format, ("text", "markdown", "latex", "csv"), "format")
        if json:
            raise InputError("Give either --json or --format.")


def show(
    result: "Result",
    *,
    json: bool,
    table_format: str | None = None,
    out: Path | None = None,
    tables: "Sequence[Table] | None" = None,
    after: Sequence[str] = (),
) -> None:
    from frontier.display.tables import tables_of, to_table

    with saving(result, out):
        if json:
            say(result)
        elif table_format:
            if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
                sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # as in a file
            print(to_table(result, table_format).rstrip("\n"))
        else:
            for table in tables or tables_of(result):
                _show_table(table)
            for paragraph in after:
                say(paragraph + "\n" * ("\n" in paragraph))


@contextmanager
def saving(result: "Result", out: Path | None, write: Any = None) -> Iterator[None]:
    """Save, and then print within this. It is printed even if it cannot be saved."""
    try:
        if out:
            (write or save)(result, sparing(out))
    finally:
        yield


def save(result: Any, out: Path) -> None:
    from frontier.display.result import save_result

    save_result(result, out)


def _show_table(table: "Table") -> None:
    from rich import box
    from rich.table import Table as Grid

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, is_numeric in zip(table.columns, table.numeric, strict=True):
        grid.add_column(_text(name), justify="right" if is_numeric else "left", overflow="fold")
    for row in table.rows:
        grid.add_row(*map(_text, row))
    console = _console()
    console.print(_text(table.title, "bold"))
    console.print(grid)
    for note in table.notes:
        console.print(_text(note, "dim"))
    console.print()


def progress_bars() -> AbstractContextManager[None]:
    @contextmanager
    def bar(description: str, total: float) -> Iterator[progress.Advance]:
        from rich.progress import Progress

        if not sys.stderr.isatty() or shown:  # a job within a job shares its bar
            yield lambda steps: None
            return
        with Progress(console=_console(stderr=True), transient=True, redirect_stdout=False) as bars:
            shown.append(bars.add_task(description, total=total))
            try:
                yield lambda steps: bars.advance(shown[0], steps) if shown else None
            finally:
                shown.clear()

    shown: list[Any] = []
    return progress.shown_by(bar)
