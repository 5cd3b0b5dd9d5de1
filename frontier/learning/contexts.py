"""The learner's contexts: Q's, and then those that it has added."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from frontier.base.errors import InputError, whole_number
from frontier.base.labels import EVERYONE, Label
from frontier.base.limits import MAX_CONTEXTS
from frontier.live.loop import storable
from frontier.population.encoder import Encoder


class Contexts:
    """Their labels, numbered in their order, and matched by Q's encoder as `context_of` matches."""

    def __init__(self, labels: Sequence[Label], encoder: Encoder, adds: bool) -> None:
        self.encoder, self.adds = encoder, adds
        self.numbers = {label: x for x, label in enumerate(labels)}

    def get(self, x: Any) -> int | None:
        try:
            return self.numbers[x]
        except (KeyError, TypeError):  # a raw row may be a list or a dict
            return self.numbers.get(self._label(x))

    def new_label(self, x: Any) -> Hashable:
        """The label under which to add a context that is not known, if that is allowed."""
        if not self.adds:
            some = ", ".join(map(repr, islice(self.numbers, 10)))
            raise InputError(
                f"Unknown context {x!r}. Q's contexts begin {some}. Turn a raw row into one with "
                'Q.context_of(row), or build the learner with new_contexts="add".'
            )
        whole_number(len(self.numbers) + 1, "The number of contexts", 1, MAX_CONTEXTS)
        return self._label(x)

    def _label(self, x: Any) -> Hashable:
        encoder = self.encoder
        if encoder.features:
            with suppress(InputError):  # it is no row of Q's features, so it is a label of its own
                return encoder.context_of(x)
            return storable(x, "A context")
        label = storable(x, "A context")
        return label if encoder.contexts == (EVERYONE,) else encoder.context_of(label)
