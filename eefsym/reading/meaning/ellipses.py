r"""What three dots stand for: `a_1 + \dots + a_n` is a sum over the index that varies."""

import re
from collections.abc import Sequence
from itertools import product

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.forms import DOTS, ONE, REST, ZERO
from eefsym.reading.meaning.series import endless
from eefsym.reading.tree import Node, rewrite

Series = tuple[Node, Node, Node, Node]  # the general member, its index, and the limits
_NUMBERED_LABEL = re.compile(r"([^#(]*_\{[^{}#]*_\{)(\d)\}\}")


def filled(op: str, items: Sequence[Node]) -> list[Node]:
    """The terms or factors, with each stretch around dots as one `sum` or `prod`."""
    found = list(items)
    while DOTS in found:
        at = found.index(DOTS)
        if at == len(found) - 1 and (longer := _with_endless(op, found, at)):
            found = longer
            continue
        for start in range(max(at - 5, 0), at):
            is_owed = found[at + 3 : at + 4] == [DOTS]  # The next stretch needs its first member.
            for stop in range(min(at + 3 - is_owed, len(found)), at + 1, -1):
                series = _series(found[start:stop], "i")
                if series and not (start and _breaks(series, found[start - 1])):
                    found[start:stop] = [Node(op, series)]
                    break
            else:
                continue
            break
        else:
            is_endless = op == "sum" and found[-1] == DOTS
            is_followed = op == "sum" and at > 2 and found[at + 2 :] and is_endless
            found = (
                (is_endless and endless(found))
                or (is_followed and _with_endless(op, found, at))
                or _filled_in_groups(op, found, at)
            )
    return found


def _with_endless(op: str, items: list[Node], at: int) -> list[Node] | None:
    """The items, with those that lead up to the dots as a series that has no last member."""
    if at < 2:
        return None
    ends = items[at - 2], items[at - 1]
    series = _series([ends[0], DOTS, ends[1]], "i")
    if not series or _moved(series[2], 1) != series[3]:
        # A larger step needs a third member to show that it is one.
        series = _by_its_step([*ends, DOTS, ends[1]], forms.fresh(forms.name("i"), *items))
        if not (series and at > 2 and _fits(*series[:2], forms.MINUS_ONE, items[at - 3])):
            return None
    general, index, first, _ = series
    start = at - 2
    while start and _fits(general, index, below := _moved(first, -1), items[start - 1]):
        start, first = start - 1, below
    if first.op == "neg":
        general, first = forms.substitute(general, {index: forms.add(index, first)}), ZERO
    return [*items[:start], Node(op, (general, index, first, forms.INFINITY)), *items[at + 1 :]]


def _breaks(series: Series, before: Node) -> bool:
    """Whether the term before a stretch is a member that shows a larger step, as in 1, 3, ..."""
    general, index, first, _ = series
    return any(_fits(general, index, _moved(first, -steps), before) for steps in (2, 3, 4))


def _filled_in_groups(op: str, items: list[Node], at: int) -> list[Node]:
    r"""The same where each member has several terms, as in `a_1 - b_1 + \dots + a_n - b_n`."""
    join = forms.add if op == "sum" else forms.mul
    for width, count in product((2, 3, 4), (3, 2, 1)):
        start, stop = at - width * count, at + 1 + width
        if start >= 0 and stop <= len(items):
            members = [join(*items[each : each + width]) for each in range(start, at, width)]
            if series := _series([*members, DOTS, join(*items[at + 1 : stop])], "i"):
                return [*items[:start], Node(op, series), *items[stop:]]
    if op == "sum" and 0 < at == len(items) - 1:
        return [*items[:at], REST]
    raise UnsupportedError("the terms on either side of the dots show no pattern")


