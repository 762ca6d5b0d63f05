"""Integrals, with their variables and limits."""

import re
from collections.abc import Sequence
from itertools import pairwise

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms, names, vocabulary as words
from eefsym.reading.meaning.forms import ONE
from eefsym.reading.meaning.notation import regions
from eefsym.reading.meaning.notation.lettering import joined
from eefsym.reading.meaning.notation.reader import Factors, FormulaReader, Reached
from eefsym.reading.meaning.notation.symbols import named
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.usage import DIFFERENTIALS, is_symbol
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, run_of, scripts_of
from eefsym.reading.tree import Node, walk

_D = Node("symbol", text="d")
_LAWS = ("\\mu", "\\nu", "\\pi", *"FGHPQ")
_HALF_LINE = re.compile(r"R[_^]\{\+\}")
_SPACE = re.compile(r"R(e|\^\{[^{}+]*\})?")  # as the reals are spelled without their font


def integral(reader: FormulaReader, sign: Node, rest: Factors) -> Reached:
    signs, rest = [sign], _without_brackets(reader, rest)
    while rest and base_of(rest[0]).text in (*words.INTEGRALS, "\\dots"):
        signs, rest = [*signs, *rest[: rest[0].text != "\\dots"]], rest[1:]
    rest = _with_differential(reader, signs, rest)
    marks = [
        i for i, f in enumerate(rest[:-1]) if f.text in DIFFERENTIALS[:3] and is_symbol(rest[i + 1])
    ]
    inner = (
        sum(base_of(factor).text in words.INTEGRALS for factor in rest[: marks[0]]) if marks else 0
    )
    if not marks[inner:]:
        raise UnsupportedError("the integral does not say what it runs over")
    start = stop = marks[inner]
    variables = []
    while stop in marks:
        variables.append(named(reader, rest[stop + 1], ())[0])
        stop += 2
    measure = ""
    if rest[stop:] and len(variables) == 1 and _is_measure(variables[0], rest[stop]):
        measure, variables = variables[0].text, [reader.read(rest[stop].args[0])]
        stop += 1
    if rest[stop:] and (rest[stop].text == "\\dots" or (opener_of(rest[stop]) == "(" and start)):
        raise UnsupportedError("the measure of the integral is not read")
    if start:
        before = rest[: start - (rest[start - 1].text in words.TIMES)]
        body, rest = reader.product(before), rest[stop:]
    else:
        body, rest = reader.term(rest[stop:]) if rest[stop:] else (ONE, ())
    for position, variable in enumerate(variables):
        scripts = scripts_of(signs[-1 - position]) if position < len(signs) else ()
        limits = sorted(scripts, key=lambda script: script.op == "^")
        if variable.op != "name":
            raise UnsupportedError("the variable of the integral is not a name")
        if ends := _ends(limits):
            if time := _time_of(variable):
                measure, variable = forms.stem_of(variable.text), time
            if measure and forms.letter_of(measure) not in _LAWS:
                # The steps of a process are random, so they stand in the body as a name.
                body = forms.mul(body, forms.name(f"d{measure}(#)", variable))
            if not any(name.text.startswith("\\delta") for name in forms.free_names(body)):
                ends = [_without_side(end) for end in ends]
            body = Node("int", (body, variable, *map(reader.read, ends)), measure)
        else:
            region = "".join(script.text for script in limits)
            is_whole = region == forms.unbold(variable.text) or _SPACE.fullmatch(region)
            contour = "closed " * (base_of(sign).text == "\\oint")
            letters = [each for script in limits for each in regions.letters_of(script, variables)]
            if letters and not is_whole:
                body = forms.mul(regions.membership(variable, letters), body)
            body = Node("int", (body, variable), measure + contour + region * (not is_whole))
    return body, rest


def _ends(limits: Sequence[Node]) -> Sequence[Node]:
    """The two limits, which may be written as an interval or as the positive reals."""
    if not all(script.args for script in limits):
        return ()
    items = [script.args[0].args[0] for script in limits]
    if len(items) != 1:
        return [item.args[1] if item.op == "relation" else item for item in items]
    if _HALF_LINE.fullmatch(limits[0].text):
        return forms.ZERO, Node("sign", text="\\infty")
    return items[0].args if items[0].text in ("[ ,", "( ,") else ()


def _without_side(end: Node) -> Node:
    """Without an impulse, it makes no difference that a limit is `0^-`."""
    return base_of(end) if [script.text for script in scripts_of(end)] in (["+"], ["-"]) else end


def _time_of(process: Node) -> Node | None:
    """The s of `dW_s`."""
    found = re.fullmatch(r".*_\{([stu])\}", spelled(process))
    return forms.name(found[1]) if found and forms.is_capital(process.text) else None


