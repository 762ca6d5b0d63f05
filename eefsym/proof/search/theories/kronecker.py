"""Kronecker products, as products of letters I (x) A (x) I that sort by their position."""

from itertools import groupby, product

import sympy as sp

from eefsym.algebra.polynomial import UNIT, Poly, Size, as_size, identity, size_product
from eefsym.proof.checker.rules import structure
from eefsym.proof.checker.rules.equations import entry
from eefsym.proof.search.state import State

MAX_LETTERS = 80


def position(state: State, letter: str) -> tuple[Size, str, Size]:
    kind, args, *_ = state.atoms.letters[letter]
    return args if kind == "lifted" else (UNIT, letter, UNIT)  # type: ignore[return-value]


def unlift(state: State, poly: Poly, left: Size, right: Size) -> Poly | None:
    """The X for which `poly` is I_left (x) X (x) I_right."""
    table = {}
    for letter in sorted(poly.letters):
        own_left, base, own_right = position(state, letter)
        before, after = _quotient(state, own_left, left), _quotient(state, own_right, right)
        if before is None or after is None:
            return None
        [table[ord(letter)]] = state.atoms.lifted(before, base, after).terms
    rows, cols = (_quotient(state, size, left * right) for size in (poly.rows, poly.cols))
    if rows is None or cols is None:
        return None
    return Poly(rows, cols, {word.translate(table): c for word, c in poly.terms.items()})


def sort_factors(state: State) -> None:
    lifted = [c for c in state.letters if state.atoms.letters[c].kind == "lifted"]
    if not lifted or len(lifted) > MAX_LETTERS * (1 + state.level):
        return
    state.letters.update(dict.fromkeys(position(state, letter)[1] for letter in lifted))
    for first, second in product(list(state.letters), repeat=2):
        if state.atoms.letters[first].cols == state.atoms.letters[second].rows:
            _interchange(state, first, second)
    frames = dict.fromkeys(position(state, letter)[::2] for letter in lifted)
    bases = {
        frame: {position(state, c)[1] for c in lifted if position(state, c)[::2] == frame}
        for frame in frames
    }
    for step in list(state.relations.values()):
        if not step.poly.letters.intersection(lifted):
            for frame in frames:
                if step.poly.letters & bases[frame] and state.is_new("lift", step, frame):
                    state.learn(state.derive(structure.lift, frame[0], step, frame[1]))
    for letter in lifted:
        _enlarge(state, letter)
    for goal in state.goals:
        for word in state.normal(goal).terms:
            _name_entries(state, word)
    for index, (word,) in state.in_play("cycle"):
        if set(word).intersection(lifted) and state.is_new("kronecker trace", index):
            _split_trace(state, index, word)


def _interchange(state: State, first: str, second: str) -> None:
    """If `second` acts to the left of `first`, learn that they change places."""
    if not state.is_new("interchange", first, second):
        return
    atoms = state.atoms
    (late_left, late, right), (left, early, early_right) = (
        position(state, c) for c in (first, second)
    )
    between = _quotient(state, late_left, left * atoms.letters[early].rows)
    if between is not None and as_size(between * atoms.letters[late].cols * right) == early_right:
        swap = state.derive(
            structure.mixed_product, atoms.word(early), atoms.lifted(between, late, UNIT)
        )
        state.learn(state.derive(structure.lift, left, swap, right))


def _enlarge(state: State, letter: str) -> None:
    """Relate the product of a ones vector, or of a block, to the larger one that it is."""
    left, base, right = position(state, letter)
    kind, args, *_ = state.atoms.original(base)
    if left is not UNIT or not state.is_new("enlarge", kind, args, right):
        return
    if kind == "ones":
        longer = size_product(args[0], right)
        if any(own[:2] == ("ones", (longer,)) for own in state.atoms.letters.values()):
            state.learn(state.derive(structure.kronecker_ones, args[0], right))
    elif kind == "injection":
        state.learn(state.derive(structure.kronecker_blocks, *args, right))


def _name_entries(state: State, word: str) -> None:
    for _, run in groupby(word, key=lambda letter: position(state, letter)[::2]):
        for piece in state.atoms.pieces("".join(position(state, c)[1] for c in run))[1:-1]:
            if state.is_new("entry", piece):
                state.learn(state.derive(entry, piece))


def kronecker_factors(state: State, word: str) -> tuple[Poly, Poly] | None:
    """X and Y for which a sorted word is X (x) Y."""
    atoms, whole = state.atoms, state.atoms.word(word)
    left, _, right = position(state, word[0])
    if left is not UNIT:
        second = unlift(state, whole, left, UNIT)
        return second and (identity(left), second)
    for cut in range(len(word), 0, -1) if right is not UNIT else ():
        head = atoms.word(word[:cut])
        first = unlift(state, head, UNIT, right)
        second = first and unlift(state, atoms.word(word[cut:], head.cols), first.cols, UNIT)
        if first and second:
            return first, second
    return None


def _split_trace(state: State, index: int, word: str) -> None:
    for start in range(len(word)):
        pair = kronecker_factors(state, word[start:] + word[:start])
        if pair and pair[0].is_square:
            fact = state.derive(structure.kronecker_trace, *pair)
            state.learn(fact, prefer=state.atoms.generators[index])
            return


def _quotient(state: State, size: sp.Expr, divisor: sp.Expr) -> Size | None:
    if divisor is UNIT:
        return as_size(size)
    ratio = size / divisor
    ratio = as_size(sp.cancel(ratio) if ratio.has(sp.Add) else ratio)
    return ratio if state.problem.is_size(ratio) else None
