"""Standard streams that cannot stop the work, whoever writes to them."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from frontier.display.running import BAD_INPUT, FAILED

PIPE_CLOSED = 141  # as a shell reports SIGPIPE


class _Stream(io.TextIOWrapper):
    """It spells out what its encoding lacks. After a failed write it drops the rest."""

    failure: OSError | None = None

    def __init__(self, stream: Any) -> None:
        stream = stream or open(os.devnull, "w")  # noqa: SIM115 (it was closed from the start)
        super().__init__(stream.buffer, stream.encoding, "backslashreplace")
        self._original = stream

    def write(self, text: str) -> int:
        try:
            super().write(text)
            self.flush()
        except OSError as error:
            self.failure = error
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())  # Python flushes at exit
        return len(text)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Output that was lost changes the exit code once the work is done, and never to a "no"."""
    sys.stdout = results = _Stream(sys.stdout)
    sys.stderr = _Stream(sys.stderr)
    try:
        yield
    except SystemExit as end:
        if isinstance(results.failure, BrokenPipeError):
            raise SystemExit(end.code if end.code in (BAD_INPUT, FAILED) else PIPE_CLOSED) from None
        if results.failure:
            print(f"Failed: cannot print the result: {results.failure.strerror}.", file=sys.stderr)
            raise SystemExit(FAILED) from None
        raise
