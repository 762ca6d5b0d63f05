"""What the reader makes of one relation, before the prover has seen it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from eefsym import terms as t
from eefsym.reading.claims.facts import Standing, TextFact
from eefsym.reading.prose.outline import Link, Passage
from eefsym.reading.tree import Node

APPROXIMATE = ("\\approx", "\\simeq")
ORDERS = ("<", ">", "\\leq", "\\geq")
Kind = Literal["claim", "definition", "assumed", "cited", "unread", "ill-formed", "undecided"]


@dataclass(frozen=True)
class Ruling:
    """A claim has a `goal`, and `assumes` the declarations that it needs.

    Only a claim that `may_be_refuted` is blamed for a counterexample. `standing` is what later
    steps may make of the relation, and `rests_on` are the facts that the goal has used.
    """

    kind: Kind
    standing: Standing
    reason: str = ""
    goal: t.Goal | None = None
    assumes: tuple[str, ...] = ()
    may_be_refuted: bool = False
    hint: str = ""
    mended: t.Goal | None = None
    rests_on: tuple[TextFact, ...] = ()
    faulty_side: str = ""  # "left" or "right", if the hint changes one
    faulty_part: str = ""  # what it changes there, as LaTeX
    is_seen_to_fail: bool = False
    blames_earlier: bool = False  # whether the slip is in the first of the facts that it rests on
    rounded: t.Goal | None = None  # the sides as an equation, if the goal only bounds their gap

    @property
    def holds(self) -> bool:
        """Whether it is a claim that held wherever it was tried."""
        return self.kind == "claim" and self.standing in ("identity", "follows")

    def needing(self, needs: Iterable[str], facts: Iterable[TextFact]) -> "Ruling":
        """The ruling on a step that took further assumptions and facts to come to this claim."""
        rests_on = tuple(dict.fromkeys((*self.rests_on, *facts)))
        return replace(self, assumes=tuple(sorted({*self.assumes, *needs})), rests_on=rests_on)

    as_meant: tuple[Node, Node] | None = (
        None  # the sides that are equal, where a slip stands between
    )


Ruled = tuple[Passage, Link, Ruling]


@dataclass(frozen=True)
class Relation:
    """One link with its sides as meant. `head` is the first side of its chain.

    `earlier` has the sides before it that the chain makes equal to its left side, and `is_first`
    says that nothing comes before it. It `implies` the next chain if an arrow follows.
    """

    link: Link
    left: Node
    sign: str
    right: Node
    head: Node
    is_first: bool
    conditions: tuple[Node, ...] = ()
    implies: bool = False
    sound: Node | None = None  # the last side before a slip in this chain
    skips: bool = False  # whether dots stand between its sides
    gap: str = ""  # why a part of it is not read, and stands for an unknown quantity
