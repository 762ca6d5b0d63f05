"""The words of a quadratic form: how they split as u* W u, and how a trace opens into them."""

from collections.abc import Iterator

from eefsym.polynomials import scalars
from eefsym.polynomials.atoms import ADJOINT, CONJUGATE, TRANSPOSE, Atoms
from eefsym.polynomials.polynomial import UNIT, Poly, Size, Terms, accumulate
from eefsym.polynomials.scalars import ONE, ZERO, Scalar


def splits(atoms: Atoms, word: str, size: Size) -> Iterator[tuple[str, Poly]]:
    """Each (u, W) such that a word with `size` rows is u* W u, the longest u first."""
    mirrored = atoms.flip(word, ADJOINT)
    for cut in reversed(range(len(word) // 2 + 1)):
        if word[:cut] == mirrored[:cut]:
            stop = len(word) - cut
            yield word[stop:], atoms.word(word[cut:stop], atoms.end(word[:cut], size))


def turns(atoms: Atoms, word: str) -> list[str]:
    """The words with the same trace, less those that transpose a complex matrix for no need."""
    both = dict.fromkeys((word, atoms.flip(word, TRANSPOSE)))
    fewest = min(_transposed(atoms, each) for each in both)
    plain = (each for each in both if _transposed(atoms, each) == fewest)
    return list(dict.fromkeys(w[i:] + w[:i] for w in plain for i in range(len(word))))


def _transposed(atoms: Atoms, word: str) -> int:
    count = 0
    for letter in word:
        kind, args, *_ = atoms.letters[letter]
        if kind in ("inverse", "name"):
            count += sum(_transposed(atoms, inner) for inner in args[0].terms)
        elif kind == "image" and args[1] != ADJOINT:
            count += atoms.flip(letter, CONJUGATE) != letter
    return count


def linear_traces(atoms: Atoms, value: Scalar) -> Terms:
    """The coefficient of each trace that stands alone in a term; under "", what has no trace."""
    below = scalars.denominator(value)
    found: Terms = {}
    for monomial, coefficient in scalars.terms(value):
        cycles = [pair for pair in monomial if atoms.variables[pair[0]].kind == "cycle"]
        if sum(power for _, power in cycles) < 2:
            word = atoms.variables[cycles[0][0]].args[0] if cycles else ""
            rest = [pair for pair in monomial if pair not in cycles]
            accumulate(found, [(word, atoms.evaluate([(rest, coefficient)]) / below)])
    return found


def openings(atoms: Atoms, value: Scalar, outer: str) -> list[Poly]:
    """Matrices M such that tr(outer M) is a part of the value.

    With no outer word, there is one for each letter that may be the variable of a square.
    """
    terms = linear_traces(atoms, value)
    constant = terms.pop("", ZERO)
    variants = {
        word: [turn[len(outer) :] for turn in turns(atoms, word) if turn.startswith(outer)]
        for word in terms
    }
    ends: dict[tuple[Size, str], None] = {(atoms.word(outer).rows, ""): None} if outer else {}
    for word in (word for own in variants.values() for word in own if word):
        size = atoms.letters[word[0]].rows
        if len(word) == 1 or word[0] == atoms.flip(word[-1], ADJOINT):
            ends[size, word[-1] if word[1:] and size is not UNIT and not outer else ""] = None
    if any(size is UNIT for size, _ in ends):
        ends = {(UNIT, ""): None} | ends
    views = []
    for size, end in ends:
        view: Terms = {"": constant / atoms.size(size)} if constant and not outer else {}
        for word, own in variants.items():
            scores = {w: _score(atoms, w, end) for w in own if atoms.word(w or outer).rows is size}
            best = [w for w, score in scores.items() if score == max(scores.values())]
            accumulate(view, ((w, terms[word] / len(best)) for w in best))
        views.append(Poly(size, size, view))
    return list(dict.fromkeys(views))


def _score(atoms: Atoms, word: str, end: str) -> tuple[int, bool]:
    touches = word.endswith(end) + word.startswith(atoms.flip(end, ADJOINT))
    return touches, word == atoms.flip(word, ADJOINT)


def collected(atoms: Atoms, form: Poly, root: str) -> tuple[Poly, Poly]:
    """A and B such that the form is u* A u + u* B + B* u + words that neither start nor end so."""
    start, size = atoms.flip(root, ADJOINT), atoms.word(root).rows
    square: Terms = {}
    cross: Terms = {}
    for word, coefficient in form.terms.items():
        if word.startswith(start):
            rest = word[len(start) :]
            if rest.endswith(root):
                square[rest[: -len(root)]] = coefficient
            else:
                cross[rest] = coefficient / 2 if word.endswith(root) else coefficient
    return Poly(size, size, square), Poly(size, form.cols, cross)


def replaced(atoms: Atoms, poly: Poly, letters: set[str]) -> Poly:
    """A polynomial with these names written out."""
    total = poly.like({})
    for word, coefficient in poly.terms.items():
        product = Poly(poly.rows, poly.rows, {"": ONE})
        for letter in word:
            is_name = letter in letters
            own = atoms.letters[letter].args[0] if is_name else atoms.word(letter)
            product *= replaced(atoms, own, letters) if is_name else own
        total += product.scaled(coefficient)
    return total
