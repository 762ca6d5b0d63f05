"""For each rule, a function that draws its arguments from a `World`: valid ones, or nearly so."""

from flint import fmpq

from eefsym.polynomials.atoms import ADJOINT
from eefsym.polynomials.facts import NONZERO, SIGNS, Kind
from eefsym.polynomials.polynomial import UNIT, identity, scalar, size_product
from eefsym.polynomials.scalars import ONE, ZERO
from tests.proof.checker.scaffold import N, P

IS_ZERO, POSITIVE = Kind.ZERO, Kind.POSITIVE


def several(w, draw):
    return tuple(draw() for _ in range(w.pick(1, 1, 2, 3)))


def sign(w, *kinds):
    return w.some(*kinds or SIGNS, rows=UNIT)


def gram(w, matrix):
    return w.atoms.apply(matrix, ADJOINT) * matrix


def excess(w, matrix):
    return w.atoms.size(matrix.rows) - w.atoms.size(matrix.cols)


def there_and_back(w, sort="any"):
    """Two matrices whose product is square."""
    outer, inner = w.sizes(2)
    return w.matrix(outer, inner, sort), w.matrix(inner, outer, sort)


def blocks(w, heights, widths=None):
    widths = widths or (w.sizes(len(heights)) if w.slips() else heights)
    return [[w.matrix(rows, cols, "any") for cols in widths] for rows in heights]


# Equations.


def combine(w):
    rows, cols = w.sizes(2)

    def term():
        fact = w.some(IS_ZERO, cols=w.size())
        first, last = (rows, rows) if fact.poly.is_scalar else (fact.poly.rows, fact.poly.cols)
        return w.scalar(), w.word(rows, first), fact, w.word(last, cols)

    return rows, cols, several(w, term)


def rewrite(w):
    fact = w.some(cols=w.pick(None, w.size()))
    return fact, w.zero(fact.poly)


def cyclic_trace(w):
    def term():
        fact = w.some(IS_ZERO, cols=w.pick(None, w.size()))
        return w.scalar(), fact, w.word(fact.poly.cols, fact.poly.rows)

    return (several(w, term),)


# Inverses and positivity.


def two_facts(w, *kinds):
    first = w.some(*kinds)
    return first, w.some(*kinds, rows=first.poly.rows)


def invertible_factors(w):
    left, right = there_and_back(w)
    return w.about(left * right, *NONZERO), left, right


def kronecker_factor(w):
    left, matrix, right = w.pick(UNIT, N), w.square(), w.pick(UNIT, P)
    return w.about(w.atoms.lift(left, matrix, right), *NONZERO), left, matrix, right


def full_column_rank(w):
    fact = w.some(Kind.FULL_RANK, cols=w.size())
    return fact, w.about(excess(w, fact.poly), IS_ZERO, *SIGNS)


def congruence(w, *kinds):
    fact = w.some(*kinds or SIGNS)
    return fact, w.matrix(fact.poly.cols, w.size())


def cauchy_schwarz(w):
    fact, matrix = congruence(w)
    return fact, matrix, w.matrix(matrix.rows, matrix.cols)


def strict_congruence(w):
    fact, matrix = congruence(w)
    return fact, matrix, w.about(gram(w, matrix), *NONZERO)


def zero_norm(w):
    weight, matrix = congruence(w, POSITIVE, POSITIVE, Kind.NONNEGATIVE)
    norm = w.atoms.trace(w.atoms.apply(matrix, ADJOINT) * weight.poly * matrix)
    return weight, matrix, w.about(norm, IS_ZERO)


def strict(w):
    matrix = w.square(w.pick("definite", "semidefinite", "negative"))
    return w.about(matrix, *SIGNS), w.about(matrix, *NONZERO)


def squeezed(w):
    matrix = w.square(w.pick("zero", "definite", "negative"))
    return w.about(matrix, *SIGNS), w.about(-matrix, *SIGNS)


# Determinants.


def square_and_zero(w):
    matrix = w.square()
    return matrix, w.zero(matrix)


def det_product(w):
    left = w.square("any")
    right = w.matrix(*[w.pick(left.rows, left.rows, UNIT)] * 2, "any")
    return *w.pick((left, right), (right, left)), w.zero(left * right)


def det_narrow(w):
    left, right = there_and_back(w)
    return left, right, w.about(excess(w, left), POSITIVE)


