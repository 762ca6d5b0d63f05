"""The example derivations hold, and their kernels compile and agree with sampling."""

from pathlib import Path

import pytest

import eefsym as ee
from eefsym.derivation import Kernel, exit_status, load, run

FOLDER = Path(__file__).parent.parent / "docs" / "examples"
EXAMPLES = sorted(set(FOLDER.glob("*.py")) - {FOLDER / "cookbook_errata.py"})


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_proved_and_compiles(path):
    document = load(path)
    verifications = run([document], timeout=60)
    assert exit_status(verifications) == 0
    assert any(outcome.status == "proved" for outcome in verifications[0].steps)
    for kernel in document.of(Kernel):
        assert f"def {kernel.name}(" in ee.generate(
            kernel.name, kernel.args, kernel.expr, given=kernel.given
        )
    assert all(row.agrees for row in ee.montecarlo(document, digits=15, points=1024))
