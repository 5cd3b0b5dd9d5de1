"""What Nature sees: the context, and a signal of the group."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from frontier.base.errors import InputError, number_within, one_of
from frontier.base.labels import Label
from frontier.game.signals import Signal

NATURES = ("aware", "unaware", "observed")
_ENDS = {1.0: "aware", 0.0: "unaware"}
_PARTLY, _SIGNAL = "awareness ", "signal "


class Nature:
    """A Nature that sees each context and a signal of the group, and then picks the outcome.

    Give either `awareness` or `signal`. A Nature equals its `name`, so either one indexes a result.

    Parameters
    ----------
    awareness : float
        The share of rounds in which it learns the group. It can then set the groups' outcome
        rates this far apart within a context, and no further. 1 is "aware" and 0 is "unaware".
    signal : array-like, dict or DataFrame
        For each group, the chances of the signal's values, or the one value that it always gives.
        A list follows the order of `Q.groups`. If groups overlap, it is for each of `Q.atoms`.
    name : str, optional
        What results call the signal, in place of a digest of it.

    Examples
    --------
    >>> Nature(awareness=0.3).name, Nature(awareness=1).name
    ('awareness 0.3', 'aware')
    >>> Nature(signal={"a": "x", "b": "x", "c": "y"}).matrix(["a", "b", "c"]).tolist()
    [[1.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
    """

    __slots__ = ("_awareness", "_name", "_signal")

    def __init__(
        self, *, awareness: float | None = None, signal: Any = None, name: str | None = None
    ) -> None:
        if (awareness is None) == (signal is None):
            raise InputError("A Nature takes either awareness or signal.")
        if name is not None and (signal is None or not isinstance(name, str) or not name.strip()):
            raise InputError("A Nature's name is text, and is for a signal alone.")
        self._awareness: float | None = None
        self._signal = None if signal is None else Signal.of(signal)
        if self._signal:
            digest = hashlib.sha256(repr(self._signal).encode()).hexdigest()[:8]
            self._name = _SIGNAL + (name or digest)
        else:
            # Twelve digits, so that 0.1 + 0.2 and 0.3 are one Nature with one name.
            share = float(f"{number_within(awareness, 'The awareness', 0, 1):.12g}")
            self._awareness, self._name = share, _ENDS.get(share, f"{_PARTLY}{share!r}")

    @property
    def name(self) -> str:
        """Such as "aware", "awareness 0.3" or "signal 5f0c21aa". It is the same in every run."""
        return self._name

    @property
    def label(self) -> str:
        """The name with fewer digits, for a legend or a sentence."""
        is_partial = self._name.startswith(_PARTLY)
        return f"{_PARTLY}{self._awareness:.4g}" if is_partial else self._name

    @property
    def awareness(self) -> float | None:
        """As given: 1 if aware, 0 if unaware, and None for a signal or the observed Nature."""
        return self._awareness

    @property
    def signal(self) -> Signal | None:
        return self._signal

    @property
    def is_free(self) -> bool:
        """Whether it may choose any outcome, or must keep near the rates that Q observed."""
        return self._name != "observed"

    def matrix(self, groups: Sequence[Label]) -> np.ndarray:
        """W, where W[s, g] is the chance that a member of `groups[s]` gives the signal g.

        With awareness p it is [p·I, (1 − p)·1], less any column of zeros.
        """
        if self._signal:
            return self._signal.matrix(groups)
        share, count = 1.0 if self._awareness is None else self._awareness, len(groups)
        learns = [share * np.eye(count)] if share > 0 else []
        return np.hstack(learns + [np.full((count, 1), 1 - share)] * (share < 1))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Nature):
            return (self._name, self._signal) == (other._name, other._signal)
        return self._name == other

    def __hash__(self) -> int:
        return hash(self._name)

    def __str__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        if self._signal:
            rows, groups = list(map(list, self._signal.rows)), self._signal.groups
            signal = rows if groups is None else dict(zip(groups, rows, strict=True))
            return f"Nature(signal={signal!r}, name={self._name.removeprefix(_SIGNAL)!r})"
        return f"Nature(awareness={self._awareness!r})" if self.is_free else repr(self._name)


NatureLike = str | Nature
NaturesLike = NatureLike | Iterable[NatureLike]


def _observed() -> Nature:
    nature = Nature(awareness=1)
    nature._name, nature._awareness = "observed", None
    return nature


AWARE, UNAWARE, OBSERVED = Nature(awareness=1), Nature(awareness=0), _observed()


def nature_of(given: Any, signal: Signal | None = None) -> Nature:
    """The Nature behind an argument, or behind the name and `signal` that a file holds."""
    if isinstance(given, Nature):
        return given
    if not isinstance(given, str):
        is_several = isinstance(given, Iterable) and not isinstance(given, Mapping)
        raise InputError(
            "This takes one Nature. Use compare for several."
            if is_several
            else f"A Nature is one of {', '.join(NATURES)}, or a frontier.Nature, not {given!r}."
        )
    if signal is not None:
        return Nature(signal=signal, name=given.removeprefix(_SIGNAL))
    if given.startswith(_PARTLY):
        try:
            share = float(given.removeprefix(_PARTLY))
        except ValueError:
            raise InputError(f"The awareness in {given!r} is not a number.") from None
        return Nature(awareness=share)
    return (AWARE, UNAWARE, OBSERVED)[NATURES.index(one_of(given, NATURES, "Nature"))]


def natures_in(given: NaturesLike) -> list[Nature]:
    """The distinct Natures in one, in a list of them, or in names joined by commas."""
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",")]
    is_list = isinstance(given, Iterable) and not isinstance(given, Mapping)
    natures = list(dict.fromkeys(map(nature_of, given if is_list else [given])))  # type: ignore[arg-type]
    if not natures:
        raise InputError("Name at least one Nature: aware, unaware or observed.")
    if len({nature.name for nature in natures}) < len(natures):
        raise InputError("Two different signals share a name. Give each its own.")
    return natures
