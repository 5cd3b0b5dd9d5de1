"""What a sweep found: a frontier for each setting, or the reason that it has none."""

from dataclasses import dataclass
from typing import Annotated, Any

from frontier.base.codec import StoredAs
from frontier.base.labels import label_from_json, label_text, label_to_json
from frontier.display.result import Result
from frontier.frontiers.result import Frontier

CONTINUOUS = "continuous"
Grid = int | str | tuple[Any, ...]
_AS_GRID = StoredAs(
    int | str | list[Any],
    lambda grid: list(map(label_to_json, grid)) if isinstance(grid, tuple) else grid,
    lambda grid: tuple(map(label_from_json, grid)) if isinstance(grid, list) else grid,
)
INTERRUPTED = "Ctrl-C stopped the sweep before this setting was solved."
_FAILED = {
    **dict.fromkeys(("tau", "delta", "lower", "upper", "closed_form")),
    "status": "failed",
    "timed_out": False,
    **dict.fromkeys(("sampling_lower", "sampling_upper", "band_low", "band_high")),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Setting:
    """One Q, grid, Nature and level of each further constraint, solved at all the main levels.

    Attributes
    ----------
    name : str
        Q's.
    actions : int, tuple or "continuous"
        The grid, as it was given.
    nature : str
    also : dict
        Each further constraint's level.
    frontier : Frontier or None
    error : str or None
        Why there is no frontier.
    notices : tuple of str
        What the solver had to say.
    """

    name: str
    actions: Annotated[Grid, _AS_GRID]
    nature: str
    also: dict[str, float]
    frontier: Frontier | None = None
    error: str | None = None
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.frontier is not None and self.error is not None:
            raise ValueError("a setting has both a frontier and an error")

    def __repr__(self) -> str:
        return f"Setting({', '.join(described(self).values())!r})"


def grid_text(grid: Grid) -> str:
    return f"[{', '.join(map(label_text, grid))}]" if isinstance(grid, tuple) else str(grid)


def described(setting: Setting) -> dict[str, str]:
    """A few words for each column of the frame that tells settings apart."""
    size = " actions" * isinstance(setting.actions, int)
    return {
        "distribution": setting.name,
        "actions": grid_text(setting.actions) + size,
        "nature": setting.nature,
        **{f"also_{name}": f"{name} ≤ {level:.12g}" for name, level in setting.also.items()},
    }


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Result, kind="sweep"):
    """The frontiers of many settings. `to_frame` has a row for each setting and level.

    Attributes
    ----------
    settings : tuple of Setting
        In the order of Qs, then grids, then Natures, then the levels in `also`.
    """

    settings: tuple[Setting, ...]

    def __post_init__(self) -> None:
        if not self.settings:
            raise ValueError("it holds no setting")

    @property
    def frontiers(self) -> tuple[Frontier, ...]:
        """Those that were solved."""
        return tuple(one.frontier for one in self.settings if one.frontier is not None)

    @property
    def failures(self) -> tuple[Setting, ...]:
        """The settings that have no frontier. Each one's `error` says why."""
        return tuple(one for one in self.settings if one.frontier is None)

    @property
    def labelled(self) -> dict[str, Frontier]:
        """The solved frontiers, each under a label that says how its setting differs."""
        pairs = zip(self.labels, self.settings, strict=True)
        return {label: one.frontier for label, one in pairs if one.frontier is not None}

    @property
    def labels(self) -> list[str]:
        """For each setting, the words that tell it from the others."""
        words = list(map(described, self.settings))
        varied = [key for key in words[0] if len({own.get(key) for own in words}) > 1]
        return [", ".join(own[key] for key in varied or ["distribution"]) for own in words]

    @property
    def notices(self) -> tuple[str, ...]:
        """Each Q's, and then each setting's own."""
        of_data = (
            f"{one.name}: {notice}"
            for one in self.settings
            for notice in (one.frontier.distribution.notices if one.frontier else ())
        )
        pairs = zip(self.labels, self.settings, strict=True)
        own = (f"{label}: {notice}" for label, one in pairs for notice in one.notices)
        return (*dict.fromkeys(of_data), *own)

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {
                "distribution": one.name,
                "actions": one.actions if isinstance(one.actions, int) else grid_text(one.actions),
                "nature": one.nature,
                **{f"also_{name}": level for name, level in one.also.items()},
                **row,
                "error": one.error,
            }
            for one in self.settings
            for row in ([_FAILED] if one.frontier is None else one.frontier.to_records())
        ]
