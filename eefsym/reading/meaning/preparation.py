"""What a claim leaves unsaid: which names are entries, and which vary under a derivative."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms, gaps
from eefsym.reading.meaning.notation.derivatives import parameters_in
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import Node, replace, rewrite, walk

_OVER_FUNCTIONS = ("sum", "prod", "int", "opt", "drawn")
_TIMES = ("r", "s", "u", "\\tau")
_VARIABLES = ("x", "w", "\\theta", "\\beta")  # of a gradient that names none, if it has just one
_POSITION = forms.name("?position")  # of any other such gradient, with which all its names vary
_FUNCTIONS = (*"fghuvEFJLUV", "\\ell", "\\phi", "\\varphi", "\\psi")
_ENTRY = re.compile(r"(.+?)(?:_\{(#(?:,#)?)\}|\[(#(?:,#)?)\])(\^\{[^{}#]*\})?")


def prepared(formulas: Sequence[Node], view: View) -> list[Node]:
    """The formulas of a claim, with all that they leave unsaid written out."""
    gaps.refuse_hidden_dependence(formulas)
    found = with_calls([with_divergences(_with_opaque_convolutions(each)) for each in formulas])
    found = with_entries(_apart_from_sizes(_with_labels(found), view), view)
    found = [_with_bound_functions(each) for each in _with_bound_labels(found, view)]
    return with_dependence(found, view)


def _with_opaque_convolutions(formula: Node) -> Node:
    """A convolution that no custom has written out is an unknown function of its operands."""

    def change(node: Node) -> Node:
        return forms.operation("*", *node.args) if node.op == "convolution" else node

    return rewrite(formula, change) if forms.has(formula, "convolution") else formula


def _apart_from_sizes(formulas: Sequence[Node], view: View) -> Sequence[Node]:
    """A sum over n of the powers of an n x n matrix has two meanings for n."""
    totals = [each for each in formulas if forms.has(each, "sum", "prod")]
    shapes = (view.describe(name).shape for each in totals for name in forms.names_in(each))
    sizes = {name for shape in shapes for size in shape or () for name in forms.free_names(size)}

    def change(node: Node) -> Node:
        if node.op not in ("sum", "prod") or (index := node.args[1]) not in sizes:
            return node
        other = forms.fresh(index, node)
        return node.having(forms.substitute(node.args[0], {index: other}), other, *node.args[2:])

    return [rewrite(each, change) for each in formulas] if sizes else formulas


def _with_labels(formulas: Sequence[Node]) -> Sequence[Node]:
    """Under `E_D`, a name with the label D, such as `f_D(x)`, is a function of D."""
    means = [each for each in formulas if forms.has(each, *forms.MOMENTS)]
    labels = {
        node.text: node.args[0]
        for node in walk(*means)
        if node.op == "measure" and len(node.args) == 1 and node.text[:1] == "_"
    }
    table = {
        name: Node("name", (*name.args, label), name.text + "{}(#)")
        for each in (formulas if labels else ())
        for name in forms.names_in(each)
        for text, label in labels.items()
        if text in name.text and "(" in name.text and not forms.is_density(name)
    }
    return [replace(each, table) for each in formulas] if table else formulas


def _with_bound_labels(formulas: Sequence[Node], view: View) -> Sequence[Node]:
    r"""Under an integral or a limit in s, the `x_s` varies, and so does `\dot{x}` with time."""
    table = {}
    for node in walk(*(each for each in formulas if forms.has(each, "int", "lim"))):
        if node.op not in ("int", "lim") or not forms.is_plain(variable := node.args[1]):
            continue
        is_time = node.op == "lim" or variable.text in _TIMES
        for name in forms.free_names(node.args[0]):
            is_moving = variable.text == "t" and (
                "dot{" in name.text or view.usage.near("varies", f"{name.text} t", 30)
            )
            is_labelled = _has_label(name, variable) and (
                "(" in name.text or (is_time and not _is_a_moment(name))
            )
            if (is_moving or is_labelled) and variable not in forms.free_names(name):
                table[name] = Node("name", (*name.args, variable), name.text + "{}(#)")
    return [replace(each, table) for each in formulas] if table else formulas


def _with_bound_functions(formula: Node) -> Node:
    """In a sum or an optimum over functions g, the value `g(x)` varies with g."""

    def change(node: Node) -> Node:
        if node.op not in _OVER_FUNCTIONS or not forms.is_plain(variable := node.args[1]):
            return node

        return node.having(forms.with_calls_varying(node.args[0], variable), *node.args[1:])

    return rewrite(formula, change) if forms.has(formula, *_OVER_FUNCTIONS) else formula


def _has_label(name: Node, variable: Node) -> bool:
    return any(f"{script}{{{forms.letter_of(variable.text)}}}" in name.text for script in "_^")


def _is_a_moment(name: Node) -> bool:
    r"""`\sigma_x` and `\mu_x` tell of their label, and do not vary with it."""
    return (
        forms.letter_of(name.text) in ("\\sigma", "\\mu", "\\Sigma", "C") and "(" not in name.text
    )


def with_entries(formulas: Sequence[Node], view: View, others: Iterable[Node] = ()) -> list[Node]:
    r"""`w_k` is an entry where the vector `\mathbf{w}` stands in the same claim, or in `others`."""
    found = list(dict.fromkeys(name for formula in formulas for name in forms.names_in(formula)))
    if not any(name.args for name in found):
        return list(formulas)
    inverted = (
        forms.name(node.args[0].text.removesuffix("_{#,#}"))
        for node in walk(*(each for each in formulas if forms.has(each, "pow")))
        if node.args[1:] == (forms.MINUS_ONE,) and _is_like_an_entry(node.args[0], view)
    )
    others = [*others, *inverted]
    wholes = {
        forms.unbold(node.text): node
        for node in (*others, *found)
        if not node.args and view.describe(node).is_array
    }
    table = {}
    has_blocks = any(_is_block(node, view) for node in found) if wholes else False
    vectors = {
        forms.unbold(node.text): node
        for node in found
        if node.args and view.describe(node).kind == "vector"
    }
    for node in (
        found if vectors else ()
    ):  # `x_{ij}` and `x_j^{(i)}` are entries of `x_i` and `x^{(i)}`.
        text = forms.unbold(node.text)
        for shorter, at in (
            (text.replace("_{#,#}", "_{#}"), 1),
            (text.replace("_{#}^", "^"), 0),
            (text.replace("_{#}(", "("), 0),
        ):
            if shorter != text and shorter in vectors and not view.describe(node).is_array:
                member = vectors[shorter].having(*node.args[:at], *node.args[at + 1 :])
                table[node] = Node("entry", (member, node.args[at]))
    for node in found if wholes else ():
        if not (parts := _ENTRY.fullmatch(node.text)):
            continue
        stem, said = forms.unbold(parts[1]) + (parts[4] or ""), view.describe(node)
        whole = wholes.get(stem) or (wholes.get(stem.upper()) if node.args[1:] else None)
        if whole is None or (said.source == "declared" and said.is_array):
            continue
        is_matrix = view.describe(whole).kind == "matrix"
        is_block = said.is_array and not (is_matrix and all(arg.op == "name" for arg in node.args))
        is_label = (
            not forms.is_bold(whole.text) and node.args == (forms.ZERO,) and "[" not in node.text
        )
        is_block |= has_blocks and all(arg.op == "number" for arg in node.args)
        if is_matrix == bool(node.args[1:]) and not is_block and not is_label:
            table[node] = Node("entry", (whole, *node.args))
    if not table:
        return list(formulas)
    for node in walk(*formulas):  # The scripts of `A^{-1}_{ij}` act on the matrix.
        is_on_whole = node.op in ("T", "H") or (
            node.op == "pow" and node.args[1] == forms.MINUS_ONE
        )
        if is_on_whole and node.args[0] in table and table[node.args[0]].args[2:]:
            whole, *indices = table[node.args[0]].args
            if node.op == "pow":
                raise UnsupportedError(
                    f"{spelled(node)} may be an entry of the inverse, or the inverse of an entry"
                )
            table[node] = Node("entry", (node.having(whole), *indices))
    return [replace(formula, table) for formula in formulas]


def _is_like_an_entry(node: Node, view: View) -> bool:
    is_lettered = node.text.endswith("_{#,#}") and all(map(forms.is_plain, node.args))
    return node.op == "name" and is_lettered and not view.describe(node).is_array


def _is_block(node: Node, view: View) -> bool:
    """Whether a numbered part such as `A_{11}` is itself an array. Its fellows then are too."""
    is_numbered = node.op == "name" and node.args and all(arg.op == "number" for arg in node.args)
    return (
        bool(is_numbered)
        and "(" not in node.text
        and view.describe(node).is_array
        and (not forms.is_bold(node.text))
    )


def with_calls(formulas: Sequence[Node]) -> Sequence[Node]:
    """Where `x` and `x(t)` stand in one claim, the first is short for the second."""
    names = dict.fromkeys(name for formula in formulas for name in forms.names_in(formula))
    calls: dict[Node, list[Node]] = {}
    for node in names:
        if node.text.endswith("(#)"):
            calls.setdefault(Node("name", node.args[:-1], node.text[:-3]), []).append(node)
    table = {
        bare: own[0]
        for bare, own in calls.items()
        if bare in names
        and len(own) == 1
        and forms.is_plain(own[0].args[-1])
        and own[0].args[-1].text[0] != "?"
    }
    for node in walk(*formulas) if table else ():
        for each in node.args if node.op in ("name", "measure") else forms.bound_by(node):
            table.pop(each, None)
    return [replace(formula, table) for formula in formulas] if table else formulas


def with_divergences(formula: Node) -> Node:
    """A divergence between two Gaussians, or the entropy of one, as the mean that defines it."""

    def change(node: Node) -> Node:
        if node.op != "name" or not node.args or not all(arg.op in laws for arg in node.args):
            return node
        if len({arg.args[:-2] for arg in node.args} - {()}) > 1:
            return node
        if len(node.args) != 1 + ("\\|" in node.text) or (
            not node.args[1:] and forms.letter_of(node.text) not in "Hh"
        ):
            return node
        return Node("information", tuple(part for law in node.args for part in law.args[-2:]))

    laws = ("normal", "gaussian")
    return rewrite(formula, change) if forms.has(formula, *laws) else formula


def root_of(variable: Node) -> Node:
    r"""The name that changes when `\sigma^2`, `A^{-1}` or an entry of `w` does."""
    names = forms.free_names(variable)
    return names[0] if names else variable


def varied(formulas: Sequence[Node]) -> list[Node]:
    """The names that derivatives are taken by."""
    if not (with_slopes := [formula for formula in formulas if "deriv" in formula.operators]):
        return []
    found = (root_of(node.args[1]) for node in walk(*with_slopes) if node.op == "deriv")
    return list(dict.fromkeys(found))


def with_dependence(formulas: Sequence[Node], view: View) -> list[Node]:
    """A name that is differentiated is an unknown function, lest its derivative be 0."""
    if not any(forms.has(each, "deriv", "differential") for each in formulas):
        return list(formulas)
    if _needs_itos_rule(formulas, view):
        raise UnsupportedError("the differential of a formula in a diffusion is not read")
    formulas = [rewrite(formula, _by_a_name) for formula in _without_differentials(formulas)]
    table: dict[Node, Node] = {}
    for node in reversed([node for node in walk(*formulas) if node.op == "deriv"]):
        variable = root_of(node.args[1])
        if variable.op != "name":
            raise UnsupportedError("nothing says what the derivative is taken by")
        inside = [
            each
            for each in forms.free_names(node.args[0])
            if not _is_index(each, node.args[0]) and not _is_count(each, node.args[0], variable)
        ]
        letter = forms.letter_of(variable.text)
        moving = [
            each
            for each in inside
            if view.usage.near("varies", f"{each.text} {letter}", 30)
            or _is_labelled(each, variable)
        ]
        if not moving and not any(each.text == variable.text for each in inside):
            moving = [
                each
                for each in inside
                if view.describe(each).source != "declared"
                or "constant" not in view.describe(each).properties
            ]
        elif any(
            forms.letter_of(each.text) == letter
            and each.text != variable.text
            and _is_part(each, variable, view)
            for each in inside
        ):
            raise UnsupportedError(f"a part of {spelled(variable)} stands here under another name")
        for each in moving:
            if each.text != variable.text and variable not in forms.free_names(
                table.get(each, each)
            ):
                known = table.get(each, each)
                table[each] = Node("name", (*known.args, variable), known.text + "{}(#)")
    table |= _rates(formulas, table)
    # In dy/du du/dx, u is a function of x, but a variable within the first derivative.
    for node in reversed([node for node in walk(*formulas) if node.op == "deriv"]):
        if (variable := node.args[1]) in table and variable.op == "name":
            inner = replace(node, {old: new for old, new in table.items() if old != variable})
            table[node] = Node("at", (inner, variable, table[variable]))
    return [replace(formula, table) for formula in formulas]


def _needs_itos_rule(formulas: Sequence[Node], view: View) -> bool:
    """Beside a Brownian motion, the ordinary chain rule would leave out a term."""
    changing = [node.args[0] for node in walk(*formulas) if node.op == "differential"]
    is_rough = any(each.text in ("W_{#}", "B_{#}") for each in changing)
    return any(each.op != "name" for each in changing) and (
        is_rough or view.usage.near("spoken of", "diffusion")
    )


def _rates(formulas: Sequence[Node], table: dict[Node, Node]) -> dict[Node, Node]:
    """Beside a derivative by t, a dot over a name is one too. `table` has the known functions."""
    time, found = forms.name("t"), {}
    names = [name for each in formulas for name in forms.names_in(each)]
    for name in names if time in varied(formulas) else ():
        stem = forms.stem_of(name.text)
        if not (dotted := re.fullmatch(r"\\(d?)dot\{(.*)\}", stem)):
            continue
        whole = Node("name", name.args, dotted[2] + name.text[len(stem) :])
        moving = table.get(whole, whole)
        if time not in forms.free_names(moving):
            moving = found[whole] = Node("name", (*moving.args, time), moving.text + "{}(#)")
        rate = Node("deriv", (moving, time))
        found[name] = Node("deriv", (rate, time)) if dotted[1] else rate
    return found


def _is_part(node: Node, variable: Node, view: View) -> bool:
    """Whether one of the two may be an entry, a row or a column of the other."""
    if forms.unbold(forms.stem_of(node.text)) != forms.unbold(forms.stem_of(variable.text)):
        return False
    if forms.is_bold(node.text) == forms.is_bold(variable.text):
        return {view.describe(each).is_array for each in (node, variable)} == {True, False} and len(
            node.args
        ) != len(variable.args)
    return len(node.args) != len(variable.args)


def _is_labelled(node: Node, variable: Node) -> bool:
    r"""`K_\theta` and `h_w(x)` vary with their labels, but a weight such as `W_h` does not."""
    is_parameter = forms.letter_of(variable.text)[0] == "\\" or "(" in node.text
    return is_parameter and _has_label(node, variable) and not _is_a_moment(node)


def _is_count(name: Node, formula: Node, variable: Node) -> bool:
    return name != variable and forms.is_plain(name) and forms.is_limit(name, formula)


def _is_index(name: Node, formula: Node) -> bool:
    return any(name in each.args and "(" not in each.text for each in forms.free_names(formula))


def _by_a_name(node: Node) -> Node:
    r"""A derivative by a formula, such as `\sigma^2` or `A^{-1}`, as one by a name."""
    if node.op == "deriv" and node.args[1].op == "implied":
        parameters = parameters_in(node.args[0]) or _usual_variables(node.args[0])
        return node.having(node.args[0], parameters[0] if len(parameters) == 1 else _POSITION)
    if node.op != "deriv" or node.args[1].op in ("name", "entry"):
        return _with_whole_name(node) if node.op == "deriv" else node
    body, by = node.args
    if by.op == "conj":
        return node
    root, variable = root_of(by), forms.name(f"?{spelled(by)}")
    inner = replace(body, {by: variable})
    if by.op == "pow" and by.args == (root, forms.MINUS_ONE):
        inner = forms.substitute(inner, {root: forms.power(variable, forms.MINUS_ONE)})
    if variable in forms.free_names(inner) and not forms.mentions(inner, forms.free_names(by)):
        return Node("at", (Node("deriv", (inner, variable), node.text), variable, by))
    if len([each for each in forms.free_names(by) if not _is_index(each, by)]) != 1:
        raise UnsupportedError(f"a derivative by {spelled(by)} is not read")
    return Node("div", (Node("deriv", (body, root)), Node("deriv", (by, root))))


def _usual_variables(body: Node) -> list[Node]:
    """The x of a form such as `c^T x`, in which no other name looks like a function."""
    names = forms.free_names(body)
    is_a_form = forms.has(body, "T", "inner", "norm") and all(
        forms.letter_of(each.text) not in _FUNCTIONS for each in names
    )
    return [each for each in names if is_a_form and forms.unbold(each.text) in _VARIABLES]


def _with_whole_name(derivative: Node) -> Node:
    """The variable may be written without its index, as K for the only `K_k` in sight."""
    body, by = derivative.args
    names = forms.free_names(body)
    if not forms.is_plain(by) or by in names:
        return derivative
    alike = [
        each for each in names if forms.stem_of(each.text) == by.text and forms.is_bold(by.text)
    ]
    return derivative.having(body, alike[0]) if len(alike) == 1 else derivative


def _without_differentials(formulas: Sequence[Node]) -> Sequence[Node]:
    """A differential is the derivative along the changes, such as dX, that the claim speaks of."""
    found = [node.args[0] for node in walk(*formulas) if node.op == "differential"]
    if not found:
        return formulas
    changes = {
        each: Node("name", each.args, "d" + each.text) for each in found if each.op == "name"
    }
    names = {node.text: node for node in walk(*formulas) if forms.is_plain(node)}
    changes |= {node: names["d" + text] for text, node in names.items() if "d" + text in names}

    def change(node: Node) -> Node:
        if node.op != "differential":
            return node
        if node.args[0] in changes:
            return changes[node.args[0]]
        if not forms.mentions(node.args[0], changes):
            raise UnsupportedError("nothing says what changes in the differential")
        return forms.along(node.args[0], changes)

    return [rewrite(formula, change) for formula in formulas]


def index_ranges(formulas: Sequence[Node]) -> list[Node]:
    r"""In a derivative by `x_k` of a sum over the `x_i`, k is one of the indices that are summed.

    So it is where a sum over `i \neq k` leaves `x_k` out.
    """
    found: list[Node] = []
    for total in walk(*(formula for formula in formulas if forms.has(formula, "cases"))):
        if total.op in ("sum", "prod") and total.args[0].op == "cases":
            test, index = total.args[0].args[1], total.args[1]
            if test.text == "\\neq" and test.args[0] == index:
                members = (name for name in forms.names_in(total.args[0]) if index in name.args)
                for member in islice(members, 1):
                    found += _bounds(replace(member, {index: test.args[1]}), total, formulas[0])
    for node in walk(*(formula for formula in formulas if forms.has(formula, "deriv"))):
        if node.op == "deriv" and node.args[1].op == "name":
            member = node.args[1]
            totals = (each for each in walk(node.args[0]) if each.op in ("sum", "prod"))
            found += (bound for total in totals for bound in _bounds(member, total, formulas[0]))
    return list(dict.fromkeys(found))


def _bounds(member: Node, total: Node, claim: Node) -> list[Node]:
    """That each free index of a member lies in the range over which a total takes its family."""
    body, index, first, last = total.args
    last = forms.extent_of(index) if last.op == "extent" else last
    free = forms.free_names(claim)
    if forms.has(last, "infinity") or not set(forms.free_names(forms.add(first, last))) <= set(
        free
    ):
        return []
    places = [
        own
        for other in forms.names_in(body)
        if other.text == member.text
        for own, arg in zip(member.args, other.args, strict=True)
        if arg == index and own in free and forms.is_plain(own)
    ]
    return [
        Node("relation", pair, "\\leq") for own in places for pair in ((first, own), (own, last))
    ]


def families_in(formulas: Sequence[Node], variables: Iterable[Node]) -> frozenset[str]:
    """The names that must be functions of their arguments.

    Any other, such as `x_{k+1}`, is a symbol.
    """
    names = [name for formula in formulas for name in forms.names_in(formula) if name.args]
    nodes = walk(*(formula for formula in formulas if names and forms.has(formula, *forms.BINDERS)))
    moving = {
        *variables,
        *varied(formulas),
        *(each for node in nodes for each in forms.bound_by(node)),
    }
    moving_texts = {each.text for each in moving}

    def is_settled(arg: Node) -> bool:
        is_simple = arg.op in ("name", "number") or forms.linear_form(arg) is not None
        return is_simple and moving_texts.isdisjoint(each.text for each in forms.free_names(arg))

    return frozenset(name.text for name in names if not all(map(is_settled, name.args)))
