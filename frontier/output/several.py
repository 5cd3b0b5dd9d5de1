"""Several results given together, each under a name."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence, ValuesView
from typing import Any, TypeVar

from frontier.analysis.frontiers import Comparison
from frontier.data.labels import label_text
from frontier.errors import InputError

T = TypeVar("T")
Several = Mapping[Any, T] | Sequence[T]


def named(given: object) -> dict[str, Any] | None:
    """A dict's results by their keys, or a list's by what differs. One result gives None."""
    if isinstance(given, Comparison | str | bytes):  # a Comparison is a mapping, of its Natures
        return None
    if isinstance(given, Mapping):
        names, results = list(map(label_text, given)), list(given.values())
    elif isinstance(given, Sequence | ValuesView):
        results = list(given)
        names = names_of(results)
    else:
        return None
    if not results:
        raise InputError(f"This {type(given).__name__} is empty. Give at least one result.")
    return dict(zip(numbered(names), results, strict=True))


def is_for_each(given: object, names: Collection[str | None]) -> bool:
    """Whether an option is a dict that gives some of these results each their own."""
    return isinstance(given, Mapping) and bool(given) and set(map(label_text, given)) <= set(names)


def numbered(names: Sequence[str]) -> list[str]:
    """The names, or if any two are alike, each with its place in the list."""
    if max(Counter(names).values(), default=1) == 1:
        return list(names)
    return [f"{name} ({place})" for place, name in enumerate(names, start=1)]


_TRAITS: tuple[Callable[[Any], str], ...] = (
    lambda result: result.name,
    lambda result: result.distribution.name,
    lambda result: result.game.source,
    lambda result: result.forecaster,
    lambda result: result.nature,
    lambda result: f"against {result.adversary}",
    lambda result: result.minimize,
    lambda result: f"{len(_first(result).actions):,} actions",
    lambda result: f"radius {result.radius:g}",
    lambda result: ", ".join(f"≤ {level:g}" for _, level in result.rules.also),
    lambda result: f"δ = {result.target['delta']:.4g}",
)


def _first(result: Any) -> Any:
    return getattr(result, "frontiers", [result])[0]


def names_of(results: list[Any]) -> list[str]:
    """Each trait that tells some more of the results apart is added to their names."""
    names: list[tuple[str, ...]] = [() for _ in results]
    for trait in _TRAITS:
        try:
            longer = [(*name, trait(result)) for name, result in zip(names, results, strict=True)]
        except (AttributeError, TypeError):  # not a trait of this kind of result
            continue
        if len(set(longer)) > len(set(names)) or (len(results) == 1 and not any(names[0])):
            names = longer
    return [", ".join(filter(None, name)) or "result" for name in names]
