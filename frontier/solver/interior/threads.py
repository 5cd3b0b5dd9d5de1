"""BLAS on one thread: more would change the last digits, and slow down matrices this small."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401  # the controller knows only the libraries that are loaded
from threadpoolctl import ThreadpoolController


class _Limit:
    """The limit is the whole process's, so the last caller to leave lifts it."""

    def __init__(self) -> None:
        self._controller, self._lock = ThreadpoolController(), threading.Lock()
        self._callers, self._limit = 0, ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limit.close()


one_thread = _Limit().held
