"""The tables of an audit, and of several side by side."""

from collections.abc import Mapping

from frontier.auditing.result import Audit, Audits
from frontier.base.labels import label_text
from frontier.base.printing import rounded_down
from frontier.display.formats import Table
from frontier.display.phrases import counted, interval, joined, number
from frontier.display.stacking import attributed, stacked
from frontier.display.tables import tables_of, tables_together
from frontier.frontiers import phrases

LISTED_EDGES = 12
_BY_GROUP = {
    "Forecasts by group": {
        "share": "share",
        "outcome_rate": "outcome rate",
        "mean_forecast": "mean forecast",
        "forecast_given_0": "if y = 0",
        "forecast_given_1": "if y = 1",
    },
    "Errors by group": {name: name for name in ("calibration", "regret", "loss", "precision")},
}
_MEANINGS = {
    "forecast_given_1": "The last two columns are the mean forecast on rows with that outcome.",
    "precision": "Precision is P(y = 1 | decision 1), with a forecast as the chance of decision 1.",
}


@tables_of.register
def audit_tables(audit: Audit) -> list[Table]:
    perfect = audit.perfect_calibration
    rows = [
        [name, _measured(violation), _measured(perfect[name]) if name in perfect else ""]
        for name, violation in audit.violations.items()
    ]
    columns = ["criterion", "violation", "perfect forecaster"]
    main = Table(f"Audit of {audit.name}{_size(audit)}", columns, rows, _main_notes(audit))
    return [main, *_further(audit)]


def audits_tables(audits: Mapping[str, Audit]) -> list[Table]:
    """A column for each model. The further tables have rows for each."""
    each, rows = list(audits.values()), []
    for name in dict.fromkeys(name for audit in each for name in audit.violations):
        rows.append([name, *(_cell(audit.violations, name) for audit in each)])
        if any(audit.perfect_calibration.get(name) is not None for audit in each):
            rows.append(["– if perfect", *(_cell(a.perfect_calibration, name) for a in each)])
    is_one_size = len({audit.rows for audit in each}) == 1
    notes = {
        name: [f"Audited{_size(audit)}."] * (not is_one_size) + _main_notes(audit)
        for name, audit in audits.items()
    }
    title = f"Audit of {counted(len(each), 'model')}{_size(each[0]) * is_one_size}"
    unlike = phrases.unlike_bins(map(binning_of, each))
    main = Table(title, ["criterion", *audits], rows, unlike + attributed(notes))
    return [main, *stacked({name: [main, *_further(a)] for name, a in audits.items()})[1:]]


def binning_of(audit: Audit) -> tuple[float, ...] | None:
    """The edges of its calibration's bins: empty if each forecast had its own, None if no bins."""
    if audit.violations.get("calibration") is None or audit.threshold is not None:
        return None
    return audit.bin_edges or ()


def audit_method(audit: Audit) -> list[str]:
    decision = []
    if audit.threshold is not None:
        decision = [f"The decision forecast ≥ {audit.threshold:g} is measured."]
    return [
        *decision,
        _binning(audit.bin_edges),
        "A perfect forecaster knows each row's true chance, and still shows a calibration error "
        "on a sample of this size. Its mean error is the one to compare with.",
    ]


def _binning(edges: tuple[float, ...] | None) -> str:
    if edges is None:
        return "Calibration takes each distinct forecast as it is, with no binning."
    count = len(edges) - 1
    if all(abs(edge - at / count) < 1e-12 for at, edge in enumerate(edges)):
        where = "of equal width on [0, 1]"
    elif count <= LISTED_EDGES:
        where = f"cut at {joined(f'{edge:.4g}' for edge in edges[1:-1])}"
    else:
        where = "of unequal width"
    return (
        f"Calibration puts the forecasts in {counted(count, 'bin')} {where}; no other figure is "
        "binned."
    )


def _size(audit: Audit) -> str:
    return " on weighted rows" if audit.rows is None else f" on {counted(audit.rows, 'row')}"


