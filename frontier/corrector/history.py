"""The corrector's figures so far, and a record of them over time that does not grow."""

from dataclasses import dataclass, field

from frontier.corrector.shield import CREDIT
from frontier.corrector.state import State

KEPT = 128  # snapshots at most, evenly spaced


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

    @classmethod
    def of(cls, state: State) -> "Snapshot":
        totals, seen = state.totals[0], state.groups[state.groups["members"] > 0]
        gap = bound = model_gap = loss = model_loss = None
        if len(seen) > 1:
            gap = _range((seen["forecasts"] / seen["members"]).tolist())
            model_gap = _range((seen["suggestions"] / seen["members"]).tolist())
            if not totals["late_groups"]:
                smallest, second, *_ = sorted(seen["members"].tolist())
                bound = float(state.settings[0]["delta"]) + CREDIT / smallest + CREDIT / second
        if answered := int(totals["answered"]):
            loss, model_loss = (float(totals[name]) / answered for name in ("loss", "model_loss"))
        rounds, overruled = int(totals["rounds"]), int(totals["overruled"])
        return cls(rounds, gap, bound, model_gap, loss, model_loss, overruled)


@dataclass
class History:
    snapshots: list[Snapshot] = field(default_factory=list)
    due: int = 1  # the number of rounds at which to take the next

    def take(self, state: State) -> None:
        """When the record is full, every other snapshot goes, and they come half as often."""
        latest = Snapshot.of(state)
        stride = 1 << (latest.rounds // KEPT).bit_length()
        self.snapshots = [one for one in self.snapshots if one.rounds % stride == 0] + [latest]
        self.due = latest.rounds + stride


def _range(values: list[float]) -> float:
    return max(values) - min(values)
