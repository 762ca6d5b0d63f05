"""Notation that authors use without explaining it. Each true step has a false cousin.

A true step must be settled: `proved` where its meaning is certain, and `conditional` where that is
only customary. Its cousin must be neither, and a custom alone never refutes it.
"""

import pytest

from eefsym.reading import read_document

CERTAIN = {
    "a binomial coefficient": (r"\binom{n}{2} \cdot 2 (n-2)! = n!", r"{n \choose 2} (n-2)! = n!"),
    "plus or minus on both sides": (
        r"(a \pm b)^2 = a^2 \pm 2ab + b^2",
        r"(a \pm b)^2 = a^2 \mp 2ab + b^2",
    ),
    "a sum of negative terms": (
        r"\sum_{i=1}^n -2 x_i = -2 \sum_{i=1}^n x_i",
        r"\sum_{i=1}^n -2 x_i = 2 \sum_{i=1}^n x_i",
    ),
    "an integrand with two terms": (
        r"\int_0^1 x + x^2 \, dx = \frac56",
        r"\int_0^1 x + x^2 \, dx = \frac12 + x^2",
    ),
    "dots typed as full stops": (
        r"x_1 + x_2 + ... + x_n = \sum_{i=1}^n x_i",
        r"x_1 + x_2 + ... + x_n = \sum_{i=2}^n x_i",
    ),
    "powers that nobody writes": (
        r"c + r c + r^2 c + \dots + r^n c = c \sum_{k=0}^n r^k",
        r"c + r c + r^2 c + \dots + r^n c = c \sum_{k=1}^n r^k",
    ),
    "an operator in brackets": (
        r"(\frac{d}{dt} + 3) e^{2t} = 5 e^{2t}",
        r"(\frac{d}{dt} + 3) e^{2t} = 3 e^{2t}",
    ),
    "arguments after a derivative": (
        r"\frac{\partial \ln f}{\partial a}(z; a) f(z; a) = \frac{\partial f}{\partial a}(z; a)",
        r"\frac{\partial \ln f}{\partial a}(z; a) = 1 \frac{\partial f}{\partial a}(z; a)",
    ),
    "a composition": (
        r"(f \circ g)'(x) = f'(g(x)) g'(x)",
        r"(f \circ g)'(x) = f'(x) g'(x)",
    ),
    "a power and then a transpose": (
        r"(A^{k\top} x)^\top = x^\top A^k",
        r"(A^{k\top} x)^\top = x^\top A^{k+1}",
    ),
    "a letter struck twice": (
        r"I\!E[2x + 1] = 2 \text{I\kern-0.15em E}[x] + 1",
        r"I\!E[2x + 1] = 2 \text{I\kern-0.15em E}[x]",
    ),
    "a Gaussian over the whole space": (
        r"\int_{\mathbb{R}} x \, \mathbb{N}(x \bigr\rvert m, 4) \, dx = m",
        r"\int_{\mathbb{R}_+} x \, \mathbb{N}(x \bigr\rvert m, 4) \, dx = m",
    ),
    "a mean under a named density": (
        r"\mathbb{E}_{x \sim p(x)}[f(x)] = \mathbb{E}_{x \sim q(x)}[\frac{p(x)}{q(x)} f(x)]",
        r"\mathbb{E}_{x \sim p(x)}[f(x)] = \mathbb{E}_{x \sim q(x)}[\frac{q(x)}{p(x)} f(x)]",
    ),
    "a marginal under a mean": (
        r"\sum_x \sum_y p(x) p(y|x) \log p(y) = \sum_y p(y) \log p(y)",
        r"\sum_x \sum_y p(x) p(y|x) \log p(y|x) = \sum_y p(y) \log p(y)",
    ),
    "an event with a term moved": (
        r"2 P(x + w \leq t) = 2 P(w \leq t - x)",
        r"2 P(x + w \leq t) = 2 P(w \leq t + x)",
    ),
    "a measure": (
        r"\int 2 f(x) \, d\mu(x) = 2 \int f(x) \, d\mu(x)",
        r"\int 2 f(x) \, d\mu(x) = 2 \int f(x) \, d\nu(x)",
    ),
    "a gradient at a marked point": (
        r"p(y; \theta^*) \nabla \log p(y; \theta^*) = \nabla p(y; \theta^*)",
        r"p(y; \theta^*) \nabla \log p(y; \theta^*) = \nabla p(y; \hat\theta)",
    ),
    "a member of a sum with no range": (
        r"\frac{\partial}{\partial z_j} \sum_k e^{z_k} = e^{z_j}",
        r"\frac{\partial}{\partial z_j} \sum_k e^{z_k} = e^{z_i}",
    ),
    "a series that goes on": (
        r"r a_1 + r^2 a_2 + \dots = r (a_1 + r a_2 + \dots)",
        r"r a_1 + r^2 a_2 + \dots = r (a_2 + r a_3 + \dots)",
    ),
    "a minimum of several terms": (
        r"\min_x (x + 1)^2 + 2 = \min_x x^2 + 2x + 3",
        r"\min_x 2 f(x) = 2 \min_x f(x) + 1",
    ),
    "a dot beside a derivative": (
        r"2 \frac{d}{dt} (\dot a \sin a) = 2 \ddot a \sin a + 2 \dot a^2 \cos a",
        r"2 \frac{d}{dt} (\dot a \sin a) = 2 \ddot a \sin a + 2 \dot a \cos a",
    ),
    "a star in a symmetric matrix": (
        r"\begin{pmatrix} A & B \\ * & C \end{pmatrix}^T = "
        r"\begin{pmatrix} A^T & B \\ B^T & C^T \end{pmatrix}",
        r"\begin{pmatrix} A & B \\ * & C \end{pmatrix}^T = "
        r"\begin{pmatrix} A^T & B \\ 2 B^T & C^T \end{pmatrix}",
    ),
    "a form with its second factor left out": (
        r"(A + B)^T P (\cdot) = (A + B)^T P A + (A + B)^T P B",
        r"(A + B)^T P (\cdot) = (A + B)^T P A",
    ),
    "an inner product typed with signs": (
        "<a, b + c> = <a, b> + <a, c>",
        "<a, b + c> = <a, b> - <a, c>",
    ),
    "a decimal comma": (r"0{,}25 \cdot 8{,}000 = 4000 \div 2", r"0{,}25 \cdot 8 = 200"),
    "the tower rule": ("2 E[Y E[X | Y]] = 2 E[Y X]", "2 E[X E[X | Y]] = 2 E[X X] + 1"),
    "a power that counts terms": (
        r"\sigma^2 \prod_{t=1}^T \frac{1}{\sigma} = \frac{\sigma^2}{\sigma^T}",
        r"\sigma^2 \prod_{t=1}^T \frac{1}{\sigma} = \frac{\sigma^2}{\sigma}",
    ),
    "a complement": (r"P(X > r) + P(X \leq r) = 1", r"P(X > r) + P(X < r) = 1"),
    "a union": (
        r"P(A \cup B) + P(A \cap B) = P(A) + P(B)",
        r"P(A \cup B) + P(A^c \cap B) = P(A) + P(B)",
    ),
    "a stretch of a sequence": (
        r"p(y_1, \dots, y_k) \cdot 1 = p(y_k | y_{1:k-1}) p(y_{1:k-1})",
        r"p(y_1, \dots, y_k) \cdot 1 = p(y_k | y_{1:k-2}) p(y_{1:k-2})",
    ),
    "the same optimum": (
        r"\arg\max_a \prod_{i=1}^n e^{-(x_i - a)^2/2} = \arg\min_a \sum_{i=1}^n (x_i - a)^2",
        r"\arg\max_a \prod_{i=1}^n e^{-(x_i - a)^2/2} = \arg\max_a \sum_{i=1}^n (x_i - a)^2",
    ),
    "a diagonal with dots": (
        r"\mathrm{tr} \begin{pmatrix} a_1 & \dots & 0 \\ \vdots & \ddots & \vdots \\ "
        r"0 & \dots & a_n \end{pmatrix} = \sum_{i=1}^n a_i",
        r"\mathrm{tr} \begin{pmatrix} a_1 & \dots & 0 \\ \vdots & \ddots & \vdots \\ "
        r"0 & \dots & a_n \end{pmatrix} = \prod_{i=1}^n a_i",
    ),
}
CUSTOMARY = {
    "a divergence": (
        r"-D(q(z) \| p(z)) = E_{q(z)}[\log p(z)] - E_{q(z)}[\log q(z)]",
        r"-D(p(z) \| q(z)) = E_{q(z)}[\log p(z)] - E_{q(z)}[\log q(z)]",
    ),
    "entropies": (r"H(X) + H(Y|X) = H(Y) + H(X|Y)", r"H(X) + H(X|Y) = H(Y) + H(Y|X)"),
    "mutual information": (r"I(X;Y) + H(X,Y) = H(X) + H(Y)", r"I(X;Y) - H(X,Y) = H(X) + H(Y)"),
    "the sigmoid": (r"\sigma(z) + \sigma(-z) = 1", r"\sigma(z) - \sigma(-z) = 1"),
    "a normal tail": (r"\Phi(z) + Q(z) = 1", r"\Phi(z) + Q(-z) = 1"),
    "an impulse": (
        r"\int_{-\infty}^{\infty} \delta(t - a) e^{2t} dt = e^{2a}",
        r"\int_{-\infty}^{\infty} \delta(t + a) e^{2t} dt = e^{2a}",
    ),
    "a step": (
        r"\int_{-\infty}^{\infty} e^{-2t} u(t) dt = \frac12",
        r"\int_{-\infty}^{\infty} e^{-2t} u(t - 1) dt = \frac12",
    ),
    "a convolution": (
        r"x[n] * \delta[n-2] = x[n-2] \cdot 1",
        r"x[n] * \delta[n-2] = x[n+2] \cdot 1",
    ),
    "a named law": (
        r"k! \, \mathrm{Poisson}(k; r) = r^k e^{-r}",
        r"k! \, \mathrm{Poisson}(k; r) = r^k e^{r}",
    ),
    "the error of an estimator": (
        r"\mathrm{MSE}(\hat\theta) - \mathrm{Bias}(\hat\theta)^2 = \mathrm{Var}(\hat\theta)",
        r"\mathrm{MSE}(\hat\theta) + \mathrm{Bias}(\hat\theta)^2 = \mathrm{Var}(\hat\theta)",
    ),
    "the rows of a matrix": (
        r"\sum_{i=1}^n (y_i - \mathbf{x}_i^T \mathbf{w})^2 = \|\mathbf{y} - \mathbf{X w}\|^2",
        r"\sum_{i=1}^n (y_i + \mathbf{x}_i^T \mathbf{w})^2 = \|\mathbf{y} - \mathbf{X w}\|^2",
    ),
    "a condition that is left out": (
        r"p(y | x) p(x | z) = p(x | y, z) p(y | z)",
        r"p(x | y) p(x | z) = p(x | y, z) p(y | z)",
    ),
    "a transform": (
        r"2 \mathcal{Z}\{\delta[n - 3]\} = 2 z^{-3}",
        r"2 \mathcal{Z}\{\delta[n - 3]\} = 2 z^{3}",
    ),
    "a mean as an integral": (
        r"E[X^2 + X] - E[X] = \int_0^\infty x^2 f(x) dx",
        r"E[X^2 + X] - E[X] = \int_0^\infty x f(x) dx",
    ),
    "independent samples": (
        r"2 \log p(x_1, \dots, x_n; a) = 2 \sum_{i=1}^n \log p(x_i; a)",
        r"2 \log p(x_1, \dots, x_n; a) = 2 \sum_{i=2}^n \log p(x_i; a)",
    ),
    "two cases": (
        r"p(y=1|x) (p(x|y=1) p(y=1) + p(x|y=0) p(y=0)) = p(x|y=1) p(y=1)",
        r"p(y=1|x) (p(x|y=1) p(y=1) + p(x|y=0) p(y=1)) = p(x|y=1) p(y=1)",
    ),
    "a distribution function": (
        r"2 P(a < X \leq b) = 2 F_X(b) - 2 F_X(a)",
        r"2 P(a < X \leq b) = 2 F_X(a) - 2 F_X(b)",
    ),
    "the chain rule": (
        r"2 \frac{dy}{dx} = 2 \frac{du}{dx} \frac{dy}{du}",
        r"2 \frac{dy}{dx} = 2 \frac{dx}{du} \frac{dy}{du}",
    ),
    "a sample mean": (
        r"\sum_{i=1}^n (z_i - \bar z)^2 = \sum_{i=1}^n z_i^2 - n \bar z^2",
        r"\sum_{i=1}^n (z_i - \bar z)^2 = \sum_{i=1}^n z_i^2 - \bar z^2",
    ),
    "moments named by their subscripts": (
        r"\mathrm{Var}(X - Y) + 2 \sigma_{XY} = \sigma_X^2 + \sigma_Y^2",
        r"\mathrm{Var}(X - Y) + 2 \sigma_{XY} = \sigma_X^2 + \sigma_Y",
    ),
    "a prior without the other parameters": (
        r"2 f(a | y, b) f(y | b) = 2 f(a) f(y | a, b)",
        r"2 f(a | y, b) f(y | b) = 2 f(y) f(y | a, b)",
    ),
    "total probability": (
        r"\sum_{k=1}^K P(Z = k) P(D | Z = k) = P(D) \cdot 1",
        r"\sum_{k=1}^K P(D | Z = k) = P(D) \cdot 1",
    ),
}
SETTLED = ("proved", "conditional")


