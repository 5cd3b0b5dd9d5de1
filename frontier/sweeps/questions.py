"""One setting of a sweep, as a question that any worker can answer and a folder can remember."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from frontier.base.codec import decode, encode
from frontier.base.errors import (
    FrontierError,
    InputError,
    file_error,
    kept_notices,
    notify,
    spelled,
)
from frontier.base.files import Document, read_document, reading, to_json, write_document
from frontier.base.paths import PathLike, resolved
from frontier.base.version import __version__
from frontier.checker import verify_sweep
from frontier.display.result import document_of
from frontier.frontiers.result import Frontier
from frontier.frontiers.scoring import held_out_game, scored
from frontier.frontiers.solving import compare_games, effort, with_bands
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.game.stored import OwnFunctions, StoredRules
from frontier.population.distribution import Distribution
from frontier.population.stored import StoredDistribution
from frontier.solver.bracketing import CONTRADICTION
from frontier.solver.deadline import Deadline
from frontier.sweeps.result import Setting, Sweep


class Answer(NamedTuple):
    document: Document  # a sweep of the one setting, as plain data that crosses any wire
    is_final: bool  # not if it failed, or Ctrl-C cut it short
    is_interrupted: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Question:
    setting: Setting  # as yet with no frontier
    Q: Distribution
    rules: Rules
    held_fixed: str
    levels: list[float] | None
    gap: float | None
    time_limit: float | None
    confidence: float | None
    as_flags: bool  # how messages name options, which a worker could not know

    def answer(self) -> Answer:
        goal, deadline = effort(self.gap, self.time_limit)
        with kept_notices() as notices, spelled(as_flags=self.as_flags):
            try:
                games = [Game(self.Q, self.rules)]
                found = compare_games(
                    games, self.held_fixed, self.levels, goal, deadline, self.confidence
                )
                solved = replace(self.setting, frontier=found.frontiers[0], notices=(*notices,))
                document = document_of(Sweep((solved,)))
            except Exception as error:
                return self.failure(error)._replace(is_interrupted=deadline.is_interrupted)
        return Answer(document, not deadline.is_interrupted, deadline.is_interrupted)

    def failure(self, error: Exception) -> Answer:
        kind = "" if isinstance(error, FrontierError) else f"{type(error).__name__}: "
        failed = replace(self.setting, error=kind + " ".join(str(error).split()))
        return Answer(document_of(Sweep((failed,))), is_final=False)

    def opened(self, document: Document) -> Setting:
        """The setting in an answer, with the caller's own Q in place of a copy."""
        own = OwnFunctions(tuple(self.rules.custom.values()), self.rules.reward)
        (setting,) = decode(Sweep, document, own).settings
        if setting.frontier is None:
            return setting
        points = tuple(replace(point, distribution=self.Q) for point in setting.frontier.points)
        frontier = replace(setting.frontier, points=points)
        return replace(self.setting, frontier=frontier, notices=setting.notices)

    def rechecked(self, setting: Setting) -> Setting:
        """A setting from a file, if it answers this question and its evidence holds."""
        curve, rules = setting.frontier, self.rules
        if curve is None or (curve.rules, curve.held_fixed) != (rules, self.held_fixed):
            raise ValueError("it is of another game")
        levels = getattr(curve, self.held_fixed).tolist()
        if rules.subject_to is not None and self.levels not in (None, levels):
            raise ValueError("it has other levels")
        document = document_of(Sweep((setting,)))
        is_sound = verify_sweep(document, criteria=rules.custom.values(), reward=rules.reward).sound
        # SCIP's upper bounds have no certificate, but each must at least lie above its line.
        floors = [p.certificate.height(rules.levels(p.delta)) for p in curve.points]
        if not is_sound or (curve.upper < np.array(floors) - CONTRADICTION).any():
            raise ValueError("its evidence does not hold")
        games = [Game(self.Q, rules)]
        curve = Frontier(curve.points, curve.held_fixed)  # a band has no certificate either
        (curve,) = with_bands([curve], games, self.confidence, deadline := Deadline())
        if deadline.is_interrupted:
            raise KeyboardInterrupt
        return replace(setting, frontier=scored(curve, held_out_game(self.Q, rules)))

    def fingerprint(self) -> str:
        """A hash of all that the answer depends on. A user's functions count by their values."""
        rules = encode(StoredRules(**StoredRules.fields_of(self.rules)))
        asked = [__version__, encode(self.Q, StoredDistribution), rules, self.rules.nature.name]
        asked += [self.rules.radius, self.held_fixed, self.levels, self.gap, self.time_limit]
        asked += [repr(self.rules.nature.signal), self.confidence]
        digest = hashlib.sha256(to_json({"asked": asked}).encode())
        if self.rules.custom or self.rules.reward:
            game = Game(self.Q, self.rules)
            for table in (game.kinds, *game.payoffs.terms):
                digest.update(repr(table.shape).encode() + table.tobytes())
        return digest.hexdigest()


class Checkpoint:
    """A folder with a file for each question that was answered, named by its fingerprint."""

    def __init__(self, folder: PathLike) -> None:
        self._folder, self._fingerprints = resolved(folder), dict[Question, str]()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise file_error("make the folder", self._folder, error) from error

    def recalled(self, question: Question) -> Setting | None:
        try:
            self._fingerprints[question] = question.fingerprint()
        except Exception:  # a user's function has failed, which solving will report
            return None
        if not (path := self._path(question)).exists():
            return None
        try:
            document = read_document(path, [Sweep.kind])
            if document.get("question") != self._fingerprints[question]:
                raise InputError(f"{path} answers another question.")
            with reading(path):
                return question.rechecked(question.opened(document))
        except InputError:
            notify(f"{path} is damaged, changed or misnamed, so its setting is solved again.")
            return None

    def keep(self, question: Question, answer: Answer) -> None:
        if not (answer.is_final and question in self._fingerprints):
            return
        marked: dict[str, Any] = answer.document | {"question": self._fingerprints[question]}
        try:
            write_document(self._path(question), marked)
        except InputError as error:
            notify(f"{error} The sweep goes on, but cannot resume from this setting.")

    def _path(self, question: Question) -> Path:
        return self._folder / f"{self._fingerprints[question][:32]}.json"
