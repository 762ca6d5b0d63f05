"""The most general shapes with which a claim makes sense, found by unification.

The result is the claim again, with what depended on shapes settled: the size of each identity,
whether bars are a determinant, and whether a dot is an inner product.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.forms import ONE, ZERO
from eefsym.reading.meaning.sizes import MisfitError, Sizes
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import SQUARE, Description, Shape
from eefsym.reading.tree import Node, rewrite, walk

SCALAR = (ONE, ONE)
Typed = tuple[Node, Shape | None]  # a plain 0 has no shape, and fits any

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


def infer(
    statements: Sequence[Node],
    describe: Callable[[Node], Description],
    kinds: Mapping[Node, str],
    families: frozenset[str],
    latitude: Latitude,
) -> Shaped:
    """`kinds` has the kind of each name. The members of each of the `families` share one shape."""
    inference = _Inference(describe, kinds, families, latitude)
    found = [inference.typed(statement)[0] for statement in statements]
    return inference.finished(found)


class _Inference:
    def __init__(
        self,
        describe: Callable[[Node], Description],
        kinds: Mapping[Node, str],
        families: frozenset[str],
        latitude: Latitude,
    ) -> None:
        self._describe, self._kinds, self._families, self._latitude = (
            describe,
            kinds,
            families,
            latitude,
        )
        self._sizes = Sizes()
        self._shapes: dict[object, Shape] = {}
        self._names: dict[Node, Shape] = {}
        self._done: dict[object, Typed] = {}
        self._ranges: list[tuple[Node, Node]] = []  # each open index, and the number of its values
        self._multiples: dict[Node, list[Node]] = {}  # the sizes of each multiple of an identity
        self._axes: dict[tuple[str, int], Node] = {}

    def finished(self, statements: list[Node]) -> Shaped:
        value = self._sizes.value
        for node in walk(*statements):
            if node.op in ("identity", "ones") and self._is_loose(node.args[0]):
                self._settle(node)
            elif (
                node.op == "zeros"
                and self._is_loose(node.args[1])
                and not self._is_loose(node.args[0])
            ):
                self._sizes.unify(node.args[1], ONE)
        shapes = {node: (value(rows), value(cols)) for node, (rows, cols) in self._names.items()}
        for node, shape in shapes.items():
            kind = self._kinds.get(node, "scalar")
            is_thin = kind == "matrix" and ONE in shape and not self._latitude.any_array
            if kind != "scalar" and node.text[0] != "?" and (shape == SCALAR or is_thin):
                raise MisfitError(f"{spelled(node)} does not fit here as a {kind}")
        done = [
            rewrite(each, lambda n: value(n) if n.op == "unknown" else n) for each in statements
        ]
        return Shaped(tuple(done), shapes)

    def _is_loose(self, size: Node) -> bool:
        found = self._sizes.value(size)
        return found.op == "unknown" and found.text.isdigit()

    def _settle(self, filled: Node) -> None:
        """An identity that touches no other matrix has the size that is declared for it, or that
        the same multiple of it has elsewhere in the claim, or else the one size of the claim."""
        value, size = self._sizes.value, filled.args[0]
        twins = [sizes for sizes in self._multiples.values() if size in sizes]
        stated = {value(each) for shape in self._names.values() for each in shape} - {ONE}
        options = [
            set((self._describe(Node("name", text=filled.text)).shape or ())[:1]),
            {value(each) for sizes in twins for each in sizes if not self._is_loose(each)},
            stated if all(each.op != "unknown" for each in stated) else set(),
        ]
        for option in [option for option in options if len(option) == 1][:1]:
            self._sizes.unify(size, *option)

    def typed(self, node: Node) -> Typed:
        key = (node, *self._ranges) if self._ranges else node
        if key in self._done:
            return self._done[key]
        if node.op in _SCALAR_OPS:
            return node, None if node == ZERO else SCALAR
        method = getattr(self, "_" + node.op.replace(" ", "_").lower(), None)
        if method is None:
            raise UnsupportedError(f"{spelled(node)} is not read")
        found: Typed = method(node)
        if not forms.has(node, "identity", "ones", "unit", "zeros"):
            self._done[key] = found
        return found

    def _now(self, shape: Shape | None) -> Shape:
        if shape is SCALAR:
            return SCALAR
        return (
            SCALAR if shape is None else (self._sizes.value(shape[0]), self._sizes.value(shape[1]))
        )

    def _shaped(self, node: Node) -> tuple[Node, Shape]:
        found, shape = self.typed(node)
        return found, self._now(shape)

    def _said(self, node: Node, shape: Shape | None) -> str:
        sizes = ["?" if forms.has(size, "unknown") else spelled(size) for size in self._now(shape)]
        text = spelled(node) if node.size < 20 else "a formula"
        return f"{text} ({'a scalar' if sizes == ['1', '1'] else ' x '.join(sizes)})"

    def _scalar(self, node: Node) -> Node:
        found, shape = self._shaped(node)
        if not all(self._sizes.unify(size, ONE) for size in shape):
            raise MisfitError(f"expected a scalar, not {self._said(node, shape)}")
        return found

    def _square(self, node: Node) -> tuple[Node, Shape]:
        found, shape = self._shaped(node)
        if not self._sizes.unify(*shape):
            raise MisfitError(f"{self._said(node, shape)} is not square")
        return found, shape

    def _alike(self, nodes: Sequence[Node], verb: str) -> tuple[list[Node], Shape | None]:
        parts = [self.typed(node) for node in nodes]
        shaped = [
            (node, self._now(shape)) for node, (_, shape) in zip(nodes, parts, strict=True) if shape
        ]
        if not shaped:
            return [found for found, _ in parts], None
        first, shape = next((each for each in shaped if each[1] != SCALAR), shaped[0])
        scalars = tuple(node for node, own in shaped if own == SCALAR and shape != SCALAR)
        for node, own in shaped:
            is_wide = (
                node in scalars
                and first.text[:1] != "?"
                and not (self._latitude.any_array and not forms.has(first, "identity"))
            )
            if is_wide or not all(map(self._sizes.unify, shape, own)):
                raise MisfitError(
                    f"cannot {verb} {self._said(first, shape)} and {self._said(node, own)}", scalars
                )
        return [found if own else Node("zeros", shape) for found, own in parts], shape

    def _name(self, node: Node) -> Typed:
        args = tuple(self.typed(arg)[0] for arg in node.args)
        text = forms.original(node.text)
        key = text if node.text in self._families else (text, node.args)
        if key not in self._shapes:
            self._shapes[key] = self._first_shape(node)
        for axis, arg in enumerate(node.args):
            for index, count in self._ranges:
                if index == arg and (
                    count.op == "unknown" or self._axes.get((text, axis), count).op == "unknown"
                ):
                    self._sizes.unify(count, self._axes.setdefault((text, axis), count))
                elif index == arg:
                    self._axes.setdefault((text, axis), count)
        found = node.having(*args)
        self._names[found] = self._names[node] = self._shapes[key]
        return found, self._shapes[key]

    def _first_shape(self, node: Node) -> Shape:
        kind, said = self._kinds.get(node, "scalar"), self._describe(node)
        if kind == "scalar" and node.text[0] != "?":
            return SCALAR
        label = forms.unbold(
            forms.original(node.text).replace("#", "")
            if node.text in self._families
            else spelled(node)
        )
        rows, cols = self._sizes.unknown(f"m_{{{label}}}"), self._sizes.unknown(f"n_{{{label}}}")
        if node.text[0] == "?":
            return self._sizes.unknown(), self._sizes.unknown()
        is_firm = said.source == "declared" or not self._latitude.any_size
        if said.shape and said.kind == kind and is_firm:
            return said.shape
        if said.properties & SQUARE and kind == "matrix":
            return rows, rows
        if self._latitude.any_array and said.source != "declared":
            return rows, cols
        return (ONE if kind == "row" else rows), (ONE if kind == "vector" else cols)

    def _relation(self, node: Node) -> Typed:
        if node.text in ("=", "\\neq", "\\succeq", "\\succ"):
            return node.having(*self._alike(node.args, "compare")[0]), SCALAR
        return node.having(*map(self._scalar, node.args)), SCALAR

    def _property(self, node: Node) -> Typed:
        return node.having(
            (self._square if node.text in SQUARE else self._shaped)(node.args[0])[0]
        ), SCALAR

    def _add(self, node: Node) -> Typed:
        terms, shape = self._alike(node.args, "add")
        return node.having(*terms), shape

    def _neg(self, node: Node) -> Typed:
        found, shape = self.typed(node.args[0])
        return node.having(found), shape

    _conj = _neg

    def _t(self, node: Node) -> Typed:
        found, shape = self.typed(node.args[0])
        is_stated = found.op == "name" and self._describe(found).source in ("declared", "stated")
        if (
            node.text
            and self._now(shape) == SCALAR
            and (is_stated or found.op == "number" or not forms.free_names(found))
        ):
            return self.typed(forms.power(node.args[0], forms.name("T")))
        return node.having(found), shape and shape[::-1]

    _h = _t

    def _by_shape(self, node: Node) -> Typed:
        is_scalar = self._shaped(node.args[1].args[0])[1] == SCALAR
        return self.typed(node.args[is_scalar])

    def _mul(self, node: Node) -> Typed:
        """A stretch that is 1 x 1, as x'x in `A x'x`, is a scalar among the matrices."""
        if ZERO in node.args:
            return ZERO, None
        scalars: list[Node] = []
        runs: list[tuple[list[Node], Shape]] = []
        for written in node.args:
            factor, shape = self._shaped(written)
            if written.op == "identity":
                self._multiples.setdefault(node, []).append(factor.args[0])
            if shape == SCALAR:
                scalars.append(factor)
                continue
            factors, before = runs.pop() if runs else ([], SCALAR)
            before = self._now(before)
            if factors and node.text == "dot" and before[1] == shape[1] == ONE:
                factors, before = [forms.transpose(forms.mul(*factors))], before[::-1]
            if factors and shape[0] == ONE and before[1] != ONE and not self._latitude.any_array:
                runs.append((factors, before))
                factors = []
            if factors and not self._sizes.unify(before[1], shape[0]):
                raise MisfitError(
                    f"cannot multiply {self._said(forms.mul(*factors), before)} "
                    f"by {self._said(written, shape)}"
                )
            run = [*factors, factor], self._now((before[0] if factors else shape[0], shape[1]))
            if run[1] == SCALAR:
                scalars.append(forms.mul(*run[0]))
            else:
                runs.append(run)
        while runs[1:]:
            (second, after), (first, before) = runs.pop(), runs.pop()
            if not self._sizes.unify(before[1], after[0]):
                raise MisfitError(
                    f"cannot multiply {self._said(forms.mul(*first), before)} "
                    f"by {self._said(forms.mul(*second), after)}"
                )
            runs.append((first + second, (before[0], after[1])))
        return (
            (forms.mul(*scalars, *runs[0][0]), runs[0][1])
            if runs
            else (forms.mul(*scalars), SCALAR)
        )

    def _div(self, node: Node) -> Typed:
        top, shape = self.typed(node.args[0])
        bottom, below = self._shaped(node.args[1])
        if ONE not in below and not self._latitude.any_array:
            raise MisfitError(
                f"cannot divide by the matrix {spelled(node.args[1])}; write its inverse"
            )
        if not all(self._sizes.unify(size, ONE) for size in below):
            raise MisfitError(f"cannot divide by {self._said(node.args[1], below)}")
        return node.having(top, bottom), shape

    def _pow(self, node: Node) -> Typed:
        base, shape = self._shaped(node.args[0])
        if node.args[1] == forms.TWO and shape[1] == ONE != shape[0]:
            return forms.power(Node("norm", (base,), "F"), forms.TWO), SCALAR
        if not self._sizes.unify(*shape):
            raise MisfitError(f"{self._said(node.args[0], shape)} is not square")
        return node.having(base, self._scalar(node.args[1])), shape

    def _fn(self, node: Node) -> Typed:
        if node.text in ("tr", "det"):
            return node.having(self._square(node.args[0])[0]), SCALAR
        if node.text == "diag":
            return self._diag(node)
        found, shape = self._shaped(node.args[0])
        if node.text in ("exp", "log", "tanh", "sign") and shape != SCALAR and ONE in shape:
            return Node("map", (found,), node.text), shape
        if node.text == "exp" and shape != SCALAR:
            return forms.apply("expm", self._square(node.args[0])[0]), shape
        shapes = {
            "rank": SCALAR,
            "pinv": shape[::-1],
            "vec": (forms.mul(*shape), ONE),
            "Re": shape,
            "Im": shape,
        }
        if node.text in shapes:
            return node.having(found), shapes[node.text]
        return node.having(*map(self._scalar, node.args)), SCALAR

    def _diag(self, node: Node) -> Typed:
        if node.args[1:]:
            count = range(len(node.args))
            lines = [
                Node("row", tuple(arg if i == j else ZERO for j in count))
                for i, arg in enumerate(node.args)
            ]
            return self.typed(Node("matrix", tuple(lines)))
        found, (rows, cols) = self._shaped(node.args[0])
        if ONE not in (rows, cols) or rows == cols == ONE:
            raise UnsupportedError("diag of a matrix may be a vector or a matrix")
        size = rows if cols == ONE else cols
        return node.having(found if cols == ONE else forms.transpose(found)), (size, size)

    def _bars(self, node: Node) -> Typed:
        found, shape = self._shaped(node.args[0])
        if shape == SCALAR:
            return forms.apply("abs", found), SCALAR
        if ONE in shape:
            return Node("norm", (found,), "F"), SCALAR
        return forms.apply("det", self._square(node.args[0])[0]), SCALAR

    def _norm(self, node: Node) -> Typed:
        found, shape = self._shaped(node.args[0])
        if ONE in shape or node.text == "F":
            return Node("norm", (found,), "1" if node.text == "1" else "F"), SCALAR
        return Node("norm", (found,), node.text or "unnamed"), SCALAR

    def _inner(self, node: Node) -> Typed:
        parts, shape = self._alike(node.args, "take the inner product of")
        product = forms.mul(Node("H", (parts[0],)), parts[1])
        return product if self._now(shape)[1] == ONE else forms.apply("tr", product), SCALAR

    def _kron(self, node: Node) -> Typed:
        (left, first), (right, second) = map(self._shaped, node.args)
        rows, cols = (
            forms.mul(*(size for size in pair if size != ONE))
            for pair in zip(first, second, strict=True)
        )
        return node.having(left, right), (rows, cols)

    def _hadamard(self, node: Node) -> Typed:
        parts, shape = self._alike(node.args, "multiply entry by entry")
        return node.having(*parts), shape

    def _identity(self, node: Node) -> Typed:
        size = node.args[0] if node.args and self._is_size(node.args[0]) else self._sizes.unknown()
        return node.having(size), (size, size)

    def _is_size(self, node: Node) -> bool:
        return not self._latitude.any_size or node.op == "number"

    def _ones(self, node: Node) -> Typed:
        if not node.args:
            node = node.having(*(self._describe(Node("name", text=node.text)).shape or ())[:1])
        rows, cols = (
            (*node.args, ONE)[:2]
            if node.args
            else (self._sizes.unknown(), self._sizes.unknown() if self._latitude.any_array else ONE)
        )
        return node.having(rows, cols), (rows, cols)

    def _zeros(self, node: Node) -> Typed:
        rows, cols = (*node.args, self._sizes.unknown())[:2]
        return node.having(rows, cols), (rows, cols)

    def _unit(self, node: Node) -> Typed:
        size = self._sizes.unknown()
        self._fit(node.args[0], size)
        return Node("unit", (size, node.args[0])), (size, ONE)

    def _fit(self, index: Node, size: Node) -> None:
        """An index that is summed over runs through the whole of its axis."""
        for variable, count in reversed(self._ranges):
            if variable == index:
                if count.op in ("unknown", "name", "number"):
                    self._sizes.unify(size, count)
                return

    def _entry(self, node: Node) -> Typed:
        whole, (rows, cols) = self._shaped(node.args[0])
        indices = [self._scalar(index) for index in node.args[1:]]
        if (rows, cols) == SCALAR:
            raise MisfitError(f"{spelled(node.args[0])} has no entries", node.args[:1])
        if not indices[1:] and cols != ONE:
            if rows != ONE and not self._sizes.unify(cols, ONE):
                raise MisfitError(
                    f"an entry of {self._said(node.args[0], (rows, cols))} needs two indices"
                )
            whole, rows = (forms.transpose(whole), cols) if rows == ONE else (whole, rows)
        for index, size in zip(indices, (rows, cols), strict=False):
            self._fit(index, size)
        return node.having(whole, *indices), SCALAR

    def _delta(self, node: Node) -> Typed:
        return node.having(*map(self._scalar, node.args)), SCALAR

    def _sum(self, node: Node) -> Typed:
        body, index, first, last = node.args
        last = (
            self._sizes.unknown(f"n_{{{index.text}}}")
            if last.op == "extent"
            else self._scalar(last)
        )
        count = last if first == ONE else forms.tidy_index(forms.add(last, forms.neg(first), ONE))
        self._ranges.append((index, count))
        found, shape = self._square(body) if node.op == "prod" else self.typed(body)
        self._ranges.pop()
        return node.having(found, self._scalar(index), self._scalar(first), last), shape

    _prod = _sum

    def _table(self, node: Node) -> Typed:
        body, row, rows, col, cols = node.args
        self._ranges += [(row, rows), (col, cols)]
        found, shape = self._shaped(body)
        del self._ranges[-2:]
        parts = [self._scalar(each) for each in (row, rows, col, cols)]
        if shape != SCALAR:
            if shape[(cols == ONE and 0) or 1 if cols != ONE else 0] != ONE or ONE not in (
                rows,
                cols,
            ):
                raise UnsupportedError("a matrix of many blocks is not read")
            # Columns side by side, or rows one above the other, are a sum of outer products.
            index, count = (col, cols) if rows == ONE else (row, rows)
            unit = Node("unit", (count, index), "from 1")
            outer = (
                forms.mul(found, forms.transpose(unit)) if rows == ONE else forms.mul(unit, found)
            )
            return Node("sum", (outer, index, ONE, count)), (
                (shape[0], cols) if rows == ONE else (rows, shape[1])
            )
        return node.having(found, *parts), (rows, cols)

    def _matrix(self, node: Node) -> Typed:
        cells = [[self.typed(cell) for cell in row.args] for row in node.args]
        heights = [self._sizes.unknown() for _ in cells]
        widths = [self._sizes.unknown() for _ in cells[0]]
        for row, height, written in zip(cells, heights, node.args, strict=True):
            for (_, shape), width, cell in zip(row, widths, written.args, strict=True):
                if shape and not all(map(self._sizes.unify, shape, (height, width))):
                    scalars = tuple(
                        c
                        for r in node.args
                        for c in r.args
                        if c != ZERO and self._shaped(c)[1] == SCALAR
                    )
                    raise MisfitError(
                        f"the block {self._said(cell, shape)} does not fit its row and column",
                        scalars,
                    )
        if all(self._now(shape) == SCALAR for row in cells for _, shape in row):
            for size in heights + widths:
                self._sizes.unify(size, ONE)
        rows = [
            Node(
                "row",
                tuple(
                    cell if shape else Node("zeros", (height, width))
                    for (cell, shape), width in zip(row, widths, strict=True)
                ),
            )
            for row, height in zip(cells, heights, strict=True)
        ]
        sizes = [[self._sizes.value(size) for size in axis] for axis in (heights, widths)]
        total = [
            forms.number(len(axis)) if set(axis) == {ONE} else forms.add(*axis) for axis in sizes
        ]
        return node.having(*rows), (total[0], total[1])

    def _cases(self, node: Node) -> Typed:
        values, shape = self._alike(node.args[::2], "choose between")
        conditions = [
            each if each.op == "name" else self.typed(each)[0] for each in node.args[1::2]
        ]
        return node.having(
            *(part for pair in zip(values, conditions, strict=True) for part in pair)
        ), shape

    def _deriv(self, node: Node) -> Typed:
        (body, inner), (variable, by) = map(self._shaped, node.args)
        as_row = bool(node.text) != (self._latitude.rows and ONE in by)
        if by == SCALAR or inner == SCALAR:
            found = Node("deriv", (body, variable))
            if by == SCALAR:
                return found, inner
            return (forms.transpose(found), by[::-1]) if as_row else (found, by)
        is_row = inner[0] == ONE
        if not (self._sizes.unify(inner[not is_row], ONE) and self._sizes.unify(by[1], ONE)):
            raise UnsupportedError("a derivative of a matrix by a matrix or a vector is not read")
        found = Node("deriv", (forms.transpose(body) if is_row else body, variable))
        shape = (inner[is_row], by[0])
        found = found if node.text or is_row else Node("deriv", found.args, "either way")
        return (
            (forms.transpose(found), shape[::-1])
            if is_row or (as_row and not node.text)
            else (found, shape)
        )

    def _at(self, node: Node) -> Typed:
        if node.args[1].op == "implied":
            raise UnsupportedError("nothing says which variable takes these values")
        value, shape = self.typed(node.args[2])
        variable, own = self._shaped(node.args[1])
        if shape and not all(map(self._sizes.unify, shape, own)):
            raise MisfitError(
                f"{self._said(node.args[1], own)} cannot be {self._said(node.args[2], shape)}",
                node.args[1:],
            )
        body, inner = self.typed(node.args[0])
        return node.having(body, variable, value if shape else Node("zeros", own)), inner

    def _lim(self, node: Node) -> Typed:
        body, shape = self.typed(node.args[0])
        return node.having(body, *map(self._scalar, node.args[1:])), shape

    def _int(self, node: Node) -> Typed:
        body, shape = self.typed(node.args[0])
        is_whole = all(forms.has(end, "infinity") for end in node.args[2:])
        variable = self.typed(node.args[1])[0] if is_whole else self._scalar(node.args[1])
        return node.having(body, variable, *map(self._scalar, node.args[2:])), shape

    def _opt(self, node: Node) -> Typed:
        body = self._scalar(node.args[0])
        if node.args[1].op != "name":
            return node.having(body, forms.name("?")), SCALAR
        variable, shape = self.typed(node.args[1])
        return node.having(body, variable), shape if node.text.startswith("arg") else SCALAR

    def _measure(self, node: Node) -> Typed:
        return node.having(*(self.typed(arg)[0] for arg in node.args)), SCALAR

    def _e(self, node: Node) -> Typed:
        body, shape = self.typed(node.args[0])
        return node.having(body, self.typed(node.args[1])[0]), shape

    def _cov(self, node: Node) -> Typed:
        parts = [self._shaped(arg) for arg in node.args[:-1]]
        for (_, shape), written in zip(parts, node.args, strict=False):
            if not self._sizes.unify(shape[1], ONE):
                raise MisfitError(f"{self._said(written, shape)} has no covariance")
        return node.having(*(found for found, _ in parts), self.typed(node.args[-1])[0]), (
            parts[0][1][0],
            parts[-1][1][0],
        )

    def _information(self, node: Node) -> Typed:
        """The mean and the covariance of each of some Gaussians on one space."""
        means, shape = self._alike(node.args[::2], "compare")
        covariances, own = self._alike(node.args[1::2], "compare")
        rows, cols = self._now(shape or (self._now(own)[0], ONE))
        if not (
            self._sizes.unify(cols, ONE)
            and all(self._sizes.unify(rows, size) for size in self._now(own))
        ):
            raise MisfitError("the mean and the covariance of a Gaussian do not fit", node.args)
        means = [mean if mean != ZERO else Node("zeros", (rows, ONE)) for mean in means]
        return node.having(
            *(part for pair in zip(means, covariances, strict=True) for part in pair)
        ), SCALAR

    def _gaussian(self, node: Node) -> Typed:
        """A density at a point, or a law of a name; either way a point, a mean and a covariance."""
        (point, mean), shape = self._alike(node.args[:2], "compare")
        rows, cols = self._now(shape)
        covariance, own = self._shaped(node.args[2])
        if not (
            self._sizes.unify(cols, ONE) and all(self._sizes.unify(rows, size) for size in own)
        ) or (own == SCALAR and rows != ONE and node.args[0].text[:1] != "?"):
            scalars = node.args[2:] if own == SCALAR else node.args[:2]
            raise MisfitError(
                f"{self._said(node.args[2], own)} is no covariance "
                f"for {self._said(node.args[0], shape)}",
                scalars,
            )
        return node.having(point, mean, covariance), SCALAR


def guess_kinds(
    statements: Sequence[Node], describe: Callable[[Node], Description], is_general: bool
) -> dict[Node, str]:
    """The kind of each name. One of which nothing is known is a scalar, unless `is_general`.

    Then a capital is a matrix, and a small letter that ends a product of matrices is a vector.
    """
    nodes = list(walk(*statements))
    kinds = {node: describe(node).kind for node in nodes if node.op == "name"}
    if is_general:
        for node, kind in kinds.items():
            if not kind and forms.is_capital(node.text) and "(" not in node.text:
                kinds[node] = "matrix"
        for node in nodes:
            if node.op == "mul" and kinds.get(node.args[-1]) == "":
                before = node.args[-2]
                if any(kinds.get(each) == "matrix" for each in (before, *before.args)):
                    kinds[node.args[-1]] = "vector"
    return {node: kind or "scalar" for node, kind in kinds.items()}
