import pytest
import sympy as sp

from eefsym.algebra.claim import make_claim
from eefsym.tex import suggest


@pytest.mark.parametrize(
    ("formula", "hint"),
    [
        ("(a - b)^2 = a^2 + 2ab + b^2", "the sign of 2*a*b changed"),
        (r"\nabla_A \operatorname{tr}(AB) = B", "B.T for B"),
        ("(AB)^{-1} = A^{-1}B^{-1}", "swapped"),
        (r"\operatorname{tr}(H(H^TH)^{-1}H^T) = m", "n for m"),
        (r"\nabla_x x^TAx = 2Ax", "if A is symmetric"),
        (r"\nabla_x x^TPx = Px", "doubled"),
        (r"\frac{d}{ds} \log s = s", "1/s for s"),
        (r"\sqrt{a^2} = a", "if a is positive"),
    ],
)
def test_a_small_slip_is_named(formula, hint, outcomes):
    [outcome] = outcomes(f"$$ {formula} $$")
    assert outcome.status == "refuted"
    assert hint in suggest(outcome.step.claim)


def test_a_claim_about_a_free_symbol_may_be_a_given():
    a, b = sp.symbols("a b", real=True)
    assert "is it a given" in suggest(make_claim(a, b**2 + 17))


def test_a_step_that_is_far_from_true_gets_no_hint(outcomes):
    [outcome] = outcomes("$$ s + 17 = 5s^3 $$")
    assert suggest(outcome.step.claim) is None


def test_a_part_that_occurs_twice_is_placed(outcomes):
    [outcome] = outcomes(r"$$ \operatorname{tr}(A + B + A^TB) = \operatorname{tr}(A + B + AB) $$")
    assert "A.T for A in A*B" in suggest(outcome.step.claim)


def test_a_counterexample_meets_the_inequalities_of_the_prose(outcomes):
    [outcome] = outcomes(
        r"Let $a > k + 3$. Then $$ \frac{1}{k} - \frac{1}{a} = \frac{k - a}{ka} $$"
    )
    values = {str(name): value for name, value in outcome.verdict.counterexample.items()}
    assert values["a"] > values["k"] + 3


def test_a_hint_on_a_sum_with_dots_names_a_term_that_the_author_wrote(outcomes):
    [outcome] = outcomes(r"$$ \sum_{k=1}^n u_k v_k = u_1 / v_1 + \dots + u_n / v_n $$", "")
    assert outcome.status == "refuted"
    assert "v_{n}^{-1} for v_{n}, and likewise in each term" in outcome.step.hint
