"""Comparing today's answers with those that a release gave."""

import re

import pytest


def differences(then, now, changed=None, path=""):
    """A later release may add keys, and nothing else may change.

    Where the path matches `changed`, the changelog announces new figures, and only shapes stay.
    """
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{path}/{key} is gone"
            else:
                yield from differences(value, now[key], changed, f"{path}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, changed, f"{path}/{index}")
    elif changed and re.search(changed, path) and isinstance(then, int | float):
        if not isinstance(now, int | float | None):
            yield f"{path} was a number, and is {now!r}"
    elif now != (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then):
        yield f"{path} was {then!r}, and is {now!r}"
