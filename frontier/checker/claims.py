"""Goes through a document's claims, and collects those that do not follow."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from frontier.checker.criteria import Criteria
from frontier.checker.custom import CustomCriterion, Function, evaluate
from frontier.checker.entries import TOLERANCE, Flaw, number, require
from frontier.checker.game import PARITY, Game
from frontier.checker.lower import LowerBounds
from frontier.checker.nature import Nature
from frontier.checker.setting import Setting
from frontier.checker.upper import UpperBounds
from frontier.checker.verification import Verification
from frontier.errors import InputError
from frontier.storage.files import Document, reading

KINDS = ("solve", "report", "check")


def verify_document(
    document: Document,
    *,
    criteria: Iterable[CustomCriterion] = (),
    reward: Function | None = None,
) -> Verification:
    """Recheck TV, each δ = τ·TV, and each `lower` and `upper`, from the saved Q alone.

    A claim that does not follow is a problem in the result. A damaged document is an InputError,
    and so is one whose custom `criteria` or `reward` are not passed again.
    """
    with reading("The saved result"):
        if document["kind"] not in KINDS:
            raise InputError(
                f"A {document['kind']!r} result holds no certificates. "
                f"Verify the result of {' or '.join(KINDS)}."
            )
        game = Game(document)
    evaluations = evaluate(game, criteria, reward)  # an error in her code is not the file's
    with reading("The saved result"):
        claims = _Claims(game, Criteria(game, evaluations))
        claims.check_tv(document["tv"])
        require(document["frontiers"], "it holds no frontier")
        for frontier in document["frontiers"]:
            claims.check_frontier(frontier)
        if document["kind"] == "check":
            claims.check_verdict(document)
        return claims.verification()


class _Claims:
    def __init__(self, game: Game, criteria: Criteria) -> None:
        self._game, self._criteria = game, criteria
        self._problems: list[str] = []
        self._not_rechecked: list[str] = []
        self._lower_checked = self._upper_checked = 0

    def verification(self) -> Verification:
        return Verification(
            tuple(self._problems),
            tuple(self._not_rechecked),
            self._lower_checked,
            self._upper_checked,
        )

    def check_tv(self, stored: object) -> None:
        with self._claim("Q"):
            tv, actual = number(stored, "TV"), self._game.law.tv
            require(
                abs(tv - actual) <= TOLERANCE, f"TV is {tv:.10g}, but the masses give {actual:.10g}"
            )

    def check_frontier(self, frontier: Document) -> None:
        game, nature = self._game, Nature(self._game, frontier)
        lower = LowerBounds(game, self._criteria, nature, frontier["strategies"])
        upper = UpperBounds(Setting(game, self._criteria, nature, frontier), frontier["policies"])
        require(frontier["points"], "a frontier has no points")
        for point in frontier["points"]:
            where = f"{nature.name} Nature, {_level(point)}"
            with self._claim(where):
                levels = game.levels(point)
                with self._claim(where):
                    self._check_tau(point)
                with self._claim(where):
                    lower.check(point, levels)
                    self._lower_checked += 1
                if point["upper"] is None:
                    continue
                if upper.check(point, levels):
                    self._trust_scip(point, where)
                else:
                    self._upper_checked += 1

    def check_verdict(self, document: Document) -> None:
        """A verdict, and the bounds given beside it, rest on the evidence of the only point."""
        game, (frontier,) = self._game, document["frontiers"]
        nature, (point,) = Nature(game, frontier), frontier["points"]
        lower = LowerBounds(game, self._criteria, nature, frontier["strategies"])
        upper = UpperBounds(Setting(game, self._criteria, nature, frontier), frontier["policies"])
        verdict, claim = document["verdict"], point | {k: document[k] for k in ("lower", "upper")}
        with self._claim(f"{nature.name} Nature, {_level(point)}, verdict {verdict!r}"):
            require(document["nature"] == nature.name, "the evidence is for another Nature")
            levels, epsilon = game.levels(document), number(document["epsilon"], "ε")
            lower.check(claim, levels)
            if claim["upper"] is not None:
                upper.check(claim, levels)
            if verdict == "yes":
                upper.check(point | {"upper": epsilon}, levels)
            elif verdict == "no":  # the line must be strictly above ε, with no tolerance
                lower.check(point | {"lower": epsilon + 1.01 * TOLERANCE}, levels)

    def _check_tau(self, point: Document) -> None:
        if point["tau"] is None:
            return
        require(self._game.subject_to == PARITY, f"τ is for {PARITY} alone")
        tau, tv = number(point["tau"], "τ"), self._game.law.tv
        require(
            0 <= tau <= 1 and abs(min(point["delta"], tv) - tau * tv) <= TOLERANCE,
            f"δ is not τ·TV, as the masses give TV = {tv:.10g}",
        )

    def _trust_scip(self, point: Document, where: str) -> None:
        require(
            point["lower"] is not None
            and number(point["lower"], "lower") <= point["upper"] + TOLERANCE,
            "upper rests on SCIP, and lies below lower",
        )
        self._not_rechecked.append(f"{where}: upper {point['upper']:.6g} rests on SCIP.")

    @contextmanager
    def _claim(self, where: str) -> Iterator[None]:
        try:
            yield
        except Flaw as flaw:
            self._problems.append(f"{where}: {flaw}.")


def _level(point: Document) -> str:
    named = [
        f"{symbol} = {point[key]:.6g}"
        for symbol, key in (("τ", "tau"), ("δ", "delta"))
        if point[key] is not None
    ]
    return ", ".join(named) or "its one point"
