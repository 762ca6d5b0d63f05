"""One formula, from LaTeX to SymPy."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace as changed
from itertools import pairwise
from typing import TypeAlias

import sympy as sp

from eefsym import terms as t
from eefsym.algebra.claim import read_expression, subexpressions
from eefsym.algebra.shapes import shape_of
from eefsym.algebra.to_sympy import to_sympy
from eefsym.errors import InputError, UnsupportedError
from eefsym.reading.claims.attempts import ambiguities_in
from eefsym.reading.claims.drafts import Draft, Posed, pose
from eefsym.reading.meaning import forms, preparation
from eefsym.reading.meaning.declarations import Declaration, read_declarations
from eefsym.reading.meaning.notation import Notation
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import Statement, View, index_statements, kind_of
from eefsym.reading.meaning.text import read_text
from eefsym.reading.prose.outline import Outline, Passage, Setting
from eefsym.reading.prose.sayings import is_name
from eefsym.reading.syntax.parser import parse
from eefsym.reading.tree import Node, replace, rewrite, walk
from eefsym.tex.layout.atomizer import atomize
from eefsym.tex.printer_names import name_symbols
from eefsym.tex.source.macros import Expander
from eefsym.tex.source.mathematics import tidy
from eefsym.tex.source.tokens import FileLine, Token

Symbols: TypeAlias = str | sp.Basic | Iterable[str | sp.Basic] | Mapping[str, sp.Basic]

_PLACE = FileLine("formula", 1)
_FENCES = ("$", "$$", "\\[", "\\]", "\\(", "\\)")
_UNSEEN = "\N{ZERO WIDTH SPACE}"
_ANYTHING = forms.name("?value")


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
        raise type(error)(error.cause.replace(_UNSEEN, "")) from None


def _parse(text: str, symbols: Symbols) -> sp.Basic:
    expander = Expander()
    tokens = expander.expand_text(text, _PLACE)
    items = [symbols] if isinstance(symbols, str | sp.Basic | Mapping) else list(symbols)
    lines = [line for item in items if isinstance(item, str) for line in item.splitlines()]
    comments = [line.lstrip("% ").removeprefix("eefsym:") for line in lines]
    comments += [token.text[1:] for token in tokens if token.text[0] == "%"]
    declarations = [
        each
        for comment in comments
        for each in read_declarations(expander.expand_text(comment, _PLACE), _PLACE)
    ]
    named = dict(_named(items, expander))
    declarations += [
        Declaration(
            (name,),
            "matrix" if shape_of(expr) else "scalar",
            _PLACE,
            (),
            frozenset({"complex"} if expr.is_Symbol and not expr.is_real else ()),
        )
        for name, expr in named.items()
    ]
    passage = Passage(
        (_syntax(token for token in tokens if token.text[0] != "%"),), (), 0, Setting()
    )
    whole = read_text(Outline(passages=[passage]), [(0, each) for each in declarations])
    view, (formula,) = whole.view(0, Setting()), whole.sides[passage]
    if reason := formula.text if formula.op == "fault" else "".join(whole.gaps.get(passage, ())):
        raise UnsupportedError(reason)
    notation = Notation(view.usage)
    stand_ins = {
        expr: forms.name(_stand_in(expr, place))
        for place, expr in enumerate(
            dict.fromkeys(
                [
                    *named.values(),
                    *(
                        size
                        for expr in named.values()
                        for size in shape_of(expr) or ()
                        if not size.is_Integer
                    ),
                ]
            )
        )
    }
    said = index_statements(
        _statement(expr, stand_ins, forms.has(formula, "H", "conj")) for expr in stand_ins
    )
    view = changed(view, statements=view.statements | said)
    table = {notation.read(name): stand_ins[expr] for name, expr in named.items()}
    formula = replace(formula, table)
    exponent = replace(forms.name("T"), table)
    if view.usage.ever("declared", "T"):
        formula = rewrite(formula, lambda node: _power_or_transpose(node, exponent, view))
    sources = {name.text: expr for expr, name in stand_ins.items()}
    if formula.op != "relation":
        return _written(_posed(Draft(_ANYTHING, "=", formula), view).args[1], sources)
    pairs = zip(pairwise(formula.args), formula.text.split(), strict=True)
    relations = [_relation(left, sign, right, view, sources) for (left, right), sign in pairs]
    return sp.And(*relations) if relations[1:] else relations[0]


def _power_or_transpose(node: Node, exponent: Node, view: View) -> Node:
    """Where T is a symbol, `a^T` is a power of a scalar, and may be one of a square matrix."""
    if node.text != "or power" or node.args[0].op != "name":
        return node
    said = view.describe(node.args[0])
    if said.shape and said.shape[0] == said.shape[1]:
        raise UnsupportedError(f"{spelled(node)} may be a power; write ^\\top for the transpose")
    return node if said.is_array else forms.power(node.args[0], exponent)


def _syntax(tokens: Iterable[Token]) -> Node:
    return parse(atomize(tidy([token for token in tokens if token.text not in _FENCES])[0]))


def _named(items: list, expander: Expander) -> Iterator[tuple[Node, sp.Basic]]:
    """The names by which the formula may call each SymPy symbol or expression."""
    exprs = [
        item if isinstance(item, sp.Basic) else read_expression(item)
        for item in items
        if not isinstance(item, str | Mapping)
    ]
    found = [
        node for node in subexpressions(*exprs) if isinstance(node, sp.Symbol | sp.MatrixSymbol)
    ]
    found += [
        symbol for node in found for size in shape_of(node) or () for symbol in size.free_symbols
    ]
    symbols = sorted(set(found), key=sp.default_sort_key)
    texts = {symbol.name: symbol for symbol in symbols} | {
        str(name): symbol for symbol, name in name_symbols(symbols).items()
    }
    for mapping in (item for item in items if isinstance(item, Mapping)):
        texts |= {str(key): read_expression(value) for key, value in mapping.items()}
    for text, expr in texts.items():
        try:
            name = _syntax(expander.expand_text(text, _PLACE))
        except InputError:
            continue
        if is_name(name) or (name.op == "run" and all(each.op == "symbol" for each in name.args)):
            yield name, expr


def _stand_in(expr: sp.Basic, place: int) -> str:
    """A name that no other has, and that an error message shows as the expression."""
    return re.sub(r"[^\w+-]", "", str(expr)) + _UNSEEN * (place + 1)


def _statement(expr: sp.Basic, stand_ins: Mapping[sp.Basic, Node], is_complex: bool) -> Statement:
    if not (shape := shape_of(expr)):
        kinds = ("real", "integer", "positive") if expr.is_real else ()
        properties = frozenset(kind for kind in kinds if getattr(expr, "is_" + kind))
        return Statement(
            stand_ins[expr], 0, None, "scalar", None, properties or frozenset({"complex"})
        )
    rows, cols = (stand_ins.get(size) or forms.number(int(size)) for size in shape)
    return Statement(
        stand_ins[expr],
        0,
        None,
        kind_of((rows, cols)),
        (rows, cols),
        frozenset({"complex" if is_complex else "real"}),
    )


def _posed(draft: Draft, view: View) -> t.Term:
    """The statement of a draft whose names are all declared, and which has just one reading."""
    for name in (
        name
        for side in preparation.with_entries(draft.formulas, view)
        for name in forms.free_names(side)
    ):
        if (
            name != _ANYTHING
            and view.describe(name).source != "declared"
            and not name.text.startswith("\\text")
        ):
            raise InputError(f"{spelled(name)} is not declared")
    posed = pose(draft, view, is_strict=True)
    for kind in ambiguities_in(draft, posed):
        if kind in ("power after det", "reach of a derivative", "reach of tr"):
            continue
        try:
            other: Posed | None = pose(
                changed(draft, flipped=frozenset({kind})), view, is_strict=True
            )
        except InputError:
            other = None
        if other and other.goal.statement is not posed.goal.statement:
            raise UnsupportedError(f"the {kind} is ambiguous here; add brackets")
    if any(node.text == "unnamed" for node in walk(*posed.shaped.statements)):
        raise UnsupportedError("the norm of a matrix is ambiguous without _F")
    unknown = [node for node in walk(*posed.shaped.statements) if node.op == "unknown"]
    sizes = {size for each in view.statements.values() for size in each[0].shape or ()} - {
        forms.ONE
    }
    if unknown and len(sizes) == 1:
        return pose(
            changed(draft, sizes=tuple((node, next(iter(sizes))) for node in unknown)), view
        ).goal.statement
    if unknown:
        raise UnsupportedError("nothing settles the size of I or 0; write it as a subscript")
    return posed.goal.statement


def _relation(
    left: Node, sign: str, right: Node, view: View, sources: Mapping[str, sp.Basic]
) -> sp.Basic:
    kinds = {"=": sp.Eq, "\\neq": sp.Ne, "<": sp.Lt, ">": sp.Gt, "\\leq": sp.Le, "\\geq": sp.Ge}
    if sign not in kinds:
        raise UnsupportedError(f"the relation {sign} is not read")
    sides = _posed(Draft(left, "=", right), view).args
    return kinds[sign](*(_written(side, sources) for side in sides), evaluate=False)


def _written(term: t.Term, sources: Mapping[str, sp.Basic]) -> sp.Basic:
    symbols = t.Goal(t.EQ(term, term)).sizes | term.symbols
    return to_sympy(
        term, {each: sources[each.data[0]] for each in symbols if each.data[0] in sources}
    )