def _with_differential(reader: FormulaReader, signs: Factors, factors: Factors) -> Factors:
    r"""The factors with a plain `dx`, for `\frac{dx}{x}`, `d^3x`, `P(dx)` or no differential."""
    if _count_differentials(factors):
        return factors
    for at, factor in enumerate(factors):
        before, after = factors[:at], factors[at + 1 :]
        top = factors_of(factor.args[0]) if factor.op in ("frac", "group") else ()
        if top[1:] and _count_differentials(top[-2:]):
            if factor.op == "frac" and not _count_differentials(factors_of(factor.args[1])):
                fraction = factor.having(run_of(top[:-2] or [ONE]), factor.args[1])
                return [*before, fraction, *after, *top[-2:]]
            if factor.text == "(" and len(top) == 2 and before and before[-1].op == "symbol":
                return [*before[:-1], top[0], before[-1], factor.having(top[1]), *after]
        is_raised = [script.op for script in scripts_of(factor)] == ["^"]
        if is_raised and _count_differentials([base_of(factor), *after[:1]]):
            return [*before, base_of(factor), *after]
    if signs[1:] or any(each.text in (*DIFFERENTIALS, *words.INTEGRALS) for each in walk(*factors)):
        return factors
    variable = _unsaid_variable(reader, signs[0], factors)
    return [*factors, _D, variable] if variable else factors


def _unsaid_variable(reader: FormulaReader, sign: Node, factors: Factors) -> Node | None:
    """With no differential, the variable is the name below the sign, or else the one letter on
    which functions are called, or else the one over which other integrals nearby run."""
    limits, inside = scripts_of(sign), list(walk(*factors))
    below = limits[0].args[0].args[0] if len(limits) == 1 and limits[0].args else sign
    if is_symbol(below) and below in inside and not forms.is_capital(base_of(below).text):
        return below
    runs = (node for node in walk(run_of(factors)) if node.op == "run") if factors else ()
    points = {
        base_of(bracket).args[0]
        for run in runs
        for head, bracket in pairwise(run.args)
        if is_symbol(head)
        and base_of(head).text not in words.FUNCTIONS
        and names.is_call(head, bracket, reader.usage)
    }
    if len(points) != 1 or any(point.op != "symbol" for point in points):
        letters = {each for each in inside if each.op == "symbol"}.difference(walk(*limits))
        points = {each for each in letters if reader.usage.near("integrated", each.text, 10)}
    return points.pop() if len(points) == 1 else None


def _count_differentials(factors: Factors) -> int:
    return sum(a.text in DIFFERENTIALS[:3] and is_symbol(b) for a, b in pairwise(factors))


def _without_brackets(reader: FormulaReader, factors: Factors) -> Factors:
    """The factors, with a last `d(x)` as `dx`."""
    is_bracketed = factors[2:] and factors[-2].text in DIFFERENTIALS[:3] and factors[-1].text == "("
    inside = joined(reader, factors_of(factors[-1].args[0])) if is_bracketed else ()
    return [*factors[:-1], *inside] if len(inside) == 1 and is_symbol(inside[0]) else factors


def _is_measure(name: Node, bracket: Node) -> bool:
    r"""Whether this is the `\mu(x)` of `d\mu(x)`."""
    is_called = opener_of(bracket) == "(" and not bracket.args[1:] and is_symbol(bracket.args[0])
    is_named = forms.letter_of(name.text) in (*_LAWS, *"BW")
    return is_called and is_named


def with_whole_integrands(terms: Factors) -> Factors:
    r"""The terms of a sum, with `\int a + b \, dx` as one."""
    for start, term in enumerate(terms):
        factors = factors_of(term.args[0] if term.op == "minus" else term)
        if _balance(factors) != 1:
            continue
        at = max(i for i, each in enumerate(factors) if base_of(each).text in words.INTEGRALS)
        for stop, later in enumerate(terms[start + 1 :], start + 1):
            ending = factors_of(later.args[0] if later.op == "minus" else later)
            if _balance(ending) == -1 and ending[2:] and factors[at + 1 :]:
                last = run_of(ending[:-2])
                last = later.having(last) if later.op == "minus" else last
                inside = Node("sum", (run_of(factors[at + 1 :]), *terms[start + 1 : stop], last))
                whole = run_of([*factors[: at + 1], Node("group", (inside,), "("), *ending[-2:]])
                whole = term.having(whole) if term.op == "minus" else whole
                return with_whole_integrands([*terms[:start], whole, *terms[stop + 1 :]])
            if _balance(ending):
                break
    return terms


def _balance(factors: Factors) -> int:
    """How many more integral signs than differentials there are."""
    signs = sum(base_of(each).text in words.INTEGRALS for each in factors)
    return signs - _count_differentials(factors)
