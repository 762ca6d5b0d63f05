"""A hundred results from estimation, detection, Kalman filtering, regression and Gaussian
processes, and slips that are easy to make with them.

The labels are model-labelled, and `test_textbook.py` checks each against exact instances.
"""

# ruff: noqa: F403, F405

import sympy as sp
from sympy import log, oo

from tests.proof.notation import *

CASES = []

[W], [M] = mats("W", m, m), mats("M", m, n)
PH, centre = proj(H), In - J / n
rest = In - PH


def gls(design, cov):
    """The matrix that takes data to the generalised least-squares estimate."""
    return inv(design.T * inv(cov) * design) * design.T * inv(cov)


def kl(cov0, cov1, shift, size=n):
    return (tr(inv(cov1) * cov0) + quad(shift, cov1) - size + logdet(cov1) - logdet(cov0)) / 2


yes, no = recorders(CASES, "lowrank")
gram = H.T * H
yes(
    "binomial_inverse",
    inv(A + H * D * K),
    inv(A) - inv(A) * H * D * inv(D + D * K * inv(A) * H * D) * D * K * inv(A),
)
yes("searle_identity", A - A * inv(A + B) * A, B - B * inv(A + B) * B)
yes(
    "leave_one_out_residual",
    tr(z.T * inv(gram - z * z.T) * z),
    quad(z, gram) / (1 - quad(z, gram)),
)
yes(
    "recursive_least_squares",
    inv(c * R + u * u.T),
    (inv(R) - inv(R) * u * u.T * inv(R) / (c + quad(u, R))) / c,
    pd(R),
)
bfgs = (In - u * y.T / tr(y.T * u)) * inv(B) * (In - y * u.T / tr(y.T * u)) + u * u.T / tr(y.T * u)
yes("bfgs_inverse", inv(B - B * u * u.T * B / tr(u.T * B * u) + y * y.T / tr(y.T * u)), bfgs, pd(B))
yes(
    "inducing_point_mean",
    H.T * inv(H * inv(D) * H.T + s * In),
    D * inv(s * D + gram) * H.T,
    pd(D),
)
no("downdate_sign", inv(R - u * u.T), inv(R) + inv(R) * u * u.T * inv(R) / (1 + quad(u, R)), pd(R))
no("push_through_same_side", inv(In + A * B) * A, A * inv(In + A * B))
no("difference_of_inverses_order", inv(A) - inv(B), inv(A) * inv(B) * (B - A), sym(A, B))

yes, no = recorders(CASES, "projector")
oblique = H * inv(H.T * (In - proj(F)) * H) * H.T * (In - proj(F))
yes("oblique_nulls_interference", oblique * (H * w + F * ones(m, 1)), H * w)
yes("projector_ignores_basis", proj(H * D), PH)
yes("one_more_regressor", proj(block([H, u])), PH + rest * u * u.T * rest / tr(u.T * rest * u))
yes(
    "restricted_likelihood_projector",
    F * inv(F.T * R * F) * F.T,
    inv(R) - inv(R) * H * gls(H, R),
    pd(R) + eq(F.T * H, zero(m, p)) + eq(n, p + m),
)
yes(
    "gauss_markov_excess",
    K * R * K.T - inv(H.T * inv(R) * H),
    (K - gls(H, R)) * R * (K - gls(H, R)).T,
    pd(R) + eq(K * H, Ip),
)
yes("nested_difference_rank", tr((PH - proj(H * T)) ** 2), p - m)
no("oblique_symmetric", oblique.T, oblique)
no("projector_of_sum", proj(block([H, F])), PH + proj(F))
no("ols_is_gls", inv(gram) * H.T, gls(H, R), pd(R) + diagonal(R))

yes, no = recorders(CASES, "ones")
yes("centring_removes_offset", centre * (x + a * one), centre * x)
yes("equicorrelated_gls_is_mean", gls(one, s * In + c * J), one.T / n)
yes(
    "equicorrelation_det",
    det((1 - a) * In + a * J),
    (1 - a) ** (n - 1) * (1 + (n - 1) * a),
    [a > 0, a < 1],
)
yes("double_centring", centre * (u * one.T + one * u.T - 2 * A) * centre, -2 * centre * A * centre)
yes(
    "slope_with_intercept",
    tr(y.T * proj(block([one, x])) * y),
    tr(one.T * y) ** 2 / n + tr(x.T * centre * y) ** 2 / tr(x.T * centre * x),
)
no("centring_trace_n", tr(centre * centre.T), n)
no("centring_commutes", centre * A, A * centre, sym(A))

