"""Progress of long jobs. It is silent unless a display, such as the command line's, listens."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def task(description: str, total: float) -> AbstractContextManager[Advance]:
    """A job of `total` steps; the context gives a function that reports steps done."""
    display = _display.get()
    return display(description, total) if display else nullcontext(lambda steps: None)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
