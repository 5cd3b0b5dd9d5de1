"""The one step from format 1, which releases 1.0 and 1.1 wrote, to format 2.

A key that format 2 only adds has a default, and needs nothing here. A kind whose shape has changed
names a function, in its subject's folder, that takes its old document and returns the new one.
"""

import pkgutil
from typing import Any

FORMAT = 2

FROM_FORMAT_1: dict[str, str] = {
    # "kind": "frontier.subject.module:function"
    "learner": "frontier.learning.saved:from_format_1",
    "corrector": "frontier.corrector.saved:from_format_1",
}

# The documents within a document, and their kinds. An empty path is the whole; * is every item.
_PARTS = {
    "check": {"": "solve"},
    "evaluate": {"": "solve"},
    "report": {"": "solve", "accuracy": "solve", "confirmations/*/simulation": "simulate"},
    "sweep": {"settings/*/frontier": "solve"},
    "audit": {"frontier": "solve"},
    "audits": {"audits/*": "audit"},
}


def migrated(document: dict[str, Any]) -> dict[str, Any]:
    """A document of any known format, in today's."""
    if document["format"] == FORMAT:
        return document
    return _upgraded(document, document["kind"]) | {"format": FORMAT}


def _upgraded(document: dict[str, Any], kind: str) -> dict[str, Any]:
    for path, of_part in _PARTS.get(kind, {}).items():
        document = _with_part(document, path.split("/") if path else [], of_part)
    if kind not in FROM_FORMAT_1:
        return document
    return pkgutil.resolve_name(FROM_FORMAT_1[kind])(document)


def _with_part(holder: Any, path: list[str], kind: str) -> Any:
    if not path:
        return _upgraded(holder, kind)
    step, *rest = path
    if step == "*":
        return [_with_part(item, rest, kind) for item in holder]
    if holder.get(step) is None:
        return holder
    return holder | {step: _with_part(holder[step], rest, kind)}
