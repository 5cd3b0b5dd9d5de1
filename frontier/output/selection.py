"""Finding what a figure needs in a result, or saying why it is not there."""

from collections.abc import Iterable, Sequence

from frontier.analysis.auditing import Audit
from frontier.analysis.checking import Check
from frontier.analysis.evaluating import Evaluation
from frontier.analysis.frontiers import Comparison, Frontier, as_comparison
from frontier.analysis.points import Point
from frontier.analysis.simulation import Simulation
from frontier.analysis.study import Confirmation, Report
from frontier.analysis.surface import same_game
from frontier.errors import InputError, number_within, one_of, option
from frontier.output import phrases
from frontier.output.several import named, names_of, numbered


def comparison_in(result: object, figure: str) -> Comparison:
    if isinstance(result, Audit):
        if result.frontier is None:
            raise InputError(
                f"The {figure} figure needs a frontier, and this audit has none. Audit again "
                f"with {option('features')}, or add it to another result's frontiers with "
                f"{option('audits')}."
            )
        result = result.frontier
    if isinstance(result, Check | Evaluation):
        result = result.frontier
    if not isinstance(result, Frontier | Comparison):
        raise InputError(
            f"The {figure} figure needs a frontier, and a {type(result).__name__} has none. "
            "Give the result of solve, compare, report, check or audit."
        )
    return as_comparison(result)


def only_natures(comparison: Comparison, nature: str | Iterable[str] | None) -> Comparison:
    if nature is None:
        return comparison
    names = nature.split(",") if isinstance(nature, str) else list(nature) or [""]
    return Comparison(tuple(comparison[_nature(n, list(comparison))] for n in dict.fromkeys(names)))


def confirmations_in(result: object, figure: str) -> tuple[Confirmation, ...]:
    if not isinstance(result, Report) or not result.confirmations:
        raise InputError(
            f"The {figure} figure needs runs of the learner, and this {type(result).__name__} has "
            "none. Give the result of simulate, or a report on an aware or unaware Nature."
        )
    return result.confirmations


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


def surfaces_in(result: object, nature: str | None) -> dict[str, list[Frontier]]:
    """The frontiers of each game, under a name that tells it from the others."""
    games: list[list[Frontier]] = []
    keys = []
    for key, one in (named(result) or {"": result}).items():
        for frontier in getattr(one, "frontiers", None) or comparison_in(one, "surface").values():
            game = next((game for game in games if same_game(game[0], frontier)), None)
            if game is None:
                games.append(game := [])
                keys.append("" if isinstance(one, Frontier | Comparison) else key)
            game.append(frontier)
    if nature is not None:
        _nature(nature, list(dict.fromkeys(game[0].nature for game in games)))
    traits = names_of([game[0] for game in games])
    names = numbered(
        [
            trait if not key else key if keys.count(key) == 1 else f"{key}, {game[0].nature}"
            for key, trait, game in zip(keys, traits, games, strict=True)
        ]
    )
    return {
        n: game for n, game in zip(names, games, strict=True) if nature in (None, game[0].nature)
    }


def point_in(result: object, nature: str | None, tau: float | None, delta: float | None) -> Point:
    """By default the first Nature's, at its middle level."""
    if isinstance(result, Point):
        _refuse_choice("point", nature, tau, delta)
        return result
    if isinstance(result, Audit) and result.placement and tau is None and delta is None:
        delta = result.placement["delta"]
    comparison = comparison_in(result, "strategy")
    frontier = comparison[_nature(nature, list(comparison))]
    points = [frontier.points[at] for at in phrases.ordered_levels(frontier)]
    return points[_position([(point.tau, point.delta) for point in points], tau, delta)]


def run_in(
    result: object, nature: str | None, tau: float | None, delta: float | None
) -> Simulation:
    """Of a report's runs aimed at the frontier, by default the first Nature's middle one."""
    if isinstance(result, Simulation):
        _refuse_choice("simulation", nature, tau, delta)
        return result
    runs = [one.simulation for one in confirmations_in(result, "path") if one.aim == "frontier"]
    chosen = _nature(nature, list(dict.fromkeys(run.nature for run in runs)))
    runs = [run for run in runs if run.nature == chosen]
    return runs[_position([(run.target["tau"], run.target["delta"]) for run in runs], tau, delta)]


def _refuse_choice(what: str, *choices: object) -> None:
    if any(choice is not None for choice in choices):
        options = phrases.joined(map(option, ("nature", "tau", "delta")))
        raise InputError(f"A {what} has one Nature and one level. Leave out {options}.")


def _nature(nature: str | None, known: list[str]) -> str:
    if nature is not None and nature not in known:
        one_of(nature, ("aware", "unaware", "observed"), "Nature")
        raise InputError(f"This result has that figure for {phrases.joined(known)}, not {nature}.")
    return nature or known[0]


def _position(
    levels: Sequence[tuple[float | None, float | None]], tau: float | None, delta: float | None
) -> int:
    if tau is None and delta is None:
        return len(levels) // 2
    if tau is not None and delta is not None:
        raise InputError(f"Give either {option('tau')} or {option('delta')}, not both.")
    name, side, asked = ("delta", 1, delta) if tau is None else ("tau", 0, tau)
    wanted = number_within(asked, name)
    known = {at: level for at, pair in enumerate(levels) if (level := pair[side]) is not None}
    if not known:
        raise InputError(f"This result has no levels of {name}. Leave out {option(name)}.")
    nearest = min(known, key=lambda at: abs(known[at] - wanted))
    if abs(known[nearest] - wanted) > 5.1e-5:  # a level copied from a table has four decimals
        raise InputError(
            f"This result has nothing at {name} = {wanted:g}. The nearest is {known[nearest]:.6g}."
        )
    return nearest
