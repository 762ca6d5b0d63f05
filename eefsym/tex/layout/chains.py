"""The equations of a display: which sides belong together, and what is only a remark."""

from dataclasses import dataclass, field, replace
from typing import Literal

from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import (
    PROSE,
    UNREADABLE,
    Atom,
    Atoms,
    balanced,
    closer_of,
    spell,
    texts_of,
    walk,
)
from eefsym.tex.layout.pieces import Piece, cut, needs_more

UNMATCHED = "the brackets of a side do not match"
_REPEATED = ("+", "\\times", "\\cdot")
_EXPLAINING = {"since", "because", "as", "using", "by", "where", "with"}
_CONCLUDING = {
    "so",
    "hence",
    "thus",
    "therefore",
    "then",
    "whence",
    "implies",
    "shows",
    "particular",
}


@dataclass
class TypesetChain:
    """Sides with a relation between each two. An empty first side continues an earlier display.

    `doubts` says, by side, why the layout leaves the reading open. A chain that is `implied`
    follows that arrow. `conditions` are the chains that qualify this one, as in "if x > 0", each
    with the `links` of its own row. An inequality with no such word before it has the role "aside".
    `qualified` holds the links on rows that have a condition, even one in words.
    The next display may continue the chain that `is_last`, which alone may lack a relation.
    """

    sides: list[list[Atom]] = field(default_factory=lambda: [[]])
    relations: list[Atom] = field(default_factory=list)
    role: Literal["claim", "condition", "aside", "range", "remark"] = "claim"
    implied: str = ""
    is_last: bool = False
    is_reason: bool = False  # whether a word such as "since" offers it for the equation before
    doubts: dict[int, str] = field(default_factory=dict)
    conditions: list["TypesetChain"] = field(default_factory=list)
    links: range = range(0)
    qualified: set[int] = field(default_factory=set)
    row_starts: set[int] = field(default_factory=set)  # the links that begin a row

    @property
    def atoms(self) -> list[Atom]:
        links = zip(self.relations, self.sides[1:], strict=True)
        return [*self.sides[0], *(atom for sign, side in links for atom in (sign, *side))]

    @property
    def last_row(self) -> range:
        """The links of the row that was read last."""
        return range(max(self.row_starts, default=0), len(self.relations))

    def extend(self, piece: Piece) -> None:
        for index, atom in enumerate(piece.atoms):
            side = self.sides[-1]
            # Some house styles repeat the sign at which a line is broken.
            if index not in piece.relations:
                if index or texts_of(side[-1:]) != [atom.text] or atom.text not in _REPEATED:
                    side.append(atom)
            elif side or index or texts_of(self.relations[-1:]) != [atom.text]:
                self.relations.append(atom)
                self.sides.append([])
            else:
                self.relations[-1] = atom

    def doubt(self, why: str) -> None:
        self.doubts.setdefault(len(self.sides) - 1, why)

    def balance(self) -> None:
        """Mend a side whose brackets fail to match by one. That is a guess, and so a doubt."""
        ends = [atom.text for atom in walk(self.atoms) if atom.text in ("(", "[", ")", "]")]
        if not self.relations or 2 * sum(text in "([" for text in ends) == len(ends):
            return  # A bracket that another side closes spans a relation.
        for at, side in enumerate(self.sides):
            if mended := balanced(side):
                self.sides[at] = mended
                self.doubts.setdefault(at, UNMATCHED)

    def spoil(self, why: str, piece: Piece, side: int = -1) -> None:
        """Leave a side unread, since a part of it may be missing."""
        place = (piece.atoms or piece.prose)[0].place
        self.sides[side].append(Atom(UNREADABLE, place, note=why))

    def left_of(self, link: int) -> int:
        """The side that a link starts from. Rows that are cases all start from the same one."""
        while link in self.qualified and link - 1 in self.qualified and link in self.row_starts:
            link = max(start for start in self.row_starts | {0} if start < link)
        return link


def read_chains(atoms: Atoms, kind: str = "equation") -> list[TypesetChain]:
    """The chains of one display, in order. `kind` is the name of its environment."""
    layout = _Layout(kind)
    pieces = list(cut(_without_system_brace(atoms)))
    for piece, following in zip(pieces, [*pieces[1:], Piece()], strict=False):
        is_dots = piece.starts_row and set(texts_of(piece.atoms)) == {"\\dots"}
        if is_dots and following.starts_row and following.relations[:1] == [0]:
            layout.skip_rows()
        else:
            layout.add(piece)
    layout.finish()
    for chain in layout.chains:
        chain.balance()
        if chain.role == "claim" and chain.sides[1:] and _is_span(chain):
            chain.role = "range"
    return [chain for chain in layout.chains if chain.relations or chain.is_last]


