"""Declarations to paste for a document's undeclared names.

Type suggests each name's kind, and prose such as `$H \\in R^{m \\times n}$` its shape. The
equations are then read with the remaining sizes open, so that use settles which are equal.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import count, pairwise

import sympy as sp

from eefsym.algebra.shapes import shape_of
from eefsym.errors import InputError
from eefsym.tex.faults import contained
from eefsym.tex.formula.names import Name, take_scripts, whole_name
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.scope import Constant, Meaning, Scope, UndeclaredError, Unknown, Value
from eefsym.tex.formula.sizes import open_sizes
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atomizer import atomize
from eefsym.tex.layout.atoms import Atom, Atoms, spell, split, texts_of, walk
from eefsym.tex.layout.chains import Chain
from eefsym.tex.reasoning.declarations import declare, read_declarations
from eefsym.tex.reasoning.definitions import target_of
from eefsym.tex.source.displays import Display
from eefsym.tex.source.tokens import Place, tokenize

MAX_NAMES = 300

_TRANSPOSES = ("T", "H", "\\top", "\\prime")


def propose_declarations(chains: Sequence[Chain], inline: Sequence[Display], scope: Scope) -> str:
    """`% eefsym:` lines for the names that `scope` lacks. It is changed on the way."""
    for key, meaning in list(scope.meanings.items()):
        if isinstance(meaning, Unknown):
            del scope.meanings[key]
    guesser = _Guesser(scope, [side for chain in chains for side in chain.sides], inline)
    for chain in chains:
        if chain.role == "claim" and chain.relations:
            with suppress(InputError), contained():
                guesser.read(chain)
    return guesser.declarations()


class _Guesser:
    def __init__(self, scope: Scope, sides: list[list[Atom]], inline: Sequence[Display]) -> None:
        self._scope = scope
        self._formula = Formula(scope)
        self._guesses: dict[str, Meaning] = {}
        self._just_guessed: set[str] = set()
        self._stated = dict(_stated_shapes(inline))
        atoms = [atom for side in sides for atom in walk(side)]
        self._letters = {atom.text for atom in atoms}
        self._has_bold = any(atom.font == "bold" for atom in atoms)
        self._vectors, self._sizes, self._positive = _usage(sides)

    def read(self, chain: Chain) -> None:
        name = whole_name(chain.sides[0])
        if name and name.key in self._just_guessed:  # as in "..., where a = ..."
            del self._guesses[name.key], self._scope.meanings[name.key]
        target = target_of(chain.sides[0], self._scope)
        known_guesses = set(self._guesses)
        if chain.relations[0].text not in words.EQUALS:
            target = None
        values = [self._value(side) for side in chain.sides[bool(target) :]]
        self._just_guessed = self._guesses.keys() - known_guesses
        known = [value for value in values if value is not None]
        with suppress(InputError):
            self._formula.sizes.align(known)
        if target and known:
            shape = shape_of(self._formula.settled(known[0]))
            self._scope.meanings[target.name.key] = Value(_symbol(target.name.key, shape))
            if target.name.call:
                self._scope.meanings.setdefault(target.name.head.key, Value(known[0]))
        elif target:
            self._scope.meanings[target.name.key] = Unknown("")

    def _value(self, atoms: Sequence[Atom]) -> sp.Basic | None:
        while len(self._guesses) < MAX_NAMES:
            self._formula.begin()
            try:
                return self._formula.read(atoms)
            except UndeclaredError as error:
                if not error.name or not self._guess(error.name):
                    return None
            except InputError:
                return None
        return None

    def _guess(self, name: Name) -> bool:
        letter = next(atom for atom in walk(name.stem) if not atom.args or not atom.args[0])
        meaning: Meaning
        if name.key in ("i", "j"):  # an index or the imaginary unit, and seldom a real number
            return False
        if letter.text in ("I", "1") and not name.call:
            name, meaning = Name(name.stem), Constant("identity" if letter.text == "I" else "ones")
        elif (name.call and len(name.arguments) > 1) or (
            set(texts_of(name.sub)) & set("ij") and self._is_entry(letter)
        ):
            return False
        else:
            meaning = Value(self._guessed_symbol(name, letter))
        if name.key in self._guesses:
            return False
        self._scope.meanings[name.key] = self._guesses[name.key] = meaning
        return True

    def _is_entry(self, letter: Atom) -> bool:
        return not letter.font and bool(self._scope.get(spell([letter._replace(font="bold")])))

    def _guessed_symbol(self, name: Name, letter: Atom) -> sp.Basic:
        fresh = self._formula.sizes.fresh
        if name.key in self._stated:
            sizes = [self._size(atoms) for atoms in self._stated[name.key]]
            return _symbol(name.key, (*sizes, sp.S.One)[:2])
        if name.key in self._sizes:
            return sp.Symbol(name.key, integer=True, positive=True)
        is_capital = letter.text.lstrip("\\")[:1].isupper() and not letter.is_word
        is_plain_matrix = not self._has_bold and self._vectors and is_capital and letter.text != "N"
        if letter.font == "bold" or is_plain_matrix or spell(name.stem) in self._vectors:
            return _symbol(name.key, (fresh(), fresh() if is_capital else sp.S.One))
        is_positive = spell(name.stem) in self._positive or letter.text == "\\sigma"
        return sp.Symbol(name.key, **{"positive" if is_positive else "real": True})

    def _size(self, atoms: Atoms) -> sp.Basic:
        self._sizes.update(spell(part) for part in split(atoms, "+", "-"))
        size = self._value(atoms)
        is_size = size is not None and not shape_of(size) and size.is_integer
        return size if is_size else self._formula.sizes.fresh()

    def declarations(self) -> str:
        settled = {
            key: self._formula.settled(meaning.expr)
            for key, meaning in self._guesses.items()
            if isinstance(meaning, Value)
        }
        spare = (s for s in _size_names() if s not in self._letters and not self._scope.get(s))
        letters = {size: sp.Symbol(next(spare)) for size in open_sizes(*settled.values())}
        kinds: dict[str, list[str]] = defaultdict(list, size=[str(s) for s in letters.values()])
        for key, meaning in self._guesses.items():
            if isinstance(meaning, Constant):
                kinds[meaning.kind].append(key)
            else:
                kinds[_kind(settled[key].xreplace(letters))].append(key)
        return "\n".join(_pasteable(kinds, self._scope, self._guesses.keys()))


def _pasteable(
    kinds: dict[str, list[str]], scope: Scope, guessed: Collection[str]
) -> Iterator[str]:
    """A line for each kind, with those of its names that a comment can declare so."""
    trial, place = Scope(), Place("", 1)
    for key in scope.meanings.keys() - guessed:
        if scope.expr(key) in scope.sizes:
            trial.meanings[key] = scope.meanings[key]
    trial.longest_stem = scope.longest_stem

    def is_accepted(key: str, kind: str) -> bool:
        with suppress(InputError):
            for declaration in read_declarations(list(tokenize(f"{key}: {kind}", *place)), place):
                declare(trial, declaration)
        return key in trial.meanings

    for kind, keys in kinds.items():
        if accepted := [key for key in keys if is_accepted(key, kind)]:
            yield f"% eefsym: {', '.join(accepted)}: {kind}"


def _symbol(name: str, shape: tuple | None) -> sp.Basic:
    is_scalar = shape in (None, (1, 1))
    return sp.Symbol(name, real=True) if is_scalar else sp.MatrixSymbol(name, *shape or ())


def _kind(symbol: sp.Basic) -> str:
    if (shape := shape_of(symbol)) == (1, 1):
        return "real"
    if not shape:
        return "size" if symbol.is_integer else "positive" if symbol.is_positive else "real"
    rows, columns = (str(size).replace("*", " ") for size in shape)
    return f"vector {rows}" if columns == "1" else f"matrix {rows} x {columns}"


def _size_names() -> Iterator[str]:
    yield from "nmpqrdl"
    yield from (f"n_{{{number}}}" for number in count(1))


def _stated_shapes(inline: Sequence[Display]) -> Iterator[tuple[str, list[Atoms]]]:
    r"""The shapes that the prose gives, as in `A, B \in \mathbb{R}^{m \times n}`."""
    for display in inline:
        if any(token.text == "\\in" for token in display.tokens):
            names, *spaces = split(atomize(display.tokens), "\\in")
            if spaces and re.fullmatch(r"[RC]\^|Re\^", "".join(texts_of(spaces[0]))):
                for name in filter(None, map(whole_name, split(names, ","))):
                    yield name.key, split(spaces[0][1].args[0], "\\times")[:2]


def _usage(sides: list[list[Atom]]) -> tuple[set[str], set[str], set[str]]:
    """The letters that are used as vectors or matrices, as sizes, and as positive numbers."""
    vectors: set[str] = set()
    sizes: set[str] = set()
    positive: set[str] = set()
    rows = [*sides, *(arg for side in sides for atom in walk(side) for arg in atom.args)]
    for row in rows:
        for index, atom in enumerate(row):
            sub, sups, _ = take_scripts(row, index + 1)
            if atom.text in ("I", "1") and atom.is_name:
                sizes.update(spell(part) for part in split(sub, "\\times"))
            elif atom.text == "\\sum":
                sizes.update(spell(split(sup, "-")[0]) for sup in sups)
            elif atom.is_name and any(sup[-1].text in _TRANSPOSES for sup in sups):
                vectors.add(spell([atom]))
        for before, atom in pairwise(row):
            is_transpose = before.text == "^" and spell(before.args[0][-1:], False) in _TRANSPOSES
            follows_matrix = len(before.text) == 1 and before.text.isupper() and before.text != "N"
            if atom.is_name and not atom.is_word and (is_transpose or (follows_matrix and vectors)):
                if not any(a.font == "bold" for a in row):
                    vectors.add(spell([atom]))
            elif before.text in ("log", "ln") and atom.is_name:
                positive.add(spell([atom]))
    return vectors, sizes, positive
