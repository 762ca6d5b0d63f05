"""Atoms as the grammar's terminals. The declarations say what is a name and what a function."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from lark import Token

from eefsym.algebra.shapes import shape_of
from eefsym.errors import LimitError, UnsupportedError
from eefsym.tex.formula.bars import resolve_bars
from eefsym.tex.formula.forks import Kind
from eefsym.tex.formula.grammar import Operator, terminal
from eefsym.tex.formula.names import (
    SEPARATORS,
    Name,
    is_law,
    scan_name,
    take_call,
    take_scripts,
    whole_name,
)
from eefsym.tex.formula.scope import Function, Scope
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import (
    CASES,
    MATRIX,
    MAX_NESTING,
    PROSE,
    UNREADABLE,
    Atom,
    Atoms,
    closer_of,
    count_operands,
    spell,
    split,
    texts_of,
    with_depth,
)

MAX_DIGITS = 400

_PLAIN = {
    "+": "SIGN",
    "-": "SIGN",
    "/": "_SLASH",
    ",": "_COMMA",
    "!": "_BANG",
    "\\cdot": "TIMES",
    "\\times": "TIMES",
    "\\otimes": "OTIMES",
    "\\odot": "OTIMES",
    "\\langle": "_LANGLE",
    "\\rangle": "_RANGLE",
    "\\lvert": "_LBAR",
    "\\rvert": "_RBAR",
    "\\lVert": "_LNORM",
    ")": "_CLOSE",
    "]": "_CLOSE",
    "\\}": "_CLOSE",
    "(": "_OPEN",
    "[": "_OPEN",
    "\\{": "_OPEN",
}
_OPEN, _CLOSE = terminal("_OPEN", "("), terminal("_CLOSE", ")")


@dataclass
class Terminals:
    """Collects the terminals of a formula, and in `doubts` what they leave open.

    A function without brackets takes one factor, or with `reach_far` its whole product.
    `could_reach` names the functions for which that differs.
    """

    scope: Scope
    indices: set[str]
    doubts: list[str]
    reach_far: bool = False
    found: list[Token] = field(default_factory=list)
    could_reach: set[str] = field(default_factory=set)

    def read(self, atoms: Sequence[Atom]) -> list[Token]:
        atoms = resolve_bars([a for a in atoms if a.text not in ("\\indent", "\\quad")])
        if any(depth > MAX_NESTING for _, depth in with_depth(atoms)):
            raise LimitError(f"brackets are nested more than {MAX_NESTING} deep")
        index = 0
        while index < len(atoms):
            index = self._next(atoms, index)
        return self.found

    def _emit(self, kind: str, shown: str, value: object = None) -> None:
        self.found.append(terminal(kind, shown, value))

    def _group(self, atoms: Sequence[Atom]) -> None:
        self.found.append(_OPEN)
        self.read(atoms)
        self.found.append(_CLOSE)

    def _next(self, atoms: Sequence[Atom], index: int) -> int:
        atom = atoms[index]
        text = atom.text
        if text in words.ARBITRARY_CONSTANTS:
            raise UnsupportedError("an equation that holds up to a constant is not checked")
        if atom.is_name:
            return self._name(atoms, index)
        if text.isdigit() or (text == "." and "".join(texts_of(atoms[index + 1 :][:1])).isdigit()):
            return self._number(atoms, index)
        if text in ("\\sum", "\\nabla", "\\partial"):
            return self._operator(text[1:], atoms, index + 1)
        if text == "[" and (end := self._row(atoms, index)):
            return end
        if text == "\\rVert":
            sub, sups, end = take_scripts(atoms, index + 1)
            self._emit("RNORM", "\\|", sub)
            self._superscripts(sups)
            return end
        if text in _PLAIN:
            self._emit(_PLAIN[text], text, text)
        elif text in ("^", "_"):
            if atom.args[0]:
                self._emit("SUP" if text == "^" else "SUB", spell([atom]), atom.args[0])
        elif text == "\\frac":
            self._fraction(*atom.args)
        elif text == "\\sqrt":
            self._emit("ROOT", text, atom.args[1:])
            self._group(atom.args[0])
        elif text == MATRIX:
            self._matrix([row.args for row in atom.args[0]])
        elif text == CASES:
            self._emit("CASES", "cases", atom.args[0])
        elif text == "\\infty":
            self._emit("NUMBER", text, text)
        elif text == UNREADABLE:
            raise UnsupportedError(atom.note)
        elif text == PROSE:
            raise UnsupportedError(f"the words `{atom.note}` stand in a formula")
        elif text != "\\;":
            raise UnsupportedError(f"{text} is not supported")
        return index + 1

    def _superscripts(self, sups: Sequence[Atoms]) -> None:
        for sup in sups:
            self._emit("SUP", f"^{{{spell(sup)}}}", sup)

    def _number(self, atoms: Sequence[Atom], index: int) -> int:
        digits = ""
        while index < len(atoms) and not atoms[index].is_name:
            text = atoms[index].text
            if not (text.isascii() and text.isdigit()) and (text != "." or "." in digits):
                break
            digits, index = digits + text, index + 1
        if digits.endswith(".") and digits[:-1]:
            raise UnsupportedError(f"the dot after {digits[:-1]} is not read; write \\cdot")
        if not digits.strip("."):
            raise UnsupportedError(f"{atoms[index - bool(digits)].text} is not supported")
        if len(digits) > MAX_DIGITS:
            raise LimitError(f"a number has more than {MAX_DIGITS} digits")
        following = atoms[index] if index < len(atoms) else None
        if following and following.text == "\\frac" and spell(sum(following.args, ())).isdigit():
            self.doubts.append(f"{digits}{spell([following])} may be a mixed number")
        self._emit("NUMBER", digits, digits)
        return index

    def _name(self, atoms: Sequence[Atom], start: int) -> int:
        name, sups, end = scan_name(atoms, start, self.scope)
        known = self.scope.get(name.key) or (name.call and self.scope.get(name.signature))
        may_be_built_in = not known or (not name.stem[1:] and self._spelt_function(atoms, start))
        if may_be_built_in and (stop := self._built_in(atoms, start)):
            return stop
        if name.stem[0].text in ("O", "o") and not known and take_call(atoms, end):
            raise UnsupportedError(f"an order of magnitude, {name.key}(...), is not checked")
        if not known and (inner := self._under_bar(name)):
            self._emit("_CONJUGATE", "\\overline")
            self._group([*inner, Atom("_", inner[0].place, args=(name.sub,))])
        else:
            call = () if name.call else take_call(atoms, end)
            if call and self._is_argument(name, call, bool(known)):
                name, end = replace(name, call=call), end + len(call)
            elif call and not sups and not take_scripts(atoms, end + len(call))[1]:
                end += self._argument_or_factor(name, call)
            self._emit("NAME", name.key, name)
        self._superscripts(sups)
        return end

    def _is_argument(self, name: Name, call: Atoms, known: bool) -> bool:
        """Whether a bracket is an index or the arguments of a name, as in x[n] and p(y | x)."""
        inside = call[1:-1]
        if spell(inside) in self.indices:
            return True
        if known or name.key in ("\\pi", "e") or self.scope.get(spell(name.stem)):
            return False
        is_index = len(inside) == 1 or (len(inside) == 3 and inside[2].text.isdigit())
        return is_index or name.stem[0].is_word or len(split(inside, *SEPARATORS)) > 1

    def _argument_or_factor(self, name: Name, call: Atoms) -> int:
        """How much of the bracket after a known name only repeats what it depends on."""
        expr = self.scope.expr(name.key)
        inside = [self.scope.expr(spell(part)) for part in split(call[1:-1], ",", ";")]
        why = f"{name.key}{spell(call)} may be a function's value; write \\cdot for a product"
        if isinstance(function := self.scope.get(name.key), Function) and call[0].text == "(":
            if not set(inside) <= set(function.parameters):
                raise UnsupportedError(why)
            return len(call)
        is_index = spell(call[1:-1]).isdigit() or all(
            e is not None and e.is_integer for e in inside
        )
        if (
            expr is not None
            and call[0].text == "["
            and (is_index or self._is_shifted_size(call[1:-1]))
        ):
            raise UnsupportedError(f"the entry {name.key}{spell(call)} is read only under a sum")
        if expr is None or call[0].text != "(":
            return 0
        if None not in inside and not (shape_of(expr) and shape_of(inside[0]) and not inside[1:]):
            if expr in self.scope.definitions and set(inside) <= set(self.scope.reach(expr)):
                return len(call)
            raise UnsupportedError(why)
        if shape_of(expr):
            if spell(call[1:-1]).isdigit() or (call[3:-1] and self._is_shifted_size(call[1:-1])):
                raise UnsupportedError(why)
        elif not self.scope.is_document:  # a printed product may have any bracket after any name
            return 0
        elif name.stem[0].text in words.FUNCTION_LETTERS or spell(call[1:-1]).isdigit():
            raise UnsupportedError(why)
        elif len(split(call[2:-1], "+", "-")) == 1:  # a product would need no brackets
            self.doubts.append(why)
        return 0

    def _is_shifted_size(self, atoms: Atoms) -> bool:
        return spell(atoms[2:]).isdigit() and self.scope.expr(spell(atoms[:1])) in self.scope.sizes

    def _under_bar(self, name: Name) -> Atoms:
        """What an undeclared bar conjugates, if the document has complex numbers."""
        scope = self.scope
        if name.stem[0].text != "\\bar" or not (scope.has_adjoints or scope.complex):
            return ()
        inner = name.stem[0].args[0]
        return inner if inner[1:] or (inner and scope.get(Name(inner, name.sub).key)) else ()

    def _spelt_function(self, atoms: Sequence[Atom], start: int) -> str:
        """A function typed in italics, like tr, provided that its letters are not all names."""
        for word in ("trace", "tr", "Tr", "det", "log", "ln", "exp", "KL"):
            letters = atoms[start : start + len(word)]
            if spell(letters) == word and len(letters) == len(word):
                return "" if all(self.scope.get(letter) for letter in word) else word
        return ""

    def _built_in(self, atoms: Sequence[Atom], start: int) -> int | None:
        spelt = self._spelt_function(atoms, start)
        word = spelt or atoms[start].text
        after = start + (len(spelt) or 1)
        if word == "lim":
            return self._operator(word, atoms, after)
        sub, sups, end = take_scripts(atoms, after)
        call = take_call(atoms, end)
        if word == "C" and texts_of(atoms[after : after + 1]) == ["N"]:
            word, end, call = "CN", after + 1, take_call(atoms, after + 1)
        if call and not sups and self._is_about_laws(word, call[1:-1]):
            self._emit("LAW", word + spell(call), Operator(word, sub, arguments=(call[1:-1],)))
            return end + len(call)
        is_matrix_e = word == "E" and not call and atoms[start].font in ("", "bold")
        if word not in words.FUNCTIONS or is_matrix_e:
            return None
        self._emit("FUNCTION", word, Operator(words.FUNCTIONS[word], sub, tuple(sups)))
        if word == "E" and texts_of(call[:1]) not in (["["], ["\\{"]):
            after = (closer_of(atoms, end) or end) + 1
            after = after if call else take_scripts(atoms, after)[2]
            if set(texts_of(atoms[after : after + 1])) - words.OPERATORS - words.CLOSERS:
                self.doubts.append("without square brackets, the reach of E is unclear")
        if words.FUNCTIONS[word] == "log" and texts_of(atoms[end : end + 1]) == ["2"]:
            return self._log_of_two_pi(atoms, end)
        if not call and count_operands(product := _product_at(atoms, end)) > 1:
            self.could_reach.add(words.FUNCTIONS[word])
            if word.startswith(("sin", "cos", "tan", "exp")):
                raise UnsupportedError(f"{word} may take all of {spell(product)}; add brackets")
            if self.reach_far:
                self._group(product)
                return end + len(product)
        return end

    def _is_about_laws(self, word: str, inside: Atoms) -> bool:
        if word not in ("H", "h"):
            return word in ("N", "CN", "KL", "D") and len(split(inside, *SEPARATORS)) > 1
        return bool((name := whole_name(inside)) and is_law(name, self.scope))

    def _log_of_two_pi(self, atoms: Sequence[Atom], start: int) -> int:
        end = start + 1
        while end < len(atoms) and atoms[end].is_name and not atoms[end].is_word:
            end = take_scripts(atoms, end + 1)[2]
        product = atoms[start:end]
        has_pi = texts_of(product[1:2]) == ["\\pi"]
        least = product[: take_scripts(product, 2)[2]] if has_pi else product[:1]
        if not (has_pi or product[1:]):
            return start
        likely, other = (product, least) if has_pi else (least, product)
        doubt = f"the logarithm may be of {spell(least)} or of {spell(product)}"
        kind: Kind = "log 2 pi" if has_pi else "log 2"
        if likely != other and self.scope.forks.takes_other(kind, doubt, self.doubts):
            likely = other
        self._group(likely)
        return start + len(likely)

    def _operator(self, name: str, atoms: Sequence[Atom], start: int) -> int:
        sub, sups, end = take_scripts(atoms, start)
        operator = terminal("OPERATOR", f"\\{name}", Operator(name, sub, tuple(sups)))
        if name == "sum":
            self.indices.update(a.text for a in split(sub, "=")[0] if a.is_name)
        elif name != "lim" and (stop := self._scalar_function_end(atoms, end)):
            self.found += [_OPEN, operator]
            self.read(atoms[end:stop])
            self.found.append(_CLOSE)
            return stop
        self.found.append(operator)
        return end

    def _scalar_function_end(self, atoms: Sequence[Atom], start: int) -> int | None:
        r"""In `\nabla f(x)^T d` the gradient is of f alone. Find where such an f(x) ends."""
        if start >= len(atoms) or not atoms[start].is_name:
            return None
        name, sups, end = scan_name(atoms, start, self.scope)
        meaning = self.scope.get(name.key) or self.scope.get(name.signature)
        symbol = meaning.symbol if isinstance(meaning, Function) else self.scope.expr(name.key)
        if symbol not in self.scope.definitions or shape_of(symbol):
            return None
        if sups and texts_of(sups[0]) not in (["T"], ["\\top"]):
            return None
        if not name.call and (call := take_call(atoms, end)):
            end += self._argument_or_factor(name, call)
        if sups:
            return end - 1 if atoms[end - 1].text == "^" else None
        if end < len(atoms) and (atoms[end].is_name or atoms[end].text in words.OPENERS):
            self.doubts.append(f"the derivative may be of {name.key} or of the whole product")
        return end

    def _fraction(self, above: Atoms, below: Atoms) -> None:
        marks = ("\\partial", "d")
        is_derivative = above and below[1:] and above[0].text == below[0].text in marks
        if not is_derivative or (below[0].text == "d" and not below[1].is_name):
            self._emit("_FRACTION", "\\frac")
            self._group(above)
            self._group(below)
            return
        _, orders, start = take_scripts(above, 1)
        variables = tuple(split(below[1:], below[0].text))
        derivative = Operator("derivative", sups=tuple(orders), arguments=variables)
        operator = terminal("OPERATOR", spell(below), derivative)
        if above[start:]:
            self.found += [_OPEN, operator]
            self._group(above[start:])
            self.found.append(_CLOSE)
        else:
            self.found.append(operator)

    def _matrix(self, rows: Sequence[Sequence[Atoms]]) -> None:
        self._emit("_MATRIX", "a matrix")
        for row in rows:
            self._emit("_ROW", "a new row")
            for index, cell in enumerate(row):
                if index:
                    self._emit("_COMMA", "&")
                if cell or not rows[1:]:
                    self.read(cell)
                else:
                    self._emit("NUMBER", "a blank", "0")
        self.found.append(_CLOSE)

    def _row(self, atoms: Sequence[Atom], start: int) -> int | None:
        r"""Read `[A \; B]` or `[A, B]` as a row of blocks."""
        end = closer_of(atoms, start)
        if end is None or (self.found and self.found[-1].type == "FUNCTION"):
            return None
        cells = split(atoms[start + 1 : end], ",")
        if len(cells) == 1:
            cells = [cell for cell in split(cells[0], "\\;") if cell]
            if any({cell[0].text, cell[-1].text} & words.OPERATORS for cell in cells):
                return None
        if len(cells) < 2:
            return None
        self.doubts.append(f"{spell(atoms[start : end + 1])} was taken for a row; use bmatrix")
        self._matrix([cells])
        return end + 1


def _product_at(atoms: Sequence[Atom], start: int) -> Atoms:
    """The factors from `start` up to the next sign, function or operator."""
    stops = {"+", "-", ",", "\\cdot", "\\times", "\\sum", "\\nabla", "lim", *words.FUNCTIONS}
    inside = takewhile(
        lambda pair: pair[1] > 0 or (pair[1] == 0 and pair[0].text not in stops),
        with_depth(islice(atoms, start, None)),
    )
    product = tuple(atom for atom, _ in inside)
    return product[:-1] if texts_of(product[-1:]) == ["/"] else product
