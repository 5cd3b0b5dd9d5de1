"""The tables of frontiers: the Natures side by side, and what confirms them."""

import math
from collections.abc import Sequence

from frontier.analysis.checking import Check
from frontier.analysis.frontiers import Comparison, Frontier, as_comparison, cross_check
from frontier.analysis.study import REACHED, Report
from frontier.output import phrases
from frontier.output.formats import Table, spread
from frontier.output.guide import accuracy_table
from frontier.output.held_out_tables import held_out_tables
from frontier.output.phrases import bounds, number

BRIEF_LEVELS = 5


def comparison_tables(comparison: Comparison, brief: bool) -> list[Table]:
    if brief:
        levels = spread(phrases.ordered_levels(phrases.first_of(comparison)), BRIEF_LEVELS)
        return [_main(comparison, levels), *held_out_tables(comparison, levels)]
    further = accuracy_tables(comparison) + cross_check_tables(comparison) + run_tables(comparison)
    return main_tables(comparison) + further


def main_tables(comparison: Comparison) -> list[Table]:
    every_level = range(len(phrases.first_of(comparison).points))
    held_out = held_out_tables(comparison, every_level)
    return [_main(comparison, every_level), *held_out, *_sampling(comparison)]


def accuracy_tables(report: Comparison) -> list[Table]:
    losses = report.accuracy if isinstance(report, Report) else None
    return [] if losses is None else [accuracy_table(losses)]


def cross_check_tables(comparison: Comparison) -> list[Table]:
    return _formulas(comparison) + _pulp(comparison)


def check_tables(check: Check) -> list[Table]:
    comparison, point = as_comparison(check.frontier), check.point
    levels = _levels(check.frontier, 0)
    row = [check.frontier.nature, *levels.values(), f"{check.epsilon:.10g}"]
    # The frontier must not look equal to a target that it just misses.
    digits = 6 if number(point.upper) == number(check.epsilon) else 4
    return [
        Table(
            f"Can {check.frontier.minimize} ≤ ε be guaranteed{_given(check.frontier)}?",
            ["Nature", *levels, "ε", "frontier", "verdict"],
            [[*row, bounds(point.lower, point.upper, digits), check.verdict]],
            [line for line in check.reason.split("\n") if line] + phrases.scope(comparison),
        )
    ]


def _given(frontier: Frontier) -> str:
    constraints = phrases.constraints(frontier)
    return f", with {phrases.joined(constraints)}" if constraints else ""


def _levels(frontier: Frontier, at: int) -> dict[str, str]:
    point = frontier.points[at]
    levels = {"τ": point.tau, "δ": point.delta}
    return {name: number(level) for name, level in levels.items() if level is not None}


def _main(comparison: Comparison, positions: Sequence[int]) -> Table:
    first, gains = phrases.first_of(comparison), comparison.aware_minus_unaware
    rows = []
    for at in positions:
        row = _levels(first, at)
        for frontier in comparison.values():
            point = frontier.points[at]
            mark = "*" if point.timed_out else ""
            row[phrases.nature_name(frontier)] = bounds(point.lower, point.upper) + mark
        if gains is not None:
            low, high = gains[at]
            if all(comparison[n].points[at].status == "exact" for n in ("aware", "unaware")):
                low = high = (low + high) / 2
            row["aware − unaware"] = (
                "" if math.isnan(low) else "∞" if low == math.inf else bounds(low, high)
            )
        rows.append(row)
    cells = [cell for row in rows for cell in row.values()]
    shown = [frontier.points[at] for frontier in comparison.values() for at in positions]
    legend = {
        "δ = τ·TV.": "τ" in rows[0] and first.held_fixed == "tau",
        "τ = δ/TV, and 1 above TV.": "τ" in rows[0] and first.held_fixed == "delta",
        "A single number is exact, to the digits shown.": any(
            bounds(p.lower, p.upper)[0].isdigit() for p in shown
        ),
        "[lower, upper] are proved bounds, rounded outwards.": any("[" in c for c in cells),
        "Infeasible: the constraints cannot be guaranteed.": any("infeas" in c for c in cells),
        "* Time ran out; the bounds still hold.": any(p.timed_out for p in shown),
    }
    claim = (
        "at the observed outcomes" if list(comparison) == ["observed"] else "that can be guaranteed"
    )
    return Table(
        f"Least {first.minimize} {claim}{_given(first)}",
        list(rows[0]),
        [list(row.values()) for row in rows],
        [
            phrases.setting(comparison),
            " ".join(sentence for sentence, applies in legend.items() if applies),
            *phrases.scope(comparison),
        ],
    )


def _sampling(comparison: Comparison) -> list[Table]:
    first, note = phrases.first_of(comparison), phrases.sampling_error(comparison)
    Q = comparison.distribution
    if note is None or Q.tv_interval is None:
        return []
    columns = {
        nature: [phrases.interval(*p.sampling_interval) for p in f.points if p.sampling_interval]
        for nature, f in comparison.items()
        if f.points[0].sampling_interval
    }
    if not columns:
        row = [number(Q.tv), phrases.interval(*Q.tv_interval)]
        return [Table("Sampling error", ["TV", "95% interval"], [row], [note])]
    held = "τ" if first.held_fixed == "tau" else "δ"
    levels = [_levels(first, at)[held] for at in range(len(first.points))]
    rows = list(zip(levels, *columns.values(), strict=True))
    return [Table("95% sampling intervals of the frontiers", [held, *columns], rows, [note])]


def _formulas(comparison: Comparison) -> list[Table]:
    checks = cross_check(comparison)
    if not checks:
        return []
    rows = [
        [
            check.nature,
            number(check.tau),
            *(number(value, 6) for value in (check.numerical, check.published, check.on_grid)),
            number(check.numerical - check.published, 6),
            "" if check.on_grid is None else number(check.numerical - check.on_grid, 6),
            check.verdict,
        ]
        for check in checks
    ]
    columns = ["Nature", "τ", "numerical", "published", "grid", "− published", "− grid", "verdict"]
    notes = [
        "The numerical value is the lower bound, found without the formulas. The two differences "
        "are that value minus the published formula, and minus the formula on the grid.",
        phrases.formula_verdict(checks),
        phrases.grid_effect(comparison, checks),
    ]
    return [Table("Cross-check against the formulas", columns, rows, [n for n in notes if n])]


def _pulp(report: Comparison) -> list[Table]:
    if not isinstance(report, Report) or not report.lp_checks:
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


def run_tables(report: Comparison) -> list[Table]:
    if not isinstance(report, Report) or not report.confirmations:
        return []
    rows = []
    for one in report.confirmations:
        target, end = one.simulation.target, one.simulation.to_records()[0]
        figures = (target["epsilon"], target["delta"], end["epsilon"], end["delta"])
        level = "" if target["tau"] is None else f"{target['tau']:.4g}"
        rows.append([one.simulation.nature, level, one.aim, *map(number, figures), one.verdict])
    rounds = phrases.counted(int(report.confirmations[0].simulation.rounds[-1]), "round")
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
