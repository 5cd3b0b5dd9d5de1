"""The corrector's pending forecasts, and what its file holds."""

from dataclasses import dataclass

from frontier.base.codec import Floats
from frontier.corrector.history import History
from frontier.corrector.settings import Settings
from frontier.live.loop import Ticket
from frontier.population.stored import StoredLabel


@dataclass(eq=False, slots=True)
class Forecast(Ticket):
    """What learning from a round will need, once its answers come."""

    round: int
    suggestion: float
    base: float
    action: int
    chances: Floats
    prices: Floats
    is_counted: bool = False
    members: Floats | None = None
    outcome: float | None = None

    def check(self, groups: int, actions: int) -> None:
        """Compiled code trusts these numbers."""
        vectors = [self.chances, self.prices, *([] if self.members is None else [self.members])]
        if not 0 <= self.action < actions or any(v.shape != (groups,) for v in vectors):
            raise ValueError("a pending forecast does not fit its groups and actions")


@dataclass(frozen=True)
class Saved:
    groups: tuple[StoredLabel, ...]
    settings: Settings
    state: dict[str, Floats]
    history: History
    pending: list[Forecast]