yes, no = recorders(CASES, "trace")
smoother = P * inv(P + s * In)
yes("frobenius_of_difference", tr((G - H).T * (G - H)), tr(G * G.T) - 2 * tr(H * G.T) + tr(gram))
yes("gp_degrees_of_freedom", tr(smoother), n - s * tr(inv(P + s * In)), pd(P))
yes("rank_one_power_trace", tr((u * v.T) ** 3), tr(v.T * u) ** 3)
yes("quadratic_form_symmetric_part", tr(x.T * A * x), tr((A + A.T) * x * x.T) / 2)
yes("commutator_orthogonal_to_powers", tr(A**3 * (A * B - B * A)), 0)
no("square_of_product_trace", tr((A * B) ** 2), tr(A * A * B * B), pd(A, B))
no("trace_of_inverse", tr(inv(P)) * tr(P), n**2, pd(P))
no(
    "newton_identity_up_to_four",
    tr(A**5),
    (
        5 * tr(A) * tr(A**4) / 4
        + 5 * tr(A**2) * tr(A**3) / 6
        - 5 * tr(A) ** 2 * tr(A**3) / 6
        - 5 * tr(A) * tr(A**2) ** 2 / 8
        + 5 * tr(A) ** 3 * tr(A**2) / 12
        - tr(A) ** 5 / 24
    ),
)

yes, no = recorders(CASES, "determinant")
yes("householder_det", det(In - 2 * u * u.T / tr(u.T * u)), -1)
yes(
    "rank_two_update_det",
    det(In + u * v.T + x * y.T),
    (1 + tr(v.T * u)) * (1 + tr(y.T * x)) - tr(v.T * x) * tr(y.T * u),
)
yes("sum_of_inverses_det", det(inv(A) + inv(B)), det(A + B) / (det(A) * det(B)))
yes("two_eigenvalue_det", det(c * PH + s * rest), c**p * s ** (n - p))
yes("gram_det_new_column", det(block([H, u]).T * block([H, u])), det(gram) * tr(u.T * rest * u))
yes(
    "capacity_chain_rule",
    logdet(In + H * H.T + F * F.T),
    logdet(Ip + gram) + logdet(Im + F.T * inv(In + H * H.T) * F),
)
no("negation_keeps_det", det(A - B), det(B - A))
no("sylvester_with_loading", det(c * In + H * H.T), det(c * Ip + gram))
no("cayley_factor_det", det(In - B), det(B - In) * (-1) ** n * det(B), orthogonal(B))

yes, no = recorders(CASES, "block")
joint, schur = block([P, H], [H.T, D]), D - H.T * inv(P) * H
stacked = block([x], [w])
innovation = w - H.T * inv(P) * x
yes("joint_quadratic_form", quad(stacked, joint), quad(x, P) + quad(innovation, schur), sym(P, D))
yes(
    "nuisance_parameter_bound",
    block([zero(p, n), Ip]) * inv(joint) * block([zero(n, p)], [Ip]),
    inv(schur),
    pd(joint),
)
yes(
    "saddle_point_det",
    det(block([P, H], [H.T, zero(p, p)])),
    (-1) ** p * det(P) * det(H.T * inv(P) * H),
)
yes("commuting_blocks_det", det(block([A, B], [C, X])), det(A * X - B * C), eq(C * X, X * C))
yes(
    "transition_power",
    block([In, a * In], [zero(n, n), In]) ** 3,
    block([In, 3 * a * In], [zero(n, n), In]),
)
no("block_transpose_unswapped", block([A, B], [C, X]).T, block([A.T, B.T], [C.T, X.T]))
no(
    "marginal_precision",
    block([In, zero(n, p)]) * inv(joint) * block([In], [zero(p, n)]),
    inv(P),
    pd(joint),
)
no("antidiagonal_det", det(block([zero(n, n), A], [B, zero(n, n)])), det(A) * det(B))

