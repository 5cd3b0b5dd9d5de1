"""Any result as tables, and those as text, HTML, Markdown, LaTeX or CSV."""

from typing import Any

from frontier.analysis.audits import Audit, Audits
from frontier.analysis.checking import Check
from frontier.analysis.evaluating import Evaluation
from frontier.analysis.frontiers import Comparison, Frontier, as_comparison
from frontier.analysis.replaying import Replay
from frontier.analysis.simulation import Simulation
from frontier.analysis.sweeps import Sweep
from frontier.analysis.tradeoff import Tradeoff
from frontier.errors import InputError, one_of, option
from frontier.online.corrector.correction import Correction
from frontier.output.audit_tables import audit_tables, audits_tables
from frontier.output.corrector_tables import correction_tables
from frontier.output.formats import Table, as_csv, as_html, as_markdown, as_text
from frontier.output.frontier_tables import accuracy_tables, check_tables, comparison_tables
from frontier.output.held_out_tables import evaluation_tables, held_out_tables
from frontier.output.latex import as_latex
from frontier.output.measured_tables import replay_tables, simulation_tables
from frontier.output.phrases import first_of, joined
from frontier.output.several import Several, named
from frontier.output.several_tables import attributed, frontiers_table, simulations_table, stacked
from frontier.output.sweep_tables import sweep_tables
from frontier.output.tradeoff_tables import tradeoff_tables
from frontier.result import Result

__all__ = ["FORMATS", "Table", "tables_of", "to_table"]

FORMATS = ("text", "html", "markdown", "latex", "csv")
MAIN_ROWS, FURTHER_ROWS = 25, 12  # on a screen


def tables_of(result: Result, *, brief: bool = False) -> list[Table]:
    """The main table, then the further ones. Brief frontiers are the main one at a few levels."""
    match result:
        case Frontier() | Comparison():
            return comparison_tables(as_comparison(result), brief)
        case Check():
            return check_tables(result)
        case Evaluation():
            return evaluation_tables(result)
        case Sweep():
            return sweep_tables(result)
        case Simulation():
            return simulation_tables(result)
        case Audit():
            return audit_tables(result)
        case Audits():
            return audits_tables(result)
        case Replay():
            return replay_tables(result)
        case Correction():
            return correction_tables(result)
        case Tradeoff():
            return tradeoff_tables(result)
    raise _no_table(result)


def to_table(
    result: Result | Several[Result], format: str = "text", *, label: str | None = None
) -> str:
    """A result's tables as a string, with the notices of its data.

    An exact value is one number. Other lower bounds are rounded down, and upper bounds up.

    Parameters
    ----------
    result : a result, or a dict or list of results of one kind
        Several results go in one table, under the dict's keys.
    format : {"text", "html", "markdown", "latex", "csv"}, default "text"
        Text and HTML are for the screen, so they show a long table at evenly spaced rows.
    label : str, optional
        For LaTeX: the first table is ``tab:label``, the second ``tab:label-2``, and so on. By
        default, labels are made from the contents, so that no two tables share one.
    """
    one_of(format, FORMATS, "table format")
    if label is not None and format != "latex":
        raise InputError(f"Only a LaTeX table has a label. Leave out {option('label')}.")
    several = None if isinstance(result, Result) else named(result)
    results: dict[str, Any] = several or {"": result}
    for one in results.values():
        if not isinstance(one, Result):
            raise _no_table(one)
    if len({"solve" if one.kind == "report" else one.kind for one in results.values()}) > 1:
        kinds = joined(dict.fromkeys(type(one).__name__ for one in results.values()))
        raise InputError(f"One table takes results of one kind, not {kinds}.")
    if format == "csv":
        return as_csv([row for name, one in results.items() for row in _records(one, name)])
    main, *further = _together(several) if several else tables_of(results[""])
    main = main.noting(_notices(results, told=" ".join(main.notes)))
    if format == "latex":
        return as_latex([main, *further], label) + "\n"
    if format == "markdown":
        return "\n\n".join(map(as_markdown, [main, *further])) + "\n"
    shown = [main.thinned(MAIN_ROWS * len(results))]
    most = MAIN_ROWS if isinstance(next(iter(results.values())), Audit) else FURTHER_ROWS
    shown += [table.thinned(most * len(results)) for table in further]
    return "\n\n".join(map(as_text if format == "text" else as_html, shown))


def _together(results: dict[str, Any]) -> list[Table]:
    match next(iter(results.values())):
        case Frontier() | Comparison():
            comparisons = {name: as_comparison(one) for name, one in results.items()}
            costs = stacked({name: accuracy_tables(one) for name, one in comparisons.items()})
            scores = {
                name: held_out_tables(one, range(len(first_of(one).points)))
                for name, one in comparisons.items()
            }
            return [frontiers_table(comparisons), *stacked(scores), *costs]
        case Simulation():
            return [simulations_table(results)]
        case Audit():
            return audits_tables(results)
    return stacked({name: tables_of(one) for name, one in results.items()})


def notices_of(result: object) -> tuple[str, ...]:
    """What the user was told of the data behind a result."""
    holders = (getattr(result, name, None) for name in ("distribution", "held_out", "frontier"))
    inherited = (notice for holder in holders if holder for notice in notices_of(holder))
    return tuple(dict.fromkeys([*getattr(result, "notices", ()), *inherited]))


def _notices(results: dict[str, Any], told: str = "") -> list[str]:
    left = {name: [n for n in notices_of(one) if n not in told] for name, one in results.items()}
    return attributed(left)


def _records(result: Result, name: str) -> list[dict[str, Any]]:
    """CSV has no place for a note, so the notices go in a column, if there are any."""
    notices = " ".join(notices_of(result))
    before, after = {"result": name} if name else {}, {"notices": notices} if notices else {}
    return [before | row | after for row in result.to_records()]


def _no_table(result: object) -> InputError:
    return InputError(
        f"A {type(result).__name__} has no table. Give the result of solve, compare, report, "
        "check, simulate, audit or replay."
    )
