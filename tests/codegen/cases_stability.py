"""Matrix formulas as people type them, ill-conditioned data, and the errors of each way to compute.

A formula is Python text. It is read by SymPy, by NumPy, and by NumPy on mpmath's numbers.
"""

import re

import mpmath
import numpy as np
import sympy as sp

n, m = sp.symbols("n m", integer=True, positive=True)
SHAPES = {"A": (n, n), "B": (n, n), "P": (n, n), "Q": (n, n), "R": (m, m), "W": (m, m)}
SHAPES |= {"H": (m, n), "G": (m, n), "x": (n, 1), "y": (n, 1), "z": (m, 1)}
SYMBOLS = {name: sp.MatrixSymbol(name, *shape) for name, shape in SHAPES.items()}
SYMBOLS["s"] = sp.Symbol("s", positive=True)
DEFINITE = "PQRW"

K = "(P @ H.T @ inv(H @ P @ H.T + R))"
J = "(P @ H.T @ inv(H @ P @ H.T + s * Im))"
HAT = "(H @ inv(H.T @ H) @ H.T)"
TEXTBOOK = {
    "joseph": f"(In - {K} @ H) @ P @ (In - {K} @ H).T + {K} @ R @ {K}.T",
    "joseph_white": f"(In - {J} @ H) @ P @ (In - {J} @ H).T + s * {J} @ {J}.T",
    "joseph_trace": f"tr((In - {K} @ H) @ P @ (In - {K} @ H).T + {K} @ R @ {K}.T)",
    "joseph_variance": f"x.T @ ((In - {K} @ H) @ P @ (In - {K} @ H).T + {K} @ R @ {K}.T) @ x",
    "riccati": f"(A - A @ {K} @ H) @ P @ (A - A @ {K} @ H).T + A @ {K} @ R @ (A @ {K}).T + Q",
    "short_update": f"(In - {K} @ H) @ P",
    "state_update": f"x + {K} @ (z - H @ x)",
    "information": "inv(inv(P) + H.T @ inv(R) @ H)",
    "information_mean": "inv(inv(P) + H.T @ inv(R) @ H) @ H.T @ inv(R) @ z",
    "ridge": "inv(H.T @ H + s * In) @ H.T @ z",
    "weighted_ridge": "inv(H.T @ W @ H + s * In) @ H.T @ W @ z",
    "tikhonov": "inv(H.T @ H + A.T @ A) @ H.T @ z",
    "dual_ridge": "H.T @ inv(H @ H.T + s * Im) @ z",
    "likelihood": "tr(z.T @ inv(H @ P @ H.T + s * Im) @ z) + logdet(H @ P @ H.T + s * Im)",
    "rank_one": "inv(s * In + x @ x.T) @ y",
    "bfgs": "(In - s * x @ y.T) @ P @ (In - s * y @ x.T) + s * x @ x.T",
    "scaled_difference": "s * (A - B)",
    "trace_of_difference": "tr(A - B)",
    "three_terms": "A - B + P",
    "distance": "(x - y).T @ inv(P) @ (x - y)",
    "stein": "tr(inv(Q) @ P) - logdet(P) + logdet(Q) - tr(In)",
    "newton_schulz": "B @ (2 * In - A @ B)",
}
TALL_ONLY = {
    "residual": f"z.T @ (Im - {HAT}) @ z",
    "weighted": "inv(H.T @ W @ H) @ H.T @ W @ z",
    "generalised": "inv(H.T @ inv(R) @ H) @ H.T @ inv(R) @ z",
    "sandwich": f"(Im - {HAT}) @ R @ (Im - {HAT})",
}


def random_formula(rng):
    def part(rows, cols, depth):
        leaves = [name for name, shape in SHAPES.items() if shape == (rows, cols)]
        leaves += [f"{name}.T" for name, shape in SHAPES.items() if shape == (cols, rows)]
        if not depth:
            return rng.choice(leaves)
        inner = [n, m][rng.integers(2)]
        product = f"{part(rows, inner, depth - 1)} @ {part(inner, cols, rng.integers(depth))}"
        options = [
            product,
            f"({part(rows, cols, 0)} - {product})",
            f"({definite(rows, 1)} @ {product})",
        ]
        options.append(f"inv({definite(rows, depth)}) @ {part(rows, cols, depth - 1)}")
        if rows == cols:
            options += [f"(I{rows} - {product})", f"inv({definite(rows, depth)})"]
            options.append(f"(I{rows} - {product}) @ {definite(rows, 0)} @ (I{rows} - {product}).T")
        return rng.choice(options)

    def definite(size, depth):
        base = rng.choice([f"s * I{size}", *{n: ["P", "Q", "inv(P)"], m: ["R", "W"]}[size]])
        if not depth:
            return f"({base})"
        inner = [n, m][rng.integers(2)]
        root = f"({part(size, inner, 0)})"
        middle = rng.choice(["", f"{definite(inner, 0)} @ "])
        return f"({root} @ {middle}{root}.T + {base})"

    rows, cols = [(n, n), (n, 1), (m, 1), (m, n), (m, m)][rng.integers(5)]
    text = part(rows, cols, 2)
    return f"tr({text})" if rows == cols and rng.random() < 0.3 else text