def table(rows: Sequence[Sequence[Node]]) -> Node:
    """A matrix with dots, as its general entry, then each index with the number of its values."""
    if diagonal := _diagonal(rows):
        return forms.apply("diag", table([[entry] for entry in diagonal]))
    if len(rows) == 1 and rows[0].count(DOTS) > 1:
        rows = [_with_one_gap(rows[0])]
    entries = {entry for row in rows for entry in row} - {DOTS}
    if len(entries) == 1 and 1 in (len(rows), len(rows[0])):
        ones = Node("ones", text="\\mathbf{1}")
        return forms.mul(entries.pop(), ones if rows[1:] else forms.transpose(ones))
    if rows[1:] and all(DOTS in row and DOTS not in (row[0], row[-1]) for row in rows):
        return Node("matrix", tuple(Node("row", (table([row]),)) for row in rows))
    full = [row for row in rows if set(row) - {DOTS, ZERO} or DOTS not in row]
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
    if lines[1:] and not down:
        raise UnsupportedError("the rows on either side of the dots show no pattern")
    if down and line.op == "row" and line.args[1:]:  # a few columns, each with its own pattern
        _, index, first, last = down
        count = forms.tidy_index(forms.add(last, forms.neg(first), ONE))
        column = forms.fresh(forms.name("j"), line)
        moved = {index: forms.add(index, first, forms.MINUS_ONE)}
        columns = (
            Node("table", (forms.substitute(entry, moved), index, count, column, ONE))
            for entry in line.args
        )
        return Node("matrix", (Node("row", tuple(columns)),))
    body, sizes = line.args[0], []
    for series, letter in ((down, "i"), (line.args if line.op == "series" else None, "j")):
        _, index, first, last = series or (
            body,
            forms.fresh(forms.name(letter), line),
            ONE,
            ONE,
        )
        body = forms.substitute(body, {index: forms.add(index, first, forms.MINUS_ONE)})
        sizes += [index, forms.tidy_index(forms.add(last, forms.neg(first), ONE))]
    return Node("table", (body, *sizes))


def _with_one_gap(items: Sequence[Node]) -> Sequence[Node]:
    """`a_1, ..., a_k, a_{k+1}, ..., a_n` without its middle, if that is of the same series."""
    start = items.index(DOTS)
    outer = [*items[:start], DOTS, items[-1]]
    whole = _series(outer, "j")
    middle = items[start + 1 : -2]
    head = middle and items[-2] == DOTS and _series([*items[:start], DOTS, middle[0]], "j")
    if not (whole and head and DOTS not in middle):
        return items
    fits = (_fits(*whole[:2], _moved(head[3], at), item) for at, item in enumerate(middle))
    return outer if all(fits) else items


def _diagonal(rows: Sequence[Sequence[Node]]) -> list[Node]:
    """The diagonal of a square matrix that shows nothing else but zeros and dots."""
    is_diagonal = len(rows) > 2 and all(
        len(row) == len(rows) and {*row[:at], *row[at + 1 :]} <= {DOTS, ZERO}
        for at, row in enumerate(rows)
    )
    return [row[at] for at, row in enumerate(rows)] if is_diagonal else []


def _series(items: Sequence[Node], letter: str) -> Series | None:
    """The general member, its index and the limits, if every member that is shown fits them."""
    if items.count(DOTS) != 1 or DOTS in (items[0], items[-1]):
        return None
    index = forms.fresh(forms.name(letter), *items)
    found = (make(items, index) for make in (_by_its_ends, _by_its_step))
    return next((series for series in found if series and _fits_all(series, items)), None)


def _fits_all(series: Series, items: Sequence[Node]) -> bool:
    general, index, first, last = series
    at = items.index(DOTS)
    values = [_moved(first, steps) for steps in range(at)]
    values += [_moved(last, steps) for steps in range(at + 2 - len(items), 1)]
    shown = (item for item in items if item != DOTS)
    return all(_fits(general, index, *pair) for pair in zip(values, shown, strict=True))


