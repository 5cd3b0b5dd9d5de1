"""The time left for a call."""

import math
import time


class Deadline:
    """A call with no time limit may still have an `allowance`, which binds only SCIP."""

    def __init__(
        self,
        seconds: float = math.inf,
        *,
        allowance: float = math.inf,
        within: "Deadline | None" = None,
    ) -> None:
        now = time.monotonic()
        self._end, self._allowance_end, self._outer = now + seconds, now + allowance, within

    @property
    def remaining(self) -> float:
        own = max(self._end - time.monotonic(), 0.0)
        return min(own, self._outer.remaining) if self._outer else own

    @property
    def passed(self) -> bool:
        return self.remaining == 0

    def share(self, ways: int) -> "Deadline":
        """An equal part of the time that is left."""
        allowance = (self._allowance_end - time.monotonic()) / ways
        return Deadline(self.remaining / ways, allowance=allowance, within=self)

    def enforce_allowance(self) -> None:
        self._end = min(self._end, self._allowance_end)

    def interrupt(self) -> None:
        """End this deadline and those around it now, as Ctrl-C asks."""
        self._end = -math.inf
        if self._outer:
            self._outer.interrupt()
