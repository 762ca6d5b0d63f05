"""Monte Carlo checks of kernels, in mpmath. It shares no algebra with the prover or generator."""

from eefsym.oracle.checks import montecarlo
from eefsym.oracle.comparison import FALSE_ALARM, Comparison
from eefsym.oracle.points import Method

__all__ = ["FALSE_ALARM", "Comparison", "Method", "montecarlo"]
