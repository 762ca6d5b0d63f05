"""The theorems about Gaussians that the closed forms rest on. They are used without proof."""

from types import MappingProxyType

GAUSSIAN_INTEGRAL = "Gaussian integral"
ISSERLIS = "Isserlis' theorem"
LINEAR_MAPS = "linear maps of Gaussians"

THEOREMS = MappingProxyType(
    {
        GAUSSIAN_INTEGRAL: (
            "for positive definite C, exp(-x'C^-1 x/2) integrates to sqrt(det(2 pi C))"
        ),
        ISSERLIS: (
            "the mean of a product of centred, jointly Gaussian variables is the sum, over all "
            "ways to pair them, of the products of the pairs' covariances"
        ),
        LINEAR_MAPS: (
            "an affine function of independent Gaussians is Gaussian, and so is one part of a "
            "Gaussian given another"
        ),
    }
)
