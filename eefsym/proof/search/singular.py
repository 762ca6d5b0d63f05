"""Other ways to write an inverse or a determinant whose leading matrix is singular.

These are only proposals: each one that is used is proved equal to what it replaces.
"""

from collections.abc import Iterator

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import Claim
from eefsym.algebra.shapes import same_size, shape_of
from eefsym.algebra.tidy import determinant, product, transpose
from eefsym.proof.checker.asymptotics import Expansion, Stuck
from eefsym.proof.checker.series import Series

Summand = tuple[sp.Basic, list[sp.Basic]]  # a scalar, and a chain of matrices


def regular_forms(expansion: Expansion) -> Iterator[tuple[sp.Basic, sp.Basic]]:
    """Pairs (node, another form of it) for the nodes at which the expansion met a singularity."""
    for node, series in list(expansion.singular.items()):
        for propose in (_through_rows, _through_low_rank, _through_projector):
            for form in propose(node, series, expansion):
                yield node, form


def _through_rows(node: sp.Basic, series: Series, expansion: Expansion) -> Iterator[sp.Basic]:
    """Bring each row of blocks to the order of a constant."""
    if not (isinstance(node, sp.Inverse) and isinstance(node.arg, sp.BlockMatrix)):
        return
    rows, sizes = node.arg.blocks.tolist(), node.arg.rowblocksizes
    orders = [min(expansion.of(block).valuation for block in row) for row in rows]
    if len(set(orders)) == 1 or sp.oo in orders:
        return
    scales = [_power_of_t(-order, expansion) for order in orders]
    pairs = zip(scales, sizes, strict=True)
    diagonal = sp.BlockDiagMatrix(*[scale * sp.Identity(size) for scale, size in pairs])
    scaling = sp.BlockMatrix(diagonal.blocks.tolist())
    yield product(build.inv(product(scaling, node.arg)), scaling)


def _through_low_rank(node: sp.Basic, series: Series, expansion: Expansion) -> Iterator[sp.Basic]:
    """Woodbury's identity or the determinant lemma, on a leading summand U W V."""
    summands = _summands(node.args[0], expansion.context)
    for i, (weight, chain) in enumerate(summands):
        others = [product(w, *c) for w, c in summands[:i] + summands[i + 1 :]]
        if not others or not _leads(product(weight, *chain), series, expansion):
            continue
        rest = build.add(*others)
        inverse = _inverse(*summands[1 - i]) if len(others) == 1 else build.inv(rest)
        for left, middle, right in _factorings(chain):
            core = build.add(_inverse(weight, [middle]), product(right, inverse, left))
            if isinstance(node, sp.Determinant):
                matrices = [rest, product(weight, middle), core]
                yield product(*map(determinant, matrices))
            else:
                update = product(inverse, left, build.inv(core), right, inverse)
                yield product(*[build.sub(inverse, update)] * int(-node.exp))


def _through_projector(node: sp.Basic, series: Series, expansion: Expansion) -> Iterator[sp.Basic]:
    """Scale the null space of the leading matrix up, given G with G lead lead = lead."""
    if len(series.terms) < 2:
        return
    (first, lead), (second, _) = series.terms[:2]
    matrix, context = node.args[0], expansion.context
    identity = sp.Identity(lead.rows)
    growth = _power_of_t(first - second, expansion)
    for guess in _group_inverses(lead, context):
        if expansion.holds(context.about(product(guess, lead, lead), lead)):
            onto = product(guess, lead)
            null = build.sub(identity, onto)
            if isinstance(node, sp.Determinant):
                scaled = product(build.add(onto, product(growth, null)), matrix)
                # SymPy fails on an exponent that holds the trace of a sum of block matrices.
                terms = null.args if isinstance(null, sp.MatAdd) else [null]
                nullity = sp.Add(*map(build.trace, terms))
                yield product(build.det(scaled), build.power(growth, -nullity))
            elif node.exp == -1:
                scaling = build.add(guess, product(growth, null))
                yield product(build.inv(product(scaling, matrix)), scaling)
            return


def _group_inverses(lead: sp.Basic, context: Claim) -> Iterator[sp.Basic]:
    """A multiple of a projector, and what a pseudoinverse among the givens suggests."""
    scalars = [factor for factor in sp.Mul.make_args(lead) if not shape_of(factor)]
    yield product(build.inv(build.mul(*scalars)), sp.Identity(lead.rows))
    equations = [given for given in context.given if isinstance(given, sp.Eq)]
    symbols = set().union(*[given.atoms(sp.MatrixSymbol) for given in equations])
    for symbol in sorted(symbols - lead.free_symbols, key=str):
        for factor in (symbol, transpose(symbol)):
            if same_size(factor.rows, lead.rows):
                mirror = build.adjoint(factor) if context.is_complex else transpose(factor)
                yield product(factor, mirror)
        if symbol.shape == lead.shape:
            yield symbol


def _summands(matrix: sp.Basic, context: Claim) -> list[Summand]:
    """The terms of a sum, seeing through scalar factors and definitions."""
    if shape_of(context.definitions.get(matrix, sp.S.One)):
        return _summands(context.definitions[matrix], context)
    if isinstance(matrix, sp.MatAdd):
        return [summand for arg in matrix.args for summand in _summands(arg, context)]
    if isinstance(matrix, sp.OneMatrix) and 1 not in matrix.shape:
        return [(sp.S.One, [sp.OneMatrix(matrix.rows, 1), sp.OneMatrix(1, matrix.cols)])]
    if not isinstance(matrix, sp.MatMul):
        return [(sp.S.One, [matrix])]
    weights = [arg for arg in matrix.args if not shape_of(arg)]
    parts = [_summands(arg, context) for arg in matrix.args if shape_of(arg)]
    if len(parts) == 1:
        return [(build.mul(*weights, weight), chain) for weight, chain in parts[0]]
    chain = []
    for part in parts:
        whole = build.add(*[product(weight, *factors) for weight, factors in part])
        weight, factors = part[0] if len(part) == 1 else (sp.S.One, [whole])
        weights.append(weight)
        chain += factors
    return [(build.mul(*weights), chain)]


def _power_of_t(exponent: sp.Expr, expansion: Expansion) -> sp.Expr:
    return expansion.symbol ** (-exponent if expansion.to_infinity else exponent)


def _leads(summand: sp.Basic, series: Series, expansion: Expansion) -> bool:
    try:
        return bool(expansion.of(summand).valuation <= series.valuation)
    except Stuck:
        return False


def _factorings(chain: list[sp.Basic]) -> Iterator[tuple[sp.Basic, sp.Basic, sp.Basic]]:
    """Ways to read a chain as U W V, with W square and of another size than the whole."""
    cuts = [i for i in range(1, len(chain)) if not same_size(chain[i].rows, chain[0].rows)]
    spans = [(i, j) for i in cuts for j in cuts if i <= j and chain[i].rows == chain[j].rows]
    for i, j in sorted(spans, key=lambda span: span[0] - span[1])[:3]:
        middle = product(sp.Identity(chain[i].rows), *chain[i:j])
        yield product(*chain[:i]), middle, product(*chain[j:])


def _inverse(weight: sp.Basic, chain: list[sp.Basic]) -> sp.Basic:
    matrix = product(*chain)
    if isinstance(matrix, sp.Inverse):
        matrix = matrix.arg
    elif not isinstance(matrix, sp.Identity):
        matrix = build.inv(matrix)
    return product(build.inv(weight), matrix)
