"""A report's tables: the frontiers', and then what confirms them."""

from frontier.display.formats import Table
from frontier.display.phrases import counted, number
from frontier.display.tables import tables_of
from frontier.frontiers.tables import cost_tables, formula_tables, main_tables
from frontier.learning.confirmations import REACHED
from frontier.reporting.accuracy_tables import accuracy_table
from frontier.reporting.result import Report


@tables_of.register
def _tables(report: Report) -> list[Table]:
    further = accuracy_tables(report) + cross_check_tables(report) + run_tables(report)
    return main_tables(report) + further


@cost_tables.register
def accuracy_tables(report: Report) -> list[Table]:
    return [] if report.accuracy is None else [accuracy_table(report.accuracy)]


def cross_check_tables(report: Report) -> list[Table]:
    return formula_tables(report) + _pulp(report)


def _pulp(report: Report) -> list[Table]:
    if not report.lp_checks:
        return []
    rows = [
        [
            check.nature,
            number(check.tau),
            number(check.delta),
            number(check.fast, 6),
            number(check.pulp, 6),
            number(check.fast - check.pulp, 6),
            "agrees" if check.agrees else "disagrees",
        ]
        for check in report.lp_checks
    ]
    columns = ["Nature", "τ", "δ", "solver", "PuLP", "difference", "verdict"]
    note = "The Player's best reply to Nature's worst strategy, solved twice by separate code."
    return [_without_blanks("Cross-check against the LP written in PuLP", columns, rows, [note])]


def run_tables(report: Report) -> list[Table]:
    if not report.confirmations:
        return []
    rows = []
    for one in report.confirmations:
        target, end = one.simulation.target, one.simulation.to_records()[0]
        figures = (target["epsilon"], target["delta"], end["epsilon"], end["delta"])
        level = "" if target["tau"] is None else f"{target['tau']:.4g}"
        rows.append([one.simulation.nature, level, one.aim, *map(number, figures), one.verdict])
    rounds = counted(int(report.confirmations[0].simulation.rounds[-1]), "round")
    columns = ["Nature", "τ", "aimed at", "target ε", "target δ", "end ε", "end δ", "verdict"]
    notes = [
        f"Each run plays {rounds} against Nature's worst strategy. Reached: no level is exceeded "
        f"by more than {REACHED:g}. Held off: aimed inside the frontier, the run ended no more "
        f"than {REACHED:g} under the certificate's line, which bounds the frontier from below."
    ]
    return [_without_blanks("The learner's runs", columns, rows, notes)]


def _without_blanks(
    title: str, columns: list[str], rows: list[list[str]], notes: list[str]
) -> Table:
    """τ and δ apply to some games only."""
    kept = [at for at in range(len(columns)) if any(row[at] for row in rows)]
    return Table(title, [columns[at] for at in kept], [[r[at] for at in kept] for r in rows], notes)
