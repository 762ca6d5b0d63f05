"""Exact instances of a claim: witnesses that it is not vacuous, and counterexamples.

`sampling` proposes instances and is not trusted; `exact` examines each one, and is.
"""

from eefsym.proof.instances.counterexample import Effort, Search, find_counterexample
from eefsym.proof.instances.witness import NoWitness, Witness, find_witness, try_witness

__all__ = [
    "Effort",
    "NoWitness",
    "Search",
    "Witness",
    "find_counterexample",
    "find_witness",
    "try_witness",
]
