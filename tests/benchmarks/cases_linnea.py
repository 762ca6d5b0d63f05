"""Fourteen application problems of the Linnea benchmark (HPAC/linnea), restated at smaller sizes.

A problem is its sizes, its operands, and its formula as Python text, which SymPy and NumPy both
read. An operand is "name rows columns", with "spd" or "sym" if that is given, or a positive scalar.
`In` is the identity of order n.
"""

GAIN = "(P @ H.T @ inv(H @ P @ H.T + R))"
SKETCH = "(S @ inv(S.T @ A @ S) @ S.T)"
PROBLEMS = {
    "Least squares": ({"n": 1250, "m": 250}, "X n m, y n 1", "inv(X.T @ X) @ X.T @ y"),
    "Generalised least squares": (
        {"n": 1000, "m": 200},
        "S n n spd, X n m, y n 1",
        "inv(X.T @ inv(S) @ X) @ X.T @ inv(S) @ y",
    ),
    "Ensemble Kalman filter": (
        {"n": 1000, "m": 200, "k": 40},
        "B n n spd, H m n, R m m spd, Y m k, X n k",
        "inv(inv(B) + H.T @ inv(R) @ H) @ H.T @ inv(R) @ (Y - H @ X)",
    ),
    "The same with a root": (
        {"n": 1000, "m": 200, "k": 40},
        "X n n, H m n, R m m spd, Y m k, Z n k",
        "X @ (H @ X).T @ inv(R + H @ X @ (H @ X).T) @ (Y - H @ Z)",
    ),
    "Image restoration 1": (
        {"n": 1000, "m": 200},
        "H m n, y m 1, v n 1, u n 1, a",
        "inv(H.T @ H + a * In) @ (H.T @ y + a * (v - u))",
    ),
    "Image restoration 2": (
        {"n": 1000, "m": 200},
        "H m n, y m 1, x n 1",
        "H.T @ inv(H @ H.T) @ y + (In - H.T @ inv(H @ H.T) @ H) @ x",
    ),
    "Randomised inversion 1": (
        {"n": 1000, "q": 100},
        "W n n spd, S n q, A n n, X n n",
        "X + W @ A.T @ (S @ inv(S.T @ A @ W @ A.T @ S) @ S.T) @ (In - A @ X)",
    ),
    "Randomised inversion 4": (
        {"n": 1000, "q": 100},
        "S n q, A n n spd, X n n sym",
        f"(T := {SKETCH}) + (In - T @ A) @ X @ (In - A @ T)",
    ),
    "Stochastic Newton": (
        {"l": 250, "n": 400, "m": 2000},
        "W m l, A m n, B n n spd, k",
        "(k + 1) / k * B @ (In - A.T @ W @ inv(k * Il + W.T @ A @ B @ A.T @ W) @ W.T @ A @ B)",
    ),
    "Tikhonov": (
        {"n": 3000, "m": 200},
        "A n m, G m m, b n 1",
        "inv(A.T @ A + G.T @ G) @ A.T @ b",
    ),
    "Ridge": ({"n": 3000, "m": 200}, "A n m, b n 1, a", "inv(A.T @ A + a * Im) @ A.T @ b"),
    "Generalised Tikhonov": (
        {"n": 1500, "m": 100},
        "A n m, P n n spd, Q m m spd, b n 1, x m 1",
        "inv(A.T @ P @ A + Q) @ (A.T @ P @ b + Q @ x)",
    ),
    "Linear MMSE estimate": (
        {"n": 800, "m": 600},
        "A m n, C n n spd, D m m spd, y m 1, x n 1",
        "C @ A.T @ inv(A @ C @ A.T + D) @ (y - A @ x) + x",
    ),
    "Kalman filter": (
        {"n": 400, "m": 400},
        "P n n spd, H m n, R m m spd, x n 1, z m 1",
        f"(K := {GAIN}), x + K @ (z - H @ x), (In - K @ H) @ P",
    ),
}
