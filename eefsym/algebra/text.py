"""An expression as one line of a message."""

import sympy as sp
from sympy.printing.str import StrPrinter


class _AsWritten(StrPrinter):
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
