"""The value of a term in floating point, at a point where every unknown has an arbitrary value.

A value is an array whose last two axes are its shape. Each enclosing binder has an axis of its own
before those, so a sum or a gradient is one evaluation of its body. No verdict rests on these
values: they only choose which claim the prover is given.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from itertools import product
from math import erf, erfc, gamma
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from eefsym import terms as t
from eefsym.terms import Term

Array = NDArray[Any]
Bound = tuple[Any, ...]  # the value of each enclosing binder's variable, outermost first
# The value of each term, and whether it is rough and whether it is approximate.
Known = dict[Term, tuple[Array, bool, bool]]


def _of_reals(function: Callable[[float], float]) -> Callable[[Array], Array]:
    """A function that `math` has for real numbers alone."""

    def of_each(array: Array) -> Array:
        if np.iscomplexobj(array):
            raise NoValueError
        return np.vectorize(function)(array)

    return of_each


_STEP = 1e-4  # of central differences: the error of a second derivative is then near 1e-8
_WIDE_STEP = 6e-4  # for a third derivative, which would otherwise be lost in rounding
_INFINITE_TERMS = 60  # 0.7 ** 60 is below 1e-9, and scalars are drawn below 0.7
_MAX_POINTS = 30_000  # at which nested sums and means are evaluated together
_LINE, _RAY = np.linspace(-9, 10, 115), np.linspace(-3.5, 5.5, 91)  # for improper integrals
_SIGNS = np.array([[(-1) ** (i & j).bit_count() for j in range(64)] for i in range(64)], float)
_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "exp": np.exp, "log": np.log, "abs": np.abs, "sign": np.sign, "re": np.real, "im": np.imag,
    "conjugate": np.conj, "sin": np.sin, "cos": np.cos, "tan": np.tan, "sinh": np.sinh,
    "cosh": np.cosh, "tanh": np.tanh, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "sec": lambda a: 1 / np.cos(a), "csc": lambda a: 1 / np.sin(a),
    "cot": lambda a: 1 / np.tan(a), "gamma": _of_reals(gamma),
    "erf": _of_reals(erf), "erfc": _of_reals(erfc),
    "factorial": _of_reals(lambda a: gamma(a + 1)), "pinv": np.linalg.pinv,
    "transpose": lambda a: a.swapaxes(-1, -2), "delta": lambda a, b: 1.0 * (a == b),
    "trace": lambda a: np.trace(a, axis1=-2, axis2=-1)[..., None, None],
    "rank": lambda a: np.linalg.matrix_rank(a)[..., None, None] * 1.0,
    "diag": lambda a: a * np.eye(a.shape[-2]),
    "vec": lambda a: a.swapaxes(-1, -2).reshape(*a.shape[:-2], -1, 1),
    "eq": np.isclose, "ne": lambda a, b: ~np.isclose(a, b), "gt": lambda a, b: a.real > b.real,
    "ge": lambda a, b: a.real >= b.real,
}  # fmt: skip
_FOLDS: dict[str, Callable[[Array, Array], Array]] = {
    "add": np.add, "hadamard": np.multiply, "max": np.maximum, "min": np.minimum,
    "and": np.logical_and,
}  # fmt: skip
_CONSTANTS = {"pi": np.pi, "e": np.e, "i": 1j, "infinity": np.inf}


class NoValueError(ArithmeticError):
    """A term that this point gives no value."""


class UnknownOperatorError(ArithmeticError):
    """A term that no point gives a value in floating point."""


@lru_cache(maxsize=4096)
def noise(name: str, *shape: int) -> Array:
    """Numbers between -1 and 1 that depend only on the name and the shape."""
    return np.random.default_rng(crc32(name.encode())).uniform(-1, 1, shape)


# For each spread: the median of a scalar, and how far its logarithm ranges.
_SCATTERS = {"large": (1.6, 1.2), "wide": (1, 3)}


def structured(raw: Array, traits: frozenset[str], spread: str) -> Array:
    """Noise made into a value with the traits. `spread` is small, large, wide or signed."""
    rows, cols = raw.shape[-2:]
    is_signed = spread == "signed" and traits.isdisjoint({"positive", "nonnegative"})
    if rows == cols == 1:
        value = 0.5 + 0.2 * raw
        if spread in _SCATTERS:
            middle, width = _SCATTERS[spread]
            value = middle * np.exp(width * raw.real + (0 if np.isrealobj(raw) else 1j * raw.imag))
        return (
            -value
            if "negative" in traits
            else np.sign(raw.real) * value * 2
            if is_signed
            else value
        )
    if rows != cols:
        return raw if is_signed else 0.55 + 0.4 * raw
    if "symmetric" in traits and traits & {"positive_definite", "semidefinite", "hermitian"}:
        raw = raw.real
    adjoint, eye = raw.swapaxes(-1, -2).conj(), np.eye(rows)
    if traits & {"orthogonal", "unitary"}:
        return np.linalg.qr(raw).Q
    if "diagonal" in traits:
        return (1 + 0.6 * raw.real) * eye
    if "idempotent" in traits:
        columns, across = raw[..., 1:], adjoint[..., 1:, :]
        is_oblique = traits.isdisjoint({"symmetric", "hermitian", "semidefinite"})
        across = across + 0.3 * is_oblique * raw[..., 1:, :]
        return columns @ np.linalg.solve(across @ columns, across)
    if traits & {"positive_definite", "semidefinite"}:
        return 0.4 * raw @ adjoint + 0.6 * eye
    if traits & {"symmetric", "hermitian"}:
        raw = (raw + (adjoint if "hermitian" in traits else raw.swapaxes(-1, -2))) / 2
    return (0.5 * raw + 1.2 * eye) * (np.sign(raw[..., :1, :1].real) if is_signed else 1)


class Point:
    """`is_rough` records that an integral, a series or a law was stood in for by a few values,
    and `is_approximate` that an improper integral was summed or a slope was solved for.

    With `variants`, each of the `offsets` has that many values, on an axis of their own.
    Points that are alike in all else may share what is `known`.
    """

    def __init__(
        self,
        seed: int,
        spread: str,
        integers: Mapping[Term, int],
        traits: Mapping[Term, frozenset[str]],
        offsets: Mapping[Term, Array],
        variants: int = 0,
        known: Known | None = None,
    ) -> None:
        self._seed, self._spread, self._integers = seed, spread, integers
        self._traits, self._offsets, self._axes = traits, offsets, int(variants > 0)
        self._points = self._variants = max(variants, 1)
        self._known: Known = {} if known is None else known
        # The values of the parts of the innermost body, while its variables are `_scope`.
        self._scope: Bound = ()
        self._in_scope: dict[Term, Array] = {}
        self.is_rough = self.is_approximate = False
        self._step = _STEP

    def __call__(self, term: Term, bound: Bound = ()) -> Array:
        if term.loose:
            if bound is not self._scope:
                return self._evaluate(term, bound)
            if (value := self._in_scope.get(term)) is None:
                value = self._in_scope[term] = self._evaluate(term, bound)
            return value
        if (found := self._known.get(term)) is None:
            outer = self._points, self.is_rough, self.is_approximate
            self._points, self.is_rough, self.is_approximate = self._variants, False, False
            found = self._known[term] = self._evaluate(term, ()), self.is_rough, self.is_approximate
            self._points, self.is_rough, self.is_approximate = outer
        self.is_rough |= found[1]
        self.is_approximate |= found[2]
        return found[0]

    def size(self, term: Term) -> int:
        if term.loose:
            raise UnknownOperatorError("a size that changes with an index")
        found = 1 if term is t.ONE else int(self(term).real.max().round())
        if not 0 < found < 200:
            raise NoValueError
        return found

    def _evaluate(self, term: Term, bound: Bound) -> Array:
        name = term.op.name
        if name in _ELEMENTWISE:
            return _ELEMENTWISE[name](*[self(arg, bound) for arg in term.args])
        if name in _FOLDS and term.args:
            return reduce(_FOLDS[name], [self(arg, bound) for arg in term.args])
        if method := getattr(self, "_" + name, None):
            return method(term, bound)
        raise UnknownOperatorError(name)

    def _number(self, term: Term, bound: Bound) -> Array:
        return np.full((1, 1), float(term.data))

    def _constant(self, term: Term, bound: Bound) -> Array:
        return np.full((1, 1), _CONSTANTS[term.data])

    def _and(self, term: Term, bound: Bound) -> Array:
        return np.full((1, 1), True)

    def _bound(self, term: Term, bound: Bound) -> Array:
        return bound[-1 - term.data[0]]

    def _noise(self, leaf: Term, part: str, *shape: int) -> Array:
        if self._spread == "signed":  # so that each name takes both signs
            return (-1) ** self._seed * noise(
                f"{leaf.data[0]} {leaf.data[2]} {self._seed // 2} {part}", *shape
            )
        return noise(f"{leaf.data[0]} {leaf.data[2]} {self._seed} {part}", *shape)

    def _symbol(self, term: Term, bound: Bound) -> Array:
        if term in self._integers:
            return np.full((1, 1), float(self._integers[term]))
        shape = self.size(term.rows), self.size(term.cols)
        raw = self._noise(term, "", *shape)
        return self._finished(
            term, raw if term.surely("real") else raw + 1j * self._noise(term, "i", *shape)
        )

    def _finished(self, leaf: Term, raw: Array) -> Array:
        traits = self._traits.get(leaf, frozenset()).union(t.traits(leaf))
        value = structured(raw, traits, self._spread)
        value = np.round(3 * np.abs(value)) if "integer" in traits else value
        return value + self._offsets[leaf] if leaf in self._offsets else value

    def _apply(self, term: Term, bound: Bound) -> Array:
        function, *args = term.args
        values = [self(arg, bound) for arg in args]
        if function.op is t.BOUND:
            family: Any = self._bound(function, bound)
            return family(*values)
        phase = np.zeros((1, 1))
        for place, value in enumerate(values):
            weights = 1 + 0.5 * self._noise(function, f"{place}", *value.shape[-2:])
            parts = weights * (value.real + 0.7 * value.imag if value.dtype.kind == "c" else value)
            is_one = parts.shape[-2:] == (1, 1)
            phase = phase + (parts if is_one else parts.sum((-2, -1), keepdims=True))
        shape = self.size(term.rows), self.size(term.cols)

        def wave(part: str) -> Array:
            rate, shift = self._noise(function, part, 2, *shape)
            return np.sin((1.2 + 0.6 * rate) * phase + 3 * shift)

        return self._finished(
            function, wave("") if term.surely("real") else wave("") + 1j * wave("i")
        )

    def _mul(self, term: Term, bound: Bound) -> Array:
        scalars = [self(arg, bound) for arg in term.args if arg.is_scalar]
        chain = [self(arg, bound) for arg in term.args if not arg.is_scalar]
        return reduce(np.multiply, scalars + ([reduce(np.matmul, chain)] if chain else []))

    def _power(self, term: Term, bound: Bound) -> Array:
        base, exponent = (self(arg, bound) for arg in term.args)
        if term.is_scalar:
            if exponent.real.min() < 0 and np.abs(base).min() < 1e-13 and not term.loose:
                raise NoValueError
            return base**exponent
        if exponent.size > 1 or exponent.item().real % 1:
            return _spectral(base, lambda values: values**exponent)
        if exponent.item().real < 0:
            inverse = np.linalg.inv(base)
            if not np.abs(inverse).max() * np.abs(base).max() < (1e9 if term.loose else 1e7):
                raise NoValueError
            base = inverse
        return np.linalg.matrix_power(base, abs(int(exponent.item().real)))

    def _det(self, term: Term, bound: Bound) -> Array:
        """That of a singular matrix is exactly 0, so that its logarithm has no value."""
        matrix = self(term.args[0], bound)
        found, most = np.linalg.det(matrix), np.linalg.norm(matrix, axis=-1).prod(-1)
        return np.where(np.abs(found) < 1e-13 * most, 0, found)[..., None, None]

    def _map(self, term: Term, bound: Bound) -> Array:
        return self(term.args[0].args[2], (*bound, self(term.args[1], bound)))

    def _expm(self, term: Term, bound: Bound) -> Array:
        return _spectral(self(term.args[0], bound), np.exp)

    def _identity(self, term: Term, bound: Bound) -> Array:
        return np.eye(self.size(term.rows))

    def _zeros(self, term: Term, bound: Bound) -> Array:
        return np.zeros((self.size(term.rows), self.size(term.cols)))

    def _ones(self, term: Term, bound: Bound) -> Array:
        return self._zeros(term, bound) + 1

    def _unit(self, term: Term, bound: Bound) -> Array:
        return _selector(self.size(term.rows), self(term.args[1], bound))

    def _entry(self, term: Term, bound: Bound) -> Array:
        whole, row, col = (self(arg, bound) for arg in term.args)
        rows, cols = whole.shape[-2:]
        return _selector(rows, row).swapaxes(-1, -2) @ whole @ _selector(cols, col)

    def _norm(self, term: Term, bound: Bound) -> Array:
        value = self(term.args[0], bound)
        order = {"fro": "fro", "1": 1, "2": 2, "inf": np.inf}[term.data]
        value = value.swapaxes(-1, -2) if value.shape[-2] == 1 else value
        return np.linalg.norm(value, order, axis=(-2, -1), keepdims=True)  # type: ignore[call-overload]

    def _kron(self, term: Term, bound: Bound) -> Array:
        def pair(a: Array, b: Array) -> Array:
            outer = a[..., :, None, :, None] * b[..., None, :, None, :]
            return outer.reshape(*outer.shape[:-4], a.shape[-2] * b.shape[-2], -1)

        return reduce(pair, (self(arg, bound) for arg in term.args))

    def _block(self, term: Term, bound: Bound) -> Array:
        rows = [[self(cell, bound) for cell in row] for row in t.grid(term)]
        axes = np.broadcast_shapes(*(cell.shape[:-2] for row in rows for cell in row))
        return np.block([[np.broadcast_to(c, axes + c.shape[-2:]) for c in row] for row in rows])

    def _piecewise(self, term: Term, bound: Bound) -> Array:
        found = np.full((1, 1), np.nan)
        for value, condition in reversed(list(zip(term.args[::2], term.args[1::2], strict=True))):
            found = np.where(self(condition, bound), self(value, bound), found)
        return found

    def _along(self, values: Array, bound: Bound) -> Array:
        """Values, one after another, on the axis of the next binder."""
        return values.reshape(
            len(values), *[1] * (len(bound) + self._axes), *(values.shape[1:] or (1, 1))
        )

    def _inside(self, lam: Term, bound: Bound, value: Any) -> Array:
        outer = self._points, self._scope, self._in_scope
        self._points *= 2 * len(_SIGNS) if callable(value) else len(value)
        if self._points > _MAX_POINTS:
            raise UnknownOperatorError("too many points")
        self._scope, self._in_scope = (*bound, value), {}
        found = self(lam.args[2], self._scope)
        self._points, self._scope, self._in_scope = outer
        return found

    def _tabulate(self, term: Term, bound: Bound) -> Array:
        rows, cols = self.size(term.rows), self.size(term.cols)
        inner = (*bound, self._along(np.arange(rows * 1.0), bound))
        across = self._along(np.arange(cols * 1.0), inner)
        self._points *= rows
        entries = self._inside(term.args[2].args[2], inner, across) + 0 * across + 0 * inner[-1]
        self._points //= rows
        return np.moveaxis(entries[..., 0, 0], (0, 1), (-1, -2))

    def _indices(self, domain: Term, bound: Bound) -> tuple[Array, Array]:
        """The indices of a range, and which of them count, as that may vary with outer ones."""
        count = self(domain.args[0], bound).real
        if np.isinf(count).any():
            self.is_rough, count = True, np.full((1, 1), _INFINITE_TERMS)
        if count.max() < 0 or count.max() > 2000:
            raise NoValueError
        indices = self._along(np.arange(max(count.max().round(), 1.0)), bound)
        return indices, indices < count - 0.5

    def _product(self, term: Term, bound: Bound) -> Array:
        indices, counted = self._indices(term.args[0], bound)
        factors = np.where(
            counted, self._inside(term.args[1], bound, indices), np.eye(self.size(term.rows))
        )
        return reduce(np.matmul, factors)

    def _total(self, term: Term, bound: Bound) -> Array:
        domain, lam = term.args
        if domain.op is t.INTERVAL and domain.args[0] is not domain.args[1]:
            low, high = domain.args
            if low is t.INFINITY or high is -t.INFINITY:  # it runs backwards
                return -self(t.TOTAL(t.INTERVAL(high, low), lam), bound)
        if domain.op is t.COUNT:
            indices, counted = self._indices(domain, bound)
            return np.where(counted, self._inside(lam, bound, indices), 0).sum(0)
        if (
            domain.op in (t.INTERVAL, t.SPACE)
            and (found := self._improper(domain, lam, bound)) is not None
        ):
            return found
        is_law = domain.op in (t.GAUSSIAN, t.MOMENTS)
        points, weights = (self._law if is_law else self._measure)(domain, lam, bound)
        return (weights * self._inside(lam, bound, points)).sum(0)

    def _improper(self, domain: Term, lam: Term, bound: Bound) -> Array | None:
        """An integral over a line or a half of one, by the trapezoid rule, if its tails vanish."""
        low, high = [self(arg, bound) for arg in domain.args] or np.full((2, 1, 1), np.inf)
        is_open = np.isinf(low).all(), np.isinf(high).all()
        if not any(is_open) or len(bound) > 1 or {*map(self.size, lam.args[:2])} != {1}:
            return None
        if all(is_open):
            points, weights = self._along(_LINE, bound), np.full((1, 1), _LINE[1] - _LINE[0])
        else:
            gaps = self._along(np.exp(_RAY - np.exp(-_RAY)), bound)
            points = high - gaps if is_open[0] else low + gaps
            weights = gaps * self._along(1 + np.exp(-_RAY), bound) * (_RAY[1] - _RAY[0])
        parts = weights * self._inside(lam, bound, points) + 0 * points
        if not np.abs(parts[[0, -1]]).max() < 1e-10 * np.abs(parts).max():
            return None
        self.is_approximate = True
        return parts.sum(0)

    def _measure(self, domain: Term, lam: Term, bound: Bound) -> tuple[Array, Array]:
        ends = [self(arg, bound) for arg in domain.args]
        if domain.op is t.INTERVAL and all(np.isfinite(end).all() for end in ends):
            nodes, weights = (self._along(part, bound) for part in _legendre())
            half = (ends[1] - ends[0]) / 2
            # Gauss's rule is poor for a power such as x^(a - 1), which is not smooth at 0.
            powers = (part for part in t.all_subterms(lam) if part.op is t.POWER)
            self.is_rough |= any(p.args[0].loose and p.args[1].symbols for p in powers)
            return ends[0] + half * (nodes + 1), half * weights
        is_law = domain.op is t.MEASURE and domain.data[1]
        self.is_rough |= not is_law
        name = f"{domain.data} {[end.max() for end in ends if np.isinf(end).any()]}"
        raw = noise(name, 6, *map(self.size, lam.args[:2]))
        phase = sum(
            np.where(np.isfinite(end), end.real, 0).sum((-2, -1), keepdims=True) for end in ends
        )
        weights = 1.5 + np.sin(self._along(3 * noise(name, 6), bound) * (1 + phase))
        points = self._along(3 * raw if is_law else structured(raw, frozenset(), "small"), bound)
        return points, weights / (weights.sum(0) if is_law else 7)

    def _law(self, domain: Term, lam: Term, bound: Bound) -> tuple[Any, Array]:
        """Points with the right mean and covariance; for a Gaussian, right up to the fifth
        degree."""
        mean, covariance = (self(arg, bound) for arg in domain.args)
        root = _spectral(covariance, np.sqrt)
        size = mean.shape[-2]
        if "real" not in lam.data[1]:
            root, size = np.concatenate([root, 1j * root], -1) / np.sqrt(2), 2 * size
        if lam.data[0] == "function":
            self.is_rough = True
            signs = self._along(np.concatenate([_SIGNS, -_SIGNS])[:, None, :], bound)

            def member(*indices: Array) -> Array:
                first = sum(
                    (3**place * index for place, index in enumerate(indices)), np.zeros((1, 1))
                )
                columns = (
                    1 + np.round(first.real) % (63 // size) * size + np.arange(size)[:, None]
                ) == np.arange(64)
                return mean + root @ (columns * signs).sum(-1, keepdims=True)

            return member, self._along(np.full(128, 1 / 128), bound)
        is_exact = domain.op is t.GAUSSIAN and size <= 4 - len(bound) // 2
        self.is_rough |= domain.op is t.GAUSSIAN and not is_exact
        points, weights = _hermite(size) if is_exact else _simplex(size)
        return mean + root @ self._along(points, bound), self._along(weights, bound)

    def _derivative(self, term: Term, bound: Bound) -> Array:
        lam, place = term.args
        centre = self(place, bound)
        rows, cols = centre.shape[-2:]
        outer = self._step
        step = max(outer, _WIDE_STEP if _nested_derivatives(term) > 2 else _STEP)
        steps = step * np.eye(rows * cols).reshape(-1, rows, cols)

        def slopes(unit: complex) -> Array:
            moves = self._along(np.concatenate([unit * steps, -unit * steps]), bound)
            self._step = step
            values = self._inside(lam, bound, centre + moves) + np.zeros((*moves.shape[:-2], 1, 1))
            self._step = outer
            return (values[: len(steps)] - values[len(steps) :]) / (2 * step)

        found = slopes(1)
        if "real" not in lam.data[1]:
            found = (found + (1j if term.data else -1j) * slopes(1j)) / 2
        if place.is_scalar:
            return found[0]
        columns = np.moveaxis(found[..., 0], 0, -1)
        return columns.reshape(*columns.shape[:-2], rows, cols) if lam.is_scalar else columns

    def _limit(self, term: Term, bound: Bound) -> Array:
        lam, end = term.args
        self.is_rough = True
        if "integer" in lam.data[1] and lam.uses(t.TOTAL, t.PRODUCT):
            raise UnknownOperatorError("a limit of sums")
        place, distances = self(end, bound), self._along(np.array([2e-3, 4e-3, 6e-3]), bound)
        distances = -distances if term.data == "-" and np.isfinite(place).all() else distances
        points = np.where(np.isfinite(place), place + distances, np.sign(place) * 40 / distances)
        near, middle, far = self._inside(lam, bound, points) + 0 * distances
        return 3 * (near - middle) + far  # which cancels two orders in the distance


@lru_cache(maxsize=4096)
def _nested_derivatives(term: Term) -> int:
    inner = (_nested_derivatives(arg) for arg in term.args if arg.uses(t.DERIVATIVE))
    return (term.op is t.DERIVATIVE) + max(inner, default=0)


def _selector(size: int, index: Array) -> Array:
    """The unit vector of an index, which has no value outside the size."""
    chosen = np.arange(size)[:, None] == np.round(index.real)
    return np.where(chosen.any(-2, keepdims=True), chosen, np.nan)


def _spectral(matrix: Array, function: Callable[[Array], Array]) -> Array:
    values, vectors = np.linalg.eig(matrix)
    found = (vectors * function(values[..., None, :] + 0j)) @ np.linalg.inv(vectors)
    return found.real if np.isrealobj(matrix) and np.abs(found.imag).max() < 1e-9 else found


@lru_cache
def _legendre() -> tuple[Array, Array]:
    return np.polynomial.legendre.leggauss(24)


@lru_cache
def _hermite(size: int) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(3)
    choices = np.array(list(product(range(3), repeat=size)))
    return nodes[choices][..., None], (weights / weights.sum())[choices].prod(-1)


@lru_cache
def _simplex(size: int) -> tuple[Array, Array]:
    """A few equally likely points with mean 0 and covariance I, and arbitrary higher moments."""
    count = size + 2
    basis = np.linalg.qr(np.column_stack([np.ones(count), noise("law", count, size)])).Q
    return np.sqrt(count) * basis[:, 1:, None], np.full(count, 1 / count)
