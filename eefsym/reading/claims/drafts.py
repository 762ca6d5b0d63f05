"""One reading of a step, with what it takes as given, and the goal that this comes to."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace as changed
from functools import lru_cache
from math import factorial

from eefsym import terms as t
from eefsym.errors import InputError, UnsupportedError
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.meaning import chance, forms, preparation
from eefsym.reading.meaning.emission import Cast, emit
from eefsym.reading.meaning.forms import ZERO
from eefsym.reading.meaning.shapes import Shaped, fitted, flattened
from eefsym.reading.meaning.sizes import MisfitError
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import Description, View, kind_of
from eefsym.reading.tree import Node, replace, rewrite, walk

Grant = tuple[Node, str]  # a name, and a property that the document was not seen to state

LAYOUT = "layout of a Jacobian"
REAL = frozenset({"real", "positive", "nonnegative", "negative", "integer", "size"})
# The highest order of a remainder such as O(h^k) that is checked.
_MAX_ORDER = 6
_OF_ADJOINTS = frozenset({"hermitian", "unitary", "positive definite", "positive semidefinite"})


@dataclass(frozen=True)
class Draft:
    r"""`facts` were used to write out its names or are its `premises`.

    `flipped` holds the kinds of ambiguity that are read the less likely way. Where a step holds
    up to a constant or a factor, `moving` has the names that this does not depend on.
    """

    left: Node
    sign: str
    right: Node
    premises: tuple[Node, ...] = ()
    facts: tuple[TextFact, ...] = ()
    grants: frozenset[Grant] = frozenset()
    flipped: frozenset[str] = frozenset()
    moving: tuple[str, ...] = ()
    is_formal: bool = False  # whether its integrals and series are compared only term by term
    rewrites: tuple[tuple[Node, Node], ...] = ()  # what has been written out, for the laws too
    sizes: tuple[tuple[Node, Node], ...] = ()  # unknown sizes, each with the letter taken for it
    assumed: tuple[TextFact, ...] = ()  # those of the facts that are premises
    tied: frozenset[Node] = frozenset()  # names that vary together in an unknown way
    is_factored: bool = False  # whether its densities are in normal form, where many of them cancel

    @property
    def formulas(self) -> tuple[Node, ...]:
        return self.left, self.right, *self.premises

    @property
    def rests_on_custom(self) -> bool:
        return any(fact.is_custom for fact in self.facts)

    @property
    def key(self) -> object:
        """What tells two drafts apart. Under a mean, what was written out applies to laws too."""
        formulas = self.formulas
        has_laws = forms.any_has(formulas, forms.MOMENTS)
        return formulas, self.sign, has_laws and frozenset(self.rewrites)

    def assuming(self, premises: Sequence[Node], facts: Sequence[TextFact]) -> "Draft":
        """The draft with further premises, written out as far as it is itself."""
        for old, new in self.rewrites:
            premises = [replace(each, {old: new}) for each in premises]
        longer = self.having([*self.formulas, *premises], *facts)
        return longer.but(assumed=(*self.assumed, *facts))

    def having(
        self,
        formulas: Sequence[Node],
        *facts: TextFact,
        rewrites: tuple[tuple[Node, Node], ...] = (),
    ) -> "Draft":
        left, right, *premises = formulas
        more = tuple(dict.fromkeys((*self.facts, *facts))) if facts else self.facts
        rewrites = self.rewrites + rewrites
        return self.but(
            left=left, right=right, premises=tuple(premises), facts=more, rewrites=rewrites
        )

    def as_likeliest(self) -> "Draft":
        """The draft with the likelier reading of each ambiguous part, which edits start from."""
        return self.having([chosen(formula) for formula in self.formulas])

    def but(self, **fields: object) -> "Draft":
        """What `dataclasses.replace` gives, in a tenth of the time. A search makes thousands."""
        other = object.__new__(Draft)
        vars(other).update(vars(self), **fields)
        return other


@dataclass(frozen=True)
class Posed:
    """A goal, and the shapes in it.

    `departure` is the misfit that made it leave the likely shapes.
    """

    goal: t.Goal
    shaped: Shaped
    random: tuple[Node, ...]
    demoted: tuple[Node, ...] = ()
    departure: MisfitError | None = None
    independent: frozenset[str] = frozenset()  # the names that have a law of their own


@lru_cache(maxsize=4096)
def chosen(formula: Node, flipped: frozenset[str] = frozenset()) -> Node:
    """One reading of each ambiguous part."""
    if not forms.has(formula, "either"):
        return formula
    return rewrite(formula, lambda n: n.args[n.text in flipped] if n.op == "either" else n)


def pose(draft: Draft, view: View, is_strict: bool = False) -> Posed:
    """With `is_strict`, shapes that do not fit as they were guessed are an error."""
    describe = _granting(view, draft.grants)
    formulas = preparation.prepared([chosen(each, draft.flipped) for each in draft.formulas], view)
    statements = [_claim(draft, *formulas[:2]), *formulas[2:]]
    statements += (
        bound
        for bound in preparation.index_ranges(statements)
        if not view.usage.near("less", " ".join(map(spelled, bound.args[::-1])), 10)
    )
    constants = frozenset(name.text for name, word in draft.grants if word == "constant")
    random = chance.random_names(statements, view, constants)
    random += sorted(draft.tied - set(random), key=spelled)
    laws, means = _laws(random, statements, describe, {name.text for name in draft.tied})
    for old, new in draft.rewrites if laws or means else ():
        if forms.has(new, *forms.MOMENTS):
            continue  # A law cannot be given by its own moments.
        laws = [
            law.having(law.args[0], *(replace(part, {old: chosen(new)}) for part in law.args[1:]))
            for law in laws
        ]
        means = [
            mean.having(mean.args[0], replace(mean.args[1], {old: chosen(new)})) for mean in means
        ]
    statements += [*means, *laws]
    families = preparation.families_in(statements, random)
    shaped, demoted, departure = fitted(
        statements, describe, families, is_strict, LAYOUT in draft.flipped
    )
    unsized, demoted = shaped, demoted + flattened(draft.rewrites, shaped, describe)
    if sizes := dict(draft.sizes):
        shapes = {
            node: (replace(rows, sizes), replace(cols, sizes))
            for node, (rows, cols) in shaped.shapes.items()
        }
        shaped = Shaped(tuple(replace(each, sizes) for each in shaped.statements), shapes)
    names = [
        node
        for node in shaped.shapes
        if view.is_complex(node) and "real" not in describe(node).properties
    ]
    matters = (
        draft.sign != "="
        or any(describe(node).properties & _OF_ADJOINTS for node in names)
        or any(node in random and "complex" in describe(node).properties for node in names)
        or any(
            forms.has(each, "H", "conj", "bars", "norm", "inner", "cov")
            or any(n.text in ("Re", "Im") for n in walk(each))
            for each in statements
        )
        if names
        else False
    )
    complexes = {node.text for node in names if matters}
    complexes |= {name.text for each in formulas[2:] for name in _made_complex(each, describe)}
    cast = Cast(
        describe,
        families,
        frozenset(complexes),
        random,
        tuple(laws),
        draft.is_formal,
        view.terms,
    )
    return Posed(
        emit(shaped, cast),
        unsized,
        tuple(random),
        demoted,
        departure,
        frozenset(law.args[0].text for law in laws),
    )


def _made_complex(premise: Node, describe: Callable[[Node], Description]) -> Iterator[Node]:
    """The z of `2z = a + jb`. If it were taken for real, the equation would force b to be 0."""
    if premise.op != "relation" or premise.text != "=" or not forms.has(premise, "imaginary"):
        return
    for side in premise.args:
        for name in outside_moduli(side):
            is_subject = "(" in name.text or not forms.has(side, "imaginary")
            if is_subject and describe(name).properties.isdisjoint(REAL):
                yield name


def outside_moduli(node: Node) -> Iterator[Node]:
    """The names that are no index or argument, and whose modulus or real part is not taken."""
    if node.op == "name":
        yield node
    elif node.op not in ("bars", "norm") and node.text not in ("Re", "Im"):
        for arg in node.args[: 1 if node.op in (*forms.BINDERS, "deriv", "pow") else None]:
            yield from outside_moduli(arg)


def with_names(draft: Draft, posed: Posed, view: View) -> t.Goal:
    """The goal with the author's abbreviations put back, and their definitions as givens."""
    nodes = list(walk(*draft.formulas))
    moving = {
        *posed.random,
        *preparation.varied(draft.formulas),
        *(preparation.root_of(each) for node in nodes for each in forms.bound_by(node)),
    }
    texts = (
        {name.text for name in moving}
        | set(draft.moving)
        | {
            each.text
            for node in nodes
            if node.op in ("order", "differential")
            for each in forms.free_names(node)
        }
    )
    differentiated = {*walk(*(node.args[0] for node in nodes if node.op == "deriv"))}
    names: dict[Node, Node] = {}
    for at, (name, value) in enumerate(draft.rewrites):
        for later in draft.rewrites[at + 1 :]:
            value = replace(value, dict([later]))
        is_steady = texts.isdisjoint(each.text for each in forms.free_names(forms.add(name, value)))
        if (
            name.op == "name"
            and name not in nodes
            and is_steady
            and value.size > 4
            and value in nodes
            and value not in differentiated
            and not forms.has(value, "order", "normal", "differential", *forms.MOMENTS)
            and not forms.is_density(name)
        ):
            names.setdefault(value, name)
    if not names or draft.sizes or posed.departure:
        return posed.goal
    premises = [
        Node("relation", (name, value.having(*(replace(arg, names) for arg in value.args))), "=")
        for value, name in names.items()
    ]
    rewrites = tuple(
        (old, replace(new, names)) for old, new in draft.rewrites if old not in names.values()
    )
    folded = changed(
        draft.having([*(replace(each, names) for each in draft.formulas), *premises]),
        rewrites=rewrites,
    )
    try:
        found = pose(folded, view, is_strict=True)
    except InputError:
        return posed.goal
    is_same = (
        found.random == posed.random
        and not found.demoted
        and all(
            kind_of(found.shaped.shapes.get(name, shape)) == kind_of(shape)
            for name, shape in posed.shaped.shapes.items()
        )
    )
    is_same = is_same and _unknown_sizes(found) <= _unknown_sizes(posed)
    is_real = all(symbol.surely("real") for symbol in posed.goal.symbols)
    defined = [
        given.args[0]
        for given in found.goal.given[len(draft.premises) :]
        if given.op is t.EQ and given.args[0].op is t.SYMBOL
    ]
    is_free = all(
        symbol.surely("real") == is_real and not symbol.surely("integer") for symbol in defined
    )
    return found.goal if is_same and is_free else posed.goal


