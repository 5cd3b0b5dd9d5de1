"""How a subject says what its results look like, so that nothing here need know it."""

from collections.abc import Callable
from functools import cache, singledispatch
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Generic, TypeVar

Answer = TypeVar("Answer")
Function = TypeVar("Function", bound=Callable[..., Any])


class BySubject(Generic[Answer]):
    """A function that dispatches on its first argument's type.

    Each subject registers its own types, in its module of the given name. That module is imported
    when one of them first arrives, so printing a table never loads matplotlib.
    """

    def __init__(self, module: str, default: Callable[..., Answer]) -> None:
        self._module, self._function = module, singledispatch(default)

    def register(self, function: Function) -> Function:
        """For the type with which the function's first argument is annotated."""
        self._function.register(function)
        return function

    def chosen_for(self, result: object) -> Callable[..., Answer]:
        for base in type(result).__mro__:
            _import_beside(base.__module__, self._module)
        return self._function.dispatch(type(result))

    def __call__(self, result: object, *arguments: Any) -> Answer:
        return self.chosen_for(result)(result, *arguments)


def by_subject(module: str) -> Callable[[Callable[..., Answer]], BySubject[Answer]]:
    return lambda default: BySubject(module, default)


@cache
def _import_beside(neighbour: str, module: str) -> None:
    package = neighbour.rpartition(".")[0]
    if package.startswith("frontier.") and find_spec(f"{package}.{module}"):
        import_module(f"{package}.{module}")
