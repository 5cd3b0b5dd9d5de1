"""Audited models against the observed frontier of their features."""

from dataclasses import replace

from frontier.auditing.result import Audit
from frontier.base.codec import finite_or_null
from frontier.base.errors import kept_notices, notify
from frontier.frontiers.solving import EVEN_STEPS, solve
from frontier.game.criteria import PARITIES
from frontier.game.rules import CONTINUOUS, Rules
from frontier.population.distribution import distribution_of
from frontier.population.sample import Sample


def placed(audits: list[Audit], sample: Sample, rules: Rules) -> list[Audit]:
    places = [one.place_by(*rules.names) for one in audits]
    with kept_notices():  # those of the rows have been given
        Q = distribution_of(sample)
    for notice in (notice for notice in Q.notices if notice not in audits[0].notices):
        notify(notice)
    deltas = [delta for _, delta in places]
    reach = max(*deltas, Q.tv) if rules.subject_to in PARITIES else 1.25 * max(deltas)
    frontier = solve(
        Q,
        nature="observed",
        minimize=rules.minimize,
        subject_to=rules.subject_to,
        actions=CONTINUOUS if rules.is_continuous else rules.actions,
        delta=sorted({*deltas, *(reach * step for step in EVEN_STEPS)}),
    )

    def place(one: Audit, epsilon: float, delta: float) -> Audit:
        least = finite_or_null(frontier.at(delta=delta).lower)
        placement = {"epsilon": epsilon, "delta": delta, "frontier": least}
        notices = tuple(dict.fromkeys((*Q.notices, *one.notices)))
        return replace(one, frontier=frontier, placement=placement, notices=notices)

    return [place(one, *own) for one, own in zip(audits, places, strict=True)]
