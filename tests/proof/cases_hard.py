"""True claims that each need a theory, or a case split, beyond rewriting. Model-labelled."""

# ruff: noqa: F403, F405

import sympy as sp
from sympy import log

from tests.proof.notation import *

CASES = []

[S], [M], [Y], [Z] = mats("S", m, m), mats("M", m, n), mats("Y", n, n), mats("Z", 2, 2)
eta, k = sp.Symbol("eta", real=True), sp.Symbol("k", positive=True)
count = sp.Symbol("j", integer=True, positive=True)
PH, PF, centre, half = proj(H), proj(F), In - J / n, sp.S.Half


def update(cov, obs, noise):
    return cov - cov * obs.T * inv(obs * cov * obs.T + noise) * obs * cov


def conj(matrix):
    return matrix.T.H


yes, _ = recorders(CASES, "inverses")
yes("one_sided_inverse_of_a_square", B * A, In, eq(A * B, In))
yes("shifted_idempotent", inv(a * In + b * P), In / a - b / (a * (a + b)) * P, eq(P * P, P))
yes(
    "embedded_covariance",
    inv(eta * inv(s * In + k * s / n * J) + (1 - eta) / s * In),
    s * (In + eta * k / (k + 1 - eta * k) / n * J),
)
yes(
    "parallel_sum_of_three",
    inv(inv(A) + inv(B) + inv(C)),
    A * inv(A + B) * B * inv(A * inv(A + B) * B + C) * C,
)
yes(
    "symmetric_rank_two_update",
    inv(In + u * v.T + v * u.T) * u,
    ((1 + tr(u.T * v)) * u - tr(u.T * u) * v)
    / ((1 + tr(u.T * v)) ** 2 - tr(u.T * u) * tr(v.T * v)),
)
yes(
    "beamformer_ignores_the_signal",
    inv(R + c * u * u.H) * u / tr(u.H * inv(R + c * u * u.H) * u),
    inv(R) * u / tr(u.H * inv(R) * u),
    pd(R),
)
yes(
    "recursive_least_squares",
    inv(H.T * H + w * w.T) * (H.T * y + a * w),
    inv(H.T * H) * H.T * y + inv(H.T * H + w * w.T) * w * (a - tr(w.T * inv(H.T * H) * H.T * y)),
)
yes("resolvent_of_an_eigenvector", inv(A + c * In) * u, u / (a + c), eq(A * u, a * u))
yes(
    "inverse_by_real_and_imaginary_parts",
    inv(A + sp.I * B),
    inv(A + B * inv(A) * B) - sp.I * inv(A) * B * inv(A + B * inv(A) * B),
)
yes("power_of_a_sum", (A + B) ** 12 * (A + B), (B + A) ** 13)
yes(
    "square_root_filter",
    (
        A
        - A
        * A.T
        * u
        * u.T
        * A
        / (tr(u.T * A * A.T * u) + s + root(s * (tr(u.T * A * A.T * u) + s)))
    )
    * (
        A
        - A
        * A.T
        * u
        * u.T
        * A
        / (tr(u.T * A * A.T * u) + s + root(s * (tr(u.T * A * A.T * u) + s)))
    ).T,
    A * A.T - A * A.T * u * u.T * A * A.T / (tr(u.T * A * A.T * u) + s),
)
yes(
    "three_updates_commute",
    update(update(update(P, L, D), K, E), M, S),
    update(update(update(P, M, S), K, E), L, D),
    pd(P, D, E, S),
)

