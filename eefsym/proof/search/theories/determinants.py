"""Determinants: explore matrices whose determinants are related, then solve for exponents.

Each move (a factorisation, Sylvester's identity, a block elimination) says that a product of
determinants is a scalar. That is a linear relation between their logarithms; elimination picks
the few moves that relate the determinants of the claim, and only those become steps.
"""

from collections.abc import Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import permutations, product
from typing import Any

import sympy as sp

from eefsym.algebra import scalars
from eefsym.algebra.atoms import TRANSPOSE
from eefsym.algebra.facts import Kind
from eefsym.algebra.polynomial import UNIT, Poly, Size, accumulate, identity
from eefsym.algebra.scalars import ONE, ZERO, Scalar, TooLarge
from eefsym.proof.checker.rules import determinants as rules
from eefsym.proof.search.echelon import Echelon
from eefsym.proof.search.factoring import eigenprojector, eigenvalues, outer_products, word_factors
from eefsym.proof.search.state import State
from eefsym.proof.search.theories.blocks import grid_of, use_partition, written_partition
from eefsym.proof.search.theories.inverses import inverse_pairs
from eefsym.proof.search.theories.kronecker import after_first_factor, unlifted
from eefsym.proof.search.theories.signs import Signs

EXPANSIONS = (10, 30, 120, 500, 2000)  # by level
Move = tuple[Any, ...]  # a rule of the checker, then its arguments


def relate_determinants(state: State) -> Iterator[None]:
    """Learn relations between the determinants in the goals. Yield after each."""
    wanted = {index for index, _ in state.in_play("det")} - state.cache.get(
        "stepping stones", set()
    )
    wanted = wanted.union(*(state.equations.normal(goal)[0].variables for goal in state.goals))
    targets = state.in_play("det", among=wanted)
    values = (state.equations.value(state.atoms.generators[index]) for index, _ in targets)
    is_open = any(state.in_play("det", among=scalars.variables(value)) for value in values)
    if is_open and state.is_new("determinants", len(targets), state.level):
        yield from Exploration(state, [matrix for _, (matrix,) in targets]).relate()


def shorten_determinants(state: State) -> None:
    """Write each determinant in the goals in terms of those of the simplest matrices found."""
    used = set().union(*(state.equations.normal(goal)[0].variables for goal in state.goals))
    matrices = [matrix for _, (matrix,) in state.in_play("det", among=used)]
    if not matrices or not state.is_new("shorten", *matrices):
        return
    exploration = Exploration(state, matrices, by_size=True)
    for _ in exploration.expansions():
        pass
    for matrix in matrices:
        taken = exploration.table.reduce({exploration.number(matrix): ONE})[1]
        exploration.apply(exploration.table.sources(taken))


def complexity(matrix: Poly) -> int:
    return sum(len(word) + 1 for word in matrix.terms)


