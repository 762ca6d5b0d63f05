"""Statements whose shapes fit, as the terms that the prover takes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import pairwise, product
from math import factorial
from typing import Any

from eefsym import terms as t
from eefsym.errors import LimitError, UnsupportedError
from eefsym.reading.meaning import chance, forms
from eefsym.reading.meaning.densities import KL
from eefsym.reading.meaning.shapes import Shaped
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import Description
from eefsym.reading.tree import Node, walk
from eefsym.terms import Term

_CONSTANTS = {"pi": t.PI, "imaginary": t.IMAGINARY_UNIT, "infinity": t.INFINITY}
_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "log": t.LOG, "exp": t.EXP, "abs": t.ABS, "sign": t.SIGN, "max": t.MAX, "min": t.MIN,
    "tr": t.TRACE, "det": t.DET, "diag": t.DIAG, "vec": t.VEC, "rank": t.RANK, "pinv": t.PINV,
    "expm": t.EXPM, "Re": t.RE, "Im": t.IM,
}  # fmt: skip
_OPERATORS: dict[str, Callable[..., Term]] = {
    "add": t.ADD, "mul": t.MUL, "pow": pow, "conj": t.CONJUGATE, "kron": t.KRON,
    "hadamard": t.HADAMARD, "delta": t.DELTA, "identity": t.IDENTITY, "ones": t.ONES,
    "zeros": t.ZEROS, "neg": lambda a: -a, "div": lambda a, b: a / b, "T": lambda a: a.T,
    "H": lambda a: a.T if a.surely("real") else a.H,
}  # fmt: skip
_RELATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "=": t.EQ, "\\neq": t.NE, ">": t.GT, "\\geq": t.GE, "<": t.lt, "\\leq": t.le,
    "\\succeq": lambda a, b: t.has_property(a if t.is_zero(b) else a - b, "semidefinite"),
    "\\succ": lambda a, b: t.has_property(a if t.is_zero(b) else a - b, "positive_definite"),
}  # fmt: skip
_LONGEST_EXPONENT = 4  # digits
_MAX_NESTED_MEANS = 5  # a covariance counts as two, and doubles the length of what is inside it
_SIGNS = ("positive", "nonnegative", "negative", "nonzero", "integer")
_PROPERTIES = {
    **{
        name: name
        for name in ("symmetric", "hermitian", "orthogonal", "unitary", "invertible", "diagonal")
    },
    "positive definite": "positive_definite",
    "positive semidefinite": "semidefinite",
    **dict.fromkeys(("full rank", "full column rank", "full row rank"), "fullrank"),
}

# Each draft of a step has much the same names.
_symbol, _function = lru_cache(maxsize=1024)(t.symbol), lru_cache(maxsize=1024)(t.function)


@dataclass(frozen=True)
class Cast:
    """The part that each name plays. `laws` has the mean and the covariance of independent ones."""

    describe: Callable[[Node], Description]
    families: frozenset[str]
    complex: frozenset[str] = frozenset()
    random: Sequence[Node] = ()
    laws: tuple[Node, ...] = ()
    is_formal: bool = False  # An improper integral is then over any measure, and a series finite.
    memo: dict[object, Any] = field(default_factory=dict)  # shared by the drafts of one step


def emit(shaped: Shaped, cast: Cast) -> t.Goal:
    """The first statement is the claim and the others are given, but for the laws at their end."""
    count = len(shaped.statements) - len(cast.laws)
    emitter = _Emitter(shaped, cast, {law.args[0].text: law for law in shaped.statements[count:]})
    claim, *given = (emitter.term(statement) for statement in shaped.statements[:count])
    return t.Goal(claim).assuming(*given, *emitter.properties)


@lru_cache(maxsize=1024)
def has_properties(matrix: Term, properties: frozenset[str]) -> Sequence[Term]:
    is_square = matrix.rows is matrix.cols
    found = [
        t.has_property(matrix, _PROPERTIES[name])
        for name in sorted(properties & _PROPERTIES.keys())
        if is_square or "rank" in name
    ]
    found += [t.EQ(matrix * matrix, matrix)] if "idempotent" in properties and is_square else []
    found += [t.EQ(matrix.T, -matrix)] if "skew-symmetric" in properties and is_square else []
    found += [t.GE(*matrix.shape)] if "full column rank" in properties else []
    if "orthonormal columns" in properties and not (is_square and "orthogonal" in properties):
        found += [t.EQ(matrix.T * matrix, t.IDENTITY(matrix.cols)), t.GE(*matrix.shape)]
    found += [t.lt(*matrix.shape)] if "wide" in properties and not is_square else []
    found += [t.lt(*matrix.shape[::-1])] if "tall" in properties and not is_square else []
    return found + ([t.le(*matrix.shape)] if "full row rank" in properties else [])


def _values(scalar: Term, properties: frozenset[str]) -> list[Term]:
    squares = {"0 or 1": scalar, "-1 or 1": t.ONE}
    return [t.EQ(scalar**2, square) for word, square in squares.items() if word in properties]


class _Emitter:
    def __init__(self, shaped: Shaped, cast: Cast, laws: Mapping[str, Node]) -> None:
        self._shapes, self._cast, self._laws = shaped.shapes, cast, laws
        self.properties: list[Term] = []
        self._done: dict[Node, Term] = {}
        self._outcomes: list[tuple[str, Term]] = []
        nodes = list(walk(*shaped.statements))
        stated = [size for shape in shaped.shapes.values() for size in shape]
        stated += [size for n in nodes if n.op in ("identity", "ones", "zeros") for size in n.args]
        ends = [node.args[3] for node in nodes if node.op in ("sum", "prod")]
        ends += [size for node in nodes if node.op == "table" for size in node.args[2::2]]
        bound = {node.args[1] for node in nodes if node.op in ("sum", "prod")}
        self._sizes = {each for size in stated + ends for each in forms.free_names(size)} - bound
        counters = (arg for node in nodes for arg in chance.counters_of(node))
        self._integers = {each for arg in counters for each in forms.free_names(arg)}
        signs = (node for node in nodes if node.op == "pow" and node.args[0] == forms.MINUS_ONE)
        self._integers |= {each for sign in signs for each in forms.free_names(sign)}
        self._integers -= {node.args[1] for node in nodes if node.op in ("int", "deriv")}
        plain = Counter(forms.unbold(spelled(node)) for node in nodes if node.op == "name")
        self._ambiguous = {text for text, count in plain.items() if count > 1}
        self._varying = {
            each
            for node in nodes
            if node.op in ("deriv", "sum", "prod", "int", "at", "lim", "opt")
            for each in forms.free_names(node.args[1])[:1]
        }
        variables = (node.args[1] for node in nodes if node.op in ("int", "drawn"))
        self._numbered = {each for each in variables if {arg.op for arg in each.args} == {"number"}}
        self._origin = _origin(nodes)
        self._differentiates = any(node.op == "deriv" for node in nodes)
        self._settings = self._origin, self._differentiates, cast.is_formal

    def term(self, node: Node) -> Term:
        if found := self._done.get(node):
            return found
        has_moments = not node.operators.isdisjoint(forms.MOMENTS)
        if has_moments and any("_{" in text for text, _ in self._outcomes):
            return self._built(node)  # Its law may depend on the outcome of the mean around it.
        if node.size > 3 and node.op != "name":
            # Drafts differ in few parts, and a part's term is settled by the terms of its names.
            names = tuple(map(self.term, forms.names_in(node)))
            key = node, names, self._settings, has_moments and self._chances
            found = self._cast.memo.get(key) or self._cast.memo.setdefault(key, self._built(node))
        self._done[node] = found = found or self._built(node)
        return found

    @cached_property
    def _chances(self) -> object:
        """All that the term of a mean depends on, beyond its own names."""
        laws = [(law.text, *map(self.term, law.args)) for law in self._laws.values()]
        constants = [n for n in self._shapes if "constant" in self._cast.describe(n).properties]
        return tuple(self._cast.random), tuple(laws), frozenset(self._varying), frozenset(constants)

    def _built(self, node: Node) -> Term:
        if node.op == "pow" and _is_huge(node):
            raise LimitError("this number has too many digits")
        is_square = node.op == "pow" and node.args[1] == forms.TWO
        if is_square and (node.args[0].op, node.args[0].text) == ("norm", "F"):
            return _squared_norm(self.term(node.args[0].args[0]))
        if (
            node.op == "pow"
            and node.args[0].op == "norm"
            and node.args[0].args[1:] == node.args[1:]
        ):
            return self._sum_of_powers(node.args[0])
        if node.op in _OPERATORS:
            return _OPERATORS[node.op](*map(self.term, node.args))
        if node.op in _CONSTANTS:
            return _CONSTANTS[node.op]
        return getattr(self, "_" + node.op.lower())(node)

    def _number(self, node: Node) -> Term:
        return t.as_term(Fraction(node.text))

    def _unknown(self, node: Node) -> Term:
        return t.size(node.text if not node.text.isdigit() else f"n_{{{node.text}}}")

    def _bars(self, node: Node) -> Term:
        """Shapes settle all other bars, so these stand in a stated size, such as |S|."""
        return t.size(spelled(node))

    def _name(self, node: Node) -> Term:
        said = self._cast.describe(node)
        shape = [self.term(size) for size in self._shapes.get(node, (forms.ONE, forms.ONE))]
        is_scalar = shape == [t.ONE, t.ONE]
        kinds = [] if node.text in self._cast.complex else ["real"]
        if is_scalar:
            kinds += [kind for kind in _SIGNS if kind in said.properties]
            kinds += ["positive"] * (
                forms.is_density(node) or "positive definite" in said.properties
            )
            kinds += ["nonnegative"] * node.text.startswith(("norm_", "norm("))
            kinds += ["nonnegative"] * bool(KL.fullmatch(node.text))
            is_size = node in self._sizes or "size" in said.properties
            kinds += ["integer"] * (is_size or node in self._integers) + ["positive"] * is_size
            if "negative" in kinds and {"positive", "nonnegative"} & {*kinds}:
                # The signs were said of different cases, so neither is relied on.
                kinds = [kind for kind in kinds if kind in ("real", "integer")]
        text = spelled(node)
        if node.text not in self._cast.families:
            found = _symbol(
                text if forms.unbold(text) in self._ambiguous else forms.unbold(text),
                shape[0],
                shape[1],
                *kinds,
            )
            self.properties += (_values if is_scalar else has_properties)(found, said.properties)
            return found
        args = [self.term(arg) for arg in node.args]
        if not is_scalar and shape[0] is shape[1]:
            kinds += [_PROPERTIES[name] for name in said.properties & _PROPERTIES.keys()]
        return t.APPLY(
            _function(_function_name(node, args, self._numbered), shape[0], shape[1], *kinds),
            *args,
        )

    def _relation(self, node: Node) -> Term:
        signs = node.text.split()
        if not set(signs) <= _RELATIONS.keys():
            raise UnsupportedError(f"the relation {node.text} is not read here")
        pairs = pairwise(map(self.term, node.args))
        parts = [_RELATIONS[sign](*pair) for sign, pair in zip(signs, pairs, strict=True)]
        return t.AND(*parts) if parts[1:] else parts[0]

    def _property(self, node: Node) -> Term:
        return t.AND(*has_properties(self.term(node.args[0]), frozenset({node.text})))

    def _fn(self, node: Node) -> Term:
        if node.text == "log" and node.args[0].op == "gaussian":
            return _log_density(*map(self.term, node.args[0].args))
        args = list(map(self.term, node.args))
        if node.text == "factorial" and args[0].op is t.NUMBER and args[0].data in range(1000):
            return t.as_term(factorial(int(args[0].data)))
        return _FUNCTIONS[node.text](*args) if node.text in _FUNCTIONS else t.call(node.text, *args)

    def _map(self, node: Node) -> Term:
        whole = self.term(node.args[0])
        entry = t.temporary(1, 1, *["real"] * whole.surely("real"))
        return t.MAP(
            t.bind(
                entry,
                _FUNCTIONS[node.text](entry)
                if node.text in _FUNCTIONS
                else t.call(node.text, entry),
            ),
            whole,
        )

    def _norm(self, node: Node) -> Term:
        inner = self.term(node.args[0])
        if node.text == "unnamed":
            return t.APPLY(t.function("norm", 1, 1, "nonnegative"), inner)
        if node.text == "F" and self._differentiates:
            return t.sqrt(_squared_norm(inner))
        inner = inner.T if inner.rows is t.ONE else inner
        if node.text == "p":
            return self._sum_of_powers(node) ** (1 / self.term(node.args[1]))
        return t.NORM(inner, data="fro" if node.text == "F" else node.text)

    def _sum_of_powers(self, norm: Node) -> Term:
        vector, order = map(self.term, norm.args)
        column = vector.T if vector.rows is t.ONE else vector
        return t.sum_over(column.rows, lambda k: t.ABS(column[k, 0]) ** order)

    def _entry(self, node: Node) -> Term:
        whole, *indices = map(self.term, node.args)
        row, col = (*(index - self._origin for index in indices), t.ZERO)[:2]
        return whole[row, col]

    def _unit(self, node: Node) -> Term:
        size, index = map(self.term, node.args)
        return t.UNIT(size, index - (1 if node.text else self._origin))

    def _sum(self, node: Node) -> Term:
        body, index, first, last = map(self.term, node.args)
        if self._cast.is_formal and last is t.INFINITY and not t.is_infinite(first):
            last = t.size("n_{\\infty}")
        return t.summation(body, index, first, last)

    def _prod(self, node: Node) -> Term:
        return t.product(*map(self.term, node.args))

    def _table(self, node: Node) -> Term:
        body, row, rows, col, cols = map(self.term, node.args)
        return t.tabulate(rows, cols, lambda i, j: t.substitute(body, {row: i + 1, col: j + 1}))

    def _matrix(self, node: Node) -> Term:
        return _flattened(t.block([[self.term(cell) for cell in row.args] for row in node.args]))

    def _skew(self, node: Node) -> Term:
        x, y, z = (self.term(node.args[0])[at, 0] for at in range(3))
        return t.block([[t.ZERO, -z, y], [z, t.ZERO, -x], [-y, x, t.ZERO]])

    def _cases(self, node: Node) -> Term:
        branches = []
        for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
            is_last = (
                condition.op == "name" and value == node.args[-2] and "#" not in condition.text
            )
            if condition.op != "relation" and not is_last:
                raise UnsupportedError(f"the condition {spelled(condition)} is not read")
            branches.append((self.term(value), t.TRUE if is_last else self.term(condition)))
        return t.piecewise(*branches)

    def _deriv(self, node: Node) -> Term:
        body, by = node.args
        is_conjugate = by.op == "conj"
        return t.derivative(
            self.term(body), self.term(by.args[0] if is_conjugate else by), is_conjugate
        )

    def _at(self, node: Node) -> Term:
        body, variable, value = map(self.term, node.args)
        if variable.op is t.POWER and variable.args[1] is t.as_term(2):
            variable, value = variable.args[0], t.sqrt(value)
        if variable.op is not t.SYMBOL:
            raise UnsupportedError("only a symbol can be given a value")
        if t.is_infinite(value):
            return t.limit(body, variable, value, "-" if value is t.INFINITY else "+")
        return t.substitute(body, {variable: value})

    def _lim(self, node: Node) -> Term:
        body, variable, point = map(self.term, node.args)
        is_from_above = node.text == "+" or (variable.surely("positive") and point is t.ZERO)
        side = "-" if point is t.INFINITY or node.text == "-" else "+" if is_from_above else "+-"
        return t.limit(body, variable, point, side)

    def _int(self, node: Node) -> Term:
        if found := chance.gaussian_mean(node):
            law, inside = found
            body, (variable,) = self._bound(inside, node.args[1:2])
            return t.total(body, variable, t.GAUSSIAN(*map(self.term, law.args[1:]), data=False))
        body, (variable,) = self._bound(node.args[0], node.args[1:2])
        ends = list(map(self.term, node.args[2:]))
        if node.text or (self._cast.is_formal and (not ends or any(map(t.is_infinite, ends)))):
            moving = [end for end in ends if end.symbols]
            shown = ["." if end.symbols else end for end in ends]
            measure = t.MEASURE(*moving, data=(f"d {node.text} {shown}", False))
            return t.total(body, variable, measure)
        return t.integral(body, variable, *(ends if variable.is_scalar else ()))

    def _bound(self, body: Node, variables: Sequence[Node]) -> tuple[Term, list[Term]]:
        """The body in terms of a symbol for each variable, which may be a member such as `y_i`."""
        members = [each for each in variables if self.term(each).op is t.APPLY]
        if any(each.op != "name" for each in variables):
            raise UnsupportedError("a bound variable is a part of another name")
        if not members:
            return self.term(body), list(map(self.term, variables))
        for member, other in product(members, forms.names_in(body)):
            if other.text == member.text and other != member and not _differ(member, other):
                raise UnsupportedError(f"{spelled(other)} may or may not be {spelled(member)}")
        own = {each: t.temporary(*self.term(each).shape, "real") for each in members}
        kept = {key: value for key, value in self._done.items() if key not in members}
        steady = {key: value for key, value in kept.items() if not forms.mentions(key, members)}
        outer, self._done = self._done, steady | own
        found = self.term(body), list(map(self.term, variables))
        self._done = outer
        return found

    def _average(self, node: Node) -> Term:
        """The variables are functions of one outcome, so a marginal law needs no further step."""
        body, law = node.args
        variables = []
        while body.op == "drawn":
            variables.append(body.args[1])
            body = body.args[0]
        inner, symbols = self._bound(body, variables)
        outcome, values = t.temporary(1, 1, "real"), {}
        for variable, symbol in zip(variables, symbols, strict=True):
            name = forms.unbold(variable.text).replace("#", ".") + "_{\\omega}"
            function = t.function(name, *symbol.shape, *t.traits(symbol))
            values[symbol] = t.APPLY(function, *map(self.term, variable.args), outcome)
        name = _function_name(law, [], self._numbered)
        measure = t.MEASURE(*map(self.term, law.args), data=(name, True))
        return t.total(t.substitute(inner, values), outcome, measure)

    def _opt(self, node: Node) -> Term:
        """An extremum is not evaluated. It is an unknown function of the graph of its objective,
        which enters as the mean of another unknown function over that graph."""
        body, (variable,) = self._bound(node.args[0], node.args[1:])
        shape = variable.shape if node.text.startswith("arg") else (t.ONE, t.ONE)
        height = t.APPLY(
            t.function("graph" + "*" * (not variable.is_scalar), 1, 1, "real"), body, variable
        )
        graph = t.total(height, variable, t.MEASURE(data=("graph", True)))
        return t.APPLY(t.function(node.text, *shape, "real"), graph)

    def _gaussian(self, node: Node) -> Term:
        point, mean, covariance = map(self.term, node.args)
        error = point - mean
        volume = (2 * t.PI) ** (-point.rows / 2) * t.DET(covariance) ** -t.HALF
        return volume * t.EXP(-t.HALF * (error.T * covariance.I * error))

    def _information(self, node: Node) -> Term:
        mean, covariance, *other = map(self.term, node.args)
        point = t.temporary(*mean.shape, "real")
        own = _log_density(point, mean, covariance)
        gain = own - _log_density(point, *other) if other else -own
        return t.total(gain, point, t.GAUSSIAN(mean, covariance, data=False))

    def _e(self, node: Node) -> Term:
        return self._mean(node, lambda: self.term(node.args[0]))

    def _cov(self, node: Node) -> Term:
        def deviations() -> Term:
            first, second = (
                self.term(arg) - self.term(Node("E", (arg, node.args[-1])))
                for arg in (node.args[0], node.args[-2])
            )
            return first * (second.T if second.surely("real") else second.H)

        return self._mean(node, deviations)

    def _mean(self, node: Node, make_body: Callable[[], Term]) -> Term:
        """An independent name has a law of its own. The others are functions of one outcome."""
        if len(self._outcomes) >= _MAX_NESTED_MEANS:
            raise LimitError("means are nested too deeply here")
        measure, given = node.args[-1], chance.conditions_of(node)
        # To know C x + v is to know neither x nor v.
        held = {each for arg in given if not _combines(arg) for each in forms.free_names(arg)}
        held -= chance.in_events_given(node)
        quantities = chance.quantities_in(*node.args[:-1])
        held.update(chance.known_at(measure, quantities))
        inside = [each for each in quantities if each not in held]
        texts = {each.text for each in self._cast.random}
        random = chance.named_by(measure, inside) or [each for each in inside if each.text in texts]
        is_open = any("constant" not in self._cast.describe(each).properties for each in inside)
        if node.op != "E" and is_open and not random:
            # It would vanish, and so would any slip in the factors around it.
            raise UnsupportedError("nothing in this covariance is known to be random")
        outcome = t.temporary(1, 1, "real")
        outer = [own for text, own in self._outcomes if text != measure.text and "_{" in text]
        self._outcomes.append((measure.text, outcome))
        body = make_body()
        self._outcomes.pop()
        leaves = {}
        for each in random:
            found = self.term(each)
            leaves[found.args[0] if found.op is t.APPLY else found] = each, found
        dependent = {}
        for leaf, (each, found) in leaves.items():
            if each.text in self._laws:
                law = self._laws[each.text]
                domain = t.GAUSSIAN if law.text == "gaussian" else t.MOMENTS
                is_circular = not leaf.surely("real")
                stated = domain(*map(self.term, law.args[1:]), data=is_circular)
                if stated.shape != leaf.shape:
                    raise UnsupportedError(f"{spelled(each)} was not seen to fit its law in size")
                body = t.total(body, leaf, stated)
            else:
                dependent[leaf] = _of_outcome(leaf, found, outcome)
        if not dependent and leaves:
            return body
        parameters = [
            arg
            for arg in measure.args[len(given) :]
            if arg in self._varying and arg.text not in texts
        ]
        operands = [self.term(arg) for arg in (*given, *parameters)]
        outcomes = t.MEASURE(*operands, *outer, data=("E" + measure.text, True))
        return t.total(t.substitute(body, dependent), outcome, outcomes)


def _differ(member: Node, other: Node) -> bool:
    """Whether some index of two members of a family differs by a known number."""
    return any(map(forms.gap_between, member.args, other.args))


def _combines(node: Node) -> bool:
    """Whether a formula has a sum or a product, other than in the indices of its names."""
    return node.op in ("add", "mul") or (node.op != "name" and any(map(_combines, node.args)))


def _is_huge(power: Node) -> bool:
    """Whether a power of numbers would take long to write out, as `10^{10^{10}}` would."""
    return not forms.free_names(power) and any(
        part.op == "pow"
        or part.text == "factorial"
        or (part.op == "number" and len(part.text.partition(".")[0]) > _LONGEST_EXPONENT)
        for part in walk(power.args[1])
    )


def _squared_norm(array: Term) -> Term:
    return t.TRACE(_OPERATORS["H"](array) * array) if not array.is_scalar else t.ABS(array) ** 2


def _log_density(point: Term, mean: Term, covariance: Term) -> Term:
    error = point - mean
    volume = point.rows * t.LOG(2 * t.PI) + t.LOG(t.DET(covariance))
    return -t.HALF * (volume + error.T * covariance.I * error)


def _flattened(matrix: Term) -> Term:
    """A matrix whose blocks are all written out, as one table of their entries."""
    blocks = [list(map(_entries_of, row)) for row in t.grid(matrix)] if matrix.op is t.BLOCK else []
    if not blocks or not all(map(all, blocks)):
        return matrix
    return t.block([sum(lines, ()) for row in blocks for lines in zip(*row, strict=True)])


def _entries_of(block: Term) -> list[tuple[Term, ...]]:
    """The rows of a block, or none if it does not list its entries."""
    if block.is_scalar:
        return [(block,)]
    if block.op is t.TRANSPOSE:
        return list(zip(*_entries_of(block.args[0]), strict=True))
    return t.grid(block) if block.op is t.BLOCK and all(x.is_scalar for x in block.args) else []


def _of_outcome(leaf: Term, member: Term, outcome: Term) -> Term:
    """A random symbol or family, as an unknown function of the outcome."""
    function = t.function(f"{leaf.data[0]}_{{\\omega}}", *leaf.shape, *t.traits(leaf))
    indices = [
        t.temporary(*arg.shape, *["integer"] * arg.surely("integer"))
        for arg in member.args[1:]
        if member.op is t.APPLY
    ]
    return reduce(
        lambda body, index: t.bind(index, body),
        reversed(indices),
        t.APPLY(function, *indices, outcome),
    )


def _function_name(node: Node, args: Sequence[Term], numbered: set[Node]) -> str:
    """Each density is named after its variables, so that p(x) and p(y) are two functions.

    So are `p(x_1)` and `p(x_2)`, if they are among the `numbered` variables of integration.
    """
    text = forms.unbold(node.text) if forms.is_capital(node.text) else node.text
    if not forms.is_density(node):
        return text.replace("{}(#)", "").replace("#", ".") + "".join(
            "" if arg.is_scalar else "*" for arg in args
        )
    for arg in node.args:
        names = forms.free_names(arg)
        letter = forms.letter_of(forms.original(names[0].text).lstrip("?")) if names else "."
        is_parameter = ";" in text.partition("#")[0]
        is_variable = not (is_parameter or letter in "ijklmn" or " 0" in node.text)
        letter = spelled(arg) if arg in numbered else letter
        text = text.replace("#", letter if is_variable else ".", 1)
    return text


def _origin(nodes: Sequence[Node]) -> int:
    """The number of the first entry: 0 if a sum or an index of this claim starts there."""
    indices = {index for node in nodes if node.op in ("entry", "unit") for index in node.args[1:]}
    starts = [
        node.args[2] for node in nodes if node.op in ("sum", "prod") and node.args[1] in indices
    ]
    is_lowered = any(
        node.op == "table" and any(forms.MINUS_ONE in forms.terms_of(index) for index in indices)
        for node in nodes
    )
    return int(forms.ZERO not in (*starts, *indices) and not is_lowered)
