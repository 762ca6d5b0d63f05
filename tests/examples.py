"""Small derivations that the tests of reports, commands and the plug-in share."""

HEADER = """\
import sympy as sp
import eefsym as ee
d = ee.Derivation("Traces")
n = sp.Symbol("n", integer=True, positive=True)
A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
"""
# The first step after the header is on line 6.
TRUE = 'd.step("cyclic", sp.Trace(A * B), sp.Trace(B * A))\n'
FALSE = 'd.step("swap", (A * B).T, A.T * B.T)\n'
CITED = 'd.cite("lore", "Taken on trust.")\n'
MISPRINT = 'd.misprint("E1", (A * B).T, printed=A.T * B.T, corrected=B.T * A.T)\n'
CHAIN = """\
line = d.chain("square", (A + B) ** 2, given=[sp.Eq(A * B, B * A)])
line.equals(A**2 + A * B + B * A + B**2, "Multiply out.")
line.equals(A**2 + 2 * A * B + B**2)
"""
NUMERIC = """\
s, x = sp.Symbol("s", positive=True), sp.MatrixSymbol("x", n, 1)
law = ee.Gaussian(0, s * sp.Identity(n))
d.plot("Growth", {"square": s**2}, over=(s, 0, 2))
d.montecarlo("power", n * s, mean_of=sp.Trace(x.T * x), over={x: law}, at=[{n: 2, s: 3}])
"""

# Its steps are on lines 6, 7 and 8: true, false, and true again.
PAPER = r"""\documentclass{article}
% eefsym: n: size
% eefsym: A, B: matrix n x n
\begin{document}
\begin{align}
(A + B)^T B &= A^T B + B^T B \\
            &= (B^T A - B^T B)^T \\
            &= A^T B - B^T B
\end{align}
\end{document}
"""


def write(folder, *steps, name="model.py"):
    path = folder / name
    path.write_text(HEADER + "".join(steps), encoding="utf-8")
    return path


def write_paper(folder, text=PAPER, name="paper.tex"):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return path
