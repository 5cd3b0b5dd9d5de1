"""Finding what a figure needs in a result, or saying why it is not there."""

from collections.abc import Sequence

from frontier.base.errors import InputError, number_within, option
from frontier.display.phrases import joined
from frontier.display.several import named, names_of, numbered
from frontier.frontiers import phrases
from frontier.frontiers.drawing.sketch import sketch_of
from frontier.frontiers.points import Point
from frontier.frontiers.result import Comparison, Frontier
from frontier.frontiers.surface import same_game
from frontier.game.nature import NatureLike, NaturesLike, nature_of
from frontier.tables.options import as_list


def curves_in(result: object, figure: str) -> list[Comparison]:
    sketch = sketch_of(result)
    if not sketch.curves:
        raise InputError(
            f"The {figure} figure needs a frontier, and this {type(result).__name__} has none. "
            + sketch.remedy
        )
    return list(sketch.curves.values())


def comparison_in(result: object, figure: str) -> Comparison:
    first, *others = curves_in(result, figure)
    if others:
        raise InputError(
            f"The {figure} figure shows one setting, and this {type(result).__name__} has "
            f"{1 + len(others):,}. Give one of its frontiers."
        )
    return first


def only_natures(comparison: Comparison, nature: NaturesLike | None) -> Comparison:
    if nature is None:
        return comparison
    given = nature.split(",") if isinstance(nature, str) else as_list(nature) or [""]
    names = dict.fromkeys(chosen_nature(one, list(comparison)) for one in given)
    return Comparison(tuple(comparison[name] for name in names))


def surfaces_in(result: object, nature: str | None) -> dict[str, list[Frontier]]:
    """The frontiers of each game, under a name that tells it from the others."""
    games: list[list[Frontier]] = []
    keys = []
    for key, one in (named(result) or {"": result}).items():
        for frontier in (f for curves in curves_in(one, "surface") for f in curves.values()):
            game = next((game for game in games if same_game(game[0], frontier)), None)
            if game is None:
                games.append(game := [])
                keys.append("" if isinstance(one, Frontier | Comparison) else key)
            game.append(frontier)
    if nature is not None:
        chosen_nature(nature, list(dict.fromkeys(game[0].nature for game in games)))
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


def point_in(
    result: object, nature: NatureLike | None, tau: float | None, delta: float | None
) -> Point:
    """By default the first Nature's, at its middle level."""
    if isinstance(result, Point):
        refuse_choice("point", nature, tau, delta)
        return result
    if tau is None and delta is None:
        delta = sketch_of(result).delta
    comparison = comparison_in(result, "strategy")
    frontier = comparison[chosen_nature(nature, list(comparison))]
    points = [frontier.points[at] for at in phrases.ordered_levels(frontier)]
    return points[level_position([(point.tau, point.delta) for point in points], tau, delta)]


def refuse_choice(what: str, *choices: object) -> None:
    if any(choice is not None for choice in choices):
        options = joined(map(option, ("nature", "tau", "delta")))
        raise InputError(f"A {what} has one Nature and one level. Leave out {options}.")


def chosen_nature(nature: NatureLike | None, known: list[str]) -> str:
    if nature is not None and nature not in known:
        nature_of(nature)
        raise InputError(f"This result has that figure for {joined(known)}, not {nature}.")
    return str(nature or known[0])


def level_position(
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
