r"""Functions such as `\log` and `\max`, and how far they reach without brackets."""

from collections.abc import Sequence
from functools import partial

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import ellipses, forms, names, vocabulary as words
from eefsym.reading.meaning.forms import DOTS, IMPLIED
from eefsym.reading.meaning.notation import regions
from eefsym.reading.meaning.notation.moments import is_expectation, moment
from eefsym.reading.meaning.notation.reader import Factors, FormulaReader, Reached, either
from eefsym.reading.meaning.notation.scripts import powered, raised
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.usage import DIFFERENTIALS, is_symbol
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, scripts_of, separators_of
from eefsym.reading.tree import Node, replace, rewrite, walk

OF_DENSITIES = "reach of log over densities"
_WAVES = frozenset("sin cos tan cot sec csc sinh cosh tanh coth sech csch".split())
_ANGLES = frozenset(r"\theta \vartheta \phi \varphi \psi \alpha \beta \gamma \delta q".split())
_APPROACHES = {"\\downarrow": "+", "\\searrow": "+", "\\uparrow": "-", "\\nearrow": "-"}


def function_of(reader: FormulaReader, symbol: Node, rest: Factors) -> Reached | None:
    text, usage = base_of(symbol).text, reader.usage
    if not rest or rest[0].text in words.INFIX or (usage.ever("declared", text) and text != "d"):
        return None
    if text in words.FUNCTIONS:
        return _applied(reader, words.FUNCTIONS[text], symbol, rest)
    if text in words.COVARIANCES or (
        text == "V" and opener_of(rest[0]) == "[" and not usage.near("value", "V")
    ):
        return moment(reader, "cov", symbol, rest)
    if text in words.EXPECTATIONS or is_expectation(reader, symbol, rest[0]):
        return moment(reader, "E", symbol, rest)
    if text == "lim":
        return _limit(reader, symbol, rest)
    if text in words.EXTREMA:
        return _extremum(reader, symbol, rest)
    is_differential = text in DIFFERENTIALS[1:] or (
        text == "d"
        and not usage.ever("declared", "d")
        and (
            usage.near("differential", "", 0)
            or not (usage.near("alone", "d") or usage.near("defined", "d"))
        )
    )
    if (
        is_differential
        and not scripts_of(symbol)
        and not (opener_of(rest[0]) and rest[0].args[1:])
        and not (
            text == "d" and names.is_index(rest[0].args[0], usage) if opener_of(rest[0]) else False
        )
    ):
        if is_symbol(rest[0]) and base_of(rest[0]).text not in words.FUNCTIONS:
            head = names.read_head(rest[0], False, usage, reader.read)
            change = Node("differential", (forms.name(head.text, *head.indices),))
            if not rest[1:] or not names.is_call(rest[0], rest[1], usage):
                return raised(reader, change, head.operations), rest[1:]
        body, rest = reader.factor(rest)
        return Node("differential", (body,)), rest
    return None


