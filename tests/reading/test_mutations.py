"""Plant slips in the text of every test document: a step with a slip is never proved.

Each slip changes what follows the last `=` of a line whose last step is proved.
"""

import re
import shutil
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from eefsym.derivation import settle
from eefsym.reading import read_document

FOLDER = Path(__file__).with_name("documents")
DOCUMENTS = sorted(FOLDER.glob("*.tex"))
# Each is a pattern and its replacement. Putting a 7 in front always applies.
SLIPS = [
    (r"(?<=[\w})\]|]) ?\+(?=[ \w\\])", " - "),
    (r"(?<=[\w})\]|]) - ", " + "),
    (r"\^\{-1\}", "^{-2}"),
    (r"\\frac\{1\}", r"\\frac{3}"),
    (r"^[\s&]*", r"\g<0> 7 \\cdot "),
]
PER_DOCUMENT = 4
# A line whose last step is proved, cut after the last = that is in no script, label or remark.
PROVED = re.compile(r"([^$]*(?<![\\{_^:!])(?<!\{\w)=)([^=%$]*)(%= .*proved)$")
ZERO = re.compile(r"[\s&]*(\\\w+\s*)?\{?0\}?(?![.\d])")  # which a slip may leave zero


def planted(text, random):
    """The text with slips, and the number of steps on each line that has one."""
    lines, counts = text.splitlines(), {}
    labelled = [index for index, line in enumerate(lines) if "%= " in line]
    # The same slip in two steps running would make the second one true.
    matches = {index: PROVED.match(lines[index]) for index in labelled[random.randrange(2) :: 2]}
    usable = [i for i, m in matches.items() if m and m[2].strip(" &{}\\") and not ZERO.match(m[2])]
    for index in random.sample(usable, min(PER_DOCUMENT, len(usable))):
        start, side, label = matches[index].groups()
        pattern, new = random.choice([slip for slip in SLIPS if re.search(slip[0], side)])
        lines[index] = start + re.sub(pattern, new, side, count=1) + label
        counts[index + 1] = len(label.split()) - 1
    return "\n".join(lines), counts


@pytest.fixture(scope="module")
def statuses(tmp_path_factory):
    """The status of each step that has a slip, by its file and its line."""
    folder = shutil.copytree(FOLDER, tmp_path_factory.mktemp("slips") / "documents")
    found = {}
    for path in DOCUMENTS:
        text, counts = planted(path.read_text(), Random(path.name))
        (folder / path.name).write_text(text)
        steps = read_document(folder / path.name).derivation.steps
        for line, count in counts.items():
            on_line = [step for step in steps if step.place.line == line]
            assert len(on_line) == count, (path.name, line)
            found[path.name, line, text.splitlines()[line - 1]] = settle(on_line[-1]).status
    return found


def test_no_planted_slip_is_proved_or_a_definition(statuses):
    assert [place for place, status in statuses.items() if status in ("proved", "definition")] == []


def test_every_document_gets_slips_and_most_are_refuted(statuses):
    assert {name for name, *_ in statuses} == {path.name for path in DOCUMENTS}
    counts = Counter(statuses.values())
    assert counts["refuted"] > 0.8 * len(statuses), counts
