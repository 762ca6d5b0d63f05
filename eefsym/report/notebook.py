"""How results look in Jupyter."""

import re

import sympy as sp

from eefsym.calculus import Optimum
from eefsym.derivation import Derivation, run
from eefsym.probability import ExponentialFamily, Gaussian
from eefsym.proof import Verdict
from eefsym.report import formulas
from eefsym.report.compose import compose
from eefsym.report.page import Remark
from eefsym.tex.printer import RELATIONS, Printer, latex
from eefsym.tex.printer_lines import chain_rows


def notebook_view(value: Verdict | Gaussian | ExponentialFamily | Optimum | Derivation) -> str:
    r"""LaTeX for a verdict, a Gaussian or a maximum; HTML for a derivation, with its verdicts.

    >>> print(notebook_view(Gaussian(0, sp.Symbol("s", positive=True))))
    $\displaystyle \mathcal{N}\left(0, s\right)$
    """
    match value:
        case Derivation():
            from eefsym.report.html import to_html

            return to_html(compose(run([value.document])), whole=False)
        case Verdict():
            text = _aligned(_verdict(value))
        case Optimum():
            show = Printer([sp.sympify(value.point), value.value]).doprint
            rows = (
                (rf"\operatorname{{arg\,{value.word}}}", sp.sympify(value.point)),
                (rf"\{value.word}", value.value),
            )
            table = [(name, f"= {show(expr)}") for name, expr in rows]
            table += [(_text("where") + r"\quad", show(need)) for need in value.conditions]
            text = _aligned(table)
        case _:
            text = latex(value)
    return rf"$\displaystyle {text}$"


def _verdict(verdict: Verdict) -> list[tuple[str, str]]:
    claim = verdict.claim
    printer = formulas.printer_for([claim])
    show = printer.doprint
    if claim.relation == "invertible":
        lines = [show(sp.Q.invertible(claim.lhs))]
    else:
        (rows,) = chain_rows(show(claim.lhs), [(RELATIONS[claim.relation], show(claim.rhs))])
        lines = [f"{left} {right}" for left, right in rows]
    remarks = [
        Remark("Given", formulas=tuple(map(show, claim.given))),
        Remark("Defined where", formulas=tuple(map(show, verdict.conditions))),
        *formulas.counterexample(printer, verdict, verdict.values or ()),
        Remark("Rules", "; ".join(verdict.rules)),
        Remark("Reason", "" if verdict.counterexample or verdict else verdict.detail),
    ]
    names = [rf"\textbf{{{verdict.status}}}\quad"] + [""] * (len(lines) - 1)
    table = list(zip(names, lines, strict=True))
    for remark in remarks:
        if body := _text(remark.text) if remark.text else r", \quad ".join(remark.formulas):
            table.append((_text(remark.label.lower()) + r"\quad", body))
    return table


def _text(prose: str) -> str:
    # MathJax and KaTeX disagree on escapes inside \text, so such characters are left out.
    return r"\text{" + re.sub(r"[\\{}$%&#^_~]", " ", prose) + "}"


def _aligned(rows: list[tuple[str, str]]) -> str:
    body = r" \\ ".join(f"{left} &{right}" for left, right in rows)
    return rf"\begin{{aligned}} {body} \end{{aligned}}"
