"""An audit's figures by name, and its mark on the frontiers'."""

from dataclasses import replace
from functools import partial

import numpy as np

from frontier.auditing.curves import plot_distributions, plot_reliability
from frontier.auditing.plots import plot_gaps, plot_groups
from frontier.auditing.result import Audit
from frontier.auditing.tables import binning_of
from frontier.base.errors import notify, option
from frontier.base.labels import label_text, listing
from frontier.display.drawings import Drawing, drawings_of
from frontier.frontiers.drawing.sketch import Mark, Sketch, sketch_of
from frontier.frontiers.figures import OF_FRONTIERS
from frontier.frontiers.result import Comparison, as_comparison

DISTRIBUTIONS = Drawing("distributions", plot_distributions, overlays=True)
GAPS = Drawing("gaps", plot_gaps, overlays=True)
GROUPS = Drawing("groups", plot_groups, overlays=True)
RELIABILITY = Drawing("reliability", plot_reliability, overlays=True)


@drawings_of.register
def _drawings(audit: Audit) -> list[Drawing]:
    if audit.task != "forecasts":
        return [DISTRIBUTIONS, GAPS, GROUPS] if audit.task == "regression" else [GAPS, GROUPS]
    own = [RELIABILITY] * bool(audit.reliability) + [GAPS, GROUPS, DISTRIBUTIONS]
    return own + OF_FRONTIERS if audit.frontier is None else OF_FRONTIERS + own


@sketch_of.register
def _sketch(audit: Audit) -> Sketch:
    return Sketch(
        curves={} if audit.frontier is None else {"": as_comparison(audit.frontier)},
        marks=partial(_marks, audit),
        role="model",
        delta=(audit.placement or {}).get("delta"),
        remedy=f"Audit again with {option('features')}, or add it to another result's frontiers "
        f"with {option('audits')}.",
    )


def _marks(audit: Audit, on: Comparison, name: str | None) -> list[Mark]:
    audit, first = replace(audit, name=name or audit.name), on.frontiers[0]
    epsilon, delta = audit.place_on(first)
    audited, groups = list(audit.by_group), on.distribution.groups
    if set(map(label_text, audited)) != set(map(label_text, groups)):
        notify(
            f"The audit of {audit.name!r} has the groups {listing(audited)}, and the frontier "
            f"{listing(groups)}. Its place means little unless both are of the same data."
        )
    return [
        Mark(
            role="model",
            name=audit.name,
            nature="observed",
            delta=np.array([delta]),
            epsilon=np.array([epsilon]),
            delta_interval=audit.intervals.get(first.subject_to),
            epsilon_interval=audit.intervals.get(first.minimize),
            binning=binning_of(audit),
        )
    ]
