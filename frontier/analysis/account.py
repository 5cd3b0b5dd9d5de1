"""A point of a frontier in words."""

import math
from typing import TYPE_CHECKING

import numpy as np

from frontier.data.labels import label_text
from frontier.printing import printable, rounded_down, rounded_up

if TYPE_CHECKING:
    from frontier.analysis.points import Point

SHOWN = 8  # contexts, or actions of one context

RESPONSES = {
    "best-constant": "everyone gets the best constant action",
    "mean": "everyone gets the action nearest the mean outcome",
    "coin": "everyone gets one of the two actions around ½, so that the mean is ½",
    "pool": "everyone gets the action nearest the median of the groups' mean outcomes",
    "follow": "each context gets the action nearest its chance of outcome 1",
    "median": "each context gets the action nearest the weighted median of its groups' chances",
    "hedge": "each context gets its groups' weighted median, or else everyone gets one median",
    "lean": "each context gets its own chance as often as δ allows, and else a pooled forecast",
    "straddle": "each context gets the two actions around its larger group's chance, evenly",
    "bridge": "each context moves from the pooled forecast towards its own, as far as δ allows",
    "centre": "everyone gets the constant that the worst-off group regrets least",
    "shrink": "each context's chance is shrunk towards the constant that groups regret least",
    "blend": "each context gets a weighted mean of its groups' chances",
    "policy": "one fixed policy is played whatever Nature does",
    "scip": "SCIP's global search finds no worse Nature (to its tolerances)",
}


def account(point: "Point") -> str:
    lines = [*map(printable, [_headline(point), "", *_play(point)]), "", *_reasons(point)]
    return "\n".join(lines)


def _headline(point: "Point") -> str:
    rules = point._rules
    limits = zip(rules.names[1:], rules.levels(point.delta), strict=True)
    given = " and ".join(f"{name} ≤ {level:.6g}" for name, level in limits)
    against = f"Against the {rules.nature} Nature"
    if point.status == "infeasible":
        return f"{against}, {given} cannot be guaranteed at all."
    value = f"between {rounded_down(point.lower, 6)} and {rounded_up(point.upper, 6)}"
    if point.status == "exact":
        value = f"{point.upper:.6g}"
    given = f", with {given}" if given else ""
    return f"{against}{given}, the least {rules.names[0]} that can be guaranteed is {value}."


def _play(point: "Point") -> list[str]:
    """Nature's strategy and the Player's reply, on the heaviest contexts."""
    Q, policy = point._distribution, point._bracket.policy
    weights = Q.masses.sum(axis=1)
    heaviest = np.sort(np.argsort(-weights, kind="stable")[:SHOWN])
    lines = [
        "Nature's worst strategy found" + (", and the Player's best reply:" if policy else ":")
    ]
    for x in heaviest[weights[heaviest] > 0]:
        lines.append(f"  context {label_text(Q.contexts[x])} ({weights[x]:.1%} of Q)")
        lines.append(f"    Nature: {_nature_at(point, x)}")
        if policy:
            chances = policy.probabilities[[policy.blocks[x]]].toarray()[0]
            lines.append(f"    Player: {_mixture(point._rules.actions, chances)}")
    if len(weights) > SHOWN:
        lines.append(f"  … and {len(weights) - SHOWN:,} lighter contexts.")
    return lines


def _nature_at(point: "Point", x: int) -> str:
    rules, cells = point._rules, point.strategy[x]
    moves = [
        f"P(y=1) = {chances[1]:.4g}" if rules.is_binary else _mixture(rules.outcomes, chances)
        for chances in cells
    ]
    if len(set(moves)) == 1:
        return moves[0]
    pairs = zip(moves, point._distribution.groups, strict=True)
    return "; ".join(f"{move} for {label_text(group)}" for move, group in pairs)


def _mixture(labels: tuple, chances: np.ndarray) -> str:
    likely = [index for index in np.argsort(-chances, kind="stable") if chances[index] > 1e-9]
    names = [f"{label:.4g}" if isinstance(label, float) else label_text(label) for label in labels]
    if len(likely) == 1:
        return names[likely[0]]
    rest = f" and {len(likely) - SHOWN} rarer" if len(likely) > SHOWN else ""
    return ", ".join(f"{names[index]} ({chances[index]:.1%})" for index in likely[:SHOWN]) + rest


def _reasons(point: "Point") -> list[str]:
    if point.status == "infeasible":
        return ["No reply to this strategy keeps the constraints."]
    return [
        f"No reply to this strategy gets below {rounded_down(point.lower, 6)}.",
        upper_reason(point),
    ]


def upper_reason(point: "Point") -> str:
    if point.upper == math.inf:
        return "No upper bound is proved."
    ways = [
        f"\n  {name}{f' ({weight:.1%} of the time)' * (weight < 1 - 1e-9)}: {RESPONSES[name]}"
        for name, weight in point.responses.items()
    ]
    return f"No strategy forces more than {rounded_up(point.upper, 6)}, by:" + "".join(ways)
