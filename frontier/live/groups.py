"""From the labels that a caller gives to the numbers of groups."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from frontier.base.errors import InputError, whole_number
from frontier.base.labels import Label, LabelFinder, label_text, listing
from frontier.base.limits import MAX_GROUPS
from frontier.live.loop import storable
from frontier.population.atoms import one_family


class Groups:
    """The groups' labels, numbered in their order, and matched as `context_of` matches."""

    def __init__(self, labels: Sequence[Label], keep_case: bool = False) -> None:
        self.labels, self.keep_case = tuple(labels), keep_case
        self._numbers = {label: s for s, label in enumerate(labels)}
        self._finder = LabelFinder(self.labels, keep_case)

    @classmethod
    def checked(cls, groups: Any) -> "Groups":
        if isinstance(groups, str) or not isinstance(groups, Iterable):
            raise InputError(f"groups must be a list of labels, not {groups!r}.")
        labels = [storable(group, "A group") for group in groups]
        whole_number(len(labels), "The number of groups", 1, MAX_GROUPS)
        if len(set(labels)) < len(labels):
            raise InputError("The groups must all differ. List each label once.")
        return cls(labels)

    def get(self, group: Any) -> int | None:
        try:
            return self._numbers[group]
        except (KeyError, TypeError):  # it may be, or hold, what cannot be hashed
            if isinstance(group, Hashable):
                return self._finder.position(group)
        is_one = isinstance(group, np.ndarray) and group.size == 1
        return self.get(group.ravel()[0]) if is_one else None

    def number(self, group: Any) -> int:
        if (s := self.get(group)) is None:
            shown = label_text(group) if isinstance(group, tuple) else group
            raise InputError(f"Unknown group {shown!r}. The groups are {listing(self.labels)}.")
        return s

    def numbers(self, group: Any) -> list[int]:
        """Of one label, or of a set of labels that overlap."""
        if (s := self.get(group)) is not None:
            return [s]
        is_tuple_of_groups = isinstance(group, tuple) and None not in map(self.get, group)
        if is_tuple_of_groups or isinstance(group, set | frozenset | list):
            return sorted({self.number(one) for one in group})
        return [self.number(group)]


class Membership:
    """Finds a person's atom: the group itself or, if groups overlap, their intersection."""

    def __init__(self, groups: Groups, labels: Sequence[Label], atom_groups: np.ndarray) -> None:
        self.labels, self.atom_groups = tuple(labels), atom_groups
        self.groups, self._atoms = groups, Groups(labels, groups.keep_case)
        self._by_members: dict[frozenset, int] = {
            frozenset(members): s for s, members in enumerate(atom_groups.T.tolist())
        }

    @classmethod
    def disjoint(cls, groups: Groups) -> "Membership":
        return cls(groups, groups.labels, one_family(len(groups.labels)))

    def atom(self, group: Any) -> int:
        """From the atom's label, a tuple of each column's value, or the set of its groups."""
        if len(self.atom_groups) == 1:
            return self.groups.number(group)
        s = self._atoms.get(group)
        if s is None and isinstance(group, set | frozenset | list | tuple):
            s = self._by_members.get(frozenset(map(self.groups.get, group)))
        if s is None:
            example = {self.groups.labels[member] for member in self.atom_groups[:, 0]}
            raise InputError(
                f"{group!r} is none of the intersections that Q has: {listing(self.labels)}. Give "
                f"a tuple with each sensitive column's value, or a set such as {example}."
            )
        return s
