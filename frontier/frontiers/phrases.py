"""The sentences about frontiers that tables and findings share."""

from collections.abc import Iterable, Sequence

from frontier.base.errors import notify, option
from frontier.display.phrases import counted, interval, joined
from frontier.frontiers.formulas import FormulaCheck
from frontier.frontiers.points import Point
from frontier.frontiers.result import Comparison, Frontier
from frontier.population.distribution import Distribution

WORST_CASE = (
    "The aware and unaware frontiers are worst cases: a point below them cannot be guaranteed, "
    "though a real model on real outcomes often does far better."
)
ANY_WORST_CASE = WORST_CASE.replace("The aware and unaware", "Unless outcomes are observed, the")
IN_SAMPLE = (
    "The observed frontier is in-sample: it is fitted to the outcome rates of these same data, "
    "so it is optimistic about new data."
)
SCIP = "Some upper bounds come from SCIP's global search, and hold only to its tolerances."


def nature_name(frontier: Frontier) -> str:
    return frontier.rules.nature.label + (
        f" (radius {frontier.radius:g})" if frontier.radius else ""
    )


def first_of(comparison: Comparison) -> Frontier:
    """The frontiers share their criteria, actions and levels, so any one describes them all."""
    return comparison.frontiers[0]


def points_of(comparison: Comparison) -> list[Point]:
    return [point for frontier in comparison.values() for point in frontier.points]


def ordered_levels(frontier: Frontier) -> list[int]:
    """The positions of the distinct levels, from the tightest to the loosest."""
    positions = {(p.delta or 0.0, p.tau or 0.0): at for at, p in enumerate(frontier.points)}
    return [positions[level] for level in sorted(positions)]


def constraints(frontier: Frontier) -> list[str]:
    rules = frontier.rules
    main = [] if rules.subject_to is None else [f"{frontier.subject_to} ≤ δ"]
    names = rules.names[1 + len(main) :]
    return main + [f"{n} ≤ {level:g}" for n, (_, level) in zip(names, rules.also, strict=True)]


def setting(comparison: Comparison) -> str:
    Q = comparison.distribution
    sizes = [counted(len(Q.contexts), "context"), counted(len(Q.groups), "group")]
    sizes += [] if Q.rows is None else [counted(Q.rows, "row")]
    rules = first_of(comparison).rules
    actions = (
        "every forecast in [0, 1]" if rules.is_continuous else counted(len(rules.actions), "action")
    )
    return f"{Q.name or 'Q'}: {', '.join(sizes)}, TV = {Q.tv:.4f}; {actions}."


def scope(comparison: Comparison) -> list[str]:
    """What the frontiers claim, and no more."""
    free = [one.rules.nature for one in comparison.frontiers if one.rules.nature.is_free]
    are_ends = all(nature.awareness in (0, 1) for nature in free)
    applies = {
        WORST_CASE if are_ends else ANY_WORST_CASE: bool(free),
        IN_SAMPLE: "observed" in comparison,
        SCIP: any("scip" in point.responses for point in points_of(comparison)),
    }
    return [sentence for sentence, holds in applies.items() if holds]


def sampled_tv(Q: Distribution) -> str | None:
    if Q.tv_interval is None:
        return None
    return (
        f"TV is estimated as {Q.tv:.4f} from {counted(Q.rows or 0, 'row')}, with the 95% interval "
        f"{interval(*Q.tv_interval)} for these contexts."
    )


def grid_effect(comparison: Comparison, checks: Sequence[FormulaCheck]) -> str | None:
    excesses = [check.numerical - check.published for check in checks if check.verdict == "grid"]
    if not excesses:
        return None
    first = first_of(comparison)
    step, cause = first.rules.grid_step, "on an uneven grid they are only lower bounds"
    noun = _formula(checks)
    if step is not None and any(check.on_grid is None for check in checks):
        cause = f"{len(first.actions):,} actions can add up to their step h = {step:.4g} to them"
    elif step is not None:
        cause = (
            f"with {len(first.actions):,} actions a step h = {step:.4g} apart, Nature can put an "
            "outcome's chance between two of them. The grid formulas allow for this, and more "
            "actions shrink it"
        )
    return (
        f"The grid puts {counted(len(excesses), 'value')} above the {noun}, by at most "
        f"{max(excesses):.2g}. The {noun}s allow every forecast in [0, 1]; {cause}."
    )


def _formula(checks: Sequence[FormulaCheck]) -> str:
    """The paper has the formulas of two Natures alone."""
    is_the_papers = all(check.nature in ("aware", "unaware") for check in checks)
    return "published formula" if is_the_papers else "closed form"


def formula_verdict(checks: Sequence[FormulaCheck]) -> str:
    verdicts = [check.verdict for check in checks]
    if wrong := [check for check in checks if check.verdict == "disagrees"]:
        return (
            f"The cross-check DISAGREES with the formulas at {len(wrong):,} of "
            f"{counted(len(checks), 'point')}, first for the {wrong[0].nature} Nature at "
            f"τ = {wrong[0].tau:.4g}. Do not rely on these numbers."
        )
    ends = {
        "agrees": f"equal the {_formula(checks)}",
        "grid": "exceed the formula because of the grid of actions",
        "unfinished": "fall short because time ran out",
    }
    parts = [
        f"{end} at {counted(verdicts.count(verdict), 'point')}"
        for verdict, end in ends.items()
        if verdict in verdicts
    ]
    opening = "is unfinished" if "unfinished" in verdicts else "passes"
    return f"The cross-check {opening}: the values found by linear programming {joined(parts)}."


def unlike_bins(binnings: Iterable[tuple[float, ...] | None]) -> list[str]:
    """Give a notice if models' calibration was measured in different bins, and return it."""
    if len(set(binnings) - {None}) <= 1:
        return []
    notice = (
        "These audits use different bins, so their calibration errors cannot be compared. Audit "
        f"them with the same number or the same edges in {option('calibration_bins')}."
    )
    notify(notice)
    return [notice]