def _unknown_sizes(posed: Posed) -> int:
    sizes = [size for shape in posed.shaped.shapes.values() for size in shape]
    return sum(node.op == "unknown" for node in walk(*posed.shaped.statements, *sizes))


def _granting(view: View, grants: frozenset[Grant]) -> Callable[[Node], Description]:
    words: dict[str, set[str]] = {}
    for name, word in grants:
        words.setdefault(name.text, set()).add(word)

    def describe(node: Node) -> Description:
        said = view.describe(node if "{}(#)" not in node.text else _without_dependence(node))
        own = words.get(forms.original(node.text))
        if not own:
            return said
        said = changed(said, kind="scalar", source="used") if "scalar" in own else said
        return changed(
            said,
            properties=said.properties | own,
            mean=said.mean or (ZERO if "zero mean" in own else None),
        )

    return describe


def _without_dependence(node: Node) -> Node:
    count = node.text.count("{}(#)")
    return Node("name", node.args[:-count], node.text.replace("{}(#)", ""))


def _claim(draft: Draft, left: Node, right: Node) -> Node:
    r"""The relation that `+ const`, `\propto`, `O(...)` or a rounded number stands for."""
    orders = (
        [node for node in walk(left, right) if node.op == "order"]
        if forms.has(left, "order") or forms.has(right, "order")
        else []
    )
    if orders:
        return _to_order(left, right, orders, draft.sign)
    if draft.moving:
        left, right = (
            replace(side, {forms.CONSTANT: ZERO if draft.sign == "=" else forms.ONE})
            for side in (left, right)
        )
        moved = [
            rewrite(
                side,
                lambda n: (
                    Node("name", n.args, n.text + "'")
                    if n.op == "name" and n.text in draft.moving
                    else n
                ),
            )
            for side in (left, right)
        ]
        if draft.sign == "\\propto":
            return Node("relation", (forms.mul(left, moved[1]), forms.mul(moved[0], right)), "=")
        return Node("relation", (forms.sub(left, moved[0]), forms.sub(right, moved[1])), "=")
    if draft.sign == "rounds to":
        return _rounding(left, right)
    return Node("relation", (left, right), draft.sign)


