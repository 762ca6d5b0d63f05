import pytest

FAMILIES = (
    r"% eefsym: u_i: vector m; w_i: positive; C_i: matrix m x m, symmetric; h_i: column of H"
    "\n"
)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\sum_{i=1}^n x_i y_i = x^Ty", "proved"),
        (r"\sum_{i=1}^n a = na", "proved"),
        (r"\sum_{i=1}^n x_i^2 = \Big(\sum_{i=1}^n x_i\Big)^2", "refuted"),
        (r"\sum_i \sum_j x_i y_j = \sum_i x_i \sum_i y_i", "proved"),
        (r"\sum_{i,j} A_{ij} B_{ji} = \operatorname{tr}(AB)", "proved"),
        (r"\sum_{i=1}^m (Hx)_i z_i = z^T H x", "proved"),
        (r"\sum_{i=1}^n h_i h_i^T = HH^T", "proved"),
        (r"\sum_{i=1}^n x_i h_i = Hx", "proved"),
        (r"\sum_{i=1}^n x_i h_i^T = x^TH^T", "proved"),
        (r"\sum_{i=1}^n h_i^T h_i = \|H\|_F^2", "proved"),
        (r"\sum_{i=1}^n (z^Tu_i)^2 = z^T \Big(\sum_{j=1}^n u_j u_j^T\Big) z", "proved"),
        (r"r_i = y_i - a, \quad \sum_{i=1}^n r_i = \sum_{i=1}^n y_i - na", "definition proved"),
        (r"\sum_{i=1}^n (C_i z)^T = z^T \sum_{i=1}^n C_i", "proved"),
        (r"\sum_{i=1}^n \log(s w_i) = n \log s + \sum_{i=1}^n \log w_i", "proved"),
        (r"\sum_{i=1}^n \log(s w_i) = \log s + \sum_{i=1}^n \log w_i", "refuted"),
        (r"\sum_{i=1}^n (x_i + e^{x_i}) = \sum_{i=1}^n x_i + \sum_{i=1}^n e^{x_i}", "proved"),
        (
            r"\partial_a \sum_{i=1}^n \frac{(y_i - a)^2}{2 w_i} = \sum_{i=1}^n \frac{a - y_i}{w_i}",
            "proved",
        ),
        (r"\sum_{i=1}^n x_i y_i^2 = y^T \operatorname{diag}(x) y", "proved"),
        (r"\sum_{i=1}^n x_i h_i h_i^T = H \operatorname{diag}(x) H^T", "proved"),
        (r"\sum_{i=1}^n x_i^3 = x^Tx", "refuted"),
        (r"\sum_{k=1}^{3} k A^k = A + 2A^2 + 3A^3", "proved"),
        (r"g_1 = a, \; g_2 = b, \; \sum_{k=1}^2 g_k = a + b", "definition definition proved"),
        (r"\sum_{k=0}^{n} k = n(n+1)/2", "proved"),
    ],
)
def test_a_sum_is_checked_for_every_length(formula, expected, statuses):
    assert statuses(f"{FAMILIES}$$ {formula} $$") == expected


@pytest.mark.parametrize(
    "formula",
    [
        r"\sum_{i=1}^n C_i = n C_i",
        r"\sum_{i=1}^n \frac{1}{w_i} \sum_{i=1}^n w_i^3 = n \sum_{i=1}^n w_i^2",
        r"\sum_{i=1}^n w_i^6 / \sum_{i=1}^n w_i^5 = \sum_{i=1}^n w_i^7 / \sum_{i=1}^n w_i^6",
        r"\det \sum_{i=1}^n C_i = n^{m-1} \sum_{i=1}^n \det C_i",
        r"\sum_{i=1}^n \log w_i = \frac{n}{m} \sum_{i=1}^m \log w_i",
        r"\sum_{i=1}^n \sum_{j=1}^n \log(w_i / w_j) C_i = 0",
        r"\sum_{i=1}^n u_i u_i^T = HH^T",
        r"\sum_{i=1}^n x_i x_{i+1} = x^Tx",
        r"\nabla_x \operatorname{tr} \operatorname{diag}(x) = 0",
        r"\sum_{i<j} x_i x_j = 0",
        r"\sum_{i=1}^n e^{x_i} = x^Tx",
    ],
)
def test_a_sum_that_is_false_in_general_is_not_proved(formula, statuses):
    assert statuses(f"{FAMILIES}$$ {formula} $$") in ("refuted", "assumed", "undecided", "unread")


def test_a_definition_that_hides_the_index_is_not_taken_for_a_constant(statuses):
    assert statuses(FAMILIES + r"$$ d = 2w_i, \quad \sum_{i=1}^n d = nd $$") == "definition refuted"