def sylvester(w):
    left, right = there_and_back(w)
    return left, right, w.zero(left * right), w.zero(right * left)


def projector(w):
    matrix = w.square(w.pick("projector", "projector", "any", "nilpotent"))
    return matrix, w.about(matrix * matrix - matrix, IS_ZERO)


def empty_projector(w):
    matrix, idempotent = projector(w)
    return matrix, idempotent, w.about(w.atoms.trace(matrix), IS_ZERO)


def nilpotent(w):
    matrix, degree = w.square(w.pick("nilpotent", "any")), w.pick(0, 1, 2, 3)
    power = matrix
    for _ in range(degree - 1):
        power *= matrix
    return matrix, degree, w.about(power, IS_ZERO), w.pick(0, 1)


def det_kronecker(w):
    left, matrix, right = w.pick(UNIT, N), w.square(), w.pick(UNIT, P)
    return left, matrix, right, w.zero(identity(size_product(left, matrix.rows, right)))


def block_triangular(w):
    grid = blocks(w, tuple(w.pick(UNIT, UNIT, N) for _ in range(w.pick(2, 2, 3))))
    index, is_row = w.random.randrange(len(grid)), w.pick(True, False)
    for other in range(len(grid)):
        i, j = (index, other) if is_row else (other, index)
        if other != index and not w.slips():
            grid[i][j] = grid[i][j].like({})
    return grid, index, w.zero(w.atoms.block(grid))


def commuting_blocks(w):
    size, case = w.pick(N, P, UNIT), w.pick(0, 1, 2, 3)
    grid = blocks(w, (size, size if not w.slips() else UNIT))
    (i, j), (k, l) = [((1, 0), (1, 1)), ((0, 0), (1, 0)), ((0, 1), (1, 1)), ((0, 0), (0, 1))][case]
    x = grid[i][j]
    if w.pick(True, False):
        grid[k][l] = x + identity(x.rows, w.scalar())
    y = grid[k][l]
    return grid, w.about(x * y - y * x, IS_ZERO), case


def laplace(w):
    return (blocks(w, (w.pick(UNIT, UNIT, UNIT, N),) * w.pick(1, 2, 2, 3)),)


def nonsingular(w):
    matrix = w.square()
    value = w.atoms.trace(matrix) if matrix.rows is UNIT else w.atoms.det(matrix)
    return matrix, w.about(value, *NONZERO)


# Functions.


def same_arguments(w):
    atoms, x, y = w.atoms, w.scalar(), w.scalar(w.pick(ZERO, ONE, fmpq(-1, 2)))
    if w.slips():
        x = 1 / w.symbol(ZERO)
    kind, *args = w.pick(
        *[(name, x) for name in ("log", "abs", "exp")],
        *[(name, x, y) for name in ("root", "principal")],
        ("power", x, w.integer()),
        ("function", 0, (x, y)),
        w.pick(("det", scalar(x)), ("rank", scalar(x))),
    )
    [index] = getattr(atoms, kind)(*args).variables
    count = w.pick(1, 2) if w.slips() else len(args)
    return index, tuple(sign(w, IS_ZERO) for _ in range(count))


def enclosure(w):
    value = w.scalar() if w.slips() else w.pick(ZERO, *[fmpq(w.random.randint(-99, 99), 7)] * 5)
    [index] = getattr(w.atoms, w.pick("log", "log", "exp", "exp", "abs"))(value).variables
    return index, w.pick(0, 1)


def real(w):
    """A scalar, and the fact that it is real."""
    value = w.scalar(w.pick(None, None, ZERO))
    if w.pick(True, False):
        w.is_complex = True
        value = w.scalar()
    return value, w.about(value - w.atoms.conjugate(value), IS_ZERO)


def abs_value(w):
    value = w.scalar()
    return value, w.about(w.pick(value, -value), *SIGNS)


def one_scalar(w):
    return (w.scalar(),)


def base_and_exponent(w):
    return w.scalar(w.pick(None, None, ZERO)), w.integer()


def partition(w):
    parts = w.sizes(w.pick(1, 2, 3))
    return parts, w.random.randrange(len(parts) + w.slips())


def blocks_merge(w):
    parts = w.sizes(w.pick(2, 3, 4))
    start, stop = sorted(w.random.sample(range(len(parts) + 1 + w.slips()), 2), reverse=w.slips())
    return parts, start, stop, w.random.randrange(len(parts) + w.slips())


