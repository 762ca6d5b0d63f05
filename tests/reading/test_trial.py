import numpy as np
import pytest

from eefsym import terms as t
from eefsym.reading.claims import trial
from eefsym.reading.claims.floats import Known, NoValueError, Point

a, x = (t.symbol(name, 1, 1, "real") for name in "ax")


def point(known: Known | None = None) -> Point:
    return Point(0, "small", {}, {}, {}, known=known)


def test_a_shared_value_is_as_rough_as_when_it_was_found():
    k, known = t.symbol("k", 1, 1, "integer"), {}
    series = t.summation(a**k, k, t.ZERO, t.INFINITY)
    first, second, third = (point(known) for _ in range(3))
    assert first(series) + 1 == second(series + 1)
    third(a + 1)
    assert (first.is_rough, second.is_rough, third.is_rough) == (True, True, False)


def test_two_binders_with_one_body_do_not_share_its_value():
    first, second = (t.integral(x**2, x, t.ZERO, t.as_term(end)) for end in (1, 2))
    assert np.isclose(point()(second - first), 7 / 3)


def test_the_prover_is_not_asked_about_an_inequality_that_fails_at_a_point(monkeypatch):
    asked = []
    monkeypatch.setattr(trial, "is_provable", asked.append)
    true, false = (t.Goal(t.GE(side, 0)) for side in (a**2 + x**2, a**3 + a))
    for goal in (true, false):
        trial.is_quickly_proved.__wrapped__(goal)
    assert asked == [true]


@pytest.mark.filterwarnings("error")
def test_a_real_function_of_a_complex_number_has_no_value_and_prints_no_warning():
    with pytest.raises(NoValueError):
        point()(t.call("erf", t.symbol("z")))


def test_a_size_that_changes_with_an_index_is_beyond_floating_point():
    lengths = t.sum_over(3, lambda k: t.ONES(1, k + 1) * t.ONES(k + 1, 1))
    assert trial.look_at(t.Goal(t.EQ(lengths, 6))) is trial.Look.BLIND


def test_an_integral_that_runs_down_from_infinity_changes_its_sign():
    for body in (t.EXP(-(x**2)), t.APPLY(t.function("f", 1, 1, "real"), x)):
        down, up = t.integral(body, x, t.INFINITY, a), t.integral(body, x, a, t.INFINITY)
        assert point()(down) == -point()(up)
