"""The shapes of sums over a range, derivatives, integrals and moments."""

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.forms import ONE, ZERO
from eefsym.reading.meaning.shapes.inference import SCALAR, Inference, ShapeRule, Typed
from eefsym.reading.meaning.sizes import MisfitError
from eefsym.reading.tree import Node


def _sum(scope: Inference, node: Node) -> Typed:
    body, index, first, last = node.args
    last = forms.extent_of(index) if last.op == "extent" else scope.scalar(last)
    count = last if first == ONE else forms.tidy_index(forms.add(last, forms.neg(first), ONE))
    if body.op == node.op and last.op == "unknown" and _is_pair(body, index):
        scope.sizes.unify(last, forms.extent_of(body.args[1]))
    scope.ranges.append((index, count))
    found, shape = scope.square(body) if node.op == "prod" else scope.typed(body)
    scope.ranges.pop()
    return node.having(found, scope.scalar(index), scope.scalar(first), last), shape


def _is_pair(inner: Node, index: Node) -> bool:
    """Whether a sum with no range compares its index with this one, and so has the same range."""
    is_conditioned = inner.args[3].op == "extent" and inner.args[0].op == "cases"
    return is_conditioned and inner.args[0].args[1].args == (inner.args[1], index)


def _deriv(scope: Inference, node: Node) -> Typed:
    (body, inner), (variable, by) = map(scope.shaped, node.args)
    as_row = bool(node.text) != (scope.latitude.rows and ONE in by)
    if by == SCALAR or inner == SCALAR:
        found = Node("deriv", (body, variable))
        if by == SCALAR:
            return found, inner
        return (forms.transpose(found), by[::-1]) if as_row else (found, by)
    is_row = inner[0] == ONE
    if not (scope.sizes.unify(inner[not is_row], ONE) and scope.sizes.unify(by[1], ONE)):
        raise UnsupportedError("a derivative of a matrix by a matrix or a vector is not read")
    found = Node("deriv", (forms.transpose(body) if is_row else body, variable))
    shape = (inner[is_row], by[0])
    found = found if node.text or is_row else Node("deriv", found.args, "either way")
    return (
        (forms.transpose(found), shape[::-1])
        if is_row or (as_row and not node.text)
        else (found, shape)
    )


def _at(scope: Inference, node: Node) -> Typed:
    if node.args[1].op == "implied":
        raise UnsupportedError("nothing says which variable takes these values")
    value, shape = scope.typed(node.args[2])
    variable, own = scope.shaped(node.args[1])
    if shape and not all(map(scope.sizes.unify, shape, own)):
        raise MisfitError(
            f"{scope.said(node.args[1], own)} cannot be {scope.said(node.args[2], shape)}",
            node.args[1:],
        )
    body, inner = scope.typed(node.args[0])
    return node.having(body, variable, value if shape else Node("zeros", own)), inner


def _lim(scope: Inference, node: Node) -> Typed:
    body, shape = scope.typed(node.args[0])
    return node.having(body, *map(scope.scalar, node.args[1:])), shape


def _int(scope: Inference, node: Node) -> Typed:
    body, shape = scope.typed(node.args[0])
    is_whole = all(forms.has(end, "infinity") for end in node.args[2:])
    variable = scope.typed(node.args[1])[0] if is_whole else scope.scalar(node.args[1])
    return node.having(body, variable, *map(scope.scalar, node.args[2:])), shape


def _opt(scope: Inference, node: Node) -> Typed:
    body = scope.scalar(node.args[0])
    is_named = node.args[1].op == "name"
    if not (is_named or node.text.startswith("arg")):
        return node.having(body, forms.name("?")), SCALAR
    variable, shape = scope.typed(node.args[1] if is_named else forms.name("?"))
    return node.having(body, variable), shape if node.text.startswith("arg") else SCALAR


def _average(scope: Inference, node: Node) -> Typed:
    body, shape = scope.typed(node.args[0])
    return node.having(body, scope.typed(node.args[1])[0]), shape


def _measure(scope: Inference, node: Node) -> Typed:
    return node.having(*(scope.typed(arg)[0] for arg in node.args)), SCALAR


def _cov(scope: Inference, node: Node) -> Typed:
    parts = [scope.shaped(arg) for arg in node.args[:-1]]
    for (_, shape), written in zip(parts, node.args, strict=False):
        if not scope.sizes.unify(shape[1], ONE):
            raise MisfitError(f"{scope.said(written, shape)} has no covariance")
    return node.having(*(found for found, _ in parts), scope.typed(node.args[-1])[0]), (
        parts[0][1][0],
        parts[-1][1][0],
    )


def _information(scope: Inference, node: Node) -> Typed:
    """The mean and the covariance of each of some Gaussians on one space."""
    means, shape = scope.alike(node.args[::2], "compare")
    covariances, own = scope.alike(node.args[1::2], "compare")
    rows, cols = scope.now(shape or (scope.now(own)[0], ONE))
    if not (
        scope.sizes.unify(cols, ONE)
        and all(scope.sizes.unify(rows, size) for size in scope.now(own))
    ):
        raise MisfitError("the mean and the covariance of a Gaussian do not fit", node.args)
    means = [mean if mean != ZERO else Node("zeros", (rows, ONE)) for mean in means]
    return node.having(
        *(part for pair in zip(means, covariances, strict=True) for part in pair)
    ), SCALAR


def _gaussian(scope: Inference, node: Node) -> Typed:
    """A density at a point, or a law of a name; either way a point, a mean and a covariance."""
    (point, mean), shape = scope.alike(node.args[:2], "compare")
    rows, cols = scope.now(shape)
    covariance, own = scope.shaped(node.args[2])
    if not (
        scope.sizes.unify(cols, ONE) and all(scope.sizes.unify(rows, size) for size in own)
    ) or (own == SCALAR and rows != ONE and node.args[0].text[:1] != "?"):
        scalars = node.args[2:] if own == SCALAR else node.args[:2]
        raise MisfitError(
            f"{scope.said(node.args[2], own)} is no covariance "
            f"for {scope.said(node.args[0], shape)}",
            scalars,
        )
    return node.having(point, mean, covariance), SCALAR


RULES: dict[str, ShapeRule] = {
    "sum": _sum,
    "deriv": _deriv,
    "at": _at,
    "lim": _lim,
    "int": _int,
    "opt": _opt,
    "measure": _measure,
    "E": _average,
    "average": _average,
    "drawn": _average,
    "cov": _cov,
    "information": _information,
    "gaussian": _gaussian,
    "prod": _sum,
}
