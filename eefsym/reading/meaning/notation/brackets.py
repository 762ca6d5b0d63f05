"""Numbers, fractions, roots, matrices, and what a pair of brackets or bars means."""

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import ellipses, forms, gaps, names
from eefsym.reading.meaning.forms import DOTS, ONE
from eefsym.reading.meaning.notation.reader import Factors, FormulaReader, either
from eefsym.reading.meaning.notation.scripts import is_a_weight, raised
from eefsym.reading.meaning.usage import NEAR, Usage, is_lone
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, scripts_of, separators_of
from eefsym.reading.tree import Node, replace
from eefsym.tex.layout.vocabulary import EQUALS, INEQUALITIES

OWN_NORM = "norm(#)"
_NORMS = {
    **dict.fromkeys(("F", "Fro", "fro", "Frob"), "F"),
    **{spelling: order for order in "12" for spelling in (order, f"\\ell_{{{order}}}")},
    **dict.fromkeys(("\\infty", "\\ell_{\\infty}"), "inf"),
}
_DITTOS = ("*", "\\star", "\\cdot", "\\bullet")
_NORM = Node("symbol", text="norm")
_TESTS = EQUALS | INEQUALITIES | {"\\in", "\\notin"}
_TIMES = Node("sign", text="\\times")


def primary(reader: FormulaReader, node: Node) -> Node:
    if node.op == "number":
        return node
    if node.op == "frac":
        return Node("div", tuple(map(reader.read, node.args)))
    if node.op == "binom":
        return _binomial(*map(reader.read, node.args))
    if node.op == "sqrt":
        root, *degree = map(reader.read, node.args)
        return forms.power(root, Node("div", (ONE, degree[0])) if degree else forms.HALF)
    if node.op == "accent":
        inner = reader.read(node.args[0])
        if node.text == "\\bar" and names.is_complex(reader.usage):
            return Node("conj", (inner,))
        return forms.name(node.text + "{}(#)", inner)
    if node.op == "matrix":
        rows = [
            [_cell(reader, node, i, j) for j in range(len(row.args))]
            for i, row in enumerate(node.args)
        ]
        if _may_be_binomial(rows, reader.usage):
            return either("column or binomial", _binomial(*rows[0], *rows[1]), _matrix(rows))
        return _matrix(rows)
    if node.op == "cases":
        rows = [[reader.read(cell) for cell in row.args] for row in node.args]
        return Node("cases", tuple(each for value, when in rows for each in (value, _test(when))))
    return _group(reader, node)


def _test(condition: Node) -> Node:
    """A condition that is not read is the sign of an unknown function, as membership is."""
    if gaps.is_gap(condition):
        return Node("relation", (condition, forms.ZERO), ">")
    return forms.is_member(condition)


def _binomial(whole: Node, part: Node) -> Node:
    counts = [forms.apply("factorial", n) for n in (whole, part, forms.sub(whole, part))]
    return Node("div", (counts[0], forms.mul(*counts[1:])))


def _may_be_binomial(rows: list[list[Node]], usage: Usage) -> bool:
    """Whether this is a column of two counts, in a passage that transposes nothing."""
    if list(map(len, rows)) != [1, 1] or usage.near("transposes", "", 5):
        return False
    top, bottom = (forms.linear_form(row[0]) for row in rows)
    is_count = top is not None and any(key and key.text in "nN" for key in top)
    return is_count and bottom is not None and not any(key and key.args for key in bottom)


def _cell(reader: FormulaReader, matrix: Node, row: int, col: int) -> Node:
    """In a symmetric matrix, a star stands for the transpose of the block across the diagonal."""
    cell, rows = matrix.args[row].args[col], matrix.args
    is_mirrored = row != col and col < len(rows) and row < len(rows[col].args)
    if cell.text in _DITTOS and is_mirrored and rows[col].args[row].text not in _DITTOS:
        return forms.transpose(reader.read(rows[col].args[row]))
    return reader.read(cell)


