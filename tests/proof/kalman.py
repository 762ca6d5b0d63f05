"""A chain of Kalman updates in which every intermediate is named by an equation."""

import sympy as sp

n, m = sp.symbols("n m", integer=True, positive=True)


def information_adds(updates):
    """The two sides and the givens of: the last precision is the first plus every measurement's."""
    cov = sp.MatrixSymbol("P0", n, n)
    given, information = [sp.Q.positive_definite(cov)], [cov.I]
    for step in range(1, updates + 1):
        H, K = sp.MatrixSymbol(f"H{step}", m, n), sp.MatrixSymbol(f"K{step}", n, m)
        R, S = sp.MatrixSymbol(f"R{step}", m, m), sp.MatrixSymbol(f"S{step}", m, m)
        prior, cov = cov, sp.MatrixSymbol(f"P{step}", n, n)
        given += [
            sp.Q.positive_definite(R),
            sp.Eq(S, H * prior * H.T + R),
            sp.Eq(K, prior * H.T * S.I),
            sp.Eq(cov, (sp.Identity(n) - K * H) * prior),
        ]
        information.append(H.T * R.I * H)
    return cov.I, sp.MatAdd(*information), given
