"""Settle claims: search for a proof or a counterexample, and check what was found."""

from eefsym.proof.certificate import Certificate
from eefsym.proof.verdict import Status, Verdict

__all__ = ["Certificate", "Status", "Verdict"]
