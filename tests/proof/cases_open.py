"""True identities and near misses across the prover's range. The labels are model-labelled."""

# ruff: noqa: F403, F405

import sympy as sp
from sympy import log, oo

from tests.proof.notation import *

CASES = []


def kl(cov0, cov1, shift=None):
    distance = 0 if shift is None else quad(shift, cov1)
    return (tr(inv(cov1) * cov0) + distance - n + logdet(cov1) - logdet(cov0)) / 2


PH, PF, centre = proj(H), proj(F), In - J / n
innov = (
    L * P * L.T + D
)  # Kalman filter: prior covariance P, observation matrix L, noise covariance D
gain = P * L.T * inv(innov)

yes, no = recorders(CASES, "lowrank")
yes("woodbury", inv(A + H * D * K), inv(A) - inv(A) * H * inv(inv(D) + K * inv(A) * H) * K * inv(A))
yes(
    "sherman_morrison",
    inv(A + u * v.T),
    inv(A) - inv(A) * u * v.T * inv(A) / (1 + tr(v.T * inv(A) * u)),
)
yes("ridge_primal_dual", inv(H.T * H + c * Ip) * H.T, H.T * inv(H * H.T + c * In))
yes("parallel_sum", inv(inv(A) + inv(B)), A * inv(A + B) * B)
yes("resolvent", inv(A + a * In) - inv(A + b * In), (b - a) * inv(A + a * In) * inv(A + b * In))
yes("hua", inv(inv(A) + inv(inv(B) - A)), A - A * B * A)
no(
    "woodbury_inner_sign",
    inv(A + H * D * K),
    inv(A) - inv(A) * H * inv(inv(D) - K * inv(A) * H) * K * inv(A),
)
no("parallel_sum_order", inv(inv(A) + inv(B)), A * B * inv(A + B), pd(A, B))
no(
    "rank_one_unsymmetric",
    inv(A + u * u.T),
    inv(A) - inv(A) * u * (inv(A) * u).T / (1 + quad(u, A)),
)

yes, no = recorders(CASES, "projector")
weighted = H * inv(H.T * inv(R) * H) * H.T * inv(R)
yes("residual_idempotent", (In - PH) ** 2, In - PH, fullrank(H))
yes("residual_dimension", tr(In - PH), n - p)
yes("nested_absorbs", PH * proj(H * T), proj(H * T))
yes("weighted_self_adjoint", inv(R) * weighted, weighted.T * inv(R), sym(R))
yes("orthogonal_ranges_add", (PH + PF) ** 2, PH + PF, eq(H.T * F, zero(p, m)))
yes("added_regressors", proj(block([H, F])), PH + proj((In - PH) * F))
no("projector_trace_n", tr(PH), n, fullrank(H))
no("weighted_symmetric", weighted.T, weighted, pd(R))
no("projectors_commute", PH * PF, PF * PH)

yes, no = recorders(CASES, "ones")
yes("centring_idempotent", centre * centre, centre)
yes("sum_of_squares", x.T * centre * x, tr(x.T * x) - tr(one.T * x) ** 2 / n)
yes("equicorrelated_inverse", inv(s * In + c * J), In / s - c / (s * (s + n * c)) * J)
yes("equicorrelated_det", det(s * In + c * one * one.T), s ** (n - 1) * (s + n * c))
yes("dc_level_information", one.T * inv(In + c * J) * one, n / (1 + n * c))
no("ones_idempotent", J * J, J)
no("ones_inverse_perturbed", inv(In + J), In - (1 / (n + 1) + TINY) * J)

yes, no = recorders(CASES, "trace")
yes("cyclic_rectangular", tr(H * D * K), tr(D * K * H))
yes("symmetric_times_skew", tr(A * B), 0, sym(A) + eq(B.T, -B))
yes("three_symmetric", tr(A * B * C), tr(A * C * B), sym(A, B, C))
yes(
    "ridge_degrees_of_freedom",
    tr(H * inv(H.T * H + c * Ip) * H.T),
    p - c * tr(inv(H.T * H + c * Ip)),
)
no("three_swapped", tr(A * B * C), tr(A * C * B), sym(A))
no("trace_multiplicative", tr(A * B), tr(A) * tr(B), diagonal(A, B))
no("cayley_hamilton_two", A**2, tr(A) * A - (tr(A) ** 2 - tr(A**2)) / 2 * In)
no("six_letter_word", tr(A * A * B * B * A * B), tr(A * A * B * A * B * B))

