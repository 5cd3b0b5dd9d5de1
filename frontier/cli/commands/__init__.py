"""The commands. Each imports the library only when it runs, so that --help is quick."""

from importlib import import_module

from frontier.cli.app import app as app

# In the order of --help.
for _module in ("report", "solving", "sweep", "learning", "correct", "audit", "plot"):
    import_module(f"{__name__}.{_module}")
