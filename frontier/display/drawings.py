"""What a subject says of each of its figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from frontier.base.errors import InputError, one_of, option
from frontier.display.several import named
from frontier.display.subjects import by_subject


@dataclass(frozen=True)
class Drawing:
    """A figure by name.

    Attributes
    ----------
    plot
        It draws one result on `ax=`, or several if it `overlays` them.
    options
        The keywords of `plot`, besides `ax` and `preset`.
    parts
        From what was given and the options, the results that could each have a panel, or None.
    is_crowded
        Whether a result fills the axes, so that by default several go in panels.
    mixes_kinds
        Whether it is where results of different kinds meet.
    """

    name: str
    plot: Callable[..., Any]
    options: tuple[str, ...] = ()
    overlays: bool = False
    parts: Callable[[Any, Mapping[str, Any]], dict[str, Any] | None] = lambda given, _: named(given)
    is_crowded: Callable[[Any], bool] = lambda _: False
    mixes_kinds: bool = False

    def check(self, options: Mapping[str, Any]) -> None:
        for key in sorted(options.keys() - self.options):
            taken = ", ".join(map(option, self.options))
            others = f"It takes: {taken}." if taken else "Leave it out."
            raise InputError(f"The {self.name} figure has no option {option(key)}. {others}")


@by_subject("figures")
def drawings_of(result: object) -> list[Drawing]:
    """A result's figures, with its own first."""
    raise InputError(
        f"A {type(result).__name__} has no figure. Give a result, such as that of solve."
    )


def drawings_for(given: object) -> list[Drawing]:
    """The figures of one result or of several, with the one that suits them all first."""
    offers = [drawings_of(one) for one in (named(given) or {"": given}).values()]
    own = [first for first, *_ in offers if all(first in offer for offer in offers)]
    own.sort(key=lambda drawing: not drawing.mixes_kinds)
    return list(dict.fromkeys([*own, *(drawing for offer in offers for drawing in offer)]))


def drawing_named(given: object, name: str | None) -> Drawing:
    drawings = {drawing.name: drawing for drawing in drawings_for(given)}
    if name is None:
        return next(iter(drawings.values()))
    return drawings[one_of(name, drawings, "figure of this result")]
