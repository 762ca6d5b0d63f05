"""What the scripts and the bar after a formula do to it: powers, entries and points."""

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms, names
from eefsym.reading.meaning.forms import IMPLIED, ONE
from eefsym.reading.meaning.notation.reader import Factors, FormulaReader, either
from eefsym.reading.meaning.usage import Usage, is_size_label
from eefsym.reading.syntax.parser import base_of, scripts_of
from eefsym.reading.tree import Node, walk

_ARRAYS = ("matrix", "table", "identity", "ones", "zeros")
_VARIABLES = ("x", "t", "z", "\\theta", "s")  # of a derivative that names none, the likeliest first


def raised(reader: FormulaReader, value: Node, scripts: Factors) -> Node:
    for script in scripts:
        value = (
            _entry(reader, value, script) if script.op == "_" else powered(reader, value, script)
        )
    return value


def _entry(reader: FormulaReader, value: Node, script: Node) -> Node:
    if script.args and script.args[0].args[0].op == "relation":
        return evaluated(reader, value, Node("scripted", (script, script)))
    if script.text == "\\times":
        return Node("skew", (value,))
    if is_size_label(script):
        return value
    if script.text == "+":
        return forms.apply("max", value, forms.ZERO)
    head = names.read_head(
        Node("scripted", (Node("symbol", text="x"), script)), False, reader.usage, reader.read
    )
    if value.op == "inner" and is_a_weight(script) and script.text[0] not in "FL":
        weight = reader.read(script.args[0].args[0])
        weighted = forms.mul(Node("H", value.args[:1]), weight, value.args[1])
        return either(
            "weighted norm", weighted, forms.name(f"inner_{{{script.text}}}(#,#)", *value.args)
        )
    if value.op == "inner" and head.indices:
        return forms.name(f"inner{head.text[1:]}(#,#)", *head.indices, *value.args)
    if head.text in ("x_{#}", "x_{#,#}"):
        return Node("entry", (value, *head.indices))
    return forms.name(f"part{head.text[1:]}(#)", *head.indices, value)


def is_a_weight(script: Node) -> bool:
    """Whether the subscript of a norm or an inner product may be a matrix, and is no space."""
    letter = base_of(script.args[0].args[0]).text if script.args else "mathcal"
    return forms.is_capital(script.text) and "mathcal" not in letter and "mathbb" not in letter


def powered(reader: FormulaReader, value: Node, script: Node) -> Node:
    text = script.text
    is_plain_t = any(each.text == "T" for each in walk(*script.args))
    usage = reader.usage
    if text == "T" and usage.near("index", "T", 20) and usage.near("raised", value.text, 5):
        return forms.power(value, forms.name("T"))  # T counts the terms of a sum nearby.
    is_number = not (forms.free_names(value) or forms.has(value, *_ARRAYS))
    is_row = value in (forms.ZERO, ONE) and names.is_mirror(script, usage)
    if "prime" in text and is_number and not is_row:
        raise UnsupportedError("a prime on a number may be a unit or a derivative")
    if text == "\\prime" and not names.is_mirror(script, usage) and (rate := _rate(value, usage)):
        return rate
    if names.is_mirror(script, reader.usage) or text == "\\prime":
        return Node("T", (value,), "or power" * (is_plain_t and reader.usage.near("seen", "T")))
    if text == "H" or (
        text == "\\dagger" and names.is_complex(reader.usage) and not reader.usage.ever("adjoints")
    ):
        return Node("H", (value,))
    if text == "*" and names.is_adjoint_starred(usage) and _may_be_array(value, usage):
        return Node("H", (value,))
    if text == "*" and (names.is_complex(reader.usage) or value.op != "name"):
        return Node("conj", (value,))
    if text in ("\\times", "\\wedge"):
        return Node("skew", (value,))
    if text == "\\vee":
        return forms.name("vee(#)", value)
    if text == "\\circ" and value.op == "number":
        return Node("div", (forms.mul(value, Node("pi")), forms.number(180)))
    if text == "+" and not (value.op == "name" and forms.is_capital(value.text)):
        return Node("by shape", (forms.apply("pinv", value), forms.apply("max", value, forms.ZERO)))
    if text in ("\\dagger", "+"):
        return forms.apply("pinv", value)
    mirror = text.removeprefix("-").removesuffix("/2")
    if mirror in ("T", "\\top", "H") and (mirror != "T" or value.op != "number"):
        exponent = forms.HALF if text.endswith("/2") else ONE
        raised = forms.power(value, forms.neg(exponent) if text[0] == "-" else exponent)
        mirrored = Node("H" if mirror == "H" else "T", (raised,))
        if is_plain_t and reader.usage.near("seen", "T"):
            return Node(
                "by shape", (mirrored, forms.power(value, reader.read(script.args[0].args[0])))
            )
        return mirrored
    if not script.args:
        raise UnsupportedError(f"the superscript {text} is not read")
    return forms.power(
        value,
        reader.read(script.args[0].args[0] if not script.args[0].args[1:] else script.args[0]),
    )


