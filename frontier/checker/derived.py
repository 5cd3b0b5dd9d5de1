"""The figures of a document that follow from its others, each beside what it should be."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from frontier.base.files import Document
from frontier.base.labels import label_to_json
from frontier.checker.entries import EXACT, TOLERANCE, numbers
from frontier.checker.formulas import Formulas
from frontier.checker.game import Game
from frontier.checker.nature import Nature

REACHED = 0.02

Figure = tuple[str, Any, Any]  # its place in the file, what is stored there, and what follows


def figures(game: Game, document: Document) -> Iterator[Figure]:
    yield from _of_q(game, document)
    checks = []
    for number, frontier in enumerate(document["frontiers"]):
        nature, place = Nature(game, frontier), f"frontiers[{number}]"
        yield f"{place}.in_sample", frontier["in_sample"], nature.is_observed
        if not nature.is_observed:
            yield f"{place}.radius", frontier["radius"], 0.0
        formulas = Formulas(game, nature)
        for index, point in enumerate(frontier["points"]):
            expected = {
                "status": _status(point),
                "closed_form": formulas.closed_form(point["tau"]),
                "sampling_interval": formulas.sampling_interval(point, document),
            }
            yield from _entries(f"{place}.points[{index}].", point, expected)
            checks.append(formulas.cross_check(point))
    yield "cross_check", document["cross_check"], list(filter(None, checks))
    yield "aware_minus_unaware", document["aware_minus_unaware"], _gains(document["frontiers"])
    if document["kind"] == "check":
        yield from _entries("", document, _answer(document))
    for index, confirmation in enumerate(document.get("confirmations", ())):
        yield from _entries(f"confirmations[{index}].", confirmation, _confirmed(confirmation))


def agree(stored: Any, expected: Any) -> bool:
    if isinstance(expected, np.ndarray):
        array = np.asarray(stored, dtype=float)
        return array.shape == expected.shape and np.allclose(array, expected, TOLERANCE, 1e-300)
    if isinstance(expected, dict):
        return isinstance(stored, dict) and all(agree(stored[k], v) for k, v in expected.items())
    if isinstance(expected, list):
        stored = stored.tolist() if isinstance(stored, np.ndarray) else stored
        is_as_long = isinstance(stored, list) and len(stored) == len(expected)
        return is_as_long and all(map(agree, stored, expected))
    if isinstance(expected, float):
        return isinstance(stored, int | float) and abs(stored - expected) <= TOLERANCE
    return bool(stored == expected)


def _entries(place: str, stored: Document, expected: Document) -> Iterator[Figure]:
    return ((place + key, stored[key], value) for key, value in expected.items())


def _of_q(game: Game, document: Document) -> Iterator[Figure]:
    law, stored = game.law, document["distribution"]
    finest, rows = stored.get("atoms") or stored, None
    if finest["counts"] is not None:
        counts = numbers(finest["counts"], law.joint.shape, "the table of counts")
        rows = int(counts.sum())
        yield "distribution.counts", counts / max(rows, 1), law.joint
    else:
        yield "tv_interval", document["tv_interval"], None
    groups = [label_to_json(group) for group in law.groups]
    sizes = {"groups": groups, "contexts": len(law.contexts), "rows": rows, "tv": law.tv}
    yield from _entries("", document, sizes)
    if law.overlaps:
        yield "distribution.masses", stored["masses"], law.masses
        if rows is not None:
            yield "distribution.counts", stored["counts"], law.masses * rows
        if law.rates is not None:
            positives = law.by_group(law.joint * law.rates)
            yield "distribution.outcome_rates", law.masses * stored["outcome_rates"], positives


def _ends(point: Document) -> list[float]:
    return [math.inf if point[end] is None else point[end] for end in ("lower", "upper")]


def _status(point: Document) -> str:
    lower, upper = _ends(point)
    return "infeasible" if lower == math.inf else "exact" if upper - lower <= EXACT else "bounded"


def _gains(frontiers: list[Document]) -> list[Document] | None:
    points = {frontier["nature"]: frontier["points"] for frontier in frontiers}
    if not {"aware", "unaware"} <= points.keys():
        return None

    def gain(aware: Document, unaware: Document) -> Document:
        (low, high), (least, most) = _ends(aware), _ends(unaware)
        ends = {"lower": max(0.0, low - most), "upper": max(0.0, high - least)}
        return {k: end if max(end, least) < math.inf else None for k, end in ends.items()}

    return list(map(gain, points["aware"], points["unaware"]))


def _answer(document: Document) -> Document:
    (frontier,) = document["frontiers"]
    (point,) = frontier["points"]
    (lower, upper), epsilon = _ends(point), document["epsilon"] + TOLERANCE
    verdict = "yes" if upper <= epsilon else "no" if lower > epsilon else "undecided"
    copies = {key: point[key] for key in ("delta", "lower", "upper")}
    return {"verdict": verdict, "nature": frontier["nature"], **copies}


def _confirmed(confirmation: Document) -> Document:
    simulation = confirmation["simulation"]
    target, ends, rounds = (
        simulation["target"],
        simulation["runs"][0]["violations"][-1],
        simulation["rounds"],
    )
    main = [] if target["delta"] is None else [target["delta"]]
    levels = [target["epsilon"], *main, *simulation["game"]["also"].values()]
    if confirmation["aim"] == "inside":
        is_held = ends[0] >= confirmation["line"] - REACHED
        verdict = "held off" if is_held else "ended under the certificate's line"
    elif max(end - level for end, level in zip(ends, levels, strict=True)) <= REACHED:
        verdict = "reached"
    else:
        verdict = f"not reached in {rounds:,} round{'s' * (rounds > 1)}"
    end = {"epsilon": ends[0], "delta": ends[1] if main else None}
    copies = {"nature": simulation["nature"], "tau": target["tau"], "target": target}
    return {**copies, "end": end, "verdict": verdict}
