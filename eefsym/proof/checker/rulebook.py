"""Every rule for polynomials, under the name of the theorem it stands for.

Certificates call a rule by its function's name, so those names are part of the stored format.
"""

from collections.abc import Callable

from eefsym.polynomials.facts import Fact
from eefsym.proof.checker.rules import (
    determinants as det,
    equations,
    functions,
    inverses,
    order,
    positivity,
    structure,
)

Rule = Callable[..., Fact]

ARITHMETIC: tuple[Rule, ...] = (
    equations.combine,
    equations.rewrite,
    equations.mirror,
    equations.definition,
    equations.nonzero,
    equations.entry,
    inverses.left_inverse,
    inverses.right_inverse,
    functions.same_arguments,
    det.det_atom,
    positivity.constant,
)

THEOREMS: dict[str, tuple[Rule, ...]] = {
    "cyclic trace": (equations.cyclic_trace,),
    "ones vector": (structure.ones_length, structure.ones_stack),
    "block multiplication": (
        structure.blocks_orthonormal,
        structure.blocks_complete,
        structure.blocks_merge,
    ),
    "Kronecker mixed product": (
        structure.lift,
        structure.mixed_product,
        structure.kronecker_ones,
        structure.kronecker_blocks,
    ),
    "Kronecker trace": (structure.kronecker_trace,),
    "Kronecker determinant": (det.det_kronecker,),
    "rank of a product": (
        inverses.invertible_product,
        inverses.square_factor,
        inverses.kronecker_factor,
        det.det_narrow,
        inverses.independent_columns,
        inverses.rank_bound,
        inverses.full_column_rank,
    ),
    "sums of squares": (
        positivity.sum_sign,
        positivity.scaled_sign,
        positivity.congruence,
        positivity.strict_congruence,
        positivity.strict,
        positivity.hermitian,
        positivity.squeezed,
    ),
    "positive integers": (positivity.integer_gap,),
    "trace of semidefinite matrices": (positivity.definite_trace, positivity.zero_norm),
    "Cauchy-Schwarz inequality": (order.cauchy_schwarz,),
    "no eigenvalue exceeds the trace": (order.trace_bound,),
    "determinant of a product": (det.det_product, det.det_transpose, det.det_scaled),
    "Sylvester's determinant identity": (det.sylvester,),
    "spectrum of a projector": (det.projector_rank, det.empty_projector, det.det_projector),
    "spectrum of a nilpotent matrix": (det.nilpotent,),
    "block triangular determinant": (det.block_triangular,),
    "determinant of commuting blocks": (det.commuting_blocks,),
    "cofactor expansion": (det.laplace,),
    "sign of a determinant": (det.det_sign, det.nonsingular),
    "laws of logarithms": (
        functions.log_product,
        functions.log_magnitude,
        functions.log_conjugate,
        functions.log_exp,
        functions.log_power,
    ),
    "log r <= r - 1": (functions.log_bound, functions.exp_bound),
    "enclosure of a constant": (functions.enclosure,),
    "laws of exponents": (
        functions.exp_sum,
        functions.exp_log,
        functions.exp_sign,
        functions.root_exp,
        functions.power_root,
        functions.principal_root,
        functions.power_product,
        functions.power_power,
        functions.alternating,
        functions.power_sign,
    ),
    "laws of magnitudes": (
        functions.abs_product,
        functions.abs_square,
        functions.abs_sign,
        functions.abs_value,
    ),
}

THEOREM_OF = {rule.__name__: name for name, rules in THEOREMS.items() for rule in rules}
RULES = {rule.__name__: rule for rules in (ARITHMETIC, *THEOREMS.values()) for rule in rules}

# The atoms that a certificate may name, by their constructors in `Atoms`.
DECLARABLE = frozenset(
    "inverse name ones injection lifted image cycle det rank log abs exp power root function "
    "principal conjugate_of".split()
)
