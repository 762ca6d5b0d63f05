"""Gaussians of symbolic size, and rules for general densities."""

from eefsym.probability.densities import Density
from eefsym.probability.expectation import expect
from eefsym.probability.gaussian import Gaussian
from eefsym.probability.information import (
    cross_entropy,
    embed,
    entropy,
    kl,
    log_normalizer,
    mutual_information,
    renyi,
)
from eefsym.probability.theorems import GAUSSIAN_INTEGRAL, ISSERLIS, LINEAR_MAPS, THEOREMS

__all__ = [
    "GAUSSIAN_INTEGRAL",
    "ISSERLIS",
    "LINEAR_MAPS",
    "THEOREMS",
    "Density",
    "Gaussian",
    "cross_entropy",
    "embed",
    "entropy",
    "expect",
    "kl",
    "log_normalizer",
    "mutual_information",
    "renyi",
]
