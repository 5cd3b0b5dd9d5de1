"""How much work the response LP may do. It is counted, never timed, so that results repeat."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """Any budget gives true bounds. A smaller one may give wider ones, or take another route."""

    whole: float = 2_000  # with at most this many contexts × actions, each context is a block
    simplex: float = 300  # blocks × (an action's own rows)², past which interior points are quicker
    interior_steps: int = 300  # of one finish


USUAL = Budget()
