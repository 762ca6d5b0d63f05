"""Equations whose left side is a new name, and so define it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.shapes import shape_of
from eefsym.errors import InputError, UnsupportedError
from eefsym.proof import check
from eefsym.tex.formula import gaussians, sums
from eefsym.tex.formula.names import SEPARATORS, Name, is_label, is_law, whole_name
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.scope import Constant, Function, Scope, UndeclaredError, Unknown, Value
from eefsym.tex.formula.sizes import is_scalar, open_sizes
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import Atom, spell, split, texts_of

# By custom p(x) and p(y) are different densities, so nothing is substituted into them.
_DENSITIES = ("p", "q", "P", "\\pi")
_MOMENTS = ("m", "\\mu", "C", "R", "\\Sigma", "\\sigma")
_OPERATIONS = ("*", "+", "\\dagger", "\\prime", "\\#", "\\sharp")


@dataclass(frozen=True)
class Target:
    """The name on the left, which may stand there as its inverse or its logarithm."""

    name: Name
    under: str = ""


def target_of(atoms: Sequence[Atom], scope: Scope) -> Target | None:
    """What an equation with this left side would define, if anything."""
    if texts_of(atoms[:1]) in (["log"], ["ln"]):
        name = whole_name(atoms[1:])
        return Target(name, "log") if name and name.call and _is_new(name, scope) else None
    if not (name := whole_name(atoms)):
        return None
    if spell(name.label) == "-1":
        name = replace(name, label=())
        return Target(name, "inverse") if _is_new(name, scope) else None
    return Target(name) if _is_new(name, scope) else None


def _is_new(name: Name, scope: Scope) -> bool:
    def known(key: str) -> bool:
        return key in scope.meanings

    stem = name.stem
    if known(name.key) or (name.call and known(name.signature)) or stem[0].text in "01":
        return False
    is_sized = name.sub and all(not atom.is_name or known(spell([atom])) for atom in name.sub)
    if is_sized and not name.call and isinstance(scope.meanings.get(spell(stem)), Constant):
        return False
    if _is_standard_function(name, scope) or _is_known_density(name, scope):
        return False
    if not name.label and known(replace(name, label=(Atom("2", stem[0].place),)).key):
        return False
    if stem[1:] and not _is_long_name(stem, scope):
        return False
    if stem[0].text == "\\bar" and _is_complex(Name(stem[0].args[0], name.sub), scope):
        return False
    if name.label and not _has_label(name, scope):
        return False
    if name.call and (known(name.head.key) or known(Name(stem, name.sub).key)):
        head = scope.meanings.get(name.head.key)
        is_defined = isinstance(head, Function) or scope.expr(name.head.key) in scope.definitions
        return len(name.arguments) > 1 and (stem[0].text in _DENSITIES or not is_defined)
    return True


def _is_complex(name: Name, scope: Scope) -> bool:
    value = scope.expr(name.key)
    if value in scope.definitions:
        return scope.may_be_complex or not scope.complex.isdisjoint(scope.reach(value))
    return value in scope.complex


def _is_known_density(name: Name, scope: Scope) -> bool:
    """Whether this is a density that is already defined, at other values: p(x; t) after p(x; s)."""
    marks = [text for text in texts_of(name.call) if text in SEPARATORS]
    for old in scope.called.get(name.signature, ()):
        if marks == [text for text in texts_of(old.call) if text in SEPARATORS]:
            pairs = list(zip(map(spell, old.arguments), map(spell, name.arguments), strict=True))
            changed = [(scope.expr(was), scope.expr(now)) for was, now in pairs if was != now]
            are_values = all(
                was is not None and (now is None or now in scope.definitions)
                for was, now in changed
            )
            if old.key in scope.meanings and (
                are_values or (";" in marks and len(set(pairs[0])) == 1 and None not in changed[0])
            ):
                return True
    return False


def _is_long_name(stem: Sequence[Atom], scope: Scope) -> bool:
    """Whether several letters are one name, like MSE or \\Delta x, and not a product."""
    if stem[0].text in ("\\Delta", "\\delta"):
        return len(stem) == 2 and not scope.get(spell(stem[:1]))
    values = [scope.expr(spell([letter])) for letter in stem]
    has_matrix = any(value is not None and shape_of(value) for value in values)
    is_acronym = len(stem) > 2 and all(atom.text.isupper() and not atom.font for atom in stem)
    return is_acronym and None in values and not has_matrix


def _is_standard_function(name: Name, scope: Scope) -> bool:
    word = "".join(texts_of(name.stem)).lstrip("\\")
    if word in ("D", "KL", "H", "h") and name.call:
        heads = [whole_name(argument) for argument in name.arguments]
        if all(head and is_law(head, scope) for head in heads):
            return True
    if name.call and name.stem[0].font == "double" and word in ("V", "P", "C"):
        return True
    if word in ("N", "CN"):
        return len(name.arguments) > 1
    if spell(name.stem) == "E" and texts_of(name.call[:1]) == ["("]:  # an error function, maybe
        return bool(scope.laws) or not all(map(whole_name, name.arguments))
    return bool(name.call) and word in {*words.FUNCTIONS, *words.OTHER_FUNCTIONS}


def _has_label(name: Name, scope: Scope) -> bool:
    """Whether the superscript is part of the name, and not an operation on a known one."""
    base = scope.expr(replace(name, label=()).key) or scope.expr(Name(name.stem, name.sub).key)
    text = spell(name.label)
    if text == "2":
        return base is None and name.stem[0].text != "e"
    if text == "*" and _is_complex(replace(name, label=()), scope):
        return False
    if text == "\\prime" and base is not None and shape_of(base):
        return False
    if set(texts_of(name.label)) == {"\\prime"} and scope.get(replace(name, label=()).signature):
        return False
    is_exponential = replace(name, label=()).key == "e" and name.label[0].is_name
    return is_label(name.label, scope) and not is_exponential


def _owner(formula: Formula, name: Name, body: sp.Basic | None) -> str:
    r"""The known quantity of which a new name may be a part or a function, as C is for C^\dagger.

    `body` is the right side, or None if that is an entry of something.
    """
    scope, stem, shape = formula.scope, name.stem[0], None if body is None else shape_of(body)
    base = Name(stem.args[0], name.sub, (), name.call) if stem.args else name
    if stem.text in ("\\dot", "\\ddot") and symbol_of(base, scope) in scope.definitions:
        return base.key
    base = replace(name, label=())
    if spell(name.label) in _OPERATIONS and (known := symbol_of(base, scope)) is not None:
        is_matrix = 1 not in (shape_of(known) or (1,))
        is_operation = is_matrix or (known in scope.definitions and spell(name.label) != "+")
        if is_operation and not _is_pseudoinverse(formula, name, known, body):
            return base.key
    index = [text for text in texts_of(name.sub or name.call[1:-1]) if text != ","]
    if 0 < len(index) <= 2 and all(i.isdigit() or i in words.INDEX_LETTERS for i in index):
        for whole in sums.wholes(stem, len(index)):
            key = Name((whole,), label=name.label).key
            known = scope.expr(key)
            is_larger = known is not None and shape_of(known) not in (None, shape)
            if is_larger and (shape is None or known in scope.definitions):
                return key
    if stem.text in _MOMENTS and name.sub and not formula.using:  # as in C_y = A C A'
        for letter in (spell(name.sub), spell(name.sub[:1])):
            for key in (letter, f"\\mathbf{{{letter}}}", f"\\boldsymbol{{{letter}}}"):
                known = scope.expr(key)
                if known in scope.definitions and scope.laws.keys() & scope.reach(known):
                    return key
    for key in map(spell, name.arguments if name.call and body is not None else ()):
        known = scope.expr(key)
        is_determined = known in scope.definitions or known in scope.laws
        if is_determined and known not in scope.reach(body):  # as in MSE(t) = s / N
            return key
    return ""


def _is_pseudoinverse(formula: Formula, name: Name, a: sp.Basic, g: sp.Basic | None) -> bool:
    """Whether the name is one for a pseudoinverse, and g meets Penrose's four conditions for a."""
    if g is None or spell(name.label) in ("*", "\\prime") or not shape_of(a):
        return False
    if shape_of(g) != a.shape[::-1] or open_sizes(g):
        return False
    ag, ga, given = build.mul(a, g), build.mul(g, a), formula.scope.givens_for(a, g)
    pairs = [(build.mul(ag, a), a), (build.mul(ga, g), g)]
    pairs += [(formula.dual(product), product) for product in (ag, ga)]
    return all(check(*pair, given, None) for pair in pairs)


