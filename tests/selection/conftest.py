import json

import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data_set(shared):
    """`data_set("filip")` is that file's columns, by name."""
    return lambda name: np.genfromtxt(shared / "data" / f"{name}.csv", delimiter=",", names=True)


@pytest.fixture(scope="session")
def assert_matches(shared):
    """Compare a selection with the results of exact rational arithmetic on a public data set."""
    results = json.loads((shared / "data" / "expected.json").read_text())

    def check(selection, name, rtol=1e-11):
        expected = results[name]
        assert selection.orders.tolist() == expected["orders"]
        assert selection.n == expected["n"]
        np.testing.assert_allclose(selection.rss, np.array(expected["rss"], float), rtol=rtol)
        for criterion in ("aic", "bic"):
            best, second = np.sort(selection.scores[criterion])[:2]
            assert selection.best[criterion] == expected[f"{criterion}_order"]
            assert second - best == pytest.approx(float(expected[f"{criterion}_margin"]), rel=1e-5)

    return check
