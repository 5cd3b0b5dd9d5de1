"""The tables of an audit, and of several side by side."""

from collections.abc import Mapping

from frontier.auditing.result import Audit, Audits, Intervals
from frontier.base.labels import label_text
from frontier.base.printing import rounded_down
from frontier.base.tolerances import EXACT
from frontier.display.choosing import CONTINUES
from frontier.display.formats import Table
from frontier.display.phrases import bounds, counted, interval, joined, number
from frontier.display.stacking import NAMES, attributed, stacked
from frontier.display.tables import other_layouts, tables_of, tables_together
from frontier.frontiers import phrases
from frontier.frontiers.bands.phrases import band_name, band_text
from frontier.frontiers.drawing.sketch import EQUAL_MASS

LISTED_EDGES = 12
_BY_STRATUM = ("demographic-parity", "distribution-parity", "equalized-odds")
_BY_GROUP = {
    "forecasts": {
        "Forecasts by group": {
            "share": "share",
            "outcome_rate": "outcome rate",
            "mean_forecast": "mean forecast",
            "forecast_given_0": "if y = 0",
            "forecast_given_1": "if y = 1",
        },
        "Errors by group": {name: name for name in ("calibration", "regret", "loss", "precision")},
    },
    "regression": {
        "Predictions by group": {
            "share": "share",
            "mean_outcome": "mean outcome",
            "mean_forecast": "mean prediction",
            "loss": "loss",
        }
    },
    "classes": {"Errors by group": {"share": "share", "loss": "loss"}},
}
_TASKS = {
    "regression": "Demographic parity is the gap of the groups' mean predictions, in the outcome's "
    "units. Distribution parity is the largest gap between their shares under any threshold. The "
    "loss is the mean squared error.",
    "classes": "Each gap is the largest for any class. The loss is the error rate, or for chances "
    "of the classes half of their summed squared errors.",
}
_MEANINGS = {
    "forecast_given_1": "The last two columns are the mean forecast on rows with that outcome.",
    "precision": "Precision is P(y = 1 | decision 1), with a forecast as the chance of decision 1.",
}


@tables_of.register
def audit_tables(audit: Audit) -> list[Table]:
    figures = {
        "violation": {name: _measured(value) for name, value in audit.violations.items()},
        "95% interval": _intervals(audit.intervals),
        "perfect forecaster": {n: _measured(x) for n, x in audit.perfect_calibration.items()},
    }
    figures = {heading: cells for heading, cells in figures.items() if cells}
    rows = [[name, *(own.get(name, "") for own in figures.values())] for name in audit.violations]
    title = f"Audit of {audit.name}{_size(audit)}"
    main = Table(title, ["criterion", *figures], rows, _main_notes(audit))
    return [main, *_further(audit)]


def audits_tables(audits: Mapping[str, Audit]) -> list[Table]:
    """A column for each model. The further tables have rows for each."""
    each, rows = list(audits.values()), []
    for name in dict.fromkeys(name for audit in each for name in audit.violations):
        rows.append([name, *(_cell(audit.violations, name) for audit in each)])
        if any(audit.intervals.get(name) for audit in each):
            cells = (_intervals(audit.intervals).get(name, "") for audit in each)
            rows.append([f"{CONTINUES}95% interval", *cells])
        if any(audit.perfect_calibration.get(name) is not None for audit in each):
            cells = (_cell(audit.perfect_calibration, name) for audit in each)
            rows.append([f"{CONTINUES}if perfect", *cells])
    is_one_size = len({audit.rows for audit in each}) == 1
    notes = {
        name: [f"Audited{_size(audit)}."] * (not is_one_size) + _main_notes(audit)
        for name, audit in audits.items()
    }
    title = f"Audit of {counted(len(each), 'model')}{_size(each[0]) * is_one_size}"
    unlike = phrases.unlike_bins(map(binning_of, each))
    main = Table(title, ["criterion", *audits], rows, unlike + attributed(notes))
    return [main, *stacked({name: [main, *_further(a)] for name, a in audits.items()})[1:]]


@other_layouts.register
def _row_for_each(_: Audit | Audits, results: Mapping[str, Audit | Audits]) -> list[Table]:
    """A column for each criterion, with the interval beside each figure."""
    audits = {
        ", ".join(filter(None, (name, model))): audit
        for name, one in results.items()
        for model, audit in (one if isinstance(one, Audits) else {"": one}).items()
    }
    if not all(audits):  # a lone audit, with no name for its row
        return []
    names = list(dict.fromkeys(name for audit in audits.values() for name in audit.violations))
    rows = [
        [model, *(f"{_cell(audit.violations, n)} {ends.get(n, '')}".strip() for n in names)]
        for model, audit in audits.items()
        for ends in [_intervals(audit.intervals)]
    ]
    main = audits_tables(audits)[0]
    return [Table(f"{main.title}, with 95% intervals", [NAMES, *names], rows, main.notes)]


def binning_of(audit: Audit) -> tuple[float, ...] | None:
    """What audits share if their calibration errors can be compared. None if it has no bins.

    Bins of equal mass lie where each model's forecasts do, so their edges need not agree.
    """
    if audit.violations.get("calibration") is None or audit.threshold is not None:
        return None
    return EQUAL_MASS if audit.bins_have_equal_mass else audit.bin_edges or ()


