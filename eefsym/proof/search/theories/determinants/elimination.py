"""Determinants of block matrices, by row operations down to a triangular form."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import Any

from eefsym import terms as t
from eefsym.polynomials.atoms import TRANSPOSE
from eefsym.polynomials.polynomial import UNIT, Poly, Size, identity
from eefsym.polynomials.scalars import ONE
from eefsym.proof.checker.rules import determinants as rules
from eefsym.proof.search.factoring import word_factors
from eefsym.proof.search.theories.blocks import grid_of, use_partition, written_partition
from eefsym.proof.search.theories.determinants.graph import Graph
from eefsym.proof.search.theories.inverses import inverse_pairs


def eliminate_blocks(graph: Graph, matrix: Poly) -> bool:
    parts = written_partition(graph.state, matrix)
    graph.eliminated.add(matrix)
    if len(parts) == 1 or _split_blocks(graph, matrix):
        return len(parts) > 1
    grid = grid_of(graph.state, matrix, parts)
    for shear, undo in _shears(graph, grid, parts):
        _split_blocks(graph, shear)
        sheared = graph.multiply(shear, matrix, always=True)
        if undo is not None and sheared is not None:
            _split_blocks(graph, undo)
            sheared = graph.multiply(sheared, undo, always=True)
        if sheared is not None:
            _split_blocks(graph, sheared)
    for other in list(graph.state.partitions):
        if other == parts[::-1] != parts:
            _reverse(graph, matrix, parts)
    if len(parts) == 2 and parts[0] == parts[1]:
        _commuting(graph, grid, graph.atoms.block(grid))
    return True


def _reverse(graph: Graph, matrix: Poly, parts: tuple[Size, ...]) -> None:
    """Turn the order of the block rows and of the block columns round."""
    inject, turn = graph.atoms.injection, matrix.like({})
    for index in range(len(parts)):
        row = graph.atoms.apply(inject(parts, index), TRANSPOSE)
        turn += inject(parts[::-1], len(parts) - 1 - index) * row
    rest = (matrix - identity(matrix.rows)) * graph.atoms.apply(turn, TRANSPOSE)
    graph.swap(turn, rest)


def _split_blocks(graph: Graph, matrix: Poly) -> bool:
    """Take apart a matrix of scalars, or a block triangular one. Then it needs no more work."""
    state, atoms = graph.state, graph.atoms
    parts = written_partition(state, matrix)
    grid = grid_of(state, matrix, parts)
    whole = atoms.block(grid)
    if not (zero := state.vanishing(whole - matrix)):
        return False
    if set(parts) == {UNIT} and len(parts) <= rules.MAX_LAPLACE:
        graph.queued.add(matrix)
        graph.record(whole, [], (rules.laplace, grid))
        graph.record(whole, [matrix], (rules.det_atom, whole, zero))
        return True
    for i in range(len(parts)):
        others = [k for k in range(len(parts)) if k != i]
        if not any(grid[i][k] for k in others) or not any(grid[k][i] for k in others):
            graph.queued.add(matrix)
            minor = atoms.block(tuple(tuple(grid[r][c] for c in others) for r in others))
            use_partition(state, tuple(parts[k] for k in others))
            state.complete(0)
            graph.record(matrix, [grid[i][i], minor], (rules.block_triangular, grid, i, zero))
            graph.settle(grid[i][i])
            minor = graph.settle(minor)
            if len(others) > 1 and minor not in graph.eliminated:
                eliminate_blocks(graph, minor)
            return True
    return False


def _shears(graph: Graph, grid: rules.Grid, parts: tuple[Size, ...]) -> Iterator[tuple[Poly, Any]]:
    """Row operations that clear a block column, some with the column operation to follow."""
    columns = [graph.atoms.injection(parts, index) for index in range(len(parts))]
    rows = [graph.atoms.apply(column, TRANSPOSE) for column in columns]
    one = identity(columns[0].rows)
    for i, j in product(range(len(parts)), repeat=2):
        if parts[i] == parts[j] and (inverse := _inverse(graph, grid[i][j])):
            if i != j:
                gap = identity(parts[j]) - grid[j][j]
                yield graph.state.normal(one + columns[j] * gap * inverse * rows[i]), None
                continue
            shear = one
            for k in set(range(len(parts))) - {i}:
                shear -= columns[k] * grid[k][i] * inverse * rows[i]
            yield graph.state.normal(shear), None
    for i, k in permutations(range(len(parts)), 2):  # a block that is a multiple of a pivot
        for left, right in word_factors(graph.atoms, grid[k][i]) if grid[i][i] else ():
            if right == grid[i][i] and not _inverse(graph, right):
                yield graph.state.normal(one - columns[k] * left * rows[i]), None
    units = [ONE, -ONE]
    if (imaginary := graph.state.problem.lowered.get(t.IMAGINARY_UNIT)) is not None:
        units.append(imaginary.value)
    for (i, j), unit in product(permutations(range(len(parts)), 2), units):
        if parts[i] == parts[j]:
            cleared = (grid[i][j] - grid[j][i].scaled(unit * unit)) + (
                grid[j][j] - grid[i][i]
            ).scaled(unit)
            if not graph.state.normal(cleared):
                move = (columns[i] * rows[j]).scaled(unit)
                yield one + move, one - move


def _inverse(graph: Graph, block: Poly) -> Poly | None:
    if len(block.terms) == 1 and "" in block.terms:
        return identity(block.rows, ONE / block.terms[""])
    for pivot, inverse in inverse_pairs(graph.state, block.rows) if block else ():
        word = next(iter(pivot.terms), None)
        if word in block.terms:
            scale = block.terms[word] / pivot.terms[word]
            if pivot.scaled(scale) == block:
                return inverse.scaled(ONE / scale)
    return None


def _commuting(graph: Graph, grid: rules.Grid, whole: Poly) -> None:
    for case in range(4):
        (x, y), value = rules.commuting_case(grid, case)
        if commutator := graph.state.vanishing(x * y - y * x):
            graph.record(whole, [value], (rules.commuting_blocks, grid, commutator, case))
            graph.settle(whole)
            graph.settle(value)
