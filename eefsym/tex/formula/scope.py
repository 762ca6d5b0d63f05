"""What the names of a document mean at one point in it, and what is assumed there."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import subexpressions
from eefsym.errors import InputError, LimitError, UnsupportedError
from eefsym.probability import Gaussian
from eefsym.tex.formula.forks import Forks
from eefsym.tex.layout.atoms import Atoms

if TYPE_CHECKING:
    from eefsym.tex.formula.names import Name

MAX_SYMBOLS = 20_000
TOO_LONG = f"written out, a formula has more than {MAX_SYMBOLS:,} symbols"


@dataclass(frozen=True)
class Value:
    """A symbol, or an expression that is written out wherever its name is used.

    A definition keeps its `source`, to be read again under a sum over its subscript. That is all
    it has if each use settles its size, as with `C = \\sigma^2 I`.
    """

    expr: sp.Basic | None
    source: Atoms = ()


@dataclass(frozen=True)
class Function:
    """A name defined with arguments. `symbol` is its value at the parameters themselves."""

    symbol: sp.Basic
    parameters: tuple[sp.Basic, ...]


@dataclass(frozen=True)
class Constant:
    """The identity, ones or zero, whose size a subscript or each use may set."""

    kind: Literal["identity", "ones", "zero"]
    shape: tuple[sp.Expr, sp.Expr] | None = None


@dataclass(frozen=True)
class Slice:
    """A row or column of `matrix`, as a column vector. `axis` 0 runs over the rows."""

    matrix: sp.Basic
    axis: int


@dataclass(frozen=True)
class Unknown:
    """A name whose definition could not be read."""

    reason: str


Meaning = Value | Function | Constant | Slice | Unknown | Gaussian


@dataclass(frozen=True)
class Supposition:
    """A relation that the document may be taking for granted, though no comment marks it so.

    One that is not `lasting`, such as a special value in the prose, serves only the next display.
    """

    relation: sp.Basic
    source: str
    line: int
    lasting: bool = True


class UndeclaredError(InputError):
    """A name that is neither declared nor defined."""

    name: "Name | None" = None


def undeclared(name: "Name") -> UndeclaredError:
    error = UndeclaredError(f"{name.key} is not declared")
    error.name = name
    return error


def is_symbol(expr: sp.Basic) -> bool:
    return isinstance(expr, sp.Symbol | sp.MatrixSymbol)


def symbols_in(*exprs: sp.Basic) -> list[sp.Basic]:
    """The symbols of the expressions, bound ones and those in shapes included."""
    return [n for n in subexpressions(*exprs) if is_symbol(n)]


def scaled_identities(*exprs: sp.Basic) -> list[sp.Basic]:
    """The parts of the form s I."""
    products = (node for node in subexpressions(*exprs) if isinstance(node, sp.MatMul))
    return [node for node in products if isinstance(node.args[-1], sp.Identity)]


def write_out(expr: sp.Basic, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """Substitute, unless the result would be too long: nested definitions grow exponentially."""

    @cache
    def length(node: sp.Basic, replacing: bool) -> int:
        if replacing and node in values:
            return length(values[node], False)
        parts = () if isinstance(node, sp.MatrixSymbol) else node.args
        return 1 + sum(length(part, replacing) for part in parts)

    if length(expr, True) > MAX_SYMBOLS:
        raise LimitError(TOO_LONG)
    return build.substitute(expr, values)


class Scope:
    """Names are keyed by their spelling. `later` declares a name that is used too early."""

    def __init__(self, forks: Forks | None = None) -> None:
        self.forks = forks or Forks()
        self.meanings: dict[str, Meaning] = {}
        self.later: dict[str, Callable[[], None]] = {}
        self.called: dict[str, list[Name]] = {}  # the defined names, by signature
        self.longest_stem = 1
        self.sizes: list[sp.Symbol] = []
        self.definitions: dict[sp.Basic, sp.Basic] = {}
        self.laws: dict[sp.Basic, Gaussian] = {}
        self.complex: set[sp.Basic] = set()
        self.real: set[sp.Basic] = set()
        self.supposed: list[Supposition] = []
        self.of_unknown_law: set[sp.Basic] = set()
        self.arguments: dict[sp.Basic, set[str]] = {}  # letters that a free symbol may depend on
        self.differentiated: set[tuple[str, str]] = set()  # (K, t) if dK/dt is written anywhere
        self.origins: dict[sp.Basic, sp.Expr] = {}  # where the sums over a symbol's index start
        self.doubts: dict[sp.Basic, str] = {}
        self.families: dict[sp.Basic, sp.Basic] = {}
        self.typical: dict[tuple[sp.Basic, object, int], sp.Basic] = {}
        self.counts: dict[sp.Basic, tuple[sp.Expr, sp.Expr | None]] = {}
        self.stand_ins: set[sp.Basic] = set()
        self.scaled_identities: set[sp.Basic] = set()  # each s I that has been given a size
        self.is_document = False
        self.section: object = None
        self.examples: dict[str, object] = {}  # the section in which each name was given a number
        self.has_adjoints = False
        self.may_be_complex = False  # whether a matrix may be complex though not declared so
        self.plain_t_transposes = False
        self._uses: dict[sp.Basic, list[sp.Basic]] = {}
        self._givens: dict[sp.Basic, list[sp.Basic]] = defaultdict(list)
        self._diagonals: dict[sp.Basic, sp.Basic] = {}
        self._names: set[str] = set()

    def get(self, key: str) -> Meaning | None:
        if key not in self.meanings and key in self.later:
            self.later.pop(key)()
        return self.meanings.get(key)

    def expr(self, key: str) -> sp.Basic | None:
        meaning = self.get(key)
        return meaning.expr if isinstance(meaning, Value) else None

    def unique_name(self, *choices: str) -> str:
        """A name for a new symbol that no other symbol has."""
        name = next((choice for choice in choices if choice not in self._names), None)
        count = 1
        while name is None or name in self._names:
            name = f"{choices[0]}^{{({(count := count + 1)})}}"
        self._names.add(name)
        return name

    def define(self, symbol: sp.Basic, body: sp.Basic) -> None:
        self.definitions[symbol] = body
        self._uses[symbol] = symbols_in(body)
        self.note_identities(body)

    def note_identities(self, *exprs: sp.Basic) -> None:
        self.scaled_identities.update(scaled_identities(*exprs))

    def assume(self, given: sp.Basic) -> None:
        """File a given under the symbols it constrains. Sizes count only if it has no other."""
        symbols = self.reach(given)
        self._uses[given] = symbols_in(given)
        for symbol in [s for s in symbols if s not in self.sizes] or symbols:
            self._givens[symbol].append(given)

    def suppose(self, new: Supposition) -> None:
        """Note a relation. An equation replaces any earlier one with the same left side."""

        def is_replaced(old: sp.Basic) -> bool:
            are_equations = old.is_Equality and new.relation.is_Equality
            return old == new.relation or (are_equations and old.lhs == new.relation.lhs)

        self.supposed = [old for old in self.supposed if not is_replaced(old.relation)] + [new]

    def stated(self, *exprs: sp.Basic, supposed: bool = True) -> list[sp.Basic]:
        """The givens that bear on the expressions, but no definition, and all that is supposed."""
        givens = self.givens_for(*exprs)
        givens = [g for g in givens if not (g.is_Equality and self.definitions.get(g.lhs) == g.rhs)]
        return givens + [each.relation for each in self.supposed if supposed]

    def diagonal(self, vector: sp.Basic) -> sp.Basic:
        """diag(v): a diagonal matrix D with D 1 = v. Only steps that use D are given that."""
        if vector not in self._diagonals:
            size = vector.rows
            matrix = self._diagonals[vector] = sp.MatrixSymbol(self.unique_name("D"), size, size)
            sides = vector, build.mul(matrix, sp.OneMatrix(size, 1))
            if isinstance(vector, sp.Transpose):
                sides = vector.arg, build.transpose(sides[1])
            self._givens[matrix] = [sp.Q.diagonal(matrix), sp.Eq(*sides, evaluate=False)]
            self._uses[matrix] = symbols_in(vector)
            self.stand_ins.add(matrix)
            if self.complex & set(self.reach(vector)):
                self.complex.add(matrix)
        return self._diagonals[vector]

    def retract(self, symbol: sp.Basic) -> None:
        """Drop all that is assumed of a symbol."""
        self.laws.pop(symbol, None)
        self.doubts.pop(symbol, None)
        self.complex.discard(symbol)
        self.real.discard(symbol)
        self.of_unknown_law.discard(symbol)
        self.arguments.pop(symbol, None)
        self.origins.pop(symbol, None)
        self.supposed = [each for each in self.supposed if symbol not in self.reach(each.relation)]
        for given in self._givens.pop(symbol, []):
            for other in self.reach(given):
                self._givens[other] = [g for g in self._givens[other] if g != given]

    def forget_uses(self, symbol: sp.Basic) -> None:
        """Free the names that were defined from a symbol whose own name now means another."""
        for key, meaning in list(self.meanings.items()):
            own = getattr(meaning, "symbol", getattr(meaning, "expr", None))
            if own in self.definitions and symbol in self.reach(own):
                del self.meanings[key]

    def reach(self, *exprs: sp.Basic, stop: Collection[sp.Basic] = ()) -> list[sp.Basic]:
        """The symbols of the expressions and of their definitions, but for those of `stop`."""
        found = dict.fromkeys(symbols_in(*exprs))
        queue = list(found)
        for symbol in queue:
            for used in () if symbol in stop else self._uses.get(symbol, ()):
                if used not in found:
                    found[used] = None
                    queue.append(used)
        return queue

    def free(self, *exprs: sp.Basic) -> list[sp.Basic]:
        """The symbols in reach that are neither defined nor sizes."""
        reached = (s for s in self.reach(*exprs) if not isinstance(s, sp.Dummy))
        return [s for s in reached if s not in self.definitions and s not in self.sizes]

    def givens_for(self, *exprs: sp.Basic) -> list[sp.Basic]:
        """Only the definitions and givens that can bear on the expressions."""
        queue = symbols_in(*exprs)
        seen = set(queue)
        givens: dict[sp.Basic, None] = {}
        for symbol in queue:
            for source in (symbol, *self._givens.get(symbol, ())):
                if source is not symbol:
                    givens[source] = None
                fresh = [used for used in self._uses.get(source, ()) if used not in seen]
                seen.update(fresh)
                queue.extend(fresh)
        defined = [s for s in reversed(queue) if s in self.definitions]
        return [*(sp.Eq(s, self.definitions[s], evaluate=False) for s in defined), *givens]

    def check_varies(self, used: Iterable[sp.Basic], varying: set[sp.Basic]) -> None:
        """The D of diag(v) does not follow v when v is varied or replaced."""
        if any(varying.intersection(self.reach(s)) for s in self.stand_ins.intersection(used)):
            raise UnsupportedError("a derivative or a substitution through diag is not supported")

    def expand(self, expr: sp.Basic, through: Iterable[sp.Basic]) -> sp.Basic:
        """Write out the definitions that depend on any of these symbols."""
        targets = set(through)
        needed = set(self.reach(expr)) - targets
        self.check_varies(needed, targets)
        written: dict[sp.Basic, sp.Basic] = {}
        for symbol, body in self.definitions.items():
            if symbol in needed and any(u in targets or u in written for u in self._uses[symbol]):
                written[symbol] = write_out(body, written)
        return write_out(expr, written)
