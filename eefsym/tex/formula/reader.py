"""The meaning of one formula: its syntax tree as SymPy, kept as written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from lark import Token, Tree
from lark.visitors import Interpreter

from eefsym.algebra import build
from eefsym.algebra.shapes import describe, same_size, shape_of
from eefsym.errors import LimitError, UnsupportedError
from eefsym.tex.faults import contained
from eefsym.tex.formula import functions, gaussians, lookup, operators, relations, sums
from eefsym.tex.formula.forks import Kind
from eefsym.tex.formula.grammar import parse, payload
from eefsym.tex.formula.scope import MAX_SYMBOLS, TOO_LONG, Scope
from eefsym.tex.formula.sizes import Sizes, is_scalar
from eefsym.tex.formula.terminals import Terminals
from eefsym.tex.layout.atoms import Atom, Atoms, closer_of, spell, texts_of

MAX_BITS = 100_000
MAX_FACTORIAL = 1000

_TRANSPOSE = re.compile(r"(- |- 1 |\* )?([TtH]|\\top|\\prime)")
_ROOT_TRANSPOSE = re.compile(r"(- )?([TH]|\\top) / 2")


@dataclass
class Formula(Interpreter[Token, Any]):
    """Reads sides that stand together, and so share the sizes of their identities.

    Where a reading is only the likeliest one, `doubts` says so: such a step may be proved, but
    that reading alone does not refute it. `using` gathers the theorems by which a side was
    computed.
    """

    scope: Scope
    is_complex: bool = False
    sizes: Sizes = field(init=False)
    doubts: list[str] = field(default_factory=list)
    using: list[str] = field(default_factory=list)
    indices: dict[str, sums.Index] = field(default_factory=dict)
    spent: int = 0
    numbered: dict[str, int] = field(default_factory=dict)  # the indices of written-out sums
    sums_are_typical: bool = False  # whether to read every sum by its typical term
    functions_reach_far: bool = False  # whether to read tr AB as tr(AB)
    could_reach: set[str] = field(default_factory=set)
    is_at_solution: bool = False  # whether a computed point was put in place of a variable

    def __post_init__(self) -> None:
        self.sizes = Sizes(self.scope.definitions)

    def read(self, atoms: Sequence[Atom]) -> sp.Basic:
        lexer = Terminals(self.scope, set(self.indices), self.doubts, self.functions_reach_far)
        terminals = lexer.read(atoms)
        self.could_reach |= lexer.could_reach
        self.spend(len(terminals))
        with contained():
            return self.visit(parse(terminals))

    def takes_other(self, kind: Kind, doubt: str) -> bool:
        """Whether to take the less likely of two readings."""
        return self.scope.forks.takes_other(kind, doubt, self.doubts)

    def spend(self, symbols: int) -> None:
        """Count what is read for one side, definitions and sums that are written out included."""
        self.spent += symbols
        if self.spent > MAX_SYMBOLS:
            raise LimitError(TOO_LONG)

    def begin(self) -> None:
        """Start on another side."""
        self.doubts, self.using, self.spent = [], [], 0
        self.could_reach = set()

    def scalar(self, atoms: Sequence[Atom]) -> sp.Basic:
        return build.as_scalar(self.read(atoms))

    def settled(self, expr: sp.Basic) -> sp.Basic:
        return self.sizes.resolve(expr)

    def dual(self, expr: sp.Basic) -> sp.Basic:
        """The transpose, or the adjoint if the entries may be complex."""
        is_complex = self.is_complex or self.scope.complex & set(self.scope.reach(expr))
        return build.adjoint(expr) if is_complex else build.transpose(expr)

    # One method for each rule of the grammar.

    def sum(self, tree: Tree) -> sp.Basic:
        terms = self.visit_children(tree)
        operators.check_reach(self, tree.children, terms)
        return self.sizes.add(terms)

    def signed(self, tree: Tree) -> sp.Basic:
        sign, term = self.visit_children(tree)
        return build.neg(term) if sign == "-" else term

    def product(self, tree: Tree) -> sp.Basic:
        factors = functions.with_reach_settled(self, tree.children)
        return self.sizes.mul([self.visit(factor) for factor in factors])

    def times(self, tree: Tree) -> sp.Basic:
        left, sign, right = self.visit_children(tree)
        shape = shape_of(left)
        if shape and shape == shape_of(right) and shape[1] == 1 and sign == "\\cdot":
            left = build.transpose(left)  # a dot product
        return self.sizes.mul([left, right])

    def kronecker(self, tree: Tree) -> sp.Basic:
        left, sign, right = self.visit_children(tree)
        if sign == "\\otimes":
            return build.kron(left, right)
        product = sp.Basic.__new__(sp.HadamardProduct, *self.sizes.align([left, right]))
        return product if shape_of(product) else build.mul(left, right)

    def divide(self, tree: Tree) -> sp.Basic:
        above, below = tree.children
        factors = self.visit_children(below)
        count = 1
        while count < len(factors) and not is_scalar(self.sizes.mul(factors[:count])):
            count += 1
        rest = factors[count:]
        could_divide = rest and (is_scalar(rest[0]) or is_scalar(self.sizes.mul(rest)))
        if could_divide and not (factors[0].is_Number and below.children[count].data == "function"):
            doubt = "the factors after a slash may or may not be in the denominator"
            if all(map(is_scalar, rest)) != self.takes_other("slash", doubt):
                count = len(factors)
                while not is_scalar(self.sizes.mul(factors[:count])):
                    count -= 1
        divisor = build.as_scalar(self.sizes.mul(factors[:count]))
        return self.sizes.mul([self.visit(above), build.inv(divisor), *factors[count:]])

    def fraction(self, tree: Tree) -> sp.Basic:
        above, below = self.visit_children(tree)
        if not is_scalar(below):
            raise UnsupportedError(f"cannot divide by {describe(below)}; write its inverse")
        return self.sizes.mul([above, build.inv(build.as_scalar(below))])

    def number(self, tree: Tree) -> sp.Basic:
        digits = payload(tree)
        if digits == "\\infty":
            return sp.oo
        if 8 % (number := sp.Rational(digits)).q:  # halves, quarters and eighths are meant exactly
            self.doubts.append(f"{digits} may be rounded")
        return number

    def factorial(self, tree: Tree) -> sp.Basic:
        if tree.children[0].data == "factorial":
            raise UnsupportedError("a double factorial is not supported")
        operand = build.as_scalar(self.visit(tree.children[0]))
        number = operand.doit() if operand.is_number else operand
        if not (number.is_Integer and 0 <= number <= MAX_FACTORIAL):
            raise UnsupportedError(f"a factorial is read only of the numbers 0 to {MAX_FACTORIAL}")
        return sp.factorial(number)

    def name(self, tree: Tree) -> sp.Basic:
        return lookup.value_of(self, payload(tree))

    def group(self, tree: Tree) -> sp.Basic:
        if len(tree.children) > 1:
            raise UnsupportedError("a list in brackets is not supported")
        return self.visit(tree.children[0])

    def root(self, tree: Tree) -> sp.Basic:
        degree, base = self.visit_children(tree)
        exponent = build.inv(self.scalar(degree.value[0])) if degree.value else sp.S.Half
        return build.power(self.sizes.square(base), exponent)

    def conjugate(self, tree: Tree) -> sp.Basic:
        [operand] = self.visit_children(tree)
        scope = self.scope
        if scope.complex and not scope.complex & set(scope.reach(operand)):
            self.doubts.append(f"a bar over {describe(operand)}, which is real, is not declared")
        if not scope.complex:
            self.doubts.append("a bar was taken for a conjugate; declare its symbol complex")
        return _conjugate(operand)

    def bars(self, tree: Tree) -> sp.Basic:
        [operand] = self.visit_children(tree)
        if is_scalar(operand):
            return sp.Abs(build.as_scalar(operand), evaluate=False)
        if 1 in (shape_of(operand) or ()):
            self.doubts.append(f"single bars round {describe(operand)} were taken for a norm")
            return build.power(functions.squared_norm(self, operand, ()), sp.S.Half)
        return build.det(self.sizes.square(operand))

    def norm(self, tree: Tree) -> sp.Basic:
        operand, closer = self.visit_children(tree)
        return build.power(functions.squared_norm(self, operand, closer.value), sp.S.Half)

    def inner_product(self, tree: Tree) -> sp.Basic:
        left, right = self.sizes.align(self.visit_children(tree))
        if (dual := self.dual(left)) != build.transpose(left):
            self.doubts.append("either side of a complex inner product may be the conjugated one")
        return build.trace(self.sizes.mul([dual, right]))

    def matrix(self, tree: Tree) -> sp.Basic:
        return self.sizes.block([self.visit_children(row) for row in tree.children])

    def cases(self, tree: Tree) -> sp.Basic:
        return relations.piecewise(self, payload(tree))

    def function(self, tree: Tree) -> sp.Basic:
        return functions.apply(self, payload(tree), tree.children[1])

    def law(self, tree: Tree) -> sp.Basic:
        return gaussians.value_of(self, payload(tree))

    def operator(self, tree: Tree) -> sp.Basic:
        operator, operand = payload(tree), tree.children[1]
        if operator.name == "sum":
            return sums.summation(self, operator, operand)
        if operator.name == "lim":
            return operators.limit(self, operator.sub, self.visit(operand))
        return operators.derivative(self, operator, operand)

    def subscript(self, tree: Tree) -> sp.Basic:
        operand, sub = self.visit_children(tree)
        if "=" in texts_of(sub.value):
            return operators.evaluated_at(self, operand, sub.value)
        return sums.entry(self, operand, sub.value)

    def superscript(self, tree: Tree) -> sp.Basic:
        base, sup = tree.children[0], payload(tree, 1)
        if texts_of(sup)[0] == "\\prime" and (primed := operators.primed(self, tree)) is not None:
            return primed
        if base.data == "norm" and spell(sup) in ("2", "4"):
            operand, closer = self.visit_children(base)
            square = functions.squared_norm(self, operand, closer.value)
            return square if spell(sup) == "2" else build.power(square, 2)
        value = self.visit(base)
        is_bracketed = base.data == "name" and closer_of(sup, 0) == len(sup) - 1
        if self.scope.is_document and is_bracketed and (shape_of(value) or len(sup) == 3):
            raise UnsupportedError(f"{describe(value)} has a label or a power, {spell(sup)}")
        return self.raised(value, sup)

    def raised(self, base: sp.Basic, sup: Atoms) -> sp.Basic:
        """`base` under a superscript: a transpose, an adjoint, a conjugate or a power."""
        texts = texts_of(sup)
        if texts == ["*"]:
            return self._starred(base)
        is_root = shape_of(base) and _ROOT_TRANSPOSE.fullmatch(" ".join(texts))
        if is_root and self._transposes(base, sup[-3]):
            return self.raised(build.power(self.sizes.square(base), sp.S.Half), sup[:-2])
        if _TRANSPOSE.fullmatch(" ".join(texts)) and self._transposes(base, sup[-1]):
            if texts[0] == "*":
                base = _conjugate(base)
            elif texts[0] == "-":
                base = build.inv(self.sizes.square(base))
            return build.adjoint(base) if texts[-1] == "H" else build.transpose(base)
        if len(sup) == 1 and not (sup[0].is_name or texts[0].isdigit() or sup[0].args):
            raise UnsupportedError(f"the superscript {spell(sup)} on {describe(base)} is not read")
        exponent = self.scalar(sup)
        if base.is_Rational and exponent.is_Rational:
            _check_power(base, exponent)
        if base is sp.E:
            return sp.exp(exponent, evaluate=False)
        if isinstance(base, sp.Pow) and base.exp == sp.S.Half and base.base.is_positive:
            return build.power(base.base, exponent / 2)
        if isinstance(base, sp.Abs) and exponent == 2:
            return self._squared_modulus(base.args[0])
        if is_scalar(base):
            base = build.as_scalar(base)
        return build.power(self.sizes.square(base), exponent)

    def _squared_modulus(self, operand: sp.Basic) -> sp.Basic:
        is_complex = self.dual(operand) != operand or operand.has(sp.Adjoint, sp.conjugate, sp.I)
        if is_complex or not all(s.is_Matrix or s.is_real for s in operand.free_symbols):
            return build.mul(operand, build.adjoint(operand))
        return build.power(operand, 2)

    def _starred(self, base: sp.Basic) -> sp.Basic:
        scope = self.scope
        if not (scope.has_adjoints or scope.complex & set(scope.reach(base))):
            raise UnsupportedError(f"the star on {describe(base)} is not declared or defined")
        if not is_scalar(base) and not scope.has_adjoints:
            self.doubts.append("a star on a matrix may be its adjoint or its conjugate")
            return build.adjoint(base)
        return _conjugate(build.as_scalar(base) if is_scalar(base) else base)

    def _transposes(self, base: sp.Basic, mark: Atom) -> bool:
        """Whether a mark is a transpose, or a power whose exponent happens to be named T."""
        shape = shape_of(base)
        if mark.text == "\\prime" and not shape and not base.has(sp.MatrixSymbol):
            raise UnsupportedError(f"the prime on {describe(base)} is not declared or defined")
        exponent = self.scope.expr(spell([mark])) if not mark.font else None
        if mark.text in self.indices or mark.text in self.numbered:
            return False
        if exponent is None or shape_of(exponent):
            return bool(shape) or mark.text != "t"
        if shape and (not same_size(*shape) or is_scalar(base)):
            return True
        if shape and mark.text != "t":
            if not self.scope.plain_t_transposes:
                self.doubts.append(f"{mark.text} is declared, so ^{mark.text} may be a power")
            return True
        return False


def _check_power(base: sp.Rational, exponent: sp.Number) -> None:
    if max(abs(base.p), base.q).bit_length() * abs(exponent) > MAX_BITS:
        raise LimitError(f"a power has more than {MAX_BITS:,} bits")


def _conjugate(expr: sp.Basic) -> sp.Basic:
    return build.transpose(build.adjoint(expr))
