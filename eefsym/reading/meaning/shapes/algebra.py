"""The shapes of sums, products, powers and functions."""

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms, gaps
from eefsym.reading.meaning.forms import ONE, ZERO
from eefsym.reading.meaning.shapes.inference import SCALAR, Inference, ShapeRule, Typed
from eefsym.reading.meaning.sizes import MisfitError
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import SQUARE, Shape
from eefsym.reading.tree import Node, rewrite


def _relation(scope: Inference, node: Node) -> Typed:
    if forms.has(node, "either sign"):
        if node.text != "=" or not all(forms.has(side, "either sign") for side in node.args):
            raise UnsupportedError("a formula with \\pm states two things")
        node = node.having(*map(_with_both_signs, node.args))
    if node.text in ("=", "\\neq", "\\succeq", "\\succ"):
        sides, shape = scope.alike(node.args, "compare")
        if "succ" in node.text and ONE not in scope.now(shape):
            scope.sizes.unify(*scope.now(shape))
        return node.having(*sides), SCALAR
    return node.having(*map(scope.scalar, node.args)), SCALAR


def _with_both_signs(side: Node) -> Node:
    r"""The side with each `\pm` as a plus, above the side with each as a minus."""
    upper = rewrite(side, lambda n: n.args[0] if n.op == "either sign" else n)
    lower = rewrite(side, lambda n: forms.neg(n.args[0]) if n.op == "either sign" else n)
    return Node("matrix", (Node("row", (upper,)), Node("row", (lower,))))


def _property(scope: Inference, node: Node) -> Typed:
    return node.having(
        (scope.square if node.text in SQUARE else scope.shaped)(node.args[0])[0]
    ), SCALAR


def _add(scope: Inference, node: Node) -> Typed:
    terms, shape = scope.alike(node.args, "add")
    return node.having(*terms), shape


def _neg(scope: Inference, node: Node) -> Typed:
    found, shape = scope.typed(node.args[0])
    return node.having(found), shape


def _t(scope: Inference, node: Node) -> Typed:
    found, shape = scope.typed(node.args[0])
    is_stated = found.op == "name" and scope.describe(found).source in ("declared", "stated")
    if (
        node.text
        and scope.now(shape) == SCALAR
        and (is_stated or any(not forms.free_names(term) for term in forms.terms_of(found)))
    ):
        return scope.typed(forms.power(node.args[0], forms.name("T")))
    return node.having(found), shape and shape[::-1]


def _by_shape(scope: Inference, node: Node) -> Typed:
    is_scalar = scope.shaped(node.args[1].args[0])[1] == SCALAR
    return scope.typed(node.args[is_scalar])


def _mul(scope: Inference, node: Node) -> Typed:
    """A stretch that is 1 x 1, as x'x in `A x'x`, is a scalar among the matrices."""
    if ZERO in node.args:
        return ZERO, None
    scalars: list[Node] = []
    runs: list[tuple[list[Node], Shape]] = []
    for written in node.args:
        factor, shape = scope.shaped(written)
        if written.op == "identity":
            scope.multiples.setdefault(node, []).append(factor.args[0])
        if shape == SCALAR:
            scalars.append(factor)
            continue
        factors, before = runs.pop() if runs else ([], SCALAR)
        before = scope.now(before)
        if factors and node.text == "dot" and before[1] == shape[1] == ONE:
            factors, before = [forms.transpose(forms.mul(*factors))], before[::-1]
        if factors and shape[0] == ONE and before[1] != ONE and not scope.latitude.any_array:
            runs.append((factors, before))
            factors = []
        if factors and not scope.sizes.unify(before[1], shape[0]):
            raise MisfitError(
                f"cannot multiply {scope.said(forms.mul(*factors), before)} "
                f"by {scope.said(written, shape)}"
            )
        run = [*factors, factor], scope.now((before[0] if factors else shape[0], shape[1]))
        if run[1] == SCALAR:
            scalars.append(forms.mul(*run[0]))
        else:
            runs.append(run)
    while runs[1:]:
        (second, after), (first, before) = runs.pop(), runs.pop()
        if not scope.sizes.unify(before[1], after[0]):
            raise MisfitError(
                f"cannot multiply {scope.said(forms.mul(*first), before)} "
                f"by {scope.said(forms.mul(*second), after)}"
            )
        runs.append((first + second, (before[0], after[1])))
    return (forms.mul(*scalars, *runs[0][0]), runs[0][1]) if runs else (forms.mul(*scalars), SCALAR)


def _div(scope: Inference, node: Node) -> Typed:
    top, shape = scope.typed(node.args[0])
    bottom, below = scope.shaped(node.args[1])
    if ONE not in below and not (scope.latitude.any_array or gaps.gaps_in(bottom)):
        raise MisfitError(f"cannot divide by the matrix {spelled(node.args[1])}; write its inverse")
    if not all(scope.sizes.unify(size, ONE) for size in below):
        raise MisfitError(f"cannot divide by {scope.said(node.args[1], below)}")
    return node.having(top, bottom), shape


