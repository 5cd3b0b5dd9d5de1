"""The tables of frontiers: the Natures side by side, and what confirms them."""

import math
from collections.abc import Mapping, Sequence

from frontier.display.formats import Table, spread
from frontier.display.phrases import bounds, joined, number
from frontier.display.several import traits_of
from frontier.display.stacking import stack, stacked
from frontier.display.subjects import by_subject
from frontier.display.tables import tables_of, tables_together
from frontier.frontiers import phrases
from frontier.frontiers.bands.phrases import band_cell, band_notes, single_number, unbanded_notes
from frontier.frontiers.checking import Check
from frontier.frontiers.evaluating import Evaluation
from frontier.frontiers.held_out_tables import evaluation_tables, held_out_tables
from frontier.frontiers.points import Point
from frontier.frontiers.result import Comparison, Frontier, as_comparison, cross_check

BRIEF_LEVELS = 5
_SAMPLE_AS_Q = (
    "The verdict takes the sample as Q. For the population, see the band that solve gives."
)


@tables_of.register
def _tables(result: Frontier | Comparison) -> list[Table]:
    comparison = as_comparison(result)
    return main_tables(comparison) + formula_tables(comparison)


@tables_of.register
def _evaluation_tables(evaluation: Evaluation) -> list[Table]:
    return evaluation_tables(evaluation)


@by_subject("tables")
def cost_tables(result: object) -> list[Table]:
    """What the constraint costs besides the objective, for a result that knows."""
    return []


@tables_together.register
def _side_by_side(
    _: Frontier | Comparison, results: Mapping[str, Frontier | Comparison]
) -> list[Table]:
    comparisons = {name: as_comparison(one) for name, one in results.items()}
    costs = {name: cost_tables(one) for name, one in comparisons.items()}
    scores = {
        name: held_out_tables(one, range(len(phrases.first_of(one).points)))
        for name, one in comparisons.items()
    }
    mains = {name: main_tables(one)[0] for name, one in comparisons.items()}
    bands = {
        name: _bands(one, range(len(phrases.first_of(one).points)))
        for name, one in comparisons.items()
    }
    return [stack(mains, "The frontiers"), *stacked(bands), *stacked(scores), *stacked(costs)]


@traits_of.register
def _traits(result: Frontier | Comparison | Check | Evaluation | Point) -> dict[str, str]:
    if isinstance(result, Check | Evaluation):
        result = result.frontier
    first = phrases.first_of(result) if isinstance(result, Comparison) else result
    rules = first.rules
    return {
        "source": first.distribution.name,
        **({} if isinstance(result, Comparison) else {"nature": rules.nature.label}),
        "objective": rules.names[0],
        "actions": "continuous" if rules.is_continuous else f"{len(rules.actions):,} actions",
        "radius": f"radius {rules.radius:g}",
        "also": ", ".join(f"≤ {level:g}" for _, level in rules.also),
    }


def brief_tables(comparison: Comparison) -> list[Table]:
    """The main table at a few levels."""
    levels = spread(phrases.ordered_levels(phrases.first_of(comparison)), BRIEF_LEVELS)
    return main_tables(comparison, levels)


def main_tables(comparison: Comparison, positions: Sequence[int] | None = None) -> list[Table]:
    levels = range(len(phrases.first_of(comparison).points)) if positions is None else positions
    further = [*_bands(comparison, levels), *held_out_tables(comparison, levels)]
    return [_main(comparison, levels), *further]


@tables_of.register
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
            [line for line in check.reason.split("\n") if line]
            + [_SAMPLE_AS_Q] * comparison.distribution.is_sample
            + phrases.scope(comparison),
        )
    ]


def _given(frontier: Frontier) -> str:
    constraints = phrases.constraints(frontier)
    return f", with {joined(constraints)}" if constraints else ""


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
        single_number([comparison.distribution]): any(
            bounds(p.lower, p.upper)[0].isdigit() for p in shown
        ),
        "[lower, upper] are proved bounds, rounded outwards.": any(
            "[" in bounds(p.lower, p.upper) for p in shown
        ),
        "Infeasible: the constraints cannot be guaranteed.": any("infeas" in c for c in cells),
        "* Time ran out; the bounds still hold.": any(p.timed_out for p in shown),
    }
    claim = (
        "in the worst case, in-sample" if first.distribution.is_sample else "that can be guaranteed"
    )
    if list(comparison) == ["observed"]:
        claim = "at the observed outcomes" + ", in-sample" * first.distribution.is_sample
    return Table(
        f"Least {first.minimize} {claim}{_given(first)}",
        list(rows[0]),
        [list(row.values()) for row in rows],
        [
            phrases.setting(comparison),
            " ".join(sentence for sentence, applies in legend.items() if applies),
            *unbanded_notes(comparison.frontiers),
            *phrases.scope(comparison),
        ],
    )


def _bands(comparison: Comparison, positions: Sequence[int]) -> list[Table]:
    first = phrases.first_of(comparison)
    if first.band is None:
        return []
    rows = [
        _levels(first, at) | dict(band_cell(one, at) for one in comparison.values() if one.band)
        for at in positions
    ]
    title = f"The population's least {first.minimize}"
    cells = [list(row.values()) for row in rows]
    return [Table(title, list(rows[0]), cells, band_notes(comparison.frontiers))]


def formula_tables(comparison: Comparison) -> list[Table]:
    checks = cross_check(comparison)
    if not checks:
        return []
    rows = [
        [
            phrases.nature_name(comparison[check.nature]),
            number(check.tau),
            *(number(value, 6) for value in (check.numerical, check.published, check.on_grid)),
            number(check.numerical - check.published, 6),
            "" if check.on_grid is None else number(check.numerical - check.on_grid, 6),
            check.verdict,
        ]
        for check in checks
    ]
    columns = ["Nature", "τ", "numerical", "formula", "grid", "− formula", "− grid", "verdict"]
    notes = [
        "The numerical value is the lower bound, found without the formulas. The two differences "
        "are that value minus the formula for continuous forecasts, and minus the one for the "
        "grid. Of the first kind, the aware and the unaware one are the paper's.",
        phrases.formula_verdict(checks),
        phrases.grid_effect(comparison, checks),
    ]
    return [Table("Cross-check against the formulas", columns, rows, [n for n in notes if n])]
