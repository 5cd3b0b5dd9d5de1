"""The corrector's figures so far, and a record of them over time that does not grow."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from frontier.base.codec import StoredAs
from frontier.corrector.shield import CREDIT
from frontier.corrector.state import EMPTY, OVERALL, RECENT, State, Tally, tallies_of

KEPT = 128  # snapshots at most, evenly spaced
TIE = 1e-9  # a gap and its bound that lie so close differ only by rounding

# One wrong certainty makes it infinite, for which JSON has no number.
LogLoss = Annotated[
    float | None,
    StoredAs(
        float | Literal["infinite"] | None,
        lambda loss: "infinite" if loss == math.inf else loss,
        lambda stored: math.inf if stored == "infinite" else stored,
    ),
]


@dataclass(frozen=True)
class Snapshot:
    """The figures after some rounds, as `Correction` defines them."""

    rounds: int
    gap: float | None
    bound: float | None
    model_gap: float | None
    loss: float | None
    model_loss: float | None
    overruled: int
    log_loss: LogLoss = None
    model_log_loss: LogLoss = None
    recent_gap: float | None = None
    recent_bound: float | None = None
    recent_model_gap: float | None = None
    recent_loss: float | None = None
    recent_model_loss: float | None = None
    recent_log_loss: LogLoss = None
    recent_model_log_loss: LogLoss = None
    chance_gap: float | None = None
    chance_bound: float | None = None

    @classmethod
    def of(cls, state: State) -> "Snapshot":
        totals = state.totals[0]
        forgets, has_drawn = totals["retention"] < 1, totals["drawn"] > 0
        figures = _figures(tallies_of(state, OVERALL), "")
        if forgets:
            figures |= _figures(tallies_of(state, RECENT), "recent_")
        sizes = state.groups["size"].tolist()
        if has_drawn and not totals["late_groups"]:
            figures["chance_gap"] = _range(map(mean, state.groups["total"].tolist(), sizes))
        figures["bound"] = None
        if not totals["late_groups"]:
            smallest = sorted(size for size in sizes if size > EMPTY)[:2]
            held = bounded(has_drawn, forgets)
            figures[f"{held}bound"] = bound_of(
                float(totals["delta"]), smallest, figures[f"{held}gap"]
            )
        return cls(rounds=int(totals["rounds"]), overruled=int(totals["overruled"]), **figures)


@dataclass
class History:
    snapshots: list[Snapshot] = field(default_factory=list)
    due: int = 1  # the number of rounds at which to take the next

    def take(self, state: State) -> None:
        """When the record is full, every other snapshot goes, and they come half as often."""
        latest = Snapshot.of(state)
        stride = 1 << (latest.rounds // KEPT).bit_length()
        if latest.rounds == stride * KEPT // 2:
            self.snapshots = [one for one in self.snapshots if one.rounds % stride == 0]
        self.snapshots.append(latest)
        self.due = latest.rounds + stride


def mean(total: float, count: float) -> float | None:
    return total / count if count > EMPTY else None


def bounded(has_drawn: bool, forgets: bool) -> str:
    """The prefix of the one gap that the shield holds, and of its bound."""
    return "chance_" if has_drawn else "recent_" if forgets else ""


def bound_of(delta: float, sizes: Sequence[float], gap: float | None) -> float | None:
    """For two groups of these sizes. A gap that meets it exactly must not seem to pass it."""
    if len(sizes) < 2:
        return None
    bound = delta + CREDIT / sizes[0] + CREDIT / sizes[1]
    return gap if gap is not None and bound < gap <= bound + TIE else bound


def _figures(tallies: list[Tally], prefix: str) -> dict[str, float | None]:
    *groups, everyone = tallies
    figures = {
        "gap": _range([mean(one.forecasts, one.members) for one in groups]),
        "model_gap": _range([mean(one.suggestions, one.members) for one in groups]),
        "loss": mean(everyone.loss, everyone.answered),
        "model_loss": mean(everyone.model_loss, everyone.answered),
        "log_loss": _log_loss(everyone.log_loss, everyone.wrong_certainties, everyone.scored),
        "model_log_loss": _log_loss(
            everyone.model_log_loss, everyone.model_wrong_certainties, everyone.scored
        ),
    }
    return {prefix + name: value for name, value in figures.items()}


def _log_loss(finite: float, wrong_certainties: float, count: float) -> float | None:
    return mean(math.inf if wrong_certainties > EMPTY else finite, count)


def _range(means: Iterable[float | None]) -> float | None:
    seen = [one for one in means if one is not None]
    return max(seen) - min(seen) if len(seen) > 1 else None
