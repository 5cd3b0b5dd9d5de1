"""solve and compare: the frontier ε*(δ) of one Nature, or of several."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from frontier.base.errors import (
    InputError,
    Interrupted,
    Notice,
    checked_confidence,
    notify,
    number_within,
    option,
)
from frontier.base.limits import MAX_EVIDENCE
from frontier.base.origin import recorded
from frontier.base.tolerances import EXACT
from frontier.frontiers import formulas
from frontier.frontiers.bands.band import banded
from frontier.frontiers.points import Certificate, Point
from frontier.frontiers.result import Comparison, Frontier
from frontier.frontiers.scoring import held_out_game, scored
from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITIES, PARITY
from frontier.game.docstrings import documented
from frontier.game.game import Game
from frontier.game.levels import Levels, checked_levels
from frontier.game.nature import OBSERVED, Nature, NatureLike, NaturesLike, nature_of, natures_in
from frontier.game.rules import Actions, Also, CriterionLike, GameOptions, Reward, Rules
from frontier.population.distribution import Distribution
from frontier.solver.bracketing import DEFAULT_GAP, DEFAULT_SECONDS, Bracket, Goal
from frontier.solver.brackets import bracket
from frontier.solver.climbing import last_binding_level
from frontier.solver.deadline import Deadline

EVEN_STEPS = [step / 20 for step in range(21)]


@recorded
@documented
def solve(
    Q: Distribution,
    *,
    nature: NatureLike = "aware",
    tau: Levels = None,
    delta: Levels = None,
    actions: Actions = 101,
    minimize: CriterionLike = GROUP_CALIBRATION,
    subject_to: CriterionLike | None = PARITY,
    also: Also = None,
    radius: float | None = None,
    reward: Reward | None = None,
    outcomes: Iterable[Any] | None = None,
    gap: float | None = None,
    time_limit: float | None = None,
    confidence: float | None = 0.95,
) -> Frontier:
    """Bound the least violation of one criterion that can be guaranteed, given another's level::

        ε*(δ) = max over q of  min over p { minimize(p, q) : subject_to(p, q) ≤ δ }

    Nature's q gives the outcomes' chances, and the Player's p the actions'.

    Parameters
    ----------
    Q : Distribution
        The law of contexts and groups.
    {nature}
    {levels}
    {game}
    {effort}
    {confidence}

    Examples
    --------
    Two groups that the contexts tell apart, and a Nature that cannot see them:

    >>> Q = Distribution.from_conditionals([[1, 0], [0, 1]])
    >>> solve(Q, nature="unaware", actions=11, tau=[0, 0.5, 1]).upper.round(6).tolist()
    [1.0, 0.5, 0.1]
    """
    options = GameOptions(
        actions=actions,
        minimize=minimize,
        subject_to=subject_to,
        also=also,
        radius=radius,
        reward=reward,
        outcomes=outcomes,
    )
    games = games_of(Q, [nature_of(nature)], options)
    held_fixed, levels = checked_levels(games[0].rules, tau, delta)
    return compare_games(games, held_fixed, levels, *effort(gap, time_limit), confidence).frontiers[
        0
    ]


@recorded
@documented
def compare(
    Q: Distribution,
    *,
    nature: NaturesLike | None = None,
    tau: Levels = None,
    delta: Levels = None,
    actions: Actions = 101,
    minimize: CriterionLike = GROUP_CALIBRATION,
    subject_to: CriterionLike | None = PARITY,
    also: Also = None,
    radius: float | None = None,
    reward: Reward | None = None,
    outcomes: Iterable[Any] | None = None,
    gap: float | None = None,
    time_limit: float | None = None,
    confidence: float | None = 0.95,
) -> Comparison:
    """Solve for several Natures at the same levels.

    Parameters
    ----------
    Q : Distribution
    {natures}
    {levels}
    {game}
    {effort}
    {confidence}
    """
    options = GameOptions(
        actions=actions,
        minimize=minimize,
        subject_to=subject_to,
        also=also,
        radius=radius,
        reward=reward,
        outcomes=outcomes,
    )
    games = games_of(Q, nature, options)
    held_fixed, levels = checked_levels(games[0].rules, tau, delta)
    return compare_games(games, held_fixed, levels, *effort(gap, time_limit), confidence)


def compare_games(
    games: list[Game],
    held_fixed: str,
    levels: list[float] | None,
    goal: Goal,
    deadline: Deadline,
    confidence: float | None = None,
) -> Comparison:
    confidence, for_bands = checked_confidence(confidence), max(deadline.remaining, 1.0)
    held_out = [held_out_game(game.distribution, game.rules) for game in games]  # it may refuse
    if games[0].rules.subject_to is None:
        wanted: Sequence[float | None] = [None]
    elif levels is None and held_fixed == "delta":
        wanted = _default_levels(games, deadline.share(2))
    else:
        wanted = levels or EVEN_STEPS
    frontiers = solve_games(games, held_fixed, wanted, goal, deadline)
    for frontier in frontiers:
        _notify_if_wide(frontier, goal)
    if not deadline.is_interrupted:
        frontiers = with_bands(frontiers, games, confidence, deadline, for_bands)
    return Comparison(tuple(map(scored, frontiers, held_out)))


def with_bands(
    frontiers: list[Frontier],
    games: list[Game],
    confidence: float | None,
    call: Deadline,
    seconds: float = math.inf,
) -> list[Frontier]:
    """The bands have `seconds` of their own, but a Ctrl-C among them ends the whole `call`."""
    if confidence is None:
        return frontiers
    deadline = Deadline(seconds)
    with deadline.ended_by_ctrl_c():
        pairs = enumerate(zip(frontiers, games, strict=True))
        found = [banded(*pair, confidence, deadline.share(len(games) - at)) for at, pair in pairs]
    if deadline.is_interrupted:
        call.interrupt()
    if deadline.passed:
        notify(
            "The search for the band was cut short. It holds, but may be wider for that.",
            Interrupted if deadline.is_interrupted else Notice,
        )
    for caveat in dict.fromkeys(filter(None, (one.band_caveat for one in found))):
        notify(caveat)
    return found


def _default_levels(games: list[Game], deadline: Deadline) -> list[float]:
    with deadline.ended_by_ctrl_c():
        lasts = [last_binding_level(game, deadline) for game in games]
    if deadline.passed:
        notify(
            "Time ran out in the search for the level at which the constraint stops binding, so "
            f"these levels may end before it. Give {option('delta')}, or a longer "
            f"{option('time_limit')}."
        )
    return [(max(lasts) or 1.0) * step for step in EVEN_STEPS]


def natures_of(Q: Distribution, nature: NaturesLike | None, options: GameOptions) -> list[Nature]:
    """The Natures that were named, or else all that Q and the game allow."""
    if nature is None:
        criteria = [
            options.get("minimize"),
            options.get("subject_to"),
            *(options.get("also") or ()),
        ]
        fixed = any(BUILT_IN[name].needs_fixed_outcomes for name in BUILT_IN if name in criteria)
        has_rates = (
            getattr(Q, "outcome_rates", None) is not None and options.get("outcomes") is None
        )
        observed = ["observed"] if fixed or has_rates or options.get("radius") else []
        nature = observed if fixed else ["aware", "unaware", *observed]
    return natures_in(nature)


def games_of(Q: Distribution, nature: NaturesLike | None, options: GameOptions) -> list[Game]:
    """A game for each Nature. Only the observed one takes the radius."""
    natures = natures_of(Q, nature, options)
    rules = Rules.checked(nature=OBSERVED if OBSERVED in natures else natures[0], **options)
    return [
        Game(Q, replace(rules, nature=one, radius=0.0 if one.is_free else rules.radius))
        for one in natures
    ]


def effort(gap: float | None, time_limit: float | None) -> tuple[Goal, Deadline]:
    if gap is None and time_limit is None:
        return Goal(), Deadline(allowance=DEFAULT_SECONDS)
    width = DEFAULT_GAP if gap is None else max(number_within(gap, "The gap"), EXACT)
    seconds = DEFAULT_SECONDS if time_limit is None else number_within(time_limit, "The time limit")
    return Goal(width, tighten=True), Deadline(seconds)


def solve_games(
    games: Sequence[Game],
    held_fixed: str,
    wanted: Sequence[float | None],
    goal: Goal,
    deadline: Deadline,
) -> list[Frontier]:
    """The games differ only in their Nature."""
    Q = games[0].distribution
    deltas = [level * Q.tv if level and held_fixed == "tau" else level for level in wanted]
    distinct = sorted(set(deltas), key=lambda delta: delta or 0.0)
    _check_evidence(games, len(distinct))
    with deadline.ended_by_ctrl_c():
        found = bracket(games, [games[0].rules.levels(delta) for delta in distinct], goal, deadline)
    if deadline.is_interrupted:
        notify("Ctrl-C stopped the solver. These are the bounds that it had proved.", Interrupted)

    def point(rules: Rules, level: float | None, delta: float | None, ends: Bracket) -> Point:
        tau = level if held_fixed == "tau" else None
        if held_fixed == "delta" and delta is not None and rules.subject_to in PARITIES:
            tau = formulas.tau_of(delta, Q.tv)
        line = ends.line
        return Point(
            tau=tau,
            delta=delta,
            lower=ends.lower,
            upper=ends.upper,
            closed_form=formulas.published(Q, rules, tau),
            sampling_interval=formulas.sampling_interval(Q, rules, held_fixed, level),
            timed_out=ends.timed_out,
            certificate=Certificate(
                line.direction.points, line.direction.prices, line.intercept, line.strategy
            ),
            best_reply=ends.policy,
            mixture=ends.mixture.parts,
            distribution=Q,
            rules=rules,
        )

    def frontier(rules: Rules, brackets: list[Bracket]) -> Frontier:
        ends = [brackets[distinct.index(delta)] for delta in deltas]
        points = map(partial(point, rules), wanted, deltas, ends)
        return Frontier(tuple(points), held_fixed)

    return [frontier(game.rules, ends) for game, ends in zip(games, found, strict=True)]


def _check_evidence(games: Sequence[Game], levels: int) -> None:
    """Each level has a policy, and a strategy too unless a few serve them all."""
    size = 0
    for game in games:
        is_shared = game.nature.is_fixed or formulas.has_closed_form(game.distribution, game.rules)
        strategy = 8 * game.nature.cells * game.nature.outcomes
        size += game.contexts * (4 * levels + strategy * (min(levels, 3) if is_shared else levels))
    if size > MAX_EVIDENCE:
        raise InputError(
            f"The evidence for these frontiers could take {size / 1e9:,.0f} GB, and the limit is "
            f"{MAX_EVIDENCE / 1e9:.0f}. Use fewer levels, Natures or contexts."
        )


def _notify_if_wide(frontier: Frontier, goal: Goal) -> None:
    """A missed gap is marked when time ran out; this covers the other reasons."""
    wide = [p for p in frontier.points if p.upper > p.lower + goal.gap and not p.timed_out]
    if goal.tighten and wide:
        notify(
            f"{len(wide)} of the {frontier.nature} intervals stay wider than {goal.gap:g}, and "
            "more time would not help: the game is too large for SCIP, or no response keeps the "
            "constraint with room to spare. Try fewer actions, or a slightly larger level."
        )
