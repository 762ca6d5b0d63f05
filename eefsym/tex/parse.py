"""One formula, from LaTeX to SymPy."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import read_expression
from eefsym.errors import InputError, UnsupportedError
from eefsym.tex.formula.names import whole_name
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.relations import read_relations
from eefsym.tex.formula.scope import Constant, Scope, Value, symbols_in
from eefsym.tex.formula.sizes import open_sizes
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atomizer import atomize
from eefsym.tex.layout.atoms import Atoms, split, texts_of, walk
from eefsym.tex.printer_names import name_symbols
from eefsym.tex.reasoning.declarations import declare, read_declarations
from eefsym.tex.source.macros import Expander
from eefsym.tex.source.tokens import Place

Symbols: TypeAlias = str | sp.Basic | Iterable[str | sp.Basic] | Mapping[str, sp.Basic]

_PLACE = Place("formula", 1)
_LAYOUT = ("$$", "\\[", "\\]", "\\(", "\\)", "&", "\\\\", "\\quad", "\\indent")


def parse_latex(text: str, symbols: Symbols = ()) -> sp.Basic:
    r"""Read one formula, or one relation, as SymPy. Nothing is cancelled or reordered.

    `symbols` says what the names are: declarations as in a document; SymPy symbols, typed as
    `latex` prints them or by their bare names; or a dict from LaTeX to expressions. `text` may also
    hold `% eefsym:` comments and macro definitions. What is ambiguous or undeclared is an error.

    >>> parse_latex("AB - BA", "n: size; A, B: matrix n x n")
    A*B - B*A
    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> parse_latex(r"\log|\mathbf{I} + C|", [sp.MatrixSymbol("C", n, n)])
    log(Determinant(I + C))
    """
    if not isinstance(text, str):
        raise InputError(f"parse_latex reads text, not {type(text).__name__}")
    try:
        return _parse(text, symbols)
    except InputError as error:
        raise type(error)(error.cause) from None


def _parse(text: str, symbols: Symbols) -> sp.Basic:
    expander, scope = Expander(), Scope()
    tokens = expander.expand_text(text, _PLACE)
    atoms = atomize(token for token in tokens if token.text[0] != "%")
    marks = [texts_of(atom.args[0]) for atom in walk(atoms) if atom.text == "^"]
    scope.has_adjoints = scope.may_be_complex = ["H"] in marks or ["-", "H"] in marks
    items = [symbols] if isinstance(symbols, str | sp.Basic | Mapping) else list(symbols)
    _name_expressions(scope, expander, items)
    lines = [line for item in items if isinstance(item, str) for line in item.splitlines()]
    comments = [line.lstrip("% ").removeprefix("eefsym:") for line in lines]
    for comment in comments + [token.text[1:] for token in tokens if token.text[0] == "%"]:
        for declaration in read_declarations(expander.expand_text(comment, _PLACE), _PLACE):
            declare(scope, declaration)
    scope.meanings.setdefault("\\mathbf{I}", Constant("identity"))
    scope.meanings.setdefault("\\mathbf{1}", Constant("ones"))
    return _read(Formula(scope, scope.has_adjoints), atoms)


def _name_expressions(scope: Scope, expander: Expander, items: list) -> None:
    exprs = [item for item in items if not isinstance(item, str | Mapping)]
    symbols = symbols_in(*(e if isinstance(e, sp.Basic) else read_expression(e) for e in exprs))
    named = {symbol.name: symbol for symbol in symbols}
    named |= {str(name): symbol for symbol, name in name_symbols(symbols).items()}
    for mapping in (item for item in items if isinstance(item, Mapping)):
        named |= {str(key): read_expression(value) for key, value in mapping.items()}
    for text, expr in named.items():
        if name := whole_name(atomize(expander.expand_text(text, _PLACE))):
            is_identity = isinstance(expr, sp.Identity)
            meaning = Constant("identity", expr.shape) if is_identity else Value(expr)
            scope.meanings[name.key] = meaning
            scope.longest_stem = max(scope.longest_stem, len(name.stem))
            if isinstance(expr, sp.Symbol) and not expr.is_real:
                scope.complex.add(expr)


def _read(formula: Formula, atoms: Atoms) -> sp.Basic:
    kept = [atom for atom in atoms if atom.text not in _LAYOUT]
    while kept and kept[-1].text in (".", ",", ";"):
        kept.pop()
    if len(split(kept, *words.RELATIONS)) > 1:
        relations = read_relations(formula, kept)
        result = sp.And(*relations) if relations[1:] else relations[0]
    else:
        result = formula.settled(formula.read(kept))
    if formula.doubts:
        raise UnsupportedError(f"ambiguous: {formula.doubts[0]}")
    zeros = [zero for zero in result.atoms(sp.ZeroMatrix) if not open_sizes(zero.rows)]
    columns = open_sizes(*(zero.cols for zero in zeros))  # 0_n is a vector, if use allows
    result = build.substitute(result, dict.fromkeys(columns, sp.S.One))
    if open_sizes(result):
        if len(formula.scope.sizes) != 1:
            raise UnsupportedError("nothing settles the size of I or 0; write it as a subscript")
        result = build.substitute(result, dict.fromkeys(open_sizes(result), *formula.scope.sizes))
    return result
