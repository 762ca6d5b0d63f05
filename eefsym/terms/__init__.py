"""The language that claims are stated and proved in. Use it as `from eefsym import terms as t`.

>>> from eefsym import terms as t
>>> n = t.size("n")
>>> A, x = t.symbol("A", n, n, "real"), t.symbol("x", n, 1, "real")
>>> (x.T * A * x).is_scalar
True
>>> t.sum_over(n, lambda k: A[k, k]) is t.sum_over(n, lambda j: A[j, j])
True
"""

from eefsym.terms.domain import evaluated_parts, needs
from eefsym.terms.goal import Goal
from eefsym.terms.operators.arithmetic import (
    ADD,
    CONJUGATE,
    CONSTANT,
    EULER_GAMMA,
    IDENTITY,
    IM,
    IMAGINARY_UNIT,
    INFINITY,
    MUL,
    ONES,
    PI,
    POWER,
    RE,
    TRANSPOSE,
    ZEROS,
    E,
    is_zero,
    plus,
    split_product,
    summands,
    times,
)
from eefsym.terms.operators.binders import (
    COUNT,
    DERIVATIVE,
    FOR_ALL,
    GAUSSIAN,
    INTERVAL,
    LIMIT,
    MEASURE,
    MOMENTS,
    PRODUCT,
    SPACE,
    TOTAL,
    for_all,
    integral,
    is_finite_count,
    is_infinite,
    limit,
    mass,
    membership,
    product,
    summation,
    total,
)
from eefsym.terms.operators.functions import (
    ABS,
    EXP,
    HALF,
    LOG,
    MAX,
    MIN,
    PIECEWISE,
    SIGN,
    SPECIAL,
    call,
    piecewise,
    sqrt,
)
from eefsym.terms.operators.matrices import (
    BLOCK,
    COMMUTATION,
    DELTA,
    DET,
    DIAG,
    DIAGONAL,
    ENTRY,
    HADAMARD,
    KRON,
    MAP,
    SLICE,
    TABULATE,
    TRACE,
    UNIT,
    VEC,
    block,
    for_each,
    grid,
    product_over,
    selector,
    sum_over,
    tabulate,
)
from eefsym.terms.operators.spectral import (
    ADJUGATE,
    EIGENVALUE,
    EXPM,
    NORM,
    PINV,
    RANK,
    SINGULAR_VALUE,
    without_root,
)
from eefsym.terms.operators.statements import (
    AND,
    EQ,
    FALSE,
    GE,
    GT,
    NE,
    NOT,
    OR,
    PROPERTIES,
    PROPERTY,
    TRUE,
    has_property,
    is_root,
    le,
    lt,
    nonzero,
    opposite,
    positive,
)
from eefsym.terms.operators.symbols import (
    APPLY,
    BOUND,
    FUNCTION,
    LAMBDA,
    PARTIAL,
    SLOT,
    SYMBOL,
    bind,
    function,
    index,
    opened,
    properties,
    size,
    substitute,
    symbol,
    temporary,
    traits,
    unbound,
    variable_of,
)
from eefsym.terms.operators.tails import LAW_FUNCTIONS
from eefsym.terms.shapes import describe, expanded, polynomial
from eefsym.terms.term import (
    NUMBER,
    ONE,
    OPERATORS,
    ZERO,
    Operand,
    Operator,
    Term,
    all_subterms,
    as_term,
    in_order,
    subterms,
)
from eefsym.terms.variables import derivative, moved_by