PREMISES = {
    "combine": combine,
    "rewrite": rewrite,
    "mirror": lambda w: (w.some(cols=w.pick(None, w.size())), w.pick(1, 2, 3, w.pick(0, 4, 5))),
    "definition": lambda w: (w.any_matrix(),),
    "nonzero": one_scalar,
    "entry": lambda w: (w.word(UNIT, UNIT),),
    "cyclic_trace": cyclic_trace,
    "left_inverse": lambda w: (w.some(*NONZERO),),
    "right_inverse": lambda w: (w.some(*NONZERO),),
    "invertible_product": lambda w: two_facts(w, *NONZERO),
    "square_factor": lambda w: (*invertible_factors(w), w.pick(0, 1)),
    "kronecker_factor": kronecker_factor,
    "independent_columns": invertible_factors,
    "rank_bound": invertible_factors,
    "full_column_rank": full_column_rank,
    "constant": lambda w: (w.pick(w.scalar(), ZERO, -ONE, ONE / 3), w.size()),
    "sum_sign": lambda w: (two_facts(w, *SIGNS),),
    "scaled_sign": lambda w: (sign(w), w.some(*SIGNS)),
    "congruence": congruence,
    "strict_congruence": strict_congruence,
    "strict": strict,
    "hermitian": lambda w: (w.some(*SIGNS),),
    "squeezed": squeezed,
    "integer_gap": lambda w: (w.about(w.pick(w.integer(), w.scalar(ONE / 2)), POSITIVE),),
    "definite_trace": lambda w: two_facts(w, *SIGNS),
    "zero_norm": zero_norm,
    "cauchy_schwarz": cauchy_schwarz,
    "trace_bound": lambda w: two_facts(w, *SIGNS),
    "det_atom": square_and_zero,
    "det_product": det_product,
    "det_transpose": square_and_zero,
    "det_scaled": lambda w: (w.scalar(), w.square()),
    "det_narrow": det_narrow,
    "sylvester": sylvester,
    "projector_rank": projector,
    "empty_projector": empty_projector,
    "det_projector": lambda w: (w.scalar(), *projector(w)),
    "nilpotent": nilpotent,
    "det_kronecker": det_kronecker,
    "block_triangular": block_triangular,
    "commuting_blocks": commuting_blocks,
    "laplace": laplace,
    "det_sign": lambda w: (w.some(Kind.INVERTIBLE, *SIGNS),),
    "nonsingular": nonsingular,
    "same_arguments": same_arguments,
    "log_product": one_scalar,
    "log_magnitude": one_scalar,
    "log_conjugate": one_scalar,
    "log_exp": one_scalar,
    "log_power": base_and_exponent,
    "log_bound": lambda w: (sign(w, POSITIVE), w.pick(0, 1)),
    "enclosure": enclosure,
    "exp_sum": lambda w: (several(w, lambda: (w.pick(ONE, -ONE, w.scalar()), w.scalar())),),
    "exp_log": one_scalar,
    "exp_sign": real,
    "exp_bound": lambda w: (*real(w), w.pick(0, 1)),
    "root_exp": lambda w: (w.pick(ZERO, w.scalar(), w.scalar()), w.scalar()),
    "power_root": lambda w: (sign(w), w.integer()),
    "principal_root": lambda w: (sign(w), w.scalar()),
    "power_product": base_and_exponent,
    "power_power": lambda w: (*base_and_exponent(w), w.integer()),
    "alternating": lambda w: (w.integer(),),
    "power_sign": lambda w: (sign(w, *Kind), w.pick(ZERO, w.integer(), w.integer())),
    "abs_product": one_scalar,
    "abs_square": one_scalar,
    "abs_sign": one_scalar,
    "abs_value": abs_value,
    "ones_length": lambda w: (w.size(),),
    "ones_stack": lambda w: (partition(w)[0],),
    "blocks_orthonormal": lambda w: (*partition(w), w.pick(0, 1)),
    "blocks_complete": lambda w: (partition(w)[0],),
    "blocks_merge": blocks_merge,
    "lift": lambda w: (w.pick(UNIT, N), w.some(cols=w.pick(None, w.size())), w.pick(UNIT, P)),
    "mixed_product": lambda w: (w.any_matrix(), w.any_matrix()),
    "kronecker_ones": lambda w: w.sizes(2),
    "kronecker_blocks": lambda w: (*partition(w), w.size()),
    "kronecker_trace": lambda w: (w.square(), w.square()),
}
