"""What the main job found: the frontiers, and what confirms them."""

from dataclasses import dataclass

from frontier.base.tolerances import EXACT
from frontier.frontiers.formulas import FormulaCheck
from frontier.frontiers.result import Comparison, Frontier, cross_check
from frontier.learning.confirmations import Confirmation


@dataclass(frozen=True)
class LPCheck:
    """The response LP at Nature's worst strategy, solved in two ways.

    Attributes
    ----------
    nature : str
    tau, delta : float or None
        The level.
    fast, pulp : float
        Its value by frontier's own solver, and when it is written out whole in PuLP.
    """

    nature: str
    tau: float | None
    delta: float | None
    fast: float
    pulp: float

    @property
    def agrees(self) -> bool:
        """Whether the two values are within 1e-6."""
        return abs(self.fast - self.pulp) <= EXACT


@dataclass(frozen=True, eq=False, repr=False)
class Report(Comparison, kind="report"):
    """The frontiers, with what confirms them and how they were made.

    Attributes
    ----------
    lp_checks : tuple of LPCheck
        The response LP beside its copy in PuLP. It is empty when the game is too large for that.
    confirmations : tuple of Confirmation
        The learner's runs.
    command : str
    versions : dict
    accuracy : Frontier or None
        The least Brier score at each level of parity, in-sample, if Q has outcomes of 0 and 1.
        Its last level does not bind.
    fan : Comparison or None
        The frontiers at further values of awareness, the table's own among them.
    """

    lp_checks: tuple[LPCheck, ...]
    confirmations: tuple[Confirmation, ...]
    command: str
    versions: dict[str, str]
    accuracy: Frontier | None = None
    fan: Comparison | None = None

    @property
    def formula_checks(self) -> list[FormulaCheck]:
        return cross_check(self) + (cross_check(self.fan) if self.fan else [])

    @property
    def agrees(self) -> bool:
        """Whether both cross-checks pass. A learner that falls short is no disagreement."""
        formulas_agree = all(check.verdict != "disagrees" for check in self.formula_checks)
        return formulas_agree and all(check.agrees for check in self.lp_checks)
