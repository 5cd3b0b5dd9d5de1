"""BLAS on one thread: more would change the last digits, and slow down matrices this small."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController


class _Limit:
    """The limit is the whole process's, so the last caller to leave lifts it."""

    def __init__(self) -> None:
        self._lock, self._limits = threading.Lock(), ExitStack()
        self._callers, self._modules = 0, 0

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            # A controller knows only the libraries already loaded, and SciPy brings its own BLAS.
            if is_stale := self._modules != len(sys.modules):
                self._modules, self._controller = len(sys.modules), ThreadpoolController()
            if is_stale or not self._callers:
                self._limits.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limits.close()


one_thread = _Limit().held