def symbolic(text):
    """The arguments, the expression and the givens."""
    names = sorted(set(re.findall(r"\w+", text)) & set(SYMBOLS) | {"H"})
    tools = {"inv": sp.Inverse, "tr": sp.Trace, "In": sp.Identity(n), "Im": sp.Identity(m)}
    tools["logdet"] = lambda a: sp.log(sp.Determinant(a))
    given = [sp.Q.positive_definite(SYMBOLS[name]) for name in names if name in DEFINITE]
    return [SYMBOLS[name] for name in names], eval(text, SYMBOLS | tools), given


def typed(text, data):
    tools = {"inv": np.linalg.inv, "logdet": lambda a: np.linalg.slogdet(a)[1]}
    return _evaluated(text, data, tools)


def exact(text, data):
    tools = {
        "inv": lambda a: np.array(mpmath.inverse(mpmath.matrix(a.tolist())).tolist()),
        "logdet": lambda a: mpmath.log(mpmath.det(mpmath.matrix(a.tolist()))),
    }
    with mpmath.workdps(100):
        precise = {name: np.frompyfunc(mpmath.mpf, 1, 1)(value) for name, value in data.items()}
        return _evaluated(text, precise, tools).astype(float)


def _evaluated(text, data, tools):
    rows, cols = data["H"].shape
    identities = {"In": np.eye(cols), "Im": np.eye(rows), "tr": np.trace}
    return np.atleast_2d(eval(text, data | tools | identities))


def hard_data(rng, sizes):
    """Matrices that are plain, graded by rows or columns, nearly singular, or near each other."""

    def draw(rows, cols, digits):
        a, style = rng.normal(size=(rows, cols)), rng.integers(5)
        if style == 0:
            u, values, vt = np.linalg.svd(a, full_matrices=False)
            return u * np.geomspace(1, 10.0**-digits, len(values)) @ vt
        scales = [(rows, 1), (1, cols), (), ()][style - 1]
        return a * 10 ** rng.uniform(-digits / 2, digits / 2, scales)

    data = {"s": 10 ** rng.uniform(-8, 2)}
    for name, shape in SHAPES.items():
        rows, cols = (sizes.get(size, 1) for size in shape)
        data[name] = draw(rows, cols, 6)
        if name in DEFINITE:
            root = draw(rows, rows + 1, 4) * 10 ** rng.uniform(-2, 2)
            data[name] = (root @ root.T + (root @ root.T).T) / 2
    for first, second in ["AB", "xy", "HG", "PQ"]:
        if rng.random() < 0.3:
            data[second] = data[first] * (1 + 1e-9)
    if rng.random() < 0.5:
        data["z"] = data["H"] @ data["x"] * (1 + 1e-6 * rng.normal(size=data["z"].shape))
    return data


def errors(text, function, data, rng):
    """The kernel's error, and the typed formula's, as shares of the result's norm.

    The typed formula can be lucky, so its error is the worst for a few nearly equal data.
    """
    truth = exact(text, data)
    found = function(*(data[str(arg)] for arg in symbolic(text)[0]))
    ours = np.linalg.norm(np.reshape(found, truth.shape) - truth)
    theirs = np.linalg.norm(typed(text, data) - truth)
    for _ in range(2):
        # A common factor changes every rounding, and keeps the matrices symmetric.
        nearby = {name: value * (1 + rng.integers(1, 9) * 2.0**-44) for name, value in data.items()}
        theirs = max(theirs, np.linalg.norm(typed(text, nearby) - exact(text, nearby)))
    return ours / np.linalg.norm(truth), theirs / np.linalg.norm(truth) + 2.0**-52