def _main_notes(audit: Audit) -> list[str]:
    cells = {name: name for name in audit.violations}
    cells |= {f"perfect {n}": f"perfect forecaster's {n}" for n in audit.perfect_calibration}
    return [*audit_method(audit), *_reasons(audit, cells)]


def _further(audit: Audit) -> list[Table]:
    return [*_gaps(audit), *(_groups(audit, title) for title in _BY_GROUP), *_placement(audit)]


def _gaps(audit: Audit) -> list[Table]:
    rows = [
        [name, _cell(audit.violations, name), interval(*ends), _cell(audit.ratios, name)]
        for name, ends in audit.intervals.items()
        if ends is not None
    ]
    draws = "each row as one draw, whatever its weight"
    draws = draws if audit.rows is None else "the rows as independent draws"
    notes = [
        f"Each interval is for the gap in the population, and takes {draws}. One that starts at 0 "
        "does not rule out equal groups.",
        "The ratio is the smallest group's figure over the largest's. The four-fifths rule asks "
        "for at least 0.8 in demographic parity, where decision 1 is the favourable one.",
        *_reasons(audit, {f"ratio of {name}": f"ratio of {name}" for name in audit.ratios}),
    ]
    columns = ["criterion", "gap", "95% interval", "ratio"]
    return [Table("Gaps between groups", columns, rows, notes)] if rows else []


def _groups(audit: Audit, title: str) -> Table:
    headers = _BY_GROUP[title]
    rows = [
        [label_text(group), *(_measured(figures[key]) for key in headers)]
        for group, figures in audit.by_group.items()
    ]
    cells = {
        f"{key} of {group}": f"{header} for {label_text(group)}"
        for key, header in headers.items()
        for group in audit.by_group
    }
    notes = [_MEANINGS[key] for key in headers if key in _MEANINGS] + _reasons(audit, cells)
    return Table(title, ["group", *headers.values()], rows, notes)


def _measured(value: float | None) -> str:
    return "undefined" if value is None else number(value)


def _cell(figures: Mapping[str, float | None], name: str) -> str:
    return _measured(figures[name]) if name in figures else ""


def _reasons(audit: Audit, cells: dict[str, str]) -> list[str]:
    """Why figures are undefined, each reason once. `cells` names them, by the audit's keys."""
    by_reason: dict[str, list[str]] = {}
    for key, name in cells.items():
        if key in audit.undefined:
            by_reason.setdefault(audit.undefined[key], []).append(name)
    return [f"Undefined ({_few(names)}): {reason}." for reason, names in by_reason.items()]


def _few(names: list[str]) -> str:
    return ", ".join(names if len(names) <= 12 else [*names[:3], f"and {len(names) - 3:,} more"])


def _placement(audit: Audit) -> list[Table]:
    if audit.frontier is None or audit.placement is None:
        return []
    frontier, place = audit.frontier, audit.placement
    least = "infeasible" if place["frontier"] is None else rounded_down(place["frontier"])
    notes = [
        "The frontier is the least ε of any forecasts made from the features given, with "
        f"{counted(len(frontier.actions), 'action')}. A model that sees more, or uses "
        "other forecasts, can lie below it.",
        phrases.IN_SAMPLE,
    ]
    if set(frontier.rules.names) & set(audit.calibration_on_actions):
        notes.insert(1, "Here calibration has a bin for each action, for model and frontier alike.")
    return [
        Table(
            "The model against the observed frontier",
            [f"{frontier.subject_to} (δ)", f"{frontier.minimize} (ε)", "frontier at δ"],
            [[number(place["delta"]), number(place["epsilon"]), least]],
            notes,
        )
    ]


@tables_of.register
def _models_tables(audits: Audits) -> list[Table]:
    return audits_tables(audits)


@tables_together.register
def _side_by_side(_: Audit, audits: Mapping[str, Audit]) -> list[Table]:
    return audits_tables(audits)
