"""Identities and inequalities that hold for all densities."""

from eefsym.probability.densities.density import Density, with_ancestors
from eefsym.probability.densities.settling import check_densities

__all__ = ["Density", "check_densities", "with_ancestors"]
