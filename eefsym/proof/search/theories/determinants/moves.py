"""The moves from one matrix to others whose determinants are related to its own."""

from collections.abc import Iterator
from functools import partial

from eefsym.polynomials.atoms import TRANSPOSE
from eefsym.polynomials.facts import Kind
from eefsym.polynomials.polynomial import Poly, identity
from eefsym.polynomials.scalars import ONE, ZERO
from eefsym.proof.checker.rules import determinants as rules
from eefsym.proof.search.factoring import eigenprojector, eigenvalues, outer_products, word_factors
from eefsym.proof.search.theories.blocks import use_partition
from eefsym.proof.search.theories.determinants.elimination import eliminate_blocks
from eefsym.proof.search.theories.determinants.graph import Graph
from eefsym.proof.search.theories.inverses import inverse_pairs
from eefsym.proof.search.theories.kronecker import after_first_factor, unlifted
from eefsym.proof.search.theories.signs import Signs


def expand(graph: Graph, matrix: Poly) -> None:
    state = graph.state
    if matrix.rows not in graph.pairs:
        graph.pairs[matrix.rows] = inverse_pairs(state, matrix.rows)
    mirrored, zero = state.reduce(graph.atoms.apply(matrix, TRANSPOSE))
    if mirrored == -matrix:  # this relates a determinant to itself, which no exponent shows
        moves = [(rules.det_transpose, matrix, zero), (rules.det_scaled, -ONE, matrix)]
        graph.apply([(ONE, (mirrored, moves))])
    elif mirrored != matrix:
        graph.record(mirrored, [matrix], (rules.det_transpose, matrix, zero))
        if state.level > 0:
            graph.visit(mirrored)
        else:
            graph.queued.add(mirrored)
    if _unlift(graph, matrix) or eliminate_blocks(graph, matrix):
        return
    open_name(graph, matrix)
    for left, right in _factorings(graph, matrix):
        if left.is_square and any(left.terms) and any(right.terms):
            graph.multiply(left, right, always=True)
        elif not left.is_square:
            excess = graph.atoms.size(left.rows) - graph.atoms.size(left.cols)
            sign = Signs.of(state).prove(excess)
            if sign and sign.kind is Kind.POSITIVE:
                graph.record(matrix, [], (rules.det_narrow, left, right, sign))
    _update(graph, matrix, identity(matrix.rows), identity(matrix.rows))
    for pivot, inverse in graph.pairs[matrix.rows]:
        shared = pivot.terms.keys() & matrix.terms.keys() - {""}
        is_few = state.level > 1 and len(graph.pairs[matrix.rows]) < 24
        if shared or is_few or pivot.letters <= matrix.letters:
            graph.multiply(inverse, matrix)
            graph.multiply(matrix, inverse)
        if shared and _update(graph, matrix, pivot, inverse):
            graph.multiply(matrix, inverse, always=True)
    if len(graph.targets) < 10 and (matrix in graph.targets or state.level > 2):
        for other in graph.targets:
            if other.rows == matrix.rows and other != matrix:
                # PX = P says nothing about det X, though the exponents would suggest so.
                words = state.normal(matrix * other).terms.keys()
                if words not in (matrix.terms.keys(), other.terms.keys()) or "" in words:
                    graph.multiply(matrix, other)
    if len(matrix.terms) <= 8 and state.level > 0:
        diagonalise(graph, matrix)


def open_name(graph: Graph, matrix: Poly) -> None:
    """A name is as good as its definition, in the form that it was written."""
    body = graph.state.order.bodies.get(next(iter(matrix.terms)))
    is_name = body and len(matrix.terms) == 1 and graph.state.equations.normal(body)[0] is body
    if body and is_name and (zero := graph.state.vanishing(matrix - body)):
        graph.record(matrix, [body], (rules.det_atom, matrix, zero))
        graph.visit(body)


def _factorings(graph: Graph, matrix: Poly) -> Iterator[tuple[Poly, Poly]]:
    yield from word_factors(graph.atoms, matrix)
    if len(matrix.terms) > 3:
        for cut in (
            _after_first,
            partial(_first_narrowing, graph),
            partial(after_first_factor, graph.state),
        ):
            products = outer_products(graph.atoms, matrix, cut)
            yield from products if len(products) == 1 else ()


def _update(graph: Graph, matrix: Poly, pivot: Poly, inverse: Poly) -> bool:
    """See the matrix as a multiple of the pivot, plus UV."""
    shared = [word for word in pivot.terms if word in matrix.terms]
    moved = False
    for scale in dict.fromkeys(matrix.terms[word] / pivot.terms[word] for word in shared):
        rest = matrix.scaled(ONE / scale) - pivot
        if not rest:
            continue
        pairs = list(_factorings(graph, rest))
        narrow = [pair for pair in pairs if not pair[0].is_square]
        for left, right in narrow or pairs or _stacked(graph, rest):
            graph.swap(left, right * inverse)
            moved = True
    return moved


def _stacked(graph: Graph, update: Poly) -> list[tuple[Poly, Poly]]:
    """A sum of a few products U_i V_i, as one product of block matrices."""
    products = outer_products(graph.atoms, update, partial(_first_narrowing, graph))
    if graph.state.level == 0 or not 1 < len(products) <= 3:
        return []
    use_partition(graph.state, tuple(left.cols for left, _ in products))
    graph.state.complete(0)
    row = graph.atoms.block((tuple(left for left, _ in products),))
    return [(row, graph.atoms.block(tuple((right,) for _, right in products)))]


def _first_narrowing(graph: Graph, word: str) -> int | None:
    letters = [graph.atoms.letters[letter] for letter in word]
    return next((i for i, x in enumerate(letters, 1) if x.cols != letters[0].rows), None)


def _unlift(graph: Graph, matrix: Poly) -> bool:
    if found := unlifted(graph.state, matrix):
        zero = graph.state.reduce(matrix.like({}))[1]
        graph.record(matrix, [], (rules.det_kronecker, *found, zero))
    return bool(found)


def diagonalise(graph: Graph, matrix: Poly) -> None:
    """A matrix with known eigenvalues is a product of factors I + cP."""
    state, one = graph.state, identity(matrix.rows)
    roots = eigenvalues(state, matrix)
    spectrum = [value for value, _ in roots]
    if not any(spectrum):
        return
    base = max(spectrum, key=lambda v: (bool(v), v == matrix.terms.get("", ZERO)))
    if len(roots) == 1:
        shift = power = matrix.scaled(ONE / base) - one
        for _ in range(roots[0][1] - 1):
            power *= shift
        if zero := state.vanishing(power):
            graph.record(one + shift, [], (rules.nilpotent, shift, roots[0][1], zero, 1))
            graph.settle(one + shift)
    elif all(count == 1 for _, count in roots):
        total = None
        for value in (value for value in spectrum if value != base):
            projector = eigenprojector(state, matrix, value, spectrum)
            if not (idempotent := state.vanishing(projector * projector - projector)):
                return
            factor = one + projector.scaled(value / base - 1)
            determinant = (rules.det_projector, value / base - 1, projector, idempotent)
            graph.record(factor, [], determinant, (rules.projector_rank, projector, idempotent))
            graph.settle(factor)
            total = factor if total is None else graph.multiply(total, factor, always=True)


def _after_first(word: str) -> int | None:
    return 1 if word else None
