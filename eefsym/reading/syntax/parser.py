r"""Atoms as a tree of sums, runs, scripts and brackets.

Nothing is interpreted here: `\log p(x)` is a run of three things, and `A^T` is a script.

| Operator | Arguments | Text |
|---|---|---|
| `number`, `symbol`, `sign` | | As typeset. A `sign` is `\sum`, `\cdot`, `!` and the like |
| `sum`, `run` | The terms, or the things side by side | |
| `minus`, `either sign` | The term after `-` or `\pm` | |
| `scripted` | A base, then its `_` and `^` | |
| `_`, `^` | A `group` of what the script holds, if that is a formula | The script |
| `group` | The items within brackets | The opener and the separators |
| `relation` | The sides | The signs |
| `frac`, `sqrt`, `binom`, `accent`, `matrix`, `row`, `cases` | Their parts | |
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from eefsym.errors import LimitError, UnsupportedError
from eefsym.reading.syntax.bars import pair_bars
from eefsym.reading.tree import Node
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import (
    CASES,
    MATRIX,
    MAX_NESTING,
    PROSE,
    STROKE,
    UNREADABLE,
    Atom,
    closer_of,
    spell,
    split,
    with_depth,
)
from eefsym.tex.layout.units import UNIT

SEPARATORS = (",", ";", "|", "\\|", ":", "\\;")
_LAYOUT = ("&", "\\\\", "\\quad", "\\indent")
_ADDING = ("+", "-", "\\pm", "\\mp")
_ENDS_RUN = {*_ADDING, *SEPARATORS, *words.RELATIONS, *words.CLOSERS, ""}
_LARGE_SIGNS = {"\\Sigma": "\\sum", "\\Pi": "\\prod"}
# Where the definition of one of these is not at hand, it means what it does in every document.
_USUAL_MACROS = {
    "\\E": "\\mathbb{E}",
    "\\R": "\\mathbb{R}",
    **dict.fromkeys(("\\d", "\\dd", "\\ud", "\\rmd"), "\\mathrm{d}"),
    **{f"\\{letter}": f"\\mathrm{{{letter}}}" for letter in "eij"},
    **{f"\\{name}": name for name in "Var var Cov cov argmin argmax KL sgn sign".split()},
}
_BOLD_MACRO = re.compile(r"\\(?:bf|bm|bs|b|v)(?:([A-Za-z])|([A-Za-z]+))")
_EXTREMUM = re.compile(r"([Mm]in|[Mm]ax)imi[sz]e")
_PARITY = re.compile(r"(?:if|for|when)?(?:is)?(even|odd)[.,]?")
_MINUS_ONE = Node("group", (Node("minus", (Node("number", text="1"),)),), "(")
_STROKES = frozenset({"|", STROKE, "\\uparrow", "\\downarrow"})
_MIRRORS = ("T", "H", "\\top", "\\prime")
_LABELS = ("*", "+", "\\star", "\\dagger", "\\perp", "\\prime", ")", "]")


def parse(atoms: Sequence[Atom], depth: int = 0) -> Node:
    r"""One formula or relation. Several, with separators between, are a `group` with no opener.

    >>> from eefsym.tex.layout.atomizer import atomize
    >>> from eefsym.tex.source.tokens import tokenize
    >>> parse(atomize(tokenize(r"2 |x| - y_k", "paper.tex")))
    sum(run(2, group(\lvert, x)), minus(scripted(y, _(k, group(k)))))
    """
    group = _parse_items(atoms, depth)
    last = group.args[-1]
    if separators_of(group)[:1] == ["|"] and last.op == "relation" and last.text == "\\sim":
        subject = group.having(*group.args[:-1], last.args[0])  # as in y | x ~ N(x, 1)
        return last.having(subject, last.args[1])
    return group if group.args[1:] else group.args[0]


def opener_of(group: Node) -> str:
    return group.text.split(" ")[0] if group.op == "group" else ""


def separators_of(group: Node) -> list[str]:
    return group.text.split(" ")[1:]


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "run" else (node,)


def run_of(factors: Sequence[Node]) -> Node:
    return Node("run", tuple(factors)) if len(factors) != 1 else factors[0]


def base_of(node: Node) -> Node:
    return node.args[0] if node.op == "scripted" else node


def scripts_of(node: Node) -> tuple[Node, ...]:
    return node.args[1:] if node.op == "scripted" else ()


def _parse_items(atoms: Sequence[Atom], depth: int) -> Node:
    kept = [atom for atom in atoms if atom.text not in _LAYOUT]
    while kept and kept[-1].text in (".", ",", ";"):
        kept.pop()
    parser = _Parser(pair_bars(kept), depth)
    group = parser.items("")
    if parser.next:
        raise UnsupportedError(f"the bracket {parser.next} closes nothing")
    return group


class _Parser:
    def __init__(self, atoms: list[Atom], depth: int) -> None:
        self._atoms = atoms
        self._index = 0
        self._depth = depth

    @property
    def next(self) -> str:
        return self._atoms[self._index].text if self._index < len(self._atoms) else ""

    def _take(self) -> Atom:
        self._index += 1
        return self._atoms[self._index - 1]

    def items(self, opener: str) -> Node:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise LimitError(f"brackets are nested more than {MAX_NESTING} deep")
        while self.next == "\\;":
            self._take()
        items, marks = [self._relation()], [opener]
        while self.next in SEPARATORS:
            mark = self._take().text
            while self.next == "\\;" or (mark == "\\;" and self.next in SEPARATORS):
                mark = max(mark, self._take().text, key=lambda text: text != "\\;")
            if mark != "\\;" or self.next not in words.CLOSERS:
                marks.append(mark)
                items.append(self._relation())
        self._depth -= 1
        return Node("group", tuple(items), " ".join(marks))

    def _relation(self) -> Node:
        sides, signs = [self._sum()], []
        while self.next in words.RELATIONS:
            signs.append(self._take().text)
            sides.append(self._sum())
        return Node("relation", tuple(sides), " ".join(signs)) if signs else sides[0]

    def _sum(self) -> Node:
        terms: list[Node] = []
        while not terms or self._signed():
            signs = []
            while self._signed():
                signs.append(self._take().text)
            term = self._run()
            if "\\pm" in signs or "\\mp" in signs:
                term = Node("either sign", (Node("minus", (term,)) if "\\mp" in signs else term,))
            terms.append(Node("minus", (term,)) if signs.count("-") % 2 else term)
        return Node("sum", tuple(terms)) if terms[1:] else terms[0]

    def _signed(self) -> bool:
        """Whether a sign comes next. Spaces around a sign part no entries of a row."""
        after = self._atoms[self._index + 1 : self._index + 2]
        if (self.next == "\\;" and (self._atoms[self._index - 1].text in _ADDING or not after)) or (
            self.next == "\\;" and after[0].text == "+"
        ):
            self._take()
        return self.next in _ADDING

    def _run(self) -> Node:
        factors: list[Node] = []
        while self.next not in _ENDS_RUN:
            factors.append(self._scripted())
            if self.next == "-" and factors[-1].text in words.OPERATORS:
                self._take()
                factors.append(Node("group", (Node("minus", (self._scripted(),)),), "("))
            elif self.next == "-" and factors[-1].text == "exp":
                self._take()
                factors.append(Node("group", (Node("minus", (self._run(),)),), "("))
            elif self.next == "-" and _needs_operand(factors[-1]):
                self._take()
                factors += [_MINUS_ONE, Node("sign", text="\\times")]
        if not factors:
            before = f" after {self._atoms[self._index - 1].text}" if self._index else ""
            raise UnsupportedError(f"the formula ends{before} where a term should come")
        return run_of(factors)

    def _scripted(self) -> Node:
        base = self._primary()
        scripts: list[Node] = []
        while self.next in ("^", "_"):
            atom = self._take()
            is_whole = atom.text == "_" or base.op == "sign" or base.text in ("e", "\\mathrm{e}")
            parts = [atom.args[0]] if is_whole else _parted(atom.args[0])
            scripts += [self._script(atom.text, part) for part in parts if part]
        after = self._atoms[self._index + 1].text if self._atoms[self._index + 1 :] else ""
        if base.op == "symbol" and self.next == "*" and after in _ENDS_RUN and after != "-":
            scripts.append(self._script("^", [self._take()]))  # x* with no factor after it
        if base.text in _LARGE_SIGNS and any("=" in script.text for script in scripts):
            base = Node("sign", text=_LARGE_SIGNS[base.text])
        return Node("scripted", (base, *scripts)) if scripts else base

    def _script(self, kind: str, atoms: Sequence[Atom]) -> Node:
        atoms = [atom._replace(text=",") if atom.text == "\\\\" else atom for atom in atoms]
        text = spell(atoms, fonts=False)
        with suppress(UnsupportedError):
            return Node(kind, (_parse_items(atoms, self._depth),), text)
        return Node(kind, (), text)

    def _primary(self) -> Node:
        if not self.next:
            raise UnsupportedError("the formula ends where a term should come")
        atom = self._take()
        text = atom.text
        if text in words.OPENERS:
            return self._group(text)
        if not atom.font and (text.isdigit() or (text == "." and self.next.isdigit())):
            return self._number(text)
        if text in ("\\frac", "\\sqrt", "\\binom"):
            return Node(text[1:], tuple(parse(arg, self._depth) for arg in atom.args))
        if text in (MATRIX, CASES):
            rows = tuple(self._row(row, text == CASES) for row in atom.args[0])
            if not any(row.args for row in rows):
                raise UnsupportedError(
                    f"there are no {'cases' if text == CASES else 'entries'} here"
                )
            return Node(text[1:], tuple(row for row in rows if row.args))
        if text == UNIT:
            return Node("symbol", text=f"{UNIT}{{{atom.note}}}")
        if text == UNREADABLE:
            raise UnsupportedError(atom.note)
        if text in ("^", "_"):
            raise UnsupportedError("a script stands on nothing")
        if text in words.ACCENTS and _is_formula(atom.args[0]):
            return Node("accent", (parse(atom.args[0], self._depth),), text)
        if text in words.ACCENTS and not atom.args[0]:
            raise UnsupportedError(f"{text} stands on nothing")
        if extremum := _EXTREMUM.fullmatch(atom.note if text == PROSE else text):
            return Node("symbol", text=extremum[1].lower())
        if atom.is_name or text == PROSE:
            return Node("symbol", text=text if atom.is_word else spell([atom]))
        if (bold := _BOLD_MACRO.fullmatch(text)) and (bold[1] or f"\\{bold[2]}" in words.GREEK):
            letter = Atom(bold[1] or f"\\{bold[2]}", atom.place, "bold")
            return Node("symbol", text=spell([letter]))
        return (
            Node("symbol", text=_USUAL_MACROS[text])
            if text in _USUAL_MACROS
            else Node("sign", text=text)
        )

    def _group(self, opener: str) -> Node:
        if opener == "[" and (stop := closer_of(self._atoms, self._index - 1)):
            inside = self._atoms[self._index : stop]
            is_sum = (
                sum(atom.text in _ADDING and depth == 0 for atom, depth in with_depth(inside)) > 1
            )
            is_call = self._index > 1 and self._atoms[self._index - 2].is_name
            if (
                is_sum or is_call or any(atom.text == "\\int" for atom in inside)
            ):  # Here a wide space parts no entries.
                self._atoms[self._index : stop] = [atom for atom in inside if atom.text != "\\;"]
        group = self.items(opener)
        if self.next not in words.CLOSERS:
            raise UnsupportedError(f"the bracket {opener} is not closed")
        closer = self._take().text
        if opener in ("\\lfloor", "\\lceil") and closer != "\\r" + opener[2:]:
            raise UnsupportedError(f"{opener} is closed by {closer}")
        if not group.args[1:] and opener in "([" and group.args[0].op == "matrix":
            return group.args[0]
        return group

    def _number(self, text: str) -> Node:
        while self._index < len(self._atoms) and not self._atoms[self._index].font:
            after = self._atoms[self._index + 1 : self._index + 2]
            is_point = self.next == "." and "." not in text and after and after[0].text.isdigit()
            if not (self.next.isdigit() or is_point):
                break
            text += self._take().text
        if self.next == "\\%":  # It keeps its digits, so that it may be a rounded number.
            self._take()
            text = f"{Decimal(text).scaleb(-2):f}"
        if "." in text and self.next == "\\dots":
            self._take()  # The dots stand for further digits.
        return Node("number", text=text)

    def _row(self, row: Atom, is_case: bool) -> Node:
        cells = [[a for a in cell if a.text not in _LAYOUT] for cell in row.args]
        if not is_case:
            cells = _entries(cells)
        if not any(cells):
            return Node("row")
        if not is_case:
            has_dots = any(atom.text == "\\dots" for cell in cells for atom in cell)
            if has_dots and len(cells) >= 5 and not any(cells[1::2]):
                cells = cells[::2]  # The empty cells of `a & & \dots & & b` only make room.
            zero = Node("number", text="0")
            return Node("row", tuple(parse(cell, self._depth) if cell else zero for cell in cells))
        value, condition = cells[0], [atom for cell in cells[1:] for atom in cell]
        if not condition:
            cut = next((i for i, a in enumerate(value) if a.text in (PROSE, ",")), len(value))
            value, condition = value[:cut], value[cut:]
        said = Node("symbol", text=f"\\text{{{spell(condition)}}}")
        letters = "".join(atom.text for atom in condition).strip(",.")
        if letters in ("otherwise", "else", "elsewhere"):
            return Node("row", (parse(value, self._depth), Node("symbol", text=letters)))
        plain = [a for a in condition if a.text != PROSE or a.note not in ("if", "for", "when")]
        with suppress(UnsupportedError):
            plain = plain[1:] if plain and plain[0].text == "," else plain
            said = self._parity(plain) or parse(plain, self._depth)
        return Node("row", (parse(value, self._depth), said))

    def _parity(self, condition: list[Atom]) -> Node | None:
        """That n is even, as `(-1)^n = 1`."""
        said = "".join(a.note or a.text for a in condition if a.is_word or a.text == PROSE)
        number = [a for a in condition if not (a.is_word or a.text in (PROSE, ",", "."))]
        if not (number and (found := _PARITY.fullmatch(said.replace(" ", "")))):
            return None
        sign = Node("scripted", (_MINUS_ONE, self._script("^", number)))
        one = Node("number", text="1")
        return Node("relation", (sign, one if found[1] == "even" else _MINUS_ONE), "=")


def _is_formula(accented: Sequence[Atom]) -> bool:
    """Whether an accent stands over more than a name: over several, or a power of a member."""
    below = (each.text for atom in accented if atom.text == "_" for each in atom.args[0])
    is_indexed = any(text in words.INDEX_LETTERS for text in below)
    return is_indexed or sum(not a.args and a.text != "\\prime" for a in accented) > 1


def _entries(cells: list[list[Atom]]) -> list[list[Atom]]:
    """The cells of a row, less the strokes that show a vector to be a column or a row."""
    texts = ["".join(atom.text for atom in cell) for cell in cells]
    if _STROKES.intersection(texts) and {*texts} <= {*_STROKES, "", "\\dots"}:
        return []
    if len(cells) == 3 and texts[0] == texts[2] and ({*texts[0]} == {"-"} or texts[0] == STROKE):
        name, *scripts = cells[1] or cells[0]
        is_column = name.is_name and all(script.text == "_" for script in scripts)
        mirror = Atom("^", name.place, args=((Atom("\\top", name.place),),))
        return [[*cells[1], *[mirror] * is_column]]
    return [list(part) for part in split(cells[0], ",") if part] if len(cells) == 1 else cells


def _needs_operand(factor: Node) -> bool:
    r"""Whether a minus after this factor is a sign and no subtraction, as after `\sum_i`."""
    text = base_of(factor).text
    return text in ("\\sum", "\\prod", "\\int", "argmin", "argmax") or (
        factor.op == "scripted" and text in ("lim", "min", "max")
    )


def _parted(script: Sequence[Atom]) -> list[Sequence[Atom]]:
    """A superscript such as `*T` or `(i)-1` is a label and then an operation."""
    texts = [atom.text for atom in script]
    if texts[1:] == ["^"] and texts[0] in (*_LABELS, "-"):
        return [script[:1], script[1].args[0]]
    if texts[:1] == ["*"] and {*texts[1:]} == {"\\prime"}:
        return [script[:1], script[1:]]
    for length in (1, 2):
        tail, head = texts[-length:], texts[:-length]
        is_operation = tail[-1:] != [] and (tail[-1] in _MIRRORS or tail in (["2"], ["-", "1"]))
        if not (head and is_operation and tail[:-1] in ([], ["-"])):
            continue
        is_label = head[-1] in _LABELS and (len(head) == 1 or head[0] in "([")
        if (
            is_label
            or (tail == ["\\top"] and head != ["-"])
            or (head == ["-", "1"] and tail[0] in _MIRRORS)
        ):
            return [script[:-length], script[-length:]]
    return [script]