def _without_system_brace(atoms: Atoms) -> Atoms:
    texts = texts_of(atoms)
    for brace, other in (("\\{", "\\}"), ("\\}", "\\{")):
        if texts.count(brace) == texts.count(other) + 1:
            at = texts.index(brace) if brace == "\\{" else len(texts) - 1 - texts[::-1].index(brace)
            outside = texts[:at] if brace == "\\{" else texts[at + 1 :]
            if set(outside) <= {"\\left.", "\\right.", ".", ","}:
                return atoms[:at] + atoms[at + 1 :]
    return atoms


class _Layout:
    def __init__(self, kind: str) -> None:
        self.chains: list[TypesetChain] = []
        self._kind = kind
        self._main = self._current = self._qualified = TypesetChain()
        self._columns: dict[int, TypesetChain] = {}
        self._crowded: set[int] = set()
        self._opening = Piece()
        self._rows: list[
            tuple[TypesetChain, TypesetChain, Piece]
        ] = []  # each fresh row, after the one above
        self.chains.append(self._main)

    def finish(self) -> None:
        """A following display may continue the main chain. No other row may be left over."""
        self._main.is_last = True
        for above, row, piece in self._rows:
            is_dots = set(texts_of(piece.atoms)) == {"\\dots"}
            is_left_over = not (row.relations or piece.prose or piece.implied or is_dots)
            if is_left_over and above.relations and not _is_label(piece.atoms):
                above.spoil(f"the row {spell(piece.atoms)} may belong to this side", piece)

    def skip_rows(self) -> None:
        self._main.doubts[len(self._main.sides)] = "the dots stand for steps that are left out"

    def add(self, piece: Piece) -> None:
        if piece.relations[:1] == [0] and not _has_named_side(piece):
            self._continue_column(piece)
        elif piece.starts_row and piece.atoms and not _is_note(piece):
            self._start_row(piece)
        elif piece.relations:
            self._beside(piece)
        elif not piece.starts_row or piece.atoms:
            self._remark(piece)

    def _open(self, piece: Piece) -> TypesetChain:
        chain = self._current = TypesetChain(implied=piece.implied)
        chain.is_reason = bool(_EXPLAINING.intersection(piece.words))
        if piece.relations[:1] == [0]:
            chain.sides[0].extend(piece.prose)
        elif piece.punctuation == ":":
            chain.doubt("an equation with a label before it may be a hypothesis")
        elif piece.prose and not _is_connective(piece):
            chain.doubt("the words before this equation may be part of it")
            if piece.is_close and not piece.starts_row:
                chain.spoil("the words before this equation may be part of it", piece)
        elif _is_conditional(piece) and piece.starts_row:
            chain.doubt(f"an equation after `{piece.words[-1]}` may be a hypothesis")
        chain.extend(piece)
        self.chains.append(chain)
        return chain

    def _continue_column(self, piece: Piece) -> None:
        chain = self._columns.get(piece.column)
        if piece.starts_row:
            self._main = chain = chain or self._main
            chain.row_starts.add(len(chain.relations))
        self._current = chain = chain or self._current
        if piece.column in self._crowded:
            chain.doubts[len(chain.sides)] = "this line may continue either equation above it"
        chain.extend(piece)
        self._columns.setdefault(piece.column, chain)

    def _start_row(self, piece: Piece) -> None:
        main = self._main
        continues, is_certain = self._continues(piece)
        why = "a row after a line break may go on with the one above, or start afresh"
        if not is_certain:
            main.doubt(why)
        if continues:
            self._current = main
            main.extend(piece)
        else:
            self._main, self._opening = self._open(piece), piece
            self._columns, self._crowded = {}, set()
            if not piece.relations:
                self._rows.append((main, self._main, piece))
            if not is_certain:
                self._main.doubts.setdefault(0, why)
        if piece.relations:
            self._columns.setdefault(piece.column, self._main)

    def _continues(self, piece: Piece) -> tuple[bool, bool]:
        """Whether a row goes on with the side that the row above left off, and if that is sure."""
        main, opening = self._main, self._opening
        side, is_negative = main.sides[-1], piece.first == "-"
        if not (side or main.relations) or piece.implied or piece.prose:
            return False, True
        if not main.relations and set(texts_of(side)) == {"\\dots"}:
            return False, True
        if needs_more(side) or piece.first in words.OPERATORS - {"-"}:
            return True, True
        if piece.punctuation or set(texts_of(piece.atoms)) == {"\\dots"}:
            return False, True
        if self._kind == "multline":
            return True, is_negative or not (piece.relations and main.relations)
        if not main.relations:
            return True, is_negative or (not piece.relations and piece.indent > opening.indent)
        if piece.is_aligned:
            return False, True
        if piece.indent > opening.indent:
            hangs = piece.wide or piece.tabs > min(self._columns, default=0)
            return is_negative or hangs or not piece.relations, is_negative or (
                hangs and not piece.relations
            )
        if piece.relations:
            return False, not is_negative or self._kind == "gather"
        is_aligned = any(self._columns) and (not piece.tabs or not opening.relations)
        if is_negative:
            return True, True
        return not is_aligned, is_aligned

    def _beside(self, piece: Piece) -> None:
        """An equation that follows something else on its row."""
        before = self._current
        if "as" in piece.words and texts_of(self._main.relations[-1:]) == ["\\to"]:
            self._main.relations[-1] = self._main.relations[-1]._replace(args=(tuple(piece.atoms),))
            return
        has_own_cell = piece.tabs and piece.column % 2 and self._kind.endswith("align")
        if piece.first == "-" and not (piece.is_set_apart or has_own_cell):
            before.doubt("the minus after a gap may continue this side or start afresh")
        chain = self._open(piece)
        if piece.first == "\\forall":
            del chain.sides[0][0]
        if not before.relations and before.role != "remark":
            is_joined = not piece.is_set_apart or (piece.punctuation == "." and not piece.prose)
            if is_joined and before.sides[0] and not _is_label(before.sides[0]):
                chain.spoil(f"{spell(before.sides[0])} may be a factor of this side", piece, 0)
            if before is self._main:
                self._main = chain
                self._rows = [row for row in self._rows if row[1] is not before]
        elif role := _role_beside(piece, before):
            self._qualified = before if before.role == "claim" else self._qualified
            chain.role, chain.links = role, self._qualified.last_row
            self._qualified.conditions.append(chain)
            if role == "condition" or texts_of(chain.relations) != ["\\in"]:
                self._qualified.qualified.update(chain.links)
            if self._qualified is not self._main:  # it may be meant for the whole row
                self._main.conditions.append(replace(chain, links=range(0)))
            if words.EXCEPTIONS.intersection(piece.words):
                chain.doubt(f"a condition with `{' '.join(piece.words)}` is not checked")
            return
        elif piece.implied or _CONCLUDING.intersection(piece.words):
            self._main, self._columns = chain, {}
        elif piece.column in self._columns and not piece.prose:
            self._crowded.add(piece.column)
        self._columns.setdefault(piece.column, chain)

    def _unread_condition(self, said: str) -> None:
        self._main.doubt(f"the condition `{said}` is not read")
        self._main.qualified.update(self._main.last_row)

    def _remark(self, piece: Piece) -> None:
        """Words, or mathematics with no relation, that follow something else on the row."""
        chain, texts = self._current, texts_of(piece.atoms)
        if piece.punctuation == "," and not piece.prose and _is_range(chain, texts):
            chain.role = "range"
        elif piece.punctuation == "," and set(texts) == {"\\dots"} and not _has_list(chain):
            return  # The dots stand for more equations like this one.
        elif chain.role in ("range", "remark") or "\\forall" in texts:
            self._current = TypesetChain(role="remark") if chain.role == "claim" else chain
        elif piece.prose:
            self._words(piece)
        elif piece.first == "-" and not piece.is_set_apart:
            chain.extend(piece)
        elif (piece.first == "(" or texts[:2] == ["[", PROSE]) and _is_aside(piece):
            said = next((atom for atom in piece.atoms if atom.text == PROSE), None)
            is_formula = not said and words.RELATIONS.intersection(texts)
            if is_formula or (said and _is_conditional(Piece(prose=[said]))):
                self._unread_condition(spell(piece.atoms))
        elif (
            piece.punctuation and (piece.is_close or piece.punctuation == ".") and not piece.implied
        ):
            chain.spoil(f"{spell(piece.atoms)} follows this side, and may belong to it", piece)
        elif piece.is_set_apart or (piece.is_worded and piece.tabs < 2):
            chain.doubt(f"{spell(piece.atoms)} follows this side, and may belong to it")
            if piece.implied:
                self._open(piece)
        elif piece.tabs > 1 or (piece.atoms[0].is_word and len(texts) == 1):
            self._current = TypesetChain(role="remark")
        else:
            chain.doubt(f"{spell(piece.atoms)} after a gap may be a factor or a remark")
            chain.extend(piece)

    def _words(self, piece: Piece) -> None:
        said = " ".join(atom.note for atom in piece.prose)
        attached = piece.is_close and not piece.punctuation
        chain = self._current
        is_dangling = not chain.sides[-1] and len(chain.last_row) > 1 and not piece.atoms
        if is_dangling and piece.tabs:
            return  # `= a = & \text{why}`: the next row takes up the sign, after the comment.
        if needs_more(self._current.sides[-1]):
            self._current.sides[-1].extend([*piece.prose, *piece.atoms])
            return
        if _is_conditional(piece):
            self._unread_condition(said)
        elif attached and not (_is_connective(piece) or piece.words[:1] == ["to"]):
            self._current.spoil(f"the words `{said}` may be part of the formula", piece)
        elif piece.first in words.OPERATORS and piece.tabs < 2:
            self._current.spoil(f"the formula may go on after `{said}`", piece)
        if self._current.relations:
            self._current = TypesetChain(role="remark")


