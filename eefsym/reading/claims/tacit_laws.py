"""What a proof takes from a stated law, beyond what the text has made certain."""

from collections.abc import Iterable, Iterator
from math import inf

from eefsym.reading.claims.drafts import Draft, Grant, Posed
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.named_laws import law_named
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import Node, walk


def doubtful_moments(posed: Posed, view: View) -> Iterator[str]:
    """The moments that are taken from a law which the text qualifies, or gives beside a rival."""
    for name in posed.random:
        said = view.describe(name)
        if not said.mean or view.usage.ever("declared law", name.text):
            continue
        laws = view.last_laws(name)
        if not (laws and (last := laws[-1]).law and last.setting):
            continue
        there, named = view.usage.at(last.position), law_named(*_head_and_count(last.law))
        has_rival = any(
            each.law not in (None, last.law)
            and each.subject == last.subject
            and each.setting
            and (each.setting.display, each.setting.topic)
            == (last.setting.display, last.setting.topic)
            for each in laws
        )
        is_counted = named and not named.is_discrete and there.near("spoken of", "whole numbers", 0)
        if not (has_rival or is_counted or there.near("spoken of", "qualified law", 0)):
            continue
        if said.covariance and "gaussian" in said.properties:
            yield f"{spelled(name)} \\sim N({spelled(said.mean)}, {spelled(said.covariance)})"
            continue
        yield f"given E[{spelled(name)}] = {spelled(said.mean)}"
        if said.covariance:
            yield f"given \\mathrm{{Cov}}[{spelled(name)}] = {spelled(said.covariance)}"


def held_despite_a_prior(draft: Draft, grants: Iterable[Grant], view: View) -> Node | None:
    """A name with a law of its own that a mean over everything has to take for a constant."""
    means = [node for node in walk(draft.left, draft.right) if node.op in forms.MOMENTS]
    if not means or any(mean.args[-1].text for mean in means) or forms.has(draft.left, "deriv"):
        return None
    for name in sorted((name for name, word in grants if word == "constant"), key=spelled):
        said = view.describe(name)
        if (said.law and "random" in said.properties) or "has a prior" in said.properties:
            return name
    return None


def _head_and_count(law: Node) -> tuple[str, int]:
    return law.text.partition("(")[0], len(law.args)


def tacit_whiteness(draft: Draft, posed: Posed, view: View) -> Iterator[str]:
    """White noise is only uncorrelated, which settles no more than its second moments."""
    for name in (each for each in posed.random if each.text in posed.independent):
        said = view.describe(name).properties
        is_declared = any(not each.setting for each in view.statements.get(name.text, ()))
        means = (node for node in walk(*draft.formulas) if node.op in forms.MOMENTS)
        is_weak = "white" in said and not (is_declared or said & {"gaussian", "strict"})
        if is_weak and any(_degree(each, name.text) > 2 for each in means):
            yield f"{spelled(name)}: independent"


def _degree(node: Node, text: str) -> float:
    """How many members of a family are multiplied together in a formula, at most."""
    if node.op == "name" and node.text == text:
        return 1
    parts = [_degree(arg, text) for arg in node.args[: -1 if node.op in forms.MOMENTS else None]]
    if node.op in ("mul", "cov", "inner"):
        return sum(parts) * (2 if node.op == "cov" and len(parts) == 1 else 1)
    if node.op == "pow" and node.args[1].text.isdigit():
        return parts[0] * int(node.args[1].text)
    is_linear = node.op not in ("pow", "name", "prod", "fn") or node.text == "tr"
    return max(parts, default=0) if is_linear or not any(parts) else inf
