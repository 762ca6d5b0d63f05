"""The words of mathematical prose, as patterns. Accents are folded, and letters are small.

English is covered best; the commonest words of Spanish, French and German are here too.
"""

import re
from functools import lru_cache
from itertools import product

_DESCRIPTIONS = {
    "matrix": r"matri(x|z|ce|ces|zen)|hessian|jacobian|operators",
    "vector": r"(eigen|column-|\w-)?(vector(e?s)?|vecteurs?|vektor(en)?)|columna?",
    "row": r"row(-vectors?)?|fila",
    "scalar": r"e?scalars?|escalar(es)?|scalaires?|skalar|numbers?|step-?(size|length)s?",
    "function": r"(functions?|funcion(es)?|fonctions?|funktion(en)?|mapping|pdf)",
    "noncommuting": r"quaternions?|octonions?|non-?commut\w+|operators",
    "operator": r"operat(or|eur)|operador",
    "square": r"square|cuadrada|carree",
    "symmetric": r"s[yi]mm?etri(c|ca|cas|que|ques|sch|sche)",
    "covariance": r"(variance-)?[ck]ovarian(ces?|zas?|zmatrix)|precision|autocorrelation",
    "asymmetric": r"(skew|anti|non|a)-?symmetric|skew|(upper-|lower-)?triangular|cholesky|oblique",
    "skew-symmetric": r"(skew-?|anti-?)symmetric",
    "cross": r"cross(-\w+)?|cruzada",
    "positive": r"(strictly-)?positi(ve|vo|va|f|v)s?|step-?(size|length)s?",
    "negative": r"(strictly-)?negati(ve|vo|va|f|v)s?",
    "nonnegative": r"non-?negative",
    "definite": r"defini(te|da|das|e|t)",
    "positive definite": r"positive-definite|spd|p\.?d\.?",
    "positive semidefinite": r"(positive-)?semi-?defini(te|da|e|t)|p\.?s\.?d\.?",
    "invertible": r"inver[ts]ibles?|non-?singular|invertierbar",
    "singular": r"singular|rank-deficient",
    "orthogonal": r"orth?o(gonal|normal)(e|es)?|rotation|permutation",
    "diagonal": r"diagonal(e|es)?",
    "idempotent": r"idempotente?s?|projection|projector",
    "hermitian": r"hermiti(an|ca|ana|enne)|self-adjoint",
    "unitary": r"unitar(y|ia)|unitaire",
    "complex": r"complex(e|-valued)?|complej[oa]s?|dft|qam|phasor",
    "real": r"real(es|-valued)?",
    "integer": r"integers?|enteros?|entiers?",
    "random": (
        r"random|stochastic|aleatori[oa]s?|aleatoires?|noise|ruido|bruit|disturbances?|endogenous"
    ),
    "constant": r"constante?s?|deterministic[oa]?s?|fixed|non-?random|non-?stochastic",
    "independent": r"independ[ai]?e?nt(e|es|s|ly)?|i\.?i\.?d\.?|white|blanco|a?wgn",
    "white": r"white|blanco",
    "strict": r"independ[ai]?e?nt(e|es|s|ly)?|i\.?i\.?d\.?",
    "uncorrelated": r"uncorrelated",
    "special": r"unit(-norm|-length)?|normali[sz]ed|bernoulli|binary|indicator|boolean",
    "convex": r"convex[ae]?",
    "concave": r"concav[ea]",
    "patterned": r"odd|even|(\w+-)?periodic|(sub|super)?martingales?",
    "zero mean": r"zero-mean|mean-zero|cent(e?red|ered)|a?wgn",
    "gaussian": r"gauss?(ian[oa]?s?|ien(ne)?)|normal(ly)?|a?wgn",
    "mean": r"mean|media|expectation|moyenne",
    "variance": r"varian(ces?|zas?|z)",
    "zero": r"zero|nula|cero|nulle",
}
_CUES = {
    "hypothesis": (
        r"assum[ep]\w*|suppos\w*|supong\w*|asum\w*|let|sea|soit|sei|consider|subject|constrain\w*"
        r"|restric\w*|satisf\w*|requir\w*|if|si|whenever|provided|choos\w*|impos\w*|hypothes\w*"
        r"|hipotesis|want|seek|must|should|need|ansatz"
    ),
    "conditional": r"if|si|whenever",
    "setting": r"model(s|o|e|led|ed)?|conditions?|system|initial\w*|null|instance|example|case",
    "definition": r"defin(?!ite|ida)\w*|denot\w*|called|introduc\w*|notation|instead",
    "consequence": (
        r"hence|thus|therefore|so|gives?|giving|yield\w*|obt\w+|get|gets|becomes?|su[bs]+titu\w*"
        r"|simplif\w*|rearrang\w*|follows?|implies|leads?|leading|solv\w+|expand\w*|multipl\w+"
        r"|equivalent(ly)?|reduces?|rewrit\w*|plug\w*|insert\w*|combin\w*|finally|consequently"
        r"|result(s|a|ing|ando)?|luego|tanto|queda|donc|also|arrive|find|i\.e\.|or|then|entonces"
    ),
    "goal": r"show|prove|verify|demostrar|mostrar|probar|montrer|zeigen",
    "zero": (
        r"zero|cero|vanish\w*|stationary|first-order|foc('?s)?|anul\w*|annul\w*|equating|igualando"
    ),
    "where": (
        r"where|with|here|which|since|because|used|using"
        r"|donde|con|siendo|pues|ou|avec|wobei|mit"
    ),
    "approximation": r"approx\w*|aproxim\w*|neglect\w*|ignor\w*|drop\w*|omit\w*|asymptot\w*|up",
}
# Unlike cues, these count wherever they stand in the words that lead to a formula.
_TONES = {
    "supposition": r"assum[ep]\w*|suppos\w*|supong\w*|asum\w*|if|si|when(ever)?|case|caso|for",
    "occasion": r"if|si|when(ever)?",
    # An equation after one of these is a question or a warning, however like an identity it is.
    "question": (
        r"equate|intersect\w*|asks?|locus|contradiction|mistake|mistaken\w*"
        r"|wrong\w*|incorrect\w*|erroneous\w*|tempting"
    ),
    "awaited": r"once|until",
    "attribute": r"its|whose",
    "differentiation": r"differentiat\w*|deriva(tives?|ndo|das?)|gradients?",
    "matching": r"coefficients?|coeficientes?|powers|terms|identif\w+|all|every|arbitrary",
    # What is said after one of these holds at one index or point, and not at all of them.
    "particular": r"there|exists?|some|such|smallest|largest|earliest|until",
    "instant": r"initial(ly)?|instant|terminal|final|boundary|equilibrium|steady\S*",
    "reminder": r"recall\w*|remember\w*|again|summar\w+|record\w+",
    "optimum": r"m[ai][xn]imi[sz]\w*|m[ai][xn]im(um|o|a)|optim\w*|mles?|critical",
}
FIRST_TIMES = frozenset(product(("first", "last"), ("index", "time", "step", "iteration", "trial")))
# The second word of each pair, without a final s, counts as another word.
PHRASES: dict[tuple[str, ...], str] = {
    **dict.fromkeys(product(("can", "this", "which", "calculation"), ("show", "prove")), "obtain"),
    **dict.fromkeys(product(("to", "equal", "equals"), "0"), "zero"),
    **dict.fromkeys(FIRST_TIMES, "earliest"),
    ("for", "negative"): "otherwise",
    **dict.fromkeys(product(("order", "optimality"), ("condition",)), "foc"),
    **dict.fromkeys(
        product(("cross", "meet", "points"), ("at", "when", "where", "for", "that", "with")),
        "locus",
    ),
}

