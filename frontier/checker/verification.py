"""What the checker found."""

from dataclasses import dataclass

from frontier.base.codec import derived
from frontier.base.printing import printable


@dataclass(frozen=True, repr=False)
class Verification:
    """It is true if no claim fails. It is only partly checked if some upper bound rests on SCIP.

    Attributes
    ----------
    problems : tuple of str
        Each claim that does not follow from its evidence, and why.
    not_rechecked : tuple of str
        Each upper bound that rests on SCIP.
    lower_checked, upper_checked : int
        How many bounds were rechecked and found to hold.
    not_covered : tuple of str
        All else in the result that the checker cannot recheck.
    """

    problems: tuple[str, ...]
    not_rechecked: tuple[str, ...]
    lower_checked: int
    upper_checked: int
    not_covered: tuple[str, ...] = ()

    @derived
    @property
    def sound(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.sound

    def __repr__(self) -> str:
        verdict = "Partly checked" if self.not_rechecked else "Sound"
        if self.problems:
            verdict = f"Unsound, with {_count(self.problems, 'problem')}"
        lines = [
            f"{verdict}. Bounds that hold: {self.lower_checked} lower (in exact rationals), "
            f"{self.upper_checked} upper (recomputed from Q).",
            *(f"  {problem}" for problem in self.problems),
        ]
        if self.not_rechecked:
            lines.append(f"Not rechecked: {_count(self.not_rechecked, 'upper bound')}.")
            lines += (f"  {claim}" for claim in self.not_rechecked)
        if self.not_covered:
            lines.append(f"Not covered: {'; '.join(self.not_covered)}.")
        return "\n".join(map(printable, lines))


def _count(items: tuple[str, ...], noun: str) -> str:
    return f"{len(items)} {noun}{'s' * (len(items) != 1)}"
