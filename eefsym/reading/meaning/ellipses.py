r"""What three dots stand for: `a_1 + \dots + a_n` is a sum over the index in which its
ends differ."""

from collections.abc import Sequence
from itertools import product

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.forms import DOTS
from eefsym.reading.tree import Node


def filled(op: str, items: Sequence[Node]) -> list[Node]:
    """The terms or factors, with each stretch around dots as one `sum` or `prod`."""
    found = list(items)
    while DOTS in found:
        at = found.index(DOTS)
        if at == len(found) - 1 >= 2 and (
            tail := _series([found[at - 2], DOTS, found[at - 1]], "i")
        ):
            general, index, first, last = tail
            if forms.tidy_index(forms.add(first, forms.ONE)) == last:
                found[at - 2 :] = [Node(op, (general, index, first, forms.INFINITY))]
                continue
        for start in range(max(at - 3, 0), at):
            for stop in range(min(at + 3, len(found)), at + 1, -1):
                if series := _series(found[start:stop], "i"):
                    found[start:stop] = [Node(op, series)]
                    break
            else:
                continue
            break
        else:
            found = _filled_in_groups(op, found, at)
    return found


def _filled_in_groups(op: str, items: list[Node], at: int) -> list[Node]:
    r"""The same where each member has several terms, as in `a_1 - b_1 + \dots + a_n - b_n`."""
    join = forms.add if op == "sum" else forms.mul
    for width, count in product((2, 3, 4), (3, 2, 1)):
        start, stop = at - width * count, at + 1 + width
        if start >= 0 and stop <= len(items):
            members = [join(*items[each : each + width]) for each in range(start, at, width)]
            if series := _series([*members, DOTS, join(*items[at + 1 : stop])], "i"):
                return [*items[:start], Node(op, series), *items[stop:]]
    raise UnsupportedError("the terms on either side of the dots show no pattern")


def table(rows: Sequence[Sequence[Node]]) -> Node:
    """A matrix with dots, as its general entry, then each index with the number of its values."""
    full = [row for row in rows if set(row) - {DOTS, forms.ZERO} or DOTS not in row]
    lines: list[Node] = []
    for row in rows:
        if row not in full:
            lines.append(DOTS)
        elif DOTS not in row:
            lines.append(Node("row", tuple(row)))
        elif across := _series(row, "j"):
            lines.append(Node("series", across))
        else:
            raise UnsupportedError("the entries on either side of the dots show no pattern")
    down = _series(lines, "i") if DOTS in lines else None
    line = down[0] if down else lines[0]
    if (lines[1:] and not down) or (line.op == "row" and line.args[1:]):
        raise UnsupportedError("the rows on either side of the dots show no pattern")
    body, sizes = line.args[0], []
    for series, letter in ((down, "i"), (line.args if line.op == "series" else None, "j")):
        _, index, first, last = series or (
            body,
            forms.fresh(forms.name(letter), line),
            forms.ONE,
            forms.ONE,
        )
        body = forms.substitute(body, {index: forms.add(index, first, forms.MINUS_ONE)})
        sizes += [index, forms.tidy_index(forms.add(last, forms.neg(first), forms.ONE))]
    return Node("table", (body, *sizes))


def _series(items: Sequence[Node], letter: str) -> tuple[Node, Node, Node, Node] | None:
    """The general member, its index and the limits, if every member that is shown fits them."""
    if items.count(DOTS) != 1 or DOTS in (items[0], items[-1]):
        return None
    index = forms.fresh(forms.name(letter), *items)
    limits: list[tuple[Node, Node]] = []
    general = _general(items[0], items[-1], index, limits)
    if general is None or not limits:
        return None
    at, (first, last) = items.index(DOTS), limits[0]
    for position, item in enumerate(items):
        offset = position if position < at else position + 1 - len(items)
        value = forms.tidy_index(forms.add(first if position < at else last, forms.number(offset)))
        if item != DOTS and forms.substitute(general, {index: value}) != item:
            return None
    length = forms.linear_form(forms.sub(last, first))
    is_rising = length is not None and all(v >= 0 for k, v in length.items() if k is not None)
    return (general, index, first, last) if is_rising and first.op != "neg" else None


def _general(first: Node, last: Node, index: Node, limits: list[tuple[Node, Node]]) -> Node | None:
    if first == last:
        return first
    if forms.linear_form(first) is not None and forms.linear_form(last) is not None:
        rise = forms.tidy_index(forms.add(last, forms.neg(first), forms.ZERO))
        if not limits:
            is_falling = forms.terms_of(rise)[0].op == "neg"
            limits.append(
                (forms.ZERO, forms.tidy_index(forms.add(first, forms.neg(last), forms.ZERO)))
                if is_falling
                else (first, last)
            )
        start, stop = limits[0]
        run = forms.add(index, forms.neg(start))
        is_alike = rise == forms.tidy_index(forms.add(stop, forms.neg(start), forms.ZERO))
        return forms.tidy_index(forms.add(first, run if is_alike else forms.neg(run), forms.ZERO))
    if (first.op, first.text, len(first.args)) != (last.op, last.text, len(last.args)):
        return None
    parts = [_general(a, b, index, limits) for a, b in zip(first.args, last.args, strict=True)]
    found = [part for part in parts if part is not None]
    return first.having(*found) if len(found) == len(parts) else None