yes, no = recorders(CASES, "determinant")
yes("determinant_lemma", det(A + u * v.T), det(A) * (1 + tr(v.T * inv(A) * u)))
yes("sylvester", det(In + H * K), det(Ip + K * H))
yes("shifted_projector_det", det(In + c * PH), (1 + c) ** p)
yes("logdet_scaling", logdet(c * R), n * log(c) + logdet(R), pd(R))
yes("rotation_keeps_det", det(B * A * B.T + c * In), det(A + c * In), orthogonal(B))
yes(
    "evidence_logdet",
    logdet(s * In + H * D * H.T),
    (n - p) * log(s) + logdet(D) + logdet(s * inv(D) + H.T * H),
    pd(D),
)
no("shifted_projector_det_n", det(In + c * PH), (1 + c) ** n)
no("orthogonal_det_one", det(A), 1, orthogonal(A))
no("even_part_up_to_three", det(In + A) + det(In - A), 2 + tr(A) ** 2 - tr(A**2))

yes, no = recorders(CASES, "block")
M, schur = block([A, H], [K, D]), D - K * inv(A) * H
yes("schur_det", det(M), det(A) * det(schur))
yes(
    "triangular_inverse",
    inv(block([A, H], [zero(p, n), D])),
    block([inv(A), -inv(A) * H * inv(D)], [zero(p, n), inv(D)]),
)
yes("block_lu", block([In, zero(n, p)], [K * inv(A), Ip]) * block([A, H], [zero(p, n), schur]), M)
yes("sum_difference_det", det(block([A, B], [B, A])), det(A + B) * det(A - B))
yes(
    "block_inverse",
    inv(M),
    block(
        [inv(A - H * inv(D) * K), -inv(A) * H * inv(schur)],
        [-inv(D) * K * inv(A - H * inv(D) * K), inv(schur)],
    ),
)
no("blocks_as_scalars", det(block([A, B], [C, X])), det(A * X - B * C))
no("schur_det_sign", det(M), det(A) * det(D + K * inv(A) * H))

yes, no = recorders(CASES, "kalman")


def update(cov, obs, noise):
    return cov - cov * obs.T * inv(obs * cov * obs.T + noise) * obs * cov


joseph = (In - G * L) * P * (In - G * L).T + G * D * G.T
yes("gain_information_form", gain, inv(inv(P) + L.T * inv(D) * L) * L.T * inv(D), pd(P, D))
yes("joseph_optimal_gain", joseph, (In - G * L) * P, pd(P, D) + eq(G, gain))
yes("information_adds", inv((In - gain * L) * P), inv(P) + L.T * inv(D) * L, pd(P, D))
yes("post_fit_residual", Ip - L * gain, D * inv(innov))
yes("updates_commute", update(update(P, L, D), K, E), update(update(P, K, E), L, D), pd(P, D, E))
no("joseph_any_gain", joseph, (In - G * L) * P, pd(P, D))
no("gain_from_prior", gain, P * L.T * inv(D), pd(P, D))

yes, no = recorders(CASES, "gaussian")
square = (x - inv(A) * y).T * A * (x - inv(A) * y) - y.T * inv(A) * y
yes(
    "jeffreys",
    kl(P, R, x - y) + kl(R, P, y - x),
    tr((P - R) * (inv(R) - inv(P))) / 2 + tr((x - y).T * (inv(P) + inv(R)) * (x - y)) / 2,
    pd(P, R),
)
yes("complete_square", x.T * A * x - 2 * y.T * x, square, sym(A))
yes(
    "mutual_information_two_ways",
    logdet(H * D * H.T + R) - logdet(R),
    logdet(D) + logdet(inv(D) + H.T * inv(R) * H),
    pd(D, R),
)
yes("kl_scaled_covariance", kl(c * P, P), n * (c - 1 - log(c)) / 2, pd(P))
yes("kl_subspace_signal", kl(s * In + c * PH, s * In), p * (c / s - log(1 + c / s)) / 2)
no("kl_symmetric", kl(P, R), kl(R, P), pd(P, R))
no("complete_square_unsymmetric", x.T * A * x - 2 * y.T * x, square, invertible(A))