def _rounding(exact: Node, shown: Node) -> Node:
    """A number may be rounded or cut off, and be one unit out if it comes of rounded numbers.

    With only one digit that would allow nearly anything, so it has to be the nearest.
    """
    decimals = forms.decimals_in(shown)
    places = max(len(node.text.partition(".")[2]) for node in decimals)
    unit = replace(shown, dict.fromkeys(decimals, Node("number", text=f"1/{10**places}")))
    is_inherited = forms.decimals_in(exact)
    if max(len(node.text.replace(".", "").lstrip("0")) for node in decimals) < 2:
        shift, reach, sign = "0", "1/2", "\\leq"
    elif is_inherited or forms.free_names(exact):
        shift, reach, sign = "0", "1", "<"
    else:
        shift, reach, sign = "1/4", "3/4", "\\leq"
    centre = forms.add(shown, forms.mul(Node("number", text=shift), unit))
    gaps = forms.sub(exact, centre), forms.mul(Node("number", text=reach), unit)
    return Node("relation", tuple(Node("bars", (each,)) for each in gaps), sign)


def _to_order(left: Node, right: Node, orders: list[Node], sign: str) -> Node:
    """Sides that agree up to O(h^k) have the same Taylor polynomial below that degree."""
    bounds = [
        order.args[0] if order.args[0].op == "pow" else forms.power(order.args[0], forms.ONE)
        for order in orders
    ]
    small = bounds[0].args[0]
    if (
        sign != "="
        or small.op != "name"
        or any(b.args[0] != small or not b.args[1].text.isdigit() for b in bounds)
        or not is_small(small)
    ):
        raise UnsupportedError("only a remainder O(h^k), as a small h tends to 0, is read")
    count = min(
        int(bound.args[1].text) + bool(order.text)
        for bound, order in zip(bounds, orders, strict=True)
    )
    if count > _MAX_ORDER:
        raise UnsupportedError(f"a remainder beyond the order {_MAX_ORDER} is not checked")
    sides = []
    for side in (left, right):
        side, terms = replace(side, dict.fromkeys(orders, ZERO)), []
        for degree in range(count):
            at_zero = Node("at", (side, small, Node("number", text="0.0")))
            terms.append(
                Node(
                    "div", (forms.mul(*[small] * degree, at_zero), forms.number(factorial(degree)))
                )
            )
            side = Node("deriv", (side, small))
        sides.append(forms.add(*terms))
    return Node("relation", tuple(sides), "=")


