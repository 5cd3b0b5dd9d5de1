"""The corrector for a caller's own loop."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from frontier.base.codec import decode, encode
from frontier.base.errors import InputError, notify
from frontier.base.files import Document, new_document, read_document, reading
from frontier.base.labels import listing
from frontier.base.paths import PathLike
from frontier.corrector.history import History
from frontier.corrector.result import Correction
from frontier.corrector.rounds import NO_OUTCOME, choose, count_by_chances, learn
from frontier.corrector.saved import Forecast, Saved
from frontier.corrector.settings import Settings
from frontier.corrector.state import State, changing, restore
from frontier.corrector.status import status_of
from frontier.live.groups import Groups
from frontier.live.loop import Live, Pending, chance

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LATE = (
    "A forecast's group did not arrive before the next forecast, so the corrector counts it by its "
    "chances. It still steers towards δ, but its bound on the gap is no longer proved. To keep the "
    "bound, give each group to predict, or to update before the next forecast. "
    "Outcomes may be late."
)


class Corrector(Live):
    """Keeps a model's forecasts within a parity gap on any stream, and leaves a fair model alone.

    After every round, the mean forecasts of any two groups, with n and n′ members so far, differ by
    at most δ + 2/n + 2/n′. That needs each forecast's group before the next forecast, and nothing
    else. While the model itself is within that bound, its forecasts come back unchanged, unless
    one could break it. Accuracy and calibration are not guaranteed, so `status` measures them. Any
    thread may call it, and a call that is refused changes nothing.

    Parameters
    ----------
    groups : list
        The groups' labels. They may overlap.
    delta : float
        The parity gap δ, which may be 0.
    half_life : float, optional
        Forget: a forecast weighs half as much after so many rounds. The bound is then on the
        weighted means, with the weighted counts, and no longer on the overall ones.
    actions : int or list of float, optional
        By default a forecast is any number in [0, 1]. Give 2 for decisions of 0 or 1. Or give the
        size of an even grid on [0, 1], or the forecasts allowed, whose step must be at most δ.
    calibration_weight : float
        How much it cares for each group's calibration, beside staying close to the model. Above 0
        it changes a fair model too, and needs a grid, which has 21 actions unless you give one.
    seed : int
        Decides between two actions that are equally near, and draws a decision where neither is
        safe for every group. Nothing else is random.

    Examples
    --------
    >>> corrector = Corrector(groups=["a", "b"], delta=0.05)
    >>> corrector.predict(0.62, group_chances=[0.3, 0.7])
    0.62
    >>> corrector.update(outcome=1, group="b")
    """

    def __init__(
        self,
        groups: Iterable[Hashable],
        *,
        delta: float,
        half_life: float | None = None,
        actions: int | Iterable[float] | Literal["continuous"] | None = None,
        calibration_weight: float = 0.0,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self._groups = Groups.checked(groups)
        self._settings = Settings.checked(
            delta=delta,
            actions=actions,
            calibration_weight=calibration_weight,
            seed=seed,
            half_life=half_life,
        )
        self._arrays = tuple(self._settings.start(len(self.groups)))
        # The memberships of someone who is in one group, by its label.
        self._only = dict(zip(self.groups, np.eye(len(self.groups)), strict=True))
        self._history = History()
        self._groupless: Pending[Forecast] = Pending("group")
        self._unanswered: Pending[Forecast] = Pending("outcome")
        # The latest forecast, until its group arrives. Mostly that is at once, so it joins the
        # groupless only when they are looked through.
        self._uncounted: Forecast | None = None
        self._rounds = self._pending = 0

    def predict(
        self,
        suggestion: float,
        group_chances: Any = None,
        *,
        group: Any = None,
        key: Hashable = None,
    ) -> float:
        """The forecast to give in place of the model's.

        Parameters
        ----------
        suggestion : float
            The model's forecast, in [0, 1].
        group_chances : list or dict, optional
            The chance that this person is in each group: in the order of `groups`, or by label.
            Wrong chances cost accuracy, and never parity.
        group : label or set of labels, optional
            The group itself, in place of its chances. A tuple names an intersection.
        key : optional
            Pairs the forecast with its answers: text, a number, a tuple of them, a date or a UUID.
            Forecasts with no key are answered oldest first.
        """
        suggestion = chance(suggestion, "The suggestion")
        if (group is None) == (group_chances is None):
            raise InputError("Give either group_chances=, or group= if the group is known.")
        is_known = group is not None
        chances = self._members(group) if is_known else self._chances(group_chances)
        with self._lock:
            if key is not None:
                key = self._all_groupless().free_key(self._unanswered.free_key(key))
            if self._uncounted:
                self._count_by_chances(self._uncounted)
            if self._rounds == self._history.due:
                self._history.take(self._state)
            steps = choose(self._arrays, suggestion, chances, is_known)
            if is_known:
                forecast = Forecast(key, self._rounds, steps, chances, True, chances)
            else:
                forecast = self._uncounted = Forecast(key, self._rounds, steps, chances)
            self._unanswered.add(forecast)
            self._rounds += 1
            self._pending += 1
        return steps[-1]

    def update(self, outcome: float | None = None, group: Any = None, key: Hashable = None) -> None:
        """Learn a forecast's outcome, its group, or both. They may come in either order.

        Parameters
        ----------
        outcome : float, optional
            0 or 1, or a fraction between.
        group : label or set of labels, optional
            Not needed if `predict` had it. An empty set is a member of no group.
        key : optional
            The forecast's key. With none, it is the oldest forecast without a key that awaits its
            outcome or, if you give only a group, that awaits its group.
        """
        if outcome is None and group is None:
            raise InputError("Give outcome=, group= or both. To drop a forecast, call forget.")
        if outcome is not None:
            outcome = chance(outcome, "The outcome")
        members = None if group is None else self._members(group)
        with self._lock:
            forecast = (self._all_groupless() if outcome is None else self._unanswered).find(key)
            is_group_new = members is not None and forecast.members is None
            if is_group_new:
                forecast.members, forecast.is_counted = members, True
                self._groupless.discard(forecast)
                if forecast is self._uncounted:
                    self._uncounted = None
            elif members is not None and members is not forecast.members:
                self._require_same(forecast.members, members, group)
            if outcome is not None:
                forecast.outcome = outcome
                self._unanswered.discard(forecast)
            if forecast.members is not None:
                learn(
                    self._arrays,
                    forecast.steps,
                    forecast.chances,
                    forecast.members,
                    is_group_new,
                    NO_OUTCOME if forecast.outcome is None else forecast.outcome,
                    self._rounds - 1 - forecast.round,
                )
                self._pending -= forecast.outcome is not None

    def forget(self, key: Hashable = None) -> None:
        """Stop waiting for a forecast's answers. It was given, so it still counts towards parity.

        Parameters
        ----------
        key : optional
            The forecast's key. With none, it is the oldest pending forecast without a key.
        """
        with self._lock:
            waiting = self._all_groupless().get(key), self._unanswered.get(key)
            found = [one for one in waiting if one]
            forecast = min(found or [self._unanswered.find(key)], key=lambda one: one.round)
            if forecast is self._uncounted:
                self._count_by_chances(forecast)
            self._groupless.discard(forecast)
            self._unanswered.discard(forecast)
            self._pending -= 1

    @property
    def groups(self) -> tuple[Hashable, ...]:
        """The groups' labels, in the order of `group_chances`."""
        return self._groups.labels

    @property
    def rounds(self) -> int:
        """How many forecasts it has given."""
        return self._rounds

    @property
    def pending(self) -> int:
        """How many forecasts await their outcome or their group."""
        return self._pending

    def status(self) -> Correction:
        """The gap so far, its bound, the accuracy beside the model's, and their history."""
        with self._lock:
            return status_of(
                self.groups, self._settings, self._state, self._history, pending=self._pending
            )

    def plot(self, ax: "Axes | None" = None, *, preset: str | None = None) -> "Axes":
        """Draw its status over time, as `plot_correction` does.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw.
        preset : str, optional
            The page: "neurips", "icml" or "slides".
        """
        return self.status().plot(ax=ax, preset=preset)

    def __repr__(self) -> str:
        status = self.status()
        return (
            f"Corrector(delta={status.delta:g}, rounds={status.rounds:,}, "
            f"pending={status.pending:,}, gap={status.gap}, bound={status.bound})"
        )

    @classmethod
    def load(cls, path: PathLike) -> "Corrector":
        """Open a saved corrector.

        Parameters
        ----------
        path : str or path
            A file that `save` wrote.
        """
        document = read_document(path, ["corrector"])
        with reading(path):
            saved = decode(Saved, document)
            self = cls(saved.groups, **vars(saved.settings))
            restore(self._state, saved.state)
            self._history, self._rounds = saved.history, int(self._state.totals[0]["rounds"])
            for forecast in saved.pending:
                self._await(forecast)
            counted = self._state.totals[0]["counted"] + bool(self._uncounted)
            if not counted == self._rounds <= self._history.due:
                raise ValueError("its counts of rounds disagree")
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # Numba knows its own record types at once, and must compare a pickle's at every call.
        fresh = self._settings.start(len(self.groups))
        restore(fresh, changing(self._state))
        self._arrays = tuple(fresh)

    @property
    def _state(self) -> State:
        return State(*self._arrays)

    def _document(self) -> Document:
        pending = sorted({*self._all_groupless(), *self._unanswered}, key=lambda one: one.round)
        saved = Saved(self.groups, self._settings, changing(self._state), self._history, pending)
        return new_document("corrector", encode(saved))

    def _await(self, forecast: Forecast) -> None:
        self._groupless.free_key(self._unanswered.free_key(forecast.key))
        forecast.check(len(self.groups), self._rounds)
        self._pending += 1
        if forecast.members is None:
            self._groupless.add(forecast)
        if forecast.outcome is None:
            self._unanswered.add(forecast)
        if not forecast.is_counted:
            self._uncounted = forecast

    def _all_groupless(self) -> Pending[Forecast]:
        if self._uncounted:
            self._groupless.add(self._uncounted)
        return self._groupless

    def _count_by_chances(self, forecast: Forecast) -> None:
        """Prices that waited for late groups would overshoot."""
        late_groups = self._state.totals["late_groups"]
        if not late_groups[0]:
            notify(_LATE)
        late_groups[0] += 1
        self._groupless.add(forecast)
        count_by_chances(self._arrays, forecast.steps, forecast.chances)
        forecast.is_counted, self._uncounted = True, None

    def _require_same(self, known: Any, members: np.ndarray, group: Any) -> None:
        if (members != known).any():
            labels = [self.groups[s] for s in np.flatnonzero(known)]
            raise InputError(
                f"That forecast's group is already known: {listing(labels) or 'none'}, not "
                f"{group!r}. If answers come out of order, give each forecast a key."
            )

    def _members(self, group: Any) -> np.ndarray:
        try:
            return self._only[group]
        except (KeyError, TypeError):
            pass  # it is another spelling, or a set
        members = np.zeros(len(self._only))
        for s in self._groups.numbers(group):
            members[s] = 1.0
        return members

    def _chances(self, given: Any) -> np.ndarray:
        groups = self._groups
        if type(given) not in (list, tuple):
            is_by_label = hasattr(given, "items")
            given = self._in_order(given) if is_by_label else np.asarray(given).ravel().tolist()
        if len(given) != len(groups.labels):
            raise InputError(
                f"group_chances needs a chance for each of {listing(groups.labels)}, and has "
                f"{len(given)}."
            )
        for value in given:
            if not isinstance(value, float) or not 0.0 <= value <= 1.0:
                return np.array([chance(value, "A group's chance") for value in given])
        return np.array(given)

    def _in_order(self, by_label: Any) -> list[Any]:
        if type(by_label) is dict and by_label.keys() == self._only.keys():
            return [by_label[label] for label in self._only]
        by_number = {self._groups.number(label): value for label, value in by_label.items()}
        if len(by_number) < len(by_label):
            raise InputError(f"group_chances names one group twice: {by_label!r}.")
        return [by_number.get(s, 0.0) for s in range(len(self.groups))]