yes, _ = recorders(CASES, "norms")
yes("zero_gram_matrix", H, zero(n, p), eq(H.T * H, zero(p, p)))
yes("zero_distance", A, B, eq(tr((A - B).T * (A - B)), 0))
yes(
    "projector_of_any_generalised_inverse",
    H * D * H.T,
    H * E * H.T,
    eq(H.T * H * D * H.T * H, H.T * H) + eq(H.T * H * E * H.T * H, H.T * H),
)
yes("symmetric_nilpotent", A, zero(n, n), sym(A) + eq(A**3, zero(n, n)))
yes("definite_and_orthogonal", A, In, pd(A) + orthogonal(A))
yes(
    "restricted_likelihood_projector",
    inv(R) - inv(R) * H * inv(H.T * inv(R) * H) * H.T * inv(R),
    F * inv(F.T * R * F) * F.T,
    pd(R) + eq(H.T * F, zero(p, m)) + [sp.Eq(p + m, n)],
)
yes("inner_inverse_at_full_rank", K * H, Ip, eq(H * K * H, H) + fullrank(H) + [p <= n])
yes(
    "pseudoinverse_of_a_factorisation",
    M,
    T.T * inv(T * T.T) * inv(H.T * H) * H.T,
    penrose(H * T, M),
)

yes, _ = recorders(CASES, "traces")
yes("nilpotent_trace", tr(A), 0, eq(A * A, zero(n, n)))
yes(
    "dual_lyapunov_equations", tr(P * X), tr(R * Y), eq(A * P * A.T + R, P) + eq(A.T * Y * A + X, Y)
)
yes("push_through_changes_the_size", tr(inv(In + H * K)) - tr(inv(Ip + K * H)), n - p)
yes("anticommuting_with_an_invertible", tr(B), 0, eq(A * B, -B * A) + invertible(A))
yes("resolvent_of_a_skew_matrix", tr(inv(In + A)), tr(inv(In - A * A)), eq(A.T, -A))

yes, _ = recorders(CASES, "determinants")
yes("unipotent", det(In + A), 1, eq(A * A, zero(n, n)))
yes("shifted_idempotent_determinant", det(In + c * P), (1 + c) ** tr(P), eq(P * P, P))
yes("difference_of_squares", det(In - A * A), det(In - A) * det(In + A))
yes("nested_projectors", det(In + c * PH + s * proj(H * T)), (1 + c) ** (p - m) * (1 + c + s) ** m)
yes(
    "chain_rule_of_information",
    logdet(In + H * H.T + F * F.T),
    logdet(Ip + H.T * H) + logdet(Im + F.T * inv(In + H * H.T) * F),
)
yes("characteristic_polynomials", a**p * det(a * In - H * K), a**n * det(a * Ip - K * H))
yes(
    "rank_two_update",
    det(In + u * v.T + x * y.T),
    (1 + tr(v.T * u)) * (1 + tr(y.T * x)) - tr(v.T * x) * tr(y.T * u),
)
yes(
    "equicorrelation_at_any_correlation",
    det((1 - a) * In + a * J),
    (1 - a) ** (n - 1) * (1 + (n - 1) * a),
)
yes("centring_is_singular", det(centre), 0)
yes("skew_determinant", det(A), (-1) ** n * det(A), eq(A.T, -A))
yes("thin_product", det(H * K), 0, [n > p])
yes("coloured_subspace", det(R + c * H * inv(H.T * inv(R) * H) * H.T), (1 + c) ** p * det(R), pd(R))
yes(
    "quasi_newton_update",
    det(B - B * u * u.T * B / tr(u.T * B * u) + y * y.T / tr(y.T * u)),
    det(B) * tr(y.T * u) / tr(u.T * B * u),
    pd(B),
)
yes(
    "wilks_lambda", det(F.T * (In - PH) * F) / det(F.T * F), det(H.T * (In - PF) * H) / det(H.T * H)
)
yes("orthogonal_determinant", det(A) ** 2, 1, orthogonal(A))
yes("shift_that_may_be_zero", det(a * In + b * PH), a ** (n - p) * (a + b) ** p)