def _method(audit: Audit) -> list[str]:
    notes = []
    if audit.threshold is not None:
        notes.append(f"The decision forecast ≥ {audit.threshold:g} is measured.")
    if audit.by_stratum:
        notes.append(
            f"Each gap between groups is its largest within any of {len(audit.by_stratum):,} "
            "strata, among the groups that have rows there."
        )
    if any(audit.intervals.values()):
        draws = "each row as one draw, whatever its weight"
        draws = draws if audit.rows is None else "the rows as independent draws"
        notes.append(
            f"Each interval is for the population, and takes {draws}. One that starts at 0 does "
            "not rule out a true value of 0."
        )
    if audit.task != "forecasts":
        return [*notes, _TASKS[audit.task]]
    return [
        *notes,
        _binning(audit),
        "A perfect forecaster knows each row's true chance, and still shows a calibration error "
        "on a sample of this size. Its mean error is the one to compare with.",
    ]


def _binning(audit: Audit) -> str:
    if (edges := audit.bin_edges) is None:
        return "Calibration takes each distinct forecast as it is, with no binning."
    count = len(edges) - 1
    if audit.bins_have_equal_mass:
        where = "of about equal mass"
    elif all(abs(edge - at / count) < 1e-12 for at, edge in enumerate(edges)):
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
    return [*_method(audit), *_reasons(audit, cells)]


def _further(audit: Audit) -> list[Table]:
    groups = [_groups(audit, *table) for table in _BY_GROUP[audit.task].items()]
    return [*_ratios(audit), *_strata(audit), *_classes(audit), *groups, *_placement(audit)]


def _intervals(intervals: Intervals) -> dict[str, str]:
    return {name: interval(*ends) for name, ends in intervals.items() if ends}


def _ratios(audit: Audit) -> list[Table]:
    """Rounded down, so that a ratio which fails the four-fifths rule never reads 0.8."""
    intervals = _intervals(audit.ratio_intervals)
    rows = [
        [name, "undefined" if ratio is None else rounded_down(ratio), intervals.get(name, "")]
        for name, ratio in audit.ratios.items()
        if audit.violations[name] is not None
    ]
    rule = (
        " The four-fifths rule asks for at least 0.8 in demographic parity, where decision 1 is "
        "the favourable one."
    )
    notes = [
        "The ratio is the smallest group's figure over the largest's, rounded down."
        + rule * (audit.task == "forecasts"),
        *_reasons(audit, {f"ratio of {name}": f"ratio of {name}" for name in audit.ratios}),
    ]
    columns = ["criterion", "ratio", "95% interval"]
    return [Table("Ratios between groups", columns, rows, notes)] if rows else []


def _strata(audit: Audit) -> list[Table]:
    if not audit.by_stratum:
        return []
    shown = [name for name in _BY_STRATUM if audit.violations.get(name) is not None]
    rows = [
        [label_text(stratum), *(_measured(figures[key]) for key in ("share", *shown))]
        for stratum, figures in audit.by_stratum.items()
    ]
    notes = ["A gap is undefined in a stratum that has no two groups to compare."]
    notes *= any("undefined" in row[1:] for row in rows)
    return [Table("Gaps by stratum", ["stratum", "share", *shown], rows, notes)]


def _classes(audit: Audit) -> list[Table]:
    rows = [
        [label_text(label), label_text(group), number(own.share), interval(own.low, own.high)]
        for at, label in enumerate(audit.classes)
        for group, own in ((group, shares[at]) for group, shares in audit.class_shares.items())
    ]
    columns = ["class", "group", "share given it", "95% interval"]
    return [Table("Classes by group", columns, rows)] if rows else []


def _groups(audit: Audit, title: str, headers: dict[str, str]) -> Table:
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
    epsilon, delta = audit.place_on(frontier)
    point = frontier.at(delta=place["delta"])
    is_exact = place["frontier"] is not None and point.upper - point.lower <= EXACT
    least = rounded_down(point.lower) if is_exact else bounds(point.lower, point.upper)
    grid = "no grid" if frontier.rules.is_continuous else counted(len(frontier.actions), "action")
    notes = [
        f"The frontier is the least ε of any forecasts made from the features given, with {grid}. "
        "A model can lie below it if it sees more, uses other forecasts, or has errors that cancel "
        "within its bins.",
        phrases.IN_SAMPLE,
    ]
    if (epsilon, delta) != (place["epsilon"], place["delta"]):  # as release 1.1.0 saved it
        notes.append(
            f"With a bin for each action, the model is at δ = {number(place['delta'])} and "
            f"ε = {number(place['epsilon'])}. The frontier is read at that δ."
        )
    cells = {
        f"{frontier.subject_to} (δ)": number(delta),
        f"{frontier.minimize} (ε)": number(epsilon),
        "frontier at δ": least,
    }
    if frontier.band is not None:
        cells[band_name(frontier)] = band_text(frontier, frontier.points.index(point))
        notes.append("The band holds the population's frontier at that δ.")
        notes += filter(None, [frontier.band_caveat])
    title = "The model against the observed frontier"
    return [Table(title, list(cells), [list(cells.values())], notes)]


@tables_of.register
def _models_tables(audits: Audits) -> list[Table]:
    return audits_tables(audits)


@tables_together.register
def _side_by_side(_: Audit, audits: Mapping[str, Audit]) -> list[Table]:
    return audits_tables(audits)
