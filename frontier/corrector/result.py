"""The corrector's report."""

from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from frontier.base.codec import Floats, Integers, derived
from frontier.corrector.history import LogLoss, Snapshot, bound_of, bounded
from frontier.corrector.settings import DECISIONS
from frontier.display.result import Result
from frontier.population.stored import StoredLabel

ByGroup = tuple[float | None, ...]


@dataclass(frozen=True)
class Pair:
    """Two groups' own gaps and bound, named as in `Correction`."""

    groups: tuple[StoredLabel, StoredLabel]
    gap: float
    model_gap: float
    recent_gap: float | None
    recent_model_gap: float | None
    chance_gap: float | None
    bound: float | None = None
    recent_bound: float | None = None
    chance_bound: float | None = None


def _present(name: str, kind: Any = float | None) -> Any:
    """A figure of the latest snapshot, as an attribute and as a key of the file."""
    figure = property(lambda self: getattr(self.history[-1], name), doc="")
    return derived(return_type=kind)(figure)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Correction(Result, kind="correct"):
    """How the corrector has done so far, beside the model that it corrects.

    Gaps are over the forecasts whose group is known, and errors over those whose outcome is known
    too. A figure is None until there are such forecasts. `to_frame` has a row for each snapshot.

    Attributes
    ----------
    delta : float
        The parity gap asked for.
    actions, calibration_weight, half_life, seed
        The corrector's other settings.
    rounds, answered, pending : int
        The forecasts given, those with both their answers, and those that still await one.
    gap, model_gap : float or None
        The largest difference between two groups' mean forecasts, and the model's.
    bound : float or None
        What `gap` is proved not to exceed: δ + 2/n + 2/n′, for the two smallest groups so far. It
        is None once a group has been late, and where the bound is on one of the next two gaps.
    recent_gap, recent_model_gap, recent_bound : float or None
        With a `half_life`: the same, for means and counts that weigh each round by its age.
    drawn : int
        The decisions that were drawn at random, since neither was safe for every group.
    chance_gap, chance_bound : float or None
        If there are any of those: the gap between the groups' mean chances of a 1, and its bound.
        With a `half_life`, they are recent ones.
    pairs : tuple
        For each two `groups` that have had forecasts, their own gaps and bound, by the same names.
    late_groups : int
        The forecasts whose group had not come by the next forecast, or was forgotten.
    guaranteed : bool
        Whether there are none of those, so that the theorem has held in every round.
    loss, model_loss, recent_loss, recent_model_loss : float or None
        The mean squared error, which is the Brier score.
    log_loss, model_log_loss, recent_log_loss, recent_model_log_loss : float or None
        The mean log loss. It is infinite if a forecast of 0 or 1 was wrong. The recent one is
        finite again after 30 half-lives or so.
    calibration, model_calibration : float or None
        Group-calibration, in ten bins of about equal mass. On a grid each action is a bin, and for
        this figure alone the model's forecasts are rounded to the actions.
    changed, change : int or None, float or None
        How many forecasts differ from the model's, and the mean distance between the two.
    overruled : int
        The rounds in which the shield stepped in.
    groups, members, means, model_means, losses, model_losses : tuple
        For each group: its label, its number of forecasts, their mean and the model's, and their
        Brier score and the model's.
    recent_members, recent_means, recent_model_means, recent_losses, recent_model_losses : tuple
        With a `half_life`, the same by weight. Otherwise they are empty.
    mean_chances : tuple
        With `chance_gap`, each group's mean chance of a 1.
    scored : int
        The forecasts that the log loss and the groups' losses cover. It is `answered`, less any
        that release 1.1.0 answered.
    history : tuple
        At most 128 evenly spaced snapshots of `rounds`, the gaps, the bounds, the losses and
        `overruled`. The last is the present.
    forecasts, lines : ndarray or None
        From `correct`: each row's corrected forecast, and its line in the file or its position.
    notices : tuple of str
        Those raised while the rows were read.
    """

    delta: float
    actions: tuple[float, ...] | None
    calibration_weight: float
    seed: int
    half_life: float | None = None
    answered: int
    scored: int = 0
    pending: int
    late_groups: int
    drawn: int = 0
    calibration: float | None
    model_calibration: float | None
    changed: int | None = None
    change: float | None
    groups: tuple[StoredLabel, ...]
    members: tuple[int, ...]
    means: ByGroup
    model_means: ByGroup
    losses: ByGroup = ()
    model_losses: ByGroup = ()
    recent_members: tuple[float, ...] = ()
    recent_means: ByGroup = ()
    recent_model_means: ByGroup = ()
    recent_losses: ByGroup = ()
    recent_model_losses: ByGroup = ()
    mean_chances: ByGroup = ()
    history: tuple[Snapshot, ...]
    forecasts: Floats | None = None
    lines: Integers | None = None
    notices: tuple[str, ...] = ()

    rounds = _present("rounds", int)
    gap = _present("gap")
    bound = _present("bound")
    model_gap = _present("model_gap")
    loss = _present("loss")
    model_loss = _present("model_loss")
    log_loss = _present("log_loss", LogLoss)
    model_log_loss = _present("model_log_loss", LogLoss)
    overruled = _present("overruled", int)
    recent_gap = _present("recent_gap")
    recent_bound = _present("recent_bound")
    recent_model_gap = _present("recent_model_gap")
    recent_loss = _present("recent_loss")
    recent_model_loss = _present("recent_model_loss")
    recent_log_loss = _present("recent_log_loss", LogLoss)
    recent_model_log_loss = _present("recent_model_log_loss", LogLoss)
    chance_gap = _present("chance_gap")
    chance_bound = _present("chance_bound")

    def __post_init__(self) -> None:
        always = [self.members, self.means, self.model_means]
        recent = [self.recent_members, self.recent_means, self.recent_model_means]
        recent += [self.recent_losses, self.recent_model_losses]
        perhaps = [self.losses, self.model_losses, self.mean_chances]
        by_group = [*always, *(recent if self.half_life else []), *filter(None, perhaps)]
        if not self.history or set(map(len, by_group)) != {len(self.groups)}:
            raise ValueError("its history is empty, or its groups' figures differ in number")

    @derived
    @property
    def guaranteed(self) -> bool:
        return not self.late_groups

    @derived
    @property
    def pairs(self) -> tuple[Pair, ...]:
        seen = [s for s, members in enumerate(self.members) if members]
        return tuple(self._pair(s, r) for s, r in combinations(seen, 2))

    @property
    def gives_decisions(self) -> bool:
        """Whether every forecast is 0 or 1."""
        return self.actions == DECISIONS

    def to_records(self) -> list[dict[str, Any]]:
        unused = ("recent_",) * (not self.half_life) + ("chance_",) * (not self.drawn)
        return [
            {name: value for name, value in asdict(snapshot).items() if not name.startswith(unused)}
            for snapshot in self.history
        ]

    def _pair(self, s: int, r: int) -> Pair:
        def gap(means: Any) -> Any:
            return abs(means[s] - means[r]) if means and None not in (means[s], means[r]) else None

        figures = {
            "gap": gap(self.means),
            "model_gap": gap(self.model_means),
            "recent_gap": gap(self.recent_means),
            "recent_model_gap": gap(self.recent_model_means),
            "chance_gap": gap(self.mean_chances),
        }
        held = bounded(self.drawn > 0, self.half_life is not None)
        sizes, held_gap = self.recent_members or self.members, figures[f"{held}gap"]
        if self.guaranteed and held_gap is not None:
            figures[f"{held}bound"] = bound_of(self.delta, (sizes[s], sizes[r]), held_gap)
        return Pair((self.groups[s], self.groups[r]), **figures)
