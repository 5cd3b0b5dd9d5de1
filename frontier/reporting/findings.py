"""What a report found, and the caveats that apply to its data, in plain sentences."""

import math

from frontier.base.errors import option
from frontier.base.printing import printable
from frontier.display.phrases import between, counted, joined, level_name
from frontier.frontiers import phrases
from frontier.frontiers.bands.phrases import band_name, band_notes, band_text, unbanded_notes
from frontier.frontiers.held_out_tables import held_out_findings
from frontier.frontiers.result import Comparison, Frontier, cross_check
from frontier.learning.confirmations import REACHED, Confirmation
from frontier.learning.result import Simulation
from frontier.reporting.accuracy_tables import accuracy_finding
from frontier.reporting.fan import own_awareness
from frontier.reporting.result import Report

_NATURES = {
    "aware": "Against an aware Nature, which sees the group",
    "unaware": "Against an unaware Nature, which sees only the context",
    "observed": "At the outcome rates observed in the data",
}
_DRAWS = (
    "The learner's guarantee is for the long run, with contexts and groups drawn independently "
    "from one Q, and a Nature of the kind named."
)


def findings(report: Report) -> list[str]:
    """What the frontiers say, then the verdicts of the cross-checks and of the learner."""
    checks = report.formula_checks
    sentences = [
        *map(_frontier, report.values()),
        *_own_awareness(report),
        *held_out_findings(report),
        *_gain(report),
        *([accuracy_finding(report.accuracy)] if report.accuracy else []),
        phrases.formula_verdict(checks) if checks else "No published formula covers this game.",
        _pulp(report),
        *_learner(report.confirmations),
    ]
    return [printable(sentence) for sentence in sentences]


def _frontier(frontier: Frontier) -> str:
    opening = _NATURES.get(frontier.nature, f"Against a Nature with {frontier.rules.nature.label}")
    if frontier.radius:
        opening = f"With outcome rates within {frontier.radius:g} of those observed"
    points = [frontier.points[at] for at in phrases.ordered_levels(frontier)]
    feasible = [point for point in points if point.status != "infeasible"]
    if not feasible:
        return f"{opening}, the constraints cannot be guaranteed at any level that was solved."
    values = [
        between(point.lower, point.upper)
        + ("" if point.delta is None else f" with {frontier.subject_to} ≤ {point.delta:.4g}")
        for point in dict.fromkeys([feasible[0], feasible[-1]])
    ]
    also = phrases.constraints(frontier)[points[0].delta is not None :]
    given = f" (always with {joined(also)})" if also else ""
    kind = "that can be fitted in-sample"
    if frontier.rules.nature.is_free:
        kind = "in this sample" if frontier.distribution.is_sample else "that can be guaranteed"
    sentence = f"{opening}, the least {frontier.minimize} {kind} is {', and '.join(values)}{given}."
    if frontier.band is not None:
        ends = dict.fromkeys(frontier.points.index(p) for p in (feasible[0], feasible[-1]))
        bands = ", and ".join(band_text(frontier, at) for at in ends)
        sentence += f" For the population, the {band_name(frontier)} is {bands}."
    if infeasible := [point.delta or 0.0 for point in points if point.status == "infeasible"]:
        sentence += f" At δ ≤ {max(infeasible):.4g} the constraints cannot be guaranteed at all."
    return sentence


def _own_awareness(report: Report) -> list[str]:
    own = own_awareness(report.distribution)
    if own is None or own not in (report.fan or ()):
        return []
    assert report.fan is not None
    return [
        f"Within each context of these rows, the groups' outcome rates differ by at most "
        f"{own.awareness:.4g}, so that much awareness covers them. {_frontier(report.fan[own])}"
    ]


def _gain(comparison: Comparison) -> list[str]:
    gains = comparison.aware_minus_unaware
    finite = [] if gains is None else [(low, high) for low, high in gains if math.isfinite(low)]
    if not finite:
        return []
    gain = between(min(low for low, _ in finite), max(high for _, high in finite))
    where = " at every level solved" if len(finite) > 1 else ""
    if gains is not None and len(finite) < len(gains):
        where = " where both frontiers are finite"
    minimize = phrases.first_of(comparison).minimize
    return [f"Letting Nature see the group adds {gain} to {minimize}{where}."]


def _pulp(report: Report) -> str:
    checks = report.lp_checks
    if not checks:
        return "The PuLP check was not run: it needs a small game, and a level solved in time."
    if wrong := sum(not check.agrees for check in checks):
        return (
            f"The LP written in PuLP DISAGREES with the solver at {wrong} of "
            f"{counted(len(checks), 'point')}. Do not rely on these numbers."
        )
    return (
        "The LP written a second time in PuLP agrees with the solver at the "
        f"{counted(len(checks), 'point')} checked."
    )


def _learner(confirmations: tuple[Confirmation, ...]) -> list[str]:
    if not confirmations:
        return ["The learner was not run: it needs a grid of actions, and a finite worst case."]
    rounds = counted(int(confirmations[0].simulation.rounds[-1]), "round")
    claims = {
        "frontier": f"Aimed at the frontier's upper bound for {rounds} against Nature's worst "
        f"strategy, the learner reached it (to within {REACHED:g})",
        "inside": "Aimed inside the frontier, it was held off as the certificate says",
    }
    sentences = []
    for aim, claim in claims.items():
        runs = [one for one in confirmations if one.aim == aim]
        if runs:
            expected = sum(one.as_expected for one in runs)
            sentences.append(f"{claim} in {expected} of {counted(len(runs), 'run')}.")
    if short := [one for one in confirmations if not one.as_expected]:
        places = "; ".join(f"{_place(one.simulation)}: {one.verdict}" for one in short)
        sentences.append(f"A miss is no error, since the theory is for the long run ({places}).")
    return sentences


def _place(simulation: Simulation) -> str:
    level = level_name(simulation.target["tau"], simulation.target["delta"])
    return f"{simulation.nature}, {level}"


def caveats(comparison: Comparison) -> list[str]:
    """The limits that apply to these frontiers and their data."""
    points = phrases.points_of(comparison)
    sentences = [
        *comparison.distribution.notices,
        *phrases.scope(comparison),
        phrases.sampled_tv(comparison.distribution),
        *band_notes(comparison.frontiers),
        *unbanded_notes(comparison.frontiers),
        phrases.grid_effect(comparison, cross_check(comparison)),
    ]
    if bounded := sum(point.status == "bounded" for point in points):
        sentences.append(
            f"At {bounded:,} of {counted(len(points), 'point')} only bounds are proved: the "
            f"frontier lies somewhere between them. To narrow them, give {option('gap')}."
        )
    if late := sum(point.timed_out for point in points):
        sentences.append(
            f"Time ran out at {counted(late, 'point')}. The bounds there still hold, and a longer "
            f"{option('time_limit')} may narrow them."
        )
    if isinstance(comparison, Report) and comparison.confirmations:
        sentences.append(_DRAWS)
    return [printable(sentence) for sentence in sentences if sentence]
