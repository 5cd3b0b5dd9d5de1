"""check: is one target approachable?"""

from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

from frontier.analysis.account import upper_reason
from frontier.analysis.points import Point
from frontier.analysis.results import Frontier
from frontier.analysis.solving import effort, solve_games
from frontier.data.distribution import Distribution
from frontier.errors import number_within
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.rules import Rules
from frontier.printing import NOISE, rounded_down, rounded_up
from frontier.result import Result
from frontier.solver.brackets import DEFAULT_SECONDS, EXACT, Goal
from frontier.storage.files import Document


@dataclass(frozen=True, eq=False, repr=False)
class Check(Result):
    """Whether the objective can be kept within `epsilon`. `point` holds the evidence."""

    _kind: ClassVar[str] = "check"

    epsilon: float
    _frontier: Frontier

    @property
    def point(self) -> Point:
        return self._frontier.points[0]

    @property
    def verdict(self) -> str:
        """One of "yes", "no" and "undecided"."""
        if self.point.upper <= self.epsilon + NOISE:
            return "yes"
        return "no" if self.point.lower > self.epsilon + NOISE else "undecided"

    @property
    def reason(self) -> str:
        point, target = self.point, f"{self._frontier.minimize} ≤ {self.epsilon:.10g}"
        if self.verdict == "yes":
            return f"The target {target} is approachable. {upper_reason(point)}"
        if self.verdict == "no":
            return f"The target {target} cannot be guaranteed. {point.explain()}"
        advice = "Try a longer --time-limit, or fewer actions or contexts."
        if point.upper - point.lower < 100 * EXACT:
            advice = "The target lies on the frontier, to the solvers' tolerances: move ε a little."
        elif not point.timed_out:
            advice = (
                "If you gave a --gap, give a smaller one. Otherwise more time would not help: try "
                "a slightly larger level, or a smaller game."
            )
        interval = f"[{rounded_down(point.lower, 6)}, {rounded_up(point.upper, 6)}]"
        return f"The frontier lies in {interval}, which holds ε = {self.epsilon:.10g}. {advice}"

    def __bool__(self) -> NoReturn:
        raise TypeError('A check can be undecided. Compare its .verdict with "yes" or "no".')

    def __repr__(self) -> str:
        return f"{self.verdict}: {self.reason}"

    def _rows(self) -> list[dict[str, Any]]:
        return [{"verdict": self.verdict, "epsilon": self.epsilon} | self._frontier._rows()[0]]

    def _body(self) -> Document:
        body = self._frontier._body()
        point = body["frontiers"][0]["points"][0]
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "nature": self._frontier.nature,
            "epsilon": self.epsilon,
            **{key: point[key] for key in ("delta", "lower", "upper")},
            **body,
        }


def check(
    Q: Distribution,
    *,
    epsilon: float,
    delta: float | None = None,
    tau: float | None = None,
    gap: float | None = None,
    time_limit: float = DEFAULT_SECONDS,
    **game: Any,
) -> Check:
    """Decide whether the objective can be kept within `epsilon` at one level of the constraint.

    The game's options are those of `solve`. The work stops as soon as the answer is proved, or
    the frontier is known to within `gap`, or at the time limit.

    >>> Q = Distribution.from_conditionals([[1, 0], [0, 1]])
    >>> check(Q, nature="aware", epsilon=0.4, delta=0.5).verdict
    'no'
    """
    rules, epsilon = Rules.checked(**game), number_within(epsilon, "epsilon")
    tau, delta = one_level(rules, tau, delta)
    asked, deadline = effort(gap, time_limit)
    goal = Goal(0.0 if gap is None else asked.gap, epsilon, tighten=True)
    held_fixed, level = ("delta", delta) if tau is None else ("tau", tau)
    return Check(epsilon, *solve_games([Game(Q, rules)], held_fixed, [level], goal, deadline))
