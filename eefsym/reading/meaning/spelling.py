"""A formula as it is meant, spelled as LaTeX for names, reasons and hints."""

import re
from functools import lru_cache

from eefsym.reading.meaning import forms
from eefsym.reading.tree import CACHED_NODES, Node, replace
from eefsym.tex.layout.atoms import in_plain_latex

_TEMPLATES = {
    "div": "\\frac{{{}}}{{{}}}",
    "bars": "|{}|",
    "norm": "\\|{}\\|",
    "inner": "\\langle {}, {}\\rangle",
    "deriv": "\\frac{{\\partial {}}}{{\\partial {}}}",
    "either": "{}",
    "differential": "d({})",
    "at": "\\left.{}\\right|_{{{}={}}}",
    "normal": "N({}, {})",
    "gaussian": "N({}; {}, {})",
    "delta": "\\delta_{{{},{}}}",
    "kron": "({}) \\otimes ({})",
    "hadamard": "({}) \\odot ({})",
    "cross": "({}) \\times ({})",
    "skew": "[{}]_{{\\times}}",
    "rest": "\\dots",
    "zeros": "0",
    "average": "E_{{{1}}}[{0}]",
    "order": "O({})",
    "constant": "\\mathrm{{const}}",
    "drawn": "{}",
    "unit": "e_{{{}}}",
    "convolution": "{} * {}",
    "either sign": "\\pm {}",
    "identity": "I",
    "ones": "1",
    "pi": "\\pi",
    "imaginary": "j",
    "infinity": "\\infty",
    "dots": "\\dots",
}
_MOMENTS = {"E": "E", "cov": "\\mathrm{Cov}"}
_MARKS = {"T": "T", "H": "H", "conj": "*"}


@lru_cache(maxsize=CACHED_NODES)
def spelled(node: Node) -> str:
    r"""The LaTeX for a formula.

    >>> x = forms.name("x_{#}", forms.add(forms.name("k"), forms.ONE))
    >>> spelled(forms.mul(forms.TWO, forms.transpose(x)))
    '2x_{k+1}^{T}'
    """
    if node.op == "table":
        return _with_dots(node)
    if node.op in ("sum", "prod") and (renamed := _with_a_plain_index(node)) != node:
        return spelled(renamed)
    parts = [spelled(arg) for arg in node.args]
    if node.op in ("name", "measure"):
        filling = iter(parts)
        return in_plain_latex(re.sub(r"(?<!\\)#", lambda _: next(filling, ""), node.text))
    if node.op == "matrix":
        rows = (" & ".join(map(spelled, row.args)) for row in node.args)
        return "\\begin{bmatrix}" + " \\\\ ".join(rows) + "\\end{bmatrix}"
    if node.op in ("number", "unknown"):
        return node.text
    if node.op == "add":
        return "+".join(parts).replace("+-", "-")
    if node.op == "neg":
        return "-" + _bracketed(node.args[0], "add")
    if node.op == "mul":
        firsts = (_bracketed(arg, "add", "neg", "sum", "prod") for arg in node.args[:-1])
        factors = " ".join([*firsts, _bracketed(node.args[-1], "add", "neg")])
        return re.sub(r"(\\[a-zA-Z]+ (?=[a-zA-Z])|\d (?=\d))| ", r"\1", factors)
    if node.op == "pow" or node.op in _MARKS:
        base = _bracketed(node.args[0], "add", "neg", "mul", "div", "pow", "sum", *_MARKS)
        return f"{base}^{{{_MARKS.get(node.op) or parts[1]}}}"
    if node.op == "relation":
        signs = (*node.text.split(), "")
        return " ".join(each for pair in zip(parts, signs, strict=True) for each in pair).strip()
    if node.op in ("sum", "prod", "int", "opt"):
        return _with_variable(node)
    if node.op in _MOMENTS:
        label = "".join(node.args[-1].text.partition("_{")[1:])
        given, head = parts[-1].removesuffix(label), _MOMENTS[node.op] + label
        return f"{head}[{', '.join(parts[:-1])}{given and ' | ' + given}]"
    if (node.op, node.text) == ("fn", "factorial"):
        return f"({parts[0]})!"
    if node.op == "cases" and node.args[0].text + node.args[-2].text == "10":
        return f"\\mathbb{{1}}[{parts[1]}]"
    if node.op == "entry":
        return f"({parts[0]})_{{{','.join(parts[1:])}}}"
    if node.op == "norm" and (node.text in ("1", "inf", "p") or _is_named_matrix_norm(node)):
        order = {"inf": "\\infty", "p": parts[-1]}.get(node.text, node.text)
        return f"\\|{parts[0]}\\|_{{{order}}}"
    if node.op in _TEMPLATES:
        return _TEMPLATES[node.op].format(*parts)
    word = node.text if node.op == "fn" else node.op
    head = "\\Gamma" if word == "gamma" else f"\\mathrm{{{word}}}"
    return f"{head}({', '.join(parts)})"


def _with_dots(table: Node) -> str:
    """An array that has a formula for its entries, by its corners."""
    body, row, rows, column, columns = table.args

    def line(at: Node) -> str:
        ends = dict.fromkeys((forms.ONE, columns))
        entries = (forms.substitute(body, {row: at, column: each}) for each in ends)
        return " & \\dots & ".join(map(spelled, entries))

    lines = " \\\\ \\vdots \\\\ ".join(map(line, dict.fromkeys((forms.ONE, rows))))
    return f"\\begin{{bmatrix}}{lines}\\end{{bmatrix}}"


def _with_a_plain_index(total: Node) -> Node:
    """A sum with dots gets a made-up index such as i'. Any unused letter reads better."""
    body, index, *ends = total.args
    taken = {each.text for each in forms.names_in(total)}
    letter = next((each for each in "ijklm" if each not in taken), None)
    if not letter or index.text == forms.original(index.text):
        return total
    return total.having(replace(body, {index: forms.name(letter)}), forms.name(letter), *ends)


def _with_variable(node: Node) -> str:
    body, variable = _bracketed(node.args[0], "add"), spelled(node.args[1])
    if node.op == "opt":
        word, _, region = node.text.partition("_")
        return f"\\mathrm{{{word}}}_{region} {body}"
    first, last = map(spelled, node.args[2:]) if node.args[2:] else ("", "")
    if node.op == "int":
        limits = f"_{{{first}}}^{{{last}}}" if last else node.text and f"_{{{node.text}}}"
        return f"\\int{limits} {body} d{variable}"
    # A sum over the values of x is held as one over a list of them.
    mark = f"^{{<{variable}>}}"
    if found := re.search(rf"(\\mathbf\{{\w\}}|\\?[a-zA-Z]+){re.escape(mark)}", body):
        return f"\\{node.op}_{{{found[1]}}} {body.replace(mark, '')}"
    is_open = node.args[3].op == "extent" or last.startswith("|")
    limits = f"_{{{variable}}}" if is_open else f"_{{{variable}={first}}}^{{{last}}}"
    return f"\\{node.op}{limits} {body}"


def _bracketed(node: Node, *loose: str) -> str:
    return f"({spelled(node)})" if node.op in loose else spelled(node)


def _is_named_matrix_norm(norm: Node) -> bool:
    names = forms.free_names(norm)
    return norm.text in ("2", "F") and bool(names) and forms.is_capital(names[-1].text)
