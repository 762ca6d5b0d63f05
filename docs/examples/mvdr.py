"""The beamformer with the least output power that leaves one direction undistorted."""

import sympy as sp
from sympy import Eq, Q, Trace as tr

import eefsym as ee

d = ee.Derivation("The MVDR beamformer")

M = sp.Symbol("M", integer=True, positive=True)
R, a, w = sp.MatrixSymbol("R", M, M), sp.MatrixSymbol("a", M, 1), sp.MatrixSymbol("w", M, 1)
d.assume(Q.positive_definite(R), Q.hermitian(R))
a_H, w_H = a.adjoint(), w.adjoint()

best = ee.minimize(tr(w_H * R * w), w, subject_to=[Eq(tr(w_H * a), 1)], given=d.given)
weights = d.let("w_mvdr", best.argmin, text="The weights.")
power = d.let("P_capon", best.value, text="Their output power is Capon's spectrum.")
d.step("distortionless", tr(weights.adjoint() * a), 1)
d.inequality(
    "beats-delay-and-sum",
    power,
    "<=",
    tr(a_H * R * a) / tr(a_H * a) ** 2,
    text="The weights a / a*a meet the constraint too.",
)