def symbol_of(name: Name, scope: Scope) -> sp.Basic | None:
    meaning = scope.get(name.key)
    return meaning.symbol if isinstance(meaning, Function) else scope.expr(name.key)


def define(
    formula: Formula, target: Target, atoms: Sequence[Atom], is_marked: bool = False
) -> tuple[sp.Basic, ...]:
    """Define the name as these atoms. Return the symbol and its value, if it has a symbol.

    Unless the author has marked the equation as a definition, one that may be a claim is refused.
    """

    def check_is_no_claim(body: sp.Basic | None) -> None:
        if not is_marked and (owner := _owner(formula, name, body)):
            raise UnsupportedError(f"this may be a claim about {owner}; to define a name, write :=")

    scope, name = formula.scope, target.name
    scope.longest_stem = max(scope.longest_stem, len(name.stem))
    if _names_a_law(atoms):
        law = gaussians.read_law(formula, tuple(atoms))
        scope.meanings[name.head.key] = scope.meanings[f"{name.head.key}/1"] = law
        return ()
    known_doubts = len(formula.doubts)
    try:
        body = formula.settled(formula.read(atoms))
    except UndeclaredError:
        if target.under or not _is_entrywise(formula, name, atoms):
            raise
        check_is_no_claim(None)
        scope.meanings[name.key] = Value(None, tuple(atoms))
        return ()
    body = build.as_scalar(body) if is_scalar(body) else body
    check_is_no_claim(body)
    if target.under:
        body = build.inv(body) if target.under == "inverse" else sp.exp(build.as_scalar(body))
    arguments = {scope.expr(spell(argument)) for argument in name.arguments}
    if name.call and spell(name.stem) == "E" and not arguments & set(scope.reach(body)):
        raise UnsupportedError(f"nothing in {name.key} is declared random")
    if spell(name.label) == "2" and shape_of(body):
        raise UnsupportedError(f"{replace(name, label=()).key} is not declared")
    if open_sizes(body) and len(scope.sizes) == 1 and not body.has(sp.ZeroMatrix):
        body = build.substitute(body, dict.fromkeys(open_sizes(body), scope.sizes[0]))
    if open_sizes(body):
        if target.under:
            raise UnsupportedError("nothing settles the size of I here; write it as a subscript")
        scope.meanings[name.key] = Value(None, tuple(atoms))
        return ()
    scope.examples.pop(name.key, None)
    if not scope.reach(body):
        scope.examples[name.key] = scope.section
    if _is_count(body, scope):
        scope.meanings[name.key] = Value(body)
        return ()
    symbol = _new_symbol(scope, name, body)
    scope.define(symbol, body)
    if shape_of(body) and (functions := formula.could_reach & {"tr", "det"}):
        formula.doubts.append(f"{min(functions)} may reach over the whole product; add brackets")
    if formula.doubts[known_doubts:]:
        scope.doubts[symbol] = f"in the definition of {name.key}, {formula.doubts[-1]}"
    scope.meanings[name.key] = Value(symbol, () if target.under else tuple(atoms))
    _register_function(scope, name, symbol)
    if name.call:
        scope.called.setdefault(name.signature, []).append(name)
    return symbol, body