@pytest.fixture
def last(statuses):
    return lambda text: statuses(text, "").split()[-1]


@pytest.mark.parametrize("kind", CERTAIN)
def test_a_certain_meaning_proves_a_step_and_not_its_cousin(kind, last):
    true, false = (last(f"$$ {step} $$") for step in CERTAIN[kind])
    assert true == "proved"
    assert false not in SETTLED


@pytest.mark.parametrize("kind", CUSTOMARY)
def test_a_custom_makes_a_step_conditional_and_not_its_cousin(kind, last):
    true, false = (last(f"$$ {step} $$") for step in CUSTOMARY[kind])
    assert true == "conditional"
    assert false not in SETTLED


@pytest.mark.parametrize(
    ("before", "true", "false"),
    [
        (
            r"Let $x_i \sim \mathrm{Bernoulli}(r)$.",
            r"\frac{p(x_i; r)}{(1 - r)^{1 - x_i}} = r^{x_i}",
            r"\frac{p(x_i; r)}{(1 - r)^{x_i}} = r^{x_i}",
        ),
        (
            r"Let $y | x \sim N(wx, 1)$.",
            r"\sqrt{2\pi} \, p(y_i | x_i) = \exp(-(y_i - w x_i)^2/2)",
            r"\sqrt{2\pi} \, p(x_i | y_i) = \exp(-(y_i - w x_i)^2/2)",
        ),
        (
            r"$$ p(y) = N(m, 1) $$",
            r"\sqrt{2\pi} \, p(y) = \exp(-(y - m)^2/2)",
            r"\sqrt{2\pi} \, p(y) = \exp(-(y + m)^2/2)",
        ),
        (
            r"Let $K \sim \mathrm{Bin}(n, r)$.",
            "E[K^2] - n^2 r^2 = nr(1-r)",
            "E[K^2] - n^2 r^2 = nr",
        ),
        (
            r"Let $X \sim \mathrm{Exp}(r)$.",
            r"2 E[X^2] = 2 \int_0^\infty x^2 r e^{-rx} dx",
            r"2 E[X^2] = 2 \int_1^\infty x^2 r e^{-rx} dx",
        ),
        (
            r"The rotor has mass $m_r$. $$ \tilde{x} = x - x^r $$",
            r"\dot{\tilde{x}} = \dot{x} - \dot{x}^r",
            r"\dot{\tilde{x}} = \dot{x} + \dot{x}^r",
        ),
        (r"$$ f(x) = x^3 $$", r"2 Df(x) = 6x^2", r"2 Df(x) = 3x^2"),
        (
            r"Let $X_1, \dots, X_n$ be i.i.d. random variables.",
            r"E[X_1 X_2 + X_2 X_1] = 2 E[X_1 X_2]",
            r"E[X_1 X_2 + X_2 X_1] = 3 E[X_1 X_2]",
        ),
        (
            r"Let $A \in \mathbb{R}^{nxn}$ and $x \in \mathbb{R}^n$.",
            r"(Ax)^T x = x^T A^T x",
            r"(Ax)^T x = x^T A A x",
        ),
        (
            r"The yearly rate is $r$.",
            r"r \sum_{t=1}^T (1+r)^{t-1} = (1+r)^T - 1",
            r"r \sum_{t=1}^T (1+r)^{t-1} = (1+r)^T",
        ),
    ],
)
def test_what_was_said_before_gives_a_step_its_meaning(before, true, false, last):
    assert last(f"{before} $$ {true} $$") in SETTLED
    assert last(f"{before} $$ {false} $$") not in SETTLED


