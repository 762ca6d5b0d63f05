"""Formulas as one line of plain text, for terminals and JSON."""

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.precedence import PRECEDENCE

from eefsym.algebra.shapes import shape_of
from eefsym.algebra.text import TextPrinter
from eefsym.tex.printer import property_name
from eefsym.tex.printer_names import member_name
from eefsym.tex.printer_order import is_inner_product


def plain(expr: sp.Basic) -> str:
    """Python's notation for a formula as it is written, with shorter matrices and predicates.

    >>> A = sp.MatrixSymbol("A", 2, 2)
    >>> plain(sp.Q.positive_definite(A.T * A)), plain(sp.eye(2) / 2)
    ('A.T*A positive definite', '[[1/2, 0], [0, 1/2]]')
    >>> plain(sp.Function("x_{.}")(0)), plain(sp.Function("C(.)")(0))  # members of families
    ('x_{0}', 'C(0)')
    >>> a, b, c = sp.symbols("a b c")
    >>> plain(sp.Mul(a, sp.Pow(b * c, -1, evaluate=False), evaluate=False))
    'a/(b*c)'
    """
    try:
        return _PlainPrinter().doprint(expr)
    except Exception as error:  # a fault of SymPy's printer must not cost the other steps
        return f"(cannot be shown: {error!r})"


def by_hand(expr: sp.Basic) -> str:
    r"""The same for reading alone: no minus leads a sum, and names lose their backslashes.

    >>> by_hand(sp.Symbol("b") - sp.Symbol(r"\alpha") ** 2)
    'b - alpha^2'
    """
    return _HandPrinter().doprint(expr).replace("**", "^").replace("\\", "")


class _PlainPrinter(TextPrinter):
    def _print_MatrixBase(self, matrix: sp.MatrixBase) -> str:
        return self._print(matrix.tolist())

    def _print_BlockMatrix(self, matrix: sp.BlockMatrix) -> str:
        return self._print(matrix.blocks)

    def _print_ImaginaryUnit(self, _: sp.Basic) -> str:
        return "i"  # I is the identity.

    def _print_Function(self, call: sp.Function) -> str:
        is_named = isinstance(call, AppliedUndef) and "." in call.name
        member = is_named and member_name(call.name, list(map(self._print, call.args)))
        return member[1:-1] if member else super()._print_Function(call)

    def _print_Trace(self, trace: sp.Trace) -> str:
        return f"{'' if is_inner_product(trace) else 'tr'}({self._print(trace.arg)})"

    def _print_Determinant(self, determinant: sp.Determinant) -> str:
        return f"det({self._print(determinant.arg)})"

    def _print_ZeroMatrix(self, zeros: sp.ZeroMatrix) -> str:
        return f"zeros({self.stringify(zeros.shape, ', ')})"

    def _print_OneMatrix(self, ones: sp.OneMatrix) -> str:
        return f"ones({self.stringify(ones.shape, ', ')})"

    def _print_MatAdd(self, total: sp.MatAdd) -> str:
        first, *rest = map(self._print, total.args)
        return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in rest)

    def _print_Mul(self, product: sp.Mul) -> str:
        """SymPy would bracket a denominator twice, if that is a product which was not cleared."""
        text = str(super()._print_Mul(product))
        for factor in product.args:
            if factor.is_Pow and factor.exp == -1 and factor.base.is_Mul and "/((" in text:
                below = self._print(factor.base)
                text = text.replace(f"/(({below}))", f"/({below})")
        return text

    def _print_MatMul(self, product: sp.MatMul) -> str:
        # SymPy's method multiplies the scalars out, which would hide a factor k/k.
        texts = [self._factor(factor, index == 0) for index, factor in enumerate(product.args)]
        text = "*".join(texts)
        return "-" + text[3:] if text.startswith("-1*") else text

    def _factor(self, factor: sp.Basic, is_first: bool) -> str:
        is_leading_scalar = is_first and not shape_of(factor) and not factor.is_Add
        return (
            self._print(factor)
            if is_leading_scalar
            else self.parenthesize(factor, PRECEDENCE["Mul"])
        )

    def _print_Relational(self, relation: sp.core.relational.Relational) -> str:
        sign = "=" if relation.rel_op == "==" else relation.rel_op
        return f"{self._print(relation.lhs)} {sign} {self._print(relation.rhs)}"

    def _print_AppliedPredicate(self, fact: sp.AppliedPredicate) -> str:
        return f"{self.stringify(fact.arguments, ', ')} {property_name(fact.function)}"


class _HandPrinter(_PlainPrinter):
    def _print_Add(self, total: sp.Add) -> str:
        terms = total.args if total.is_Matrix else total.as_ordered_terms()
        texts = sorted(map(self._print, terms), key=lambda text: text.startswith("-"))
        return " + ".join(texts).replace("+ -", "- ")

    _print_MatAdd = _print_Add