# What the text speaks of settles what a sign means: some authors give a determinant double bars.
TOPICS = {
    "determinant": "determinant",
    "determinante": "determinant",
    "norm": "norm",
    "norma": "norm",
    "convolution": "convolution",
    **dict.fromkeys(("imaginary", "euler", "euler'", "circumference"), "usual constants"),
    "cross-product": "vector products",
    **dict.fromkeys(("prior", "posterior", "bayesian"), "prior"),
    **dict.fromkeys(("pseudoinverse", "pseudo-inverse", "moore-penrose"), "pseudoinverse"),
    **dict.fromkeys(
        "stationary stationarity wss estacionario autocorrelation autocovariance".split(),
        "stationarity",
    ),
    **dict.fromkeys(
        "unnormalized unnormalised un-normalized un-normalised non-normalized improper".split(),
        "mass",
    ),
    **dict.fromkeys(
        ("nonzero", "non-zero", "nonzero-mean", "bia", "biased", "offset", "drift"), "offset"
    ),
    **dict.fromkeys(("nonstationary", "non-stationary"), "change"),
    **dict.fromkeys(("lag", "backshift"), "lag"),
    **dict.fromkeys(("brownian", "wiener", "ito", "sde", "semimartingale"), "diffusion"),
    **dict.fromkeys(("expectation", "expected", "variance"), "means"),
    **dict.fromkeys(("hermitian", "unitary", "adjoint"), "hermitian"),
    **dict.fromkeys(
        ("symmetric", "covariance", "hessian", "gram", "definite", "semidefinite", "laplacian"),
        "real spectra",
    ),
    **dict.fromkeys(("orthonormal", "eigenvector"), "orthonormal"),
    **dict.fromkeys(("reduced", "thin", "economy", "compact", "truncated"), "thin"),
    **dict.fromkeys(("omit", "drop", "suppres", "omitting", "dropping"), "omitted"),
    "cholesky": "cholesky",
    **dict.fromkeys("bit decibel db".split(), "bits"),
    **dict.fromkeys(("entropy", "entropie"), "entropy"),
    **dict.fromkeys(("mutual", "kullback-leibler", "kl"), "information"),
    **dict.fromkeys(
        "svd qr decomposition eigendecomposition eigen-decomposition factorization factorisation "
        "diagonalization diagonalisation".split(),
        "decomposition",
    ),
    **{word: word for word in ("correlated", "scalar", "case", "large", "small", "inner")},
    **dict.fromkeys(("euclidean", "frobeniu", "2-norm"), "euclidean"),
    **dict.fromkeys(
        "probability probabilitie density distribution likelihood pdf".split(), "chance"
    ),
    **dict.fromkeys("matrice operator".split(), "matrices"),
    **dict.fromkeys(("convex", "convexity", "convexa", "convexe"), "convex"),
    **dict.fromkeys(("concave", "concavity"), "concave"),
    **dict.fromkeys(("smooth", "-smooth", "smoothness", "lipschitz", "-lipschitz"), "smooth"),
    **dict.fromkeys(("strong", "strongly", "-strongly"), "strong"),
    **dict.fromkeys("skewness kurtosi".split(), "skew"),
    **{
        f"{part}{dash}wise": "entrywise"
        for part in ("entry", "element", "component")
        for dash in ("", "-")
    },
    **dict.fromkeys("complex eigenvalue laplace fourier phasor fading".split(), "complex"),
}
PAIRED_TOPICS: dict[tuple[str, str], str] = {
    ("conjugate", "transpose"): "conjugates",
    ("in", "degrees"): "degrees",
    **dict.fromkeys(product(("cross", "vector"), ("product", "products")), "vector products"),
    ("without", "replacement"): "correlated",
    **dict.fromkeys(
        product(("symmetric",), ("density", "distribution", "about", "around")), "skew"
    ),
}
POSITIVE_TERMS = frozenset(
    (first, second + plural)
    for first, second in map(
        str.split,
        "step size,step length,learning rate,lipschitz constant,condition number,sampling period,"
        "sampling interval,regularization parameter,regularisation parameter".split(","),
    )
    for plural in ("", "s")
)
# These words end a special case.
WITHDRAWALS = frozenset(
    "general generally otherwise instead longer without remaining arbitrary relax conversely "
    "alternatively dependent absurd contradiction contradicts contradicting impossible "
    "contrapositive contraposition drop dropping relaxing extend extending".split()
)
COPULAS = frozenset(
    "is are be being denote denotes represent represents a an as es son sea sean est sont ist sind "
    "has have".split()
)
PLURALS = frozenset("are be denote represent have son sean sont sind".split())
PREPOSITIONS = frozenset("of to for in on by from about between de del".split())
CONJUNCTIONS = frozenset({",", "and", "y", "e", "et", "und"})
DEPENDENCE = frozenset(
    "depends depend dependent varies vary changes change decreases increases falls rises "
    "decays grows evolves grow decay evolve shrinks shrink scales".split()
)
IN_TIME = frozenset(
    {("in", "time"), ("over", "time"), *product(("each", "every"), ("step", "iteration", "epoch"))}
)
COMPUTED = frozenset("computed calculated obtained derived estimated".split())
# What one of these names is worked out from the symbols that follow it.
DERIVED = re.compile(
    r"sum|total|average|sample|empirical|softmax|norm|length|distance|magnitude|angle|root"
    r"|solution|m(in|ax)imi[sz]er|m(in|ax)imum|optimum|determinant|eigenvalues?|output|prediction"
)
# An index that one of these describes is found by looking at the values that it counts.
SELECTING = re.compile(
    r"(larg|small|great|high|low|near|clos|long|short|earli|strong|weak)est|best|worst|winn(er|ing)"
    r"|m(in|ax)imi[sz](er|es|ing)|arg-?m(in|ax)|stopping|hitting|greedy"
)
ROOTS = re.compile(r"(eigenvalue|root|pole)s?")
NORMALISER = re.compile(r"normali[sz](ing|ation|er)")
# Beside one of these, a law holds only in one case, in a limit, or before it is cut or recoded.
QUALIFYING = re.compile(
    r"(\w+-)?(truncated|inflated)|censored|clipped|folded|shifted|restricted|conditioned"
    r"|conditional(ly)?|given|approx\w*|asymptotic\w*|roughly|values"
)
WHOLE_NUMBERS = frozenset({"discrete", "integer", "integers", "integer-valued"})
VARYING = re.compile(r"\w+-(varying|dependent|variant)|varying|non-?constant|instantaneous")
# After one of these, "independent" does not say that a joint law is a product.
BEFORE_WEAK_INDEPENDENCE = frozenset(
    "pairwise linearly affinely algebraically functionally conditionally asymptotically "
    "approximately".split()
)
# A function is convex everywhere only after one of the first, and before none of the second.
BEFORE_CONVEXITY = COPULAS | frozenset(
    "the any and , not also strictly strongly -strongly smooth differentiable continuous".split()
)
AFTER_WEAK_CONVEXITY = frozenset(
    "on in near over around along only when if for with within outside away except or set sets "
    "combination hull domain cone".split()
)
QUANTIFIERS = frozenset("for any all every arbitrary two".split())
# These words deny a property, or leave something less than it.
NEGATIONS = frozenset(
    "not no neither nor pas nicht non almost nearly approximately roughly asymptotically "
    "conditionally".split()
)
SUPPOSITIONS = frozenset({"if", "when", "whenever", "si", "unless", "wenn", "falls", "e.g."})
ASSUMPTIONS = re.compile(r"assum[ep]\w*|suppos\w*|supong\w*|asum\w*|case|caso|for")
# After one of these, a property is spoken of but not stated.
HEDGES = frozenset("unless whether were authors sometimes usually often might".split())
GENERALISING = frozenset({"any", "arbitrary", "general"})
PARTS = frozenset("entries entry elements columns rows eigenvalues part".split())
# What follows these words describes something else.
BOUNDARIES = frozenset(
    "of for that which such where in on to from between whose when if but then so by at than de "
    "del que donde para des du von ; : ( ) is are be we it".split()
)


def _matching(table: dict[str, str], word: str) -> frozenset[str]:
    return frozenset(key for key, pattern in table.items() if re.fullmatch(pattern, word))


@lru_cache(maxsize=20_000)
def descriptions_of(word: str) -> frozenset[str]:
    """What a word may say of a symbol beside it."""
    return _matching(_DESCRIPTIONS, word)


@lru_cache(maxsize=20_000)
def cues_of(word: str) -> frozenset[str]:
    """What a word may say of the display that it leads to."""
    return _matching(_CUES, word)


@lru_cache(maxsize=20_000)
def tones_of(word: str) -> frozenset[str]:
    """What a word may say of the purpose of the formula that it leads to."""
    return _matching(_TONES, word)