def is_small(name: Node) -> bool:
    return forms.letter_of(name.text) not in "nNmMkKTdp"


def _laws(
    random: Sequence[Node],
    statements: Sequence[Node],
    describe: Callable[[Node], Description],
    tied: set[str],
) -> tuple[list[Node], list[Node]]:
    """The laws of the independent names, and what is known of the moments of the others."""
    laws, means = [], []
    measures = (
        {node.args[-1].text for node in walk(*statements) if node.op in forms.MOMENTS}
        if random
        else set()
    )
    for name in {each.text: each for each in random}.values():
        said = describe(name)
        if any(part and forms.has(part, *forms.MOMENTS) for part in (said.mean, said.covariance)):
            said = changed(said, mean=None, covariance=None)
        is_alone = len(random) == 1 and not name.args and measures == {""}
        is_other = any("q" in text.partition("(")[0] for text in measures)
        if said.source != "declared" and (is_other or _has_two_laws(name, statements)):
            continue  # A mean under another density does not follow the name's own law.
        is_apart = "independent" in said.properties or (is_alone and said.mean and said.covariance)
        if is_apart and name.text not in tied:
            mean = said.mean or forms.name(f"?mean {name.text.replace('#', '')}")
            covariance = said.covariance or forms.name(f"?cov {name.text.replace('#', '')}")
            if (
                name.args
                and forms.mentions(forms.add(mean, covariance), name.args)
                and _is_summed(name, statements)
            ):
                raise UnsupportedError(
                    "a family whose law varies from member to member is not read"
                )
            laws.append(
                Node(
                    "gaussian",
                    (name, mean, covariance),
                    "gaussian" if "gaussian" in said.properties else "moments",
                )
            )
        elif "" in measures:
            members = [
                each
                for each in random
                if each.text == name.text and not _is_summed(each, statements)
            ]
            for member in members:
                for op, value in (
                    ("E", describe(member).mean),
                    ("cov", describe(member).covariance),
                ):
                    if value:
                        means.append(
                            Node("relation", (Node(op, (member, Node("measure"))), value), "=")
                        )
    return laws, means


def _has_two_laws(name: Node, statements: Sequence[Node]) -> bool:
    """Whether a name stands under means with different labels, neither of which lists variables."""
    means = (node for node in walk(*statements) if node.op in forms.MOMENTS)
    labels = {
        mean.args[-1].text.partition("_{")[2]
        for mean in means
        if name in walk(mean) and chance.names_a_law(mean)
    }
    return len(labels) > 1


def _is_summed(name: Node, statements: Sequence[Node]) -> bool:
    return any(
        name not in forms.free_names(each)
        or not set(forms.free_names(name)) <= set(forms.free_names(each))
        for each in statements[:1]
        if name.args
    )
