"""The functions and operators that the reader knows by name."""

import re

from eefsym.tex.layout.vocabulary import _words

FUNCTIONS = {
    **{
        name: name
        for name in _words(
            "det exp sin cos tan cot sec csc sinh cosh tanh coth sech csch vec rank Re Im erf erfc "
            "adj"
        )
    },
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan")},
    **dict.fromkeys(("log", "ln", "lg"), "log"),
    **dict.fromkeys(("tr", "Tr", "trace", "Trace"), "tr"),
    **dict.fromkeys(("diag", "Diag", "blkdiag"), "diag"),
    **dict.fromkeys(("sign", "sgn"), "sign"),
    **{"sen": "sin", "senh": "sinh", "tg": "tan", "ctg": "cot", "arctg": "atan", "arcsen": "asin"},
    **{f"{ar}{name}": f"a{name}" for ar in ("a", "ar", "arc") for name in ("sinh", "cosh", "tanh")},
    **{name: name for name in ("asin", "acos", "atan", "abs", "sqrt")},
    "Det": "det",
    "logdet": "logdet",
}
COVARIANCES = _words(r"Cov cov COV Var var VAR \mathbb{V} \mathrm{V} \mathsf{V}")
EXPECTATIONS = _words(r"\mathbb{E} \mathrm{E} \mathsf{E}")
# These are expectations only where a bracket follows them, or does so nearby.
LIKELY_EXPECTATIONS = _words(r"E \mathbf{E} \mathcal{E}")
EXTREMA = _words("max min sup inf argmax argmin")
GAUSSIANS = _words(
    r"\mathcal{N} N \mathrm{N} \mathsf{N} \mathbf{N} \mathbb{N} Normal Gauss Gaussian"
)
IDENTITIES = _words(r"I \mathbf{I} \mathrm{I} \mathsf{I} \mathbb{I} Id")
INDICATORS = _words(r"I \mathbf{I} \mathrm{I} \mathbb{I} \mathbb{1} \mathbf{1}")
ORDERS = _words(r"O o \mathcal{O} \mathrm{O}")
CONSTANT = re.compile(r"(\\text\{)?\(?([cC]onst|cst|cte)|\\text\{.*\b(terms|constant)\b")
ACRONYMS = _words("SSR SSE SST RSS TSS ESS MSE RMSE SNR SINR CRLB ELBO NLL AIC BIC")
# Authors often type these as plain letters.
TYPED_AS_LETTERS = _words(
    "cov Cov var Var tr Tr trace diag exp log ln det vec rank max min sin cos KL Pr const Re Im "
    "Bias bias MSE Beta Gamma Bern Corr corr logit Prob sign sgn tan tanh sinh cosh cot "
    "arctan arcsin arccos erf erfc rect sinc sigmoid softmax relu ReLU dim prox Poisson Normal"
)

TIMES = ("\\cdot", "\\times", "*", ".")
PRODUCTS = {"\\otimes": "kron", "\\odot": "hadamard", "\\circ": "hadamard"}
# What these do to their operands is not known to the reader.
OPAQUE = ("\\circledast", "\\star", "\\setminus", "\\backslash")
INFIX = (*TIMES, *PRODUCTS, *OPAQUE, "/", "\\div")
RANGES = {"\\sum": "sum", "\\prod": "prod"}
INTEGRALS = ("\\int", "\\iint", "\\iiint", "\\oint")
BRACKETS = ("(", "[", "\\{")