def _is_entrywise(formula: Formula, name: Name, atoms: Sequence[Atom]) -> bool:
    """Whether this defines a family from entries, as r_i = y_i - a does for a vector y."""
    index = name.sub or name.call[1:-1]
    if len(index) != 1 or not index[0].is_name:
        return False
    try:
        with sums.bound(formula, texts_of(index), None) as [bound]:
            return not formula.read(atoms).has(bound.value)
    except InputError:
        return False


def _names_a_law(atoms: Sequence[Atom]) -> bool:
    name = whole_name(atoms)
    is_normal = name and "".join(texts_of(name.stem)) in ("N", "CN") and name.call
    return bool(name and is_normal and len(name.arguments) == 2 == len(split(name.call[1:-1], ",")))


def _is_count(body: sp.Basic, scope: Scope) -> bool:
    """Whether this can serve as a size, like m = n + p. Then it is written out."""
    is_whole = not shape_of(body) and body.is_integer and body.is_positive
    return bool(is_whole) and body.free_symbols <= set(scope.sizes)


def _new_symbol(scope: Scope, name: Name, body: sp.Basic) -> sp.Basic:
    names = name.head.plain, name.head.key, name.plain
    text = scope.unique_name(*names)
    if shape := shape_of(body):
        return sp.MatrixSymbol(text, *shape)
    reached = scope.reach(body)
    written = [body, *(scope.definitions[s] for s in reached if s in scope.definitions)]
    may_be_complex = scope.may_be_complex or scope.complex or any(e.has(sp.I) for e in written)
    return sp.Symbol(text, **{"complex" if may_be_complex else "real": True})


def _register_function(scope: Scope, name: Name, symbol: sp.Basic) -> None:
    """A name whose arguments are all declared symbols can be called with other values."""
    if not name.call or name.call[0].text != "(":
        return
    parameters = tuple(scope.expr(spell(argument)) for argument in name.arguments)
    symbols = [p for p in parameters if isinstance(p, sp.Symbol | sp.MatrixSymbol)]
    if len(set(symbols)) != len(parameters) or set(symbols) & set(scope.sizes):
        return
    if not set(symbols) & set(scope.reach(symbol)):  # the arguments only label it, as in C(x)
        return
    function = scope.meanings[name.key] = Function(symbol, parameters)
    has_bar = set(texts_of(name.call)) & set(SEPARATORS[2:])
    if name.stem[0].text not in _DENSITIES and not has_bar:
        scope.meanings[name.signature] = function
        scope.meanings.setdefault(name.head.key, function)


def give_up(scope: Scope, name: Name, reason: str) -> None:
    """Note that a name has no known meaning, so that its uses say why they are unread."""
    old = scope.meanings.get(name.key)
    for key in (name.signature, name.head.key):
        if isinstance(old, Function) and scope.meanings.get(key) == old:
            scope.meanings[key] = Unknown(reason)
    scope.meanings[name.key] = Unknown(reason)
    scope.longest_stem = max(scope.longest_stem, len(name.stem))
