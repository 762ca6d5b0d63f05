"""An expression as one line of a message."""

import sympy as sp
from flint import fmpq
from sympy.core.function import AppliedUndef
from sympy.printing.str import StrPrinter


class TextPrinter(StrPrinter):
    """What all of eefsym's plain text has in common."""

    def _print_Rational(self, number: sp.Rational) -> str:
        return str(fmpq(number.p, number.q))  # Python's own integers print only 4,300 digits

    _print_Integer = _print_Rational

    def _print_Function(self, call: sp.Function) -> str:
        """A conditional density has a bar, which tells p(x | t) from p(x, t)."""
        if not isinstance(call, AppliedUndef):
            return str(super()._print_Function(call))
        texts = [self._print(arg) for arg in call.args]
        bar = len(texts) - getattr(call.func, "conditioned", 0)
        groups = (", ".join(group) for group in (texts[:bar], texts[bar:]) if group)
        return f"{call.name}({' | '.join(groups)})"


class _AsWritten(TextPrinter):
    """SymPy's printer evaluates a product of matrices to find its sign, which may fail."""

    def _print_MatMul(self, expr: sp.MatMul) -> str:
        text = "*".join(self._operand(factor) for factor in expr.args)
        return "-" + text[3:] if text.startswith("-1*") else text

    def _print_MatAdd(self, expr: sp.MatAdd) -> str:
        return " + ".join(map(self._print, expr.args)).replace("+ -", "- ")

    def _print_Transpose(self, expr: sp.Transpose) -> str:
        return self._base(expr.args[0]) + ".T"

    def _print_MatPow(self, expr: sp.MatPow) -> str:
        exponent = self._print(expr.exp)
        return self._base(expr.base) + (
            f"**{exponent}" if exponent.isalnum() else f"**({exponent})"
        )

    _print_Inverse = _print_MatPow

    def _operand(self, factor: sp.Basic) -> str:
        text = self._print(factor)
        is_quotient = not factor.is_Matrix and "/" in text
        return f"({text})" if isinstance(factor, sp.Add) or is_quotient else text

    def _base(self, base: sp.Basic) -> str:
        text = self._print(base)
        return f"({text})" if isinstance(base, sp.Add | sp.Mul | sp.MatPow) else text


def abridged(expr: sp.Basic, width: int = 100) -> str:
    """The expression as written, cut to `width` characters."""
    text = " ".join(_AsWritten().doprint(expr).split())
    return text if len(text) <= width else text[: width - 3] + "..."