def _pow(scope: Inference, node: Node) -> Typed:
    base, shape = scope.shaped(node.args[0])
    if node.args[1] == forms.TWO and shape[1] == ONE != shape[0]:
        return forms.power(Node("norm", (base,), "F"), forms.TWO), SCALAR
    if not scope.sizes.unify(*shape):
        raise MisfitError(f"{scope.said(node.args[0], shape)} is not square")
    return node.having(base, scope.scalar(node.args[1])), shape


def _fn(scope: Inference, node: Node) -> Typed:
    if node.text in ("tr", "det"):
        return node.having(scope.square(node.args[0])[0]), SCALAR
    if node.text == "diag":
        return _diag(scope, node)
    found, shape = scope.shaped(node.args[0])
    if node.text in ("exp", "log", "tanh", "sign") and shape != SCALAR and ONE in shape:
        return Node("map", (found,), node.text), shape
    if node.text == "exp" and shape != SCALAR:
        return forms.apply("expm", scope.square(node.args[0])[0]), shape
    shapes = {
        "rank": SCALAR,
        "pinv": shape[::-1],
        "vec": (forms.mul(*shape), ONE),
        "Re": shape,
        "Im": shape,
    }
    if node.text in shapes:
        return node.having(found), shapes[node.text]
    return node.having(*map(scope.scalar, node.args)), SCALAR


def _diag(scope: Inference, node: Node) -> Typed:
    if node.args[1:]:
        count = range(len(node.args))
        lines = [
            Node("row", tuple(arg if i == j else ZERO for j in count))
            for i, arg in enumerate(node.args)
        ]
        return scope.typed(Node("matrix", tuple(lines)))
    found, (rows, cols) = scope.shaped(node.args[0])
    if rows == cols == ONE:
        raise MisfitError(f"{spelled(node.args[0])} is no vector for a diagonal", node.args)
    if ONE not in (rows, cols):
        raise UnsupportedError("diag of a matrix may be a vector or a matrix")
    size = rows if cols == ONE else cols
    return node.having(found if cols == ONE else forms.transpose(found)), (size, size)


def _bars(scope: Inference, node: Node) -> Typed:
    found, shape = scope.shaped(node.args[0])
    if shape == SCALAR:
        return forms.apply("abs", found), SCALAR
    if ONE in shape:
        return Node("norm", (found,), "F"), SCALAR
    return forms.apply("det", scope.square(node.args[0])[0]), SCALAR


def _norm(scope: Inference, node: Node) -> Typed:
    found, shape = scope.shaped(node.args[0])
    if node.text == "p":
        order = scope.scalar(node.args[1])
        if ONE not in shape:
            raise UnsupportedError("the p-norm of a matrix is not read")
        return node.having(found, order), SCALAR
    if ONE in shape or node.text == "F":
        return Node("norm", (found,), node.text if node.text in ("1", "inf") else "F"), SCALAR
    return Node("norm", (found,), node.text or "unnamed"), SCALAR


def _inner(scope: Inference, node: Node) -> Typed:
    parts, shape = scope.alike(node.args, "take the inner product of")
    product = forms.mul(Node("H", (parts[0],)), parts[1])
    return product if scope.now(shape)[1] == ONE else forms.apply("tr", product), SCALAR


def _kron(scope: Inference, node: Node) -> Typed:
    (left, first), (right, second) = map(scope.shaped, node.args)
    rows, cols = (
        forms.mul(*(size for size in pair if size != ONE))
        for pair in zip(first, second, strict=True)
    )
    return node.having(left, right), (rows, cols)


def _cross(scope: Inference, node: Node) -> Typed:
    """The sign is a cross product between two columns, or where the text says so."""
    shapes = [scope.shaped(arg)[1] for arg in node.args]
    if node.text and SCALAR in shapes:
        scalars = tuple(arg for arg, own in zip(node.args, shapes, strict=True) if own == SCALAR)
        raise MisfitError(f"{scope.said(scalars[0], SCALAR)} has no cross product", scalars)
    is_cross = bool(node.text) or all(rows != ONE == cols for rows, cols in shapes)
    first = Node("skew", node.args[:1]) if is_cross else node.args[0]
    return scope.typed(forms.mul(first, node.args[1]))


def _skew(scope: Inference, node: Node) -> Typed:
    found, shape = scope.shaped(node.args[0])
    three = forms.number(3)
    if not all(map(scope.sizes.unify, shape, (three, ONE))):
        said = scope.said(node.args[0], shape)
        raise MisfitError(f"{said} has no cross product", node.args * (shape == SCALAR))
    return node.having(found), (three, three)


def _hadamard(scope: Inference, node: Node) -> Typed:
    parts, shape = scope.alike(node.args, "multiply entry by entry")
    return node.having(*parts), shape


RULES: dict[str, ShapeRule] = {
    "relation": _relation,
    "property": _property,
    "add": _add,
    "neg": _neg,
    "T": _t,
    "by shape": _by_shape,
    "mul": _mul,
    "div": _div,
    "pow": _pow,
    "fn": _fn,
    "bars": _bars,
    "norm": _norm,
    "inner": _inner,
    "kron": _kron,
    "cross": _cross,
    "skew": _skew,
    "hadamard": _hadamard,
    "conj": _neg,
    "H": _t,
}