yes, _ = recorders(CASES, "blocks")
yes("antidiagonal", det(block([zero(n, n), A], [B, zero(n, n)])), (-1) ** n * det(A) * det(B))
yes("commuting_blocks", det(block([A, B], [C, X])), det(A * X - C * B), eq(A * C, C * A))
yes(
    "real_form_of_a_complex_matrix",
    det(block([A, -B], [B, A])),
    det(A + sp.I * B) * det(A - sp.I * B),
)
yes(
    "three_equal_diagonal_blocks",
    det(block([A, B, B], [B, A, B], [B, B, A])),
    det(A - B) ** 2 * det(A + 2 * B),
)
yes("joint_covariance", det(block([P, P * L.T], [L * P, L * P * L.T + D])), det(P) * det(D))
yes("reordered_blocks", det(block([A, H], [K, D])), det(block([D, K], [H, A])))
yes(
    "saddle_point",
    det(block([A, H], [H.T, zero(p, p)])),
    (-1) ** p * det(A) * det(H.T * inv(A) * H),
)
yes(
    "frisch_waugh_lovell",
    block([zero(m, p), Im]) * inv(block([H, F]).T * block([H, F])) * block([H, F]).T * y,
    inv(F.T * (In - PH) * F) * F.T * (In - PH) * y,
)
yes(
    "batch_equals_sequential",
    update(P, block([L], [M]), block([D, zero(p, m)], [zero(m, p), S])),
    update(update(P, L, D), M, S),
    pd(P, D, S),
)
yes("stacked_ones", ones(n + p, 1).T * block([x], [w]), one.T * x + ones(p, 1).T * w)
yes("cayley_hamilton_at_size_two", Z * Z, tr(Z) * Z - det(Z) * eye(2))
yes(
    "explicit_inverse",
    inv(Mat(sp.ImmutableMatrix([[1, a], [a, 1]]))),
    Mat(sp.ImmutableMatrix([[1, -a], [-a, 1]])) / (1 - a**2),
)
yes(
    "information_of_a_joint_covariance",
    logdet(P) + logdet(D) - logdet(block([P, H], [H.T, D])),
    -logdet(Ip - inv(D) * H.T * inv(P) * H),
    pd(block([P, H], [H.T, D])),
)

yes, _ = recorders(CASES, "kronecker")
yes("projector_of_a_product", proj(kron(H, F)), kron(PH, PF))
yes("three_factors", kron(kron(A, D), S) * kron(B, kron(E, S)), kron(A * B, kron(D * E, S * S)))
yes("ones_vectors", kron(one, ones(p, 1)), ones(n * p, 1))
yes("row_times_column", kron(x.T, w), w * x.T)
yes("blocks_on_the_left", kron(block([A, B]), D), block([kron(A, D), kron(B, D)]))
yes(
    "random_effects_inverse",
    inv(kron(In, D) + kron(J, E)),
    kron(In, inv(D)) - kron(J, inv(D + n * E) * E * inv(D)),
)
yes(
    "random_effects_determinant",
    det(kron(In, D) + kron(J, E)),
    det(D) ** (n - 1) * det(D + n * E),
    pd(D, E),
)
yes("trace_against_an_inverse", tr(inv(kron(P, D)) * kron(R, E)), tr(inv(P) * R) * tr(inv(D) * E))
yes(
    "grid_covariance",
    inv(kron(B * A * B.T, E * D * E.T) + s * kron(In, Ip)),
    kron(B, E) * inv(kron(A, D) + s * kron(In, Ip)) * kron(B, E).T,
    orthogonal(B, E),
)
yes("scaled_determinant", det(c * kron(A, D)), c ** (n * p) * det(A) ** p * det(D) ** n)

yes, _ = recorders(CASES, "complex")
yes("unitary_determinant", sp.Abs(det(A)), 1, unitary(A))
yes("log_magnitude", log(sp.Abs(det(A)) ** 2), logdet(A * A.H))
yes(
    "polarisation",
    4 * tr(y.H * x),
    tr((x + y).H * (x + y))
    - tr((x - y).H * (x - y))
    + sp.I * tr((x + sp.I * y).H * (x + sp.I * y))
    - sp.I * tr((x - sp.I * y).H * (x - sp.I * y)),
)
yes("phase_keeps_energy", (sp.exp(sp.I * a) * x).H * (sp.exp(sp.I * a) * x), x.H * x)
yes(
    "unitary_eigenvalue",
    sp.Abs(sp.Symbol("z")),
    1,
    unitary(A) + eq(A * u, Mat(sp.MatMul(sp.Symbol("z"), raw(u)))) + eq(tr(u.H * u), 1),
)
yes(
    "augmented_determinant",
    det(block([A, B], [conj(B), conj(A)])),
    det(A) * sp.conjugate(det(A - B * inv(conj(A)) * conj(B))),
)