yes, no = recorders(CASES, "pseudoinverse")
yes("normal_equations", H.T * H * K, H.T, penrose(H, K))
yes("inner_inverse_residual", (In - H * K) ** 2, In - H * K, eq(H * K * H, H))
yes("full_column_rank_formula", K, inv(H.T * H) * H.T, penrose(H, K))
yes("pseudoinverse_unique", K, L, penrose(H, K) + penrose(H, L))
no("pseudoinverse_is_left_inverse", K * H, Ip, penrose(H, K))
no("inner_inverse_symmetric", (H * K).T, H * K, eq(H * K * H, H))

yes, no = recorders(CASES, "complex")
cayley = (In - sp.I * A) * inv(In + sp.I * A)
yes(
    "steering_direction",
    inv(R + u * u.H) * u,
    inv(R) * u / (1 + tr(u.H * inv(R) * u)),
    hermitian(R),
)
yes("unitary_keeps_norm", tr((B * H).H * B * H), tr(H * H.H), unitary(B))
yes("adjoint_det", det(In + A.H * B), sp.conjugate(det(In + A * B.H)))
yes("cayley_unitary", cayley.H * cayley, In, hermitian(A))
no("inner_product_symmetric", tr(A.H * B), tr(B.H * A))
no("energy_without_conjugate", x.H * x, x.T * x)
no("unitary_det_real", det(B.H), det(B), unitary(B))

yes, no = recorders(CASES, "kronecker")
yes("mixed_product", kron(A, D) * kron(B, E), kron(A * B, D * E))
yes("kronecker_det", det(kron(A, D)), det(A) ** p * det(D) ** n)
yes("kronecker_sum_trace", tr(kron(A, Ip) + kron(In, D)), p * tr(A) + n * tr(D))
no("kronecker_det_exponents", det(kron(A, D)), det(A) ** n * det(D) ** p)

yes, no = recorders(CASES, "derivative")
yes("quadratic_form_gradient", diff(tr(x.T * A * x), x), (A + A.T) * x)
yes("logdet_gradient", diff(logdet(X), X), inv(X).T)
yes("trace_inverse_gradient", diff(tr(A * inv(X) * B), X), -(inv(X) * B * A * inv(X)).T)
yes("logdet_along_line", diff(logdet(A + a * B), a), tr(inv(A + a * B) * B))
yes("gram_logdet_gradient", diff(logdet(H.T * R * H), H), 2 * R * H * inv(H.T * R * H), pd(R))
no("linear_gradient_untransposed", diff(tr(A * X), X), A)
no("quadratic_gradient_unsymmetric", diff(tr(x.T * A * x), x), 2 * A * x)
no("inverse_derivative_order", diff(inv(A + a * B), a), -(inv(A + a * B) ** 2) * B)

yes, no = recorders(CASES, "limit")
yes("ridge_to_least_squares", limit(inv(H.T * H + c * Ip) * H.T, c, 0), inv(H.T * H) * H.T)
yes("heavy_loading", limit(c * inv(A + c * In), c, oo), In)
yes("strong_interference", limit(inv(In + c * H * H.T), c, oo), In - PH)
no("strong_interference_vanishes", limit(inv(In + c * H * H.T), c, oo), zero(n, n), fullrank(H))
no("low_snr_slope_det", limit(logdet(In + c * R) / c, c, 0), det(R), pd(R))

yes, no = recorders(CASES, "scalar")
yes("correlation_log_split", log(1 - a**2), log(1 - a) + log(1 + a), [a > -1, a < 1])
yes("likelihood_ratio_power", log((1 + c / s) ** (n / 2)), n * (log(s + c) - log(s)) / 2)
yes("ordered_distance", root((a - b) ** 2), a - b, [a > b])
yes(
    "embedded_family_maximum",
    a * c + p * log(1 - a),
    c - p * (log(c / p) + 1),
    [*eq(a, 1 - p / c), c > p],
)
no("root_of_square", root(a**2), a)
no("capacities_add", log(1 + c + s), log(1 + c) + log(1 + s))
no("log_of_distance", log(1 + root((a - 1) ** 2)), log(a), [a > 0])
