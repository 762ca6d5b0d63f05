"""The readings of a step that hold as formulas, but that go against what the text means."""

from eefsym.reading.claims.drafts import Draft
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.preparation import root_of
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import walk


def inverts_singular(draft: Draft, view: View) -> bool:
    """A claim is proved where it is defined, and one with such an inverse is defined nowhere."""
    return any(
        part.op == "pow"
        and part.args[1] == forms.MINUS_ONE
        and part.args[0].op == "name"
        and "singular" in view.describe(part.args[0]).properties
        for part in walk(*draft.formulas)
    )


def differentiates_a_value(written: Draft, draft: Draft) -> bool:
    r"""Whether `u(0, t) = 0` is put into `\partial_x u(0, t)`, whose slope is taken first."""
    known = {fact.left.text for fact in draft.facts}
    slopes = [node.args for node in walk(*draft.formulas) if node.op == "deriv"]
    return any(
        body.text in known
        and "(" in body.text
        and not forms.mentions(body, [root_of(by)])
        and any(own == by and not forms.mentions(value, [root_of(by)]) for value, own in slopes)
        for body, by in (node.args for node in walk(*written.formulas) if node.op == "deriv")
    )


def needs_radians(draft: Draft, view: View) -> bool:
    """Whether the step has the calculus of a sine, where angles are said to be in degrees."""
    running = (node for node in walk(*draft.formulas) if node.op in ("deriv", "int", "lim"))
    return view.usage.near("spoken of", "degrees", 6) and any(
        part.op == "fn" and part.text in ("sin", "cos", "tan") for part in walk(*running)
    )
