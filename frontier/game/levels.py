"""The levels of the main constraint, as a user gives them."""

from collections.abc import Iterable

from frontier.base.errors import InputError, number_within, option, whole_number
from frontier.base.limits import MAX_LEVELS
from frontier.game.criteria import DISTRIBUTION_PARITY, PARITIES, PARITY
from frontier.game.rules import Rules

Levels = float | Iterable[float] | None


def checked_levels(rules: Rules, tau: Levels, delta: Levels) -> tuple[str, list[float] | None]:
    """Which of "tau" and "delta" the levels are, and the levels unless they are left to us."""
    if tau is not None and delta is not None:
        raise InputError("Give either tau or delta, not both: δ is τ·TV.")
    if rules.subject_to is None and (tau is not None or delta is not None):
        raise InputError("There is no constraint, so there is no level. Leave out tau and delta.")
    if tau is not None and rules.subject_to not in PARITIES:
        raise InputError(
            f"τ is for {PARITY} alone, or {DISTRIBUTION_PARITY}. Give the level of "
            f"{rules.names[1]} as delta."
        )
    name = "tau" if delta is None and rules.subject_to in PARITIES else "delta"
    given = tau if name == "tau" else delta
    if given is None:
        return name, None
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    listed = list(given) if is_list else [given]  # type: ignore[arg-type]
    whole_number(len(listed), "The number of levels", 1, MAX_LEVELS)
    highest = 1.0 if name == "tau" else float("inf")
    return name, [number_within(level, name, 0, highest) for level in listed]


def one_level(rules: Rules, tau: Levels, delta: Levels) -> tuple[float | None, float | None]:
    """(τ, δ), of which exactly one is given if there is a constraint."""
    name, levels = checked_levels(rules, tau, delta)
    if rules.subject_to is None:
        return None, None
    if levels is None or len(levels) > 1:
        choice = f"{option('tau')} or " * (rules.subject_to in PARITIES) + option("delta")
        raise InputError(f"This needs one level of {rules.names[1]}. Give it with {choice}.")
    return (levels[0], None) if name == "tau" else (None, levels[0])
