import pytest

from eefsym.tex.source.items import Display
from eefsym.tex.source.reading import read_source
from eefsym.tex.source.tokens import untokenize


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file under the current folder, which is new and has an empty one above it."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")

    def write_file(name, text):
        path = tmp_path / "here" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return name

    return write_file


@pytest.fixture
def source(write):
    return lambda text: read_source(write("paper.tex", text))


@pytest.fixture
def shown():
    """The displays of a source as text without spaces. One with a fault is a question mark."""
    return lambda source: [
        "?" if item.fault else untokenize(item.tokens).replace(" ", "")
        for item in source.items
        if isinstance(item, Display)
    ]
