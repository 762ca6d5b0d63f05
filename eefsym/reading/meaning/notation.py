r"""A formula as it is meant: which bracket is a call, and how far each operator reaches.

Where two readings are open, as in `a/2b`, the tree holds an `either` with the likely one first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import ellipses, forms, names, vocabulary as words
from eefsym.reading.meaning.forms import DOTS, IMPLIED, ONE
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.usage import DIFFERENTIALS, Usage, head_of, is_symbol
from eefsym.reading.syntax.parser import (
    base_of,
    factors_of,
    opener_of,
    run_of,
    scripts_of,
    separators_of,
)
from eefsym.reading.tree import Node, walk

Factors = Sequence[Node]
Reached = tuple[Node, Factors]  # what was read, and the factors that are left

OF_DENSITIES = "reach of log over densities"
_TIMES = ("\\cdot", "\\times", "*", ".")
_PRODUCTS = {"\\otimes": "kron", "\\odot": "hadamard", "\\circ": "hadamard"}
_INFIX = (*_TIMES, *_PRODUCTS, "/")
_RANGES = {"\\sum": "sum", "\\prod": "prod"}
_INTEGRALS = ("\\int", "\\iint", "\\iiint")
_BRACKETS = ("(", "[", "\\{")


def either(kind: str, likely: Node, other: Node) -> Node:
    return likely if likely == other else Node("either", (likely, other), kind)


@dataclass(frozen=True)
class Notation:
    """Reads syntax trees by the habits of the text around them. `bound` holds the open indices."""

    usage: Usage
    bound: frozenset[str] = frozenset()

    def read(self, node: Node) -> Node:
        match node.op:
            case "sum":
                return self._sum(node.args)
            case "minus":
                return forms.neg(self.read(node.args[0]))
            case "fault":
                raise UnsupportedError(node.text)
            case "relation":
                return Node("relation", tuple(map(self.read, node.args)), node.text)
        return self._product(self._joined(factors_of(node)))

    def _sum(self, written: Factors) -> Node:
        terms: list[Node] = []
        for term in map(self.read, written):
            term = DOTS if term == forms.neg(DOTS) else term
            if not (terms and (longer := _extended(terms[-1], term))):
                terms.append(term)
            else:
                terms[-1] = longer
        return forms.add(*ellipses.filled("sum", terms))

    def _joined(self, factors: Factors) -> Factors:
        r"""The factors, with letters that spell one name, such as `MSE` or `\Delta t`, as one."""
        found: list[Node] = []
        while factors:
            length = next((n for n in (5, 4, 3, 2) if self._spells(factors, n)), 1)
            first, last = factors[0], factors[length - 1]
            if length > 1:
                texts = [base_of(factor).text for factor in factors[:length]]
                word = Node("symbol", text=(" " if first.text == "\\Delta" else "").join(texts))
                first = Node("scripted", (word, *scripts_of(last))) if scripts_of(last) else word
            found.append(first)
            factors = factors[length:]
        return found

    def _spells(self, factors: Factors, length: int) -> bool:
        part = factors[:length]
        if (
            len(part) < length
            or not is_symbol(part[-1])
            or any(f.op != "symbol" for f in part[:-1])
        ):
            return False
        word = "".join(base_of(factor).text for factor in part)
        if length == 2 and part[0].text == "\\Delta":
            return not self.usage.near("alone", "\\Delta") and not self.usage.ever(
                "declared", "\\Delta"
            )
        is_own = (
            sum(
                self.usage.ever("declared", letter) or self.usage.near("defined", letter)
                for letter in word
            )
            < 2
        )
        if word in ("argmax", "argmin", "const", "logdet") or (
            self.usage.ever("word", word) and is_own
        ):
            return True
        is_called = any(opener_of(base_of(f)) in _BRACKETS for f in factors[length : length + 1])
        return word in words.TYPED_AS_LETTERS and (
            is_called or word in ("log", "ln", "exp", "det", "sin", "cos")
        )

    def _product(self, factors: Factors) -> Node:
        """A run, with its signs of multiplication and division."""
        if slashed := _as_fraction(factors):
            return self._product(slashed)
        runs, factors = self._side_by_side(factors)
        parts, is_dotted = [forms.mul(*runs)], False
        while factors:
            sign, factors = factors[0], factors[1:]
            if base_of(sign).text == "\\at":
                parts = [self._evaluated(forms.mul(*parts), sign)]
                runs, factors = (
                    self._side_by_side(factors)
                    if factors and factors[0].text not in _INFIX
                    else ([], factors)
                )
                parts += runs
                continue
            runs, factors = self._side_by_side(factors)
            if sign.text == "/":
                parts[-1] = _quotient(parts[-1], runs)
            elif sign.text in ("*", "\\ast") and self.usage.near("spoken of", "convolution"):
                raise UnsupportedError("a star may be a convolution")
            elif sign.text == "\\circ" and any(
                each.text[:1] in ("f", "g") for each in (parts[-1], runs[0])
            ):
                raise UnsupportedError("a composition of functions is not read")
            elif sign.text in _PRODUCTS:
                parts[-1] = Node(_PRODUCTS[sign.text], (parts[-1], forms.mul(*runs)))
            else:
                parts.append(forms.mul(*runs))
                is_dotted |= sign.text == "\\cdot"
        if len(parts) == 1:
            return parts[0]
        flat = ellipses.filled("prod", parts)
        return Node("mul", tuple(flat), "dot" * is_dotted) if flat[1:] else flat[0]

    def _side_by_side(self, factors: Factors) -> tuple[list[Node], Factors]:
        found = []
        while factors and factors[0].text not in _INFIX and base_of(factors[0]).text != "\\at":
            factor, factors = self._factor(factors)
            if [each.text for each in factors[:2]] == ["!", "!"]:
                raise UnsupportedError("a double factorial is not read")
            if factors and factors[0].text == "!":
                factor, factors = forms.apply("factorial", factor), factors[1:]
            found.append(factor)
        if not found:
            raise UnsupportedError("a factor is missing")
        return ellipses.filled("prod", found) if found[1:] else found, factors

    def _evaluated(self, body: Node, bar: Node) -> Node:
        scripts = {script.op: script for script in scripts_of(bar)}
        if len(scripts) == 2 and all(script.args for script in scripts.values()):
            ends = [self.read(scripts[op].args[0].args[0]) for op in "^_"]
            variable = next((end.args[0] for end in ends if end.op == "relation"), IMPLIED)
            return forms.sub(
                *(
                    Node("at", (body, variable, end.args[-1] if end.op == "relation" else end))
                    for end in ends
                )
            )
        points = scripts["_"].args[0].args if scripts["_"].args and "^" not in scripts else ()
        if not points or any(point.op != "relation" or point.text != "=" for point in points):
            raise UnsupportedError("the bar does not say which variable takes which value")
        for point in points:
            body = Node("at", (body, *map(self.read, point.args)))
        return body

    def _factor(self, factors: Factors) -> Reached:
        first, rest = factors[0], factors[1:]
        base = base_of(first)
        if base.op == "sign":
            return self._operator(first, rest)
        if first.text == "1" and rest and opener_of(rest[0]) and rest[0].args[0].op == "relation":
            first = base = Node("symbol", text="\\mathbb{1}")
        if base.op == "symbol":
            return (
                self._function(first, rest)
                or self._constant(first, rest)
                or self._name(first, rest)
            )
        if base.op == "frac" and (variables := self._variables(base)):
            body = factors_of(base.args[0])[1:]
            if body:
                found = _derivative(self._product(self._joined(body)), variables)
                return self._raised(found, scripts_of(first)), rest
            return self._differentiated(variables, rest)
        if (
            base.op == "number"
            and rest
            and rest[0].op == "frac"
            and all(part.op == "number" for part in rest[0].args)
        ):
            parts = base, self.read(rest[0])
            return either("mixed number", forms.mul(*parts), forms.add(*parts)), rest[1:]
        if opener_of(base) == "\\lVert" or (
            opener_of(base) == "\\lvert" == opener_of(base.args[0])
        ):
            return self._norm(first), rest
        value = self._primary(base)
        kinds = [
            script.op for script in scripts_of(first) if script.text not in ("2", "-1", "\\top")
        ]
        if (
            opener_of(base) == "["
            and sorted(kinds) == ["^", "_"]
            and not forms.has(value, "T", "matrix")
        ):
            return self._evaluated(value, first), rest
        if value.text == "list" and opener_of(base) == "(" and not scripts_of(first):
            value = forms.transpose(value)  # A tuple is a point, and so a column.
        return self._raised(value, scripts_of(first)), rest

    def _primary(self, node: Node) -> Node:
        if node.op == "number":
            return node
        if node.op == "frac":
            return Node("div", tuple(map(self.read, node.args)))
        if node.op == "sqrt":
            root, *degree = map(self.read, node.args)
            return forms.power(root, Node("div", (ONE, degree[0])) if degree else forms.HALF)
        if node.op == "accent":
            inner = self.read(node.args[0])
            if node.text == "\\bar" and names.is_complex(self.usage):
                return Node("conj", (inner,))
            return forms.name(node.text + "{}(#)", inner)
        if node.op == "matrix":
            return _matrix([[self.read(cell) for cell in row.args] for row in node.args])
        if node.op == "cases":
            return Node("cases", tuple(self.read(cell) for row in node.args for cell in row.args))
        return self._group(node)

    def _group(self, group: Node) -> Node:
        opener, marks = opener_of(group), set(separators_of(group))
        first = factors_of(group.args[0])
        if opener == "[" and not marks and any(factor.text == "\\dots" for factor in first):
            entries: list[Node] = []
            rest: Factors = first
            while rest:
                entry, rest = self._factor(rest)
                entries.append(entry)
            return _matrix([entries])
        items = [self.read(item) for item in group.args]
        if any(item.op == "relation" for item in items) or not marks <= {",", "\\;", ";"}:
            raise UnsupportedError("a set, an event or a remark in brackets is not read")
        if opener == "\\langle" and len(items) == 2:
            return Node("inner", tuple(items))
        if opener == "\\langle" and not marks:
            return Node("E", (items[0], Node("measure")))
        if marks and opener in ("(", "["):
            return _matrix([[item] for item in items] if marks == {";"} else [items], is_list=True)
        if marks or not opener:
            raise UnsupportedError("a list is not a formula")
        if opener in ("\\lfloor", "\\lceil"):
            return forms.name(opener[2:] + "(#)", items[0])
        return Node("bars", (items[0],)) if opener == "\\lvert" else items[0]

    def _norm(self, written: Node) -> Node:
        group = base_of(written)
        group = group.args[0] if opener_of(group) == "\\lvert" else group
        if group.args[1:]:
            raise UnsupportedError("a norm holds a list")
        inside = self.read(group.args[0])
        kind = next((script for script in scripts_of(written) if script.op == "_"), None)
        if (
            kind is None
            and self.usage.distance("spoken of", "determinant")
            < min(20, self.usage.distance("spoken of", "norm"))
            and not self.usage.near("seen", "det")
        ):
            norm = Node("bars", (inside,))
        elif kind is None or kind.text in ("2", "F", "1"):
            norm = Node("norm", (inside,), kind.text if kind else "")
        elif kind.args and forms.is_capital(kind.text):
            weighted = forms.mul(Node("H", (inside,)), self.read(kind.args[0].args[0]), inside)
            norm = either(
                "weighted norm", forms.power(weighted, forms.HALF), forms.name("norm(#)", inside)
            )
        else:
            norm = forms.name(f"norm_{{{kind.text}}}(#)", inside)
        return self._raised(norm, [script for script in scripts_of(written) if script != kind])

    def _raised(self, value: Node, scripts: Factors) -> Node:
        for script in scripts:
            value = self._entry(value, script) if script.op == "_" else self._power(value, script)
        return value

    def _entry(self, value: Node, script: Node) -> Node:
        if script.args and script.args[0].args[0].op == "relation":
            return self._evaluated(value, Node("scripted", (script, script)))
        head = names.read_head(
            Node("scripted", (Node("symbol", text="x"), script)), False, self.usage, self.read
        )
        if head.text in ("x_{#}", "x_{#,#}"):
            return Node("entry", (value, *head.indices))
        return forms.name(f"part{head.text[1:]}(#)", *head.indices, value)

    def _power(self, value: Node, script: Node) -> Node:
        text = script.text
        is_plain_t = any(each.text == "T" for each in walk(*script.args))
        if names.is_mirror(script, self.usage) or text == "\\prime":
            return Node("T", (value,), "or power" * (is_plain_t and self.usage.near("seen", "T")))
        if text == "H" or (
            text == "\\dagger" and names.is_complex(self.usage) and not self.usage.ever("adjoints")
        ):
            return Node("H", (value,))
        if text == "*" and (names.is_complex(self.usage) or value.op != "name"):
            return Node("conj", (value,))
        if text in ("\\dagger", "+"):
            return forms.apply("pinv", value)
        mirror = text.removeprefix("-").removesuffix("/2")
        if mirror in ("T", "\\top", "H") and (mirror != "T" or value.op != "number"):
            exponent = forms.HALF if text.endswith("/2") else ONE
            raised = forms.power(value, forms.neg(exponent) if text[0] == "-" else exponent)
            mirrored = Node("H" if mirror == "H" else "T", (raised,))
            if is_plain_t and self.usage.near("seen", "T"):
                return Node(
                    "by shape", (mirrored, forms.power(value, self.read(script.args[0].args[0])))
                )
            return mirrored
        if not script.args:
            raise UnsupportedError(f"the superscript {text} is not read")
        return forms.power(
            value,
            self.read(script.args[0].args[0] if not script.args[0].args[1:] else script.args[0]),
        )

    def _name(self, symbol: Node, rest: Factors) -> Reached:
        is_called = bool(rest) and names.is_call(symbol, rest[0], self.usage)
        head = names.read_head(symbol, is_called, self.usage, self.read)
        if not is_called:
            value = forms.name(head.text, *head.indices)
            inner = head.text.removeprefix("\\bar{").removesuffix("}")
            if inner != head.text and self.usage.ever("declared complex", inner):
                value = Node("conj", (forms.name(inner),))
            return self._raised(value, head.operations), rest
        value = names.read_call(head, base_of(rest[0]), self.read)
        if head.text == "\\Gamma" and len(value.args) == 1:
            value = forms.apply("gamma", *value.args)
        is_scalar = not forms.is_bold(head.text) and not forms.is_capital(head.text)
        primes = [op for op in head.operations if set(op.text.split("\\")) == {"", "prime"}]
        if (
            primes
            and value.op == "name"
            and (is_scalar or not names.is_mirror(primes[0], self.usage))
        ):
            order = sum(prime.text.count("prime") for prime in primes)
            value = _slope(value, order, "prime")
            head = replace(head, operations=tuple(op for op in head.operations if op not in primes))
        return self._raised(value, (*head.operations, *scripts_of(rest[0]))), rest[1:]

    def _constant(self, symbol: Node, rest: Factors) -> Reached | None:
        """The symbols whose meaning is fixed, unless the document gives them another."""
        text, scripts, usage = base_of(symbol).text, scripts_of(symbol), self.usage
        below = next((script for script in scripts if script.op == "_"), None)
        above = [script for script in scripts if script.op == "^"]
        bracket = base_of(rest[0]) if rest and opener_of(base_of(rest[0])) in _BRACKETS else None
        event = bracket or (below.args[0] if below and below.args else None)
        if words.CONSTANT.match(text):
            return forms.CONSTANT, rest
        if text in words.ORDERS and bracket and not scripts and not bracket.args[1:]:
            return Node("order", (self.read(bracket.args[0]),), "o" * (text == "o")), rest[1:]
        if text in words.INDICATORS and event and [item.op for item in event.args] == ["relation"]:
            cases = ONE, self.read(event.args[0]), forms.ZERO, forms.name("\\text{otherwise}")
            return Node("cases", cases), rest[1:] if bracket else rest
        if text in words.GAUSSIANS and bracket and bracket.args[1:] and not above:
            marks = separators_of(bracket)
            if marks in (["|", ","], [";", ","], [",", ","], [","]):
                parts = tuple(map(self.read, bracket.args))
                law = Node("gaussian" if marks[1:] else "normal", parts)
                return self._raised(law, scripts_of(rest[0])), rest[1:]
        if usage.ever("declared value", head_of(symbol)) or usage.ever(
            "declared function", head_of(symbol)
        ):
            return None
        is_called = (
            bool(rest)
            and usage.near("called", head_of(symbol), 0)
            and names.is_call(symbol, rest[0], usage)
        )
        kind = ""
        if text in words.IDENTITIES or usage.ever("declared identity", text):
            kind = "identity" * (
                not usage.near("defined", text, 10)
                or text != "I"
                or usage.near("transposes", "", 10)
            )
        if text in ("\\mathbf{1}", "\\mathbb{1}") or usage.ever("declared ones", text):
            kind = "ones"
        if text in ("\\mathbf{0}", "\\mathbb{0}") or usage.ever("declared zero", text):
            sizes = _sizes(below) if below else None
            zero = Node("zeros", tuple(map(self.read, sizes))) if sizes else forms.ZERO
            return self._raised(zero, above), rest
        if kind and not is_called:
            sizes = [] if below is None else _sizes(below)
            if sizes is not None:
                return self._raised(Node(kind, tuple(map(self.read, sizes)), text), above), rest
        if text == "\\pi" and not (
            below
            or is_called
            or usage.near("defined", text)
            or usage.near("differentiated", text)
            or any(script.text in ("*", "\\star", "\\prime") for script in above)
        ):
            return self._raised(Node("pi"), above), rest
        is_unit = usage.near("imaginary", text) or text in ("\\mathrm{i}", "\\mathrm{j}")
        if is_unit and text not in self.bound and not below:
            return self._raised(Node("imaginary"), above), rest
        if text in ("e", "\\mathrm{e}") and above and not below and above[0].args:
            is_error = above[0].text in ("2", "T", "H", "\\top") and (
                usage.near("value", "e") or usage.near("called", "e")
            )
            is_label = opener_of(above[0].args[0].args[0]) in ("(", "[") and usage.near(
                "transposed", "e"
            )
            if not (is_error or is_label or above[0].text in ("T", "\\top", "\\prime", "*")):
                return self._raised(
                    forms.apply("exp", self.read(above[0].args[0].args[0])), above[1:]
                ), rest
        if text == "\\delta" and below and not is_called and not above:
            head = names.read_head(symbol, False, usage, self.read)
            if head.text == "\\delta_{#,#}" and not usage.near("defined", text):
                return Node("delta", head.indices), rest
        return None

    def _function(self, symbol: Node, rest: Factors) -> Reached | None:
        text, usage = base_of(symbol).text, self.usage
        if not rest or rest[0].text in _INFIX or (usage.ever("declared", text) and text != "d"):
            return None
        if text in words.FUNCTIONS:
            return self._applied(words.FUNCTIONS[text], symbol, rest)
        if text in words.COVARIANCES or (
            text == "V" and opener_of(rest[0]) == "[" and not usage.near("value", "V")
        ):
            return self._moment("cov", symbol, rest)
        if text in words.EXPECTATIONS or self._is_expectation(symbol, rest[0]):
            return self._moment("E", symbol, rest)
        if text == "lim":
            return self._limit(symbol, rest)
        if text in words.EXTREMA:
            return self._extremum(symbol, rest)
        is_differential = text in DIFFERENTIALS[1:] or (
            text == "d"
            and not usage.near("alone", "d")
            and not usage.ever("declared", "d")
            and not usage.near("defined", "d")
        )
        if (
            is_differential
            and not scripts_of(symbol)
            and not (opener_of(rest[0]) and rest[0].args[1:])
            and not (
                text == "d" and names.is_index(rest[0].args[0], usage)
                if opener_of(rest[0])
                else False
            )
        ):
            if is_symbol(rest[0]) and base_of(rest[0]).text not in words.FUNCTIONS:
                head = names.read_head(rest[0], False, usage, self.read)
                change = Node("differential", (forms.name(head.text, *head.indices),))
                if not rest[1:] or not names.is_call(rest[0], rest[1], usage):
                    return self._raised(change, head.operations), rest[1:]
            body, rest = self._factor(rest)
            return Node("differential", (body,)), rest
        return None

    def _is_expectation(self, symbol: Node, following: Node) -> bool:
        head, usage = head_of(symbol), self.usage
        if base_of(symbol).text not in words.LIKELY_EXPECTATIONS or any(
            s.op == "^" and s.text != "2" for s in scripts_of(symbol)
        ):
            return False
        if opener := opener_of(base_of(following)):
            is_energy = usage.near("differentiated", head) and opener == "("
            is_matrix = usage.near("transposed", base_of(symbol).text, 20) or usage.near(
                "defined", head, 20
            )
            return not (is_energy or (is_matrix and opener == "("))
        return base_of(following).text in ("log", "ln") or (
            usage.near("called", head, 20) and not usage.near("differentiated", head)
        )

    def _applied(self, function: str, symbol: Node, rest: Factors) -> Reached:
        r"""A function such as `\log`, with what it takes of the factors after it."""

        def of(*args: Node) -> Node:
            value = forms.apply(function, *args)
            if function == "logdet":
                value = forms.apply("log", forms.apply("det", *args))
            is_bare = all(script.op != "_" for script in scripts_of(symbol))
            if (
                is_bare
                and base_of(symbol).text == "log"
                and self.usage.ever("spoken of", "base of logarithms")
            ):
                value = Node("div", (value, forms.apply("log", forms.name("const_{base}"))))
            for script in scripts_of(symbol):
                if script.op == "_" and script.args and function == "log":
                    if script.text != "e":
                        value = Node(
                            "div", (value, forms.apply("log", self.read(script.args[0].args[0])))
                        )
                elif script.op == "_":
                    raise UnsupportedError(f"{function} with a subscript is not read")
                elif script.text == "-1" and function in ("sin", "cos", "tan"):
                    value = forms.apply("a" + function, *args)
                else:
                    value = self._power(value, script)
            return value

        group, scripts = base_of(rest[0]), scripts_of(rest[0])
        if opener_of(group) in _BRACKETS:
            args = [self.read(item) for item in group.args]
            if args[1:] and function != "diag":
                raise UnsupportedError(f"{function} takes one argument")
            if DOTS in args:
                args = [ellipses.table([[arg] for arg in args])]
            outside = self._raised(of(*args), scripts)
            if not scripts or args[1:]:
                return outside, rest[1:]
            inside = self._raised(args[0], scripts)
            if function in ("tr", "det", "logdet") and inside.op in ("T", "H") and rest[1:]:
                reached, rest = self._reach(rest)
                return of(forms.mul(*reached)), rest
            is_inner = (
                (function == "tr" and scripts[0].text != "2")
                or function == "logdet"
                or (function == "log" and scripts[0].text != "2")
            )
            is_numbered = scripts[0].text.isdigit()
            if (function == "log" and not is_numbered) or (
                function in ("tr", "det") and is_numbered
            ):
                return outside if is_numbered else of(inside), rest[1:]
            readings = (of(inside), outside) if is_inner else (outside, of(inside))
            return either(f"power after {function}", *readings), rest[1:]
        reached, rest = self._reach(rest, stops_at_brackets=function not in ("tr", "Re"))
        whole, short = of(forms.mul(*reached)), forms.mul(of(reached[0]), *reached[1:])
        if function not in ("log", "tr", "det", "logdet") or any(
            factor.op == "pi" for factor in reached[:2]
        ):
            return whole, rest
        if function == "log" and reached[0].op == "pow" and reached[0].args[0].op == "name":
            return short, rest
        if function == "log" and all(map(forms.is_density, reached)):
            return either(OF_DENSITIES, whole, short), rest
        is_whole = function == "tr" or reached[0].op == "number"
        return either(
            f"reach of {function}", *((whole, short) if is_whole else (short, whole))
        ), rest

    def _reach(
        self, factors: Factors, stops_at_brackets: bool = False
    ) -> tuple[list[Node], Factors]:
        """The factors up to the next function or operator."""
        first, factors = self._factor(factors)
        found = [first]
        while factors and factors[0].text == "!":
            found, factors = [forms.apply("factorial", first)], factors[1:]
        while factors and first.op not in ("fn", "either"):
            base = base_of(factors[0])
            is_function = base.text in words.FUNCTIONS or base.text in words.EXPECTATIONS
            is_bracket = opener_of(base) in _BRACKETS or base.op == "frac"
            if (
                base.op == "sign"
                or is_function
                or (stops_at_brackets and is_bracket and first.op != "number")
            ):
                break
            factor, factors = self._factor(factors)
            found.append(factor)
        return found, factors

    def _term(self, factors: Factors) -> Reached:
        r"""The rest of the term, which an operator such as `\sum` takes."""
        for index, factor in enumerate(factors):
            after = base_of(factors[index + 1]).text if factors[index + 1 :] else ""
            if index and (
                base_of(factor).text == "\\at" or (factor.text == "/" and after in _RANGES)
            ):
                return self._product(factors[:index]), factors[index:]
        if not factors:
            raise UnsupportedError("an operator has nothing to act on")
        return self._product(factors), ()

    def _moment(self, op: str, symbol: Node, rest: Factors) -> Reached:
        below = next((script for script in scripts_of(symbol) if script.op == "_"), None)
        above = [script for script in scripts_of(symbol) if script.op == "^"]
        tag, under = "", []
        if below:
            tag = "_{" + below.text.replace("#", "") + "}"
            under = [forms.name(each.text) for each in walk(below) if each.op == "symbol"]
            primed = [
                each
                for each in walk(below)
                if is_symbol(each) and [s.text for s in scripts_of(each)] == ["\\prime"]
            ]
            under += [forms.name(base_of(each).text + "^{\\prime}") for each in primed]
        group, scripts = base_of(rest[0]), scripts_of(rest[0])

        def of(*bodies: Node, given: str = "", conditions: Sequence[Node] = ()) -> Node:
            measure = Node("measure", (*conditions, *under), given + tag)
            return self._raised(Node(op, (*bodies, measure)), above)

        if opener_of(group) not in _BRACKETS:
            body, rest = self._term(rest) if op == "E" else self._factor(rest)
            return of(body), rest
        marks = separators_of(group)
        count = next((i for i, mark in enumerate(marks) if mark in ("|", ";")), len(marks)) + 1
        if count > (1 if op == "E" else 2):
            raise UnsupportedError("a moment of a list is not read")
        bodies = [self.read(item) for item in group.args[:count]]
        after = Node("group", group.args[count:], " ".join(["(", *marks[count:]]))
        given, conditions = names.read_arguments(after, self.read) if after.args else ("", [])
        outside = self._raised(of(*bodies, given=given, conditions=conditions), scripts)
        is_open = op == "E" and opener_of(group) == "(" and bodies[0].op == "add" and not given
        if is_open and rest[1:] and opener_of(base_of(rest[1])) == "(":
            whole, left = self._term(rest)
            return either(
                "reach of E", of(whole), forms.mul(outside, self._term(rest[1:])[0])
            ), left
        if is_open and scripts:
            return either("power after E", of(self._raised(bodies[0], scripts)), outside), rest[1:]
        return outside, rest[1:]

    def _limit(self, symbol: Node, rest: Factors) -> Reached:
        point = next((s.args[0].args[0] for s in scripts_of(symbol) if s.args), symbol)
        if point.op != "relation" or point.text != "\\to":
            raise UnsupportedError("the limit does not say what tends to what")
        body, rest = self._term(rest)
        return limit(body, point, self), rest

    def _extremum(self, symbol: Node, rest: Factors) -> Reached | None:
        text = base_of(symbol).text
        if (
            not scripts_of(symbol)
            and opener_of(rest[0]) in _BRACKETS
            and rest[0].args[1:]
            and text in ("max", "min")
            and set(separators_of(rest[0])) == {","}
        ):
            return forms.apply(text, *map(self.read, rest[0].args)), rest[1:]
        below = next((script for script in scripts_of(symbol) if script.op == "_"), symbol)
        variable = next((each for each in walk(*below.args) if is_symbol(each)), None)
        body, rest = self._term(rest)
        bound = self.read(variable) if variable and below != symbol else IMPLIED
        return Node("opt", (body, bound), f"{text}_{{{below.text}}}"), rest

    def _operator(self, sign: Node, rest: Factors) -> Reached:
        text = base_of(sign).text
        if text in ("\\dots", "\\infty"):
            return (DOTS if text == "\\dots" else forms.INFINITY), rest
        if text in _RANGES:
            return self._range(sign, rest)
        if text in _INTEGRALS:
            return self._integral(sign, rest)
        if text == "\\nabla" or (text == "\\partial" and scripts_of(sign)):
            return self._gradient(sign, rest)
        if text == "\\binom" and rest[1:]:
            raise UnsupportedError("a binomial coefficient is not read")
        if text == "\\%":
            return Node("div", (ONE, forms.number(100))), rest
        raise names.refuse_unknown(text)

    def _range(self, sign: Node, rest: Factors) -> Reached:
        scripts = {script.op: script for script in scripts_of(sign)}
        if "_" in scripts and not scripts["_"].args:
            raise UnsupportedError(f"the range {scripts['_'].text} is not read")
        items = list(scripts["_"].args[0].args) if "_" in scripts else []
        if "^" in scripts and not scripts["^"].args:
            raise UnsupportedError(f"the limit {scripts['^'].text} is not read")
        last = self.read(scripts["^"].args[0].args[0]) if "^" in scripts else None
        letters = [each.text for each in walk(*items) if each.op == "symbol"]
        body, rest = replace(self, bound=self.bound | set(letters[:1]))._term(rest)
        ranges, conditions = self._ranges(items, last)
        if not ranges:
            inside = [
                each for n in forms.free_names(body) for each in n.args if forms.is_plain(each)
            ]
            index = next(
                (each for each in inside if each.text not in self.bound and len(each.text) == 1),
                None,
            )
            if index is None:
                raise UnsupportedError("nothing says what the sum runs over")
            ranges = [(index, ONE, last or Node("extent"))]
        op = _RANGES[base_of(sign).text]
        outside: list[Node] = []
        while (
            op == "prod"
            and body.op == "mul"
            and body.text == "dot"
            and not forms.mentions(body.args[-1], [each[0] for each in ranges])
        ):
            outside, body = (
                [body.args[-1], *outside],
                Node("mul", body.args[:-1], "dot") if body.args[2:] else body.args[0],
            )
        for condition in conditions:
            neutral = forms.ZERO if op == "sum" else ONE
            body = Node("cases", (body, condition, neutral, forms.name("\\text{otherwise}")))
        for variable, first, final in reversed(ranges):
            body = _over(op, body, variable, first, final)
        return forms.mul(body, *outside), rest

    def _ranges(
        self, items: list[Node], last: Node | None
    ) -> tuple[list[tuple[Node, Node, Node]], list[Node]]:
        """Each variable under a sum with its limits, and the conditions on them."""
        ranges: list[tuple[Node, Node, Node]] = []
        conditions, waiting = [], []
        for item in items:
            sides = item.args if item.op == "relation" else (item,)
            signs = item.text.split() if item.op == "relation" else []
            if signs == ["\\leq", "\\leq"]:
                first, variable, final = map(self.read, sides)
                ranges.append((variable, first, final))
                continue
            lead = sides[0].args if opener_of(sides[0]) == "(" else factors_of(sides[0])
            variables = (
                [self.read(each) for each in lead] if all(map(is_symbol, lead)) else [IMPLIED]
            )
            if any(variable.op != "name" for variable in variables):
                raise UnsupportedError("the range of the sum is not read")
            new = [each for each in variables if all(each != known[0] for known in ranges)]
            waiting += new
            if not signs:
                continue
            first, final = ONE, last or Node("extent")
            if signs == ["="] and last and new:
                first = self.read(sides[1])
            elif signs == ["\\in"] and new:
                inside = [
                    forms.name(n.text)
                    for n in walk(sides[1])
                    if n.op == "symbol" and n.text in self.bound
                ]
                final = forms.name(
                    "|"
                    + "".join(n.text for n in walk(sides[1])).replace("#", "")
                    + "|"
                    + "#" * len(inside),
                    *inside,
                )
            elif signs == ["\\geq"] and new and sides[1].op == "number":
                first, final = sides[1], last or forms.INFINITY
            elif (
                signs in (["<"], ["\\leq"])
                and new
                and not last
                and (sides[1].text in self.bound or sides[1].text not in "ijkl")
            ):
                final = forms.tidy_index(
                    forms.add(self.read(sides[1]), forms.number(-(signs == ["<"])))
                )
            elif signs[0] in ("\\neq", "<", ">", "\\leq", "\\geq") and not signs[1:]:
                conditions.append(self.read(item))
            else:
                raise UnsupportedError("the range of the sum is not read")
            ranges += [(variable, first, final) for variable in waiting]
            waiting = []
        return ranges + [
            (variable, ONE, last or Node("extent")) for variable in waiting
        ], conditions

    def _integral(self, sign: Node, rest: Factors) -> Reached:
        signs = [sign]
        while rest and base_of(rest[0]).text in _INTEGRALS:
            signs, rest = [*signs, rest[0]], rest[1:]
        marks = [
            i
            for i, f in enumerate(rest[:-1])
            if f.text in DIFFERENTIALS[:3] and is_symbol(rest[i + 1])
        ]
        inner = (
            sum(base_of(factor).text in _INTEGRALS for factor in rest[: marks[0]]) if marks else 0
        )
        if not marks[inner:]:
            raise UnsupportedError("the integral does not say what it runs over")
        start = stop = marks[inner]
        variables = []
        while stop in marks:
            variables.append(self._name(rest[stop + 1], ())[0])
            stop += 2
        if rest[stop:] and (
            rest[stop].text == "\\dots" or (opener_of(rest[stop]) == "(" and start)
        ):
            raise UnsupportedError("the measure of the integral is not read")
        if start:
            before = rest[: start - (rest[start - 1].text in _TIMES)]
            body, rest = self._product(before), rest[stop:]
        else:
            body, rest = self._term(rest[stop:]) if rest[stop:] else (ONE, ())
        for position, variable in enumerate(variables):
            scripts = scripts_of(signs[-1 - position]) if position < len(signs) else ()
            limits = sorted(scripts, key=lambda script: script.op == "^")
            if variable.op != "name":
                raise UnsupportedError("the variable of the integral is not a name")
            if len(limits) == 2 and all(script.args for script in limits):
                ends = [script.args[0].args[0] for script in limits]
                ends = [end.args[1] if end.op == "relation" else end for end in ends]
                body = Node("int", (body, variable, *map(self.read, ends)))
            else:
                body = Node("int", (body, variable), "".join(script.text for script in limits))
        return body, rest

    def _variables(self, fraction: Node) -> list[Node]:
        """What a fraction differentiates by, innermost first; nothing if it is no derivative."""
        top, bottom = (self._joined(factors_of(part)) for part in fraction.args)
        if len(bottom) == 1 and opener_of(base_of(bottom[0])) == "(":
            bottom = factors_of(base_of(bottom[0]).args[0])
        mark = base_of(top[0]).text
        if mark not in DIFFERENTIALS or any(script.op == "_" for script in scripts_of(top[0])):
            return []
        if bottom[0].text != mark:
            if mark != "\\partial":
                return []
            bottom = [base_of(top[0]), *bottom]
        starts = [index for index, factor in enumerate(bottom) if factor.text == mark]
        parts = [bottom[a + 1 : b] for a, b in zip(starts, [*starts[1:], len(bottom)], strict=True)]
        if not all(parts):
            return []
        order = "".join(script.text for script in scripts_of(top[0])) or "1"
        if not order.isdigit():
            raise UnsupportedError("a derivative of symbolic order is not read")
        variables = [self._product(part) for part in parts]
        if len(variables) < int(order):
            repeated = []
            for each in variables:
                is_raised = each.op == "pow" and each.args[1].op == "number"
                repeated += [each.args[0]] * int(float(each.args[1].text)) if is_raised else [each]
            variables = (
                repeated
                if len(repeated) == int(order)
                else variables * (int(order) // len(variables))
            )
        return variables

    def _gradient(self, sign: Node, rest: Factors) -> Reached:
        below = next((script for script in scripts_of(sign) if script.op == "_"), None)
        above = "".join(script.text for script in scripts_of(sign) if script.op == "^")
        if above not in ("", "2", "T", "\\top") or not rest or (below and not below.args):
            raise UnsupportedError("this gradient is not read")
        order = 1 + (above == "2")
        if below:
            items = below.args[0].args
            items = factors_of(items[0]) if order == 2 and not items[1:] else items
            variables = [self.read(item) for item in items]
            if variables[1:] and order == 1:
                raise UnsupportedError("a gradient by several variables is not read")
            variables = variables * (order // len(variables))
            if above in ("T", "\\top"):
                variables = [forms.transpose(variables[0])]
            if variables[1:] and variables[1].op != "T":
                variables[1] = forms.transpose(variables[1])
            return self._differentiated(variables, rest)
        body, rest = self._factor(rest)
        is_transposed = body.op == "T"
        found = _slope(body.args[0] if is_transposed else body, order)
        return (
            forms.transpose(found) if is_transposed != (above in ("T", "\\top")) else found
        ), rest

    def _differentiated(self, variables: list[Node], factors: Factors) -> Reached:
        if not factors:
            raise UnsupportedError("a derivative has nothing to act on")
        first, others = self._factor(factors)
        whole, rest = self._term(factors)
        if first.op == "T" and first.args[0].op == "name" and first.args[0].args:
            # In x_0' C x_0 the later factors vary too, so the whole product is meant.
            later = whole.args[1:] if whole.op == "mul" and not forms.has(whole, "deriv") else ()
            names = forms.free_names(variables[0])
            if first.args[0] not in variables and not any(forms.mentions(f, names) for f in later):
                return forms.transpose(_derivative(first.args[0], variables)), others
        whole, short = _derivative(whole, variables), _derivative(first, variables)
        if (
            len(others) == len(rest)
            or first.op in ("T", "H", "number", "div")
            or forms.is_plain(first)
        ):
            return whole, rest
        tail = others[: len(others) - len(rest)]
        if tail[0].text == "/" or base_of(tail[0]).text == "\\at":
            return whole, rest
        after = self._product(tail[1:] if tail[0].text in _INFIX else tail)
        short = forms.mul(short, after)
        is_closed = first.op in ("name", "fn", "either") and bool(first.args)
        is_short = is_closed and (
            forms.has(after, "deriv") or not forms.mentions(after, forms.free_names(variables[0]))
        )
        return either(
            "reach of a derivative", *((short, whole) if is_short else (whole, short))
        ), rest


def limit(body: Node, tendency: Node, notation: Notation) -> Node:
    r"""The limit as in `x \to 0^+`. Where a variance tends to a value, its root does too."""
    side = "".join(script.text for script in scripts_of(tendency.args[1]) if script.text in "+-")
    variable, point = (
        notation.read(tendency.args[0]),
        notation.read(base_of(tendency.args[1]) if side else tendency.args[1]),
    )
    if variable.op == "pow" and variable.args[1] == forms.TWO:
        is_own_root = point in (forms.ZERO, forms.INFINITY)
        variable, point = variable.args[0], point if is_own_root else forms.power(point, forms.HALF)
    return Node("lim", (body, variable, point), side)


def _derivative(body: Node, variables: Sequence[Node]) -> Node:
    for variable in variables:
        is_row = variable.op in ("T", "H")
        inner = variable.args[0] if is_row else variable
        by = Node("conj", (inner,)) if variable.op == "H" else inner
        body = Node("deriv", (body, by), "row" * is_row)
    return body


def _slope(body: Node, order: int, kind: str = "") -> Node:
    """A derivative that names no variable: of a function of one argument, it is by that."""
    start = forms.call_start(body.text)
    if body.op != "name" or body.text[start:].count("#") != 1:
        if kind:
            return Node(
                "name",
                body.args,
                body.text[:start] + "^{" + "\\prime" * order + "}" + body.text[start:],
            )
        return _derivative(body, [IMPLIED, forms.transpose(IMPLIED)][:order])
    point = body.args[-1]
    if (
        forms.is_plain(point)
        and forms.letter_of(point.text) == forms.unbold(point.text)
        and not kind
    ):
        return _derivative(body, [point, forms.transpose(point)][:order])
    variable = forms.name(f"?{spelled(point)}")
    variables = [variable] * order if kind else [variable, forms.transpose(variable)][:order]
    return Node(
        "at", (_derivative(body.having(*body.args[:-1], variable), variables), variable, point)
    )


def _quotient(top: Node, bottom: list[Node]) -> Node:
    whole = Node("div", (top, forms.mul(*bottom)))
    if not bottom[1:]:
        return whole
    short = forms.mul(Node("div", (top, bottom[0])), *bottom[1:])
    is_coefficient = top.op == bottom[0].op == "number" and bottom[1].op in (
        "T",
        "add",
        "fn",
        "sum",
        "either",
        "pow",
        "norm",
    )
    is_short = is_coefficient and (bottom[1].op != "pow" or bottom[1].args[0].op != "name")
    return either(
        "reach of /",
        *((short, whole) if is_short or bottom[1].op in ("sum", "fn") else (whole, short)),
    )


def _as_fraction(factors: Factors) -> Factors:
    r"""`\partial f / \partial x` as the fraction that it is."""
    texts = [base_of(factor).text for factor in factors]
    for slash in (index for index, text in enumerate(texts[:-2]) if text == "/"):
        if texts[slash + 1] in DIFFERENTIALS and texts[slash + 1] in texts[:slash]:
            start, stop = texts.index(texts[slash + 1]), slash + 3
            while texts[stop : stop + 1] == [texts[slash + 1]]:
                stop += 2
            parts = run_of(factors[start:slash]), run_of(factors[slash + 1 : stop])
            return [*factors[:start], Node("frac", parts), *factors[stop:]]
    return ()


def _extended(before: Node, term: Node) -> Node | None:
    """A sum that goes on over the next term, if that term has the index, which is not free."""
    if before.op == "sum" and before.args[1] in forms.free_names(term):
        body = before.args[0]
        inner = _extended(body, term) or forms.add(*forms.terms_of(body), term)
        return before.having(inner, *before.args[1:])
    if before.op == "neg" and (longer := _extended(before.args[0], term)):
        return either("reach of a sum", forms.add(before, term), forms.neg(longer))
    if before.op == "mul" and (longer := _extended(before.args[-1], term)):
        return before.having(*before.args[:-1], longer)
    return None


def _over(op: str, body: Node, variable: Node, first: Node, last: Node) -> Node:
    """A sum over the values of a quantity, as in a marginal, runs over a list of those values."""
    if (
        variable.args
        and forms.is_plain(variable.args[-1])
        and last.op == "name"
        and last.text[0] == "|"
    ):
        return Node(op, (body, variable.args[-1], first, last))
    is_subscript = any(
        variable in each.args and "(" not in each.text for each in forms.free_names(body)
    )
    is_counted = last.op != "extent" and not (last.op == "name" and last.text[0] == "|")
    if not variable.args and (is_counted or is_subscript or variable.text in "ijklmnt"):
        return Node(op, (body, variable, first, last))
    index = forms.fresh(forms.name("i"), body)
    count = last if last.op != "extent" else forms.name(f"|{variable.text}|", *variable.args)
    member = Node("name", (*variable.args, index), variable.text + "^{<#>}")
    return Node(op, (forms.substitute(body, {variable: member}), index, first, count))


def _matrix(rows: list[list[Node]], is_list: bool = False) -> Node:
    if any(DOTS in row for row in rows):
        found = ellipses.table(rows)
        return Node("table", found.args, "list" * is_list)
    if len({len(row) for row in rows}) != 1:
        raise UnsupportedError("the rows of the matrix differ in length")
    return Node("matrix", tuple(Node("row", tuple(row)) for row in rows), "list" * is_list)


def _sizes(script: Node) -> Factors | None:
    r"""The sizes in the subscript of `I_n` or `1_{m \times n}`."""
    if not script.args:
        return None
    item = script.args[0].args[0]
    factors = factors_of(item)
    texts = [factor.text for factor in factors]
    if "\\times" in texts:
        at = texts.index("\\times")
        return run_of(factors[:at]), run_of(factors[at + 1 :])
    return script.args[0].args
