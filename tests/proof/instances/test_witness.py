"""Witnesses: at generic sizes where there are any, and with a reason where there is none."""

# ruff: noqa: F403, F405

from itertools import pairwise

import pytest
import sympy as sp
from flint import fmpq
from hypothesis import given, settings, strategies as st

from eefsym.algebra.claim import make_claim
from eefsym.budget import OutOfSteps, allowance
from eefsym.errors import UnsupportedError
from eefsym.proof.instances import NoWitness, confirm, find_witness
from eefsym.proof.instances.sampling.lines import simplest
from tests.proof.notation import *


def witness_of(lhs, rhs, given=()):
    claim = make_claim(raw(lhs), raw(rhs), given)
    witness = find_witness(claim.goal)
    assert isinstance(witness, NoWitness) or confirm(claim.goal, witness.instance) == witness.agrees
    return witness


@pytest.mark.parametrize(
    ("expr", "given"),
    [
        (proj(H), []),
        (proj(H.T), []),
        (proj(block([H, F])), []),
        (proj(H) + proj(F), eq(H.T * F, zero(p, m))),
        (H * H.T + F * F.T, eq(H.T * H, Ip) + eq(F.T * F, Im) + eq(H.T * F, zero(p, m))),
        (K, penrose(H, K) + penrose(H, L)),
        (eye(n - p), []),
        (inv(D), pd(block([P, H], [H.T, D]))),
    ],
    ids=range(8),
)
def test_sizes_are_distinct_and_above_one(expr, given):
    witness = witness_of(expr, expr, given)
    sizes = [value.data for symbol, value in witness.instance.items() if symbol.is_scalar]
    assert len(set(sizes) - {1}) == len(sizes)
    assert witness.forced == ()


def test_sizes_that_the_inverses_force_are_reported():
    assert str(witness_of(tr(inv(H.T * H)), tr(inv(H * H.T))).forced) == "(n = p,)"
    assert str(witness_of(inv(J), J).forced) == "(n = 1,)"


def test_a_witness_says_whether_the_sides_agree():
    assert witness_of(tr(A * B), tr(B * A)).agrees
    assert not witness_of(A * B, B * A).agrees


@pytest.mark.parametrize(
    ("expr", "given", "reason", "culprit"),
    [
        (a, [a**2 + 2 < a], "givens", a**2 + 2 < a),
        (A, eq(A * B - B * A, In), "givens", eq(A * B - B * A, In)[0]),
        (inv(In - proj(H)), [n > p], "undefined", raw(inv(In - proj(H)))),
        (sp.log(a), [a < 0], "undefined", sp.log(a)),
    ],
    ids=range(4),
)
def test_a_failed_search_names_what_never_held(expr, given, reason, culprit):
    failure = witness_of(expr, expr, given)
    assert (failure.reason, failure.culprit) == (
        reason,
        make_claim(raw(expr), raw(expr), given).read(culprit),
    )


def test_a_long_chain_of_definitions_needs_no_deep_stack_and_is_not_stored():
    covariances = mats(" ".join(f"P{k}" for k in range(401)), n, n)
    given = pd(covariances[0], D)
    for old, new in pairwise(covariances):
        given += eq(new, old - old * L.T * inv(L * old * L.T + D) * L * old)
    witness = witness_of(inv(new), inv(covariances[0]) + 400 * L.T * inv(D) * L, given[::-1])
    assert witness.agrees
    assert set(map(str, witness.instance)) == {"n", "p", "P0", "D", "L"}


def test_numbers_that_would_outgrow_memory_give_way_to_zeros_and_ones():
    powers = mats(" ".join(f"M{k}" for k in range(81)), n, n)
    given = [eq(new, old * old)[0] for old, new in pairwise(powers)]
    assert witness_of(powers[-1], powers[-1].T, given + sym(powers[0])).agrees


def test_the_deadline_is_kept():
    with pytest.raises(OutOfSteps), allowance(0):
        find_witness(make_claim(a, b).goal)


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        (sp.Integral(a, a), "both of its ends"),
        (tr(sp.MatrixSymbol("M", 500, 500)), "symbolic size"),
    ],
)
def test_what_cannot_be_evaluated_is_named(expr, message):
    with pytest.raises(UnsupportedError, match=message):
        witness_of(expr, 0)


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.fractions(-9, 9, max_denominator=40), min_size=2, max_size=2, unique=True))
def test_the_simplest_fraction_in_a_range_has_the_least_denominator(ends):
    low, high = (fmpq(end.numerator, end.denominator) for end in sorted(ends))
    found = simplest(low, high)
    assert low < found < high
    assert all(fmpq((low * q).floor() + 1, q) >= high for q in range(1, int(found.q)))