yes, no = recorders(CASES, "kalman")
spread = L * P * L.T + D
gain = P * L.T * inv(spread)
posterior = (In - gain * L) * P
predicted = A * P * A.T + R
backward = P * A.T * inv(predicted)
yes(
    "information_state",
    inv(posterior) * (x + gain * (z - L * x)),
    inv(P) * x + L.T * inv(D) * z,
    pd(P, D),
)
yes(
    "suboptimal_gain_cost",
    (In - G * L) * P * (In - G * L).T + G * D * G.T,
    posterior + (G - gain) * spread * (G - gain).T,
    pd(P, D),
)
yes("covariance_volume_ratio", det(posterior) * det(spread), det(P) * det(D), pd(P, D))
yes(
    "smoother_covariance_forms",
    P + backward * (X - predicted) * backward.T,
    (In - backward * A) * P * (In - backward * A).T + backward * (R + X) * backward.T,
    pd(P, R, X),
)
both, noises = block([L], [M]), block([D, zero(p, m)], [zero(m, p), W])
yes(
    "sequential_equals_batch",
    posterior - posterior * M.T * inv(M * posterior * M.T + W) * M * posterior,
    P - P * both.T * inv(both * P * both.T + noises) * both * P,
    pd(P, D, W),
)
yes(
    "steady_state_lyapunov_form",
    (A - A * G * L) * P * (A - A * G * L).T + A * G * D * G.T * A.T + R,
    P,
    pd(P, D) + sym(R) + eq(G, gain) + eq(P, A * posterior * A.T + R),
)
no("update_factor_on_the_right", posterior, P * (In - gain * L), pd(P, D))
no("smoother_gain_untransposed", backward, P * A * inv(predicted), pd(P, R))
no("predicted_information", inv(predicted), inv(A).T * inv(P) * inv(A) + inv(R), pd(P, R))

yes, no = recorders(CASES, "gaussian")
fused = inv(inv(P) + inv(R))
centroid = fused * (inv(P) * u + inv(R) * v)
weights = inv(gram / s + inv(D)) * H.T * y / s
yes(
    "product_of_gaussians",
    quad(x - u, P) + quad(x - v, R),
    quad(x - centroid, fused) + quad(u - v, P + R),
    pd(P, R),
)
yes(
    "kl_affine_invariance",
    kl(A * P * A.T, A * R * A.T, A * x),
    kl(P, R, x),
    pd(P, R) + invertible(A),
)
yes(
    "evidence_data_fit",
    quad(y, s * In + H * D * H.T),
    tr((y - H * weights).T * (y - H * weights)) / s + quad(weights, D),
    pd(D),
)
yes(
    "kl_rank_one_signal",
    kl(R + c * u * u.T, R, zero(n, 1)),
    (c * quad(u, R) - log(1 + c * quad(u, R))) / 2,
    pd(R),
)
yes("estimator_correlator", In / s - inv(P + s * In), smoother / s, pd(P))
no("fused_mean_swapped", centroid, P * inv(P + R) * u + R * inv(P + R) * v, pd(P, R))
no("entropy_scaling_without_size", logdet(c * P) - logdet(P), log(c), pd(P))
no("kl_nearly_zero", kl((1 + TINY) * P, P, zero(n, 1)), 0, pd(P))

yes, no = recorders(CASES, "pseudoinverse")
yes("pseudoinverse_through_gram", K, D * H.T, penrose(H, K) + penrose(gram, D))
yes("general_solution", H * (K * y + (Ip - K * H) * w), y, eq(H * K * H, H) + eq(y, H * z))
yes("any_inverse_of_gram", H * D * gram, H, eq(gram * D * gram, gram))
yes("projector_is_own_pseudoinverse", X, A, sym(A) + idempotent(A) + penrose(A, X))
no("reverse_order_law", X, R * P, penrose(A, P) + penrose(B, R) + penrose(A * B, X))
no("pseudoinverse_commutes", A * X, X * A, penrose(A, X))
no("pseudoinverse_rank_is_full", tr(A * X), n, [*sym(A), *penrose(A, X), tr(A * A) > 0])

