"""Polynomial in, SymPy out: the way back from lowering, factored as a person would."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from itertools import groupby

import sympy as sp
from flint import fmpq

from eefsym.algebra import scalars
from eefsym.algebra.atoms import ADJOINT, CONJUGATE, TRANSPOSE
from eefsym.algebra.polynomial import UNIT, Poly, accumulate
from eefsym.algebra.scalars import ONE, Ratio, Scalar
from eefsym.proof.search.factoring import outer_products, word_factors
from eefsym.proof.search.state import State
from eefsym.proof.search.theories.blocks import frames, partition_of
from eefsym.proof.search.theories.kronecker import kronecker_factors
from eefsym.proof.search.theories.signs import Signs
from eefsym.proof.simplification.cost import cost

MAX_TERMS = 60
MAX_REGROUPED = 10

_IMAGES = {
    TRANSPOSE: sp.Transpose,
    CONJUGATE: lambda matrix: sp.Adjoint(sp.Transpose(matrix)),
    ADJOINT: sp.Adjoint,
}


class NoForm(Exception):
    """A polynomial is too long to show, or holds an atom that only the prover has a name for."""


class Raising:
    def __init__(self, state: State) -> None:
        self.state, self.atoms = state, state.atoms
        self.matrix, self.scalar = cache(self._matrix), cache(self._scalar)
        self.letter, self.variable = cache(self._letter), cache(self._variable)
        self.factored = cache(self._factored)
        self._open: set[str] = set()

    def like(self, node: sp.Basic, poly: Poly) -> sp.Basic:
        """The polynomial as a matrix or as a scalar, whichever `node` is."""
        if not poly.is_scalar or not poly:
            return self.matrix(poly) if node.is_Matrix else sp.S.Zero
        value = self.scalar(poly.value)
        if not node.is_Matrix:
            return value
        factor, trace = value.as_independent(sp.Trace, as_Add=False)
        if isinstance(trace, sp.Trace) and trace.arg.shape == (1, 1):
            return _product([factor, trace.arg])
        words, rest = self._traces(poly.value).get(UNIT, (None, None))
        return self.matrix(words) if words and not rest else _product([value, sp.Identity(1)])

    # Matrices.

    def _matrix(self, poly: Poly) -> sp.Basic:
        if not poly:
            return sp.ZeroMatrix(poly.rows, poly.cols)
        if len(poly.terms) > MAX_TERMS:
            raise NoForm
        if any(self.atoms.original(letter).kind == "injection" for letter in poly.letters):
            return self._blocks(poly)
        return min(self._matrix_forms(poly), key=cost)

    def _matrix_forms(self, poly: Poly) -> Iterator[sp.Basic]:
        terms = [_product([self.scalar(c), self._word(w, poly)]) for w, c in poly.terms.items()]
        yield _sum(terms)
        if len(terms) == 1:
            return
        values = [poly.terms[word] for word in sorted(poly.terms, key=len)]
        for factor in dict.fromkeys([values[0], scalars.content(values), -ONE]):
            if factor != 1:
                inner = poly.scaled(ONE / factor)
                if inner.terms[min(inner.terms, key=len)] == 1 or factor != -1:
                    yield _product([self.scalar(factor), min(self._grouped(inner, True), key=cost)])
        yield from self._grouped(poly, False)
        if len(values) == 2 and "" in poly.terms and values[0] + values[1]:  # a (I - P) + b P
            word = self._word(max(poly.terms), poly)
            complement = _sum([sp.Identity(poly.rows), _product([-sp.S.One, word])])
            weights = map(self.scalar, (values[0], values[0] + values[1]))
            yield _sum(
                [_product([*pair]) for pair in zip(weights, (complement, word), strict=True)]
            )

    def _grouped(self, poly: Poly, with_sum: bool) -> Iterator[sp.Basic]:
        """Forms with a factor taken out of all the terms, or out of some."""
        if with_sum:
            yield _sum([self.matrix(poly.like({w: c})) for w, c in poly.terms.items()])
        if any(self.atoms.letters[letter].kind == "lifted" for letter in poly.letters):
            return
        pairs = list(word_factors(self.atoms, poly))[-1:]
        for cut in (lambda w: 1 if w else None, lambda w: len(w) - 1 if w else None):
            products = outer_products(self.atoms, poly, cut) if not pairs else []
            pairs += products if len(products) == 1 else []
        for left, right in pairs:
            if any(left.terms) and any(right.terms):
                yield _product([self.matrix(left), self.matrix(right)])
                return
        if not 2 < len(poly.terms) <= MAX_REGROUPED:
            return
        for key in (lambda w: w[:1], lambda w: w[-1:], bool, lambda w: str(poly.terms[w])):
            groups = [list(group) for _, group in groupby(sorted(poly.terms, key=key), key=key)]
            if 1 < len(groups) < len(poly.terms):
                yield _sum([self.matrix(poly.like({w: poly.terms[w] for w in g})) for g in groups])

    def _word(self, word: str, poly: Poly) -> sp.Basic:
        if not word:
            return sp.Identity(poly.rows)
        if any(self.atoms.letters[letter].kind == "lifted" for letter in word):
            if (pair := kronecker_factors(self.state, word)) is None:
                raise NoForm
            parts = map(self.matrix, pair)
            nested = (p.args if isinstance(p, sp.KroneckerProduct) else [p] for p in parts)
            return sp.KroneckerProduct(*(part for parts in nested for part in parts))
        runs = [(self.letter(letter), len(list(run))) for letter, run in groupby(word)]
        return _product([_repeated(matrix, count) for matrix, count in runs])

    def _letter(self, letter: str) -> sp.Basic:
        kind, args, rows, cols = self.atoms.letters[letter]
        if kind == "matrix":
            return args[0]
        if self.atoms.original(letter).kind == "ones":
            ones = sp.OneMatrix(rows if kind == "ones" else cols, 1)
            return ones if kind == "ones" else sp.Transpose(ones)
        if kind == "image":
            return _IMAGES[args[1]](self.letter(args[0]))
        if kind != "inverse" or letter in self._open:
            raise NoForm
        self._open.add(letter)
        try:
            return sp.Inverse(self._argument(args[0]))
        finally:
            self._open.discard(letter)

    def _argument(self, poly: Poly) -> sp.Basic:
        """The shorter of a matrix as it was written and its normal form."""
        forms = []
        for form in dict.fromkeys((poly, self.state.normal(poly))):
            try:
                forms.append(self.matrix(form))
            except NoForm:
                continue
        if not forms:
            raise NoForm
        return min(forms, key=cost)

    def _blocks(self, poly: Poly) -> sp.Basic:
        blocks = [
            self.state.normal(left * poly * right) for left, right in frames(self.state, poly)
        ]
        if len(blocks) == 1:
            raise NoForm
        width = len(partition_of(self.state, poly.cols))
        if all(block.is_scalar for block in blocks):
            entries = [self.scalar(block.value) for block in blocks]
            return sp.ImmutableMatrix(len(blocks) // width, width, entries)
        parts = list(map(self.matrix, blocks))
        return sp.BlockMatrix([parts[i : i + width] for i in range(0, len(parts), width)])

    # Scalars.

    def _scalar(self, value: Scalar) -> sp.Expr:
        if isinstance(value, Ratio) and len(value.num) > 4 * MAX_TERMS:
            raise NoForm
        if not self._of_kind(value, "log"):
            return min(self._scalar_forms(value), key=cost)
        rest, logs = self._logarithms(value)
        factor = (
            scalars.content([weight for weight, _ in logs] + [rest] * bool(rest)) if logs else 1
        )
        forms = [self.scalar(rest) + sum(self.scalar(w) * log for w, log in logs)] if logs else []
        for scale in dict.fromkeys([factor, logs[0][0], -logs[0][0]]) if logs else ():
            parts = [rest / scale, *(weight / scale for weight, _ in logs)]
            if any(
                scalars.variables(scale) & scalars.variables(scalars.denominator(p)) for p in parts
            ):
                continue
            inner = self.scalar(rest / scale) + sum(self.scalar(w / scale) * log for w, log in logs)
            forms.append(self.scalar(scale) * inner)
        return min(forms or self._scalar_forms(value), key=cost)

    def _scalar_forms(self, value: Scalar) -> Iterator[sp.Expr]:
        yield self.factored(value)
        if not isinstance(value, Ratio) or len(value.num) == 1:
            return
        if len(value.den) == 1:
            yield self._expanded(value) / self._expanded(scalars.denominator(value))
            yield self._expanded(value, over=scalars.denominator(value))
        special = set(self._of_kind(value, "cycle", "det", "exp", "power", "abs", "function"))
        if special and not special & scalars.variables(scalars.denominator(value)):
            groups: dict[scalars.Monomial, list[tuple[scalars.Monomial, fmpq]]] = defaultdict(list)
            for monomial, c in scalars.terms(value):
                own = tuple(pair for pair in monomial if pair[0] in special)
                groups[own].append((monomial, c))
            parts = (self.atoms.evaluate(g) / scalars.denominator(value) for g in groups.values())
            yield from [sp.Add(*map(self.scalar, parts))] if len(groups) > 1 else ()
        for words, rest in self._traces(value).values():
            if len(words.terms) > 1:
                factor = scalars.content(words.terms.values())
                trace = sp.Trace(self.matrix(words.scaled(ONE / factor)))
                yield self.scalar(factor) * trace + self.scalar(rest)
                return

    def _traces(self, value: Scalar) -> dict[object, tuple[Poly, Scalar]]:
        """By size, a matrix whose trace is a part of `value`, and the rest of the value."""
        found: dict[object, tuple[Poly, Scalar]] = {}
        cycles = self._of_kind(value, "cycle")
        for index in cycles:
            variable, below = self.atoms.generators[index], scalars.denominator(value)
            slope = scalars.coefficients(value, variable)[1:]
            if len(slope) == 1 and not scalars.variables(weight := slope[0] / below) & set(cycles):
                [word] = self.atoms.variables[index].args
                size = self.atoms.word(word).rows
                words, rest = found.get(size, (Poly(size, size, {}), value))
                # A quadratic form factors only with both of its cross terms.
                twin = self.atoms.flip(word, TRANSPOSE) if size is UNIT else word
                is_cross = {word[:1], twin[:1]} <= self._squared(cycles)
                if size is UNIT and word[1:-1] != twin[1:-1]:  # x'Ay rather than y'A'x
                    word = twin = min(word, twin, key=lambda own: max(own[1:-1]))
                halves = [(word, weight / 2), (twin if is_cross else word, weight / 2)]
                found[size] = words + words.like(accumulate({}, halves)), rest - weight * variable
        return found

    def _squared(self, cycles: list[int]) -> set[str]:
        words = (self.atoms.variables[index].args[0] for index in cycles)
        return {word[0] for word in words if word[0] == self.atoms.flip(word[-1], TRANSPOSE)}

    def _logarithms(self, value: Ratio) -> tuple[Scalar, list[tuple[Scalar, sp.Expr]]]:
        """The rest of a value, and weights with logarithms, joined where the weights match."""
        weights, rest, below = {}, value, scalars.denominator(value)
        logs = self._of_kind(value, "log")
        for index in logs:
            slope = scalars.coefficients(value, self.atoms.generators[index])[1:]
            if len(slope) != 1 or scalars.variables(slope[0] / below) & set(logs):
                return value, []
            weights[index] = slope[0] / below
            rest -= weights[index] * self.atoms.generators[index]
        joined = []
        while weights:
            weight = min(weights.values(), key=lambda w: len(str(w)))
            group = {i: w / weight for i, w in weights.items() if w / weight in (1, -1)}
            # Determinants stay apart: their ratio overflows where their logarithms do not.
            apart = [i for i in group if self._of_kind(self._inside(i), "det")]
            group = {apart[0]: group[apart[0]]} if apart else group
            ratio = reduce(
                lambda r, i: r * scalars.power(self._inside(i), int(group[i].p)), group, ONE
            )
            options = [(weight, self._log(ratio)), (-weight, self._log(ONE / ratio))]
            joined.append(min(options, key=lambda pair: cost(pair[1])))
            weights = {i: w for i, w in weights.items() if i not in group}
        return rest, joined

    def _inside(self, index: int) -> Scalar:
        return self.atoms.variables[index].args[0]

    def _log(self, value: Scalar) -> sp.Expr:
        return sp.log(self._magnitude(value))

    def _magnitude(self, value: Scalar) -> sp.Expr:
        """A value or its negative, whichever is positive. If unsure, the later check decides."""
        sign = Signs.of(self.state).either(value)
        return self.scalar(value * sign[0] if sign else value)

    def _factored(self, value: Scalar) -> sp.Expr:
        unit, parts = scalars.factors(value)
        factors = []
        for part, count in parts:
            signs = [c > 0 for _, c in scalars.terms(part)]
            # 1 - eta rather than eta - 1, if that saves a minus sign in front.
            if unit < 0 and count % 2 and not all(signs):
                unit, part = -unit, -part
            factors.append(self._expanded(part) ** count)
        return sp.Rational(int(unit.p), int(unit.q)) * _join_powers(sp.Mul(*factors))

    def _expanded(self, value: Scalar, over: Scalar = ONE) -> sp.Expr:
        below = ONE if over == 1 else self._expanded(over)
        return sp.Add(
            *(
                sp.Mul(
                    sp.Rational(int(c.p), int(c.q)), *(self.variable(i) ** k for i, k in monomial)
                )
                / (below if over != 1 else 1)
                for monomial, c in scalars.terms(value)
            )
        )

    def _variable(self, index: int) -> sp.Expr:
        kind, args, *_ = self.atoms.variables[index]
        match kind:
            case "symbol":
                return args[0]
            case "cycle":
                return sp.Trace(self.matrix(self.atoms.word(args[0])))
            case "det":
                return sp.Determinant(self._argument(args[0]))
            case "rank":
                return self.scalar(self.state.equations.value(self.atoms.trace(args[0])))
            case "log":
                return self._log(args[0])
            case "abs":
                return sp.Abs(self.scalar(args[0]))
            case "exp":
                rest, logs = self._logarithms(args[0]) if args[0] != 1 else (ONE, [])
                powers = (log.args[0] ** self.scalar(weight) for weight, log in logs)
                return sp.exp(self.scalar(rest)) * sp.Mul(*powers)
            case "power":
                sign, _ = Signs.of(self.state).either(args[0]) or (1, None)
                exponent = self.scalar(args[1])
                return sp.Integer(sign) ** exponent * self.scalar(args[0] * sign) ** exponent
            case "principal":
                return self.scalar(args[0]) ** self.scalar(args[1])
            case "conjugate_of":
                return sp.conjugate(self.variable(args[0]))
            case "function":
                return self.atoms.variables[args[0]].args[0](*map(self.scalar, args[1]))
        raise NoForm

    def _of_kind(self, value: Scalar, *kinds: str) -> list[int]:
        return [
            i for i in sorted(scalars.variables(value)) if self.atoms.variables[i].kind in kinds
        ]


def _join_powers(product: sp.Expr) -> sp.Expr:
    """s**N / s**p becomes s**(N - p), and (-1)**p (eta - 1)**p becomes (1 - eta)**p."""
    exponents: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for factor in sp.Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        exponents[base] += exponent
    sign = exponents.get(sp.S.NegativeOne)
    for base, exponent in list(exponents.items()):
        if sign is not None and not sign.is_Number and base.is_Add and exponent in (sign, -sign):
            del exponents[base], exponents[sp.S.NegativeOne]
            exponents[-base] += exponent
            break
    return sp.Mul(*(base**exponent for base, exponent in exponents.items()))


def _repeated(matrix: sp.Basic, count: int) -> sp.Basic:
    if count == 1:
        return matrix
    return (
        sp.MatPow(matrix.arg, -count)
        if isinstance(matrix, sp.Inverse)
        else sp.MatPow(matrix, count)
    )


def _product(factors: list[sp.Basic]) -> sp.Basic:
    flat = [part for f in factors for part in (f.args if isinstance(f, sp.MatMul) else [f])]
    scale = sp.Mul(*(part for part in flat if not part.is_Matrix))
    matrices = [part for part in flat if part.is_Matrix]
    matrices = [m for m in matrices if not isinstance(m, sp.Identity)] or matrices[:1]
    parts = matrices if scale == 1 else [scale, *matrices]
    return sp.MatMul(*parts) if len(parts) > 1 else parts[0]


def _sum(terms: list[sp.Basic]) -> sp.Basic:
    flat = [part for t in terms for part in (t.args if isinstance(t, sp.MatAdd) else [t])]
    return sp.MatAdd(*sorted(flat, key=sp.default_sort_key)) if len(flat) > 1 else flat[0]
