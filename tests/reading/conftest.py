import pytest

from eefsym.derivation import run
from eefsym.reading import read_document

HEADER = (
    r"% eefsym: n, m: size; a, b, c: real; s: positive; x, y: vector n; z: vector m; "
    r"A, B: matrix n x n; H: matrix m x n; P: matrix n x n, positive definite; I: identity"
)


@pytest.fixture
def document(tmp_path):
    """Write a document whose first line declares the usual names, and return its path."""

    def write(body, header=HEADER):
        path = tmp_path / "paper.tex"
        path.write_text(f"{header}\n{body}\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def outcomes(document):
    return lambda *parts: run([read_document(document(*parts)).derivation])[0].steps


@pytest.fixture
def statuses(outcomes):
    return lambda *parts: " ".join(outcome.status for outcome in outcomes(*parts))
