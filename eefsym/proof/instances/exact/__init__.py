"""The value of a claim at one instance, in exact and interval arithmetic.

This half is trusted: every counterexample and every witness is confirmed here. It does no search.
"""

from eefsym.proof.instances.exact.instance import Instance, confirm, evaluate

__all__ = ["Instance", "confirm", "evaluate"]
