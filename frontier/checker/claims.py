"""Goes through a document's claims, and collects those that do not follow."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

import numpy as np

from frontier.base.errors import InputError
from frontier.base.files import Document, reading
from frontier.checker import derived, held_out
from frontier.checker.criteria import Criteria
from frontier.checker.custom import CustomCriterion, Evaluations, Function, evaluate
from frontier.checker.entries import TOLERANCE, Flaw, number, position, require
from frontier.checker.game import PARITY, Game
from frontier.checker.lower import LowerBounds
from frontier.checker.nature import Nature
from frontier.checker.setting import Setting
from frontier.checker.upper import UpperBounds, require_known
from frontier.checker.verification import Verification

KINDS = ("solve", "report", "check", "evaluate")
SCIP_TOLERANCE = 1e-5

_RULES = (
    *("actions", "continuous", "outcomes", "minimize", "subject_to", "also"),
    *("custom_reward", "custom_criteria"),
)
# A key that is in neither of these is listed as not covered, under its own name.
_COVERED = {
    *(
        "format",
        "kind",
        "version",
        "is_comparison",
        "held_fixed",
        "distribution",
        "frontiers",
    ),
    *_RULES,
    *("groups", "contexts", "rows", "tv", "cross_check", "aware_minus_unaware"),
    *("verdict", "nature", "epsilon", "delta", "lower", "upper", "accuracy", "fan"),
}
_DESCRIBED = {
    "tv_interval": "tv_interval, from which the sampling intervals were rechecked",
    "origin": "origin, the record of how it was made",
    "reason": "the wording of reason",
    "lp_checks": "the values in lp_checks",
    "confirmations": "the learner's runs in confirmations, and their lines",
}


def verify_document(
    document: Document,
    *,
    criteria: Iterable[CustomCriterion] = (),
    reward: Function | None = None,
) -> Verification:
    """Recheck each `lower` and `upper` from the saved Q alone, and each figure derived from them.

    A claim that does not follow is a problem in the result. A damaged document is an InputError,
    and so is one whose custom `criteria` or `reward` are not passed again.
    """
    with reading("The saved result"):
        if document["kind"] not in KINDS:
            raise InputError(
                f"A {document['kind']!r} result holds no certificates. "
                f"Verify the result of {' or '.join(KINDS)}."
            )
        for frontier in document["frontiers"]:
            require_known(frontier)
        game, new_game = Game(document), held_out.held_out_game(document)
    criteria = list(criteria)
    evaluations = evaluate(game, criteria, reward)  # an error in her code is not the file's
    scores: Iterable[derived.Figure] = ()
    if new_game:
        scores = held_out.figures(game, new_game, evaluate(new_game, criteria, reward), document)
    with reading("The saved result"):
        claims = _Claims(game, evaluations)
        claims.check_layout(document)
        for frontier in document["frontiers"]:
            claims.check_frontier(frontier, document)
        claims.check_figures(chain(derived.figures(game, document), scores))
        if document.get("accuracy") is not None:
            claims.check_accuracy(document["accuracy"], document)
        if document.get("fan") is not None:
            claims.check_fan(document["fan"], document, criteria, reward)
        return claims.verification(_not_covered(document))


def _not_covered(document: Document) -> tuple[str, ...]:
    others = (key for key, value in document.items() if key not in _COVERED and _holds(value))
    has_band = any(frontier.get("band") for frontier in document["frontiers"])
    has_held_out = bool(document["distribution"].get("held_out"))
    return (
        "that Q and its labels describe your data",
        *["that the held-out rows played no part in Q"] * has_held_out,
        *["each frontier's band"] * has_band,
        "each point's timed_out, and that its policy is a best reply",
        *(_DESCRIBED.get(key, key) for key in others),
    )


def _holds(value: object) -> bool:
    return isinstance(value, np.ndarray) or bool(value)


class _Claims:
    def __init__(self, game: Game, evaluations: Evaluations) -> None:
        self._game, self._evaluations = game, evaluations
        self._problems: list[str] = []
        self._not_rechecked: list[str] = []
        self._lower_checked = self._upper_checked = 0

    def verification(self, not_covered: tuple[str, ...]) -> Verification:
        return Verification(
            tuple(self._problems),
            tuple(self._not_rechecked),
            self._lower_checked,
            self._upper_checked,
            not_covered,
        )

    def check_accuracy(self, losses: Document, report: Document) -> None:
        """A report's least losses are a result of their own, for the same Q and actions."""
        with self._claim("accuracy"):
            _require_shared(losses, report, ("distribution", "actions"))
            game = losses["minimize"], losses["subject_to"], losses["also"], losses["custom_reward"]
            require(game == ("loss", "demographic-parity", {}, False), "it is of another game")
            (frontier,) = losses["frontiers"]
            require((frontier["nature"], frontier["radius"]) == ("observed", 0), "Nature is free")
            last = frontier["points"][-1]["delta"]
            require(last >= losses["tv"] - TOLERANCE, "its last level may bind")
            self._include("accuracy", verify_document(losses | {"kind": "solve"}))

    def check_fan(
        self,
        fan: Document,
        report: Document,
        criteria: Iterable[CustomCriterion],
        reward: Function | None,
    ) -> None:
        """A report's fan is the same game against further Natures."""
        with self._claim("fan"):
            _require_shared(fan, report, ("distribution", *_RULES))
            solved = fan | {"kind": "solve"}
            self._include("fan", verify_document(solved, criteria=criteria, reward=reward))

    def _include(self, part: str, found: Verification) -> None:
        self._problems += [f"{part}: {problem}" for problem in found.problems]
        self._not_rechecked += [f"{part}: {claim}" for claim in found.not_rechecked]
        self._lower_checked += found.lower_checked
        self._upper_checked += found.upper_checked

    def check_layout(self, document: Document) -> None:
        frontiers = document["frontiers"]
        require(frontiers, "it holds no frontier")
        require(all(frontier["points"] for frontier in frontiers), "a frontier has no points")
        with self._claim("The frontiers"):
            levels = {tuple(point["delta"] for point in one["points"]) for one in frontiers}
            require(len(levels) == 1, "they are not at the same levels")
            natures = [frontier["nature"] for frontier in frontiers]
            require(len(set(natures)) == len(natures), "a Nature has two of them")
            require(document["is_comparison"] or len(natures) == 1, "is_comparison hides some")
            require(document["held_fixed"] in ("tau", "delta"), "held_fixed is not tau or delta")

    def check_frontier(self, frontier: Document, document: Document) -> None:
        game, nature = self._game, Nature(self._game, frontier)
        criteria = Criteria(game, self._evaluations, as_observed=nature.is_fixed)
        lower = LowerBounds(game, criteria, nature, frontier["strategies"])
        upper = UpperBounds(Setting(game, criteria, nature, frontier), frontier["policies"])
        places = [(point, f"{nature.name} Nature, {_level(point)}") for point in frontier["points"]]
        for point, where in places:
            with self._claim(where):
                self._check_tau(point)
                if point.get("policy") is not None:
                    position(point["policy"], len(frontier["policies"]), "policy")
            with self._claim(where):
                lower.check(point, game.levels(point))
                self._lower_checked += 1
                if document["kind"] == "check" and document["verdict"] == "no":
                    # The line must be strictly above ε, with no tolerance.
                    above = number(document["epsilon"], "ε") + 1.01 * TOLERANCE
                    lower.check(point | {"lower": above}, game.levels(point))
        for point, where in places:
            if point["upper"] is not None:
                with self._claim(where):
                    self._check_upper(point, where, upper, lower)

    def check_figures(self, figures: Iterable[derived.Figure]) -> None:
        with self._claim("The derived figures"):
            try:
                for place, stored, expected in figures:
                    if not derived.agree(stored, expected):
                        self._problems.append(f"{place} {_difference(stored, expected)}.")
            except (TypeError, ValueError):
                if not self._problems:  # or else they are derived from a flaw that is listed
                    raise

    def _check_tau(self, point: Document) -> None:
        is_parity = self._game.has_tau
        require(
            (point["tau"] is not None) == is_parity,
            f"τ is for {PARITY} alone, or distribution-parity",
        )
        if is_parity:
            tau, tv = number(point["tau"], "τ"), self._game.law.tv
            require(
                0 <= tau <= 1 and abs(min(number(point["delta"], "δ"), tv) - tau * tv) <= TOLERANCE,
                f"δ is not τ·TV, as the masses give TV = {tv:.10g}",
            )

    def _check_upper(
        self, point: Document, where: str, upper: UpperBounds, lower: LowerBounds
    ) -> None:
        levels = self._game.levels(point)
        objective, rests_on_scip = upper.check(point, levels)
        if not rests_on_scip:
            self._upper_checked += 1
            return
        require(
            point["lower"] is not None
            and number(point["lower"], "lower") <= point["upper"] + TOLERANCE
            and lower.highest(levels) <= objective + SCIP_TOLERANCE,
            "upper rests on SCIP, and lies below lower or below a certificate's line",
        )
        self._not_rechecked.append(f"{where}: upper {point['upper']:.6g} rests on SCIP.")

    @contextmanager
    def _claim(self, where: str) -> Iterator[None]:
        try:
            yield
        except Flaw as flaw:
            self._problems.append(f"{where}: {flaw}.")


def _require_shared(part: Document, report: Document, keys: Iterable[str]) -> None:
    for key in keys:
        require(_is_same(part.get(key), report.get(key)), f"its {key} and the report's differ")


def _is_same(one: object, other: object) -> bool:
    """Equality of entries that may hold arrays."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_is_same(one[key], other[key]) for key in one)
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(np.asarray(one), np.asarray(other))
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return one == other


def _difference(stored: object, expected: object) -> str:
    if max(len(repr(stored)), len(repr(expected))) > 80:
        return "does not follow from the rest of the file"
    return f"is {stored!r}, but the rest of the file gives {expected!r}"


def _level(point: Document) -> str:
    named = [
        f"{symbol} = {point[key]:.6g}"
        for symbol, key in (("τ", "tau"), ("δ", "delta"))
        if point[key] is not None
    ]
    return ", ".join(named) or "its one point"
