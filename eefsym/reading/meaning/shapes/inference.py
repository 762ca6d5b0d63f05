"""The unification of sizes over one claim. Each operator has a rule, in another module."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms, gaps
from eefsym.reading.meaning.forms import ONE, ZERO
from eefsym.reading.meaning.sizes import MisfitError, Sizes
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import SQUARE, Description, Shape
from eefsym.reading.tree import CACHED_NODES, Node, walk

SCALAR = (ONE, ONE)
Typed = tuple[Node, Shape | None]  # a plain 0 has no shape, and fits any

_FILLED = ("identity", "ones", "unit", "zeros")  # whose sizes differ from place to place
_SCALAR_OPS = ("number", "pi", "imaginary", "infinity")


@dataclass(frozen=True)
class Shaped:
    """Statements whose shapes fit, and the shape of each name in them."""

    statements: tuple[Node, ...]
    shapes: dict[Node, Shape]


@dataclass(frozen=True)
class Latitude:
    """How far a claim may depart from what was guessed or said of its names.

    With `any_array`, a guessed vector may be a matrix or a row, and the other way round. With
    `any_size`, stated sizes are ignored. With `rows`, a gradient is a row.
    """

    any_array: bool = False
    any_size: bool = False
    rows: bool = False


ShapeRule = Callable[["Inference", Node], Typed]


class Inference:
    """The sizes of one claim, as far as the parts that were seen have settled them."""

    def __init__(
        self,
        rules: Mapping[str, ShapeRule],
        describe: Callable[[Node], Description],
        kinds: Mapping[Node, str],
        families: frozenset[str],
        latitude: Latitude,
    ) -> None:
        self.describe, self._kinds, self._families, self.latitude = (
            describe,
            kinds,
            families,
            latitude,
        )
        self._rules, self.sizes = rules, Sizes()
        self._arrays = {node for node, kind in kinds.items() if kind != "scalar"}
        self._shapes: dict[object, Shape] = {}
        self._names: dict[Node, Shape] = {}
        self._done: dict[object, Typed] = {}
        self.ranges: list[tuple[Node, Node]] = []  # each open index, and the number of its values
        self.multiples: dict[Node, list[Node]] = {}  # the sizes of each multiple of an identity
        self._axes: dict[tuple[str, int], Node] = {}

    def finished(self, statements: list[Node]) -> Shaped:
        value = self.sizes.value
        for node in walk(*(each for each in statements if forms.has(each, *_FILLED))):
            if node.op in ("identity", "ones") and self._is_loose(node.args[0]):
                self._settle(node)
            elif (
                node.op == "zeros"
                and self._is_loose(node.args[1])
                and not self._is_loose(node.args[0])
            ):
                self.sizes.unify(node.args[1], ONE)
        shapes = {node: (value(rows), value(cols)) for node, (rows, cols) in self._names.items()}
        arrays = [node for node in shapes if self._kinds.get(node, "scalar") != "scalar"]
        for node in arrays:
            kind, shape = self._kinds[node], shapes[node]
            is_thin = kind == "matrix" and ONE in shape and not self.latitude.any_array
            if node.text[0] != "?" and (shape == SCALAR or is_thin):
                collapsed = tuple(each for each in arrays if shapes[each] == SCALAR)
                raise MisfitError(f"{spelled(node)} does not fit here as a {kind}", (), collapsed)
        return Shaped(tuple(map(self._with_sizes, statements)), shapes)

    def _with_sizes(self, node: Node) -> Node:
        if "unknown" not in node.operators:
            return node
        if node.op == "unknown":
            return self.sizes.value(node)
        return node.having(*map(self._with_sizes, node.args))

    def _is_loose(self, size: Node) -> bool:
        found = self.sizes.value(size)
        return found.op == "unknown" and found.text.isdigit()

    def _settle(self, filled: Node) -> None:
        """An identity that touches no other matrix has the size that is declared for it, or that
        the same multiple of it has elsewhere in the claim, or else the one size of the claim."""
        value, size = self.sizes.value, filled.args[0]
        twins = [sizes for sizes in self.multiples.values() if size in sizes]
        stated = {value(each) for shape in self._names.values() for each in shape} - {ONE}
        options = [
            set((self.describe(Node("name", text=filled.text)).shape or ())[:1]),
            {value(each) for sizes in twins for each in sizes if not self._is_loose(each)},
            stated if all(each.op != "unknown" for each in stated) else set(),
        ]
        for option in [option for option in options if len(option) == 1][:1]:
            self.sizes.unify(size, *option)

    def typed(self, node: Node) -> Typed:
        key = (node, *self.ranges) if self.ranges else node
        if known := self._done.get(key):
            return known
        if self._is_plainly_scalar(node):
            self._names.update(dict.fromkeys(forms.names_in(node), SCALAR))
            return node, SCALAR
        if node.op in _SCALAR_OPS or node.op == "unknown":
            return node, None if node == ZERO else SCALAR
        method = Inference._name if node.op == "name" else self._rules.get(node.op)
        if method is None:
            raise UnsupportedError(f"{spelled(node)} is not read")
        found: Typed = method(self, node)
        if node.operators.isdisjoint(_FILLED):
            self._done[key] = found
        return found

    def _is_plainly_scalar(self, node: Node) -> bool:
        """Whether a formula is arithmetic on scalars, in which there is nothing to infer."""
        return (
            _is_arithmetic(node)
            and self._arrays.isdisjoint(forms.names_in(node))
            and not any(count.op == "unknown" for _, count in self.ranges)
        )

    def now(self, shape: Shape | None) -> Shape:
        if shape is SCALAR:
            return SCALAR
        return SCALAR if shape is None else (self.sizes.value(shape[0]), self.sizes.value(shape[1]))

    def shaped(self, node: Node) -> tuple[Node, Shape]:
        found, shape = self.typed(node)
        return found, self.now(shape)

    def said(self, node: Node, shape: Shape | None) -> str:
        sizes = ["?" if forms.has(size, "unknown") else spelled(size) for size in self.now(shape)]
        text = spelled(node) if node.size < 20 else "a formula"
        return f"{text} ({'a scalar' if sizes == ['1', '1'] else ' x '.join(sizes)})"

    def scalar(self, node: Node) -> Node:
        found, shape = self.shaped(node)
        if not all(self.sizes.unify(size, ONE) for size in shape):
            raise MisfitError(f"expected a scalar, not {self.said(node, shape)}")
        return found

    def square(self, node: Node) -> tuple[Node, Shape]:
        found, shape = self.shaped(node)
        if not self.sizes.unify(*shape):
            raise MisfitError(f"{self.said(node, shape)} is not square")
        return found, shape

    def alike(self, nodes: Sequence[Node], verb: str) -> tuple[list[Node], Shape | None]:
        parts = [self.typed(node) for node in nodes]
        shaped = [
            (node, self.now(shape)) for node, (_, shape) in zip(nodes, parts, strict=True) if shape
        ]
        if not shaped:
            return [found for found, _ in parts], None
        first, shape = next((each for each in shaped if each[1] != SCALAR), shaped[0])
        scalars = tuple(node for node, own in shaped if own == SCALAR and shape != SCALAR)
        for node, own in shaped:
            is_wide = (
                node in scalars
                and first.text[:1] != "?"
                and not gaps.gaps_in(first)
                and not (self.latitude.any_array and not forms.has(first, "identity"))
            )
            if is_wide or not all(map(self.sizes.unify, shape, own)):
                raise MisfitError(
                    f"cannot {verb} {self.said(first, shape)} and {self.said(node, own)}", scalars
                )
        return [found if own else Node("zeros", shape) for found, own in parts], shape

    def fit(self, index: Node, size: Node) -> None:
        """An index that is summed over runs through the whole of its axis, unless over a set."""
        for variable, count in reversed(self.ranges):
            if variable == index:
                if count.op in ("unknown", "name", "number") and count.text[:1] != "|":
                    self.sizes.unify(size, count)
                return

    def _name(self, node: Node) -> Typed:
        args = tuple(self.typed(arg)[0] for arg in node.args)
        text = forms.original(node.text)
        key = text if node.text in self._families else (text, node.args)
        if key not in self._shapes:
            self._shapes[key] = self._first_shape(node)
        for axis, arg in enumerate(node.args):
            for index, count in self.ranges:
                # Sums that show no range agree on one. They do not take that of another sum.
                if index == arg and count.op == "unknown":
                    self.sizes.unify(count, self._axes.setdefault((text, axis), count))
        found = node.having(*args)
        self._names[found] = self._names[node] = self._shapes[key]
        return found, self._shapes[key]

    def _first_shape(self, node: Node) -> Shape:
        kind, said = self._kinds.get(node, "scalar"), self.describe(node)
        if kind == "scalar" and node.text[0] != "?":
            return SCALAR
        if gaps.is_arithmetic(node) and self._arrays.isdisjoint(forms.names_in(node)):
            return SCALAR
        label = forms.unbold(
            forms.original(node.text).replace("#", "")
            if node.text in self._families
            else spelled(node)
        )
        rows, cols = self.sizes.unknown(f"m_{{{label}}}"), self.sizes.unknown(f"n_{{{label}}}")
        if node.text[0] == "?":
            return self.sizes.unknown(), self.sizes.unknown()
        is_firm = said.source == "declared" or not self.latitude.any_size
        if said.shape and said.kind == kind and is_firm:
            return said.shape
        if said.properties & SQUARE and kind in ("matrix", "array"):
            return rows, rows
        if self.latitude.any_array and said.source != "declared":
            return rows, cols
        return (ONE if kind == "row" else rows), (ONE if kind == "vector" else cols)


@lru_cache(maxsize=CACHED_NODES)
def _is_arithmetic(node: Node) -> bool:
    """A plain 0 is left out, as it takes its shape from its neighbours, and so is a stand-in."""
    if node.op == "name":
        return node.text[0] != "?" and all(a == ZERO or _is_arithmetic(a) for a in node.args)
    if node.op in _SCALAR_OPS:
        return node != ZERO
    is_plain = node.op in ("add", "mul", "neg", "div", "pow") or (
        node.op == "fn" and node.text in ("exp", "log", "sin", "cos", "factorial")
    )
    return is_plain and all(map(_is_arithmetic, node.args))
