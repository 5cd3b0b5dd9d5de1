"""Rechecks each frontier in a sweep, and that it is the one that its setting names."""

from collections.abc import Iterable

from frontier.base.errors import InputError
from frontier.base.files import Document, reading
from frontier.checker.claims import verify_document
from frontier.checker.custom import CustomCriterion, Function
from frontier.checker.verification import Verification


def verify_sweep(
    document: Document,
    *,
    criteria: Iterable[CustomCriterion] = (),
    reward: Function | None = None,
) -> Verification:
    with reading("The saved sweep"):
        settings = {
            f"Setting {place} ({setting['name']})": setting
            for place, setting in enumerate(document["settings"], start=1)
        }
        solved = {where: one for where, one in settings.items() if one["frontier"] is not None}
        problems = [f"{where}: {flaw}." for where, one in solved.items() for flaw in _flaws(one)]
    if not solved:
        raise InputError("No setting of this sweep was solved, so it holds no certificates.")
    criteria = list(criteria)
    found = {
        where: verify_document(
            one["frontier"] | {"kind": "solve"}, criteria=criteria, reward=reward
        )
        for where, one in solved.items()
    }
    problems += (f"{where}: {text}" for where, one in found.items() for text in one.problems)
    uncovered = [text for one in found.values() for text in one.not_covered]
    uncovered.append("each setting's name and notices")
    if failed := len(settings) - len(solved):
        uncovered.append(f"{failed} of the {len(settings)} settings, which were not solved")
    return Verification(
        tuple(problems),
        tuple(f"{where}: {text}" for where, one in found.items() for text in one.not_rechecked),
        sum(one.lower_checked for one in found.values()),
        sum(one.upper_checked for one in found.values()),
        tuple(dict.fromkeys(uncovered)),
    )


def _flaws(setting: Document) -> list[str]:
    frontier, grid = setting["frontier"], setting["actions"]
    actions = frontier["actions"]
    if isinstance(grid, int) and grid == len(actions) > 1:
        grid = [step / (grid - 1) for step in range(grid)]
    is_continuous = bool(frontier.get("continuous"))
    agreements = {
        "actions": grid == "continuous" if is_continuous else grid == actions,
        "nature": [setting["nature"]] == [one["nature"] for one in frontier["frontiers"]],
        "also": setting["also"] == frontier["also"],
    }
    flaws = [f"its {key} is not its frontier's" for key, agrees in agreements.items() if not agrees]
    return flaws + ["it has both a frontier and an error"] * (setting["error"] is not None)
