"""Take a goal apart until only algebra is left. Nothing here is trusted."""

# mypy reads this module before the decorated tactics that it lists.
# mypy: disable-error-code="has-type"

from eefsym.proof.certificate import Proof
from eefsym.proof.search.tactics import (
    algebra,
    angles,
    binders,
    equations,
    limits,
    loewner,
    order,
    patterns,
    ranges,
    spectral,
    structure,
    unwrapping,
)
from eefsym.proof.search.tactics.attempt import ProofAttempt
from eefsym.proof.search.tactics.detours import by_detours
from eefsym.proof.search.tactics.differences import (
    by_differences,
    without_common_factors,
)
from eefsym.proof.search.tactics.magnitudes import by_signs_of_magnitudes, by_triangles
from eefsym.proof.search.tactics.ranges import exponents, gaussians, series, variables
from eefsym.proof.search.tactics.ranges.estimates import by_estimates_of_sums, by_norms_of_terms
from eefsym.proof.search.tactics.spectral.diagonalising import (
    by_eigenvalues,
    by_eigenvalues_first,
    with_singular_values,
    with_volumes,
)
from eefsym.terms import Goal

# In the order in which they are tried.
TACTICS = (
    structure.already_known,
    binders.by_a_given_choice,
    structure.by_connective,
    exponents.as_an_exponential,
    limits.under_one_operator,
    by_differences,
    without_common_factors,
    equations.with_givens_differentiated,
    variables.with_slopes_integrated,
    structure.without_derivatives,
    spectral.by_vanishing_powers,
    limits.without_limit,
    structure.by_branches,
    by_detours,
    equations.with_small_matrices_written_out,
    equations.by_contradiction,
    series.with_exponentials_outside,
    series.with_first_terms,
    variables.with_variables_changed,
    variables.with_integrals_exchanged,
    ranges.without_means,
    binders.with_names_written_out,
    gaussians.with_bells_integrated,
    exponents.with_logarithms_of_products,
    exponents.by_exponents,
    equations.with_symbols_isolated,
    ranges.by_recursion,
    binders.with_instances,
    binders.without_inverse,
    ranges.with_equal_tables,
    ranges.by_jensen,
    order.by_both_signs,
    by_triangles,
    by_norms_of_terms,
    by_estimates_of_sums,
    loewner.with_definite_products,
    ranges.term_by_term_as_written,
    spectral.by_triangular_shape,
    spectral.with_vectors_inverted,
    order.with_givens_squared,
    order.by_squaring,
    spectral.with_magnitudes_squared,
    spectral.with_closed_forms,
    spectral.for_regular_matrices,
    patterns.as_letters,
    loewner.by_quadratic_forms,
    by_eigenvalues_first,
    with_volumes,
    spectral.by_laws,
    with_singular_values,
    equations.with_transposes_inverted,
    binders.with_divisors_factored,
    binders.in_normal_form,
    spectral.with_factors_cancelled,
    ranges.by_pascal,
    ranges.by_rewriting,
    ranges.by_relations,
    binders.by_induction_on_a_power,
    order.with_exact_angles,
    angles.with_inverse_angles,
    order.by_estimates_first,
    algebra.by_algebra,
    by_signs_of_magnitudes,
    exponents.with_exponents_split,
    unwrapping.with_givens_unwrapped,
    patterns.with_diagonals,
    order.by_estimates,
    by_eigenvalues,
    loewner.by_related_matrices,
    ranges.with_signs_of_factors,
    ranges.by_boundaries,
    binders.by_equal_indices,
    ranges.term_by_term,
    ranges.by_induction_on_a_count,
    binders.by_congruence,
    equations.by_entries,
)


def find_proof(goal: Goal, level: int) -> Proof | None:
    """One attempt. A higher level tries harder, at several times the cost."""
    return ProofAttempt(TACTICS, level).solve(goal)