def _may_be_array(value: Node, usage: Usage) -> bool:
    return forms.has(value, "matrix", "table") or any(
        forms.is_bold(name.text)
        or forms.is_capital(name.text)
        or forms.letter_of(name.text) in tuple("quvwxy")
        or usage.near("starred", forms.stem_of(name.text))
        for name in forms.free_names(value)
    )


def _rate(value: Node, usage: Usage) -> Node | None:
    """A prime on a formula of scalars is its derivative. A name with a prime nearby varies too."""
    plain = [name for name in forms.free_names(value) if forms.is_plain(name)]
    if forms.has(value, "matrix", "table", "T", "H", "identity") or any(
        forms.is_bold(name.text)
        or forms.is_capital(name.text)
        or usage.near("transposed", name.text)
        for name in plain
    ):
        return None
    rates = {
        name: forms.name(name.text + "^{\\prime}")
        for name in plain
        if usage.near("primed", name.text, 0)
    }
    others = [name for name in plain if name not in rates]
    usual = [name for letter in _VARIABLES for name in others if name.text == letter]
    variables = usual[:1] or (others if len(others) == 1 and not rates else [])
    if not rates:
        return Node("deriv", (value, *variables)) if variables else None
    return forms.along(value, rates | dict.fromkeys(variables, ONE))


def evaluated(reader: FormulaReader, body: Node, bar: Node) -> Node:
    scripts = {script.op: script for script in scripts_of(bar)}
    if "^" in scripts and scripts["^"].text in ("T", "\\top") and "=" in scripts["_"].text:
        return forms.transpose(evaluated(reader, body, Node("scripted", (bar, scripts["_"]))))
    if len(scripts) == 2 and all(script.args for script in scripts.values()):
        ends = [reader.read(scripts[op].args[0].args[0]) for op in "^_"]
        plain = [name for name in forms.free_names(body) if forms.is_plain(name)]
        only = plain[0] if len(plain) == 1 and not forms.mentions(forms.add(*ends), plain) else None
        variable = next((end.args[0] for end in ends if end.op == "relation"), only or IMPLIED)
        return forms.sub(
            *(
                Node("at", (body, variable, end.args[-1] if end.op == "relation" else end))
                for end in ends
            )
        )
    points = scripts["_"].args[0].args if scripts["_"].args and "^" not in scripts else ()
    for point in points or (bar,):
        if point.op == "relation" and point.text == "=":
            body = Node("at", (body, *map(reader.read, point.args)))
        elif points and (own := _variable_at(value := reader.read(point), body)):
            body = Node("at", (body, own, value))
        elif len(points) == 1 and point.op == "number":
            body = Node("at", (body, IMPLIED, point))
        else:
            raise UnsupportedError("the bar does not say which variable takes which value")
    return body


def _variable_at(point: Node, body: Node) -> Node | None:
    r"""The x of which a point such as `x_0` or `\hat{x}` is a value."""
    letter = forms.letter_of(point.text) if point.op == "name" else ""
    alike = [
        name
        for name in forms.free_names(body)
        if forms.is_plain(name) and name != point and forms.letter_of(name.text) == letter
    ]
    return alike[0] if len(alike) == 1 else None
