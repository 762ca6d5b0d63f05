"""Gaussians of symbolic size, and rules for general densities."""

from eefsym.probability.densities import Density

__all__ = ["Density"]
