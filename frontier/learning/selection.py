"""Finding the runs that a figure needs in a result, or saying why they are not there."""

from frontier.base.errors import InputError, option
from frontier.display.several import named
from frontier.display.subjects import by_subject
from frontier.frontiers.drawing.selection import chosen_nature, level_position, refuse_choice
from frontier.learning.confirmations import Confirmation
from frontier.learning.result import Simulation


@by_subject("figures")
def confirmations_of(result: object) -> tuple[Confirmation, ...]:
    return ()


def confirmations_in(result: object, figure: str) -> tuple[Confirmation, ...]:
    if not (confirmations := confirmations_of(result)):
        raise InputError(
            f"The {figure} figure needs runs of the learner, and this {type(result).__name__} has "
            "none. Give the result of simulate, or a report on an aware or unaware Nature."
        )
    return confirmations


def simulations_in(result: object, figure: str) -> dict[str, Simulation] | None:
    """Several simulations by name, or None for one result."""
    if (several := named(result)) is None:
        return None
    for name, one in several.items():
        if not isinstance(one, Simulation):
            raise InputError(
                f"The {figure} figure overlays simulations, and {name} is a {type(one).__name__}. "
                f"For reports, save the figure with {option('layout', 'panels')}."
            )
    return several


def run_in(
    result: object, nature: str | None, tau: float | None, delta: float | None
) -> Simulation:
    """Of a report's runs aimed at the frontier, by default the first Nature's middle one."""
    if isinstance(result, Simulation):
        refuse_choice("simulation", nature, tau, delta)
        return result
    runs = [one.simulation for one in confirmations_in(result, "path") if one.aim == "frontier"]
    chosen = chosen_nature(nature, list(dict.fromkeys(run.nature for run in runs)))
    runs = [run for run in runs if run.nature == chosen]
    return runs[
        level_position([(run.target["tau"], run.target["delta"]) for run in runs], tau, delta)
    ]
