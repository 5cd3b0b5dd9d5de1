"""Rechecks saved results. It shares no code with the solver, not even the criteria."""

from frontier.checker.claims import KINDS, verify_document
from frontier.checker.sweeps import verify_sweep
from frontier.checker.verification import Verification

__all__ = ["KINDS", "Verification", "verify_document", "verify_sweep"]
