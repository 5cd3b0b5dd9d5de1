"""What the checker found."""

from dataclasses import dataclass

from frontier.storage.files import Document


@dataclass(frozen=True, repr=False)
class Verification:
    """It is true if no claim fails. Upper bounds that rest on SCIP are taken on trust.

    Attributes:
        problems: each claim that does not follow from its evidence, and why.
        not_rechecked: each upper bound that rests on SCIP.
        lower_checked, upper_checked: how many bounds were rechecked and found to hold.
    """

    problems: tuple[str, ...]
    not_rechecked: tuple[str, ...]
    lower_checked: int
    upper_checked: int

    @property
    def sound(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.sound

    def __repr__(self) -> str:
        verdict = "Sound" if self.sound else f"Unsound, with {_count(self.problems, 'problem')}"
        lines = [
            f"{verdict}. Bounds that hold: {self.lower_checked} lower (in exact rationals), "
            f"{self.upper_checked} upper (recomputed from Q).",
            *(f"  {problem}" for problem in self.problems),
        ]
        if self.not_rechecked:
            lines.append(f"Not rechecked: {_count(self.not_rechecked, 'upper bound')}.")
            lines += (f"  {claim}" for claim in self.not_rechecked)
        return "\n".join(lines)

    def _body(self) -> Document:
        return {
            "sound": self.sound,
            "problems": list(self.problems),
            "not_rechecked": list(self.not_rechecked),
            "lower_checked": self.lower_checked,
            "upper_checked": self.upper_checked,
        }


def _count(items: tuple[str, ...], noun: str) -> str:
    return f"{len(items)} {noun}{'s' * (len(items) != 1)}"
