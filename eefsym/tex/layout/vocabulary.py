"""The LaTeX that the reader knows by name."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _macros(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _table(**groups: str) -> dict[str, str]:
    return {name: meaning for meaning, names in groups.items() for name in _macros(names)}


GREEK = _macros(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda "
    "mu nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta "
    "Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varXi "
    "varPi varSigma varUpsilon varPhi varPsi varOmega ell hbar imath jmath"
)
FONTS = _table(
    bold="mathbf bm boldsymbol pmb bold symbf mathbfit symbfit symbfup boldmath",
    roman="mathrm operatorname operatornamewithlimits symup mathup",
    sans="mathsf mathtt",
    italic="mathit",
    script="mathcal mathscr",
    double="mathbb mathds mathbbm Bbb vvmathbb vmathbb varmathbb mathbbmss",
    fraktur="mathfrak",
)
FONT_SWITCHES = _table(bold="bf", roman="rm", sans="sf tt", italic="it mit", script="cal")
FONT_MACROS = {
    "bold": "\\mathbf",
    "roman": "\\mathrm",
    "sans": "\\mathsf",
    "script": "\\mathcal",
    "double": "\\mathbb",
    "fraktur": "\\mathfrak",
}
TEXT = _table(
    roman="text textrm textnormal textup textsc textit emph mbox hbox",
    bold="textbf",
    sans="textsf texttt",
)
ACCENTS = _macros("hat bar tilde dot ddot vec check breve underline acute grave mathring")
OPERATOR_NAMES = _macros(
    "log ln lg exp det sin cos tan cot sinh cosh tanh arcsin arccos arctan lim max min sup inf arg "
    "sec csc coth Pr dim ker deg gcd Re Im tr Tr trace rank diag"
)
FUNCTIONS = {
    **{name: name for name in "det exp sin cos tan sinh cosh tanh max min Re Im logdet".split()},
    **dict.fromkeys(("log", "ln"), "log"),
    **dict.fromkeys(("tr", "Tr", "trace", "Trace"), "tr"),
    **dict.fromkeys(("Cov", "cov", "Var", "var"), "Cov"),
    **dict.fromkeys(("diag", "Diag", "blkdiag"), "diag"),
    "Det": "det",
    "E": "E",
}
# Standard functions that are not read. An equation about one is a claim, never a definition.
OTHER_FUNCTIONS = {name[1:] for name in OPERATOR_NAMES} | _words(
    "vec vech erf erfc sign sgn adj span argmin argmax Gamma KL sec csc coth arsinh artanh atan "
    "abs norm cond eig corr Corr std sd Prob pinv inv expm logm"
)
# A declared scalar of one of these names is still taken for a function where a bracket follows it.
FUNCTION_LETTERS = _words("f g F G O o") | _macros("delta phi varphi psi Phi Psi Gamma")
INDEX_LETTERS = "ijklmnt"
ARBITRARY_CONSTANTS = _words("const constant constants Const cst cte")
SYNONYMS = {
    **{f"\\{name}": "\\frac" for name in ("dfrac", "tfrac", "cfrac", "nicefrac", "sfrac")},
    **dict.fromkeys(_macros("le leqslant leqq"), "\\leq"),
    **dict.fromkeys(_macros("ge geqslant geqq"), "\\geq"),
    **dict.fromkeys(
        _macros("ldots cdots dotsc dotsb dotsm vdots ddots iddots dotsi dotso"), "\\dots"
    ),
    **dict.fromkeys(_macros("coloneqq coloneq Coloneqq triangleq eqqcolon eqcolon"), ":="),
    **dict.fromkeys(_macros("rightarrow longrightarrow"), "\\to"),
    **dict.fromkeys(_macros("intercal"), "\\top"),
    **dict.fromkeys(_macros("vert mid"), "|"),
    **dict.fromkeys(_macros("Vert parallel"), "\\|"),
    **dict.fromkeys(_macros("qquad hfill"), "\\quad"),
    **dict.fromkeys(_macros("cr newline tabularnewline"), "\\\\"),
    **dict.fromkeys(_macros("cdotp centerdot"), "\\cdot"),
    **dict.fromkeys(_macros("dbinom tbinom"), "\\binom"),
    **{f"\\up{letter[1:]}": letter for letter in GREEK},
    **dict.fromkeys(_macros("T tran trans transp transpose"), "\\top"),  # where they are undefined
    "\\intop": "\\int",
    "\\underbar": "\\underline",
    "\\xlongrightarrow": "\\xrightarrow",
    "\\sen": "\\sin",
    "\\tg": "\\tan",
    "\\bigtriangledown": "\\nabla",
    "\\lnot": "\\neg",
    "\\widehat": "\\hat",
    **dict.fromkeys(_macros("overline widebar overbar"), "\\bar"),
    "\\widetilde": "\\tilde",
    "\\ne": "\\neq",
    "\\lt": "<",
    "\\gt": ">",
    "\\ast": "*",
    "\\colon": ":",
    "\\vcentcolon": ":",
    "\\dag": "\\dagger",
    "\\lbrack": "[",
    "\\rbrack": "]",
    "\\lbrace": "\\{",
    "\\rbrace": "\\}",
    "\\lparen": "(",
    "\\rparen": ")",
}

# Layout that has no bearing on the mathematics: alone, with an argument to drop, or around one.
IGNORED = {" ", "~", "$", "\\ ", "\\,", "\\;", "\\:", "\\!", "\\>", "\\/", "\\-", "\\$"} | _macros(
    "nonumber notag displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits hline "
    "thinspace medspace thickspace negthinspace negmedspace negthickspace enspace enskip relax "
    "allowbreak nobreak qedhere qed xspace protect strut mathstrut IEEEnonumber IEEEyesnumber "
    "IEEEyessubnumber IEEEnosubnumber IEEEeqnarraynumspace IEEEQEDhere small footnotesize tiny "
    "scriptsize normalsize large Large hdashline displaylimits middle blacksquare square Box "
    "phantomsection checkmark normalfont unboldmath ignorespaces LARGE huge Huge "
    "bgroup egroup aftergroup centering noindent"
)
WIDE_SPACES = frozenset({"~", "\\ ", "\\;", "\\:", "\\enspace", "\\quad", "\\qquad"})
DROPPED = _macros(
    "label tag phantom hphantom vphantom hspace vspace mspace color footnote cline noalign index"
)
REFERENCES = _macros("ref eqref cref Cref autoref cite citep citet")
TRANSPARENT = _macros(
    "boxed lefteqn ensuremath mathop mathrel mathbin mathord mathopen mathclose mathinner smash "
    "mathclap mathllap mathrlap shoveleft shoveright mathnormal substack Aboxed mathsmaller "
    "mathlarger"
)
BRACES = _macros("underbrace overbrace underbracket overbracket cancel bcancel xcancel cancelto")
SIZES = {
    f"\\{size}{side}": side for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm")
} | {"\\left": "l", "\\mleft": "l", "\\right": "r", "\\mright": "r"}

OPENERS = frozenset({"(", "[", "\\{", "\\langle", "\\lvert", "\\lVert", "\\lfloor", "\\lceil"})
CLOSERS = frozenset({")", "]", "\\}", "\\rangle", "\\rvert", "\\rVert", "\\rfloor", "\\rceil"})
OPERATORS = frozenset({"+", "-", "/", "*"}) | _macros("cdot times otimes odot circ pm mp div")
# These are standard, so they hide no name, but what they do is not read.
UNREAD_SIGNS = _macros(
    "cap cup sqcup sqcap uplus wedge vee land lor neg oplus ominus oslash triangle bullet bmod mod "
    "bigcap bigcup bigsqcup bigwedge bigvee bigoplus bigotimes bigodot forall exists emptyset "
    "varnothing limsup liminf"
)

EQUALS = frozenset({"=", ":=", "\\equiv", "\\doteq", "!="})
INEQUALITIES = frozenset({"<", ">", "\\leq", "\\geq", "\\neq"})
LOOSE_RELATIONS = _macros(
    "approx simeq cong propto asymp approxeq lesssim gtrsim ll gg gtrless lessgtr succ succeq prec "
    "preceq succcurlyeq preccurlyeq to xrightarrow nless ngtr nleq ngeq lneq gneq lneqq gneqq "
    "lessapprox gtrapprox eqsim thickapprox ncong nsim fallingdotseq risingdotseq leftrightarrow "
    "longleftrightarrow rightleftharpoons"
)
# These relate their sides without comparing them, so they are listed but not checked.
STATEMENTS = _macros(
    "sim in notin ni subset subseteq subsetneq supset supseteq mapsto leftarrow gets perp models"
)
RELATIONS = EQUALS | INEQUALITIES | LOOSE_RELATIONS | STATEMENTS
CONVERSES = _macros("iff Leftrightarrow Longleftrightarrow Leftarrow Longleftarrow impliedby")
IMPLICATIONS = CONVERSES | _macros(
    "Rightarrow Longrightarrow implies therefore leadsto rightsquigarrow"
)
# The other macros that are known to take no argument.
SIGNS = _macros(
    "sum prod int iint iiint oint dots infty nabla partial angle prime top dagger star circledast "
    "setminus backslash over choose not quad"
).union(OPERATORS, OPENERS, CLOSERS, RELATIONS, IMPLICATIONS, UNREAD_SIGNS)

# Words that restrict an equation: anywhere in a remark, or only at its start.
CONDITIONS = _words(
    "if iff when whenever provided assuming suppose subject s.t. unless except otherwise case"
)
# With one of these, a condition says more, or something else, than "if".
EXCEPTIONS = _words("iff only unless except otherwise else or not")
LEADING_CONDITIONS = _words("for under at given only else")
CONNECTIVES = (
    CONDITIONS
    | LEADING_CONDITIONS
    | _words("and or where with by since because as so hence thus then therefore from using via")
    | _words("i.e. e.g. which see whence implies giving yielding")
    | _words("define defining let letting setting recall now write obtain get gives yields")
)