def _applied(reader: FormulaReader, function: str, symbol: Node, rest: Factors) -> Reached:
    r"""A function such as `\log`, with what it takes of the factors after it."""

    def of(*args: Node) -> Node:
        value = forms.apply(function, *args)
        if function == "adj":
            value = forms.mul(forms.apply("det", *args), forms.power(args[0], forms.MINUS_ONE))
        if function == "diag" and (listed := _members(args, reader)):
            value = forms.apply("diag", listed)
        if function == "sqrt":
            value = forms.power(args[0], forms.HALF)
        if function == "logdet":
            value = forms.apply("log", forms.apply("det", *args))
        is_bare = all(script.op != "_" for script in scripts_of(symbol))
        if is_bare and base_of(symbol).text == "lg":  # to the base 2 or 10
            value = Node("div", (value, forms.apply("log", forms.name("const_{lg}"))))
        elif (
            is_bare
            and base_of(symbol).text == "log"
            and reader.usage.ever("spoken of", "base of logarithms")
        ):
            value = Node("div", (value, forms.apply("log", forms.name("const_{base}"))))
        for script in scripts_of(symbol):
            if script.op == "_" and script.args and function == "log":
                if script.text != "e":
                    value = Node(
                        "div", (value, forms.apply("log", reader.read(script.args[0].args[0])))
                    )
            elif script.op == "_":
                raise UnsupportedError(f"{function} with a subscript is not read")
            elif script.text == "\\prime" and not args[1:]:
                point = forms.name(f"?{spelled(args[0])}")
                inner = Node("deriv", (replace(value, {args[0]: point}), point))
                value = Node("at", (inner, point, args[0]))
            elif script.text == "-1" and function in ("sin", "cos", "tan"):
                value = forms.apply("a" + function, *args)
            else:
                value = powered(reader, value, script)
        return value

    group, scripts = base_of(rest[0]), scripts_of(rest[0])
    if opener_of(group) in words.BRACKETS:
        args = [reader.read(item) for item in group.args]
        if args[1:] and function != "diag":
            raise UnsupportedError(f"{function} takes one argument")
        if args == [DOTS]:
            raise UnsupportedError("the dots stand for something that is left out")
        if DOTS in args:
            args = [ellipses.table([[arg] for arg in args])]
        outside = raised(reader, of(*args), scripts)
        if not scripts or args[1:]:
            return outside, rest[1:]
        inside = raised(reader, args[0], scripts)
        if function in ("tr", "det", "logdet") and inside.op in ("T", "H") and rest[1:]:
            reached, rest = _reach(reader, rest)
            return of(forms.mul(*reached)), rest
        is_inner = (
            (function == "tr" and scripts[0].text != "2")
            or function == "logdet"
            or (function == "log" and scripts[0].text != "2")
        )
        is_numbered = scripts[0].text.isdigit()
        if is_numbered and function in _WAVES and args[0].op != "add":
            return outside, rest[1:]  # For the other reading, sin(x)^2 would need no brackets.
        if (function == "log" and not is_numbered) or (function in ("tr", "det") and is_numbered):
            return outside if is_numbered else of(inside), rest[1:]
        readings = (of(inside), outside) if is_inner else (outside, of(inside))
        return either(f"power after {function}", *readings), rest[1:]
    reached, rest = _reach(reader, rest, stops_at_brackets=function not in ("tr", "Re"))
    if function == "log":
        reached, rest = _with_likelihood(reader, reached, rest)
    whole, short = of(forms.mul(*reached)), forms.mul(of(reached[0]), *reached[1:])
    if function == "log" and (is_whole := _is_likelihood(reached)) is not None:
        return either(OF_DENSITIES, *((whole, short) if is_whole else (short, whole))), rest
    if function in _WAVES and reached[1:] and forms.letter_of(reached[0].text or "?") in _ANGLES:
        is_short = any(map(_is_no_part_of_an_angle, reached[1:]))
        return either("reach of a wave", *((short, whole) if is_short else (whole, short))), rest
    if function not in ("log", "tr", "det", "logdet") or any(
        factor.op == "pi" for factor in reached[:2]
    ):
        return whole, rest
    if function == "log" and reached[0].op == "pow" and reached[0].args[0].op == "name":
        return short, rest
    is_whole = function == "tr" or reached[0].op == "number"
    return either(f"reach of {function}", *((whole, short) if is_whole else (short, whole))), rest


def _is_no_part_of_an_angle(factor: Node) -> bool:
    r"""As the last factors of `\cos\theta \dot\theta` and `\sin\phi \, dr` are not."""
    texts = [name.text for name in forms.free_names(factor)]
    return factor.op == "differential" or any("dot{" in t or forms.is_bold(t) for t in texts)


def _members(args: Sequence[Node], reader: FormulaReader) -> Node | None:
    r"""The column of the `\lambda_i`, which is what `diag(\lambda_i)` holds."""
    names = forms.free_names(args[0]) if len(args) == 1 and not forms.has(args[0], "table") else ()
    indices = {arg for name in names for arg in name.args if name.text.endswith("_{#}")}
    if len(indices) != 1 or (index := indices.pop()).text not in "ij" or not forms.is_plain(index):
        return None
    is_array = any(forms.is_bold(name.text) or forms.is_capital(name.text) for name in names)
    if is_array or index.text in reader.bound or any(_is_mirrored(n, reader) for n in names):
        return None
    column = forms.fresh(forms.name("j"), args[0])
    return Node("table", (args[0], index, forms.extent_of(index), column, forms.ONE))


def _is_mirrored(name: Node, reader: FormulaReader) -> bool:
    return reader.usage.near("transposed", forms.stem_of(name.text))


def _with_likelihood(
    reader: FormulaReader, reached: list[Node], rest: Factors
) -> tuple[list[Node], Factors]:
    r"""A logarithm goes on over the factors of a likelihood: `\exp`, `\prod`, or `(1 - p)^y`."""
    while rest and not any(each.op == "either" or each.text == "log" for each in reached):
        base = base_of(rest[0])
        is_power = opener_of(base) in words.BRACKETS and rest[0] != base
        if not (is_power or base.text in ("exp", "\\prod") or base.op == "binom"):
            break
        factor, later = reader.factor(rest)
        if is_power and not _is_of_a_likelihood(factor):
            break
        reached, rest = [*reached, factor], later
    return reached, rest


def _is_of_a_likelihood(factor: Node) -> bool:
    if factor.op == "pow":
        return bool(forms.free_names(factor.args[1]))
    return factor.op in ("prod", "gaussian") or factor.text == "exp" or _is_chance(factor)


def _is_chance(factor: Node) -> bool:
    is_policy = (
        factor.op == "name" and forms.letter_of(factor.text) == "\\pi" and "(" in factor.text
    )
    return is_policy or forms.is_density(factor)


def _is_likelihood(factors: list[Node]) -> bool | None:
    """Whether custom puts all of these factors under a logarithm; None where it says nothing."""
    first, *others = factors
    if others and all(map(_is_of_a_likelihood, others)):
        is_weighted = first.op == "name" and any(first in each.args for each in others)
        is_base = forms.is_plain(first) or first.op == "number"
        return not (is_weighted or (is_base and others[0].op in ("fn", "pow")))
    if others and first.op == "T":
        return True
    return False if others and _is_chance(first) else None


