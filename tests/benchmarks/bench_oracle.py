"""Speed and false-alarm rate of the Monte Carlo oracle.

Speed: the command is timed on the bundled checks. Then the mean of ln p1/p0 for two dense Gaussians
is sampled by the oracle at 50 digits, and by three programs that one might write by hand, each with
its inverses and determinants taken once. NumPy on whole arrays is the quickest, and has 16 digits.
FLINT's matrices are the quickest at 50 digits, and a loop over `mpmath.matrix` is the usual way.

False alarms: the means of 8,000 Sobol scramblings of the default size are computed in double
precision, for integrands in two normals. Estimates of both stages are resampled from them. The
stages are independent, so the rate is the product of the shares that pass each threshold. Plain
sampling is resampled in the same way from single points.
"""

from functools import partial
from operator import mul
from time import process_time

import flint
import mpmath
import numpy as np
import sympy as sp

import eefsym as ee
from eefsym.derivation.experiment import experiment
from eefsym.oracle.cases import make_case
from eefsym.oracle.comparison import ALARM, REPEATS, SUSPECT
from eefsym.oracle.estimators import SCRAMBLINGS, estimate
from eefsym.oracle.points import Method, sobol_normals
from tests.benchmarks.timing import best_time, format_bytes, format_time, print_table, time_command

POINTS = 4096
INTEGRANDS = {
    "y^2": lambda y, z: y**2,
    "(y + z)^2": lambda y, z: (y + z) ** 2,
    "y^4": lambda y, z: y**4,
    "y^2 + z^2 > 2": lambda y, z: 1.0 * (y**2 + z**2 > 2),
    "exp(y), a heavy tail": lambda y, z: np.exp(y),
}


def in_numpy(cov1, cov0, points):
    normals = np.random.default_rng(0).standard_normal((points, len(cov1)))
    x = normals @ np.linalg.cholesky(cov1).T
    forms = np.vecdot(x @ (np.linalg.inv(cov0) - np.linalg.inv(cov1)), x)
    return (forms.mean() + np.linalg.slogdet(cov0)[1] - np.linalg.slogdet(cov1)[1]) / 2


def in_flint(cov1, cov0, points):
    with mpmath.workdps(50), flint.ctx.workdps(50):
        root = flint.arb_mat(mpmath.cholesky(mpmath.matrix(cov1.tolist())).tolist())
        normals = np.random.default_rng(0).standard_normal((points, len(cov1)))
        cov1, cov0 = flint.arb_mat(cov1.tolist()), flint.arb_mat(cov0.tolist())
        x = flint.arb_mat(normals.tolist()) * root.transpose()
        weighted = x * (cov0.inv() - cov1.inv())
        total = sum(map(mul, weighted.entries(), x.entries()))
        return (total / points + (cov0.det() / cov1.det()).log()) / 2


def in_mpmath(cov1, cov0, points):
    with mpmath.workdps(50):
        cov1, cov0 = mpmath.matrix(cov1.tolist()), mpmath.matrix(cov0.tolist())
        root, inverse1, inverse0 = mpmath.cholesky(cov1), cov1**-1, cov0**-1
        constant, total = mpmath.log(mpmath.det(cov0) / mpmath.det(cov1)), 0
        for normals in np.random.default_rng(0).standard_normal((points, cov1.rows)):
            x = root * mpmath.matrix(normals.tolist())
            total += ((x.T * inverse0 * x)[0] - (x.T * inverse1 * x)[0] + constant) / 2
        return total / points


def speed(size, points):
    roots = np.random.default_rng(size).integers(-3, 4, (2, size, size))
    covs = [root @ root.T + np.eye(size, dtype=int) for root in roots]
    x, C1, C0 = (sp.MatrixSymbol(name, size, 1 if name == "x" else size) for name in "xAB")
    p1, p0 = ee.Gaussian(0, C1), ee.Gaussian(0, C0)
    ratio = ee.log_density(x, p1) - ee.log_density(x, p0)
    check = experiment(0, mean_of=ratio, over={x: p1}, at={C1: covs[0], C0: covs[1]})
    case = make_case(check, check.cases[0], 0, "kl")
    programs = [partial(program, *covs, points) for program in (in_numpy, in_flint, in_mpmath)]
    assert np.ptp([float(program()) for program in programs]) < 1e-6
    ours, *theirs = (
        best_time(job, repeats=2, clock=process_time) / points
        for job in (lambda: estimate(case, Method.PLAIN, 50, 4 * points), *programs)
    )
    return size, format_time(ours), *(f"{format_time(t)}, {t / ours:.2g}x" for t in theirs)


def false_alarm(pool, count, trials):
    generator, rate = np.random.default_rng(0), 1.0
    for size, threshold in (count, SUSPECT), (REPEATS * count, ALARM):
        groups = generator.choice(pool - pool.mean(), (trials, size))
        errors = groups.std(axis=1, ddof=1) / np.sqrt(size)
        # Adding one keeps the figure an upper estimate when no trial passes.
        rate *= (1 + np.sum(abs(groups.mean(axis=1)) > float(threshold) * errors)) / trials
    return f"{rate:.0e}"


def main():
    seconds, memory = time_command("montecarlo", repeats=1)
    row = "eefsym montecarlo", format_time(seconds), format_bytes(memory)
    print_table(["Command", "Time", "Memory"], [row])
    header = ["Size", "Oracle, a point", "NumPy, 16 digits", "FLINT", "mpmath loop"]
    print_table(header, [speed(3, 1024), speed(30, 256)])

    sobol = np.array([sobol_normals(POINTS // SCRAMBLINGS, 2, seed) for seed in range(8000)]).T
    plain = np.random.default_rng(0).standard_normal((2, 10**6))
    rows = [
        (
            name,
            false_alarm(f(*plain), POINTS // 4, trials=5000),
            false_alarm(f(*sobol).mean(axis=0), SCRAMBLINGS, trials=400_000),
        )
        for name, f in INTEGRANDS.items()
    ]
    print_table(["Integrand", "False alarms, plain", "False alarms, Sobol"], rows)


if __name__ == "__main__":
    main()
