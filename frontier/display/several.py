"""Several results given together, each under a name."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence, ValuesView
from typing import Any, TypeVar

from frontier.base.errors import InputError
from frontier.base.labels import label_text
from frontier.display.subjects import by_subject

T = TypeVar("T")
Several = Mapping[Any, T] | Sequence[T]


def named(given: object) -> dict[str, Any] | None:
    """A dict's results by their keys, or a list's by what differs. One result gives None."""
    if isinstance(given, str | bytes) or getattr(given, "is_one_result", False):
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


@by_subject("tables")
def traits_of(result: object) -> dict[str, str]:
    """Words that may tell a result from others like it, with the most telling first."""
    return {"name": result.name} if hasattr(result, "name") else {}


def names_of(results: list[Any]) -> list[str]:
    """Each trait that tells some more of the results apart is added to their names."""
    names: list[tuple[str, ...]] = [() for _ in results]
    traits = list(map(traits_of, results)) or [{}]
    kinds = list(map(traits_of.chosen_for, results))
    if len(set(kinds)) > 1:  # each kind of result has traits of its own
        alike = {
            kind: [r for r, k in zip(results, kinds, strict=True) if k is kind] for kind in kinds
        }
        own = {kind: iter(names_of(members)) for kind, members in alike.items()}
        return [next(own[kind]) for kind in kinds]
    for key in (key for key in traits[0] if all(key in one for one in traits)):
        longer = [(*name, one[key]) for name, one in zip(names, traits, strict=True)]
        if len(set(longer)) > len(set(names)) or (len(results) == 1 and not any(names[0])):
            names = longer
    return [", ".join(filter(None, name)) or "result" for name in names]
