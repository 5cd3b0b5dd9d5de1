"""load and verify: results that were saved."""

from collections.abc import Iterable
from typing import Any

from frontier.analysis.auditing import Audit
from frontier.analysis.checking import Check
from frontier.analysis.replaying import Replay
from frontier.analysis.results import Comparison, Frontier, frontiers_from_json
from frontier.analysis.simulation import Simulation
from frontier.analysis.study import Report
from frontier.checker import KINDS, Verification, verify_document
from frontier.errors import InputError
from frontier.game.criteria import Criterion
from frontier.game.rules import Reward
from frontier.storage.files import Document, PathLike, read_document, reading

_OTHERS = {
    "simulate": Simulation._from_json,
    "audit": Audit._from_json,
    "replay": Replay._from_json,
}


def load(
    path: PathLike, *, criteria: Iterable[Criterion] = (), reward: Reward | None = None
) -> Any:
    """Open a saved result. Files hold no code, so pass custom criteria and rewards again."""
    document = read_document(path, [*KINDS, *_OTHERS])
    with reading(path):
        return _result(document, list(criteria), reward)


def load_to_draw(path: PathLike) -> Any:
    """Open a result for its figures alone, which call no custom function."""
    document = read_document(path, [*KINDS, *_OTHERS])

    def absent(*_: Any) -> float:
        raise InputError(f"{path} uses a custom function. Open it with frontier.load.")

    with reading(path):
        customs = document.get("custom_criteria", {}).items()
        stand_ins = [Criterion(name, absent, **options) for name, options in customs]
        return _result(document, stand_ins, absent)


def _result(document: Document, criteria: list[Criterion], reward: Reward | None) -> Any:
    kind = document["kind"]
    if kind in _OTHERS:
        return _OTHERS[kind](document)
    frontiers = frontiers_from_json(document, criteria, reward)
    if kind == "report":
        return Report._from_json(document, frontiers)
    if kind == "check":
        return Check(document["epsilon"], frontiers[0])
    return Comparison(frontiers) if document["is_comparison"] else frontiers[0]


def verify(
    result: Frontier | Comparison | Check | PathLike,
    *,
    criteria: Iterable[Criterion] = (),
    reward: Reward | None = None,
) -> Verification:
    """Recheck every bound of a result, or of a saved one, with code that the solver does not share.

    The answer is true if all are sound. A file's custom criteria and reward must be passed again.
    """
    if isinstance(result, Frontier | Comparison | Check):
        rules = (
            (result._frontier if isinstance(result, Check) else result)
            ._as_comparison()
            ._frontiers[0]
            ._rules
        )
        return verify_document(
            result._document(), criteria=rules.custom.values(), reward=rules.reward
        )
    if not isinstance(result, str) and not hasattr(result, "__fspath__"):
        raise InputError(
            f"A {type(result).__name__} holds no certificates. Give a frontier or a path."
        )
    return verify_document(read_document(result, KINDS), criteria=criteria, reward=reward)
