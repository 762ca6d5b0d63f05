"""Vertical bars, which may open, close, separate, or evaluate at a point."""

from collections.abc import Sequence

from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import Atom, texts_of


def resolve_bars(atoms: Sequence[Atom]) -> list[Atom]:
    """The atoms with each bar that is a bracket written as an opening or a closing one."""
    return _paired_bars(_evaluation_bars(atoms))


def _evaluation_bars(atoms: Sequence[Atom]) -> list[Atom]:
    r"""Turn the bar of `f|_{x=a}` into a bracket round f, and drop invisible delimiters."""
    result: list[Atom] = []
    for index, atom in enumerate(atoms):
        script = atoms[index + 1] if index + 1 < len(atoms) else atom
        if atom.text in ("|", "\\rvert") and script.text == "_" and "=" in texts_of(script.args[0]):
            result.insert(_start_of_evaluated(result), Atom("(", atom.place))
            result.append(Atom(")", atom.place))
        else:
            result.append(atom)
    return [atom for atom in result if atom.text not in ("\\left.", "\\right.")]


def _start_of_evaluated(atoms: list[Atom]) -> int:
    depth, term = 0, None
    within_bars: set[str] = set()
    for index in reversed(range(len(atoms))):
        text = atoms[index].text
        depth += (text in words.CLOSERS) - (text in words.OPENERS)
        if depth == 0:
            within_bars ^= {text} & {"|", "\\|"}
        if depth == 0 and text == "\\left.":
            return index
        if depth < 0:
            return term or index + 1
        if depth == 0 and text in ("+", "-") and index and not within_bars:
            term = term or index + 1
    return term or 0


def _paired_bars(atoms: list[Atom]) -> list[Atom]:
    """Say of each plain bar whether it opens or closes. One with no partner, as in p(x|y), stays.

    A doubled opening bar is a norm.
    """
    result: list[Atom] = []
    opened: list[tuple[int, str]] = []
    index = 0
    while index < len(atoms):
        atom = atoms[index]
        text = atom.text
        doubled = text == "|" and texts_of(atoms[index + 1 : index + 2]) == ["|"]
        if text in ("|", "\\|"):
            start, kind = opened[-1] if opened else (0, "")
            closes = kind == text or (kind == "\\|" and doubled)
            if closes and not _expects_operand(result[-1]) and start < len(result) - 1:
                opened.pop()
                side = "vert" if kind == "|" else "Vert"
                result[start] = atom._replace(text=f"\\l{side}")
                doubled, text = kind != text, f"\\r{side}"
            else:
                text = "\\|" if doubled else text
                opened.append((len(result), text))
            index += doubled
        elif text in words.OPENERS:
            opened.append((len(result), text))
        elif text in words.CLOSERS:
            while opened and opened.pop()[1] not in words.OPENERS:
                pass
        result.append(atom._replace(text=text))
        index += 1
    return result


def _expects_operand(atom: Atom) -> bool:
    return atom.text in words.OPERATORS | words.OPENERS or atom.text in words.FUNCTIONS.keys() - {
        "E"
    }