@pytest.mark.parametrize(
    "text",
    [
        r"The mean is $m = \frac1N \sum_i x_i$. $$ \sum_{i=1}^K x_i = N m $$",
        r"Let $H \in \mathbb{R}^{m \times n}$, $m < n$. $$ (H^TH)^{-1} H^TH x = x $$",
        r"$$ R = \frac{V}{I} $$ $$ I^2 R = I R $$",
        r"The price is $q(t)$. $$ 3 \int q(t) \, dt = 3 $$",
        r"$$ 2 p(x, y) = 2 p(y, x) $$",
        r"$$ p(0 | 1) p(1) = p(1 | 0) p(0) $$",
        r"$$ 2 p(x; a) = 2 p(x) $$",
        r"The probability satisfies $$ \sum_{x \in A} p(x) + \sum_x p(x) = 2 $$",
        r"$$ 2 \mathbb{E}_{p(x_1)}[x_1] = 2 \mathbb{E}_{p(x_2)}[x_2] $$",
        r"For operators $X$ and $Y$, $$ (X + Y)^2 = X^2 + 2XY + Y^2 $$",
        r"$$ \sigma(z) = z^2 $$ $$ \sigma(z) + \sigma(-z) = 1 $$",
        r"$$ \int_A p(x) \, dx + \int_B p(x) \, dx = 2 $$",
        r"$$ \arg\min_w \sum_{i=1}^n e_i^2 = \arg\min_w \sum_{i=1}^n e_i^4 $$",
        r"$$ \arg\min_w \sum_{i=1}^n c_i (w - x_i)^2 = \arg\min_w \sum_{i=1}^n (w - x_i)^2 $$",
        r"$$ L = z^2 $$ $$ \mathbb{E}_{q(z)}[L] + \mathbb{E}_{q(z)}[1] = L + 1 $$",
    ],
)
def test_no_convenient_reading_proves_a_step(text, last):
    assert last(text) != "proved"


def test_a_comment_beside_a_row_is_no_side(statuses):
    rows = r"2(a + b) &= 2a + 2b =& \text{multiply out} \\ &= 2b + 2a \quad \text{luego} \\"
    assert statuses(rf"\begin{{align}} {rows} \end{{align}}") == "proved proved"


def test_an_unmatched_bracket_is_reported_with_the_reading_that_holds(outcomes):
    [outcome] = outcomes("$$ 2a + 6b + 6c = 2(a + 3(b + c) $$")
    assert outcome.status == "conditional"
    assert outcome.assumes[0].endswith("2(a+3(b+c))")


def test_an_entry_of_a_transpose_is_no_slip(last):
    step = r"\sum_{i=1}^n x_{ij} x_{ik} = \sum_{i=1}^n x^T_{ji} x_{ik}"
    assert last(f"$$ {step} $$") not in ("refuted", "ill-formed")


def test_a_script_before_a_name_is_shown_in_plain_latex(document):
    [step] = read_document(document(r"\[ {}_t p_x + 0 = 1 \cdot {}_t p_x \]")).derivation.steps
    assert step.source == r"{}_{t}p_{x}+0 = 1\cdot{}_{t}p_{x}"
    assert "prescript" not in str(step.claim)
