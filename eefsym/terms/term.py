"""Terms, and the operators that they are made of.

A term is immutable and shared: two terms that are written alike are the same object, so `is`
compares them. Each has a shape, and a scalar is simply 1 x 1. Nothing evaluates a term.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache, wraps
from itertools import count
from threading import Lock
from typing import Any, TypeAlias, TypeVar
from weakref import ref
from zlib import crc32

from eefsym.errors import LimitError

MAX_DEPTH = 200  # levels of nesting, well inside Python's limit on recursion
MAX_OPERANDS = 50_000  # of one sum, product or matrix

Shape: TypeAlias = "tuple[Term, Term]"
Operand: TypeAlias = "Term | int | Fraction"
Result = TypeVar("Result")

OPERATORS: dict[str, Operator] = {}


@dataclass(eq=False, repr=False)
class Operator:
    """All that is known of one kind of node. Calling it with its operands makes a term.

    shape       The shape of the result, from the operands and the data. It raises `ShapeError`.
    build       Replaces the plain constructor, where operands are brought to a standard form.
    needs       What must hold for the node to have a value, once its operands have one.
    qualities   What is plain from its form, such as "real" or "positive".
    slope       Its derivative along one direction, from those of its operands.
    definition  The same value in simpler operators. It stands in for the entries left out.
    value       The function in `eefsym.exact` that takes the values of its operands, and then its
                data if it has any. It is only named, as no proof rests on it.
    spelling    The SymPy class with the same operands.
    text        How a message shows it.

    An operator `is_structural` if its terms are no numbers or matrices: statements and domains.
    """

    name: str
    shape: Callable[[tuple[Term, ...], Any], Shape]
    build: Callable[..., Term] | None = None
    needs: Callable[[Term], Iterable[Term]] | None = None
    qualities: Callable[[Term], Iterable[str]] | None = None
    slope: Callable[[Term, Any], Term] | None = None
    definition: Callable[[Term], Term | None] | None = None
    value: str = ""
    spelling: Any = None
    text: Callable[[Term], str] | None = None
    is_structural: bool = False
    bit: int = field(init=False)
    key: int = field(init=False)

    def __post_init__(self) -> None:
        self.bit, self.key = 1 << len(OPERATORS), crc32(self.name.encode())
        OPERATORS[self.name] = self

    def __call__(self, *operands: Operand, data: Any = None) -> Term:
        args: Any = operands
        for each in operands:
            if type(each) is not Term:
                args = tuple(map(as_term, operands))
                break
        return self.build(args, data) if self.build else node(self, args, data)

    def __repr__(self) -> str:
        return self.name


class Term:
    """An operator applied to `args`, with plain `data` such as a name or a number.

    `symbols` are its free symbols and unknown functions. `loose` counts the enclosing binders that
    it refers to, which is 0 except inside a lambda.
    `length` counts its nodes as if none were shared. `key` orders terms alike in every process.
    """

    __slots__ = (
        *("op", "args", "data", "rows", "cols", "symbols", "loose", "depth", "length", "key"),
        *("is_scalar", "remembered", "_operators", "_qualities", "__hash__", "__weakref__"),
    )
    op: Operator
    args: tuple[Term, ...]
    data: Any
    rows: Term
    cols: Term
    is_scalar: bool
    symbols: frozenset[Term]
    loose: int
    depth: int
    length: int
    key: int
    remembered: dict[Any, Any]  # what other modules have worked out about it
    _operators: int
    _qualities: frozenset[str] | None
    __hash__: Callable[[], int]  # gives the key, in half the time that a method would take

    @property
    def shape(self) -> Shape:
        return self.rows, self.cols

    def uses(self, *operators: Operator) -> bool:
        """Whether one of these operators stands anywhere in the term."""
        wanted = 0
        for operator in operators:
            wanted |= operator.bit
        return bool(self._operators & wanted)

    def surely(self, quality: str) -> bool:
        """Whether its form shows a quality wherever it is defined. `with_consequences` has them."""
        if self._qualities is None:
            own = self.op.qualities(self) if self.op.qualities else ()
            self._qualities = with_consequences(own)
        return quality in self._qualities

    def rebuilt(self, args: Iterable[Term]) -> Term:
        new = tuple(args)
        return self if new == self.args else self.op(*new, data=self.data)

    def __deepcopy__(self, memo: object) -> Term:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return restored, (self.op.name, self.args, self.data)

    def __repr__(self) -> str:
        if self.op.text:
            return self.op.text(self)
        parts = [*map(repr, self.args), *([] if self.data is None else [repr(self.data)])]
        return f"{self.op.name}({', '.join(parts)})"

    def __add__(self, other: Operand) -> Term:
        return OPERATORS["add"](self, other)

    def __radd__(self, other: Operand) -> Term:
        return as_term(other) + self

    def __neg__(self) -> Term:
        return OPERATORS["mul"](-1, self)

    def __sub__(self, other: Operand) -> Term:
        return self + -other

    def __rsub__(self, other: Operand) -> Term:
        return other + -self

    def __mul__(self, other: Operand) -> Term:
        return OPERATORS["mul"](self, other)

    def __rmul__(self, other: Operand) -> Term:
        return as_term(other) * self

    def __truediv__(self, other: Operand) -> Term:
        return self * as_term(other) ** -1

    def __rtruediv__(self, other: Operand) -> Term:
        return other * self**-1

    def __pow__(self, exponent: Operand) -> Term:
        power = as_term(exponent)
        is_root = power.op is NUMBER and power.data.denominator != 1
        return OPERATORS["power"](self, power, data="root" if is_root else None)

    def __getitem__(self, place: tuple[Operand, Operand]) -> Term:
        return OPERATORS["entry"](self, *place)

    @property
    def T(self) -> Term:
        return OPERATORS["transpose"](self)

    @property
    def H(self) -> Term:
        return OPERATORS["conjugate"](self).T

    @property
    def I(self) -> Term:  # noqa: E743
        return self**-1


# An entry outlives its term until the table is next swept. Its key holds the ids of the operands,
# which a living term keeps alive.
_SHARED: dict[tuple[Any, ...], ref[Term]] = {}
_SHARING = Lock()
_ADDITIONS = count(1)
_SWEEP_EVERY = 50_000  # new terms
_MIXER, _MODULUS = 0x9E3779B97F4A7C15, 2**61 - 1  # any large odd number, and a prime


def node(op: Operator, args: tuple[Term, ...] = (), data: Any = None) -> Term:
    """The one term with exactly these parts."""
    identity = (op, data, *map(id, args))
    if (entry := _SHARED.get(identity)) and (known := entry()):
        return known
    term = _new_term(op, args, data)
    with _SHARING:
        if (entry := _SHARED.get(identity)) and (known := entry()):
            return known
        if next(_ADDITIONS) % _SWEEP_EVERY == 0:
            for dead in [key for key, entry in _SHARED.items() if entry() is None]:
                del _SHARED[dead]
        _SHARED[identity] = ref(term)
    return term


def _new_term(op: Operator, args: tuple[Term, ...], data: Any) -> Term:
    if len(args) > MAX_OPERANDS:
        raise LimitError(f"a sum, a product or a matrix has more than {MAX_OPERANDS:,} parts")
    term, name = Term(), op.name
    term.op, term.args, term.data, term._qualities, term.remembered = op, args, data, None, {}
    term.rows, term.cols = op.shape(args, data) if _SHARED else (term, term)  # 1 is its own size
    term.is_scalar = term.rows is term or term.rows is term.cols is ONE
    is_symbol = name in ("symbol", "function")
    key = op.key
    if data is not None:
        # The serial number of a temporary symbol is left out, as it depends on what ran earlier.
        shown = data[:2] if is_symbol else data
        if name == "number":  # Python refuses to print thousands of digits
            shown = data.numerator % _MODULUS, data.denominator % _MODULUS
        key = crc32(str(shown).encode(), key)
    symbols: frozenset[Term] = frozenset()
    operators, loose, depth, length = op.bit, 0, 0, 1
    for arg in args:
        key = (key * _MIXER + arg.key * (arg.key | 1)) % _MODULUS
        if not arg.symbols <= symbols:
            symbols = symbols | arg.symbols if symbols else arg.symbols
        operators |= arg._operators
        length += arg.length
        loose = arg.loose if arg.loose > loose else loose
        depth = arg.depth if arg.depth > depth else depth
    if depth >= MAX_DEPTH:
        raise LimitError(
            f"an expression is nested more than {MAX_DEPTH} deep; name its parts with equations"
        )
    term.key, term._operators, term.depth = key, operators, depth + 1
    term.__hash__ = key.__index__
    term.length = 1 if is_symbol else length
    term.loose = data[0] + 1 if name == "bound" else loose and loose - (name == "lambda")
    term.symbols = symbols | {term} if is_symbol else symbols
    return term


def restored(name: str, args: tuple[Term, ...], data: Any) -> Term:
    return OPERATORS[name](*args, data=data)


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else _number(value.numerator, value.denominator)


@lru_cache(maxsize=4096)
def _number(numerator: int, denominator: int) -> Term:
    """It takes two integers, as they hash many times faster than their fraction does."""
    return node(NUMBER, (), Fraction(numerator, denominator))


def per_term(function: Callable[[Term], Result]) -> Callable[[Term], Result]:
    """Keep the result of a function for as long as its term lives. No caller may change it."""

    @wraps(function)
    def recalled(term: Term) -> Result:
        if function not in term.remembered:
            term.remembered[function] = function(term)
        return term.remembered[function]

    return recalled


def subterms(
    *roots: Term, shut: Iterable[Operator] = (), enters_lambdas: bool = False
) -> Iterator[Term]:
    """Each distinct subterm once, outermost first. It enters no lambda and no `shut` operator."""
    seen: set[Term] = set()
    closed, stack = {*shut, None if enters_lambdas else OPERATORS["lambda"]}, list(reversed(roots))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            if term.op not in closed:
                stack.extend(reversed(term.args))


def all_subterms(*roots: Term) -> Iterator[Term]:
    """The same, inside lambdas too. A part that is `loose` has no meaning on its own."""
    return subterms(*roots, enters_lambdas=True)


def in_order(terms: Iterable[Term]) -> list[Term]:
    return sorted(terms, key=hash)


_IMPLIES = (
    ("positive", ("nonnegative", "nonzero")),
    ("negative", ("nonpositive", "nonzero")),
    ("nonnegative", ("real",)),
    ("nonpositive", ("real",)),
    ("integer", ("real",)),
)


def with_consequences(qualities: Iterable[str]) -> frozenset[str]:
    """The qualities, and those that they imply. Of a matrix, only "real" means anything."""
    return _closed(frozenset(qualities))


@cache
def _closed(qualities: frozenset[str]) -> frozenset[str]:
    found = set(qualities)
    for weak, strict in (("nonnegative", "positive"), ("nonpositive", "negative")):
        if {weak, "nonzero"} <= found:
            found.add(strict)
    for quality, implied in _IMPLIES:
        if quality in found:
            found.update(implied)
    return frozenset(found)


def _number_qualities(term: Term) -> Iterator[str]:
    value = term.data
    yield from ["integer"] if value.denominator == 1 else []
    yield from (
        ["positive" if value > 0 else "negative"] if value else ["nonnegative", "nonpositive"]
    )


NUMBER = Operator(
    "number",
    shape=lambda args, data: (ONE, ONE),
    build=lambda args, data: as_term(data),
    qualities=_number_qualities,
    text=lambda term: str(term.data),
)
ONE: Term = as_term(1)
ZERO: Term = as_term(0)
SCALAR = (ONE, ONE)