yes, no = recorders(CASES, "complex")
capon = inv(R) * u / tr(u.H * inv(R) * u)
loaded = R + c * u * u.H
yes("capon_output_power", tr(capon.H * R * capon), 1 / tr(u.H * inv(R) * u), pd(R))
yes("capon_ignores_own_signal", inv(loaded) * u / tr(u.H * inv(loaded) * u), capon, pd(R))
yes("mimo_reciprocity", logdet(In + c * H * H.H), logdet(Ip + c * H.H * H))
yes("squared_distance", tr((x - y).H * (x - y)), tr(x.H * x) - 2 * sp.re(tr(x.H * y)) + tr(y.H * y))
no("unitary_transpose_inverts", B.T * B, In, unitary(B))
no("hermitian_product", (A * B).H, A * B, hermitian(A, B))

yes, no = recorders(CASES, "kronecker")
yes(
    "separable_covariance_eigenbasis",
    inv(kron(B * A * B.T, D) + s * kron(In, Ip)),
    kron(B, Ip) * inv(kron(A, D) + s * kron(In, Ip)) * kron(B, Ip).T,
    orthogonal(B),
)
yes("separable_logdet", logdet(kron(P, D)), p * logdet(P) + n * logdet(D), pd(P, D))
yes("seemingly_unrelated_is_ols", gls(kron(Im, H), kron(W, In)), kron(Im, inv(gram) * H.T), pd(W))
no("kronecker_commutes", kron(A, B), kron(B, A))
no("kronecker_inverse_reversed", inv(kron(A, B)), kron(inv(B), inv(A)), pd(A, B))

yes, no = recorders(CASES, "derivative")
kernel = P + a * R
alpha = inv(kernel) * y
yes(
    "marginal_likelihood_gradient",
    diff(-quad(y, kernel) / 2 - logdet(kernel) / 2, a),
    tr((alpha * alpha.T - inv(kernel)) * R) / 2,
    sym(P, R),
)
yes(
    "gain_gradient",
    diff(tr((In - G * L) * P * (In - G * L).T + G * D * G.T), G),
    2 * G * spread - 2 * P * L.T,
    pd(P, D),
)
yes(
    "rayleigh_quotient_gradient",
    diff(tr(x.T * A * x) / tr(x.T * x), x),
    2 * (A * x - tr(x.T * A * x) / tr(x.T * x) * x) / tr(x.T * x),
    sym(A),
)
yes(
    "variable_projection_gradient", diff(tr(y.T * rest * y), H), -2 * rest * y * y.T * H * inv(gram)
)
yes("logdet_curvature", diff(logdet(kernel), a, a), -tr(inv(kernel) * R * inv(kernel) * R))
no(
    "covariance_gradient_untransposed",
    diff(logdet(X) + tr(inv(X) * P), X),
    inv(X) - inv(X) * P * inv(X),
    pd(P),
)
no("cube_trace_gradient", diff(tr(X**3), X), 3 * X**2)

yes, no = recorders(CASES, "limit")
yes("diffuse_prior_gain", limit(c * H.T * inv(c * H * H.T + R), c, oo), gls(H, R), pd(R))
yes(
    "noiseless_update",
    limit(P - P * L.T * inv(L * P * L.T + c * D) * L * P, c, 0),
    P - P * L.T * inv(L * P * L.T) * L * P,
    pd(P, D),
)
yes("high_snr_capacity_offset", limit(logdet(Ip + c * gram) - p * log(c), c, oo), logdet(gram))
no("vanishing_loading", limit(A * inv(A + c * In), c, 0), In, sym(A))

yes, no = recorders(CASES, "scalar")
yes(
    "bhattacharyya_forms",
    log((c + s) / (2 * sp.sqrt(c * s))) / 2,
    log((c / s + s / c + 2) / 4) / 4,
)
yes("scalar_riccati_root", c**2, s * (c + b), [*eq(c, (s + root(s**2 + 4 * s * b)) / 2), b > 0])
no("shrinkage_unclamped", sp.Max(0, 1 - p / c), 1 - p / c)
no("correlation_root_unsigned", root(1 - (1 - a**2)), a, [a > -TINY, a < 1])
