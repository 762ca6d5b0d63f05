"""The Kalman gain and the Rauch-Tung-Striebel smoother, each as the least mean squared error."""

import sympy as sp
from sympy import Q, Trace as tr

import eefsym as ee

d = ee.Derivation("The Kalman filter and smoother")

n, m = sp.symbols("n m", integer=True, positive=True)
P, F, W, G, P_next = (sp.MatrixSymbol(name, n, n) for name in ("P", "F", "W", "G", "P_next"))
H, R, K = sp.MatrixSymbol("H", m, n), sp.MatrixSymbol("R", m, m), sp.MatrixSymbol("K", n, m)
I = sp.Identity(n)
d.assume(*map(Q.positive_definite, (P, R, W)))
error, noise, drive = ee.Gaussian(0, P), ee.Gaussian(0, R), ee.Gaussian(0, W)

# The update adds K times the innovation H e + v to an estimate whose error is e.
updated = ((I - K * H) * error + (-K) * noise).cov
gain = ee.minimize(tr(updated), K, given=d.given).argmin
K_best = d.let("K_best", gain, text="The Kalman gain.")
posterior = d.let("P_post", updated.subs(K, K_best), text="The covariance after the update.")
d.step("short-form", posterior, (I - K_best * H) * P)
d.step("information-form", posterior, (P.I + H.T * R.I * H).I)
d.inequality("improves", tr(posterior), "<=", tr(P))

# The smoother adds G times the error F e + w of the prediction, were the next state known.
looked_back = ((I - G * F) * error + (-G) * drive).cov
backward = ee.minimize(tr(looked_back), G, given=d.given).argmin
G_best = d.let("G_best", backward, text="The smoother's gain.")
predicted = (F * error + drive).cov
d.step(
    "rts",
    looked_back.subs(G, G_best) + G_best * P_next * G_best.T,
    P + G_best * (P_next - predicted) * G_best.T,
    text="The next state is known only up to its own smoothed covariance, which adds to the error.",
)
d.kernel("kalman_gain", (P, H, R), gain)