def without_ditto(factors: Factors) -> Factors:
    r"""`a^T W (\cdot)` and `(\cdot)^T W a`, with the a written out."""
    ends = [base_of(factors[at]) for at in (0, -1)] if factors[1:] else []
    marks = [opener_of(end) in ("(", "[") and end.args[0].text in _DITTOS for end in ends]
    if not any(marks) or all(marks) or scripts_of(factors[-1]):
        return factors
    if [script.text for script in scripts_of(factors[0])] not in (["T"], ["\\top"], ["\\prime"]):
        return factors
    if marks[0]:
        return [factors[0].having(ends[1], *scripts_of(factors[0])), *factors[1:]]
    return [*factors[:-1], _TIMES, ends[0]]


def _group(reader: FormulaReader, group: Node) -> Node:
    opener, marks = opener_of(group), set(separators_of(group))
    first = factors_of(group.args[0])
    if opener == "[" and not marks and any(factor.text == "\\dots" for factor in first):
        entries: list[Node] = []
        rest: Factors = first
        while rest:
            entry, rest = reader.factor(rest)
            entries.append(entry)
        return _matrix([entries])
    items = [reader.read(item) for item in group.args]
    marks -= {"|"} if opener == "\\langle" and len(items) == 2 else set()
    if opener == "[" and not marks and items[0].text in _TESTS:
        return forms.indicator(forms.is_member(items[0]))  # Iverson's bracket
    if opener == "[" and marks == {"|"}:
        return _matrix([items])
    if group.text == "( ," and reader.usage.near("spoken of", "inner", 10):
        pair = forms.transpose(_matrix([items], is_list=True))
        return either("inner product or pair", Node("inner", tuple(items)), pair)
    if any(item.op == "relation" for item in items) or not marks <= {",", "\\;", ";"}:
        raise UnsupportedError("a set, an event or a remark in brackets is not read")
    if opener == "\\langle" and len(items) == 2:
        is_own = reader.usage.since("own inner product") <= NEAR
        return forms.name("inner(#,#)", *items) if is_own else Node("inner", tuple(items))
    if opener == "\\langle" and not marks:
        return Node("E", (items[0], Node("measure")))
    if marks and opener in ("(", "["):
        rows = [[item] for item in items] if marks == {";"} else [items]
        return _matrix(rows, is_list=marks != {"\\;"})
    if marks or not opener:
        raise UnsupportedError("a list is not a formula")
    if opener in ("\\lfloor", "\\lceil"):
        return forms.name(opener[2:] + "(#)", items[0])
    return Node("bars", (items[0],)) if opener == "\\lvert" else items[0]


def norm(reader: FormulaReader, written: Node) -> Node:
    group = base_of(written)
    group = group.args[0] if opener_of(group) == "\\lvert" else group
    if group.args[1:]:
        raise UnsupportedError("a norm holds a list")
    inside = reader.read(group.args[0])
    kind = next((script for script in scripts_of(written) if script.op == "_"), None)
    if (
        kind is None
        and reader.usage.distance("spoken of", "determinant")
        < min(20, reader.usage.distance("spoken of", "norm"))
        and not reader.usage.near("seen", "det")
    ):
        norm = Node("bars", (inside,))
    elif kind is None and _is_own_norm(reader.usage):
        norm = forms.name(OWN_NORM, inside)
    elif kind is None or kind.text in _NORMS:
        norm = Node("norm", (inside,), _NORMS[kind.text] if kind else "")
    elif is_a_weight(kind):
        weighted = forms.mul(Node("H", (inside,)), reader.read(kind.args[0].args[0]), inside)
        norm = either(
            "weighted norm",
            forms.power(weighted, forms.HALF),
            forms.name(f"norm_{{{kind.text}}}(#)", inside),
        )
    elif kind.text in tuple("3456pq") and not _is_own_norm(reader.usage):
        norm = Node("norm", (inside, reader.read(kind.args[0].args[0])), "p")
    else:
        head = names.read_head(written.having(_NORM, kind), True, reader.usage, reader.read)
        norm = forms.name(head.text + "(#)", *head.indices, inside)
    return raised(reader, norm, [script for script in scripts_of(written) if script != kind])


