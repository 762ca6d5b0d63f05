"""The commands and environments that give a document its structure."""

import re
from functools import lru_cache

from eefsym.tex.source.items import Role


def _macros(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _arguments(**groups: str) -> dict[str, str]:
    """Each macro with its arguments, spelt as for `Cursor.skip`; `_` stands for none."""
    return {name: kinds.strip("_") for kinds, names in groups.items() for name in _macros(names)}


_DISPLAYS = (
    "equation|displaymath|align|flalign|x{0,2}alignat|gather|multline|eqnarray|subeqnarray"
    "|IEEEeqnarray|dmath|darray|empheq|(?:sub)?numcases"
)
# The definition of an environment may say \equation and \endequation for its start and end.
DISPLAY_BEGIN = re.compile(rf"\\(?:begin\{{)?({_DISPLAYS})\*?\}}?")
DISPLAY_END = re.compile(rf"\\end\{{?({_DISPLAYS})\*?\}}?")
DISPLAY_NAME = re.compile(rf"\\(begin|end)\{{(document|{_DISPLAYS})\*?\}}")
DISPLAY_EDGE = re.compile(rf"\\(begin|end)\{{({_DISPLAYS})\*?\}}|\\\[|\\\]")
INLINE_CLOSERS = {"$": "$", "\\(": "\\)", "\\begin{math}": "\\end{math}"}
# Inline mathematics that holds one of these is laid out in lines, and counts as a display.
LINED = frozenset(f"\\begin{{{name}}}" for name in ("aligned", "alignedat", "gathered", "split"))
# LaTeX takes these in mathematics only, so in prose they betray a display of an unknown kind.
MATHEMATICAL = {"^"} | _macros(
    "frac dfrac sum prod int left sqrt partial nabla mathbf mathbb mathcal boldsymbol hat cdot "
    "alpha beta gamma delta epsilon theta lambda mu sigma phi omega Sigma"
)

HEADINGS = {
    "\\title": 0, "\\part": 1, "\\chapter": 2, "\\section": 3, "\\subsection": 4,
    "\\subsubsection": 5, "\\paragraph": 6, "\\subparagraph": 7, "\\frametitle": 8,
}  # fmt: skip
ITEMS: dict[str, Role] = {
    "\\item": "item",
    **dict.fromkeys(_macros("question exercise problem"), "exercise"),
}
REFERENCES = _macros("ref eqref cref Cref autoref vref labelcref")
CITATIONS = _macros("cite citep citet citealp citealt citeauthor parencite textcite autocite")
INTERTEXT = _macros("intertext shortintertext")
ACCENTS = _macros("' ` \" ^ ~ = . - / @ c v H u")
TEXT = _macros("text textrm textnormal textup textsc textit textsl textbf textsf texttt emph")
BOXES = _macros("mbox hbox")
SIZES = _macros("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge")

# These change only the look of their last argument. The ones listed come before it.
WRAPPERS = _arguments(
    _="boxed Aboxed ensuremath cancel bcancel xcancel fbox shadowbox doublebox ovalbox lefteqn",
    o="tcbhighmath tcboxmath smashoperator",
    oo="makebox framebox",
    v="alert structure uncover visible only",
    m="cancelto adjustbox",
    om="textcolor mathcolor colorbox rotatebox tikzmarknode eqnmark eqnmarkbox",
    mo="scalebox",
    moo="raisebox",
    omm="fcolorbox",
    smm="resizebox",
    ooom="parbox",
)
# These print nothing that bears on the argument, in mathematics or in prose.
INVISIBLE = _arguments(
    _="nonumber notag qedhere begingroup endgroup",
    o="pause",
    v="onslide",
    m="index stepcounter refstepcounter tikzmark",
    om="color",
    mm="setlength addtolength setcounter addtocounter",
)
# These may be set within a display, as in \arraycolsep=2pt, whose = is no relation.
LENGTHS = _macros(
    "arraycolsep tabcolsep jot thinmuskip medmuskip thickmuskip fboxsep fboxrule unitlength "
    "abovedisplayskip belowdisplayskip nulldelimiterspace delimitershortfall baselineskip"
)
NOT_PROSE = INVISIBLE | _arguments(
    sm="vspace hspace pagestyle thispagestyle bibliography bibliographystyle hypersetup tikzset "
    "lstset usetikzlibrary graphicspath pageref nocite phantom",
    som="includegraphics lstinputlisting author date thanks bibitem todo",
    so="\\",
    o="hyperref",
    omm="rule",
    mmm="addcontentsline definecolor",
)
ENVIRONMENT_ARGUMENTS = {
    "minipage": "ooom", "tabular": "om", "tabularx": "mm", "multicols": "m", "column": "om",
    "subfigure": "om", "wrapfigure": "omm", "thebibliography": "m", "figure": "o", "table": "o",
    "enumerate": "o", "itemize": "o", "columns": "o", "algorithm": "o", "algorithmic": "o",
    "frame": "voo", "tcolorbox": "o", "mdframed": "o",
}  # fmt: skip
DRAWINGS = frozenset("tikzpicture circuitikz picture pspicture pgfpicture tikzcd".split())

# A class or package redefines these for their look alone, so they keep their usual meaning.
STANDARD_NAMES = (
    (HEADINGS.keys() - {"\\part"} | REFERENCES | CITATIONS | INTERTEXT | TEXT | BOXES | SIZES)
    | _macros("item label tag caption footnote maketitle par \\ nonumber boxed frac left right")
    | _macros("input include color textcolor bf rm it sf tt cal mathbf mathrm mathcal boldsymbol")
)
PROGRAMMING = _macros(
    "setbox sbox futurelet afterassignment catcode halign ialign ooalign advance mathpalette "
    "mathaccent mathchar vrule hrule lowercase uppercase"
)
# In a formula, a macro that draws with these stands for a symbol or an accent.
DRAWING = _macros("rule tikz includegraphics stackon stackunder scalerel stretchto scaleto")

_ROLES: dict[Role, str] = {
    "subequations": "subequations|dgroup",
    "list": ".*(itemize|enumerate|enum)|description|list|compactitem|questions|(sub)?parts",
    "proof": ".*proof.*|pf|beweis|preuve|demostraci.*|prueba",
    "solution": ".*(solution|answer).*|soln?|ans|l.{1,4}sung|soluci.*",
    "exercise": ".*(exerci[sc]e|problem|question).*|exo|exer|prob|task|aufgabe|ejercicio",
    "example": "(?!exampleblock).*example.*|ex|exa|exmp|eg|beispiel|exemple|ejemplo",
    "assumption": "assum.*|hypothes.s|condition",
    "definition": ".*defini.*|defn?|dfn|notation",
    "theorem": ".*(theorem|lemma|proposition|corollary).*|thm|theo|lem|prop|coro?|claim|fact|result"
    "|property|satz|teorema|lema|th.{1,4}or.{1,4}me",
    "remark": "remarks?|rem|rmk|note|observation|bemerkung",
    "frame": "frame|slide",
    "float": ".*(figure|table)|thebibliography|" + "|".join(sorted(DRAWINGS)),
    "algorithm": "algorithm.*",
    "abstract": "abstract",
}


@lru_cache(maxsize=1024)
def closer_of_unknown(opener: str) -> str:
    r"""What ends an environment, or a macro such as `\beq`, that may be a display of its own."""
    if re.fullmatch(r"\\b(e|e[aq][a-z]*|al[a-z]*)", opener):
        return "\\e" + opener[2:]
    name = opener[7:-1] if opener.startswith("\\begin{") else "document"
    is_known = name in ("document", "center", *ENVIRONMENT_ARGUMENTS) or role_of(name) != "other"
    return "" if is_known else f"\\end{{{name}}}"


@lru_cache(maxsize=1024)
def role_of(name: str) -> Role:
    """What an environment is for, by its name or its printed title."""
    plain = name.lower().rstrip("*").replace(" ", "")
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, plain)), "other")