def _has_named_side(piece: Piece) -> bool:
    """Whether words such as "total cost" are the left side."""
    return bool(piece.prose) and not _is_connective(piece)


def _is_connective(piece: Piece) -> bool:
    said = piece.prose[-1].note
    return said[0] == "(" or said[-1] in ":,.)" or bool(set(piece.words) & words.CONNECTIVES)


def _is_conditional(piece: Piece) -> bool:
    said = piece.words
    if set(said[-1:]) & {"all", "any", "every", "each"}:
        return False
    return bool(set(said) & words.CONDITIONS or set(said[:1]) & words.LEADING_CONDITIONS)


def _role_beside(piece: Piece, before: TypesetChain) -> Literal["condition", "aside"] | None:
    """Whether this is a condition on the equation before it, may be one, or stands by itself."""
    if piece.implied or _CONCLUDING.intersection(piece.words):
        return None
    if _is_conditional(piece) or piece.first == "\\forall":
        return "condition"
    if before.role == "condition" and piece.words in (["and"], ["or"]):
        return "condition"
    signs = {piece.atoms[index].text for index in piece.relations}
    if before.role == "condition" and not piece.words and (piece.is_close or signs & words.EQUALS):
        return "condition"
    is_qualifiable = before.role != "claim" or set(texts_of(before.relations)) & words.EQUALS
    return "aside" if is_qualifiable and not signs & words.EQUALS else None


