"""Large arrays within JSON. As lists they would take ten times the memory and the time."""

import base64
import json
import uuid
import zlib
from collections.abc import Iterator
from typing import Any

from frontier.base.errors import InputError

_KEYS = {"dtype", "shape", "zlib"}


def json_pieces(document: dict[str, Any]) -> Iterator[str]:
    """Strict JSON, in pieces, so that only one array at a time is held in its packed form."""
    mark, arrays = uuid.uuid4().hex, []

    def set_aside(array: Any) -> str:
        arrays.append(array)
        return mark

    first, *rest = json.dumps(document, allow_nan=False, default=set_aside).split(f'"{mark}"')
    yield first
    for array, text in zip(arrays, rest, strict=True):
        ordered = array.astype(array.dtype.newbyteorder("<"), order="C", copy=False)
        yield f'{{"dtype": "{ordered.dtype.str}", "shape": {list(array.shape)}, "zlib": "'
        yield base64.b64encode(zlib.compress(ordered, _level(ordered))).decode("ascii")
        yield f'"}}{text}'


def _level(array: Any) -> int:
    """Measured floats hardly shrink, and trying takes longer than all the rest of a save."""
    trial = array.reshape(-1)[:8192]
    return int(len(zlib.compress(trial, 1)) < 0.7 * trial.nbytes)


def unpacked(entry: dict[str, Any]) -> Any:
    """The array that a JSON object stands for, or else the object."""
    if entry.keys() != _KEYS:
        return entry
    import numpy as np

    try:
        dtype = np.dtype(entry["dtype"])
        if dtype.kind not in "iuf":
            raise ValueError("it is not of numbers")
        content = zlib.decompress(base64.b64decode(entry["zlib"], validate=True))
        array = np.frombuffer(content, dtype).reshape(entry["shape"])
    except (ValueError, TypeError, SyntaxError, zlib.error) as error:
        raise InputError(f"a packed array does not open: {error}") from error
    return array.astype(dtype.newbyteorder("="))
