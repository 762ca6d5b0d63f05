"""The shapes of constant arrays, entries, and matrices that are written out."""

from eefsym.reading.meaning import forms
from eefsym.reading.meaning.forms import ONE, ZERO
from eefsym.reading.meaning.shapes.inference import SCALAR, Inference, ShapeRule, Typed
from eefsym.reading.meaning.sizes import MisfitError
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node


def _identity(scope: Inference, node: Node) -> Typed:
    size = node.args[0] if node.args and _is_size(scope, node.args[0]) else scope.sizes.unknown()
    return node.having(size), (size, size)


def _is_size(scope: Inference, node: Node) -> bool:
    return not scope.latitude.any_size or node.op == "number"


def _ones(scope: Inference, node: Node) -> Typed:
    if not node.args:
        node = node.having(*(scope.describe(Node("name", text=node.text)).shape or ())[:1])
    rows, cols = (
        (*node.args, ONE)[:2]
        if node.args
        else (scope.sizes.unknown(), scope.sizes.unknown() if scope.latitude.any_array else ONE)
    )
    return node.having(rows, cols), (rows, cols)


def _zeros(scope: Inference, node: Node) -> Typed:
    rows, cols = (*node.args, scope.sizes.unknown())[:2]
    return node.having(rows, cols), (rows, cols)


def _unit(scope: Inference, node: Node) -> Typed:
    size = scope.sizes.unknown()
    scope.fit(node.args[0], size)
    return Node("unit", (size, node.args[0])), (size, ONE)


def _entry(scope: Inference, node: Node) -> Typed:
    whole, (rows, cols) = scope.shaped(node.args[0])
    indices = [scope.scalar(index) for index in node.args[1:]]
    if (rows, cols) == SCALAR:
        raise MisfitError(f"{spelled(node.args[0])} has no entries", node.args[:1])
    if not indices[1:] and cols != ONE:
        if rows != ONE and not scope.sizes.unify(cols, ONE):
            raise MisfitError(
                f"an entry of {scope.said(node.args[0], (rows, cols))} needs two indices"
            )
        whole, rows = (forms.transpose(whole), cols) if rows == ONE else (whole, rows)
    for index, size in zip(indices, (rows, cols), strict=False):
        scope.fit(index, size)
    return node.having(whole, *indices), SCALAR


def _delta(scope: Inference, node: Node) -> Typed:
    return node.having(*map(scope.scalar, node.args)), SCALAR


def _table(scope: Inference, node: Node) -> Typed:
    body, row, rows, col, cols = node.args
    scope.ranges += [(row, rows), (col, cols)]
    found, shape = scope.shaped(body)
    del scope.ranges[-2:]
    parts = [scope.scalar(each) for each in (row, rows, col, cols)]
    if shape != SCALAR:
        if shape[(cols == ONE and 0) or 1 if cols != ONE else 0] != ONE or ONE not in (
            rows,
            cols,
        ):
            raise MisfitError("a matrix of many blocks is not read")
        # Columns side by side, or rows one above the other, are a sum of outer products.
        index, count = (col, cols) if rows == ONE else (row, rows)
        unit = Node("unit", (count, index), "from 1")
        outer = forms.mul(found, forms.transpose(unit)) if rows == ONE else forms.mul(unit, found)
        return Node("sum", (outer, index, ONE, count)), (
            (shape[0], cols) if rows == ONE else (rows, shape[1])
        )
    return node.having(found, *parts), (rows, cols)


def _matrix(scope: Inference, node: Node) -> Typed:
    if node.text == "list" and _is_beside(scope, node):
        node = node.having(Node("row", tuple(row.args[0] for row in node.args)))
    cells = [[scope.typed(cell) for cell in row.args] for row in node.args]
    heights = [scope.sizes.unknown() for _ in cells]
    widths = [scope.sizes.unknown() for _ in cells[0]]
    for row, height, written in zip(cells, heights, node.args, strict=True):
        for (_, shape), width, cell in zip(row, widths, written.args, strict=True):
            if shape and not all(map(scope.sizes.unify, shape, (height, width))):
                scalars = tuple(
                    c
                    for r in node.args
                    for c in r.args
                    if c != ZERO and scope.shaped(c)[1] == SCALAR
                )
                raise MisfitError(
                    f"the block {scope.said(cell, shape)} does not fit its row and column",
                    scalars,
                )
    if all(scope.now(shape) == SCALAR for row in cells for _, shape in row):
        for size in heights + widths:
            scope.sizes.unify(size, ONE)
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
    sizes = [[scope.sizes.value(size) for size in axis] for axis in (heights, widths)]
    total = [forms.number(len(axis)) if set(axis) == {ONE} else forms.add(*axis) for axis in sizes]
    return node.having(*rows), (total[0], total[1])


def _is_beside(scope: Inference, stack: Node) -> bool:
    """Whether the blocks of `[X; Z]` have one height, and widths that are known to differ."""
    shapes = [scope.shaped(row.args[0])[1] for row in stack.args]
    heights, widths = (set(sizes) for sizes in zip(*shapes, strict=True))
    return len(heights) == 1 < len(widths) and all(size.op != "unknown" for size in widths)


def _cases(scope: Inference, node: Node) -> Typed:
    values, shape = scope.alike(node.args[::2], "choose between")
    conditions = [each if each.op == "name" else scope.typed(each)[0] for each in node.args[1::2]]
    return node.having(
        *(part for pair in zip(values, conditions, strict=True) for part in pair)
    ), shape


RULES: dict[str, ShapeRule] = {
    "identity": _identity,
    "ones": _ones,
    "zeros": _zeros,
    "unit": _unit,
    "entry": _entry,
    "delta": _delta,
    "table": _table,
    "matrix": _matrix,
    "cases": _cases,
}