def _by_its_step(items: Sequence[Node], index: Node) -> Series | None:
    """The first two members show by how much each index moves, and the last how many times."""
    counts: set[Node] = set()

    def general(first: Node, second: Node, last: Node) -> Node | None:
        if first == second == last:
            return first
        first, second = _padded(first, last), _padded(second, last)
        step, rise = (forms.linear_form(forms.sub(each, first)) for each in (second, last))
        if step is not None and rise is not None:
            size = step[None]
            if not size or any(step[key] or rise[key] % size for key in {*step, *rise} if key):
                return None
            terms = (forms.mul(forms.number(n // size), key or ONE) for key, n in rise.items())
            counts.add(forms.tidy_index(forms.add(*terms, ZERO)))
            return forms.tidy_index(forms.add(first, forms.mul(forms.number(size), index), ZERO))
        if len({(each.op, each.text, len(each.args)) for each in (first, second, last)}) > 1:
            return None
        parts = list(filter(None, map(general, first.args, second.args, last.args)))
        return first.having(*parts) if len(parts) == len(first.args) else None

    member = general(items[0], items[1], items[-1]) if items[1] != DOTS else None
    if member is None or len(counts) != 1 or forms.terms_of(count := counts.pop())[0].op == "neg":
        return None
    return member, index, ZERO, count


def _by_its_ends(items: Sequence[Node], index: Node) -> Series | None:
    """With steps of 1, the first and the last member are enough."""
    limits: list[tuple[Node, Node]] = []
    ending = _padded(_raised(items[-1], items[0]), items[0])
    general = _general(items[0], ending, index, limits)
    if general is None or not limits:
        return None
    first, last = limits[0]
    length = forms.linear_form(forms.sub(last, first))
    counts = {key.text: count for key, count in (length or {}).items() if key and count}
    is_to_a_size = any(
        count > 0 and (text.isupper() or text == "n") for text, count in counts.items()
    )
    is_rising = length is not None and all(
        count > 0 or (is_to_a_size and text in "ijklmpqrt") for text, count in counts.items()
    )
    return (general, index, first, last) if is_rising and first.op != "neg" else None


def _moved(index: Node, steps: int) -> Node:
    return forms.tidy_index(forms.add(index, forms.number(steps)))


def _fits(general: Node, index: Node, value: Node, item: Node) -> bool:
    member = forms.substitute(general, {index: value})
    return member == item or rewrite(member, _as_typed) == rewrite(item, _as_typed)


def _as_typed(node: Node) -> Node:
    """Nobody writes the powers 0 and 1, a factor 1, or a division by 1!."""
    if node.op == "name":
        return _with_label_counted(node)
    if node.op == "add" and forms.linear_form(node) is not None:
        return forms.tidy_index(forms.add(node, ZERO))
    if node.op == "pow" and (exponent := forms.tidy_index(node.args[1])) in (ZERO, ONE):
        return node.args[0] if exponent == ONE else ONE
    if node.op == "mul":
        if not forms.free_names(node) and forms.linear_form(node) is not None:
            return forms.tidy_index(forms.add(node, ZERO))
        return forms.mul(*(factor for factor in node.args if factor != ONE))
    if node.op == "fn" and node.text == "factorial" and node.args[0] in (ZERO, ONE):
        return ONE
    return node.args[0] if node.op == "div" and node.args[1] == ONE else forms.tidy_index(node)


def _with_label_counted(node: Node) -> Node:
    """`F_{X_1}` with its 1 as an index, as the n of `F_{X_n}` is."""
    found = _NUMBERED_LABEL.match(node.text) if node.op == "name" else None
    if not found:
        return node
    return forms.name(
        f"{found[1]}#{node.text[found.end(2) :]}", forms.number(int(found[2])), *node.args
    )


def _raised(last: Node, first: Node) -> Node:
    """The last member with the power 1 on a factor that the first lacks, as in `a_0 + r a_1`."""
    own = first.args if first.op == "mul" else (first,)
    if last.op != "mul" or len(last.args) != len(own) + 1:
        return last
    is_new = [forms.is_plain(each) and each not in own for each in last.args]
    raised = (
        forms.power(each, ONE) if new else each for each, new in zip(last.args, is_new, strict=True)
    )
    return last.having(*raised) if sum(is_new) == 1 else last


def _padded(first: Node, last: Node) -> Node:
    """The first member with the powers 0 and 1 that make it look like the last."""
    if last.op == "pow" and first in (ONE, last.args[0]):
        return forms.power(last.args[0], ONE if first == last.args[0] else ZERO)
    if last.op != "mul" or (first.op == "mul" and len(first.args) >= len(last.args)):
        return first
    own = list(first.args) if first.op == "mul" else [first] * (first != ONE)
    found = []
    for factor in last.args:
        is_absent = factor.op == "pow" and not (
            own and factor.args[0] in (own[0], *own[0].args[:1])
        )
        found.append(_padded(ONE, factor) if is_absent or not own else own.pop(0))
    return first if own else last.having(*found)


def _general(first: Node, last: Node, index: Node, limits: list[tuple[Node, Node]]) -> Node | None:
    if first == last:
        return first
    first = _padded(first if first.text == last.text else _with_label_counted(first), last)
    if forms.linear_form(first) is not None and forms.linear_form(last) is not None:
        rise = forms.tidy_index(forms.add(last, forms.neg(first), ZERO))
        if not limits:
            is_falling = forms.terms_of(rise)[0].op == "neg"
            limits.append(
                (ZERO, forms.tidy_index(forms.add(first, forms.neg(last), ZERO)))
                if is_falling
                else (first, last)
            )
        start, stop = limits[0]
        run = forms.add(index, forms.neg(start))
        is_alike = rise == forms.tidy_index(forms.add(stop, forms.neg(start), ZERO))
        return forms.tidy_index(forms.add(first, run if is_alike else forms.neg(run), ZERO))
    if (first.op, first.text, len(first.args)) != (last.op, last.text, len(last.args)):
        return None
    parts = [_general(a, b, index, limits) for a, b in zip(first.args, last.args, strict=True)]
    found = [part for part in parts if part is not None]
    return first.having(*found) if len(found) == len(parts) else None
