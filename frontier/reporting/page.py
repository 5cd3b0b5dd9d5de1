"""report.html: the whole report in one file that works offline."""

import base64
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from frontier.base.labels import label_text
from frontier.base.printing import printable
from frontier.display.formats import as_html
from frontier.display.phrases import joined
from frontier.frontiers import phrases
from frontier.frontiers.tables import main_tables
from frontier.reporting.findings import caveats, findings
from frontier.reporting.guide import reading, terms
from frontier.reporting.result import Report
from frontier.reporting.tables import accuracy_tables, cross_check_tables, run_tables

MOST_GROUPS = 16

CAPTIONS = {
    "frontiers": "The frontier of each Nature for this Q. Where only bounds are proved, it lies in "
    "the hatching between them, and a pale band holds the population's. A dash is a target set "
    "inside the frontier on purpose, and its cross is where that run was held.",
    "fan": "The worst case as Nature learns the group in a larger share of rounds.",
    "awareness": "The same frontiers at one level. The dots are joined only to guide the eye.",
    "accuracy": "How much each level of parity adds to the least Brier score of forecasts made "
    "from these contexts, on these same data.",
    "convergence": "The distance from the learner's mean payoff to its target. Theory bounds its "
    "root mean square (RMS) when the target is approachable. Aimed inside the frontier, the "
    "learner stalls. Each curve pools one run at each of the levels confirmed.",
    "path": "The violations of one run, on their way to a target on the frontier.",
    "laws": "Each group's law over the contexts. TV is the largest total variation distance "
    "between two of them, and no forecast has a wider demographic-parity gap.",
    "strategy": "The worst strategy found for Nature at one level, and the Player's best reply.",
}


def page(report: Report, images: dict[str, bytes], beside: list[str]) -> str:
    """`images` are PNGs by figure name, and `beside` the names of the report's other files."""
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = files("frontier.reporting").joinpath("page.html.jinja").read_text(encoding="utf-8")
    Q = report.distribution
    groups = [
        f"{printable(label_text(group))} ({share:.1%})"
        for group, share in zip(Q.groups[:MOST_GROUPS], Q.shares, strict=False)
    ]
    if len(Q.groups) > MOST_GROUPS:
        groups.append(f"{len(Q.groups) - MOST_GROUPS} more")
    return environment.from_string(template).render(
        name=printable(Q.name),
        overlap=Q.overlapping_atoms is not None,
        setting=printable(phrases.setting(report)),
        groups=joined(groups),
        agrees=report.agrees,
        findings=findings(report),
        caveats=caveats(report),
        terms=terms(report),
        reading=reading(report),
        accuracy=[as_html(table) for table in accuracy_tables(report)],
        images={name: base64.b64encode(image).decode() for name, image in images.items()},
        captions=CAPTIONS,
        frontiers=[as_html(table) for table in main_tables(report)],
        checks=[as_html(table) for table in cross_check_tables(report)],
        runs=[as_html(table) for table in run_tables(report)],
        command=printable(report.command),
        versions=report.versions,
        beside=beside,
    )
