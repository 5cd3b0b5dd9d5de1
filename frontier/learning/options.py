"""The options of the commands that run the learner."""

from typing import Annotated, Any

from typer import Option


def _learner(help: str, metavar: str) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="The learner")


Rounds = Annotated[float, _learner("Rounds in each run; 1e6 will do.", "T")]
Runs = Annotated[int, _learner("Independent runs.", "R")]
Seed = Annotated[int, _learner("The seed of all random draws.", "S")]
Jobs = Annotated[int | None, _learner("Runs at once. Default: every core.", "J")]
Adversary = Annotated[
    str, _learner("worst, greedy, lookahead, switching, random or observed.", "NAME")
]
Forecaster = Annotated[str, _learner("blackwell, or a baseline: constant, running-mean.", "NAME")]
Knows = Annotated[
    str, _learner("all (Q and the target), target (and γ), or nothing but the level.", "WHAT")
]
Aim = Annotated[float | None, _learner("The objective's level. Default: the frontier's.", "E")]
HalfLife = Annotated[float | None, _learner("Forget: halve a round's weight after so many.", "T")]
Drift = Annotated[
    list[str] | None,
    _learner(
        "From this round on, draw from another file, example or LAW/LAW[@SHARES]; repeat it.",
        "ROUND=SOURCE",
    ),
]
