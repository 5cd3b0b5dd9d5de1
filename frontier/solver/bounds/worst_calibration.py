"""The worst group's calibration, if Nature is unaware. docs/proofs.md has the proof."""

from collections.abc import Iterator
from dataclasses import dataclass

from frontier.game.criteria import PARITY, WORST_CALIBRATION
from frontier.solver.bounds.promises import guarantee, in_each_group
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Response


@dataclass(frozen=True)
class Midrange(Response, kind="midrange"):
    summary = "each context gets its own chance as often as δ allows, and else the midrange"
    delta: float


def applies(state: Bracketing) -> bool:
    rules = state.game.rules
    is_unaware = not rules.nature.sees_group
    return is_unaware and rules.spans_outcomes and WORST_CALIBRATION in rules.built_in_names


def prove(state: Bracketing) -> Iterator[Guarantee]:
    """The bound is linear in δ up to TV, so mixtures of its two ends give every level."""
    game, tv = state.game, state.game.distribution.tv
    for delta in (0.0, tv):
        error = (tv - delta) / 2 + game.rules.rounding
        yield guarantee(game, Midrange(delta), in_each_group(game, error) | {PARITY: delta})