yes, _ = recorders(CASES, "scalars")
yes("rationalised_root", 1 / (root(c + 1) + root(c)), root(c + 1) - root(c))
yes("nested_root", root(3 + 2 * root(2)), 1 + root(2))
yes("conjugate_logarithms", log(root(c**2 + 1) - c), -log(root(c**2 + 1) + c))
yes("logit_of_the_logistic", log((1 / (1 + sp.exp(-a))) / (1 - 1 / (1 + sp.exp(-a)))), a)
yes(
    "gaussian_log_density",
    log(sp.exp(-quad(x, P) / 2) / root((2 * sp.pi) ** n * det(P))),
    -n * log(2 * sp.pi) / 2 - logdet(P) / 2 - quad(x, P) / 2,
    pd(P),
)
yes("geometric_mixture", c**eta * s ** (1 - eta) / k, sp.exp(eta * log(c / s) - log(k) + log(s)))
yes("maximum_plus_minimum", sp.Max(a, b) + sp.Min(a, b), a + b)
yes(
    "branches_that_meet",
    sp.Piecewise((c - p - p * log(c / p), c > p), (0, True)),
    sp.Piecewise((0, c < p), (c - p + p * log(p / c), True)),
)
yes("pythagoras", sp.sin(a) ** 2 + sp.cos(a) ** 2, 1)
yes(
    "geometric_mean_of_eigenvalues", det(c * P) ** (sp.S(1) / n), c * det(P) ** (sp.S(1) / n), pd(P)
)
yes(
    "binary_entropy",
    log(a**a * (1 - a) ** (1 - a)),
    a * log(a) + (1 - a) * log(1 - a),
    [a > 0, a < 1],
)
yes("distances_to_two_points", root((a - 1) ** 2) + root((a + 1) ** 2), 2, [a >= -1, a <= 1])
yes(
    "scalar_riccati_root",
    (c + root(c**2 + 4 * c * s)) / 2,
    ((c + root(c**2 + 4 * c * s)) / 2) * s / ((c + root(c**2 + 4 * c * s)) / 2 + s) + c,
)
yes("either_factor_may_vanish", b * A, b * inv(c * A + In) * (c * A * A + A), eq(a * b, 0))

yes, _ = recorders(CASES, "powers")
yes("power_of_a_similar_matrix", (B * A * inv(B)) ** count, B * A**count * inv(B))
yes("power_of_a_shifted_projector", (In + c * PH) ** count, In + ((1 + c) ** count - 1) * PH)
yes("determinant_of_a_power", det(A**count), det(A) ** count)
yes("whitening", P**-half * P * P**-half, In, pd(P))
yes("symmetric_whitening", logdet(In + P**half * R * P**half), logdet(In + P * R), pd(P, R))
yes(
    "power_of_a_power",
    det(s * kron(Ip, In) + c * kron(Ip, J)),
    s ** (p * (n - 1)) * (s + n * c) ** p,
)
yes("squared_sign", det(-A) * det(-B), det(A * B))
yes("blocks_within_blocks", block([block([H, F]), x]), block([H, F, x]))
yes(
    "factor_of_an_invertible_product",
    inv(kron(A, D)) * kron(A, E * D),
    inv(kron(In, D)) * kron(In, E * D),
)
yes("columns_of_an_invertible_gram_matrix", sp.Abs(n - p) * inv(H.T * H), (n - p) * inv(H.T * H))
yes(
    "a_positive_number_is_real",
    sp.conjugate(tr(x.H * A * x)),
    tr(x.H * A * x),
    [tr(x.H * A * x) > 0],
)
yes("logarithm_of_two", sp.Abs(log(2) * c - c, evaluate=False), c - log(2) * c)
