"""What the forecasters for a caller's own loop share: a lock, keys, and atomic saving."""

import copy
import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import Any, Generic, TypeVar
from uuid import UUID

import numpy as np

from frontier.base.errors import InputError, number_within
from frontier.base.files import Document, write_document
from frontier.base.labels import plain_label
from frontier.base.paths import PathLike
from frontier.population.stored import StoredLabel

_ROUNDING = 1e-6  # as much as float32 arithmetic leaves
_PLAIN = {float, int, bool, np.float64, np.int64}


class Live(ABC):
    """A subclass reads and changes its state only while it holds `_lock`."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._saving = threading.Lock()

    @abstractmethod
    def _document(self) -> Document:
        """All of its state, as plain values that later calls do not change."""

    def save(self, path: PathLike) -> None:
        """Write all of its state, atomically. Once loaded, it continues exactly as this would.

        Parameters
        ----------
        path : str or path
            The JSON file to write.
        """
        # Saves keep their order, and forecasts do not wait for the disk.
        with self._saving:
            with self._lock:
                document = self._document()
            write_document(path, document)

    def _constants(self) -> list[object]:
        """The parts of its state that copies may share."""
        return []

    def __getstate__(self) -> dict[str, Any]:
        # A copy, since pickle reads the state after the lock is released.
        with self._lock:
            state = {k: v for k, v in vars(self).items() if k not in ("_lock", "_saving")}
            return copy.deepcopy(state, {id(part): part for part in self._constants()})

    def __setstate__(self, state: dict[str, Any]) -> None:
        Live.__init__(self)
        vars(self).update(state)
        # joblib may hand over arrays that are read-only, or that are a file which others share.
        vars(self).update(Live.__getstate__(self))


@dataclass(eq=False, slots=True)
class Ticket:
    """A forecast that awaits an answer. Its key is None if the caller gave none."""

    key: StoredLabel


AnyTicket = TypeVar("AnyTicket", bound=Ticket)


class Pending(Generic[AnyTicket]):
    """Forecasts that are answered by key or, if they have none, oldest first."""

    def __init__(self, awaited: str) -> None:
        self._awaited = awaited
        self._keyed: dict[Hashable, AnyTicket] = {}
        self._unkeyed: OrderedDict[AnyTicket, None] = OrderedDict()

    def __len__(self) -> int:
        return len(self._keyed) + len(self._unkeyed)

    def __iter__(self) -> Iterator[AnyTicket]:
        return chain(self._unkeyed, self._keyed.values())

    def free_key(self, key: Hashable) -> Hashable:
        """The key as it will be kept, unless a forecast here still holds it."""
        if key is not None and (key := storable(key, "A key")) in self._keyed:
            raise InputError(f"The forecast with key {key!r} still awaits its {self._awaited}.")
        return key

    def add(self, ticket: AnyTicket) -> None:
        if ticket.key is None:
            self._unkeyed[ticket] = None
        else:
            self._keyed[ticket.key] = ticket

    def get(self, key: Hashable) -> AnyTicket | None:
        if key is None:
            return next(iter(self._unkeyed), None)
        return self._keyed.get(storable(key, "A key"))

    def find(self, key: Hashable) -> AnyTicket:
        if key is None and self._unkeyed:
            return next(iter(self._unkeyed))
        if (ticket := self.get(key)) is not None:
            return ticket
        if key is None:
            raise InputError(
                f"No forecast awaits its {self._awaited}. Call predict first, or give its key."
            )
        raise InputError(f"No forecast with key {key!r} awaits its {self._awaited}.")

    def discard(self, ticket: AnyTicket) -> None:
        if ticket.key is None:
            self._unkeyed.pop(ticket, None)
        else:
            self._keyed.pop(ticket.key, None)


def storable(label: Any, what: str) -> Hashable:
    """A label that `save` keeps exactly."""
    if type(label) in (str, int):
        return label
    if isinstance(label, tuple):
        return tuple(storable(part, what) for part in label)
    plain = plain_label(label)
    is_text_enough = isinstance(label, UUID | date | np.datetime64) and plain is not None
    is_number = isinstance(label, np.floating) and isinstance(plain, float)
    if not (is_text_enough or is_number or (isinstance(label, Hashable) and plain == label)):
        raise InputError(
            f"{what} must be text, a number, a tuple of them, a date or a UUID, not {label!r}."
        )
    return plain


def chance(value: Any, what: str) -> float:
    """A number in [0, 1]. True is 1, and a rounding error past either end is dropped."""
    if type(value) in _PLAIN and 0 <= value <= 1:
        return float(value)
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    elif isinstance(value, np.ndarray) and value.size == 2:
        raise InputError(
            f"{what} must be one number. Of a row of predict_proba, pass the second entry."
        )
    if isinstance(value, float | bool) and -_ROUNDING <= value <= 1 + _ROUNDING:
        return min(max(float(value), 0.0), 1.0)
    return number_within(value, what, 0, 1)
