"""The worst group's calibration, unless Nature is aware. docs/proofs.md has the proof."""

from collections.abc import Iterator
from dataclasses import dataclass

from frontier.game.criteria import GROUP_CALIBRATIONS, PARITY, WORST_CALIBRATION
from frontier.solver.bounds.promises import NO_GAP, guarantee, in_each_group, narrowed
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Response


@dataclass(frozen=True)
class Midrange(Response, kind="midrange"):
    summary = "each context gets its own chance as often as δ allows, and else the midrange"
    delta: float


def applies(state: Bracketing) -> bool:
    rules, p = state.game.rules, state.game.nature.awareness
    # Against an unaware Nature, the sums of the groups' errors have sharper responses.
    served = GROUP_CALIBRATIONS if p else (WORST_CALIBRATION,)
    return p < 1 and rules.spans_outcomes and any(name in served for name in rules.built_in_names)


def prove(state: Bracketing) -> Iterator[Guarantee]:
    """The bound is linear in δ up to TV, so mixtures of its two ends give every level."""
    game, tv = state.game, state.game.distribution.tv
    for delta in (0.0, tv):
        error, gap = narrowed(game, (tv - delta) / 2, 1.0, delta)
        gaps = {PARITY: gap} if delta else NO_GAP
        yield guarantee(game, Midrange(delta), in_each_group(game, error) | gaps)
