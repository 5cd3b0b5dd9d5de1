"""The time left for a call."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

WORTH_KEEPING = 1.0  # seconds of work; Ctrl-C in a shorter call stops the caller's loop as usual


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
        self.is_interrupted = False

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

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time spent within this counts against neither this deadline nor those around it."""
        start = time.monotonic()
        yield
        waited, deadline = time.monotonic() - start, self
        while deadline:
            deadline._end += waited
            deadline._allowance_end += waited
            deadline = deadline._outer  # type: ignore[assignment]

    def interrupt(self) -> None:
        """End this deadline and those around it now, as Ctrl-C asks."""
        self._end, self.is_interrupted = -math.inf, True
        if self._outer:
            self._outer.interrupt()

    @contextmanager
    def ended_by_ctrl_c(self) -> Iterator[None]:
        """Within this, a first Ctrl-C ends the deadline, and a second one raises."""
        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        start, is_limited = time.monotonic(), self.remaining < math.inf

        def on_ctrl_c(*_: object) -> None:
            is_short = not is_limited and time.monotonic() - start < WORTH_KEEPING
            if self.is_interrupted or is_short:
                raise KeyboardInterrupt
            self.interrupt()

        signal.signal(signal.SIGINT, on_ctrl_c)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
