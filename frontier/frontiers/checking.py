"""check: is one target approachable?"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

from frontier.base.codec import Bound, derived, inlining
from frontier.base.errors import number_within, option
from frontier.base.origin import recorded
from frontier.base.printing import rounded_down, rounded_up
from frontier.base.tolerances import EXACT, NOISE
from frontier.display.result import Result
from frontier.frontiers.account import upper_reason
from frontier.frontiers.points import Point
from frontier.frontiers.result import Frontier
from frontier.frontiers.solving import effort, solve_games
from frontier.game.criteria import GROUP_CALIBRATION, PARITY
from frontier.game.docstrings import documented
from frontier.game.game import Game
from frontier.game.levels import one_level
from frontier.game.nature import NatureLike
from frontier.game.rules import Actions, Also, CriterionLike, Reward, Rules
from frontier.population.distribution import Distribution
from frontier.solver.bracketing import DEFAULT_SECONDS, Goal


@dataclass(frozen=True, eq=False, repr=False)
class Check(Result, kind="check"):
    """Whether the objective can be kept within `epsilon`. `point` holds the evidence.

    `bool()` of it raises, so that "undecided" never passes for "no".
    """

    epsilon: float
    frontier: Frontier

    __get_pydantic_core_schema__ = inlining("frontier")

    @property
    def point(self) -> Point:
        return self.frontier.points[0]

    @derived
    @property
    def verdict(self) -> str:
        """One of "yes", "no" and "undecided"."""
        if self.point.upper <= self.epsilon + NOISE:
            return "yes"
        return "no" if self.point.lower > self.epsilon + NOISE else "undecided"

    @derived
    @property
    def reason(self) -> str:
        point, target = self.point, f"{self.frontier.minimize} ≤ {self.epsilon:.10g}"
        scope = " for this sample" * point.distribution.is_sample
        if self.verdict == "yes":
            proof = upper_reason(point.upper, point.responses)
            return f"The target {target} is approachable{scope}. {proof}"
        if self.verdict == "no":
            return f"The target {target} cannot be guaranteed{scope}. {point.explain()}"
        advice = f"Try a longer {option('time_limit')}, or fewer actions or contexts."
        if point.upper - point.lower < 100 * EXACT:
            advice = "The target lies on the frontier, to the solvers' tolerances: move ε a little."
        elif not point.timed_out:
            advice = (
                f"If you gave {option('gap')}, give a smaller one. Otherwise more time would not "
                "help: try a slightly larger level, or a smaller game."
            )
        interval = f"[{rounded_down(point.lower, 6)}, {rounded_up(point.upper, 6)}]"
        return f"The frontier lies in {interval}, which holds ε = {self.epsilon:.10g}. {advice}"

    def __bool__(self) -> NoReturn:
        raise TypeError('A check can be undecided. Compare its .verdict with "yes" or "no".')

    def __repr__(self) -> str:
        return f"{self.verdict}: {self.reason}"

    def to_records(self) -> list[dict[str, Any]]:
        return [{"verdict": self.verdict, "epsilon": self.epsilon} | self.frontier.to_records()[0]]

    @derived
    @property
    def nature(self) -> str:
        return self.frontier.nature

    @derived
    @property
    def delta(self) -> float | None:
        return self.point.delta

    @derived
    @property
    def lower(self) -> Bound:
        return self.point.lower

    @derived
    @property
    def upper(self) -> Bound:
        return self.point.upper


@recorded
@documented
def check(
    Q: Distribution,
    *,
    epsilon: float,
    delta: float | None = None,
    tau: float | None = None,
    gap: float | None = None,
    time_limit: float = DEFAULT_SECONDS,
    nature: NatureLike = "aware",
    actions: Actions = 101,
    minimize: CriterionLike = GROUP_CALIBRATION,
    subject_to: CriterionLike | None = PARITY,
    also: Also = None,
    radius: float | None = None,
    reward: Reward | None = None,
    outcomes: Iterable[Any] | None = None,
) -> Check:
    """Decide whether the objective can be kept within `epsilon` at one level of the constraint.

    Parameters
    ----------
    Q : Distribution
    epsilon : float
        The objective's level.
    {level}
    gap : float, optional
        Stop once the frontier is known to within this. By default, go on until it is decided.
    time_limit : float, default 60
        Stop after this many seconds.
    {nature}
    {game}

    Examples
    --------
    >>> Q = Distribution.from_conditionals([[1, 0], [0, 1]])
    >>> check(Q, nature="aware", epsilon=0.4, delta=0.5).verdict
    'no'
    """
    rules = Rules.checked(
        nature=nature,
        actions=actions,
        minimize=minimize,
        subject_to=subject_to,
        also=also,
        radius=radius,
        reward=reward,
        outcomes=outcomes,
    )
    epsilon = number_within(epsilon, "epsilon")
    tau, delta = one_level(rules, tau, delta)
    asked, deadline = effort(gap, time_limit)
    goal = Goal(0.0 if gap is None else asked.gap, epsilon, tighten=True)
    held_fixed, level = ("delta", delta) if tau is None else ("tau", tau)
    return Check(epsilon, *solve_games([Game(Q, rules)], held_fixed, [level], goal, deadline))
