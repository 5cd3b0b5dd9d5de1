"""Which trade-offs between fairness criteria can be guaranteed in online learning.

The names in `__all__` are the public interface. The subpackages are internal.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from frontier.errors import FrontierError, InputError, Notice, SolverError
from frontier.version import __version__

if _TYPE_CHECKING:
    from frontier.analysis.auditing import Audit, audit
    from frontier.analysis.checking import Check, check
    from frontier.analysis.exporting import export
    from frontier.analysis.formulas import closed_form, cross_check
    from frontier.analysis.points import Point
    from frontier.analysis.replaying import Replay, replay
    from frontier.analysis.results import Comparison, Frontier
    from frontier.analysis.saved import load, verify
    from frontier.analysis.simulation import Simulation, simulate
    from frontier.analysis.solving import compare, solve
    from frontier.analysis.study import Report
    from frontier.data.distribution import Distribution
    from frontier.data.examples import example
    from frontier.game.criteria import Criterion
    from frontier.online.learner import Learner
    from frontier.output.figures import (
        plot_convergence,
        plot_frontiers,
        plot_laws,
        plot_path,
        plot_strategy,
        save_figure,
    )
    from frontier.output.report import report
    from frontier.output.tables import to_table

# Each name is imported when it is first used, so that `import frontier` stays quick.
_HOMES = {
    "analysis.auditing": "Audit audit",
    "analysis.checking": "Check check",
    "analysis.exporting": "export",
    "analysis.formulas": "closed_form cross_check",
    "analysis.points": "Point",
    "analysis.replaying": "Replay replay",
    "analysis.results": "Comparison Frontier",
    "analysis.saved": "load verify",
    "analysis.simulation": "Simulation simulate",
    "analysis.solving": "compare solve",
    "analysis.study": "Report",
    "data.distribution": "Distribution",
    "data.examples": "example",
    "game.criteria": "Criterion",
    "online.learner": "Learner",
    "output.figures": "plot_convergence plot_frontiers plot_laws plot_path plot_strategy "
    "save_figure",
    "output.report": "report",
    "output.tables": "to_table",
}

__all__ = [
    "Audit", "Check", "Comparison", "Criterion", "Distribution", "Frontier", "FrontierError",
    "InputError", "Learner", "Notice", "Point", "Replay", "Report", "Simulation", "SolverError",
    "__version__", "audit", "check", "closed_form", "compare", "cross_check", "example", "export",
    "load", "plot_convergence", "plot_frontiers", "plot_laws", "plot_path", "plot_strategy",
    "replay", "report", "save_figure", "simulate", "solve", "to_table", "verify",
]  # fmt: skip


def __getattr__(name: str) -> _Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(_import_module(f"frontier.{home}"), name)
    raise AttributeError(f"module 'frontier' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
