"""The `% eefsym:` comments that declare names and state givens."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Q

from eefsym.algebra import build
from eefsym.algebra.claim import read_givens
from eefsym.algebra.shapes import Shape, same_shape, shape_of
from eefsym.errors import InputError
from eefsym.tex.faults import contained
from eefsym.tex.formula import gaussians
from eefsym.tex.formula.names import Name, whole_name
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.relations import read_relations
from eefsym.tex.formula.scope import Constant, Function, Meaning, Scope, Slice, Value
from eefsym.tex.formula.sizes import open_sizes
from eefsym.tex.layout.atomizer import atomize
from eefsym.tex.layout.atoms import Atom, Atoms, spell, split
from eefsym.tex.reasoning import definitions
from eefsym.tex.source.tokens import Place, Token, tokenize, untokenize

_SCALARS: dict[str, dict[str, bool]] = {
    "size": {"integer": True, "positive": True},
    "scalar": {"real": True},
    "complex": {"complex": True},
    **{kind: {kind: True} for kind in ("real", "integer", "positive", "nonnegative", "negative")},
    "nonzero": {"nonzero": True},
}
_PROPERTIES: dict[str, Callable[[sp.Basic], sp.Basic]] = {
    "symmetric": Q.symmetric,
    "positive definite": Q.positive_definite,
    "invertible": Q.invertible,
    "orthogonal": Q.orthogonal,
    "full rank": Q.fullrank,
    "full column rank": lambda matrix: Q.fullrank(matrix) & (matrix.rows >= matrix.cols),
    "full row rank": lambda matrix: Q.fullrank(matrix) & (matrix.rows <= matrix.cols),
    "diagonal": Q.diagonal,
    "hermitian": Q.hermitian,
    "unitary": Q.unitary,
    "idempotent": lambda matrix: sp.Eq(build.mul(matrix, matrix), matrix, evaluate=False),
}
_SEMIDEFINITE = "positive semidefinite"
_PROPERTY = "|".join([*_PROPERTIES, _SEMIDEFINITE]).replace(" ", "[ -]")
_SHAPED = re.compile(
    r"(complex |real )?(row of|column of|row vector|vector|matrix|ones|identity|zeros?)\b\s*(.*)",
    re.IGNORECASE,
)
_KINDS = "size, positive, real, complex, vector n, matrix m x n, identity, ones n, or N(m, C)"


@dataclass(frozen=True)
class Declaration:
    """`names: text`, or with no names, a `given` or a `forget`."""

    names: tuple[Name, ...]
    text: str
    place: Place


def read_declarations(tokens: Sequence[Token], place: Place) -> Iterator[Declaration]:
    """The declarations of one comment; semicolons part them."""
    for part in _split(tokens, ";"):
        text = untokenize(part).rstrip(". ")
        if re.match(r"(given|forget)\b", text, re.IGNORECASE):
            yield Declaration((), text, place)
        elif text:
            names, *kind = _split(part, ":", "\\sim")
            if len(kind) != 1:
                cause = f"cannot read `{text}`: write `names: kind`, `given ...` or `skip`"
                raise InputError(cause, str(place))
            is_random = part[len(names)].text == "\\sim"
            text = "~" * is_random + untokenize(kind[0]).rstrip(". ")
            yield Declaration(_names(atomize(names), place), text, place)


def _split(tokens: Sequence[Token], *separators: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text in ("{", "(", "[")) - (token.text in ("}", ")", "]"))
        if depth == 0 and token.text in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _names(atoms: Atoms, place: Place) -> tuple[Name, ...]:
    names = []
    for part in split(atoms, ","):
        # A plain 1 or 0 is a number, so only their bold forms can be declared.
        if not (name := whole_name(part)):
            raise InputError(f"`{spell(part)}` is not a name that can be declared", str(place))
        names.append(name)
    return tuple(names)


def declare(scope: Scope, declaration: Declaration) -> None:
    """Let a declaration take effect."""
    try:
        with contained():
            if not declaration.names:
                _statement(scope, declaration)
            for name in declaration.names:
                scope.later.pop(name.key, None)
                _declare(scope, name, declaration)
    except InputError as error:
        raise type(error)(error.cause, error.place or str(declaration.place)) from None


def _atoms(text: str, place: Place) -> Atoms:
    return atomize(tokenize(text, *place))


def _statement(scope: Scope, declaration: Declaration) -> None:
    word, text = re.split(r"\b[\s:]*", declaration.text + " ", maxsplit=2)[1:]
    place = declaration.place
    if word.lower() == "forget":
        for name in _names(_atoms(text, place), place):
            _replace(scope, name, None)
        return
    if said := re.fullmatch(
        rf"(.+?)\s+(?:is |are |has )?({_PROPERTY}|real)\s*", text, re.IGNORECASE
    ):
        for part in split(_atoms(said[1], place), ","):
            _add_property(scope, Formula(scope).read(part), _normal(said[2]))
        return
    for part in split(_atoms(re.sub(r"\sand\s", ",", text), place), ","):
        left, *right = split(part, "=", ":=")
        formula = Formula(scope, scope.has_adjoints)
        if len(right) == 1 and (target := definitions.target_of(left, scope)):
            definitions.define(formula, target, right[0], is_marked=True)
            continue
        givens = read_relations(formula, part)
        if formula.doubts or not givens:
            raise InputError(formula.doubts[0] if givens else "this `given` states nothing")
        for given in read_givens(givens):
            scope.assume(given)


def _normal(phrase: str) -> str:
    phrase = " ".join(phrase.lower().replace("-", " ").split())
    return phrase.replace("non ", "non").replace("semi ", "semi")


def _declare(scope: Scope, name: Name, declaration: Declaration) -> None:
    text, place = declaration.text, declaration.place
    if re.match(r"~|(\\\w+\s*)?\{?\s*(\\\w+\s*)?C?N\s*\}?\s*(\\left\s*)?\(", text):
        _declare_gaussian(scope, name, _atoms(text.lstrip("~"), place), is_random=text[0] == "~")
        return
    kind, *rest = (untokenize(part) for part in _split(list(tokenize(text, *place)), ","))
    properties = [_normal(phrase) for phrase in rest]
    if shaped := _SHAPED.fullmatch(kind):
        properties += [shaped[1].strip().lower()] if shaped[1] else []
        _declare_shaped(scope, name, shaped[2].lower(), _dimensions(shaped[3], place), properties)
    elif set(flags := " ".join([_normal(kind), *properties]).split()) <= _SCALARS.keys():
        _declare_scalar(scope, name, flags)
    elif re.fullmatch(_PROPERTY, _normal(kind)) and (known := scope.expr(name.key)) is not None:
        for phrase in (_normal(kind), *properties):
            _add_property(scope, known, phrase)
    else:
        raise InputError(f"cannot declare {name.key} as `{text}`; the kinds are {_KINDS}")


def _dimensions(text: str, place: Place) -> list[Atoms]:
    parts = re.split(r"\\times|\N{MULTIPLICATION SIGN}|\s+(?:x|by)\s+", text)
    if len(parts) == 1 and (joined := re.fullmatch(r"(\w|\d+)x(\w|\d+)", text)):
        parts = list(joined.groups())
    return [_atoms(part, place) for part in parts if part.strip()]


def _declare_scalar(scope: Scope, name: Name, flags: list[str]) -> None:
    assumptions = {key: True for flag in flags for key in _SCALARS[flag]}
    if "complex" in flags and "nonzero" in flags:  # SymPy's nonzero implies real
        assumptions = {"complex": True, "zero": False}
    try:
        wanted = sp.Symbol(name.plain, **assumptions)
    except ValueError:
        raise InputError(f"{name.key} cannot be {' and '.join(flags)}") from None
    symbol = _symbol(scope, name, lambda text: sp.Symbol(text, **assumptions), wanted)
    if wanted.is_integer and wanted.is_positive and symbol not in scope.sizes:
        scope.sizes.append(symbol)
    if not wanted.is_real:
        scope.complex.add(symbol)


def _declare_shaped(
    scope: Scope, name: Name, kind: str, dimensions: list[Atoms], properties: list[str]
) -> None:
    formula = Formula(scope)
    values = [formula.read(atoms) for atoms in dimensions]
    if kind.endswith(" of"):
        if len(values) != 1 or not shape_of(values[0]):
            raise InputError(f"`{kind}` needs a matrix")
        _replace(scope, name, Slice(values[0], axis=int(kind == "column of")))
        return
    for size in values:
        if shape_of(size) or not size.is_integer or size.is_positive is False:
            raise InputError(f"{size} is not a size; declare it as in `% eefsym: n: size`")
    one = sp.S.One
    shapes: dict[tuple[str, int], Callable[..., Shape | None]] = {
        ("vector", 1): lambda n: (n, one),
        ("row vector", 1): lambda n: (one, n),
        ("matrix", 2): lambda m, n: (m, n),
        ("identity", 1): lambda n: (n, n),
    }
    if (kind, len(values)) in shapes:
        shape = shapes[kind, len(values)](*values)
    elif kind.endswith(("vector", "matrix")) or values[2:]:
        raise InputError(f"write the sizes of {name.key} as in `vector n` or `matrix m x n`")
    else:
        shape = (values[0], values[1] if values[1:] else one) if values else None
    if shape is None or not kind.endswith(("vector", "matrix")):
        constant = Constant("identity" if kind == "identity" else "ones", shape)
        _replace(scope, name, replace(constant, kind="zero") if kind[0] == "z" else constant)
        return
    matrix = _matrix(scope, name, shape)
    for phrase in properties:
        _add_property(scope, matrix, phrase)


def _matrix(scope: Scope, name: Name, shape: Shape) -> sp.Basic:
    wanted = sp.MatrixSymbol(name.plain, *shape)
    return _symbol(scope, name, lambda text: sp.MatrixSymbol(text, *shape), wanted)


def _symbol(scope: Scope, name: Name, make: Callable[[str], sp.Basic], like: sp.Basic) -> sp.Basic:
    """The symbol for a name. Declared again in the same way, it stays, without its givens."""
    old = scope.expr(name.key)
    if isinstance(old, type(like)) and old == make(old.name) and old not in scope.definitions:
        scope.retract(old)
        return old
    symbol = make(scope.unique_name(name.plain, name.key))
    _replace(scope, name, Value(symbol))
    return symbol


def _replace(scope: Scope, name: Name, meaning: Meaning | None) -> None:
    if (old := scope.expr(name.key)) is not None:
        scope.forget_uses(old)
    function = scope.meanings.pop(name.key, None)
    if isinstance(function, Function):
        scope.meanings = {key: old for key, old in scope.meanings.items() if old != function}
    scope.meanings.pop(name.signature, None)
    scope.examples.pop(name.key, None)
    if meaning:
        scope.meanings[name.key] = meaning
        scope.longest_stem = max(scope.longest_stem, len(name.stem))


def _add_property(scope: Scope, matrix: sp.Basic, phrase: str) -> None:
    if phrase in ("complex", "hermitian", "unitary"):
        scope.complex.add(matrix)
    if phrase == "complex":  # then the author says of each matrix whether it is
        scope.may_be_complex = False
    if phrase == "real":
        scope.real.add(matrix)
    if phrase == _SEMIDEFINITE and (shape := shape_of(matrix)):
        root = sp.MatrixSymbol(scope.unique_name("L"), shape[0], shape[0])
        if matrix in scope.complex:
            scope.complex.add(root)
        gram = build.mul(root, Formula(scope, scope.has_adjoints).dual(root))
        givens = [sp.Eq(matrix, gram, evaluate=False)]
    elif phrase in _PROPERTIES:
        givens = [_PROPERTIES[phrase](matrix)]
    elif phrase in ("complex", "real"):
        givens = []
    else:
        known = ", ".join([*_PROPERTIES, _SEMIDEFINITE, "complex"])
        raise InputError(f"`{phrase}` is not a property; the properties are {known}")
    for given in read_givens(givens):
        scope.assume(given)


def _declare_gaussian(scope: Scope, name: Name, atoms: Sequence[Atom], is_random: bool) -> None:
    symbol = scope.expr(name.key) if is_random else None
    law = gaussians.read_law(Formula(scope), tuple(atoms), symbol)
    if open_sizes(law.mean, law.cov):
        example = "N(0, I_n)" if not is_random else f"{name.key}: vector n"
        raise InputError(f"nothing settles the size of {name.key}; write {example}")
    if not is_random:
        _replace(scope, name.head, law)
        scope.meanings[f"{name.head.key}/1"] = law
        return
    shape = shape_of(law.mean)
    if symbol is None and shape:
        symbol = _matrix(scope, name, shape)
    elif symbol is None:
        _declare_scalar(scope, name, ["complex" if law.circular else "real"])
        symbol = scope.expr(name.key)
    if symbol in scope.definitions or not same_shape(shape, shape_of(symbol)):
        raise InputError(f"{name.key} is already defined, or declared with another shape")
    scope.laws[symbol] = law
    if law.circular:
        scope.complex.add(symbol)
