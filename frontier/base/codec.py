"""The one codec: a dataclass is written to plain data, and read back, from its typed fields.

pydantic does the work. A field's annotation says all that is special about it:

    lower: Bound                                 infinite is null
    rates: Floats                                nested lists, or if it is large, packed
    reply: Annotated[Policy, key("policy")]      another key in the file
    rules: Annotated[Rules, StoredAs(...)]       another type in the file

A property under `@derived` is written, for those who read the JSON, and ignored on reading. A field
with a default may be absent, which is how a later release adds one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import (
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    TypeAdapter,
    ValidationError,
    computed_field,
)
from pydantic_core import CoreSchema, core_schema

from frontier.base.errors import FrontierError

T = TypeVar("T")
derived = computed_field

MOST_LISTED = 10_000  # entries; a larger array stays one in a document, and is packed in its file


def encode(value: Any, annotation: Any = None, *, copy: bool = True) -> Any:
    """`value` as dicts, lists, scalars and large arrays. Its annotation is its class by default.

    Without `copy` the large arrays are the value's own, which suits one that never changes.
    """

    def plain(part: Any) -> Any:
        if part is None or type(part) in (str, int, bool):
            return part
        if isinstance(part, float):
            return finite_or_null(part)
        if isinstance(part, list | tuple | range):
            return list(map(plain, part))
        if isinstance(part, dict):
            return {name: plain(entry) for name, entry in part.items()}
        if isinstance(part, np.ndarray) and part.size > MOST_LISTED and part.dtype.kind in "iuf":
            return part.copy() if copy else part
        if isinstance(part, np.ndarray | np.generic):
            return plain(part.tolist())
        return part.value if isinstance(part, Enum) else part

    adapter = _adapter(annotation or type(value))
    return plain(adapter.dump_python((value,), by_alias=True, warnings=False)[0])


def decode(annotation: Any, stored: Any, given: Any = None) -> Any:
    """The value that `encode` wrote. A misfit is a ValueError that says where it is.

    `given` is what no file holds, such as a user's functions, for each `StoredAs` that takes it.
    """
    try:
        return _adapter(annotation).validate_python((stored,), context=given)[0]
    except ValidationError as errors:
        first = errors.errors(include_input=False)[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), FrontierError):
            raise cause from None
        place = ".".join(map(str, first["loc"][1:]))
        raise ValueError(f"{place}: {cause or first['msg']}".removeprefix(": ")) from None


def _new_adapter(annotation: Any) -> TypeAdapter:
    # Only a container takes a configuration, which the dataclasses within it then inherit.
    return TypeAdapter(tuple[annotation], config=ConfigDict(allow_inf_nan=False))


_adapter: Callable[[Any], TypeAdapter] = cache(_new_adapter)


@dataclass(frozen=True)
class StoredAs:
    """Annotates a value that a file holds as another type, with the way there and back."""

    stored: Any
    write: Callable[[Any], Any]
    read: Callable[..., Any]
    takes_given: bool = False  # whether `read` has a second argument: what `decode` was given

    def __get_pydantic_core_schema__(self, _: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler.generate_schema(self.stored)
        writer = core_schema.plain_serializer_function_ser_schema(
            lambda value: self.write(value), return_schema=schema
        )
        return core_schema.with_info_after_validator_function(
            lambda stored, info: self.read(stored, *[info.context] * self.takes_given),
            schema,
            serialization=writer,
        )


def key(name: str) -> Any:
    """Annotates a field whose key in the file is not its name."""
    return Field(alias=name)


def inlining(field: str) -> Any:
    """A dataclass's `__get_pydantic_core_schema__`, if one field's keys lie among its own."""

    def write(value: Any, as_usual: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        own = as_usual(value)
        return {**own.pop(field), **own}

    def schema(_: type, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        usual = handler(source)
        return core_schema.no_info_before_validator_function(
            lambda stored: {**stored, field: stored},
            usual,
            serialization=core_schema.wrap_serializer_function_ser_schema(write, schema=usual),
        )

    return classmethod(schema)


@dataclass(frozen=True)
class Shared(StoredAs):
    """A field that `encode` leaves null, and `decode` takes as it is: its owner stores it."""

    kind: Any = None


def shared(kind: type) -> Shared:
    """Annotates a large part of a certificate, which a frontier stores once for all its points."""
    return Shared(Any, lambda _: None, lambda value: value, kind=kind)


def _array_of(dtype: type, kinds: str) -> StoredAs:
    def read(stored: Any) -> np.ndarray:
        array = np.asarray(stored)
        if array.size and not (array.dtype.kind in kinds and np.isfinite(array).all()):
            raise ValueError(f"it is no array of finite {np.dtype(dtype).name}")
        return array.astype(dtype, copy=False)

    return StoredAs(Any, np.asarray, read)


def finite_or_null(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


# A field that its owner stores, and puts back among the keys before it is read.
Unstored = Annotated[
    T, StoredAs(Any, lambda value: value, lambda value: value), Field(exclude=True)
]
Floats = Annotated[np.ndarray, _array_of(np.float64, "iuf")]
Integers = Annotated[np.ndarray, _array_of(np.int64, "iu")]
Bound = Annotated[
    float, StoredAs(float | None, finite_or_null, lambda b: math.inf if b is None else b)
]
