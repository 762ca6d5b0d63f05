"""Steps that are checked by a method of calculus, where no rewriting leads from side to side.

A solution is put back into its equation, an approximation is compared with a Taylor polynomial,
and an earlier equation is differentiated. Each method recasts the step as another claim, which is
then searched like any other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed
from itertools import chain, islice

from eefsym.reading.claims.completion import completed
from eefsym.reading.claims.concessions import with_grants
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.edits import Edit
from eefsym.reading.claims.evidence import Evidence
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.methods.approximations import limits, small_angles
from eefsym.reading.claims.methods.expansions import expansions
from eefsym.reading.claims.methods.flows import flows
from eefsym.reading.claims.methods.logarithms import logarithms
from eefsym.reading.claims.methods.rates import rates
from eefsym.reading.claims.methods.recasting import Recasting
from eefsym.reading.claims.methods.recursions import recursions
from eefsym.reading.claims.methods.roots import roots
from eefsym.reading.claims.methods.stationarity import stationarity
from eefsym.reading.claims.rulings import Relation, Ruling
from eefsym.reading.claims.search import Search
from eefsym.reading.claims.slips import Slip, find_slip
from eefsym.reading.claims.wording import Wording
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node

_TRIED = 4  # methods for one step
_SHARE = 0.4  # of the usual effort, for each
_LONGEST = 150  # symbols, in a step


def by_a_method(
    relation: Relation, context: Context, givens: Sequence[TextFact], may_blame: bool = True
) -> Ruling | None:
    """The step as one of the methods shows it, or else as a slip that one of them exposes."""
    if relation.sign != "=" or relation.left.size + relation.right.size > _LONGEST:
        return None
    left, right = (chosen(completed(context, side)) for side in (relation.left, relation.right))
    written = Draft(left, "=", right, relation.conditions)
    wording, failed = Wording(relation, written, context), []
    for method in islice(_methods(relation, written, context), _TRIED):
        search = Search(written, context, relation.head, givens, method.recast)
        if found := search.find(_SHARE, has_premises=False) or with_grants(search):
            ruling = wording.accepted(found, search)
            if ruling.holds:
                return changed(_by(method, ruling), standing="follows", may_be_refuted=False)
        elif may_blame and method.shows_slips and not relation.link.doubt:
            failed.append((method, search))
    evidence = Evidence(relation, written, context)

    def is_convincing(slip: Slip) -> bool:
        edit = slip.edit
        is_plain = edit is not None and edit.keeps_the_names and not _rescales(edit, right)
        return is_plain and slip.side == "right" and evidence.is_convincing(slip)

    for method, search in failed[:2]:
        if slip := find_slip(search, is_convincing, is_plain=True):
            ruling = wording.blamed(slip)
            return _by(method, ruling) if ruling.kind == "claim" else None
    return None


def _rescales(edit: Edit, side: Node) -> bool:
    """Another scale of a whole side may be meant, as in a deviance or an average."""
    if edit.old.op == edit.new.op == "add":
        return False
    return edit.old == side or (side.op in ("mul", "div", "neg") and edit.old in side.args)


def _methods(relation: Relation, written: Draft, context: Context) -> Iterator[Recasting]:
    kinds = (
        roots,
        recursions,
        flows,
        expansions,
        limits,
        small_angles,
        stationarity,
        rates,
        logarithms,
    )
    return chain.from_iterable(kind(relation, written, context) for kind in kinds)


def _by(method: Recasting, ruling: Ruling) -> Ruling:
    """Any other equation in a variable that the method runs over has to hold for all its values."""
    variable = method.variable
    particular = [
        f"given {spelled(fact.relation)} for every {spelled(variable)}"
        for fact in ruling.rests_on
        if variable and variable in fact.names and fact not in method.facts
        if not (fact.left.args and fact.left.op == "name" and variable in fact.left.args)
    ]
    return ruling.needing([*method.needs, *particular], ())
