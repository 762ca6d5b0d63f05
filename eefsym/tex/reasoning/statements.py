"""What a document says of its symbols outside its steps: laws, sets, and relations in the prose."""

from collections.abc import Sequence

import sympy as sp

from eefsym.derivation import Assumed, Definition
from eefsym.errors import InputError, UnsupportedError
from eefsym.tex.faults import contained
from eefsym.tex.formula import gaussians
from eefsym.tex.formula.dependence import letters
from eefsym.tex.formula.names import whole_name
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.relations import read_relations
from eefsym.tex.formula.scope import Scope, Supposition, UndeclaredError, is_symbol
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import Atom, Atoms, spell, split, texts_of, walk
from eefsym.tex.layout.chains import Chain
from eefsym.tex.reasoning.hypotheses import MARK_IT

_IF_COMPLEX = {"symmetric": "hermitian", "orthogonal": "unitary"}


def entry(
    scope: Scope, chain: Chain, index: int, is_given: bool, fields: dict
) -> Definition | Assumed:
    r"""The entry for a relation such as \sim or \in. Of a free symbol, it is a hypothesis."""
    sign, name = chain.relations[index].text, whole_name(chain.sides[index])
    symbol = scope.expr(name.key) if name else None
    if sign == "\\sim" and symbol in scope.laws:
        law = gaussians.read_law(Formula(scope), tuple(chain.sides[index + 1]), symbol)
        if law == scope.laws[symbol]:
            return Definition(text="the law that is declared", **fields)
        raise UnsupportedError(f"this is not written as the law that {symbol} is declared to have")
    if sign == "\\sim" and symbol is not None:
        scope.of_unknown_law.add(symbol)
    if is_given:
        return Definition(text="taken as given", **fields)
    if name and index == 0 and symbol not in scope.definitions and sign in ("\\sim", "\\in"):
        return Assumed(reason=f"this is not checked; if it is a hypothesis, {MARK_IT}", **fields)
    raise UnsupportedError(f"{sign} is not checked")


def note_unread(scope: Scope, left: Sequence[Atom], right: Sequence[Atom]) -> None:
    """After an unread equation for a free symbol, that symbol is no longer known to be free.

    A list of its entries, written with dots, says nothing of it.
    """
    name = whole_name(left)
    symbol = scope.expr(name.key) if name else None
    is_free = symbol is not None and scope.free(symbol) == [symbol]
    if is_free and "\\dots" not in texts_of(walk(right)):
        line = left[0].place.line
        scope.doubts.setdefault(symbol, f"the equation for {symbol} on line {line} is unread")
        scope.arguments.setdefault(symbol, set()).update(letters(spell(right)))


def note_remark(scope: Scope, atoms: Atoms) -> None:
    """Let later steps rest on the relations of some inline mathematics."""
    name = whole_name(split(atoms, "\\sim")[0]) if "\\sim" in texts_of(atoms) else None
    if name and (symbol := scope.expr(name.key)) is not None and symbol not in scope.laws:
        scope.of_unknown_law.add(symbol)
    sides = split(atoms, *words.RELATIONS)
    signs = [atom for atom in atoms if atom.text in words.RELATIONS]
    if len(sides) != len(signs) + 1:
        return
    for left, sign, right in zip(sides, signs, sides[1:], strict=False):
        try:
            with contained():
                _suppose(scope, left, sign, right)
        except InputError as error:
            if sign.text in words.EQUALS and not isinstance(error, UndeclaredError):
                note_unread(scope, left, right)


def note_properties(scope: Scope, atoms: Atoms, properties: Sequence[str]) -> None:
    """Let later steps rest on what the words around the name of a square matrix suggest of it."""
    names = map(whole_name, split(split(atoms, *words.RELATIONS)[0], ",")) if properties else ()
    for name in filter(None, names):
        matrix = scope.expr(name.key)
        if (
            isinstance(matrix, sp.MatrixSymbol)
            and matrix.is_square
            and matrix in scope.free(matrix)
        ):
            for word in properties:
                is_complex = scope.may_be_complex or matrix in scope.complex
                said = _IF_COMPLEX.get(word, word) if is_complex else word
                relation, line = getattr(sp.Q, said)(matrix), atoms[0].place.line
                if relation not in scope.givens_for(matrix):
                    scope.suppose(Supposition(relation, f"{name.key} is {said}", line))


def _suppose(scope: Scope, left: Atoms, sign: Atom, right: Atoms) -> None:
    [relation] = read_relations(Formula(scope, scope.may_be_complex), [*left, sign, *right])
    is_equation = relation.is_Equality and relation.lhs != relation.rhs
    if is_equation and spell(left) in scope.examples:
        scope.examples[spell(left)] = sign.place  # so it belongs to no section
    is_value = is_equation and is_symbol(relation.lhs) and not scope.free(relation.rhs)
    source = f"{spell(left)} {sign.text} {spell(right)}"
    scope.suppose(Supposition(relation, source, sign.place.line, lasting=not is_value))
