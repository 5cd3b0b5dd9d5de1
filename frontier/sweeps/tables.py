"""A sweep's tables: the Natures side by side for each setting and level, and what failed."""

from collections.abc import Callable, Sequence

from frontier.display.formats import Table
from frontier.display.phrases import bounds, counted, joined, number
from frontier.display.tables import tables_of
from frontier.frontiers import phrases
from frontier.frontiers.bands.phrases import band_cell, band_notes, single_number, unbanded_notes
from frontier.frontiers.result import Comparison, Frontier
from frontier.sweeps.result import Setting, Sweep, grid_text


@tables_of.register
def sweep_tables(sweep: Sweep) -> list[Table]:
    solved = _solved(sweep) if sweep.frontiers else []
    return solved + ([_failed(sweep.failures)] if sweep.failures else [])


def _failed(failures: tuple[Setting, ...]) -> Table:
    reasons = list(dict.fromkeys(one.error for one in failures))
    rows = [
        _setting(one) | {"Nature": one.nature, "why": f"({reasons.index(one.error) + 1})"}
        for one in failures
    ]
    notes = [f"({place}) {reason}" for place, reason in enumerate(reasons, start=1)]
    return Table("Settings not solved", list(rows[0]), [[*row.values()] for row in rows], notes)


def _solved(sweep: Sweep) -> list[Table]:
    first = sweep.frontiers[0]
    what = f"{first.minimize}, subject to {joined(first.rules.names[1:] or ['no constraint'])}"
    main = Table(f"Least {what}", *_grid(sweep.settings, _bounds_cell), _notes(sweep))
    banded = [one for one in sweep.settings if one.frontier and one.frontier.band]
    if not banded:
        return [main]
    notes = band_notes(sweep.frontiers)
    return [main, Table(f"The population's least {what}", *_grid(banded, band_cell), notes)]


def _bounds_cell(curve: Frontier, at: int) -> tuple[str, str]:
    point = curve.points[at]
    return phrases.nature_name(curve), bounds(point.lower, point.upper) + "*" * point.timed_out


def _grid(
    settings: Sequence[Setting], cell: Callable[[Frontier, int], tuple[str, str]]
) -> tuple[list[str], list[list[str]]]:
    """The frontiers that differ only in their Nature share rows, where their levels agree."""
    rows: dict[tuple, dict[str, str]] = {}
    for one in settings:
        if one.frontier is None:
            continue
        for at, point in enumerate(one.frontier.points):
            levels = {"τ": point.tau, "δ": point.delta}
            row = _setting(one) | {key: number(x) for key, x in levels.items() if x is not None}
            rows.setdefault((*row.values(), point.delta), row).update([cell(one.frontier, at)])
    columns = list(dict.fromkeys(key for row in rows.values() for key in row))
    return columns, [[row.get(column, "") for column in columns] for row in rows.values()]


def _setting(one: Setting) -> dict[str, str]:
    levels = {f"{name} ≤": f"{level:.12g}" for name, level in one.also.items()}
    return {"Q": one.name, "actions": grid_text(one.actions), **levels}


def _notes(sweep: Sweep) -> list[str]:
    points = [point for frontier in sweep.frontiers for point in frontier.points]
    laws = {one.name: one.frontier.distribution for one in sweep.settings if one.frontier}
    legend = {
        f"δ is the level of {sweep.frontiers[0].subject_to}.": points[0].delta is not None,
        "τ = δ/TV, and 1 above TV.": points[0].tau is not None,
        single_number(laws.values()): any(p.status == "exact" for p in points),
        "[lower, upper] are proved bounds, rounded outwards.": any(
            p.status == "bounded" for p in points
        ),
        "Infeasible: the constraints cannot be guaranteed.": any(
            p.status == "infeasible" for p in points
        ),
        "* Time ran out; the bounds still hold.": any(p.timed_out for p in points),
    }
    sizes = (
        f"{name}: {counted(len(Q.contexts), 'context')}, {counted(len(Q.groups), 'group')}, "
        f"TV = {Q.tv:.4f}."
        for name, Q in laws.items()
    )
    scopes = (text for one in sweep.frontiers for text in phrases.scope(Comparison((one,))))
    failed = f"Not solved: {len(sweep.failures):,} of {counted(len(sweep.settings), 'setting')}."
    return [
        *[failed] * bool(sweep.failures),
        " ".join(sizes),
        " ".join(sentence for sentence, applies in legend.items() if applies),
        *unbanded_notes(sweep.frontiers),
        *dict.fromkeys(scopes),
    ]
