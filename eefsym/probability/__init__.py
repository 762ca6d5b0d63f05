"""Gaussians of symbolic size, and rules for general densities."""

from eefsym.probability.densities import Density
from eefsym.probability.expectation import covariance, expect, expectation
from eefsym.probability.gaussian import Gaussian
from eefsym.probability.information import (
    cross_entropy,
    divergence,
    embed,
    entropy,
    kl,
    log_normalizer,
    mutual_information,
    renyi,
)
from eefsym.probability.law import Law
from eefsym.probability.theorems import GAUSSIAN_INTEGRAL, ISSERLIS, LINEAR_MAPS, THEOREMS

__all__ = [
    "GAUSSIAN_INTEGRAL",
    "ISSERLIS",
    "LINEAR_MAPS",
    "THEOREMS",
    "Density",
    "Gaussian",
    "Law",
    "covariance",
    "cross_entropy",
    "divergence",
    "embed",
    "entropy",
    "expect",
    "expectation",
    "kl",
    "log_normalizer",
    "mutual_information",
    "renyi",
]
