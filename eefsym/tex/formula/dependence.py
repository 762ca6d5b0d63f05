"""What may move with a variable, though no definition says so.

A derivative, a limit, a substitution and an expectation each vary some symbols and hold the rest
fixed. That is refused wherever the document suggests that one of the rest moves too.
"""

import re
from collections.abc import Collection, Iterator

import sympy as sp

from eefsym.errors import UnsupportedError
from eefsym.tex.formula.scope import Function, Scope, is_symbol, symbols_in
from eefsym.tex.layout import vocabulary as words

_NO_LETTERS = {*words.FONTS, *words.ACCENTS}


def check_fixed(scope: Scope, value: sp.Basic, variables: Collection[sp.Basic]) -> None:
    """Refuse to vary `variables` in `value` unless it is plain what stays fixed."""
    scope.check_varies(scope.reach(value), set(variables))
    others = [s for s in scope.reach(value, stop=variables) if s not in variables]
    for variable in variables:
        # With x = m + e, a function q(x | m) can hold m fixed, since e takes up the change.
        has_slack = _fellow_arguments(scope, value, variable) and set(scope.free(variable)) - set(
            others
        )
        sources = scope.free(variable) if variable in scope.definitions and not has_slack else ()
        for symbol in others:
            if symbol in scope.definitions and _is_data(scope, value, symbol, variable):
                raise UnsupportedError(f"{symbol} may be held fixed, or vary with {variable}")
            is_tied = symbol in sources or _is_tied(scope, symbol, variable)
            if is_tied or _follows(scope, symbol, variable):
                raise UnsupportedError(f"{symbol} may vary with {variable}, in an unknown way")


def check_constant(scope: Scope, value: sp.Basic, random: Collection[sp.Basic]) -> None:
    """Refuse an expectation in which a symbol with no law may be random."""
    others = [s for s in scope.free(value) if s not in scope.laws and s not in random]
    for symbol in others:
        if symbol in scope.of_unknown_law or any(_follows(scope, symbol, r) for r in random):
            raise UnsupportedError(f"{symbol} may be random, and has no declared law")
    for relation in scope.stated(value):
        tied = scope.free(relation)
        named = [name for name, _ in _solved(relation) if name in tied and name not in random]
        if set(tied) & set(random) and set(named or tied) & set(scope.free(value)):
            raise UnsupportedError(
                f"an expectation cannot use {relation}, which is on random symbols"
            )


def letters(text: str) -> list[str]:
    r"""The letters in a name or a formula. Three or more in a run are a word, and are left out.

    >>> letters(r"\hat{x}_{ik}^{true}(\theta)")
    ['x', 'i', 'k', '\\theta']
    """
    runs = [run for run in re.findall(r"\\?[a-zA-Z]+", text) if run not in _NO_LETTERS]
    return [x for run in runs for x in ([run] if run[0] == "\\" else "" if run[2:] else run)]


def indices(symbol: sp.Basic) -> list[str]:
    """The letters in the scripts and the arguments of a symbol's name."""
    return letters("".join(re.split(r"[_^(\[]", symbol.name, maxsplit=1)[1:]))


def is_entry(part: sp.Basic, whole: sp.Basic) -> bool:
    """Whether the names suggest that a scalar, such as x_1, is an entry of a vector or matrix."""
    found = re.fullmatch(rf"(.+?)[_\[(]\{{?([\d,{words.INDEX_LETTERS}]{{1,3}})[\])}}]", part.name)
    if not found or part.is_Matrix or not whole.is_Matrix:
        return False
    return whole.name in (found[1], found[1].upper() if found[2][1:] else "")


def _follows(scope: Scope, symbol: sp.Basic, variable: sp.Basic) -> bool:
    """Whether a symbol with no definition is, by its name or shape, a function of the variable."""
    if symbol in scope.definitions or symbol in scope.sizes:
        return False
    if symbol.is_Matrix and variable in symbols_in(symbol):
        return True
    if symbol in scope.families:
        owner = scope.families[symbol]
        own = set(indices(owner)) - set(words.INDEX_LETTERS)
        return variable in scope.reach(owner) or bool(own.intersection(letters(variable.name)[:1]))
    named = {*indices(symbol), *scope.arguments.get(symbol, ())}
    named.update(letter for name, letter in scope.differentiated if name == symbol.name)
    is_part = is_entry(symbol, variable) or is_entry(variable, symbol)
    return is_part or bool(named.intersection(letters(variable.name)[:1]))


def _is_tied(scope: Scope, symbol: sp.Basic, variable: sp.Basic) -> bool:
    """Whether an equation that is given or supposed gives one of the two by the other."""
    for relation in scope.stated(variable):
        for name, body in _solved(relation):
            if name == symbol and variable in scope.reach(body):
                return True
            if name == variable and scope.free(body) == [symbol]:
                return True
    return False


def _fellow_arguments(scope: Scope, value: sp.Basic, variable: sp.Basic) -> set[sp.Basic]:
    """The other arguments of the functions of the variable that the value uses."""
    used = scope.reach(value)
    functions = (m for m in scope.meanings.values() if isinstance(m, Function) and m.symbol in used)
    return {p for f in functions if variable in f.parameters for p in f.parameters}


def _solved(relation: sp.Basic) -> Iterator[tuple[sp.Basic, sp.Basic]]:
    """A symbol that stands alone on one side of an equation, and the other side."""
    if isinstance(relation, sp.Eq):
        yield from (pair for pair in (relation.args, relation.args[::-1]) if is_symbol(pair[0]))


def _is_data(scope: Scope, value: sp.Basic, symbol: sp.Basic, variable: sp.Basic) -> bool:
    """Whether a defined symbol may be an observation, whose definition is only its model.

    After x = H t + w, the x in |x - H t|^2 is one: the formula repeats the term H t, and has no w.
    After r = y - H t, the r in |r|^2 is not.
    """
    body = scope.definitions[symbol]
    outside = set(scope.reach(value, stop=[symbol]))
    if variable not in scope.reach(body) or variable not in outside:
        return False
    if symbol in _fellow_arguments(scope, value, variable):
        return True
    if symbol.is_Matrix and symbol.rows == symbol.cols:  # a covariance, such as K + s I
        return False
    unseen = set(scope.free(body)) - outside
    terms = body.args if isinstance(body, sp.Add) else [body]
    moving = [term for term in terms if variable in scope.reach(term)]
    return bool(unseen & scope.laws.keys() or (unseen and set(scope.free(*moving)) <= outside))