def _reach(
    reader: FormulaReader, factors: Factors, stops_at_brackets: bool = False
) -> tuple[list[Node], Factors]:
    """The factors up to the next function or operator."""
    first, factors = reader.factor(factors)
    found = [first]
    is_frequency = first.op == "name" and forms.letter_of(first.text).lower() == "\\omega"
    stops_at_brackets &= not is_frequency  # as in \cos \omega (t - s)
    while factors and factors[0].text == "!":
        found, factors = [forms.apply("factorial", first)], factors[1:]
    while factors and first.op not in ("fn", "either"):
        base = base_of(factors[0])
        is_function = base.text in words.FUNCTIONS or base.text in words.EXPECTATIONS
        is_bracket = opener_of(base) in words.BRACKETS or base.op == "frac"
        if (
            base.op == "sign"
            or is_function
            or (stops_at_brackets and is_bracket and first.op != "number")
        ):
            break
        factor, factors = reader.factor(factors)
        found.append(factor)
    return found, factors


def _limit(reader: FormulaReader, symbol: Node, rest: Factors) -> Reached:
    point = next((s.args[0].args[0] for s in scripts_of(symbol) if s.args), symbol)
    if any(group.args[1:] for script in scripts_of(symbol) for group in script.args):
        raise UnsupportedError("a limit in several variables is not read")
    arrow = factors_of(point)
    if len(arrow) == 3 and arrow[1].text in _APPROACHES:
        side = Node("^", text=_APPROACHES[arrow[1].text])
        point = Node("relation", (arrow[0], Node("scripted", (arrow[2], side))), "\\to")
    elif point != symbol and point.op == "symbol" and point.text in "kmnN":
        point = Node("relation", (point, Node("sign", text="\\infty")), "\\to")
    if point.op != "relation" or point.text != "\\to":
        raise UnsupportedError("the limit does not say what tends to what")
    body, rest = reader.term(rest)
    return limit(body, point, reader), rest


def _extremum(reader: FormulaReader, symbol: Node, rest: Factors) -> Reached | None:
    text = base_of(symbol).text
    if (
        not scripts_of(symbol)
        and opener_of(group := base_of(rest[0])) in words.BRACKETS
        and group.args[1:]
        and text in ("max", "min")
        and set(separators_of(group)) == {","}
    ):
        items = [reader.read(item) for item in group.args]
        value = forms.apply(text, *items)
        if DOTS in items:
            value = forms.name(f"{text}(#)", ellipses.table([[item] for item in items]))
        return raised(reader, value, scripts_of(rest[0])), rest[1:]
    below = next((script for script in scripts_of(symbol) if script.op == "_"), symbol)
    variable = next((each for each in walk(*below.args) if is_symbol(each)), None)
    body, rest = reader.term(rest)
    bound = reader.read(variable) if variable and below != symbol else IMPLIED
    if bound != IMPLIED and forms.has(below, "relation"):
        letters = [
            each
            for each in regions.letters_of(below, [bound, *bound.args])
            if each.text in (*"ijkt", *reader.bound)
            or reader.usage.near("differentiated", each.text, 0)
        ]
        body = forms.add(body, regions.membership(bound, letters)) if letters else body
    return Node("opt", (body, bound), f"{text}_{{{below.text}}}"), rest


def limit(body: Node, tendency: Node, reader: FormulaReader) -> Node:
    r"""The limit as in `x \to 0^+`. Where a variance tends to a value, its root does too."""
    side = "".join(script.text for script in scripts_of(tendency.args[1]) if script.text in "+-")
    variable, point = (
        reader.read(tendency.args[0]),
        reader.read(base_of(tendency.args[1]) if side else tendency.args[1]),
    )
    if variable.op == "pow" and variable.args[1] == forms.TWO:
        is_own_root = point in (forms.ZERO, forms.INFINITY)
        variable, point = variable.args[0], point if is_own_root else forms.power(point, forms.HALF)
    is_count = point == forms.INFINITY and forms.has(body, "sum", "prod")
    if not (is_count and forms.is_plain(variable)):
        return Node("lim", (body, variable, point), side)
    # The limit of partial sums is what a series means.
    terms = [rewrite(term, partial(_to_infinity, variable)) for term in forms.terms_of(body)]
    series = [term for term in terms if variable not in forms.free_names(term)]
    pairs = zip(forms.terms_of(body), terms, strict=True)
    others = [old for old, new in pairs if new not in series]
    return forms.add(*[Node("lim", (forms.add(*others), variable, point))] * bool(others), *series)


def _to_infinity(count: Node, total: Node) -> Node:
    form = forms.linear_form(total.args[3]) if total.op in ("sum", "prod") else None
    is_partial = form is not None and form[count] == 1 and set(form) <= {count, None}
    return total.having(*total.args[:3], forms.INFINITY) if is_partial else total