def _matrix(rows: list[list[Node]], is_list: bool = False) -> Node:
    if any(DOTS in row for row in rows):
        if {len(row) for row in rows if {*row} - {DOTS, forms.ZERO}} == {1}:
            rows = [[DOTS] if DOTS in row else row for row in rows]
        found = ellipses.table(rows)
        return Node("table", found.args, "list" * is_list) if found.op == "table" else found
    if len({len(row) for row in rows}) != 1:
        raise UnsupportedError("the rows of the matrix differ in length")
    return Node("matrix", tuple(Node("row", tuple(row)) for row in rows), "list" * is_list)


def _is_own_norm(usage: Usage) -> bool:
    """Whether the text has said what its norm is, and not that it is the Euclidean one."""
    since = usage.since("own norm")
    return since <= NEAR and usage.since("spoken of", "euclidean") > since + 2


def of_functions(reader: FormulaReader, written: Node, rest: Factors) -> Node | None:
    r"""`(f + g)(x)`, `(f \circ g)'(x)` and `(x * h)(t)`: functions, and then their point."""
    group, marks = base_of(written), [script.text for script in scripts_of(written)]
    if opener_of(group) != "(" or group.args[1:] or not rest or marks not in ([], ["\\prime"]):
        return None
    if opener_of(rest[0]) not in ("(", "[") or rest[0].args[1:]:
        return None
    inside = group.args[0]
    is_usual = {"f", "g"} & {each.text for each in inside.args} and inside.size < 6
    if not (is_usual or is_lone(rest[0].args[0])):
        return None
    point = reader.read(rest[0].args[0])
    factors, brackets = factors_of(inside), "[#]" if opener_of(rest[0]) == "[" else "(#)"
    if len(factors) == 3 and factors[1].text in ("\\circ", "*"):
        outer, inner = (reader.read(each) for each in factors[::2])
        if outer.op != "name" or inner.op != "name":
            return None
        value = forms.name(inner.text + brackets, *inner.args, point)
        if factors[1].text == "*":
            value = Node(
                "convolution", (forms.name(outer.text + brackets, *outer.args, point), value)
            )
        else:
            value = forms.name(outer.text + brackets, *outer.args, value)
    else:
        body = reader.read(inside)
        called = {
            name: forms.name(name.text + brackets, *name.args, point)
            for name in forms.free_names(body)
            if reader.usage.near("called", forms.stem_of(name.text) + "_" * ("_" in name.text), 3)
            and forms.call_start(name.text) == len(name.text)
        }
        is_multiple = is_usual and body.op == "mul" and body.args[-1] in called
        if any(name.text.startswith("apply(") for name in forms.free_names(body)):
            return forms.name("value(#)" + brackets, body, point)
        if (len(called) < 2 and not is_multiple) or forms.has(body, "div", "pow"):
            return None
        value = replace(body, called)
    if marks and not forms.is_plain(point):
        return None
    return Node("deriv", (value, point)) if marks else value


def stretch(reader: FormulaReader, written: Node) -> Node | None:
    r"""`\{x_i\}_{i=1}^n` as the name `x_{1:n}`."""
    group, ends = base_of(written), {each.op: each.args for each in scripts_of(written)}
    if opener_of(group) != "\\{" or group.args[1:] or not (ends.get("_") and ends.get("^")):
        return None
    member, start = reader.read(group.args[0]), ends["_"][0].args[0]
    if member.op != "name" or not member.text.endswith("_{#}") or start.op != "relation":
        return None
    if member.args != (reader.read(start.args[0]),):
        return None
    limits = reader.read(start.args[1]), reader.read(ends["^"][0].args[0])
    return forms.name(member.text.replace("#", "#:#"), *limits)
