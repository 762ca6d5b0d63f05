"""Identities and inequalities that hold for all densities, reduced to pointwise claims."""

from eefsym.probability.densities.density import Density, with_ancestors
from eefsym.probability.densities.reduction import RULES
from eefsym.probability.densities.settling import check_densities

__all__ = ["RULES", "Density", "check_densities", "with_ancestors"]
