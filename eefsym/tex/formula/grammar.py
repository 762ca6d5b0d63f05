"""The grammar of a formula, over the terminals that `terminals` makes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from eefsym.errors import UnsupportedError
from eefsym.tex.layout.atoms import Atoms

# Conflicts are resolved by shifting, so an OPERATOR reaches to the end of its term.
_GRAMMAR = r"""
    sum: (term | signed) signed*
    signed: SIGN term | SIGN signed
    ?term: quotient | term OTIMES quotient -> kronecker
    ?quotient: product
        | quotient TIMES product -> times
        | quotient TIMES signed -> times
        | quotient _SLASH product -> divide
    product: factor+
    ?factor: scripted
        | FUNCTION factor -> function
        | OPERATOR quotient -> operator
    ?scripted: primary
        | scripted SUP -> superscript
        | scripted SUB -> subscript
        | scripted _BANG -> factorial
    ?primary: NAME -> name
        | NUMBER -> number
        | LAW -> law
        | _OPEN sum (_COMMA sum)* _CLOSE -> group
        | _LANGLE sum _COMMA sum _RANGLE -> inner_product
        | _LBAR sum _RBAR -> bars
        | _LNORM sum RNORM -> norm
        | _FRACTION _OPEN sum _CLOSE _OPEN sum _CLOSE -> fraction
        | ROOT _OPEN sum _CLOSE -> root
        | _CONJUGATE _OPEN sum _CLOSE -> conjugate
        | _MATRIX row+ _CLOSE -> matrix
        | CASES -> cases
    row: _ROW sum (_COMMA sum)*

    %declare SIGN OTIMES TIMES _SLASH FUNCTION OPERATOR SUP SUB NAME NUMBER LAW _OPEN _CLOSE
    %declare _COMMA _LANGLE _RANGLE _LBAR _RBAR _LNORM RNORM _FRACTION ROOT _CONJUGATE _MATRIX
    %declare _ROW CASES _BANG
"""


@dataclass(frozen=True)
class Operator:
    """A function or a prefix operator with its scripts. `arguments` are left to it to read."""

    name: str
    sub: Atoms = ()
    sups: tuple[Atoms, ...] = ()
    arguments: tuple[Atoms, ...] = ()


def terminal(kind: str, shown: str, value: Any = None) -> Token:
    """A terminal that prints as `shown` in errors, and carries `value` to the tree."""
    token = Token(kind, shown)
    token.value = value
    return token


def payload(tree: Tree, index: int = 0) -> Any:
    """What the terminal at `index` among a rule's children carries."""
    return cast(Token, tree.children[index]).value


class _Ready(Lexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, terminals: Any) -> Iterator[Token]:  # type: ignore[override]
        return iter(terminals)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", lexer=_Ready)


def parse(terminals: list[Token]) -> Tree:
    try:
        return _parser().parse(terminals)  # type: ignore[arg-type]
    except UnexpectedToken as error:
        if error.token.type != "$END":
            raise UnsupportedError(f"did not expect {error.token} here") from None
        if not terminals:
            raise UnsupportedError("a side is empty") from None
        unclosed = error.expected & {"_CLOSE", "_RBAR", "RNORM", "_RANGLE"}
        what = "a bracket is not closed" if unclosed else f"the formula ends at {terminals[-1]}"
        raise UnsupportedError(what) from None
