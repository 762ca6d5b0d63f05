"""Bring a scalar formula into the few functions that the evaluators know, branches outermost."""

from collections.abc import Callable

import sympy as sp
from sympy.core.relational import Relational

from eefsym.algebra.claim import subexpressions
from eefsym.codegen.stabilise.constants import real_constant
from eefsym.codegen.stabilise.functions import HYPERBOLIC, Erfc, LowerBeta, LowerGamma, UpperGamma
from eefsym.codegen.stabilise.inert import Stepwise
from eefsym.codegen.stabilise.special import from_either_tail, logarithm_split, with_scaled_bessels

# Each branching that is lifted doubles the formula, so few are, and only in a small formula.
MAX_BRANCHINGS = 3
MAX_FOLDED_NODES = 200
# A binomial coefficient with fewer factors than this is their product.
MAX_FACTORS = 9
_RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin"}


def standard(expr: sp.Basic) -> sp.Basic:
    """Write out functions in terms of those in `functions.FUNCTIONS`."""
    return mapped(expr, _standard)


def within_range(expr: sp.Basic) -> sp.Basic:
    """For a real formula: take tails from their own side, and cancel growth before it overflows."""
    return mapped(expr, _within_range)


def with_exponentials(expr: sp.Basic) -> sp.Basic:
    """Write hyperbolic functions with exp and log, whose cancellations can be removed.

    Each names its argument twice, so a deep nest of them is left as it is.
    """
    inner = (part.args[0].atoms(*HYPERBOLIC) for part in expr.atoms(*HYPERBOLIC))
    return expr if any(len(parts) > 1 for parts in inner) else mapped(expr, by_exponentials)


def mapped(expr: sp.Basic, rule: Callable[[sp.Basic], sp.Basic]) -> sp.Basic:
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
        case sp.erfc():
            return Erfc(*args)
        case sp.binomial() if args[1] in range(MAX_FACTORS):
            return sp.expand_func(node)
        case sp.RisingFactorial():
            return sp.gamma(args[0] + args[1]) / sp.gamma(args[0])
        case sp.FallingFactorial():
            return sp.gamma(args[0] + 1) / sp.gamma(args[0] - args[1] + 1)
        case sp.acot() | sp.asec() | sp.acsc() | sp.acoth() | sp.asech() | sp.acsch():
            name = type(node).__name__
            return getattr(sp, f"a{_RECIPROCALS[name[1:4]]}{name[4:]}")(1 / args[0])
        case sp.factorial() | sp.binomial():
            return node.rewrite(sp.gamma)
        case sp.cot() | sp.sec() | sp.csc() | sp.coth() | sp.sech() | sp.csch():
            name = type(node).__name__
            return 1 / getattr(sp, _RECIPROCALS[name[:3]] + name[3:])(*args)
        case sp.Heaviside() | sp.sinc():
            return node.rewrite(sp.Piecewise if isinstance(node, sp.Heaviside) else sp.sin)
        case sp.Mod():
            # A quotient just below a whole number rounds up to it, which takes one period too many.
            rest = args[0] - args[1] * sp.floor(args[0] / args[1])
            is_over = sp.Lt(rest * sp.sign(args[1]), 0, evaluate=False)
            return sp.Piecewise((rest + args[1], is_over), (rest, True))
        case sp.UnevaluatedExpr() | Stepwise():
            return args[0]
        case sp.log() if len(args) == 2:
            return sp.log(args[0]) / sp.log(args[1])
    return node


def _within_range(node: sp.Basic) -> sp.Basic:
    if node.is_number:
        return node if node.is_Atom else real_constant(node)
    if isinstance(node, sp.log) and (split := logarithm_split(node.args[0])) is not None:
        return split
    if node.is_Add and (tails := from_either_tail(node)) and not tails[0].is_Add:
        return tails[0]
    return with_scaled_bessels(node) if node.is_Mul else node


def _beta(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return sp.exp(sp.loggamma(a) + sp.loggamma(b) - sp.loggamma(a + b), evaluate=False)


def by_exponentials(node: sp.Basic) -> sp.Basic:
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
    number, rest = expr.as_coeff_Mul()
    if isinstance(rest, sp.Max | sp.Min):
        # Nothing outside can cancel against a branch, so no exact comparison is needed.
        return number * rest.func(*map(branches_outermost, rest.args), evaluate=False)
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
