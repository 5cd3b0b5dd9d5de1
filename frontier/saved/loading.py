"""load and verify: results that were saved."""

import os
import pkgutil
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from frontier.base.codec import decode
from frontier.base.errors import InputError
from frontier.base.files import Document, read_document, reading
from frontier.base.origin import with_origin
from frontier.base.paths import PathLike, resolved
from frontier.checker import KINDS, Verification, verify_document, verify_sweep
from frontier.display.result import document_of
from frontier.frontiers.checking import Check
from frontier.frontiers.evaluating import Evaluation
from frontier.frontiers.result import Comparison, Frontier, as_comparison
from frontier.game.criteria import Criterion
from frontier.game.rules import Reward
from frontier.game.stored import OwnFunctions
from frontier.saved.kinds import LIVE, RESULTS
from frontier.sweeps.result import Sweep


def load(
    path: PathLike, *, criteria: Iterable[Criterion] = (), reward: Reward | None = None
) -> Any:
    """Open a saved result.

    Parameters
    ----------
    path : path
        A file, or a report's folder.
    criteria : list of Criterion, optional
        Your own criteria, if the result used any. Files hold no code.
    reward : callable, optional
        Likewise, your own reward.
    """
    return _opened(path, OwnFunctions(tuple(criteria), reward))


def load_to_draw(path: PathLike) -> Any:
    """Open a result for its figures alone, which call no custom function."""

    def absent(*_: Any) -> float:
        raise InputError(f"{path} uses a custom function. Open it with frontier.load.")

    return _opened(path, OwnFunctions(stand_in=absent))


def file_at(path: PathLike) -> Path:
    """A report's folder stands for its results."""
    path = resolved(path)
    if not path.is_dir():
        return path
    from frontier.reporting import folder

    return path / folder.RESULTS


def _document(path: PathLike, kinds: Collection[str]) -> Document:
    advice = {kind: f"Open it with frontier.{name}.load." for kind, name in LIVE.items()}
    return read_document(file_at(path), kinds, advice)


def _opened(path: PathLike, own: OwnFunctions) -> Any:
    document = _document(path, RESULTS)
    is_comparison = document["kind"] == Comparison.kind and document.get("is_comparison")
    result = Comparison if is_comparison else pkgutil.resolve_name(RESULTS[document["kind"]])
    with reading(path):
        origin = decode(dict[str, Any] | None, document.get("origin"))
        return with_origin(decode(result, document, own), origin)


def verify(
    result: Frontier | Comparison | Check | Evaluation | Sweep | PathLike,
    *,
    criteria: Iterable[Criterion] = (),
    reward: Reward | None = None,
) -> Verification:
    """Recheck a result's bounds, with code that the solver does not share.

    The answer is true if every claim is sound, and it lists what it could not recheck.

    Parameters
    ----------
    result : Frontier, Comparison, Report, Check, Evaluation, Sweep or path
    criteria : list of Criterion, optional
        Your own criteria, if a file used any. Files hold no code.
    reward : callable, optional
        Likewise, your own reward.
    """
    if isinstance(result, str | os.PathLike):
        document = _document(result, (*KINDS, Sweep.kind))
        check = verify_sweep if document["kind"] == Sweep.kind else verify_document
        return check(document, criteria=criteria, reward=reward)
    if isinstance(result, Sweep):
        if result.frontiers:
            rules = result.frontiers[0].rules
            criteria, reward = rules.custom.values(), rules.reward
        return verify_sweep(document_of(result), criteria=criteria, reward=reward)
    if not isinstance(result, Frontier | Comparison | Check | Evaluation):
        raise InputError(
            f"A {type(result).__name__} holds no certificates. Give a frontier or a path."
        )
    frontiers = result.frontier if isinstance(result, Check | Evaluation) else result
    rules = as_comparison(frontiers).frontiers[0].rules
    return verify_document(document_of(result), criteria=rules.custom.values(), reward=rules.reward)
