"""The functions that a field uses without defining them, such as the sigmoid and the bias."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from eefsym.reading.meaning import forms
from eefsym.reading.meaning.customs import laws, signals
from eefsym.reading.meaning.customs.restatement import (
    Restatement,
    arguments_of,
    head_of_call,
)
from eefsym.reading.meaning.densities import DensityCall
from eefsym.reading.meaning.notation.derivatives import slope
from eefsym.reading.meaning.notation.templates import filled
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import Node, walk

_STANDARD = r"\frac{x - a}{\sqrt{2 \cdot b}}"
# By the name and the number of its arguments. Where authors differ, the usual meaning is first.
_MEANINGS: dict[tuple[str, int], tuple[str, ...]] = {
    (name, count): tuple(meanings)
    for names, count, *meanings in (
        (r"\sigma sigmoid sigm logistic expit", 1, r"\frac{1}{1 + \exp(-x)}"),
        ("logit", 1, r"\ln(\frac{x}{1 - x})"),
        ("softplus", 1, r"\ln(1 + \exp(x))"),
        ("relu", 1, r"\max(x, 0)"),
        ("sinc", 1, r"\frac{\sin(\pi x)}{\pi x}", r"\frac{\sin(x)}{x}"),
        (r"\Phi", 1, r"\frac{1 + \mathrm{erf}(\frac{x}{\sqrt{2}})}{2}"),
        (r"\Phi", 3, rf"\frac{{1 + \mathrm{{erf}}({_STANDARD})}}{{2}}"),
        ("Q", 1, r"\frac{1 - \mathrm{erf}(\frac{x}{\sqrt{2}})}{2}"),
        (r"\phi \varphi", 1, r"\frac{\exp(-\frac{x^2}{2})}{\sqrt{2\pi}}"),
        ("B", 2, r"\frac{\Gamma(x) \cdot \Gamma(a)}{\Gamma(x + a)}"),
        ("softmax", 1, r"\frac{\exp(x)}{\mathbf{1}^\top \exp(x)}"),
        ("norm", 1, r"\|x\|"),
        ("sd std", 1, r"\sqrt{\mathrm{Var}(x)}"),
        ("corr cor", 2, r"\frac{\mathrm{Cov}(x, a)}{\sqrt{\mathrm{Var}(x) \cdot \mathrm{Var}(a)}}"),
    )
    for name in names.split()
}
_D = forms.name("D")
_DERIVATIVES = (_D, forms.transpose(_D), forms.power(_D, forms.TWO))
# Of an estimator x of a.
_ERRORS = {
    "bias": (r"\mathbb{E}[x] - a", r"a - \mathbb{E}[x]"),
    "mse": (r"\mathbb{E}[\|x - a\|^2]", r"\mathbb{E}[(x - a) (x - a)^\top]"),
}


def with_functions(step: Restatement, view: View) -> Iterator[Restatement]:
    """The step with the usual meaning of each function, and then with the other one."""
    if not any(map(arguments_of, step.names)):
        yield step
        return
    step = step.supposing(_operated)
    if any("mathcal" in name.text for name in step.names):
        text = " ".join(map(spelled, step.formulas))
        step = step.supposing(partial(signals.transformed, text=text))
    for choice in (0, -1):

        def meaning(node: Node, choice: int = choice) -> Node | None:
            found = _meanings(node, view)
            return found[choice] if found else None

        longer = step.supposing(partial(signals.sifted, is_halved=bool(choice))).supposing(meaning)
        yield longer.rewritten(signals.within_steps) if longer != step else step


def may_be_operators(formulas: Sequence[Node]) -> bool:
    """Whether a product in the formulas may rather be a convolution, a derivative or a mean."""
    products = [node for node in walk(*formulas) if node.op == "mul"]
    return any(
        node.text == "star" or _operated(node) or node.args[:-1].count(forms.name("E")) > 1
        for node in products
    )


def _operated(product: Node) -> Node | None:
    """A star between signals may be a convolution, and D before a function its derivative."""
    if product.op == "convolution" or (product.op, product.text) == ("mul", "star"):
        return signals.convolution(*product.args) if len(product.args) == 2 else None
    factors = list(product.args) if product.op == "mul" else []
    for at in reversed(range(len(factors) - 1)):
        operator, call = factors[at : at + 2]
        if operator not in _DERIVATIVES or call.op != "name" or len(arguments_of(call)) != 1:
            continue
        if operator.op == "pow":
            factors[at : at + 2] = [slope(call, 2)]
        else:
            row = slope(call, 1, "row")
            factors[at : at + 2] = [row if operator.op == "name" else forms.transpose(row)]
    return forms.mul(*factors) if len(factors) < len(product.args) and factors else None


def _meanings(node: Node, view: View) -> list[Node]:
    if node.op != "name" or not (args := arguments_of(node)):
        return []
    if found := laws.densities_of(node, view) or signals.impulse_or_step(node):
        return found
    head = head_of_call(node).text
    word = re.sub(r"^\\math(?:rm|sf)\{(.*)\}$", r"\1", head)
    word = word.lower() if word[1:] and word[0] != "\\" else word
    if word.endswith("cov") and len((parts := DensityCall.of(node)).variables) == 2:
        pair = [own[0] for _, own in parts.variables]
        given = node.text.partition("|")[2][:-1]
        return [Node("cov", (*pair, Node("measure", args[2:], given)))]
    is_random = len(args) == 1 and any(n.text in "XYZ" for n in forms.free_names(args[0]))
    if head in ("V", "D") and is_random and node.text.endswith("(#)"):
        return [filled(r"\mathrm{Var}(x)", x=args[0])]
    if word in _ERRORS and (target := _estimated(args)):
        return [filled(each, x=args[0], a=target) for each in _ERRORS[word]]
    is_listed = len(args) == node.text.count("#") and not re.search(r"[=<>]|\\[lg]eq", node.text)
    if not is_listed or (word in ("Q", "\\Phi") and view.describe(node).is_array):
        return []
    values = dict(zip("xab", args, strict=False))
    return [filled(each, **values) for each in _MEANINGS.get((word, len(args)), ())]


def _estimated(args: tuple[Node, ...]) -> Node | None:
    r"""What an estimator is of: the second argument, or else `\theta` for `\hat{\theta}_n`."""
    found = re.match(r"\\(?:hat|tilde|check)\{(.*)\}$", forms.stem_of(args[0].text))
    return args[1] if args[1:] else forms.name(found[1]) if found else None
