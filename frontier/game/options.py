"""The options by which a command sets the rules of its game."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from frontier.base.errors import InputError
from frontier.display.options import Text, numbers

if TYPE_CHECKING:
    from frontier.game.nature import Nature


def _game(help: str, metavar: str) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="The game")


Minimize = Annotated[str, _game("The objective.", "CRITERION")]
SubjectTo = Annotated[str, _game("The constraint, or none.", "CRITERION")]


@dataclass(frozen=True)
class GameFlags:
    actions: Annotated[
        str, _game("The even grid's size, a list of forecasts, or continuous.", "N|LIST")
    ] = "101"
    minimize: Minimize = "group-calibration"
    subject_to: SubjectTo = "demographic-parity"
    also: Annotated[
        list[str] | None, _game("A further constraint; repeat it.", "CRITERION=LEVEL")
    ] = None
    tau: Annotated[Text, _game("Parity levels, as δ = τ·TV with τ in [0, 1].", "LIST")] = None
    delta: Annotated[Text, _game("Levels of the constraint.", "LIST")] = None
    radius: Annotated[float | None, _game("How far the observed Nature may move a rate.", "R")] = (
        None
    )

    def arguments(self) -> dict[str, Any]:
        return asdict(self) | {
            "actions": actions_of(self.actions),
            "also": _pairs(self.also or [], "--also", "CRITERION=LEVEL"),
            "tau": numbers(self.tau, "--tau"),
            "delta": numbers(self.delta, "--delta"),
        }


@dataclass(frozen=True)
class NatureFlags:
    """The three ways to name Natures. A command that takes several plays all that are named."""

    nature: Annotated[
        Text,
        _game(
            "aware, unaware or observed. Default: aware, or all that apply where a list is taken.",
            "NAME|LIST",
        ),
    ] = None
    awareness: Annotated[
        Text, _game("A Nature that learns the group in this share of rounds.", "P|LIST")
    ] = None
    signal: Annotated[
        Path | None, _game("A Nature that sees this signal of the group: CSV or JSON.", "FILE")
    ] = None

    def several(self) -> "list[Nature] | None":
        """None if no Nature was named."""
        from frontier.base.paths import resolved
        from frontier.game.nature import Nature, natures_in
        from frontier.game.signals import read_signal

        named = [] if self.nature is None else natures_in(self.nature)
        named += [Nature(awareness=share) for share in numbers(self.awareness, "--awareness") or ()]
        if self.signal is not None:
            named.append(Nature(signal=read_signal(resolved(self.signal)), name=self.signal.stem))
        return natures_in(named) if named else None

    def one(self, default: str = "aware") -> "Nature":
        from frontier.game.nature import nature_of

        first, *others = self.several() or [nature_of(default)]
        if others:
            raise InputError(
                "This takes one Nature. Give one value of --nature, --awareness or --signal."
            )
        return first


@dataclass(frozen=True)
class Effort:
    gap: Annotated[float | None, _game("Tighten until upper − lower is at most this.", "G")] = None
    time_limit: Annotated[
        float | None, _game("For the whole call, when tightening.", "SECONDS")
    ] = None

    def arguments(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def actions_of(text: str) -> Any:
    if text == "continuous":
        return text
    listed = numbers(text, "--actions") or []
    return listed[0] if len(listed) == 1 else listed


def _pairs(texts: list[str], option: str, form: str) -> dict[str, float]:
    pairs = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        parsed = numbers(value, option) if name else None
        if not parsed or len(parsed) > 1 or name in pairs:
            raise InputError(f"{option} takes {form}, once for each name, not {text!r}.")
        pairs[name] = parsed[0]
    return pairs
