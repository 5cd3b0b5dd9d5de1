"""The corrector's state, read off as its report."""

from collections.abc import Sequence
from typing import Any

from frontier.base.labels import Label
from frontier.corrector.calibration import group_calibration
from frontier.corrector.history import History, Snapshot, mean
from frontier.corrector.result import ByGroup, Correction
from frontier.corrector.settings import Settings
from frontier.corrector.state import OVERALL, RECENT, State, Tally, tallies_of


def status_of(
    groups: Sequence[Label],
    settings: Settings,
    state: State,
    history: History,
    pending: int = 0,
) -> Correction:
    totals, now = state.totals[0], Snapshot.of(state)
    *tallies, everyone = tallies_of(state, OVERALL)
    by_group: dict[str, Any] = _by_group(tallies, "")
    by_group["members"] = tuple(int(one.members) for one in tallies)
    if settings.half_life:
        by_group |= _by_group(tallies_of(state, RECENT)[:-1], "recent_")
    if now.chance_gap is not None:
        sums, sizes = state.groups["total"].tolist(), state.groups["size"].tolist()
        by_group["mean_chances"] = tuple(map(mean, sums, sizes))
    return Correction(
        **vars(settings),
        **by_group,
        answered=int(everyone.answered),
        scored=int(everyone.scored),
        pending=pending,
        late_groups=int(totals["late_groups"]),
        drawn=int(totals["drawn"]),
        calibration=group_calibration(state),
        model_calibration=group_calibration(state, "model_"),
        changed=None if totals["inherited"] else int(totals["changed"]),
        change=mean(float(totals["change"]), now.rounds),
        groups=tuple(groups),
        history=(*history.snapshots, now),
    )


def _by_group(tallies: list[Tally], prefix: str) -> dict[str, ByGroup]:
    return {
        f"{prefix}members": tuple(one.members for one in tallies),
        f"{prefix}means": tuple(mean(one.forecasts, one.members) for one in tallies),
        f"{prefix}model_means": tuple(mean(one.suggestions, one.members) for one in tallies),
        f"{prefix}losses": tuple(mean(one.loss, one.scored) for one in tallies),
        f"{prefix}model_losses": tuple(mean(one.model_loss, one.scored) for one in tallies),
    }
