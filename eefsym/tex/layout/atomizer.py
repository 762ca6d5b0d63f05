"""Tokens as atoms: fonts, accents, scripts and environments are read, and layout is dropped."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from pylatexenc.latexencode import unicode_to_latex

from eefsym.errors import LimitError
from eefsym.tex.layout import units, vocabulary as words
from eefsym.tex.layout.atoms import (
    CASES,
    MATRIX,
    MAX_NESTING,
    PRESCRIPT,
    PROSE,
    ROW,
    STROKE,
    UNREADABLE,
    Atom,
    Atoms,
    count_operands,
    spell,
    split,
    walk,
)
from eefsym.tex.layout.grids import drop_alignment, is_system, rows_of
from eefsym.tex.layout.neighbours import AMBIGUOUS_COMMA, APART, LOOSE, settled, with_prescripts
from eefsym.tex.source.tokens import Cursor, FileLine, Token, tokenize, untokenize

_MATRIX = re.compile(r"([pbBvV]?)(small)?matrix\*?|array|IEEEeqnarraybox")
_FENCES = {"v": ("\\lvert", "\\rvert"), "V": ("\\lVert", "\\rVert")}
_USUAL_FENCES = {"\\abs": _FENCES["v"], "\\norm": _FENCES["V"]}  # where these are undefined
_MACRO = re.compile(r"\\(?!(dd?|[eij]|b[fms]?[a-zA-Z])$)[a-zA-Z]+")  # and no usual one for a letter
_SIDED = {
    "l": {"|": "\\lvert", "\\|": "\\lVert", "<": "\\langle", ".": "\\left."},
    "r": {"|": "\\rvert", "\\|": "\\rVert", ">": "\\rangle", ".": "\\right."},
}
_SIZABLE = {*words.OPENERS, *words.CLOSERS, "|", "\\|", "/", "\\left.", "\\right."}
_LABELLED = {
    **dict.fromkeys(("d", "D", "dist", "law", "mathcalD", "mathcalL"), "\\sim"),  # equal in law
    "!": "!=",
    "set": "!=",
} | dict.fromkeys(("def", "Delta", "triangle", "vartriangle", "bigtriangleup"), ":=")
_WIDE = re.compile(r"[\d.]+ ?(em|cm|in)|(\d\d|[4-9])[\d.]* ?(mm|pt|ex)|.*\\fill")
_BACK = r"(\\!\s*|\\(?:m?kern|hspace)\s*\{?-[\d.]+\s*(?:em|pt|mu|mm|ex)\}?\s*)+"
_STRUCK = re.compile(rf"(?:I{_BACK}([EPRN])|1{_BACK}[1lI])")
_INVISIBLE_CLOSER = re.compile(r"(\\?[,.; ])*\\right ?\.")
_ENDS_A_ROW = ("", ".", ",", "\\\\")
_OF_UNITS = ("\\mathrm", "\\si")
_PART_OF_A_NAME = re.compile(r"_.+|\^(\(.+\)|[-+])")
_PREFIXES = ("\\nabla", "\\Delta", "\\partial")  # which make one operand with what follows
_LENGTH = re.compile(r"[-+\d.,\s]*(pt|em|ex|mm|cm|in|mu|\\[a-z]*(skip|jot|amount))")


def atomize(tokens: Iterable[Token], font: str = "", depth: int = 0) -> Atoms:
    r"""The atoms that expanded tokens typeset.

    >>> spell(atomize(tokenize(r"\widehat{\bm x_k}^{\rm ML}", "paper.tex")))
    '\\hat{\\mathbf{x}}_{k}^{ML}'
    """
    atoms = _Atomizer(tokens, font, depth).run()
    return atoms if depth else settled(atoms)


class _Atomizer:
    def __init__(self, tokens: Iterable[Token], font: str, depth: int) -> None:
        self._cursor = Cursor(tokens)
        self._font = font
        self._depth = depth
        self._atoms: list[Atom] = []
        self._is_after_space = False
        self._gap = ""  # the tokens since the last atom, which print nothing
        self._may_have_prescripts = False

    def run(self) -> Atoms:
        is_space = False
        while token := self._cursor.next():
            if self._depth > MAX_NESTING:
                raise LimitError(
                    f"groups are nested more than {MAX_NESTING} deep", str(token.place)
                )
            self._is_after_space, is_space = is_space, token.text == " "
            if is_space:
                self._gap += " "
                continue
            start = len(self._atoms)
            if token.text in words.WIDE_SPACES and self._in_row():
                self._atoms.append(Atom("\\;", token.place))
            elif token.text in words.WIDE_SPACES & words.IGNORED:
                if self._cursor.peek() in words.WIDE_SPACES:  # a run of them is a gap
                    self._atoms.append(Atom("\\quad", token.place))
            elif token.text not in words.IGNORED:
                self._read(words.SYNONYMS.get(token.text, token.text), token.place)
            self._gap = "" if self._atoms[start:] else self._gap + token.text
            for index in range(start, len(self._atoms)):
                # The x of \mathbf{x} starts where the macro does.
                atom = self._atoms[index]
                if atom.place == token.place and (index == start or not atom.column):
                    self._atoms[index] = Atom(*atom[:-1], token.column)
        if self._may_have_prescripts:
            self._atoms = list(with_prescripts(tuple(self._atoms)))
        for at, atom in enumerate(self._atoms):
            if atom.text in ("\\over", "\\choose"):
                parts = (tuple(self._atoms[:at]), tuple(self._atoms[at + 1 :]))
                text = "\\frac" if atom.text == "\\over" else "\\binom"
                return (Atom(text, atom.place, args=parts),)
        return tuple(self._atoms)

    def _in_row(self) -> bool:
        r"""Whether a wide space may part entries: in square brackets, or as in `(1 \; x)`."""
        depth, atoms = 0, self._atoms
        for at in range(len(atoms) - 1, max(len(atoms) - 100, -1), -1):
            depth += (atoms[at].text in words.CLOSERS) - (atoms[at].text in words.OPENERS)
            if depth < 0:
                start = [atom.text for atom in atoms[at : at + 3]]
                is_first = start == ["(", "1"] and self._cursor.peek() not in words.OPERATORS
                return start[0] == "[" or is_first or start == ["(", "1", "\\;"]
        return False

    def _read(self, text: str, place: FileLine) -> None:
        cursor, atoms = self._cursor, self._atoms
        if text.isascii() and text.isalnum():
            self._letters(text, place)
        elif text == "{":
            self._group(cursor.until("}"), place)
        elif text in ("^", "_"):
            self._script(text, place)
        elif text == "'":
            atoms.append(Atom("^", place, args=((Atom("\\prime", place),),)))
        elif text in words.SIZES:
            fence = untokenize(cursor.argument()) or "."
            fence = words.SYNONYMS.get(fence, fence)
            fence = _SIDED.get(words.SIZES[text], {".": "\\left."}).get(fence, fence)
            stray = Atom(UNREADABLE, place, note=f"{text} is not followed by a bracket")
            atoms.append(Atom(fence, place) if fence in _SIZABLE else stray)
        elif (text in words.TEXT or text in _OF_UNITS) and self._unit(text, place):
            return
        elif text in words.FONTS:
            cursor.take("*")
            atoms.extend(self._argument(_combine(self._font, words.FONTS[text])))
        elif text in words.FONT_SWITCHES:
            self._font = _combine(self._font, words.FONT_SWITCHES[text])
        elif text in words.ACCENTS:
            self._accent(text, place)
        elif text in words.OPERATOR_NAMES:
            atoms.append(Atom(text[1:], place, "roman"))
        elif text in words.GREEK:
            atoms.append(Atom(text, place, "bold" if self._font == "bold" else ""))
        elif text in words.TEXT:
            self._text(cursor.argument(), words.TEXT[text], place)
        elif text.startswith("\\begin{"):
            self._environment(text[7:-1], place)
        elif text in ("\\pmatrix", MATRIX, CASES, "\\eqalign"):  # plain TeX's environments
            cursor.push([*cursor.argument(), Token(f"\\end{{{text[1:]}}}", place)])
            self._environment(text[1:], place)
        elif not (self._structure(text, place) or self._layout(text, place)):
            self._symbol(text, place)

    def _unit(self, macro: str, place: FileLine) -> bool:
        r"""Read the unit of `5\,\mathrm{V}` or `\si{\volt}`. One letter needs a gap before it."""
        last = [atom for atom in self._atoms[-2:] if atom.text != "^"][-1:]
        if macro != "\\si" and not (last and last[0].text.isdigit() and not last[0].font):
            return False
        tokens = self._cursor.argument()
        typed = untokenize(tokens)
        letters = units.in_letters(typed)
        is_apart = bool(letters[1:] or self._gap.strip() or (tokens and tokens[0].text in " ~"))
        is_last = (
            self._cursor.peek() not in (*"(_[", "\\left") and not self._cursor.peek().isalpha()
        )
        if macro == "\\si" or (is_apart and is_last and units.is_unit(letters)):
            self._atoms.append(Atom(units.UNIT, place, note=letters))
            return True
        is_spaced = bool(self._gap.strip() or (tokens and tokens[0].text in " ~"))
        is_word = typed.strip(" ~").isalpha() and letters not in words.CONNECTIVES
        if is_spaced and is_word and self._cursor.peek() in _ENDS_A_ROW and self._is_worked_out():
            return True  # Any word after such a result is its unit, and the sides are bare numbers.
        self._cursor.push(_braced(tokens, place))
        return False

    def _is_worked_out(self) -> bool:
        """Whether the atoms end with arithmetic on numbers, an equals sign, and one number."""
        atoms = (atom for atom in self._atoms if atom.text != "&")
        sides = split(tuple(atoms), "=", "\\approx")[-2:]
        are_numbers = [spell(side).strip("\\").replace(".", "").isdigit() for side in sides]
        return (
            are_numbers == [False, True]
            and count_operands(sides[0]) > 0
            and not any(atom.is_name for atom in walk(sides[0]))
        )

    def _script(self, kind: str, place: FileLine) -> None:
        script, atoms, gap = self._argument(""), self._atoms, self._gap.rstrip()
        if {atom.text for atom in script} == {kind}:  # as in f^{''}, with scripts on nothing
            script = tuple(each for atom in script for each in atom.args[0])
        if not script:
            return
        is_loose = gap.endswith(("{", "\\,", "\\;", "\\:", "\\", "~"))
        is_apart = is_loose and gap != "{" and (spell(script) != "2" or gap[-1] == "{")
        if atoms and atoms[-1].text in words.RELATIONS and not is_loose:
            atoms[-1] = atoms[-1]._replace(args=(script,))
            return
        self._may_have_prescripts |= is_loose or not atoms or atoms[-1].text in "([,"
        note = APART if is_apart else LOOSE if is_loose or not atoms else ""
        atoms.append(Atom(kind, place, args=(script,), note=note))

    def _inner(self, tokens: Iterable[Token], font: str) -> Atoms:
        return atomize(tokens, font, self._depth + 1)

    def _argument(self, font: str) -> Atoms:
        tokens = self._cursor.argument()
        head = words.SYNONYMS.get(tokens[0].text, tokens[0].text) if len(tokens) == 1 else ""
        takes_more = head in words.FONTS or head in words.TEXT or head in words.ACCENTS
        if takes_more or head == "\\frac":  # as in x^\mathrm{T} and x^\frac12
            for _ in range(1 if takes_more else 2):
                tokens += _braced(self._cursor.argument(), tokens[0].place)
        return self._inner(tokens, font)

    def _letters(self, text: str, place: FileLine) -> None:
        font = self._font
        if text in ("I", "1") and (letter := self._struck_letter(text)):
            text, font = letter, "double"
        elif text.isdigit():
            font = font if text in "01" and font in ("bold", "double") else ""
        elif font in ("roman", "sans", "italic"):
            while re.fullmatch(r"[a-zA-Z]|\\,", following := self._cursor.peek()):
                self._cursor.next()
                text += following.strip("\\,")
            if text in ("atan", "arctan") and self._cursor.take("2"):
                text += "2"
            if re.fullmatch("d[stuvwxyz]", text):  # a differential, all in upright type
                self._atoms.append(Atom("d", place, "roman"))
                text, font = text[1], "italic"
            font = "roman" if text[1:] else "" if font == "italic" else font
        self._atoms.append(Atom(text, place, font))

    def _struck_letter(self, stroke: str) -> str:
        r"""The letter of `I\!R` or `1\kern-0.2em l`, which stand in for blackboard bold."""
        if self._cursor.peek() not in ("\\!", "\\kern", "\\mkern", "\\hspace"):
            return ""
        ahead = list(islice(iter(self._cursor.next, None), 16))
        for count in range(2, len(ahead) + 1):
            found = _STRUCK.fullmatch(stroke + untokenize(ahead[:count]))
            if found:
                self._cursor.push(ahead[count:])
                return found[2] or "1"
        self._cursor.push(ahead)
        return ""

    def _symbol(self, text: str, place: FileLine) -> None:
        previous = self._atoms[-1].text if self._atoms else ""
        if not text.isascii() and (macro := _as_macro(text)):
            self._cursor.push(list(tokenize(macro, *place)))
        elif previous == text == "=" and not (self._is_after_space or self._gap):
            return  # `==`, as a programmer types it
        elif (previous, text) in ((":", "="), ("=", ":")):
            self._atoms[-1] = Atom(":=", place)
        elif text in (".", "\\dots") and previous in (".", "\\dots") and self._joins_dots(text):
            self._atoms[-1] = self._atoms[-1]._replace(text="\\dots", note=text)
        elif previous == "\\not" and text in words.RELATIONS:
            self._atoms[-1] = Atom("\\neq" if text in words.EQUALS else "\\notin", place)
        elif previous in ("<", ">") and text == "=" and not self._is_after_space:
            self._atoms[-1] = Atom("\\leq" if previous == "<" else "\\geq", place)
        elif previous == text and text in ("<", ">") and not self._is_after_space:
            self._atoms[-1] = Atom("\\ll" if text == "<" else "\\gg", place)
        elif text in _USUAL_FENCES and self._cursor.peek() == "{":
            left, right = _USUAL_FENCES[text]
            self._atoms += [Atom(left, place), *self._argument(self._font), Atom(right, place)]
        elif text in ("}", ROW, UNREADABLE):
            self._atoms.append(Atom(UNREADABLE, place, note=f"did not expect {text} here"))
        else:
            self._atoms.append(Atom(text, place))
            if _MACRO.fullmatch(text) and text not in words.SIGNS:
                self._keep_arguments(place)

    def _keep_arguments(self, place: FileLine) -> None:
        """The braces after a macro with no definition show how far its arguments go."""
        while self._cursor.peek() == "{" and (inner := self._argument("")):
            self._atoms += [Atom("\\{", place), *inner, Atom("\\}", place)]

    def _joins_dots(self, text: str) -> bool:
        r"""Whether this goes on a row of dots, as in `...` or `\dots\dots`, and is no full stop."""
        before = self._atoms[-1]
        if before.text == ".":
            return text == "." and self._cursor.peek() == "."
        return text == "\\dots" or before.note == "."

    def _in_number(self) -> bool:
        """Read the comma of `0{,}5` or `2{,}000`. That of `1{,}250` may be either."""
        ahead = list(islice(iter(self._cursor.next, None), 4))
        self._cursor.push(ahead)
        digits = "".join(takewhile(str.isdigit, (token.text for token in ahead)))
        if not (digits and self._atoms and self._atoms[-1].text.isdigit()):
            return False
        is_zero = [atom.text for atom in self._atoms[-2:] if atom.text.isdigit()] == ["0"]
        if len(digits) != 3 or is_zero:
            self._atoms.append(Atom(".", ahead[0].place))
        elif digits != "000":
            self._atoms.append(Atom(UNREADABLE, ahead[0].place, note=AMBIGUOUS_COMMA))
        return True

    def _group(self, tokens: list[Token], place: FileLine) -> None:
        if [token.text for token in tokens] == [","] and self._in_number():
            return
        inner = self._inner(tokens, self._font)
        is_mean = [atom.text for atom in self._atoms[-1:]] == ["E"] and self._cursor.peek() != "^"
        if is_mean and inner and inner[0].text not in words.OPENERS and split(inner, "+", "-")[1:]:
            inner = (Atom("[", place), *inner, Atom("]", place))  # E{a + b} was meant with \{ \}.
        sets_font = any(token.text in words.FONT_SWITCHES for token in tokens[:3])
        if self._cursor.peek() in ("^", "'") and not (sets_font or _is_one(inner)):
            why = f"the exponent after {{{spell(inner)}}} is typeset on its last symbol alone"
            inner = (*inner, Atom(UNREADABLE, place, note=why + "; add brackets"))
        self._may_have_prescripts |= any(atom.note == LOOSE for atom in inner[:1])
        self._atoms.extend(inner)

    def _accent(self, accent: str, place: FileLine) -> None:
        inner = self._argument(self._font)
        scripts = [atom.text + spell(atom.args[0], False) for atom in inner[1:] if atom.args]
        squares = ["^2"] * (accent != "\\bar")  # The mean of a square is no square of a mean.
        is_labelled = all(_PART_OF_A_NAME.fullmatch(each) or each in squares for each in scripts)
        is_indexed = any(script[0] == "_" or script[1] == "(" for script in scripts)
        if len(scripts) == len(inner) - 1 and is_labelled and is_indexed:
            self._atoms += [Atom(accent, place, args=(inner[:1],)), *inner[1:]]
        else:
            self._atoms.append(Atom(accent, place, args=(inner,)))

    def _text(self, tokens: list[Token], font: str, place: FileLine) -> None:
        texts = [token.text for token in tokens]
        if "\\boldmath" in texts:
            self._atoms += self._inner([t for t in tokens if t.text != "\\boldmath"], "bold")
            return
        if {"\\kern", "\\!"}.intersection(texts) and len(struck := self._inner(tokens, "")) == 1:
            self._atoms += struck
            return
        styles = {"{", "}", "\\tiny", "\\scriptsize", "\\normalfont", "\\upshape", "\\textsc"}
        kept = [t for t in tokens if t.text not in styles and t.text not in words.FONT_SWITCHES]
        text = re.sub(r"\\[ ,;]|\\q?quad|~", " ", untokenize(kept)).strip()
        is_name = text.isascii() and text.isalnum() and text.lower() not in words.CONNECTIVES
        if text.islower() and text not in words.FUNCTIONS and text[3:] and texts[0] == " ":
            is_name = False
        is_apart = self._atoms[-1].text == "\\quad" if self._atoms else False
        if is_apart and text.islower() and self._ends_words(font):
            is_name = False  # A word that stands by itself, such as "and" in any language.
        is_beside = [atom.text for atom in self._atoms[-2:]] == ["=", "&"]
        if is_beside and text.islower() and text[5:] and self._cursor.peek() in ("\\\\", ""):
            is_name = False  # It may be a comment on the row.
        if is_name and (font != "bold" or len(text) == 1):
            self._atoms += self._inner(kept, "bold" if "\\bf" in texts else font)
        elif text in (".", ",", ";"):
            self._atoms.append(Atom(text, place))
        elif text:
            self._atoms.append(Atom(PROSE, place, note=text))

    def _ends_words(self, font: str) -> bool:
        """Whether a gap or the end of the row comes next, and no operand is owed before."""
        following = words.SYNONYMS.get(text := self._cursor.peek(), text)
        before = next((a.text for a in self._atoms[::-1] if a.text not in ("&", "\\quad")), "")
        is_owed = before in words.RELATIONS | words.OPERATORS
        return font == "roman" and following in ("\\quad", "\\\\", "") and not is_owed

    def _structure(self, text: str, place: FileLine) -> bool:
        """Read a macro whose arguments are mathematics."""
        if text in ("\\frac", "\\binom"):
            self._atoms.append(Atom(text, place, args=(self._argument(""), self._argument(""))))
        elif text == PRESCRIPT:
            scripts, base = (self._argument(""), self._argument("")), self._argument(self._font)
            lead = Atom(text, place, args=(*scripts, base[:1]))
            if not (base and base[0].is_name):
                lead = Atom(UNREADABLE, place, note="a script stands before something but a name")
            self._atoms += [lead, *base[1:]]
        elif text == "\\sqrt":
            degree = self._inner(self._cursor.option() or [], "")
            root = self._argument("")
            self._atoms.append(Atom(text, place, args=(root, degree) if degree else (root,)))
        elif text in ("\\stackrel", "\\overset", "\\underset"):
            self._stacked("_" if text == "\\underset" else "^", place)
        elif text in ("\\xrightarrow", "\\xlongequal"):
            label = self._inner(self._cursor.option() or [], "")
            label = self._argument("") or label
            self._atoms.append(Atom("=" if "equal" in text else "\\to", place, args=(label,)))
        elif text in words.BRACES:
            if text == "\\cancelto":
                self._cursor.argument()
            self._braced_part(place)
        else:
            return False
        return True

    def _stacked(self, script: str, place: FileLine) -> None:
        label, base = self._argument(""), self._argument(self._font)
        if len(base) == 1 and base[0].text == "=":
            said = re.sub(r"\\text|[^\w!]", "", spell(label, fonts=False))
            self._atoms.append(Atom(_LABELLED.get(said, "="), base[0].place, args=(label,)))
        elif len(base) == 1 and base[0].text in words.RELATIONS | words.IMPLICATIONS:
            self._atoms.append(base[0]._replace(args=(label,) if base[0].text == "\\to" else ()))
        else:
            self._atoms += [*base, Atom(script, place, args=(label,))]

    def _braced_part(self, place: FileLine) -> None:
        self._cursor.option()
        inner = self._argument(self._font)
        if self._cursor.take("_") or self._cursor.take("^"):
            self._argument("")
        before = next((a.text for a in self._atoms[::-1] if a.text not in ("&", "\\quad")), "+")
        after = words.SYNONYMS.get(following := self._cursor.peek(), following)
        bounds = {"", "+", ",", ".", "&", "\\\\", "\\quad", *words.RELATIONS}
        is_signed = bool(inner) and inner[0].text in ("+", "-")
        stands_alone = (is_signed or before in bounds or before in words.OPENERS) and (
            after in bounds | words.CLOSERS | words.DROPPED
            or after in ("-", "\\right", "\\nonumber", "\\notag")
            or after in words.IGNORED
            or words.SIZES.get(after) == "r"
        )
        if not stands_alone and any(split(inner, "+", "-")[1:]) and count_operands(inner) > 2:
            why = f"the brace over the sum {spell(inner)} may or may not stand for brackets"
            inner = (*inner, Atom(UNREADABLE, place, note=why))
        self._atoms += inner

    def _layout(self, text: str, place: FileLine) -> bool:
        cursor = self._cursor
        if text == "\\\\":
            if cursor.take("*") and cursor.peek() == "&":  # The star is then a cell of a matrix.
                cursor.push([Token("*", place)])
            if cursor.peek() == "[" and (opener := cursor.next()):
                option = cursor.until("]")
                if not _LENGTH.fullmatch(untokenize(option)):
                    cursor.push([opener, *option, Token("]", place)])
            self._atoms.append(Atom(text, place))
        elif text in ("\\intertext", "\\shortintertext"):
            cursor.argument()
            self._atoms.append(Atom("\\\\", place))
        elif text in words.DROPPED:
            cursor.take("*")
            width = untokenize(cursor.argument())
            if text == "\\hspace" and _WIDE.fullmatch(width):
                self._atoms.append(Atom("\\quad", place))
            elif text.endswith(("phantom", "hspace")):
                self._atoms.append(Atom("\\indent", place))
        elif text in words.REFERENCES:
            cursor.option()
            self._atoms.append(Atom(PROSE, place, note=f"({untokenize(cursor.argument())})"))
        elif text == "\\rule":
            cursor.option()
            sizes = [untokenize(cursor.argument()) for _ in range(2)]
            if not any(re.fullmatch(r"[0.]+ ?[a-z]*", size) for size in sizes):  # no mere strut
                self._atoms.append(Atom(STROKE, place))
        elif text == "\\hookrightarrow" and self._is_at_a_break():
            pass  # It shows that a line goes on.
        elif text in ("\\MoveEqLeft", "\\displaybreak", "\\allowdisplaybreaks"):
            cursor.option()
        elif text in ("\\textcolor", "\\mathcolor", "\\colorbox", "\\scalebox", "\\raisebox"):
            cursor.option()
            cursor.argument()
        elif text in ("\\IEEEeqnarraymulticol", "\\multicolumn", "\\resizebox"):
            cursor.argument()
            cursor.argument()
        elif text in ("\\eqno", "\\leqno"):
            cursor.until("\\\\")
        elif text in ("\\kern", "\\mkern", "\\hskip", "\\mskip"):
            length = ""
            while len(length) < 20 and not _LENGTH.fullmatch(length) and (token := cursor.next()):
                length += token.text
        elif text == "\\because":
            self._atoms.append(Atom(PROSE, place, note="because"))
        else:
            return text in words.TRANSPARENT
        return True

    def _is_at_a_break(self) -> bool:
        texts = (atom.text for atom in reversed(self._atoms))
        return next((t for t in texts if t not in ("&", "\\quad", "\\indent")), "") == "\\\\"

    def _environment(self, name: str, place: FileLine) -> None:
        body = Cursor(self._environment_body(name))
        if name.startswith(("array", "aligned", "IEEE")) or name.endswith(("gathered", "matrix*")):
            drop_alignment(body)
        if name in ("array", "alignedat", "IEEEeqnarraybox"):
            body.argument()
        inner = self._inner(iter(body.next, None), self._font)
        matrix = _MATRIX.fullmatch(name)
        is_cases = ("cases" in name or matrix) and not is_system(inner)
        if is_cases and (not matrix or self._take_open_brace()):
            self._atoms.append(Atom(CASES, place, args=(rows_of(inner, place),)))
        elif matrix and not any(atom.text in words.RELATIONS for atom in inner):
            left, right = _FENCES.get(matrix[1], ("(", ")"))
            grid = Atom(MATRIX, place, args=(rows_of(inner, place),))
            self._atoms += [Atom(left, place), grid, Atom(right, place)]
        else:
            self._atoms += inner

    def _take_open_brace(self) -> bool:
        r"""Whether an array stands between `\left\{` and `\right.`, as cases once were set."""
        after_brace = [atom.text for atom in self._atoms[-1:]] == ["\\{"]
        if not after_brace:
            return False
        ahead = list(islice(iter(self._cursor.next, None), 8))
        for count in range(2, len(ahead) + 1):
            if _INVISIBLE_CLOSER.fullmatch(untokenize(ahead[:count])):
                stops = [each for each in ahead[: count - 1] if each.text in (",", ".")]
                self._cursor.push(stops + ahead[count:])
                self._atoms.pop()
                return True
        self._cursor.push(ahead)
        return False

    def _environment_body(self, name: str) -> Iterator[Token]:
        depth = 1
        while token := self._cursor.next():
            depth += (token.text == f"\\begin{{{name}}}") - (token.text == f"\\end{{{name}}}")
            if depth == 0:
                return
            yield token


def _is_one(atoms: Atoms) -> bool:
    """Whether an exponent after these atoms is on all of them: on one operand, or on a call."""
    count = count_operands(atoms[1:] if atoms and atoms[0].text in _PREFIXES else atoms)
    return count <= 1 or (count == 2 and atoms[0].is_name and atoms[-1].text == ")")


def _combine(outer: str, inner: str) -> str:
    return "bold" if outer == "bold" and inner in ("roman", "italic", "sans") else inner


def _braced(tokens: list[Token], place: FileLine) -> list[Token]:
    return [Token("{", place), *tokens, Token("}", place)]


def _as_macro(character: str) -> str:
    """The macro for a mathematical character typed directly, such as a Greek letter."""
    encoded = unicode_to_latex(character, unknown_char_warning=False)
    if found := re.fullmatch(r"\\ensuremath\{(.*)\}", encoded):
        return found[1]
    return {"\\texttimes": "\\times", "~": " "}.get(encoded.strip("{}"), "")
