"""The one codec: a dataclass is written to plain JSON, and read back, from its typed fields.

pydantic does the work. A field's annotation says all that is special about it:

    lower: Bound                                 infinite is null
    rates: Floats                                an array is nested lists
    reply: Annotated[Policy, key("policy")]      another key in the file
    rules: Annotated[Rules, StoredAs(...)]       another type in the file

A property under `@derived` is written, for those who read the JSON, and ignored on reading. A field
with a default may be absent, which is how a later release adds one.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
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

_supplies: ContextVar[Mapping[str, Any]] = ContextVar("supplies")


def encode(value: Any, annotation: Any = None) -> Any:
    """`value` as dicts, lists and scalars. Its annotation is its class, unless you give one."""
    return _adapter(annotation or type(value)).dump_python(
        (value,), mode="json", by_alias=True, warnings=False, fallback=lambda numpy: numpy.tolist()
    )[0]


def decode(annotation: Any, stored: Any) -> Any:
    """The value that `encode` wrote. A misfit is a ValueError that says where it is."""
    try:
        return _adapter(annotation).validate_python((stored,))[0]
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
    read: Callable[[Any], Any]

    def __get_pydantic_core_schema__(self, _: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler.generate_schema(self.stored)
        writer = core_schema.plain_serializer_function_ser_schema(
            lambda value: self.write(value), return_schema=schema
        )
        return core_schema.no_info_after_validator_function(self.read, schema, serialization=writer)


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


@contextmanager
def supplying(**values: Any) -> Iterator[None]:
    """Hand the codec what a file does not hold there, such as a user's functions."""
    token = _supplies.set({**_supplies.get({}), **values})
    try:
        yield
    finally:
        _supplies.reset(token)


def supplied(name: str, default: Any = None) -> Any:
    return _supplies.get({}).get(name, default)


def pooled(pool: str) -> StoredAs:
    """Annotates a large value that owners share: each stores its place in a supplied list."""

    def place(value: Any) -> int:
        values = supplied(pool)
        if not any(value is known for known in values):
            values.append(value)
        return [value is known for known in values].index(True)

    return StoredAs(Annotated[int, Field(ge=0)], place, lambda place: supplied(pool)[place])


def shared(kind: type) -> StoredAs:
    """Annotates a large part of a certificate, which a frontier stores once for all its points."""

    def opened(place: int) -> Any:
        values = supplied("certificates")
        if not isinstance(values[place], kind):
            values[place] = decode(kind, values[place])
        return values[place]

    return replace(pooled("certificates"), read=opened)


def _array_of(dtype: type, kinds: str) -> StoredAs:
    def read(stored: Any) -> np.ndarray:
        array = np.array(stored)
        if array.size and not (array.dtype.kind in kinds and np.isfinite(array).all()):
            raise ValueError(f"it is no array of finite {np.dtype(dtype).name}")
        return array.astype(dtype, copy=False)

    return StoredAs(Any, lambda array: np.asarray(array).tolist(), read)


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
