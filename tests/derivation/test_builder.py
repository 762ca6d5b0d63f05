import inspect

import pytest
import sympy as sp
from sympy import Q

import eefsym as ee
from eefsym.derivation import Chain, Kernel, Misprint, Plot, Unread

n, m = sp.symbols("n m", integer=True, positive=True)
a, b, c = sp.symbols("a b c", real=True)
A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", m, m)
x = sp.MatrixSymbol("x", n, 1)


@pytest.fixture
def d():
    return ee.Derivation("A title")


def last_claim(d):
    return d.document.steps[-1].claim


def test_each_line_of_a_chain_has_its_own_id_and_source_line(d):
    here = inspect.currentframe().f_lineno
    line = d.chain("eq", (a + b) ** 2)
    line.equals((a + b) * a + (a + b) * b)
    line.equals(a**2 + 2 * a * b + b**2)
    places = [(step.id, step.place.line - here) for step in d.document.steps]
    assert places == [("eq.1", 2), ("eq.2", 3), ("eq", 1)]
    assert d.document.steps[0].place.file == __file__


def test_the_ends_of_a_chain_are_related_by_its_weakest_sign(d):
    d.chain("bound", 2 * a * b).at_most(a**2 + b**2).equals((a - b) ** 2 + 2 * a * b)
    whole = d.document.of(Chain)[0].whole
    assert (whole.left, whole.sign) == (2 * a * b, "<=")
    assert (whole.claim.relation, whole.claim.rhs) == (">=", 2 * a * b)


def test_a_limit_in_a_chain_applies_to_its_start_too(d):
    d.chain("limit", a / (a + 1)).equals(1 - 1 / (a + 1)).tends_to(1, a, sp.oo)
    assert last_claim(d).lhs == sp.Limit(a / (a + 1), a, sp.oo)


def test_an_assumption_reaches_only_later_steps_that_it_bears_on(d):
    d.step("before", A, A.T)
    d.assume(Q.symmetric(A), Q.orthogonal(B))
    d.step("after", A, A.T)
    assert [step.claim.given for step in d.document.steps] == [(), (Q.symmetric(A),)]


def test_assumptions_are_followed_through_shared_symbols(d):
    d.assume(c > 0, b > c, a > b)
    d.inequality("sign", a, ">", 0)
    assert len(last_claim(d).given) == 3


def test_a_step_keeps_its_own_givens_even_if_they_seem_idle(d):
    d.step("idle", A, A, given=[a > 1, a < 0])
    assert last_claim(d).given == (a > 1, a < 0)


def test_a_step_gets_the_abbreviations_that_it_uses_and_no_others(d):
    gram = d.let("G", A.T * A)
    total = d.let("s", sp.Trace(gram))
    d.let("unused", sp.Inverse(A))
    d.step("trace", total, sp.Trace(A * A.T))
    assert last_claim(d).definitions == {gram: A.T * A, total: sp.Trace(gram)}


def test_an_abbreviation_is_a_step_only_if_it_has_an_id(d):
    d.let("u", a + b)
    d.let("v", a - b, id="difference")
    assert [step.id for step in d.document.steps] == ["difference"]


def test_a_kernel_is_written_in_its_arguments_and_inherits_their_assumptions(d):
    energy = d.let("e", x.T * x)
    scaled = d.let("s", sp.Trace(energy) / a)
    d.assume(a > 0, b > a)
    d.kernel("from_data", [x, a], 2 * scaled)
    d.kernel("from_statistic", [scaled], 2 * scaled)
    from_data, from_statistic = d.document.of(Kernel)
    assert (from_data.expr, from_data.given) == (2 * sp.Trace(x.T * x) / a, (a > 0,))
    assert (from_statistic.expr, from_statistic.given) == (2 * scaled, ())


@pytest.mark.parametrize("printed", [x.T, lambda: sp.ones(2, 3) * sp.ones(2, 3)])
def test_a_misprint_whose_shapes_do_not_fit_is_kept_as_ill_formed(d, printed):
    d.misprint("E1", x, printed=printed, corrected=x)
    wrong = d.document.of(Misprint)[0].printed
    assert isinstance(wrong, Unread)
    assert wrong.ill_formed


def test_a_plot_writes_out_abbreviations(d):
    d.plot("Square", {"s": d.let("s", a**2)}, over=(a, 0, 1))
    assert d.document.of(Plot)[0].curves == (("s", a**2),)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (lambda d: d.step("shape", A, x), r"cannot compare A \(n x n\) with x \(n x 1\)"),
        (lambda d: d.step(A, A, A), "the id of the step"),
        (lambda d: d.step("text", "a + b", a + b), "expected a SymPy expression"),
        (lambda d: [d.step("eq", a, a), d.cite("eq", "again")], "id eq is already used on line"),
        (lambda d: [d.let("u", a), d.let("u", b)], "u is already in use"),
        (lambda d: d.let(a, a + 1), "a is already in use"),
        (lambda d: d.inequality("eq", a, "=>", b), "the sign of an inequality"),
        (lambda d: d.chain("eq", a).at_most(b).at_least(c), "both up and down"),
        (lambda d: [d.chain("eq", a), d.document], "a chain needs a line"),
        (lambda d: d.plot("Plot", {"f": a * b}, over=(a, 0, 1)), "needs a value for b"),
    ],
)
def test_a_slip_is_refused_with_its_cause(d, state, message):
    with pytest.raises(ee.InputError, match=message):
        state(d)


def test_a_line_may_use_a_name_that_is_newer_than_its_chain(d):
    line = d.chain("eq", 2 * a)
    double = d.let("u", a + a)
    line.equals(double)
    assert [step.claim.definitions for step in d.document.steps] == [{double: 2 * a}] * 2
