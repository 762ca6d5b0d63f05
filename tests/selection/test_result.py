import pickle
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eefsym import InputError, select, select_polynomial, select_transform


@pytest.fixture
def batch(rng):
    t = np.linspace(-1, 1, 60)
    return select_polynomial(t, [t, t**2, t**2] + rng.normal(size=(3, 60)) / 1e3, 3)


def rows(table):
    return [line.split() for line in table.splitlines()]


def test_the_table_marks_each_choice(batch):
    header, *body = rows(batch.table(series=1))[1:6]
    assert header == ["order", "RSS", "SNR", "MI", "EEF", "AIC", "BIC", "MDL"]
    for column, criterion in enumerate(batch.scores, start=4):
        cells = [row[column] for row in body]
        assert [k for k, cell in enumerate(cells) if "*" in cell] == [batch.best[criterion][1]]
        assert_allclose(
            [float(c.strip("*")) for c in cells], batch.scores[criterion][1], atol=0.005
        )


def test_the_table_of_a_batch_counts_the_choices(batch):
    counts = [str(list(batch.best["bic"]).count(order)) for order in range(4)]
    assert [row[3] for row in rows(repr(batch))[1:6]] == ["BIC", *counts]


def test_the_table_tells_of_dependent_columns_and_exact_fits():
    table = str(select([1, 2, 3, 4], [[1, 2], [2, 4], [3, 6], [4, 8]]))
    assert "adding no parameter: order 2." in table
    assert "From order 1 the fit is exact" in table


def test_the_notebook_display_is_valid_latex(batch, rng, program, tmp_path):
    X = rng.normal(size=(2, 9))
    shown = [s._repr_latex_() for s in (batch, select_transform(X, X), select(X[0] * 1e200, X[1]))]
    assert r"\text{similarity}" in shown[1]
    body = "\n\n".join(shown)
    source = (
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "table.tex").write_text(source)
    line = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "table.tex"]
    subprocess.run(line, cwd=tmp_path, check=True, capture_output=True)


def test_the_plot_shows_the_choices_and_the_split_of_the_eef(batch, tmp_path):
    scores, split = batch.plot(tmp_path / "plot.svg", series=2).axes
    assert [line.get_ydata().argmin() for line in scores.lines] == [
        b[2] for b in batch.best.values()
    ]
    snr, mi, eef = (line.get_ydata() for line in split.lines)
    assert_allclose(snr - mi, eef)
    assert_allclose(eef, batch.scores["eef"][2])
    assert "<svg" in (tmp_path / "plot.svg").read_text()


def test_a_selection_survives_pickling(batch):
    copy = pickle.loads(pickle.dumps(batch))
    assert_allclose(copy.coefficients["eef"], batch.coefficients["eef"])
    assert pickle.loads(pickle.dumps(batch)).table() == batch.table()


def test_asking_for_what_is_not_there_says_what_is(batch):
    with pytest.raises(KeyError, match="eef, aic, bic, mdl"):
        batch.best["AIC"]
    with pytest.raises(InputError, match="at most 3"):
        batch.coefficients_at(4)
    with pytest.raises(InputError, match="say which series"):
        batch.plot()
    with pytest.raises(InputError, match=r"batch of shape \(3,\)"):
        batch.table(series=3)
