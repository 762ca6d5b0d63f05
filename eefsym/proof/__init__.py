"""Settle claims: search for a proof or a counterexample, and check what was found."""

from eefsym.proof.certificate import Certificate
from eefsym.proof.deciding import check, decide, prove, replay
from eefsym.proof.simplification.simplify import simplify
from eefsym.proof.verdict import Status, Verdict

__all__ = ["Certificate", "Status", "Verdict", "check", "decide", "prove", "replay", "simplify"]
