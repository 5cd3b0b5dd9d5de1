"""How much work each method may do. It is counted, never timed, so that results repeat exactly."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """Any budget gives true bounds. A smaller one may give wider ones, or take another route."""

    # The response LP.
    whole: float = 2_000  # with at most this many contexts × actions, each context is a block
    simplex: float = 300  # blocks × (an action's own rows)², past which interior points are quicker
    interior_steps: int = 300  # of one finish

    # The crossing bound.
    crossing_work: float = 18 * 10**6  # see `Tree`
    crossing_groups: int = 10
    crossing_halvings: int = 12  # more than 2¹² contexts are put in that many blocks

    # The search for Nature's strategy.
    seed_lines: int | None = None  # None draws them all
    starts: int = 12  # of climbs, at each level


USUAL = Budget()
