"""Edits a document as a careful forger would, so that only its evidence can give it away."""

import re

from frontier.checker import derived
from frontier.checker.game import Game


def rederived(document):
    """The document, with each figure that follows from others made to follow again."""
    for place, _, expected in derived.figures(Game(document), document):
        *path, last = (int(key) if key.isdigit() else key for key in re.findall(r"\w+", place))
        if path[:1] != ["distribution"]:
            owner = document
            for key in path:
                owner = owner[key]
            owner[last] = expected
    return document
