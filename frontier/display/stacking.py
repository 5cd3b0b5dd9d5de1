"""One table for several results, each under its name."""

from collections.abc import Iterable, Mapping, Sequence

from frontier.display.formats import Table
from frontier.display.phrases import joined

NAMES = "result"  # the heading of their column


def stacked(results: Mapping[str, Sequence[Table]]) -> list[Table]:
    """Tables with the same columns become one."""
    alike: dict[tuple[str, ...], dict[str, Table]] = {}
    for name, tables in results.items():
        for at, table in enumerate(tables):
            heading = ("main",) if at == 0 else (table.title, *table.columns)
            alike.setdefault(heading, {})[name] = table
    return [stack(tables, "Results side by side") for tables in alike.values()]


def stack(tables: Mapping[str, Table], title_if_mixed: str) -> Table:
    columns: list[str] = []
    for table in sorted(tables.values(), key=lambda table: -len(table.columns)):
        columns += [column for column in table.columns if column not in columns]
    rows = [
        [name, *(dict(zip(table.columns, row, strict=True)).get(column, "") for column in columns)]
        for name, table in tables.items()
        for row in table.rows
    ]
    titles = {name: table.title for name, table in tables.items()}
    is_mixed = len(set(titles.values())) > 1
    notes = {
        name: [f"{table.title.rstrip('.')}."] * is_mixed + list(table.notes)
        for name, table in tables.items()
    }
    title = title_if_mixed if is_mixed else next(iter(titles.values()))
    return Table(title, [NAMES, *columns], rows, attributed(notes))


def attributed(notes: Mapping[str, Iterable[str]]) -> list[str]:
    """Each note once: first those that are not true of all, after the names that they are of."""
    owners: dict[str, list[str]] = {}
    for name, own in notes.items():
        for note in dict.fromkeys(filter(None, own)):
            owners.setdefault(note, []).append(name)
    by_owners: dict[str, list[str]] = {}
    for note, names in owners.items():
        if len(names) < len(notes):
            by_owners.setdefault(joined(names), []).append(note)
    common = [note for note, names in owners.items() if len(names) == len(notes)]
    return [_under(names, " ".join(own)) for names, own in by_owners.items()] + common


def _under(name: str, notes: str) -> str:
    opening, colon, rest = notes.partition(":")
    return (
        f"{name}:{rest}"
        if colon and opening.lower() in (name.lower(), "q")
        else f"{name} – {notes}"
    )
