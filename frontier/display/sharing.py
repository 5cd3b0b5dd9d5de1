"""What the panels of one figure have in common while they are drawn."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from frontier.base.errors import InputError


@dataclass
class Shared:
    names: list[str] = field(default_factory=list)  # a place here gives one look in every panel
    met: set[Hashable] = field(default_factory=set)  # requests that some panel has honoured
    unmet: dict[Hashable, InputError] = field(default_factory=dict)

    def turn_of(self, name: str) -> int:
        if name not in self.names:
            self.names.append(name)
        return self.names.index(name)


_current: ContextVar[Shared | None] = ContextVar("shared", default=None)


@contextmanager
def sharing() -> Iterator[Shared]:
    """The outermost use raises for a request that nothing within it has met."""
    if (shared := _current.get()) is not None:
        yield shared
        return
    token = _current.set(shared := Shared())
    try:
        yield shared
    finally:
        _current.reset(token)
    for request in (request for request in shared.unmet if request not in shared.met):
        raise shared.unmet[request]
