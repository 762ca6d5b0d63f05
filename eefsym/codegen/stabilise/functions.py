"""The functions that the evaluators know: SymPy's own, and those of numeric libraries."""

import sympy as sp


class Erfc(sp.Function):
    """erfc(z). SymPy would write erfc(-z) as 2 - erfc(z), which cancels."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return -2 * sp.exp(-(self.args[0] ** 2)) / sp.sqrt(sp.pi)


class Erfcx(sp.Function):
    """exp(z**2) erfc(z)."""


class LogNdtr(sp.Function):
    """The logarithm of the standard normal distribution function."""


class LogAddExp(sp.Function):
    """log(exp(a) + exp(b))."""


class ScaledI(sp.Function):
    """Of (v, x): exp(-|x|) besseli(v, x)."""

    @classmethod
    def eval(cls, order: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        return sp.besseli(order, x) if x == 0 and order.is_number else None

    def _eval_derivative(self, variable: sp.Symbol) -> sp.Expr | None:
        order, x = self.args
        if not x.is_positive or order.has(variable):
            return None
        return ((ScaledI(order - 1, x) + ScaledI(order + 1, x)) / 2 - self) * x.diff(variable)


class ScaledK(sp.Function):
    """Of (v, x): exp(x) besselk(v, x)."""


class GammaSign(sp.Function):
    """The sign of gamma(x). In a kernel, loggamma(x) is the logarithm of its size."""


class UpperGamma(sp.Function):
    """The regularised upper incomplete gamma function of (a, x)."""


class LowerGamma(sp.Function):
    """The regularised lower incomplete gamma function of (a, x)."""


class LowerBeta(sp.Function):
    """The regularised incomplete beta function of (a, b, x)."""


HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.acosh, sp.atanh)

SPECIAL: dict[type, str] = {
    **{getattr(sp, name): name for name in "erf erfinv erfcinv gamma loggamma polygamma".split()},
    **{getattr(sp, name): name for name in "expint besseli besselj besselk".split()},
    Erfc: "erfc",
    Erfcx: "erfcx",
    LogNdtr: "log_ndtr",
    ScaledI: "scaled_besseli",
    ScaledK: "scaled_besselk",
    UpperGamma: "upper_gamma",
    LowerGamma: "lower_gamma",
    LowerBeta: "lower_beta",
}
"""Functions that libraries give to about 13 digits, with their names in the intermediate form."""

FUNCTIONS: dict[type, str] = {
    **{getattr(sp, name): name for name in "sin cos tan asin acos atan atan2 floor".split()},
    **{function: function.__name__ for function in HYPERBOLIC},
    sp.ceiling: "ceil",
    LogAddExp: "logaddexp",
    **SPECIAL,
}
"""All the functions that are left to a target's library, besides exp, log and powers."""