def _is_range(chain: TypesetChain, following: list[str]) -> bool:
    """Whether this is the start of `i = 1, 2, ..., n`."""
    if len(chain.sides) != 2 or len(chain.sides[0]) != 1 or len(chain.sides[1]) > 3:
        return False
    return "\\dots" in following or "".join(texts_of(chain.sides[1]) + following).isdigit()


def _has_list(chain: TypesetChain) -> bool:
    r"""Whether dots after this chain may go on with its last side, as in `l = -M, \dots, M`."""
    return len(chain.sides[0]) < 2 or not words.EQUALS.issuperset(texts_of(chain.relations))


def _is_span(chain: TypesetChain) -> bool:
    r"""Whether this is `i = 1 \dots n`, typed with no commas."""
    texts = texts_of(chain.sides[1])
    return len(chain.sides) == 2 == len(chain.sides[0]) + 1 and (
        texts[1:2] == ["\\dots"] and texts[0].isdigit()
    )


def _is_aside(piece: Piece) -> bool:
    """Whether a bracket after a gap is a comment on the step."""
    is_statement = bool({PROSE, *words.RELATIONS}.intersection(texts_of(piece.atoms)))
    return is_statement or _is_label(piece.atoms) or piece.tabs > 1


def _is_note(piece: Piece) -> bool:
    """Whether a row is one bracket that starts with words, as in "(since a = b)"."""
    is_enclosed = piece.first == "(" and closer_of(piece.atoms, 0) == len(piece.atoms) - 1
    return is_enclosed and piece.atoms[1].text == PROSE and not piece.prose


def _is_label(atoms: list[Atom]) -> bool:
    inner = "".join(texts_of(atoms[1:-1])).replace(".", "")
    return atoms[0].text == "(" and (len(atoms) == 3 or inner.isdigit() or not inner.strip("iv*"))
