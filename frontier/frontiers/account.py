"""The parts of a point's account, in words."""

import math

import numpy as np

from frontier.base.labels import label_text
from frontier.base.printing import rounded_down, rounded_up
from frontier.game.rules import Rules
from frontier.population.distribution import Distribution
from frontier.solver.evidence import RESPONSES, Policy

SHOWN = 8  # contexts, or actions of one context


def headline(
    Q: Distribution, rules: Rules, delta: float | None, lower: float, upper: float, status: str
) -> str:
    limits = zip(rules.names[1:], rules.levels(delta), strict=True)
    given = " and ".join(f"{name} ≤ {level:.6g}" for name, level in limits)
    against = f"Against the {rules.nature.label} Nature"
    if status == "infeasible":
        return f"{against}, {given} cannot be guaranteed at all."
    value = f"between {rounded_down(lower, 6)} and {rounded_up(upper, 6)}"
    if status == "exact":
        value = f"{upper:.6g}"
    given = f", with {given}" if given else ""
    claim = "in this sample" if Q.is_sample else "that can be guaranteed"
    return f"{against}{given}, the least {rules.names[0]} {claim} is {value}."


def play(Q: Distribution, rules: Rules, strategy: np.ndarray, policy: Policy | None) -> list[str]:
    """Nature's strategy and the Player's reply, on the heaviest contexts."""
    weights = Q.atoms.masses.sum(axis=1)
    heaviest = np.sort(np.argsort(-weights, kind="stable")[:SHOWN])
    lines = [
        "Nature's worst strategy found" + (", and the Player's best reply:" if policy else ":")
    ]
    for x in heaviest[weights[heaviest] > 0]:
        lines.append(f"  context {label_text(Q.contexts[x])} ({weights[x]:.1%} of Q)")
        lines.append(f"    Nature: {_nature_at(Q, rules, strategy[x])}")
        if policy:
            chances = policy.probabilities[[policy.blocks[x]]].toarray()[0]
            lines.append(f"    Player: {_mixture(rules.actions, chances)}")
    if len(weights) > SHOWN:
        lines.append(f"  … and {len(weights) - SHOWN:,} lighter contexts.")
    return lines


def _nature_at(Q: Distribution, rules: Rules, cells: np.ndarray) -> str:
    if rules.nature.is_free:
        cells = rules.nature.matrix(Q.atoms.labels) @ cells
    moves = [
        f"P(y=1) = {chances[1]:.4g}" if rules.is_binary else _mixture(rules.outcomes, chances)
        for chances in cells
    ]
    if len(set(moves)) == 1:
        return moves[0]
    pairs = zip(moves, Q.atoms.labels, strict=True)
    return "; ".join(f"{move} for {label_text(group)}" for move, group in pairs)


def _mixture(labels: tuple, chances: np.ndarray) -> str:
    likely = [index for index in np.argsort(-chances, kind="stable") if chances[index] > 1e-9]
    names = [f"{label:.4g}" if isinstance(label, float) else label_text(label) for label in labels]
    if len(likely) == 1:
        return names[likely[0]]
    rest = f" and {len(likely) - SHOWN} rarer" if len(likely) > SHOWN else ""
    return ", ".join(f"{names[index]} ({chances[index]:.1%})" for index in likely[:SHOWN]) + rest


def reasons(lower: float, upper: float, responses: dict[str, float]) -> list[str]:
    if lower == math.inf:
        return ["No reply to this strategy keeps the constraints."]
    return [
        f"No reply to this strategy gets below {rounded_down(lower, 6)}.",
        upper_reason(upper, responses),
    ]


def upper_reason(upper: float, responses: dict[str, float]) -> str:
    if upper == math.inf:
        return "No upper bound is proved."
    ways = [
        f"\n  {kind}{f' ({weight:.1%} of the time)' * (weight < 1 - 1e-9)}: "
        + RESPONSES[kind].summary
        for kind, weight in responses.items()
    ]
    return f"No strategy forces more than {rounded_up(upper, 6)}, by:" + "".join(ways)