class Exploration:
    def __init__(self, state: State, targets: list[Poly], by_size: bool = False) -> None:
        self.state, self.atoms, self.by_size = state, state.atoms, by_size
        self.numbers: dict[Poly, int] = {}
        self.matrices: list[Poly] = []
        self.keys: list[Any] = []
        self.table = Echelon(self.keys.__getitem__, state.tick)
        self.queue: list[tuple[int, int, int]] = []
        self.queued: set[Poly] = set()
        self.eliminated: set[Poly] = set()
        self.found: list[Any] = []
        self.pairs: dict[Size, list[tuple[Poly, Poly]]] = {}
        self.depth = 0
        self.count = len(targets)
        for matrix in targets:
            self.number(matrix)
        self.singular = {m for m in targets if not state.equations.value(self.atoms.det(m))}
        self.targets = [self.settle(matrix, is_target=True) for matrix in targets]
        self.bound = (2 + state.level) * max(map(complexity, self.targets)) + 8

    def relate(self) -> Iterator[None]:
        for _ in self.expansions():
            while self.found:
                self.apply(self.table.origin(self.found.pop()))
                yield

    def expansions(self) -> Iterator[None]:
        yield
        for _ in range(EXPANSIONS[self.state.level] + 8 * self.count):
            if not any(self.table.reduce({i: ONE})[0] for i in range(self.count)):
                return
            if not self.queue:
                break
            _, self.depth, number = heappop(self.queue)
            try:
                self.expand(self.matrices[number])
            except TooLarge:
                continue
            yield
        for matrix in self.targets if self.state.level == 0 else ():
            if not _is_known(matrix) and len(matrix.terms) <= 8:
                self.diagonalise(matrix)
                yield

    def apply(self, sources: list[tuple[Scalar, Any]]) -> None:
        before = set(self.state.variables)
        for _, (subject, moves) in sources:
            for rule, *args in moves:
                step = self.state.derive(rule, *args)
                own = self.atoms.det(subject) if subject in self.numbers else None
                self.state.learn(step, prefer=own)
        self.state.cache.setdefault("stepping stones", set()).update(
            self.state.variables.keys() - before
        )

    # The graph.

    def number(self, matrix: Poly) -> int:
        if matrix not in self.numbers:
            number = self.numbers[matrix] = len(self.matrices)
            self.matrices.append(matrix)
            weight = sum(self.state.order[word][0] + 1 for word in matrix.terms)
            is_later = number >= self.count
            self.keys.append((weight, number) if self.by_size else (is_later, weight, number))
        return self.numbers[matrix]

    def record(self, whole: Poly, factors: list[Poly], *moves: Move) -> None:
        """The moves show that det(whole) is a scalar times the determinants of the factors."""
        self.state.tick()
        if any(factor in self.singular for factor in factors):
            factors = []
        signed = [(whole, ONE), *((factor, -ONE) for factor in factors)]
        row = accumulate({}, ((self.number(m), sign) for m, sign in signed if not _is_known(m)))
        pivot: Any = self.table.add(row, (whole, moves))
        if pivot is not None and pivot < self.count:
            self.found.append(pivot)

    def visit(self, matrix: Poly) -> Poly:
        """Queue a normal form, with its scalar factor taken out."""
        if _is_known(matrix):
            return matrix
        ordered = sorted(matrix.terms, key=self.state.order.__getitem__)
        factor = scalars.content(matrix.terms[word] for word in ordered)
        core = matrix.scaled(ONE / factor)
        if factor != 1 and matrix not in self.queued:
            self.queued.add(matrix)
            self.record(matrix, [core], (rules.det_scaled, factor, core))
        if core not in self.queued and not _is_known(core):
            self.queued.add(core)
            cost = complexity(core) + 3 * self.depth
            heappush(self.queue, (cost if self.depth else 0, self.depth + 1, self.number(core)))
        return core

    def settle(self, matrix: Poly, is_target: bool = False) -> Poly:
        """Link a matrix with its normal form, and queue that."""
        if matrix.rows is UNIT:
            return matrix
        reduced, zero = self.state.reduce(matrix)
        if reduced != matrix or (is_target and _is_known(matrix)):
            self.record(matrix, [reduced], (rules.det_atom, matrix, zero))
            if is_target and _is_known(matrix):
                self.apply([(ONE, (matrix, [(rules.det_atom, matrix, zero)]))])
        if is_target and reduced != matrix and self.state.equations.normal(matrix)[0] is matrix:
            self.visit(matrix)  # rewriting may hide a factor that the user wrote
        if is_target and matrix:
            self.open_name(matrix)
        return self.visit(reduced)

    def multiply(self, left: Poly, right: Poly, always: bool = False) -> Poly | None:
        result, zero = self.state.reduce(left * right)
        if not always and complexity(result) > self.bound and result not in self.numbers:
            return None
        self.record(result, [left, right], (rules.det_product, left, right, zero))
        self.settle(left)
        self.settle(right)
        self.visit(result)
        return result

    def swap(self, left: Poly, right: Poly) -> None:
        """Sylvester's identity."""
        first, zero = self.state.reduce(identity(left.rows) + left * right)
        second, swapped = self.state.reduce(identity(right.rows) + right * left)
        if complexity(second) <= 2 * self.bound or second.rows is UNIT:
            self.record(first, [second], (rules.sylvester, left, right, zero, swapped))
            self.visit(first)
            self.visit(second)

    # The moves.

    def expand(self, matrix: Poly) -> None:
        state = self.state
        if matrix.rows not in self.pairs:
            self.pairs[matrix.rows] = inverse_pairs(state, matrix.rows)
        mirrored, zero = state.reduce(self.atoms.apply(matrix, TRANSPOSE))
        if mirrored == -matrix:  # this relates a determinant to itself, which no exponent shows
            moves = [(rules.det_transpose, matrix, zero), (rules.det_scaled, -ONE, matrix)]
            self.apply([(ONE, (mirrored, moves))])
        elif mirrored != matrix:
            self.record(mirrored, [matrix], (rules.det_transpose, matrix, zero))
            if state.level > 0:
                self.visit(mirrored)
            else:
                self.queued.add(mirrored)
        if self.unlift(matrix) or self.eliminate_blocks(matrix):
            return
        self.open_name(matrix)
        for left, right in self.factorings(matrix):
            if left.is_square and any(left.terms) and any(right.terms):
                self.multiply(left, right, always=True)
            elif not left.is_square:
                excess = self.atoms.size(left.rows) - self.atoms.size(left.cols)
                sign = Signs.of(state).prove(excess)
                if sign and sign.kind is Kind.POSITIVE:
                    self.record(matrix, [], (rules.det_narrow, left, right, sign))
        self.update(matrix, identity(matrix.rows), identity(matrix.rows))
        for pivot, inverse in self.pairs[matrix.rows]:
            shared = pivot.terms.keys() & matrix.terms.keys() - {""}
            is_few = state.level > 1 and len(self.pairs[matrix.rows]) < 24
            if shared or is_few or pivot.letters <= matrix.letters:
                self.multiply(inverse, matrix)
                self.multiply(matrix, inverse)
            if shared and self.update(matrix, pivot, inverse):
                self.multiply(matrix, inverse, always=True)
        if len(self.targets) < 10 and (matrix in self.targets or state.level > 2):
            for other in self.targets:
                if other.rows == matrix.rows and other != matrix:
                    # PX = P says nothing about det X, though the exponents would suggest so.
                    words = state.normal(matrix * other).terms.keys()
                    if words not in (matrix.terms.keys(), other.terms.keys()) or "" in words:
                        self.multiply(matrix, other)
        if len(matrix.terms) <= 8 and state.level > 0:
            self.diagonalise(matrix)

    def open_name(self, matrix: Poly) -> None:
        """A name is as good as its definition, in the form that it was written."""
        body = self.state.order.bodies.get(next(iter(matrix.terms)))
        if body and len(matrix.terms) == 1 and self.state.equations.normal(body)[0] is body:
            if zero := self.state.vanishing(matrix - body):
                self.record(matrix, [body], (rules.det_atom, matrix, zero))
                self.visit(body)

    def factorings(self, matrix: Poly) -> Iterator[tuple[Poly, Poly]]:
        yield from word_factors(self.atoms, matrix)
        if len(matrix.terms) > 3:
            for cut in (
                _after_first,
                self.first_narrowing,
                partial(after_first_factor, self.state),
            ):
                products = outer_products(self.atoms, matrix, cut)
                yield from products if len(products) == 1 else ()

    def update(self, matrix: Poly, pivot: Poly, inverse: Poly) -> bool:
        """See the matrix as a multiple of the pivot, plus UV."""
        shared = [word for word in pivot.terms if word in matrix.terms]
        moved = False
        for scale in dict.fromkeys(matrix.terms[word] / pivot.terms[word] for word in shared):
            rest = matrix.scaled(ONE / scale) - pivot
            if not rest:
                continue
            pairs = list(self.factorings(rest))
            narrow = [pair for pair in pairs if not pair[0].is_square]
            for left, right in narrow or pairs or self.stacked(rest):
                self.swap(left, right * inverse)
                moved = True
        return moved

    def stacked(self, update: Poly) -> list[tuple[Poly, Poly]]:
        """A sum of a few products U_i V_i, as one product of block matrices."""
        products = outer_products(self.atoms, update, self.first_narrowing)
        if self.state.level == 0 or not 1 < len(products) <= 3:
            return []
        use_partition(self.state, tuple(left.cols for left, _ in products))
        self.state.complete(0)
        row = self.atoms.block((tuple(left for left, _ in products),))
        return [(row, self.atoms.block(tuple((right,) for _, right in products)))]

    def first_narrowing(self, word: str) -> int | None:
        letters = [self.atoms.letters[letter] for letter in word]
        return next((i for i, x in enumerate(letters, 1) if x.cols != letters[0].rows), None)

    def unlift(self, matrix: Poly) -> bool:
        if found := unlifted(self.state, matrix):
            zero = self.state.reduce(matrix.like({}))[1]
            self.record(matrix, [], (rules.det_kronecker, *found, zero))
        return bool(found)

    def diagonalise(self, matrix: Poly) -> None:
        """A matrix with known eigenvalues is a product of factors I + cP."""
        state, one = self.state, identity(matrix.rows)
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
                self.record(one + shift, [], (rules.nilpotent, shift, roots[0][1], zero, 1))
                self.settle(one + shift)
        elif all(count == 1 for _, count in roots):
            total = None
            for value in (value for value in spectrum if value != base):
                projector = eigenprojector(state, matrix, value, spectrum)
                if not (idempotent := state.vanishing(projector * projector - projector)):
                    return
                factor = one + projector.scaled(value / base - 1)
                determinant = (rules.det_projector, value / base - 1, projector, idempotent)
                self.record(factor, [], determinant, (rules.projector_rank, projector, idempotent))
                self.settle(factor)
                total = factor if total is None else self.multiply(total, factor, always=True)

    def eliminate_blocks(self, matrix: Poly) -> bool:
        parts = written_partition(self.state, matrix)
        self.eliminated.add(matrix)
        if len(parts) == 1 or self.split_blocks(matrix):
            return len(parts) > 1
        grid = grid_of(self.state, matrix, parts)
        for shear, undo in self.shears(grid, parts):
            self.split_blocks(shear)
            sheared = self.multiply(shear, matrix, always=True)
            if undo is not None and sheared is not None:
                self.split_blocks(undo)
                sheared = self.multiply(sheared, undo, always=True)
            if sheared is not None:
                self.split_blocks(sheared)
        for other in list(self.state.partitions):
            if other == parts[::-1] != parts:
                self.reverse(matrix, parts)
        if len(parts) == 2 and parts[0] == parts[1]:
            self.commuting(grid, self.atoms.block(grid))
        return True

    def reverse(self, matrix: Poly, parts: tuple[Size, ...]) -> None:
        """Turn the order of the block rows and of the block columns round."""
        inject, turn = self.atoms.injection, matrix.like({})
        for index in range(len(parts)):
            row = self.atoms.apply(inject(parts, index), TRANSPOSE)
            turn += inject(parts[::-1], len(parts) - 1 - index) * row
        rest = (matrix - identity(matrix.rows)) * self.atoms.apply(turn, TRANSPOSE)
        self.swap(turn, rest)

    def split_blocks(self, matrix: Poly) -> bool:
        """Take apart a matrix of scalars, or a block triangular one. Then it needs no more work."""
        state, atoms = self.state, self.atoms
        parts = written_partition(state, matrix)
        grid = grid_of(state, matrix, parts)
        whole = atoms.block(grid)
        if not (zero := state.vanishing(whole - matrix)):
            return False
        if set(parts) == {UNIT} and len(parts) <= rules.MAX_LAPLACE:
            self.queued.add(matrix)
            self.record(whole, [], (rules.laplace, grid))
            self.record(whole, [matrix], (rules.det_atom, whole, zero))
            return True
        for i in range(len(parts)):
            others = [k for k in range(len(parts)) if k != i]
            if not any(grid[i][k] for k in others) or not any(grid[k][i] for k in others):
                self.queued.add(matrix)
                minor = atoms.block(tuple(tuple(grid[r][c] for c in others) for r in others))
                use_partition(state, tuple(parts[k] for k in others))
                state.complete(0)
                self.record(matrix, [grid[i][i], minor], (rules.block_triangular, grid, i, zero))
                self.settle(grid[i][i])
                minor = self.settle(minor)
                if len(others) > 1 and minor not in self.eliminated:
                    self.eliminate_blocks(minor)
                return True
        return False

    def shears(self, grid: rules.Grid, parts: tuple[Size, ...]) -> Iterator[tuple[Poly, Any]]:
        """Row operations that clear a block column, some with the column operation to follow."""
        columns = [self.atoms.injection(parts, index) for index in range(len(parts))]
        rows = [self.atoms.apply(column, TRANSPOSE) for column in columns]
        one = identity(columns[0].rows)
        for i, j in product(range(len(parts)), repeat=2):
            if parts[i] == parts[j] and (inverse := self.inverse(grid[i][j])):
                if i != j:
                    gap = identity(parts[j]) - grid[j][j]
                    yield self.state.normal(one + columns[j] * gap * inverse * rows[i]), None
                    continue
                shear = one
                for k in set(range(len(parts))) - {i}:
                    shear -= columns[k] * grid[k][i] * inverse * rows[i]
                yield self.state.normal(shear), None
        for i, k in permutations(range(len(parts)), 2):  # a block that is a multiple of a pivot
            for left, right in word_factors(self.atoms, grid[k][i]) if grid[i][i] else ():
                if right == grid[i][i] and not self.inverse(right):
                    yield self.state.normal(one - columns[k] * left * rows[i]), None
        units = [ONE, -ONE]
        if (imaginary := self.state.problem.lowered.get(sp.I)) is not None:
            units.append(imaginary.value)
        for (i, j), unit in product(permutations(range(len(parts)), 2), units):
            if parts[i] == parts[j]:
                cleared = (grid[i][j] - grid[j][i].scaled(unit * unit)) + (
                    grid[j][j] - grid[i][i]
                ).scaled(unit)
                if not self.state.normal(cleared):
                    move = (columns[i] * rows[j]).scaled(unit)
                    yield one + move, one - move

    def inverse(self, block: Poly) -> Poly | None:
        if len(block.terms) == 1 and "" in block.terms:
            return identity(block.rows, ONE / block.terms[""])
        for pivot, inverse in inverse_pairs(self.state, block.rows) if block else ():
            word = next(iter(pivot.terms), None)
            if word in block.terms:
                scale = block.terms[word] / pivot.terms[word]
                if pivot.scaled(scale) == block:
                    return inverse.scaled(ONE / scale)
        return None

    def commuting(self, grid: rules.Grid, whole: Poly) -> None:
        for case in range(4):
            (x, y), value = rules.commuting_case(grid, case)
            if commutator := self.state.vanishing(x * y - y * x):
                self.record(whole, [value], (rules.commuting_blocks, grid, commutator, case))
                self.settle(whole)
                self.settle(value)


def _is_known(matrix: Poly) -> bool:
    """Whether the checker writes the determinant as a scalar, with no atom."""
    return matrix.rows is UNIT or not matrix or matrix.terms == {"": ONE}


def _after_first(word: str) -> int | None:
    return 1 if word else None
