"""Bring a scalar formula into the few functions that the evaluators know, branches outermost."""

from collections.abc import Callable

import sympy as sp
from sympy.core.relational import Relational

from eefsym.algebra.claim import subexpressions

MAX_BRANCHINGS = 3
MAX_FOLDED_NODES = 200


class UpperGamma(sp.Function):
    """The regularised upper incomplete gamma function of (a, x)."""


class LowerGamma(sp.Function):
    """The regularised lower incomplete gamma function of (a, x)."""


class LowerBeta(sp.Function):
    """The regularised incomplete beta function of (a, b, x)."""


FUNCTIONS: dict[type, str] = {
    **{getattr(sp, name): name for name in ("sin", "cos", "tan", "asin", "acos", "atan", "atan2")},
    **{getattr(sp, name): name for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh")},
    **{getattr(sp, name): name for name in ("floor", "erf", "erfc", "erfinv", "erfcinv", "gamma")},
    sp.ceiling: "ceil",
    sp.loggamma: "loggamma",
    sp.polygamma: "polygamma",
    sp.expint: "expint",
    sp.besseli: "besseli",
    sp.besselj: "besselj",
    sp.besselk: "besselk",
    UpperGamma: "upper_gamma",
    LowerGamma: "lower_gamma",
    LowerBeta: "lower_beta",
}
"""Functions that are left to a target's library, with their names in the intermediate form."""

HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.acosh, sp.atanh)


def standard(expr: sp.Basic) -> sp.Basic:
    """Write out functions in terms of those in `FUNCTIONS`."""
    return _mapped(expr, _standard)


def with_exponentials(expr: sp.Basic) -> sp.Basic:
    """Write hyperbolic functions with exp and log, whose cancellations can be removed."""
    return _mapped(expr, _exponential)


def _mapped(expr: sp.Basic, rule: Callable[[sp.Basic], sp.Basic]) -> sp.Basic:
    done: dict[sp.Basic, sp.Basic] = {}

    def visit(node: sp.Basic) -> sp.Basic:
        if node not in done:
            args = tuple(map(visit, node.args))
            done[node] = rule(node if args == node.args else node.func(*args))
        return done[node]

    return visit(expr)


def _standard(node: sp.Basic) -> sp.Basic:
    args = node.args
    match node:
        case sp.uppergamma():
            return UpperGamma(*args) * sp.gamma(args[0])
        case sp.lowergamma():
            return LowerGamma(*args) * sp.gamma(args[0])
        case sp.betainc() | sp.betainc_regularized():
            a, b, start, stop = args
            if stop == 1:
                share = LowerBeta(b, a, 1 - start)
            else:
                share = LowerBeta(a, b, stop) - (LowerBeta(a, b, start) if start != 0 else 0)
            return share * _beta(a, b) if isinstance(node, sp.betainc) else share
        case sp.beta():
            return _beta(args[0], args[-1])
        case sp.factorial() | sp.binomial():
            return node.rewrite(sp.gamma)
        case sp.cot() | sp.sec() | sp.csc() | sp.coth() | sp.sech() | sp.csch():
            reciprocals = {"cot": "tan", "sec": "cos", "csc": "sin"}
            name = type(node).__name__
            return 1 / getattr(sp, reciprocals[name[:3]] + name[3:])(*args)
        case sp.Heaviside() | sp.sinc():
            return node.rewrite(sp.Piecewise if isinstance(node, sp.Heaviside) else sp.sin)
        case sp.Mod():
            return args[0] - args[1] * sp.floor(args[0] / args[1])
        case sp.UnevaluatedExpr():
            return args[0]
        case sp.log() if len(args) == 2:
            return sp.log(args[0]) / sp.log(args[1])
        case sp.log() if args[0].has(sp.gamma):
            powers = [factor.as_base_exp() for factor in sp.Mul.make_args(args[0])]
            gammas = [(b, e) for b, e in powers if isinstance(b, sp.gamma)]
            rest = args[0] / sp.Mul(*(base**exponent for base, exponent in gammas))
            return sp.log(rest) + sp.Add(*(e * sp.loggamma(b.args[0]) for b, e in gammas))
    return node


def _beta(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return sp.exp(sp.loggamma(a) + sp.loggamma(b) - sp.loggamma(a + b), evaluate=False)


def _exponential(node: sp.Basic) -> sp.Basic:
    if not isinstance(node, HYPERBOLIC) or node.is_number:
        return node
    x = node.args[0]
    written = {
        sp.sinh: (sp.exp(x) - sp.exp(-x)) / 2,
        sp.cosh: (sp.exp(x) + sp.exp(-x)) / 2,
        sp.tanh: (sp.exp(2 * x) - 1) / (sp.exp(2 * x) + 1),
        sp.asinh: sp.log(x + sp.sqrt(x**2 + 1)),
        sp.acosh: sp.log(x + sp.sqrt(x**2 - 1)),
        sp.atanh: sp.log((1 + x) / (1 - x)) / 2,
    }
    return written[type(node)]


def branches_outermost(expr: sp.Expr) -> sp.Expr:
    """Lift a few branchings to the top, so that each branch is one formula to simplify.

    >>> l, p = sp.symbols("l p", positive=True)
    >>> branches_outermost(sp.log(1 + sp.Max(0, l / p - 1)))
    Piecewise((log(l/p), l/p - 1 > 0), (0, True))
    """
    nodes = list(subexpressions(expr))
    choices = sum(len(node.args) - 1 for node in nodes if isinstance(node, sp.Max | sp.Min))
    tests = {node.canonical for node in nodes if isinstance(node, Relational)}
    if not 0 < choices + len(tests) <= MAX_BRANCHINGS or len(nodes) > MAX_FOLDED_NODES:
        return expr
    try:
        return _split(expr)
    except TypeError:  # SymPy refuses to compare what a branch has made undefined.
        return expr


def _split(expr: sp.Expr) -> sp.Expr:
    branching = (sp.Max, sp.Min, sp.Piecewise)
    for node in subexpressions(expr):
        if isinstance(node, sp.Max | sp.Min | Relational) and not any(
            arg.has(*branching) for arg in node.args
        ):
            break
    else:
        return expr
    if isinstance(node, Relational):
        test = node
        holds = {node: True, node.reversed: True, node.negated: False, node.negated.reversed: False}
        yes, no = ({key: sp.S(value == side) for key, value in holds.items()} for side in (1, 0))
    else:
        first, *others = sorted(node.args, key=lambda arg: bool(arg.is_number))
        rest = node.func(*others)
        test = (sp.Gt if isinstance(node, sp.Max) else sp.Lt)(first, rest, evaluate=False)
        yes, no = {node: first}, {node: rest}
    pieces = (_split(expr.xreplace(yes)), test), (_split(expr.xreplace(no)), True)
    return sp.Piecewise(*pieces, evaluate=False)
