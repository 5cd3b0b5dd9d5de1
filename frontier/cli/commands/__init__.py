"""The commands. Each imports the library only when it runs, so that --help is quick."""

from importlib import import_module

from frontier.cli.app import app as app

for _module in (
    "report",
    "solving",
    "learning",
    "correct",
    "audit",
    "plot",
):  # in the order of --help
    import_module(f"{__name__}.{_module}")
