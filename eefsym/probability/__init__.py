"""Gaussians of symbolic size, exponential families, and general densities."""

from eefsym.probability.bounds import fisher
from eefsym.probability.densities import Density
from eefsym.probability.expectation import covariance, expect, expectation
from eefsym.probability.exponential import ExponentialFamily
from eefsym.probability.families import Bernoulli, Beta, ChiSquared, Gamma, Poisson, Wishart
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
from eefsym.probability.statistics import law_of
from eefsym.probability.theorems import GAUSSIAN_INTEGRAL, ISSERLIS, LINEAR_MAPS, THEOREMS

__all__ = [
    "GAUSSIAN_INTEGRAL",
    "ISSERLIS",
    "LINEAR_MAPS",
    "THEOREMS",
    "Bernoulli",
    "Beta",
    "ChiSquared",
    "Density",
    "ExponentialFamily",
    "Gamma",
    "Gaussian",
    "Law",
    "Poisson",
    "Wishart",
    "covariance",
    "cross_entropy",
    "divergence",
    "embed",
    "entropy",
    "expect",
    "expectation",
    "fisher",
    "kl",
    "law_of",
    "log_normalizer",
    "mutual_information",
    "renyi",
]
