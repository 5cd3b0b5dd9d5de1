"""Any result as tables, and those as text, HTML, Markdown, LaTeX or CSV."""

from frontier.analysis.auditing import Audit
from frontier.analysis.checking import Check
from frontier.analysis.frontiers import Comparison, Frontier, as_comparison
from frontier.analysis.replaying import Replay
from frontier.analysis.simulation import Simulation
from frontier.errors import InputError, one_of
from frontier.online.corrector.correction import Correction
from frontier.output.corrector_tables import correction_tables
from frontier.output.formats import Table, as_csv, as_html, as_latex, as_markdown, as_text
from frontier.output.frontier_tables import check_tables, comparison_tables
from frontier.output.measured_tables import audit_tables, replay_tables, simulation_tables
from frontier.result import Result

__all__ = ["FORMATS", "Table", "tables_of", "to_table"]

FORMATS = ("text", "html", "markdown", "latex", "csv")
MAIN_ROWS, FURTHER_ROWS = 25, 12  # on a screen


def tables_of(result: Result, *, brief: bool = False, outward: bool = False) -> list[Table]:
    """The main table, then the further ones.

    Brief frontiers are the main one at a few levels. `outward` rounds exact values both ways too.
    """
    match result:
        case Frontier() | Comparison():
            return comparison_tables(as_comparison(result), brief, outward)
        case Check():
            return check_tables(result)
        case Simulation():
            return simulation_tables(result)
        case Audit():
            return audit_tables(result)
        case Replay():
            return replay_tables(result)
        case Correction():
            return correction_tables(result)
    raise _no_table(result)


def to_table(result: Result, format: str = "text") -> str:
    """A result as "text", "html", "markdown", "latex" (booktabs) or "csv".

    Lower bounds are rounded down and upper bounds up. Text and HTML are for the screen, so they
    show an exact value as one number, and a long table at evenly spaced rows.
    """
    one_of(format, FORMATS, "table format")
    if not isinstance(result, Result):
        raise _no_table(result)
    if format == "csv":
        return as_csv(result.to_records())
    if format in ("markdown", "latex"):
        tables = tables_of(result, outward=True)
        return "\n\n".join(map(as_markdown if format == "markdown" else as_latex, tables)) + "\n"
    main, *further = tables_of(result)
    shown = [main.thinned(MAIN_ROWS), *(table.thinned(FURTHER_ROWS) for table in further)]
    return "\n\n".join(map(as_text if format == "text" else as_html, shown))


def _no_table(result: object) -> InputError:
    return InputError(
        f"A {type(result).__name__} has no table. Give the result of solve, compare, report, "
        "check, simulate, audit or replay."
    )
